//! A finite problem in the input language of NuSMV. A variable says which rule a step takes.

mod expressions;

use alloc::{format, string::String, vec::Vec};

use self::expressions::{Expressions, Names, reference, type_of};
use super::{Obstacle, fits};
use crate::logic::{Domain, Number, Sort, Substitution, Term, Terms};
use crate::memory::{Fallible, List, Map};
use crate::model::formula::{Formula, Node};
use crate::model::relation::{Proposition, Relation};
use crate::prove::Problem;

/// The most values of one choice that are tried, to say when its rule is enabled.
const MOST_VALUES: i64 = 1 << 16;

/// Rules of which one must be taken again and again, unless none is enabled often enough.
pub(crate) struct Duty {
    pub rules: Vec<u32>,
    pub is_strong: bool,
}

/// What a module says beside its problem's initial states and rules. Names are made legal and distinct.
pub(crate) struct Module<'a> {
    pub header: String,
    /// For each variable, its name and a remark, which may be empty.
    pub variables: Vec<(String, String)>,
    pub rules: Vec<String>,
    /// Each with a name. They are over the variables, and hold for all values of any choices in them.
    pub invariants: Vec<(String, Term)>,
    pub formulas: Vec<(String, &'a Formula)>,
    /// These three concern the formulas alone.
    pub propositions: &'a [Proposition],
    pub observable: Term,
    pub duties: Vec<Duty>,
}

/// Whether some values of the choices satisfy the guard.
fn enabling(terms: &mut Terms, guard: Term, choices: &[Term], rule: &str) -> Result<Term, Obstacle> {
    let (budget, mut parts) = (&terms.budget().clone(), terms.conjuncts(guard)?);
    for &choice in choices {
        let (mut bound, mut values) = (List::new(budget), List::of(budget, &[Term::FALSE, Term::TRUE])?);
        for &part in &parts.take() {
            if terms.symbols(&[part])?.contains(&choice) { bound.push(part)? } else { parts.push(part)? }
        }
        if let Some(Domain::Range(low, high)) = terms.domain(choice).filter(|_| !bound.is_empty()) {
            let ends = low.to_i64().zip(high.to_i64()).filter(|ends| ends.1.saturating_sub(ends.0) < MOST_VALUES);
            let cause =
                || format!("`{rule}` chooses among more than {MOST_VALUES} values, too many for a temporal property");
            let (low, high) = ends.ok_or_else(|| Obstacle::Inexpressible(cause()))?;
            values.clear();
            (low..=high).try_for_each(|value| values.push(terms.number(&Number::integer(value.into(), budget)?)?))?;
        }
        let bound = terms.all(&bound)?;
        for value in values.iter_mut() {
            *value = Substitution::of(budget, &[choice], &[*value])?.apply(terms, bound)?;
        }
        parts.push(terms.any(&values)?)?;
    }
    Ok(terms.all(&parts)?)
}

impl<'a> Module<'a> {
    /// With the names of a relation, and no property yet.
    pub fn of(relation: &'a Relation, header: String) -> Self {
        let values = |id: u32| format!("counts from 0: {}", relation.enumerations[id as usize].join(", "));
        let variables =
            relation.variables.iter().map(|it| (it.name.clone(), it.enumeration.map(values).unwrap_or_default()));
        let (rules, (invariants, formulas, duties)) =
            (relation.rules.iter().map(|it| it.name.clone()).collect(), Default::default());
        let (propositions, observable) = (&*relation.propositions, relation.observable);
        Self { header, variables: variables.collect(), rules, invariants, formulas, propositions, observable, duties }
    }

