//! A joint's anchors, axes, limits and targets, drawn where the solver has them.
//!
//! Everything is in the joint's frame, on the first body. The *needle* is a line fixed in the connected body, so a limit
//! is drawn where the needle stops.

use std::f64::consts::TAU;

use egui::Color32;
use glam::{DQuat, DVec3};

use super::gizmo::Gizmo;
use super::handle::{AXIS_COLORS, Effect, Handle, Knob, Track, arc};
use super::pick::pose_of;
use super::theme;
use crate::geometry::Pose;
use crate::physics::rotation_at;
use crate::scene::{AXIS_KEYS, DriveMode, Joint, Motion};
use crate::sim::Sim;

const LIMIT: Color32 = theme::ACCENT;
const TARGET: Color32 = theme::GO;
const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

pub struct JointGizmo<'a> {
    joint: &'a Joint,
    frame: Pose,
    /// The connected anchor in the joint's frame, and the connected body's turn.
    offset: DVec3,
    turn: DQuat,
    /// The connected body's centre from its anchor, as it would lie with no turn.
    outward: DVec3,
    /// Of the arcs, in metres.
    radius: f64,
}

impl<'a> JointGizmo<'a> {
    pub fn new(joint: &'a Joint, frame: Pose, sim: &Sim, radius: f64) -> Self {
        let mut gizmo = Self { joint, frame, offset: DVec3::ZERO, turn: DQuat::IDENTITY, outward: DVec3::ZERO, radius };
        if let Some(id) = sim.find_joint(&joint.name) {
            let (running, (offset, angles)) = (sim.world().joint(id), sim.world().joint_coordinates(id));
            (gizmo.offset, gizmo.turn) = (offset, rotation_at(angles, running.def().hinge_axis().unwrap_or(0)));
            if let Some(body) = joint.connected_body.as_deref().and_then(|name| sim.find_body(name)) {
                let now = pose_of(sim, joint.body.as_deref(), 1.0)
                    * Pose::new(joint.anchor, joint.basis().unwrap_or_default());
                gizmo.outward = gizmo.turn.conjugate() * (now.local_point(sim.world().body(body).center()) - offset);
            }
        }
        gizmo
    }

    fn shares(&self, axis: usize) -> bool {
        self.joint.motion(axis) == Motion::Limited && self.joint.axes()[axis].limit.is_none()
    }

    /// The needle for the angle about an axis, with no turn. A hinge's points at the connected body.
    fn needle(&self, axis: usize) -> DVec3 {
        let is_hinge = (0..3).all(|other| other == axis || self.joint.motion(3 + other) == Motion::Locked);
        let across = self.outward.reject_from_normalized(DVec3::AXES[axis]);
        let usual = if axis == 0 { DVec3::Y } else { DVec3::X };
        self.radius * if is_hinge && across.length() > 1e-3 { across.normalize() } else { usual }
    }

    pub fn add_to(&self, gizmo: &mut Gizmo) {
        for (axis, color) in DVec3::AXES.into_iter().zip(AXIS_COLORS) {
            self.line(gizmo, vec![DVec3::ZERO, axis * self.radius * 0.45], 1.5, color);
        }
        self.line(gizmo, vec![DVec3::ZERO, self.offset], 1.5, theme::TEXT);
        for axis in 0..3 {
            self.add_range(gizmo, axis);
            self.add_arc(gizmo, axis);
        }
        self.add_ball(gizmo);
        self.add_cone(gizmo);
        if self.joint.slerp_drive.spring > 0.0 {
            for axis in DVec3::AXES {
                self.line(
                    gizmo,
                    vec![self.offset, self.offset + self.joint.slerp_drive.target * axis * self.radius * 0.7],
                    1.5,
                    TARGET,
                );
            }
        }
    }

    fn line(&self, gizmo: &mut Gizmo, points: Vec<DVec3>, width: f32, color: Color32) {
        gizmo.lines.push((points.into_iter().map(|point| self.frame.point(point)).collect(), width, color));
    }

    fn handle(&self, gizmo: &mut Gizmo, at: DVec3, track: Track, keys: String, value: f64, range: [f64; 2]) {
        let track = match track {
            Track::Line(along) | Track::Plane(along) => Track::Line(self.frame.rotation * along),
            Track::Ring { center, axis } => {
                Track::Ring { center: self.frame.point(center), axis: self.frame.rotation * axis }
            }
        };
        let (knob, color) = if keys.ends_with("target") { (Knob::Diamond, TARGET) } else { (Knob::Dot, LIMIT) };
        let (at, tip) = (self.frame.point(at), keys.replace(['.', '_'], " "));
        gizmo.handles.push(Handle { at, track, knob, color, tip, effect: Effect::Number { keys, value, range } });
    }

