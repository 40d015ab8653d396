use alloc::{string::String, vec::Vec};

use rand_core::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;
use crate::memory::Job;

fn literals(random: &mut Random, variables: &[Literal], count: u32) -> Vec<Literal> {
    let mut literal =
        |_| variables[random.next_u32() as usize % variables.len()].negated_if(random.next_u32() & 1 == 0);
    (0..count).map(&mut literal).collect()
}

fn variables(sat: &mut Sat, count: usize) -> Fallible<Vec<Literal>> {
    (0..count).map(|_| sat.variable()).collect()
}

fn solve(sat: &mut Sat, assumptions: &[Literal]) -> Fallible<bool> {
    Job::new(&sat.budget.clone(), sat.solve(assumptions))?.finish()
}

/// One pigeon more than there are holes.
fn pigeons(sat: &mut Sat, holes: usize) -> Fallible<()> {
    let perches: Vec<_> = (0..=holes).map(|_| variables(sat, holes)).collect::<Fallible<_>>()?;
    for (pigeon, own) in perches.iter().enumerate() {
        sat.add_clause(own)?;
        perches[..pigeon]
            .iter()
            .flat_map(|other| own.iter().zip(other))
            .try_for_each(|(&a, &b)| sat.add_clause(&[!a, !b]))?;
    }
    Ok(())
}

#[test]
fn answers_and_cores_agree_with_truth_tables() -> Fallible<()> {
    let holds = |row: u32, literal: &Literal| (row >> literal.variable() & 1 == 0) == literal.is_negated();
    let mut answers = [0; 2];
    for seed in 0..300 {
        let (random, mut sat) = (&mut Random::seed_from_u64(seed), Sat::new(&Budget::new(1 << 20)));
        let variables = variables(&mut sat, 1 + seed as usize % 12)?;
        let mut rows: Vec<u32> = (0..1 << variables.len()).collect();
        for _ in 0..8 * variables.len() {
            let length = [1, 2, 2, 5][..].get(random.next_u32() as usize % 40).unwrap_or(&4);
            let (clause, assumed) = (literals(random, &variables, *length), random.next_u32() % 5);
            sat.add_clause(&clause)?;
            rows.retain(|&row| clause.iter().any(|literal| holds(row, literal)));
            let assumptions = literals(random, &variables, assumed);
            let allows = |assumed: &[Literal]| rows.iter().any(|&row| assumed.iter().all(|it| holds(row, it)));
            let answer = solve(&mut sat, &assumptions)?;
            assert_eq!(answer, allows(&assumptions), "seed {seed}");
            if answer {
                let row = variables.iter().map(|&it| u32::from(sat.value(it)) << it.variable()).sum();
                assert!(rows.contains(&row) && assumptions.iter().all(|it| holds(row, it)), "seed {seed}");
            } else {
                assert!(sat.core().iter().all(|it| assumptions.contains(it)) && !allows(sat.core()), "seed {seed}");
            }
            answers[usize::from(answer)] += 1;
        }
    }
    assert!(answers.iter().all(|&count| count > 3000), "{answers:?}");
    Ok(())
}

#[test]
fn a_planted_solution_survives_deletion_and_new_facts() -> Fallible<()> {
    let (random, mut sat) = (&mut Random::seed_from_u64(1), Sat::new(&Budget::new(1 << 24)));
    let variables = variables(&mut sat, 200)?;
    let planted: Vec<_> = variables.iter().map(|it| it.negated_if(random.next_u32() & 1 == 0)).collect();
    let mut clauses: Vec<_> = (0..960).map(|_| literals(random, &variables, 3)).collect();
    clauses.retain(|clause| clause.iter().any(|literal| planted.contains(literal)));
    clauses.iter().try_for_each(|clause| sat.add_clause(clause))?;
    for round in 0..200 {
        if solve(&mut sat, &literals(random, &variables, 5))? {
            assert!(clauses.iter().all(|clause| clause.iter().any(|&literal| sat.value(literal))));
        } else {
            assert!(sat.core().iter().any(|literal| !planted.contains(literal)));
        }
        if round % 20 == 19 {
            sat.add_clause(&[planted[round]])?;
        }
    }
    assert!(sat.schedule.deletions > 1);
    assert!(solve(&mut sat, &planted)?);
    Ok(())
}

#[test]
fn slicing_the_fuel_changes_nothing() -> Fallible<()> {
    let spent = [1, 700, u64::MAX].map(|fuel| {
        let budget = Budget::new(1 << 24);
        let mut sat = Sat::new(&budget);
        pigeons(&mut sat, 7)?;
        let mut job = Job::new(&budget, sat.solve(&[]))?;
        let slices = (1..).find(|_| job.run(fuel).inspect(|answer| assert_eq!(*answer, Ok(false))).is_some());
        assert_eq!(slices == Some(1), fuel == u64::MAX);
        Ok::<_, GiveUp>(job.spent())
    });
    assert_eq!(spent, [Ok(spent[0]?); 3]);
    Ok(())
}

#[test]
fn a_spent_budget_is_final_and_all_is_refunded() {
    let is_enough = |&bytes: &usize| {
        let budget = Budget::new(bytes);
        let mut sat = Sat::new(&budget);
        let answer = pigeons(&mut sat, 4).and_then(|()| solve(&mut sat, &[]));
        assert!(matches!(answer, Ok(false) | Err(GiveUp::Memory)));
        assert_eq!(solve(&mut sat, &[]), answer);
        drop(sat);
        assert!(budget.used() == 0 && budget.peak() <= bytes);
        answer.is_ok()
    };
    assert!((0..1 << 16).step_by(8).find(is_enough).is_some_and(|bytes| bytes > 1000));
}

#[test]
fn clauses_are_written_as_dimacs() -> Fallible<()> {
    let (mut sat, mut text) = (Sat::new(&Budget::new(1 << 16)), String::new());
    let [a, b, c, d] = [sat.variable()?, sat.variable()?, sat.variable()?, sat.variable()?];
    [&[a, !b, c][..], &[!a, c], &[!d]].iter().try_for_each(|clause| sat.add_clause(clause))?;
    sat.write_dimacs(&mut text).unwrap();
    assert_eq!(text, "p cnf 4 3\n-4 0\n-1 3 0\n3 1 -2 0\n");
    Ok(())
}
