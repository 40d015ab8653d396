//! What takes one pass over a diagram.

use super::table::{BOTTOM, FALSE, TRUE};
use super::{Bdd, Bdds};
use crate::memory::{Fallible, GiveUp, List, Map};

/// A node of a diagram that is written out without negations.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Decision {
    pub variable: u32,
    /// The places of earlier decisions, for false and for true.
    pub branches: [u32; 2],
}

impl Bdds {
    /// The decisions, and the place of the function among them. Place 0 is true and 1 is false. `None` if there are
    /// more than `most`.
    async fn flatten_within(&self, function: &Bdd, most: usize) -> Fallible<Option<(List<Decision>, u32)>> {
        let budget = self.budget();
        let mut decisions = List::filled(budget, 2, Decision { variable: BOTTOM, branches: [0; 2] })?;
        let (mut places, mut pending) = (Map::new(budget), List::new(budget));
        loop {
            let place = |edge| if edge <= FALSE { Some(edge) } else { places.get(edge) };
            if let Some(root) = place(function.edge) {
                return Ok(Some((decisions, root)));
            }
            let edge = pending.last().copied().unwrap_or(function.edge);
            match self.branches_of(edge).map(|branch| place(branch).ok_or(branch)) {
                [Ok(_), Ok(_)] if decisions.len() >= most => return Ok(None),
                [Ok(low), Ok(high)] => {
                    places.insert(edge, decisions.len() as u32)?;
                    decisions.push(Decision { variable: self.table.variable(edge), branches: [low, high] })?;
                    pending.pop();
                }
                [Err(branch), _] | [_, Err(branch)] => pending.push(branch)?,
            }
            budget.burn(3);
            budget.pause().await;
        }
    }

    /// The decisions, and the place of the function among them. Place 0 is true and 1 is false.
    pub(crate) async fn flatten(&self, function: &Bdd) -> Fallible<(List<Decision>, u32)> {
        self.flatten_within(function, usize::MAX).await?.ok_or(GiveUp::Memory)
    }

    /// Whether the function takes at most about so many nodes.
    pub(crate) async fn fits(&self, function: &Bdd, nodes: usize) -> Fallible<bool> {
        Ok(self.flatten_within(function, nodes).await?.is_some())
    }

    /// The function with every variable replaced at once. It is quickest if they stay in order.
    pub async fn rename(&mut self, function: &Bdd, replacement: &(dyn Fn(u32) -> u32 + Sync)) -> Fallible<Bdd> {
        let (decisions, root) = self.flatten(function).await?;
        let mut renamed = List::of(self.budget(), &[Bdd::TRUE, Bdd::FALSE])?;
        for &Decision { variable, branches: [low, high] } in &decisions[2..] {
            let test = self.variable(replacement(variable)).await?;
            renamed.push(self.if_then_else(&test, &renamed[high as usize], &renamed[low as usize]).await?)?;
        }
        Ok(renamed[root as usize].clone())
    }

    /// How many assignments to `variables` satisfy the function. It is exact up to 2^53.
    ///
    /// [`GiveUp::Undecided`] unless `variables` ascend and include all that the function depends on.
    pub async fn count(&self, function: &Bdd, variables: &[u32]) -> Fallible<f64> {
        if !variables.is_sorted_by(|a, b| a < b) {
            return Err(GiveUp::Undecided);
        }
        let (decisions, root) = self.flatten(function).await?;
        // For each decision, the rank of its variable and its count over that one and those after it.
        let mut counts = List::of(self.budget(), &[(variables.len(), 1.0), (variables.len(), 0.0)])?;
        let from = |rank: usize, (own, count): (usize, f64)| libm::scalbn(count, (own - rank) as i32);
        for &Decision { variable, branches: [low, high] } in &decisions[2..] {
            let rank = variables.binary_search(&variable).map_err(|_| GiveUp::Undecided)?;
            counts.push((rank, from(rank + 1, counts[low as usize]) + from(rank + 1, counts[high as usize])))?;
            self.budget().pause().await;
        }
        Ok(from(0, counts[root as usize]))
    }

    /// Values for some variables, in order, that make the function true whatever the others are. With false for the
    /// others it is the least such assignment. `None` if there is none.
    pub fn pick(&self, function: &Bdd) -> Fallible<Option<List<(u32, bool)>>> {
        let (mut literals, mut edge) = (List::new(self.budget()), function.edge);
        while edge > FALSE {
            let branches = self.branches_of(edge);
            let value = branches[0] == FALSE;
            literals.push((self.table.variable(edge), value))?;
            edge = branches[usize::from(value)];
        }
        self.budget().burn(literals.len());
        Ok((edge == TRUE).then_some(literals))
    }

    /// The function's value where `truth` gives those of the variables.
    pub(crate) fn evaluate(&self, function: &Bdd, truth: &dyn Fn(u32) -> bool) -> bool {
        let mut edge = function.edge;
        while edge > FALSE {
            edge = self.branches_of(edge)[usize::from(truth(self.table.variable(edge)))];
            self.budget().burn(1);
        }
        edge == TRUE
    }
}
