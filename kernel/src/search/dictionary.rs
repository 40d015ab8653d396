//! Numbers the distinct nodes of the trees that states are compressed into. The nodes' bytes decide equality.

use super::index::Index;
use super::tree::{MAX_NODES, NODE_LEN, Node, hash_node};
use crate::memory::{Block, Workspace};

#[derive(Debug, Default)]
pub(super) struct Dictionary {
    pub nodes: Block,
    pub len: u32,
    pub index: Index,
    /// It takes no more nodes.
    pub is_sealed: bool,
}

impl Dictionary {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn get(&self, workspace: &Workspace, number: u32) -> Node {
        node(&self.nodes, workspace, number)
    }

    /// The node's number, unless it is new and cannot be added.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn number(&mut self, workspace: &mut Workspace, node: Node) -> Option<u32> {
        let found = self.index.find(workspace, hash_node(node), |number| same(self.get(workspace, number), node));
        found.ok().or_else(|| self.add(workspace, node))
    }

    #[cold]
    fn add(&mut self, workspace: &mut Workspace, node: Node) -> Option<u32> {
        if self.is_sealed || self.len == MAX_NODES {
            return None;
        }
        // Growth is spread over steps of its own, except when one batch brings as many nodes as there were.
        while self.index.is_rebuilding() || (self.len as usize >= self.index.limit() && self.is_crowded(1)) {
            self.grow(workspace);
        }
        let (hash, number) = (hash_node(node), self.len);
        self.nodes.reserve(workspace, (number as usize + 1) * NODE_LEN).ok()?;
        self.index.fill(workspace, self.index.find(workspace, hash, |_| false).err()?, hash, number).ok()?;
        workspace.write(self.nodes.address(workspace, number as usize * NODE_LEN), node);
        self.len += 1;
        Some(number)
    }

    /// Every edge probes this index several times, so its buckets are kept from overflowing.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn is_crowded(&self, coming: usize) -> bool {
        self.index.is_crowded((self.len as usize + coming) * 5 / 4)
    }

    pub fn grow(&mut self, workspace: &mut Workspace) {
        let hash = |workspace: &Workspace, number| Some(hash_node(node(&self.nodes, workspace, number)));
        self.index.grow(workspace, self.len, NODE_LEN, hash);
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.index.release(workspace);
        self.nodes.release(workspace);
        self.len = 0;
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn node(nodes: &Block, workspace: &Workspace, number: u32) -> Node {
    workspace.read(nodes.address(workspace, number as usize * NODE_LEN))
}

/// Equality without a call to the library.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn same([a, b, c, d]: Node, other: Node) -> bool {
    (a ^ other[0]) | (b ^ other[1]) | (c ^ other[2]) | (d ^ other[3]) == 0
}
