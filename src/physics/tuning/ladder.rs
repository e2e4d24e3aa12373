//! The choice of how much effort each island gets.
//!
//! Costs are in the microseconds of a typical processor. They are fixed numbers and never measured during a run, so
//! that results do not depend on the speed of the machine.

/// The number of the iterative solver's rungs, each with twice the substeps of the last. Only nets climb the last two, since
/// past 64 substeps `f32` begins to lose the small displacements of a pile.
pub const ITERATIVE_RUNGS: u8 = 7;

/// m/s². The load on the contact between two equal bodies that rest on each other on Earth. It counts a load in bodies.
pub const UNIT_LOAD: f32 = 20.0;

/// m/s². A contact with less load than this is idle, so that rounding alone keeps none in a factorisation.
pub const IDLE_LOAD: f32 = 1e-3;

/// The factor by which a load that iteration has found may grow in a step and still count as lasting. So a blow, which
/// is over in a step, moves no island up the ladder.
pub const LOAD_GROWTH: f32 = 2.0;

/// Steps. An idle contact that may close within this time is solved from the start, which spares a second attempt.
pub const ENGAGING_TIME: f64 = 1.5;

/// m/s. An idle contact that touches is also solved if it closes faster than this, however short the step.
pub const ENGAGING_SPEED: f64 = 1e-3;

/// The overlap of an iterated contact over its load and the square of the substep. It follows from `CONTACT_SOFTNESS`
/// and `OVERLAP_RECOVERY`.
pub const CONTACT_COMPLIANCE: f64 = 0.6;

/// The overlap of one contact, as a fraction of its thinner collider's thickness, that counts as an error of 1. Less
/// cannot be seen.
pub const OVERLAP_TOLERANCE: f64 = 0.01;

/// The sink of a stack, as a fraction of its height and weighted by its depth, that counts as an error of 1. A tower
/// that is several times softer buckles.
pub const SINK_TOLERANCE: f64 = 0.0045;

/// The mean load of an island's contacts, in bodies, up to which iteration damps its sway. A tower of eight has 4.
pub const STEADY_DEPTH: f64 = 4.1;

/// The error that each further body of mean load adds. It pays for the direct solver on a tower that is already moving.
pub const SWAY_ERROR: f64 = 4.0;

/// The most error that is counted for sway, which makes removing it worth about a frame.
pub const MAX_SWAY_ERROR: f64 = 15.0;

/// The square of the angle (rad) by which tension swings two hooked bodies in a step that counts as an error of 1.
/// Iteration does not turn a contact's arms within a step, so a faster swing grows.
pub const HOOKED_TOLERANCE: f64 = 0.2;

/// The error of iterating on a chain, whatever its load, since links that slip through each other never come back. It is
/// multiplied by the square of the share of hooked contacts, so that a few in a heap count for little.
pub const HOOKED_ERROR: f64 = 1000.0;

/// The factor by which the error of a lower rung than the last is overstated, so that an island does not flit between
/// two.
pub const RUNG_HYSTERESIS: f64 = 1.25;

/// Seconds. An island comes down the iterative rungs one at a time, and stays on each for this long. A load that bounces
/// by a few centimetres is back sooner.
pub const RUNG_HOLD: f32 = 0.1;

/// 1/s. The speed at which a load sinks through its support, over the thickness, that counts as an error of 1.
pub const SAG_TOLERANCE: f64 = 0.04;

/// The fraction of an island's greatest relative speed that a blow between equal bodies leaves as residual. Only more
/// than this counts as a load that sinks.
pub const BLOW_RESIDUAL: f32 = 0.35;

/// 1/s. The residual over the thickness that counts as an error of 1, whatever its cause. It has a small island take
/// its blows in the direct solver, which shares them evenly.
pub const RESIDUAL_TOLERANCE: f64 = 0.01;

/// The most error that `RESIDUAL_TOLERANCE` adds. In a large pile, nobody sees how evenly a blow is shared.
pub const MAX_RESIDUAL_ERROR: f64 = 2.0;

/// rad/s. Two loose bodies that turn against each other faster than this strike glancing blows. The more such pairs an island has, the
/// less it matters how evenly one blow is shared.
pub const GLANCING_SPIN: f64 = 0.5;

