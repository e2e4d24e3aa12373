//! A pupil who follows only the coach's line finishes every job, whatever keys it has fumbled with before and on the way.

use super::pupil::Pupil;
use crate::scene::Scene;

/// Seed 0 makes no mistakes. Each job may take `seconds`.
fn coach(name: &str, seeds: u64, seconds: f64) {
    let scene = Scene::built_in(name).unwrap();
    for seed in 0..seeds {
        let mut pupil = Pupil::new(&scene);
        pupil.hold(&[], 0.5);
        let jobs = pupil.line().strip_prefix("Job 1 of ").and_then(|rest| rest[..1].parse().ok()).unwrap();
        let has_finished = pupil.play(jobs, seed, seconds);
        assert!(has_finished, "seed {seed}, after {:?}, the screen says: {}", pupil.results, pupil.line());
    }
}

#[test]
fn the_yard() {
    coach("yard", 6, 600.0);
}

#[test]
fn the_slung_lift() {
    coach("slung-lift", 4, 600.0);
}

#[test]
fn the_tandem_lift() {
    coach("tandem-lift", 4, 600.0);
}

#[test]
fn the_building_site() {
    coach("building-site", 4, 600.0);
}

#[test]
fn the_warehouse() {
    coach("warehouse", 4, 600.0);
}

#[test]
fn the_gravel_pit() {
    coach("gravel-pit", 2, 600.0);
}
