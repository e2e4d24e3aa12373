//! What a crane's sensors see.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3Swizzles};

use super::chart::{Chart, Machine, Weight};
use crate::physics::{BodyId, JointId};
use crate::scene::{Crane, CraneReading};
use crate::sim::{Handle, Sim};

/// Seconds over which the load cell is smoothed.
const SMOOTHING: f64 = 0.08;
/// kg: the chart's ceiling for a winch that never slips.
const NO_CAPACITY: f64 = 1e9;

#[derive(Clone, Default)]
pub struct Survey {
    pub reading: CraneReading,
    pub chart: Chart,
    /// Where the falls leave the boom.
    pub tip: DVec3,
    /// The hook, and then what it holds.
    pub hanging: Vec<BodyId>,
    /// Each jack's foot, in the carrier's frame.
    pub feet: Vec<DVec3>,
}

impl Sim {
    /// `None` if a part is missing. The load cell read `last_load` (kg) `elapsed` seconds ago.
    pub(super) fn survey(&self, crane: &Crane, last_load: Option<f64>, elapsed: f64) -> Option<Survey> {
        let world = &self.world;
        let [carrier, turret, boom, hook] =
            [&crane.body, &crane.turret, crane.sections.first()?, &crane.hook].map(|name| self.find_body(name));
        let (carrier, turret, boom, hook) = (carrier?, turret?, boom?, hook?);
        let Handle::Rope(rope) = *self.handles.get(&crane.rope)? else { return None };
        let (rope, gravity) = (world.rope(rope), world.settings().gravity.length().max(1e-6));
        let (falls, tip) = self.falls(rope.def(), hook)?;

        let weigh = |ids: &[BodyId], from: DVec3| {
            ids.iter()
                .fold(Weight::default(), |sum, &id| sum.with(world.body(id).mass(), world.body(id).center() - from))
        };
        let (axis, pivot) = (world.body(turret).pose().position, world.body(boom).pose().position);
        let sections: Vec<BodyId> = crane.sections.iter().filter_map(|name| self.find_body(name)).collect();
        let mut rest = Vec::from_iter(world.jointed_to(carrier));
        rest.retain(|id| *id != turret && !sections.contains(id));
        let machine = Machine {
            carrier: weigh(&rest, axis),
            turret: weigh(&[turret], axis),
            boom: weigh(&sections, axis),
            pivot: pivot - axis,
            tip: tip - axis,
        };

        let jacks: Vec<JointId> =
            crane.jacks.iter().map(|name| self.find_joint(name)).collect::<Option<_>>().unwrap_or_default();
        let feet: Vec<BodyId> = jacks.iter().map(|&jack| world.joint(jack).def().bodies[1]).collect();
        let mut jack_forces = crane.blank_reading().jack_forces;
        for ((force, &jack), &foot) in jack_forces.iter_mut().zip(&jacks).zip(&feet) {
            *force = (world.body(foot).mass() * gravity - world.joint(jack).load().force.y).max(0.0);
        }
        let weight = (machine.carrier.mass + machine.turret.mass + machine.boom.mass) * gravity;
        let on_outriggers = jack_forces.iter().sum::<f64>() > weight / 2.0;
        let supports = if on_outriggers {
            feet.clone()
        } else {
            crane.wheels.iter().filter_map(|name| self.find_body(name)).collect()
        };
        let places: Vec<DVec3> = supports.iter().map(|&id| world.body(id).center() - axis).collect();
        let chart = Chart::new(
            &machine,
            &places,
            crane.rating,
            (rope.def().winch.max_force * falls / gravity).min(NO_CAPACITY),
        );

        let (sensed, radius) = (rope.tension() * falls / gravity, machine.tip.xz().length());
        let load = last_load.map_or(sensed, |last| last - (sensed - last) * (-elapsed / SMOOTHING).exp_m1());
        let (rated_load, hanging, frame) =
            (chart.rated_load(radius, 0.0), world.jointed_to(hook), world.body(carrier).pose());
        let hanging: Vec<BodyId> = hanging.into_iter().chain(world.soft_bodies_held_by(hook)).collect();
        let (drop, along) = (weigh(&hanging, tip).center(), world.body(boom).pose().rotation * DVec3::Z);
        let floor = supports.iter().filter_map(|&id| self.lowest_point(id)).reduce(f64::min);
        let reading = CraneReading {
            load,
            rated_load,
            utilisation: load / rated_load.max(1.0),
            radius,
            boom_angle: along.y.clamp(-1.0, 1.0).asin().to_degrees(),
            boom_length: (tip - pivot).dot(along),
            hook_height: self.lowest_point(hook)? - floor.unwrap_or(0.0),
            sway: drop.xz().length().atan2(-drop.y).to_degrees(),
            period: TAU * (drop.length() / gravity).sqrt(),
            tilt: (frame.rotation * DVec3::Y).angle_between(DVec3::Y).to_degrees(),
            jack_forces,
            on_outriggers,
            warns: load >= crane.warning * rated_load,
            blocks: false,
        };
        let feet = feet.iter().map(|&foot| frame.local_point(world.body(foot).center())).collect();
        Some(Survey { reading, chart, tip, hanging, feet })
    }

    /// How many parts of the rope carry the hook, and the middle of their upper ends.
    fn falls(&self, rope: &crate::physics::RopeDef, hook: BodyId) -> Option<(f64, DVec3)> {
        let falls = rope.path.array_windows().filter(|[a, b]| (a.body == hook) != (b.body == hook));
        let tops = falls.map(|[a, b]| if a.body == hook { b } else { a });
        let (count, sum) = tops.fold((0.0, DVec3::ZERO), |(count, sum), top| {
            (count + 1.0, sum + self.world.body(top.body).pose().point(top.anchor))
        });
        (count > 0.0).then(|| (count, sum / count))
    }

    fn lowest_point(&self, id: BodyId) -> Option<f64> {
        let body = self.world.body(id);
        body.def()
            .colliders
            .iter()
            .map(|collider| collider.shape.bounds(&(body.pose() * collider.pose)).min.y)
            .reduce(f64::min)
    }
}
