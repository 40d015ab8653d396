//! Problems that are small enough for brute force, to the solvers.

mod bdd;
mod expression;
mod sat;
mod smt;

use allocation_counter::measure;
use gimlet_kernel::solve::{Budget, Fallible, GiveUp, Job};
use gimlet_tests::Dice;

use crate::{Target, seeds, tally};

pub const SOLVERS: Target = Target { name: "solvers", seeds: seeds::choices, run };

const AMPLE: usize = 16 << 20;
/// After this much, a question is left open.
const FUEL: u64 = 50_000;

/// One budget, and one way to slice the fuel.
struct Bench {
    budget: Budget,
    slice: u64,
}

impl Bench {
    fn finish<T>(&self, work: impl Future<Output = Fallible<T>> + Send) -> Fallible<T> {
        let mut job = Job::new(&self.budget, work)?;
        while job.spent() < FUEL {
            if let Some(result) = job.run(self.slice) {
                return result;
            }
        }
        Err(GiveUp::Undecided)
    }
}

fn count(is_satisfiable: bool) {
    tally::note(if is_satisfiable { "satisfied" } else { "refuted" });
}

fn run(input: &[u8]) -> bool {
    let dice = &mut Dice::loaded(input);
    let session = dice.pick(&[sat::session, bdd::session, smt::session, smt::session, smt::session]);
    let bytes = if dice.percent(25) { (16 + dice.below(16)) << dice.below(13) } else { AMPLE };
    let bench = Bench { budget: Budget::new(bytes), slice: dice.pick(&[1, 600, FUEL]) };
    let heap = measure(|| match session(&bench, dice) {
        Err(GiveUp::Memory) if bytes < AMPLE => tally::note("out of memory"),
        Err(GiveUp::Overflow) => tally::note("undecided"),
        result => result.unwrap(),
    });
    assert!(bench.budget.peak() <= bytes, "{} bytes are charged, of {bytes}", bench.budget.peak());
    assert_eq!(bench.budget.used(), 0, "not every charge is refunded");
    assert!(heap.bytes_max as usize <= bench.budget.peak() + ORACLE_BYTES, "{} bytes are allocated", heap.bytes_max);
    true
}

/// What brute force takes beside the solver.
const ORACLE_BYTES: usize = 64 << 10;
