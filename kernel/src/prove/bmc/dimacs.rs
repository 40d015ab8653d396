//! Writes the inputs of `scripts/bench-sat`. It is a test so that it can reach the engine's own unrollings.

use alloc::string::String;
use std::{env, fs};

use super::Search;
use crate::lang::{NoIncludes, Source, SourceFile, promela};
use crate::logic::Term;
use crate::memory::{Budget, Fallible, Job, List};
use crate::model::relation::{Relation, encode::encode};
use crate::prove::problem::{Problem, Target};

/// The clauses which say that the shortest run to a deadlock or a fault has so many steps.
async fn unroll(mut relation: Relation, depth: usize) -> Fallible<String> {
    let mut targets = List::of(relation.terms.budget(), &[Target { condition: relation.deadlock, rule: None }])?;
    for (index, rule) in (0..).zip(&relation.rules) {
        targets.extend(rule.faults.iter().map(|fault| Target { condition: fault.condition, rule: Some(index) }))?;
    }
    let (problem, terms) = (Problem::new(&relation.terms, &relation, targets)?, &mut relation.terms);
    let (mut search, mut text) = (Search::new(terms, &problem)?, String::new());
    for length in 0..=depth {
        let cases = search.deepen(terms, length).await?;
        let is_met = terms.any(&cases)?;
        search.unrolling.solver.assert(terms, is_met.negated_if(length < depth))?;
    }
    // This check makes the clauses, and ends before it has learnt anything.
    assert!(!search.unrolling.solver.check(terms, &[Term::FALSE]).await?);
    search.unrolling.solver.write_dimacs(&mut text).unwrap();
    Ok(text)
}

#[test]
#[ignore = "for scripts/bench-sat, which sets UNROLLINGS to a folder of files named NAME.DEPTH.pml"]
fn write_unrollings() -> Fallible<()> {
    for entry in fs::read_dir(env::var("UNROLLINGS").unwrap()).unwrap() {
        let (path, budget) = (entry.unwrap().path(), &Budget::new(1 << 30));
        let depth = path.to_str().unwrap().rsplit('.').nth(1).unwrap().parse().unwrap();
        let source = Source::promela(SourceFile::new("model.pml", fs::read_to_string(&path).unwrap()));
        let model = promela::compile(&source, &mut NoIncludes).unwrap().model;
        let relation = Job::new(budget, encode(&model, budget))?.finish()?.unwrap().relation;
        fs::write(path.with_extension("cnf"), Job::new(budget, unroll(relation, depth))?.finish()?).unwrap();
    }
    Ok(())
}
