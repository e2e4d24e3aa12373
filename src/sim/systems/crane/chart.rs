//! The load chart: what would tip the machine, from its masses and the polygon that it stands on.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::scene::MAX_SUPPORTS;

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

/// The machine in plan view, with all positions measured from the slewing axis.
#[derive(Clone, Default)]
pub struct Chart {
    /// Each edge of the support polygon, as its outward normal and its distance in m.
    edges: Vec<(DVec2, f64)>,
    /// The part that does not slew.
    carrier: Weight,
    /// The part that slews, the boom included.
    upper_works: Weight,
    /// How much the upper works' moment grows for each metre of radius, in kg.
    boom_share: f64,
    /// The unit vector toward the tip.
    heading: DVec2,
    /// The present distance of the tip, in m.
    radius: f64,
    /// The rated load over the tipping load.
    rating: f64,
    /// The most that the winch can hold, in kg.
    capacity: f64,
}

/// A crane's masses, and the two ends of its boom, all measured from the slewing axis.
pub struct Machine {
    pub carrier: Weight,
    pub turret: Weight,
    pub boom: Weight,
    pub pivot: DVec3,
    pub tip: DVec3,
}

impl Chart {
    /// Works the chart out again. `supports` are the points that the machine stands on, measured from the slewing axis.
    pub fn update(&mut self, machine: &Machine, supports: impl Iterator<Item = DVec3>, rating: f64, capacity: f64) {
        let supports: ArrayVec<DVec3, MAX_SUPPORTS> = supports.collect();
        let mut edges = std::mem::take(&mut self.edges);
        edges.clear();
        // Supports that are nearly in line give extra edges now and then, so there is room for every pair.
        edges.reserve(supports.len() * supports.len());
        edges.extend(edges_around(&supports));
        let Machine { carrier, turret, boom, pivot, tip } = *machine;
        let along = (boom.center() - pivot).dot(tip - pivot) / tip.distance_squared(pivot).max(1e-9);
        *self = Self {
            edges,
            carrier,
            upper_works: turret.with(boom.mass, boom.center()),
            boom_share: boom.mass * along,
            heading: tip.xz().normalize_or(DVec2::Y),
            radius: tip.xz().length(),
            rating,
            capacity,
        };
    }

    /// The rated load in kg, with the tip at `radius` (m) and slewed on by `turn` (rad, about +Y).
    ///
    /// About an edge with normal n and distance d, a machine of mass M with its centre of mass at c tips when
    /// load · (n·tip − d) = M · (d − n·c).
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

/// The edges of the points' convex hull in plan view: the lines through two of them with all others on one side.
fn edges_around(points: &[DVec3]) -> impl Iterator<Item = (DVec2, f64)> {
    let lines = points.iter().flat_map(|from| points.iter().map(move |to| (from.xz(), to.xz())));
    let lines =
        lines.filter_map(|(from, to)| (to - from).perp().try_normalize().map(|normal| (normal, normal.dot(from))));
    lines.filter(|(normal, distance)| points.iter().all(|point| normal.dot(point.xz()) <= distance + 1e-9))
}
