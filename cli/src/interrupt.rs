//! Ctrl-C. During a search the first one asks for a report; any other ends the program at once.
//!
//! Unless there is a report to finish, nothing is caught until a search has lasted a moment. So a quick check starts
//! no thread, and a program that waits for input dies of Ctrl-C like any other.

use std::process;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// What a shell reports for a program that SIGINT killed.
const KILLED: i32 = 130;
/// Signals this close together are one: `timeout` sends each to the program and again to its group.
const ECHO: Duration = Duration::from_millis(100);

static CATCHERS: AtomicUsize = AtomicUsize::new(0);
static FIRST: OnceLock<Instant> = OnceLock::new();

/// While this lives, Ctrl-C is a request to stop.
pub struct Interrupt(());

impl Interrupt {
    pub fn catch() -> Self {
        CATCHERS.fetch_add(1, Ordering::Relaxed);
        // If the system refuses, Ctrl-C still ends the program, only with no report.
        let _ = ctrlc::set_handler(on_signal);
        Self(())
    }

    pub fn is_requested() -> bool {
        FIRST.get().is_some()
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        CATCHERS.fetch_sub(1, Ordering::Relaxed);
    }
}

fn on_signal() {
    match FIRST.get() {
        None if CATCHERS.load(Ordering::Relaxed) > 0 => _ = FIRST.set(Instant::now()),
        Some(first) if first.elapsed() < ECHO => {}
        _ => process::exit(KILLED),
    }
}
