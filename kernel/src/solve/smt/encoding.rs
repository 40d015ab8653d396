//! From terms to clauses, literals and variables, one small step at a time.

use super::gates::Kind;
use super::{Literal, Row, Smt, Span};
use crate::logic::{Op, Sort, Term, Terms};
use crate::memory::{Budget, Fallible, GiveUp, List};
use crate::solve::arith::{Atom, Relation};

/// A disjunction is spelled out in its clause until that is so long. Shared ones could make it grow without end.
const MAX_FLATTENED: usize = 256;
const UNTRANSLATED: u32 = u32::MAX;
/// The code of a constant, and of a sum that no atom has needed a variable for.
pub(super) const NO_VARIABLE: u32 = u32::MAX - 1;

#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    /// One of the two formulas holds.
    Either(Term, Term),
    /// A valid clause, which gives no cause to look at the equalities of arrays in it.
    Lemma(Term),
    /// Models must give the term, of any sort, its true value.
    Declare(Term),
}

/// By term: the literal of a formula, the variable of a number, or the node of an array.
#[derive(Debug)]
pub(super) struct Codes(List<u32>);

impl Codes {
    pub fn new(budget: &Budget) -> Self {
        Self(List::new(budget))
    }

    #[inline]
    pub fn get(&self, term: Term) -> Option<u32> {
        self.0.get(term.index()).copied().filter(|&code| code != UNTRANSLATED)
    }

    #[inline]
    pub fn code(&self, term: Term) -> Fallible<u32> {
        self.get(term).ok_or(GiveUp::Undecided)
    }

    #[inline]
    pub fn literal(&self, formula: Term) -> Fallible<Literal> {
        self.code(formula).map(|code| Literal(code).negated_if(formula.is_negated()))
    }

    pub fn set(&mut self, term: Term, code: u32) -> Fallible<()> {
        self.0.resize(self.0.len().max(term.index() + 1), UNTRANSLATED)?;
        self.0[term.index()] = code;
        Ok(())
    }
}

fn is_conjunction(terms: &Terms, formula: Term) -> bool {
    terms.op(formula) == Op::And && !formula.is_negated()
}

impl Smt {
    pub(super) fn demand(&mut self, formula: Term) -> Fallible<()> {
        self.tasks.push(Task::Either(Term::FALSE, formula))
    }

    /// Does all the work that was put off.
    pub(super) async fn catch_up(&mut self, terms: &mut Terms) -> Fallible<()> {
        loop {
            self.budget.pause().await;
            if self.work_until_due(terms)? {
                return Ok(());
            }
        }
    }

