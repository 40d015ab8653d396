use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::Debug;

use gimlet_kernel::typed::{Checker, Error, Fair, Machine, Pack, Progress, Property, Reader, Writer, pack};
use gimlet_kernel::{Engine, Reason, Verdict, Violation};

use crate::forged;

#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum Phase {
    Thinking,
    Holding,
    Eating,
    Done,
}

pack!(
    enum Phase {
        Thinking,
        Holding,
        Eating,
        Done,
    }
);

/// Philosophers who take the left fork, then the right, and eat once.
pub struct Table<const N: usize>;

impl<const N: usize> Machine for Table<N> {
    type State = [Phase; N];
    type Action = (usize, Phase);

    fn initial_states(&self) -> impl IntoIterator<Item = [Phase; N]> {
        [[Phase::Thinking; N]]
    }

    fn actions(&self, seats: &[Phase; N], offer: &mut impl FnMut((usize, Phase))) {
        for seat in 0..N {
            match (seats[(seat + N - 1) % N], seats[seat], seats[(seat + 1) % N]) {
                (Phase::Eating, Phase::Thinking, _) | (_, Phase::Done, _) => {}
                (_, Phase::Holding, Phase::Holding | Phase::Eating) => {}
                (_, Phase::Thinking, _) => offer((seat, Phase::Holding)),
                (_, Phase::Holding, _) => offer((seat, Phase::Eating)),
                (_, Phase::Eating, _) => offer((seat, Phase::Done)),
            }
        }
    }

    fn apply(&self, seats: &mut [Phase; N], &(seat, phase): &(usize, Phase)) {
        seats[seat] = phase;
    }

    fn is_final(&self, seats: &[Phase; N]) -> bool {
        *seats == [Phase::Done; N]
    }

    fn actor(&self, action: &(usize, Phase)) -> u16 {
        action.0 as u16
    }

    fn kind(&self, action: &(usize, Phase)) -> u32 {
        action.1 as u32
    }
}

pub const MANNERS: [Property<Table<4>>; 5] = [
    Property::eventually("fed", |_, seats| seats[0] == Phase::Done),
    Property::always("apart", |_, seats| seats[..2] != [Phase::Eating; 2]),
    Property::sometimes("all fed", |_, seats| *seats == [Phase::Done; 4]),
    Property::always("alone", |_, seats| [seats[0], seats[2]] != [Phase::Eating; 2]),
    Property::sometimes("all eat", |_, seats| *seats == [Phase::Eating; 4]),
];

/// Goes through the states in order.
struct Chain<S>(Vec<S>);

impl<S: Pack + Clone + PartialEq> Machine for Chain<S> {
    type State = S;
    type Action = usize;

    fn initial_states(&self) -> impl IntoIterator<Item = S> {
        self.0.first().cloned()
    }

    fn actions(&self, state: &S, offer: &mut impl FnMut(usize)) {
        let next = 1 + self.0.iter().position(|it| it == state).expect("a state comes back as it was");
        (next..self.0.len()).take(1).for_each(offer);
    }

    fn apply(&self, state: &mut S, &next: &usize) {
        *state = self.0[next].clone();
    }
}

fn memory() -> Vec<u8> {
    vec![0; 1 << 20]
}

#[test]
fn every_exhaustive_engine_gives_each_property_its_own_answer() {
    for engine in [Engine::Auto, Engine::Bfs, Engine::Dfs, Engine::AStar] {
        let report = Checker::new(&Table, &MANNERS).engine(engine).examples(true).check_in(memory()).unwrap();
        let found =
            report.results.iter().map(|it| (it.property, it.verdict, it.trace.as_ref().map(|it| it.steps.len())));
        let expected = [
            ("deadlock", Verdict::Violated(Violation::Deadlock), Some(4)),
            ("fed", Verdict::Violated(Violation::Cycle), Some(4)),
            ("apart", Verdict::Holds, None),
            ("all fed", Verdict::Holds, Some(12)),
            ("alone", Verdict::Violated(Violation::Assertion), Some(4)),
            ("all eat", Verdict::Violated(Violation::Unreachable), None),
        ];
        assert!(found.eq(expected), "{engine:?}\n{report}");
    }
}

#[test]
fn the_eda_finds_a_deadlock_among_too_many_states_to_store() {
    let checker = Checker::new(&Table::<24>, &[]).engine(Engine::Eda);
    let report = checker.check_in([0; 48 << 10]).unwrap();
    assert_eq!(report["deadlock"].trace.as_ref().unwrap().last_state(), &[Phase::Holding; 24]);
}

