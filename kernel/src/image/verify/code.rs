//! Each instruction, against the [`Context`] that the image claims for it and those of its successors.

use super::layout::MAX_STATE_LEN;
use super::{Checked, Verifier, require};
use crate::image::format::{Context, Role};
use crate::model::bytecode::{Instruction, Op};
use crate::model::program::{NONE, Program};

/// The most laps that one [`Op::Loop`] may count as.
const MAX_LOOP_LAPS: i32 = 1 << 15;

/// Where control goes after an instruction, and the words that are then on the stack.
pub(crate) struct Flow {
    pub depth: u16,
    pub falls_through: bool,
    pub jumps: bool,
}

impl Flow {
    /// `None` if it would pop more than there is, or names a row that there is not.
    pub fn of(program: &Program, instruction: &Instruction, depth: u16) -> Option<Self> {
        use Op::*;
        let Instruction { op, value, target, .. } = *instruction;
        let pops = match op {
            LoadRemote | NextIndex | WithPopped | StoreElement | SetPriority => 1,
            Print | Send => target,
            Find | Take => program.patterns.get(value as usize)?.popped,
            Spawn => program.templates.get(value as usize)?.parameters.range().len() as u32,
            _ => 0,
        };
        let branches = matches!(op, Jump | JumpIfInside | JumpIfOutside | JumpIfByteInside | JumpUnlessWithByte);
        Some(Self {
            depth: depth.checked_sub(pops.try_into().ok()?)?.checked_add((op == Push).into())?,
            falls_through: !matches!(op, Block | Pass | Finish | Stuck | Jump),
            jumps: branches || matches!(op, CanSend | HasMessage | Find | Take | FrameOf),
        })
    }
}

/// These need no context, so any code may share them.
pub(crate) fn is_harmless_end(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Block | Op::Pass | Op::Stuck)
}

/// Whether all that the instruction at the address counts on is `given`.
#[inline(never)]
pub(super) fn can_enter(code: &[Instruction], contexts: &[Context], address: u32, given: Context) -> bool {
    let (Some(instruction), Some(own)) = (code.get(address as usize), contexts.get(address as usize)) else {
        return false;
    };
    is_harmless_end(instruction)
        || (own.depth == given.depth
            && own.rights != 0
            && own.rights & !given.rights == 0
            && (own.template == given.template || own.template == Context::ANYONE))
}

impl Verifier<'_> {
    pub(super) fn code(&self, contexts: &[Context]) -> Checked {
        let code = self.program.code;
        require(contexts.len() == code.len())?;
        let op_before = |address: u32| code.get((address as usize).wrapping_sub(1)).map(|it| it.op);
        for ((address, instruction), &context) in (0..).zip(code).zip(contexts) {
            #[cfg(feature = "alloc")]
            require(crate::model::phrases::unmarked(instruction.op) == instruction.op)?;
            if context.rights == 0 || is_harmless_end(instruction) {
                continue;
            }
            let flow = Flow::of(self.program, instruction, context.depth)?;
            require(u32::from(flow.depth) <= self.program.header.stack_len)?;
            self.operands(instruction, context, flow.depth)?;
            let (after, target) = (Context { depth: flow.depth, ..context }, instruction.target);
            require(!flow.falls_through || can_enter(code, contexts, address + 1, after))?;
            if flow.jumps {
                require(can_enter(code, contexts, target, after))?;
                // Only the jump that follows a count of laps goes back, and nothing jumps past that count.
                let may_go_back = op_before(address) == Some(Op::Loop) || is_harmless_end(&code[target as usize]);
                require((target > address || may_go_back) && op_before(target) != Some(Op::Loop))?;
            }
        }
        Some(())
    }

    /// `depth` is that of the stack once the instruction has popped its operands.
    fn operands(&self, instruction: &Instruction, context: Context, depth: u16) -> Checked {
        use Op::*;
        let (program, header) = (self.program, self.program.header);
        let Instruction { op, width, local, offset, value, target, .. } = *instruction;
        let template = if context.template == Context::ANYONE { NONE } else { context.template.into() };
        let may = |right| context.rights & right != 0;
        let writes = matches!(op, SetByte | StoreByte | Store | StoreElement | Fill | Send | Take | SetPriority);
        require(!writes || may(Context::WRITE))?;

        let len = match op {
            LoadByte | WithByte | JumpIfByteInside | JumpUnlessWithByte | SetByte | StoreByte => 1,
            Load | Store => width.len() as u32,
            LoadByteElement => target,
            LoadElement | LoadRemote | StoreElement | Fill => target.max(1).checked_mul(width.len() as u32)?,
            _ => 0,
        };
        if op == LoadRemote {
            return require(offset <= MAX_STATE_LEN && len <= MAX_STATE_LEN);
        }
        let region = self.addressed(local, template, may(Context::USE_FRAME))?;
        if len > 0 {
            return if writes { self.can_write(&region, offset, len) } else { region.can_read(offset, len) };
        }

        let stays_in_template = || program.locations.get(target as usize).is_some_and(|it| it.template == template);
        require(
            match op {
                Finish => stays_in_template(),
                Loop => {
                    let is_counted = (1..MAX_LOOP_LAPS).contains(&value) && header.has_looping_sequences;
                    may(Context::LOOP) && is_counted && stays_in_template()
                }
                Mark => (value as u32) < header.statements,
                Field => (value as u32) < header.message_len,
                // After a rendezvous the sender goes on with an empty stack.
                Send => depth == 0,
                Find | Take => self.pattern(value).is_some(),
                Enabled => u32::from(depth) + header.message_len <= header.stack_len,
                Spawn => may(Context::SPAWN) && self.roles[value as usize] == Role::Process,
                _ => true,
            } && (local == 0 || op == CheckIndex),
        )
    }

    fn pattern(&self, index: i32) -> Checked {
        let pattern = &self.program.patterns[index as usize];
        let tests = self.program.field_tests.get(pattern.tests.range())?;
        self.spend(tests.len())?;
        let mut field = 0;
        for test in tests {
            require(test.field >= field && (!test.is_popped || (test.value as u32) < pattern.popped))?;
            field = test.field;
        }
        Some(())
    }
}
