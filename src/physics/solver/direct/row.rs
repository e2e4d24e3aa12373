//! A row relates one constraint velocity, u = J·v, to one impulse λ. Every constraint and drive is a setting of the
//! same law:
//!
//! ```text
//! λ = clamp(bias − weight·residual, low, high), residual = u + curvature − target
//! ```
//!
//! The weight is a mass. A rigid row has a very large one, and a spring one that follows from its stiffness.

use std::ops::Range;

use glam::DVec3;

use crate::physics::constraints::joint_def::Spring;
use crate::physics::tuning::{CONTACT_RIGIDITY, FRICTION_RIGIDITY, JOINT_RIGIDITY, LIMIT_REACHED, RESTING_SPEED};

/// How much a rigid row's weight exceeds its effective mass. It is finite, so that redundant rows share their load.
#[derive(Clone, Copy)]
pub enum Rigidity {
    Joint,
    /// Softer than a joint, so that a jammed machine gives at its drives and contacts first.
    Contact,
    Friction,
}

impl Rigidity {
    fn ratio(self) -> f64 {
        match self {
            Self::Joint => JOINT_RIGIDITY,
            Self::Contact => CONTACT_RIGIDITY,
            Self::Friction => FRICTION_RIGIDITY,
        }
    }
}

/// What the rows are being built for.
#[derive(Clone, Copy)]
pub enum Purpose {
    Motion(Stage),
    /// Displacements, in place of velocities, that undo position errors.
    Correction,
    /// Only locked axes act, to find the effective mass that each drive moves.
    EffectiveMass,
    /// An instant: only what is rigid and already touches can act.
    Impact,
}

/// One stage of time stepping: forces change the velocities over `velocity_dt` seconds, and then the velocities change
/// the positions over `position_dt` seconds.
#[derive(Clone, Copy)]
pub struct Stage {
    pub velocity_dt: f64,
    pub position_dt: f64,
    /// `false` in the last stage of an interval, which no position update follows.
    pub moves: bool,
}

/// Which piece of a row's law the linear solve assumes: the sloping one, which puts it in the active set, or a bound.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum RowState {
    #[default]
    Active,
    AtLower,
    AtUpper,
    /// The row belongs to a [`Cone`], which has the state.
    InCone,
}

/// One scalar equation of a constraint, with the state that the solver keeps for it.
#[derive(Clone, Default)]
pub struct Row {
    /// The range of its Jacobian blocks in the system's list.
    pub terms: Range<usize>,
    /// Whether it acts on so many bodies that it is kept out of the sparse matrix.
    pub is_dense: bool,
    /// The name that its constraint gives the row for warm starting, or `usize::MAX` if it has none.
    pub slot: usize,
    /// The value of the constraint function C when the row was built.
    pub value: f64,
    /// The constraint velocity J·v before this stage.
    pub last_rate: f64,
    /// J·M⁻¹·Jᵀ over the row's own bodies, as if nothing else held them.
    pub inverse_effective_mass: f64,
    /// What C gains over the position update beyond J·v, as a speed, times `curvature_fraction`, which is how much of
    /// that the law feels.
    pub curvature: f64,
    pub curvature_fraction: f64,
    /// The weight that stands for no give at all; zero unless the row is rigid.
    pub rigid_weight: f64,
    /// The constraint velocity that the row aims for.
    pub target: f64,
    /// The part of `target` that is due to restitution, which may not do work as a drive does.
    pub rebound: f64,
    pub weight: f64,
    /// The impulse at a residual of zero.
    pub bias: f64,
    /// The least impulse. `high` is the greatest.
    pub low: f64,
    pub high: f64,
    pub state: RowState,
    pub residual: f64,
    /// The change in the residual over the whole Newton step.
    pub residual_change: f64,
    pub impulse: f64,
    /// The estimate of the impulse for the augmented Lagrangian, from the last solve that converged or the last stage.
    pub multiplier: f64,
    /// For a contact point, the distance at which its friction resists twisting.
    pub lever: f64,
}

