//! Slews the crane truck's boom through 90° with a controller written in Rust, which also stops the hook's swing:
//! `cargo run --example crane --no-default-features`.

use derrick::{Axis, Error, Scene, Sim};

/// In degrees.
const GOAL: f64 = 90.0;

fn main() -> Result<(), Error> {
    let mut sim = Sim::new(&Scene::open("crane-truck")?);
    let (ring, hook, turret) = (sim.joint_handle("slew_ring")?, sim.body_handle("hook")?, sim.body_handle("turret")?);
    let [outriggers, luff, slew, sway] =
        ["outriggers.value", "luff.value", "slew.value", "crane.sway"].map(|path| sim.number_handle(path));
    let (slew, sway) = (slew?, sway?);
    for (control, seconds) in [(outriggers?, 8.0), (luff?, 8.0)] {
        sim.write(&control, 1.0)?;
        sim.run_until(sim.time() + seconds);
        sim.write(&control, 0.0)?;
    }

    println!("time (s)   slew (°)   sway (°)");
    for step in 0..=1500 {
        let angle = sim.axis(&ring, Axis::AngularX)?.position;
        let ([x, _, z], [axis_x, _, axis_z]) = (sim.pose(hook)?.position, sim.pose(turret)?.position);
        let lead = (x - axis_x).atan2(z - axis_z).to_degrees() - angle;
        // Moving the boom's tip toward the hook takes energy out of the swing.
        sim.write(&slew, ((0.04 * (GOAL - angle)).clamp(-0.7, 0.7) + 0.03 * lead).clamp(-1.0, 1.0))?;
        if step % 150 == 0 {
            println!("{:8.1} {angle:10.2} {:10.2}", sim.time(), sim.read(&sway)?);
        }
        sim.step();
        sim.take_events().iter().for_each(|event| println!("{}", event.kind));
    }
    Ok(())
}
