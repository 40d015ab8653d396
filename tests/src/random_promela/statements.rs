//! Statements, simple and compound.

use std::{format, string::String, vec::Vec};

use super::{Context, Writer};

impl Writer {
    fn assignment(&mut self) -> String {
        if self.uses(self.features.types, 15) {
            return self.fill(&[
                "small++",
                "small--",
                "flag = # + 1",
                "signs = -#",
                "signs = 32767 + #",
                "wide = # << 16",
            ]);
        }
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
    pub fn opener(&mut self) -> String {
        match self.dice.below(10) {
            0..5 => self.transfer(Context::Free).unwrap_or_else(|| self.condition()),
            5..8 => self.condition(),
            _ => self.assignment(),
        }
    }

    pub fn simple(&mut self, context: Context) -> String {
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
            12 | 15 if features.priorities && features.rare_forms => {
                let priority = 1 + self.dice.below(3);
                match self.dice.below(3) {
                    0 => format!("_priority = {priority}"),
                    1 => format!("set_priority(_pid, {priority})"),
                    _ => format!("set_priority({}, {priority})", self.some_pid()),
                }
            }
            12 if features.priorities => format!("set_priority(_pid, {})", 1 + self.dice.below(2)),
            13 | 14 if features.run && context != Context::DStep && self.process < self.processes => {
                let (most, value) = (self.pid(self.processes) + 1, self.value());
                let (most, priority) = (most + usize::from(features.twins), self.priority_of_run());
                format!("if :: atomic {{ _nr_pr < {most} -> run w({value}){priority} }} :: else fi")
            }
            16 if features.rare_forms => "skip".into(),
            _ => self.assignment(),
        }
    }

    pub fn sequence(&mut self, depth: usize, context: Context) -> String {
        Vec::from_iter((0..=self.dice.below(3)).map(|_| self.statement(depth, context))).join("; ")
    }

