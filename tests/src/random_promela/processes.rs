//! The globals and the processes of a model.

use std::{format, string::String, vec::Vec};

use super::{Context, Writer};

impl Writer {
    pub fn model(mut self) -> String {
        let (features, count) = (self.features, self.processes);
        let mut text = String::from("byte x, y, own[8], unread;\n");
        if features.buffers {
            text += &format!("chan q[{count}] = [{}] of {{ byte }};\n", 1 + self.dice.below(2));
        }
        if features.rendezvous {
            text += "chan r = [0] of { byte };\nchan s[2] = [0] of { byte };\n";
        }
        text += &self.rare_globals();
        let mut bodies = Vec::from_iter((0..count).map(|process| self.proctype(process)));
        if features.run {
            bodies.insert(0, self.worker());
        }
        text += &bodies.concat();
        if features.init {
            let starts = Vec::from_iter((0..count).map(|process| self.start(process))).join("; ");
            let wrapper = self.dice.pick(&["atomic", "atomic", ""]);
            text += &format!("init {{ y = {}; {wrapper} {{ {starts} }} }}\n", self.dice.below(2));
        }
        if features.trace {
            text += self.monitor();
        }
        self.process = count;
        text + &self.properties()
    }

    fn rare_globals(&mut self) -> String {
        let mut text = String::new();
        if self.features.messages {
            let (capacity, forwarded) = (1 + self.dice.below(3), usize::from(!self.features.rendezvous));
            text += &format!("mtype = {{ ask, tell }};\nchan m = [{capacity}] of {{ mtype, byte }};\n");
            text += &format!("chan pair = [{forwarded}] of {{ bit, byte }};\n");
            text += "chan lines = [1] of { chan };\nchan spare = [1] of { byte };\n";
        }
        if self.features.types {
            text += "typedef Cell { bit on = 1; short level[2] };\n";
            text += "Cell cell[2];\nbool flag;\nunsigned small : 2 = 3;\nshort signs = -1;\nint wide;\n";
        }
        if self.features.shorthand {
            text += "inline bump(v) { v = (v + 1) % 3 }\n";
            text += "inline await(v, w) { if :: v != w :: v == 0 -> bump(v) fi }\n";
            text += "inline swap(v, w) { atomic { unread = v; v = w; w = unread; unread = 0 } }\n";
        }
        if self.features.has_faulty_channels() {
            text += "chan unset;\n";
        }
        text
    }

    fn start(&mut self, process: usize) -> String {
        let next = (process + 1) % self.processes;
        let arguments = if self.features.buffers { format!("q[{process}], q[{next}]") } else { String::new() };
        format!("run p{process}({arguments}){}", self.priority_of_run())
    }

    pub fn priority_of_run(&mut self) -> &'static str {
        match self.uses(self.features.priorities && self.features.rare_forms, 50) {
            true => self.dice.pick(&[" priority 1", " priority 2", " priority 3"]),
            false => "",
        }
    }

    fn proctype(&mut self, process: usize) -> String {
        let features = self.features;
        self.process = process;
        let takes_channels = features.init && features.buffers;
        let is_doubled = features.twins && process + 1 == self.processes;
        let mut text = String::from(if features.init {
            ""
        } else if is_doubled {
            "active [2] "
        } else {
            "active "
        });
        text += &format!("proctype p{process}({})", if takes_channels { "chan inbox, outbox" } else { "" });
        if features.priorities {
            text += &format!(" priority {}", 1 + self.dice.below(2));
        }
        if features.provided && self.dice.percent(50) {
            text += &format!(" provided ({})", self.proviso());
        }
        text += &format!(" {{\n  byte a, b = {}, i, j, mine[2];\n", self.dice.below(2));
        if features.buffers && !takes_channels {
            text += &format!("  chan inbox = q[{process}], outbox = q[{}];\n", (process + 1) % self.processes);
        }
        if features.channel_variables {
            text += &format!("  chan any = q[{}];\n", self.dice.below(self.processes));
        }
        text += self.rare_locals();
        if features.hints {
            text += self.dice.pick(&["  xr inbox;\n", "  xs outbox;\n", "  xr inbox; xs outbox;\n", ""]);
        }
        if self.dice.percent(50) {
            text += &format!("  {};\n", self.sequence(1, Context::Free));
        }
        text += "here:\n";
        text += &match self.dice.percent(35) {
            true => format!("  {};\n  {}", self.simple(Context::Free), self.sequence(2, Context::Free)),
            false => self.main_loop(),
        };
        if features.jumps {
            text += &format!(";\nout:\n  {}", self.simple(Context::Free));
        }
        text + "\n}\n"
    }

    fn rare_locals(&self) -> &'static str {
        if self.features.messages { "  chan line = spare;\n  mtype kind = ask;\n" } else { "" }
    }

    fn proviso(&mut self) -> String {
        match self.uses(self.features.rare_forms, 50) {
            // The clause stands before the locals, and so cannot name them.
            true => format!("{} || {}", self.proposition(), self.dice.pick(&["x == 0", "y != 1", "own[_pid] < 2"])),
            false => self.dice.pick(&["x != 1 || y > 0", "own[7] == 0", "y != 2"]).into(),
        }
    }

    fn main_loop(&mut self) -> String {
        let mut text = String::from(if self.dice.percent(50) { "end:\n  do\n" } else { "  do\n" });
        for _ in 0..=self.dice.below(2) {
            text += &format!("  :: {}; {}\n", self.opener(), self.sequence(1, Context::Free));
        }
        if self.dice.percent(40) {
            text += &format!("  :: {} -> break\n", self.condition());
        }
        text += "  od";
        if self.uses(self.features.escapes, 25) {
            text += &format!(" unless {}", self.escape(0, Context::Free));
        }
        text
    }

    /// A short process that may bring a channel of its own, and dies.
    fn worker(&mut self) -> String {
        self.process = self.processes;
        let mut text = String::from("proctype w(byte a) {\n  byte b, i, j, mine[2];\n");
        if self.features.buffers {
            let inbox = self.dice.pick(&["[1] of { byte }", "q[0]", "q[1]"]);
            text += &format!("  chan inbox = {inbox};\n  chan outbox = q[{}];\n", self.dice.below(self.processes));
        }
        if self.features.channel_variables {
            text = format!("chan posted = [1] of {{ byte }};\n{text}  chan any = inbox;\n  posted = inbox;\n");
        }
        text += self.rare_locals();
        text + &format!("  {}; {}\n}}\n", self.simple(Context::Free), self.simple(Context::Free))
    }
}
