//! Which edges of a counterexample to try leaving out, coarsest first.

use crate::search::context::Context;
use crate::search::path::Path;
use crate::search::walk::Omission;
use crate::system::Actors;

const EVERYONE: core::ops::Range<u32> = 0..u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) enum Omissions {
    /// All that a range of actors does, in ranges of halving width.
    Actors { width: u32, start: u32 },
    /// What one actor does between a move and its last or next repetition, or from that move on.
    Detours { position: usize, attempt: u8 },
    /// Stretches of halving width, from the end backwards, since later edges depend on earlier ones.
    Stretches { width: usize, end: usize },
    /// One edge, with the other actors improvising. From the start onwards, since a gain makes the next edge a first.
    Steps { position: usize, len: usize },
}

impl Omissions {
    pub const ACTORS: Self = Self::Actors { width: 128, start: 0 };
    pub const DETOURS: Self = Self::Detours { position: 1, attempt: 0 };

    pub const STEPS: Self = Self::Steps { position: 0, len: 0 };

    pub fn stretches(path: &Path) -> Self {
        Self::Stretches { width: (path.labels.len() / 2).max(1), end: path.labels.len() }
    }

    /// `Some(None)` when this turn has nothing to try, and `None` when no turn is left.
    #[inline(never)]
    pub fn next(&mut self, path: &Path, idle: &Actors, context: &mut Context) -> Option<Option<Omission>> {
        let len = path.labels.len();
        match self {
            Self::Actors { width: 0, .. } | Self::Stretches { width: 0, .. } => None,
            Self::Actors { width, start } => {
                let actors = *start..*start + *width;
                (*width, *start) = if actors.end == 256 { (*width / 2, 0) } else { (*width, actors.end) };
                let anyone_moves = actors.clone().any(|actor| !idle.contains(actor as u8));
                Some(anyone_moves.then_some(Omission::new(actors, 0..len)))
            }
            Self::Detours { position, .. } if *position >= len => None,
            Self::Detours { position, attempt } => {
                let (start, label) = (*position, path.labels.get(&context.workspace, *position));
                let mut repeats =
                    (start + 1..len).filter(|&at| path.labels.get(&context.workspace, at).choice == label.choice);
                let end = match attempt {
                    0 => repeats.next_back(),
                    1 => repeats.next().filter(|_| repeats.next().is_some()),
                    _ => Some(len),
                };
                context.spent += (len - start) as u64 / 16;
                (*position, *attempt) = if *attempt == 2 { (start + 1, 0) } else { (start, *attempt + 1) };
                Some(end.map(|end| Omission::new(label.actor..label.actor + 1, start..end)))
            }
            Self::Steps { position, len: last_len } => {
                // After a gain, another edge has moved into this position.
                *position += usize::from(len >= *last_len);
                *last_len = len;
                let actor = (*position < len).then(|| path.labels.get(&context.workspace, *position).actor)?;
                Some(Some(Omission { actors: actor..actor + 1, positions: *position..*position + 1, improvises: true }))
            }
            Self::Stretches { width, end } => {
                let positions = (*end).min(len).saturating_sub(*width)..(*end).min(len);
                (*width, *end) = if positions.start == 0 { (*width / 2, len) } else { (*width, positions.start) };
                Some(Some(Omission::new(EVERYONE, positions)))
            }
        }
    }
}
