//! Writes a model's properties, each with its claim.

use alloc::{format, vec::Vec};

use super::writer::Writer;
use crate::check::claim::{OwnedClaim, Tables, Unfit};
use crate::check::property::{Property, in_the_limit};
use crate::check::{Model, advice};
use crate::image::format::{ClaimKind, Listing, PropertyRow, Tag};
use crate::lang::Diagnostic;
use crate::model::ir::PropertyKind;
use crate::model::machine::INSIDE_ATOMIC_RUN;
use crate::model::program::Span;
use crate::model::rules::Watch;
use crate::search::Goal;
use crate::system::Endings;

pub(super) fn write(writer: &mut Writer, model: &Model, warnings: &mut Vec<Diagnostic>) {
    let listed = Property::all(model);
    let unlisted =
        [Property::Accept, Property::Progress].into_iter().filter(|it| model.0.rules.is_none() && !listed.contains(it));
    for property in listed.iter().copied().chain(unlisted) {
        let (name, claim) = (property.name(model), OwnedClaim::of(model, property));
        if let Err(unfit) = claim {
            let warning = Diagnostic::warning(&model.0.name, format!("`{name}` will be inconclusive"));
            warnings.push(warning.with_help(advice::unfit(unfit)));
        }
        let mut row = PropertyRow {
            name: writer.text(&name),
            listing: if listed.contains(&property) { Listing::Listed } else { Listing::Unlisted },
            stutters: property.endings() == Endings::Stutter,
            sees_atomic_runs: property.sees_atomic_runs(),
            is_never_claim: matches!(property.kind(model), Some(PropertyKind::Claim(_))),
            ..write_claim(writer, claim)
        };
        if let Watch::Invariant(proposition) = property.watch(model) {
            (row.kind, row.entry) = (ClaimKind::Invariant, proposition);
        }
        writer.rows(Tag::Properties, &[row]);
    }
    let endless = OwnedClaim::accepting(&in_the_limit(INSIDE_ATOMIC_RUN, true)).map(Some);
    let row = PropertyRow { listing: Listing::Divergence, sees_atomic_runs: true, ..write_claim(writer, endless) };
    writer.rows(Tag::Properties, &[row]);
}

/// Returns a row with the fields that the claim decides.
fn write_claim(writer: &mut Writer, claim: Result<Option<OwnedClaim>, Unfit>) -> PropertyRow {
    let (nothing, goal) = (Span::default(), claim.iter().flatten().next().map_or(Goal::Faults, |claim| claim.goal));
    let row = PropertyRow {
        name: nothing,
        states: nothing,
        moves: nothing,
        tests: nothing,
        entry: 0,
        kind: ClaimKind::Safety,
        listing: Listing::Listed,
        has_cycles: goal != Goal::Faults,
        has_faults: goal != Goal::Cycles,
        stutters: false,
        sees_atomic_runs: false,
        is_never_claim: false,
        padding: 0,
    };
    match claim.map(|claim| claim.map(|claim| claim.tables)) {
        Ok(None) => row,
        Ok(Some(Tables::Automaton { states, moves, tests })) => PropertyRow {
            kind: ClaimKind::Automaton,
            states: writer.rows(Tag::AutomatonStates, &states),
            moves: writer.rows(Tag::AutomatonMoves, &moves),
            tests: writer.rows(Tag::AutomatonTests, &tests),
            ..row
        },
        Ok(Some(Tables::Written { entry, standings })) => {
            PropertyRow { kind: ClaimKind::Written, states: writer.rows(Tag::Standings, &standings), entry, ..row }
        }
        Err(Unfit::FormulaTooLarge) => PropertyRow { kind: ClaimKind::TooLarge, ..row },
        Err(Unfit::ClaimInterferes) => PropertyRow { kind: ClaimKind::Interferes, ..row },
    }
}
