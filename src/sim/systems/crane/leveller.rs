//! Levels a crane on its outriggers, by sending each jack beyond the stroke that its control asks for.

use arrayvec::ArrayVec;
use glam::DVec3;

use crate::physics::World;
use crate::scene::{Control, ControlReading, Crane, MAX_SUPPORTS};
use crate::sim::registry::Registry;

/// A jack's top speed while it levels, in m/s.
const SPEED: f64 = 0.12;
/// Near the end, a jack's speed is this rate times the way that it has left, in 1/s.
const APPROACH_RATE: f64 = 5.0;
/// A corner that is at most this much below the highest counts as level, in m.
const TOLERANCE: f64 = 2e-4;

type PerJack<T> = ArrayVec<T, MAX_SUPPORTS>;

#[derive(Clone, Default)]
pub struct Leveller {
    trims: PerJack<f64>,
}

impl Leveller {
    /// How far each jack goes beyond what its control asks, in m.
    pub fn trims(&self) -> &[f64] {
        &self.trims
    }

    /// While the outriggers' control is held at the end of its travel, feet in the air go down, and then low corners go
    /// up. While it stows them, the trims are taken back. `feet` are in the carrier's frame, and `duration` is in s.
    pub fn advance(
        &mut self,
        crane: &Crane,
        feet: &[DVec3],
        outriggers: (&Control, &ControlReading),
        world: &World,
        registry: &Registry,
        duration: f64,
    ) {
        let ((control, reading), stride) = (outriggers, SPEED * duration);
        self.trims = self.trims.iter().copied().chain(std::iter::repeat(0.0)).take(feet.len()).collect();
        if reading.level < 0.0 {
            return self.trims.iter_mut().for_each(|trim| *trim = (*trim - stride).max(0.0));
        }
        if control.value <= 0.0 || control.travel.as_ref().is_none_or(|travel| reading.position < travel.max) {
            return;
        }
        let Some(carrier) = registry.body(&crane.body) else { return };
        let foot_bodies =
            crane.jacks.iter().filter_map(|jack| registry.joint(jack)).map(|jack| world.joint(jack).def().bodies[1]);
        let is_airborne: PerJack<bool> = foot_bodies
            .zip(&self.trims)
            .map(|(foot, &trim)| trim < crane.levelling && !world.is_touched(foot))
            .collect();
        let strokes: PerJack<f64> = if is_airborne.contains(&true) {
            is_airborne.iter().map(|&is_airborne| if is_airborne { stride } else { 0.0 }).collect()
        } else {
            let rotation = world.body(carrier).pose().rotation;
            let heights = feet.iter().map(|foot| (rotation * foot.with_y(0.0)).y).collect();
            self.strokes_toward_level(heights, crane.levelling, duration)
        };
        self.trims.iter_mut().zip(strokes).for_each(|(trim, stroke)| *trim += stroke);
    }

    /// How far each jack goes in one step to raise its corner toward the highest. No trim may pass `max_trim`.
    fn strokes_toward_level(&self, heights: PerJack<f64>, max_trim: f64, duration: f64) -> PerJack<f64> {
        let top = heights.iter().copied().fold(f64::MIN, f64::max);
        let gaps = heights.iter().map(|height| top - height);
        let widest = gaps.clone().fold(0.0, f64::max);
        // Every jack closes the same fraction of its gap, which keeps all the feet on the ground together.
        let room = gaps.clone().zip(&self.trims).map(|(gap, trim)| (max_trim - trim).max(0.0) / gap.max(TOLERANCE));
        let fraction = room.fold((APPROACH_RATE * duration).min(1.0).min(SPEED * duration / widest), f64::min);
        gaps.map(|gap| gap * if widest > TOLERANCE { fraction } else { 0.0 }).collect()
    }
}
