//! The threads that the kernel searches on. None is started until it asks, which it does not for a small model.

use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::thread;

use gimlet_kernel::Threads;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// More than this are never of use, whatever is asked for.
const MAX_THREADS: usize = 1024;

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
            (Some(helpers), [own, others @ ..]) => helpers.in_place_scope(|scope| {
                others.iter_mut().for_each(|job| scope.spawn(|_| job()));
                own();
            }),
            (_, jobs) => jobs.iter_mut().for_each(|job| job()),
        }
    }
}
