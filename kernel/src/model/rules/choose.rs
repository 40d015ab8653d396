//! Finds the values for a move's levels, by backtracking.
//!
//! The turning points of a level cut the numbers into stretches, each of which its sieve passes or fails whole. A
//! stretch that passes is listed if it is short, and else sampled near its ends. An edge's choice has a digit for each
//! level, whose radix is the number of that level's candidates, so any edge is found again in one descent.

use bytemuck::{Pod, Zeroable};

use super::execute::{Word, get, run, set};
use super::ratio;
use super::tables::{FRAME_WORDS, Level, Move, Tables};
use crate::model::program::Span;
use crate::system::Cut;

/// Choices are below this, which leaves a cursor room for a cut.
pub(super) const CHOICE_LIMIT: u64 = 1 << 61;
/// A stretch with more integers is sampled.
const LONGEST_STRETCH: u64 = 1 << 24;
/// How far samples lie from the end of a stretch.
const OFFSETS: [i8; 6] = [1, 2, 3, 5, 10, 100];
/// Where samples lie between two rationals, in eighths of the way.
const EIGHTHS: [i8; 3] = [4, 1, 7];

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Frame {
    value: Word,
    digit: u64,
    radix: u64,
    /// What one more in the digit adds to the choice.
    weight: u64,
    /// With the digits up to this level's.
    choice: u64,
    /// How many candidates follow the value as its neighbours, away from zero.
    neighbours: u64,
    /// Those of the levels before it.
    deviations: u64,
    /// Not 0 if another value than its first is a deviation.
    is_sampled: u64,
}

/// Counts a level's candidates as they go by, and keeps the one that the frame's digit stands for.
struct Count<'f> {
    frame: &'f mut Frame,
    is_real: bool,
    /// 1 or -1: candidates are listed from zero upwards, and then downwards.
    sign: i64,
}

impl Count<'_> {
    fn offer(&mut self, first: i64, count: u64) {
        if let Some(skipped) = self.frame.digit.checked_sub(self.frame.radix).filter(|&skipped| skipped < count) {
            self.frame.value = (first + self.sign * skipped as i64).to_le_bytes();
            self.frame.neighbours = count - skipped - 1;
        }
        self.frame.radix += count;
    }

    fn precedes(&self, a: i64, b: i64) -> bool {
        let (low, high) = if self.sign > 0 { (a, b) } else { (b, a) };
        if self.is_real { ratio::is_less(low, high) } else { low < high }
    }

    /// The sample with this number, of the stretch between two points or beyond the last.
    fn sample(&self, from: i64, to: Option<i64>, number: usize) -> Option<i64> {
        match (self.is_real, to) {
            (true, Some(to)) => {
                let share = |point, eighths: i8| ratio::multiply(point, ratio::new(eighths.into(), 8)?);
                ratio::add(share(from, 8 - EIGHTHS[number])?, share(to, EIGHTHS[number])?)
            }
            (true, None) => ratio::add(from, ratio::new(self.sign * i64::from(OFFSETS[number]), 2)?),
            (false, Some(to)) if number % 2 == 1 => to.checked_sub(self.sign * i64::from(OFFSETS[number / 2])),
            (false, _) => from.checked_add(self.sign * i64::from(OFFSETS[number >> u32::from(to.is_some())])),
        }
    }
}

pub(super) struct Chooser<'a> {
    pub tables: &'a Tables<'a>,
    pub words: &'a mut [Word],
    /// Why edges may be missing.
    pub cut: Option<Cut>,
    /// The instructions so far.
    pub work: u64,
}

