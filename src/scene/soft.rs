//! Elastic solids.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::body::{Color, Shape};
use super::collision::Collision;
use super::error::Faults;
use super::field::{COORDINATE, EXTENT, SPEED};
use super::{Kind, Object, Scene};
use crate::geometry::{Aabb, Grid, Pose};

/// Of one soft body, and of all in a scene.
const MAX_ELEMENTS: f64 = 4096.0;
const MAX_TOTAL_ELEMENTS: f64 = 32_768.0;
const MAX_SOFT_BODIES: usize = 256;

words! {
    pub enum SoftModel {
        NeoHookean = "neo_hookean",
        Stvk = "stvk",
        Corotated = "corotated",
        MassSpring = "mass_spring",
    }
}

record! {
    /// Holds the points in a box of the soft body's own frame.
    pub struct Pin {
        /// m: The lowest corner.
        min: DVec3 = DVec3::splat(*COORDINATE.start()), in COORDINATE;
        /// m: The highest corner.
        max: DVec3 = DVec3::splat(*COORDINATE.end()), in COORDINATE;
        /// What they are held to. Unset: the world.
        body: Option<String>;
    }
}

record! {
    pub struct SoftBody {
        /// Unique in the scene. Whatever refers to it follows a change.
        name: String;
        /// Off, it stays in the scene and does nothing.
        enabled: bool = true;
        /// m: Where its origin starts.
        position: DVec3, in COORDINATE;
        /// °: How it starts, turned about Z, then X, then Y.
        rotation: DQuat;
        /// m/s: Of its centre of mass, at the start.
        velocity: DVec3, in SPEED;
        /// °/s: Its spin at the start.
        angular_velocity: DVec3, in SPEED;
        /// How stress follows from strain. The first recovers from being crushed, and the last is for comparison.
        model: SoftModel;
        /// kg/m³: Gives its mass.
        density: f64 = 1000.0, in 1e-3..=1e6;
        /// Pa: The stress that would double its length, if it stayed as stiff as it starts.
        young_modulus: f64 = 1e5, in 1.0..=1e12;
        /// How much it thins for each bit that it stretches. Near 0.5 it keeps its volume.
        poisson_ratio: f64 = 0.3, in 0.0..=0.499;
        /// s: Its viscosity over its stiffness. It resists the rate of strain, and never rigid motion.
        damping: f64 = 0.005, in 0.0..=1e3;
        /// Coulomb's coefficient. A pair takes the geometric mean.
        friction: f64 = 0.6, in 0.0..=100.0;
        /// m: The size of its elements. Unset: chosen from the shape.
        cell: Option<f64>, in EXTENT;
        /// What it is when unstrained.
        shape: Shape;
        /// The parts of it that are held.
        pins: Vec<Pin>;
        /// What it collides with, and which triggers and rays it answers.
        collision: Collision;
        /// Unset: one is picked by its name.
        color: Option<Color>;
        /// Text shown above it.
        label: String;
    }
}

impl SoftBody {
    /// Of its origin.
    pub fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation)
    }

    pub fn element_count(&self) -> f64 {
        self.shape.geometry().map_or(0.0, |shape| Grid::counts(&shape, self.cell).element_product())
    }
}

/// If the object is a soft body, it lets go of `body`.
pub(super) fn drop_pins_on(body: &str, object: &mut Arc<Object>) {
    let holds = |pin: &Pin| pin.body.as_deref() == Some(body);
    if matches!(&**object, Object::SoftBody(soft) if soft.pins.iter().any(holds))
        && let Object::SoftBody(soft) = Arc::make_mut(object)
    {
        soft.pins.retain(|pin| !holds(pin));
    }
}

impl Scene {
    /// Whether it is a soft body with pins, whose start is then no place that it comes to rest in.
    pub(crate) fn is_pinned(&self, name: &str) -> bool {
        matches!(self.object(name), Some(Object::SoftBody(soft)) if !soft.pins.is_empty())
    }

    pub(super) fn validate_soft_body(&self, soft: &SoftBody, faults: &mut Faults) {
        faults.under("shape", |faults| super::validate::validate_shape(&soft.shape, faults));
        self.validate_shapes_and_filter(&[], &soft.collision, faults);
        let Some(shape) = soft.shape.geometry() else { return };
        if !soft.shape.solid {
            faults.report_at("shape", "a soft body's `shape` must be solid");
        }
        let count = soft.element_count();
        let others = self.objects.of_kinds(&[Kind::SoftBody]).filter_map(|object| match object {
            Object::SoftBody(other) if other.name != soft.name => Some(other.element_count().min(MAX_ELEMENTS)),
            _ => None,
        });
        let others: Vec<f64> = others.take(MAX_SOFT_BODIES).collect();
        if count > MAX_ELEMENTS {
            faults.report_at(
                "cell",
                format!("this `cell` makes {count} elements, and a soft body may have {MAX_ELEMENTS}; make it larger"),
            );
        } else if others.len() == MAX_SOFT_BODIES {
            faults.report(format!("a scene may have at most {MAX_SOFT_BODIES} soft bodies"));
        } else if count + others.iter().sum::<f64>() > MAX_TOTAL_ELEMENTS {
            faults.report_at(
                "cell",
                format!("the soft bodies have over {MAX_TOTAL_ELEMENTS} elements together; make `cell` larger"),
            );
        }
        let bounds = shape.bounds(&soft.shape.pose()).grown(1e-6);
        for (index, pin) in soft.pins.iter().enumerate() {
            let check = |faults: &mut Faults| {
                self.validate_body_name("body", pin.body.as_deref(), faults);
                if !pin.min.cmple(pin.max).all() {
                    faults.report("each part of a pin's `min` must be at most that of its `max`");
                } else if !bounds.overlaps(&Aabb { min: pin.min, max: pin.max }) {
                    faults.report("this pin's box misses the shape; it is given in the soft body's own frame");
                }
            };
            faults.under("pins", |faults| faults.under(index, check));
        }
    }
}
