//! Pieces of work that take turns by the ticks that they burn, so that who wins never depends on a clock.

use alloc::boxed::Box;
use core::future::poll_fn;
use core::pin::Pin;
use core::sync::atomic::Ordering::Relaxed;
use core::task::{Context, Poll};

use super::{Budget, Charge, Fallible, GiveUp, List};

/// Work that may be dropped at any pause, so it must own the solvers that it uses.
pub(crate) struct Lane<'a, T> {
    work: Pin<Box<dyn Future<Output = Fallible<T>> + Send + 'a>>,
    charge: Charge,
    ticks: u64,
    share: u64,
}

impl Budget {
    pub(crate) fn lane<'a, T>(&self, work: impl Future<Output = Fallible<T>> + Send + 'a) -> Fallible<Lane<'a, T>> {
        let charge = self.hold(size_of_val(&work))?;
        Ok(Lane { work: Box::pin(work), charge, ticks: 0, share: 1 })
    }
}

impl<T> Lane<'_, T> {
    /// In a race, it gets so many turns for each of an ordinary lane's.
    pub fn with_share(self, share: u64) -> Self {
        Self { share, ..self }
    }

    /// In a race, it waits until the others have burnt so many ticks for each of their shares.
    pub fn after(self, ticks: u64) -> Self {
        Self { ticks: ticks * self.share, ..self }
    }

    /// Works until the next pause.
    fn poll(&mut self, context: &mut Context) -> Poll<Fallible<T>> {
        let counter = &self.charge.budget.0.ticks;
        let before = counter.load(Relaxed);
        let poll = self.work.as_mut().poll(context);
        self.ticks += counter.load(Relaxed).saturating_sub(before).max(1) as u64;
        poll
    }

    /// `None` if the work takes more ticks than these, or gives up for any reason but memory.
    pub fn within(mut self, ticks: u64) -> impl Future<Output = Fallible<Option<T>>> {
        poll_fn(move |context| match self.poll(context) {
            Poll::Pending if self.ticks < ticks => Poll::Pending,
            Poll::Ready(Ok(result)) => Poll::Ready(Ok(Some(result))),
            Poll::Ready(Err(GiveUp::Memory)) => Poll::Ready(Err(GiveUp::Memory)),
            _ => Poll::Ready(Ok(None)),
        })
    }
}

impl<T> List<Lane<'_, T>> {
    /// The first result. A lane that gives up leaves its memory to the others.
    pub(crate) fn race(self) -> impl Future<Output = Fallible<T>> {
        let (mut lanes, mut failure) = (self, GiveUp::Undecided);
        poll_fn(move |context| {
            while let Some(next) = (0..lanes.len()).min_by_key(|&lane| lanes[lane].ticks / lanes[lane].share) {
                match lanes[next].poll(context) {
                    Poll::Ready(Err(reason)) => {
                        failure = if failure == GiveUp::Memory { failure } else { reason };
                        lanes.remove(next);
                    }
                    Poll::Ready(result) => {
                        lanes.clear();
                        return Poll::Ready(result);
                    }
                    Poll::Pending => return Poll::Pending,
                }
            }
            Poll::Ready(Err(failure))
        })
    }
}
