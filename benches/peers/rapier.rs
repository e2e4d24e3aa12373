//! Runs one of the benchmarks' scenes in Rapier, at its default settings: `rapier-peer SCENE THREADS [multibody]`.
//!
//! It prints the milliseconds a step, and then a line for each part: its position, rotation, velocity and spin.

#[expect(dead_code, reason = "the list of timed scenes is the benchmark's")]
#[path = "../common/scenes/mod.rs"]
mod scenes;

use std::time::Instant;

use rapier3d::parry::utils::Array2;
use rapier3d::prelude::*;
use scenes::workload::{
    Kind, Part, Pin, Solid, TERRAIN_CELLS, TERRAIN_WIDTH, Travel, Workload, stone_corners, terrain_height,
};

fn vector(given: glam::DVec3) -> Vector {
    Vector::from_array(given.as_vec3().to_array())
}

fn pose(position: glam::DVec3, rotation: glam::DQuat) -> Pose {
    Pose::from_parts(vector(position), Rotation::from_array(rotation.as_quat().to_array()))
}

fn with_travel(
    mut joint: GenericJointBuilder,
    axis: JointAxis,
    Travel { limits, motor }: Travel,
) -> GenericJointBuilder {
    if let Some(limits) = limits {
        joint = joint.limits(axis, limits.map(|limit| limit as f32));
    }
    let Some(motor) = motor else { return joint };
    joint
        .motor_model(axis, MotorModel::ForceBased)
        .set_motor(axis, motor.target as f32, motor.speed as f32, motor.spring as f32, motor.damper as f32)
        .motor_max_force(axis, motor.most as f32)
}

fn joint_of(workload: &Workload, &Pin { ends, at, axes, kind }: &Pin) -> GenericJoint {
    let (locking, hinged) = (GenericJointBuilder::new, JointAxesMask::LOCKED_REVOLUTE_AXES);
    let (twist, swing) = (30_f32.to_radians(), 40_f32.to_radians());
    let joint = match kind {
        Kind::Ball => locking(JointAxesMask::LOCKED_SPHERICAL_AXES),
        Kind::Fixed => locking(JointAxesMask::LOCKED_FIXED_AXES),
        Kind::Socket => locking(JointAxesMask::LOCKED_SPHERICAL_AXES)
            .limits(JointAxis::AngX, [-twist, twist])
            .coupled_axes(JointAxesMask::ANG_Y | JointAxesMask::ANG_Z)
            .limits(JointAxis::AngY, [0.0, swing]),
        Kind::Hinge(travel) => with_travel(locking(hinged), JointAxis::AngX, travel),
        Kind::Axle(travel, spring) => with_travel(
            with_travel(locking(hinged - JointAxesMask::LIN_Y), JointAxis::AngX, travel),
            JointAxis::LinY,
            spring,
        ),
    };
    let [a, b] = ends.map(|end| pose(workload.parts[end].local(at), workload.parts[end].rotation.conjugate() * axes));
    joint.local_frame1(a).local_frame2(b).contacts_enabled(false).build()
}

fn add(world: &mut PhysicsWorld, part: &Part) -> RigidBodyHandle {
    let body = if part.is_static { RigidBodyBuilder::fixed() } else { RigidBodyBuilder::dynamic() };
    let collider = match part.solid {
        Solid::Box(size) => ColliderBuilder::cuboid(size.x as f32 / 2.0, size.y as f32 / 2.0, size.z as f32 / 2.0),
        Solid::Sphere(radius) => ColliderBuilder::ball(radius as f32),
        Solid::Capsule(radius, length) => ColliderBuilder::capsule_y(length as f32 / 2.0, radius as f32),
        Solid::Cylinder(radius, length) => ColliderBuilder::cylinder(length as f32 / 2.0, radius as f32),
        Solid::Terrain => {
            let side = TERRAIN_CELLS + 1;
            let heights = (0..side * side).map(|index| terrain_height(index / side, index % side) as f32).collect();
            let scale = Vector::new(TERRAIN_WIDTH as f32, 1.0, TERRAIN_WIDTH as f32);
            ColliderBuilder::heightfield(Array2::new(side, side, heights), scale)
        }
        Solid::Stone(radius, seed) => {
            ColliderBuilder::convex_hull(&stone_corners(radius, seed).map(vector)).expect("it has volume")
        }
    };
    let collider = collider.friction(part.friction as f32).restitution(part.restitution as f32).density(1000.0);
    let collider = if let Some(mass) = part.mass { collider.mass(mass as f32) } else { collider };
    let body = body.pose(pose(part.position, part.rotation)).linvel(vector(part.velocity)).can_sleep(false);
    // What collides with nothing gets no collider, so that it costs Rapier's broad phase nothing either.
    if part.collides {
        world.insert(body, collider).0
    } else {
        world.insert_body(body.additional_mass_properties(collider.build().mass_properties()))
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let (workload, threads) =
        (scenes::by_name(&arguments[1], 1).expect("the scene exists"), arguments[2].parse().expect("a count"));
    let mut world = PhysicsWorld::new();
    let handles: Vec<RigidBodyHandle> = workload.parts.iter().map(|part| add(&mut world, part)).collect();
    for pin in &workload.pins {
        let [a, b] = pin.ends.map(|end| handles[end]);
        if arguments.get(3).is_some_and(|word| word == "multibody") {
            // A multibody's joint has the parent first.
            let joint = joint_of(&workload, &Pin { ends: [pin.ends[1], pin.ends[0]], ..*pin });
            world.insert_multibody_joint(b, a, joint).expect("the joints form a tree");
        } else {
            world.insert_impulse_joint(a, b, joint_of(&workload, pin));
        }
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started");
    let started = Instant::now();
    pool.install(|| (0..workload.steps).for_each(|_| world.step()));
    println!("{}", started.elapsed().as_secs_f64() * 1e3 / workload.steps as f64);
    for body in handles.iter().map(|&handle| &world.bodies[handle]) {
        let parts = [
            &body.translation().to_array()[..],
            &body.rotation().to_array(),
            &body.linvel().to_array(),
            &body.angvel().to_array(),
        ];
        println!("{}", parts.concat().iter().map(f32::to_string).collect::<Vec<_>>().join(" "));
    }
}