impl Row {
    /// The impulse before clamping.
    pub fn trial(&self, residual: f64) -> f64 {
        self.bias - self.weight * residual
    }

    /// The impulse that the row gives at a residual.
    pub fn law(&self, residual: f64) -> f64 {
        self.trial(residual).max(self.low).min(self.high)
    }

    pub fn is_rigid(&self) -> bool {
        self.rigid_weight > 0.0
    }

    pub fn make_rigid(&mut self, rigidity: Rigidity) -> &mut Self {
        self.rigid_weight = rigidity.ratio() / self.inverse_effective_mass;
        (self.weight, self.curvature_fraction) = (self.rigid_weight, 1.0);
        self
    }

    /// Holds C at zero. In motion the row keeps any error that it has, which position correction removes without adding
    /// energy.
    pub fn equality(&mut self, purpose: Purpose) {
        self.make_rigid(Rigidity::Joint);
        if let Purpose::Correction = purpose {
            self.target = -self.value;
        }
    }

    /// Keeps `gap` from falling below zero. An open gap is speculative: it may close within the stage, but no more.
    pub fn unilateral(&mut self, purpose: Purpose, gap: f64, rigidity: Rigidity, last_force: f64) -> &mut Self {
        self.make_rigid(rigidity).low = 0.0;
        let is_active = match purpose {
            Purpose::Motion(stage) => {
                self.target = if gap > LIMIT_REACHED { -gap / stage.position_dt } else { 0.0 };
                self.multiplier = last_force * stage.velocity_dt;
                last_force > 0.0
            }
            Purpose::Correction | Purpose::EffectiveMass | Purpose::Impact => {
                self.target = -gap;
                gap < 0.0 || last_force > 0.0
            }
        };
        self.state = if is_active { RowState::Active } else { RowState::AtLower };
        self
    }

    /// Makes it a unilateral row in an impact. It gives way at the speed `driven`, and is left at `restitution` times
    /// the speed that it is met with.
    pub fn rebound(&mut self, driven: f64, restitution: f64, rigidity: Rigidity) {
        let closing = driven - self.last_rate;
        self.rebound = restitution * closing.max(0.0);
        (self.target, self.low) = (driven + self.rebound, 0.0);
        self.make_rigid(rigidity).state = if closing > 0.0 { RowState::Active } else { RowState::AtLower };
    }

    /// As [`Self::rebound`], except that a row that is already opening takes no part, since holding it would add
    /// energy.
    pub fn rebound_unless_parting(&mut self, driven: f64, restitution: f64, rigidity: Rigidity) {
        if driven - self.last_rate > -RESTING_SPEED {
            self.rebound(driven, restitution, rigidity);
        }
    }

    /// Holds J·v at `target`. The law is centred on the last force, so that it does not creep under a steady load.
    pub fn motor(&mut self, stage: Stage, target: f64, last_force: f64) -> &mut Self {
        (self.target, self.bias, self.multiplier) =
            (target, last_force * stage.velocity_dt, last_force * stage.velocity_dt);
        self.make_rigid(Rigidity::Friction)
    }

    /// Gives the force −k·stretch − c·(J·v − wanted_rate), where the stretch changes at the row's residual.
    ///
    /// A spring that the substep resolves is integrated without loss. As it outgrows the substep it blends toward
    /// backward Euler, which is stable at any stiffness: the stretch is taken θ of a substep ahead, and φ of the
    /// velocity is the new one.
    pub fn spring(&mut self, stage: Stage, spring: Spring, stretch: f64, wanted_rate: f64) -> &mut Self {
        self.spring_moving(self.inverse_effective_mass.recip(), stage, spring, stretch, wanted_rate)
    }

