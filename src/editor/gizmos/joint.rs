//! The gizmo of a joint: its anchors, axes, limits and drive targets, drawn where the solver has them.
//!
//! Points here are in the joint's frame, which is fixed to its first body. The *needle* of an angular axis is a line
//! fixed to the connected body, and a limit is drawn where the needle stops. Axes 0 to 2 are linear, and 3 to 5 angular.

use std::f64::consts::TAU;

use egui::Color32;
use glam::{DQuat, DVec3};

use super::handle::{Effect, Gizmo, Handle, Knob, Track};
use super::paint::arc;
use crate::editor::placement::body_pose;
use crate::editor::widgets::theme::{self, AXIS_COLORS};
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
    /// The connected anchor's position in the joint's frame.
    offset: DVec3,
    /// The connected body's rotation from the joint's zero.
    rotation: DQuat,
    /// From the connected anchor to its body's centre of mass, as it would be with the joint's angles at zero.
    outward: DVec3,
    /// The radius of the arcs, in metres.
    radius: f64,
}

impl<'a> JointGizmo<'a> {
    pub fn new(joint: &'a Joint, frame: Pose, sim: &Sim, radius: f64) -> Self {
        let mut gizmo =
            Self { joint, frame, offset: DVec3::ZERO, rotation: DQuat::IDENTITY, outward: DVec3::ZERO, radius };
        if let Some(id) = sim.find_joint(&joint.name) {
            let (running, (offset, angles)) = (sim.world().joint(id), sim.world().joint_coordinates(id));
            (gizmo.offset, gizmo.rotation) = (offset, rotation_at(angles, running.def().hinge_axis().unwrap_or(0)));
            if let Some(body) = joint.connected_body.as_deref().and_then(|name| sim.find_body(name)) {
                let now = body_pose(sim, joint.body.as_deref(), 1.0)
                    * Pose::new(joint.anchor, joint.basis().unwrap_or_default());
                gizmo.outward =
                    gizmo.rotation.conjugate() * (now.local_point(sim.world().body(body).center()) - offset);
            }
        }
        gizmo
    }

    /// Whether an axis is limited by the joint's `linear_limit` or `swing_limit`, not by a range of its own.
    fn uses_shared_limit(&self, axis: usize) -> bool {
        self.joint.motion(axis) == Motion::Limited && self.joint.axes()[axis].limit.is_none()
    }

    /// The needle for the rotation about X, Y or Z, with the joint's angles at zero. A hinge's points at the connected
    /// body.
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
            self.add_linear_axis(gizmo, axis);
            self.add_angular_axis(gizmo, axis);
        }
        self.add_linear_limit(gizmo);
        self.add_swing_cone(gizmo);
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
        let (at, tooltip) = (self.frame.point(at), keys.replace(['.', '_'], " "));
        gizmo.handles.push(Handle { at, track, knob, color, tooltip, effect: Effect::Number { keys, value, range } });
    }

    /// Adds handles for an axis's own limits and its drive's target. `place` gives the position for a value. Its second
    /// argument is 1 on the axis's line or arc, and other values move the handle aside.
    fn add_axis_handles(&self, gizmo: &mut Gizmo, axis: usize, track: Track, place: impl Fn(f64, f64) -> DVec3) {
        let (key, drive, (low, high)) = (AXIS_KEYS[axis], &self.joint.axes()[axis].drive, self.joint.range(axis));
        if self.joint.motion(axis) == Motion::Limited && (axis == 3 || !self.uses_shared_limit(axis)) {
            self.handle(gizmo, place(low, 1.0), track, format!("{key}.limit.low"), low, [f64::NEG_INFINITY, high]);
            // If the two limits coincide, the high handle is moved aside so that both can be picked.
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

    fn add_linear_axis(&self, gizmo: &mut Gizmo, axis: usize) {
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
        self.add_axis_handles(gizmo, axis, Track::Line(along), |value, offset_scale| {
            along * value + aside * (offset_scale - 1.0)
        });
    }

    fn add_angular_axis(&self, gizmo: &mut Gizmo, axis: usize) {
        let (about, needle, (low, high)) = (DVec3::AXES[axis], self.needle(axis), self.joint.range(3 + axis));
        let place = |degrees: f64, offset_scale: f64| {
            self.offset + DQuat::from_axis_angle(about, degrees.to_radians()) * needle * offset_scale
        };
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
        // The needle for X shows the twist alone, since the swing would carry it off its arc.
        let twist = DQuat::from_vec4(
            self.rotation.xyz().project_onto_normalized(about).extend(self.rotation.w).normalize_or(glam::DVec4::W),
        );
        self.line(
            gizmo,
            vec![self.offset, self.offset + if axis == 0 { twist } else { self.rotation } * needle],
            2.0,
            theme::TEXT,
        );
        self.add_axis_handles(gizmo, 3 + axis, Track::Ring { center: self.offset, axis: about }, place);
    }

    /// Adds the circles of the sphere or disc that `linear_limit` keeps the connected anchor in.
    fn add_linear_limit(&self, gizmo: &mut Gizmo) {
        let (shared, distance): (Vec<usize>, f64) =
            ((0..3).filter(|&axis| self.uses_shared_limit(axis)).collect(), self.joint.linear_limit.distance);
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

    /// Adds the elliptical cone that `swing_limit` keeps the connected body's X axis in.
    fn add_swing_cone(&self, gizmo: &mut Gizmo) {
        let [y, z] = self.joint.cone();
        let tip = |y: f64, z: f64| {
            self.offset
                + DQuat::from_scaled_axis(DVec3::new(0.0, y.to_radians(), z.to_radians())) * DVec3::X * self.radius
        };
        if self.uses_shared_limit(4) && self.uses_shared_limit(5) {
            let rim = (0..=128)
                .map(|piece| (TAU * f64::from(piece) / 128.0).sin_cos())
                .map(|(sine, cosine)| tip(y * cosine, z * sine));
            self.line(gizmo, rim.collect(), 2.0, LIMIT);
        }
        for (axis, key, angle, at) in [(1, "y", y, tip(y, 0.0)), (2, "z", z, tip(0.0, z))] {
            if self.uses_shared_limit(3 + axis) {
                let track = Track::Ring { center: self.offset, axis: DVec3::AXES[axis] };
                self.handle(gizmo, at, track, format!("swing_limit.{key}"), angle, [0.0, 180.0]);
            }
        }
    }
}
