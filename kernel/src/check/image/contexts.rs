//! Writes the tables of a model made of processes, with the contexts by which a loader verifies its code.

use alloc::{vec, vec::Vec};
use core::cell::RefCell;

use super::writer::Writer;
use crate::check::Model;
use crate::image::format::{Context, Role, Tag};
use crate::image::verify::code::{Flow, is_harmless_end};
use crate::image::verify::{Processes, Verifier};
use crate::model::bytecode::Op;
use crate::model::program::Program;
use crate::model::{ir, phrases};

pub(super) fn write_processes(writer: &mut Writer, model: &Model) -> Result<(), &'static str> {
    let (ir, program, guide) = (model.ir(), model.0.bytecode.program(), model.0.bytecode.guide());
    let role = |template: &ir::Template| match template.role {
        ir::Role::Process => Role::Process,
        ir::Role::Claim => Role::Claim,
        ir::Role::Monitor => Role::Monitor,
    };
    let roles: Vec<Role> = ir.templates.iter().map(role).collect();

    let mut code = program.code.to_vec();
    code.iter_mut().for_each(|instruction| instruction.op = phrases::unmarked(instruction.op));
    // A receive of more fields than any channel has faults before it reads one, but a loader cannot know that.
    for instruction in code.iter_mut().filter(|it| it.op == Op::Field && it.value as u32 >= program.header.message_len)
    {
        instruction.op = Op::Constant;
    }
    // The place where a monitor retires is of no template.
    let mut locations = program.locations.to_vec();
    for location in &mut locations[ir.locations.len()..] {
        let entry = &program.locations[program.header.monitor.entry as usize];
        (location.template, location.frame_len) = (entry.template, entry.frame_len);
    }
    let program = Program { code: &code, locations: &locations, ..program };

    writer.rows(Tag::Contexts, &contexts(&Processes { program, guide, roles: &roles })?);
    writer.rows(Tag::Header, &[*program.header]);
    writer.rows(Tag::Code, program.code);
    writer.rows(Tag::Locations, program.locations);
    writer.rows(Tag::Transitions, program.transitions);
    writer.rows(Tag::Templates, program.templates);
    writer.rows(Tag::Roles, &roles);
    writer.rows(Tag::Channels, program.channels);
    writer.rows(Tag::Cells, program.cells);
    writer.rows(Tag::Patterns, program.patterns);
    writer.rows(Tag::FieldTests, program.field_tests);
    writer.rows(Tag::Propositions, program.propositions);
    writer.rows(Tag::Blame, program.blame);
    writer.rows(Tag::Actions, guide.actions);
    writer.rows(Tag::ToAssertions, guide.to_assertions);
    writer.rows(Tag::ToDeadEnds, guide.to_dead_ends);
    writer.rows(Tag::ToAcceptance, guide.to_acceptance);
    writer.rows(Tag::Gauges, guide.gauges);
    writer.rows(Tag::PropositionGauges, guide.propositions);
    Ok(())
}

/// For each instruction, what all the ways to it have in common.
fn contexts(processes: &Processes) -> Result<Vec<Context>, &'static str> {
    let open = RefCell::new(Vec::new());
    let note = |address: u32, given: Context| {
        open.borrow_mut().push((address, given));
        true
    };
    Verifier::new(processes, &note, 1 << 26).tables().map_err(|_| "it has too many process types or formulas")?;
    let (program, mut open) = (&processes.program, open.take());
    let mut contexts = vec![Context::default(); program.code.len()];
    while let Some((address, given)) = open.pop() {
        let (instruction, known) = (&program.code[address as usize], &mut contexts[address as usize]);
        let template = if known.template == given.template { given.template } else { Context::ANYONE };
        let common =
            if known.rights == 0 { given } else { Context { template, rights: known.rights & given.rights, ..*known } };
        if is_harmless_end(instruction) || core::mem::replace(known, common) == common {
            continue;
        }
        let flow = Flow::of(program, instruction, common.depth).ok_or("an expression is nested too deeply")?;
        let after = Context { depth: flow.depth, ..common };
        open.extend(flow.jumps.then_some((instruction.target, after)));
        open.extend(flow.falls_through.then_some((address + 1, after)));
    }
    Ok(contexts)
}
