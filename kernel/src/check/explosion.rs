//! Why a state space is large: how many distinct values each part of a state takes, in a sample of those stored.

use alloc::{string::String, vec::Vec};

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

/// The most states to sample, and the most values and bytes of them to look at.
const MAX_STATES: u64 = 1 << 15;
const MAX_VALUES: u64 = 1 << 19;
const MAX_BYTES: u64 = 1 << 25;
/// The sample is outside the budget, so it must be small beside it: a state and a value for so many of its bytes.
const BUDGET_PER_STATE: u64 = 256;
const BUDGET_PER_VALUE: u64 = 64;
/// The contributors of each kind to name.
const SHOWN: usize = 4;

/// The parts of a model that take the most distinct values in the states that a search stored before it gave up.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explosion {
    /// How many of those states were looked at. No count can be higher.
    pub sampled: u64,
    /// A few of each kind, most values first.
    pub contributors: Vec<Contributor>,
}

/// A part of a state.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Contributor {
    /// What it is.
    pub kind: ContributorKind,
    /// Its name; for a process, that of its type.
    pub name: String,
    /// The number of the process that it is or belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    /// How many distinct values it has in the sample.
    pub values: u64,
}

/// What a [`Contributor`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ContributorKind {
    /// A variable, or a whole array.
    Variable,
    /// The messages in a channel.
    Channel,
    /// Where a process is, with its variables and channels.
    Process,
}

const KINDS: [ContributorKind; 3] = [ContributorKind::Variable, ContributorKind::Channel, ContributorKind::Process];

/// Names a part in any state: `index` counts variables, channels or process types.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub kind: ContributorKind,
    pub pid: Option<u32>,
    pub index: u32,
}

/// A part takes the high 35 bits of a word, and a hash of its value the rest.
const HASH_BITS: u32 = 29;

impl Part {
    fn pack(self) -> u64 {
        u64::from(self.index & 0xFF_FFFF) << 11
            | u64::from(self.pid.map_or(0, |pid| pid % 256 + 1)) << 2
            | self.kind as u64
    }

    fn unpack(bits: u64) -> Self {
        Self {
            kind: KINDS[bits as usize % 4],
            pid: (bits as u32 >> 2 & 0x1FF).checked_sub(1),
            index: (bits >> 11) as u32,
        }
    }
}

/// Receives each part of a state, with its bytes.
pub(super) type PartVisitor<'a> = dyn FnMut(Part, &[u8]) + 'a;
/// Visits about so many states.
pub(super) type Sampler<'a> = dyn FnMut(u64, &mut dyn FnMut(&[u8])) + 'a;

/// `None` if no part has two values.
pub(super) fn explain(
    budget: usize,
    sample: &mut Sampler,
    parts: &dyn Fn(&[u8], &mut PartVisitor),
    name: &dyn Fn(Part) -> String,
) -> Option<Explosion> {
    let (mut most_parts, mut longest) = (0, 1);
    sample(16, &mut |state| {
        let mut count = 0;
        parts(state, &mut |_, _| count += 1);
        (most_parts, longest) = (most_parts.max(count), longest.max(state.len() as u64));
    });
    if most_parts == 0 {
        return None;
    }
    let count = MAX_STATES.min(MAX_VALUES / most_parts).min(MAX_BYTES / longest).min(budget as u64 / BUDGET_PER_STATE);
    let room = (budget as u64 / BUDGET_PER_VALUE).min((count + 1) * most_parts).max(4 * most_parts) as usize;
    let (mut values, mut sampled, mut is_full) = (Vec::<u64>::new(), 0, false);
    // Memory has just run out, and may have for the allocator too.
    values.try_reserve_exact(room).ok()?;
    sample(count.max(2), &mut |state| {
        if !is_full && values.len() + most_parts as usize > room {
            keep_distinct(&mut values);
            is_full = values.len() > room / 4 * 3;
        }
        if is_full {
            return;
        }
        sampled += 1;
        parts(state, &mut |part, bytes| {
            if values.len() < room {
                values.push(part.pack() << HASH_BITS | xxh3_64(bytes) >> (u64::BITS - HASH_BITS));
            }
        });
    });
    keep_distinct(&mut values);
    let runs = values.chunk_by(|a, b| a >> HASH_BITS == b >> HASH_BITS).filter(|run| run.len() > 1);
    let mut ranked: Vec<u64> = runs.map(|run| (MAX_STATES - run.len() as u64) << 35 | run[0] >> HASH_BITS).collect();
    ranked.sort_unstable();
    let (mut shown, mut contributors) = ([0; KINDS.len()], Vec::new());
    for entry in ranked {
        let part @ Part { kind, pid, .. } = Part::unpack(entry & ((1 << 35) - 1));
        shown[kind as usize] += 1;
        if shown[kind as usize] <= SHOWN {
            contributors.push(Contributor { kind, name: name(part), pid, values: MAX_STATES - (entry >> 35) });
        }
    }
    (!contributors.is_empty()).then_some(Explosion { sampled, contributors })
}

fn keep_distinct(values: &mut Vec<u64>) {
    values.sort_unstable();
    values.dedup();
}
