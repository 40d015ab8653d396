//! Reads a [`Guide`](crate::model::guide::Guide) in a state, and lists choices without taking them.

use super::Machine;
use super::execute::{Exit, Process};
use super::runner::{Runner, value};
use crate::model::guide::{Gauge, Leads, PackedGauge};
use crate::model::operators::BinaryOp;
use crate::system::{Aim, Edge, TransitionSystem};

/// The distance when no process has a lead.
const FAR: u32 = 1 << 8;
/// The most that one comparison adds.
const MAX_GAP: u32 = 1 << 16;

impl Machine<'_> {
    pub(super) fn list_choices(&self, state: &[u8], scratch: &mut [u8], visit: &mut dyn FnMut(&Edge)) {
        let mut runner = Runner::new(self, scratch);
        let (floor, mut pids) = self.schedule(&mut runner, state);
        runner.reduce(&mut pids);
        for pid in pids.rev() {
            let mut after = None;
            while (floor == 0 || runner.priority(pid) >= floor)
                && let Some(choice) = runner.next_choice(pid, after)
            {
                let statement = self.program.transitions[choice.mover().transition as usize].statement;
                let action = self.guide.actions.get(statement as usize).copied().unwrap_or(statement);
                visit(&Edge { actor: pid.into(), ..Edge::new(choice.bits(), action) });
                after = Some(choice);
            }
        }
    }

    pub(super) fn estimate(&self, state: &[u8], aim: Aim, scratch: &mut [u8]) -> u32 {
        match aim {
            Aim::Deadlock { .. } if self.ignored.deadlocks => 0,
            Aim::Deadlock { enabled_actors } => enabled_actors + self.nearest(self.guide.to_dead_ends, state, scratch),
            Aim::Fault if self.ignored.assertions => 0,
            Aim::Fault => self.nearest(self.guide.to_assertions, state, scratch),
            Aim::Proposition { index, truth } => match self.guide.propositions.get(index as usize) {
                Some(&gauge) => self.loaded(state, scratch).gap(gauge, truth, Process::NOBODY),
                None => (self.proposition(state, index, scratch) != Some(truth)).into(),
            },
        }
    }

    /// For a written claim at this location.
    pub(super) fn distance_to_acceptance(&self, at: u32, state: &[u8], scratch: &mut [u8]) -> u32 {
        let leads = self.guide.to_acceptance.get(at as usize);
        leads.map_or(FAR, |leads| self.loaded(state, scratch).follow(leads, Process::NOBODY, u32::MAX).min(MAX_GAP))
    }

    fn loaded<'r>(&'r self, state: &[u8], scratch: &'r mut [u8]) -> Runner<'r, 'static> {
        let mut runner = Runner::new(self, scratch);
        runner.load(state);
        runner
    }

    /// The distance of the process that is nearest.
    fn nearest(&self, leads: &[Leads], state: &[u8], scratch: &mut [u8]) -> u32 {
        if leads.is_empty() {
            return 0;
        }
        let (mut runner, mut least) = (self.loaded(state, scratch), u32::MAX);
        for (pid, (base, location)) in self.program.frames(state).enumerate() {
            least = runner.follow(&leads[location as usize], Process { pid: pid as u8, base }, least);
        }
        if least == u32::MAX { FAR } else { least }
    }
}

impl Runner<'_, '_> {
    /// The distance by the best of the leads, or `least` if that is less.
    #[inline]
    fn follow(&mut self, leads: &Leads, process: Process, mut least: u32) -> u32 {
        for lead in leads {
            if lead.steps < least {
                least = least.min(lead.steps + self.gap(lead.gauge, true, process));
            }
        }
        least
    }

    /// How far a gauge is from having this truth: 0 when it has, or when there is no such gauge.
    fn gap(&mut self, gauge: u32, truth: bool, process: Process) -> u32 {
        match (self.machine.guide.gauges.get(gauge as usize).map(PackedGauge::unpack), truth) {
            (None, _) => 0,
            (Some(Gauge::Not(operand)), _) => self.gap(operand, !truth, process),
            (Some(Gauge::All(parts)), true) | (Some(Gauge::Any(parts)), false) => {
                (parts.start..parts.end).fold(0, |sum, part| (sum + self.gap(part, truth, process)).min(MAX_GAP))
            }
            (Some(Gauge::All(parts) | Gauge::Any(parts)), _) => {
                (parts.start..parts.end).map(|part| self.gap(part, truth, process)).min().unwrap_or(0)
            }
            (Some(Gauge::Compare { code, operator, is_graded }), _) => {
                // An operand may fault here, since the operands that guard it are not looked at first.
                if self.run(code, process) != Exit::Passed {
                    return 1;
                }
                let gap = comparison_gap(operator, value(self.stack[0]), value(self.stack[1]), truth);
                gap.min(if is_graded { MAX_GAP } else { 1 })
            }
        }
    }
}

/// How far `left` must move for the comparison to have this truth.
fn comparison_gap(operator: BinaryOp, left: i32, right: i32, truth: bool) -> u32 {
    let has_truth = |left| (operator.apply(left, right) == Some(1)) == truth;
    match has_truth(left) {
        true => 0,
        false => left.abs_diff(right).saturating_add((!has_truth(right)).into()),
    }
}
