//! Compiles a relation to the tables of its interpreter.

mod distance;
mod emit;
mod layout;
mod plan;
mod samples;

use alloc::vec::Vec;

use hashbrown::HashMap;

use self::distance::Distances;
use self::emit::Emitter;
use self::layout::{Layout, Slot, machine_number};
use self::plan::{Plan, plan};
pub(crate) use self::samples::Samples;
use super::tables::{FRAME_WORDS, Header, Instruction, Level, Measure, Move, Proposition, Tables, UNFAIR};
use crate::logic::{Domain, Number, Op, Sort, Substitution, Term, Terms};
use crate::memory::{Budget, Fallible, GiveUp};
use crate::model::program::Span;
use crate::model::relation::{Fairness, Relation, Rule, definitions};

pub(crate) const MAX_INSTRUCTIONS: usize = 1 << 23;
const TERM_BYTES: usize = 512 << 20;
const MAX_TICKS: usize = 500_000_000;
/// The instructions that all moves of a state together may spend in vain, and the least that each gets.
const PATIENCE: (usize, usize) = (1 << 23, 1 << 12);

/// What owns the tables.
#[derive(Debug)]
pub(crate) struct RuleCode {
    header: Header,
    code: Vec<Instruction>,
    moves: Vec<Move>,
    levels: Vec<Level>,
    propositions: Vec<Proposition>,
    pub layout: Layout,
    /// If the relation applies functions, what stands for them, and the terms that it is made of.
    pub samples: Option<(Samples, Terms)>,
}

impl RuleCode {
    /// For each variable, its sort, its first register, and the `low`, `shift` and `bits` of its field or else zeros.
    pub fn slots(&self) -> impl Iterator<Item = (Sort, u32, (i32, u8, u8))> {
        let slots = self.layout.slots.iter();
        slots.map(|slot| (slot.sort, slot.word, slot.field.map_or((0, 0, 0), |it| (it.low, it.shift, it.bits))))
    }

    pub fn tables(&self) -> Tables<'_> {
        let Self { header, code, moves, levels, propositions, .. } = self;
        Tables { header, code, moves, levels, propositions }
    }
}

/// A move before it has code.
struct Draft {
    row: Move,
    plan: Plan,
    updates: Vec<(u32, Term)>,
}

struct Compiler {
    terms: Terms,
    /// Takes the functions out of a term.
    sampled: Substitution,
    drafts: Vec<Draft>,
}

/// Fails if the relation needs more than [`MAX_INSTRUCTIONS`], or as much in time or memory.
pub(crate) fn compile(relation: &Relation) -> Fallible<RuleCode> {
    let mut terms = relation.terms.copy(&Budget::new(TERM_BYTES))?;
    let mut roots = Vec::new();
    if !relation.functions.is_empty() {
        roots.extend(relation.propositions.iter().map(|proposition| proposition.holds).chain([relation.initial]));
        for rule in &relation.rules {
            roots.extend(rule.updates.iter().map(|update| update.1).chain([rule.guard]));
            roots.extend(rule.faults.iter().map(|fault| fault.condition));
        }
    }
    let (samples, sampled) = Samples::of(&mut terms, &roots)?;
    let mut symbols: Vec<Term> = relation.variables.iter().map(|variable| variable.symbol).collect();
    symbols.extend(&samples.hidden);
    let layout = Layout::new(&terms, &symbols);
    let mut compiler = Compiler { terms, sampled, drafts: Vec::new() };
    let mut header = compiler.draft_moves(relation, &symbols, !samples.functions.is_empty())?;

    let stages = || compiler.drafts.iter().map(|draft| &draft.plan.stages);
    let choosers = stages().skip(1).filter(|stages| !stages.is_empty()).count();
    (header.state_len, header.patience) = (layout.len as u32, (PATIENCE.0 / choosers.max(1)).max(PATIENCE.1) as u32);
    header.points = (2 * header.state_words() + FRAME_WORDS * stages().map(Vec::len).max().unwrap_or(0)) as u32;
    let mut emitter = Emitter::default();
    emitter.temporaries = header.points + stages().flatten().map(|stage| stage.points.len()).max().unwrap_or(0) as u32;
    let (mut moves, mut levels) = (Vec::new(), Vec::new());
    for draft in core::mem::take(&mut compiler.drafts) {
        moves.push(compiler.emit_move(draft, &header, &layout, &mut emitter, &mut levels)?);
        // The unknowns of the initial states are the variables themselves.
        if moves.len() == 1 {
            emitter.slots = symbols.iter().copied().zip(layout.slots.iter().copied()).collect();
        }
    }
    let propositions = compiler.emit_goals(relation, &mut header, &mut emitter)?;
    header.registers = emitter.registers;
    let samples = (!samples.functions.is_empty()).then_some((samples, compiler.terms));
    let compiled = RuleCode { header, code: emitter.code, moves, levels, propositions, layout, samples };
    if compiled.tables().is_valid() { Ok(compiled) } else { Err(GiveUp::Memory) }
}

