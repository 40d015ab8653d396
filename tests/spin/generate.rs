//! Prints random models for `scripts/against-spin`, each followed by a form feed, from a seed on and without end.

#![allow(dead_code, reason = "it uses one palette, and seeds alone")]

#[path = "../src/dice.rs"]
mod dice;
#[path = "../src/random_promela/mod.rs"]
mod random_promela;

use std::error::Error;
use std::io::Write;

use dice::Dice;
use random_promela::{Palette, promela_with};

fn main() -> Result<(), Box<dyn Error>> {
    let first: u64 = std::env::args().nth(1).ok_or("usage: generate FIRST_SEED")?.parse()?;
    let mut out = std::io::stdout().lock();
    // The reader ends it by closing the pipe.
    _ = (first..).try_for_each(|seed| writeln!(out, "{}\x0c", promela_with(Palette::Whole, Dice::seeded(seed))));
    Ok(())
}
