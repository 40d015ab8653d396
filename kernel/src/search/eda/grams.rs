//! The n-gram model: how often each action followed each context in the selected paths.
//!
//! The ends of a context are counted too, so that sampling can back off to them.

use super::EdaSettings;
use super::table::{Table, mix};
use crate::memory::{Full, Stack, Workspace};

const MAX_CONTEXT: usize = EdaSettings::MAX_CONTEXT as usize;

/// An action, and how often it followed a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gram {
    /// The actions before it, the latest first. Those beyond [`EdaSettings::context`] mean nothing.
    pub context: [u32; MAX_CONTEXT],
    /// The [`Edge::action`](crate::system::Edge::action) that followed.
    pub action: u32,
    /// How often it did.
    pub count: u32,
}

impl Gram {
    /// Fills the context of a path's first steps.
    pub const START: u32 = u32::MAX - 1;

    /// `context` has the latest action first.
    pub fn new(context: &[u32], action: u32, count: u32) -> Self {
        let context = core::array::from_fn(|age| context.get(age).copied().unwrap_or(Self::START));
        Self { context, action, count }
    }
}

/// The last actions of a path, the latest first.
#[derive(Clone, Copy, Debug)]
pub(super) struct History(pub [u32; MAX_CONTEXT]);

impl History {
    pub const START: Self = Self([Gram::START; MAX_CONTEXT]);

    pub fn push(&mut self, action: u32) {
        self.0.iter_mut().fold(action, |later, place| core::mem::replace(place, later));
    }

    /// A hash of the context of each length, up to `len`.
    pub fn contexts(&self, len: usize) -> [u64; MAX_CONTEXT + 1] {
        let mut hashes = [1; MAX_CONTEXT + 1];
        for age in 0..len {
            hashes[age + 1] = mix(!hashes[age], self.0[age].into());
        }
        hashes
    }
}

#[derive(Debug, Default)]
pub(in crate::search) struct Grams {
    counts: Table,
    /// For each gram with a whole context, its action and then that context.
    spellings: Stack<u32>,
    context_len: usize,
}

impl Grams {
    pub fn new(settings: &EdaSettings) -> Self {
        Self { context_len: settings.context_len(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.counts.len() == 0
    }

    #[inline]
    pub(super) fn count(&self, workspace: &Workspace, context: u64, action: u32) -> Option<u32> {
        self.counts.get(workspace, mix(context, action.into()))
    }

    /// Once the model has a quarter of the memory, only the grams that it already has are counted.
    pub fn add(&mut self, workspace: &mut Workspace, gram: Gram) -> Result<(), Full> {
        let has_room = self.counts.len() < workspace.capacity() / 4 / Table::ENTRY_BYTES;
        let contexts = History(gram.context).contexts(self.context_len);
        for (len, &context) in contexts[..=self.context_len].iter().enumerate() {
            let known = self.count(workspace, context, gram.action);
            if gram.count == 0 || (known.is_none() && !has_room) {
                break;
            }
            let count = known.unwrap_or(0).saturating_add(gram.count);
            self.counts.set(workspace, mix(context, gram.action.into()), count)?;
            if known.is_none() && len == self.context_len {
                let mut spelling = [gram.action].into_iter().chain(gram.context).take(len + 1);
                spelling.try_for_each(|action| self.spellings.push(workspace, action))?;
            }
        }
        Ok(())
    }

    /// The grams are numbered in the order in which they were first counted.
    pub fn get(&self, workspace: &Workspace, index: usize) -> Option<Gram> {
        let (len, start) = (self.context_len, index * (self.context_len + 1));
        if start + len >= self.spellings.len() {
            return None;
        }
        let mut gram = Gram::new(&[], self.spellings.get(workspace, start), 0);
        (0..len).for_each(|age| gram.context[age] = self.spellings.get(workspace, start + 1 + age));
        gram.count = self.count(workspace, History(gram.context).contexts(len)[len], gram.action)?;
        Some(gram)
    }

    pub(super) fn clear(&mut self, workspace: &mut Workspace) {
        self.counts.clear(workspace);
        self.spellings.truncate(workspace, 0);
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.counts.release(workspace);
        self.spellings.release(workspace);
    }
}
