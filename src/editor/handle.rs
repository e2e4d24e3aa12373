//! A thing to drag in the viewport: where it is, which way it can go, and what it changes.

use std::f64::consts::TAU;

use egui::{Color32, Painter, Pos2, Shape, Stroke};
use glam::{DQuat, DVec3};

use super::lens::Lens;
use super::theme;
use crate::geometry::{Pose, Ray};

pub const AXIS_COLORS: [Color32; 3] =
    [Color32::from_rgb(240, 84, 84), Color32::from_rgb(110, 214, 84), Color32::from_rgb(76, 146, 255)];
const SHADE: Color32 = Color32::from_black_alpha(150);

#[derive(Clone)]
pub struct Handle {
    pub at: DVec3,
    pub track: Track,
    pub knob: Knob,
    pub color: Color32,
    pub tip: String,
    pub effect: Effect,
}

/// Each passes through the handle. Directions are unit.
#[derive(Clone, Copy)]
pub enum Track {
    Line(DVec3),
    Plane(DVec3),
    Ring { center: DVec3, axis: DVec3 },
}

#[derive(Clone, Copy)]
pub enum Knob {
    Dot,
    Diamond,
    /// With a stem from this point.
    Arrow(DVec3),
    Block(DVec3),
    /// The whole ring of its track.
    Ring,
}

#[derive(Clone)]
pub enum Effect {
    /// These four act on the whole selection.
    Move,
    Rotate,
    /// Along the axes that are 1 in `axes`. The selection is `half_size` metres from its origin to its face that way.
    Resize {
        axes: DVec3,
        half_size: f64,
    },
    /// All ways, from `size` metres. Each `doubling` metres of the drag double it, or halve it.
    Scale {
        size: f64,
        doubling: f64,
    },
    /// Sets a key to `value` plus the metres or degrees dragged, within `range`.
    Number {
        keys: String,
        value: f64,
        range: [f64; 2],
    },
    /// Moves a point that is given in `frame`.
    Point {
        keys: String,
        frame: Pose,
        local: DVec3,
    },
    /// Turns directions that are given in axes turned by `frame`.
    Directions {
        vectors: Vec<(&'static str, DVec3)>,
        frame: DQuat,
    },
}

/// Points from `center + spoke`, turned about `axis` through the range of `angles` (rad).
pub fn arc(center: DVec3, axis: DVec3, spoke: DVec3, [from, to]: [f64; 2]) -> Vec<DVec3> {
    let pieces = ((to - from).abs() / TAU * 64.0).ceil().clamp(1.0, 256.0) as u32;
    (0..=pieces)
        .map(|piece| {
            center + DQuat::from_axis_angle(axis, from + (to - from) * f64::from(piece) / f64::from(pieces)) * spoke
        })
        .collect()
}

/// With a dark edge, so that it shows on any background.
pub fn draw_line(painter: &Painter, lens: &Lens, points: &[DVec3], width: f32, color: Color32) {
    let shown: Vec<Option<Pos2>> = points.iter().map(|&point| lens.project(point)).collect();
    for run in shown.split(Option::is_none).filter(|run| run.len() > 1) {
        let run: Vec<Pos2> = run.iter().flatten().copied().collect();
        painter.line(run.clone(), Stroke::new(width + 1.5, SHADE.gamma_multiply(f32::from(color.a()) / 400.0)));
        painter.line(run, Stroke::new(width, color));
    }
}

pub fn draw_dot(painter: &Painter, lens: &Lens, at: DVec3, radius: f32, color: Color32) {
    lens.project(at).into_iter().for_each(|at| _ = painter.circle(at, radius, color, Stroke::new(1.2, SHADE)));
}

impl Handle {
    fn outline(&self) -> Vec<DVec3> {
        match (self.knob, self.track) {
            (Knob::Arrow(from) | Knob::Block(from), _) => vec![from.lerp(self.at, 0.18), self.at],
            (Knob::Ring, Track::Ring { center, axis }) => arc(center, axis, self.at - center, [0.0, TAU]),
            _ => vec![self.at],
        }
    }