    /// The problem's targets play no part.
    pub fn write(&self, terms: &mut Terms, problem: &Problem) -> Result<String, Obstacle> {
        let (budget, mut names) = (&terms.budget().clone(), Names::default());
        let (rule_name, stutter) = (names.fresh("_rule"), names.fresh("_stutter"));
        let (mut text, declared) = self.declarations(terms, problem, &mut names)?;
        let rules = Vec::from_iter(self.rules.iter().map(|rule| names.fresh(rule)));
        // NuSMV misjudges `COMPASSION` over an input, so for its sake the state records the last rule.
        let is_recorded = !self.formulas.is_empty() && self.duties.iter().any(|duty| duty.is_strong);
        let (section, taken) =
            if is_recorded { ("VAR", format!("next({rule_name})")) } else { ("IVAR", rule_name.clone()) };
        let values = Vec::from_iter(rules.iter().chain([&stutter]).cloned());
        text += &format!("{section}\n  {rule_name} : {{{}}};\n", values.join(", "));

        // A run stutters where it ends. That matters to no invariant, so without formulas it may do so anywhere.
        let (mut enabled, mut roots) = (List::new(budget), List::of(budget, &[problem.initial, self.observable])?);
        for (rule, name) in problem.rules.iter().zip(&self.rules) {
            roots.extend(rule.updates.iter().map(|update| update.1).chain([rule.guard]))?;
            enabled.push(if self.formulas.is_empty() {
                Term::FALSE
            } else {
                enabling(terms, rule.guard, &rule.choices, name)?
            })?;
        }
        let (has_ended, mut pressing) = (!terms.any(&enabled)?, List::new(budget));
        for duty in self.duties.iter().filter(|_| !self.formulas.is_empty()) {
            // Waiting for the atomic run of another is not being disabled.
            let reasons = duty.rules.iter().map(|&rule| enabled[rule as usize]).chain([!self.observable]);
            pressing.push(terms.any(&List::collect(budget, reasons)?)?)?;
        }
        roots.extend(pressing.iter().copied().chain(self.invariants.iter().map(|it| it.1)).chain([has_ended]))?;
        for node in self.formulas.iter().flat_map(|formula| &formula.1.nodes) {
            if let Node::Proposition(index) = *node {
                roots
                    .append(&[self.propositions[index as usize].holds, self.propositions[index as usize].undefined])?;
            }
        }
        let expressions = &Expressions::new(terms, &roots, &|symbol| declared.name(symbol).into(), &mut names)?;
        if !expressions.definitions.is_empty() {
            text += &format!("DEFINE\n{}", expressions.definitions);
        }
        text += &format!("\nINIT {}\n\n", expressions.text(problem.initial));
        let mut cases = alloc::vec![String::new(); problem.variables.len()];
        for (rule, name) in problem.rules.iter().zip(&rules) {
            text += &format!("TRANS {taken} = {name} -> {}\n", expressions.text(rule.guard));
            for &(variable, value) in &rule.updates {
                cases[variable as usize] += &format!("  {taken} = {name} : {};\n", expressions.text(value));
            }
            fits(&text, budget)?;
        }
        text += &format!("TRANS {taken} = {stutter} -> {}\n\n", expressions.text(has_ended));
        for (&symbol, cases) in problem.variables.iter().zip(cases) {
            let name = declared.name(symbol);
            let [now, next] = [name, &format!("next({name})")].map(|name| reference(terms, symbol, name));
            text += &match cases.is_empty() {
                true => format!("TRANS next({name}) = {name}\n"),
                false => format!("TRANS {next} = case\n{cases}  TRUE : {now};\nesac\n"),
            };
            fits(&text, budget)?;
        }
        text += "\n";
        for (duty, &is_enabled) in self.duties.iter().zip(&pressing) {
            let own = Vec::from_iter(duty.rules.iter().map(|&rule| format!("{rule_name} = {}", rules[rule as usize])));
            text += &match duty.is_strong {
                true => format!("COMPASSION ({}, {})\n", expressions.text(is_enabled), own.join(" | ")),
                false => format!("JUSTICE {} | {}\n", expressions.text(!is_enabled), own.join(" | ")),
            };
        }
        for (name, invariant) in &self.invariants {
            text += &format!("INVARSPEC NAME {} := {}\n", names.fresh(name), expressions.text(*invariant));
        }
        for (name, formula) in &self.formulas {
            text += &format!("LTLSPEC NAME {} := {}\n", names.fresh(name), self.temporal(terms, expressions, formula)?);
            fits(&text, budget)?;
        }
        Ok(text)
    }

