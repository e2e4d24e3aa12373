//! What the panels and the timeline are built on, and the yard as a player sees it.

mod handles;
mod history;
mod jobs;
mod pupil;
mod readings;
mod soft;
mod yard;

use super::{EventKind, Sim};
use crate::scene::{BUILT_IN, Scene};

fn load(text: &str) -> Sim {
    Sim::new(&Scene::parse(text).unwrap_or_else(|error| panic!("{error}")))
}

#[test]
fn no_built_in_scene_is_too_large_to_solve_accurately() {
    for built_in in BUILT_IN {
        let mut sim = Sim::new(&Scene::built_in(built_in.name).unwrap());
        sim.run_until(4.0);
        let warning = sim.take_events().into_iter().find(|event| matches!(event.kind, EventKind::Inaccuracy { .. }));
        assert_eq!(warning, None, "{}", built_in.name);
    }
}