/// An iterated island with this many contacts in motion *churns*. The direct solver would take a frame over it, so its ladder has no use
/// for what the narrow phase finds below `OVERLAP_TOLERANCE`.
pub const CHURNING_CONTACTS: u32 = 32;

/// So does one with this many glancing contacts, since it would be given a sixteenth of that time.
pub const CHURNING_GLANCES: u32 = 3;

/// The error that is counted for the two solvers' taking turns, which lets cargo creep a little.
pub const COUPLING_ERROR: f64 = 3.0;

/// m/s. That error is halved once the relative speeds of an island's pairs of dynamic bodies add up to this.
pub const COUPLING_FADE: f64 = 4.0;

/// m/s. Where an island's bodies pass each other faster than this on average, the tolerances of overlap grow in proportion.
/// The loads of a crash are soon over, and an overlap is not seen among bodies that move farther in each frame.
pub const CRASH_SPEED: f64 = 0.1;

/// m. For thicker bodies, `CRASH_SPEED` and `MOVING_SPEED` grow in proportion, or their settling would count as a crash.
pub const LARGE_THICKNESS: f32 = 1.0;

/// The most by which they grow, which is worth a rung and a half.
pub const MAX_CRASH_LENIENCY: f64 = 8.0;

/// An island whose masses differ by this factor is allowed no more sinking while it churns than at rest. Its leniency falls in proportion
/// toward that.
pub const CRUSHING_MASS_RATIO: f64 = 120.0;

/// The most error that is counted. Together with `COST_PER_ERROR`, it bounds the time that one island can be given.
pub const MAX_ERROR: f64 = 200.0;

/// What each factor of e by which an error exceeds `MAX_ERROR` adds to it. The next rung is then worth about 10 ms.
pub const EXCESS_ERROR_WEIGHT: f64 = 10.0;

/// The user is told of an island whose loads leave an overlap of this fraction of a body's thickness, which is plain
/// to see.
pub const REPORTED_OVERLAP: f64 = 0.1;

/// Seconds. The user is told once `REPORTED_OVERLAP` has lasted this long, or twice that overlap a quarter as long. The
/// crash of a falling heap is over sooner.
pub const REPORTED_TIME: f32 = 0.5;

/// µs. The time in each step that it is worth to remove an error of 1. An island that is wrong by 16 times the tolerance
/// may so take a whole frame.
pub const COST_PER_ERROR: f64 = 1000.0;

/// µs. The time that the iterative solver takes for one contact on the lowest rung.
pub const ITERATIVE_CONTACT_COST: f64 = 0.5;

/// µs. The time that one contact adds to one linear solve of the direct solver.
pub const DIRECT_CONTACT_COST: f64 = 2.5;

/// µs. The time that one joint or rope adds to one stage of the direct solver.
pub const CONSTRAINT_COST: f64 = 6.0;

/// µs. The time that one joint of a tree adds to one stage of the articulated solver, with a few contacts.
pub const ARTICULATED_JOINT_COST: f64 = 0.7;

/// µs. The time of one product of two 6×6 blocks in a factorisation.
pub const BLOCK_PRODUCT_COST: f64 = 0.06;

/// m/s. A contact whose bodies move relative to each other faster than this is expected to change the active set.
pub const MOVING_SPEED: f32 = 0.02;

/// The most linear solves that are expected in one stage, since many changes of the active set share a solve.
pub const MAX_EXPECTED_SOLVES: f64 = 20.0;

/// A direct solve is abandoned at this many times the time that it is worth, which allows for the error of the
/// prediction.
pub const ABANDONING_FACTOR: f64 = 2.0;

/// The fraction of an abandoned solve's cost that is remembered from step to step. So another attempt comes after
/// about a second, and attempts take a small part of the time.
pub const EFFORT_MEMORY: f32 = 0.97;

/// The fewest contacts with dynamic bodies that make a hub. A ball in the densest packing has this many.
pub const HUB_CONTACTS: u32 = 12;

/// The mass of a body's neighbours over its own above which it is a hub. Below it, more substeps are the cheaper cure.
pub const HUB_MASS_RATIO: f64 = 30.0;

/// The number of linear solves that a hub's contacts are expected to take in a substep.
pub const HUB_SOLVES: f64 = 3.0;

