//! What a soft body puts on the rigid bodies that it touches: a steady force, and inertia along some directions.

use arrayvec::ArrayVec;

use super::block;
use super::row::Stage;
use super::system::{System, Term};
use crate::physics::soft::{Burden, MAX_COUPLED};

pub struct BurdenPart {
    /// Into the world's burdens.
    pub index: usize,
    pub bodies: ArrayVec<usize, MAX_COUPLED>,
}

impl BurdenPart {
    pub fn add_rows(&self, burden: &Burden, system: &mut System, stage: Stage) {
        let vectors = [&burden.force[..]].into_iter().chain(burden.inertia.chunks_exact(self.bodies.len()));
        for (index, vector) in vectors.enumerate() {
            let terms = self
                .bodies
                .iter()
                .zip(vector)
                .map(|(&body, &[linear, angular])| Term { body, jacobian: block::join(linear, angular) });
            let row = system.add_row(terms);
            (row.weight, row.anchor) = if index == 0 { (0.0, stage.kick) } else { (1.0, row.last_rate) };
        }
    }
}
