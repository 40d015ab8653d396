//! Runs the kernel in slices, with an eye on the clock and on Ctrl-C between them.

use std::time::{Duration, Instant};

use gimlet_kernel::{Check, Progress, Reason, Report, Threads};

use crate::interrupt::Interrupt;
use crate::show::ProgressLine;
use crate::threads::Pool;

/// The fuel for about a millisecond.
const SLICE: u64 = 20_000;
/// Threads meet after each slice, so theirs are longer.
const SHARED_SLICE: u64 = 1 << 18;
/// A search that is over sooner than this is over before anyone can press Ctrl-C.
const UNINTERRUPTED: Duration = Duration::from_millis(10);

/// A check of a model's source, or of an image.
pub trait Running {
    fn names(&self) -> Vec<String>;
    fn advance(&mut self, fuel: u64, pool: &Pool) -> Option<Progress>;
    fn end(self, reason: Reason) -> Report;
}

macro_rules! running {
    ($($check:ty: $run:expr),*) => {$(
        impl Running for $check {
            fn names(&self) -> Vec<String> {
                self.properties().map(String::from).collect()
            }

            fn advance(&mut self, fuel: u64, pool: &Pool) -> Option<Progress> {
                $run(self, fuel, pool)
            }

            fn end(self, reason: Reason) -> Report {
                self.stop(reason)
            }
        }
    )*};
}

running!(Check<&mut [u8]>: Self::run_on, gimlet_kernel::image::Check<'_>: |check, fuel, _| Self::run(check, fuel));

pub fn search(
    mut check: impl Running,
    pool: &Pool,
    deadline: Option<Instant>,
    mut progress_line: ProgressLine,
) -> Report {
    let properties = check.names();
    let mut spent = vec![Duration::ZERO; properties.len()];
    let mut interrupt = None;
    let began = Instant::now();
    let mut slice_began = began;
    let mut report = loop {
        if Interrupt::is_requested() {
            break check.end(Reason::Interrupted);
        }
        let slice = if interrupt.is_some() && pool.count() > 1 { SHARED_SLICE } else { SLICE };
        let Some(progress) = check.advance(slice, pool) else { break check.end(Reason::Incomplete) };
        let now = Instant::now();
        spent[progress.property] += now - slice_began;
        slice_began = now;
        if deadline.is_some_and(|deadline| now >= deadline) {
            break check.end(Reason::Time);
        }
        if now - began > UNINTERRUPTED {
            interrupt.get_or_insert_with(Interrupt::catch);
        }
        progress_line.update(now, &properties[progress.property], &progress);
    };
    for (outcome, time) in report.results.iter_mut().zip(spent) {
        outcome.seconds = Some(time.as_micros() as f64 / 1e6);
    }
    report
}
