//! The evidence for a symbolic proof, in forms that other tools can check.

use alloc::{string::String, vec::Vec};

use serde::{Serialize, Serializer};

use crate::logic::{Script, Sort, Term, Terms, Unknown};
use crate::memory::Fallible;
use crate::model::relation::Notation;
use crate::prove::{Journal, Problem};

/// The most bytes of one clause. A graph of terms can be exponentially longer as text.
const MAX_CLAUSE: usize = 1 << 20;

/// An inductive invariant that implies a property. It holds initially, and every step keeps it.
#[derive(Clone, Debug)]
pub struct Certificate {
    clauses: Vec<String>,
    fts: Option<String>,
    smtlib: String,
}

impl Certificate {
    pub(super) fn new(terms: &mut Terms, problem: &Problem, clauses: &[Term], journal: &Journal) -> Fallible<Self> {
        let (relation, notation, invariant) = (journal.relation, journal.notation, terms.all(clauses)?);
        let most = MAX_CLAUSE / clauses.len().div_ceil(16).max(1);
        let clauses = if clauses.is_empty() { &[Term::TRUE] } else { clauses };
        let conjuncts: Option<Vec<String>> =
            clauses.iter().map(|&clause| notation.write_conjunct(relation, terms, clause, most)).collect();
        let shown = |&clause| notation.write(relation, terms, clause, most).unwrap_or_else(|| "…".into());
        Ok(Self {
            clauses: clauses.iter().map(shown).collect(),
            fts: conjuncts.filter(|_| notation == Notation::Fts).map(|conjuncts| conjuncts.join(" /\\\n")),
            smtlib: script(terms, problem, invariant, journal)?,
        })
    }

    /// The parts of the conjunction, in the model's syntax. One that cannot be written so is `…`.
    pub fn clauses(&self) -> &[String] {
        &self.clauses
    }

    /// One Boolean expression. `None` for Promela, and for an invariant that FTS cannot say in a megabyte.
    pub fn fts(&self) -> Option<&str> {
        self.fts.as_deref()
    }

    /// A script with the model in it, in which every `check-sat` must answer `unsat`.
    pub fn smtlib(&self) -> &str {
        &self.smtlib
    }
}

impl Serialize for Certificate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.clauses.serialize(serializer)
    }
}

fn script(terms: &Terms, problem: &Problem, invariant: Term, journal: &Journal) -> Fallible<String> {
    let relation = journal.relation;
    let wish = |unknown| match unknown {
        Unknown::Function(function) => relation.functions.iter().find(|it| it.1 == function).map(|it| it.0.clone()),
        Unknown::Symbol(symbol) => relation.variables.iter().find(|it| it.symbol == symbol).map(|it| it.name.clone()),
    };
    let mut script = Script::new(terms, &wish);
    let name = script.fresh_name("invariant");
    script.push("; An inductive invariant. Every check-sat must answer unsat.\n(set-logic ALL)\n");
    let mut everything = problem.roots()?;
    everything.append(&problem.variables).and(everything.push(invariant))?;
    script.declare(&everything)?;
    let mentioned = terms.symbols(&[invariant])?;
    write!(script, "(define-fun {name} (");
    mentioned.iter().try_for_each(|&symbol| script.binder(Unknown::Symbol(symbol)))?;
    script.push(") Bool\n  ");
    script.term(invariant, Sort::Bool)?;
    script.push(")\n");
    let apply = |script: &mut Script, updates: &[(u32, Term)]| {
        write!(script, "{}{name}", if mentioned.is_empty() { "" } else { "(" });
        for &symbol in &mentioned {
            let update = updates.iter().find(|update| problem.variables[update.0 as usize] == symbol);
            script.push(" ");
            script.term(update.map_or(symbol, |update| update.1), terms.sort(symbol))?;
        }
        script.push(if mentioned.is_empty() { "" } else { ")" });
        Ok(())
    };
    let ask = |script: &mut Script, title: &str, premise: Term, broken: Option<&[(u32, Term)]>| {
        write!(script, "; {}\n(push 1)\n", title.replace(char::is_control, " "));
        script.assert(premise)?;
        if let Some(updates) = broken {
            script.push("(assert (not ");
            apply(script, updates)?;
            script.push("))\n");
        }
        script.push("(check-sat)\n(pop 1)\n");
        Ok(())
    };
    ask(&mut script, "It holds initially.", problem.initial, Some(&[]))?;
    script.push("(assert ");
    apply(&mut script, &[])?;
    script.push(")\n");
    for (rule, named) in problem.rules.iter().zip(&relation.rules) {
        ask(&mut script, &alloc::format!("It is kept by {}.", named.name), rule.guard, Some(&rule.updates))?;
    }
    problem
        .targets
        .iter()
        .try_for_each(|target| ask(&mut script, "It excludes a violation.", target.condition, None))?;
    Ok(script.text)
}
