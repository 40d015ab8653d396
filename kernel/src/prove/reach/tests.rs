use alloc::collections::BTreeMap;
use alloc::{vec, vec::Vec};

use rand_core::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;
use crate::lang::{Source, SourceFile, fts};
use crate::logic::{Domain, Sort, Valuation, Width, WordOp};
use crate::memory::{Budget, Job};
use crate::model::relation::Witness;
use crate::prove::problem::{Rule, Target};

fn pick<T: Copy>(random: &mut Random, items: &[T]) -> T {
    items[random.next_u32() as usize % items.len()]
}

/// Two each of truths, ranges and words, then a choice of a truth and one of a range.
struct Generator<'a> {
    random: &'a mut Random,
    terms: &'a mut Terms,
    symbols: Vec<Term>,
}

impl Generator<'_> {
    fn value(&mut self, sort: Sort, symbols: usize, depth: u32) -> Fallible<Term> {
        let own: Vec<Term> =
            self.symbols[..symbols].iter().copied().filter(|&it| self.terms.sort(it) == sort).collect();
        let (symbol, small) = (pick(self.random, &own), pick(self.random, &[-1, 0, 1, 2, 3]));
        let shape = self.random.next_u32() % if depth == 0 { 2 } else { 6 };
        let compared = pick(self.random, &[Sort::Int, Sort::Word]);
        let mut part = |sort| self.value(sort, symbols, depth - 1);
        match (sort, shape) {
            (Sort::Bool, 1) => Ok(!symbol),
            (Sort::Int, 1) => self.terms.integer(small.into()),
            (Sort::Word, 1) => self.terms.word(small),
            (_, 0) => Ok(symbol),
            (Sort::Bool, _) => {
                let sort = if shape == 2 { sort } else { compared };
                let (a, b) = (part(sort)?, part(sort)?);
                [Terms::or, Terms::less, Terms::equal, Terms::equal][shape as usize - 2](self.terms, a, b)
            }
            (_, 2) => (-1..3).try_fold(symbol, |rest, cell| {
                let (cell, value) = (self.terms.integer(cell)?, self.value(sort, symbols, 0)?);
                let test = self.terms.equal(self.symbols[2], cell)?;
                self.terms.if_then_else(test, value, rest)
            }),
            (Sort::Int, _) => {
                let (sum, modulus) =
                    (part(sort).and_then(|other| self.terms.add(symbol, other))?, self.terms.integer(4)?);
                self.terms.modulo(sum, modulus)
            }
            _ => {
                let (other, op) = (part(sort)?, pick(self.random, &[WordOp::Add, WordOp::Subtract, WordOp::Xor]));
                self.terms.words(op, symbol, other)
            }
        }
    }

    fn problem(&mut self) -> Fallible<Problem> {
        let budget = &self.terms.budget().clone();
        let widths = [Width::new(4, false), pick(self.random, &[Width::new(3, true), Width::new(10, false)])];
        let (truth, range) = (Domain::Any(Sort::Bool), Domain::Range((-1).into(), 3.into()));
        let [narrow, wide] = widths.map(Domain::Words);
        for domain in [&truth, &truth, &range, &range, &narrow, &wide, &truth, &range] {
            self.symbols.push(self.terms.symbol(domain.clone())?);
        }
        let (zero, one) = (self.terms.word(0)?, self.terms.integer(1)?);
        let fixed =
            [(2, one), (4, zero), (5, zero)].map(|(at, value)| self.terms.equal(self.symbols[at], value).unwrap());
        let initial = self.terms.all(&[fixed[0], fixed[1], fixed[2], self.symbols[0]])?;
        let (variables, rules, targets) = (List::of(budget, &self.symbols[..6])?, List::new(budget), List::new(budget));
        let mut problem = Problem { variables, initial, rules, targets };
        for _ in 0..4 {
            let (symbols, mut updates) = (pick(self.random, &[6, 6, 7, 8]), List::new(budget));
            let mut guard = self.value(Sort::Bool, symbols, 2)?;
            for variable in 0..6 {
                let mut value = self.value(self.terms.sort(self.symbols[variable]), symbols, 2)?;
                if !self.random.next_u32().is_multiple_of(3) {
                    continue;
                }
                if variable >= 4 {
                    value = self.terms.narrow(value, widths[variable - 4])?;
                    // A wide word takes a few values at each end of its range.
                    let [low, high] =
                        [4, 1020].map(|bound| self.terms.word(bound).and_then(|it| self.terms.less(value, it)));
                    let is_few = self.terms.or(low?, !high?)?;
                    guard = self.terms.and(guard, is_few)?;
                }
                updates.push((variable as u32, value))?;
            }
            let (choices, steps) = (List::of(budget, &self.symbols[6..symbols])?, pick(self.random, &[1, 1, 2]));
            problem.rules.push(Rule { choices, guard, updates, steps })?;
        }
        for rule in [None, Some(0)] {
            let symbols = 6 + problem.choices_of(Target { condition: Term::TRUE, rule }).len();
            let mut parts = [(); 4].map(|()| self.value(Sort::Bool, symbols, 1).unwrap());
            parts[0] = !pick(self.random, &fixed);
            problem.targets.push(Target { condition: self.terms.all(&parts)?, rule })?;
        }
        Ok(problem)
    }
}