    /// A choice is an input, unless an invariant mentions it: then it is a variable that nothing constrains.
    fn declarations(
        &self,
        terms: &Terms,
        problem: &Problem,
        names: &mut Names,
    ) -> Result<(String, Declared), Obstacle> {
        let mut text = String::from_iter(self.header.lines().map(|line| format!("-- {line}\n"))) + "MODULE main\n";
        let mut declared = Declared { places: Map::new(terms.budget()), names: Vec::new() };
        let watched = terms.symbols(&List::collect(terms.budget(), self.invariants.iter().map(|it| it.1))?)?;
        let mut sections = [("VAR\n", String::new()), ("IVAR\n", String::new())];
        let mut declare = |symbol: Term, wish: &str, remark: &str, is_input: bool| {
            let domain = terms.domain(symbol).unwrap_or(&Domain::Any(Sort::Int));
            let ty = type_of(domain)?.ok_or_else(|| Obstacle::Infinite(wish.into()))?;
            if declared.places.get(symbol.0).is_none() {
                let (name, dashes) = (names.fresh(wish), if remark.is_empty() { "" } else { " -- " });
                sections[usize::from(is_input)].1 += &format!("  {name} : {ty};{dashes}{remark}\n");
                declared.places.insert(symbol.0, declared.names.len() as u32)?;
                declared.names.push(name);
            }
            Ok::<_, Obstacle>(())
        };
        for (&symbol, (name, remark)) in problem.variables.iter().zip(&self.variables) {
            declare(symbol, name, remark, false)?;
        }
        for (rule, name) in problem.rules.iter().zip(&self.rules) {
            for choice in &rule.choices {
                declare(*choice, &format!("choice of {name}"), "", watched.binary_search(choice).is_err())?;
            }
        }
        text.extend(sections.iter().filter(|it| !it.1.is_empty()).flat_map(|it| [it.0, &it.1]));
        Ok((text, declared))
    }

    /// A formula skips the states inside atomic runs, and says nothing of a run that stays in one.
    fn temporal(&self, terms: &Terms, expressions: &Expressions, formula: &Formula) -> Fallible<String> {
        let (seen, hidden) = (expressions.text(self.observable), expressions.text(!self.observable));
        let skips = self.observable != Term::TRUE;
        let when_seen = |text: String| if skips { format!("({hidden} U ({seen} & {text}))") } else { text };
        let (mut texts, mut defined, mut length) = (Vec::<String>::new(), String::new(), 0usize);
        for &node in &formula.nodes {
            let of = |node: u32| &texts[node as usize];
            let infix = |a, operator, b| format!("({} {operator} {})", of(a), of(b));
            let text = match node {
                Node::Constant(truth) => (if truth { "TRUE" } else { "FALSE" }).into(),
                Node::Proposition(index) => {
                    let Proposition { holds, undefined } = self.propositions[index as usize];
                    if undefined != Term::FALSE {
                        defined += &format!(" & (G ({seen} -> {}))", expressions.text(!undefined));
                    }
                    when_seen(expressions.text(holds))
                }
                Node::Not(a) => format!("(!{})", of(a)),
                Node::Next(a) => when_seen(format!("(X {})", of(a))),
                Node::Always(a) => format!("(G {})", of(a)),
                Node::Eventually(a) => format!("(F {})", of(a)),
                Node::And(a, b) => infix(a, "&", b),
                Node::Or(a, b) => infix(a, "|", b),
                Node::Implies(a, b) => infix(a, "->", b),
                Node::Equivalent(a, b) => infix(a, "<->", b),
                Node::Until(a, b) => infix(a, "U", b),
                Node::Release(a, b) => infix(a, "V", b),
                Node::WeakUntil(a, b) => format!("({} V {})", of(b), infix(a, "|", b)),
            };
            length = length.saturating_add(text.len());
            terms.budget().hold(length.saturating_mul(4))?;
            texts.push(text);
        }
        let whole = texts.pop().unwrap_or_default() + &defined;
        Ok(if skips { format!("(G F {seen}) -> ({whole})") } else { whole })
    }
}

struct Declared {
    /// For a symbol, its place in `names`.
    places: Map,
    names: Vec<String>,
}

impl Declared {
    fn name(&self, symbol: Term) -> &str {
        self.places.get(symbol.0).map_or("", |place| &self.names[place as usize])
    }
}
