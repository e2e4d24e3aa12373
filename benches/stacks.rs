//! The time of each kind of stack while it is awake, on one thread: `cargo bench --no-default-features --bench stacks`.

#[allow(dead_code, reason = "the tests also judge the scenes")]
#[path = "../tests/simulation/stacks/scenes.rs"]
mod scenes;
#[allow(dead_code, reason = "the tests also judge the scenes")]
#[path = "../tests/simulation/support.rs"]
mod support;

use std::time::Instant;

use scenes::*;
use support::*;

const SECONDS: f64 = 4.0;

fn main() {
    let stacks = [
        ("60 sheets of plywood", sheets(60, dvec3(1.2, 0.018, 2.4))),
        ("52 playing cards", sheets(52, dvec3(0.06, 0.0003, 0.09))),
        ("20 t on cribs of 8 layers", cribs(8, 20_000.0)),
        ("1 t on 200 boxes of 1 kg", weighted([5, 8, 5], 0.3, 1000.0, 0.0)),
        ("A toy tower of 30 levels", toy_tower(30, 1.0)),
        ("A tower of 70 cubes", towers(1, 70, 0.3)),
        ("8 towers of 15 cubes", towers(8, 15, 0.1)),
        ("A wall of 45 cubes of 1 mm", wall(9, 0.001)),
        ("150 balls of 17 kg in a 1 kg tub", tub(150, 17.0)),
        ("36 cartons on a lift", lift([3, 4])),
        ("100 cartons on a bed that speeds up", accelerating_bed([5, 4])),
        ("100 kg on 30 interlocked links", ring_chain(30, 100.0, 0.0)),
        ("A press on 4 cubes", press([2, 2, 1], 0.6)),
        ("A paddle that jams 2 cubes", mixer(2)),
        ("200 elastic balls", gas(200)),
        ("500 elastic balls", gas(500)),
    ];
    println!("| Scene | ms a step | Times real time |\n|---|---|---|");
    for (what, stack) in stacks {
        let run = |_| {
            let (mut sim, started) = (stack.start(), Instant::now());
            sim.wait(SECONDS);
            started.elapsed().as_secs_f64()
        };
        let best = on_threads(1, || (0..3).map(run).fold(f64::INFINITY, f64::min));
        println!("| {what} | {:.2} | {:.1} |", 1e3 * best / (60.0 * SECONDS), SECONDS / best);
    }
}
