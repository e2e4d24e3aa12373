//! Derrick against Rapier, in speed and in accuracy: `cargo bench --no-default-features --bench peers`.
//!
//! Derrick is the plain release build. Rapier is built apart, with AVX2 and FMA, and each engine runs in its turn.

#[path = "../common/mod.rs"]
mod common;
mod quality;

use std::path::{Path, PathBuf};
use std::process::Command;

use common::scenes::{Workload, by_name};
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

fn in_rapier(peer: &Path, name: &str, threads: usize) -> (f64, Vec<State>) {
    let output = Command::new(peer).args([name, &threads.to_string()]).output().expect("the peer starts");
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

fn main() {
    let peer = build_peer();
    println!(
        "| Scene | Threads | Derrick, ms | Rapier, ms | Ratio | Quality | Derrick | Rapier |\n|---|---|---|---|---|---|---|---|"
    );
    for (name, threads) in ["pyramid", "pile", "chains"].into_iter().flat_map(|name| [(name, 1), (name, 2)]) {
        let workload = by_name(name).expect("the scene exists");
        let runs: Vec<_> =
            (0..RUNS).map(|_| [in_derrick(&workload, threads), in_rapier(&peer, name, threads)]).collect();
        let [ours, theirs] = [0, 1].map(|engine| runs.iter().map(|run| run[engine].0).fold(f64::INFINITY, f64::min));
        let [(measure, own), (_, other)] = runs[0].each_ref().map(|(_, end)| judge(name, &workload, end));
        println!(
            "| {name} | {threads} | {ours:.2} | {theirs:.2} | {:.2} | {measure} | {own} | {other} |",
            theirs / ours
        );
    }
    println!("\n| Case | Measure | Derrick | Rapier |\n|---|---|---|---|");
    for name in ["loaded chain", "heavy on light", "pendulum", "cradle"] {
        let workload = by_name(name).expect("the scene exists");
        let [(measure, own), (_, other)] =
            [in_derrick(&workload, 1), in_rapier(&peer, name, 1)].map(|(_, end)| judge(name, &workload, &end));
        println!("| {name} | {measure} | {own} | {other} |");
    }
}
