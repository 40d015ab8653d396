//! A temporal property made ready: its automaton, and the predicate behind each of its propositions.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::claim::Automaton;
use super::property::Kind;
use super::{Error, Machine, Predicate, Property};

/// The compiled form of each [`Kind::Text`], by the index of its property.
#[derive(Debug, Default)]
pub(super) struct Translations {
    #[cfg(feature = "alloc")]
    bytes: Vec<Vec<u8>>,
}

impl Translations {
    /// Also makes sure that every formula can be used.
    pub fn new<M: Machine>(properties: &[Property<M>]) -> Result<Self, Error> {
        let translations = Self {
            #[cfg(feature = "alloc")]
            bytes: translate(properties)?,
        };
        (0..properties.len()).try_for_each(|index| translations.temporal(properties, index).map(drop))?;
        Ok(translations)
    }

    /// `None` if the property is not temporal.
    pub fn temporal<'a, M: Machine>(
        &'a self,
        properties: &'a [Property<M>],
        index: usize,
    ) -> Result<Option<Temporal<'a, M>>, Error> {
        let property = properties[index].name;
        let (bytes, named) = match &properties[index].kind {
            Kind::Always(_) | Kind::Sometimes(_) => return Ok(None),
            Kind::Pattern(automaton, both) => {
                return Ok(Some(Temporal { automaton: **automaton, predicates: Predicates::Pair(both) }));
            }
            Kind::Compiled(bytes, named) => (*bytes, *named),
            #[cfg(feature = "alloc")]
            Kind::Text(_, named) => (&self.bytes[index][..], *named),
        };
        let (automaton, names) = Automaton::load(bytes).map_err(|source| Error::Compiled { property, source })?;
        let (mut places, mut count) = ([0; 64], 0);
        for (place, name) in places.iter_mut().zip(names) {
            let mut matches = named.iter().zip(0..=u16::MAX).filter(|(predicate, _)| predicate.0 == name);
            let (Some((_, found)), None) = (matches.next(), matches.next()) else {
                return Err(Error::Predicates { property });
            };
            (*place, count) = (found, count + 1);
        }
        Ok(Some(Temporal { automaton, predicates: Predicates::Named { named, places, count } }))
    }
}

#[cfg(feature = "alloc")]
fn translate<M: Machine>(properties: &[Property<M>]) -> Result<Vec<Vec<u8>>, Error> {
    let mut all = Vec::new();
    for (index, property) in properties.iter().enumerate() {
        if let Kind::Text(text, named) = property.kind {
            let names: Vec<&str> = named.iter().map(|predicate| predicate.0).collect();
            let compiled = super::compile::compile_titled(property.name, text, Some(&names));
            all.resize(index, Vec::new());
            all.push(compiled.map_err(|error| Error::Formula(error.into()))?);
        }
    }
    Ok(all)
}

pub(super) struct Temporal<'a, M: Machine> {
    pub automaton: Automaton<'a>,
    predicates: Predicates<'a, M>,
}

enum Predicates<'a, M: Machine> {
    Pair(&'a [Predicate<M>; 2]),
    Named { named: &'a [(&'a str, Predicate<M>)], places: [u16; 64], count: usize },
}

impl<M: Machine> Temporal<'_, M> {
    /// The truth of every proposition.
    pub fn values(&self, machine: &M, state: &M::State) -> u64 {
        let push = |values: u64, predicate: Predicate<M>| values << 1 | u64::from(predicate(machine, state));
        match &self.predicates {
            Predicates::Pair(both) => both.iter().copied().rfold(0, push),
            Predicates::Named { named, places, count } => {
                places[..*count].iter().map(|&place| named[usize::from(place)].1).rfold(0, push)
            }
        }
    }
}
