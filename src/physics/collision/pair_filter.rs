//! Decides which pairs of colliders may have a contact at all.

use rustc_hash::FxHashMap;

use super::broad_phase::ColliderId;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::handles::BodyId;

#[derive(Clone, Default)]
pub struct PairFilter {
    /// For two bodies in the order of their indices: how many joints forbid contact between them.
    exclusions: FxHashMap<[BodyId; 2], u32>,
}

impl PairFilter {
    /// Soft bodies are left out, since they find their own contacts.
    #[inline]
    pub fn accepts(&self, pair: &[ColliderId; 2], bodies: &Bodies) -> bool {
        let ids = pair.map(|collider| collider.body);
        let [a, b] = bodies.pair(ids);
        (a.is_dynamic() || b.is_dynamic())
            && a.soft.is_none()
            && b.soft.is_none()
            && a.def.filter.collides_with(&b.def.filter)
            && !self.exclusions.contains_key(&ids)
    }

    /// Forbids contact between two bodies, which are in the order of their indices.
    pub fn add_exclusion(&mut self, pair: [BodyId; 2]) {
        *self.exclusions.entry(pair).or_default() += 1;
    }

    /// Takes back one exclusion, and returns whether it was the pair's last.
    pub fn remove_exclusion(&mut self, pair: [BodyId; 2]) -> bool {
        let count = self.exclusions.entry(pair).or_default();
        *count -= 1;
        *count == 0 && self.exclusions.remove(&pair).is_some()
    }

    /// The bytes that a clone takes, at most.
    pub fn footprint(&self) -> usize {
        2 * self.exclusions.capacity() * size_of::<[ColliderId; 2]>()
    }
}
