//! The graph of terms. Equal terms are one node, and operands are older than what uses them.
//!
//! Constructors put terms in a normal form and fold constants, so to evaluate is to substitute values for symbols.
//! Depth is unbounded: no pass may recurse.

use core::ops::Not;

use super::{Number, Width, WordOp};
use crate::memory::{Budget, Fallible, GiveUp, Index, List, Map};

/// A term of some [`Terms`]. `!` negates one of sort [`Sort::Bool`], at no cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(pub(crate) u32);

impl Term {
    /// The formula that always holds.
    pub const TRUE: Self = Self(0);
    /// The formula that never does.
    pub const FALSE: Self = Self(1);

    /// Dense, and the same for a formula and its negation.
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize / 2
    }

    #[inline]
    pub(crate) fn is_negated(self) -> bool {
        self.0 & 1 != 0
    }

    /// The term without its negation.
    #[inline]
    pub(crate) fn atom(self) -> Self {
        Self(self.0 & !1)
    }

    #[inline]
    pub(crate) fn negated_if(self, condition: bool) -> Self {
        Self(self.0 ^ u32::from(condition))
    }
}

impl Not for Term {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self.negated_if(true)
    }
}

impl From<bool> for Term {
    fn from(truth: bool) -> Self {
        Self::FALSE.negated_if(truth)
    }
}

/// What a term denotes. An integer may stand wherever a rational may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sort {
    /// A truth value.
    Bool,
    /// A mathematical integer.
    Int,
    /// A rational.
    Real,
    /// A signed 32-bit integer that wraps.
    Word,
    /// A cell for every integer.
    Array(Scalar),
}

/// The sort of an array's cells, or of a function's arguments and result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scalar {
    /// [`Sort::Bool`].
    Bool,
    /// [`Sort::Int`].
    Int,
    /// [`Sort::Real`].
    Real,
}

impl From<Scalar> for Sort {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool,
            Scalar::Int => Self::Int,
            Scalar::Real => Self::Real,
        }
    }
}

/// The values of a symbol. Solvers assume it without being told.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Domain {
    /// All those of a sort.
    Any(Sort),
    /// The integers from this one up.
    AtLeast(Number),
    /// The integers between these two, inclusive. It is not empty.
    Range(Number, Number),
    /// The words that fit a width.
    Words(Width),
}

/// An uninterpreted function of some [`Terms`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function(pub(crate) u32);

/// What a node does, and what its operands are. A negated term has the operator of its [`Term::atom`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    True,
    /// See [`Terms::domain`].
    Symbol(u32),
    /// See [`Terms::number_of`]. Its sort is `Int` if it is whole.
    Number(u32),
    Word(i32),
    /// Two or more, in order. They may be conjunctions too.
    And,
    /// A condition that is not negated, and two values of any one sort.
    IfThenElse,
    /// Two of any one sort. Numbers are a *form* and a constant: a form is a [`Self::Sum`] without a constant, or a
    /// single summand, whose coefficients are coprime integers of which the first is positive.
    Equal,
    /// A form and a constant, which is whole if the form is an `Int`.
    AtMost,
    /// A form of sort `Real`, and a constant.
    Below,
    /// A constant, then a coefficient and a summand for each summand, in order of summand. See [`Terms::linear`].
    Sum,
    /// An integer and a constant above 1. It rounds down.
    Div,
    /// An integer and a constant above 1.
    Mod,
    /// The arguments.
    Apply(Function),
    /// An array and an index.
    Select,
    /// An array, an index and a value.
    Store,
    /// The value of every cell.
    Filled(Scalar),
    /// Two words.
    Words(WordOp),
    /// Two words, compared with their signs.
    WordLess,
    /// One word, cut to the width and extended again.
    Narrow(Width),
}

#[derive(Clone, Copy, Debug)]
struct Node {
    op: Op,
    sort: Sort,
    is_value: bool,
    /// Where its operands end. They start where those of the node before it end.
    end: u32,
}

/// A store of terms.
///
/// A constructor fails when the budget is spent or a number overflows, and with [`GiveUp::Undecided`] when an operand
/// has the wrong sort. Using a term of another store may panic.
#[derive(Debug)]
pub struct Terms {
    nodes: List<Node>,
    operands: List<Term>,
    numbers: List<Number>,
    domains: List<Domain>,
    /// For each function, the range of `signatures` that holds its arguments' sorts and then its result's.
    functions: List<[u32; 2]>,
    signatures: List<Scalar>,
    index: Index,
    has_words: bool,
}

impl Terms {
    /// An empty store.
    pub fn new(budget: &Budget) -> Fallible<Self> {
        Ok(Self {
            nodes: List::of(budget, &[Node { op: Op::True, sort: Sort::Bool, is_value: true, end: 0 }])?,
            operands: List::new(budget),
            numbers: List::new(budget),
            domains: List::new(budget),
            functions: List::new(budget),
            signatures: List::new(budget),
            index: Index::new(budget),
            has_words: false,
        })
    }

