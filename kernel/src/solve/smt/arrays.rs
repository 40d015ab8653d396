//! Arrays, by lemmas on demand, after Brummayer and Biere.
//!
//! In a candidate model, arrays are joined by true equalities, by the branches that choices take, and by stores. What
//! is known of a cell spreads along these links, except through a store to that cell. Where two different values
//! meet, the path between them is a lemma.

use super::{Smt, Task};
use crate::logic::{Domain, Op, Scalar, Sort, Term, Terms, Valuation};
use crate::memory::{Budget, Fallible, List};

#[derive(Debug)]
pub(super) struct Arrays {
    /// The terms that are arrays. Their codes are their places here.
    nodes: List<Term>,
    pub selects: List<Term>,
    pub equalities: List<Term>,
}

impl Arrays {
    pub fn new(budget: &Budget) -> Self {
        Self { nodes: List::new(budget), selects: List::new(budget), equalities: List::new(budget) }
    }
}

/// A term, and its value in the candidate model.
#[derive(Clone, Copy)]
struct Valued {
    term: Term,
    value: Term,
}

/// Why two arrays agree.
#[derive(Clone, Copy)]
enum Link {
    /// Because this formula holds.
    Given(Term),
    /// Except at this index.
    Except(Valued),
}

/// What an array holds at an index, or with no index at all of them.
#[derive(Clone, Copy)]
struct Fact {
    node: u32,
    index: Option<Valued>,
    cell: Valued,
}

struct Node {
    links: List<(u32, Link)>,
    /// Its cell, if it is filled.
    filling: Option<Valued>,
    /// The last spreading that reached it: the fact, by its place, and the link that it came by.
    fact: Option<u32>,
    parent: Option<(u32, Link)>,
}

struct Graph {
    nodes: List<Node>,
    /// Those with no index come first, and those whose indices have one value are together.
    facts: List<Fact>,
    /// The nodes that the last spreading reached.
    reached: List<u32>,
}

impl Graph {
    fn index_of(&self, fact: u32) -> Option<Term> {
        self.facts[fact as usize].index.map(|index| index.value)
    }

    /// Spreads a fact, unless one about the same cell has reached its node. Then it returns that one.
    fn spread(&mut self, fact: u32) -> Fallible<Option<Fact>> {
        let (start, index) = (self.facts[fact as usize].node, self.index_of(fact));
        self.reached.clear();
        if let Some(earlier) = self.nodes[start as usize].fact.filter(|&earlier| self.index_of(earlier) == index) {
            return Ok(Some(self.facts[earlier as usize]));
        }
        let (mut done, node) = (0, &mut self.nodes[start as usize]);
        (node.fact, node.parent) = (Some(fact), None);
        self.reached.push(start)?;
        while let Some(&from) = self.reached.get(done) {
            done += 1;
            for place in 0..self.nodes[from as usize].links.len() {
                let (to, link) = self.nodes[from as usize].links[place];
                let node = &mut self.nodes[to as usize];
                if node.fact != Some(fact) && !matches!(link, Link::Except(stored) if Some(stored.value) == index) {
                    (node.fact, node.parent) = (Some(fact), Some((from, link)));
                    self.reached.push(to)?;
                }
            }
        }
        self.reached.budget().burn(4 * done);
        Ok(None)
    }

    /// Says that a fact agrees with the one that has spread to its node.
    fn lemma(&self, terms: &mut Terms, source: Fact, met: Fact) -> Fallible<Term> {
        let mut clause = List::of(self.facts.budget(), &[terms.equal(source.cell.term, met.cell.term)?])?;
        if let (Some(first), Some(second)) = (source.index, met.index) {
            clause.push(!terms.equal(first.term, second.term)?)?;
        }
        let mut node = met.node;
        while let Some((parent, link)) = self.nodes[node as usize].parent {
            match (link, source.index) {
                (Link::Given(formula), _) => clause.push(!formula)?,
                (Link::Except(stored), Some(index)) => clause.push(terms.equal(stored.term, index.term)?)?,
                // Some index is none of those stored to.
                (Link::Except(_), None) => {}
            }
            node = parent;
        }
        terms.any(&clause)
    }
}

impl Smt {
    pub(super) fn add_array(&mut self, terms: &Terms, array: Term) -> Fallible<u32> {
        self.tasks.extend(terms.operands(array).iter().map(|&operand| Task::Declare(operand)))?;
        self.arrays.nodes.push(array).map(|()| self.arrays.nodes.len() as u32 - 1)
    }

    /// Arrays that are not equal differ at some index.
    pub(super) fn add_witness(&mut self, terms: &mut Terms, equality: Term) -> Fallible<()> {
        let ([a, b], index) = (terms.parts(equality), terms.symbol(Domain::Any(Sort::Int))?);
        let (a, b) = (terms.select(a, index)?, terms.select(b, index)?);
        let agree = terms.equal(a, b)?;
        self.tasks.push(Task::Lemma(terms.or(equality, !agree)?))
    }

