//! What names mean. As in Spin, no declaration may hide another, so one table serves all scopes.

use alloc::{boxed::Box, format, rc::Rc, vec::Vec};

use hashbrown::HashMap;

use super::Parser;
use super::inlines::Inline;
use super::variables::Item;
use crate::lang::promela::problem::{Fallible, Problem};
use crate::lang::promela::token::{Symbol, Token};
use crate::lang::suggest::did_you_mean;

/// Sorted.
#[rustfmt::skip]
const KEYWORDS: [&str; 69] = [
    "D_proctype", "_", "_last", "_nr_pr", "_pid", "_priority", "active", "assert", "atomic", "bit", "bool", "break",
    "byte", "c_code", "c_decl", "c_expr", "c_state", "c_track", "chan", "d_step", "do", "else", "empty", "enabled",
    "eval", "false", "fi", "for", "full", "get_priority", "goto", "hidden", "if", "init", "inline", "int", "len",
    "local", "ltl", "mtype", "nempty", "never", "nfull", "notrace", "np_", "od", "of", "pc_value", "pid", "printf",
    "printm", "priority", "proctype", "provided", "return", "run", "select", "set_priority", "short", "show", "skip",
    "timeout", "trace", "true", "typedef", "unless", "unsigned", "xr", "xs",
];

pub(super) fn is_keyword(word: &str) -> bool {
    KEYWORDS.binary_search(&word).is_ok()
}

#[derive(Clone)]
pub(super) enum Meaning {
    Variable(Rc<Item>),
    Constant { enumeration: u32, value: i32 },
    Record(usize),
    Inline(Rc<Inline>),
    Process,
}

#[derive(Default)]
pub(super) struct Names {
    meanings: HashMap<Symbol, (Token, Meaning)>,
    /// The names in scope, in the order of their declarations.
    visible: Vec<Symbol>,
}

impl Names {
    pub fn get(&self, name: Token) -> Option<&Meaning> {
        self.meanings.get(&name.symbol).map(|(_, meaning)| meaning)
    }

    /// What to pass to [`Self::leave_scope`] at the end of a scope that begins here.
    pub fn mark(&self) -> usize {
        self.visible.len()
    }

    pub fn leave_scope(&mut self, mark: usize) {
        for name in self.visible.drain(mark..) {
            self.meanings.remove(&name);
        }
    }
}

impl Parser<'_> {
    pub(super) fn declare(&mut self, name: Token, meaning: Meaning) -> Fallible<()> {
        self.names.visible.push(name.symbol);
        match self.names.meanings.insert(name.symbol, (name, meaning)) {
            Some((earlier, _)) => Err(self.redeclared(name, earlier)),
            None => Ok(()),
        }
    }

    pub(super) fn redeclared(&self, name: Token, earlier: Token) -> Box<Problem> {
        Problem::new(name, format!("`{}` is already declared", self.text(name))).related(earlier, "it is declared here")
    }

    /// The error for a name that is not a variable.
    pub(super) fn undeclared(&self, name: Token) -> Box<Problem> {
        let text = self.text(name);
        if let Some(&(earlier, _)) = self.names.meanings.get(&name.symbol) {
            return Problem::new(name, format!("`{text}` is not a variable")).related(earlier, "it is declared here");
        }
        Problem::new(name, format!("`{text}` is not declared")).suggest(self.name_advice(name))
    }

    pub(super) fn similar_name(&self, text: &str) -> Option<alloc::string::String> {
        let declared = self.names.visible.iter().rev().map(|&symbol| self.transcript.spellings.text(symbol));
        did_you_mean(text, declared.chain(KEYWORDS))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn keywords_are_sorted() {
        assert!(super::KEYWORDS.is_sorted());
    }
}
