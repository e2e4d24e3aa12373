//! The present state, in the document's units.

mod loads;
mod parts;

use glam::DVec3;

use super::{Handle, Sim};
use crate::geometry::{Aabb, Pose};
use crate::physics::{self, AxisGauge};
use crate::scene::{
    self, BodyReading, ConveyorReading, Field, JointReading, Object, RopeReading, SoftReading, Start, Tally, Value,
};
pub use loads::LinkLoad;

/// The start that would put a body where it is now, moving as it does.
pub fn state_of(body: &physics::Body) -> Start {
    Start { pose: body.pose(), velocity: body.velocity(), angular_velocity: body.spin().map(f64::to_degrees) }
}

fn of_body(body: &physics::Body) -> BodyReading {
    let Start { pose: Pose { position, rotation }, velocity, angular_velocity } = state_of(body);
    BodyReading { position, rotation, velocity, angular_velocity, mass: body.mass(), asleep: body.is_asleep() }
}

fn of_soft(soft: &physics::Soft) -> SoftReading {
    let Aabb { min, max } = soft.bounds();
    SoftReading { min, max, volume: soft.volume(), strain_energy: soft.strain_energy() }
}

impl Sim {
    /// A table of the named object's readings, if it has any.
    pub(crate) fn readings(&self, name: &str) -> Value {
        match (self.live.object(name), self.handles.get(name)) {
            (_, Some(&Handle::Body(id))) => {
                let body = self.world.body(id);
                match body.soft() {
                    Some(soft) => Value::joined([of_soft(soft).value(), of_body(body).value()]),
                    None => of_body(body).value(),
                }
            }
            (_, Some(&Handle::Joint(id))) => {
                let (joint, gauges) = (self.world.joint(id), self.world.gauges(id));
                let parts = |part: fn(&AxisGauge) -> f64| {
                    [0, 3].map(|first| DVec3::from([0, 1, 2].map(|axis| part(&gauges[first + axis]))))
                };
                let ([position, angles], [velocity, spin]) = (parts(|gauge| gauge.value), parts(|gauge| gauge.speed));
                let ([drive_force, drive_torque], load) = (parts(|gauge| gauge.effort), joint.load());
                JointReading {
                    position,
                    angles: angles.map(f64::to_degrees),
                    force: load.force,
                    torque: load.torque,
                    broken: joint.is_broken(),
                    velocity,
                    angular_velocity: spin.map(f64::to_degrees),
                    drive_force,
                    drive_torque,
                }
                .value()
            }
            (_, Some(&Handle::Rope(id))) => {
                let rope = self.world.rope(id);
                RopeReading { length: rope.length(), tension: rope.tension(), broken: rope.is_broken() }.value()
            }
            (_, Some(&Handle::Trigger(id))) => Tally { count: self.world.trigger(id).visitors() as f64 }.value(),
            (Some(Object::Spawner(_)), _) => Tally { count: self.spawning.count(name) as f64 }.value(),
            (Some(Object::Conveyor(_)), _) => ConveyorReading { travel: self.belts[name].travel }.value(),
            (Some(Object::Crane(crane)), _) => match self.cranes.get(name).and_then(|state| state.survey.as_ref()) {
                Some(survey) => survey.reading.value(),
                None => crane.blank_reading().value(),
            },
            (Some(Object::Joint(_)), None) => JointReading::default().value(),
            (Some(Object::Rope(rope)), None) => {
                RopeReading { length: rope.length.unwrap_or(0.0), ..Default::default() }.value()
            }
            (None, _) if name == scene::WORLD => {
                let physics::Totals { kinetic, potential, elastic, momentum, angular_momentum } = self.world.totals();
                let energy = kinetic + potential + elastic;
                scene::WorldReading {
                    kinetic_energy: kinetic,
                    potential_energy: potential,
                    elastic_energy: elastic,
                    energy,
                    momentum,
                    angular_momentum,
                }
                .value()
            }
            _ => self.controls.get(name).map_or(Value::Absent, |state| state.reading.value()),
        }
    }

    /// `None` if the path leads to no number.
    pub(crate) fn number_at(&self, path: &str) -> Option<f64> {
        self.get(path).ok()?.number()
    }

    pub(crate) fn is_true_at(&self, path: &str) -> bool {
        matches!(self.get(path), Ok(Value::Bool(true)))
    }

    /// Digests the whole physical state.
    pub fn hash(&self) -> u64 {
        self.world.digest()
    }
}
