//! Turns the scene's records, which use names and degrees, into the physics core's definitions, with ids and radians.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::num::NonZeroU64;
use std::sync::Arc;

use glam::DVec3;

use crate::geometry::Aabb;
use crate::physics::{
    AppliedLoad, Axis, Belt, BodyDef, BodyId, BodyKind, CableDef, Collider, CouplingLaw, CouplingTerm, Drive, DriveLaw,
    Filter, Freedom, Guide, ImpactModel, JointDef, JointId, MassDef, Material, Model, PinBox, RopeDef, RopePoint,
    Settings, SlerpDrive, SoftDef, Spring, Stop, Surface, TriggerDef, Winch,
};
use crate::scene::{
    self, AxisDrive, Channel, DriveMode, Impacts, Motion, ResolvedCollision, Response, Scene, SoftModel, Space,
};

pub fn settings(world: &scene::WorldSettings) -> Settings {
    let impacts = match world.impacts {
        Impacts::Propagating => ImpactModel::Propagating,
        Impacts::Simultaneous => ImpactModel::Simultaneous,
        Impacts::Pairwise => ImpactModel::Pairwise,
    };
    Settings {
        gravity: world.gravity,
        step_time: world.rate.recip(),
        sleep: world.sleep,
        impacts,
        wind: world.wind,
        air_density: world.air_density,
    }
}

pub fn body(body: &scene::Body, colliders: Arc<[Collider]>, scene: &Scene) -> BodyDef {
    let scene::Body { friction, restitution, rolling_friction, spinning_friction, .. } = *body;
    let scene::Body { gravity_scale, force, torque, drag_area, .. } = *body;
    BodyDef {
        kind: match body.kind {
            scene::BodyKind::Dynamic => BodyKind::Dynamic,
            scene::BodyKind::Static => BodyKind::Static,
            scene::BodyKind::Kinematic => BodyKind::Kinematic,
        },
        enabled: body.enabled,
        colliders,
        mass: MassDef {
            density: body.density,
            total: body.mass,
            center: body.center_of_mass,
            principal: body.inertia.map(|moments| (moments, body.inertia_rotation)),
        },
        surface: Surface { friction, restitution, rolling_friction, spinning_friction },
        applied: Some(AppliedLoad { gravity_scale, force, torque, drag_area })
            .filter(|load| *load != AppliedLoad::NONE),
        linear_damping: body.linear_damping,
        angular_damping: body.angular_damping,
        filter: filter(&ResolvedCollision::of_body(body, &scene.objects)),
        soft: None,
    }
}

/// `current` is the definition that the body has now. It is reused if it is still right.
pub fn soft_body(
    soft: &scene::SoftBody,
    colliders: Arc<[Collider]>,
    scene: &Scene,
    current: Option<&Arc<SoftDef>>,
    body_id: impl Fn(Option<&str>) -> Option<BodyId>,
) -> BodyDef {
    let model = match soft.model {
        SoftModel::NeoHookean => Model::NeoHookean,
        SoftModel::Stvk => Model::StVenantKirchhoff,
        SoftModel::Corotated => Model::Corotated,
        SoftModel::MassSpring => Model::MassSpring,
    };
    let material =
        Material { model, young_modulus: soft.young_modulus, poisson_ratio: soft.poisson_ratio, damping: soft.damping };
    let pins = soft.pins.iter().filter_map(|pin| {
        Some(PinBox { region: Aabb { min: pin.min, max: pin.max }, carrier: body_id(pin.body.as_deref())? })
    });
    let is_right = |def: &&Arc<SoftDef>| {
        def.cell == soft.cell
            && def.material == material
            && def.pins.len() == pins.clone().count()
            && pins.clone().zip(&def.pins).all(|(new, old)| new == *old)
    };
    let def = current.filter(is_right).cloned();
    BodyDef {
        kind: BodyKind::Dynamic,
        enabled: soft.enabled,
        colliders,
        mass: MassDef { density: soft.density, ..MassDef::default() },
        surface: Surface { friction: soft.friction, ..Surface::default() },
        filter: filter(&ResolvedCollision::of_soft_body(soft, &scene.objects)),
        soft: def.or_else(|| Some(Arc::new(SoftDef { cell: soft.cell, material, pins: pins.collect() }))),
        applied: None,
        linear_damping: 0.0,
        angular_damping: 0.0,
    }
}

