//! Random fair transition systems, each with one invariant, `safe`.

use crate::Dice;

struct Generator {
    dice: Dice,
    is_finite: bool,
}

impl Generator {
    fn below(&mut self, bound: u32) -> u32 {
        self.dice.below(bound as usize) as u32
    }

    fn pick(&mut self, items: &[&'static str]) -> &'static str {
        self.dice.pick(items)
    }

    fn variable(&mut self) -> &'static str {
        self.pick(&["x", "y", "z"])
    }

    fn number(&mut self, depth: u32) -> String {
        match self.below(if depth == 0 { 4 } else { 11 }) {
            0 => self.below(4).to_string(),
            1..=3 => self.variable().into(),
            4 | 5 => format!("({} {} {})", self.variable(), self.pick(&["+", "-"]), self.number(depth - 1)),
            6 => format!("({} * {})", 2 + self.below(2), self.variable()),
            7 => format!("({} {} {})", self.number(depth - 1), self.pick(&["div", "mod"]), 2 + self.below(2)),
            8 => format!("(if {} then {} else {})", self.condition(0), self.number(0), self.number(0)),
            9 if !self.is_finite => format!("{}{}{}", self.pick(&["f(", "f(1 + "]), self.variable(), ")"),
            _ => format!("a[{}]", self.number(0)),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        match self.below(if depth == 0 { 6 } else { 9 }) {
            0 => self.pick(&["b", "!b"]).into(),
            1 => format!("at {} {}", self.pick(&["=", "!="]), self.pick(&["red", "amber", "green"])),
            2..=5 => format!("{} {} {}", self.number(depth), self.pick(&["=", "!=", "<", "<="]), self.number(0)),
            _ => format!(
                "({} {} {})",
                self.condition(depth - 1),
                self.pick(&["/\\", "\\/", "-->"]),
                self.condition(depth - 1)
            ),
        }
    }

    /// Mostly in range, so that runs are long.
    fn value(&mut self, of: &str) -> String {
        let value = if self.below(2) == 0 { format!("({of} + 1)") } else { self.number(1) };
        if self.is_finite && self.below(6) > 0 { format!("{value} mod 4") } else { value }
    }

    fn transition(&mut self, index: u32) -> String {
        let mut text = format!("Transition t{index}: enable {}", self.condition(1));
        let (first, second) = [("x", "y"), ("y", "z"), ("z", "x")][self.below(3) as usize];
        let mut updates = vec![format!("{first} := {}", self.value(first))];
        match self.below(6) {
            0 => {
                text +=
                    &format!(" modvar {second} modrel {second}' {} {}", self.pick(&["<", ">", "!="]), self.number(1))
            }
            1 => updates.push(format!("{second} := {}", self.value(second))),
            2 => updates.push(format!("a[{}] := {} mod 2", self.number(0), self.number(0))),
            3 => updates.push(format!("b := {}", self.condition(0))),
            _ => updates.push(format!("at := {}", self.pick(&["red", "amber", "green"]))),
        }
        text + &format!(" assign {}\n", updates.join(", "))
    }
}

/// One that is not finite has unbounded numbers, an unbounded array and an unknown function.
pub fn random_fts(dice: Dice, is_finite: bool) -> String {
    let mut it = Generator { dice, is_finite };
    let mut text = String::from("Transition System\nlocal b : bool\nlocal at : {red, amber, green} where at = red\n");
    text += if is_finite {
        "local x, y, z : [0..3]\nlocal a : array [0..2] of [0..1] where a = array [0..2] of 0\n"
    } else {
        "local x, y : int local z : nat value f : int --> int\nlocal a : array [int] of int where a = array [int] of 0\n"
    };
    text += &format!("Initially x = 0 /\\ y = {} /\\ z <= {}\n", it.below(2), it.below(2));
    for index in 0..2 + it.below(4) {
        text += &it.transition(index);
    }
    let far = format!("{} = {}", it.variable(), 2 + it.below(2));
    text + &format!("Invariant safe: !({far} /\\ {})\n", it.condition(1))
}
