//! Derrick's own figures, on one thread: `cargo bench --no-default-features --bench step [machines|sites|small|ropes|soft|sleepers|growth|endurance]`.

mod common;
#[path = "common/random_driver.rs"]
mod random_driver;
#[path = "common/small.rs"]
mod small;

use common::scenes::workload::{Workload, square};
use common::scenes::{ON_TERRAIN, TIMED, by_name, jointed};
use common::{scene_of, time};
use derrick::{Scene, Sim};
use glam::DVec3;

const RUNS: usize = 3;
/// The parts of a run in which two sizes of a scene take turns.
const SPANS: usize = 10;

fn parse(text: &str) -> Scene {
    Scene::parse(text).expect("the scene is valid")
}

/// The best of several runs, each of which starts after `skipped` steps.
fn best(scene: &Scene, skipped: usize, steps: usize) -> f64 {
    let mut start = Sim::new(scene);
    (0..skipped).for_each(|_| start.step());
    (0..RUNS).map(|_| time(&mut start.clone(), steps)).fold(f64::INFINITY, f64::min)
}

fn report(what: &str, milliseconds: f64) {
    println!("{what:<44}{milliseconds:9.3} ms a step, {:.1} times real time", 1e3 / 60.0 / milliseconds);
}

/// The yard, with the outriggers going down and then every motion of the crane under way.
fn working_yard() -> String {
    let cue =
        |(at, control, value): (f64, &str, f64)| format!("[[cue]]\nat = {at}\nset = '{control}.value'\nto = {value}\n");
    let cues = [
        (0.0, "outriggers", 1.0),
        (9.0, "luff", 0.6),
        (10.0, "slew", 1.0),
        (10.0, "telescope", 0.5),
        (12.0, "hoist", -0.3),
    ];
    format!("include = ['yard']\n{}", cues.map(cue).concat())
}

fn machines() {
    report("the yard, with the crane working", best(&parse(&working_yard()), 600, 600));
    for links in [100, 1000] {
        let chain = jointed::chains(1, links, DVec3::new(0.17, -1.0, 0.0).normalize(), 1000.0);
        report(&format!("a tonne on a chain of {links} links"), best(&scene_of(&chain), 0, 300));
    }
}

/// Each scene with jobs, while its controls are held in turn: each at a value, for some steps.
fn sites() {
    type Work = &'static [(&'static str, f64, usize)];
    let crane: Work = &[("outriggers", 1.0, 540), ("luff", 1.0, 480), ("slew", 1.0, 360), ("hoist", -1.0, 420)];
    let forklift: Work = &[("throttle", 1.0, 240), ("lift", 1.0, 240), ("steer", 1.0, 60), ("throttle", -1.0, 240)];
    let tower: Work = &[("traverse", 1.0, 360), ("slew", 1.0, 600), ("hoist", -1.0, 600)];
    #[rustfmt::skip]
    let digging: Work = &[
        ("crowd", -1.0, 156), ("curl", -1.0, 126), ("lift", -1.0, 126), ("crowd", 1.0, 132), ("curl", 1.0, 198),
        ("lift", 1.0, 126), ("slew", 1.0, 228), ("curl", -1.0, 192),
    ];
    let scenes = [
        ("slung-lift", crane),
        ("tandem-lift", crane),
        ("warehouse", forklift),
        ("building-site", tower),
        ("gravel-pit", digging),
    ];
    for (name, work) in scenes {
        let mut sim = Sim::new(&Scene::open(name).expect("it is built in"));
        let (mut total, mut worst) = (0.0, 0.0_f64);
        for &(control, value, steps) in work {
            let path = format!("{control}.value");
            sim.set(&path, value).expect("the control exists");
            let milliseconds = time(&mut sim, steps);
            sim.set(&path, 0.0).expect("the control exists");
            (total, worst) = (total + milliseconds * steps as f64, worst.max(milliseconds));
        }
        report(name, total / work.iter().map(|stroke| stroke.2).sum::<usize>() as f64);
        report("  in its slowest motion", worst);
    }
}

fn small_scenes() {
    let run = |what: &str, text: String, steps: usize| {
        report(what, best(&parse(&format!("world.sleep = false\n{text}")), 0, steps));
    };
    run("a cloth of 20 by 20 beads on a ball", small::cloth(20), 180);
    run("a chain of 100 links, dropped end first", small::dropped_chain(100), 180);
    run("a dozer on 72 hinged shoes", small::tracked_dozer(0), 240);
    run("  and in 1,000 stones", small::tracked_dozer(1000), 240);
    run("eight soft cubes in a pile", small::soft_pile(8), 120);
    for count in [100, 1000] {
        run(&format!("a rope over {count} pulleys"), small::pulleys(count), 120);
    }
    for count in [30, 100] {
        run(&format!("a rope through {count} beads"), small::beads(count), 20);
    }
}

fn ropes() {
    let run = |what: &str, text: String| report(what, best(&parse(&format!("world.sleep = false\n{text}")), 0, 120));
    for length in [50, 500] {
        run(&format!("{length} m of slack rope on the ground"), small::slack_rope(length, 0.0));
        run("  and dragged in at 2 m/s", small::slack_rope(length, 2.0));
    }
    run("three and a half turns that hold 5 t", small::capstan(5e3));
    run("  and that slip under 15 t", small::capstan(15e3));
    run("the scene `rigging`", "include = ['rigging']".into());
}

