//! Sending and receiving, and the monitor that watches both.

use core::ops::Range;

use super::event::{CAN_OBSERVE, Error, Event, Failure};
use super::execute::{Exit, Process};
use super::runner::{Runner, value, word};
use crate::memory::bytes;
use crate::model::program::{Cell, Channel, FieldTest, Kind, NONE, Pattern};
use crate::model::reduction::{Direction, bit};

/// In bytes. Firmware gains nothing by it.
const SHORT_QUEUE: u32 = if cfg!(target_os = "none") { 0 } else { 64 };

/// A channel that exists in the state.
#[derive(Clone, Copy)]
pub(crate) struct Queue<'a> {
    pub shape: &'a Channel,
    /// The address of its length.
    start: usize,
}

impl<'a> Queue<'a> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn new(shape: &'a Channel, base: usize) -> Self {
        Self { shape, start: base + shape.offset as usize }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn is_rendezvous(self) -> bool {
        self.shape.capacity == 0
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn len(self, state: &[u8]) -> usize {
        if self.is_rendezvous() { 0 } else { self.shape.length_width.read(state, self.start) as usize }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn is_full(self, state: &[u8]) -> bool {
        !self.is_rendezvous() && self.len(state) == self.shape.capacity as usize
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn slot(self, index: usize) -> usize {
        self.start + self.shape.length_width.len() + index * self.shape.message_len as usize
    }

    /// Its length and its messages.
    pub fn bytes(self, state: &[u8]) -> &[u8] {
        if self.is_rendezvous() { &[] } else { &state[self.start..self.slot(self.len(state))] }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn field(self, state: &[u8], message: usize, field: &Cell) -> i32 {
        field.width.read(state, self.slot(message) + field.offset as usize)
    }
}

impl<'a> Runner<'a, '_> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn channel(&self, number: i32) -> Result<Queue<'a>, Error> {
        let index = (number as usize).wrapping_sub(1);
        let globals = self.program.header.global_channels as usize;
        if index < globals {
            return Ok(Queue::new(&self.program.channels[index], 0));
        }
        if index >= self.channel_count {
            return Err(Error::NoSuchChannel);
        }
        let [base, shape] = self.local_channels[index - globals].map(|word| value(word) as usize);
        Ok(Queue::new(&self.program.channels[shape], base))
    }

    /// Sends the `values` on the stack to a channel with room. True if it is a rendezvous: the message is then only on
    /// offer, and the state is unchanged.
    #[cfg_attr(not(target_os = "none"), inline(never))]
    #[cfg_attr(built_small, optimize(speed))]
    pub fn send(&mut self, number: i32, values: Range<usize>, sorted: bool, address: usize) -> Result<bool, Error> {
        let queue = self.channel(number)?;
        let fields = &self.program.cells[queue.shape.fields.range()];
        if fields.len() != values.len() {
            return Err(Error::FieldCount { given: values.len() as u32, expected: fields.len() as u32 });
        }
        for (index, field) in fields.iter().enumerate() {
            let value = value(self.stack[values.start + index]);
            let stored = field.width.truncate(value, field.mask);
            self.message[index] = word(stored);
            if self.observer.is_some() && stored != value {
                self.notify(Event::Truncated { value, stored });
            }
        }
        if queue.is_rendezvous() {
            self.offer = number as u8;
            return Ok(true);
        }
        let len = queue.len(self.state);
        if len == queue.shape.capacity as usize {
            return Err(Error::Malformed);
        }
        let position = if sorted { self.make_room(queue, fields, values.clone()) } else { len };
        let slot = queue.slot(position);
        for (field, &word) in fields.iter().zip(self.message.iter()) {
            field.width.write(self.state, slot + field.offset as usize, value(word));
        }
        queue.shape.length_width.write(self.state, queue.start, len as i32 + 1);
        self.touched |= bit(number as u8);
        if CAN_OBSERVE && let Some(observer) = &mut self.observer {
            let values = &self.message[..fields.len()];
            observer(Event::Queued { channel: number as u8, slot: position as u32, values });
        }
        self.watch(Direction::Send, number as u8, values.start, address)?;
        Ok(false)
    }

    /// Frees the slot where a sorted send puts these values.
    #[cold]
    fn make_room(&mut self, queue: Queue, fields: &[Cell], values: Range<usize>) -> usize {
        let (len, given) = (queue.len(self.state), self.stack[values].iter().map(|&word| value(word)));
        let is_greater = |&at: &usize| fields.iter().map(|field| queue.field(self.state, at, field)).gt(given.clone());
        let position = (0..len).find(is_greater).unwrap_or(len);
        bytes::shift(self.state, queue.slot(position)..queue.slot(len), queue.slot(position + 1));
        position
    }

    /// While a message is on offer, it is the only one that can be received. Polls still see the others.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn available(&self, number: i32, queue: Queue, keeps: bool) -> Result<usize, Error> {
        match queue.is_rendezvous() {
            true if keeps => Err(Error::PollOfRendezvous),
            true => Ok(usize::from(i32::from(self.offer) == number)),
            false if self.offer != 0 && !keeps => Ok(0),
            false => Ok(queue.len(self.state)),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn has_message(&self, number: i32, keeps: bool) -> Result<bool, Error> {
        Ok(self.available(number, self.channel(number)?, keeps)? > 0)
    }

    /// Whether a message matches the pattern, whose popped values start at `top`. With `take`, receives it.
    #[cfg_attr(not(target_os = "none"), inline(never))]
    #[cfg_attr(built_small, optimize(speed))]
    pub fn receive(
        &mut self,
        number: i32,
        pattern: &Pattern,
        top: usize,
        take: bool,
        address: usize,
    ) -> Result<bool, Error> {
        let queue = self.channel(number)?;
        let available = self.available(number, queue, pattern.keeps)?;
        if available == 0 {
            return Ok(false);
        }
        let (mut found, fields) = (0, queue.shape.fields.end - queue.shape.fields.start);
        let wrong_count = Error::FieldCount { given: pattern.fields, expected: fields };
        let tests = &self.program.field_tests[pattern.tests.range()];
        if let Some(last) = tests.last() {
            if last.field >= fields {
                return Err(wrong_count);
            }
            while !self.matches(queue, found, tests, top) {
                found += 1;
                if !pattern.anywhere || found == available {
                    return Ok(false);
                }
            }
        }
        if !take {
            return Ok(true);
        }
        if pattern.fields > fields || (pattern.fields < fields && !pattern.keeps) {
            return Err(wrong_count);
        }
        self.offer = 0;
        if !queue.is_rendezvous() {
            self.fetch(number as u8, queue, found, pattern.keeps);
        }
        if !pattern.keeps {
            self.watch(Direction::Receive, number as u8, top, address)?;
        }
        Ok(true)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn matches(&self, queue: Queue, message: usize, tests: &[FieldTest], top: usize) -> bool {
        tests.iter().all(|test| {
            let wanted = if test.is_popped { value(self.stack[top + test.value as usize]) } else { test.value };
            if queue.is_rendezvous() {
                return wanted == value(self.message[test.field as usize]);
            }
            let field = &self.program.cells[queue.shape.fields.start as usize + test.field as usize];
            wanted == queue.field(self.state, message, field)
        })
    }

    /// Makes a buffered message the one that `Field` reads.
    #[cfg_attr(not(target_os = "none"), inline(never))]
    #[cfg_attr(built_small, optimize(speed))]
    fn fetch(&mut self, channel: u8, queue: Queue, index: usize, kept: bool) {
        let (fields, slot) = (&self.program.cells[queue.shape.fields.range()], queue.slot(index));
        for (field, word_of_message) in fields.iter().zip(self.message.iter_mut()) {
            *word_of_message = word(field.width.read(self.state, slot + field.offset as usize));
        }
        if CAN_OBSERVE && let Some(observer) = &mut self.observer {
            observer(Event::Fetched { channel, slot: index as u32, kept, values: &self.message[..fields.len()] });
        }
        if !kept {
            self.remove(queue, index, queue.len(self.state));
            self.touched |= bit(channel);
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn remove(&mut self, queue: Queue, index: usize, len: usize) {
        // Moving the empty slots of a short queue too makes the length one that the processor can predict.
        let Channel { capacity, message_len, .. } = *queue.shape;
        let end = if capacity * message_len <= SHORT_QUEUE { capacity as usize } else { len };
        if index + 1 < end {
            bytes::shift(self.state, queue.slot(index + 1)..queue.slot(end), queue.slot(index));
        }
        // Most messages are too short to be worth a call.
        match &mut self.state[queue.slot(end - 1)..queue.slot(end)] {
            [only] => *only = 0,
            [first, second] => (*first, *second) = (0, 0),
            slot => slot.fill(0),
        }
        queue.shape.length_width.write(self.state, queue.start, len as i32 - 1);
    }

    /// Shows the monitor, if there is one, the event whose fields are in `message` and whose code ends at `address`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn watch(&mut self, direction: Direction, channel: u8, top: usize, address: usize) -> Result<(), Error> {
        if self.program.header.has_monitor { self.show_monitor(direction, channel, top, address) } else { Ok(()) }
    }

    #[cold]
    fn show_monitor(&mut self, direction: Direction, channel: u8, top: usize, address: usize) -> Result<(), Error> {
        let offer = core::mem::replace(&mut self.offer, channel);
        let failure = self.nested(top, |runner| runner.advance_monitor(direction))??;
        self.offer = offer;
        if let Some(failure) = failure {
            self.fail(failure, self.program.statement_at(address - 1));
        }
        Ok(())
    }

    fn advance_monitor(&mut self, direction: Direction) -> Result<Option<Failure>, Error> {
        let Some(monitor) = self.program.header.monitor() else { return Ok(None) };
        let base = monitor.offset as usize;
        if !self.passes(monitor.watches[direction as usize], Process::NOBODY)? {
            return Ok(None);
        }
        let mut taken = None;
        for transition in &self.program.transitions[self.location_at(base).transitions.range()] {
            let is_match = match transition.kind {
                Kind::Else => taken.is_none(),
                Kind::Guarded => self.passes(transition.guard, Process::NOBODY)?,
                Kind::Offer | Kind::Accept => {
                    (transition.kind == Kind::Accept) == (direction == Direction::Receive)
                        && self.passes(transition.guard, Process::NOBODY)?
                }
                Kind::Quick => true,
                Kind::Exit => false,
            };
            if is_match && taken.replace(transition).is_some() {
                return Err(Error::AmbiguousMonitor);
            }
        }
        let target = match taken.map(|transition| self.run(transition.effect, Process::NOBODY)) {
            Some(Exit::Released(target) | Exit::Held(target)) => target,
            Some(_) => return Err(self.blame.error),
            None if monitor.retired == NONE => return Ok(Some(Failure::UnexpectedEvent)),
            None => monitor.retired,
        };
        self.set_location(base, target);
        Ok((taken.is_some() && target == monitor.retired).then_some(Failure::ForbiddenEvents))
    }
}
