//! Checking one property.

use core::ffi::c_void;

use gimlet_kernel::image::{CheckOptions, Checker};
use gimlet_kernel::{Engine, Reason, Verdict, Violation};

use crate::boundary::{self, Storage};
use crate::image::GimletImage;
use crate::status::GimletStatus;
use crate::stepper::GimletAction;

/// A running check of one property.
#[repr(C)]
pub struct GimletCheck {
    opaque: [u64; 448],
}

impl Storage for GimletCheck {
    type Value = Checker<'static>;
}

/// A way to search.
#[repr(u32)]
#[allow(dead_code, reason = "C names them")]
pub enum GimletEngine {
    Auto = 0,
    Bfs = 1,
    Dfs = 2,
    Astar = 3,
    Random = 4,
    Eda = 5,
    Bitstate = 6,
}

const ENGINES: [Engine; 7] =
    [Engine::Auto, Engine::Bfs, Engine::Dfs, Engine::AStar, Engine::Random, Engine::Eda, Engine::Bitstate];

/// The options of `gimlet check` of the same names. All zero is the default.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct GimletOptions {
    pub seed: u64,
    /// A `GimletEngine`.
    pub engine: u32,
    /// 0 for no bound.
    pub depth: u32,
    pub fair: bool,
    pub ignore_deadlocks: bool,
    pub ignore_assertions: bool,
    pub no_shorten: bool,
}

/// The answer for a property.
#[repr(u32)]
pub enum GimletVerdict {
    /// There is none yet.
    Running = 0,
    /// A complete search found no violation.
    Holds = 1,
    /// A counterexample was found and replayed.
    Violated = 2,
    Inconclusive = 3,
}

/// How a property fails.
#[repr(u32)]
pub enum GimletViolation {
    None = 0,
    Assertion = 1,
    Deadlock = 2,
    /// A bad index, a division by zero and the like.
    Runtime = 3,
    /// A finite run breaks a temporal property.
    Claim = 4,
    /// An infinite run does.
    Cycle = 5,
    Invariant = 6,
}

/// Why a check is inconclusive.
#[repr(u32)]
pub enum GimletReason {
    None = 0,
    /// The workspace is spent.
    Memory = 1,
    /// By `gimlet_check_stop`.
    Stopped = 2,
    /// The search found nothing, but did not cover every run.
    Incomplete = 3,
    Unsupported = 4,
    /// A bug in Gimlet.
    Internal = 5,
    /// The check was not started.
    NotReady = 6,
}

/// How a check stands.
#[repr(C)]
pub struct GimletResult {
    pub verdict: GimletVerdict,
    pub violation: GimletViolation,
    pub reason: GimletReason,
    pub states: u64,
    pub transitions: u64,
    /// The most of the workspace that was in use at once.
    pub peak_bytes: u64,
}

impl From<Option<Violation>> for GimletViolation {
    fn from(violation: Option<Violation>) -> Self {
        match violation {
            None => Self::None,
            Some(Violation::Assertion) => Self::Assertion,
            Some(Violation::Deadlock) => Self::Deadlock,
            Some(Violation::Runtime) => Self::Runtime,
            Some(Violation::Claim) => Self::Claim,
            Some(Violation::Cycle) => Self::Cycle,
            Some(_) => Self::Invariant,
        }
    }
}

impl From<Reason> for GimletReason {
    fn from(reason: Reason) -> Self {
        match reason {
            Reason::Memory => Self::Memory,
            Reason::Time | Reason::Interrupted => Self::Stopped,
            Reason::Unsupported => Self::Unsupported,
            Reason::Internal => Self::Internal,
            _ => Self::Incomplete,
        }
    }
}

