//! Hands each body its conveyors, and keeps count of how far they have run.

use super::{Sim, translate};
use crate::physics::{Belt, BodyId};
use crate::scene::Conveyor;

#[derive(Clone)]
pub struct RunningBelt {
    pub host: String,
    /// `None` while it is disabled.
    pub belt: Option<Belt>,
    /// m
    pub travel: f64,
}

impl Sim {
    pub(super) fn realize_conveyor(&mut self, conveyor: &Conveyor) {
        let (belt, travel) = (
            conveyor.enabled.then(|| translate::belt(conveyor)),
            self.belts.get(&conveyor.name).map_or(0.0, |old| old.travel),
        );
        if let Some(old) =
            self.belts.insert(conveyor.name.clone(), RunningBelt { host: conveyor.body.clone(), belt, travel })
        {
            self.hand_over_belts(&old.host);
        }
        self.hand_over_belts(&conveyor.body);
    }

    pub(super) fn drop_conveyor(&mut self, name: &str) {
        if let Some(old) = self.belts.shift_remove(name) {
            self.hand_over_belts(&old.host);
        }
    }

    fn hand_over_belts(&mut self, host: &str) {
        if let Some(id) = self.find_body(host) {
            self.world.set_belts(
                id,
                self.belts
                    .values()
                    .filter(|running| running.host == host)
                    .filter_map(|running| running.belt.clone())
                    .collect(),
            );
        }
    }

    /// The enabled ones, each with its body and its travel.
    pub(crate) fn belts(&self) -> impl DoubleEndedIterator<Item = (BodyId, &Belt, f64)> {
        self.belts
            .values()
            .filter_map(|running| Some((self.find_body(&running.host)?, running.belt.as_ref()?, running.travel)))
    }

    pub(super) fn advance_belts(&mut self) {
        let duration = self.step_time();
        for RunningBelt { belt, travel, .. } in self.belts.values_mut() {
            *travel += belt.as_ref().map_or(0.0, |belt| belt.speed * duration);
        }
    }
}
