//! Clauses and assumptions, against a list of the assignments that are left.

use gimlet_kernel::solve::{Fallible, Literal, Sat};
use gimlet_tests::Dice;

use super::{Bench, count};

/// A variable, and the value that it is said to have.
type Claim = (usize, bool);

fn is_true(&(variable, value): &Claim, assignment: u16) -> bool {
    (assignment >> variable & 1 != 0) == value
}

pub fn session(bench: &Bench, dice: &mut Dice) -> Fallible<()> {
    let mut sat = Sat::new(&bench.budget);
    let variables: Vec<Literal> = (0..=dice.below(13)).map(|_| sat.variable()).collect::<Fallible<_>>()?;
    let literal = |&(variable, value): &Claim| if value { variables[variable] } else { !variables[variable] };
    let claims = |dice: &mut Dice, count| {
        Vec::from_iter((0..count).map(|_| dice.below(2 * variables.len())).map(|it| (it / 2, it % 2 == 0)))
    };
    let (mut solutions, width) = (Vec::from_iter(0..1 << variables.len()), 2 + dice.below(3));
    for _ in 0..8 {
        for _ in 0..dice.below(10 * width) {
            let len = if dice.below(32) == 31 { dice.below(8) } else { width + dice.below(2) };
            let clause = claims(dice, len);
            sat.add_clause(&Vec::from_iter(clause.iter().map(literal)))?;
            solutions.retain(|&it| clause.iter().any(|claim| is_true(claim, it)));
        }
        let len = dice.below(5);
        let mut assumed = claims(dice, len);
        let allow = |assumed: &[Claim]| solutions.iter().any(|&it| assumed.iter().all(|claim| is_true(claim, it)));
        let literals = Vec::from_iter(assumed.iter().map(literal));
        let answer = bench.finish(sat.solve(&literals))?;
        count(answer);
        assert_eq!(answer, allow(&assumed), "brute force differs");
        if answer {
            let found = variables.iter().rfold(0, |bits, &it| bits << 1 | u16::from(sat.value(it)));
            assert!(solutions.contains(&found) && assumed.iter().all(|it| is_true(it, found)), "it is no solution");
        } else {
            assert!(sat.core().iter().all(|it| literals.contains(it)), "the core is not of assumptions");
            assumed.retain(|claim| sat.core().contains(&literal(claim)));
            assert!(!allow(&assumed), "the core is satisfiable");
        }
        if solutions.is_empty() {
            break;
        }
    }
    Ok(())
}
