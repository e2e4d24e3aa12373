//! A pupil who follows only the coach's line finishes every job, whatever keys it has fumbled with before and on the way.

use super::pupil::Pupil;
use crate::scene::Scene;

/// s: the longest that a job may take.
const PATIENCE: f64 = 400.0;

/// Seed 0 makes no mistakes.
fn coach(name: &str, jobs: usize, seeds: u64) {
    let scene = Scene::built_in(name).unwrap();
    for seed in 0..seeds {
        let mut pupil = Pupil::new(&scene);
        let has_finished = pupil.play(jobs, seed, PATIENCE);
        assert!(has_finished, "seed {seed}, after {:?}, the screen says: {}", pupil.results, pupil.line());
    }
}

#[test]
fn the_yard() {
    coach("yard", 5, 6);
}

#[test]
fn the_slung_lift() {
    coach("slung-lift", 2, 4);
}

#[test]
fn the_tandem_lift() {
    coach("tandem-lift", 1, 4);
}

#[test]
fn the_building_site() {
    coach("building-site", 2, 8);
}

#[test]
fn the_warehouse() {
    coach("warehouse", 2, 8);
}

#[test]
fn the_gravel_pit() {
    coach("gravel-pit", 1, 3);
}

#[test]
fn each_crane_of_a_tandem_reads_the_sway_of_its_own_rope() {
    let mut pupil = Pupil::new(&Scene::built_in("tandem-lift").unwrap());
    let mut sways = Vec::new();
    while pupil.results.is_empty() && pupil.sim.time() < 300.0 {
        pupil.obey_for_a_step();
        if ["front", "rear"].iter().all(|own| pupil.sim.is_true_at(&format!("{own}/grab.latched"))) {
            sways.extend(pupil.sim.number_at("rear/crane.sway"));
        }
    }
    let mean = sways.iter().sum::<f64>() / sways.len() as f64;
    assert!(sways.len() > 600 && mean < 10.0, "{mean}");
}
