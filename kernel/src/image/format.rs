//! The bytes of an image.
//!
//! After the [`envelope`](crate::envelope)'s signature, version and checksum comes a `postcard` header: the smallest
//! workspace, the number of sections, and each one's tag and length, in rising order of tag. The sections follow in
//! that order, each at the next multiple of [`ALIGNMENT`]. A section is an array of little-endian rows, and one that
//! is missing is empty.

// Only the compiler builds most of these values. A device casts them from bytes.
#![cfg_attr(not(feature = "alloc"), allow(dead_code))]

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};

use super::LoadError;
use crate::envelope::{self, Envelope, Unreadable};
use crate::model::bytecode::Width;
use crate::model::program::Span;

pub(crate) const FILE: Envelope = Envelope { signature: b"GimletIm", version: 1 };
pub(crate) const ALIGNMENT: usize = 8;

/// What a section holds. These numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub(crate) enum Tag {
    Text = 0,
    /// The start of the body of every trail: the model's fingerprint, name and inputs.
    TrailPrefix = 1,
    Properties = 2,
    AutomatonStates = 3,
    AutomatonMoves = 4,
    AutomatonTests = 5,
    Standings = 6,

    Header = 7,
    Code = 8,
    Contexts = 9,
    Locations = 10,
    Transitions = 11,
    Templates = 12,
    Roles = 13,
    Channels = 14,
    Cells = 15,
    Patterns = 16,
    FieldTests = 17,
    Propositions = 18,
    Blame = 19,

    Actions = 20,
    ToAssertions = 21,
    ToDeadEnds = 22,
    ToAcceptance = 23,
    Gauges = 24,
    PropositionGauges = 25,

    RuleHeader = 26,
    RuleCode = 27,
    RuleMoves = 28,
    RuleLevels = 29,
    RulePropositions = 30,
    Slots = 31,
    Modifications = 32,
    Modified = 33,

    Statements = 128,
    Variables = 129,
    Dimensions = 130,
    Source = 131,
}

impl Tag {
    /// The last that a reader must understand.
    const LAST_REQUIRED: u8 = Self::Modified as u8;
    /// From here on, a reader passes over what it does not know.
    const FIRST_OPTIONAL: u8 = 128;
}

/// The sections of an image whose framing has been checked.
#[derive(Clone, Copy)]
pub(crate) struct Sections<'a> {
    pub min_workspace: u32,
    directory: &'a [u8],
    data: &'a [u8],
}

fn take_number(bytes: &mut &[u8]) -> Option<u32> {
    let (number, rest) = postcard::take_from_bytes(bytes).ok()?;
    *bytes = rest;
    Some(number)
}

/// The next tag and length of a directory.
fn take_entry(directory: &mut &[u8]) -> Option<(u32, u32)> {
    Some((take_number(directory)?, take_number(directory)?))
}

