//! The present state, in the document's units.

use super::{Handle, Look, Sim};
use crate::physics::{self, BodyId};
use crate::scene::{self, BodyReading, ConveyorReading, Field, JointReading, Object, RopeReading, Tally, Value};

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
            (_, Some(&Handle::Body(id))) => of_body(self.world.body(id)).value(),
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
            (_, Some(&Handle::Trigger(id))) => Tally { count: self.world.trigger(id).visitors() as f64 }.value(),
            (Some(Object::Spawner(_)), _) => Tally { count: self.spawning.count(name) as f64 }.value(),
            (Some(Object::Conveyor(_)), _) => ConveyorReading { travel: self.belts[name].travel }.value(),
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
            (Object::Body(body), Handle::Body(id)) if body.enabled => Some((&**body, *id, &*self.looks[name])),
            _ => None,
        })
    }

    /// The enabled triggers that ride on nothing disabled.
    pub(crate) fn triggers(&self) -> impl Iterator<Item = (&scene::Trigger, &physics::Trigger, &[Look])> {
        let all = self.triggers.keys().filter_map(|name| match (self.live.object(name)?, self.handles.get(name)?) {
            (Object::Trigger(trigger), Handle::Trigger(id)) => {
                Some((trigger, self.world.trigger(*id), &*self.looks[name]))
            }
            _ => None,
        });
        all.filter(|(trigger, running, _)| trigger.enabled && self.world.body(running.def().carrier).def().enabled)
    }

    pub(crate) fn find_joint(&self, name: &str) -> Option<physics::JointId> {
        if let Handle::Joint(id) = self.handles.get(name)? { Some(*id) } else { None }
    }

    /// A body's or a trigger's shapes.
    pub(crate) fn looks(&self, name: &str) -> &[Look] {
        self.looks.get(name).map_or(&[], |looks| looks)
    }

    /// The enabled ropes, in the scene's order.
    pub(crate) fn ropes(&self) -> impl Iterator<Item = &physics::Rope> {
        self.live.objects.keys().filter_map(|name| match self.handles.get(name)? {
            Handle::Rope(id) => Some(self.world.rope(*id)),
            _ => None,
        })
    }
}
