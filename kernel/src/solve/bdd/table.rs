//! Nodes, the unique table, the caches, and the collection of garbage.
//!
//! An edge is twice a node's number, plus one if it negates. A high edge never negates, so equal functions are equal
//! edges. Nodes never move.

use crate::memory::{Budget, Fallible, GiveUp, List};

pub(super) type Edge = u32;

pub(super) const TRUE: Edge = 0;
pub(super) const FALSE: Edge = 1;
/// The variable of the one constant node, below all others.
pub(super) const BOTTOM: u32 = u32::MAX;
/// Edges leave the bits from here up to the tag of a cached operation.
pub(super) const EDGE_BITS: u32 = 30;

/// A node, its bucket, and its shares of the two caches.
const BYTES_PER_NODE: usize = 16 + 4 + 8 + 2;
const UNMARKED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    variable: u32,
    branches: [Edge; 2],
    /// The next in its bucket, in the free list or, during a collection, among those to visit. 0 ends a list.
    next: u32,
}

/// A key of three words, and a result. No key is all zeros.
type Entry = [u32; 4];

/// A table that forgets.
#[derive(Debug)]
pub(super) struct Cache(List<Entry>);

#[inline(always)]
fn slot([a, b, c]: [u32; 3], len: usize) -> usize {
    let mixed = (u64::from(a) << 32 | u64::from(b)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let mixed = (mixed ^ mixed >> 32 ^ u64::from(c)).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    (((mixed >> 32) * len as u64) >> 32) as usize
}

impl Cache {
    #[inline(always)]
    pub fn get(&self, key: [u32; 3]) -> Option<Edge> {
        self.0.get(slot(key, self.0.len())).filter(|entry| entry[..3] == key).map(|entry| entry[3])
    }

    #[inline(always)]
    pub fn set(&mut self, key: [u32; 3], result: Edge) {
        let slot = slot(key, self.0.len());
        if let Some(entry) = self.0.get_mut(slot) {
            *entry = [key[0], key[1], key[2], result];
        }
    }
}

#[derive(Debug)]
pub(super) struct Table {
    nodes: List<Node>,
    buckets: List<u32>,
    free: u32,
    /// The results of operations, by three edges.
    pub results: Cache,
    /// What callers want remembered, by an edge and two words of their own.
    pub notes: Cache,
    /// False while a collection is unfinished: its future may have been dropped.
    pub is_ready: bool,
}

impl Table {
    pub fn new(budget: &Budget) -> Fallible<Self> {
        let nodes = List::of(budget, &[Node { variable: BOTTOM, ..Node::default() }])?;
        let [results, notes] = [(); 2].map(|()| Cache(List::new(budget)));
        Ok(Self { nodes, buckets: List::new(budget), free: 0, results, notes, is_ready: false })
    }

    pub fn capacity(&self) -> usize {
        self.nodes.len()
    }

    #[inline(always)]
    pub fn variable(&self, edge: Edge) -> u32 {
        self.nodes[edge as usize / 2].variable
    }

    /// The function with `variable`, which is not below its first, set to `value`.
    #[inline(always)]
    pub fn branch(&self, edge: Edge, variable: u32, value: bool) -> Edge {
        let node = &self.nodes[edge as usize / 2];
        if node.variable == variable { node.branches[usize::from(value)] ^ (edge & 1) } else { edge }
    }

    /// `None` if the node is new and there is no room.
    #[inline(always)]
    pub fn node(&mut self, variable: u32, low: Edge, high: Edge) -> Option<Edge> {
        if low == high {
            return Some(low);
        }
        let negation = high & 1;
        let branches = [low ^ negation, high ^ negation];
        let bucket = slot([branches[0], branches[1], variable], self.buckets.len());
        let mut found = self.buckets[bucket];
        while found != 0 {
            let node = &self.nodes[found as usize];
            if node.variable == variable && node.branches == branches {
                return Some(2 * found + negation);
            }
            found = node.next;
        }
        let fresh = Some(self.free).filter(|&free| free != 0)?;
        let next = core::mem::replace(&mut self.buckets[bucket], fresh);
        self.free = core::mem::replace(&mut self.nodes[fresh as usize], Node { variable, branches, next }).next;
        Some(2 * fresh + negation)
    }

    /// The capacity after growing, which leaves a quarter of the budget to others.
    pub fn next_capacity(&self) -> usize {
        let room = self.nodes.budget().free().saturating_add(self.capacity() * BYTES_PER_NODE);
        (2 * self.capacity()).max(256).min(room / 4 * 3 / BYTES_PER_NODE).min(1 << (EDGE_BITS - 1))
    }

    /// Frees what the roots do not reach, and grows if that is little or if `grows` says so.
    pub async fn collect(&mut self, roots: &mut (dyn Iterator<Item = Edge> + Send), grows: bool) -> Fallible<()> {
        let budget = &self.nodes.budget().clone();
        self.is_ready = false;
        let live = self.mark(roots).await;
        let (old, new) = (self.capacity(), self.next_capacity());
        if (grows || live > old / 3) && new > old + old / 8 {
            // The other tables go first, to make room for both copies of the nodes.
            drop((self.buckets.take(), self.results.0.take(), self.notes.0.take()));
            let mut nodes = List::new(budget);
            nodes.reserve(new)?;
            nodes.append(&self.nodes)?;
            nodes.resize(new, Node { next: UNMARKED, ..Node::default() })?;
            self.nodes = nodes;
        }
        let capacity = self.capacity();
        self.buckets.clear();
        self.buckets.resize(capacity, 0)?;
        for (cache, share, edges) in [(&mut self.results, 2, 3), (&mut self.notes, 8, 1)] {
            cache.0.resize(capacity / share, Entry::default())?;
            let is_dead = |&edge: &Edge| self.nodes[(edge % (1 << EDGE_BITS)) as usize / 2].next == UNMARKED;
            for entries in cache.0.chunks_mut(1024) {
                for entry in entries.iter_mut().filter(|entry| entry[..edges].iter().chain(&entry[3..]).any(is_dead)) {
                    *entry = Entry::default();
                }
                budget.burn(entries.len());
                budget.pause().await;
            }
        }
        self.sweep().await;
        self.is_ready = true;
        // With less to spare, collecting would take all the time.
        if capacity - live > capacity / 16 { Ok(()) } else { Err(GiveUp::Memory) }
    }

    /// Returns how many nodes are reached. The others are left [`UNMARKED`].
    async fn mark(&mut self, roots: &mut (dyn Iterator<Item = Edge> + Send)) -> usize {
        let budget = &self.nodes.budget().clone();
        self.nodes[1..].iter_mut().for_each(|node| node.next = UNMARKED);
        budget.burn(self.capacity() / 4);
        let (mut pending, mut live) = (0, 1);
        loop {
            let edges = if pending != 0 {
                let node = self.nodes[pending as usize];
                pending = node.next;
                node.branches
            } else if let Some(root) = roots.next() {
                [root, TRUE]
            } else {
                return live;
            };
            for number in edges.map(|edge| edge / 2) {
                if self.nodes[number as usize].next == UNMARKED {
                    self.nodes[number as usize].next = core::mem::replace(&mut pending, number);
                    live += 1;
                }
            }
            budget.pause().await;
        }
    }

    async fn sweep(&mut self) {
        self.free = 0;
        for number in (1..self.capacity()).rev() {
            let node = &mut self.nodes[number];
            let list = match node.next {
                UNMARKED => &mut self.free,
                _ => {
                    let bucket = slot([node.branches[0], node.branches[1], node.variable], self.buckets.len());
                    &mut self.buckets[bucket]
                }
            };
            node.next = core::mem::replace(list, number as u32);
            if number % 1024 == 0 {
                self.nodes.budget().burn(1024);
                self.nodes.budget().pause().await;
            }
        }
    }
}