    /// An axis's own limits and its drive's target, each at `place` of its value.
    fn add_axis_handles(&self, gizmo: &mut Gizmo, axis: usize, track: Track, place: impl Fn(f64, f64) -> DVec3) {
        let (key, drive, (low, high)) = (AXIS_KEYS[axis], &self.joint.axes()[axis].drive, self.joint.range(axis));
        if self.joint.motion(axis) == Motion::Limited && (axis == 3 || !self.shares(axis)) {
            self.handle(gizmo, place(low, 1.0), track, format!("{key}.limit.low"), low, [f64::NEG_INFINITY, high]);
            // Where the two coincide, both can still be reached.
            self.handle(
                gizmo,
                place(high, if low == high { 1.2 } else { 1.0 }),
                track,
                format!("{key}.limit.high"),
                high,
                [low, f64::INFINITY],
            );
        }
        if drive.mode == DriveMode::Servo || drive.spring > 0.0 {
            self.handle(
                gizmo,
                place(drive.target, 0.75),
                track,
                format!("{key}.drive.target"),
                drive.target,
                UNBOUNDED,
            );
        }
    }

    fn add_range(&self, gizmo: &mut Gizmo, axis: usize) {
        let (along, (low, high)) = (DVec3::AXES[axis], self.joint.range(axis));
        let aside = DVec3::AXES[(axis + 1) % 3] * self.radius;
        match self.joint.motion(axis) {
            Motion::Locked => return,
            Motion::Free => self.line(
                gizmo,
                vec![along * -2.0 * self.radius, along * 2.0 * self.radius],
                1.0,
                LIMIT.gamma_multiply(0.6),
            ),
            Motion::Limited => self.line(gizmo, vec![along * low, along * high], 2.0, LIMIT),
        }
        self.add_axis_handles(gizmo, axis, Track::Line(along), |value, lane| along * value + aside * (lane - 1.0));
    }

    fn add_arc(&self, gizmo: &mut Gizmo, axis: usize) {
        let (about, needle, (low, high)) = (DVec3::AXES[axis], self.needle(axis), self.joint.range(3 + axis));
        let place =
            |degrees: f64, lane: f64| self.offset + DQuat::from_axis_angle(about, degrees.to_radians()) * needle * lane;
        match self.joint.motion(3 + axis) {
            Motion::Locked => return,
            Motion::Free => {
                self.line(gizmo, arc(self.offset, about, needle, [0.0, TAU]), 1.0, LIMIT.gamma_multiply(0.6))
            }
            Motion::Limited => {
                let rim = arc(self.offset, about, needle, [low, high].map(f64::to_radians));
                self.line(gizmo, [vec![self.offset], rim, vec![self.offset]].concat(), 2.0, LIMIT);
            }
        }
        // A twist's needle is shown before the swing, which would carry it off its arc.
        let twist = DQuat::from_vec4(
            self.turn.xyz().project_onto_normalized(about).extend(self.turn.w).normalize_or(glam::DVec4::W),
        );
        self.line(
            gizmo,
            vec![self.offset, self.offset + if axis == 0 { twist } else { self.turn } * needle],
            2.0,
            theme::TEXT,
        );
        self.add_axis_handles(gizmo, 3 + axis, Track::Ring { center: self.offset, axis: about }, place);
    }

    fn add_ball(&self, gizmo: &mut Gizmo) {
        let (shared, distance): (Vec<usize>, f64) =
            ((0..3).filter(|&axis| self.shares(axis)).collect(), self.joint.linear_limit.distance);
        for normal in (0..3).filter(|&normal| (0..3).all(|axis| axis == normal || shared.contains(&axis))) {
            let spoke = DVec3::AXES[(normal + 1) % 3] * distance;
            self.line(gizmo, arc(DVec3::ZERO, DVec3::AXES[normal], spoke, [0.0, TAU]), 2.0, LIMIT);
        }
        for along in shared.into_iter().map(|axis| DVec3::AXES[axis]) {
            self.handle(
                gizmo,
                along * distance,
                Track::Line(along),
                "linear_limit.distance".into(),
                distance,
                [0.0, f64::INFINITY],
            );
        }
    }

    fn add_cone(&self, gizmo: &mut Gizmo) {
        let [y, z] = self.joint.cone();
        let tip = |y: f64, z: f64| {
            self.offset
                + DQuat::from_scaled_axis(DVec3::new(0.0, y.to_radians(), z.to_radians())) * DVec3::X * self.radius
        };
        if self.shares(4) && self.shares(5) {
            let rim = (0..=128)
                .map(|piece| (TAU * f64::from(piece) / 128.0).sin_cos())
                .map(|(sine, cosine)| tip(y * cosine, z * sine));
            self.line(gizmo, rim.collect(), 2.0, LIMIT);
        }
        for (axis, key, angle, at) in [(1, "y", y, tip(y, 0.0)), (2, "z", z, tip(0.0, z))] {
            if self.shares(3 + axis) {
                let track = Track::Ring { center: self.offset, axis: DVec3::AXES[axis] };
                self.handle(gizmo, at, track, format!("swing_limit.{key}"), angle, [0.0, 180.0]);
            }
        }
    }
}
