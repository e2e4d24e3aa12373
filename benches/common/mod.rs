//! Runs the benchmarks' scenes in Derrick.

pub mod scenes;

use std::fmt::Write;
use std::time::Instant;

use derrick::{Scene, Sim};
use scenes::{Part, Pin, Solid, Workload};

/// The parts are `p0`, `p1` and so on.
fn text_of(workload: &Workload) -> String {
    let mut text = String::new();
    for (index, part) in workload.parts.iter().enumerate() {
        let Part { position, rotation, velocity, friction, restitution, .. } = part;
        let shape = match part.solid {
            Solid::Box(size) => format!("type = 'box', size = {size}"),
            Solid::Sphere(radius) => format!("type = 'sphere', radius = {radius}"),
            Solid::Capsule(radius, length) => format!("type = 'capsule', radius = {radius}, length = {length}"),
        };
        _ = writeln!(
            text,
            "[[body]]\nname = 'p{index}'\nshapes = [{{ {shape} }}]\nposition = {position}\nrotation = {rotation}"
        );
        _ = writeln!(text, "velocity = {velocity}\nfriction = {friction}\nrestitution = {restitution}");
        text.extend(part.mass.map(|mass| format!("mass = {mass}\n")));
        text.extend(part.is_static.then_some("kind = 'static'\n"));
        text.extend((!part.collides).then_some("collision.enabled = 'none'\n"));
    }
    for (index, &Pin([a, b], at)) in workload.pins.iter().enumerate() {
        let anchor = workload.parts[a].rotation.conjugate() * (at - workload.parts[a].position);
        _ = writeln!(
            text,
            "[[joint]]\nname = 'j{index}'\ntype = 'ball'\nbody = 'p{a}'\nconnected_body = 'p{b}'\nanchor = {anchor}"
        );
    }
    text
}

/// With sleeping off.
pub fn scene_of(workload: &Workload) -> Scene {
    Scene::parse(&format!("world.sleep = false\n{}", text_of(workload))).expect("the scene is valid")
}

pub fn on_threads<T: Send>(count: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().expect("threads can be started").install(work)
}

/// In milliseconds a step.
pub fn time(sim: &mut Sim, steps: usize) -> f64 {
    let started = Instant::now();
    (0..steps).for_each(|_| sim.step());
    started.elapsed().as_secs_f64() * 1e3 / steps as f64
}
