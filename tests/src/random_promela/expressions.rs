//! Variables, values and conditions.

use std::{format, string::String, string::ToString};

use super::Writer;

impl Writer {
    pub fn variable(&mut self) -> String {
        if self.uses(self.features.types, 20) {
            return self.dice.pick(&["flag", "small", "cell[a % 2].on", "cell[1].level[b % 2]"]).into();
        }
        if self.dice.percent(self.features.sharing) {
            return self.dice.pick(&["x", "x", "y", "y", "own[a]", "own[1]"]).into();
        }
        match self.dice.below(12) {
            0 => "own[_pid]".into(),
            1 => "mine[a % 2]".into(),
            2 if self.features.errors => "mine[b]".into(),
            _ => self.dice.pick(&["a", "b"]).into(),
        }
    }

    pub fn value(&mut self) -> String {
        if self.uses(self.features.types, 20) {
            return self.calculation();
        }
        if self.uses(self.features.errors && self.features.rare_forms, 4) {
            return self.fill(&["(2 % #)", "own[# - 1]", "own[4 * #]", "(# > 0 -> 2 / a : 0)"]);
        }
        match self.dice.below(12) {
            0..4 => self.dice.below(3).to_string(),
            4..7 => self.variable(),
            7 if self.features.errors => format!("2 / {}", self.variable()),
            8 => self.dice.pick(&["_pid % 3", "i % 3"]).into(),
            _ => format!("({} + 1) % 3", self.variable()),
        }
    }

    /// Its value is from 0 to 2, whatever those of its parts are.
    fn calculation(&mut self) -> String {
        let inner = self.fill(&[
            "# ^ #",
            "# | `",
            "~#",
            "-#",
            "!#",
            "# << `",
            "signs >> `",
            "# * signs",
            "(signs - #) / 2",
            "(signs - #) % 2",
            "wide + #",
            "# - # < 0",
            "# && # || #",
            "(# > ` -> # : signs)",
        ]);
        format!("(({inner}) & 3) % 3")
    }

    pub fn comparison(&mut self) -> String {
        format!("{} {} {}", self.variable(), self.dice.pick(&["==", "!=", "!=", "<", "<=", ">="]), self.value())
    }

    pub fn condition(&mut self) -> String {
        let features = self.features;
        let first = match self.dice.below(12) {
            0 | 1 if features.timeout => "timeout".into(),
            2..5 if features.channel_tests => self.channel_test(),
            5 | 6 if features.schedule => self.schedule_test(),
            7 if features.inspection && (1..self.processes).contains(&self.process) => self.inspection(1),
            8 if features.run => format!("_nr_pr > {}", self.pid(self.processes)),
            9 | 10 if features.messages => self.message_test(),
            11 if features.priorities && features.rare_forms => match self.dice.percent(50) {
                true => "_priority == 1".into(),
                false => format!("get_priority({}) < 2", self.some_pid()),
            },
            _ => self.comparison(),
        };
        match self.dice.below(10) {
            0 => format!("{first} && {}", self.comparison()),
            1 => format!("{} && {first}", self.comparison()),
            2 => format!("{first} || {}", self.comparison()),
            _ => first,
        }
    }

    pub fn schedule_test(&mut self) -> String {
        if self.features.rare_forms {
            // It may name a process that is yet to start, or has died.
            let pid = self.some_pid() + usize::from(self.uses(self.features.run, 30));
            // Spin refuses `enabled` beside a rendezvous, and never returns from one that depends on itself.
            let is_other = pid < self.pid(self.process) || self.process == self.processes && !self.features.run;
            match self.dice.below(4) {
                0 | 1 if !self.features.rendezvous && is_other => {
                    return format!("{}enabled({pid})", self.dice.pick(&["", "!"]));
                }
                2 => return format!("pc_value({pid}) % 3 != {}", self.dice.below(3)),
                _ => {}
            }
        }
        match self.dice.below(3) {
            0 if !self.features.rendezvous && (1..self.processes).contains(&self.process) => {
                format!("{}enabled({})", self.dice.pick(&["", "!"]), self.pid(0))
            }
            1 => format!("pc_value({}) > {}", self.pid(0), self.dice.below(6)),
            _ => format!("_last == {}", self.dice.below(self.processes)),
        }
    }

    /// Looks into one of the first so many processes.
    pub fn inspection(&mut self, processes: usize) -> String {
        let process = self.dice.below(processes);
        match self.dice.below(5) {
            0 if self.process == self.processes => "np_".into(),
            1 | 2 => format!("p{process}[{}]@here", self.pid(process)),
            _ => format!("p{process}[{}]:a == 1", self.pid(process)),
        }
    }
}