    /// A store in which the terms so far mean the same.
    pub(crate) fn copy(&self, budget: &Budget) -> Fallible<Self> {
        budget.burn(self.len() / 4);
        Ok(Self {
            nodes: List::of(budget, &self.nodes)?,
            operands: List::of(budget, &self.operands)?,
            numbers: List::of(budget, &self.numbers)?,
            domains: List::of(budget, &self.domains)?,
            functions: List::of(budget, &self.functions)?,
            signatures: List::of(budget, &self.signatures)?,
            index: self.index.copy(budget)?,
            has_words: self.has_words,
        })
    }

    pub(crate) fn budget(&self) -> &Budget {
        self.nodes.budget()
    }

    /// Whether any symbol is a word.
    pub(crate) fn has_words(&self) -> bool {
        self.has_words
    }

    /// One more than the highest [`Term::index`].
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub(crate) fn op(&self, term: Term) -> Op {
        self.nodes[term.index()].op
    }

    /// What the term denotes.
    #[inline]
    pub fn sort(&self, term: Term) -> Sort {
        self.nodes[term.index()].sort
    }

    pub(crate) fn is_numeric(&self, term: Term) -> bool {
        matches!(self.sort(term), Sort::Int | Sort::Real)
    }

    /// Whether it is a constant: a truth, a number, a word, or constants stored in an array filled with one.
    #[inline]
    pub(crate) fn is_value(&self, term: Term) -> bool {
        self.nodes[term.index()].is_value
    }

    #[inline]
    pub(crate) fn operands(&self, term: Term) -> &[Term] {
        let start = term.index().checked_sub(1).map_or(0, |before| self.nodes[before].end);
        &self.operands[start as usize..self.nodes[term.index()].end as usize]
    }

    /// The first operands, of a term that has so many.
    #[inline]
    pub(crate) fn parts<const N: usize>(&self, term: Term) -> [Term; N] {
        let operands = self.operands(term);
        core::array::from_fn(|position| operands[position])
    }

    /// The value of a numeric constant.
    #[inline]
    pub fn number_of(&self, term: Term) -> Option<&Number> {
        if let Op::Number(index) = self.op(term) { Some(&self.numbers[index as usize]) } else { None }
    }

    /// The value of a constant word.
    pub fn word_of(&self, term: Term) -> Option<i32> {
        if let Op::Word(value) = self.op(term) { Some(value) } else { None }
    }

    /// `None` unless the term is a symbol.
    pub(crate) fn domain(&self, term: Term) -> Option<&Domain> {
        if let Op::Symbol(index) = self.op(term) { Some(&self.domains[index as usize]) } else { None }
    }

    /// A new unknown.
    pub fn symbol(&mut self, domain: Domain) -> Fallible<Term> {
        let (domain, sort) = match domain {
            Domain::Any(Sort::Word) => (Domain::Words(Width::FULL), Sort::Word),
            Domain::Any(sort) => (domain, sort),
            Domain::Words(_) => (domain, Sort::Word),
            Domain::AtLeast(ref low) if low.is_integer() => (domain, Sort::Int),
            Domain::Range(ref low, ref high) if low.is_integer() && high.is_integer() && low <= high => {
                (domain, Sort::Int)
            }
            _ => return Err(GiveUp::Undecided),
        };
        self.has_words |= sort == Sort::Word;
        self.domains.push(domain)?;
        self.push(Op::Symbol(self.domains.len() as u32 - 1), sort, &[])
    }

    /// A new symbol with the domain of another.
    pub(crate) fn twin(&mut self, symbol: Term) -> Fallible<Term> {
        self.symbol(self.domain(symbol).cloned().unwrap_or(Domain::Any(self.sort(symbol))))
    }

    /// A new uninterpreted function.
    pub fn function(&mut self, arguments: &[Scalar], result: Scalar) -> Fallible<Function> {
        let start = self.signatures.len() as u32;
        self.signatures.append(arguments)?;
        self.signatures.push(result)?;
        self.functions.push([start, self.signatures.len() as u32])?;
        Ok(Function(self.functions.len() as u32 - 1))
    }

    /// The sorts of the arguments and of the result.
    pub(crate) fn signature(&self, function: Function) -> (&[Scalar], Scalar) {
        let [start, end] = self.functions[function.0 as usize].map(|bound| bound as usize);
        (&self.signatures[start..end - 1], self.signatures[end - 1])
    }

