//! The load moment limiter, which blocks the motions that would make an overload worse.

use super::measure::CraneMeasurement;
use crate::physics::World;

/// An overload ends below this fraction of the rated load. The gap to 1 keeps the limiter from chattering.
const RELEASE: f64 = 0.96;
/// How far ahead the limiter looks along a slew, in rad.
const SLEW_AHEAD: f64 = 0.02;

#[derive(Clone, Default)]
pub struct Limiter {
    is_overloaded: bool,
}

impl Limiter {
    /// Takes a new measurement, and returns whether the crane is overloaded.
    pub fn update(&mut self, measurement: Option<&CraneMeasurement>) -> bool {
        let limit = if self.is_overloaded { RELEASE } else { 1.0 };
        self.is_overloaded = measurement.is_some_and(|measurement| measurement.reading.utilisation >= limit);
        self.is_overloaded
    }
}

/// The motions that the limiter guards. Anti-sway shapes the first three.
#[derive(Clone, Copy)]
pub enum Motion {
    Slew,
    Luff,
    Telescope,
    Hoist,
    Outriggers,
}

impl Motion {
    pub const ALL: [Self; 5] = [Self::Slew, Self::Luff, Self::Telescope, Self::Hoist, Self::Outriggers];

    /// Whether moving the way of `input` would raise the load or lower the rating.
    pub fn worsens_overload(self, input: f64, measurement: &CraneMeasurement, world: &World) -> bool {
        let CraneMeasurement { reading, chart, hanging, .. } = measurement;
        match self {
            Self::Slew => chart.rated_load(reading.radius, SLEW_AHEAD.copysign(input)) < reading.rated_load,
            // Raising the boom shortens the radius, but it would also lift a load that is still on the ground.
            Self::Luff => input < 0.0 || hanging.iter().any(|&id| world.is_touched(id)),
            Self::Telescope | Self::Hoist => input > 0.0,
            Self::Outriggers => input < 0.0,
        }
    }
}