impl Compiler {
    fn draft_moves(&mut self, relation: &Relation, symbols: &[Term], has_functions: bool) -> Fallible<Header> {
        let row = Move { condition: UNFAIR, is_sampled: has_functions.into(), samples: 6, ..Move::default() };
        self.draft(row, relation.initial, symbols.to_vec(), (0..).zip(symbols.iter().copied()).collect())?;

        let is_possible = |rule: &&Rule| rule.guard != Term::FALSE;
        let count = |fairness| relation.rules.iter().filter(is_possible).filter(|it| it.fairness == fairness).count();
        let (weak, strong) = (count(Fairness::Weak) as u16, count(Fairness::Strong) as u16);
        let (mut conditions, mut actors, mut rows) = ([0, weak], HashMap::new(), Vec::new());
        for (index, rule) in (0..).zip(&relation.rules) {
            // The instances of transitions that have one first argument are most likely one process.
            let owner = rule.name.split(['[', ',', ']']).nth(1).unwrap_or(&rule.name);
            let next = actors.len() as u16;
            let actor = *actors.entry(owner).or_insert(next);
            let mut row =
                Move { rule: index, action: rule.statement.0, actor, condition: UNFAIR, samples: 3, ..Move::default() };
            rows.push(row);
            if rule.guard != Term::FALSE {
                if rule.fairness != Fairness::None {
                    let next = &mut conditions[usize::from(rule.fairness == Fairness::Strong)];
                    (row.condition, *next) = (*next, *next + 1);
                }
                self.draft(row, rule.guard, rule.choices.clone(), rule.updates.clone())?;
            }
        }
        let first_fault = self.drafts.len() as u32;
        for (rule, &row) in relation.rules.iter().zip(&rows) {
            for fault in &rule.faults {
                // A choice that the fault does not depend on is not worth listing, and keeps the variable's value.
                let mut choices =
                    if rule.choices.is_empty() { Vec::new() } else { self.terms.symbols(&[fault.condition])?.to_vec() };
                choices.retain(|symbol| rule.choices.binary_search(symbol).is_ok());
                let updates =
                    rule.updates.iter().copied().filter(|update| choices.binary_search(&update.1).is_ok()).collect();
                self.draft(row, fault.condition, choices, updates)?;
            }
        }
        let actions = rows.iter().map(|row| row.action + 1).max().unwrap_or(1);
        Ok(Header { first_fault, actions, weak, strong, ..Header::default() })
    }

    fn draft(
        &mut self,
        mut row: Move,
        guard: Term,
        mut unknowns: Vec<Term>,
        mut updates: Vec<(u32, Term)>,
    ) -> Fallible<()> {
        let terms = &mut self.terms;
        let mut formula = guard;
        let mut rewrite =
            |terms: &mut Terms, formula: &mut Term, change: &mut dyn FnMut(&mut Terms, Term) -> Fallible<Term>| {
                let mut all = updates.iter_mut().map(|update| &mut update.1).chain([formula]);
                all.try_for_each(|term| change(terms, *term).map(|changed| *term = changed))
            };
        rewrite(terms, &mut formula, &mut |terms, term| self.sampled.apply(terms, term))?;
        // That nothing can be chosen under one meaning of the functions says nothing of the others.
        row.is_sampled |= u8::from(formula != guard && !unknowns.is_empty());
        for _ in 0..2 {
            let mut solved = definitions::solve(terms, formula, &mut unknowns)?;
            formula = Term::TRUE;
            rewrite(terms, &mut formula, &mut |terms, term| solved.apply(terms, term))?;
            formula = solved.rest;
            let Some(mut arrays) = samples::arrays(terms, formula, &mut unknowns)? else { break };
            rewrite(terms, &mut formula, &mut |terms, term| arrays.apply(terms, term))?;
            row.is_sampled = 1;
        }
        let (mut as_numbers, mut finite, mut infinite) = (Substitution::new(terms.budget()), Vec::new(), Vec::new());
        for &unknown in &unknowns {
            match terms.domain(unknown) {
                Some(Domain::Range(..)) => finite.push(unknown),
                Some(Domain::Any(Sort::Bool)) => {
                    let (bit, zero) = (terms.symbol(Domain::Range(Number::ZERO, Number::ONE))?, terms.integer(0)?);
                    as_numbers.bind(unknown, terms.less(zero, bit)?)?;
                    finite.push(bit);
                }
                _ => infinite.push(unknown),
            }
        }
        if !unknowns.is_empty() {
            rewrite(terms, &mut formula, &mut |terms, term| as_numbers.apply(terms, term))?;
        }
        row.deviations = if infinite.len() <= 4 { 3 } else { 2 };
        finite.extend(infinite);
        self.drafts.push(Draft { row, plan: plan(terms, formula, &finite)?, updates });
        if terms.budget().ticks() > MAX_TICKS { Err(GiveUp::Memory) } else { Ok(()) }
    }

