//! Runs the relation and the interpreter side by side.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::{format, string::String, vec, vec::Vec};
use core::ops::ControlFlow;

use super::*;
use crate::lang::{NoIncludes, Source, SourceFile, promela};
use crate::logic::{Op, Valuation};
use crate::memory::Job;
use crate::model::compile::compile;
use crate::model::generator;
use crate::model::machine::{Choice, Machine, Move};
use crate::system::{Cursor, TransitionSystem};

fn read(text: &str) -> Model {
    promela::compile(&Source::promela(SourceFile::new("model.pml", text)), &mut NoIncludes).unwrap().model
}

fn encoded(model: &Model, budget: &Budget) -> Fallible<Result<Encoded, Unsupported>> {
    Job::new(budget, encode(model, budget))?.finish()
}

/// The edges of a state, each as its turn, length and fault, with its target.
fn edges(machine: &Machine, state: Option<&[u8]>, scratch: &mut [u8]) -> BTreeMap<String, Option<Vec<u8>>> {
    let (mut found, program) = (BTreeMap::new(), machine.program);
    machine.edges(state, &mut Cursor::default(), scratch, &mut |edge, target| {
        let pick = |Move { pid, transition }| {
            let location = state.and_then(|state| program.frames(state).nth(pid.into())).map_or(0, |frame| frame.1);
            Pick { pid, option: transition.wrapping_sub(program.locations[location as usize].transitions.start) }
        };
        let turn = Turn { mover: pick(Choice(edge.choice).mover()), receiver: Choice(edge.choice).partner().map(pick) };
        let label = format!("{turn:?} {} {:?} {}", edge.cost, edge.fault.map(|it| it.violation), target.is_some());
        found.insert(label, target.map(<[u8]>::to_vec));
        ControlFlow::Continue(())
    });
    found
}

/// The same of the relation.
fn steps(encoded: &mut Encoded, values: &mut Valuation, state: &[Term]) -> Fallible<BTreeMap<String, Vec<Term>>> {
    let (mut found, terms) = (BTreeMap::new(), &mut encoded.relation.terms);
    for (rule, turn) in encoded.relation.rules.iter().zip(&encoded.turns) {
        let (is_enabled, mut next) = (values.holds(terms, rule.guard)?, state.to_vec());
        let fault = rule.faults.iter().find(|it| values.holds(terms, it.condition).unwrap()).map(|it| it.violation);
        if is_enabled || fault.is_some() {
            for &(variable, value) in &rule.updates {
                next[variable as usize] = values.value(terms, value)?;
            }
            assert!(found.insert(format!("{turn:?} {} {fault:?} {is_enabled}", rule.steps), next).is_none());
        }
    }
    Ok(found)
}

fn initial_state(relation: &Relation) -> Fallible<Vec<Term>> {
    let (terms, mut state) = (&relation.terms, vec![Term::FALSE; relation.variables.len()]);
    for &part in &terms.conjuncts(relation.initial)? {
        let [symbol, value] = terms.parts(part);
        assert!(terms.op(part) == Op::Equal && terms.is_value(value));
        state[relation.variables.iter().position(|variable| variable.symbol == symbol).unwrap()] = value;
    }
    Ok(state)
}

