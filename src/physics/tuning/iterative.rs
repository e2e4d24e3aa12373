//! The iterative solver, and the choice of which contacts it leaves to the direct solver.

/// A contact between masses further apart than this goes to the direct solver, since iteration lets the heavy body sink
/// into the light one.
pub const HIGH_MASS_RATIO: f64 = 8.0;

/// The most contacts between dynamic bodies that one island has solved directly, which bounds the cost of its
/// factorisation.
pub const DIRECT_CONTACT_BUDGET: usize = 48;

/// A tower with at least this many loaded face contacts is solved directly, since iteration is soft enough to let it
/// buckle.
pub const TOWER_STOREYS: usize = 4;

/// The largest island in which a blow without restitution is solved directly. In a larger one, nobody sees how evenly
/// it is shared.
pub const MAX_COLLIDING_BODIES: usize = 24;

/// Steps. A blow that is due within this time moves its island to the direct solver, before the speculative contact
/// begins to slow it.
pub const IMPACT_HORIZON: f64 = 1.5;

/// The most bodies in the world that are solved directly only because they collide or stand in towers, so that a scene
/// of many stacks keeps its speed.
pub const MAX_UNCONSTRAINED_DIRECT_BODIES: usize = 64;

/// The fraction of an overlap that is pushed out in one substep (the Baumgarte factor). Over the softness, it gives the
/// stiffness of the contact's spring.
pub const OVERLAP_RECOVERY: f64 = 0.05;

/// The least and the most of the fraction of its impulse by which an overlapping point gives way. If a body's springs
/// are together stiffer than the sweeps, a pile's sway grows for ever. Much softer, and a tower of 20 cubes buckles.
pub const CONTACT_SOFTNESS: [f32; 2] = [0.02, 0.056];

/// A body with up to this many contact points has the least softness. That is a cube in a plain stack.
pub const CONTACT_SOFTNESS_FREE_POINTS: f32 = 8.0;

/// The softness that each point beyond `CONTACT_SOFTNESS_FREE_POINTS` adds, so that the points together stay about as
/// stiff.
pub const CONTACT_SOFTNESS_PER_POINT: f32 = 0.0045;

/// The smallest island that gets the coarse correction. A smaller one is not deep enough to bob.
pub const MIN_COARSE_BODIES: usize = 100;

/// The fraction of the coarse correction that is applied in each later substep. It is small because the correction is
/// measured once and applied three times, on top of the sweeps' own.
pub const COARSE_GAIN: f32 = 0.07;

/// The largest fraction by which the coarse correction scales the contact impulses, so that a sudden blow cannot make
/// it overshoot.
pub const MAX_COARSE_SCALE: f32 = 0.5;
