//! Applies moves at the level where each starts, so that the levels above are walked once for all of them.
//!
//! To bring every node to a fixed point before those above it is saturation, after Ciardo, Lüttgen and Siminiceanu
//! (2001). With many processes, its diagrams stay far smaller than those of a breadth-first search.

use super::space::Space;
use super::system::Move;
use crate::memory::{Fallible, List};
use crate::solve::{Bdd, Bdds};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aim {
    /// All that the set leads to, itself included.
    Closure,
    /// What one move of so many steps leads to.
    Successors(u32),
}

/// The work on one set with the moves from `first` on. It waits for the result of another.
struct Frame {
    set: Bdd,
    first: usize,
    /// Where the set is split, the result for its low branch.
    low: Option<Bdd>,
}

enum Task {
    Call(Bdd, usize),
    Return(Bdd),
}

pub(super) struct Sweep {
    aim: Aim,
    frames: List<Frame>,
    task: Task,
}

impl Sweep {
    pub fn new(bdds: &Bdds, aim: Aim, set: &Bdd) -> Self {
        Self { aim, frames: List::new(bdds.budget()), task: Task::Call(set.clone(), 0) }
    }

    fn topic(&self, moves: &[Move], first: usize) -> u32 {
        let steps = if let Aim::Successors(steps) = self.aim { steps } else { 0 };
        steps * moves.len() as u32 + first as u32
    }

    pub async fn finish(mut self, space: &mut Space, moves: &[Move]) -> Fallible<Bdd> {
        loop {
            if let Some(result) = self.advance(space, moves).await? {
                return Ok(result);
            }
        }
    }

    /// Does a little work. `moves` are in order of their tops.
    pub async fn advance(&mut self, space: &mut Space, moves: &[Move]) -> Fallible<Option<Bdd>> {
        let past = |first: usize| first + moves[first..].partition_point(|it| it.top == moves[first].top);
        space.bdds.budget().pause().await;
        let mut result = match core::mem::replace(&mut self.task, Task::Return(Bdd::FALSE)) {
            Task::Return(result) => result,
            Task::Call(set, first) if set.is_false() || first == moves.len() => {
                if self.aim == Aim::Closure {
                    set
                } else {
                    Bdd::FALSE
                }
            }
            Task::Call(set, first) => match space.bdds.recall(&set, self.topic(moves, first))? {
                Some(known) => known,
                None => {
                    self.task = match space.bdds.top(&set) < moves[first].top {
                        true => Task::Call(space.bdds.branch(&set, false)?, first),
                        false => Task::Call(set.clone(), past(first)),
                    };
                    return self.frames.push(Frame { set, first, low: None }).map(|()| None);
                }
            },
        };
        let Some(Frame { set, first, low }) = self.frames.pop() else { return Ok(Some(result)) };
        let (top, own) = (space.bdds.top(&set), &moves[first..past(first)]);
        if let Some(low) = low {
            result = space.bdds.node(top, &low, &result).await?;
        } else if top < moves[first].top {
            self.task = Task::Call(space.bdds.branch(&set, true)?, first);
            return self.frames.push(Frame { set, first, low: Some(result) }).map(|()| None);
        } else {
            let before = result.clone();
            for next in own.iter().filter(|next| [Aim::Closure, Aim::Successors(next.steps)].contains(&self.aim)) {
                let image = next.image(space, if self.aim == Aim::Closure { &result } else { &set }).await?;
                result = space.bdds.or(&result, &image).await?;
            }
            if self.aim == Aim::Closure && result != before {
                self.task = Task::Call(result, past(first));
                return self.frames.push(Frame { set, first, low: None }).map(|()| None);
            }
        }
        space.bdds.note(&set, self.topic(moves, first), &result);
        if self.aim == Aim::Closure {
            space.bdds.note(&result, self.topic(moves, first), &result);
        }
        self.task = Task::Return(result);
        Ok(None)
    }
}