#[test]
fn a_heuristic_steers() {
    let properties = [Property::always("hungry", |_, seats| *seats != [Phase::Done; 16])];
    let checker = Checker::new(&Table::<16>, &properties).deadlocks(false).engine(Engine::AStar);
    assert_eq!(checker.check_in(memory()).unwrap()["hungry"].verdict, Verdict::Inconclusive(Reason::Memory));
    let steered = checker.heuristic(|_, seats| seats.iter().map(|&it| [6, 5, 3, 0][it as usize]).sum());
    assert_eq!(steered.check_in(memory()).unwrap()["hungry"].trace.as_ref().unwrap().steps.len(), 48);
}

#[test]
fn slices_of_fuel_change_nothing_and_a_stop_proves_nothing() {
    let outcomes = |fuel, calls| {
        let (mut run, mut lines) = (Checker::new(&Table, &MANNERS).start(memory()).unwrap(), Vec::new());
        for call in 0.. {
            if call == calls {
                run.stop(Reason::Time);
            }
            match run.run(fuel) {
                Progress::Searching => {}
                Progress::Decided(outcome) => lines.push(outcome.to_string()),
                Progress::Finished => break,
            }
        }
        lines
    };
    assert_eq!(outcomes(1, u32::MAX), outcomes(u64::MAX, u32::MAX));
    let stopped = outcomes(1, 2);
    assert!(stopped.len() == 6 && stopped.iter().all(|line| line.ends_with("the check was stopped")), "{stopped:?}");
}

#[test]
#[should_panic(expected = "it is false in the last state\n   0. 5\n   1. 1 -> 6\n   2. 2 -> 7")]
fn a_failed_assertion_prints_the_counterexample() {
    Checker::new(&Chain(vec![5, 6, 7, 8]), &[Property::always("small", |_, &it| it < 7)]).assert_holds();
}

#[test]
fn an_action_that_changes_nothing_is_no_deadlock_but_a_cycle() {
    let properties = [Property::eventually("two", |_, &it| it == 2)];
    let report = Checker::new(&Chain(vec![1u8, 1]), &properties).check_in(memory()).unwrap();
    assert_eq!(
        report.to_string(),
        "deadlock: holds\ntwo: violated: this infinite run breaks it\n   0. 1\n      then, for ever:\n   1. 1 -> 1\n"
    );
}

#[test]
fn there_may_be_any_number_of_properties() {
    let properties: Vec<Property<Chain<u8>>> =
        (0..130).map(|it| Property::always("", if it % 7 == 0 { |_, &it| it < 2 } else { |_, _| true })).collect();
    let report = Checker::new(&Chain(vec![1, 2]), &properties).deadlocks(false).check_in(memory()).unwrap();
    assert!(report.results.iter().map(|it| it.verdict != Verdict::Holds).eq((0..130).map(|it| it % 7 == 0)));
}

#[track_caller]
fn assert_told_apart<S: Pack + Clone + PartialEq + Debug>(states: Vec<S>) {
    let chain = Chain(states);
    let report = Checker::new(&chain, &[]).engine(Engine::Bfs).check_in(memory()).unwrap();
    assert_eq!(report["deadlock"].trace.as_ref().map(|it| it.last_state()), chain.0.last(), "{report}");
    assert_eq!(report["deadlock"].statistics.states, chain.0.len() as u64);
}

#[test]
fn every_kind_of_value_comes_back_as_it_was() {
    #[derive(Clone, Debug, PartialEq)]
    enum Shape<T> {
        Unit,
        Pair(bool, T),
        Named { from: i128, to: Option<char> },
    }
    pack!(impl[T: Pack] enum Shape<T> { Unit, Pair(a, b), Named { from, to } });

    assert_told_apart(vec![()]);
    assert_told_apart((0..64).map(|bit| (bit % 2 == 0, 1u64 << bit, -bit as i8, u128::MAX >> bit)).collect());
    assert_told_apart(vec![(0.0f32, isize::MIN, 1.5f64), (1.0, -1, f64::MAX), (1.0, i32::MAX as isize, 0.0)]);
    assert_told_apart(vec![
        [Shape::Unit, Shape::Pair(false, Ok(0u16))],
        [Shape::Pair(false, Ok(0)), Shape::Unit],
        [Shape::Pair(true, Err(Box::new(-3i64))), Shape::Named { from: i128::MIN + 1, to: Some(char::MAX) }],
        [Shape::Named { from: -1, to: None }, Shape::Named { from: -1, to: Some('\0') }],
    ]);
    assert_told_apart((0..70).map(|len| vec![false; len]).collect());
    assert_told_apart(vec![vec![vec![], vec![()]], vec![vec![()], vec![]], vec![vec![(), ()]], vec![]]);
    let mixed =
        |it: u32| (BTreeMap::from([(it, "é".repeat(it as usize))]), BTreeSet::from_iter(0..it), VecDeque::from([it]));
    assert_told_apart((0..9).map(mixed).collect());
}

