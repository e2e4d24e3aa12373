//! Converts between the world and the viewport, whose unit is the egui point.

use egui::{Pos2, Rect, vec2};
use glam::{BVec3, DVec2, DVec3};

use crate::geometry::{Aabb, Ray};
use crate::render::Viewpoint;

#[derive(Clone, Copy)]
pub struct Projection {
    pub viewpoint: Viewpoint,
    /// The part of the window that shows the scene.
    pub rect: Rect,
    /// How far between the last two steps bodies are drawn, from 0 to 1.
    pub interpolation: f64,
}

impl Projection {
    /// The screen position of a point, or `None` if it is behind the eye or far outside the view.
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let at =
            self.viewpoint.project(point, self.rect.aspect_ratio().into()).filter(|at| at.abs().max_element() < 1e3)?;
        Some(self.rect.center() + vec2(at.x as f32, -at.y as f32) * self.rect.size() / 2.0)
    }

    /// Whether all of a box is in view.
    pub fn contains(&self, bounds: &Aabb) -> bool {
        let corner =
            |bits: u8| DVec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), bounds.max, bounds.min);
        (0..8).all(|bits| self.project(corner(bits)).is_some_and(|at| self.rect.contains(at)))
    }

    /// The ray from the eye through a screen position.
    pub fn ray(&self, pointer: Pos2) -> Ray {
        let at = (pointer - self.rect.center()) / self.rect.size() * 2.0;
        self.viewpoint.ray(DVec2::new(at.x.into(), (-at.y).into()), self.rect.aspect_ratio().into())
    }

    /// The length in metres that `points` of the screen cover at the depth of `at`.
    pub fn world_length(&self, at: DVec3, points: f64) -> f64 {
        self.viewpoint.height_at(at) * points / f64::from(self.rect.height())
    }

    /// The distance on screen from the pointer to the polyline through `points`.
    pub fn distance_to_polyline(&self, pointer: Pos2, points: &[DVec3]) -> f32 {
        let shown: Vec<Pos2> = points.iter().filter_map(|&point| self.project(point)).collect();
        let to_segment = |[from, to]: &[Pos2; 2]| {
            let along = ((pointer - *from).dot(*to - *from) / from.distance_sq(*to).max(1e-6)).clamp(0.0, 1.0);
            pointer.distance(from.lerp(*to, along))
        };
        shown
            .array_windows()
            .map(to_segment)
            .chain(shown.first().map(|&point| pointer.distance(point)))
            .fold(f32::INFINITY, f32::min)
    }

    /// The grid step (m) for snapping at `at`: a power of ten that spans between 2 and 22 points there.
    pub fn snap_step(&self, at: DVec3) -> f64 {
        10_f64.powf(self.world_length(at, 22.0).max(1e-4).log10().floor())
    }
}
