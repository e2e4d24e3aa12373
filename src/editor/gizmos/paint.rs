//! Draws lines and dots that are given in world space over the viewport.

use std::f32::consts::PI;
use std::f64::consts::TAU;

use egui::{Color32, Painter, Pos2, Shape, Stroke, Vec2};
use glam::{DQuat, DVec3};

use crate::editor::projection::Projection;
use crate::geometry::Pose;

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

/// The polyline that marks an axis of the joint at `frame`: a stroke along one that slides, or a ring about one that turns.
pub fn axis_mark(frame: Pose, axis: usize, projection: &Projection) -> Vec<DVec3> {
    let (along, size) = (frame.rotation * DVec3::AXES[axis % 3], projection.world_length(frame.position, 24.0));
    match axis {
        ..3 => vec![frame.position - along * size, frame.position + along * size],
        _ => arc(frame.position, along, along.any_orthonormal_vector() * size, [0.0, TAU]),
    }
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

/// Draws the quartered disc that marks a centre of mass.
pub fn draw_mass_mark(painter: &Painter, at: Pos2, radius: f32, color: Color32) {
    painter.circle(at, radius, color, Stroke::new(1.0, Color32::BLACK));
    for half_turns in [0.0, 1.0] {
        let rim = (0..=4_u8).map(|step| at + radius * Vec2::angled((half_turns + f32::from(step) / 8.0) * PI));
        painter.add(Shape::convex_polygon(rim.chain([at]).collect(), Color32::BLACK, Stroke::NONE));
    }
}

/// Draws the edges of a box with these half sizes.
pub fn draw_box(painter: &Painter, projection: &Projection, pose: Pose, half_size: DVec3, color: Color32) {
    let corner =
        |bits: u32| pose.point(half_size * DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 })));
    let edges = (0..8).flat_map(|from| [1, 2, 4].map(|axis| [from, from | axis])).filter(|[from, to]| from != to);
    edges.for_each(|edge| draw_line(painter, projection, &edge.map(corner), 1.2, color));
}
