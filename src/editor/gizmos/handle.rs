//! A handle: where it is, how it is drawn, what path it can be dragged along, and what dragging it changes.

use std::f64::consts::TAU;

use egui::{Color32, Painter, Pos2, Shape, Stroke};
use glam::{DQuat, DVec3};

use super::paint::{SHADE, arc, draw_dot, draw_line, draw_mass_mark};
use crate::editor::projection::Projection;
use crate::editor::tools::picking::PICK_RADIUS;
use crate::editor::widgets::theme;
use crate::geometry::Pose;

#[derive(Default)]
pub struct Gizmo {
    /// Polylines in the world, each with its width in points and its colour.
    pub lines: Vec<(Vec<DVec3>, f32, Color32)>,
    pub handles: Vec<Handle>,
}

impl Gizmo {
    /// The handle nearest to the pointer, if any is near enough to pick.
    pub fn handle_under(&self, pointer: Pos2, projection: &Projection) -> Option<&Handle> {
        let handles = self.handles.iter().map(|handle| (handle.distance(pointer, projection), handle));
        handles
            .filter(|(distance, _)| *distance < PICK_RADIUS)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, handle)| handle)
    }
}

#[derive(Clone)]
pub struct Handle {
    /// The handle's position in the world.
    pub at: DVec3,
    pub track: Track,
    pub knob: Knob,
    pub color: Color32,
    /// Says what the handle does, and tells it from the gizmo's other handles.
    pub tooltip: String,
    pub effect: Effect,
}

/// The path along which a handle can be dragged, which passes through the handle. The vectors are of unit length.
#[derive(Clone, Copy)]
pub enum Track {
    /// A line with this direction.
    Line(DVec3),
    /// A plane with this normal.
    Plane(DVec3),
    Ring {
        center: DVec3,
        axis: DVec3,
    },
}

/// How a handle is drawn.
#[derive(Clone, Copy)]
pub enum Knob {
    Dot,
    Diamond,
    /// The quartered disc that marks a centre of mass.
    Mass,
    /// An arrowhead, on a stem that starts at this point.
    Arrow(DVec3),
    /// A square, on a stem that starts at this point.
    Block(DVec3),
    /// The whole circle of the handle's track.
    Ring,
}

/// What dragging a handle changes. The first four act on the whole selection, and the rest on the active object.
#[derive(Clone)]
pub enum Effect {
    /// Translates along the track.
    Move,
    Rotate,
    /// Scales along the axes that are 1 in `axes`. `half_size` is the distance (m) from the active object's origin to
    /// the face that is dragged.
    Resize {
        axes: DVec3,
        half_size: f64,
    },
    /// Scales uniformly, from a width of `size` metres. Each `doubling` metres of dragging double or halve that.
    Scale {
        size: f64,
        doubling: f64,
    },
    /// Sets the path `keys` to `value` plus the metres or degrees dragged, within `range`.
    Number {
        keys: String,
        value: f64,
        range: [f64; 2],
    },
    /// Turns the `rotation` at the path `keys`, which is given in `frame`.
    Turn {
        keys: String,
        frame: DQuat,
        rotation: DQuat,
    },
    /// Moves the point at the path `keys`, which starts at `local` and is given in `frame`.
    Point {
        keys: String,
        frame: Pose,
        local: DVec3,
    },
    /// Rotates directions, each given with its key, whose components are in the axes of `frame`.
    Directions {
        vectors: Vec<(&'static str, DVec3)>,
        frame: DQuat,
    },
}

impl Handle {
    /// The polyline in the world by which the handle is drawn and picked.
    fn outline(&self) -> Vec<DVec3> {
        match (self.knob, self.track) {
            (Knob::Arrow(from) | Knob::Block(from), _) => vec![from.lerp(self.at, 0.18), self.at],
            (Knob::Ring, Track::Ring { center, axis }) => arc(center, axis, self.at - center, [0.0, TAU]),
            _ => vec![self.at],
        }
    }

    /// The handle's distance from the pointer, in points. A dot counts as nearer than a line that passes through it.
    fn distance(&self, pointer: Pos2, projection: &Projection) -> f32 {
        projection.distance_to_polyline(pointer, &self.outline())
            - if matches!(self.knob, Knob::Dot | Knob::Diamond | Knob::Mass) { 4.0 } else { 0.0 }
    }

    pub fn draw(&self, painter: &Painter, projection: &Projection, is_highlighted: bool) {
        let (color, size) = if is_highlighted { (theme::TEXT, 8.0) } else { (self.color, 6.0) };
        draw_line(painter, projection, &self.outline(), size / 2.6, color);
        let Some(at) = projection.project(self.at) else { return };
        let (across, down) = (egui::Vec2::X * size, egui::Vec2::Y * size);
        let corners = match self.knob {
            Knob::Ring => return,
            Knob::Dot => return draw_dot(painter, projection, self.at, size, color),
            Knob::Mass => return draw_mass_mark(painter, at, size + 1.0, color),
            Knob::Diamond => vec![at - down * 1.3, at + across * 1.3, at + down * 1.3, at - across * 1.3],
            Knob::Block(_) => vec![at - across - down, at + across - down, at + across + down, at - across + down],
            Knob::Arrow(from) => {
                let along = projection.project(from).map_or(across, |from| (at - from).normalized() * size);
                vec![at + along * 1.6, at - along - along.rot90(), at - along + along.rot90()]
            }
        };
        painter.add(Shape::convex_polygon(corners, color, Stroke::new(1.0, SHADE)));
    }
}