fn result(checker: Option<&mut Checker>, work: impl FnOnce(&mut Checker) -> Option<Verdict>) -> GimletResult {
    let (verdict, violation, reason) = (GimletVerdict::Inconclusive, GimletViolation::None, GimletReason::NotReady);
    let not_ready = GimletResult { verdict, violation, reason, states: 0, transitions: 0, peak_bytes: 0 };
    let Some(checker) = checker else { return not_ready };
    let (verdict, violation, reason) = match work(checker) {
        None => (GimletVerdict::Running, None, GimletReason::None),
        Some(Verdict::Holds) => (GimletVerdict::Holds, None, GimletReason::None),
        Some(Verdict::Violated(kind)) => (GimletVerdict::Violated, Some(kind), GimletReason::None),
        Some(Verdict::Inconclusive(reason)) => (GimletVerdict::Inconclusive, None, reason.into()),
    };
    let figures = checker.statistics();
    let (states, transitions, peak_bytes) = (figures.states, figures.transitions, figures.peak_bytes);
    GimletResult { verdict, violation: violation.into(), reason, states, transitions, peak_bytes }
}

/// Starts to check the property with this index, in a workspace of `len` bytes at any address. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_check_start(
    check: *mut GimletCheck,
    image: *const GimletImage,
    property: usize,
    options: *const GimletOptions,
    workspace: *mut c_void,
    len: usize,
) -> GimletStatus {
    // SAFETY: the header's contract.
    let (image, given, workspace) = unsafe {
        (boundary::shared(image), options.as_ref().copied().unwrap_or_default(), boundary::cleared(workspace, len))
    };
    let make = |workspace| {
        let property = image.ok_or(GimletStatus::NotReady)?.properties().nth(property);
        let mut options = CheckOptions::default();
        options.fair = given.fair;
        options.ignore_deadlocks = given.ignore_deadlocks;
        options.ignore_assertions = given.ignore_assertions;
        options.search.engine = *ENGINES.get(given.engine as usize).ok_or(GimletStatus::BadArgument)?;
        options.search.depth = Some(given.depth).filter(|&depth| depth > 0);
        options.search.seed = given.seed;
        options.search.shorten = !given.no_shorten;
        Ok(Checker::new(property.ok_or(GimletStatus::BadArgument)?, &options, workspace))
    };
    // SAFETY: the header's contract.
    unsafe { boundary::start(check, || make(workspace)) }
}

/// Works until there is a verdict or `fuel` is burnt. A unit is about one transition.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_check_run(check: *mut GimletCheck, fuel: u64) -> GimletResult {
    // SAFETY: the header's contract.
    result(unsafe { boundary::exclusive(check) }, |checker| checker.run(fuel))
}

/// Ends now: inconclusive, unless there is a verdict or a counterexample.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_check_stop(check: *mut GimletCheck) -> GimletResult {
    // SAFETY: the header's contract.
    result(unsafe { boundary::exclusive(check) }, |checker| Some(checker.stop(Reason::Interrupted)))
}

/// The length of the counterexample's trail, or 0 unless the property is violated. If that is at most `len`, the
/// buffer now holds a file for `gimlet replay`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_check_trail(check: *mut GimletCheck, buffer: *mut c_void, len: usize) -> usize {
    // SAFETY: the header's contract.
    let (checker, buffer) = unsafe { (boundary::exclusive(check), boundary::cleared(buffer, len)) };
    let Some(mut found) = checker.and_then(Checker::counterexample) else { return 0 };
    found.write_trail(buffer).map_or_else(|short| short.needed, <[u8]>::len)
}

/// The number of the counterexample's actions, of which up to `capacity` are written. Unless it is null,
/// `cycle_start` gets the number of those before the cycle, or `SIZE_MAX` if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_check_actions(
    check: *mut GimletCheck,
    actions: *mut GimletAction,
    capacity: usize,
    cycle_start: *mut usize,
) -> usize {
    // SAFETY: the header's contract, by which there is room for `capacity` actions.
    unsafe {
        let (found, mut count) = (boundary::exclusive(check).and_then(Checker::counterexample), 0);
        boundary::give(cycle_start, Some(found.as_ref().and_then(|found| found.cycle_start()).unwrap_or(usize::MAX)));
        let Some(mut found) = found else { return 0 };
        found.for_each(&mut |action| {
            if count < capacity && !actions.is_null() {
                actions.add(count).write(action.into());
            }
            count += 1;
        });
        count
    }
}
