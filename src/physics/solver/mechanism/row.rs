//! A row relates one rate, u = J·v, to one impulse. Every constraint and drive is a setting of the same law:
//!
//!   λ = clamp(anchor − weight·slip, low, high),   slip = u + curvature − target.

use std::ops::Range;

use glam::DVec3;

use crate::physics::collision::RESTING_SPEED;
use crate::physics::joint::Spring;

/// A rigid row's weight over the mass that its own bodies put up. Finite, so that redundant rows share their load.
#[derive(Clone, Copy)]
pub enum Rigidity {
    Joint,
    /// Softer than a joint, so that a jammed machine gives at its drives and contacts first.
    Contact,
    Grip,
}

impl Rigidity {
    fn ratio(self) -> f64 {
        match self {
            Self::Joint => 1e9,
            Self::Contact => 1e8,
            Self::Grip => 1e7,
        }
    }
}

/// A stop nearer than this (m or rad) counts as reached, so that rounding does not decide which of several bears.
pub const REACHED: f64 = 1e-6;

/// What the rows are being built for.
#[derive(Clone, Copy)]
pub enum Purpose {
    Motion(Stage),
    /// Displacements, in place of velocities, that undo position errors.
    Correction,
    /// Locked axes only, to find the mass that each drive moves.
    Weighing,
    /// An instant: only what is rigid and already touches can act.
    Impact,
}

/// Forces act for `kick` seconds, and then the bodies drift for `drift`.
#[derive(Clone, Copy)]
pub struct Stage {
    pub kick: f64,
    pub drift: f64,
}

/// Which piece of the law the linear solve assumes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Elastic,
    AtLow,
    AtHigh,
    /// Its bundle decides.
    Bundled,
}

#[derive(Clone, Default)]
pub struct Row {
    pub terms: Range<usize>,
    /// Its owner's name for it; `usize::MAX` if it has none.
    pub slot: usize,
    /// The coordinate that changes at the row's rate, when the row was built.
    pub value: f64,
    /// The rate before this stage.
    pub last_rate: f64,
    /// J·M⁻¹·Jᵀ over the row's own bodies.
    pub mobility: f64,
    /// What the coordinate gains over the drift beyond J·v, as a rate; and the share of that which the law feels.
    pub curvature: f64,
    pub curvature_share: f64,
    /// The weight that stands for no give at all; zero unless the row is rigid.
    pub rigid_weight: f64,
    pub target: f64,
    /// The part of `target` that is a bounce, which must not do work as a drive does.
    pub rebound: f64,
    pub weight: f64,
    pub anchor: f64,
    pub low: f64,
    pub high: f64,
    pub mode: Mode,
    pub slip: f64,
    /// The change in slip along the Newton step.
    pub slip_change: f64,
    pub impulse: f64,
    /// The impulse in the last solve that settled, or in the last stage.
    pub estimate: f64,
    /// For a contact point, the distance at which its friction resists twisting.
    pub lever: f64,
}

impl Row {
    /// The impulse before clamping.
    pub fn trial(&self, slip: f64) -> f64 {
        self.anchor - self.weight * slip
    }

    pub fn law(&self, slip: f64) -> f64 {
        self.trial(slip).max(self.low).min(self.high)
    }

    pub fn is_rigid(&self) -> bool {
        self.rigid_weight > 0.0
    }

    pub fn make_rigid(&mut self, rigidity: Rigidity) -> &mut Self {
        self.rigid_weight = rigidity.ratio() / self.mobility;
        (self.weight, self.curvature_share) = (self.rigid_weight, 1.0);
        self
    }

    /// Holds a coordinate that should be zero. Motion keeps any error, so that mending it adds no energy.
    pub fn lock(&mut self, purpose: Purpose) {
        self.make_rigid(Rigidity::Joint);
        if let Purpose::Correction = purpose {
            self.target = -self.value;
        }
    }

    /// Keeps `gap` from closing past zero, arriving exactly.
    pub fn stop(&mut self, purpose: Purpose, gap: f64, rigidity: Rigidity, last_force: f64) -> &mut Self {
        self.make_rigid(rigidity).low = 0.0;
        let bears = match purpose {
            Purpose::Motion(stage) => {
                self.target = if gap > REACHED { -gap / stage.drift } else { 0.0 };
                self.estimate = last_force * stage.kick;
                last_force > 0.0
            }
            Purpose::Correction | Purpose::Weighing | Purpose::Impact => {
                self.target = -gap;
                gap < 0.0 || last_force > 0.0
            }
        };
        self.mode = if bears { Mode::Elastic } else { Mode::AtLow };
        self
    }

    /// A stop in an impact. It gives at the rate `driven`, and is left at `restitution` times the speed that it is met with.
    pub fn rebound(&mut self, driven: f64, restitution: f64, rigidity: Rigidity) {
        let closing = driven - self.last_rate;
        self.rebound = restitution * closing.max(0.0);
        (self.target, self.low) = (driven + self.rebound, 0.0);
        self.make_rigid(rigidity).mode = if closing > 0.0 { Mode::Elastic } else { Mode::AtLow };
    }