    /// Returns whether all is done.
    fn work_until_due(&mut self, terms: &mut Terms) -> Fallible<bool> {
        while !self.budget.is_due() {
            self.budget.burn(2);
            if let Some((literal, span)) = self.wanted.pop() {
                self.want(terms, literal, span)?;
            } else if !self.untranslated.is_empty() {
                self.translate_next(terms)?;
            } else if let Some(&task) = self.tasks.get(self.next_task) {
                self.next_task += usize::from(self.attempt(terms, task)?);
            } else {
                self.tasks.clear();
                self.next_task = 0;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns whether the task is done. If not, it has asked for terms to be translated first.
    fn attempt(&mut self, terms: &mut Terms, task: Task) -> Fallible<bool> {
        let (first, second) = match task {
            Task::Either(first, second) => (first, second),
            Task::Lemma(clause) => (Term::FALSE, clause),
            Task::Declare(term) => {
                let is_ready = self.require(&[term])?;
                if is_ready && terms.sort(term) == Sort::Bool {
                    let literal = self.codes.literal(term)?;
                    self.wanted.append(&[(literal, Span::Always), (!literal, Span::Always)])?;
                }
                return Ok(is_ready);
            }
        };
        self.flatten(terms, [first, second])?;
        // A conjunction needs no literal of its own if it stands alone, or beside one plain formula.
        if let (&[a @ b] | &[a, b], Task::Either(..)) = (&*self.disjuncts, task) {
            let (plain, conjunction) = if is_conjunction(terms, a) { (b, a) } else { (a, b) };
            let plain = if a == b { Term::FALSE } else { plain };
            if is_conjunction(terms, conjunction) && first == Term::FALSE && !is_conjunction(terms, plain) {
                let parts = terms.conjuncts(conjunction)?;
                return self.tasks.extend(parts.iter().map(|&part| Task::Either(plain, part))).map(|()| true);
            }
        }
        self.untranslated.extend(self.disjuncts.iter().rev().copied().filter(|&it| self.codes.get(it).is_none()))?;
        if !self.untranslated.is_empty() {
            return Ok(false);
        }
        self.literals.clear();
        for &disjunct in &self.disjuncts {
            let literal = self.codes.literal(disjunct)?;
            self.literals.push(literal)?;
            if !matches!((task, self.gates[literal.variable()].kind), (Task::Lemma(_), Kind::SameArrays(_))) {
                self.wanted.push((literal, Span::Always))?;
            }
        }
        self.sat.insert(&self.literals, false).map(|()| true)
    }

    fn flatten(&mut self, terms: &Terms, formulas: [Term; 2]) -> Fallible<()> {
        self.disjuncts.clear();
        self.disjuncts.extend(formulas.into_iter().filter(|&formula| formula != Term::FALSE))?;
        let mut place = 0;
        while let Some(&formula) = self.disjuncts.get(place).filter(|_| self.disjuncts.len() < MAX_FLATTENED) {
            if is_conjunction(terms, !formula) {
                self.disjuncts.swap_remove(place);
                self.disjuncts.extend(terms.operands(formula).iter().map(|&operand| !operand))?;
            } else {
                place += 1;
            }
        }
        Ok(())
    }

    /// Returns whether all the terms are translated, and asks for those that are not.
    fn require(&mut self, needed: &[Term]) -> Fallible<bool> {
        let waiting = self.untranslated.len();
        self.untranslated.extend(needed.iter().rev().copied().filter(|&term| self.codes.get(term).is_none()))?;
        Ok(self.untranslated.len() == waiting)
    }

    /// Translates the last term that was asked for, or asks for its parts.
    pub(super) fn translate_next(&mut self, terms: &mut Terms) -> Fallible<()> {
        let Some(term) = self.untranslated.last().map(|term| term.atom()) else { return Ok(()) };
        if self.codes.get(term).is_some() {
            self.untranslated.pop();
            return Ok(());
        }
        self.budget.burn(8);
        let code = match (terms.sort(term), terms.op(term)) {
            (Sort::Bool, _) => self.translate_formula(terms, term)?.map(|literal| literal.0),
            (Sort::Array(_), _) => Some(self.add_array(terms, term)?),
            (_, Op::Number(_) | Op::Sum) => self.require(terms.operands(term))?.then_some(NO_VARIABLE),
            _ => Some(self.add_unknown(terms, term)?),
        };
        code.map_or(Ok(()), |code| self.codes.set(term, code))
    }

    fn translate_formula(&mut self, terms: &mut Terms, formula: Term) -> Fallible<Option<Literal>> {
        if self.blaster.can_blast(terms, formula)? {
            let known = self.blaster.symbols().len();
            let blasted = self.blaster.blast(terms, formula)?;
            for place in known..self.blaster.symbols().len() {
                let constraint = self.blaster.constraint(terms, self.blaster.symbols()[place])?;
                self.demand(constraint)?;
            }
            return self.require(&[blasted])?.then(|| self.codes.literal(blasted)).transpose();
        }
        let (op, operands) = (terms.op(formula), terms.operands(formula));
        if !self.require(operands)? {
            return Ok(None);
        }
        let literal = |place: usize| self.codes.literal(operands[place]);
        let kind = match op {
            Op::True => {
                let truth = self.add_gate(Kind::Input)?;
                return self.sat.insert(&[truth], false).map(|()| Some(truth));
            }
            Op::And => {
                let start = self.conjuncts.len() as u32;
                (0..operands.len()).try_for_each(|place| self.conjuncts.push(literal(place)?))?;
                Kind::All([start, self.conjuncts.len() as u32])
            }
            Op::IfThenElse => Kind::Choice([literal(0)?, literal(1)?, literal(2)?]),
            Op::Equal if terms.sort(operands[0]) == Sort::Bool => {
                Kind::Choice([literal(0)?, literal(1)?, !literal(1)?])
            }
            Op::Equal if !terms.is_numeric(operands[0]) => {
                self.arrays.equalities.push(formula)?;
                Kind::SameArrays(formula)
            }
            Op::Equal | Op::AtMost | Op::Below => return self.translate_comparison(terms, formula).map(Some),
            _ => {
                self.note_unknown(terms, formula)?;
                Kind::Input
            }
        };
        self.add_gate(kind).map(Some)
    }

    fn translate_comparison(&mut self, terms: &Terms, comparison: Term) -> Fallible<Literal> {
        let [form, constant] = terms.parts(comparison);
        if self.codes.code(form)? == NO_VARIABLE {
            let mut definition = Row::new(&self.budget);
            for (summand, coefficient) in &terms.linear(form)?.summands {
                definition.add_entry(self.codes.code(*summand)?, coefficient.clone())?;
            }
            self.add_variable(terms, form, definition)?;
        }
        let relation = match terms.op(comparison) {
            Op::Equal => Relation::Equal,
            Op::Below => Relation::Below,
            _ => Relation::AtMost,
        };
        self.add_atom(Atom { variable: self.codes.code(form)?, relation, constant: terms.constant(constant)?.clone() })
    }

    pub(super) fn add_variable(&mut self, terms: &Terms, name: Term, definition: Row) -> Fallible<u32> {
        let variable = self.arithmetic.add_variable(definition, terms.sort(name) == Sort::Int)?;
        self.names.push(name)?;
        self.codes.set(name, variable).map(|()| variable)
    }
}
