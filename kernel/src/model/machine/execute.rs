//! The instruction loop.

use super::event::{CAN_OBSERVE, Error, Event, Failure};
use super::runner::{Blame, Runner, value, word};
use crate::model::bytecode::{IN_SEQUENCE, Instruction, Op, SORTED, Width};
use crate::model::phrases::with_phrases;
use crate::model::program::MAX_NESTING;
use crate::model::reduction::Direction;

/// The laps after which a sequence is suspended, so that one edge is bounded work.
pub(super) const MAX_LAPS: u32 = 1024;

/// How a piece of code ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exit {
    Blocked,
    Passed,
    /// See [`Runner::blame`].
    Faulted,
    /// The guard is that of a send on a rendezvous channel.
    NeedsPartner,
    /// The message is on offer. The sender's code goes on at this address.
    Offered(u32),
    Released(u32),
    Held(u32),
    /// A sequence stopped at this location inside it.
    Suspended(u32),
}

impl Exit {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn of_finish(finish: &Instruction) -> Self {
        if finish.value == 0 { Self::Released(finish.target) } else { Self::Held(finish.target) }
    }
}

/// The process on whose behalf code runs. Claims and monitors have no frame, and use [`Process::NOBODY`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Process {
    pub pid: u8,
    pub base: usize,
}

impl Process {
    pub const NOBODY: Self = Self { pid: 0, base: 0 };
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn checked(index: i32, len: u32) -> Result<usize, Error> {
    if (index as u32) < len { Ok(index as usize) } else { Err(Error::Index { index, len }) }
}

impl Runner<'_, '_> {
    #[cfg_attr(built_small, optimize(speed))]
    pub fn run(&mut self, address: u32, process: Process) -> Exit {
        let mut next = address as usize;
        match self.interpret(&mut next, process) {
            Ok(exit) => exit,
            Err(error) => self.fault(error, self.program.statement_at(next - 1)),
        }
    }

    #[cold]
    pub fn fault(&mut self, error: Error, statement: u32) -> Exit {
        self.blame = Blame { error, statement };
        Exit::Faulted
    }

