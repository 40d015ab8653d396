//! The options of the EDA, and the file that holds what it learned.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use gimlet_kernel::{EdaSettings, Learned};

use crate::exit::{Failure, cause};
use crate::files;

const MAX_LEARNED_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "EDA")]
pub struct EdaArgs {
    /// The algorithm, and the defaults of the options below: Staunton and Clark's, or that with refinements
    #[arg(long, value_name = "NAME", default_value = "refined")]
    eda_preset: Preset,
    /// The paths in a generation [default: 60; paper: 150]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    eda_population: Option<u32>,
    /// How many statements make the context of the next [default: 3]
    #[arg(long, value_name = "N", conflicts_with = "eda_load")]
    #[arg(value_parser = value_parser!(u8).range(..=i64::from(EdaSettings::MAX_CONTEXT)))]
    eda_context: Option<u8>,
    /// The share of a generation to learn from [default: 0.2]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    eda_selection: Option<f32>,
    /// The share of steps that are chosen uniformly [default: 0.001]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    eda_mutation: Option<f32>,
    /// How many of the best paths always live on [default: 1]
    #[arg(long, value_name = "N")]
    eda_elites: Option<u32>,
    /// The share of a generation that new paths replace [default: 1]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    eda_replacement: Option<f32>,
    /// The most generations [default: 500; paper: 200]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    eda_generations: Option<u32>,
    /// End after N generations without a shorter counterexample; 0 ends at the first [default: 10; paper: 20]
    #[arg(long, value_name = "N")]
    eda_stagnation: Option<u32>,
    /// Start from this n-gram model, not at random. It may come from another size or version of MODEL
    #[arg(long, value_name = "FILE")]
    pub eda_load: Option<PathBuf>,
    /// Save the n-gram model of the first violated property, or else of the first
    #[arg(long, value_name = "FILE")]
    pub eda_save: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Preset {
    Refined,
    Paper,
}

impl EdaArgs {
    pub fn settings(&self) -> EdaSettings {
        let mut settings = match self.eda_preset {
            Preset::Refined => EdaSettings::default(),
            Preset::Paper => EdaSettings::paper(),
        };
        settings.population = self.eda_population.unwrap_or(settings.population);
        settings.context = self.eda_context.unwrap_or(settings.context);
        settings.selection = self.eda_selection.unwrap_or(settings.selection);
        settings.mutation = self.eda_mutation.unwrap_or(settings.mutation);
        settings.elites = self.eda_elites.unwrap_or(settings.elites);
        settings.replacement = self.eda_replacement.unwrap_or(settings.replacement);
        settings.generations = self.eda_generations.unwrap_or(settings.generations);
        settings.stagnation = self.eda_stagnation.unwrap_or(settings.stagnation);
        settings
    }

    pub fn load(&self) -> Result<Option<Learned>, Failure> {
        let Some(path) = &self.eda_load else { return Ok(None) };
        let bytes = files::read(path, MAX_LEARNED_BYTES)
            .map_err(|error| Failure::about(path, format!("cannot read the n-gram model: {}", cause(&error))))?;
        Learned::from_bytes(&bytes).map(Some).map_err(|error| Failure::about(path, error.to_string()))
    }
}

fn share(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}