fn terrain() {
    report("quarry, with sleeping off", best(&parse("include = ['quarry']\nworld.sleep = false"), 0, 300));
    for (name, workload) in ON_TERRAIN.into_iter().filter_map(|name| Some((name, by_name(name, 1)?))) {
        report(name, best(&common::scene_of(&workload), 0, workload.steps));
    }
}

fn soft() {
    report("elasticity, with sleeping off", best(&parse("include = ['elasticity']\nworld.sleep = false"), 0, 300));
    for side in [2_u32, 4, 6, 8, 12, 16] {
        let text = format!(
            "[[body]]\nname = 'ground'\nkind = 'static'\nposition = [0, -1, 0]\nshapes = [{{ type = 'box', size = [9, 1, 9] }}]
            [[soft_body]]\nname = 'jelly'\nshape = {{ type = 'box', size = [1, 1, 1] }}\ncell = {}",
            1.0 / f64::from(side)
        );
        report(
            &format!("a jelly of {} elements, settling", side.pow(3)),
            time(&mut Sim::new(&parse(&text)), 120 / side as usize),
        );
    }
}

fn sleepers() {
    let cube = |(index, at): (usize, DVec3)| {
        format!(
            "[[body]]\nname = 'c{index}'\nposition = {}\nshapes = [{{ type = 'box', size = [1, 1, 1] }}]\n",
            at + DVec3::X * 280.0
        )
    };
    let cubes: String = square(200, 2.0, 0.5).enumerate().map(cube).collect();
    let [alone, among] = [String::new(), cubes].map(|more| best(&parse(&(working_yard() + &more)), 600, 600));
    println!("40,000 sleeping bodies add {:.3} ms to a step of the yard", among - alone);
}

fn growth() {
    println!(
        "| Scene | Bodies | µs a body | kB a body | With the document | At its peak | Allocations in the last step |"
    );
    println!("|---|---|---|---|---|---|---|");
    for name in TIMED {
        let workloads = [1, 10].map(|scale| by_name(name, scale).expect("the scene exists"));
        let runs = run_in_turn(&workloads);
        for (workload, measured) in workloads.iter().zip(runs) {
            let Measured { milliseconds, document, running, peak, allocations } = measured;
            let count = workload.parts.len() as f64;
            let [alone, whole, peak] =
                [running, running + document, peak + document].map(|bytes| bytes as f64 / count / 1e3);
            let each = milliseconds * 1e3 / count;
            println!("| {name} | {count} | {each:.2} | {alone:.2} | {whole:.2} | {peak:.2} | {allocations} |");
        }
    }
}

#[derive(Default)]
struct Measured {
    /// For a step.
    milliseconds: f64,
    /// Bytes: what the document holds, and what the running scene holds at the end and at most.
    document: i64,
    running: i64,
    peak: i64,
    /// In the last step.
    allocations: u64,
}

impl Measured {
    fn count(&mut self, work: impl FnOnce()) {
        let counted = allocation_counter::measure(work);
        self.peak = self.peak.max(self.running + counted.bytes_max as i64);
        self.running += counted.bytes_current;
    }
}

/// A span of one and then a span of the other, so that both meet the same noise.
fn run_in_turn(workloads: &[Workload; 2]) -> [Measured; 2] {
    let mut runs = workloads.each_ref().map(|workload| {
        let (mut measured, mut scene, mut sim) = (Measured::default(), None, None);
        measured.document = allocation_counter::measure(|| scene = Some(scene_of(workload))).bytes_current;
        measured.count(|| sim = scene.as_ref().map(Sim::new));
        (measured, sim.expect("it was made"), workload.steps / SPANS)
    });
    for _ in 0..SPANS {
        for (measured, sim, steps) in &mut runs {
            let mut milliseconds = 0.0;
            measured.count(|| milliseconds = time(sim, *steps));
            measured.milliseconds += milliseconds / SPANS as f64;
        }
    }
    runs.map(|(measured, mut sim, _)| Measured {
        allocations: allocation_counter::measure(|| sim.step()).count_total,
        ..measured
    })
}

/// An hour in the yard, with a control moved at random each second.
fn endurance() {
    let (mut random, mut sim, mut held) = (fastrand::Rng::with_seed(1), Sim::new(&parse("include = ['yard']")), 0);
    for minutes in (10..=60).step_by(10) {
        let (mut widest, mut milliseconds) = (0.0_f64, 0.0);
        let counted = allocation_counter::measure(|| {
            for _ in 0..600 {
                random_driver::move_a_control(&mut sim, &mut random);
                milliseconds += time(&mut sim, 60) / 600.0;
                widest = widest.max(random_driver::widest_gap(&sim));
            }
        });
        held += counted.bytes_current;
        println!(
            "after {minutes} minutes: {} kB more held, widest joint gap {:.3} mm, {milliseconds:.2} ms a step",
            held / 1000,
            widest * 1e3
        );
    }
}

fn main() {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let parts: [(&str, fn()); 9] = [
        ("machines", machines),
        ("sites", sites),
        ("small", small_scenes),
        ("ropes", ropes),
        ("terrain", terrain),
        ("soft", soft),
        ("sleepers", sleepers),
        ("growth", growth),
        ("endurance", endurance),
    ];
    for (_, part) in parts.into_iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|word| word == name)) {
        common::on_threads(1, part);
    }
}
