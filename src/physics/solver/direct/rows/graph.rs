//! Which bodies the rows couple, from which follows the pattern of the sparse matrix.

use crate::physics::util::union_find::UnionFind;

#[derive(Default)]
pub struct BodyGraph {
    /// The number of dynamic bodies, which is also the one node that stands for all the others.
    ground: usize,
    edges: Vec<[usize; 2]>,
    sets: UnionFind,
    has_loops: bool,
}

impl BodyGraph {
    pub fn reset(&mut self, dynamic_count: usize) {
        (self.ground, self.has_loops) = (dynamic_count, false);
        self.edges.clear();
        self.sets.reset(dynamic_count + 1);
    }

    /// Notes that one row acts on all of these bodies.
    pub fn couple(&mut self, bodies: impl Iterator<Item = usize> + Clone) {
        for (index, body) in bodies.clone().enumerate().filter(|&(_, body)| body < self.ground) {
            let earlier = bodies.clone().take(index).filter(|&other| other != body && other < self.ground);
            self.edges.extend(earlier.map(|other| [other, body]));
        }
    }

    /// As [`Self::couple`], for a joint or rope, which can close a kinematic loop.
    pub fn link(&mut self, bodies: impl Iterator<Item = usize> + Clone) {
        self.couple(bodies.clone());
        self.has_loops |= self.sets.join(bodies.map(|body| body.min(self.ground)));
    }

    /// As [`Self::link`], for a rope whose own row is dense. Only the rows across its spans then couple its bodies.
    pub fn thread(&mut self, bodies: impl Iterator<Item = usize> + Clone) {
        bodies.clone().zip(bodies.clone().skip(1)).for_each(|(a, b)| self.couple([a, b].into_iter()));
        self.has_loops |= self.sets.join(bodies.map(|body| body.min(self.ground)));
    }

    /// The pairs of dynamic bodies that share a row. A pair may come more than once.
    pub fn edges(&self) -> &[[usize; 2]] {
        &self.edges
    }

    /// Whether joints and ropes close a loop, so that some of their rows may be redundant.
    pub fn has_loops(&self) -> bool {
        self.has_loops
    }
}
