//! Watches a stream of events from an arbiter, which at last keeps a request waiting for too long.

use gimlet_kernel::monitor::Monitor;

use crate::line::Line;

pub static RULES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/arbiter.rules"));

#[inline(never)]
pub fn watch() {
    let Ok(ref mut monitor) = Monitor::<3>::with_capacity(RULES) else { panic!() };
    let [request, grant, busy] = ["request", "grant", "busy"].map(|name| monitor.proposition(name).unwrap());
    for delay in 0.. {
        let mut events = [(request, delay), (grant, 0), (busy, 0), (0, 0)].into_iter();
        if let Err(breach) = events.try_for_each(|(values, ticks)| monitor.step(values).and(monitor.tick(ticks))) {
            Line::new("monitor").text("broken", breach.rule).number("step", breach.step).end();
            break;
        }
    }
    _ = [grant, busy].map(|values| monitor.step(values));
    for open in monitor.obligations() {
        Line::new("monitor").text("open", open.rule).number("since", open.since).end();
    }
}
