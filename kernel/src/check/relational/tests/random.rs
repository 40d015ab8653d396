//! Writes small models with finitely many states, which use most of the language and may fault.
//!
//! The fuzz targets use this file too.

use alloc::{format, string::String};

struct Writer<'a> {
    random: &'a mut dyn FnMut() -> u32,
    /// The variables that may be primed.
    primed: &'static [&'static str],
    is_bound: bool,
}

impl Writer<'_> {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[(self.random)() as usize % options.len()]
    }

    fn variable(&mut self, name: &str) -> String {
        format!("{name}{}", if self.primed.contains(&name) { self.pick(&["'", "'", ""]) } else { "" })
    }

    fn number(&mut self, depth: u32) -> String {
        let (constant, inner) = (self.pick(&[-1, 0, 1, 1, 2]), depth.saturating_sub(1));
        match (self.random)() % if depth == 0 { 5 } else { 12 } {
            0 if self.is_bound => "i".into(),
            0 | 1 => self.variable("x"),
            2 => self.variable("y"),
            3 => format!("{constant}"),
            4 => format!("{}[{}]", self.variable("a"), self.pick(&[0, 1])),
            5 => format!("{}[{}]", self.variable("a"), self.number(0)),
            6 | 7 => format!("({} {} {})", self.number(inner), self.pick(&["+", "-"]), self.number(inner)),
            8 => format!("({} {} {})", self.number(inner), self.pick(&["*", "div", "mod"]), self.pick(&[2, 3])),
            9 => format!("(if {} then {} else {})", self.truth(inner), self.number(inner), self.number(inner)),
            _ => self.number(0),
        }
    }

    fn truth(&mut self, depth: u32) -> String {
        let (relation, inner) = (self.pick(&["=", "=", "!=", "<", "<=", ">", ">="]), depth.saturating_sub(1));
        match (self.random)() % if depth == 0 { 4 } else { 11 } {
            0 => self.variable("b"),
            1..=4 => format!("{} {relation} {}", self.number(inner), self.number(inner)),
            5 => format!("{} / 2 {relation} {} + 0.25", self.number(inner), self.number(inner)),
            6 => format!("!({})", self.truth(inner)),
            7 if !self.is_bound => {
                self.is_bound = true;
                let formula = format!("({} i : [0..1] . {})", self.pick(&["Forall", "Exists"]), self.truth(inner));
                self.is_bound = false;
                formula
            }
            _ => format!(
                "({} {} {})",
                self.truth(inner),
                self.pick(&["/\\", "/\\", "\\/", "-->", "<-->"]),
                self.truth(inner)
            ),
        }
    }

    fn transition(&mut self, name: u32) -> String {
        self.is_bound = self.pick(&[false, false, true]);
        let (parameter, fairness) =
            (if self.is_bound { "[i : [0..1]]" } else { "" }, self.pick(&["", "Just", "Compassionate"]));
        let mut text = format!("Transition t{name}{parameter} {fairness}: enable {}", self.truth(1));
        self.primed = self.pick(&[&[][..], &[], &["x"], &["x", "y"], &["b", "y"], &["a"], &["a", "b", "x"]]);
        if !self.primed.is_empty() {
            text += &format!(" modvar {} modrel {} /\\ {}", self.primed.join(", "), self.truth(2), self.truth(2));
        }
        let mut separator = " assign";
        for target in ["x", "y", "a", "b"] {
            let update = match target {
                _ if self.primed.contains(&target) || self.pick(&[false, true]) => continue,
                "a" => format!("a[{}] := {} mod 2, a[1] := a[0]", self.number(0), self.number(1)),
                "b" => format!("b := {}", self.truth(1)),
                _ => format!("{target} := {}{}", self.number(1), self.pick(&["", " mod 2"])),
            };
            text += &format!("{} {update}", core::mem::replace(&mut separator, ","));
        }
        (self.primed, self.is_bound) = (&[], false);
        text + "\n"
    }
}

/// Its invariant is `safe: p`, and its property `recurs: []<> p`.
pub fn model(random: &mut dyn FnMut() -> u32) -> String {
    let mut writer = Writer { random, primed: &[], is_bound: false };
    let mut text = String::from("Transition System\nlocal x : [0..2]\nlocal y : [-1..1]\nlocal b : bool\n");
    text += &format!("local a : array [0..1] of [0..1]\nmacro p = {} \\/ {}\n", writer.truth(2), writer.truth(1));
    text += &format!("Initially {} /\\ {} /\\ x = y + 1\n", writer.pick(&["p", "p", "true"]), writer.truth(2));
    for name in 0..writer.pick(&[2, 3, 4]) {
        text += &writer.transition(name);
    }
    text + "Invariant safe: p\nProperty recurs: []<> p\n"
}
