//! What a crane's sensors see.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3Swizzles};

use super::chart::{Chart, Machine, Weight};
use crate::physics::{Body, BodyId, JointId, RopeDef, RopeId, World};
use crate::scene::{Crane, CraneReading, Kind, Object, Scene};
use crate::sim::registry::Registry;

/// The time constant of the load cell's low-pass filter, in s.
const SMOOTHING: f64 = 0.08;
/// The chart's ceiling for a winch that never slips, in kg.
const NO_CAPACITY: f64 = 1e9;

#[derive(Clone, Default)]
pub struct CraneMeasurement {
    pub reading: CraneReading,
    pub chart: Chart,
    /// Where the rope's falls leave the boom, in the world.
    pub tip: DVec3,
    /// The hook, and then the bodies that it holds.
    pub hanging: Vec<BodyId>,
    /// Each jack's foot, in the carrier's frame.
    pub feet: Vec<DVec3>,
}

/// A crane's parts in the physics core. They are good until a joint is made or broken, or the scene is edited.
#[derive(Clone)]
pub struct Parts {
    carrier: BodyId,
    turret: BodyId,
    hook: BodyId,
    rope: RopeId,
    /// The boom's bodies. There is at least one.
    sections: Vec<BodyId>,
    /// The carrier and all that is jointed to it, except the turret and the boom.
    undercarriage: Vec<BodyId>,
    /// The hook and all that is jointed or slung to it.
    rigid_load: Vec<BodyId>,
    /// The ropes between those.
    slings: Vec<RopeId>,
    wheels: Vec<BodyId>,
    /// Empty unless every jack is there and enabled.
    jacks: Vec<JointId>,
    feet: Vec<BodyId>,
}

impl Parts {
    /// `None` if the carrier, the turret, the boom, the hook or the rope is missing.
    pub fn find(crane: &Crane, scene: &Scene, world: &World, registry: &Registry) -> Option<Self> {
        let [carrier, turret, boom, hook] =
            [&crane.body, &crane.turret, crane.sections.first()?, &crane.hook].map(|name| registry.body(name));
        let (carrier, turret, _, hook, rope) = (carrier?, turret?, boom?, hook?, registry.rope(&crane.rope)?);
        let bodies = |names: &[String]| names.iter().filter_map(|name| registry.body(name)).collect::<Vec<_>>();
        let (sections, wheels) = (bodies(&crane.sections), bodies(&crane.wheels));
        let undercarriage =
            world.jointed_to(carrier).into_iter().filter(|id| *id != turret && !sections.contains(id)).collect();
        let jacks: Vec<JointId> =
            crane.jacks.iter().map(|name| registry.joint(name)).collect::<Option<_>>().unwrap_or_default();
        let feet = jacks.iter().map(|&jack| world.joint(jack).def().bodies[1]).collect();
        // A line that ties the hook back to the crane is no sling.
        let load = Some(world.tied_to(hook, rope))
            .filter(|tied| !tied.contains(&carrier))
            .unwrap_or_else(|| world.jointed_to(hook));
        // A load that hangs from another crane too does not swing under this one's tip, as the hook does.
        let mut hooks = scene.objects.of_kinds(&[Kind::Crane]).filter_map(|object| match object {
            Object::Crane(other) => registry.body(&other.hook),
            _ => None,
        });
        let load =
            if hooks.any(|other| other != hook && load.contains(&other)) { [hook].into_iter().collect() } else { load };
        let slings = world.ropes().filter(|(_, own)| own.def().path.iter().all(|point| load.contains(&point.body)));
        let (slings, rigid_load) = (slings.map(|(id, _)| id).collect(), load.into_iter().collect());
        Some(Self { carrier, turret, hook, rope, sections, undercarriage, rigid_load, slings, wheels, jacks, feet })
    }

