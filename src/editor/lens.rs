//! Between the world and the viewport's points.

use egui::{Pos2, Rect, vec2};
use glam::{BVec3, DVec2, DVec3};

use crate::geometry::{Aabb, Ray};
use crate::render::Viewpoint;

#[derive(Clone, Copy)]
pub struct Lens {
    pub viewpoint: Viewpoint,
    pub rect: Rect,
    /// How far into the last step things are drawn.
    pub share: f64,
}

impl Lens {
    /// `None` behind the eye.
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let at =
            self.viewpoint.project(point, self.rect.aspect_ratio().into()).filter(|at| at.abs().max_element() < 1e3)?;
        Some(self.rect.center() + vec2(at.x as f32, -at.y as f32) * self.rect.size() / 2.0)
    }

    /// Whether all of a box lies in the picture.
    pub fn shows(&self, bounds: &Aabb) -> bool {
        let corner =
            |bits: u8| DVec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), bounds.max, bounds.min);
        (0..8).all(|bits| self.project(corner(bits)).is_some_and(|at| self.rect.contains(at)))
    }

    pub fn ray(&self, pointer: Pos2) -> Ray {
        let at = (pointer - self.rect.center()) / self.rect.size() * 2.0;
        self.viewpoint.ray(DVec2::new(at.x.into(), (-at.y).into()), self.rect.aspect_ratio().into())
    }

    /// The metres that `points` of the screen cover at a place.
    pub fn metres(&self, at: DVec3, points: f64) -> f64 {
        self.viewpoint.height_at(at) * points / f64::from(self.rect.height())
    }

    /// From the pointer to the nearest of the line through `points`, in points of the screen.
    pub fn distance(&self, pointer: Pos2, points: &[DVec3]) -> f32 {
        let shown: Vec<Pos2> = points.iter().filter_map(|&point| self.project(point)).collect();
        let to_piece = |[from, to]: &[Pos2; 2]| {
            let share = ((pointer - *from).dot(*to - *from) / from.distance_sq(*to).max(1e-6)).clamp(0.0, 1.0);
            pointer.distance(from.lerp(*to, share))
        };
        shown
            .array_windows()
            .map(to_piece)
            .chain(shown.first().map(|&point| pointer.distance(point)))
            .fold(f32::INFINITY, f32::min)
    }

    /// A round length that is a few points long at a place.
    pub fn snap_step(&self, at: DVec3) -> f64 {
        10_f64.powf(self.metres(at, 22.0).max(1e-4).log10().floor())
    }
}
