//! Proves the same three properties with one checker, on one thread, and prints the number of states.
//! `scripts/bench-typed` times it.

mod protocol;

use std::process::ExitCode;

use gimlet_kernel::typed::{self, pack};
use protocol::{Action, Decision, Manager, State};
use stateright::{Checker, Model};

struct Commit<const N: usize>;

pack! {
    enum Manager { Working, Prepared, Committed, Aborted }
    enum Decision { Open, Commit, Abort }
    impl[const N: usize] struct State<N> { managers, decision, sent, counted }
}

impl<const N: usize> typed::Machine for Commit<N> {
    type State = State<N>;
    type Action = Action;

    fn initial_states(&self) -> impl IntoIterator<Item = State<N>> {
        [State::INITIAL]
    }

    fn actions(&self, state: &State<N>, offer: &mut impl FnMut(Action)) {
        state.actions(offer);
    }

    fn apply(&self, state: &mut State<N>, action: &Action) {
        state.apply(*action);
    }
}

impl<const N: usize> Model for Commit<N> {
    type State = State<N>;
    type Action = Action;

    fn init_states(&self) -> Vec<State<N>> {
        vec![State::INITIAL]
    }

    fn actions(&self, state: &State<N>, actions: &mut Vec<Action>) {
        state.actions(|action| actions.push(action));
    }

    fn next_state(&self, state: &State<N>, action: Action) -> Option<State<N>> {
        let mut next = state.clone();
        next.apply(action);
        Some(next)
    }

    fn properties(&self) -> Vec<stateright::Property<Self>> {
        vec![
            stateright::Property::<Self>::always("consistent", |_, state| state.is_consistent()),
            stateright::Property::<Self>::sometimes("commits", |_, state| state.all_are(Manager::Committed)),
            stateright::Property::<Self>::sometimes("aborts", |_, state| state.all_are(Manager::Aborted)),
        ]
    }
}

fn by_gimlet<const N: usize>() -> u64 {
    let properties: [typed::Property<Commit<N>>; _] = [
        typed::Property::always("consistent", |_, state| state.is_consistent()),
        typed::Property::sometimes("commits", |_, state| state.all_are(Manager::Committed)),
        typed::Property::sometimes("aborts", |_, state| state.all_are(Manager::Aborted)),
    ];
    let report = typed::Checker::new(&Commit, &properties).check_in(vec![0; 1 << 30]).expect("the check starts");
    assert!(report.holds(), "{report}");
    report["consistent"].statistics.states
}

fn by_stateright<const N: usize>(checker: impl Checker<Commit<N>>) -> u64 {
    let checker = checker.join();
    checker.assert_properties();
    checker.unique_state_count() as u64
}

fn states<const N: usize>(checker: &str) -> Option<u64> {
    match checker {
        "gimlet" => Some(by_gimlet::<N>()),
        "stateright-bfs" => Some(by_stateright(Commit::<N>.checker().threads(1).spawn_bfs())),
        "stateright-dfs" => Some(by_stateright(Commit::<N>.checker().threads(1).spawn_dfs())),
        _ => None,
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let states = match &arguments[..] {
        [checker, managers] if managers == "7" => states::<7>(checker),
        [checker, managers] if managers == "8" => states::<8>(checker),
        [checker, managers] if managers == "9" => states::<9>(checker),
        _ => None,
    };
    let Some(states) = states else {
        eprintln!("usage: two-phase (gimlet | stateright-bfs | stateright-dfs) (7 | 8 | 9)");
        return ExitCode::from(2);
    };
    println!("{states}");
    ExitCode::SUCCESS
}
