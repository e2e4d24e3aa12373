//! Couplings between the axes of joints: gears, belts, racks, screws, differentials and clutches.

use super::joint::{AXIS_KEYS, Joint, Motion};
use crate::scene::reflect::{NOT_NEGATIVE, UP_TO_INFINITY};

words! {
    /// In the order of [`AXIS_KEYS`].
    pub enum AxisName {
        X = "x",
        Y = "y",
        Z = "z",
        AngularX = "angular_x",
        AngularY = "angular_y",
        AngularZ = "angular_z",
    }
}

record! {
    /// One axis in a coupling's sum.
    pub struct Term {
        /// The joint that has the axis.
        joint: String;
        /// Unset: the joint's only axis that is not locked.
        axis: Option<AxisName>;
        /// What the axis's reading, in metres or degrees, is multiplied by.
        factor: f64 = 1.0, in -1e9..=1e9;
    }
}

impl Term {
    /// The number of its axis on `joint`, which is the one that it names, or why it has none.
    pub fn axis_on(&self, joint: &Joint) -> Result<usize, String> {
        let (name, mut moving) = (&joint.name, joint.moving_axes());
        match (self.axis.map(|axis| axis as usize), moving.next(), moving.next()) {
            (Some(axis), ..) if joint.motion(axis) != Motion::Locked => Ok(axis),
            (Some(axis), ..) => Err(format!("`{}` of `{name}` is locked, so it cannot be coupled", AXIS_KEYS[axis])),
            (None, Some(only), None) => Ok(only),
            (None, None, _) => Err(format!("every axis of `{name}` is locked, so it cannot be coupled")),
            (None, ..) => {
                let keys: Vec<&str> = joint.moving_axes().map(|axis| AXIS_KEYS[axis]).collect();
                Err(format!("`{name}` can move in several ways, so the term needs an `axis`: {}", keys.join(", ")))
            }
        }
    }
}

record! {
    /// Holds the sum of its terms constant.
    pub struct Coupling {
        /// Unique in the scene. Whatever refers to it follows a change.
        name: String;
        /// Off, it stays in the scene and does nothing.
        enabled: bool = true;
        /// Two or more axes. The sum of their readings, each times its factor, is held.
        terms: Vec<Term>;
        /// What the sum is held at. Unset: what it is at the start.
        offset: Option<f64>;
        /// N|N·m: Above this effort on the first term's axis, it slips as a clutch does.
        max_force: f64 = f64::INFINITY, in UP_TO_INFINITY;
        /// m|°: The whole free play on the first term's axis. It starts in the middle.
        backlash: f64, in NOT_NEGATIVE;
    }
}

impl Coupling {
    pub fn has_joint(&self, name: &str) -> bool {
        self.terms.iter().any(|term| term.joint == name)
    }
}
