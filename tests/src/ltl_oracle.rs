//! Random formulas, and what they mean, by a route that shares nothing with the kernel's: the tableau of Clarke,
//! Grumberg and Hamaguchi, which guesses the next value of every temporal operator, and a fixed point for fairness.

use crate::Dice;

pub const NAMES: [&str; 3] = ["p", "q", "r"];

/// Operands are earlier nodes.
#[derive(Clone, Copy)]
enum Node {
    True,
    Name(usize),
    Not(usize),
    Or(usize, usize),
    /// With the number of its guess.
    Next(usize, u32),
    Until(usize, usize, u32),
}

/// The last node is the root.
#[derive(Clone, Default)]
pub struct Formula {
    pub text: String,
    nodes: Vec<Node>,
    guesses: u32,
}

impl Formula {
    pub fn random(dice: &mut Dice) -> Self {
        loop {
            let (mut formula, depth) = (Self::default(), 1 + dice.below(4));
            // A third have the shape of a response, which the monitor may treat in its own way.
            formula.text = if dice.below(3) == 0 { formula.response(dice) } else { formula.grow(dice, depth).0 };
            if formula.guesses <= 6 {
                return formula;
            }
        }
    }

    pub fn negated(mut self) -> Self {
        self.not(self.nodes.len() - 1);
        self
    }

    fn push(&mut self, node: Node) -> usize {
        self.guesses += u32::from(matches!(node, Node::Next(..) | Node::Until(..)));
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn not(&mut self, a: usize) -> usize {
        self.push(Node::Not(a))
    }

    fn implies(&mut self, a: usize, b: usize) -> usize {
        let not_a = self.not(a);
        self.push(Node::Or(not_a, b))
    }

    fn and(&mut self, a: usize, b: usize) -> usize {
        let not_b = self.not(b);
        let not_both = self.implies(a, not_b);
        self.not(not_both)
    }

    fn release(&mut self, a: usize, b: usize) -> usize {
        let (not_a, not_b) = (self.not(a), self.not(b));
        let dual = self.push(Node::Until(not_a, not_b, self.guesses));
        self.not(dual)
    }

    fn always(&mut self, a: usize) -> usize {
        let truth = self.push(Node::True);
        let falsity = self.not(truth);
        self.release(falsity, a)
    }

    fn within(&mut self, steps: usize, a: usize) -> usize {
        (0..steps).fold(self.push(Node::Or(a, a)), |sooner, _| {
            let later = self.push(Node::Next(sooner, self.guesses));
            self.push(Node::Or(a, later))
        })
    }

    fn response(&mut self, dice: &mut Dice) -> String {
        let ((p_text, p), (q_text, q), steps) = (self.grow(dice, 1), self.grow(dice, 1), dice.below(4));
        let answered = self.within(steps, q);
        let body = self.implies(p, answered);
        self.always(body);
        format!("[] ({p_text} -> <>[<={steps}] {q_text})")
    }

    fn grow(&mut self, dice: &mut Dice, depth: usize) -> (String, usize) {
        if depth == 0 || dice.below(8) == 0 {
            let name = dice.below(25) / 8;
            let node = self.push(if name < NAMES.len() { Node::Name(name) } else { Node::True });
            return (NAMES.get(name).unwrap_or(&"true").to_string(), node);
        }
        let ((left, a), operator) = (self.grow(dice, depth - 1), dice.below(14));
        if operator < 7 {
            let (truth, steps) = (self.push(Node::True), dice.below(3));
            let (symbol, node) = match operator {
                0 | 1 => ("!".into(), self.not(a)),
                2 | 3 => ("[]".into(), self.always(a)),
                4 => ("<>".into(), self.push(Node::Until(truth, a, self.guesses))),
                5 => ("X".into(), self.push(Node::Next(a, self.guesses))),
                _ => (format!("<>[<={steps}]"), self.within(steps, a)),
            };
            return (format!("{symbol} {left}"), node);
        }
        let (right, b) = self.grow(dice, depth - 1);
        let (symbol, node) = match operator {
            7 => ("&&", self.and(a, b)),
            8 => ("||", self.push(Node::Or(a, b))),
            9 => ("->", self.implies(a, b)),
            10 => {
                let (forth, back) = (self.implies(a, b), self.implies(b, a));
                ("<->", self.and(forth, back))
            }
            11 => ("U", self.push(Node::Until(a, b, self.guesses))),
            12 => ("V", self.release(a, b)),
            _ => {
                let either = self.push(Node::Or(a, b));
                ("W", self.release(b, either))
            }
        };
        (format!("({left} {symbol} {right})"), node)
    }

    /// Whether the formula is true, the guesses that the step before must have made, and the untils that are put off.
    fn evaluate(&self, letter: u64, guesses: usize) -> (bool, usize, usize) {
        let (mut values, mut before, mut waiting) = (Vec::<bool>::new(), 0, 0);
        for &node in &self.nodes {
            values.push(match node {
                Node::True => true,
                Node::Name(name) => letter >> name & 1 != 0,
                Node::Not(a) => !values[a],
                Node::Or(a, b) => values[a] || values[b],
                Node::Next(a, guess) => {
                    before |= usize::from(values[a]) << guess;
                    guesses >> guess & 1 != 0
                }
                Node::Until(a, b, guess) => {
                    let value = values[b] || (values[a] && guesses >> guess & 1 != 0);
                    before |= usize::from(value) << guess;
                    waiting |= usize::from(value && !values[b]) << guess;
                    value
                }
            });
        }
        (values[values.len() - 1], before, waiting)
    }
}

/// A graph with a letter on each node.
#[derive(Default)]
pub struct Graph {
    pub letters: Vec<u64>,
    pub successors: Vec<Vec<usize>>,
    /// A fair path that is infinitely often in the first set is infinitely often in the second.
    pub fairness: Vec<[Vec<bool>; 2]>,
}

impl Graph {
    /// The word whose letters from `cycle_start` on repeat for ever.
    pub fn lasso(letters: Vec<u64>, cycle_start: usize) -> Self {
        let successors = (1..letters.len()).chain([cycle_start]).map(|next| vec![next]).collect();
        Self { letters, successors, fairness: Vec::new() }
    }

