//! Seeded random inputs for property tests.

use glam::{DQuat, DVec3, DVec4};

pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.usize(..count)
    }

    /// Each part within ±`size`.
    pub fn vector(&mut self, size: f64) -> DVec3 {
        DVec3::from([(); 3].map(|()| self.between(-size, size)))
    }

    pub fn rotation(&mut self) -> DQuat {
        DQuat::from_vec4(DVec4::from([(); 4].map(|()| self.between(-1.0, 1.0)))).normalize()
    }
}
