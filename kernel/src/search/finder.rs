//! The engines that look for a first counterexample, behind one face.

use super::bfs::Bfs;
use super::cheapest::Cheapest;
use super::components::Components;
use super::context::{Context, Tally};
use super::dfs::Dfs;
use super::path::Status;
use super::{Goal, Settings};
use crate::memory::{Full, Workspace};
use crate::system::Engine;

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "there is no allocator to box with")]
pub(super) enum Finder {
    Bfs(Bfs),
    Cheapest(Cheapest),
    Dfs(Dfs),
    Components(Components),
}

impl Finder {
    /// Cycles are found depth first whichever exhaustive engine is asked for.
    pub fn new(engine: Engine, settings: &Settings, context: &Context) -> Self {
        let (workspace, fairness) = (&context.workspace, context.system.fairness());
        match (settings.goal, engine, settings.depth) {
            (Goal::Faults, Engine::Auto | Engine::Bfs, None) => Self::Bfs(Bfs::new(workspace)),
            (Goal::Faults, Engine::Auto | Engine::Bfs, Some(depth)) => {
                Self::Cheapest(Cheapest::within_depth(workspace, depth))
            }
            (Goal::Cycles | Goal::FaultsAndCycles, _, depth) if fairness.count() > 0 => {
                Self::Components(Components::new(workspace, fairness, depth))
            }
            (_, _, depth) => Self::Dfs(Dfs::new(workspace, depth)),
        }
    }

    pub fn engine(&self) -> Engine {
        match self {
            Self::Bfs(_) | Self::Cheapest(_) => Engine::Bfs,
            Self::Dfs(_) | Self::Components(_) => Engine::Dfs,
        }
    }

    pub fn tally(&self) -> Tally {
        match self {
            Self::Bfs(search) => search.tally,
            Self::Cheapest(search) => search.tally,
            Self::Dfs(search) => search.tally,
            Self::Components(search) => search.tally,
        }
    }

    /// Steps until the fuel gauge reads `until`, or something happens.
    pub fn run(&mut self, context: &mut Context, until: u64) -> Result<Status, Full> {
        loop {
            let status = match self {
                Self::Bfs(search) => search.step(context),
                Self::Cheapest(search) => search.step(context),
                Self::Dfs(search) => search.step(context),
                Self::Components(search) => search.step(context),
            };
            if !matches!(status, Ok(Status::Running)) || context.spent >= until {
                return status;
            }
        }
    }

    /// Hands over a counterexample that it was holding back while it looked for a shorter one.
    pub fn hurry(&mut self, workspace: &mut Workspace) -> Result<Option<Status>, Full> {
        match self {
            Self::Bfs(search) => search.conclude(workspace, false),
            Self::Cheapest(search) => search.conclude(workspace, false),
            Self::Dfs(_) | Self::Components(_) => Ok(None),
        }
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        match self {
            Self::Bfs(search) => search.release(workspace),
            Self::Cheapest(search) => search.release(workspace),
            Self::Dfs(search) => search.release(workspace),
            Self::Components(search) => search.release(workspace),
        }
    }
}
