//! Draws lines and dots that are given in world space over the viewport.

use std::f64::consts::TAU;

use egui::{Color32, Painter, Pos2, Stroke};
use glam::{DQuat, DVec3};

use crate::editor::projection::Projection;

/// The colour of the dark outlines, which keep lines and dots visible on any background.
pub const SHADE: Color32 = Color32::from_black_alpha(150);

/// The points of an arc: `center + spoke`, rotated about `axis` through the angles `from` to `to` (rad).
pub fn arc(center: DVec3, axis: DVec3, spoke: DVec3, [from, to]: [f64; 2]) -> Vec<DVec3> {
    let pieces = ((to - from).abs() / TAU * 64.0).ceil().clamp(1.0, 256.0) as u32;
    (0..=pieces)
        .map(|piece| {
            center + DQuat::from_axis_angle(axis, from + (to - from) * f64::from(piece) / f64::from(pieces)) * spoke
        })
        .collect()
}

/// Draws a polyline with a dark outline. Segments that end behind the eye are left out.
pub fn draw_line(painter: &Painter, projection: &Projection, points: &[DVec3], width: f32, color: Color32) {
    let shown: Vec<Option<Pos2>> = points.iter().map(|&point| projection.project(point)).collect();
    for run in shown.split(Option::is_none).filter(|run| run.len() > 1) {
        let run: Vec<Pos2> = run.iter().flatten().copied().collect();
        painter.line(run.clone(), Stroke::new(width + 1.5, SHADE.gamma_multiply(f32::from(color.a()) / 400.0)));
        painter.line(run, Stroke::new(width, color));
    }
}

pub fn draw_dot(painter: &Painter, projection: &Projection, at: DVec3, radius: f32, color: Color32) {
    projection.project(at).into_iter().for_each(|at| _ = painter.circle(at, radius, color, Stroke::new(1.2, SHADE)));
}
