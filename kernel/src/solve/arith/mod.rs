//! Linear arithmetic as a theory of the SAT solver: a true literal is a bound on a variable of the simplex method.

mod farkas;
mod integers;
mod lattice;
mod row;
mod simplex;

use super::sat::{Consistency, Literal, Reason, Trail};
use crate::logic::Number;
use crate::memory::{Budget, Fallible, List};
pub(crate) use farkas::farkas;
pub(crate) use integers::Advice;
pub(crate) use row::Row;
use row::Value;
use simplex::{Bound, Side, Simplex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    AtMost,
    Below,
    /// Its negation bounds nothing. The caller splits that into the two strict cases.
    Equal,
}

/// A comparison of a variable with a constant, which is whole if the variable is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Atom {
    pub variable: u32,
    pub relation: Relation,
    pub constant: Number,
}

impl Atom {
    #[inline]
    fn holds_at(&self, value: &Value) -> bool {
        let order = value.compare(&self.constant);
        match self.relation {
            Relation::AtMost => order.is_le(),
            Relation::Below => order.is_lt(),
            Relation::Equal => order.is_eq(),
        }
    }
}

#[derive(Debug)]
struct Form {
    /// In terms of unknowns, which are the variables whose definitions are empty.
    definition: Row,
    /// In order of constant.
    atoms: List<(Atom, Literal)>,
}

/// A bound as it was before the literal at a place of the trail.
#[derive(Debug)]
struct Undo {
    place: u32,
    variable: u32,
    side: Side,
    bound: Option<Bound>,
}

#[derive(Debug)]
pub(crate) struct Arithmetic {
    simplex: Simplex,
    /// By variable of the simplex.
    forms: List<Form>,
    /// By variable of the SAT solver.
    atoms: List<Option<Atom>>,
    history: List<Undo>,
    has_rationals: bool,
    /// Whether there are new unknowns since the last call started.
    has_grown: bool,
}

impl Arithmetic {
    pub fn new(budget: &Budget) -> Self {
        Self {
            simplex: Simplex::new(budget),
            forms: List::new(budget),
            atoms: List::new(budget),
            history: List::new(budget),
            has_rationals: false,
            has_grown: false,
        }
    }

    /// A combination of unknowns, or a new unknown if that is empty.
    pub fn add_variable(&mut self, definition: Row, is_integer: bool) -> Fallible<u32> {
        let variable = self.simplex.add_variable(&definition, is_integer)?;
        self.has_rationals |= !is_integer;
        self.has_grown |= definition.is_empty();
        self.forms.push(Form { definition, atoms: List::new(&self.simplex.budget) }).map(|()| variable)
    }

    pub fn literal_of(&self, atom: &Atom) -> Option<Literal> {
        let atoms = &self.forms[atom.variable as usize].atoms;
        let from = atoms.partition_point(|known| known.0.constant < atom.constant);
        atoms[from..].iter().take(3).find(|known| known.0 == *atom).map(|known| known.1)
    }

    /// Gives a meaning to the newest variable of the SAT solver.
    pub fn add_atom(&mut self, atom: Atom, literal: Literal) -> Fallible<()> {
        let atoms = &mut self.forms[atom.variable as usize].atoms;
        atoms.insert(atoms.partition_point(|known| known.0.constant < atom.constant), (atom.clone(), literal))?;
        self.atoms.resize(literal.variable(), None)?;
        self.atoms.push(Some(atom))
    }

    #[inline]
    pub fn atom(&self, literal: Literal) -> Option<&Atom> {
        self.atoms.get(literal.variable())?.as_ref()
    }

    /// The atom that is the same as being below an atom's constant.
    pub fn below(&self, atom: &Atom) -> Fallible<Atom> {
        let mut below = Atom { relation: Relation::Below, ..atom.clone() };
        if self.simplex.variables[atom.variable as usize].is_integer {
            below.relation = Relation::AtMost;
            below.constant = atom.constant.minus(&Number::ONE, &self.simplex.budget)?;
        }
        Ok(below)
    }

    /// The variable's value, after [`Self::make_rational`].
    pub fn value(&self, variable: u32) -> &Number {
        &self.simplex.variables[variable as usize].value.rational
    }

    /// What the values make of a literal, if it is an atom. Between two integers, that nearer to zero counts.
    #[inline]
    pub fn truth(&self, literal: Literal) -> Option<bool> {
        let atom = self.atom(literal)?;
        let variable = &self.simplex.variables[atom.variable as usize];
        let rounds_down = variable.is_integer
            && !variable.value.is_integer()
            && atom.relation == Relation::AtMost
            && atom.constant.sign().is_ge()
            && variable.value.floor(&self.simplex.budget).is_ok_and(|floor| floor == atom.constant);
        Some((rounds_down || atom.holds_at(&variable.value)) != literal.is_negated())
    }

