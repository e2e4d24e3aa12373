//! The description of a joint. There is one kind, with six axes that are each free, limited or locked, and may each
//! have a drive and dry friction.

use glam::{DQuat, DVec2, DVec3};

use super::joint_frame::JointFrame;
use crate::physics::handles::BodyId;

/// A spring and a damper, in N/m and N·s/m, or in N·m/rad and N·m·s/rad.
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
    /// The restitution of a hard limit: the speed at which it is left, over the speed at which it was met.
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
    /// Limited together with the other shared axes, by [`JointDef::ball`] or [`JointDef::cone`].
    Shared,
    Locked,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DriveLaw {
    /// A spring and a damper. With `per_mass`, they are scaled by the effective mass that the axis moves.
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
    /// N or N·m of dry friction.
    pub friction: f64,
}

impl Axis {
    /// The nearest to `target` that its hard limits allow.
    pub(in crate::physics) fn reachable(&self, target: f64) -> f64 {
        match self.freedom {
            Freedom::Limited { low, high, stop } if !stop.spring.acts() => target.clamp(low, high),
            _ => target,
        }
    }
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
    /// The anchor in B's frame, or `None` for where `anchor_a` is when the joint is made.
    pub anchor_b: Option<DVec3>,
    /// The joint's axes, in A's frame.
    pub basis: DQuat,
    /// The angles (rad) that the joint reads at the moment when it is made.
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
            axes: [Axis { freedom: Freedom::Locked, drive: None, friction: 0.0 }; 6],
            ball: Default::default(),
            cone: Default::default(),
            slerp: None,
            collide_connected: false,
            break_force: f64::INFINITY,
            break_torque: f64::INFINITY,
        }
    }

    /// The angular axis (0 to 2) for which the other two are locked, if there is one. Its angle counts whole turns.
    pub fn hinge_axis(&self) -> Option<usize> {
        let locked = |axis: usize| self.axes[3 + axis % 3].freedom == Freedom::Locked;
        (0..3).find(|&axis| locked(axis + 1) && locked(axis + 2))
    }

    /// The part of the offset that [`Self::ball`] bounds.
    pub(in crate::physics) fn shared_offset(&self, frame: &JointFrame) -> DVec3 {
        DVec3::from(
            [0, 1, 2]
                .map(|axis| if self.axes[axis].freedom == Freedom::Shared { frame.coordinates[axis] } else { 0.0 }),
        )
    }

    /// For the ellipse ρ = |(y/Y, z/Z)| ≤ 1: the gap (1 − ρ)/|∇ρ|, and the unit vector along ∇ρ.
    pub(in crate::physics) fn cone_gap(&self, frame: &JointFrame) -> Option<(f64, DVec2)> {
        if self.axes[4].freedom != Freedom::Shared {
            return None;
        }
        let half_angles = DVec2::from(self.cone.0);
        let scaled = DVec2::from_slice(&frame.coordinates[4..]) / half_angles;
        let gradient = scaled.try_normalize()? / half_angles;
        Some(((1.0 - scaled.length()) / gradient.length(), gradient.normalize()))
    }

    /// The drives that are not on locked axes, with their axes' indices.
    pub(in crate::physics) fn working_drives(&self) -> impl Iterator<Item = (usize, &Drive)> {
        let unlocked = self.axes.iter().enumerate().filter(|(_, axis)| axis.freedom != Freedom::Locked);
        unlocked.filter_map(|(index, axis)| Some((index, axis.drive.as_ref()?)))
    }
}
