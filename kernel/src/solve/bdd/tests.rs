use alloc::vec::Vec;

use rand_core::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;
use crate::memory::Job;

const VARIABLES: u32 = 8;

/// The value at each assignment, whose bits are the variables.
type Truths = Vec<bool>;

fn tabulate(at: impl Fn(usize) -> bool) -> Truths {
    (0..1 << VARIABLES).map(at).collect()
}

fn exists(truths: &Truths, mask: usize) -> Truths {
    let bits = (0..VARIABLES).map(|variable| 1 << variable).filter(|bit| mask & bit != 0);
    bits.fold(truths.clone(), |truths, bit| tabulate(|row| truths[row] || truths[row ^ bit]))
}

async fn random_operation(random: &mut Random, bdds: &mut Bdds, pool: &[(Bdd, Truths)]) -> Fallible<(Bdd, Truths)> {
    let [(a, x), (b, y), (c, z)] = [(); 3].map(|()| &pool[random.next_u32() as usize % pool.len()]);
    let (both, variable) = (tabulate(|row| x[row] && y[row]), random.next_u32() % VARIABLES);
    let mask = (random.next_u32() & random.next_u32()) as usize;
    let cube = |mask: usize| Vec::from_iter((0..VARIABLES).filter(|at| mask >> at & 1 != 0).map(|at| (at, true)));
    assert_eq!(bdds.meet(a, b).await?, both.contains(&true));
    Ok(match random.next_u32() % 12 {
        0 => (bdds.and(a, b).await?, both),
        1 => (bdds.or(a, &!b).await?, tabulate(|row| x[row] || !y[row])),
        2 | 3 => (bdds.if_then_else(a, b, c).await?, tabulate(|row| if x[row] { y[row] } else { z[row] })),
        4..7 => (bdds.if_then_else(a, &!b, b).await?, tabulate(|row| x[row] != y[row])),
        7 => {
            let variables = bdds.cube(&cube(mask)).await?;
            (bdds.and_exists(a, b, &variables).await?, exists(&both, mask))
        }
        8 => {
            let (variables, rest) = (bdds.cube(&cube(0x55)).await?, exists(&both, 0x55));
            (bdds.image(a, b, &variables).await?, tabulate(|row| rest[(row & 0x55) << 1]))
        }
        9 => {
            let to = [(); VARIABLES as usize].map(|()| random.next_u32() % VARIABLES);
            let source = |row: usize| (0..to.len()).map(|from| (row >> to[from] & 1) << from).sum::<usize>();
            (bdds.rename(a, &|from| to[from as usize]).await?, tabulate(|row| x[source(row)]))
        }
        _ => (bdds.variable(variable).await?, tabulate(|row| row >> variable & 1 != 0)),
    })
}

/// Returns how many operations found no room.
async fn compare_with_truth_tables(seed: u64, budget: &Budget) -> Fallible<usize> {
    let (random, bdds) = (&mut Random::seed_from_u64(seed), &mut Bdds::new(budget)?);
    let (mut pool, mut refusals) = (alloc::vec![(Bdd::TRUE, tabulate(|_| true)); 16], 0);
    for _ in 0..3000 {
        let place = random.next_u32() as usize % pool.len();
        let Ok((function, truths)) = random_operation(random, bdds, &pool).await else {
            (pool[place], refusals) = ((Bdd::FALSE, tabulate(|_| false)), refusals + 1);
            continue;
        };
        assert_eq!(tabulate(|row| bdds.evaluate(&function, &|variable| row >> variable & 1 != 0)), truths);
        assert!(pool.iter().all(|other| (other.0 == function) == (other.1 == truths)));
        if let Ok(count) = bdds.count(&function, &Vec::from_iter(0..VARIABLES)).await {
            assert_eq!(count, truths.iter().filter(|&&truth| truth).count() as f64);
        }
        if let Ok(picked) = bdds.pick(&function) {
            let row = picked.map(|literals| literals.iter().map(|&(at, value)| usize::from(value) << at).sum());
            assert_eq!(row, (0..truths.len()).filter(|&row| truths[row]).min_by_key(|row| row.reverse_bits()));
        }
        pool[place] = (function, truths);
    }
    Ok(refusals)
}

#[test]
fn operations_agree_with_truth_tables_in_any_budget() -> Fallible<()> {
    for (seed, bytes) in (0..).zip([1 << 22, 1 << 22, 40_000, 16_000, 12_000, 9000, 8000]) {
        let budget = &Budget::new(bytes);
        let refusals = Job::new(&Budget::new(1 << 16), compare_with_truth_tables(seed, budget))?.finish()?;
        assert!(if bytes < 10_000 { (1..2900).contains(&refusals) } else { bytes < 40_000 || refusals == 0 });
        assert!(budget.peak() <= bytes && budget.used() == 0);
    }
    Ok(())
}

/// Two numbers are equal, with the bits of one all before those of the other.
async fn equality(bdds: &mut Bdds, bits: u32) -> Fallible<Bdd> {
    let mut all = Bdd::TRUE;
    for bit in 0..bits {
        let (a, b) = (bdds.variable(bit).await?, bdds.variable(bits + bit).await?);
        let same = bdds.if_then_else(&a, &b, &!&b).await?;
        all = bdds.and(&all, &same).await?;
    }
    Ok(all)
}

#[test]
fn work_may_be_sliced_refused_or_abandoned() -> Fallible<()> {
    let budget = &Budget::new(1 << 22);
    let bdds = &mut Bdds::new(budget)?;
    for fuel in (1..40).map(|slices| slices * 300) {
        assert!(Job::new(budget, equality(bdds, 30))?.run(fuel).is_none());
    }
    assert_eq!(Job::new(budget, equality(bdds, 30))?.finish(), Err(GiveUp::Memory));
    let work = async {
        let equal = equality(bdds, 12).await?;
        assert_eq!(bdds.and_exists(&equal, &equal, &equal).await, Err(GiveUp::Undecided));
        assert_eq!(bdds.count(&equal, &[0, 1]).await, Err(GiveUp::Undecided));
        bdds.count(&equal, &Vec::from_iter(0..24)).await
    };
    let mut job = Job::new(budget, work)?;
    assert_eq!(core::iter::repeat_with(|| job.run(1)).flatten().next(), Some(Ok(4096.0)));
    Ok(())
}

#[test]
fn depth_needs_no_stack() -> Fallible<()> {
    let budget = &Budget::new(1 << 27);
    let work = async {
        let bdds = &mut Bdds::new(budget)?;
        let [even, odd] = [0, 1].map(|parity| Vec::from_iter((0..100_000).map(|at| (2 * at + parity, true))));
        let (even, odd) = (bdds.cube(&even).await?, bdds.cube(&odd).await?);
        let all = bdds.and(&even, &odd).await?;
        let rest = bdds.and_exists(&all, &Bdd::TRUE, &odd).await?;
        Ok(bdds.rename(&rest, &|variable| variable + 1).await? == odd)
    };
    assert!(Job::new(budget, work)?.finish()?);
    Ok(())
}
