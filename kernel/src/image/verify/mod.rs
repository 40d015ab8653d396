//! Proves that the interpreter can run an image's tables, in no memory and in time proportional to their size.
//!
//! The argument is an invariant of states: the header counts the frames, each frame is at a location of a process, no
//! channel holds more than it can, and the monitor is at one of its own locations. Code can write only outside those
//! bytes, and moves a process only within its template. All its addresses lie in the globals or its own frame, its
//! stack stays within bounds, and each of its loops counts laps. What depends on the state, the interpreter checks.

mod claims;
pub(crate) mod code;
mod layout;
mod tables;

use core::cell::Cell;

use super::LoadError;
use super::format::{Context, Role, Sections, Tag};
use super::property::Claims;
use crate::model::guide::Guide;
use crate::model::program::{NONE, Program};

/// The rows that may be looked at for each byte of an image. Tables may refer to one another many times over.
const WORK_PER_BYTE: usize = 256;

/// The tables of a model made of processes.
#[derive(Clone, Copy)]
pub(crate) struct Processes<'a> {
    pub program: Program<'a>,
    pub guide: Guide<'a>,
    /// For each template.
    pub roles: &'a [Role],
}

impl<'a> Processes<'a> {
    pub fn read(sections: &Sections<'a>) -> Option<Self> {
        let [header] = sections.rows(Tag::Header)? else { return None };
        let program = Program {
            header,
            code: sections.rows(Tag::Code)?,
            locations: sections.rows(Tag::Locations)?,
            transitions: sections.rows(Tag::Transitions)?,
            templates: sections.rows(Tag::Templates)?,
            channels: sections.rows(Tag::Channels)?,
            cells: sections.rows(Tag::Cells)?,
            patterns: sections.rows(Tag::Patterns)?,
            field_tests: sections.rows(Tag::FieldTests)?,
            propositions: sections.rows(Tag::Propositions)?,
            blame: sections.rows(Tag::Blame)?,
        };
        let guide = Guide {
            actions: sections.rows(Tag::Actions)?,
            to_assertions: sections.rows(Tag::ToAssertions)?,
            to_dead_ends: sections.rows(Tag::ToDeadEnds)?,
            to_acceptance: sections.rows(Tag::ToAcceptance)?,
            gauges: sections.rows(Tag::Gauges)?,
            propositions: sections.rows(Tag::PropositionGauges)?,
        };
        Some(Self { program, guide, roles: sections.rows(Tag::Roles)? })
    }
}

/// `None` when something is wrong.
type Checked = Option<()>;

fn require(condition: bool) -> Checked {
    condition.then_some(())
}

/// Judges an address at which the interpreter starts, given what holds there.
pub(crate) type Entry<'e> = dyn Fn(u32, Context) -> bool + 'e;

pub(crate) struct Verifier<'v> {
    program: &'v Program<'v>,
    guide: &'v Guide<'v>,
    roles: &'v [Role],
    entry: &'v Entry<'v>,
    work_left: Cell<usize>,
}

pub(super) fn verify(
    processes: &Processes,
    claims: &Claims,
    contexts: &[Context],
    has_rules: bool,
    len: usize,
) -> Result<(), LoadError> {
    let entry = |address, given| code::can_enter(processes.program.code, contexts, address, given);
    let verifier = Verifier::new(processes, &entry, len.saturating_mul(WORK_PER_BYTE));
    verifier.tables()?;
    verifier.code(contexts).ok_or(LoadError::Invalid("its code"))?;
    verifier.claims(claims, has_rules).ok_or(LoadError::Invalid("its properties"))
}

impl<'v> Verifier<'v> {
    pub fn new(processes: &'v Processes<'v>, entry: &'v Entry<'v>, work: usize) -> Self {
        let Processes { program, guide, roles } = processes;
        Self { program, guide, roles, entry, work_left: Cell::new(work) }
    }

    /// Checks all but the code and the claims, and shows `entry` every way into the code. Each part relies on those
    /// before it.
    pub fn tables(&self) -> Result<(), LoadError> {
        self.header().ok_or(LoadError::Invalid("its header"))?;
        self.layout().ok_or(LoadError::Invalid("its variables and channels"))?;
        self.control().ok_or(LoadError::Invalid("its locations and transitions"))?;
        self.estimates().ok_or(LoadError::Invalid("its estimates"))
    }

    fn spend(&self, rows: usize) -> Checked {
        self.work_left.set(self.work_left.get().checked_sub(rows)?);
        Some(())
    }

    /// Code that starts at the address runs for the template, or with [`NONE`] for nobody, and may do this much.
    #[inline(never)]
    fn enter(&self, address: u32, template: u32, rights: u16) -> Checked {
        let has_frame = self.roles.get(template as usize) == Some(&Role::Process);
        let rights = rights | Context::RUN | if has_frame { Context::USE_FRAME } else { 0 };
        let template = if template == NONE { Context::ANYONE } else { template as u16 };
        require((self.entry)(address, Context { depth: 0, template, rights }))
    }

    fn role_at(&self, location: u32) -> Option<Role> {
        self.roles.get(self.program.locations.get(location as usize)?.template as usize).copied()
    }
}
