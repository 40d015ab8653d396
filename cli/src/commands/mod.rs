//! The commands, one to a file.

mod check;
mod replay;
mod simulate;

pub use check::check;
pub use replay::replay;
pub use simulate::simulate;
