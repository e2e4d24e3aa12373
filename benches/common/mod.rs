//! Runs the benchmarks' scenes in Derrick.

pub mod scenes;

use std::fmt::Write;
use std::time::Instant;

use derrick::{Scene, Sim};
use glam::DVec3;
use scenes::workload::{
    Kind, Motor, Part, Pin, Solid, TERRAIN_CELLS, TERRAIN_WIDTH, Travel, Workload, stone_corners, terrain_height,
};

/// The keys of an `axis` that is not locked. `unit` converts its limits and its targets.
fn travel_keys(axis: &str, Travel { limits, motor }: Travel, unit: fn(f64) -> f64) -> String {
    let motion = limits.map_or("'free'".into(), |limits| {
        format!("'limited'\n{axis}.limit = {{ low = {}, high = {} }}", unit(limits[0]), unit(limits[1]))
    });
    let drive = motor.map(|Motor { spring, damper, target, speed, most }| {
        let targets = format!("target = {}, target_velocity = {}", unit(target), unit(speed));
        format!("{axis}.drive = {{ spring = {spring}, damper = {damper}, max_force = {most}, {targets} }}\n")
    });
    format!("{axis}.motion = {motion}\n{}", drive.unwrap_or_default())
}

/// The parts are `p0`, `p1` and so on.
fn text_of(workload: &Workload) -> String {
    let mut text = String::new();
    for (index, part) in workload.parts.iter().enumerate() {
        let Part { position, rotation, velocity, friction, restitution, .. } = part;
        let shape = match part.solid {
            Solid::Box(size) => format!("type = 'box', size = {size}"),
            Solid::Sphere(radius) => format!("type = 'sphere', radius = {radius}"),
            Solid::Capsule(radius, length) => format!("type = 'capsule', radius = {radius}, length = {length}"),
            Solid::Cylinder(radius, length) => format!("type = 'cylinder', radius = {radius}, length = {length}"),
            Solid::Terrain => {
                let row =
                    |row: usize| (0..=TERRAIN_CELLS).map(|column| terrain_height(column, row)).collect::<Vec<_>>();
                let rows: Vec<_> = (0..=TERRAIN_CELLS).map(row).collect();
                format!("type = 'heightfield', size = [{TERRAIN_WIDTH}, {TERRAIN_WIDTH}], heights = {rows:?}")
            }
            Solid::Stone(radius, seed) => {
                format!(
                    "type = 'hull', points = [{}]",
                    stone_corners(radius, seed).map(|corner| corner.to_string()).join(", ")
                )
            }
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
    for (index, &Pin { ends: [a, b], at, axes, kind }) in workload.pins.iter().enumerate() {
        let turning = |travel: Travel| travel_keys("angular_x", travel, f64::to_degrees);
        let (preset, keys) = match kind {
            Kind::Ball => ("ball", String::new()),
            Kind::Fixed => ("fixed", String::new()),
            Kind::Socket => ("character", String::new()),
            Kind::Hinge(travel) => ("hinge", turning(travel)),
            Kind::Axle(travel, spring) => ("hinge", turning(travel) + &travel_keys("y", spring, f64::from)),
        };
        let first = &workload.parts[a];
        let (anchor, [x, y]) =
            (first.local(at), [DVec3::X, DVec3::Y].map(|axis| first.rotation.conjugate() * axes * axis));
        _ = writeln!(text, "[[joint]]\nname = 'j{index}'\ntype = '{preset}'\nbody = 'p{a}'\nconnected_body = 'p{b}'");
        _ = writeln!(text, "anchor = {anchor}\naxis = {x}\nsecondary_axis = {y}\n{keys}");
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
