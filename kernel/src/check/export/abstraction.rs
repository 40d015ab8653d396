//! A predicate abstraction, for NuSMV.

use alloc::{format, string::String};

use super::smv::Module;
use crate::logic::{Term, Terms};
use crate::prove::{Journal, Problem};

/// Control variables keep their names, and the predicates are `p1`, `p2` and so on, each with its meaning beside it.
pub(in crate::check) fn abstraction(
    journal: &Journal,
    terms: &mut Terms,
    problem: &Problem,
    meanings: &[Term],
) -> Option<String> {
    let header = "Written by Gimlet. A predicate abstraction: if its invariant holds, so does the model's property.\n";
    let (relation, mut predicates) = (journal.relation, 0);
    let mut module = Module::of(relation, header.into());
    let named = core::mem::take(&mut module.variables);
    for (&variable, &meaning) in problem.variables.iter().zip(meanings) {
        module.variables.push(match relation.variables.iter().position(|it| it.symbol == variable) {
            Some(control) => named[control].clone(),
            None => {
                predicates += 1;
                (format!("p{predicates}"), journal.texts(terms, &[meaning]).concat())
            }
        });
    }
    module.invariants.push(("safe".into(), !problem.bad(terms).ok()?));
    (module.propositions, module.observable) = (&[], Term::TRUE);
    module.write(terms, problem).ok()
}
