//! The properties of an image, with their claims ready made.

use core::fmt;

use super::Image;
use super::format::{Listing, PropertyRow, Sections, Tag};
use crate::model::machine::PackedStanding;
use crate::search::Goal;
use crate::system::Automaton;

#[derive(Clone, Copy)]
pub(crate) struct Claims<'a> {
    pub properties: &'a [PropertyRow],
    /// All the automata, one after another.
    pub automata: Automaton<'a>,
    pub standings: &'a [PackedStanding],
}

impl<'a> Claims<'a> {
    pub(super) fn read(sections: &Sections<'a>) -> Option<Self> {
        Some(Self {
            properties: sections.rows(Tag::Properties)?,
            automata: Automaton {
                states: sections.rows(Tag::AutomatonStates)?,
                moves: sections.rows(Tag::AutomatonMoves)?,
                tests: sections.rows(Tag::AutomatonTests)?,
            },
            standings: sections.rows(Tag::Standings)?,
        })
    }

    pub fn automaton(&self, row: &PropertyRow) -> Option<Automaton<'a>> {
        let Automaton { states, moves, tests } = self.automata;
        Some(Automaton {
            states: states.get(row.states.range())?,
            moves: moves.get(row.moves.range())?,
            tests: tests.get(row.tests.range())?,
        })
    }

    pub fn divergence(&self) -> Option<&'a PropertyRow> {
        self.properties.iter().find(|row| row.listing == Listing::Divergence)
    }
}

/// One property of an [`Image`].
#[derive(Clone, Copy)]
pub struct Property<'a> {
    pub(super) image: &'a Image<'a>,
    pub(crate) row: &'a PropertyRow,
}

impl Image<'_> {
    /// Safety, and every property that the model has.
    pub fn properties(&self) -> impl Iterator<Item = Property<'_>> {
        let listed = self.claims.properties.iter().filter(|row| row.listing == Listing::Listed);
        listed.map(|row| Property { image: self, row })
    }

    /// The property with this [name](Property::name). `accept` and `progress` are there even without such labels.
    pub fn property(&self, name: &str) -> Option<Property<'_>> {
        let row = self
            .claims
            .properties
            .iter()
            .find(|row| row.listing != Listing::Divergence && self.names.text(row.name) == name)?;
        Some(Property { image: self, row })
    }
}

impl<'a> Property<'a> {
    /// What reports call it: `safety`, `never`, `accept`, `progress`, `runtime`, or its name in the source.
    pub fn name(&self) -> &'a str {
        self.image.names.text(self.row.name)
    }

    pub(super) fn goal(&self) -> Goal {
        match (self.row.has_cycles, self.row.has_faults) {
            (false, _) => Goal::Faults,
            (true, false) => Goal::Cycles,
            (true, true) => Goal::FaultsAndCycles,
        }
    }
}

impl fmt::Debug for Property<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Property").field(&self.name()).finish()
    }
}
