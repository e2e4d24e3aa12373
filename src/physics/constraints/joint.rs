//! A joint and the state that it keeps from step to step.

use glam::{DQuat, DVec3};

use super::joint_def::{DriveLaw, JointDef};
use super::joint_frame::{JointFrame, JointMounting, rotation_at};
use super::joint_pattern::JointPattern;
use super::load::{Load, LoadMeter};
use crate::geometry::Pose;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::virtual_inertia::GeometricStiffness;
use crate::physics::handles::kind;
use crate::physics::tuning::{BREAKING_TIME, NEARLY_ALL, SERVO_ARRIVED};
use crate::physics::util::arena::Stored;

/// Names for a joint's solver rows, which stay the same from step to step, so that each row can be warm started.
/// The first four are added to the index of an axis.
pub mod slot {
    /// An axis's lock, or its lower limit.
    pub const LOW: usize = 0;
    /// An axis's upper limit.
    pub const HIGH: usize = 6;
    pub const DRIVE: usize = 12;
    /// An axis's dry friction.
    pub const FRICTION: usize = 18;
    /// The limit on the length of the offset.
    pub const BALL: usize = 24;
    /// The limit on the swing.
    pub const CONE: usize = 25;
    /// The first of the slerp drive's three rows.
    pub const SLERP: usize = 26;
}

/// The warm start of a joint: what its rows carry over from one substep to the next.
#[derive(Clone, Copy, Default)]
pub struct JointWarmStart {
    /// N or N·m, by slot.
    pub forces: [f64; slot::SLERP + 3],
    /// By slot: the speed at which a limit will be left once it is reached.
    pub rebounds: [f64; slot::SLERP],
    /// The tension at the distance limit, for which virtual inertia is provided.
    pub ball_tension: GeometricStiffness,
}

/// The fields that every joint needs come first, so that a plain one touches few cache lines.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Joint {
    pub(in crate::physics) pattern: JointPattern,
    pub(in crate::physics) broken: bool,
    /// Whether its warm start has the forces of its locks. The articulated solver has no use for them, and leaves them stale.
    pub(in crate::physics) has_lock_forces: bool,
    /// How far iteration has lately left it open, as a fraction of what a limb is allowed. It is stale without those forces.
    pub(in crate::physics) limb_stretch: f32,
    /// m: the gap that the iterative solver last left it with, as a net's.
    pub(in crate::physics) stretch: f32,
    /// The twist angle (rad) after the last step, from which whole turns are counted.
    pub(in crate::physics) twist: f64,
    /// The anchors, each in its own body's frame.
    anchor_a: DVec3,
    pub(in crate::physics) anchor_b: DVec3,
    /// The joint's axes in A's frame and in B's.
    bases: [DQuat; 2],
    pub(in crate::physics) meter: LoadMeter,
    pub(in crate::physics) def: JointDef,
    /// B's rotation in A's frame when the joint was made.
    rest: DQuat,
    pub(in crate::physics) warm_start: JointWarmStart,
    /// By axis: the effective mass (kg or kg·m²) that its drive was last found to move.
    pub(in crate::physics) driven_masses: [f64; 6],
}

impl Stored for Joint {
    type Kind = kind::Joint;
}

impl Joint {
    /// How many cache lines hold the fields that a joint with no limit and no drive needs.
    pub(in crate::physics) const HOT_LINES: usize = 5;

    pub(in crate::physics) fn bases(&self) -> [DQuat; 2] {
        self.bases
    }

    pub(in crate::physics) fn anchors(&self) -> [DVec3; 2] {
        [self.anchor_a, self.anchor_b]
    }

    /// `poses` are those of the two bodies' origins at the moment when the joint is made.
    pub(in crate::physics) fn new(def: JointDef, poses: [Pose; 2]) -> Self {
        let twist = def.start_angles[def.hinge_axis().unwrap_or(0)];
        let mut joint = Self {
            anchor_a: def.anchor_a,
            pattern: JointPattern::of(&def),
            bases: [DQuat::IDENTITY; 2],
            def,
            anchor_b: DVec3::ZERO,
            rest: DQuat::IDENTITY,
            twist,
            warm_start: JointWarmStart::default(),
            meter: LoadMeter::default(),
            driven_masses: [0.0; 6],
            broken: false,
            has_lock_forces: false,
            limb_stretch: 0.0,
            stretch: 0.0,
        };
        joint.set_rest_frames(poses);
        joint
    }

