//! What the panels and the timeline are built on, against closed forms and uninterrupted runs.

mod history;
mod readings;

use super::Sim;
use crate::scene::Scene;

fn load(text: &str) -> Sim {
    Sim::new(&Scene::parse(text).unwrap_or_else(|error| panic!("{error}")))
}