    fn statement(&mut self, depth: usize, context: Context) -> String {
        let (features, is_free) = (self.features, context == Context::Free);
        if self.uses(features.jumps && context != Context::DStep, 10) {
            return self.jump();
        }
        if self.uses(features.labels && features.rare_forms && depth > 0 && context != Context::DStep, 15) {
            return self.labelled(depth, context);
        }
        if self.uses(features.shorthand, 15) {
            return self.shorthand(depth, context);
        }
        if self.uses(features.escapes && depth > 0, 20) {
            return self.guarded(depth, context);
        }
        if self.uses(features.rare_forms && depth > 0, 8) {
            return self.nested_sequence(depth - 1, context);
        }
        match self.dice.below(24) {
            0 | 1 if features.labels && context != Context::DStep => {
                format!("{}; {} {}", self.assignment(), self.label(), self.simple(context))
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

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("{}{}:", self.dice.pick(&["progress", "progress", "accept", "end"]), self.labels)
    }

    /// A label on a compound statement, or at the start of an option.
    fn labelled(&mut self, depth: usize, context: Context) -> String {
        let (before, label) = (self.assignment(), self.label());
        let labelled = match self.dice.below(6) {
            0 => self.selection(depth - 1, context),
            1 => self.guarded(depth, context),
            2 if context == Context::Free => self.atomic(depth - 1),
            3 => format!("{{ {}; {} }}", self.opener(), self.assignment()),
            _ => {
                let (guard, body, exit) = (self.opener(), self.simple(context), self.comparison());
                let has_escape = self.features.escapes && self.dice.percent(50);
                let escape = if has_escape { format!(" unless {}", self.escape(0, context)) } else { String::new() };
                format!("do :: {guard}; {body} :: {exit} -> break od{escape}; skip")
            }
        };
        match self.dice.percent(25) {
            true => format!("if :: {label} {labelled} :: {before} fi"),
            false => format!("{before}; {label} {labelled}"),
        }
    }

    fn jump(&mut self) -> String {
        let (guard, label) = (self.comparison(), self.dice.pick(&["here", "out"]));
        match self.dice.below(3) {
            0 => format!("if :: goto out :: {} fi", self.assignment()),
            1 => format!("if :: {guard} -> {}; goto {label} :: else fi", self.assignment()),
            _ => format!("if :: {guard} -> goto {label} :: else fi"),
        }
    }

    fn shorthand(&mut self, depth: usize, context: Context) -> String {
        match self.dice.below(8) {
            0 | 1 if depth > 0 && self.counters < 2 => {
                let (counter, body) = self.loop_body(depth - 1, context);
                format!("for ({counter} {}) {{ {body} }}; skip", self.dice.pick(&[": 0 .. 1", ": 1 .. b", "in mine"]))
            }
            2 => self.fill(&["select (a : 0 .. 2)", "select (x : 1 .. 2)", "select (b : 0 .. a); skip"]),
            3 if context == Context::Free => {
                self.labels += 1;
                let name = format!("late{}", self.labels);
                format!("{}; byte {name} = {}; {} = {name}", self.assignment(), self.value(), self.variable())
            }
            4 if context != Context::DStep => self.fill(&["await(#, `)", "await(#, #)"]),
            _ => self.fill(&["bump(#)", "swap(#, #)"]),
        }
    }

    /// A sequence under an `unless`.
    fn guarded(&mut self, depth: usize, context: Context) -> String {
        let main = format!("{{ {}; {} }}", self.simple(context), self.sequence(depth - 1, context));
        let main = match self.dice.below(5) {
            0 if context == Context::Free => self.atomic(depth - 1),
            1 => format!("{{ {main} unless {} }}", self.escape(0, context)),
            _ => main,
        };
        format!("{main} unless {}", self.escape(depth - 1, context))
    }

    pub fn escape(&mut self, depth: usize, context: Context) -> String {
        let first = match self.dice.below(8) {
            _ if context == Context::DStep => self.comparison(),
            0 => format!("if :: {} :: {} -> {} fi", self.condition(), self.opener(), self.assignment()),
            1 if context == Context::Free => self.atomic(0),
            2..5 => self.opener(),
            _ => self.condition(),
        };
        match self.dice.percent(50) {
            true => format!("{{ {first}; {} }}", self.statement(depth, context)),
            false => format!("{{ {first} }}"),
        }
    }

    /// An `atomic` or `d_step` in a place, or with a start, that is seldom seen.
    fn nested_sequence(&mut self, depth: usize, context: Context) -> String {
        let inner = if context == Context::DStep { context } else { Context::Atomic };
        match self.dice.below(4) {
            0 => format!("atomic {{ {}; {} }}", self.simple(inner), self.sequence(depth, inner)),
            1 => format!("atomic {{ {} }}", self.selection(depth, inner)),
            2 => format!("skip; d_step {{ {} }}", self.selection(depth, Context::DStep)),
            _ => {
                let (guard, body) = (self.condition(), self.sequence(depth, Context::DStep));
                format!("if :: d_step {{ {guard}; {body} }} :: {} fi", self.assignment())
            }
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
            // Spin warns of `else` beside a channel operation that is not in braces, and refuses it if there are hints.
            let may_be_bare = self.features.rare_forms && !self.features.hints;
            let is_braced = has_else && context != Context::DStep && !self.uses(may_be_bare, 30);
            let guard = if is_braced { format!("{{ {guard} }}") } else { guard };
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

    /// A counter that no loop around it uses, and a statement.
    fn loop_body(&mut self, depth: usize, context: Context) -> (&'static str, String) {
        let counter = ["i", "j"][self.counters];
        self.counters += 1;
        let body = self.statement(depth, context);
        self.counters -= 1;
        (counter, body)
    }

    fn counted_loop(&mut self, depth: usize, context: Context) -> String {
        let (counter, body) = self.loop_body(depth, context);
        // Now and then the count never gets there.
        let step = match context != Context::DStep && self.dice.percent(15) {
            true => format!("{counter} = 1 - {counter}"),
            false => format!("{counter}++"),
        };
        format!("{counter} = 0; do :: {counter} < 2 -> {body}; {step} :: else -> break od; skip")
    }
}