    /// In points; a knob counts as nearer than a line that passes through it.
    pub fn distance(&self, pointer: Pos2, lens: &Lens) -> f32 {
        lens.distance(pointer, &self.outline()) - if matches!(self.knob, Knob::Dot | Knob::Diamond) { 4.0 } else { 0.0 }
    }

    pub fn draw(&self, painter: &Painter, lens: &Lens, is_lit: bool) {
        let (color, size) = if is_lit { (theme::TEXT, 8.0) } else { (self.color, 6.0) };
        draw_line(painter, lens, &self.outline(), size / 2.6, color);
        let Some(at) = lens.project(self.at) else { return };
        let (across, down) = (egui::Vec2::X * size, egui::Vec2::Y * size);
        let corners = match self.knob {
            Knob::Ring => return,
            Knob::Dot => return draw_dot(painter, lens, self.at, size, color),
            Knob::Diamond => vec![at - down * 1.3, at + across * 1.3, at + down * 1.3, at - across * 1.3],
            Knob::Block(_) => vec![at - across - down, at + across - down, at + across + down, at - across + down],
            Knob::Arrow(from) => {
                let along = lens.project(from).map_or(across, |from| (at - from).normalized() * size);
                vec![at + along * 1.6, at - along - along.rot90(), at - along + along.rot90()]
            }
        };
        painter.add(Shape::convex_polygon(corners, color, Stroke::new(1.0, SHADE)));
    }
}

/// How far a handle has been dragged.
#[derive(Clone)]
pub struct Pull {
    handle_at: DVec3,
    track: Track,
    /// Where the pointer met the track, at first and last.
    first: DVec3,
    last: DVec3,
    /// Radians around a ring, counting whole turns.
    pub angle: f64,
    /// Set for a ring that is seen edge on, which is then dragged along its tangent.
    edge_on_radius: Option<f64>,
}

impl Pull {
    pub fn new(handle: &Handle, ray: &Ray) -> Option<Self> {
        let (mut track, mut edge_on_radius) = (handle.track, None);
        if let Track::Ring { center, axis } = track
            && axis.dot(ray.direction).abs() < 0.15
        {
            (track, edge_on_radius) =
                (Track::Line(ray.direction.cross(axis).normalize()), Some(handle.at.distance(center)));
        }
        let first = meet(track, handle.at, ray)?;
        Some(Self { handle_at: handle.at, track, first, last: first, angle: 0.0, edge_on_radius })
    }

    pub fn follow(&mut self, ray: &Ray) {
        let Some(point) = meet(self.track, self.handle_at, ray) else { return };
        match (self.track, self.edge_on_radius) {
            (Track::Ring { center, axis }, _) => {
                let [from, to] = [self.last, point].map(|point| (point - center).reject_from_normalized(axis));
                self.angle += from.cross(to).dot(axis).atan2(from.dot(to));
            }
            (Track::Line(along), Some(radius)) => self.angle = (point - self.first).dot(along) / radius,
            _ => {}
        }
        self.last = point;
    }

    pub fn shift(&self) -> DVec3 {
        self.last - self.first
    }
}

/// The point of a track through `at` that the ray points at; `None` if it looks along the track, or away from it.
fn meet(track: Track, at: DVec3, ray: &Ray) -> Option<DVec3> {
    let normal = match track {
        Track::Line(along) => (at - ray.origin).reject_from_normalized(along).try_normalize()?,
        Track::Plane(normal) | Track::Ring { axis: normal, .. } => normal,
    };
    let distance = (at - ray.origin).dot(normal) / ray.direction.dot(normal);
    let point = ray.at(Some(distance).filter(|distance| (0.0..50.0 * at.distance(ray.origin)).contains(distance))?);
    Some(if let Track::Line(along) = track { at + (point - at).project_onto_normalized(along) } else { point })
}
