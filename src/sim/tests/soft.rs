//! A soft body under the mouse, and in the history.

use glam::DVec3;

use crate::scene::Scene;
use crate::sim::{History, Sim};

#[test]
fn jelly_follows_the_hand_and_the_pull_rewinds_exactly() {
    let mut sim = Sim::new(&Scene::parse("include = ['elasticity']").unwrap());
    let (mut history, jelly) = (History::new(&mut sim, History::USUAL_BUDGET), sim.find_body("jelly").unwrap());
    sim.grab(jelly, sim.world().body(jelly).center() + DVec3::Y * 0.25);
    let (from, mut hashes) = (sim.held_point(1.0).unwrap(), Vec::new());
    sim.pull_toward(sim.world().body(jelly).center() + DVec3::new(1.0, 1.25, 0.0));
    for _ in 0..90 {
        history.take_inputs(&mut sim);
        sim.step();
        history.note_step(&sim, &[]);
        hashes.push(sim.hash());
    }
    // The hand's spring sags by g/ω².
    let error = sim.held_point(1.0).unwrap().distance(from + DVec3::new(1.0, 1.0 - 9.81 / 400.0, 0.0));
    assert!(error < 0.05, "{error}");
    assert!([7, 40].into_iter().all(|step| history.restore(step).hash() == hashes[step as usize - 1]));
    sim.let_go();
    sim.run_until(3.0);
    assert!(sim.get("jelly.position.y").unwrap().number().unwrap() < 0.6);
}