    /// As [`Self::spring`], for a row that joints are known to give a greater effective `mass` than its own bodies do.
    pub fn spring_moving(
        &mut self,
        mass: f64,
        stage: Stage,
        spring: Spring,
        stretch: f64,
        wanted_rate: f64,
    ) -> &mut Self {
        let inverse_effective_mass = self.inverse_effective_mass.min(mass.recip());
        let Stage { velocity_dt, position_dt, .. } = stage;
        let saturating = |ratio: f64| ratio / (1.0 + ratio);
        let theta = saturating(spring.stiffness * inverse_effective_mass * position_dt * position_dt);
        let phi = 0.5 + 0.5 * saturating(spring.damping * inverse_effective_mass * position_dt);
        let implicit = spring.stiffness * theta * position_dt + spring.damping * phi;
        let old_rate = (1.0 - phi) * (self.last_rate - self.target);
        let softening = (Rigidity::Joint.ratio() / (self.inverse_effective_mass * velocity_dt * implicit)).min(1.0);
        self.weight = softening * velocity_dt * implicit;
        self.bias = -softening * velocity_dt * (spring.stiffness * stretch + spring.damping * (old_rate - wanted_rate));
        // The old velocity was measured along the last position update, which curved the other way.
        self.curvature_fraction = if implicit > 0.0 { 1.0 - spring.damping * (1.0 - phi) / implicit } else { 0.0 };
        self
    }

    /// A spring that only pushes `gap` open, and whose damper acts only once it is reached.
    pub fn unilateral_spring(&mut self, stage: Stage, spring: Spring, gap: f64, last_force: f64) -> &mut Self {
        self.spring(
            stage,
            Spring { damping: if gap > LIMIT_REACHED { 0.0 } else { spring.damping }, ..spring },
            gap,
            0.0,
        );
        self.bound(stage, 0.0, f64::INFINITY, last_force)
    }

    /// Bounds the force, and guesses from the last one whether a bound will bind.
    pub fn bound(&mut self, stage: Stage, low: f64, high: f64, last_force: f64) -> &mut Self {
        const NEARLY: f64 = 1.0 - 1e-9;
        (self.low, self.high) = (low * stage.velocity_dt, high * stage.velocity_dt);
        self.state = if last_force <= low * NEARLY {
            RowState::AtLower
        } else if last_force >= high * NEARLY {
            RowState::AtUpper
        } else {
            RowState::Active
        };
        self
    }
}

/// Two or three rows of one weight whose impulses are bounded together, as the length of a vector: a friction cone, or
/// a slerp drive.
#[derive(Clone)]
pub struct Cone {
    pub rows: Range<usize>,
    pub radius: f64,
    /// `None` while the impulse is assumed to lie within the bound.
    pub slide: Option<ConeTangent>,
    pub friction_bound: Option<FrictionBound>,
}

/// Makes a cone sliding or rolling friction, whose bound is `friction` times the impulses of the rows `normals`.
#[derive(Clone)]
pub struct FrictionBound {
    pub normals: Range<usize>,
    pub friction: f64,
    /// Set if the row after the cone is twisting friction: the coefficient (m) of the spinning friction that adds to that.
    pub spinning_friction: Option<f64>,
}

/// A cone's law, linearised at its bound: λ = radius·direction + fraction·(the trial impulse across the direction).
#[derive(Clone, Copy)]
pub struct ConeTangent {
    pub direction: DVec3,
    pub fraction: f64,
}

impl Cone {
    pub fn vector(&self, rows: &[Row], part: impl Fn(&Row) -> f64) -> DVec3 {
        let mut vector = DVec3::ZERO;
        rows[self.rows.clone()].iter().enumerate().for_each(|(index, row)| vector[index] = part(row));
        vector
    }

    pub fn law(&self, trial: DVec3) -> DVec3 {
        trial.clamp_length_max(self.radius)
    }

    pub fn model(&self, trial: DVec3) -> DVec3 {
        self.slide.map_or(trial, |ConeTangent { direction, fraction }| {
            direction * self.radius + trial.reject_from_normalized(direction) * fraction
        })
    }

    pub fn linearize(&mut self, trial: DVec3) {
        let size = trial.length();
        self.slide = if self.radius == 0.0 {
            Some(ConeTangent { direction: DVec3::ZERO, fraction: 0.0 })
        } else {
            (size > self.radius).then(|| ConeTangent { direction: trial / size, fraction: self.radius / size })
        };
    }
}
