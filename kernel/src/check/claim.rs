//! The tables of a claim, from a formula or from a template, with its components classified for the search.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use super::Model;
use super::property::Property;
use crate::lang::ltl::{self, Buchi, BuchiEdge, Literal};
use crate::memory::sort_by_key;
use crate::model::access::{Access, Accesses};
use crate::model::compile::{Slot, cell_count, width_and_mask};
use crate::model::digraph::Digraph;
use crate::model::formula::Formula;
use crate::model::ir::{self, Action, Control, Expr, PropertyKind, Role, TemplateId};
use crate::model::machine::{ClaimState, Ignored, Machine, PackedStanding, Standing, WrittenClaim};
use crate::search::Goal;
use crate::system::{Acceptance, Automaton, AutomatonMove, AutomatonState, Claim, Test};

/// Why a property cannot be checked.
#[derive(Clone, Copy, Debug)]
pub(super) enum Unfit {
    FormulaTooLarge,
    /// The claim changes something that the system reads.
    ClaimInterferes,
}

#[derive(Debug)]
pub(super) enum Tables {
    Automaton { states: Vec<AutomatonState>, moves: Vec<AutomatonMove>, tests: Vec<Test> },
    Written { entry: u32, standings: Vec<PackedStanding> },
}

#[derive(Debug)]
pub(super) struct OwnedClaim {
    pub tables: Tables,
    pub goal: Goal,
    /// The bytes of a state that the claim writes, and the system never reads.
    pub private: Vec<Range<usize>>,
}

/// Classifies each component by whether none, some or all of its cycles pass an accepting node.
fn classify(graph: &Digraph, is_accepting: &dyn Fn(usize) -> bool) -> Vec<Acceptance> {
    let nodes = graph.0.len();
    let ((of_node, count), is_cyclic) = (graph.components(), graph.cyclic_nodes());
    let rejecting = Digraph::new(nodes, |node| graph.0[node].iter().copied().filter(move |_| !is_accepting(node)));
    let (mut some_accept, mut some_reject) = (vec![false; count], vec![false; count]);
    for (node, is_on_rejecting_cycle) in rejecting.cyclic_nodes().into_iter().enumerate() {
        some_accept[of_node[node]] |= is_cyclic[node] && is_accepting(node);
        some_reject[of_node[node]] |= is_on_rejecting_cycle;
    }
    let classify_node = |node: usize| match (some_accept[of_node[node]], some_reject[of_node[node]]) {
        (false, _) => Acceptance::Never,
        (true, true) => Acceptance::Sometimes { accepting: is_accepting(node) },
        (true, false) => Acceptance::Always { accepting: is_accepting(node) },
    };
    (0..nodes).map(classify_node).collect()
}

fn goal(acceptance: &[Acceptance], can_finish: bool) -> Goal {
    match (acceptance.iter().any(|&class| class != Acceptance::Never), can_finish) {
        (false, _) => Goal::Faults,
        (true, false) => Goal::Cycles,
        (true, true) => Goal::FaultsAndCycles,
    }
}

impl OwnedClaim {
    /// `None` for safety.
    pub fn of(model: &Model, property: Property) -> Result<Option<Self>, Unfit> {
        match (property.negation(model), property.kind(model)) {
            (Some(formula), _) => Self::accepting(&formula).map(Some),
            (None, Some(&PropertyKind::Claim(template))) => Self::written(model, template).map(Some),
            _ => Ok(None),
        }
    }

    /// Accepts the runs that satisfy the formula.
    pub fn accepting(formula: &Formula) -> Result<Self, Unfit> {
        let Buchi { states: buchi } = ltl::translate(formula).map_err(|ltl::TooLarge| Unfit::FormulaTooLarge)?;
        let graph = Digraph::new(buchi.len(), |state| {
            buchi[state].edges.iter().map(|edge| edge.target).filter(|&target| !buchi[target as usize].universal)
        });
        let acceptance = classify(&graph, &|state| buchi[state].accepting);
        let (mut states, mut moves, mut tests) = (Vec::new(), Vec::new(), Vec::new());
        let whole = Digraph::new(buchi.len(), |state| buchi[state].edges.iter().map(|edge| edge.target));
        let distances = whole.distances_to(|state| buchi[state].universal || acceptance[state].is_accepting());
        for ((state, &acceptance), moves_to_accept) in buchi.iter().zip(&acceptance).zip(distances) {
            let mut groups: Vec<(u32, Vec<&BuchiEdge>)> = Vec::new();
            for edge in &state.edges {
                match groups.iter_mut().rfind(|(target, _)| *target == edge.target) {
                    Some((_, edges)) => edges.push(edge),
                    None => groups.push((edge.target, vec![edge])),
                }
            }
            // A finite witness is the better one, so it is tried first.
            sort_by_key(&mut groups, |&(target, _)| !buchi[target as usize].universal);
            states.push(AutomatonState {
                acceptance: acceptance.pack(),
                padding: [0; 3],
                moves_to_accept,
                first_move: moves.len() as u32,
                move_count: groups.len() as u32,
            });
            for (target, edges) in groups {
                let target = if buchi[target as usize].universal { AutomatonMove::ACCEPT_ALL } else { target };
                moves.push(AutomatonMove { target, guard: disjunction(&edges, &mut tests) });
            }
        }
        let goal = goal(&acceptance, buchi.iter().any(|state| state.universal));
        Ok(Self { tables: Tables::Automaton { states, moves, tests }, goal, private: Vec::new() })
    }

