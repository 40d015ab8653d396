//! A problem as constrained Horn clauses in SMT-LIB, over one predicate for the reachable states.

use alloc::{format, string::String};

use super::fits;
use crate::logic::{Script, Sort, Term, Terms, Unknown};
use crate::memory::{Fallible, List, Map};
use crate::model::relation::Relation;
use crate::prove::Problem;

struct Clause {
    /// Whether it starts from a reachable state.
    has_premise: bool,
    /// The symbols that it binds beside the state, and those whose domains it must state.
    extra: List<Term>,
    constrained: List<Term>,
    body: Term,
    /// The state that is then reachable. Without one, the body must be false.
    head: Option<List<Term>>,
}

struct Writer<'a> {
    script: Script<'a>,
    predicate: String,
    relation: &'a Relation,
    problem: &'a Problem,
}

/// `sat` means that no target is reachable. `terms` is a copy of the relation's.
pub(super) fn write(terms: &mut Terms, relation: &Relation, problem: &Problem, header: &str) -> Fallible<String> {
    let (budget, variables) = (&terms.budget().clone(), &problem.variables);
    // For a symbol, twice the index of its variable, plus one for its next value.
    let (mut next, mut roles) = (List::new(budget), Map::new(budget));
    for (index, &symbol) in (0..).zip(variables) {
        next.push(terms.twin(symbol)?)?;
        roles.insert(symbol.0, 2 * index).and(roles.insert(next[index as usize].0, 2 * index + 1))?;
    }
    let (extra, constrained, head) = (List::new(budget), variables.copy()?, Some(variables.copy()?));
    let mut clauses =
        List::collect(budget, [Clause { has_premise: false, extra, constrained, body: problem.initial, head }])?;
    for rule in &problem.rules {
        let (mut parts, mut extra, mut head) =
            (List::of(budget, &[rule.guard])?, rule.choices.copy()?, variables.copy()?);
        for &(variable, value) in &rule.updates {
            head[variable as usize] = next[variable as usize];
            extra.push(next[variable as usize]).and(parts.push(terms.equal(next[variable as usize], value)?))?;
        }
        let (body, constrained) = (terms.all(&parts)?, rule.choices.copy()?);
        clauses.push(Clause { has_premise: true, extra, constrained, body, head: Some(head) })?;
    }
    for &target in &problem.targets {
        let (extra, body) = (List::of(budget, problem.choices_of(target))?, target.condition);
        clauses.push(Clause { has_premise: true, constrained: extra.copy()?, extra, body, head: None })?;
    }

    let wish = &|unknown| match unknown {
        Unknown::Function(function) => relation.functions.iter().find(|it| it.1 == function).map(|it| it.0.clone()),
        Unknown::Symbol(symbol) => Some(roles.get(symbol.0).map_or("choice".into(), |role| {
            format!("{}{}", relation.variables[role as usize / 2].name, if role % 2 == 1 { "'" } else { "" })
        })),
    };
    let mut script = Script::new(terms, wish);
    script.has_functions_as_arrays = true;
    let mut writer = Writer { predicate: script.fresh_name("reachable"), script, relation, problem };
    writer.declare(header);
    for (index, clause) in clauses.iter().enumerate() {
        let rule = |rule: usize| &relation.rules[rule].name;
        let remark = match index.checked_sub(1).map(|index| (index, index.checked_sub(problem.rules.len()))) {
            None => "the initial states".into(),
            Some((index, None)) => rule(index).clone(),
            Some((_, Some(target))) => problem.targets[target]
                .rule
                .map_or("a violation".into(), |it| format!("a fault in {}", rule(it as usize))),
        };
        writeln!(writer.script, "; {remark}");
        writer.clause(clause)?;
        fits(&writer.script.text, budget)?;
    }
    Ok(writer.script.text + "(check-sat)\n")
}

impl Writer<'_> {
    /// A state, and then the functions, which no step changes.
    fn arguments<'s>(&self, state: &'s [Term]) -> impl Iterator<Item = Unknown> + use<'s> {
        let functions = alloc::vec::Vec::from_iter(self.relation.functions.iter().map(|it| Unknown::Function(it.1)));
        state.iter().copied().map(Unknown::Symbol).chain(functions)
    }

    fn declare(&mut self, header: &str) {
        header.lines().for_each(|line| writeln!(self.script, "; {line}"));
        for variable in &self.relation.variables {
            if let Some(names) = variable.enumeration.map(|id| &self.relation.enumerations[id as usize]) {
                writeln!(self.script, "; {} counts from 0: {}", variable.name, names.join(", "));
            }
        }
        write!(self.script, "(set-logic HORN)\n(declare-fun {} (", self.predicate);
        for (position, unknown) in self.arguments(&self.problem.variables).enumerate() {
            self.script.push(if position == 0 { "" } else { " " });
            self.script.sort_of(unknown);
        }
        self.script.push(") Bool)\n");
    }

    fn reachable(&mut self, state: &[Term]) -> Fallible<()> {
        let [open, close] = if self.arguments(state).next().is_some() { ["(", ")"] } else { ["", ""] };
        write!(self.script, "{open}{}", self.predicate);
        for unknown in self.arguments(state) {
            self.script.push(" ");
            self.script.name(unknown)?;
        }
        self.script.push(close);
        Ok(())
    }

    fn clause(&mut self, clause: &Clause) -> Fallible<()> {
        let extra = clause.extra.iter().copied().map(Unknown::Symbol);
        let mut is_quantified = false;
        self.script.push("(assert ");
        for unknown in self.arguments(&self.problem.variables).chain(extra) {
            self.script.push(if core::mem::replace(&mut is_quantified, true) { " " } else { "(forall (" });
            self.script.binder(unknown)?;
        }
        self.script.push(if is_quantified { ")\n  (=> (and " } else { "(=> (and " });
        if clause.has_premise {
            self.reachable(&self.problem.variables)?
        } else {
            self.script.push("true")
        }
        for &symbol in &clause.constrained {
            if self.script.is_constrained(symbol) {
                self.script.push(" ");
                self.script.domain(symbol)?;
            }
        }
        self.script.push("\n           ");
        self.script.term(clause.body, Sort::Bool)?;
        self.script.push(")\n      ");
        match &clause.head {
            Some(state) => self.reachable(state)?,
            None => self.script.push("false"),
        }
        self.script.push(if is_quantified { ")))\n" } else { "))\n" });
        Ok(())
    }
}
