//! The iterative solver.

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

/// The factor on the softness between two bodies that have joints. Their springs go by their own masses, but carry all that is joined to
/// them.
pub const JOINTED_SOFTNESS: f32 = 0.15;

/// The fraction of its distance from a jointed body's latest acceleration that the running mean covers in a substep.
/// The mean follows a steady acceleration within a few steps, and mostly ignores a blow.
pub const TREND_GAIN: f32 = 0.125;

/// The smallest island that gets the coarse correction. A smaller one is not deep enough to bob.
pub const MIN_COARSE_BODIES: usize = 100;

/// The fraction of the coarse correction that is applied in each later substep. It is small because the correction is
/// measured once and applied three times, on top of the sweeps' own.
pub const COARSE_GAIN: f32 = 0.07;

/// The largest fraction by which the coarse correction scales the contact impulses, so that a sudden blow cannot make
/// it overshoot.
pub const MAX_COARSE_SCALE: f32 = 0.5;

/// A kinematic body pinches once it is this fraction of a body's thickness deep in it. That is twice the overlap that
/// the ladder aims for.
pub const PINCH_DEPTH: f64 = 0.02;

/// A contact that pinches may still push with this many times its island's weight, so that no load falls through a lift.
pub const PINCH_WEIGHTS: f64 = 4.0;

/// Under a speed limit, the fastest body may still gain this many times the acceleration of gravity. The top of a
/// toppling post gains one and a half.
pub const PINCH_ACCELERATION: f64 = 2.0;

/// Up to this ratio of masses, iteration stops a blow about as dead as between equals. Past it, the heavier body is ever more closely kept
/// from bouncing, and its blow excuses ever less of the residual.
pub const EVEN_MASS_RATIO: f32 = 4.0;

/// m/s. Contacts may push a very heavy body out of light ones this fast, so that overlap still recovers. It would then rise half a
/// millimetre.
pub const REBOUND_SPEED: f32 = 0.1;

/// The fraction of the impulse that would close an iterated joint which it gets in a substep. With all of it, a taut net
/// chatters.
pub const JOINT_RELAXATION: f64 = 0.9;

/// The fraction of the gap that an iterated joint starts a step with which it lets stand in that step. That damps the
/// ringing of a net's stretch within about five steps, and does nothing to a motion that keeps the joints closed.
pub const JOINT_YIELD: f32 = 0.4;

/// rad. A body that contacts push, and that turns less in a step, is spared its gyroscopic torque. That would move it by under 10⁻⁶ of its
/// size in a step, which is less than iteration leaves.
pub const LEAST_GYROSCOPIC_TURN: f64 = 1e-3;

/// The fraction of a limb's overrun of a limit that is taken back in a substep.
pub const LIMB_RECOVERY: f32 = 0.6;

/// The least that pinning a limb is taken to leave of its response to a moment. Less is lost in the rounding of `f32`.
pub const LEAST_PINNED_RESPONSE: f32 = 1e-4;
