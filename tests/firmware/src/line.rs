//! A line of output: a word, then `key=value` pairs. Rust's formatting would count towards the kernel's flash.

use gimlet_kernel::search::Statistics;
use gimlet_kernel::{Reason, Verdict, Violation};

use crate::board::print;

#[must_use]
pub struct Line;

impl Line {
    pub fn new(word: &str) -> Self {
        print(word.as_bytes());
        Self
    }

    #[inline(never)]
    pub fn text(self, key: &str, value: &str) -> Self {
        [" ", key, "=", value].iter().for_each(|part| print(part.as_bytes()));
        self
    }

    #[inline(never)]
    pub fn number(self, key: &str, value: u64) -> Self {
        let line = self.text(key, "");
        let (value, mut place) = (u32::try_from(value).unwrap(), 1);
        while value / place >= 10 {
            place *= 10;
        }
        while place > 0 {
            print(&[b'0' + (value / place % 10) as u8]);
            place /= 10;
        }
        line
    }

    pub fn hex(self, key: &str, bytes: &[u8]) -> Self {
        let line = self.text(key, "");
        bytes
            .iter()
            .for_each(|byte| print(&[byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)])));
        line
    }

    /// The verdict has the word of the command line's JSON: its kind or its reason, if it has one.
    #[inline(never)]
    pub fn result(self, verdict: Verdict, statistics: &Statistics) -> Self {
        let word = match verdict {
            Verdict::Holds => "holds",
            Verdict::Violated(Violation::Assertion) => "assertion",
            Verdict::Violated(Violation::Deadlock) => "deadlock",
            Verdict::Violated(Violation::Claim) => "claim",
            Verdict::Violated(Violation::Cycle) => "cycle",
            Verdict::Violated(Violation::Invariant) => "invariant",
            Verdict::Inconclusive(Reason::Memory) => "memory",
            _ => "other",
        };
        let Statistics { states, transitions, fuel, .. } = *statistics;
        self.text("result", word).number("states", states).number("transitions", transitions).number("fuel", fuel)
    }

    pub fn end(self) {
        print(b"\n");
    }
}
