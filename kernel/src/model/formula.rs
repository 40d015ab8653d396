//! Formulas of linear temporal logic over numbered propositions.

use alloc::vec::Vec;

/// The index of a node in its [`Formula`].
pub(crate) type NodeId = u32;

/// One operator with its operands, which are earlier nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Node {
    Constant(bool),
    Proposition(u32),
    Not(NodeId),
    And(NodeId, NodeId),
    Or(NodeId, NodeId),
    Implies(NodeId, NodeId),
    Equivalent(NodeId, NodeId),
    Next(NodeId),
    Always(NodeId),
    Eventually(NodeId),
    Until(NodeId, NodeId),
    WeakUntil(NodeId, NodeId),
    Release(NodeId, NodeId),
}

impl Node {
    /// Gives each operand a new number.
    pub fn move_operands(&mut self, moved: &dyn Fn(NodeId) -> NodeId) {
        use Node::*;
        match self {
            Constant(_) | Proposition(_) => {}
            Not(a) | Next(a) | Always(a) | Eventually(a) => *a = moved(*a),
            And(a, b) | Or(a, b) | Implies(a, b) | Equivalent(a, b) | Until(a, b) | WeakUntil(a, b) | Release(a, b) => {
                (*a, *b) = (moved(*a), moved(*b));
            }
        }
    }
}

/// Operands come before their operator and the last node is the root, so no pass needs recursion.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Formula {
    pub nodes: Vec<Node>,
}

impl Formula {
    /// Adds a node, which becomes the root.
    pub fn push(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.root()
    }

    pub fn root(&self) -> NodeId {
        self.nodes.len() as NodeId - 1
    }
}