    /// Makes the joint measure its coordinates as if it had been made with its bodies' origins at these poses.
    pub(in crate::physics) fn set_rest_frames(&mut self, [a, b]: [Pose; 2]) {
        let (def, a_in_b) = (&self.def, b.local_pose(&a));
        self.anchor_b = def.anchor_b.unwrap_or(a_in_b.point(def.anchor_a));
        self.rest = a_in_b.rotation.conjugate();
        if def.start_angles != DVec3::ZERO {
            self.rest = def.basis
                * rotation_at(def.start_angles, def.hinge_axis().unwrap_or(0)).conjugate()
                * def.basis.conjugate()
                * self.rest;
        }
        self.bases = [def.basis, self.rest.conjugate() * def.basis];
    }

    /// All that decides how it measures its coordinates.
    pub(in crate::physics) fn datum(&self) -> impl PartialEq + use<> {
        (self.def.bodies, self.anchors(), self.bases, self.pattern.twist_axis)
    }

    /// The anchor on B, in B's frame.
    pub fn connected_anchor(&self) -> DVec3 {
        self.anchor_b
    }

    pub fn def(&self) -> &JointDef {
        &self.def
    }

    /// Takes new settings for the same two bodies, and keeps the pose from which it measures.
    pub(in crate::physics) fn redefine(&mut self, def: JointDef) {
        let moved = self.rest.conjugate() * (def.anchor_a - self.def.anchor_a);
        self.anchor_b = def.anchor_b.unwrap_or(self.anchor_b + moved);
        if (def.hinge_axis(), def.basis) != (self.def.hinge_axis(), self.def.basis) {
            self.twist = 0.0;
        }
        self.bases = [def.basis, self.rest.conjugate() * def.basis];
        (self.anchor_a, self.pattern, self.def) = (def.anchor_a, JointPattern::of(&def), def);
    }

    pub(in crate::physics) fn mounting(&self, [a, b]: [&Body; 2]) -> JointMounting {
        JointMounting {
            arms: [a.arm_to(self.anchor_a), b.arm_to(self.anchor_b)],
            bases: self.bases,
            twist_axis: self.pattern.twist_axis.into(),
        }
    }

    /// From each centre of mass to its own anchor, and from A's anchor to B's, in world axes.
    #[inline]
    pub(in crate::physics) fn arms_and_gap(&self, [a, b]: [&Body; 2]) -> ([DVec3; 2], DVec3) {
        let arms =
            [a.motion.frame.rotation * a.arm_to(self.anchor_a), b.motion.frame.rotation * b.arm_to(self.anchor_b)];
        (arms, (b.center() - a.center()) + (arms[1] - arms[0]))
    }

    pub(in crate::physics) fn frame(&self, bodies: [&Body; 2]) -> JointFrame {
        self.mounting(bodies).measure(bodies.map(|body| &body.motion.frame), self.twist)
    }

    /// The mean force and torque that the joint put on B over the last step, about B's anchor and in world axes.
    pub fn load(&self) -> Load {
        self.meter.mean
    }

    /// The largest sizes of that force (N) and of that torque (N·m) in any substep of the last step.
    pub fn peak_load(&self) -> [f64; 2] {
        self.meter.peak()
    }

    /// The same since it was made.
    pub fn highest_load(&self) -> [f64; 2] {
        self.meter.highest()
    }

    pub fn is_broken(&self) -> bool {
        self.broken
    }

    /// Whether a limit has begun to stop it, and has yet to give back its rebound.
    pub(in crate::physics) fn is_about_to_bounce(&self) -> bool {
        let JointWarmStart { forces, rebounds, .. } = &self.warm_start;
        self.pattern.bounces && rebounds.iter().zip(forces).any(|(&rebound, &force)| rebound > 0.0 && force > 0.0)
    }

    /// Whether a further impulse and a further moment of these sizes (N·s and N·m·s) could break it.
    pub(in crate::physics) fn may_break_under(&self, [impulse, moment]: [f64; 2]) -> bool {
        let Load { force, torque } = self.meter.carried();
        force.length() + impulse > self.def.break_force * BREAKING_TIME
            || torque.length() + moment > self.def.break_torque * BREAKING_TIME
    }

    pub(in crate::physics) fn is_saturated(&self, axis: usize) -> bool {
        self.def.axes[axis].drive.is_some_and(|drive| self.meter.efforts[axis].abs() >= NEARLY_ALL * drive.max_force)
    }

    /// Whether a drive is asking for movement, however slow, so that its bodies must not sleep.
    pub(in crate::physics) fn is_driving(&self, bodies: [&Body; 2]) -> bool {
        self.pattern.is_powered
            && self.def.working_drives().any(|(index, drive)| match drive.law {
                DriveLaw::Spring { spring, target_velocity, .. } => target_velocity != 0.0 && spring.stiffness == 0.0,
                DriveLaw::Servo { max_speed } => {
                    max_speed > 0.0 && (self.frame(bodies).coordinates[index] - drive.target).abs() > SERVO_ARRIVED
                }
            })
    }
}