#[test]
fn a_state_that_cannot_be_stored_whole_never_gives_holds() {
    #[derive(Clone, Debug, PartialEq)]
    struct TwoBits(u8);

    impl Pack for TwoBits {
        fn pack(&self, to: &mut Writer) {
            to.put(self.0.into(), 2);
        }

        fn unpack(from: &mut Reader) -> Self {
            Self(from.take(2) as u8)
        }
    }

    let lossy = Chain((0..5).map(|it| vec![Some(TwoBits(it))]).collect());
    let properties: [Property<Chain<Vec<Option<TwoBits>>>>; 3] = [
        Property::always("invariant", |_, it| it[0] != Some(TwoBits(4))),
        Property::sometimes("reached", |_, it| it[0] == Some(TwoBits(4))),
        Property::infinitely_often("temporal", |_, it| it[0] != Some(TwoBits(4))),
    ];
    let long = Chain(vec![vec![0u8; 5], vec![0; 2000]]);
    for engine in [Engine::Auto, Engine::Dfs, Engine::AStar, Engine::Eda, Engine::Bitstate] {
        for outcome in Checker::new(&lossy, &properties).engine(engine).check_in(memory()).unwrap().results {
            assert_eq!(outcome.verdict, Verdict::Inconclusive(Reason::Unsupported), "{outcome}");
        }
        let checker = Checker::new(&long, &[]).engine(engine);
        let message = checker.check_in(memory()).unwrap()["deadlock"].message();
        assert_eq!(message, Some("a state is longer than `max_state_bytes`"));
        assert!(checker.max_state_bytes(2251).check_in(memory()).unwrap()["deadlock"].trace.is_some());
    }
    let exact = Chain((0..4).map(|it| vec![Some(TwoBits(it))]).collect());
    assert!(Checker::new(&exact, &properties[..1]).deadlocks(false).check_in(memory()).unwrap().holds());
}

#[test]
fn actions_that_come_in_another_order_never_give_holds() {
    struct Shuffled(Cell<u8>);

    impl Machine for Shuffled {
        type State = u8;
        type Action = u8;

        fn initial_states(&self) -> impl IntoIterator<Item = u8> {
            [0]
        }

        fn actions(&self, &state: &u8, offer: &mut impl FnMut(u8)) {
            let first = self.0.replace(3 - self.0.get());
            [first, 3 - first].into_iter().filter(|_| state == 0).for_each(offer);
        }

        fn apply(&self, state: &mut u8, &action: &u8) {
            *state = action;
        }
    }

    let (machine, properties) = (Shuffled(Cell::new(1)), [Property::always("not two", |_, &it| it != 2)]);
    let report = Checker::new(&machine, &properties).deadlocks(false).check_in([0; 8000]).unwrap();
    assert_eq!(report["not two"].message(), Some("`actions` gave another list for the same state"));
}

/// `[] (one -> <> two)`
const FIXTURE: &[u8] = include_bytes!("../../fixtures/response.v1.ltl");

fn check_compiled(bytes: &[u8], states: &[u8]) -> Result<Verdict, Error> {
    let properties = [Property::compiled("it", bytes, &[("two", |_, &it| it == 2), ("one", |_, &it| it == 1)])];
    Ok(Checker::new(&Chain(states.to_vec()), &properties).check_in([0; 1 << 14])?["it"].verdict)
}

#[test]
fn a_stored_formula_still_loads_and_a_damaged_one_does_not() {
    assert_eq!(check_compiled(FIXTURE, &[1, 0, 2]), Ok(Verdict::Holds));
    assert_eq!(check_compiled(FIXTURE, &[2, 1, 0]), Ok(Verdict::Violated(Violation::Cycle)));
    for at in 0..FIXTURE.len() - 18 {
        for flip in [1, 2, 0x80, 0xFF] {
            let changed = forged(FIXTURE, |body| body[at] ^= flip);
            _ = check_compiled(&changed, &[2, 1, 0]);
            let damaged = [&FIXTURE[..18], &changed[18..]].concat();
            assert!(matches!(check_compiled(&damaged, &[0]), Err(Error::Compiled { .. })));
        }
    }
}

#[test]
fn a_check_that_makes_no_sense_does_not_start() {
    let refusal = |checker: Checker<Chain<u8>>| checker.check_in([]).unwrap_err().to_string();
    let one = Chain(vec![0]);
    assert_eq!(
        refusal(Checker::new(&one, &[Property::ltl("live", "<> redy", &[("ready", |_, _| true)])])),
        "live:1:4: there is no proposition `redy`; did you mean `ready`?"
    );
    assert_eq!(
        refusal(Checker::new(&one, &[Property::compiled("live", FIXTURE, &[("one", |_, _| true)])])),
        "each name in the formula of `live` needs exactly one predicate"
    );
    assert_eq!(refusal(Checker::new(&Chain(vec![]), &[])), "the machine has no initial state");
    let groups = [Fair::weak_each(257, |_, &it| Some(it))];
    assert_eq!(refusal(Checker::new(&one, &[]).fairness(&groups)), "there may be at most 256 fairness groups");
}