/// Every way to give the symbols values, with 0 for a word.
fn assignments(terms: &mut Terms, symbols: &[Term]) -> Vec<Vec<Term>> {
    symbols.iter().fold(vec![Vec::new()], |starts, &symbol| {
        let values = match terms.sort(symbol) {
            Sort::Bool => vec![Term::FALSE, Term::TRUE],
            Sort::Word => vec![terms.word(0).unwrap()],
            _ => (-1..=3).map(|value| terms.integer(value).unwrap()).collect(),
        };
        starts.iter().flat_map(|start| values.iter().map(move |&value| [start, &[value][..]].concat())).collect()
    })
}

fn valuation(terms: &Terms, problem: &Problem, state: &[Term], choices: &[Term], chosen: &[Term]) -> Valuation {
    let mut valuation = Valuation::new(terms.budget());
    for (&symbol, &value) in problem.variables.iter().zip(state).chain(choices.iter().zip(chosen)) {
        valuation.bind(terms, symbol, value).unwrap();
    }
    valuation
}

fn successor(terms: &mut Terms, problem: &Problem, rule: &Rule, state: &[Term], chosen: &[Term]) -> Option<Vec<Term>> {
    let (mut valuation, mut next) = (valuation(terms, problem, state, &rule.choices, chosen), state.to_vec());
    valuation.holds(terms, rule.guard).unwrap().then(|| {
        rule.updates.iter().for_each(|&(at, value)| next[at as usize] = valuation.value(terms, value).unwrap());
        next
    })
}

/// The number of reachable states, or the length of a shortest run to a target.
fn enumerate(terms: &mut Terms, problem: &Problem) -> Result<usize, u32> {
    let (mut distances, mut queue, mut shortest) = (BTreeMap::new(), BTreeMap::new(), u32::MAX);
    for state in assignments(terms, &problem.variables) {
        if valuation(terms, problem, &state, &[], &[]).holds(terms, problem.initial).unwrap() {
            queue.insert((0, state), ());
        }
    }
    while let Some(((distance, state), ())) = queue.pop_first().filter(|entry| entry.0.0 < shortest) {
        if distances.insert(state.clone(), distance).is_some() {
            continue;
        }
        for &target in &problem.targets {
            let (choices, steps) = (problem.choices_of(target), target.rule.map(|it| problem.rules[it as usize].steps));
            for chosen in assignments(terms, choices) {
                if valuation(terms, problem, &state, choices, &chosen).holds(terms, target.condition).unwrap() {
                    shortest = shortest.min(distance + steps.unwrap_or(0));
                }
            }
        }
        for rule in &problem.rules {
            for chosen in assignments(terms, &rule.choices) {
                queue.extend(
                    successor(terms, problem, rule, &state, &chosen).map(|it| ((distance + rule.steps, it), ())),
                );
            }
        }
    }
    if shortest == u32::MAX { Ok(distances.len()) } else { Err(shortest) }
}

/// Returns the run's length.
fn replay(terms: &mut Terms, problem: &Problem, witness: &Witness, target: u32) -> u32 {
    let (target, mut state, mut rest) = (problem.targets[target as usize], witness.initial.to_vec(), &*witness.choices);
    assert!(valuation(terms, problem, &state, &[], &[]).holds(terms, problem.initial).unwrap());
    let (taken, last) = witness.rules.split_at(witness.rules.len() - usize::from(target.rule.is_some()));
    for rule in taken.iter().map(|&rule| &problem.rules[rule as usize]) {
        state = successor(terms, problem, rule, &state, rest.split_off(..rule.choices.len()).unwrap()).unwrap();
    }
    assert_eq!(last.first().copied(), target.rule);
    assert!(
        valuation(terms, problem, &state, problem.choices_of(target), rest).holds(terms, target.condition).unwrap()
    );
    witness.rules.iter().map(|&rule| problem.rules[rule as usize].steps).sum()
}

/// The search of last resort, at full widths.
async fn chained(terms: &mut Terms, problem: &Problem) -> Fallible<Answer> {
    let (cases, widths) = (cases::split(terms, problem).await?, Widths::implied_by(terms, problem, Term::TRUE)?);
    let mut space = Space::new(terms, problem, &cases, &widths).await?;
    let system = System::new(&mut space, problem, &cases, &widths).await?;
    Rings::chain(&mut space, problem, &system).await?.trace(terms, &mut space, problem, &system).await
}

