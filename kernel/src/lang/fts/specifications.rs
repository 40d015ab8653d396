//! Invariants, properties and hints.

use alloc::{format, string::String};

use super::limits::{FORMULA_TEXT, PROPERTIES};
use super::types::INT;
use super::{At, Fallible, Reader};
use crate::logic::Term;
use crate::model::ir::{Property, PropertyKind};
use crate::model::relation::Proposition;

impl Reader<'_> {
    pub(super) fn specifications(&mut self) -> Fallible<()> {
        while let kind @ ("invariant" | "property" | "predicate" | "abstract") = self.peek() {
            self.advance();
            match kind {
                "predicate" => self.predicate()?,
                "abstract" => self.abstraction()?,
                _ => {
                    let name = self.property_name(kind)?;
                    self.property(name, self.text(name).into(), kind == "invariant")?;
                }
            }
        }
        Ok(())
    }

    fn property_name(&mut self, kind: &str) -> Fallible<At> {
        let (at, name) = (self.position, self.text(self.position));
        if self.peek_second() != ":" {
            let error = self.error(at, format!("the {kind} needs a name and a colon"));
            return Err(error.help(format!("write `{} safe: ...`", self.text(at - 1))));
        }
        self.name()?;
        self.advance();
        if name == "runtime" {
            return Err(self.error(at, "the name `runtime` is taken by the check for run-time faults"));
        }
        match self.property_names.insert(name, at) {
            Some(earlier) => Err(self.repeated(at, format!("there is already a property `{name}`"), earlier)),
            None => Ok(at),
        }
    }

    /// A formula from outside the model takes the first free name of `ltl_0`, `ltl_1` and so on.
    pub(super) fn unnamed_property(&mut self) -> Fallible<()> {
        let last = self.model.properties.last().map(|last| last.name.as_str());
        let last = last.filter(|name| !self.property_names.contains_key(name));
        let from = last.and_then(|name| name.strip_prefix("ltl_")?.parse::<usize>().ok()).map_or(0, |last| last + 1);
        let mut names = (from..=from + PROPERTIES.0).map(|number| format!("ltl_{number}"));
        let name = names.find(|name| !self.property_names.contains_key(name.as_str())).unwrap_or_default();
        self.property(self.position, name, false)
    }

    fn property(&mut self, at: At, name: String, is_invariant: bool) -> Fallible<()> {
        self.within(PROPERTIES, self.model.properties.len() + 1, at)?;
        let node = self.expression()?;
        let text = self.quote(node.span.clone(), FORMULA_TEXT);
        let statement = self.statement(at, text.clone(), false);
        self.notes.properties.push(statement);
        let kind = if is_invariant {
            let holds = self.formula(&node)?;
            PropertyKind::Invariant(self.proposition(holds))
        } else {
            let (formula, premises) = self.temporal_formula(&node)?;
            PropertyKind::Ltl { formula, text, premises }
        };
        self.model.properties.push(Property { name, origin: self.origin(at), kind });
        Ok(())
    }

    pub(super) fn proposition(&mut self, holds: Term) -> u32 {
        *self.propositions.entry(holds).or_insert_with(|| {
            self.relation.propositions.push(Proposition { holds, undefined: Term::FALSE });
            self.relation.propositions.len() as u32 - 1
        })
    }

    pub(super) fn predicate(&mut self) -> Fallible<()> {
        let node = self.expression()?;
        let predicate = self.formula(&node)?;
        self.hint(predicate)
    }

    fn hint(&mut self, predicate: Term) -> Fallible<()> {
        if predicate.atom() != Term::TRUE && self.hints.insert(predicate, 0).is_none() {
            self.relation.hints.push(predicate);
        }
        Ok(())
    }

    fn abstraction(&mut self) -> Fallible<()> {
        let targets = self.several(",", Self::target)?;
        self.expect("by")?;
        let [by_sign, by_parity] = ["sign", "parity"].map(|word| self.text(self.position).eq_ignore_ascii_case(word));
        if !(by_sign || by_parity) {
            return Err(self.expected("`sign` or `parity`"));
        }
        self.advance();
        let (zero, two) = (self.terms().integer(0)?, self.terms().integer(2)?);
        for target in &targets {
            let number = if by_sign { self.number(target) } else { self.typed(target, &INT) }?.term();
            let (is_bad, terms) = (self.take_hazards(0)?, self.terms());
            let offered = match by_sign {
                true => [terms.less(number, zero)?, terms.equal(number, zero)?, terms.less(zero, number)?],
                false => [terms.modulo(number, two).and_then(|rest| terms.equal(rest, zero))?; 3],
            };
            for predicate in offered {
                let predicate = self.terms().and(!is_bad, predicate)?;
                self.hint(predicate)?;
            }
        }
        Ok(())
    }
}
