//! The present state, in the document's units.

use glam::DVec3;

use super::{Handle, Look, Sim};
use crate::geometry::{Aabb, Pose};
use crate::physics::{self, AxisGauge, BodyId};
use crate::scene::{
    self, BodyReading, ConveyorReading, Field, JointReading, Kind, Object, RopeReading, SoftReading, Start, Tally,
    Value,
};

/// In N and N·m.
pub struct LinkLoad<'a> {
    pub name: &'a str,
    pub force: f64,
    /// `None` for a rope.
    pub torque: Option<f64>,
    /// The force and the torque that break it.
    pub strength: [f64; 2],
    pub is_broken: bool,
}

impl LinkLoad<'_> {
    /// The share of its strength that is in use; `None` if it cannot break.
    pub fn share(&self) -> Option<f64> {
        let shares = [self.force, self.torque.unwrap_or(0.0)].into_iter().zip(self.strength);
        shares
            .filter(|(_, strength)| strength.is_finite())
            .map(|(load, strength)| load / strength.max(f64::MIN_POSITIVE))
            .reduce(f64::max)
    }
}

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

    /// What each enabled joint and rope carries.
    pub(crate) fn loads(&self) -> impl Iterator<Item = LinkLoad<'_>> {
        self.live.objects.of_kinds(&Kind::LINKS).filter_map(|link| self.load_of(link.name()))
    }

    pub(crate) fn load_of<'a>(&self, name: &'a str) -> Option<LinkLoad<'a>> {
        Some(match *self.handles.get(name)? {
            Handle::Joint(id) => {
                let joint = self.world.joint(id);
                let (load, def) = (joint.load(), joint.def());
                let strength = [def.break_force, def.break_torque];
                LinkLoad {
                    name,
                    force: load.force.length(),
                    torque: Some(load.torque.length()),
                    strength,
                    is_broken: joint.is_broken(),
                }
            }
            Handle::Rope(id) => {
                let rope = self.world.rope(id);
                let strength = [rope.def().break_force, f64::INFINITY];
                LinkLoad { name, force: rope.tension(), torque: None, strength, is_broken: rope.is_broken() }
            }
            _ => return None,
        })
    }

    /// Digests the whole physical state.
    pub fn hash(&self) -> u64 {
        self.world.digest()
    }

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
