//! A stable sort for what is not hot. The library's takes kilobytes of code for each type and each key; here all share
//! one sort of positions.

use alloc::vec::Vec;
use core::cmp::Ordering;

pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

pub(crate) fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let swaps = swaps(items.len(), &|a, b| compare(&items[a], &items[b]));
    swaps.into_iter().enumerate().for_each(|(place, other)| items.swap(place, other));
}

/// For each place in turn, where the item that belongs there is by then.
#[inline(never)]
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<usize> = (0..len).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    let (mut place_of, mut item_at): (Vec<_>, Vec<_>) = ((0..len).collect(), (0..len).collect());
    for (place, source) in sources.iter_mut().enumerate() {
        let (other, displaced) = (place_of[*source], item_at[place]);
        (place_of[displaced], item_at[other], *source) = (other, displaced, other);
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_stable_sort_of_the_library() {
        for len in 0..80 {
            let mut ours: Vec<_> = (0..len).map(|index| ((index * index * 31 + len) % 11, index)).collect();
            let mut theirs = ours.clone();
            sort_by_key(&mut ours, |item| item.0);
            theirs.sort_by_key(|item| item.0);
            assert_eq!(ours, theirs);
        }
    }
}
