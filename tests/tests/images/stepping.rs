//! Stepping an image by hand.

use gimlet_kernel::Violation;
use gimlet_kernel::image::{CheckOptions, Checker, Image, Keep, StepError, Stepper};

use crate::{compiled, finish, read};

fn texts<'a>(image: &Image<'a>, stepper: &mut Stepper) -> Vec<&'a str> {
    let mut texts = Vec::new();
    stepper.for_each_action(&mut |action| texts.push(image.statement(action.mover.statement).unwrap().text));
    texts
}

#[test]
fn actions_and_variables_go_by_their_names() {
    let text = "typedef Row { short cell[3] }; Row grid[2]; unsigned big : 31 = -1; chan c = [0] of { byte };
        active proctype a() { if :: grid[1].cell[2] = -7 :: c ! 9 fi }
        active proctype b() { byte got; c ? got; assert(got == 1); got = grid[got].cell[0] }";
    let owned = compiled(text, Keep::Names);
    let image = owned.load().unwrap();
    let mut memory = vec![0xFF; Stepper::memory_len(&image)];
    let mut stepper = Stepper::new(&image, &mut memory).unwrap();
    assert_eq!(texts(&image, &mut stepper), ["grid[1].cell[2] = -7", "c ! 9"]);
    let [assign, send] = [0, 1].map(|index| stepper.action(index).unwrap());
    stepper.take(assign).unwrap();
    let cells = ["grid[1].cell[2]", "grid[0].cell[2]", "big", "c"].map(|name| stepper.global(name));
    assert_eq!(cells, [-7, 0, i32::MAX.into(), 1].map(Some));
    for missing in ["grid", "grid[2].cell[0]", "grid[].cell[]", "grid[0].cell[99999999999]", "bigger", "got", ""] {
        assert_eq!(stepper.global(missing), None, "{missing}");
    }
    assert_eq!((stepper.take(send), stepper.violation()), (Err(StepError::NotEnabled), Some(Violation::Deadlock)));

    let mut stepper = Stepper::new(&image, &mut memory).unwrap();
    stepper.take(send).unwrap();
    assert_eq!(send.receiver.map(|receiver| receiver.pid), Some(1));
    assert_eq!([0, 1, 2].map(|pid| stepper.local(pid, "got")), [None, Some(9), None]);
    for expected in [Violation::Assertion, Violation::Runtime] {
        let next = stepper.action(0).unwrap();
        assert_eq!((stepper.take(next), stepper.violation()), (Ok(()), Some(expected)));
    }
    assert_eq!(stepper.action(0), None);
}

#[test]
fn a_counterexample_can_be_taken_action_by_action() {
    let owned = compiled(&read("examples/philosophers_once.pml"), Keep::Names);
    let (image, mut workspace, mut memory) = (owned.load().unwrap(), vec![0; 48 << 10], [0; 256]);
    let mut checker = Checker::new(image.property("safety").unwrap(), &CheckOptions::default(), &mut workspace);
    finish(&mut checker, 1000);
    let mut stepper = Stepper::new(&image, &mut memory).unwrap();
    checker.counterexample().unwrap().for_each(&mut |action| stepper.take(action).unwrap());
    assert_eq!(stepper.violation(), Some(Violation::Deadlock));
    assert!((0..4).all(|fork| stepper.global(&format!("taken[{fork}]")) == Some(1)));
}

#[test]
fn too_little_memory_and_too_long_a_step_are_errors() {
    let owned = compiled("proctype p() { int a[50]; false } init { do :: run p() od }", Keep::Nothing);
    let (image, mut memory) = (owned.load().unwrap(), [0; 4096]);
    assert_eq!(Stepper::new(&image, &mut memory[..100]).err(), Some(StepError::Memory));
    let mut stepper = Stepper::new(&image, &mut memory).unwrap();
    let run = stepper.action(0).unwrap();
    let errors: Vec<_> = (0..20).map(|_| stepper.take(run).err()).collect();
    assert_eq!((errors[0], errors[19], stepper.violation()), (None, Some(StepError::Memory), None));

    let owned = compiled("int n; init { d_step { do :: n++ od } }", Keep::Nothing);
    let image = owned.load().unwrap();
    let mut stepper = Stepper::new(&image, &mut memory).unwrap();
    let count = stepper.action(0).unwrap();
    assert_eq!((stepper.take(count), stepper.action(0), stepper.global("n")), (Err(StepError::TooLong), None, None));
}
