//! What to tell the user when there is no plain answer. Options go by their names on the command line.

use alloc::{format, string::String};

use super::claim::Unfit;
use crate::search::Statistics;
use crate::system::{Cut, Reason, Verdict};

pub(super) const ENDLESS_ATOMIC_RUN: &str = "no violation was found, but an atomic sequence can run for ever, and a \
    temporal property sees nothing of such a run; bound its loop, or move the loop out of `atomic`";

pub(super) fn inconclusive(reason: Reason, statistics: Option<&Statistics>) -> String {
    let covered = match statistics.map(|statistics| statistics.states) {
        Some(1) => "no violation in the 1 state seen".into(),
        Some(states) => format!("no violation in the {states} states seen"),
        None => String::from("the search did not finish"),
    };
    match (reason, statistics.and_then(|statistics| statistics.cut)) {
        (Reason::Memory, Some(Cut::StateSize)) => format!(
            "a state outgrew its limit, which is 1 MiB or a 32nd of the memory budget; {covered}. Start fewer or smaller \
             processes, or raise --memory"
        ),
        (Reason::Memory, _) => format!(
            "the memory budget is spent; {covered}. Raise --memory, or make the model smaller: fewer processes, shorter \
             channels, narrower types, more `atomic` and `d_step`"
        ),
        (Reason::Time, _) => format!("time ran out; {covered}. Raise --time, or make the model smaller"),
        (Reason::Interrupted, _) => format!("interrupted; {covered}. Let it run longer, or make the model smaller"),
        (Reason::Incomplete, Some(Cut::Depth)) => {
            format!("some runs are longer than the depth bound; {covered}. Raise --depth, or leave it out")
        }
        (Reason::Incomplete, Some(Cut::Fault)) => {
            format!(
                "a run-time error cuts some runs short; {covered}. Check `safety` to see the error, and mend it first"
            )
        }
        (Reason::Incomplete, Some(Cut::Proposition)) => format!(
            "evaluating the property is a run-time error in some state, such as an index out of range; {covered}. Guard \
             the expression, as in `i < N && a[i]`"
        ),
        (Reason::Incomplete, _) => format!("the search did not cover every run; {covered}. Try --engine auto"),
        (Reason::Unsupported, _) => "this engine cannot check the property. Try --engine auto".into(),
        (Reason::Internal, _) => {
            "a counterexample did not replay, which is a bug in Gimlet. Please report it with the \
             model, and try another --engine"
                .into()
        }
    }
}

pub(super) fn unfit(unfit: Unfit) -> String {
    match unfit {
        Unfit::FormulaTooLarge => {
            "the formula's automaton is too large to build. Split the formula into several, or use --fair in place of \
             fairness assumptions"
        }
        Unfit::ClaimInterferes => {
            "the claim changes a channel, or a variable that a process uses, so it would alter the runs that it judges. \
             Give the claim variables of its own"
        }
    }
    .into()
}

/// For a cycle that is unfair to some process, given the verdict under fairness.
pub(super) fn fairness(under_fairness: Verdict) -> &'static str {
    match under_fairness {
        Verdict::Holds => {
            "the property fails only on unfair runs, so --fair would change the answer: with it, it holds"
        }
        Verdict::Violated(_) => "this cycle is unfair to a process, but the property fails on a fair run too",
        Verdict::Inconclusive(_) => "this cycle is unfair to a process that could move all along; --fair rules it out",
    }
}