    /// Lets `inner` run code without disturbing the `top` words that the caller has on the stack.
    pub fn nested<T>(&mut self, top: usize, inner: impl FnOnce(&mut Self) -> T) -> Result<T, Error> {
        if self.nesting + 1 == MAX_NESTING {
            return Err(Error::NestedTooDeeply);
        }
        let outer = core::mem::replace(&mut self.stack_base, top);
        self.nesting += 1;
        let result = inner(self);
        (self.stack_base, self.nesting) = (outer, self.nesting - 1);
        Ok(result)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn store(&mut self, width: Width, at: usize, value: i32, mask: i32) {
        let stored = width.truncate(value, mask);
        width.write(self.state, at, stored);
        if stored != value && self.observer.is_some() {
            self.notify(Event::Truncated { value, stored });
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[allow(unused_assignments, reason = "a phrase may end in an instruction with no operands")]
    fn interpret(&mut self, next: &mut usize, process: Process) -> Result<Exit, Error> {
        let code = self.program.code;
        let (mut a, mut top, mut i) = (0i32, self.stack_base, &code[*next]);
        macro_rules! pop {
            () => {{
                top -= 1;
                value(self.stack[top])
            }};
        }
        macro_rules! jump_if {
            ($condition:expr) => {
                if $condition {
                    *next = i.target as usize;
                    i = &code[*next];
                    continue;
                }
            };
        }
        let at = |i: &Instruction| i.offset as usize + (process.base & i.local as usize);
        let apply = |i: &Instruction, left, right| i.operator.apply(left, right).ok_or(Error::DivisionByZero);
        // A rule for each operation, so that a phrase is made of the very same code.
        macro_rules! execute {
            (Block) => {
                return Ok(Exit::Blocked)
            };
            (Pass) => {
                return Ok(Exit::Passed)
            };
            (Finish) => {
                return Ok(Exit::of_finish(i))
            };
            (Stuck) => {
                return Err(Error::BlockedSequence)
            };

            (Constant) => {
                a = i.value
            };
            (Push) => {
                self.stack[top] = word(a);
                top += 1;
            };
            (LoadByte) => {
                a = self.state[at(i)].into()
            };
            (Load) => {
                a = i.width.read(self.state, at(i))
            };
            (LoadByteElement) => {
                a = self.state[at(i) + checked(a, i.target)?].into()
            };
            (LoadElement) => {
                a = i.width.read(self.state, at(i) + checked(a, i.target)? * i.width.len())
            };
            (LoadRemote) => {
                let element = i.offset as usize + checked(a, i.target)? * i.width.len();
                let address = (pop!() as usize).saturating_add(element);
                if address.saturating_add(i.width.len()) > self.len {
                    return Err(Error::Malformed);
                }
                a = i.width.read(self.state, address);
            };
            (CheckIndex) => {
                _ = checked(a, i.target)?
            };
            (NextIndex) => {
                a = (checked(a, i.target)? as i32).wrapping_add(pop!().wrapping_mul(i.target as i32))
            };

            (AddConstant) => {
                a = a.wrapping_add(i.value)
            };
            (WithConstant) => {
                a = apply(i, a, i.value)?
            };
            (WithByte) => {
                a = apply(i, a, self.state[at(i)].into())?
            };
            (WithPopped) => {
                a = apply(i, pop!(), a)?
            };

            (Jump) => {
                jump_if!(true)
            };
            (JumpIfInside) => {
                jump_if!(a.wrapping_sub(i.value) as u32 <= i.offset)
            };
            (JumpIfOutside) => {
                jump_if!(a.wrapping_sub(i.value) as u32 > i.offset)
            };
            (JumpIfByteInside) => {
                jump_if!(self.state[at(i)].wrapping_sub(i.value as u8) <= (i.value >> 8) as u8)
            };
            (JumpUnlessWithByte) => {
                jump_if!(apply(i, a, self.state[at(i)].into())? == 0)
            };

            (SetByte) => {
                self.state[at(i)] = i.value as u8
            };
            (StoreByte) => {
                self.store(Width::Byte, at(i), a, i.value)
            };
            (Store) => {
                self.store(i.width, at(i), a, i.value)
            };
            (StoreElement) => {
                let index = checked(pop!(), i.target)?;
                self.store(i.width, at(i) + index * i.width.len(), a, i.value);
            };
            (Mark) => {
                self.coverage[i.value as usize] = 1
            };
            (Loop) => {
                if self.lap(process, i.target, i.value as u32)? {
                    return Ok(Exit::Suspended(i.target));
                }
            };

            (Length) => {
                a = self.channel(a)?.len(self.state) as i32
            };
            (IsFull) => {
                a = self.channel(a)?.is_full(self.state).into()
            };
            (CanSend) => {
                self.audit(a, Direction::Send, process)?;
                let channel = self.channel(a)?;
                if channel.is_rendezvous() && i.value == 0 {
                    return Ok(Exit::NeedsPartner);
                }
                jump_if!(channel.is_full(self.state));
            };
            (Send) => {
                self.audit(a, Direction::Send, process)?;
                let values = top - i.target as usize..top;
                top = values.start;
                if self.send(a, values, i.value & SORTED != 0, *next)? {
                    let in_sequence = i.value & IN_SEQUENCE != 0;
                    return if in_sequence {
                        Err(Error::RendezvousInSequence)
                    } else {
                        Ok(Exit::Offered(*next as u32))
                    };
                }
            };
            (HasMessage) => {
                if i.value == 0 {
                    self.audit(a, Direction::Receive, process)?;
                }
                jump_if!(!self.has_message(a, i.value != 0)?);
            };
            (Find) => {
                execute!(look, false)
            };
            (Take) => {
                execute!(look, true)
            };
            (look, $takes:expr) => {
                let pattern = &self.program.patterns[i.value as usize];
                if !pattern.keeps {
                    self.audit(a, Direction::Receive, process)?;
                }
                top -= pattern.popped as usize;
                jump_if!(!self.receive(a, pattern, top, $takes, *next)?);
            };
            (Field) => {
                a = value(self.message[i.value as usize])
            };
            (OwnProcess) => {
                a = process.pid.into()
            };
            (FrameOf) => {
                let base = self.process(a).map(|pid| self.base(pid));
                let base = base.filter(|&base| self.location_at(base).template == i.value as u32);
                a = base.unwrap_or(0) as i32;
                jump_if!(base.is_none());
            };
        }
        macro_rules! phrase {
            ($first:ident $($op:ident)*) => {{
                execute!($first);
                $(
                    i = &code[*next];
                    *next += 1;
                    execute!($op);
                )*
            }};
        }
        macro_rules! dispatch {
            ($($phrase:ident = $($part:ident)+;)*) => {
                dispatch! {
                    Block Pass Finish Stuck Constant Push LoadByte Load LoadByteElement LoadElement LoadRemote CheckIndex
                    NextIndex AddConstant WithConstant WithByte WithPopped Jump JumpIfInside JumpIfOutside
                    JumpIfByteInside JumpUnlessWithByte SetByte StoreByte Store StoreElement Mark Loop Length IsFull
                    CanSend Send HasMessage Field OwnProcess FrameOf, $($phrase = $($part)+;)*
                }
            };
            ($($op:ident)*, $($phrase:ident = $($part:ident)+;)*) => {
                match i.op {
                    $(Op::$op => phrase!($op),)*
                    $(#[cfg(feature = "alloc")] Op::$phrase => phrase!($($part)+),)*
                    Op::Find | Op::Take => { execute!(look, i.op == Op::Take); }
                    // Named, since with no default the dispatch needs no test of its range.
                    Op::Fill | Op::Fail | Op::Print | Op::Offered | Op::Timeout | Op::NoProgress | Op::FirstProcess
                    | Op::LocationOf | Op::LocationNumber | Op::Enabled | Op::Priority | Op::SetPriority | Op::Spawn => {
                        (a, top) = self.rare(i, process.base, a, top)?;
                    }
                }
            };
        }
        loop {
            *next += 1;
            with_phrases!(dispatch);
            i = &code[*next];
        }
    }

    /// The instructions that are kept out of the loop so that it stays small. Returns the accumulator and the top.
    #[inline(never)]
    fn rare(&mut self, i: &Instruction, base: usize, a: i32, mut top: usize) -> Result<(i32, usize), Error> {
        let result = match i.op {
            Op::Fill => {
                let at = i.offset as usize + (base & i.local as usize);
                (1..i.target as usize).for_each(|n| i.width.write(self.state, at + n * i.width.len(), a & i.value));
                self.store(i.width, at, a, i.value);
                a
            }
            Op::Fail => {
                self.fail(Failure::Assertion, i.value as u32);
                a
            }
            Op::Print => {
                top -= i.target as usize;
                if CAN_OBSERVE && let Some(observer) = &mut self.observer {
                    observer(Event::Printed {
                        print: i.value as u32,
                        values: &self.stack[top..top + i.target as usize],
                    });
                }
                a
            }
            Op::NoProgress | Op::LocationOf | Op::LocationNumber | Op::Enabled if !self.milestone.is_empty() => {
                return Err(Error::LookAfterSuspension);
            }
            Op::Offered => self.offer.into(),
            Op::Timeout => {
                let is_timeout = self.nested(top, Self::is_timeout)?;
                // A guard that faults counts as a move, but one that lacks room only here may be none.
                if matches!(self.blame.error, Error::NestedTooDeeply) {
                    return Err(Error::NestedTooDeeply);
                }
                is_timeout.into()
            }
            Op::NoProgress => self.program.is_without_progress(self.state).into(),
            Op::FirstProcess => {
                let mut frames = self.program.frames(self.state);
                let first = frames.position(|(_, at)| self.program.locations[at as usize].template == i.value as u32);
                first.map_or(-1, |pid| pid as i32)
            }
            Op::LocationOf => {
                self.process(a).map_or(-1, |pid| self.program.location_at(self.state, self.base(pid)) as i32)
            }
            Op::LocationNumber => self.process(a).map_or(0, |pid| self.location_at(self.base(pid)).number as i32),
            Op::Enabled => match self.process(a) {
                Some(pid) if self.base(pid) == base => return Err(Error::AsksOfItself),
                Some(pid) => self.has_enabled_option(pid, top)?.into(),
                None => 0,
            },
            Op::Priority => self.process(a).map_or(0, |pid| self.priority(pid).into()),
            Op::SetPriority => {
                top -= 1;
                if let Some(pid) = self.process(value(self.stack[top])).filter(|_| self.program.header.prioritised) {
                    let priority = u8::try_from(a).ok().filter(|&priority| priority > 0);
                    self.state[self.priority_offset(pid)] = priority.ok_or(Error::PriorityOutOfRange(a))?;
                }
                a
            }
            _ => {
                top -= self.program.templates[i.value as usize].parameters.range().len();
                self.spawn(i.value as u32, i.target as u8, top)?;
                a
            }
        };
        Ok((result, top))
    }

    /// Counts `laps` of a sequence. True when it is time to suspend it.
    #[cfg_attr(not(target_os = "none"), inline(never))]
    fn lap(&mut self, process: Process, location: u32, laps: u32) -> Result<bool, Error> {
        if self.is_probing {
            return Err(Error::Malformed);
        }
        if !self.milestone.is_empty() {
            self.set_location(process.base, location);
            if self.state[..self.len] == *self.milestone {
                return Err(Error::EndlessSequence);
            }
        }
        self.laps += laps;
        Ok(self.laps >= MAX_LAPS)
    }
}
