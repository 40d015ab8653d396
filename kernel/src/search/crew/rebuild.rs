//! Grows the indexes of a shared store, on all threads.

use super::tables::{Counter, View};
use super::{Hands, MIN_WIDTH};
use crate::search::context::Context;
use crate::search::index::{AHEAD, Index, SLOT, WAYS};
use crate::search::store::Store;
use crate::search::tree::{Key, hash_node};

/// The rows that are entered, and the buckets that are cleared, for one unit of fuel.
const PER_FUEL: u32 = 8;
const PIECE: u32 = 1024;

/// Does about `fuel` of growth on each thread, unless the store has room for `coming` more states.
pub(super) fn grows(store: &mut Store, context: &mut Context, coming: usize, hands: Hands, fuel: u64) -> bool {
    let is_of_nodes = store.dictionary.index.is_rebuilding();
    let index = if is_of_nodes { &store.dictionary.index } else { &store.index };
    if !index.is_rebuilding() || index.slots < 16 * MIN_WIDTH as usize {
        match store.is_crowded(coming) {
            true => store.grow(&mut context.workspace),
            false if store.dictionary.is_crowded(1) => store.dictionary.grow(&mut context.workspace),
            false => return false,
        }
        context.spent += 32;
        return true;
    }
    let Some(memory) = context.workspace.share() else { return false };
    let (view, is_clearing) = (View { memory, store }, index.uncleared > 0);
    let end = if is_clearing { (index.uncleared / WAYS) as u32 } else { index.unentered };
    let start = end.saturating_sub((fuel * hands.count as u64 * u64::from(PER_FUEL)).min(end.into()) as u32);
    let pieces = Counter::new(start..end);
    hands.run_all(&|| {
        while let Some(piece) = pieces.take(|_| PIECE) {
            match is_clearing {
                true => piece.for_each(|bucket| {
                    memory.set_words(memory.address(&index.block, bucket as usize * WAYS * SLOT), &[0; WAYS / 2]);
                }),
                false if is_of_nodes => enter(view, index, piece, |row| Some(hash_node(view.node(row)))),
                false => {
                    enter(view, index, piece, |row| Some(view.key(row)).filter(|&key| key != Key::NONE).map(Key::hash))
                }
            }
        }
    });
    // A host that ran no job has done nothing.
    let left = if pieces.position() == end { start } else { end };
    let index = if is_of_nodes { &mut store.dictionary.index } else { &mut store.index };
    if is_clearing {
        index.uncleared = left as usize * WAYS
    } else {
        index.unentered = left
    }
    context.spent += u64::from((end - start).div_ceil(PER_FUEL));
    true
}

#[inline(always)]
fn enter(view: View, index: &Index, rows: core::ops::Range<u32>, hash: impl Fn(u32) -> Option<u64>) {
    let prefetch = |&hash: &u64| view.memory.prefetch_to_write(view.memory.address(&index.block, index.home(hash)));
    for first in rows.clone().step_by(AHEAD) {
        let mut hashes = [None; AHEAD];
        for (row, known) in (first..rows.end).zip(&mut hashes) {
            *known = hash(row).inspect(prefetch);
        }
        for (row, hash) in (first..rows.end).zip(hashes) {
            hash.and_then(|hash| view.enter(index, hash, |_| false, || Some(row)));
        }
    }
}