#[test]
fn random_problems_agree_with_enumeration() -> Fallible<()> {
    let (random, mut proofs, mut runs) = (&mut Random::seed_from_u64(1), 0, 0);
    for round in 0..250 {
        let budget = &Budget::new(1 << 24);
        let terms = &mut Terms::new(budget)?;
        let problem = &Generator { random, terms, symbols: Vec::new() }.problem()?;
        let Reached { answer, states } = Job::new(budget, reach(terms, problem))?.finish()?;
        match answer {
            Answer::Invariant(invariant) => {
                assert_eq!(enumerate(terms, problem), Ok(states as usize), "round {round}");
                let has_successors = states > 10.0;
                assert!(Job::new(budget, confirm(terms, problem, invariant))?.finish()?, "round {round}");
                assert!(!has_successors || !Job::new(budget, confirm(terms, problem, problem.initial))?.finish()?);
                proofs += usize::from(has_successors);
            }
            Answer::Run { witness, target, is_shortest } => {
                let length = replay(terms, problem, &witness, target);
                assert_eq!((enumerate(terms, problem), is_shortest), (Err(length), true), "round {round}");
                assert!(!Job::new(budget, confirm(terms, problem, Term::TRUE))?.finish()?);
                let Answer::Run { witness, target, .. } = Job::new(budget, chained(terms, problem))?.finish()? else {
                    panic!()
                };
                assert!(replay(terms, problem, &witness, target) >= length);
                runs += usize::from(length > 1);
            }
        }
    }
    assert!(proofs > 40 && runs > 20, "{proofs} {runs}");
    Ok(())
}

/// Decides all the invariants of a fair transition system.
fn decide(text: &str, bytes: usize) -> Fallible<Reached> {
    let relation = fts::compile(&Source::fts(SourceFile::new("model.fts", text))).unwrap().model.relation.unwrap();
    let budget = &Budget::new(bytes);
    let terms = &mut relation.terms.copy(budget)?;
    let targets = relation.propositions.iter().map(|proposition| Target { condition: !proposition.holds, rule: None });
    let problem = &Problem::new(terms, &relation, List::collect(budget, targets)?)?;
    let reached = Job::new(budget, reach(terms, problem))?.finish()?;
    match &reached.answer {
        &Answer::Invariant(invariant) => assert!(Job::new(budget, confirm(terms, problem, invariant))?.finish()?),
        Answer::Run { witness, target, .. } => _ = replay(terms, problem, witness, *target),
    }
    Ok(reached)
}

#[test]
fn a_protocol_of_over_a_trillion_states_is_proved_in_64_mebibytes() -> Fallible<()> {
    let text = include_str!("../../../../examples/hygienic_forks.fts");
    let Reached { answer, states } = decide(text, 64 << 20)?;
    assert!(matches!(answer, Answer::Invariant(_)) && states > 1e12, "{states}");
    let careless = decide(&text.replace("mood[i] != eating /\\ fork[i] = left", "fork[i] = left"), 64 << 20)?;
    assert!(matches!(careless.answer, Answer::Run { is_shortest: true, .. }));
    for kibibytes in [10, 100, 200] {
        assert_eq!(decide(text, kibibytes << 10).err(), Some(GiveUp::Memory));
    }
    Ok(())
}

#[test]
fn a_relation_that_is_too_large_to_build_is_learnt_where_it_is_needed() -> Fallible<()> {
    let text = "Transition System local x : [0..2000000000] where x = 1
        Transition t: assign x := (1103515245 * x + 12345) mod 1999999973 mod 1000003 Invariant missed: x != GOAL";
    let orbit = Vec::from_iter(
        core::iter::successors(Some(1u64), |x| Some((1103515245 * x + 12345) % 1999999973 % 1000003)).take(9),
    );
    let Answer::Run { witness, .. } = decide(&text.replace("GOAL", &alloc::format!("{}", orbit[8])), 1 << 25)?.answer
    else {
        panic!()
    };
    assert_eq!(witness.rules.len(), 8);
    Ok(())
}

#[test]
fn wide_numbers_are_interleaved_and_infinite_ones_refused() -> Fallible<()> {
    let text = "Transition System local x, y : [0..4000000000] where x = y
        Transition t: enable x >= 1000 assign x := y - 1000, y := x - 1000 Invariant same: x = y";
    assert_eq!(decide(text, 1 << 22)?.states, 4_000_000_001.0);
    assert_eq!(decide(&text.replace("[0..4000000000]", "nat"), 1 << 22).err(), Some(GiveUp::Undecided));
    Ok(())
}
