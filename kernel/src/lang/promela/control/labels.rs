//! The labels of one body. Each pair of braces is a scope, so every expansion of an inline has its own labels.

use alloc::{format, vec::Vec};

use hashbrown::HashMap;

use crate::lang::promela::problem::{Fallible, Findings, Problem};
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
    /// The labels of each name that belong to each scope. See [`Labels::home`].
    homes: HashMap<(Symbol, ScopeId), Vec<LabelId>>,
    /// The last label of each name in each call of an inline.
    by_call: HashMap<(Symbol, u32), LabelId>,
    jumps: Vec<(Token, ScopeId)>,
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
        let home = self.home(name.symbol, scope);
        self.homes.entry((name.symbol, home)).or_default().push(label);
        self.by_call.insert((name.symbol, name.call), label);
        self.first_and_last.entry(name.symbol).or_insert((label, label)).1 = label;
        Ok(label)
    }

    /// Notes a `goto`, and returns the scope to give to [`Self::jump_target`].
    pub fn jump(&mut self, name: Token, scope: ScopeId) -> ScopeId {
        let home = self.home(name.symbol, scope);
        self.jumps.push((name, home));
        home
    }

    /// The scope that a name belongs to: that of its first mention around here, be it a label or a `goto`.
    fn home(&mut self, name: Symbol, scope: ScopeId) -> ScopeId {
        let home = self.outwards(scope).find(|&scope| self.homes.contains_key(&(name, scope))).unwrap_or(scope);
        self.homes.entry((name, home)).or_default();
        home
    }

    fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        core::iter::successors(Some(scope), |scope| Some(self.outer[scope.checked_sub(1)?]))
    }

    fn visible(&self, name: Symbol, scope: ScopeId) -> Option<LabelId> {
        self.outwards(scope).find_map(|scope| self.by_scope.get(&(name, scope)).copied())
    }

    /// What a `goto` means in Spin: the last label with its home, the first
    /// with a home around that, or the last of all.
    pub(super) fn jump_target(&self, name: Token, home: ScopeId, transcript: &Transcript) -> Fallible<LabelId> {
        let at_home = |scope| self.homes.get(&(name.symbol, scope)).map_or(&[][..], Vec::as_slice);
        // Spin refuses a label that several calls repeat within its reach, so there the plain meaning is free.
        if let (3.., Some(&own)) = (at_home(home).len(), self.by_call.get(&(name.symbol, name.call))) {
            return Ok(own);
        }
        let found = at_home(home).last().or_else(|| self.outwards(home).filter_map(|it| at_home(it).first()).min());
        found.map_or_else(|| Ok(self.anywhere(name, transcript)?.1), |&label| Ok(label))
    }

    /// Warns of each `goto` that passes over a label in its own call of an inline, for one in another.
    pub fn warn_of_strays(&self, transcript: &Transcript, findings: &mut Findings) {
        for &(name, home) in self.jumps.iter().filter(|(name, _)| self.by_call.contains_key(&(name.symbol, name.call)))
        {
            if let Ok(label) = self.jump_target(name, home, transcript)
                && self.names[label].call != name.call
            {
                let warning = Problem::new(name, "as in Spin, this jumps to another label of the same name");
                let warning = warning.related(self.names[label], "it leads here, across the call of an inline");
                findings.warn(warning.help("give the label a name of its own, and put it outside inner braces"));
            }
        }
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