    fn graph(&self, terms: &mut Terms) -> Fallible<Graph> {
        let budget = &self.budget;
        let blank = |_| Node { links: List::new(budget), filling: None, fact: None, parent: None };
        let (mut nodes, mut facts) = (List::collect(budget, self.arrays.nodes.iter().map(blank))?, List::new(budget));
        let valued = |terms: &mut Terms, term| self.value(terms, term).map(|value| Valued { term, value });
        let join = |nodes: &mut [Node], a: Term, b: Term, link: Link| {
            let (a, b) = (self.codes.code(a)?, self.codes.code(b)?);
            nodes[a as usize].links.push((b, link))?;
            nodes[b as usize].links.push((a, link))
        };
        for (node, &array) in (0..).zip(&self.arrays.nodes) {
            match (terms.op(array), terms.operands(array)) {
                (Op::Store, &[before, index, cell]) => {
                    let index = valued(terms, index)?;
                    join(&mut nodes, array, before, Link::Except(index))?;
                    facts.push(Fact { node, index: Some(index), cell: valued(terms, cell)? })?;
                }
                (Op::IfThenElse, &[condition, then, otherwise]) => {
                    let holds = self.value(terms, condition)? == Term::TRUE;
                    let link = Link::Given(condition.negated_if(!holds));
                    join(&mut nodes, array, if holds { then } else { otherwise }, link)?;
                }
                (Op::Filled(_), &[cell]) => {
                    let cell = valued(terms, cell)?;
                    nodes[node as usize].filling = Some(cell);
                    facts.push(Fact { node, index: None, cell })?;
                }
                _ => {}
            }
        }
        for &equality in self.arrays.equalities.iter() {
            if self.is_upheld(self.codes.literal(equality)?) {
                let [a, b] = terms.parts(equality);
                join(&mut nodes, a, b, Link::Given(equality))?;
            }
        }
        for &select in &self.arrays.selects {
            let [array, index] = terms.parts(select);
            let (index, cell) = (Some(valued(terms, index)?), valued(terms, select)?);
            facts.push(Fact { node: self.codes.code(array)?, index, cell })?;
        }
        budget.burn(8 * (nodes.len() + facts.len()));
        let key = |(place, fact): (u64, &Fact)| fact.index.map_or(0, |index| u64::from(index.value.0)) << 32 | place;
        let mut keys = List::collect(budget, (0..).zip(&facts).map(key))?;
        keys.sort_unstable();
        let facts = List::collect(budget, keys.iter().map(|&key| facts[key as u32 as usize]))?;
        Ok(Graph { nodes, facts, reached: List::new(budget) })
    }

    pub(super) async fn check_arrays(&mut self, terms: &mut Terms) -> Fallible<()> {
        if self.arrays.nodes.is_empty() {
            return Ok(());
        }
        let mut graph = self.graph(terms)?;
        for place in 0..graph.facts.len() {
            let fact = graph.facts[place];
            let met = graph.spread(place as u32)?.map(|earlier| (earlier, fact));
            let filled =
                |&node: &u32| Some((fact, Fact { node, index: None, cell: graph.nodes[node as usize].filling? }));
            for (source, met) in met.into_iter().chain(graph.reached.iter().filter_map(filled)) {
                if source.cell.value != met.cell.value {
                    self.tasks.push(Task::Lemma(graph.lemma(terms, source, met)?))?;
                }
            }
            self.budget.pause().await;
        }
        Ok(())
    }

    /// Gives each symbol the cells that spread to it. No two facts disagree.
    pub(super) fn bind_arrays(&self, terms: &mut Terms, valuation: &mut Valuation) -> Fallible<()> {
        let (mut graph, mut values) = (self.graph(terms)?, self.arrays.nodes.copy()?);
        let cell_of = |terms: &Terms, array| if let Sort::Array(cell) = terms.sort(array) { cell } else { Scalar::Int };
        for value in values.iter_mut() {
            let blank = if cell_of(terms, *value) == Scalar::Bool { Term::FALSE } else { terms.integer(0)? };
            *value = terms.filled(cell_of(terms, *value), blank)?;
        }
        for place in 0..graph.facts.len() {
            let Fact { index, cell, .. } = graph.facts[place];
            graph.spread(place as u32)?;
            for &node in &graph.reached {
                let (array, value) = (self.arrays.nodes[node as usize], &mut values[node as usize]);
                *value = match index {
                    _ if terms.domain(array).is_none() => continue,
                    None => terms.filled(cell_of(terms, array), cell.value)?,
                    Some(index) if terms.select(*value, index.value)? == cell.value => continue,
                    Some(index) => terms.store(*value, index.value, cell.value)?,
                };
            }
        }
        let mut symbols = self.arrays.nodes.iter().zip(&values).filter(|pair| terms.domain(*pair.0).is_some());
        symbols.try_for_each(|(&symbol, &value)| valuation.bind(terms, symbol, value))
    }
}