/// Compares up to `most` states, near and far, and returns how many it did.
fn compare(model: &Model, most: usize) -> Result<usize, Unsupported> {
    let (budget, bytecode) = (&Budget::new(1 << 28), compile(model).unwrap());
    let mut encoded = encoded(model, budget).unwrap()?;
    let machine = &Machine { fuses: false, ..Machine::new(bytecode.program()) };
    let scratch = &mut vec![0; machine.scratch_len()];
    let first = edges(machine, None, scratch).pop_first().unwrap().1.unwrap();
    let mut open = VecDeque::from([(first, initial_state(&encoded.relation).unwrap())]);
    let (mut images, mut sources) = (BTreeMap::new(), BTreeMap::new());
    while let Some((bytes, state)) = if images.len() % 64 < 16 { open.pop_front() } else { open.pop_back() } {
        assert_eq!(*sources.entry(state.clone()).or_insert(bytes.clone()), bytes);
        if let Some(known) = images.insert(bytes.clone(), state.clone()) {
            assert!(known == state || model.variables.iter().any(|variable| variable.transient));
            continue;
        }
        let (values, relation) = (&mut Valuation::new(budget), &mut encoded.relation);
        let mut shown = String::new();
        for (variable, &value) in relation.variables.iter().zip(&state) {
            values.bind(&relation.terms, variable.symbol, value).unwrap();
            let number = relation.terms.number_of(value).cloned().or(relation.terms.word_of(value).map(Into::into));
            shown += &format!("{} = {}, ", variable.name, number.unwrap());
        }
        let expected = edges(machine, Some(&bytes), scratch);
        let mut holds = |formula| values.holds(&mut relation.terms, formula).unwrap();
        assert_eq!(holds(relation.deadlock), expected.is_empty() && !machine.rests_validly(&bytes), "{shown}");
        assert_eq!(holds(relation.observable), !machine.is_transient(&bytes), "{shown}");
        for (index, proposition) in (0..).zip(&relation.propositions).filter(|_| !machine.is_transient(&bytes)) {
            let truth = (!holds(proposition.undefined)).then(|| holds(proposition.holds));
            assert_eq!(truth, machine.proposition(&bytes, index, scratch), "{shown}");
        }
        let found = steps(&mut encoded, values, &state).unwrap();
        assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(expected.keys()), "{shown}");
        open.extend(expected.into_values().zip(found.into_values()).filter_map(|(bytes, next)| Some((bytes?, next))));
        if images.len() == most {
            break;
        }
    }
    Ok(images.len())
}

#[test]
fn the_examples_step_as_in_the_interpreter() {
    for text in [
        include_str!("../../../../../examples/alternating_bit.pml"),
        include_str!("../../../../../examples/elevator.pml"),
        include_str!("../../../../../examples/leader_election.pml"),
        include_str!("../../../../../examples/peterson.pml"),
        include_str!("../../../../../examples/philosophers.pml"),
        include_str!("../../../../../examples/telephone.pml"),
    ] {
        assert!(compare(&read(text), 300).unwrap() > 20);
    }
}

#[test]
fn random_models_step_as_in_the_interpreter() {
    let compared = (0..200).filter_map(|seed| compare(&read(&generator::random_promela(seed)), 100).ok());
    assert!(compared.sum::<usize>() > 8000);
}

