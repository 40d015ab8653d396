//! Which parts of the language a model draws on.

use super::Dice;

/// How much of the language the models use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    /// Mostly what reductions and symbolic engines apply to.
    Common,
    /// All that the generator knows, and the rare features often.
    Whole,
}

/// What a model may use.
#[derive(Clone, Copy, Default)]
pub(super) struct Features {
    /// The percentage of variables named that are global.
    pub sharing: usize,
    pub buffers: bool,
    /// The percentage of channel operations that use somebody else's end.
    pub trespassing: usize,
    pub rendezvous: bool,
    pub channel_tests: bool,
    /// Sorted sends, random receives, and receives that keep the message.
    pub odd_transfers: bool,
    pub channel_variables: bool,
    pub hints: bool,
    pub atomic: bool,
    pub d_step: bool,
    pub unless: bool,
    pub timeout: bool,
    pub priorities: bool,
    pub provided: bool,
    /// `enabled`, `pc_value` and `_last`.
    pub schedule: bool,
    /// Remote references, and in properties `np_`.
    pub inspection: bool,
    pub run: bool,
    pub errors: bool,
    pub labels: bool,
    pub trace: bool,
    /// The processes are started by `init`, with their channels as arguments.
    pub init: bool,
    /// The rarer forms of the features above. This and all below are for [`Palette::Whole`] alone.
    pub rare_forms: bool,
    /// An `unless` round any statement, a whole loop or another `unless`.
    pub escapes: bool,
    pub jumps: bool,
    /// Channels with several fields, of which some are channels.
    pub messages: bool,
    /// Types other than `byte`, and all operators.
    pub types: bool,
    /// `for`, `select`, `inline` and late declarations.
    pub shorthand: bool,
    /// The last `proctype` has two processes.
    pub twins: bool,
    /// A never claim with loops, in place of one that counts steps.
    pub claim: bool,
}

impl Features {
    pub fn new(palette: Palette, dice: &mut Dice) -> Self {
        let common = Self::common(dice);
        if palette == Palette::Common { common } else { common.widened(dice) }
    }

    /// A model that creates no channel may not use one.
    pub fn has_faulty_channels(self) -> bool {
        self.errors && self.rare_forms && (self.buffers || self.rendezvous)
    }

    fn common(dice: &mut Dice) -> Self {
        let (rendezvous, buffers) = (dice.percent(35), dice.percent(65));
        Self {
            sharing: [10, 25, 50][dice.below(3)],
            buffers,
            trespassing: [0, 0, 10, 30][dice.below(4)],
            rendezvous,
            channel_tests: buffers && dice.percent(45),
            odd_transfers: buffers && dice.percent(20),
            channel_variables: buffers && dice.percent(25),
            hints: buffers && dice.percent(40),
            atomic: dice.percent(60),
            d_step: dice.percent(35),
            unless: dice.percent(20),
            timeout: dice.percent(30),
            priorities: !rendezvous && dice.percent(6),
            provided: dice.percent(12),
            schedule: dice.percent(8),
            inspection: dice.percent(20),
            run: dice.percent(20),
            errors: dice.percent(12),
            labels: dice.percent(40),
            trace: buffers && dice.percent(6),
            init: dice.percent(25),
            ..Self::default()
        }
    }

    fn widened(mut self, dice: &mut Dice) -> Self {
        self.rare_forms = true;
        for (feature, percent) in [
            (&mut self.priorities, if self.rendezvous { 5 } else { 25 }),
            (&mut self.provided, 15),
            (&mut self.schedule, 30),
            (&mut self.inspection, 15),
            (&mut self.run, 10),
            (&mut self.odd_transfers, if self.buffers { 25 } else { 0 }),
            (&mut self.trace, if self.buffers { 8 } else { 0 }),
            (&mut self.escapes, 30),
            (&mut self.jumps, 30),
            (&mut self.messages, 25),
            (&mut self.types, 25),
            (&mut self.shorthand, 25),
            (&mut self.twins, 15),
            (&mut self.claim, 35),
        ] {
            *feature |= dice.percent(percent);
        }
        self
    }
}
