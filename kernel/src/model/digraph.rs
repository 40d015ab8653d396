//! The graph algorithms that control graphs and automata share. All take linear time and no recursion.

use alloc::{collections::VecDeque, vec, vec::Vec};

/// The successors of each node.
pub(crate) struct Digraph(pub Vec<Vec<u32>>);

impl Digraph {
    pub fn new<I: IntoIterator<Item = u32>>(nodes: usize, successors: impl Fn(usize) -> I) -> Self {
        Self((0..nodes).map(|node| successors(node).into_iter().collect()).collect())
    }

    pub fn reversed(&self) -> Self {
        let mut sources = vec![Vec::new(); self.0.len()];
        for (source, targets) in self.0.iter().enumerate() {
            targets.iter().for_each(|&target| sources[target as usize].push(source as u32));
        }
        Self(sources)
    }

    /// The nodes that `root` leads to and that are not yet `seen`, as a depth-first search finishes with them.
    pub fn postorder(&self, root: usize, seen: &mut [bool]) -> Vec<usize> {
        let (mut order, mut path) = (Vec::new(), Vec::new());
        if !core::mem::replace(&mut seen[root], true) {
            path.push((root, self.0[root].iter()));
        }
        while let Some((node, targets)) = path.last_mut() {
            match targets.next().map(|&target| target as usize) {
                Some(target) if core::mem::replace(&mut seen[target], true) => {}
                Some(target) => path.push((target, self.0[target].iter())),
                None => {
                    order.push(*node);
                    path.pop();
                }
            }
        }
        order
    }

    /// The strongly connected component of each node, by Kosaraju's two passes, and how many there are.
    pub fn components(&self) -> (Vec<usize>, usize) {
        let mut seen = vec![false; self.0.len()];
        let finished: Vec<usize> = (0..self.0.len()).flat_map(|root| self.postorder(root, &mut seen)).collect();
        let (reversed, mut of_node, mut count) = (self.reversed(), vec![0; self.0.len()], 0);
        seen.fill(false);
        for &root in finished.iter().rev() {
            let members = reversed.postorder(root, &mut seen);
            members.iter().for_each(|&member| of_node[member] = count);
            count += usize::from(!members.is_empty());
        }
        (of_node, count)
    }

    /// For each node, the fewest edges to a goal, or the number of nodes if it leads to none.
    pub fn distances_to(&self, is_goal: impl Fn(usize) -> bool) -> Vec<u32> {
        let (sources, unreached) = (self.reversed(), self.0.len() as u32);
        let mut distances = vec![unreached; self.0.len()];
        let mut open: VecDeque<_> = (0..self.0.len()).filter(|&node| is_goal(node)).map(|node| (node, 0)).collect();
        while let Some((node, distance)) = open.pop_front() {
            if distance < distances[node] {
                distances[node] = distance;
                open.extend(sources.0[node].iter().map(|&source| (source as usize, distance + 1)));
            }
        }
        distances
    }

    /// For each node, whether a cycle passes through it.
    pub fn cyclic_nodes(&self) -> Vec<bool> {
        let (of_node, _) = self.components();
        let stays =
            |(targets, &own): (&Vec<u32>, &usize)| targets.iter().any(|&target| of_node[target as usize] == own);
        self.0.iter().zip(&of_node).map(stays).collect()
    }
}