impl Chooser<'_> {
    #[inline(always)]
    pub fn passes(&mut self, code: Span) -> bool {
        let code = &self.tables.code[code.range()];
        self.work += 1 + code.len() as u64;
        code.is_empty() || run(code, self.words).unwrap_or_else(|| self.lose(Cut::Overflow))
    }

    /// Always false.
    pub fn lose(&mut self, cut: Cut) -> bool {
        self.cut = self.cut.or(Some(cut));
        false
    }

    /// Whether the state allows the move, as far as that does not depend on its levels.
    #[inline(always)]
    pub fn admits(&mut self, it: &Move) -> bool {
        // The test of a sampled move is about the samples, so that it fails says nothing of the other values.
        if it.is_sampled != 0 {
            self.lose(Cut::Unlisted);
        }
        get(self.words, it.word as usize) as u64 & it.mask == it.value && self.passes(it.test)
    }

    fn registers(&self, depth: usize) -> core::ops::Range<usize> {
        let start = 2 * self.tables.header.state_words() + depth * FRAME_WORDS;
        start..start + FRAME_WORDS
    }

    fn frame(&self, depth: usize) -> Frame {
        bytemuck::pod_read_unaligned(self.words[self.registers(depth)].as_flattened())
    }

    fn keep(&mut self, depth: usize, frame: &Frame) {
        let registers = self.registers(depth);
        self.words[registers].as_flattened_mut().copy_from_slice(bytemuck::bytes_of(frame));
    }

    /// The choice of the edge that was just found. `origin` is the move's choice before any digit, and the weight of
    /// the first.
    #[inline(always)]
    pub fn choice(&self, it: &Move, origin: [u64; 2]) -> u64 {
        it.levels.range().len().checked_sub(1).map_or(origin[0], |last| self.frame(last).choice)
    }

    /// Finds the first edge of a move that is admitted, or the next.
    #[inline(always)]
    pub fn find(&mut self, it: &Move, origin: [u64; 2], is_first: bool) -> bool {
        if it.levels.start == it.levels.end { is_first } else { self.backtrack(it, origin, is_first) }
    }

    fn backtrack(&mut self, it: &Move, origin: [u64; 2], mut is_entering: bool) -> bool {
        let levels = &self.tables.levels[it.levels.range()];
        let until = self.work + u64::from(self.tables.header.patience) + 256 * levels.len() as u64;
        let mut depth = if is_entering { 0 } else { levels.len() - 1 };
        while let Some(level) = levels.get(depth) {
            if self.work > until {
                return self.lose(Cut::Unlisted);
            }
            let has_value = if is_entering { self.open(it, depth, origin, 0) } else { self.advance(it, depth) };
            if !has_value && depth == 0 {
                return false;
            }
            is_entering = has_value && self.passes(level.test);
            depth = depth + usize::from(is_entering) - usize::from(!has_value);
        }
        true
    }

    /// Gives each level the digit that it has in `choice`. False if that is no edge.
    pub fn descend(&mut self, it: &Move, origin: [u64; 2], choice: u64) -> bool {
        let mut levels = self.tables.levels[it.levels.range()].iter().enumerate();
        levels.all(|(depth, level)| self.open(it, depth, origin, choice) && self.passes(level.test))
    }

    fn open(&mut self, it: &Move, depth: usize, [first, weight]: [u64; 2], choice: u64) -> bool {
        let mut frame = Frame { choice: first, weight, ..Frame::default() };
        if let Some(before) = depth.checked_sub(1).map(|before| self.frame(before)) {
            (frame.choice, frame.weight) = (before.choice, before.weight.saturating_mul(before.radix));
            frame.deviations = before.deviations.saturating_add(before.is_sampled.min(before.digit));
        }
        self.count(it, depth, &mut frame);
        frame.digit = choice.checked_div(frame.weight).and_then(|rest| rest.checked_rem(frame.radix)).unwrap_or(0);
        if frame.digit > 0 {
            frame.choice = frame.choice.wrapping_add(frame.digit * frame.weight);
            self.count(it, depth, &mut frame);
        }
        self.keep(depth, &frame);
        frame.radix > 0
    }

    fn advance(&mut self, it: &Move, depth: usize) -> bool {
        let mut frame = self.frame(depth);
        (frame.digit, frame.choice) = (frame.digit.saturating_add(1), frame.choice.saturating_add(frame.weight));
        if frame.digit >= frame.radix {
            return false;
        }
        if frame.choice >= CHOICE_LIMIT - 1 {
            return self.lose(Cut::Unlisted);
        }
        if frame.neighbours > 0 {
            let value = i64::from_le_bytes(frame.value);
            (frame.value, frame.neighbours) = (value.wrapping_add(value.signum()).to_le_bytes(), frame.neighbours - 1);
        } else {
            self.count(it, depth, &mut frame);
        }
        self.work += 4;
        self.keep(depth, &frame);
        true
    }

    /// Sets the frame's radix, and the value for its digit.
    fn count(&mut self, it: &Move, depth: usize, frame: &mut Frame) {
        let level = &self.tables.levels[it.levels.start as usize + depth];
        let mut count = Count { frame, is_real: level.is_real != 0, sign: 1 };
        count.frame.radix = 0;
        if !self.passes(level.points) {
            return;
        }
        if self.sifts(level, depth, Some(0)) {
            count.offer(0, 1);
        }
        for sign in [1, -1] {
            count.sign = sign;
            let mut last = Some(0);
            while let Some(from) = last {
                let points =
                    (0..level.point_count).map(|point| get(self.words, (self.tables.header.points + point) as usize));
                let ahead = points.filter(|&point| count.precedes(from, point));
                last = ahead.reduce(|nearest, point| if count.precedes(point, nearest) { point } else { nearest });
                self.work += 4 + u64::from(level.point_count);
                self.count_stretch(it, depth, from, last, &mut count);
                if let Some(point) = last.filter(|_| self.sifts(level, depth, last)) {
                    count.offer(point, 1);
                }
            }
        }
        // Where a test may yet refuse the first value, the others are needed to get anywhere.
        frame.is_sampled &= u64::from(level.test.start == level.test.end);
        if frame.is_sampled != 0 && frame.deviations >= it.deviations.into() {
            frame.radix = frame.radix.min(1);
        }
    }

    fn count_stretch(&mut self, it: &Move, depth: usize, from: i64, to: Option<i64>, count: &mut Count) {
        let level = &self.tables.levels[it.levels.start as usize + depth];
        let integers = to.filter(|_| !count.is_real).map(|to| to.abs_diff(from) - 1);
        if integers == Some(0) || !self.sifts(level, depth, count.sample(from, to, 0)) {
            return;
        }
        if let Some(integers @ ..=LONGEST_STRETCH) = integers {
            return count.offer(from + count.sign, integers);
        }
        self.lose(Cut::Unlisted);
        count.frame.is_sampled = 1;
        let from_each_end = usize::from(it.samples).min(OFFSETS.len());
        let samples = match to {
            Some(_) if count.is_real => EIGHTHS.len(),
            Some(_) => 2 * from_each_end,
            None => from_each_end,
        };
        for number in 0..samples {
            if let Some(sample) = count.sample(from, to, number) {
                count.offer(sample, 1);
            }
        }
    }

    /// Whether the sieve passes a value, which is `None` if it is too large.
    fn sifts(&mut self, level: &Level, depth: usize, value: Option<i64>) -> bool {
        let Some(value) = value else { return self.lose(Cut::Overflow) };
        let register = self.registers(depth).start;
        set(self.words, register, value);
        self.passes(level.sieve)
    }
}
