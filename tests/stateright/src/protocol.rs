//! Two-phase commit, after Gray and Lamport, "Consensus on Transaction Commit" (2006).
//!
//! Both checkers run this code. A state is a few bytes with nothing on the heap, which is the best case for either.

#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum Manager {
    Working,
    Prepared,
    Committed,
    Aborted,
}

#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum Decision {
    Open,
    Commit,
    Abort,
}

/// Messages are never lost or used up, so the coordinator's are implied by its decision.
#[derive(Clone, Debug, Hash, PartialEq)]
pub struct State<const N: usize> {
    pub managers: [Manager; N],
    pub decision: Decision,
    /// A bit for each manager that has sent its vote.
    pub sent: u16,
    /// A bit for each vote that the coordinator has seen.
    pub counted: u16,
}

#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum Action {
    Count(u8),
    Decide(Decision),
    Prepare(u8),
    GiveUp(u8),
    Learn(u8),
}

impl<const N: usize> State<N> {
    pub const INITIAL: Self = Self { managers: [Manager::Working; N], decision: Decision::Open, sent: 0, counted: 0 };

    pub fn actions(&self, mut offer: impl FnMut(Action)) {
        let is_open = self.decision == Decision::Open;
        if is_open {
            if self.counted.count_ones() as usize == N {
                offer(Action::Decide(Decision::Commit));
            }
            offer(Action::Decide(Decision::Abort));
        }
        for (id, &manager) in (0..).zip(&self.managers) {
            if !is_open {
                offer(Action::Learn(id));
            } else if self.sent >> id & 1 != 0 {
                offer(Action::Count(id));
            }
            if manager == Manager::Working {
                offer(Action::Prepare(id));
                offer(Action::GiveUp(id));
            }
        }
    }

    pub fn apply(&mut self, action: Action) {
        match action {
            Action::Count(id) => self.counted |= 1 << id,
            Action::Decide(decision) => self.decision = decision,
            Action::Prepare(id) => {
                self.managers[usize::from(id)] = Manager::Prepared;
                self.sent |= 1 << id;
            }
            Action::GiveUp(id) => self.managers[usize::from(id)] = Manager::Aborted,
            Action::Learn(id) => {
                let is_commit = self.decision == Decision::Commit;
                self.managers[usize::from(id)] = if is_commit { Manager::Committed } else { Manager::Aborted };
            }
        }
    }

    pub fn is_consistent(&self) -> bool {
        !(self.managers.contains(&Manager::Committed) && self.managers.contains(&Manager::Aborted))
    }

    pub fn all_are(&self, wanted: Manager) -> bool {
        self.managers == [wanted; N]
    }
}
