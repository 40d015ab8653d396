//! The commands, one to a file.

mod check;
mod export;
mod replay;
mod simulate;

pub use check::check;
pub use export::export;
pub use replay::replay;
pub use simulate::simulate;
