//! The short cuts, and phrases, against the long way on plain instructions.

use alloc::collections::BTreeSet;
use alloc::{vec, vec::Vec};

use super::*;
use crate::lang::{NoIncludes, Source, SourceFile, promela};
use crate::model::bytecode::Instruction;
use crate::model::compile::compile;
use crate::model::dice::Dice;
use crate::model::generator::{Palette, promela_with};
use crate::model::phrases::unmarked;
use crate::model::program::Program;
use crate::model::reduce::{Demands, Tables};
use crate::system::TransitionSystem;

type Listing = (Vec<(Edge, Option<Vec<u8>>)>, Enumeration);
/// The targets and whether each is transient, their fuel, and whether each edge is one step.
type Targets = (Vec<(Vec<u8>, bool)>, u64, bool);

fn listing(list: impl FnOnce(&mut Visitor) -> Enumeration) -> Listing {
    let mut edges = Vec::new();
    let end = list(&mut |edge, target| {
        edges.push((*edge, target.map(<[u8]>::to_vec)));
        ControlFlow::Continue(())
    });
    (edges, end)
}

fn written_out(machine: &Machine, state: &[u8], scratch: &mut [u8], slack: usize) -> Option<Targets> {
    let bytes = &mut vec![0xA5; slack + machine.max_state_len()];
    let mut successors = Successors { bytes, list: TargetList::new(slack) };
    machine.successors(state, scratch, &mut successors).then_some(())?;
    let (Successors { bytes, list }, mut at) = (successors, 0);
    let targets = list.targets().iter().map(|target| {
        at += target.len as usize;
        (bytes[at - target.len as usize..at].to_vec(), target.is_transient)
    });
    Some((targets.collect(), list.fuel, list.is_stepwise))
}

fn plain_targets(machine: &Machine, (edges, end): &Listing, slack: usize) -> Option<Targets> {
    let (mut targets, mut fuel, mut used) = (Vec::new(), 0, 0);
    for (edge, target) in edges {
        let target = target.as_ref().filter(|_| edge.fault.is_none())?;
        targets.push((target.clone(), machine.is_transient(target)));
        (fuel, used) = (fuel + edge.fuel(target.len()), used + target.len());
    }
    let is_plain = *end == Enumeration::Complete && used <= slack && edges.len() < TargetList::CAPACITY;
    is_plain.then(|| (targets, fuel, edges.iter().all(|(edge, _)| edge.cost == 1)))
}

/// Returns how many states took the short cut.
fn compare(machine: &Machine, text: &str) -> usize {
    let code: Vec<_> = machine.program.code.iter().map(|&it| Instruction { op: unmarked(it.op), ..it }).collect();
    let plain = Machine { program: Program { code: &code, ..machine.program }, ..*machine };
    let mut scratches = [(); 3].map(|()| vec![0; machine.scratch_len()]);
    let [of_short, of_long, of_targets] = &mut scratches;
    let (mut open, mut seen, mut direct) = (vec![None::<Vec<u8>>], BTreeSet::new(), 0);
    while let Some(state) = open.pop().filter(|_| seen.len() < 300) {
        let state = state.as_deref();
        let short = listing(|visit| machine.edges(state, &mut Cursor::default(), of_short, visit));
        let long = listing(|visit| plain.observed_edges(state, &mut Cursor::default(), of_long, None, visit));
        assert_eq!(short, long, "{text}");
        if let Some(state) = state {
            let slack = if seen.len() % 4 == 0 { 2 * state.len() } else { 4096 };
            let targets = written_out(machine, state, of_targets, slack);
            assert_eq!(targets, plain_targets(machine, &long, slack), "{text}");
            direct += usize::from(machine.is_direct(state));
            if targets.is_none() {
                listing(|visit| machine.edges(Some(state), &mut Cursor::default(), of_targets, visit));
            }
        } else {
            of_targets.copy_from_slice(of_short);
        }
        open.extend(long.0.into_iter().map(|it| it.1).filter(|it| it.is_some() && seen.insert(it.clone())));
    }
    let marks = scratches.each_ref().map(|scratch| (machine.coverage(scratch), machine.met_divergence(scratch)));
    assert_eq!([marks[0], marks[2]], [marks[1]; 2], "{text}");
    direct
}

#[test]
fn the_short_cuts_give_the_same_edges() {
    let (mut plain, mut reduced, mut cramped) = (0, 0, 0);
    for seed in 0..600 {
        let text = promela_with(if seed % 2 == 0 { Palette::Common } else { Palette::Whole }, Dice::seeded(seed));
        let source = Source::promela(SourceFile::new("model.pml", &text));
        let Ok(compiled) = promela::compile(&source, &mut NoIncludes) else { continue };
        let bytecode = compile(&compiled.model).unwrap();
        let machine = Machine::new(bytecode.program());
        plain += compare(&machine, &text);
        if let Some(tables) = Tables::new(&compiled.model, &bytecode, &Demands::default()) {
            reduced += compare(&Machine { reduction: tables.reduction(), ..machine }, &text);
        }
        // With no room to start a process, edges are cut.
        if machine.within(0).capacity < machine.capacity {
            cramped += compare(&machine.within(0), &text);
        }
    }
    assert!(plain > 10_000 && reduced > 5_000 && cramped > 500, "only {plain}, {reduced} and {cramped} states");
}
