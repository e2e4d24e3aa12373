//! Snaps a move so that what is moved lies against a neighbour. Both count as their upright bounding boxes.

use std::collections::HashSet;

use glam::DVec3;

use crate::editor::placement::world_bounds;
use crate::editor::view::EditorView;
use crate::geometry::Aabb;

/// Faces snap from within this share of their distance from the eye, which is about nine points on the screen.
const REACH: f64 = 0.01;

pub struct Faces {
    own: Aabb,
    others: Vec<Aabb>,
    /// m
    reach: f64,
}

impl Faces {
    /// For moving `names`, which are at `distance` from the eye.
    pub fn around(names: &[String], view: EditorView, distance: f64) -> Option<Self> {
        let (scene, sim) = (view.scene(), view.sim);
        let moved: HashSet<&String> = scene.with_members(names).collect();
        let others = scene.objects.keys().filter(|name| !moved.contains(name) && !sim.visual_shapes(name).is_empty());
        let others = others.filter(|name| sim.find_body(name).is_some());
        Some(Self {
            own: world_bounds(sim, names)?,
            others: others.filter_map(|name| world_bounds(sim, std::slice::from_ref(name))).collect(),
            reach: REACH * distance,
        })
    }

    /// The shift for a drag of `dragged`. Along an axis on which no face is near, it is that of `otherwise`.
    pub fn snap(&self, dragged: DVec3, otherwise: DVec3) -> DVec3 {
        let near = Aabb { min: self.own.min + dragged, max: self.own.max + dragged }.grown(self.reach);
        let neighbours = || self.others.iter().filter(|other| other.overlaps(&near));
        // A drag along a slanting axis would leave that axis if only one of its parts snapped.
        let is_slanting = otherwise.abs().cmpgt(DVec3::splat(1e-9)).all();
        DVec3::from([0, 1, 2].map(|axis| {
            let touching = neighbours()
                .flat_map(|other| [other.min[axis] - self.own.max[axis], other.max[axis] - self.own.min[axis]]);
            let miss = |shift: &f64| (shift - dragged[axis]).abs();
            let nearest = touching.filter(|shift| miss(shift) < self.reach).min_by(|a, b| miss(a).total_cmp(&miss(b)));
            nearest.filter(|_| dragged[axis].abs() > 1e-9 && !is_slanting).unwrap_or(otherwise[axis])
        }))
    }
}
