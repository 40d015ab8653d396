//! A priority queue of 64-bit keys, least first.

use super::{Full, Stack, Workspace};

/// Four children share half a cache line, and the tree is half as deep as a binary one.
const ARITY: usize = 4;

#[derive(Debug, Default)]
pub(crate) struct Heap {
    keys: Stack<u64>,
}

impl Heap {
    pub fn push(&mut self, workspace: &mut Workspace, key: u64) -> Result<(), Full> {
        let mut hole = self.keys.len();
        self.keys.push(workspace, key)?;
        while hole > 0 {
            let parent = (hole - 1) / ARITY;
            let above = self.keys.get(workspace, parent);
            if above <= key {
                break;
            }
            self.keys.set(workspace, hole, above);
            hole = parent;
        }
        self.keys.set(workspace, hole, key);
        Ok(())
    }

    pub fn pop(&mut self, workspace: &mut Workspace) -> Option<u64> {
        let key = self.keys.pop(workspace)?;
        if self.keys.len() == 0 {
            return Some(key);
        }
        let least = self.keys.get(workspace, 0);
        let mut hole = 0;
        loop {
            let children = hole * ARITY + 1..(hole * ARITY + 1 + ARITY).min(self.keys.len());
            match children.map(|child| (self.keys.get(workspace, child), child)).min() {
                Some((below, child)) if below < key => {
                    self.keys.set(workspace, hole, below);
                    hole = child;
                }
                _ => break,
            }
        }
        self.keys.set(workspace, hole, key);
        Some(least)
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.keys.release(workspace);
    }
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use super::*;
    use crate::memory::Ledger;

    #[test]
    fn keys_come_out_in_order_and_their_pages_go_back() {
        let (mut bytes, mut ledger) = (vec![0; 1 << 16], Ledger::new(1 << 16));
        let mut workspace = Workspace::new(&mut bytes, &mut ledger);
        let mut keys: Vec<u64> = (0..3000).map(|i| i * 7919 % 1000).collect();
        let mut heap = Heap::default();
        keys.iter().for_each(|&key| heap.push(&mut workspace, key).unwrap());
        let popped: Vec<u64> = core::iter::from_fn(|| heap.pop(&mut workspace)).collect();
        keys.sort_unstable();
        assert_eq!(popped, keys);
        assert!(workspace.used() <= 3 * workspace.page_len());
    }
}
