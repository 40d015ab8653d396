//! What a host needs to draw a run and to take it over: messages, and simulations from the middle of a counterexample.

use gimlet_kernel::Operation::{self, Copy, Receive, Send};
use gimlet_kernel::{Counterexample, Value, Violation};
use gimlet_tests::safety;

fn counterexample(text: &str) -> Counterexample {
    safety(text).counterexample.expect("the model fails")
}

#[track_caller]
fn assert_messages(text: &str, expected: &[(Operation, Option<u32>, &str)]) {
    let messages: Vec<_> = counterexample(text).trace().flat_map(|step| step.messages).collect();
    let found: Vec<_> = messages.iter().map(|it| (it.operation, it.slot, it.value.as_str())).collect();
    assert_eq!(found, expected);
}

fn listed(values: Vec<Value>) -> Vec<String> {
    values.iter().map(|it| format!("{} = {}", it.name, it.value)).collect()
}

#[test]
fn slots_follow_sorted_sends_and_random_receives() {
    assert_messages(
        "chan c = [3] of { byte }; init { byte x; c!5; c!!2; c!9; c??9; c?<x>; c?[2]; c?x; assert(false) }",
        &[
            (Send, Some(0), "5"),
            (Send, Some(0), "2"),
            (Send, Some(2), "9"),
            (Receive, Some(2), "9"),
            (Copy, Some(0), "2"),
            (Receive, Some(0), "2"),
        ],
    );
}

#[test]
fn one_step_may_pass_several_messages() {
    assert_messages(
        "mtype = { ack }; chan c = [1] of { mtype, bit }; init { d_step { c!ack,1; c?_,_; assert(false) } }",
        &[(Send, Some(0), "(ack, 1)"), (Receive, Some(0), "(ack, 1)")],
    );
}

#[test]
fn channels_of_one_name_have_different_ids() {
    let found = counterexample("active [2] proctype p() { chan own = [1] of { bit }; own!1; false }");
    let messages: Vec<_> = found.trace().flat_map(|step| step.messages).collect();
    assert_eq!([&messages[0].channel, &messages[1].channel], ["own", "own"]);
    assert_ne!(messages[0].channel_id, messages[1].channel_id);
}

const HANDSHAKE: &str = "chan c = [0] of { byte }; byte total;
    active proctype giver() { chan spare = [1] of { byte }; spare!4; c!7 }
    active proctype taker() { byte got; c?got; total = got; assert(total != 7) }";

#[test]
fn a_rendezvous_has_no_slot() {
    assert_messages(HANDSHAKE, &[(Send, Some(0), "4"), (Send, None, "7"), (Receive, None, "7")]);
}

#[test]
fn a_simulation_starts_at_any_step_but_never_inside_a_rendezvous() {
    let found = counterexample(HANDSHAKE);
    let taken: Vec<u64> = (0..7).map(|steps| found.simulation(steps, 0).steps()).collect();
    assert_eq!(taken, [0, 1, 1, 3, 4, 5, 5]);

    let mut simulation = found.simulation(3, 0);
    assert_eq!(listed(simulation.values()), ["total = 0"]);
    assert_eq!(listed(simulation.locals()), ["got = 7", "spare = [4]"]);
    while simulation.take_random().is_some() {}
    assert_eq!(simulation.steps(), 5);
    assert_eq!(simulation.ending().and_then(|ending| ending.violation), Some(Violation::Assertion));
}
