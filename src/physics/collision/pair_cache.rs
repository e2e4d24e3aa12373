//! Records which pairs of colliders are already known, as a distant pair or as a contact. A pile has a dozen pairs for
//! each body, so each is kept in about ten bytes.

use rustc_hash::FxHashMap;

use super::broad_phase::ColliderId;
use crate::physics::dynamics::body_def::MAX_COLLIDERS;

#[derive(Clone, Copy, PartialEq)]
pub enum PairState {
    Distant,
    InContact,
    /// It is in contact, and an impact may close it in the step that has this number, of which only the low bits are kept.
    Expected(u8),
}

/// The indices of two bodies and of their colliders. It needs no generations, since a body's pairs are forgotten when
/// the body is removed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C, packed)]
struct PairKey(u64);

impl PairKey {
    fn of(pair: [ColliderId; 2]) -> Self {
        let [a, b] = pair.map(|collider| (collider.body.index() * MAX_COLLIDERS) as u64 + u64::from(collider.index));
        Self(a << 32 | b)
    }
}

#[derive(Clone, Default)]
pub struct PairCache(FxHashMap<PairKey, PairState>);

impl PairCache {
    pub fn get(&self, pair: [ColliderId; 2]) -> Option<PairState> {
        self.0.get(&PairKey::of(pair)).copied()
    }

    /// Sets the state of a pair, and returns the state that it had.
    pub fn insert(&mut self, pair: [ColliderId; 2], kept: PairState) -> Option<PairState> {
        self.0.insert(PairKey::of(pair), kept)
    }

    pub fn remove(&mut self, pair: [ColliderId; 2]) {
        self.0.remove(&PairKey::of(pair));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn trim(&mut self) {
        if self.0.capacity() > 3 * self.0.len() + 4096 {
            self.0.shrink_to_fit();
        }
    }

    /// The bytes that a clone takes, at most.
    pub fn footprint(&self) -> usize {
        3 * self.0.capacity() * size_of::<(PairKey, PairState)>()
    }
}