/// The gap of an iterated joint, as a fraction of its bodies' size, that counts as an error of 1. The most loaded strand of a
/// net then stretches by about a tenth of a percent.
pub const STRETCH_TOLERANCE: f64 = 3e-3;

/// The error of iterating on a net under any load, for each joint that it has for a loop. A square net has two, and is so
/// solved exactly up to about 5 by 5 knots.
pub const NET_ERROR: f64 = 1.0;

/// The fraction of a net's strain that is remembered from step to step. If it changed rung with each bounce, it would be
/// pumped like a swing.
pub const STRAIN_MEMORY: f64 = 0.97;

/// The square of the angle (rad) by which one joint's load swings its body in a substep that counts as an error of 1. At
/// about three times this, a thin body with four joints shakes itself apart, so the error grows steeply.
pub const SWING_TOLERANCE: f64 = 0.3;

/// A step of a net is taken again if it leaves a gap of this fraction of its bodies' size, unless no rung is worth that.
pub const RETRIED_STRETCH: f64 = 5e-3;

/// The user is told of a net whose joints stay open by this fraction of their bodies' size.
pub const REPORTED_STRETCH: f64 = 0.03;

/// µs. The time that one iterated joint adds to a substep.
pub const ITERATED_JOINT_COST: f64 = 0.02;

/// The least factor by which loops make joints slower to solve directly, through further rounds.
pub const LOOP_COST_FACTOR: f64 = 2.0;

/// What the fill of the factor adds to that, over the square root of the number of loops, as it does for a flat net.
pub const FILL_COST_FACTOR: f64 = 0.12;

/// A body rides over another if it closes on it, and that one's rim moves, at under this fraction of the speed of passing.
pub const RIDING_SLANT: f64 = 0.2;

/// The error of iterating on riders. It is multiplied by the square of their share of the moving contacts, so that a few in a
/// heap count for little.
pub const RIDING_ERROR: f64 = 12.0;

/// The products of blocks that each contact of a rider or of its floor adds to a factorisation.
pub const RIDING_FILL: f64 = 10.0;

/// µs. The time that one iterated joint of a limb adds to a substep.
pub const ITERATED_LIMB_COST: f64 = 0.1;

/// The fewest joints that a tree must have for them to be iterated as limbs. A smaller one is as quick to solve exactly.
pub const LEAST_LIMB_JOINTS: u32 = 4;

/// The most that its mass times the sum of its bodies' inverse masses may be. That is about the number of passes which a load takes to get
/// through it: 240 for a ragdoll, and the square of their number for equal links.
pub const LIMB_SLOWNESS: f32 = 500.0;

/// rad. Iteration overruns a limit by a few degrees under a blow. It would rattle in a narrower range than this, and slip past the tip of a cone
/// that is more sharply curved.
pub const LEAST_LIMB_PLAY: f64 = 0.2;

/// The most joints between any of its bodies and one that bears on something. That is an arm or a leg.
pub const LIMB_OVERHANG: u8 = 2;

/// m/s. A tree that meets something this fast is crashing, and need not lie on anything yet.
pub const THROWN_LIMB_SPEED: f32 = 1.0;

/// The fewest such joints that an island must have. Fewer take under a tenth of a millisecond to solve exactly.
pub const HEAP_JOINTS: usize = 32;

/// A tree that overlaps something by this fraction of a thickness is solved exactly. Iteration would throw it out.
pub const LIMB_DEPTH: f32 = 0.25;

/// A tree is taken again exactly if iteration leaves a joint open by this fraction of its arms.
pub const LIMB_STRETCH: f32 = 0.05;

/// rad. So it is if a joint is left this far past a limit.
pub const LIMB_OVERRUN: f32 = 0.25;

/// The fraction of a joint's stretch that counts again in the next interval, so that a lasting one is allowed a quarter as much.
pub const LIMB_STRETCH_MEMORY: f32 = 0.75;

/// The intervals for which such a tree then stays exact. Iterating it again at once would mostly be in vain.
pub const EXACT_LIMB_INTERVALS: u8 = 60;

/// The fewest links of a loop whose contacts with the ground are iterated. A shorter one has too few for their active set to be slow to find.
pub const LEAST_TRACK_LINKS: usize = 12;