    pub fn make_rational(&mut self) -> Fallible<()> {
        if self.has_rationals { self.simplex.make_rational() } else { Ok(()) }
    }

    /// Starts a call from small values, unless the problem has grown: a longer unrolling is soonest solved from the
    /// solution of the shorter.
    pub fn recentre(&mut self, trail: &Trail) -> Fallible<()> {
        self.retract(trail);
        if core::mem::take(&mut self.has_grown) { Ok(()) } else { self.simplex.recentre() }
    }

    #[inline]
    fn retract(&mut self, trail: &Trail) {
        while self.history.last().is_some_and(|undo| undo.place as usize >= trail.told())
            && let Some(Undo { variable, side, bound, .. }) = self.history.pop()
        {
            self.simplex.variables[variable as usize].bounds[side as usize] = bound;
        }
    }

    /// See [`Theory::propagate`](super::sat::Theory::propagate).
    pub fn propagate(
        &mut self,
        trail: &mut Trail,
        is_thorough: bool,
        clause: &mut List<Literal>,
    ) -> Fallible<Consistency> {
        self.retract(trail);
        let assigned = trail.len();
        while let Some(literal) = trail.tell(|literal| self.atom(literal).is_some()) {
            if let Some(opposed) = self.assert(trail, literal)? {
                return clause.append(&[!literal, !opposed]).map(|()| Consistency::Conflict);
            }
        }
        // Clauses are cheaper than pivots, so they see the news first.
        if !is_thorough || trail.len() > assigned {
            return Ok(Consistency::Consistent);
        }
        let consistency = self.simplex.solve()?;
        if consistency == Consistency::Conflict {
            clause.extend(self.simplex.conflict.iter().map(|bound| !Literal(bound.0)))?;
        }
        Ok(consistency)
    }

    /// Returns the literal of a bound that this one contradicts.
    fn assert(&mut self, trail: &mut Trail, literal: Literal) -> Fallible<Option<Literal>> {
        let Some(Atom { variable, relation, constant }) = self.atom(literal).cloned() else { return Ok(None) };
        let (mut limit, budget) = (Value::exact(constant), &self.simplex.budget);
        budget.burn(2);
        match (relation, literal.is_negated()) {
            (Relation::Equal, true) => return Ok(None),
            (Relation::Equal, false) => {
                if let Some(opposed) = self.tighten(trail, variable, Side::Lower, limit.clone(), literal)? {
                    return Ok(Some(opposed));
                }
            }
            (Relation::AtMost, true) if self.simplex.variables[variable as usize].is_integer => {
                limit.rational = limit.rational.plus(&Number::ONE, budget)?;
            }
            (Relation::AtMost, true) => limit.infinitesimal = Number::ONE,
            (Relation::Below, false) => limit.infinitesimal = Number::MINUS_ONE,
            (Relation::AtMost, false) | (Relation::Below, true) => {}
        }
        self.tighten(trail, variable, Side::Upper.flipped_if(literal.is_negated()), limit, literal)
    }

    /// Sets a bound if it is tighter, and assigns the variable's atoms that it newly decides.
    fn tighten(
        &mut self,
        trail: &mut Trail,
        variable: u32,
        side: Side,
        limit: Value,
        reason: Literal,
    ) -> Fallible<Option<Literal>> {
        let known = &self.simplex.variables[variable as usize];
        let old = known.bound(side).map(|old| &old.limit);
        if old.is_some_and(|old| !side.excludes(&limit, old)) {
            return Ok(None);
        }
        if let Some(opposed) = known.bound(side.flipped_if(true)).filter(|other| side.excludes(&limit, &other.limit)) {
            return Ok(Some(Literal(opposed.reason)));
        }
        let (low, high) = if side == Side::Upper { (Some(&limit), old) } else { (old, Some(&limit)) };
        let atoms = &self.forms[variable as usize].atoms;
        let from = low.map_or(0, |low| atoms.partition_point(|known| known.0.constant < low.rational));
        for (atom, literal) in &atoms[from..] {
            if high.is_some_and(|high| atom.constant > high.rational) {
                break;
            }
            self.simplex.budget.burn(1);
            if trail.value(*literal).is_none() && trail.needs_value(*literal) {
                let truth = atom.holds_at(&limit);
                if if atom.relation == Relation::Equal { !truth } else { truth == (side == Side::Upper) } {
                    trail.assign(literal.negated_if(!truth), Reason::Unless(!reason))?;
                }
            }
        }
        let bound = self.simplex.set_bound(variable, side, Bound { limit, reason: reason.0 })?;
        self.history.push(Undo { place: trail.told() as u32 - 1, variable, side, bound }).map(|()| None)
    }
}