    fn emit_move(
        &mut self,
        Draft { mut row, plan, updates }: Draft,
        header: &Header,
        layout: &Layout,
        emitter: &mut Emitter,
        levels: &mut Vec<Level>,
    ) -> Fallible<Move> {
        let terms = &self.terms;
        for &conjunct in &terms.conjuncts(plan.test)? {
            match field_test(terms, conjunct, emitter)
                .filter(|test| row.mask == 0 || (test.0 == row.word && test.1 & row.mask == 0))
            {
                Some((word, mask, value)) => {
                    (row.word, row.mask, row.value) = (word, row.mask | mask, row.value | value)
                }
                None => emitter.require(terms, conjunct)?,
            }
        }
        row.test = emitter.block()?;
        row.levels = Span { start: levels.len() as u32, end: (levels.len() + plan.stages.len()) as u32 };
        for (depth, stage) in plan.stages.iter().enumerate() {
            let (sort, mut point_count) = (terms.sort(stage.unknown), 0);
            let word = (2 * header.state_words() + depth * FRAME_WORDS) as u32;
            emitter.slots.insert(stage.unknown, Slot { sort, word, field: None });
            for &point in &stage.points {
                if terms
                    .number_of(point)
                    .is_some_and(|it| machine_number(it, sort == Sort::Real, terms.budget()).is_none())
                {
                    // Without this point a stretch is not all alike, so each of its samples must be tested.
                    row.is_sampled = 1;
                    continue;
                }
                emitter.assign(terms, Slot { sort, word: header.points + point_count, field: None }, point)?;
                point_count += 1;
            }
            let points = emitter.block()?;
            let sieve = emitter.require(terms, stage.sieve).and_then(|()| emitter.block())?;
            if point_count as usize != stage.points.len() {
                emitter.require(terms, stage.sieve)?;
            }
            let test = emitter.require(terms, stage.test).and_then(|()| emitter.block())?;
            levels.push(Level { points, point_count, sieve, test, is_real: (sort == Sort::Real).into() });
        }
        for (variable, value) in updates {
            let slot = layout.slots[variable as usize];
            emitter.assign(terms, Slot { word: slot.word + header.state_words() as u32, ..slot }, value)?;
        }
        row.effect = emitter.block()?;
        Ok(row)
    }

    fn emit_goals(
        &mut self,
        relation: &Relation,
        header: &mut Header,
        emitter: &mut Emitter,
    ) -> Fallible<Vec<Proposition>> {
        let (terms, mut distances) = (&mut self.terms, Distances::new(relation)?);
        let mut measure = |terms: &mut Terms, emitter: &mut Emitter, formula: Term, unknowns: &[Term]| {
            let distance = distances.to(terms, formula, unknowns)?;
            Ok(Measure { result: emitter.value(terms, distance, Sort::Int)?, code: emitter.block()? })
        };
        let mut propositions = Vec::new();
        for proposition in &relation.propositions {
            let holds = self.sampled.apply(terms, proposition.holds)?;
            let test = emitter.require(terms, holds).and_then(|()| emitter.block())?;
            let distances = [measure(terms, emitter, !holds, &[])?, measure(terms, emitter, holds, &[])?];
            propositions.push(Proposition { test, distances });
        }
        let faults: Vec<Term> = relation.rules.iter().flat_map(|rule| &rule.faults).map(|it| it.condition).collect();
        let choices: Vec<Term> = relation.rules.iter().flat_map(|rule| &rule.choices).copied().collect();
        let any_fault = terms.any(&faults).and_then(|any| self.sampled.apply(terms, any))?;
        header.fault_distance = measure(terms, emitter, any_fault, &choices)?;
        Ok(propositions)
    }
}

/// If the formula says that a field has some value: the register, the field's mask, and the value in its place.
fn field_test(terms: &Terms, formula: Term, emitter: &Emitter) -> Option<(u32, u64, u64)> {
    let (symbol, value) = match (terms.op(formula), terms.operands(formula)) {
        (Op::Equal, &[symbol, value]) if !formula.is_negated() => (symbol, terms.number_of(value)?.to_i64()?),
        _ => (formula.atom(), (!formula.is_negated()).into()),
    };
    let Slot { word, field, .. } = *emitter.slots.get(&symbol)?;
    let field = field?;
    let value = u64::try_from(value.checked_sub(field.low.into())?).ok().filter(|&value| value <= field.mask())?;
    Some((word, field.mask() << field.shift, value << field.shift))
}
