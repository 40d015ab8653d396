//! Tests of the `gimlet` binary, run as a user or a script would run it.
//!
//! After a deliberate change to the output, `INSTA_UPDATE=always cargo test -p gimlet` rewrites the snapshots.

mod ci;
mod eda;
mod formulas;
mod graphs;
mod images;
mod input;
mod json;
mod junit;
mod limits;
mod output;
mod proofs;
mod sandbox;
mod scale;
mod simulate;
#[cfg(unix)]
mod swarm;
#[cfg(target_os = "linux")]
mod system;
#[cfg(target_os = "linux")]
mod terminal;
mod trails;
#[cfg(target_os = "linux")]
mod writing;