    /// One that is already being left takes no part, since holding it would add energy.
    pub fn rebound_unless_parting(&mut self, driven: f64, restitution: f64, rigidity: Rigidity) {
        if driven - self.last_rate > -RESTING_SPEED {
            self.rebound(driven, restitution, rigidity);
        }
    }

    /// Holds the rate at `target`. Starting from the last force, it does not creep under a steady load.
    pub fn hold(&mut self, stage: Stage, target: f64, last_force: f64) -> &mut Self {
        (self.target, self.anchor, self.estimate) = (target, last_force * stage.kick, last_force * stage.kick);
        self.make_rigid(Rigidity::Grip)
    }

    /// The force −k·stretch − c·(rate − wanted_rate), where the stretch changes at the row's slip.
    ///
    /// A spring that the substep resolves is integrated without loss. As it outgrows the substep it slides toward
    /// backward Euler, which is stable at any stiffness: stretch is taken θ of a drift ahead, and φ of the rate is new.
    pub fn spring(&mut self, stage: Stage, spring: Spring, stretch: f64, wanted_rate: f64) -> &mut Self {
        self.spring_moving(self.mobility.recip(), stage, spring, stretch, wanted_rate)
    }

    /// As [`Self::spring`], where joints are known to make it move more `mass` than its own bodies have.
    pub fn spring_moving(
        &mut self,
        mass: f64,
        stage: Stage,
        spring: Spring,
        stretch: f64,
        wanted_rate: f64,
    ) -> &mut Self {
        let mobility = self.mobility.min(mass.recip());
        let Stage { kick, drift } = stage;
        let saturating = |ratio: f64| ratio / (1.0 + ratio);
        let theta = saturating(spring.stiffness * mobility * drift * drift);
        let phi = 0.5 + 0.5 * saturating(spring.damping * mobility * drift);
        let implicit = spring.stiffness * theta * drift + spring.damping * phi;
        let old_rate = (1.0 - phi) * (self.last_rate - self.target);
        let softening = (Rigidity::Joint.ratio() / (self.mobility * kick * implicit)).min(1.0);
        self.weight = softening * kick * implicit;
        self.anchor = -softening * kick * (spring.stiffness * stretch + spring.damping * (old_rate - wanted_rate));
        // The old rate was measured along the last drift, which curved the other way.
        self.curvature_share = if implicit > 0.0 { 1.0 - spring.damping * (1.0 - phi) / implicit } else { 0.0 };
        self
    }

    /// A spring that only pushes `gap` open, and whose damper acts only once it is reached.
    pub fn cushion(&mut self, stage: Stage, spring: Spring, gap: f64, last_force: f64) -> &mut Self {
        self.spring(stage, Spring { damping: if gap > REACHED { 0.0 } else { spring.damping }, ..spring }, gap, 0.0);
        self.bound(stage, 0.0, f64::INFINITY, last_force)
    }

    /// Bounds the force, and guesses from the last one whether a bound will bind.
    pub fn bound(&mut self, stage: Stage, low: f64, high: f64, last_force: f64) -> &mut Self {
        const NEARLY: f64 = 1.0 - 1e-9;
        (self.low, self.high) = (low * stage.kick, high * stage.kick);
        self.mode = if last_force <= low * NEARLY {
            Mode::AtLow
        } else if last_force >= high * NEARLY {
            Mode::AtHigh
        } else {
            Mode::Elastic
        };
        self
    }
}

/// Two or three rows of one weight whose impulse, as a vector, is bounded in length: friction, or a slerp drive.
#[derive(Clone)]
pub struct Bundle {
    pub rows: Range<usize>,
    pub radius: f64,
    /// `None` while the impulse is assumed to lie within the bound.
    pub slide: Option<Slide>,
    pub grip: Option<Grip>,
}

/// Makes a bundle sliding friction, and the row after it twisting friction, for these normal rows.
#[derive(Clone)]
pub struct Grip {
    pub normals: Range<usize>,
    pub friction: f64,
}

/// The law linearised at the bound: λ = radius·direction + share·(the trial impulse across the direction).
#[derive(Clone, Copy)]
pub struct Slide {
    pub direction: DVec3,
    pub share: f64,
}

impl Bundle {
    pub fn vector(&self, rows: &[Row], part: impl Fn(&Row) -> f64) -> DVec3 {
        let mut vector = DVec3::ZERO;
        rows[self.rows.clone()].iter().enumerate().for_each(|(index, row)| vector[index] = part(row));
        vector
    }

    pub fn law(&self, trial: DVec3) -> DVec3 {
        trial.clamp_length_max(self.radius)
    }

    pub fn model(&self, trial: DVec3) -> DVec3 {
        self.slide.map_or(trial, |Slide { direction, share }| {
            direction * self.radius + trial.reject_from_normalized(direction) * share
        })
    }

    pub fn linearize(&mut self, trial: DVec3) {
        let size = trial.length();
        self.slide = if self.radius == 0.0 {
            Some(Slide { direction: DVec3::ZERO, share: 0.0 })
        } else {
            (size > self.radius).then(|| Slide { direction: trial / size, share: self.radius / size })
        };
    }
}
