//! Reads a formula on its own, whose propositions are names. The operators and their precedence are Promela's.

use alloc::{format, string::String, vec::Vec};

use crate::lang::{Diagnostic, Severity, SourceMap, did_you_mean};
use crate::model::formula::{Formula, Node, NodeId};

/// The truth of a formula's propositions fits one word.
pub(crate) const MAX_PROPOSITIONS: usize = 64;
const MAX_TEXT: usize = 1 << 16;
/// The longest bound that is spelt out step by step.
const MAX_UNROLLED: u64 = 64;

/// A formula with its text.
pub(crate) struct Parsed<'a> {
    /// A bounded `<>` is in it as a plain one.
    pub formula: Formula,
    /// The propositions, by their numbers in the formula.
    pub names: Vec<&'a str>,
    /// In the order of their nodes.
    pub bounds: Vec<(NodeId, Bound)>,
    title: &'a str,
    text: &'a str,
}

/// The `[<=5]` or `[<=5 ticks]` after a `<>`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound {
    pub amount: u64,
    pub is_in_ticks: bool,
    /// The byte at which the operator starts.
    at: usize,
}

#[derive(Clone, Copy)]
enum Pending {
    Open(usize),
    Prefix(fn(NodeId) -> Node, Option<Bound>),
    Infix(fn(NodeId, NodeId) -> Node, Level, NodeId),
}

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Arrow,
    Or,
    And,
    Until,
}

fn prefix(token: &str) -> Option<fn(NodeId) -> Node> {
    Some(match token {
        "!" => Node::Not,
        "[]" | "G" | "always" => Node::Always,
        "<>" | "F" | "eventually" => Node::Eventually,
        "X" | "next" => Node::Next,
        _ => return None,
    })
}

fn infix(token: &str, left: NodeId) -> Option<Pending> {
    Some(match token {
        "->" | "implies" => Pending::Infix(Node::Implies, Level::Arrow, left),
        "<->" | "equivalent" => Pending::Infix(Node::Equivalent, Level::Arrow, left),
        "||" | "|" | "\\/" => Pending::Infix(Node::Or, Level::Or, left),
        "&&" | "&" | "/\\" => Pending::Infix(Node::And, Level::And, left),
        "U" | "until" | "stronguntil" => Pending::Infix(Node::Until, Level::Until, left),
        "W" | "weakuntil" => Pending::Infix(Node::WeakUntil, Level::Until, left),
        "V" | "R" | "release" => Pending::Infix(Node::Release, Level::Until, left),
        _ => return None,
    })
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

/// Whether the text is one word that does not start with a digit.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_') && text.chars().all(is_in_word)
}

/// The byte at which the text has been read so far.
struct Tokens<'a>(&'a str, usize);

impl<'a> Tokens<'a> {
    /// The next token and where it starts. It is empty at the end.
    fn peek(&self) -> (&'a str, usize) {
        let rest = self.0[self.1..].trim_start();
        let symbol = ["<->", "->", "<>", "<=", "[]", "&&", "||", "/\\", "\\/"].iter().find(|it| rest.starts_with(**it));
        let len = match rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()) {
            0 => symbol.map_or(rest.chars().next().map_or(0, char::len_utf8), |symbol| symbol.len()),
            word => word,
        };
        (&rest[..len], self.0.len() - rest.len())
    }

    fn next(&mut self) -> (&'a str, usize) {
        let (token, at) = self.peek();
        self.1 = at + token.len();
        (token, at)
    }

    fn eat(&mut self, wanted: &str) -> bool {
        self.peek().0 == wanted && self.next().0 == wanted
    }
}

impl<'a> Parsed<'a> {
    /// Errors name `title` as their file. With `declared`, any other proposition is an error, and a declared name that
    /// is also an operator's is a proposition wherever an operand may stand.
    pub fn new(title: &'a str, text: &'a str, declared: Option<&[&str]>) -> Result<Self, Diagnostic> {
        if text.len() > MAX_TEXT {
            return Err(Diagnostic::error(title, format!("a formula may be at most {MAX_TEXT} bytes long")));
        }
        let text = text.trim_start_matches('\u{feff}');
        let mut parsed = Self { formula: Formula::default(), names: Vec::new(), bounds: Vec::new(), title, text };
        let (mut tokens, mut pending) = (Tokens(text, 0), Vec::new());
        loop {
            parsed.operand(&mut tokens, &mut pending, declared)?;
            if !parsed.operator(&mut tokens, &mut pending)? {
                return Ok(parsed);
            }
        }
    }

    /// Reads up to and including a proposition or a constant.
    fn operand(
        &mut self,
        tokens: &mut Tokens<'a>,
        pending: &mut Vec<Pending>,
        declared: Option<&[&str]>,
    ) -> Result<(), Diagnostic> {
        let node = loop {
            let (token, at) = tokens.next();
            match (token, prefix(token)) {
                _ if is_name(token) && declared.is_some_and(|it| it.contains(&token)) => break self.name(token, at)?,
                ("(", _) => pending.push(Pending::Open(at)),
                ("<>" | "F" | "eventually", Some(node)) if tokens.eat("[") => {
                    pending.push(Pending::Prefix(node, Some(self.bound(tokens, at)?)));
                }
                (_, Some(node)) => pending.push(Pending::Prefix(node, None)),
                ("true" | "false", _) => break Node::Constant(token == "true"),
                _ if !is_name(token) || infix(token, 0).is_some() => {
                    return Err(self.unexpected("a proposition", (token, at)));
                }
                _ => match declared {
                    None => break self.name(token, at)?,
                    Some(declared) => {
                        let help = did_you_mean(token, declared.iter().copied())
                            .unwrap_or_else(|| format!("the propositions are [{}]", declared.join(", ")));
                        return Err(self.error(at, format!("there is no proposition `{token}`")).with_help(help));
                    }
                },
            }
        };
        self.formula.push(node);
        Ok(())
    }

