//! Stepping by hand.

use core::ffi::{c_char, c_void};

use gimlet_kernel::image::{Action, Checker, Move, StepError, Stepper};

use crate::boundary::{self, Storage};
use crate::check::{GimletCheck, GimletViolation};
use crate::image::GimletImage;
use crate::status::GimletStatus;

/// One run of a model, a statement at a time.
#[repr(C)]
pub struct GimletStepper {
    opaque: [u64; 24],
}

impl Storage for GimletStepper {
    type Value = Stepper<'static>;
}

/// What one process does.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
pub struct GimletMove {
    pub pid: u32,
    /// Which of the options where it stands, from 0 in source order.
    pub option: u32,
    /// For `gimlet_image_statement`.
    pub statement: u32,
}

/// One step, or the two of a rendezvous.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct GimletAction {
    pub mover: GimletMove,
    /// All zero unless `is_rendezvous`.
    pub receiver: GimletMove,
    pub is_rendezvous: bool,
    /// Tells it from the other actions of its state.
    pub choice: u64,
}

impl From<Action> for GimletAction {
    fn from(Action { mover, receiver, choice, .. }: Action) -> Self {
        let convert = |Move { pid, option, statement, .. }: Move| GimletMove { pid: pid.into(), option, statement };
        Self {
            mover: convert(mover),
            receiver: receiver.map(convert).unwrap_or_default(),
            is_rendezvous: receiver.is_some(),
            choice,
        }
    }
}

fn status(result: Option<Result<(), StepError>>) -> GimletStatus {
    result.map_or(GimletStatus::NotReady, |result| result.map_or_else(GimletStatus::from, |()| GimletStatus::Ok))
}

/// The memory that is enough for a stepper in every state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_stepper_memory_len(image: *const GimletImage) -> usize {
    // SAFETY: the header's contract.
    unsafe { boundary::shared(image) }.map_or(0, Stepper::memory_len)
}

/// Stands in the initial state, with `len` bytes of memory at any address.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_stepper_start(
    stepper: *mut GimletStepper,
    image: *const GimletImage,
    memory: *mut c_void,
    len: usize,
) -> GimletStatus {
    // SAFETY: the header's contract.
    unsafe {
        let (image, memory) = (boundary::shared(image), boundary::cleared(memory, len));
        boundary::start(stepper, || Ok(Stepper::new(image.ok_or(GimletStatus::NotReady)?, memory)?))
    }
}

/// Goes to the initial state with this index. Only a fair transition system has more than one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_stepper_restart(stepper: *mut GimletStepper, index: usize) -> GimletStatus {
    // SAFETY: the header's contract.
    status(unsafe { boundary::exclusive(stepper) }.map(|stepper| stepper.restart(index)))
}

/// Goes to the state in which the counterexample of a check of the same image starts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_stepper_rewind(stepper: *mut GimletStepper, check: *mut GimletCheck) -> GimletStatus {
    // SAFETY: the header's contract.
    let (stepper, checker) = unsafe { (boundary::exclusive(stepper), boundary::exclusive(check)) };
    status(stepper.zip(checker.and_then(Checker::counterexample)).map(|(stepper, found)| found.rewind(stepper)))
}

/// Gives the enabled action with this index, or is false if there are not so many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_stepper_action(
    stepper: *mut GimletStepper,
    index: usize,
    action: *mut GimletAction,
) -> bool {
    // SAFETY: the header's contract.
    unsafe { boundary::give(action, boundary::exclusive(stepper).and_then(|it| it.action(index)).map(Action::into)) }
}

/// Takes an action, from `gimlet_stepper_action` or `gimlet_check_actions`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_stepper_take(stepper: *mut GimletStepper, action: *const GimletAction) -> GimletStatus {
    // SAFETY: the header's contract.
    let (stepper, wanted) = unsafe { (boundary::exclusive(stepper), action.as_ref()) };
    let Some(stepper) = stepper else { return GimletStatus::NotReady };
    let Some(&wanted) = wanted else { return GimletStatus::BadArgument };
    let found = stepper.action_with(wanted.choice).filter(|&action| GimletAction::from(action) == wanted);
    let Some(action) = found else { return GimletStatus::NotEnabled };
    status(Some(stepper.take(action)))
}

/// A failed assertion or a run-time error in the last step, or a deadlock in this state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_stepper_violation(stepper: *mut GimletStepper) -> GimletViolation {
    // SAFETY: the header's contract.
    unsafe { boundary::exclusive(stepper) }.and_then(Stepper::violation).into()
}

/// Gives the value of a global variable, such as `queue[1].length`. False if there is no such cell, or the image keeps
/// no names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_stepper_global(
    stepper: *const GimletStepper,
    name: *const c_char,
    value: *mut i64,
) -> bool {
    // SAFETY: the header's contract.
    unsafe { boundary::give(value, boundary::shared(stepper).and_then(|it| it.global(boundary::name(name)?))) }
}

/// Likewise, a variable of a process.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_stepper_local(
    stepper: *const GimletStepper,
    pid: u32,
    name: *const c_char,
    value: *mut i64,
) -> bool {
    // SAFETY: the header's contract.
    unsafe {
        boundary::give(
            value,
            boundary::shared(stepper).and_then(|it| it.local(pid.try_into().ok()?, boundary::name(name)?)),
        )
    }
}
