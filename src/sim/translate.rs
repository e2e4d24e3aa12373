//! From the document's words and degrees to the physics core's definitions and radians.

use std::sync::Arc;

use crate::geometry::{Aabb, Pose, Shape};
use crate::physics::{
    Axis, Belt, BodyDef, BodyId, BodyKind, Collider, Drive, DriveLaw, Filter, Freedom, Guide, ImpactModel, JointDef,
    Mass, Material, Model, PinBox, RopeDef, RopePoint, Settings, SlerpDrive, SoftDef, Spring, Stop, TriggerDef, Winch,
};
use crate::scene::{self, AxisDrive, Color, DriveMode, Finish, Impacts, Motion, Scene, SoftModel, Space};

const _: () = assert!(scene::MAX_ENTRIES <= crate::physics::MAX_COLLIDERS);

/// A shape as it is drawn.
#[derive(PartialEq)]
pub struct Look {
    pub shape: Shape,
    /// In the body's frame.
    pub pose: Pose,
    /// sRGB; `None` leaves the choice to the app.
    pub color: Option<[u8; 3]>,
    pub finish: Option<Finish>,
    pub visible: bool,
    pub solid: bool,
}

impl Look {
    /// Around all of `looks`, with their owner at `pose`.
    pub fn bounds_of(looks: &[Self], pose: Pose) -> Option<Aabb> {
        Aabb::enclosing(looks.iter().map(|look| look.shape.bounds(&(pose * look.pose))))
    }
}

pub fn settings(world: &scene::WorldSettings) -> Settings {
    let impacts = match world.impacts {
        Impacts::Propagating => ImpactModel::Propagating,
        Impacts::Simultaneous => ImpactModel::Simultaneous,
        Impacts::Pairwise => ImpactModel::Pairwise,
    };
    Settings { gravity: world.gravity, step_time: world.rate.recip(), sleep: world.sleep, impacts }
}

pub fn looks(shapes: &[scene::Shape], color: Option<Color>, finish: Option<Finish>) -> Arc<[Look]> {
    let looks = shapes.iter().filter_map(|shape| {
        let (color, finish) = (shape.color.or(color).map(|color| color.0), shape.finish.or(finish));
        Some(Look {
            shape: shape.geometry()?,
            pose: shape.pose(),
            color,
            finish,
            visible: shape.visible,
            solid: shape.solid,
        })
    });
    looks.collect()
}

pub fn body(body: &scene::Body, looks: &[Look], scene: &Scene) -> BodyDef {
    BodyDef {
        kind: match body.kind {
            scene::BodyKind::Dynamic => BodyKind::Dynamic,
            scene::BodyKind::Static => BodyKind::Static,
            scene::BodyKind::Kinematic => BodyKind::Kinematic,
        },
        enabled: body.enabled,
        colliders: colliders(looks, Pose::IDENTITY),
        mass: body.mass.map_or(Mass::Density(body.density), Mass::Total),
        friction: body.friction,
        restitution: body.restitution,
        linear_damping: body.linear_damping,
        angular_damping: body.angular_damping,
        filter: filter(&scene.filter_of(body)),
        soft: None,
    }
}

pub fn soft_body(
    soft: &scene::SoftBody,
    looks: &[Look],
    scene: &Scene,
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
    BodyDef {
        kind: BodyKind::Dynamic,
        enabled: soft.enabled,
        colliders: colliders(looks, Pose::IDENTITY),
        mass: Mass::Density(soft.density),
        friction: soft.friction,
        filter: filter(&scene.filter_of_soft(soft)),
        soft: Some(Arc::new(SoftDef { cell: soft.cell, material, pins: pins.collect() })),
        ..BodyDef::default()
    }
}

fn colliders(looks: &[Look], pose: Pose) -> Arc<[Collider]> {
    let solid = looks.iter().filter(|look| look.solid);
    solid.map(|look| Collider { shape: look.shape.clone(), pose: pose * look.pose }).collect()
}

fn filter(filter: &scene::Filter) -> Filter {
    let scene::Filter { physics, query, channel, blocks, notices, ignore_trigger } = *filter;
    Filter { physics, query, channel, blocks, notices, fires_triggers: !ignore_trigger }
}

pub fn trigger(trigger: &scene::Trigger, looks: &[Look], carrier: BodyId, scene: &Scene) -> TriggerDef {
    let colliders = colliders(looks, trigger.pose());
    TriggerDef { enabled: trigger.enabled, carrier, colliders, filter: filter(&scene.filter_of_trigger(trigger)) }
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
        let unit = if axis < 3 { 1.0 } else { 1_f64.to_radians() };
        Axis { freedom: freedom(joint, &def, axis, unit), drive: drive(&joint.axes()[axis].drive, unit) }
    });
    def
}

fn stop(stiffness: f64, damping: f64, bounciness: f64) -> Stop {
    Stop { spring: Spring { stiffness, damping }, bounciness }
}

/// A shared limit with only one axis, or with no width, is a plain range on each; a hard range of nothing is a lock.
fn freedom(joint: &scene::Joint, def: &JointDef, axis: usize, unit: f64) -> Freedom {
    let shares = |axis: &usize| joint.motion(*axis) == Motion::Limited && joint.axes()[*axis].limit.is_none();
    let (fellows, has_width, shared_stop) = match axis {
        ..3 => (0..3, def.ball.0 > 0.0 || def.ball.1.spring.acts(), def.ball.1),
        3 => (3..4, false, Stop::default()),
        _ => (4..6, def.cone.0.iter().all(|&angle| angle > 0.0), def.cone.1),
    };
    let own_stop = joint.axes()[axis].limit.as_ref().map(|limit| stop(limit.spring, limit.damper, limit.bounciness));
    let ((low, high), stop) = (joint.range(axis), own_stop.unwrap_or(shared_stop));
    match joint.motion(axis) {
        Motion::Free => Freedom::Free,
        Motion::Locked => Freedom::Locked,
        Motion::Limited if shares(&axis) && has_width && fellows.filter(shares).count() > 1 => Freedom::Shared,
        Motion::Limited if low == 0.0 && high == 0.0 && !stop.spring.acts() => Freedom::Locked,
        Motion::Limited => Freedom::Limited { low: low * unit, high: high * unit, stop },
    }
}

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

pub fn rope(rope: &scene::Rope, body_id: impl Fn(Option<&str>) -> BodyId) -> RopeDef {
    let winch = &rope.winch;
    RopeDef {
        path: rope.path().map(|(body, anchor)| RopePoint { body: body_id(body), anchor }).collect(),
        stiffness: rope.stiffness,
        damping: rope.damping,
        winch: Winch {
            speed: winch.speed,
            max_force: winch.max_force,
            min_length: winch.min_length,
            max_length: winch.max_length,
        },
        break_force: rope.break_force,
    }
}
