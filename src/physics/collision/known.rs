//! Which pairs of colliders already have a watch or a contact. A pile has a dozen for each body, so each takes ten bytes.

use rustc_hash::FxHashMap;

use super::ColliderId;

/// For each body. That leaves 22 bits for the body's own index.
pub const MAX_COLLIDERS: usize = 1 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Kept {
    Watched,
    InContact,
}

/// It needs no generations, since a body's pairs are forgotten when it leaves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C, packed)]
struct Key(u64);

impl Key {
    fn of(pair: [ColliderId; 2]) -> Self {
        let [a, b] = pair.map(|collider| (collider.body.index() * MAX_COLLIDERS) as u64 + u64::from(collider.index));
        Self(a << 32 | b)
    }
}

#[derive(Clone, Default)]
pub struct KnownPairs(FxHashMap<Key, Kept>);

impl KnownPairs {
    pub fn get(&self, pair: [ColliderId; 2]) -> Option<Kept> {
        self.0.get(&Key::of(pair)).copied()
    }

    /// Returns how it was kept before.
    pub fn insert(&mut self, pair: [ColliderId; 2], kept: Kept) -> Option<Kept> {
        self.0.insert(Key::of(pair), kept)
    }

    pub fn remove(&mut self, pair: [ColliderId; 2]) {
        self.0.remove(&Key::of(pair));
    }

    pub fn trim(&mut self) {
        if self.0.capacity() > 3 * self.0.len() + 4096 {
            self.0.shrink_to_fit();
        }
    }

    /// In bytes, at most.
    pub fn footprint(&self) -> usize {
        3 * self.0.capacity() * size_of::<(Key, Kept)>()
    }
}
