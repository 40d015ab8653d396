//! Which variable to decide next: the one most active in recent conflicts, with the value that it last had.

use super::Literal;
use crate::memory::{Budget, Fallible, List};

const ABSENT: u32 = u32::MAX;
const DECAY: f32 = 0.9;
const CEILING: f32 = 1e30;

#[derive(Clone, Copy, Debug)]
struct Candidate {
    activity: f32,
    /// Its place in the heap, or [`ABSENT`].
    place: u32,
    was_true: bool,
}

#[derive(Debug)]
pub(super) struct Order {
    candidates: List<Candidate>,
    /// Variables with their activities. None is more active than its parent.
    heap: List<(f32, u32)>,
    increment: f32,
}

impl Order {
    pub fn new(budget: &Budget) -> Self {
        Self { candidates: List::new(budget), heap: List::new(budget), increment: 1.0 }
    }

    pub fn add_variable(&mut self) -> Fallible<()> {
        self.candidates.push(Candidate { activity: 0.0, place: ABSENT, was_true: false })
    }

    #[inline]
    pub fn insert(&mut self, variable: usize) -> Fallible<()> {
        let Candidate { activity, place, .. } = self.candidates[variable];
        if place == ABSENT {
            self.heap.push((activity, variable as u32))?;
            self.raise(self.heap.len() - 1, (activity, variable as u32));
        }
        Ok(())
    }

    #[inline]
    pub fn save_phase(&mut self, literal: Literal) {
        self.candidates[literal.variable()].was_true = !literal.is_negated();
    }

    #[inline]
    fn put(&mut self, place: usize, entry: (f32, u32)) {
        self.heap[place] = entry;
        self.candidates[entry.1 as usize].place = place as u32;
    }

    #[inline]
    fn raise(&mut self, mut place: usize, entry: (f32, u32)) {
        while place > 0 && self.heap[(place - 1) / 2].0 < entry.0 {
            self.put(place, self.heap[(place - 1) / 2]);
            place = (place - 1) / 2;
        }
        self.put(place, entry);
    }

    /// Takes out the most active variable, in its saved phase.
    pub fn pop(&mut self) -> Option<Literal> {
        let (top, last) = (self.heap.first()?.1 as usize, self.heap.pop()?);
        if !self.heap.is_empty() {
            let mut place = 0;
            while let Some(left) = self.heap.get(2 * place + 1) {
                let is_right = self.heap.get(2 * place + 2).is_some_and(|right| right.0 > left.0);
                let child = 2 * place + 1 + usize::from(is_right);
                if self.heap[child].0 <= last.0 {
                    break;
                }
                self.put(place, self.heap[child]);
                place = child;
            }
            self.put(place, last);
        }
        self.candidates[top].place = ABSENT;
        Some(Literal::of(top).negated_if(!self.candidates[top].was_true))
    }

    pub fn bump(&mut self, variable: usize) {
        self.candidates[variable].activity += self.increment;
        let Candidate { activity, place, .. } = self.candidates[variable];
        if place != ABSENT {
            self.raise(place as usize, (activity, variable as u32));
        }
    }

    /// Makes later bumps count for more.
    pub fn decay(&mut self) {
        self.increment /= DECAY;
        if self.increment > CEILING {
            self.increment /= CEILING;
            self.candidates.iter_mut().for_each(|candidate| candidate.activity /= CEILING);
            self.heap.iter_mut().for_each(|entry| entry.0 /= CEILING);
        }
    }
}
