//! The parameters of the EDA, and its figures for one generation.

/// How the EDA breeds paths. Start from the default or from [`Self::paper`], and change fields.
///
/// A value out of range counts as the nearest one in range.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EdaSettings {
    /// The paths in a generation.
    pub population: u32,
    /// How many actions make the context of the next, up to [`Self::MAX_CONTEXT`]: the n of the n-grams.
    pub context: u8,
    /// The share of a generation that is learned from, from 0 to 1. A small memory budget lowers it.
    pub selection: f32,
    /// The probability that a step is chosen uniformly, whatever was learned.
    pub mutation: f32,
    /// How many of the best paths always live on into the next generation.
    pub elites: u32,
    /// The share of a generation that new paths replace, the worst first.
    pub replacement: f32,
    /// The most generations.
    pub generations: u32,
    /// After the first violation, the generations without a shorter one that end the search.
    pub stagnation: u32,
    /// Adds back-off, biased explorers, branching from the best path, walks through repeated states, and restarts.
    pub(in crate::search) is_refined: bool,
}

impl EdaSettings {
    /// The longest context.
    pub const MAX_CONTEXT: u8 = 7;

    /// The algorithm and parameters of Staunton and Clark (GECCO 2011), with nothing added.
    pub fn paper() -> Self {
        Self {
            population: 150,
            context: 3,
            selection: 0.2,
            mutation: 0.001,
            elites: 1,
            replacement: 1.0,
            generations: 200,
            stagnation: 20,
            is_refined: false,
        }
    }

    pub(super) fn context_len(&self) -> usize {
        self.context.min(Self::MAX_CONTEXT).into()
    }

    fn share(&self, share: f32) -> u32 {
        (self.population as f32 * share.clamp(0.0, 1.0) + 0.5) as u32
    }

    pub(super) fn selected(&self) -> u32 {
        self.share(self.selection).max(1)
    }

    /// At least one path of each generation is new.
    pub(super) fn survivors(&self) -> u32 {
        self.elites.max(self.share(1.0 - self.replacement)).min(self.population.saturating_sub(1))
    }
}

impl Default for EdaSettings {
    fn default() -> Self {
        Self { population: 60, generations: 500, stagnation: 10, is_refined: true, ..Self::paper() }
    }
}

/// One finished generation of the EDA.
///
/// A path's fitness is the mean over its states of the estimated distance to a violation, and 0 if it has one. Lower
/// is better.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "alloc", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Generation {
    /// From 1.
    pub number: u32,
    /// The fitness of its best path.
    pub best_fitness: f64,
    /// The mean fitness of its new paths.
    pub mean_fitness: f64,
    /// The steps of the shortest counterexample in this or an earlier generation.
    #[cfg_attr(feature = "alloc", serde(skip_serializing_if = "Option::is_none"))]
    pub best_steps: Option<u64>,
}
