//! Contact between bodies that turn.

/// A pair counts as turning once taking its gaps as linear for a step would be wrong by this fraction of its thickness.
/// Pairs below it pay nothing.
pub const TRACKING_ONSET: f64 = 5e-4;

/// The fraction of its thickness by which a gap may leave a straight line before the geometry is looked at again. It
/// must stay below the backlash of a gear.
pub const TURNING_TOLERANCE: f64 = 0.01;

/// The same for a body that churns on a static mesh, where looking again means finding its patches anew.
pub const CHURNING_MESH_TOLERANCE: f64 = 0.02;

/// Between plain bodies that churn, a gap may leave a straight line by the first of these times that tolerance. The ladder allows a crash
/// twice as deep an overlap. The second is for balls and capsules that touch, whose tracked points follow most of the bend.
pub const CHURNING_ERROR: [f64; 2] = [4.0, 16.0];

/// A sweep ends at this fraction of the gap at which a point touches, so that rounding does not leave it just short.
pub const ARRIVAL_FRACTION: f64 = 0.9;

/// m/s². A turning surface that accelerates its cargo by less is taken as not turning. The cargo then creeps by under
/// 0.05 mm/s.
pub const LEAST_DRIFT: f64 = 5e-3;

/// A body is the carrier of one that it outweighs this many times. The rotation of a lighter one changes too much within
/// a step to be extrapolated.
pub const CARRIER_MASS_RATIO: f64 = 2.0;

/// The most intervals into which turning cuts a step. With them, the teeth of a gear keep their tolerance to about twice
/// `MAX_TURN_PER_STEP`.
pub const MAX_TURNING_INTERVALS: f64 = 256.0;

/// rad. The user is told of a contact whose body turns further in a step. That is 6,000 rpm at 60 Hz, a little past what
/// the direct solver's substeps resolve.
pub const MAX_TURN_PER_STEP: f64 = 10.5;

/// rad. No number of intervals makes a body right that turns further than this in a step, which is 37,000 rpm at 60 Hz. It gets ever
/// fewer, so that a scene that has blown up does not stall the program.
pub const HOPELESS_TURN: f64 = 64.0;

/// Even in a large heap, no gap may be wrong by more than this fraction of the thickness, so that nothing passes through.
pub const PASSING_ERROR: f64 = 0.4;

/// The user is also told if an island can afford so few intervals that a gap may be wrong by this fraction of the
/// thickness, since bodies can then pass through each other.
pub const REPORTED_TURNING_ERROR: f64 = 1.0;

/// µs. The time that one contact adds to each further interval, for the narrow phase and the solver.
pub const INTERVAL_CONTACT_COST: f64 = 1.5;

/// The ladder's error for iterating on a turning contact that bears a load, over its error in units of
/// `TURNING_TOLERANCE`. Such an error adds up from step to step, and that of a single blow does not.
pub const ITERATED_TURNING_ERROR: f64 = 20.0;

/// A point on a cylinder follows the normal round it if it lies within this cosine of the side that faces the other body.
/// The other points of a cap stay where they are.
pub const RIM_COSINE: f64 = 0.99;

/// A cap lies flat, and the lowest point of its rim is not followed, while it is tilted by less than this many times g·dt² over its size. A wobble is
/// then too quick for the step, and dies away. With twice this it could keep itself going instead.
pub const RIM_FLAT_FALLS: f64 = 1.5;

/// rad: the least and the most of that tilt.
pub const RIM_FLAT_TILT: [f64; 2] = [2e-4, 0.015];

/// rad/s. Substeps follow a point round a rim up to this speed, which takes 16 of them at 60 Hz.
pub const MAX_RIM_SPEED: f64 = 144.0;

/// A cap lies nearly flat up to this sine of its tilt. Beyond it, no substep turns its body far enough for `RIM_TRAVEL` to matter.
pub const RIM_FLAT_SINE: f64 = 0.5;

