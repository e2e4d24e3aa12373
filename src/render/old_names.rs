//! Bridges for callers that still use this layer's earlier names.

#![allow(dead_code, unused_imports)]

pub use super::DrawList as Picture;
use super::{Gpu, Quality};

impl Quality {
    pub fn suiting(adapter: &wgpu::Adapter) -> Self {
        Self::default_for(adapter)
    }
}

impl Gpu {
    pub fn largest_side(&self) -> u32 {
        self.max_texture_size()
    }
}
