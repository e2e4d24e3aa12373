//! Runs one of the benchmarks' scenes in Rapier, at its default settings: `rapier-peer SCENE THREADS`.
//!
//! It prints the milliseconds a step, and then a line for each part: its position, rotation, velocity and spin.

#[path = "../common/scenes.rs"]
mod scenes;

use std::time::Instant;

use rapier3d::prelude::*;
use scenes::{Part, Pin, Solid};

fn vector(given: glam::DVec3) -> Vector {
    Vector::from_array(given.as_vec3().to_array())
}

fn add(world: &mut PhysicsWorld, part: &Part) -> RigidBodyHandle {
    let pose = Pose::from_parts(vector(part.position), Rotation::from_array(part.rotation.as_quat().to_array()));
    let body = if part.is_static { RigidBodyBuilder::fixed() } else { RigidBodyBuilder::dynamic() };
    let collider = match part.solid {
        Solid::Box(size) => ColliderBuilder::cuboid(size.x as f32 / 2.0, size.y as f32 / 2.0, size.z as f32 / 2.0),
        Solid::Sphere(radius) => ColliderBuilder::ball(radius as f32),
        Solid::Capsule(radius, length) => ColliderBuilder::capsule_y(length as f32 / 2.0, radius as f32),
    };
    let collider = collider.friction(part.friction as f32).restitution(part.restitution as f32).density(1000.0);
    let collider = if let Some(mass) = part.mass { collider.mass(mass as f32) } else { collider };
    let body = body.pose(pose).linvel(vector(part.velocity)).can_sleep(false);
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
        (scenes::by_name(&arguments[1]).expect("the scene exists"), arguments[2].parse().expect("a count"));
    let mut world = PhysicsWorld::new();
    let handles: Vec<RigidBodyHandle> = workload.parts.iter().map(|part| add(&mut world, part)).collect();
    for &Pin(ends, at) in &workload.pins {
        let [a, b] =
            ends.map(|end| vector(workload.parts[end].rotation.conjugate() * (at - workload.parts[end].position)));
        world.insert_impulse_joint(
            handles[ends[0]],
            handles[ends[1]],
            SphericalJointBuilder::new().local_anchor1(a).local_anchor2(b),
        );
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