    fn written(model: &Model, template: TemplateId) -> Result<Self, Unfit> {
        let ir = model.ir();
        let own = |location: usize| Some(&ir.locations[location]).filter(|location| location.template == template);
        let is_final = |index: usize| own(index).is_some_and(|location| accepts_all(ir, index, location));
        // The graph spans this claim alone, or each of many claims would pay for all.
        let entry = ir.templates[template.index()].entry;
        let is_own = |location: &ir::Location| location.template == template;
        let [first, last] = [ir.locations.iter().position(is_own), ir.locations.iter().rposition(is_own)]
            .map(|index| index.unwrap_or(entry.index()));
        let skipped = ClaimState { location: first as u32, is_held: false }.number();
        let state = |node: usize| ClaimState::numbered(skipped + node as u32);
        let is_labelled = |node| own(state(node).location as usize).is_some_and(|location| location.accepting);
        let graph = Digraph::new(2 * (last + 1 - first), |node| {
            let index = state(node).location as usize;
            let transitions = own(index).filter(|_| !is_final(index)).into_iter().flat_map(|at| &at.transitions);
            let targets = transitions.map(|it| match it.action {
                Action::Sequence(entry) => ClaimState { location: entry.0, is_held: true },
                _ => ClaimState { location: it.target.0, is_held: it.then != Control::Release },
            });
            targets.map(|target| target.number() - skipped)
        });
        let classes = classify(&graph, &|node| is_labelled(node) && !state(node).is_held);
        let held =
            Digraph::new(graph.0.len(), |node| graph.0[node].iter().copied().filter(move |_| state(node).is_held));
        let may_spin = held.cyclic_nodes();
        let mut effects = (first..=last).filter_map(own).flat_map(|at| &at.transitions).flat_map(|it| &it.effects);
        let can_finish = (first..=last).any(is_final) || effects.any(|it| matches!(it, ir::Effect::Assert(_)));
        let standing = |node: usize| match classes[node] {
            _ if is_final(state(node).location as usize) => Standing::Final,
            _ if may_spin[node] && is_labelled(node) => Standing::Undefined,
            class => Standing::Open(class),
        };
        let mut standings = vec![Standing::Open(Acceptance::Never).pack(); 2 * ir.locations.len()];
        (0..classes.len()).for_each(|node| standings[skipped as usize + node] = standing(node).pack());
        let tables = Tables::Written { entry: entry.0, standings };
        Ok(Self { tables, goal: goal(&classes, can_finish), private: private_bytes(model, template)? })
    }

    /// Lends the claim, which reads the states of `machine`.
    pub fn with<T>(&self, machine: Machine, use_claim: impl FnOnce(&dyn Claim) -> T) -> T {
        match &self.tables {
            Tables::Automaton { states, moves, tests } => use_claim(&Automaton { states, moves, tests }),
            Tables::Written { entry, standings } => {
                let machine = Machine { ignored: Ignored::default(), ..machine };
                use_claim(&WrittenClaim { machine, entry: *entry, standings })
            }
        }
    }
}

/// Adds the tests for the guards of some edges, and returns the first.
fn disjunction(edges: &[&BuchiEdge], tests: &mut Vec<Test>) -> u32 {
    edges.iter().rfold(Test::FAIL, |otherwise, edge| {
        edge.guard.iter().rfold(Test::PASS, |then, &Literal { proposition, positive }| {
            let (if_true, if_false) = if positive { (then, otherwise) } else { (otherwise, then) };
            tests.push(Test { proposition, if_true, if_false });
            tests.len() as u32 - 1
        })
    })
}

/// Whether a claim at this location accepts whatever follows: it is at its end, or can stay and accept for ever.
fn accepts_all(ir: &ir::Model, index: usize, location: &ir::Location) -> bool {
    location.transitions.iter().any(|transition| {
        let is_free = match transition.action {
            Action::Exit => return true,
            Action::When(guard) => matches!(ir.expressions[guard.index()], Expr::Constant(value) if value != 0),
            ref action => matches!(action, Action::Always),
        };
        let stays = transition.target.index() == index && transition.then == Control::Release;
        location.accepting && is_free && stays && location.transitions.iter().all(|it| it.escape == 0)
    })
}

fn private_bytes(model: &Model, claim: TemplateId) -> Result<Vec<Range<usize>>, Unfit> {
    let ir = model.ir();
    let accesses = |wanted: &dyn Fn(TemplateId) -> bool| {
        let transitions = ir.locations.iter().filter(|at| wanted(at.template)).flat_map(|at| &at.transitions);
        transitions.flat_map(|transition| Accesses::of_transition(ir, transition)).collect::<Vec<_>>()
    };
    let mut is_written = vec![false; ir.variables.len()];
    for access in accesses(&|template| template == claim) {
        match access {
            Access::Read(_) => {}
            Access::Write { variable, .. } => is_written[variable.index()] = true,
            Access::Interfere => return Err(Unfit::ClaimInterferes),
        }
    }
    if !is_written.contains(&true) {
        return Ok(Vec::new());
    }
    let of_system = accesses(&|template| ir.templates[template.index()].role != Role::Claim);
    if of_system.into_iter().chain(Accesses::of_declarations(ir)).any(|access| match access {
        Access::Read(&ir::Cell { variable, .. }) | Access::Write { variable, .. } => is_written[variable.index()],
        Access::Interfere => false,
    }) {
        return Err(Unfit::ClaimInterferes);
    }
    let written =
        ir.variables.iter().zip(&model.0.bytecode.layout.slots).zip(is_written).filter(|&(_, is_written)| is_written);
    let bytes = written.filter_map(|((variable, &slot), _)| {
        let Slot::Stored(offset) = slot else { return None };
        Some(offset as usize..offset as usize + cell_count(variable) as usize * width_and_mask(variable.ty).0.len())
    });
    Ok(bytes.collect())
}
