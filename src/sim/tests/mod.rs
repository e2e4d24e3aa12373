//! What the panels and the timeline are built on, and the yard as a player sees it.

mod handles;
mod history;
mod readings;
mod soft;
mod yard;

use super::Sim;
use crate::scene::Scene;

fn load(text: &str) -> Sim {
    Sim::new(&Scene::parse(text).unwrap_or_else(|error| panic!("{error}")))
}