#[test]
fn corners_step_as_in_the_interpreter() {
    for text in [
        // Numbers are used again, by other templates too.
        "byte n; proctype a(byte k) { n = n + k + _pid } proctype b() { byte m = _nr_pr; n = n * m }
         active proctype c() { byte seen = _nr_pr; seen++ } init { run a(1); run b(); n = run a(n); assert(n == 4) }",
        "proctype w(chan back) { chan own = [1] of { short }; back!own; own?_ }
         init { chan c = [2] of { chan }; chan d; run w(c); run w(c); c?d; d!-1; d!70000; c?d; len(d) == 0 }",
        "proctype w(byte k) { k++ } init { do :: _nr_pr < 3 -> run w(_nr_pr) od }",
        // Wrapping, truncation and faults.
        "short s = 32766; int i = -2147483647; unsigned u : 3 = 6; bit b; bool f[2];
         active proctype p() { do :: s++ :: i = i * 3 >> u :: u = ~u - s :: b = u :: f[b] = u :: s = i / (u - 2) % s
         :: printf(\"%d\", f[u]) :: (u < 2 -> f[u] : 1 / b) :: i = -i << s od }",
        "typedef row { byte cell[2] = 1 }; row grid[2]; byte i, j;
         active [2] proctype p() { do :: i = (i + 1) % 3 :: j = 1 - j :: grid[i].cell[j] = grid[j].cell[i] + _pid & 1 od }",
        // Odd transfers.
        "chan q = [3] of { byte, bit }; byte i, a[2];
         active proctype p() { do :: q!!2,1 :: q!!1,3 :: q!i,0 :: q?i,a[i] :: q??1,eval(a[i]) :: q?<i> :: q!1 :: q?i
         :: q??[2,_] -> i = 0 :: q?1,1,1 :: full(q) -> i = len(q) od }",
        "chan r[2] = [0] of { byte }; chan b = [1] of { byte }; chan any; byte x;
         active proctype s() { do :: atomic { x < 3 -> r[x]!x; x++ } :: any = r[1] :: any = b :: any!2 / x :: else od }
         active [2] proctype t() provided (x != 2 || _pid == 1) { do :: atomic { r[0]?x; r[1]!1 } :: any?1
         :: d_step { if :: b?x :: r[1]?x :: x == 2 fi; x = 3 - x } :: r[0]?[1] :: d_step { x == 3; r[0]!0 } od }",
        "chan r = [0] of { bit }; byte x;
         active proctype s() { { do :: x < 2 -> x++ :: r!1 od } unless { if :: x == 2 :: r!0 fi }; timeout -> x = timeout }
         active proctype t() { r?1; { r?_; r?1; r?_ } unless { r?0 -> x = _last }; end: x == 9 }",
        "chan r = [0] of { bit }; byte a[2], i;
         active proctype s() { do :: r!i :: i = (i + 1) % 3 :: a[0] = 1 - a[0] od }
         active proctype t() provided (a[i] == 0) { do :: r?0 od }",
        // Sequences.
        "byte a[4], x, i; active [2] proctype p() { do
         :: d_step { for (i : 0 .. 3) { if :: a[i] > x -> a[i]-- :: a[i] == 0 -> a[i] = i :: else fi } }
         :: d_step { x < 5; x++; assert(a[x] != 2); x != 3; a[0] = 1 / (x - 1) }
         :: atomic { d_step { if :: x > 1 -> x = 0 :: a[x] == 1 fi }; a[1] == 0; x++ }
         :: d_step { else -> skip } od }",
        "byte x; active [2] proctype p() { byte m[2]; progress: m[x] = 1; here: x = x + 2 * _pid }
         ltl f { [] (p[x]@here || p[1]:m[x] || np_ || pc_value(x) == 2 || p@here || timeout) }",
    ] {
        assert!(compare(&read(text), 1500).unwrap() > 5, "{text}");
    }
}

#[test]
fn what_cannot_be_encoded_is_named_with_its_line() {
    for (text, expected) in [
        ("proctype p() { false }\ninit { do :: run p() od }", "no bound on the number of processes"),
        ("proctype p() { skip }\nactive [2] proctype q() { run p() }", "more than one process"),
        ("byte n; init { n++;\nd_step { do :: n > 0 -> n-- :: else -> break od } }", "`d_step` with a loop"),
        ("init { skip;\nenabled(1) }", "`enabled`"),
        ("proctype p() { skip }\ninit { run p() priority 2 }", "priority"),
        ("chan c = [1] of { bit }; init { c!1 }\ntrace { c!1 }", "trace assertion"),
        ("byte zero;\nbyte x = 1 / zero; init { skip }", "initial value"),
    ] {
        let Unsupported { construct, origin } = compare(&read(text), 1).unwrap_err();
        assert!(construct.contains(expected) && origin.line == 2, "{construct} at {origin:?}");
    }
}

#[test]
fn a_small_budget_is_a_clean_refusal() {
    let model = read(include_str!("../../../../../examples/leader_election.pml"));
    for kibibytes in [4, 8, 12, 16] {
        let budget = &Budget::new(kibibytes << 10);
        assert_eq!((encoded(&model, budget).err(), budget.used()), (Some(GiveUp::Memory), 0));
    }
}
