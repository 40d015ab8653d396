//! Formulas, never claims and monitors.

use std::{format, string::String};

use super::Writer;

impl Writer {
    pub fn proposition(&mut self) -> String {
        let text = match self.dice.below(12) {
            // Spin takes no reference to a later `proctype`.
            0..3 if self.features.inspection && self.process > 0 => self.inspection(self.process),
            3 if self.features.buffers => format!("len(q[{}]) > 0", self.dice.below(self.processes)),
            4 if self.features.schedule => format!("_last == {}", self.dice.below(2)),
            5..8 if self.features.schedule && self.features.rare_forms => self.schedule_test(),
            8 if self.features.rare_forms && self.features.inspection && self.process == self.processes => "np_".into(),
            _ => {
                let variable = self.dice.pick(&["x", "x", "y", "y", "own[0]", "own[1]"]);
                format!("{variable} {} {}", self.dice.pick(&["==", "!="]), self.dice.below(3))
            }
        };
        format!("({text})")
    }

    pub fn properties(&mut self) -> String {
        let shapes = [
            "[] (P || Q)",
            "<> P",
            "[] <> P",
            "<> [] P",
            "[] (P -> <> Q)",
            "P U Q",
            "[] (P -> [] Q)",
            "([] <> P) -> <> Q",
        ];
        let mut text = String::new();
        for name in ["first", "second"] {
            let shape = self.dice.pick(&shapes);
            let formula = shape.replace('P', &self.proposition()).replace('Q', &self.proposition());
            text += &format!("ltl {name} {{ {formula} }}\n");
        }
        if self.features.claim {
            text += &self.claim();
        } else if self.dice.percent(10) {
            // It counts steps.
            text += &format!("never {{ true; true; true; {0}; !{0} }}\n", self.proposition());
        }
        text
    }

    fn claim(&mut self) -> String {
        let shape = self.dice.pick(&[
            "do :: true :: P -> break od; accept: do :: Q od",
            "do :: P -> break :: else od; do :: Q -> break :: P od",
            "again: do :: !P :: P -> break od; accept: Q; goto again",
            "do :: true :: atomic { P -> assert(!Q) } od",
            "do :: P; Q; accept: true :: !P od",
            "{ do :: true od } unless { P && Q }",
        ]);
        let first = match self.dice.below(8) {
            0 if self.features.timeout => "(timeout)".into(),
            1 if self.features.buffers => self.fill(&["(q[0]?[`])", "(q[1]??[`])"]),
            2 | 3 if self.features.labels => "(np_)".into(),
            _ => self.proposition(),
        };
        format!("never {{ {} }}\n", shape.replace('P', &first).replace('Q', &self.proposition()))
    }

    pub fn monitor(&mut self) -> &'static str {
        let monitors = [
            "trace { end: do :: q[0]?0 :: q[0]?1 :: q[0]?2; q[0]?0 od }\n",
            "trace { end: do :: q[1]!_; q[1]?_ od }\n",
            "trace { end: do :: q[0]!0 :: q[0]!1; endless: q[0]!_ :: q[0]!2 od }\n",
            "notrace { do :: q[0]!0 :: q[0]!1 -> break od; q[0]!1 }\n",
            "notrace { q[1]?_; q[1]?2 }\n",
        ];
        if self.features.rare_forms { self.dice.pick(&monitors) } else { monitors[0] }
    }
}
