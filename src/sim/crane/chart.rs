//! The load chart: what would tip the machine, from its masses and the polygon that it stands on.

use glam::{DVec2, DVec3, Vec3Swizzles};

/// A mass (kg) and its moment about the origin (kg·m).
#[derive(Clone, Copy, Default)]
pub struct Weight {
    pub mass: f64,
    pub moment: DVec3,
}

impl Weight {
    pub fn with(self, mass: f64, center: DVec3) -> Self {
        Self { mass: self.mass + mass, moment: self.moment + center * mass }
    }

    pub fn center(&self) -> DVec3 {
        self.moment / self.mass.max(f64::MIN_POSITIVE)
    }
}

/// Seen from above, and measured from the slewing axis.
#[derive(Clone, Default)]
pub struct Chart {
    /// Each tipping line's outward normal, and its distance.
    edges: Vec<(DVec2, f64)>,
    /// What stays, and what slews, the boom included.
    carrier: Weight,
    upper_works: Weight,
    /// kg: how much the upper works' moment grows for each metre of radius.
    boom_share: f64,
    /// Toward the tip.
    heading: DVec2,
    radius: f64,
    rating: f64,
    /// kg: what the winch can hold.
    capacity: f64,
}

pub struct Machine {
    pub carrier: Weight,
    pub turret: Weight,
    pub boom: Weight,
    pub pivot: DVec3,
    pub tip: DVec3,
}

impl Chart {
    /// All places are measured from the slewing axis.
    pub fn new(machine: &Machine, supports: &[DVec3], rating: f64, capacity: f64) -> Self {
        let Machine { carrier, turret, boom, pivot, tip } = *machine;
        let along = (boom.center() - pivot).dot(tip - pivot) / tip.distance_squared(pivot).max(1e-9);
        Self {
            edges: edges_around(supports),
            carrier,
            upper_works: turret.with(boom.mass, boom.center()),
            boom_share: boom.mass * along,
            heading: tip.xz().normalize_or(DVec2::Y),
            radius: tip.xz().length(),
            rating,
            capacity,
        }
    }

    /// kg, with the tip at `radius` and slewed on by `turn` (rad, about +Y).
    ///
    /// About each edge, the load tips the machine when load · (n·tip − d) = M · (d − n·c).
    pub fn rated_load(&self, radius: f64, turn: f64) -> f64 {
        let slewed = |point: DVec2| DVec2::from_angle(-turn).rotate(point);
        let upper_moment = self.upper_works.moment.xz() + self.heading * self.boom_share * (radius - self.radius);
        let (mass, moment) =
            (self.carrier.mass + self.upper_works.mass, self.carrier.moment.xz() + slewed(upper_moment));
        let tipping = self.edges.iter().filter_map(|&(normal, distance)| {
            let lever = normal.dot(slewed(self.heading) * radius) - distance;
            (lever > 0.0).then(|| (mass * distance - normal.dot(moment)).max(0.0) / lever)
        });
        self.rating * tipping.fold(self.capacity, f64::min)
    }
}

/// The lines through two of the points that have all the others on one side.
fn edges_around(points: &[DVec3]) -> Vec<(DVec2, f64)> {
    let lines = points.iter().flat_map(|from| points.iter().map(move |to| (from.xz(), to.xz())));
    let lines =
        lines.filter_map(|(from, to)| (to - from).perp().try_normalize().map(|normal| (normal, normal.dot(from))));
    lines.filter(|(normal, distance)| points.iter().all(|point| normal.dot(point.xz()) <= distance + 1e-9)).collect()
}
