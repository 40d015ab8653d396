//! Which ends of channels a process has to itself in a state, and the audit of the hints that say so.

use super::Machine;
use super::event::Error;
use super::execute::Process;
use super::runner::{Runner, value};
use crate::model::program::NONE;
use crate::model::reduction::{CAN_REDUCE, Condition, Direction, Hint, Input, Place, Safety, Use, bit};

/// What the processes of a state may yet do, as a bit for each channel modulo 64. That only shrinks as they move, so
/// it serves for a whole edge.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Census {
    /// For each end, the channels on which several processes depend.
    shared: [u64; 2],
    /// Those of them that a hint claims.
    pub contested: [u64; 2],
    /// The channels on which a message may go to a process that is no younger than its sender.
    backward: u64,
    /// The channels on which some process has an end to itself.
    pub exclusive: u64,
    /// The channels that the processes use, by their numbers modulo 8.
    used_by: [u64; 8],
}

impl Census {
    /// A bit, modulo 64, for each process that a change to these channels may give a safe step, and perhaps more.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn users_of(&self, channels: u64) -> u64 {
        let channels = channels & self.exclusive;
        if channels == 0 {
            return 0;
        }
        let users = self.used_by.iter().rfold(0, |users, used| users << 1 | u64::from(used & channels != 0));
        users * (u64::MAX / 0xFF)
    }
}

impl Machine<'_> {
    /// Whether a process has an end of a channel to itself; `None` while one that uses channels is yet to start.
    pub fn has_exclusive_end(&self, state: &[u8], scratch: &mut [u8]) -> Option<bool> {
        let uses = |(_, at): (usize, u32)| &self.reduction.uses[self.reduction.places[at as usize].uses.range()];
        let mut runner = Runner::new(self, scratch);
        runner.load(state);
        runner.take_census();
        let is_complete = !self.program.frames(state).flat_map(uses).any(|entry| entry.role.is_unborn);
        is_complete.then_some(runner.census.exclusive != 0)
    }
}

