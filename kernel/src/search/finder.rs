//! The engines that look for a first counterexample, behind one face.

use super::astar::AStar;
use super::bfs::Bfs;
use super::bitstate::{Bitstate, Coverage};
use super::cheapest::Cheapest;
use super::components::Components;
use super::context::{Context, Tally};
use super::dfs::Dfs;
use super::eda::{Eda, Grams};
use super::heuristic::Heuristic;
use super::path::Status;
use super::store::Store;
use super::{Goal, Settings};
use crate::memory::{Full, Workspace};
use crate::system::Engine;

/// Firmware can do without that engine, to save flash.
pub(super) const HAS_BITSTATE: bool = cfg!(feature = "bitstate");

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "there is no allocator to box with")]
pub(super) enum Finder {
    Bfs(Bfs),
    Cheapest(Cheapest),
    Dfs(Dfs),
    Components(Components),
    AStar(AStar),
    Eda(Eda),
    Bitstate(Bitstate),
}

impl Finder {
    /// Cycles are found depth first whichever exhaustive engine is asked for.
    #[inline(never)]
    pub fn new(settings: &Settings, heuristic: Heuristic, context: &Context) -> Self {
        let (workspace, fairness) = (&context.workspace, context.system.fairness());
        match (settings.goal, settings.engine, settings.depth) {
            (_, Engine::Eda, _) => Self::Eda(Eda::new(settings, workspace, Some(Grams::new(&settings.eda)))),
            (_, Engine::Random, _) => Self::Eda(Eda::new(settings, workspace, None)),
            (_, Engine::Bitstate, _) if HAS_BITSTATE => Self::Bitstate(Bitstate::new(settings)),
            (Goal::Faults, Engine::AStar, depth) => Self::AStar(AStar::new(settings.weight, heuristic, depth)),
            (Goal::Faults, Engine::Auto | Engine::Bfs, None) => Self::Bfs(Bfs::new()),
            (Goal::Faults, Engine::Auto | Engine::Bfs, Some(depth)) => Self::Cheapest(Cheapest::within_depth(depth)),
            (Goal::Cycles | Goal::FaultsAndCycles, _, depth) if fairness.count() > 0 => {
                Self::Components(Components::new(fairness, depth))
            }
            (_, _, depth) => Self::Dfs(Dfs::new(depth)),
        }
    }

    pub fn engine(&self) -> Engine {
        match self {
            Self::Bfs(_) | Self::Cheapest(_) => Engine::Bfs,
            Self::Dfs(_) | Self::Components(_) => Engine::Dfs,
            Self::AStar(_) => Engine::AStar,
            Self::Bitstate(_) => Engine::Bitstate,
            Self::Eda(search) => search.engine(),
        }
    }

    pub fn tally(&self) -> Tally {
        match self {
            Self::Bfs(search) => search.sweep.tally,
            Self::Bitstate(search) => search.tally,
            Self::Cheapest(search) => search.tally,
            Self::Dfs(search) => search.tally,
            Self::Components(search) => search.tally,
            Self::AStar(search) => search.tally,
            Self::Eda(search) => search.tally(),
        }
    }

    /// The length of the counterexample that a sampler holds back while it looks for a shorter one.
    pub fn sampled_steps(&self) -> Option<u64> {
        if let Self::Eda(search) = self { search.best_steps() } else { None }
    }

    pub fn coverage(&self) -> Option<Coverage> {
        if HAS_BITSTATE && let Self::Bitstate(search) = self { Some(search.coverage()) } else { None }
    }

    /// Whether it has a counterexample, but needs more steps to hand it over.
    pub fn is_spelling_out(&self) -> bool {
        matches!(self, Self::Bitstate(search) if search.has_found())
    }

    pub fn store(&mut self) -> Option<&mut Store> {
        match self {
            Self::Bfs(search) => Some(&mut search.store),
            Self::Cheapest(search) => Some(&mut search.store),
            Self::Dfs(search) => Some(&mut search.store),
            Self::Components(search) => Some(&mut search.store),
            Self::AStar(search) => Some(&mut search.store),
            Self::Eda(_) | Self::Bitstate(_) => None,
        }
    }

    /// The EDA, if this is one that learns.
    pub fn learner(&mut self) -> Option<&mut Eda> {
        match self {
            Self::Eda(search) if search.engine() == Engine::Eda => Some(search),
            _ => None,
        }
    }

    /// Steps until the fuel gauge reads `until`, or something happens.
    pub fn run(&mut self, settings: &Settings, context: &mut Context, until: u64) -> Result<Status, Full> {
        loop {
            let status = match self {
                Self::Bfs(search) => search.step(context),
                Self::Cheapest(search) => search.step(context),
                Self::Dfs(search) => search.step(context),
                Self::Components(search) => search.step(context),
                Self::AStar(search) => search.step(context),
                Self::Bitstate(search) if HAS_BITSTATE => search.step(context),
                Self::Bitstate(_) => Ok(Status::Inconsistent),
                Self::Eda(search) => search.step(settings, context),
            };
            if !matches!(status, Ok(Status::Running)) || context.spent >= until {
                return status;
            }
        }
    }

    /// Hands over a counterexample that it was holding back while it looked for a shorter one.
    pub fn hurry(&mut self, settings: &Settings, workspace: &mut Workspace) -> Result<Option<Status>, Full> {
        match self {
            Self::Bfs(search) => search.conclude(workspace, false),
            Self::Cheapest(search) => search.conclude(workspace, false),
            Self::Eda(search) => Ok(search.conclude(settings, workspace)),
            Self::Dfs(_) | Self::Components(_) | Self::AStar(_) | Self::Bitstate(_) => Ok(None),
        }
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        match self {
            Self::Bfs(search) => search.release(workspace),
            Self::Cheapest(search) => search.release(workspace),
            Self::Dfs(search) => search.release(workspace),
            Self::Components(search) => search.release(workspace),
            Self::AStar(search) => search.release(workspace),
            Self::Eda(search) => search.release(workspace),
            Self::Bitstate(search) => search.release(workspace),
        }
    }
}
