//! What can be asked of a machine, and assumed of its runs.

use core::fmt;

use super::Machine;
use super::claim::{self, Automaton};

/// A test of a state.
pub type Predicate<M, S = <M as Machine>::State> = fn(&M, &S) -> bool;

/// A named claim about a machine.
///
/// All but [`Self::always`] and [`Self::sometimes`] are about every infinite run that is [`Fair`], and a
/// counterexample may be a cycle. A run that ends repeats its last state for ever.
///
/// `S` is always the machine's state. It is there so that a closure's argument needs no annotation.
pub struct Property<'a, M: Machine, S = <M as Machine>::State> {
    pub(super) name: &'static str,
    pub(super) kind: Kind<'a, M, S>,
}

pub(super) enum Kind<'a, M: Machine, S = <M as Machine>::State> {
    Always(Predicate<M, S>),
    Sometimes(Predicate<M, S>),
    Pattern(&'static Automaton<'static>, [Predicate<M, S>; 2]),
    Compiled(&'a [u8], &'a [(&'a str, Predicate<M, S>)]),
    #[cfg(feature = "alloc")]
    Text(&'a str, &'a [(&'a str, Predicate<M, S>)]),
}

impl<'a, M: Machine<State = S>, S> Property<'a, M, S> {
    /// An invariant: `p` is true in every reachable state.
    pub const fn always(name: &'static str, p: Predicate<M, S>) -> Self {
        Self { name, kind: Kind::Always(p) }
    }

    /// `p` is true in some reachable state. It guards against a machine that is safe because it does nothing.
    pub const fn sometimes(name: &'static str, p: Predicate<M, S>) -> Self {
        Self { name, kind: Kind::Sometimes(p) }
    }

    /// `<> p`: every run comes to a state in which `p` is true.
    pub const fn eventually(name: &'static str, p: Predicate<M, S>) -> Self {
        Self { name, kind: Kind::Pattern(&claim::EVENTUALLY, [p, p]) }
    }

    /// `[] <> p`: `p` is true again and again.
    pub const fn infinitely_often(name: &'static str, p: Predicate<M, S>) -> Self {
        Self { name, kind: Kind::Pattern(&claim::INFINITELY_OFTEN, [p, p]) }
    }

    /// `<> [] p`: from some point on, `p` stays true.
    pub const fn eventually_always(name: &'static str, p: Predicate<M, S>) -> Self {
        Self { name, kind: Kind::Pattern(&claim::EVENTUALLY_ALWAYS, [p, p]) }
    }

    /// `[] (p -> <> q)`: whenever `p` is true, `q` is true then or later.
    pub const fn leads_to(name: &'static str, p: Predicate<M, S>, q: Predicate<M, S>) -> Self {
        Self { name, kind: Kind::Pattern(&claim::LEADS_TO, [p, q]) }
    }

    /// `p U q`: `q` comes true, and `p` is true in every state before.
    pub const fn until(name: &'static str, p: Predicate<M, S>, q: Predicate<M, S>) -> Self {
        Self { name, kind: Kind::Pattern(&claim::UNTIL, [p, q]) }
    }

    /// An LTL formula over named predicates, in the notation of [`monitor`](crate::monitor) without ticks.
    #[cfg(feature = "alloc")]
    pub const fn ltl(name: &'static str, formula: &'a str, predicates: &'a [(&'a str, Predicate<M, S>)]) -> Self {
        Self { name, kind: Kind::Text(formula, predicates) }
    }

    /// An LTL formula that `typed::compile` has turned into bytes, as in `build.rs`. It needs no allocator.
    pub const fn compiled(name: &'static str, formula: &'a [u8], predicates: &'a [(&'a str, Predicate<M, S>)]) -> Self {
        Self { name, kind: Kind::Compiled(formula, predicates) }
    }
}

/// An assumption that some actions are not neglected for ever. Only runs that meet it can be counterexamples.
///
/// A group of actions is enabled in a state that offers one of them. There may be 256 groups in all.
pub struct Fair<M: Machine, A = <M as Machine>::Action> {
    pub(super) is_strong: bool,
    pub(super) count: u16,
    groups: Groups<M, A>,
}

enum Groups<M, A> {
    One(fn(&M, &A) -> bool),
    Each(fn(&M, &A) -> Option<usize>),
}

impl<M: Machine<Action = A>, A> Fair<M, A> {
    /// If from some point on the group is always enabled, it is taken again and again.
    pub const fn weak(is_member: fn(&M, &A) -> bool) -> Self {
        Self { is_strong: false, count: 1, groups: Groups::One(is_member) }
    }

    /// If the group is enabled again and again, it is taken again and again.
    pub const fn strong(is_member: fn(&M, &A) -> bool) -> Self {
        Self { is_strong: true, count: 1, groups: Groups::One(is_member) }
    }

    /// Weak fairness for each of `count` groups, such as one for each process. An action whose `group` is not below
    /// `count` is in none.
    pub const fn weak_each(count: u16, group: fn(&M, &A) -> Option<usize>) -> Self {
        Self { is_strong: false, count, groups: Groups::Each(group) }
    }

    /// Strong fairness for each of `count` groups, numbered as for [`Self::weak_each`].
    pub const fn strong_each(count: u16, group: fn(&M, &A) -> Option<usize>) -> Self {
        Self { is_strong: true, count, groups: Groups::Each(group) }
    }

    pub(super) fn group(&self, machine: &M, action: &A) -> Option<u16> {
        match self.groups {
            Groups::One(is_member) => is_member(machine, action).then_some(0),
            Groups::Each(group) => group(machine, action)?.try_into().ok().filter(|&group| group < self.count),
        }
    }
}

impl<M: Machine> fmt::Debug for Property<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Property").field(&self.name).finish_non_exhaustive()
    }
}

impl<M: Machine> fmt::Debug for Fair<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fair").field("is_strong", &self.is_strong).field("count", &self.count).finish_non_exhaustive()
    }
}
