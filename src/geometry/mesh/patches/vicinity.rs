//! The triangles round a rider. They are kept from one sweep to the next, which spares most searches of the mesh's tree.

use glam::{DVec3, Vec3};

use crate::geometry::math::aabb::{Aabb, RoughAabb};
use crate::geometry::mesh::scaled::ScaledMesh;
use crate::geometry::tolerances::{MAX_VICINITY_TRIANGLES, VICINITY_LEAD, VICINITY_ROOM, VICINITY_STEPS};

const _: () = assert!(MAX_VICINITY_TRIANGLES <= u64::BITS as usize);

/// One triangle of a mesh, in the mesh's frame.
#[derive(Clone, Copy)]
pub struct Facet {
    pub index: u32,
    pub corners: [DVec3; 3],
    /// The unit normal about which the corners run anticlockwise.
    pub normal: DVec3,
    /// The unit vector toward the rider that parted the two best in the last sweep, or zero if that was the normal. It mostly does again.
    pub axis: Vec3,
}

impl Facet {
    /// `None` if it has no area.
    #[inline]
    pub fn new(index: u32, corners @ [a, b, c]: [DVec3; 3]) -> Option<Self> {
        Some(Self { index, corners, normal: (b - a).cross(c - a).try_normalize()?, axis: Vec3::ZERO })
    }
}

/// It serves one mesh at one size.
#[derive(Clone, Default)]
pub struct Vicinity {
    /// In the mesh's frame: the box whose triangles are listed, or are too many to list.
    region: Option<Aabb>,
    is_crowded: bool,
    facets: Vec<Facet>,
    /// By facet: its box, and a bit if that met the last region that was asked for.
    boxes: Vec<RoughAabb>,
    marks: u64,
}

impl Vicinity {
    /// The triangles that may meet `region`, unless they are too many to keep. It moves by `travel` (m) in a step.
    pub(super) fn around(
        &mut self,
        mesh: &ScaledMesh,
        region: &Aabb,
        travel: DVec3,
    ) -> Option<impl Iterator<Item = &Facet>> {
        if !self.region.is_some_and(|own| own.contains(region)) {
            let width = region.size().min_element();
            let ahead =
                (travel * VICINITY_STEPS).clamp_length_max(if self.is_crowded { 0.0 } else { VICINITY_LEAD * width });
            let wide = *self.region.insert(region.grown(VICINITY_ROOM * width).swept(ahead));
            let count = std::cell::Cell::new(0);
            self.facets.clear();
            self.boxes.clear();
            mesh.query(
                &wide,
                |_| count.get() <= MAX_VICINITY_TRIANGLES,
                |index, corners| {
                    count.set(count.get() + 1);
                    let facet = Facet::new(index, corners).filter(|_| count.get() <= MAX_VICINITY_TRIANGLES);
                    self.facets.extend(facet);
                    self.boxes.extend(facet.map(|_| RoughAabb::around(&Aabb::of_triangle(corners))));
                },
            );
            self.is_crowded = count.get() > MAX_VICINITY_TRIANGLES;
        }
        // The processor cannot predict which of them meet it, so they are first marked without a branch.
        let region = RoughAabb::around(region);
        self.marks = self.boxes.iter().rev().fold(0, |marks, own| marks << 1 | u64::from(own.overlaps(&region)));
        (!self.is_crowded).then_some(self.marked())
    }

    fn marked(&self) -> impl Iterator<Item = &Facet> {
        let mut marks = self.marks;
        std::iter::from_fn(move || {
            let facet = self.facets.get(marks.trailing_zeros() as usize)?;
            marks &= marks - 1;
            Some(facet)
        })
    }

    /// Notes the `axes` of some of the triangles that it last gave, each with its index and in the same order.
    pub(super) fn remember(&mut self, axes: impl Iterator<Item = (u32, Vec3)>) {
        let mut marks = self.marks;
        for (index, axis) in axes {
            while let Some(facet) = self.facets.get_mut(marks.trailing_zeros() as usize) {
                marks &= marks - 1;
                if facet.index == index {
                    facet.axis = axis;
                    break;
                }
            }
        }
    }

    #[cfg(test)]
    pub fn without_axes(&self) -> Self {
        Self { facets: self.facets.iter().map(|&facet| Facet { axis: Vec3::ZERO, ..facet }).collect(), ..self.clone() }
    }

    /// What the next sweep is likely to read, for prefetching.
    pub fn recently_read(&self) -> (&[RoughAabb], impl Iterator<Item = &Facet>) {
        (&self.boxes, self.marked())
    }

    /// The bytes that a clone takes.
    pub fn footprint(&self) -> usize {
        size_of_val(&self.facets[..]) + size_of_val(&self.boxes[..])
    }
}
