//! Converts between a drive's spring and damper, and the frequency and damping ratio that they give.
//!
//! The axis is taken as the oscillator m·ẍ + c·ẋ + (k + k₀)·x = load. Here m is the effective mass, k and c are the
//! drive's spring and damper, and k₀ is the stiffness that gravity gives the axis, as it does a pendulum.

use std::f64::consts::TAU;

use crate::physics::{DrivenMass, World};
use crate::scene::{AxisDrive, DriveMode, Object, Scene};
use crate::sim::registry::Registry;

/// One driven axis as an oscillator, in SI units and radians.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub driven: DrivenMass,
    /// The factor from the drive's own numbers to N/m and N·s/m. It is a mass in acceleration mode, and otherwise 1.
    scale: f64,
    spring: f64,
    damper: f64,
    /// Where the axis is now, and where the drive pulls it.
    value: f64,
    target: f64,
}

impl Tuning {
    /// For one axis of each of these joints, when they all move alike. `None` for one that cannot move.
    pub(in crate::sim) fn of_joints(
        joints: &[String],
        axis: usize,
        scene: &Scene,
        world: &World,
        registry: &Registry,
    ) -> Vec<Option<Self>> {
        let Some(axes) = joints.iter().map(|name| Some((registry.joint(name)?, axis))).collect::<Option<Vec<_>>>()
        else {
            return vec![None; joints.len()];
        };
        let tuning = |((name, (id, _)), driven): ((&String, &(_, _)), Option<DrivenMass>)| {
            let (Object::Joint(joint), driven) = (scene.object(name)?, driven?) else { return None };
            let AxisDrive { mode, spring, damper, target, .. } = joint.axes()[axis].drive;
            let scale = if mode == DriveMode::Acceleration { driven.bare_mass } else { 1.0 };
            let (value, target) = (world.gauges(*id)[axis].value, if axis < 3 { target } else { target.to_radians() });
            Some(Self { driven, scale, spring: spring * scale, damper: damper * scale, value, target })
        };
        joints.iter().zip(&axes).zip(world.driven_masses(&axes)).map(tuning).collect()
    }

    /// k + k₀; `None` if nothing pulls the axis back.
    fn stiffness(&self) -> Option<f64> {
        Some(self.spring + self.driven.own_stiffness).filter(|&total| self.spring > 0.0 && total > 0.0)
    }

    /// The undamped natural frequency in Hz; `None` with no spring, or one too weak to hold the load up.
    pub fn frequency(&self) -> Option<f64> {
        Some((self.stiffness()? / self.driven.mass).sqrt() / TAU)
    }

    pub fn damping_ratio(&self) -> Option<f64> {
        Some(self.damper / (2.0 * (self.stiffness()? * self.driven.mass).sqrt()))
    }

    /// How far past its target it comes to rest, in m or rad.
    pub fn sag(&self) -> Option<f64> {
        Some((self.driven.load + self.driven.own_stiffness * (self.value - self.target)) / self.stiffness()?)
    }

    /// The target with which it comes to rest at zero.
    pub fn preload(&self) -> f64 {
        -(self.driven.load + self.driven.own_stiffness * self.value) / self.spring
    }

    /// The drive's `spring` and `damper` that give this frequency (Hz) and damping ratio, to four significant digits.
    pub fn spring_and_damper(&self, frequency: f64, damping_ratio: f64) -> Result<[f64; 2], String> {
        let (DrivenMass { mass, own_stiffness, .. }, rate) = (self.driven, TAU * frequency);
        let spring = mass * rate * rate - own_stiffness;
        if !(frequency > 0.0 && damping_ratio >= 0.0) {
            Err("the frequency must be above zero, and the damping ratio not below it".into())
        } else if spring <= 0.0 {
            Err(format!(
                "gravity alone swings it at {:.3} Hz, and a spring can only add to that",
                (own_stiffness / mass).sqrt() / TAU
            ))
        } else {
            let rounded = |value: f64| format!("{:.3e}", value / self.scale).parse().unwrap_or(0.0);
            Ok([spring, 2.0 * damping_ratio * mass * rate].map(rounded))
        }
    }
}
