//! Bodies and their shapes.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::Value;
use super::collision::Collision;
use super::error::Faults;
use super::field::{Bounds, COORDINATE, EXTENT, Field, SHARE, SPEED};
use crate::geometry::{self, Hull, Pose};

words! {
    pub enum BodyKind {
        Dynamic = "dynamic",
        Static = "static",
        Kinematic = "kinematic",
    }
}

record! {
    pub struct Body {
        name: String;
        enabled: bool = true;
        kind: BodyKind;
        position: DVec3, in COORDINATE;
        rotation: DQuat;
        /// m/s, of the centre of mass.
        velocity: DVec3, in SPEED;
        /// °/s
        angular_velocity: DVec3, in SPEED;
        /// kg/m³
        density: f64 = 1000.0, in 1e-3..=1e9;
        /// kg. Wins over `density`.
        mass: Option<f64>, in 1e-9..=1e12;
        friction: f64 = 0.6, in 0.0..=100.0;
        restitution: f64, in SHARE;
        /// 1/s
        linear_damping: f64, in 0.0..=1e6;
        /// 1/s
        angular_damping: f64, in 0.0..=1e6;
        shapes: Vec<Shape>;
        collision: Collision;
        /// Once wholly outside this box, it goes back to its start.
        respawn: Option<Region>;
        trail: Option<Trail>;
        /// For the shapes that give none.
        color: Option<Color>;
        /// For the shapes that give none.
        finish: Option<Finish>;
        /// Text shown above it in the window.
        label: String;
    }
}

record! {
    /// A box along the world's axes.
    pub struct Region {
        min: DVec3 = DVec3::splat(*COORDINATE.start()), in COORDINATE;
        max: DVec3 = DVec3::splat(*COORDINATE.end()), in COORDINATE;
    }
}

record! {
    /// Dots where the body's centre of mass has been.
    pub struct Trail {
        seconds: f64 = 3.0, in 0.0..=60.0;
        /// Whether the exact free flight from its start is drawn too, for as long.
        parabola: bool;
    }
}

words! {
    pub enum ShapeType {
        Box = "box",
        Sphere = "sphere",
        Capsule = "capsule",
        Cylinder = "cylinder",
        Hull = "hull",
    }
}

words! {
    pub enum Finish {
        Matte = "matte",
        Gloss = "gloss",
        Metal = "metal",
        /// Lines a metre apart, for floors.
        Grid = "grid",
        /// Diagonal warning stripes.
        Stripes = "stripes",
        /// Boards in a frame.
        Planks = "planks",
        /// A tyre's tread, for cylinders.
        Tread = "tread",
        /// Gives its own light.
        Lamp = "lamp",
    }
}

record! {
    pub struct Shape {
        r#type: Option<ShapeType>;
        position: DVec3, in COORDINATE;
        rotation: DQuat;
        /// Full edge lengths.
        size: Option<DVec3>, in EXTENT;
        radius: Option<f64>, in EXTENT;
        length: Option<f64>, in 0.0..=*EXTENT.end();
        points: Option<Vec<DVec3>>, in -*EXTENT.end()..=*EXTENT.end();
        /// `false` for a shape that is only drawn: it has no mass and touches nothing.
        solid: bool = true;
        /// `false` for a solid shape that others are drawn in place of.
        visible: bool = true;
        color: Option<Color>;
        finish: Option<Finish>;
    }
}

impl Shape {
    pub fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation)
    }

    /// `None` when a key that its type needs is missing, or its points enclose nothing.
    pub fn geometry(&self) -> Option<geometry::Shape> {
        let half_length = self.length.map(|length| length / 2.0);
        Some(match self.r#type? {
            ShapeType::Box => geometry::Shape::Box { half_size: self.size? / 2.0 },
            ShapeType::Sphere => geometry::Shape::Sphere { radius: self.radius? },
            ShapeType::Capsule => geometry::Shape::Capsule { radius: self.radius?, half_length: half_length? },
            ShapeType::Cylinder => geometry::Shape::Cylinder { radius: self.radius?, half_length: half_length? },
            ShapeType::Hull => geometry::Shape::Hull(Arc::new(Hull::new(self.points.as_ref()?)?)),
        })
    }
}

/// sRGB, written `"#rrggbb"`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Color(pub [u8; 3]);

impl Field for Color {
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
