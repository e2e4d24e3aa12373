//! The present state, in the document's units.

use super::{Handle, Look, Sim};
use crate::physics::{self, BodyId};
use crate::scene::{self, BodyReading, Field, JointReading, Object, RopeReading, Value};

pub fn of_body(body: &physics::Body) -> BodyReading {
    BodyReading {
        position: body.pose().position,
        rotation: body.pose().rotation,
        velocity: body.velocity(),
        angular_velocity: body.spin().map(f64::to_degrees),
        mass: body.mass(),
        asleep: body.is_asleep(),
    }
}

impl Sim {
    /// A table of the named object's readings, if it has any.
    pub(crate) fn readings(&self, name: &str) -> Value {
        match (self.live.object(name), self.handles.get(name)) {
            (_, Some(&Handle::Body(id, _))) => of_body(self.world.body(id)).value(),
            (_, Some(&Handle::Joint(id))) => {
                let (joint, (position, angles)) = (self.world.joint(id), self.world.joint_coordinates(id));
                let (angles, load) = (angles.map(f64::to_degrees), joint.load());
                JointReading { position, angles, force: load.force, torque: load.torque, broken: joint.is_broken() }
                    .value()
            }
            (_, Some(&Handle::Rope(id))) => {
                let rope = self.world.rope(id);
                RopeReading { length: rope.length(), tension: rope.tension(), broken: rope.is_broken() }.value()
            }
            (Some(Object::Joint(_)), None) => JointReading::default().value(),
            (Some(Object::Rope(rope)), None) => {
                RopeReading { length: rope.length.unwrap_or(0.0), ..Default::default() }.value()
            }
            _ => self.controls.get(name).map_or(Value::Absent, |state| state.reading.value()),
        }
    }

    /// Digests the whole physical state.
    pub fn hash(&self) -> u64 {
        self.world.digest()
    }

    /// The enabled bodies, in the scene's order.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = (&scene::Body, BodyId, &[Look])> {
        self.live.objects.iter().filter_map(|(name, object)| match (&**object, self.handles.get(name)?) {
            (Object::Body(body), Handle::Body(id, looks)) if body.enabled => Some((&**body, *id, &**looks)),
            _ => None,
        })
    }

    /// The enabled ropes, in the scene's order.
    pub(crate) fn ropes(&self) -> impl Iterator<Item = &physics::Rope> {
        self.live.objects.keys().filter_map(|name| match self.handles.get(name)? {
            Handle::Rope(id) => Some(self.world.rope(*id)),
            _ => None,
        })
    }
}
