//! Small random models that Spin accepts too, for comparing ways to check them.
//!
//! Each seed switches on some features of the language, so that the rare ones do not drown the rest. Values stay below
//! 3 and processes few, so most models have at most a few thousand states.

// The kernel's own tests, which have no prelude of `std`, use this file too.
use std::{format, string::String, string::ToString, vec::Vec};

use super::dice::Dice;

/// The text of a model with `ltl` blocks, and perhaps a never claim and labels.
pub fn random_promela(seed: u64) -> String {
    promela_from(Dice::seeded(seed))
}

/// Such a model, as `dice` choose it.
pub fn promela_from(mut dice: Dice) -> String {
    let features = Features::new(&mut dice);
    let processes = 2 + dice.below(2);
    Writer { dice, features, processes, process: 0, labels: 0, counters: 0 }.model()
}

/// What a model may use.
#[derive(Clone, Copy)]
struct Features {
    /// The percentage of variables named that are global.
    sharing: usize,
    buffers: bool,
    /// The percentage of channel operations that use somebody else's end.
    trespassing: usize,
    rendezvous: bool,
    channel_tests: bool,
    /// Sorted sends, random receives, and receives that keep the message.
    odd_transfers: bool,
    channel_variables: bool,
    hints: bool,
    atomic: bool,
    d_step: bool,
    unless: bool,
    timeout: bool,
    priorities: bool,
    provided: bool,
    /// `enabled`, `pc_value` and `_last`.
    schedule: bool,
    /// Remote references, and in properties `np_`.
    inspection: bool,
    run: bool,
    errors: bool,
    labels: bool,
    trace: bool,
    /// The processes are started by `init`, with their channels as arguments.
    init: bool,
}

impl Features {
    fn new(dice: &mut Dice) -> Self {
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
            // Spin has neither priorities nor `enabled` beside a rendezvous.
            priorities: !rendezvous && dice.percent(6),
            provided: dice.percent(12),
            schedule: dice.percent(8),
            inspection: dice.percent(20),
            run: dice.percent(20),
            errors: dice.percent(12),
            labels: dice.percent(40),
            trace: buffers && dice.percent(6),
            init: dice.percent(25),
        }
    }
}

/// Where a statement stands.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Free,
    Atomic,
    DStep,
}

struct Writer {
    dice: Dice,
    features: Features,
    processes: usize,
    /// The process being written. The one that `run` starts comes after the others.
    process: usize,
    labels: usize,
    /// How many counted loops the statement is in.
    counters: usize,
}

impl Writer {
    fn model(mut self) -> String {
        let (features, count) = (self.features, self.processes);
        let mut text = String::from("byte x, y, own[8], unread;\n");
        if features.buffers {
            text += &format!("chan q[{count}] = [{}] of {{ byte }};\n", 1 + self.dice.below(2));
        }
        if features.rendezvous {
            text += "chan r = [0] of { byte };\nchan s[2] = [0] of { byte };\n";
        }
        let mut bodies = Vec::from_iter((0..count).map(|process| self.proctype(process)));
        if features.run {
            bodies.insert(0, self.worker());
        }
        text += &bodies.concat();
        if features.init {
            let start = |process| format!("run p{process}({})", self.arguments(process));
            let starts = Vec::from_iter((0..count).map(start)).join("; ");
            let wrapper = self.dice.pick(&["atomic", "atomic", ""]);
            text += &format!("init {{ y = {}; {wrapper} {{ {starts} }} }}\n", self.dice.below(2));
        }
        if features.trace {
            text += "trace { end: do :: q[0]?0 :: q[0]?1 :: q[0]?2; q[0]?0 od }\n";
        }
        self.process = count;
        text + &self.properties()
    }

    fn arguments(&self, process: usize) -> String {
        if self.features.buffers {
            format!("q[{process}], q[{}]", (process + 1) % self.processes)
        } else {
            String::new()
        }
    }

    fn pid(&self, process: usize) -> usize {
        process + usize::from(self.features.init)
    }

