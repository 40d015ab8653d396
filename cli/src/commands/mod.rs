//! The commands, one to a file.

pub mod check;
mod compile;
mod compile_monitor;
mod export;
mod replay;
mod simulate;

pub use check::check;
pub use compile::{CompileArgs, compile};
pub use compile_monitor::{CompileMonitorArgs, compile_monitor};
pub use export::export;
pub use replay::{MAX_TRAIL_BYTES, replay};
pub use simulate::simulate;
