//! The shape of a state: which bytes there are, and which of them code may write.

use super::{Checked, Verifier, require};
use crate::image::format::{Context, Role};
use crate::model::bytecode::Width;
use crate::model::machine::Move;
use crate::model::program::{Channel, HOLDER, NONE, Span};

/// These bounds keep every sum of sizes within 32 bits.
pub(super) const MAX_STATE_LEN: u32 = 1 << 20;
const MAX_MESSAGE_LEN: u32 = 1 << 16;
const MAX_STACK_LEN: u32 = 1 << 17;
const MAX_STATEMENTS: u32 = 1 << 24;
const MAX_INSTANCES: u32 = u8::MAX as u32;

/// The globals, or the frame of a template.
#[derive(Clone, Copy)]
pub(super) struct Region<'a> {
    /// The bytes before this belong to the interpreter.
    start: u32,
    len: u32,
    channels: &'a [Channel],
}

/// The bytes of a channel's length and slots. It saturates.
fn extent(channel: &Channel) -> u32 {
    let slots = channel.capacity.saturating_mul(channel.message_len);
    if channel.capacity == 0 { 0 } else { slots.saturating_add(channel.length_width.len() as u32) }
}

impl Region<'_> {
    pub fn can_read(&self, offset: u32, len: u32) -> Checked {
        require(offset <= self.len && len <= self.len - offset)
    }
}

impl<'v> Verifier<'v> {
    pub(super) fn header(&self) -> Checked {
        let (program, header) = (self.program, self.program.header);
        let locations = match header.location_width {
            Width::Byte => 1 << 8,
            Width::Short => 1 << 16,
            Width::Word => 1 << 24,
            Width::SignedShort => return None,
        };
        require(
            program.locations.len() <= locations
                && program.transitions.len() >> Move::TRANSITION_BITS == 0
                && program.templates.len() == self.roles.len()
                && program.templates.len() < Context::ANYONE.into()
                && self.globals_start() <= header.globals_len
                && header.globals_len <= header.initial_len
                && header.initial_len <= header.max_len
                && header.max_len <= MAX_STATE_LEN
                && header.global_channels <= MAX_INSTANCES
                && header.max_processes <= MAX_INSTANCES
                && header.message_len <= MAX_MESSAGE_LEN
                && header.stack_len <= MAX_STACK_LEN
                && header.statements <= MAX_STATEMENTS
                && (!header.has_monitor || header.monitor.offset > HOLDER as u32),
        )
    }

    fn globals_start(&self) -> u32 {
        let header = self.program.header;
        let monitor_end = header.monitor.offset.saturating_add(header.location_width.len() as u32);
        if header.has_monitor { monitor_end } else { HOLDER as u32 + 1 }
    }

    /// The frame of a template, or with [`NONE`] the globals.
    #[inline(never)]
    pub(super) fn region(&self, template: u32) -> Option<Region<'v>> {
        let (program, header) = (self.program, self.program.header);
        let (start, len, channels) = match template {
            NONE => (self.globals_start(), header.globals_len, Span { start: 0, end: header.global_channels }),
            _ => {
                let template = program.templates.get(template as usize)?;
                let start = header.location_width.len() as u32 + u32::from(header.prioritised);
                (start, program.locations.get(template.entry as usize)?.frame_len, template.channels)
            }
        };
        Some(Region { start, len, channels: program.channels.get(channels.range())? })
    }

    /// The bytes belong to variables: neither to the interpreter nor to a channel.
    #[inline(never)]
    pub(super) fn can_write(&self, region: &Region, offset: u32, len: u32) -> Checked {
        region.can_read(offset, len)?;
        self.spend(region.channels.len())?;
        let overlaps = |it: &Channel| offset.max(it.offset) < (offset + len).min(it.offset.saturating_add(extent(it)));
        require(offset >= region.start && !region.channels.iter().any(overlaps))
    }

    pub(super) fn layout(&self) -> Checked {
        let (program, header) = (self.program, self.program.header);
        let globals = self.channels_of(NONE)?;
        // The byte of the last mover lies before the monitor's location.
        if header.last != NONE
            && !(header.has_monitor && (HOLDER as u32 + 1..header.monitor.offset).contains(&header.last))
        {
            self.can_write(&globals, header.last, 1)?;
        }
        self.can_write(&globals, header.dead.start, header.dead.end.checked_sub(header.dead.start)?)?;
        for (index, template) in (0..).zip(program.templates) {
            let frame = self.channels_of(index)?;
            require(frame.channels.is_empty() || header.has_local_channels)?;
            require(program.locations[template.entry as usize].template == index)?;
            let parameters = program.cells.get(template.parameters.range())?;
            self.spend(parameters.len())?;
            for cell in parameters {
                self.can_write(&frame, cell.offset, cell.width.len() as u32)?;
            }
        }
        for location in program.locations {
            require(location.template != NONE && self.region(location.template)?.len == location.frame_len)?;
        }
        header.monitor().map_or(Some(()), |monitor| {
            let is_own = |location| self.role_at(location) == Some(Role::Monitor);
            require(is_own(monitor.entry) && (monitor.retired == NONE || is_own(monitor.retired)))
        })
    }

    /// Checks that a region's channels lie in it, in order and apart.
    fn channels_of(&self, template: u32) -> Option<Region<'v>> {
        let region = self.region(template)?;
        require(region.start <= region.len && region.len <= MAX_STATE_LEN)?;
        let mut end = region.start;
        for channel in region.channels {
            let most = match channel.length_width {
                Width::Byte => 0xFF,
                Width::Short => 0xFFFF,
                Width::SignedShort | Width::Word => return None,
            };
            region.can_read(channel.offset, extent(channel))?;
            require(channel.capacity <= most && channel.offset >= end)?;
            end = channel.offset + extent(channel);
            if channel.variable != NONE {
                self.can_write(&region, channel.variable, 1)?;
            }
            let fields = self.program.cells.get(channel.fields.range())?;
            self.spend(1 + fields.len())?;
            require(fields.len() <= self.program.header.message_len as usize)?;
            let message = Region { start: 0, len: channel.message_len, channels: &[] };
            for field in fields {
                message.can_read(field.offset, field.width.len() as u32)?;
            }
        }
        Some(region)
    }

    /// Where an address points, for code that runs for the template. `local` is the mask that selects its frame.
    pub(super) fn addressed(&self, local: i8, template: u32, has_frame: bool) -> Option<Region<'v>> {
        match local {
            0 => self.region(NONE),
            -1 if has_frame && template != NONE => self.region(template),
            _ => None,
        }
    }
}
