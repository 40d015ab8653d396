//! What to tell the user when there is no plain answer. Options go by their names on the command line.

use super::claim::Unfit;
use crate::lang::Language;
use crate::search::Statistics;
use crate::system::{Conditions, Cut, Reason, Verdict};

pub(super) const ENDLESS_ATOMIC_RUN: &str = "no violation was found, but an atomic sequence can run for ever, and a \
    temporal property sees nothing of such a run; bound its loop, or move the loop out of `atomic`";

pub(super) const USELESS_NGRAMS: &str = "the n-gram model knows no statement of this model, so it was of no use";

pub(super) const NO_INITIAL_STATE: &str = "no state satisfies the initial condition, so everything holds";

pub(super) fn inconclusive(reason: Reason, statistics: Option<&Statistics>) -> &'static str {
    cut_short(reason, statistics.and_then(|statistics| statistics.cut))
}

/// Like [`inconclusive`], in the terms of the model's language.
pub(super) fn inconclusive_in(language: Language, reason: Reason, statistics: Option<&Statistics>) -> &'static str {
    const _: () = assert!(Conditions::LIMIT == 256);
    match (language, reason, statistics.and_then(|statistics| statistics.cut)) {
        (Language::Promela, Reason::Memory, Some(Cut::StateSize)) => {
            "a state outgrew its limit, which is 1 MiB or a 32nd of the memory budget, with no violation found. Start \
             fewer or smaller processes, or raise --memory"
        }
        (Language::Promela, Reason::Memory, _) => {
            "the memory budget is spent, with no violation found. Raise --memory, or make the model smaller: fewer \
             processes, shorter channels, narrower types, more `atomic` and `d_step`"
        }
        (Language::Fts, Reason::Memory, cut) if cut != Some(Cut::StateSize) => {
            "the memory budget is spent, with no violation found. Raise --memory, or make the model smaller: narrower \
             ranges, shorter arrays, fewer values for parameters. For an invariant, try --engine cegar"
        }
        (Language::Fts, Reason::Unsupported, _) => {
            "a search for cycles takes at most 256 fair transitions, each value of the parameters counted. Merge some, \
             or leave out the fairness that the property does not need"
        }
        _ => inconclusive(reason, statistics),
    }
}

pub(super) fn cut_short(reason: Reason, cut: Option<Cut>) -> &'static str {
    match (reason, cut) {
        (Reason::Memory, Some(Cut::StateSize)) => {
            "a state outgrew its limit, which is 1 MiB or a 32nd of the memory budget, with no violation found. Make \
             the state smaller, or raise --memory"
        }
        (Reason::Memory, _) => {
            "the memory budget is spent, with no violation found. Raise --memory, or make the model smaller"
        }
        (Reason::Time, _) => "time ran out, with no violation found. Raise --time, or make the model smaller",
        (Reason::Interrupted, _) => {
            "interrupted, with no violation found. Let it run longer, or make the model smaller"
        }
        (Reason::Incomplete, Some(Cut::Depth)) => {
            "some runs are longer than the depth bound, with no violation found. Raise --depth, or leave it out"
        }
        (Reason::Incomplete, Some(Cut::Fault)) => {
            "a run-time error cuts some runs short, and the others satisfy the property. Check `safety` to see the \
             error, and mend it first"
        }
        (Reason::Incomplete, Some(Cut::Proposition)) => {
            "evaluating the property is a run-time error in some state, such as an index out of range. Guard the \
             expression, as in `i < N && a[i]`"
        }
        (Reason::Incomplete, Some(Cut::Sampled)) => {
            "sampling found no violation, which proves nothing. Try another --seed, or --engine auto for a proof"
        }
        (Reason::Incomplete, Some(Cut::Hashed)) => {
            "bit-state hashing found no violation, which proves nothing. Try another --seed or more --memory, or \
             --engine auto for a proof"
        }
        (Reason::Incomplete, Some(Cut::Unlisted)) => {
            "the initial states or some step leave too many values open to list, and those that were tried showed no \
             violation. Bound the variables, or for a proof of an invariant use --engine cegar"
        }
        (Reason::Incomplete, Some(Cut::Overflow)) => {
            "a number or an array outgrew what explicit search can store, with no violation found. Bound the \
             variables, or for a proof of an invariant use --engine cegar"
        }
        (Reason::Incomplete, Some(Cut::LongStep)) => {
            "a step cannot be followed, and the other runs show no violation. Either `enabled`, `timeout` or `run` \
             depends on itself or nests too deeply, or a `d_step` reads `enabled`, `pc_value`, `np_` or a label after \
             about a thousand laps: read that before the loop, or use `atomic`"
        }
        (Reason::Incomplete, _) => "the search did not cover every run, with no violation found. Try --engine auto",
        (Reason::Unsupported, _) => "this engine cannot check the property. Try --engine auto",
        (Reason::Internal, _) => {
            "a counterexample did not replay, which is a bug in Gimlet. Please report it with the model, and try \
             another --engine"
        }
    }
}

pub(super) fn unfit(unfit: Unfit) -> &'static str {
    match unfit {
        Unfit::FormulaTooLarge => {
            "the formula's automaton is too large to build. Split the formula into several, or put fairness in place of \
             assumptions: --fair in Promela, `Just` or `Compassionate` in a transition system"
        }
        Unfit::ClaimInterferes => {
            "the claim changes a channel, or a variable that a process uses, so it would alter the runs that it \
             judges. Give the claim variables of its own"
        }
    }
}

/// For a cycle that is unfair to some process, given the verdict under fairness.
pub(super) fn fairness(under_fairness: Verdict) -> &'static str {
    match under_fairness {
        Verdict::Holds => "--fair would change the answer: the property fails only on unfair runs",
        Verdict::Violated(_) => "this cycle is unfair to a process, but the property fails on a fair run too",
        Verdict::Inconclusive(_) => "this cycle is unfair to a process that could move all along; --fair rules it out",
    }
}