impl<'a> Runner<'a, '_> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn place(&self, base: usize) -> &'a Place {
        &self.machine.reduction.places[self.program.location_at(self.state, base) as usize]
    }

    /// `None` if its input is out of the table's range.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn source(&self, index: u32, process: Process) -> Option<u8> {
        let reduction = &self.machine.reduction;
        let source = reduction.sources.get(index as usize)?;
        let input = match source.input {
            Input::Nothing => return Some(source.table as u8),
            Input::OwnProcess => process.pid.into(),
            Input::Cell => {
                source.width.read(self.state, source.offset as usize + (process.base & source.local as usize))
            }
        };
        reduction.channel_tables[source.table as usize].get(input as usize).copied()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn channels_of(&self, used: &Use, process: Process) -> u64 {
        self.source(used.source, process).map_or(used.channels, bit)
    }

    #[inline(never)]
    pub fn take_census(&mut self) {
        let reduction = &self.machine.reduction;
        let (mut used, mut shared, mut claimed, mut backward) = ([0; 2], [0; 2], [0; 2], 0);
        let mut used_by = [0; 8];
        for pid in 0..self.process_count() as u8 {
            let (process, mut own) = (self.named(pid), [0; 2]);
            let place = self.place(process.base);
            for entry in &reduction.uses[place.uses.range()] {
                let channels = self.channels_of(entry, process);
                let [sends, receives] = entry.role.hinders().map(|hinders| channels * u64::from(hinders));
                own = [own[0] | sends, own[1] | receives];
                if entry.role.is_unborn {
                    shared = [shared[0] | sends, shared[1] | receives];
                }
            }
            for hint in &reduction.hints[place.hints.range()] {
                let channel = self.source(hint.source, process).map_or(0, bit);
                let sends = if hint.direction == Direction::Send { channel } else { 0 };
                own = [own[0] | sends, own[1] | channel ^ sends];
                claimed = [claimed[0] | sends, claimed[1] | channel ^ sends];
            }
            for end in 0..2 {
                shared[end] |= used[end] & own[end];
                used[end] |= own[end];
            }
            used_by[usize::from(pid % 8)] |= own[0] | own[1];
            backward |= own[Direction::Send as usize] & used[Direction::Receive as usize];
        }
        let contested = [shared[0] & claimed[0], shared[1] & claimed[1]];
        let exclusive = used[0] & !shared[0] | used[1] & !shared[1] | contested[0] | contested[1];
        self.census = Census { shared, contested, backward, exclusive: exclusive & reduction.usable_channels, used_by };
    }

    /// How safe a condition leaves the options of a process.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn meets(&self, condition: &Condition, process: Process) -> Safety {
        if condition.source == NONE || self.census.exclusive == 0 {
            return Safety::Unsafe;
        }
        let Some(number) = self.source(condition.source, process) else { return Safety::Unsafe };
        if self.census.exclusive & bit(number) == 0 {
            return Safety::Unsafe;
        }
        let Ok(queue) = self.channel(number.into()) else { return Safety::Unsafe };
        let (end, len) = (condition.direction as usize, queue.len(self.state));
        let available = if condition.direction == Direction::Send { queue.shape.capacity as usize - len } else { len };
        let is_met = available >= condition.amount.into()
            && (self.census.shared[end] & bit(number) == 0 || self.is_granted(number, condition.direction, process))
            && self.outlives(number, process);
        match is_met {
            false => Safety::Unsafe,
            true if condition.is_repeated && self.census.backward & bit(number) != 0 => Safety::Sticky,
            true => Safety::Safe,
        }
    }

    /// Whether the channel exists for as long as the process does. Only a younger process can die first.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn outlives(&self, channel: u8, process: Process) -> bool {
        let Some(slot) = u32::from(channel - 1).checked_sub(self.program.header.global_channels) else { return true };
        let owner = value(self.local_channels[slot as usize][0]) as usize;
        owner <= process.base || !self.place(owner).is_mortal
    }

    fn hint_on(&self, channel: u8, direction: Direction, process: Process) -> Option<&'a Hint> {
        let hints = &self.machine.reduction.hints[self.place(process.base).hints.range()];
        hints.iter().find(|hint| hint.direction == direction && self.source(hint.source, process) == Some(channel))
    }

    /// Whether a hint claims this end for the process, and all that could contradict it is audited.
    #[inline(never)]
    fn is_granted(&self, channel: u8, direction: Direction, process: Process) -> bool {
        let is_harmless = |other: Process| {
            self.machine.reduction.uses[self.place(other.base).uses.range()].iter().all(|entry| {
                let is_own = other.pid == process.pid && !entry.role.is_unborn;
                let is_elsewhere = self.channels_of(entry, other) & bit(channel) == 0;
                is_own || is_elsewhere || entry.role.is_audited || !entry.role.hinders()[direction as usize]
            })
        };
        self.census.contested[direction as usize] & bit(channel) != 0
            && self.hint_on(channel, direction, process).is_some()
            && (0..self.process_count() as u8).all(|pid| is_harmless(self.named(pid)))
    }

    /// Fails if the process tries to use an end of a channel that another has claimed.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn audit(&self, channel: i32, direction: Direction, process: Process) -> Result<(), Error> {
        if !CAN_REDUCE {
            return Ok(());
        }
        if self.census.contested[direction as usize] == 0 {
            Ok(())
        } else {
            self.find_claim(channel, direction, process)
        }
    }

    #[inline(never)]
    fn find_claim(&self, channel: i32, direction: Direction, process: Process) -> Result<(), Error> {
        if self.census.contested[direction as usize] & bit(channel as u8) == 0 || self.channel(channel).is_err() {
            return Ok(());
        }
        let mut others = (0..self.process_count() as u8).filter(|&pid| pid != process.pid);
        let hint = others.find_map(|pid| self.hint_on(channel as u8, direction, self.named(pid)));
        hint.map_or(Ok(()), |hint| Err(Error::FalseHint(hint.number)))
    }
}
