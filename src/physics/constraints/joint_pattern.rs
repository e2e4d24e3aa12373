//! Which rows a joint has, in a few bytes. Joints with the same pattern can share SIMD lanes, whatever their numbers.

use glam::DQuat;

use super::joint_def::{DriveLaw, Freedom, JointDef};
use crate::physics::tuning::LEAST_LIMB_PLAY;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JointPattern {
    /// A bit for each axis that is locked, that has limits of its own, that has a working drive, and that moves against
    /// dry friction.
    pub locked: u8,
    pub limited: u8,
    pub driven: u8,
    pub rubbing: u8,
    /// The angular axis (0 to 2) of its twist.
    pub twist_axis: u8,
    pub has_cone: bool,
    /// Whether a limit may bounce.
    pub bounces: bool,
    /// Whether a limit has a spring or a damper.
    pub has_soft_stops: bool,
    /// Whether all the limits on its angles leave [`LEAST_LIMB_PLAY`].
    pub is_roomy: bool,
    pub is_breakable: bool,
    pub has_servo: bool,
    /// Whether a drive has to know the effective mass that it moves.
    pub needs_masses: bool,
    /// Whether a drive can do work, as a mere damper cannot.
    pub is_powered: bool,
    /// Whether the articulated solver has all its rows. It has no slerp drive, and no limit on the distance.
    pub is_articulated: bool,
}

impl JointPattern {
    pub fn of(def: &JointDef) -> Self {
        let bits =
            |has: fn(Freedom) -> bool| (0..6).map(|axis| u8::from(has(def.axes[axis].freedom)) << axis).sum::<u8>();
        let any_drive = |has: fn(DriveLaw) -> bool| def.working_drives().any(|(_, drive)| has(drive.law));
        let (shared, has_servo) =
            (bits(|freedom| freedom == Freedom::Shared), any_drive(|law| matches!(law, DriveLaw::Servo { .. })));
        let has_spring = any_drive(|law| matches!(law, DriveLaw::Spring { spring, .. } if spring.stiffness > 0.0));
        let has_motor =
            any_drive(|law| matches!(law, DriveLaw::Spring { target_velocity, .. } if target_velocity != 0.0));
        let locked = bits(|freedom| freedom == Freedom::Locked);
        Self {
            locked,
            limited: bits(|freedom| matches!(freedom, Freedom::Limited { .. })),
            driven: def.working_drives().map(|(axis, _)| 1 << axis).sum(),
            rubbing: (0..6).map(|axis| u8::from(def.axes[axis].friction > 0.0) << axis).sum::<u8>() & !locked,
            twist_axis: def.hinge_axis().unwrap_or(0) as u8,
            has_cone: shared != 0,
            bounces: def.cone.1.bounciness > 0.0
                || bits(|freedom| matches!(freedom, Freedom::Limited { stop, .. } if stop.bounciness > 0.0)) != 0,
            has_soft_stops: shared != 0 && def.cone.1.spring.acts()
                || bits(|freedom| matches!(freedom, Freedom::Limited { stop, .. } if stop.spring.acts())) != 0,
            is_roomy: least_play(def) >= LEAST_LIMB_PLAY,
            is_breakable: def.break_force.min(def.break_torque).is_finite(),
            has_servo,
            needs_masses: has_servo
                || has_spring
                || any_drive(|law| matches!(law, DriveLaw::Spring { per_mass: true, .. })),
            is_powered: has_servo || has_spring || has_motor,
            is_articulated: matches!(shared, 0 | 0b11_0000) && def.slerp.is_none(),
        }
    }

    /// A number that is the same for equal patterns, and seldom for others.
    pub fn digest(self) -> u32 {
        u32::from_le_bytes([
            self.locked | self.twist_axis << 6,
            self.limited | u8::from(self.has_cone) << 6,
            self.driven,
            self.rubbing,
        ]) ^ u32::from(self.is_breakable) << 22
            ^ u32::from(self.is_powered) << 23
            ^ u32::from(self.has_servo) << 30
            ^ u32::from(self.needs_masses) << 31
            ^ u32::from(self.bounces) << 15
            ^ u32::from(self.has_soft_stops) << 29
            ^ u32::from(self.is_roomy) << 28
    }

    /// Whether it is a hinge or is fixed, so that its twist counts whole turns.
    pub fn counts_turns(self) -> bool {
        (self.locked >> 3).count_ones() >= 2
    }

    /// Whether it only holds two points together.
    pub fn is_plain_ball(self) -> bool {
        self.locked == 7 && self.limited | self.driven | self.rubbing == 0 && !self.has_cone && self.is_articulated
    }

    /// How many linear and how many angular axes are not locked.
    pub fn freedoms(self) -> [usize; 2] {
        [self.locked & 7, self.locked >> 3].map(|locked| 3 - locked.count_ones() as usize)
    }

    /// The rotation that takes X to its twist axis, and Y and Z to the axes that follow that.
    pub fn cycle(self) -> DQuat {
        [DQuat::IDENTITY, DQuat::from_xyzw(0.5, 0.5, 0.5, 0.5), DQuat::from_xyzw(0.5, 0.5, 0.5, -0.5)]
            [usize::from(self.twist_axis)]
    }

    /// The index that an axis has if they are counted from the twist axis on.
    pub fn cycled_axis(self, axis: usize) -> usize {
        axis / 3 * 3 + (axis + 3 - usize::from(self.twist_axis)) % 3
    }

    /// A bit for each axis, moved as by [`Self::cycled_axis`].
    pub fn cycled(self, axes: u8) -> u8 {
        let cycled = |three: u8| (three | three << 3) >> self.twist_axis & 7;
        cycled(axes & 7) | cycled(axes >> 3) << 3
    }
}

/// rad: the narrowest range of its angular limits, or the least radius of curvature of its cone's rim.
fn least_play(def: &JointDef) -> f64 {
    let [y, z] = def.cone.0;
    let ranges = def.axes[3..].iter().map(|axis| match axis.freedom {
        Freedom::Limited { low, high, .. } => high - low,
        Freedom::Shared => y.min(z).powi(2) / y.max(z),
        _ => f64::INFINITY,
    });
    ranges.fold(f64::INFINITY, f64::min)
}
