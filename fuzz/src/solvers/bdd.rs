//! Operations on diagrams, against the same on truth tables.

use gimlet_kernel::solve::{Bdd, Bdds, Fallible, GiveUp};
use gimlet_tests::Dice;

use super::{Bench, count};

const VARIABLES: [u32; 7] = [0, 1, 2, 3, 4, 5, 6];
/// A bit for each assignment.
type Table = u128;

fn table(truth: impl Fn(u32) -> bool) -> Table {
    (0..Table::BITS).fold(0, |table, assignment| table | Table::from(truth(assignment)) << assignment)
}

fn variable(number: u32) -> Table {
    table(|assignment| assignment >> number & 1 != 0)
}

pub fn session(bench: &Bench, dice: &mut Dice) -> Fallible<()> {
    let (mut bdds, mut pool) = (Bdds::new(&bench.budget)?, Vec::new());
    for number in VARIABLES.repeat(3) {
        pool.push((bench.finish(bdds.variable(number))?, variable(number)));
    }
    for _ in 0..100 {
        let operands = [(); 3].map(|()| match (&pool[dice.below(pool.len())], dice.percent(50)) {
            ((bdd, table), true) => (!bdd, !table),
            (pair, false) => pair.clone(),
        });
        let (bdd, table) = match bench.finish(operate(&mut bdds, &operands, dice)) {
            // The store and its diagrams must still be good.
            Err(GiveUp::Memory) => continue,
            result => result?,
        };
        count(table != 0);
        assert!(pool.iter().all(|other| (other.0 == bdd) == (other.1 == table)), "diagrams are not canonical");
        assert_eq!(bench.finish(bdds.count(&bdd, &VARIABLES))?, f64::from(table.count_ones()), "the count differs");
        let least =
            bdds.pick(&bdd)?.map(|values| values.iter().map(|&(it, value)| u32::from(value) << it).sum::<u32>());
        let solutions = (0..Table::BITS).filter(|assignment| table >> assignment & 1 != 0);
        assert_eq!(least, solutions.min_by_key(|it| it.reverse_bits()), "the least solution differs");
        // The variables stay, and what is replaced becomes garbage.
        let place = VARIABLES.len() + dice.below(pool.len() - VARIABLES.len());
        pool[place] = (bdd, table);
    }
    Ok(())
}

async fn operate(bdds: &mut Bdds, operands: &[(Bdd, Table); 3], dice: &mut Dice) -> Fallible<(Bdd, Table)> {
    let [(a, x), (b, y), (c, z)] = operands;
    Ok(match dice.below(8) {
        0 => (bdds.and(a, b).await?, x & y),
        1 => (bdds.or(a, b).await?, x | y),
        2 | 3 => (bdds.if_then_else(a, b, &!b).await?, !(x ^ y)),
        4 | 5 => (bdds.if_then_else(a, b, c).await?, x & y | !x & z),
        6 => {
            let mask = (dice.below(128) & dice.below(128)) as u32;
            let bound = Vec::from_iter(VARIABLES.into_iter().filter(|it| mask >> it & 1 != 0).map(|it| (it, true)));
            let expected =
                bound.iter().fold(x & y, |rest, &(it, _)| table(|at| (rest >> at | rest >> (at ^ 1 << it)) & 1 != 0));
            let cube = bdds.cube(&bound).await?;
            (bdds.and_exists(a, b, &cube).await?, expected)
        }
        _ => {
            let names = VARIABLES.map(|_| dice.pick(&VARIABLES));
            let before = |assignment: u32| names.iter().rfold(0, |bits, name| bits << 1 | assignment >> name & 1);
            (bdds.rename(a, &|it| names[it as usize]).await?, table(|it| x >> before(it) & 1 != 0))
        }
    })
}