    fn proctype(&mut self, process: usize) -> String {
        let features = self.features;
        self.process = process;
        let takes_channels = features.init && features.buffers;
        let mut text = String::from(if features.init { "" } else { "active " });
        text += &format!("proctype p{process}({})", if takes_channels { "chan inbox, outbox" } else { "" });
        if features.priorities {
            text += &format!(" priority {}", 1 + self.dice.below(2));
        }
        if features.provided && self.dice.percent(50) {
            text += self.dice.pick(&[" provided (x != 1 || y > 0)", " provided (own[7] == 0)", " provided (y != 2)"]);
        }
        text += &format!(" {{\n  byte a, b = {}, i, j, mine[2];\n", self.dice.below(2));
        if features.buffers && !takes_channels {
            text += &format!("  chan inbox = q[{process}], outbox = q[{}];\n", (process + 1) % self.processes);
        }
        if features.channel_variables {
            text += &format!("  chan any = q[{}];\n", self.dice.below(self.processes));
        }
        if features.hints {
            text += self.dice.pick(&["  xr inbox;\n", "  xs outbox;\n", "  xr inbox; xs outbox;\n", ""]);
        }
        if self.dice.percent(50) {
            text += &format!("  {};\n", self.sequence(1, Context::Free));
        }
        text += "here:\n";
        if self.dice.percent(35) {
            return text + &format!("  {};\n  {}\n}}\n", self.simple(Context::Free), self.sequence(2, Context::Free));
        }
        text += if self.dice.percent(50) { "end:\n  do\n" } else { "  do\n" };
        for _ in 0..=self.dice.below(2) {
            text += &format!("  :: {}; {}\n", self.opener(), self.sequence(1, Context::Free));
        }
        if self.dice.percent(40) {
            text += &format!("  :: {} -> break\n", self.condition());
        }
        text + "  od\n}\n"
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
        text + &format!("  {}; {}\n}}\n", self.simple(Context::Free), self.simple(Context::Free))
    }

