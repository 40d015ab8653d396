//! A static order in which the variables of each rule lie close together, by the FORCE heuristic of Aloul, Markov
//! and Sakallah (2003).

use crate::memory::{Budget, Fallible, List};

const MOST_ROUNDS: usize = 200;
/// The rounds without a better order after which to stop.
const PATIENCE: usize = 12;

/// Sets of vertices that should lie close together.
pub(super) struct Hypergraph {
    vertices: usize,
    edges: List<List<u32>>,
}

/// The positions of the keys, from the least key up. Equal keys stay in order.
pub(super) fn ranking(budget: &Budget, keys: &mut dyn Iterator<Item = u32>) -> Fallible<List<u32>> {
    let mut pairs = List::collect(budget, keys.zip(0..).map(|(key, position)| u64::from(key) << 32 | position))?;
    pairs.sort_unstable();
    budget.burn(4 * pairs.len());
    List::collect(budget, pairs.iter().map(|&pair| pair as u32))
}

impl Hypergraph {
    pub fn new(budget: &Budget, vertices: usize) -> Self {
        Self { vertices, edges: List::new(budget) }
    }

    pub fn connect(&mut self, mut vertices: List<u32>) -> Fallible<()> {
        vertices.sort_unstable();
        vertices.dedup();
        if vertices.len() > 1 { self.edges.push(vertices) } else { Ok(()) }
    }

    /// The vertices, first to last.
    pub async fn order(&self) -> Fallible<List<u32>> {
        let budget = self.edges.budget();
        let mut best = (u64::MAX, List::new(budget));
        for mut order in [List::collect(budget, 0..self.vertices as u32)?, self.traversal().await?] {
            let (mut least, mut last_gain) = (u64::MAX, 0);
            for round in 0..MOST_ROUNDS {
                let places = ranking(budget, &mut order.iter().copied())?;
                let (span, is_top_heavy) = self.measure(&places);
                if span < best.0 {
                    best = (span, order.copy()?);
                    if is_top_heavy {
                        best.1.reverse();
                    }
                }
                if span < least {
                    (least, last_gain) = (span, round);
                } else if round > last_gain + PATIENCE {
                    break;
                }
                order = self.pull(&order, &places)?;
                budget.pause().await;
            }
        }
        Ok(best.1)
    }

    /// The total length of the edges, and whether they would start lower, as saturation likes, if it were reversed.
    fn measure(&self, places: &[u32]) -> (u64, bool) {
        let (mut span, mut middles) = (0, 0);
        for edge in &self.edges {
            let own = edge.iter().map(|&vertex| u64::from(places[vertex as usize]));
            let (first, last) = own.fold((u64::MAX, 0), |(first, last), place| (first.min(place), last.max(place)));
            (span, middles) = (span + last - first, middles + first + last + 1);
            self.edges.budget().burn(edge.len());
        }
        (span, middles < (self.vertices * self.edges.len()) as u64)
    }

    /// Moves each vertex to the mean of the centres of its edges, of which the small ones weigh more.
    fn pull(&self, order: &[u32], places: &[u32]) -> Fallible<List<u32>> {
        let budget = self.edges.budget();
        let mut pulls = List::collect(budget, places.iter().map(|&place| (f64::from(place) / 64.0, 1.0 / 64.0)))?;
        for edge in &self.edges {
            let weight = 1.0 / edge.len() as f64;
            let centre = weight * edge.iter().map(|&vertex| f64::from(places[vertex as usize])).sum::<f64>();
            for &vertex in edge {
                let (sum, weights) = &mut pulls[vertex as usize];
                (*sum, *weights) = (*sum + weight * centre, *weights + weight);
            }
        }
        // Positive floats sort as their bits do.
        let key = |&vertex: &u32| ((pulls[vertex as usize].0 / pulls[vertex as usize].1) as f32).to_bits();
        List::collect(budget, ranking(budget, &mut order.iter().map(key))?.iter().map(|&place| order[place as usize]))
    }

    /// Grows an order by always taking the vertex that is most strongly tied to those placed.
    async fn traversal(&self) -> Fallible<List<u32>> {
        let budget = self.edges.budget();
        let (mut order, mut is_placed) = (List::new(budget), List::filled(budget, self.vertices, false)?);
        let mut incident = List::collect(budget, (0..self.vertices).map(|_| List::new(budget)))?;
        for (number, edge) in self.edges.iter().enumerate() {
            edge.iter().try_for_each(|&vertex| incident[vertex as usize].push(number))?;
        }
        // Large edges tie weakly, and so do vertices that have many.
        let mut attraction = List::filled(budget, self.vertices, 0.0)?;
        while order.len() < self.vertices {
            let open = (0..self.vertices).filter(|&vertex| !is_placed[vertex]);
            let next = open.reduce(|a, b| if attraction[b] > attraction[a] { b } else { a }).unwrap_or(0);
            is_placed[next] = true;
            order.push(next as u32)?;
            for edge in incident[next].iter().map(|&number| &self.edges[number]) {
                for &vertex in edge {
                    let degrees = incident[vertex as usize].len().max(incident[next].len());
                    attraction[vertex as usize] += 1.0 / (edge.len() * degrees) as f64;
                }
                budget.burn(edge.len());
            }
            budget.burn(self.vertices / 8);
            budget.pause().await;
        }
        Ok(order)
    }
}