fn filter(collision: &ResolvedCollision) -> Filter {
    let mask = |responses: &[Response]| {
        let channels = Channel::ALL.iter().filter(|&&channel| responses.contains(&collision.response_to(channel)));
        channels.map(|channel| channel.bit()).sum()
    };
    Filter {
        physics: collision.has_physics(),
        query: collision.has_queries(),
        channel: collision.channel.bit(),
        blocks: mask(&[Response::Block]),
        notices: mask(&[Response::Block, Response::Overlap]),
        fires_triggers: !collision.ignore_trigger,
        // With 64 bits, two of a scene's names do not hash alike.
        group: collision.group.map(|name| NonZeroU64::MIN | BuildHasherDefault::<DefaultHasher>::new().hash_one(name)),
    }
}

pub fn trigger(trigger: &scene::Trigger, colliders: Arc<[Collider]>, carrier: BodyId, scene: &Scene) -> TriggerDef {
    TriggerDef {
        enabled: trigger.enabled,
        carrier,
        colliders,
        filter: filter(&ResolvedCollision::of_trigger(trigger, &scene.objects)),
    }
}

pub fn belt(belt: &scene::Conveyor) -> Belt {
    let centering =
        Guide { stiffness: belt.center_strength, damping: belt.center_damper, max_force: belt.center_max_force };
    let turning =
        Guide { stiffness: belt.rotation_strength, damping: belt.rotation_damper, max_force: belt.rotation_max_torque };
    Belt {
        speed: belt.speed,
        direction: belt.direction,
        in_world_axes: belt.space == Space::World,
        up: belt.up.normalize(),
        channels: belt
            .channels
            .as_ref()
            .map_or(u32::MAX, |channels| channels.iter().fold(0, |bits, channel| bits | channel.bit())),
        centering: belt.center_objects.then_some(centering),
        alignment: belt.align_rotation.then_some((turning, belt.rotation_step.to_radians())),
    }
}

pub fn joint(joint: &scene::Joint, body_id: impl Fn(Option<&str>) -> BodyId) -> JointDef {
    let (linear, swing, slerp) = (&joint.linear_limit, &joint.swing_limit, &joint.slerp_drive);
    let slerp_spring = Spring { stiffness: slerp.spring, damping: slerp.damper };
    let mut def = JointDef {
        anchor_b: joint.connected_anchor,
        basis: joint.basis().unwrap_or_default(),
        start_angles: joint.start_angles.map(f64::to_radians),
        ball: (linear.distance, stop(linear.spring, linear.damper, linear.bounciness)),
        cone: (joint.cone().map(f64::to_radians), stop(swing.spring, swing.damper, swing.bounciness)),
        slerp: slerp_spring.acts().then_some(SlerpDrive {
            spring: slerp_spring,
            target: slerp.target,
            max_torque: slerp.max_force,
        }),
        collide_connected: joint.collide_connected,
        break_force: joint.break_force,
        break_torque: joint.break_torque,
        ..JointDef::fixed([body_id(joint.body.as_deref()), body_id(joint.connected_body.as_deref())], joint.anchor)
    };
    def.axes = std::array::from_fn(|axis| {
        let (own, unit) = (joint.axes()[axis], unit_of_axis(axis));
        Axis { freedom: freedom(joint, &def, axis, unit), drive: drive(&own.drive, unit), friction: own.friction }
    });
    def
}

/// The metres or radians in one of the scene's units for a joint's axis.
pub fn unit_of_axis(axis: usize) -> f64 {
    if axis < 3 { 1.0 } else { 1_f64.to_radians() }
}

