//! The one joint: six axes, each free, limited or locked, and each with a drive.

use glam::{DQuat, DVec2, DVec3};

use super::arena::Id;
use super::body::{Body, BodyId};
use super::joint_frame::{JointFrame, Mounting, rotation_at};
use super::load::{Load, LoadMeter};
use super::solver::JointMemory;
use crate::geometry::Pose;

pub type JointId = Id<Joint>;

/// N/m and N·s/m, or N·m/rad and N·m·s/rad.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spring {
    pub stiffness: f64,
    pub damping: f64,
}

impl Spring {
    pub fn acts(&self) -> bool {
        self.stiffness > 0.0 || self.damping > 0.0
    }
}

/// What happens at a limit. It is hard unless its spring acts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stop {
    pub spring: Spring,
    /// Parting speed over closing speed, when hard.
    pub bounciness: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Freedom {
    Free,
    Limited {
        low: f64,
        high: f64,
        stop: Stop,
    },
    /// Bounded together with its fellows by [`JointDef::ball`] or [`JointDef::cone`].
    Shared,
    Locked,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DriveLaw {
    /// `per_mass` scales the spring by the mass that the axis really moves.
    Spring { spring: Spring, target_velocity: f64, per_mass: bool },
    /// Moves to the target and holds there with no give.
    Servo { max_speed: f64 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drive {
    pub law: DriveLaw,
    /// m or rad
    pub target: f64,
    /// N or N·m; may be infinite.
    pub max_force: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub freedom: Freedom,
    pub drive: Option<Drive>,
}

/// Pulls toward a rotation along the shortest arc.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlerpDrive {
    pub spring: Spring,
    pub target: DQuat,
    /// N·m; may be infinite.
    pub max_torque: f64,
}

/// Measures the second body, B, in a frame that the first, A, carries.
#[derive(Clone, Debug, PartialEq)]
pub struct JointDef {
    pub bodies: [BodyId; 2],
    pub anchor_a: DVec3,
    /// `None`: where `anchor_a` is when the joint is made.
    pub anchor_b: Option<DVec3>,
    /// The joint's axes, in A's frame.
    pub basis: DQuat,
    /// rad: the angles that it reads when it is made.
    pub start_angles: DVec3,
    /// X, Y and Z, then the angles about them.
    pub axes: [Axis; 6],
    /// The radius (m) that bounds the shared linear axes.
    pub ball: (f64, Stop),
    /// The half angles (rad) about Y and Z that bound the shared swing.
    pub cone: ([f64; 2], Stop),
    pub slerp: Option<SlerpDrive>,
    pub collide_connected: bool,
    /// N; may be infinite.
    pub break_force: f64,
    /// N·m; may be infinite.
    pub break_torque: f64,
}

impl JointDef {
    /// Locks the bodies together as they stand, at `anchor_a`.
    pub fn fixed(bodies: [BodyId; 2], anchor_a: DVec3) -> Self {
        Self {
            bodies,
            anchor_a,
            anchor_b: None,
            basis: DQuat::IDENTITY,
            start_angles: DVec3::ZERO,
            axes: [Axis { freedom: Freedom::Locked, drive: None }; 6],
            ball: Default::default(),
            cone: Default::default(),
            slerp: None,
            collide_connected: false,
            break_force: f64::INFINITY,
            break_torque: f64::INFINITY,
        }
    }

    /// The angular axis (0 to 2) whose two fellows are locked. Its angle counts whole turns.
    pub fn hinge_axis(&self) -> Option<usize> {
        let locked = |axis: usize| self.axes[3 + axis % 3].freedom == Freedom::Locked;
        (0..3).find(|&axis| locked(axis + 1) && locked(axis + 2))
    }

    fn is_plain_ball(&self) -> bool {
        let is_plain =
            |(index, axis): (usize, &Axis)| axis.freedom == if index < 3 { Freedom::Locked } else { Freedom::Free };
        self.axes.iter().enumerate().all(is_plain)
            && self.working_drives().next().is_none()
            && self.slerp.is_none()
            && self.break_force.min(self.break_torque).is_infinite()
    }

    /// The part of the offset that [`Self::ball`] bounds.
    pub(super) fn shared_offset(&self, frame: &JointFrame) -> DVec3 {
        DVec3::from(
            [0, 1, 2]
                .map(|axis| if self.axes[axis].freedom == Freedom::Shared { frame.coordinates[axis] } else { 0.0 }),
        )
    }

    /// For the ellipse ρ = |(y/Y, z/Z)| ≤ 1: the gap (1 − ρ)/|∇ρ|, and the unit vector along ∇ρ.
    pub(super) fn cone_gap(&self, frame: &JointFrame) -> Option<(f64, DVec2)> {
        if self.axes[4].freedom != Freedom::Shared {
            return None;
        }
        let half_angles = DVec2::from(self.cone.0);
        let scaled = DVec2::from_slice(&frame.coordinates[4..]) / half_angles;
        let gradient = scaled.try_normalize()? / half_angles;
        Some(((1.0 - scaled.length()) / gradient.length(), gradient.normalize()))
    }

    /// The drives that are not on locked axes, with their axes' indices.
    pub(super) fn working_drives(&self) -> impl Iterator<Item = (usize, &Drive)> {
        let unlocked = self.axes.iter().enumerate().filter(|(_, axis)| axis.freedom != Freedom::Locked);
        unlocked.filter_map(|(index, axis)| Some((index, axis.drive.as_ref()?)))
    }
}

/// What a plain ball joint needs is at the start, so that a chain touches few lines of the cache.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Joint {
    /// Whether it only holds two points together, and cannot break.
    pub(super) is_plain_ball: bool,
    pub(super) broken: bool,
    /// The last twist angle, from which whole turns are counted.
    pub(super) twist: f64,
    /// Each in its body's frame.
    anchor_a: DVec3,
    pub(super) anchor_b: DVec3,
    pub(super) meter: LoadMeter,
    pub(super) def: JointDef,
    /// B's rotation in A's frame when the joint was made.
    rest: DQuat,
    pub(super) memory: JointMemory,
    /// What each drive that is given per unit of mass was last scaled by.
    pub(super) driven_masses: [f64; 6],
}

impl Joint {
    pub(super) const HOT_LINES: usize = 4;

    pub(super) fn anchors(&self) -> [DVec3; 2] {
        [self.anchor_a, self.anchor_b]
    }

    /// `poses` are those of its bodies' origins when it is made.
    pub(super) fn new(def: JointDef, poses: [Pose; 2]) -> Self {
        let twist = def.start_angles[def.hinge_axis().unwrap_or(0)];
        let mut joint = Self {
            anchor_a: def.anchor_a,
            is_plain_ball: def.is_plain_ball(),
            def,
            anchor_b: DVec3::ZERO,
            rest: DQuat::IDENTITY,
            twist,
            memory: JointMemory::default(),
            meter: LoadMeter::default(),
            driven_masses: [0.0; 6],
            broken: false,
        };
        joint.seat(poses);
        joint
    }

    /// Measures from now on as if it had been made with its bodies at `poses`.
    pub(super) fn seat(&mut self, [a, b]: [Pose; 2]) {
        let (def, a_in_b) = (&self.def, b.local_pose(&a));
        self.anchor_b = def.anchor_b.unwrap_or(a_in_b.point(def.anchor_a));
        self.rest = a_in_b.rotation.conjugate();
        if def.start_angles != DVec3::ZERO {
            self.rest = def.basis
                * rotation_at(def.start_angles, def.hinge_axis().unwrap_or(0)).conjugate()
                * def.basis.conjugate()
                * self.rest;
        }
    }

    /// In B's frame.
    pub fn connected_anchor(&self) -> DVec3 {
        self.anchor_b
    }

    pub fn def(&self) -> &JointDef {
        &self.def
    }

    /// Takes new settings for the same two bodies, and keeps the pose from which it measures.
    pub(super) fn redefine(&mut self, def: JointDef) {
        let moved = self.rest.conjugate() * (def.anchor_a - self.def.anchor_a);
        self.anchor_b = def.anchor_b.unwrap_or(self.anchor_b + moved);
        if (def.hinge_axis(), def.basis) != (self.def.hinge_axis(), self.def.basis) {
            self.twist = 0.0;
        }
        (self.anchor_a, self.is_plain_ball, self.def) = (def.anchor_a, def.is_plain_ball(), def);
    }

    pub(super) fn mounting(&self, [a, b]: [&Body; 2]) -> Mounting {
        Mounting {
            arms: [a.arm_to(self.def.anchor_a), b.arm_to(self.anchor_b)],
            bases: [self.def.basis, self.rest.conjugate() * self.def.basis],
            twist_axis: self.def.hinge_axis().unwrap_or(0),
        }
    }

    pub(super) fn frame(&self, bodies: [&Body; 2]) -> JointFrame {
        self.mounting(bodies).measure(bodies.map(|body| &body.motion.frame), self.twist)
    }

    /// What it put on B over the last step, about B's anchor, in world axes.
    pub fn load(&self) -> Load {
        self.meter.mean
    }

    pub fn is_broken(&self) -> bool {
        self.broken
    }

    /// Whether a drive is asking for movement, however slow, so that its bodies must not sleep.
    pub(super) fn is_driving(&self, bodies: [&Body; 2]) -> bool {
        self.def.working_drives().any(|(index, drive)| match drive.law {
            DriveLaw::Spring { spring, target_velocity, .. } => target_velocity != 0.0 && spring.stiffness == 0.0,
            DriveLaw::Servo { max_speed } => {
                max_speed > 0.0 && (self.frame(bodies).coordinates[index] - drive.target).abs() > 1e-5
            }
        })
    }
}