    /// The function's value at the arguments.
    pub fn apply(&mut self, function: Function, arguments: &[Term]) -> Fallible<Term> {
        let (sorts, result) = self.signature(function);
        if sorts.len() != arguments.len() {
            return Err(GiveUp::Undecided);
        }
        sorts.iter().zip(arguments).try_for_each(|(&sort, &argument)| self.expect(argument, sort.into()))?;
        self.intern(Op::Apply(function), result.into(), arguments)
    }

    /// A numeric constant.
    pub fn number(&mut self, value: &Number) -> Fallible<Term> {
        let hash = self.index.hash(value);
        if let Some(found) = self.index.find(hash, |known| self.number_of(Term(known)) == Some(value)) {
            return Ok(Term(found));
        }
        self.numbers.push(value.clone())?;
        let sort = if value.is_integer() { Sort::Int } else { Sort::Real };
        let term = self.push(Op::Number(self.numbers.len() as u32 - 1), sort, &[])?;
        self.index.add(hash, term.0).map(|()| term)
    }

    /// An integer constant.
    pub fn integer(&mut self, value: i64) -> Fallible<Term> {
        self.number(&Number::integer(value.into(), self.budget())?)
    }

    pub(super) fn expect(&self, term: Term, sort: Sort) -> Fallible<()> {
        let found = self.sort(term);
        let fits = found == sort || (found, sort) == (Sort::Int, Sort::Real);
        if fits && (sort == Sort::Bool || !term.is_negated()) { Ok(()) } else { Err(GiveUp::Undecided) }
    }

    pub(super) fn intern(&mut self, op: Op, sort: Sort, operands: &[Term]) -> Fallible<Term> {
        self.budget().burn(4 + operands.len());
        let hash = self.index.hash((op, operands));
        let is_it = |known| self.op(Term(known)) == op && self.operands(Term(known)) == operands;
        if let Some(found) = self.index.find(hash, is_it) {
            return Ok(Term(found));
        }
        let term = self.push(op, sort, operands)?;
        self.index.add(hash, term.0).map(|()| term)
    }

    fn push(&mut self, op: Op, sort: Sort, operands: &[Term]) -> Fallible<Term> {
        if self.nodes.len().max(self.operands.len() + operands.len()) >= 1 << 30 {
            return Err(GiveUp::Memory);
        }
        let is_value = matches!(op, Op::Number(_) | Op::Word(_) | Op::Store | Op::Filled(_))
            && operands.iter().all(|&operand| self.is_value(operand));
        self.nodes.reserve(1)?;
        self.operands.append(operands)?;
        self.nodes.push(Node { op, sort, is_value, end: self.operands.len() as u32 })?;
        Ok(Term(2 * (self.nodes.len() as u32 - 1)))
    }

    /// What `term`, negation aside, would be with other operands.
    pub(crate) fn rebuild(&mut self, term: Term, operands: &[Term]) -> Fallible<Term> {
        match (self.op(term), operands) {
            _ if operands == self.operands(term) => Ok(term.atom()),
            (Op::And, _) => self.all(operands),
            (Op::Sum, _) => self.rebuild_sum(operands),
            (Op::Apply(function), _) => self.apply(function, operands),
            (Op::IfThenElse, &[condition, then, otherwise]) => self.if_then_else(condition, then, otherwise),
            (Op::Equal, &[a, b]) => self.equal(a, b),
            (Op::AtMost, &[a, b]) => self.at_most(a, b),
            (Op::Below | Op::WordLess, &[a, b]) => self.less(a, b),
            (Op::Div, &[a, b]) => self.div(a, b),
            (Op::Mod, &[a, b]) => self.modulo(a, b),
            (Op::Select, &[array, index]) => self.select(array, index),
            (Op::Store, &[array, index, value]) => self.store(array, index, value),
            (Op::Filled(cell), &[value]) => self.filled(cell, value),
            (Op::Words(op), &[a, b]) => self.words(op, a, b),
            (Op::Narrow(width), &[word]) => self.narrow(word, width),
            _ => Err(GiveUp::Undecided),
        }
    }

    /// The roots and all that they are made of, without negations, each once and after its operands.
    pub(crate) fn subterms(&self, roots: &[Term]) -> Fallible<List<Term>> {
        let (mut found, mut seen) = (List::new(self.budget()), Map::new(self.budget()));
        let (mut next, mut done) = (roots, 0);
        loop {
            for term in next {
                if seen.insert(term.atom().0, 0)?.is_none() {
                    found.push(term.atom())?;
                }
            }
            let Some(&term) = found.get(done) else { break };
            (next, done) = (self.operands(term), done + 1);
        }
        self.budget().burn(4 * found.len());
        found.sort_unstable();
        Ok(found)
    }

    /// The symbols in the roots, in order.
    pub(crate) fn symbols(&self, roots: &[Term]) -> Fallible<List<Term>> {
        let mut found = self.subterms(roots)?;
        found.retain(|&term| self.domain(term).is_some());
        Ok(found)
    }
}
