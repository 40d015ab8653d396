//! Seeded formulas, as text so that a failure prints something to paste into a test, and seeded words.

use std::format;
use std::string::String;
use std::vec::Vec;

use rand_core::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Letter;

pub(super) struct Random {
    source: Xoshiro256PlusPlus,
    propositions: usize,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { source: Xoshiro256PlusPlus::seed_from_u64(seed), propositions: 2 + seed as usize % 4 }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.source.next_u32() as usize % bound
    }

    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.below(options.len())]
    }

    pub fn formula(&mut self, size: usize) -> String {
        if size <= 1 {
            return match self.below(30) {
                0 => self.pick(&["0", "1"]).into(),
                _ => format!("{}p{}", self.pick(&["", "!"]), self.below(self.propositions)),
            };
        }
        if size == 2 || self.below(5) < 2 {
            return format!(
                "{}{}",
                self.pick(&["!", "X", "X", "F", "F", "G", "G", "GF", "FG"]),
                self.formula(size - 1)
            );
        }
        let left = 1 + self.below(size - 2);
        let operator = self.pick(&["&", "&", "&", "|", "|", ">", "=", "U", "U", "W", "R"]);
        format!("({} {operator} {})", self.formula(left), self.formula(size - 1 - left))
    }

    /// Some fairness assumptions and a random conclusion, combined in one of several ways.
    pub fn fairness_formula(&mut self) -> String {
        let shapes = ["GF#", "GF#", "FG#", "(FG# > GF#)", "(GF# > GF#)", "G(# > F#)", "GF(# & X#)", "GF(# | #)", "F#"];
        let favourite = self.pick(&shapes);
        let count = 1 + self.below(5);
        let assumptions: Vec<_> =
            (0..count).map(|_| if self.below(2) == 0 { favourite } else { self.pick(&shapes) }).collect();
        let frame = self.pick(&["!(@ > $)", "!(@ > $)", "!(@ > G(# > F#))", "@", "@ > $", "G($ | @)", "$ U ($ & @)"]);
        let mut text = String::new();
        for symbol in frame.replace('@', &format!("({})", assumptions.join(" & "))).chars() {
            let size = match symbol {
                '#' => [1, 1, 1, 1, 1, 1, 2, 3][self.below(8)],
                '$' => 1 + self.below(6),
                _ => {
                    text.push(symbol);
                    continue;
                }
            };
            text += &self.formula(size);
        }
        text
    }

    /// In half the words some propositions never change, or `[]` would rarely hold.
    pub fn word(&mut self, length: usize) -> Vec<Letter> {
        let base = self.source.next_u64();
        let varying = if self.below(2) == 0 { Letter::MAX } else { self.source.next_u64() };
        (0..length).map(|_| (base ^ (self.source.next_u64() & varying)) % (1 << self.propositions)).collect()
    }
}
