//! Rigid bodies.

use glam::{DQuat, DVec3};

use super::collision::Collision;
use super::shape::{Finish, Shape};
use crate::geometry::Pose;
use crate::scene::error::Faults;
use crate::scene::reflect::{Bounds, COORDINATE, Field, Form, SHARE, SPEED, Value};

pub(super) const DENSITY: Bounds = 1e-3..=1e9;
pub(super) const FRICTION: Bounds = 0.0..=100.0;

words! {
    pub enum BodyKind {
        Dynamic = "dynamic",
        Static = "static",
        Kinematic = "kinematic",
    }
}

record! {
    pub struct Body {
        /// Unique in the scene. Whatever refers to it follows a change.
        name: String;
        /// Off, it stays in the scene and does nothing.
        enabled: bool = true;
        /// Dynamic bodies are moved by forces, kinematic ones keep their own velocity, and static ones stand still.
        kind: BodyKind;
        /// m: Where its origin starts.
        position: DVec3, in COORDINATE;
        /// °: How it starts, turned about Z, then X, then Y.
        rotation: DQuat;
        /// m/s: Of its centre of mass, at the start.
        velocity: DVec3, in SPEED;
        /// °/s: Its spin at the start.
        angular_velocity: DVec3, in SPEED;
        /// kg/m³: Gives its mass, unless that is set.
        density: f64 = 1000.0, in DENSITY;
        /// kg: Shared among its solid shapes by density times volume. Unset: from the density.
        mass: Option<f64>, in 1e-9..=1e12;
        /// m: In its own frame. Unset: that of its shapes.
        center_of_mass: Option<DVec3>, in COORDINATE;
        /// kg·m²: The principal moments about its centre of mass. Unset: those of its shapes about theirs.
        inertia: Option<DVec3>, in 0.0..=1e20;
        /// °: How the axes of those moments are turned in its own frame.
        inertia_rotation: DQuat;
        /// Coulomb's coefficient. A pair takes the geometric mean.
        friction: f64 = 0.6, in FRICTION;
        /// Parting speed over closing speed. A pair takes the larger.
        restitution: f64, in SHARE;
        /// m: The most torque against rolling, over the normal force. A pair takes the larger.
        rolling_friction: f64, in FRICTION;
        /// m: The most torque against spinning on the spot, over the normal force. A pair takes the larger.
        spinning_friction: f64, in FRICTION;
        /// What it is made of.
        shapes: Vec<Shape>;
        /// 1/s: How fast its velocity dies away.
        linear_damping: f64, in 0.0..=1e6;
        /// 1/s: How fast its spin dies away.
        angular_damping: f64, in 0.0..=1e6;
        /// A factor on the gravity that it feels. Below zero, it rises.
        gravity_scale: f64 = 1.0, in -1e3..=1e3;
        /// N: A steady push at its centre of mass, in the world's axes.
        force: DVec3;
        /// N·m: A steady twist, in the world's axes.
        torque: DVec3;
        /// m²: Its drag coefficient times its area. Above zero, it feels the air and the wind.
        drag_area: f64, in 0.0..=1e6;
        /// What it collides with, and which triggers and rays it answers.
        collision: Collision;
        /// Once wholly outside this box, it goes back to its start.
        respawn: Option<Region>;
        /// Dots where its centre of mass has been.
        trail: Option<Trail>;
        /// For the shapes that give none.
        color: Option<Color>;
        /// For the shapes that give none.
        finish: Option<Finish>;
        /// Text shown above it.
        label: String;
    }
}

impl Body {
    /// Its values for [`MATERIAL_KEYS`](super::MATERIAL_KEYS).
    pub fn material(&self) -> [f64; 5] {
        [self.density, self.friction, self.restitution, self.rolling_friction, self.spinning_friction]
    }

    /// The starting pose of its origin.
    pub fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation)
    }
}

record! {
    /// A box along the world's axes.
    pub struct Region {
        /// m: The lowest corner.
        min: DVec3 = DVec3::splat(*COORDINATE.start()), in COORDINATE;
        /// m: The highest corner.
        max: DVec3 = DVec3::splat(*COORDINATE.end()), in COORDINATE;
    }
}

record! {
    /// Dots where the body's centre of mass has been.
    pub struct Trail {
        /// s: How long each dot stays.
        seconds: f64 = 3.0, in 0.0..=60.0;
        /// Also draws the exact free flight from its start.
        parabola: bool;
    }
}

/// sRGB, written `"#rrggbb"`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Color(pub [u8; 3]);

impl Field for Color {
    fn form(&self) -> Form {
        Form::Color(self.0)
    }

    fn value(&self) -> Value {
        let [red, green, blue] = self.0;
        Value::Text(format!("#{red:02x}{green:02x}{blue:02x}"))
    }

    fn assign(&mut self, value: &Value, _: &Bounds, faults: &mut Faults) {
        let digits = if let Value::Text(text) = value { text.strip_prefix('#') } else { None };
        let digits = digits.filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        match digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(u32::to_be_bytes) {
            Some([_, red, green, blue]) => self.0 = [red, green, blue],
            None => faults.expected("a colour such as \"#e0a020\"", value),
        }
    }
}