/// The terms and the law, scaled so that the first factor is 1. `None` if a term has no running joint, or no axis on it.
pub fn coupling(
    coupling: &scene::Coupling,
    scene: &Scene,
    joint_id: impl Fn(&str) -> Option<JointId> + Clone,
) -> Option<(impl Iterator<Item = CouplingTerm> + Clone, CouplingLaw)> {
    let terms = coupling.terms.iter().map(move |term| {
        let axis = term.axis_on(scene.joint(&term.joint)?).ok()?;
        Some(CouplingTerm { joint: joint_id(&term.joint)?, axis, factor: term.factor / unit_of_axis(axis) })
    });
    let first = terms.clone().reduce(|first, other| other.and(first))??;
    let law = CouplingLaw {
        offset: coupling.offset.map(|offset| offset / first.factor),
        max_force: coupling.max_force,
        backlash: coupling.backlash * unit_of_axis(first.axis),
    };
    Some((terms.flatten().map(move |term| CouplingTerm { factor: term.factor / first.factor, ..term }), law))
}

fn stop(stiffness: f64, damping: f64, bounciness: f64) -> Stop {
    Stop { spring: Spring { stiffness, damping }, bounciness }
}

/// How one axis may move. `unit` converts its values to m or rad.
///
/// A shared limit becomes a plain range if only one axis uses it or it has no width. A hard range of zero is a lock.
fn freedom(joint: &scene::Joint, def: &JointDef, axis: usize, unit: f64) -> Freedom {
    let shares = |axis: &usize| joint.motion(*axis) == Motion::Limited && joint.axes()[*axis].limit.is_none();
    let (group, has_width, shared_stop) = match axis {
        ..3 => (0..3, def.ball.0 > 0.0 || def.ball.1.spring.acts(), def.ball.1),
        3 => (3..4, false, Stop::default()),
        _ => (4..6, def.cone.0.iter().all(|&angle| angle > 0.0), def.cone.1),
    };
    let own_stop = joint.axes()[axis].limit.as_ref().map(|limit| stop(limit.spring, limit.damper, limit.bounciness));
    let ((low, high), stop) = (joint.range(axis), own_stop.unwrap_or(shared_stop));
    match joint.motion(axis) {
        Motion::Free => Freedom::Free,
        Motion::Locked => Freedom::Locked,
        Motion::Limited if shares(&axis) && has_width && group.filter(shares).count() > 1 => Freedom::Shared,
        Motion::Limited if low == 0.0 && high == 0.0 && !stop.spring.acts() => Freedom::Locked,
        Motion::Limited => Freedom::Limited { low: low * unit, high: high * unit, stop },
    }
}

/// `None` for a drive that can exert no force.
fn drive(drive: &AxisDrive, unit: f64) -> Option<Drive> {
    let spring = Spring { stiffness: drive.spring, damping: drive.damper };
    let law = match drive.mode {
        DriveMode::Servo => DriveLaw::Servo { max_speed: drive.max_speed * unit },
        _ if !spring.acts() => return None,
        mode => DriveLaw::Spring {
            spring,
            target_velocity: drive.target_velocity * unit,
            per_mass: mode == DriveMode::Acceleration,
        },
    };
    (drive.max_force > 0.0).then_some(Drive { law, target: drive.target * unit, max_force: drive.max_force })
}

/// It shares the `known_route`, if that is still the rope's.
pub fn rope(
    rope: &scene::Rope,
    scene: &Scene,
    known_route: Option<Arc<[DVec3]>>,
    body_id: impl Fn(Option<&str>) -> BodyId,
) -> RopeDef<impl Iterator<Item = RopePoint>> {
    let winch = &rope.winch;
    RopeDef {
        path: rope.path().map(move |(body, anchor)| RopePoint { body: body_id(body), anchor }),
        stiffness: rope.stiffness,
        damping: rope.damping,
        winch: Winch {
            speed: winch.speed,
            max_force: winch.max_force,
            min_length: winch.min_length,
            max_length: winch.max_length,
        },
        break_force: rope.break_force,
        cable: rope.has_body().then(|| CableDef {
            radius: rope.radius,
            mass_per_length: rope.mass_per_length,
            friction: rope.friction,
            filter: filter(&ResolvedCollision::of_rope(rope, &scene.objects)),
            route: (!rope.route.is_empty())
                .then(|| known_route.filter(|known| **known == rope.route).unwrap_or_else(|| rope.route[..].into())),
        }),
    }
}
