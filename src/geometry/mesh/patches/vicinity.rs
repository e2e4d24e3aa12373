//! The triangles round a rider. They are kept from one sweep to the next, which spares most searches of the mesh's tree.

use glam::DVec3;

use crate::geometry::math::aabb::Aabb;
use crate::geometry::mesh::scaled::ScaledMesh;
use crate::geometry::tolerances::{MAX_VICINITY_TRIANGLES, VICINITY_ROOM};

/// It serves one mesh at one size.
#[derive(Clone, Default)]
pub struct Vicinity {
    /// In the mesh's frame: the box whose triangles are listed, or are too many to list.
    region: Option<Aabb>,
    is_crowded: bool,
    /// Each triangle's index and corners.
    triangles: Vec<(u32, [DVec3; 3])>,
}

impl Vicinity {
    /// The triangles that may meet `region`, unless they are too many to keep.
    pub(super) fn around(&mut self, mesh: &ScaledMesh, region: &Aabb) -> Option<&[(u32, [DVec3; 3])]> {
        if !self.region.is_some_and(|own| own.contains(region)) {
            let wide = *self.region.insert(region.grown(VICINITY_ROOM * region.size().min_element()));
            let count = std::cell::Cell::new(0);
            self.triangles.clear();
            mesh.query(
                &wide,
                |_| count.get() <= MAX_VICINITY_TRIANGLES,
                |index, corners| {
                    count.set(count.get() + 1);
                    self.triangles.extend((count.get() <= MAX_VICINITY_TRIANGLES).then_some((index, corners)));
                },
            );
            self.is_crowded = count.get() > MAX_VICINITY_TRIANGLES;
        }
        (!self.is_crowded).then_some(&self.triangles)
    }

    /// The bytes that a clone takes.
    pub fn footprint(&self) -> usize {
        size_of_val(&self.triangles[..])
    }
}
