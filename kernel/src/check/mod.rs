//! Options in, report out: what every host calls.

mod api;
mod options;
mod report;
mod view;

pub use api::*;
pub use options::Options;
pub use report::{Outcome, Progress, Report};
pub use view::{Process, Statement, Step, Value};
