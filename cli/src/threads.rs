//! The threads that the kernel searches on. None is started until it asks, which it does not for a small model.

use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use gimlet_kernel::Threads;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// More than this are never of use, whatever is asked for.
const MAX_THREADS: usize = 1024;
/// How long the calling thread waits for the others before it sleeps. While it wakes they would fall asleep too.
const WAKEFUL: Duration = Duration::from_millis(1);

pub struct Pool {
    requested: Option<NonZeroUsize>,
    count: OnceLock<usize>,
    /// Beside the calling thread. `None` if the system refuses them.
    helpers: OnceLock<Option<ThreadPool>>,
}

impl Pool {
    pub fn new(requested: Option<NonZeroUsize>) -> Self {
        Self { requested, count: OnceLock::new(), helpers: OnceLock::new() }
    }
}

impl Threads for Pool {
    fn count(&self) -> usize {
        let cores = || self.requested.or_else(|| thread::available_parallelism().ok());
        *self.count.get_or_init(|| cores().map_or(1, NonZeroUsize::get).min(MAX_THREADS))
    }

    fn run(&self, jobs: &mut [&mut (dyn FnMut() + Send)]) {
        let helpers = self.helpers.get_or_init(|| ThreadPoolBuilder::new().num_threads(self.count() - 1).build().ok());
        match (helpers, jobs) {
            (Some(helpers), [own, others @ ..]) => {
                let busy = &AtomicUsize::new(others.len());
                helpers.in_place_scope(|scope| {
                    for job in others {
                        scope.spawn(move |_| {
                            job();
                            busy.fetch_sub(1, Ordering::Relaxed);
                        });
                    }
                    own();
                    let finished = Instant::now();
                    while busy.load(Ordering::Relaxed) > 0 && finished.elapsed() < WAKEFUL {
                        thread::yield_now();
                    }
                });
            }
            (_, jobs) => jobs.iter_mut().for_each(|job| job()),
        }
    }
}
