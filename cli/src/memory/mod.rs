//! The kernel's memory budget: one anonymous mapping, of which only the pages that a search touches cost anything.

mod available;

use std::{iter, mem};

use gimlet_kernel::Diagnostic;
use memmap2::{MmapMut, MmapOptions};

use crate::exit::Failure;
use crate::show::units::Bytes;

pub const DEFAULT: u64 = 2 << 30;
const MIB: u64 = 1 << 20;
/// Enough to load a model and print a report; the kernel's budget does not cover those.
const MAX_HEADROOM: u64 = 64 * MIB;

pub struct Budget {
    pub memory: MmapMut,
    is_touched: bool,
    /// Present when the system would not grant the default.
    pub warning: Option<Diagnostic>,
}

impl Budget {
    fn of(memory: MmapMut, warning: Option<Diagnostic>) -> Self {
        Self { memory, is_touched: false, warning }
    }

    /// Each search gets a mapping of its own, so that the pages of one go back to the system before the next starts.
    pub fn lend(&mut self) -> &mut [u8] {
        // Under a limit on addresses there may be no room for a second, and then the first will do.
        if mem::replace(&mut self.is_touched, true)
            && let Some(fresh) = map(self.memory.len() as u64)
        {
            self.memory = fresh;
        }
        &mut self.memory
    }
}

/// Exactly `requested` bytes, or else as much of the default as can be had.
pub fn reserve(requested: Option<u64>) -> Result<Budget, Failure> {
    let available = available::bytes().unwrap_or(u64::MAX);
    match requested {
        Some(size) => exactly(size, available),
        None => default_or_less(available),
    }
}

fn exactly(size: u64, available: u64) -> Result<Budget, Failure> {
    let reason = if size > available {
        format!("only {} is available", Bytes(available))
    } else if let Some(memory) = map(size) {
        return Ok(Budget::of(memory, None));
    } else {
        "the system limits this program to less (see `ulimit -v`)".into()
    };
    Err(Failure::new(
        format!("cannot have {} of memory: {reason}", Bytes(size)),
        "ask for less, or leave out --memory to use what there is",
    ))
}

fn default_or_less(available: u64) -> Result<Budget, Failure> {
    let memory = iter::successors(Some(DEFAULT), |size| Some(size / MIB * 7 / 8 * MIB))
        .take_while(|&size| size > 0)
        .filter(|&size| size + headroom(size) <= available)
        .find_map(map)
        .ok_or_else(|| Failure::new("the system grants no memory to search in", "see `ulimit -v`"))?;
    let size = memory.len() as u64;
    let warning = (size < DEFAULT).then(|| {
        let message = format!("searching in {}: the system will not grant the usual {}", Bytes(size), Bytes(DEFAULT));
        Diagnostic::warning("", message).with_help("--memory sets the budget")
    });
    Ok(Budget::of(memory, warning))
}

fn headroom(size: u64) -> u64 {
    (size / 2).min(MAX_HEADROOM)
}

fn map(size: u64) -> Option<MmapMut> {
    let anonymous = |size: u64| MmapOptions::new().len(size.try_into().ok()?).no_reserve_swap().map_anon().ok();
    // Held meanwhile, so that the budget cannot take the last of a limited address space.
    let _headroom = anonymous(headroom(size))?;
    let memory = anonymous(size)?;
    #[cfg(target_os = "linux")]
    prefer_huge_pages(&memory);
    Some(memory)
}

/// Huge pages spare a large search most of its TLB misses, but clearing one takes as long as a small search.
#[cfg(target_os = "linux")]
fn prefer_huge_pages(memory: &MmapMut) {
    const SMALL_PAGES: usize = 2 << 20;
    if let Some(rest) = memory.len().checked_sub(SMALL_PAGES) {
        // Only advice: a system without huge pages is slower, not wrong.
        let _ = memory.advise_range(memmap2::Advice::HugePage, SMALL_PAGES, rest);
    }
}
