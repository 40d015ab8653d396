//! What a process at each location may yet do to channels. From that, a state shows who has an end of one to itself,
//! whether or not the author says so.

use alloc::{vec, vec::Vec};

use super::exposure::Exposure;
use super::sharing::Sharing;
use super::sources::{Sources, possible_channels};
use super::survey::{Handling, Survey, Touch};
use crate::model::ir;
use crate::model::program::NONE;
use crate::model::reduction::{Role, Use};

/// For each location.
pub(super) fn futures(survey: &Survey, sharing: &Sharing, exposure: &Exposure, sources: &mut Sources) -> Vec<Vec<Use>> {
    let mut use_of = |touch: Touch, is_exposed: bool| {
        let Touch::Channel(channel, handling) = touch else { return None };
        let known = sources.of(survey, sharing, channel);
        let [hinders_sends, hinders_receives] = match handling {
            Handling::Send | Handling::AwaitRoom => [true, is_exposed],
            Handling::Receive | Handling::Search | Handling::AwaitMessage => [is_exposed, true],
            Handling::TestRoom | Handling::TestMessage | Handling::Other => [true; 2],
        };
        // A quick test can stop an operation on a constant channel before the interpreter sees it.
        let is_transfer = matches!(handling, Handling::Send | Handling::Receive | Handling::Search);
        let is_audited = is_transfer && !is_exposed && !known.is_constant;
        let role = Role { hinders_sends, hinders_receives, is_audited, is_unborn: false };
        let source = if known.is_fixed && !known.is_constant { known.source } else { NONE };
        Some(Use { channels: possible_channels(survey, channel), source, role })
    };

    let count = survey.model.locations.len();
    let (mut futures, mut parents) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for (step, &is_exposed) in survey.steps.iter().zip(&exposure.is_exposed) {
        for touch in step.touches().filter(|_| survey.role(step.from) == ir::Role::Process) {
            use_of(touch, is_exposed).inspect(|&found| _ = add(&mut futures[step.from], found));
            if let Touch::Spawn(template) = touch {
                parents[survey.model.templates[template as usize].entry.index()].push(step.from);
                for found in survey.births[template as usize].iter().filter_map(|&touch| use_of(touch, true)) {
                    add(&mut futures[step.from], unborn(found));
                }
            }
        }
    }
    let mut open: Vec<usize> = (0..count).collect();
    while let Some(location) = open.pop() {
        let future = futures[location].clone();
        let before = survey.arrivals[location].iter().map(|&step| (survey.steps[step].from, false));
        for (earlier, is_parent) in before.chain(parents[location].iter().map(|&parent| (parent, true))) {
            let mut has_grown = false;
            for &later in &future {
                has_grown |= add(&mut futures[earlier], if is_parent { unborn(later) } else { later });
            }
            open.extend(has_grown.then_some(earlier));
        }
    }
    futures
}

fn unborn(found: Use) -> Use {
    Use { source: NONE, role: Role { is_unborn: true, ..found.role }, ..found }
}

/// Beyond this many uses, a process's channels are no longer told by their sources.
const MAX_USES: usize = 48;

/// Whether that is news.
fn add(future: &mut Vec<Use>, mut new: Use) -> bool {
    // Uses of one known channel are one use, whose role is the union of theirs.
    let is_akin = |known: &Use, new: Use| match new.source {
        NONE => (known.source, known.role) == (NONE, new.role),
        source => (known.source, known.role.is_audited) == (source, new.role.is_audited),
    };
    if future.len() >= MAX_USES && !future.iter().any(|known| is_akin(known, new)) {
        new.source = NONE;
    }
    match future.iter_mut().find(|known| is_akin(known, new)) {
        Some(known) => {
            let before = *known;
            known.channels |= new.channels;
            known.role.hinders_sends |= new.role.hinders_sends;
            known.role.hinders_receives |= new.role.hinders_receives;
            *known != before
        }
        None => {
            future.push(new);
            true
        }
    }
}
