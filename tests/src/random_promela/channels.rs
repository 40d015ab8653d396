//! Sends, receives and tests of channels.

use std::{format, string::String};

use super::{Context, Writer};

impl Writer {
    pub fn channel_test(&mut self) -> String {
        let (inbox, outbox) = (self.channel(true), self.channel(false));
        match self.dice.below(12) {
            0..3 => format!("nempty({inbox})"),
            3..6 => format!("nfull({outbox})"),
            6 => format!("empty({inbox})"),
            7 => format!("full({outbox})"),
            8 => format!("len({}) < 2", self.dice.pick(&[&inbox, &outbox])),
            9 => format!("!({inbox}?[1])"),
            _ => format!("{inbox}{}[1]", self.dice.pick(&["?", "?", "??"])),
        }
    }

    pub fn message_test(&mut self) -> String {
        self.fill(&[
            "m?[ask, `]",
            "m??[tell, _]",
            "m??[eval(kind), eval(a)]",
            "m?[kind, `]",
            "nfull(m)",
            "len(line) == 0",
        ])
    }

    /// Usually the process's own end of a channel, by one of its names.
    fn channel(&mut self, is_received: bool) -> String {
        if self.dice.percent(self.features.trespassing) {
            return match self.dice.below(4) {
                0 => format!("q[a % {}]", self.processes),
                1 => (if is_received { "outbox" } else { "inbox" }).into(),
                _ => format!("q[{}]", self.dice.below(self.processes)),
            };
        }
        match self.dice.below(8) {
            0 | 1 if self.features.channel_variables => "any".into(),
            2 if self.process < self.processes => {
                format!("q[{}]", (self.process + usize::from(!is_received)) % self.processes)
            }
            _ => (if is_received { "inbox" } else { "outbox" }).into(),
        }
    }

    pub fn transfer(&mut self, context: Context) -> Option<String> {
        let features = self.features;
        if self.uses(features.messages, 45) {
            return Some(self.message_transfer(context));
        }
        if self.uses(features.has_faulty_channels(), 6) {
            return Some(self.faulty_transfer());
        }
        let is_received = self.dice.percent(50);
        let is_rendezvous =
            features.rendezvous && context != Context::DStep && (!features.buffers || self.dice.percent(50));
        let channel = match is_rendezvous {
            true => self.dice.pick(&["r", "r", "r", "s[0]", "s[0]", "s[1]", "s[a % 2]"]).into(),
            false => features.buffers.then(|| self.channel(is_received))?,
        };
        let is_odd = features.odd_transfers && !is_rendezvous && self.dice.percent(40);
        Some(match (is_received, is_odd, self.dice.below(6)) {
            (false, ..) => format!("{channel}{} {}", if is_odd { "!!" } else { "!" }, self.value()),
            (true, true, 0 | 3) if features.rare_forms => {
                channel + &self.fill(&["??<`>", "??eval(#)", "??#", "?<eval(#)>"])
            }
            (true, true, 0..3) => format!("{channel}??{}", self.dice.below(3)),
            (true, true, _) => format!("{channel}?<{}>", self.variable()),
            (true, false, 0) => format!("{channel}?{}", self.dice.pick(&["1", "eval(a)", "eval(x)", "_"])),
            (true, false, _) => format!("{channel}?{}", self.variable()),
        })
    }

    fn message_transfer(&mut self, context: Context) -> String {
        match self.dice.below(10) {
            0..3 => self.fill(&["m!ask, $", "m!tell($)", "m!!kind, $", "m!!tell, $", "m!!ask, $"]),
            3..6 => self.fill(&["m?kind, #", "m?ask(#)", "m??tell, #", "m??_, `", "m??<ask, #>", "m??kind, eval(#)"]),
            6 | 7 if context != Context::DStep => {
                self.fill(&["pair!$, $", "pair!1, $", "pair?1, #", "pair?a, own[a]", "pair?eval(a), _", "pair?_, #"])
            }
            _ if self.uses(self.features.buffers, 25) => "lines!inbox".into(),
            _ => self.fill(&["lines!spare", "lines?line", "line!$", "line?#"]),
        }
    }

    fn faulty_transfer(&mut self) -> String {
        match self.dice.below(3) {
            0 if self.features.buffers => self.fill(&["q[# + 1]!1", "q[# + 1]?_", "inbox?<a>"]),
            1 if self.features.messages => self.fill(&["line = m", "line = unset", "line = pair"]),
            _ => self.fill(&["unset!$", "unset?#", "len(unset) == 0"]),
        }
    }
}