    /// Every word that starts with the prefix. Those after it are the nodes of all letters.
    pub fn continuations(prefix: &[u64]) -> Self {
        let all: Vec<usize> = (prefix.len()..prefix.len() + 8).collect();
        let letters: Vec<u64> = prefix.iter().copied().chain(0..8).collect();
        let next = |node: usize| if node + 1 < prefix.len() { vec![node + 1] } else { all.clone() };
        Self { successors: (0..letters.len()).map(next).collect(), letters, fairness: Vec::new() }
    }

    /// Whether the formula is true on some fair path from the node.
    pub fn satisfies(&self, start: usize, formula: &Formula) -> bool {
        let (shift, mask) = (formula.guesses, (1 << formula.guesses) - 1);
        let all = 0..self.letters.len() << shift;
        let facts: Vec<_> = all.clone().map(|it| formula.evaluate(self.letters[it >> shift], it & mask)).collect();
        let mut sources = vec![Vec::new(); self.letters.len()];
        for (source, targets) in self.successors.iter().enumerate() {
            targets.iter().for_each(|&target| sources[target].push(source));
        }
        // Those of `within` with a path of at least one step to a goal.
        let reaching = |within: &[bool], is_goal: &dyn Fn(usize) -> bool| {
            let mut found = vec![false; within.len()];
            let mut open: Vec<usize> = all.clone().filter(|&it| within[it] && is_goal(it)).collect();
            while let Some(node) = open.pop() {
                let before = sources[node >> shift].iter().map(|source| source << shift | facts[node].1);
                open.extend(before.filter(|&it| within[it] && !std::mem::replace(&mut found[it], true)));
            }
            found
        };
        let everything = vec![true; all.len()];
        let mut fair = everything.clone();
        loop {
            let mut kept = reaching(&fair, &|_| true);
            for guess in 0..shift {
                kept = reaching(&kept, &|it| facts[it].2 >> guess & 1 == 0);
            }
            for [enabled, taken] in &self.fairness {
                let served = reaching(&kept, &|it| taken[it >> shift]);
                kept = all.clone().map(|it| kept[it] && (served[it] || !enabled[it >> shift])).collect();
            }
            if std::mem::replace(&mut fair, kept) == fair {
                let live = reaching(&everything, &|it| fair[it]);
                return (start << shift..(start + 1) << shift).any(|it| facts[it].0 && live[it]);
            }
        }
    }
}