impl<'a> Sections<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, LoadError> {
        if cfg!(target_endian = "big") {
            return Err(LoadError::BigEndian);
        }
        let checked = match FILE.body(bytes) {
            Err(Unreadable::OtherKind) => return Err(LoadError::NotAnImage),
            Err(Unreadable::Newer(version)) => return Err(LoadError::Newer(version)),
            checked => checked,
        };
        // The directory is read first, to tell an image that was cut short from one that was changed.
        let (sections, len, is_understood) = Self::survey(bytes).ok_or(LoadError::Truncated)?;
        match checked {
            _ if len > bytes.len() as u64 => Err(LoadError::Truncated),
            Ok(_) if len < bytes.len() as u64 => Err(LoadError::Invalid("its sections")),
            Ok(_) if !is_understood => Err(LoadError::UnknownSection),
            Ok(_) if !bytes.as_ptr().addr().is_multiple_of(ALIGNMENT) => Err(LoadError::Misaligned),
            Ok(_) => Ok(sections),
            Err(_) => Err(LoadError::Damaged),
        }
    }

    /// Also gives the length that the image should have, and whether all that matters in it is known.
    fn survey(bytes: &'a [u8]) -> Option<(Self, u64, bool)> {
        let mut rest = bytes.get(envelope::FRAME_LEN..)?;
        let (min_workspace, count) = take_entry(&mut rest)?;
        let (directory, mut len, mut least_tag, mut is_understood) = (rest, 0, 0, true);
        for _ in 0..count {
            let (tag, section_len) = take_entry(&mut rest)?;
            is_understood &=
                tag >= least_tag && !(Tag::LAST_REQUIRED as u32 + 1..Tag::FIRST_OPTIONAL as u32).contains(&tag);
            least_tag = tag.saturating_add(1);
            len = u64::saturating_add(len, u64::from(section_len).next_multiple_of(ALIGNMENT as u64));
        }
        let start = (bytes.len() - rest.len()).next_multiple_of(ALIGNMENT);
        let directory = &directory[..directory.len() - rest.len()];
        let sections = Self { min_workspace, directory, data: bytes.get(start..)? };
        Some((sections, len.saturating_add(start as u64), is_understood))
    }

    #[inline(never)]
    pub fn bytes(&self, wanted: Tag) -> &'a [u8] {
        let (mut directory, mut data) = (self.directory, self.data);
        while let Some((tag, len)) = take_entry(&mut directory) {
            if tag == wanted as u32 {
                return &data[..len as usize];
            }
            data = &data[(len as usize).next_multiple_of(ALIGNMENT)..];
        }
        &self.data[..0]
    }

    pub fn rows<T: CheckedBitPattern>(&self, tag: Tag) -> Option<&'a [T]> {
        bytemuck::checked::try_cast_slice(self.bytes(tag)).ok()
    }
}

/// What must be false of every run for a property to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub(crate) enum ClaimKind {
    /// That it has a fault or a deadlock.
    Safety,
    Automaton,
    Written,
    /// Its formula was too large to translate.
    TooLarge,
    /// Its claim changes what the system reads.
    Interferes,
    /// That it comes to a state where the proposition `entry` is false.
    Invariant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub(crate) enum Listing {
    /// Checked by default.
    Listed,
    /// About labels that the model does not have, so checked only by name.
    Unlisted,
    /// Not the user's: it accepts the atomic runs that never end.
    Divergence,
}

#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct PropertyRow {
    pub name: Span,
    /// Of the automaton's tables, within which its numbers count from 0. A written claim's `states` are standings.
    pub states: Span,
    pub moves: Span,
    pub tests: Span,
    /// Where a written claim starts, or the proposition of an invariant.
    pub entry: u32,
    pub kind: ClaimKind,
    pub listing: Listing,
    pub has_cycles: bool,
    pub has_faults: bool,
    pub stutters: bool,
    pub sees_atomic_runs: bool,
    /// Whether the name `never` selects it.
    pub is_never_claim: bool,
    pub padding: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub(crate) enum Role {
    Process,
    Claim,
    Monitor,
}

/// What holds whenever an instruction runs. With these written down, one pass and no memory can verify the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Context {
    /// The words on the stack.
    pub depth: u16,
    /// The template on whose behalf it runs, or [`Context::ANYONE`].
    pub template: u16,
    /// What it may do. With none, it never runs.
    pub rights: u16,
}

impl Context {
    pub const ANYONE: u16 = u16::MAX;

    pub const RUN: u16 = 1;
    pub const USE_FRAME: u16 = 2;
    pub const WRITE: u16 = 4;
    pub const LOOP: u16 = 8;
    pub const SPAWN: u16 = 16;
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct StatementRow {
    pub process: Span,
    pub file: Span,
    pub text: Span,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct VariableRow {
    /// With one `[]` for each dimension.
    pub name: Span,
    pub dimensions: Span,
    /// The template of which each process has a copy, or `NONE`.
    pub owner: u32,
    /// Of its first cell; or if it is not stored, the value of that cell, from which the others count up.
    pub offset: u32,
    pub width: Width,
    pub is_stored: bool,
    pub is_unsigned: bool,
    pub padding: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub(crate) enum Sort {
    Bool,
    Int,
    Real,
}

/// Where a variable of a fair transition system lies in a state.
#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct SlotRow {
    pub word: u32,
    /// Unless `bits` is 0, so many from `shift` up hold the value less this.
    pub low: i32,
    pub shift: u8,
    pub bits: u8,
    /// Its own, or that of its cells.
    pub sort: Sort,
    pub is_array: bool,
}