    fn variable(&mut self) -> String {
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

    fn value(&mut self) -> String {
        match self.dice.below(12) {
            0..4 => self.dice.below(3).to_string(),
            4..7 => self.variable(),
            7 if self.features.errors => format!("2 / {}", self.variable()),
            8 => self.dice.pick(&["_pid % 3", "i % 3"]).into(),
            _ => format!("({} + 1) % 3", self.variable()),
        }
    }

    fn comparison(&mut self) -> String {
        format!("{} {} {}", self.variable(), self.dice.pick(&["==", "!=", "!=", "<", "<=", ">="]), self.value())
    }

    fn condition(&mut self) -> String {
        let features = self.features;
        let first = match self.dice.below(12) {
            0 | 1 if features.timeout => "timeout".into(),
            2..5 if features.channel_tests => self.channel_test(),
            5 | 6 if features.schedule => self.schedule_test(),
            7 if features.inspection && (1..self.processes).contains(&self.process) => self.inspection(1),
            8 if features.run => format!("_nr_pr > {}", self.pid(self.processes)),
            _ => self.comparison(),
        };
        match self.dice.below(10) {
            0 => format!("{first} && {}", self.comparison()),
            1 => format!("{} && {first}", self.comparison()),
            2 => format!("{first} || {}", self.comparison()),
            _ => first,
        }
    }

    fn channel_test(&mut self) -> String {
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

    fn schedule_test(&mut self) -> String {
        match self.dice.below(3) {
            0 if !self.features.rendezvous && (1..self.processes).contains(&self.process) => {
                format!("{}enabled({})", self.dice.pick(&["", "!"]), self.pid(0))
            }
            1 => format!("pc_value({}) > {}", self.pid(0), self.dice.below(6)),
            _ => format!("_last == {}", self.dice.below(self.processes)),
        }
    }

    /// Looks into one of the first so many processes.
    fn inspection(&mut self, processes: usize) -> String {
        let process = self.dice.below(processes);
        match self.dice.below(5) {
            0 if self.process == self.processes => "np_".into(),
            1 | 2 => format!("p{process}[{}]@here", self.pid(process)),
            _ => format!("p{process}[{}]:a == 1", self.pid(process)),
        }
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

    fn transfer(&mut self, context: Context) -> Option<String> {
        let features = self.features;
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
            (true, true, 0..3) => format!("{channel}??{}", self.dice.below(3)),
            (true, true, _) => format!("{channel}?<{}>", self.variable()),
            (true, false, 0) => format!("{channel}?{}", self.dice.pick(&["1", "eval(a)", "eval(x)", "_"])),
            (true, false, _) => format!("{channel}?{}", self.variable()),
        })
    }

    fn assignment(&mut self) -> String {
        match self.dice.below(14) {
            0 => format!("unread = {}", self.value()),
            1 | 2 if self.features.channel_variables => match self.features.run && self.dice.percent(50) {
                true => "any = posted".into(),
                false => format!("any = {}", self.dice.pick(&["inbox", "outbox", "q[0]"])),
            },
            _ => format!("{} = {}", self.variable(), self.value()),
        }
    }

    /// A statement that may block.
    fn opener(&mut self) -> String {
        match self.dice.below(10) {
            0..5 => self.transfer(Context::Free).unwrap_or_else(|| self.condition()),
            5..8 => self.condition(),
            _ => self.assignment(),
        }
    }

    fn simple(&mut self, context: Context) -> String {
        let features = self.features;
        let may_block = context != Context::DStep || (features.errors && self.dice.percent(30));
        match self.dice.below(24) {
            0..7 if may_block => self.transfer(context).unwrap_or_else(|| self.assignment()),
            7 | 8 if may_block => self.condition(),
            9 | 10 => format!(
                "assert({} != {} || {})",
                self.dice.pick(&["x", "y", "a"]),
                1 + self.dice.below(2),
                self.comparison()
            ),
            11 => format!("printf(\"%d\\n\", {})", self.variable()),
            12 if features.priorities => format!("set_priority(_pid, {})", 1 + self.dice.below(2)),
            13 | 14 if features.run && context != Context::DStep && self.process < self.processes => {
                let (most, value) = (self.pid(self.processes) + 1, self.value());
                format!("if :: atomic {{ _nr_pr < {most} -> run w({value}) }} :: else fi")
            }
            _ => self.assignment(),
        }
    }

    fn sequence(&mut self, depth: usize, context: Context) -> String {
        Vec::from_iter((0..=self.dice.below(3)).map(|_| self.statement(depth, context))).join("; ")
    }

    fn statement(&mut self, depth: usize, context: Context) -> String {
        let (features, is_free) = (self.features, context == Context::Free);
        match self.dice.below(24) {
            0 | 1 if features.labels && context != Context::DStep => {
                self.labels += 1;
                let (before, label) = (self.assignment(), self.dice.pick(&["progress", "progress", "accept", "end"]));
                let number = self.labels;
                format!("{before}; {label}{number}: {}", self.simple(context))
            }
            _ if depth == 0 => self.simple(context),
            2..6 => self.selection(depth - 1, context),
            6..10 if features.atomic && is_free => self.atomic(depth - 1),
            // No jump may lead straight to a `d_step`.
            10 | 11 if features.d_step && context != Context::DStep => {
                let guard = if self.dice.percent(40) { self.transfer(Context::DStep) } else { None };
                let guard = guard.unwrap_or_else(|| self.comparison());
                format!("{}; d_step {{ {guard}; {} }}", self.assignment(), self.sequence(depth - 1, Context::DStep))
            }
            12 | 13 if features.unless && context != Context::DStep => {
                format!("{{ {}; {} }} unless {{ {} }}", self.simple(context), self.simple(context), self.opener())
            }
            14 if self.counters < 2 => self.counted_loop(depth - 1, context),
            _ => self.simple(context),
        }
    }

    fn selection(&mut self, depth: usize, context: Context) -> String {
        let has_else = context == Context::DStep || self.dice.percent(50);
        let mut text = String::from("if");
        for _ in 0..1 + self.dice.below(2) + usize::from(!has_else) {
            if self.features.atomic && context == Context::Free && !has_else && self.dice.percent(30) {
                text += &format!(" :: {}", self.atomic(depth));
                continue;
            }
            let guard = if context == Context::DStep { self.comparison() } else { self.opener() };
            // Spin lets `else` stand beside a channel operation only if that is in braces.
            let guard = if has_else && context != Context::DStep { format!("{{ {guard} }}") } else { guard };
            text += &format!(" :: {guard} -> {}", self.statement(depth, context));
        }
        if has_else {
            text += &format!(" :: else -> {}", self.assignment());
        }
        text + " fi"
    }

    fn atomic(&mut self, depth: usize) -> String {
        let first = match self.dice.below(6) {
            0 if self.features.channel_tests => {
                format!("nempty(inbox) && nfull(outbox) -> inbox?a; outbox!{}", self.value())
            }
            1 | 2 => format!("{} -> {}", self.comparison(), self.transfer(Context::Atomic).unwrap_or("b = a".into())),
            _ => self.opener(),
        };
        format!("atomic {{ {first}; {} }}", self.sequence(depth, Context::Atomic))
    }

    fn counted_loop(&mut self, depth: usize, context: Context) -> String {
        let counter = ["i", "j"][self.counters];
        self.counters += 1;
        let body = self.statement(depth, context);
        self.counters -= 1;
        // Now and then the count never gets there.
        let step = match context != Context::DStep && self.dice.percent(15) {
            true => format!("{counter} = 1 - {counter}"),
            false => format!("{counter}++"),
        };
        format!("{counter} = 0; do :: {counter} < 2 -> {body}; {step} :: else -> break od; skip")
    }

    fn proposition(&mut self) -> String {
        let text = match self.dice.below(12) {
            0..3 if self.features.inspection => self.inspection(self.processes),
            3 if self.features.buffers => format!("len(q[{}]) > 0", self.dice.below(self.processes)),
            4 if self.features.schedule => format!("_last == {}", self.dice.below(2)),
            _ => {
                let variable = self.dice.pick(&["x", "x", "y", "y", "own[0]", "own[1]"]);
                format!("{variable} {} {}", self.dice.pick(&["==", "!="]), self.dice.below(3))
            }
        };
        format!("({text})")
    }

    fn properties(&mut self) -> String {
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
        if self.dice.percent(10) {
            // It counts steps.
            text += &format!("never {{ true; true; true; {0}; !{0} }}\n", self.proposition());
        }
        text
    }
}
