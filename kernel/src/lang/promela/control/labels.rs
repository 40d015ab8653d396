//! The labels of one body. Each pair of braces is a scope, so every expansion of an inline has its own labels.

use alloc::{format, vec::Vec};

use hashbrown::HashMap;

use crate::lang::promela::problem::{Fallible, Problem};
use crate::lang::promela::token::{Symbol, Token, Transcript};
use crate::lang::suggest::did_you_mean;

pub(in crate::lang::promela) type LabelId = usize;
/// 0 is the body itself.
pub(in crate::lang::promela) type ScopeId = usize;

#[derive(Default)]
pub(in crate::lang::promela) struct Labels {
    /// The exit of a loop has an empty name.
    pub(super) names: Vec<Token>,
    /// The scope around each scope from 1 on.
    outer: Vec<ScopeId>,
    by_scope: HashMap<(Symbol, ScopeId), LabelId>,
    first_and_last: HashMap<Symbol, (LabelId, LabelId)>,
}

impl Labels {
    pub fn open_scope(&mut self, outer: ScopeId) -> ScopeId {
        self.outer.push(outer);
        self.outer.len()
    }

    pub fn anonymous(&mut self) -> LabelId {
        self.names.push(Token::default());
        self.names.len() - 1
    }

    pub fn define(&mut self, name: Token, scope: ScopeId, transcript: &Transcript) -> Fallible<LabelId> {
        if let Some(earlier) = self.visible(name.symbol, scope).map(|label| self.names[label])
            && (earlier.call == name.call || self.by_scope.contains_key(&(name.symbol, scope)))
        {
            let problem = Problem::new(name, format!("the label `{}` is defined twice", transcript.text(name)));
            return Err(problem.related(earlier, "it is first defined here"));
        }
        let label = self.names.len();
        self.names.push(name);
        self.by_scope.insert((name.symbol, scope), label);
        self.first_and_last.entry(name.symbol).or_insert((label, label)).1 = label;
        Ok(label)
    }

    fn visible(&self, name: Symbol, scope: ScopeId) -> Option<LabelId> {
        core::iter::successors(Some(scope), |scope| Some(self.outer[scope.checked_sub(1)?]))
            .find_map(|scope| self.by_scope.get(&(name, scope)).copied())
    }

    /// What a `goto` means: the nearest label in the scopes around it, or else the last of that name.
    pub(super) fn jump_target(&self, name: Token, scope: ScopeId, transcript: &Transcript) -> Fallible<LabelId> {
        self.visible(name.symbol, scope).map_or_else(|| Ok(self.anywhere(name, transcript)?.1), Ok)
    }

    /// What a remote reference means: the first label of that name.
    pub fn remote_target(&self, name: Token, transcript: &Transcript) -> Fallible<LabelId> {
        Ok(self.anywhere(name, transcript)?.0)
    }

    fn anywhere(&self, name: Token, transcript: &Transcript) -> Fallible<(LabelId, LabelId)> {
        self.first_and_last.get(&name.symbol).copied().ok_or_else(|| {
            let text = transcript.text(name);
            let known = self.names.iter().map(|&label| transcript.text(label));
            Problem::new(name, format!("there is no label `{text}`")).suggest(did_you_mean(text, known))
        })
    }
}