    /// The measurement `elapsed` seconds after `last`, whose memory it reuses. `None` if the hook is not in the rope.
    pub fn measure(
        &self,
        crane: &Crane,
        world: &World,
        last: Option<CraneMeasurement>,
        elapsed: f64,
    ) -> Option<CraneMeasurement> {
        let last_load = last.as_ref().map(|last| last.reading.load);
        let CraneMeasurement {
            reading: CraneReading { mut jack_forces, mut sling_tensions, mut sling_angles, .. },
            mut chart,
            mut hanging,
            mut feet,
            ..
        } = last.unwrap_or_default();
        let (rope, gravity) = (world.rope(self.rope), world.settings().gravity.length().max(1e-6));
        let (falls, tip) = falls(world, rope.def(), self.hook)?;
        let (frame, boom) = (world.body(self.carrier).pose(), world.body(self.sections[0]).pose());
        let (axis, pivot) = (world.body(self.turret).pose().position, boom.position);
        let machine = Machine {
            carrier: weigh(world, &self.undercarriage, axis),
            turret: weigh(world, &[self.turret], axis),
            boom: weigh(world, &self.sections, axis),
            pivot: pivot - axis,
            tip: tip - axis,
        };

        jack_forces.clear();
        jack_forces.resize(crane.jacks.len(), 0.0);
        for ((force, &jack), &foot) in jack_forces.iter_mut().zip(&self.jacks).zip(&self.feet) {
            *force = (world.body(foot).mass() * gravity - world.joint(jack).load().force.y).max(0.0);
        }
        let weight = (machine.carrier.mass + machine.turret.mass + machine.boom.mass) * gravity;
        let on_outriggers = jack_forces.iter().sum::<f64>() > weight / 2.0;
        let supports = if on_outriggers { &self.feet } else { &self.wheels };
        let capacity = (rope.def().winch.max_force * falls / gravity).min(NO_CAPACITY);
        chart.update(&machine, supports.iter().map(|&id| world.body(id).center() - axis), crane.rating, capacity);

        let (sensed, radius) = (rope.tension() * falls / gravity, machine.tip.xz().length());
        let load = last_load.map_or(sensed, |last| last - (sensed - last) * (-elapsed / SMOOTHING).exp_m1());
        let rated_load = chart.rated_load(radius, 0.0);
        hanging.clear();
        hanging.extend(self.rigid_load.iter().copied().chain(world.soft_bodies_held_by(self.hook)));
        let (drop, along) = (weigh(world, &hanging, tip).center(), boom.rotation * DVec3::Z);
        sling_tensions.clear();
        sling_angles.clear();
        for sling in self.slings.iter().map(|&id| world.rope(id)) {
            let [upper, lower] =
                [0, 1].map(|end| sling.def().path[end]).map(|end| world.body(end.body).pose().point(end.anchor));
            sling_tensions.push(sling.tension());
            sling_angles.push((upper - lower).xz().length().atan2((upper.y - lower.y).abs()).to_degrees());
        }
        let floor = supports.iter().filter_map(|&id| lowest_point(world.body(id))).reduce(f64::min);
        let reading = CraneReading {
            load,
            rated_load,
            utilisation: load / rated_load.max(1.0),
            radius,
            boom_angle: along.y.clamp(-1.0, 1.0).asin().to_degrees(),
            boom_length: (tip - pivot).dot(along),
            hook_height: lowest_point(world.body(self.hook))? - floor.unwrap_or(0.0),
            sway: drop.xz().length().atan2(-drop.y).to_degrees(),
            period: TAU * (drop.length() / gravity).sqrt(),
            tilt: (frame.rotation * DVec3::Y).angle_between(DVec3::Y).to_degrees(),
            jack_forces,
            sling_tensions,
            sling_angles,
            on_outriggers,
            warns: load >= crane.warning * rated_load,
            blocks: false,
        };
        feet.clear();
        feet.extend(self.feet.iter().map(|&foot| frame.local_point(world.body(foot).center())));
        Some(CraneMeasurement { reading, chart, tip, hanging, feet })
    }
}

/// The total mass of the bodies, and its first moment about the point `from`.
fn weigh(world: &World, bodies: &[BodyId], from: DVec3) -> Weight {
    bodies
        .iter()
        .map(|&id| world.body(id))
        .fold(Weight::default(), |sum, body| sum.with(body.mass(), body.center() - from))
}

/// The number of falls, which are the spans of the rope that carry the hook, and the middle of their upper ends.
fn falls(world: &World, rope: &RopeDef, hook: BodyId) -> Option<(f64, DVec3)> {
    let falls = rope.path.array_windows().filter(|[a, b]| (a.body == hook) != (b.body == hook));
    let tops = falls.map(|[a, b]| if a.body == hook { b } else { a });
    let (count, sum) = tops.fold((0.0, DVec3::ZERO), |(count, sum), top| {
        (count + 1.0, sum + world.body(top.body).pose().point(top.anchor))
    });
    (count > 0.0).then(|| (count, sum / count))
}

/// The least height of any of the body's shapes, in m.
fn lowest_point(body: &Body) -> Option<f64> {
    body.def()
        .colliders
        .iter()
        .map(|collider| collider.shape.bounds(&(body.pose() * collider.pose)).min.y)
        .reduce(f64::min)
}
