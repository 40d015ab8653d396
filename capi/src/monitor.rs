//! The run-time monitor.

use core::ffi::{c_char, c_void};

use gimlet_kernel::monitor::{Breach, Monitor, Obligation};

use crate::boundary::{self, GimletText, Storage};
use crate::status::GimletStatus;

/// Follows up to 16 LTL rules through one run.
#[repr(C)]
pub struct GimletMonitor {
    opaque: [u64; 72],
}

impl Storage for GimletMonitor {
    type Value = Monitor<'static>;
}

/// A rule that is broken, or that still waits for something.
#[repr(C)]
pub struct GimletRule {
    pub name: GimletText,
    /// Its place among the rules.
    pub index: usize,
    /// The step that broke it, or since which it is open, from 0.
    pub step: u64,
    /// For an open rule whose bound is a counter, the steps or ticks that it can still wait; else `UINT64_MAX`.
    pub left: u64,
}

fn status(result: Option<Result<(), Breach>>) -> GimletStatus {
    result.map_or(GimletStatus::NotReady, |result| result.map_or(GimletStatus::Breach, |()| GimletStatus::Ok))
}

/// Validates rules from `gimlet compile-monitor`, at any address, and starts a run. Call it again for another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_monitor_load(
    monitor: *mut GimletMonitor,
    bytes: *const c_void,
    len: usize,
) -> GimletStatus {
    // SAFETY: the header's contract.
    unsafe { boundary::start(monitor, || Ok(Monitor::new(boundary::bytes(bytes, len))?)) }
}

/// The bit that stands for a proposition, as a mask; 0 if there is none of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_monitor_proposition(monitor: *const GimletMonitor, name: *const c_char) -> u64 {
    // SAFETY: the header's contract.
    unsafe { boundary::shared(monitor).and_then(|monitor| monitor.proposition(boundary::name(name)?)) }.unwrap_or(0)
}

/// Takes a step in which exactly the propositions whose bits are set are true. From the step that breaks a rule on,
/// the status is `GIMLET_STATUS_BREACH`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_monitor_step(monitor: *mut GimletMonitor, values: u64) -> GimletStatus {
    // SAFETY: the header's contract.
    status(unsafe { boundary::exclusive(monitor) }.map(|monitor| monitor.step(values)))
}

/// Lets time pass, which may break a rule too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_monitor_tick(monitor: *mut GimletMonitor, ticks: u64) -> GimletStatus {
    // SAFETY: the header's contract.
    status(unsafe { boundary::exclusive(monitor) }.map(|monitor| monitor.tick(ticks)))
}

/// Gives the nth broken rule, or is false if there are not so many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_monitor_breach(
    monitor: *const GimletMonitor,
    nth: usize,
    rule: *mut GimletRule,
) -> bool {
    let convert =
        |Breach { rule, index, step, .. }: Breach| GimletRule { name: rule.into(), index, step, left: u64::MAX };
    // SAFETY: the header's contract.
    unsafe {
        boundary::give(rule, boundary::shared(monitor).and_then(|monitor| monitor.breaches().nth(nth)).map(convert))
    }
}

/// Gives the nth rule that would be left undone if the run ended here, or is false if there are not so many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_monitor_obligation(
    monitor: *const GimletMonitor,
    nth: usize,
    rule: *mut GimletRule,
) -> bool {
    let convert = |Obligation { rule, index, since, left, .. }: Obligation| GimletRule {
        name: rule.into(),
        index,
        step: since,
        left: left.unwrap_or(u64::MAX),
    };
    // SAFETY: the header's contract.
    unsafe { boundary::give(rule, boundary::shared(monitor).and_then(|it| it.obligations().nth(nth)).map(convert)) }
}