    fn name(&mut self, name: &'a str, at: usize) -> Result<Node, Diagnostic> {
        let index = self.names.iter().position(|&known| known == name).unwrap_or(self.names.len());
        if index == MAX_PROPOSITIONS {
            return Err(self.error(at, format!("a formula may have at most {MAX_PROPOSITIONS} propositions")));
        }
        self.names.extend((index == self.names.len()).then_some(name));
        Ok(Node::Proposition(index as u32))
    }

    fn bound(&self, tokens: &mut Tokens, at: usize) -> Result<Bound, Diagnostic> {
        let expected = |what, found| self.unexpected(what, found).with_help("write `<>[<=5] p` or `<>[<=5 ticks] p`");
        if !tokens.eat("<=") {
            return Err(expected("`<=`", tokens.peek()));
        }
        let number = tokens.next();
        let amount = number.0.replace('_', "").parse().map_err(|_| expected("a whole number below 2^64", number))?;
        let is_in_ticks = !(tokens.eat("steps") || tokens.eat("step")) && (tokens.eat("ticks") || tokens.eat("tick"));
        if tokens.eat("]") { Ok(Bound { amount, is_in_ticks, at }) } else { Err(expected("`]`", tokens.peek())) }
    }

    /// Reads up to and including an infix operator. False at the end of the text.
    fn operator(&mut self, tokens: &mut Tokens, pending: &mut Vec<Pending>) -> Result<bool, Diagnostic> {
        loop {
            let (token, at) = tokens.next();
            let level = match (token, infix(token, 0)) {
                (_, Some(Pending::Infix(_, level, _))) => Some(level),
                (")" | "", _) => None,
                _ => {
                    let help = "a proposition is one name: put comparisons and arithmetic in the code behind it";
                    return Err(self.unexpected("an operator", (token, at)).with_help(help));
                }
            };
            self.reduce(pending, level, at)?;
            if level.is_some() {
                pending.extend(infix(token, self.formula.root()));
                return Ok(true);
            }
            match (token, pending.pop()) {
                (")", Some(_)) => {}
                (")", None) => return Err(self.error(at, "this `)` closes nothing".into())),
                (_, Some(Pending::Open(at))) => return Err(self.error(at, "this `(` is never closed".into())),
                _ => return Ok(false),
            }
        }
    }

    /// Applies the pending operators that bind at least as tightly as the next.
    fn reduce(&mut self, pending: &mut Vec<Pending>, next: Option<Level>, at: usize) -> Result<(), Diagnostic> {
        while let Some(&operator) = pending.last() {
            let right = self.formula.root();
            match operator {
                Pending::Prefix(node, bound) => {
                    let node = self.formula.push(node(right));
                    self.bounds.extend(bound.map(|bound| (node, bound)));
                }
                Pending::Infix(_, level @ (Level::Arrow | Level::Until), _) if Some(level) == next => {
                    let help = "Spin groups to the left and textbooks to the right: add parentheses";
                    return Err(self.error(at, "this chain can be read in two ways".into()).with_help(help));
                }
                Pending::Infix(node, level, left) if Some(level) >= next => _ = self.formula.push(node(left, right)),
                _ => break,
            }
            pending.pop();
        }
        Ok(())
    }

    /// The formula with each bounded `<>` spelt out by `X`. An error has `help` for its advice.
    pub fn unrolled(&self, help: &str) -> Result<Formula, Diagnostic> {
        let (mut formula, mut moved, mut bounds) = (Formula::default(), Vec::new(), self.bounds.iter().peekable());
        for (index, &(mut node)) in self.formula.nodes.iter().enumerate() {
            node.move_operands(&|operand| moved[operand as usize]);
            let (Node::Eventually(goal), Some((_, bound))) = (node, bounds.next_if(|it| it.0 as usize == index)) else {
                moved.push(formula.push(node));
                continue;
            };
            if bound.is_in_ticks || bound.amount > MAX_UNROLLED {
                let message = format!("here a bound must be in steps, and at most {MAX_UNROLLED}");
                return Err(self.error(bound.at, message).with_help(help));
            }
            let mut within = formula.push(Node::Or(goal, goal));
            for _ in 0..bound.amount {
                let later = formula.push(Node::Next(within));
                within = formula.push(Node::Or(goal, later));
            }
            moved.push(within);
        }
        Ok(formula)
    }

    /// The error for a formula that is beyond the limits of translation.
    pub fn too_large(&self) -> Diagnostic {
        self.remark(Severity::Error, "this formula is too large to translate").with_help(match self.bounds.len() {
            0 => "split it into several",
            _ => "split it into several, or lower a bound: one that is spelt out can double the work with each step",
        })
    }

    /// A diagnostic about the whole formula.
    pub fn remark(&self, severity: Severity, message: &str) -> Diagnostic {
        Diagnostic { severity, ..self.error(Tokens(self.text, 0).peek().1, message.into()) }
    }

    fn unexpected(&self, expected: &str, (token, at): (&str, usize)) -> Diagnostic {
        match token {
            "" => self.error(self.text.trim_end().len(), format!("expected {expected}, but the formula ends")),
            _ => self.error(at, format!("expected {expected}, found `{token}`")),
        }
    }

    fn error(&self, at: usize, message: String) -> Diagnostic {
        let mut sources = SourceMap::default();
        sources.add(self.title, self.text);
        let offset = self.text[..at].chars().count() - self.text[..at].matches("\r\n").count();
        Diagnostic::new(Severity::Error, sources.position(sources.origin(offset as u32)), message)
    }
}
