//! Derrick against Rapier, in speed and in accuracy: `cargo bench --no-default-features --bench peers [SCENE...]`.
//!
//! Derrick is the plain release build. Rapier is built apart, with AVX2 and FMA, and each engine runs in its turn.

#[path = "../common/mod.rs"]
mod common;
mod quality;

use std::path::{Path, PathBuf};
use std::process::Command;

use common::scenes::workload::Workload;
use common::scenes::{ON_TERRAIN, TIMED, by_name};
use derrick::Sim;
use glam::{DQuat, DVec3};
use quality::{State, judge};

const RUNS: usize = 3;

/// `RAPIER_PEER` names one that is built already.
fn build_peer() -> PathBuf {
    std::env::var_os("RAPIER_PEER").map(PathBuf::from).unwrap_or_else(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rapier");
        let flags = if cfg!(target_arch = "x86_64") { "-C target-feature=+avx2,+fma" } else { "" };
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(
                "build --release --locked --no-default-features --features rapier --bin rapier-peer --target-dir"
                    .split(' '),
            )
            .arg(&folder);
        assert!(cargo.env("RUSTFLAGS", flags).status().is_ok_and(|status| status.success()), "Rapier did not build");
        folder.join("release/rapier-peer")
    })
}

/// `joints` is `impulse`, which is Rapier's usual kind, or `multibody`.
fn in_rapier(peer: &Path, name: &str, threads: usize, joints: &str) -> (f64, Vec<State>) {
    let output = Command::new(peer).args([name, &threads.to_string(), joints]).output().expect("the peer starts");
    let numbers: Vec<f64> = String::from_utf8_lossy(&output.stdout)
        .split_whitespace()
        .map(|word| word.parse().expect("a number"))
        .collect();
    let state = |parts: &[f64]| State {
        position: DVec3::from_slice(parts),
        rotation: DQuat::from_slice(&parts[3..]),
        velocity: DVec3::from_slice(&parts[7..]),
        spin: DVec3::from_slice(&parts[10..]),
    };
    (numbers[0], numbers[1..].chunks(13).map(state).collect())
}

fn in_derrick(workload: &Workload, threads: usize) -> (f64, Vec<State>) {
    let mut sim = Sim::new(&common::scene_of(workload));
    let time = common::on_threads(threads, || common::time(&mut sim, workload.steps));
    let state = |index: usize| {
        let read = |key: &str| sim.get(&format!("p{index}.{key}")).expect("the part exists");
        let [position, velocity, spin] =
            ["position", "velocity", "angular_velocity"].map(|key| DVec3::from(read(key).numbers().expect("a vector")));
        State {
            position,
            rotation: DQuat::from_array(read("rotation").numbers().expect("a quaternion")),
            velocity,
            spin: spin.map(f64::to_radians),
        }
    };
    (time, (0..workload.parts.len()).map(state).collect())
}

/// Prints a scene's row, and returns Rapier's time over Derrick's on one thread and on two.
fn compare_speed(peer: &Path, name: &str) -> [f64; 2] {
    let (workload, mut ends) = (by_name(name, 1).expect("the scene exists"), None);
    print!("| {name} | {} ", workload.parts.iter().filter(|part| !part.is_static).count());
    let ratios = [1, 2].map(|threads| {
        let runs: Vec<_> =
            (0..RUNS).map(|_| [in_derrick(&workload, threads), in_rapier(peer, name, threads, "impulse")]).collect();
        let [ours, theirs] = [0, 1].map(|engine| runs.iter().map(|run| run[engine].0).fold(f64::INFINITY, f64::min));
        print!("| {ours:.2}, {theirs:.2} | {:.2} ", theirs / ours);
        ends = runs.into_iter().next();
        theirs / ours
    });
    let [(measure, own), (_, other)] = ends.expect("it has run").map(|(_, end)| judge(name, &workload, &end));
    println!("| {measure} | {own} | {other} |");
    ratios
}

fn main() {
    let peer = build_peer();
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_chosen = |name: &&str| chosen.is_empty() || chosen.iter().any(|word| word == name);
    println!("| Scene | Bodies | One thread, ms | Ratio | Two threads, ms | Ratio | Quality | Derrick | Rapier |");
    println!("|---|---|---|---|---|---|---|---|---|");
    let ratios: Vec<f64> = TIMED.into_iter().filter(is_chosen).flat_map(|name| compare_speed(&peer, name)).collect();
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len().max(1) as f64).exp();
    ON_TERRAIN.into_iter().filter(is_chosen).for_each(|name| _ = compare_speed(&peer, name));
    println!("\nThe geometric mean of the ratios, without those on a terrain, is {mean:.2}.");

    println!("\n| Case | Measure | Derrick | Rapier | Rapier's multibody joints |\n|---|---|---|---|---|");
    for name in ["loaded chain", "heavy on light", "pendulum", "cradle"].into_iter().filter(is_chosen) {
        let workload = by_name(name, 1).expect("the scene exists");
        let (measure, own) = judge(name, &workload, &in_derrick(&workload, 1).1);
        let other = |joints: &str| judge(name, &workload, &in_rapier(&peer, name, 1, joints).1).1;
        let multibody = if workload.pins.is_empty() { String::new() } else { other("multibody") };
        println!("| {name} | {measure} | {own} | {} | {multibody} |", other("impulse"));
    }
}