/// The tangent of the most angle by which a point goes round the rim of such a cap in a substep. With twice this, a drum that slaps down gains energy,
/// and with half, a coin that wobbles does.
pub const RIM_TRAVEL: f64 = 0.3;

/// rad/s. Two bodies that turn together more slowly than this are not tracked. Cargo 2 m out then creeps by under 0.2 mm/s.
pub const LEAST_SHARED_SPIN: f64 = 0.1;

/// Two bodies turn together if their angular velocities differ by less than this fraction. Few in a tumbling heap do.
pub const SHARED_SPIN_FRACTION: f64 = 0.05;

/// rad. The turn of a carrier in one step that counts as an error of 1 on the ladder. Iteration follows it only to first
/// order, so cargo creeps with the square of this.
pub const CARRIED_TURN_TOLERANCE: f64 = 0.01;

/// After an interval that turning has cut short, contacts are found for this many times as long. So fast gears sweep only
/// the teeth that are about to mesh, and the intervals soon grow again once nothing is near.
pub const TURNING_HORIZON: f64 = 2.0;

/// A pair that is about to meet is swept if it passes sideways by this fraction of the smaller collider's bounding radius in
/// a step. Less bends the gap to a ball by under a thousandth of that radius.
pub const NEAR_MISS_TRAVEL: f64 = 0.04;

/// Such a pair meets if it comes within this fraction of that radius, or of 1 m if that is less. A smaller gap takes more
/// steps of the sweep to reach.
pub const NEAR_MISS_GAP: f64 = 1e-3;

/// rad. A body that turns further in a step is a gyroscope, whose contacts are tracked. Iteration applies the gyroscopic
/// torque only once a step.
pub const GYROSCOPE_TURN: f64 = 0.25;

/// The most steps of a sweep whose gaps stay within `TURNING_TOLERANCE` of straight lines. A pair that needs more lies so
/// close that it is tracked instead.
pub const MILD_ADVANCEMENTS: usize = 3;

/// The most steps of any other sweep. One that needs more ends early, as if the shapes met there.
pub const MAX_TURNING_ADVANCEMENTS: usize = 128;

/// Where a drive may move a part by more than its thickness in a step, the first interval lets it move by this fraction.
pub const DRIVEN_ERROR: f64 = 0.1;

/// m or rad. A drive's stroke is followed through further joints and couplings while it is longer than this, which is the
/// contact margin at 1 m from the axis. Following shorter ones would slow every arm that only holds up its load.
pub const LEAST_CARRIED_STROKE: f64 = 0.02;

/// The share of its inertia with which a carried body resists a stroke. A rod that is free to swing has a quarter at its end.
pub const CARRIED_INERTIA: f64 = 0.25;

/// The most bodies, and the most coupled joints, through which one stroke is followed.
pub const MAX_CARRIED_BODIES: usize = 64;

/// 1/s. A contact rocks if, left untracked, it would make a swing's energy grow at this rate.
pub const ROCKING_GAIN: f64 = 2e-4;

/// m/s. Iteration leaves the arms of a rocking contact as they are while no point of its bodies is faster. That is far
/// below the speed at which they sleep.
pub const LEAST_ROCKING_SPEED: f64 = 1e-4;

/// Two edges or axes with less than this cosine between them cross, and have one nearest point.
pub const CROSSING_COSINE: f64 = 0.99;

/// rad/s. That point is followed while they turn more slowly than this times the square of the sine between them. Faster, it would move
/// by more than a sixth of the radius in a step, and the body would gain energy.
pub const MAX_CROSSING_SPIN: f64 = 10.0;

/// The edge of a face is sought at this fraction of its shape's thickness under it.
pub const RUNWAY_DEPTH: f64 = 0.01;

/// A body can balance on another's curve where the normal has this cosine with gravity. Beyond 37°, ordinary friction lets
/// it slip.
pub const BALANCING_COSINE: f64 = 0.8;

/// m/s². It can do so on any side if it is pressed there with this force for its mass, as a chain is on a drum. The weight of a
/// pile seldom comes to that.
pub const PRESSING_LOAD: f64 = 300.0;
