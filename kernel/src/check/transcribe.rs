//! Spells out a search's edges, in which atomic runs and safe steps are fused, as the turns of a trail.

use alloc::{vec, vec::Vec};

use xxhash_rust::xxh3::xxh3_64;

use super::Model;
use super::stepper::{Stepper, observe_edge};
use super::trail::Run;
use crate::model::machine::{Choice, Event, Machine};
use crate::system::{Cursor, Label, TransitionSystem};

/// `None` if the choices are not a run of `searched`. A claim's own moves are dropped.
pub(super) fn transcribe(model: &Model, searched: Machine, choices: &[u64], cycle_start: Option<usize>) -> Option<Run> {
    let mut stepper = Stepper::new(model);
    let (mut state, mut scratch) = (stepper.state.clone(), vec![0; searched.scratch_len()]);
    let mut run = Run::default();
    let mut hashes = vec![xxh3_64(&state)];
    let (mut owed, mut done) = (0, 0);
    // Only after a lap are the variables that a reduction zeroes as the cycle leaves them.
    let first_lap = cycle_start.filter(|_| !searched.reduction.clears.is_empty()).map_or(&[][..], |at| &choices[at..]);
    let cycle_start = cycle_start.map(|start| start + first_lap.len());
    for (position, &choice) in choices.iter().chain(first_lap).enumerate().skip(1) {
        if cycle_start == Some(position) {
            run.cycle_start = Some(run.turns.len() as u64);
        }
        if choice >= Label::CLAIM_ALONE {
            continue;
        }
        // The stepper runs a sequence to its end in one turn, so an edge that resumes one starts no turn.
        let mut known = Vec::from_iter((!searched.is_suspended(&state)).then_some((owed, Choice(choice))));
        let (mut followed, mut cursor) = (None, Cursor::wanting(choice));
        let observer = &mut |event: Event| {
            if let Event::Merged { after, choice } = event {
                known.push((owed + u64::from(after), choice));
            }
        };
        observe_edge(&searched, Some(&state), &mut cursor, &mut scratch, observer, &mut |edge, target| {
            followed = Some((edge.cost, target.unwrap_or_default().to_vec()));
        });
        let (cost, target) = followed?;
        (owed, state) = (owed + u64::from(cost), target);
        let mut known = known.into_iter().peekable();
        while done < owed {
            // Every other step is the only one that an atomic run can take.
            let choice = known.next_if(|&(at, _)| at == done).map(|(_, choice)| choice);
            let choice = choice.or_else(|| stepper.choices().first().copied())?;
            let turn = stepper.turn_of(choice).filter(|_| stepper.take(choice))?;
            done += turn.steps();
            run.turns.push(turn);
            if cycle_start.is_some() {
                stepper.finish_turn();
                hashes.push(xxh3_64(&stepper.state));
            }
        }
    }
    tighten(&mut run, &hashes);
    Some(run)
}

/// A product may go round the system's cycle more than once, and enter it late, while its claim catches up.
///
/// `hashes` are those of the states along the run. Replay checks the result, so nothing rests on them.
pub(super) fn tighten(run: &mut Run, hashes: &[u64]) {
    let Some(mut start) = run.cycle_start.map(|start| start as usize) else { return };
    let cycle: &[_] = &run.turns[start..];
    let repeats = |&period: &usize| {
        cycle.len().is_multiple_of(period)
            && hashes[start + period] == hashes[start]
            && cycle[period..] == cycle[..cycle.len() - period]
    };
    let Some(period) = (1..=cycle.len()).find(repeats) else { return };
    while start > 0
        && run.turns[start - 1] == run.turns[start + period - 1]
        && hashes[start - 1] == hashes[start + period - 1]
    {
        start -= 1;
    }
    run.turns.truncate(start + period);
    run.cycle_start = Some(start as u64);
}
