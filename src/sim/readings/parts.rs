//! Objects of the scene with their parts in the physics core, for drawing and inspecting them.

use crate::physics::{self, BodyId};
use crate::scene::{self, Kind, Object};
use crate::sim::{Handle, Look, Sim};

impl Sim {
    /// The enabled soft bodies.
    pub(crate) fn soft_bodies(&self) -> impl Iterator<Item = (&scene::SoftBody, BodyId, &physics::Soft)> {
        self.world.soft_bodies().iter().filter_map(|&id| match self.live.object(self.name_of(id))? {
            Object::SoftBody(soft) if soft.enabled => Some((&**soft, id, self.world.body(id).soft()?)),
            _ => None,
        })
    }

    /// The enabled triggers that ride on nothing disabled.
    pub(crate) fn triggers(&self) -> impl Iterator<Item = (&scene::Trigger, &physics::Trigger, &[Look])> {
        let all = self.triggers.keys().filter_map(|name| match (self.live.object(name)?, self.handles.get(name)?) {
            (Object::Trigger(trigger), Handle::Trigger(id)) => {
                Some((trigger, self.world.trigger(*id), self.looks(name)))
            }
            _ => None,
        });
        all.filter(|(trigger, running, _)| trigger.enabled && self.world.body(running.def().carrier).def().enabled)
    }

    pub(crate) fn find_joint(&self, name: &str) -> Option<physics::JointId> {
        if let Handle::Joint(id) = self.handles.get(name)? { Some(*id) } else { None }
    }

    /// The enabled ropes, in the scene's order.
    pub(crate) fn ropes(&self) -> impl Iterator<Item = (&str, &physics::Rope)> {
        self.live.objects.of_kinds(&[Kind::Rope]).map(Object::name).filter_map(|name| match self.handles.get(name)? {
            Handle::Rope(id) => Some((name, self.world.rope(*id))),
            _ => None,
        })
    }
}
