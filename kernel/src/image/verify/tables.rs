//! The tables that lead into the code: templates, transitions, propositions and estimates.

use super::{Checked, Verifier, require};
use crate::image::format::{Context, Role};
use crate::model::guide::{Gauge, Lead, Leads};
use crate::model::program::{Kind, MAX_WORK, NONE, Transition};

/// Guards may only read.
const READ: u16 = 0;
/// The compiler nests gauges less deeply than this, and the interpreter recurses on them.
const MAX_GAUGE_DEPTH: u32 = 10;
const MAX_LEAD_STEPS: u32 = 1 << 24;

impl Verifier<'_> {
    pub(super) fn control(&self) -> Checked {
        let (program, header) = (self.program, self.program.header);
        self.enter(header.setup, NONE, Context::WRITE | Context::SPAWN)?;
        let watches: &[u32] = if header.has_monitor { &header.monitor.watches } else { &[] };
        for guards in [watches, program.propositions] {
            guards.iter().try_for_each(|&guard| self.enter(guard, NONE, READ))?;
        }
        for ((index, template), &role) in (0..).zip(program.templates).zip(self.roles) {
            if role == Role::Process {
                self.enter(template.setup, index, Context::WRITE | Context::SPAWN)?;
            }
            if template.provided != NONE {
                self.enter(template.provided, index, READ)?;
            }
        }
        for location in program.locations {
            let transitions = program.transitions.get(location.transitions.range())?;
            self.spend(transitions.len())?;
            require(location.work <= MAX_WORK)?;
            transitions.iter().try_for_each(|transition| self.transition(transition, location.template))?;
        }
        Some(())
    }

    fn transition(&self, transition: &Transition, template: u32) -> Checked {
        let (role, kind) = (self.roles[template as usize], transition.kind);
        require(transition.statement < self.program.header.statements)?;
        self.addressed(transition.local, template, role == Role::Process)?.can_read(transition.offset, 1)?;
        let compares_events = role == Role::Monitor && matches!(kind, Kind::Offer | Kind::Accept);
        if transition.guard != NONE || kind == Kind::Guarded || compares_events {
            self.enter(transition.guard, template, READ)?;
        }
        if kind == Kind::Exit {
            return require(!transition.receives);
        }
        let rights = match role {
            Role::Process => Context::LOOP | Context::SPAWN,
            Role::Claim => Context::LOOP,
            Role::Monitor => 0,
        };
        self.enter(transition.effect, template, Context::WRITE | rights)
    }

    pub(super) fn estimates(&self) -> Checked {
        let guide = self.guide;
        self.leads(guide.to_assertions, true)?;
        self.leads(guide.to_dead_ends, true)?;
        self.leads(guide.to_acceptance, false)?;
        guide.propositions.iter().try_for_each(|&gauge| self.gauge(gauge, NONE, MAX_GAUGE_DEPTH))
    }

    fn leads(&self, table: &[Leads], are_of_processes: bool) -> Checked {
        require(table.is_empty() || table.len() == self.program.locations.len())?;
        for (leads, location) in table.iter().zip(self.program.locations) {
            for lead in leads.iter().filter(|lead| lead.steps != Lead::NOWHERE.steps) {
                require(lead.steps <= MAX_LEAD_STEPS)?;
                self.gauge(lead.gauge, if are_of_processes { location.template } else { NONE }, MAX_GAUGE_DEPTH)?;
            }
        }
        Some(())
    }

    fn gauge(&self, index: u32, template: u32, depth: u32) -> Checked {
        self.spend(1)?;
        let Some(gauge) = self.guide.gauges.get(index as usize) else { return require(index == NONE) };
        let depth = depth.checked_sub(1)?;
        match gauge.unpack() {
            Gauge::Not(operand) => self.gauge(operand, template, depth),
            Gauge::All(parts) | Gauge::Any(parts) => {
                (parts.start..parts.end).try_for_each(|part| self.gauge(part, template, depth))
            }
            Gauge::Compare { code, .. } => {
                require(self.program.header.stack_len >= 2)?;
                self.enter(code, template, READ)
            }
        }
    }
}
