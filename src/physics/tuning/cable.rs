//! Cables, which are the ropes that have weight or thickness.

/// A cable with mass has about this many particles, while their spacing is within `PARTICLE_SPACING`. A catenary's sag is
/// then right to a thousandth.
pub const PARTICLES_PER_CABLE: f64 = 48.0;

/// m. The least and the greatest spacing of particles. Past the greatest, the cost grows in proportion to the length.
pub const PARTICLE_SPACING: [f64; 2] = [0.01, 0.4];

/// The most particles on one cable. A longer one has them farther apart.
pub const MAX_PARTICLES: f64 = 4096.0;

/// A segment that is longer than this many spacings gets a particle in its middle.
pub const SPLIT_LENGTH: f64 = 1.5;

/// A segment that is shorter than this many spacings loses a particle.
pub const MERGE_LENGTH: f64 = 0.3;

/// Between other particles, it stays if cutting its corner would shorten the cable by more than this many spacings.
pub const MERGE_LOSS: f64 = 0.01;

/// m. Bends on one body that are farther apart than this are separate wraps, with a tension between them.
pub const WRAP_GAP: f64 = 0.5;

/// A segment may cut into a round shape by this fraction of its radius, which puts a bend at every 9°.
pub const CHORD_DEPTH_PER_ROUNDNESS: f64 = 0.003;

/// The least and the greatest depth of that cut, as fractions of the cable's radius.
pub const CHORD_DEPTH_PER_RADIUS: [f64; 2] = [0.05, 0.25];

/// A segment that cuts this many times too deep is pushed out. A shallower one gets bends where it meets the surface, which
/// leaves its length alone, so that a sheave does no work on it.
pub const PUSHED_OUT_DEPTH: f64 = 4.0;

/// No bend is made nearer to a node than this fraction of the cable's radius.
pub const LEAST_BEND_SPACING: f64 = 0.1;

/// Where a cable leaves the thinner of two bodies that pinch it, it gets no bend on the thicker within this many times its radius
/// and the depth to which it has sunk.
pub const PINCH_CLEARANCE: f64 = 3.0;

/// The most bends that one segment gets in a substep, and that a whole cable does. Only a tangle needs more.
pub const MAX_NEW_BENDS: [usize; 2] = [96, 1024];

/// Bends may not lengthen a cable's line by more than this factor, in one substep or beyond its own length.
pub const TANGLED_GROWTH: f64 = 1.5;

/// Nor may they by more than this factor, if they are as many as one segment may get.
pub const LOOPING_GROWTH: f64 = 1.02;

/// A cable with this many nodes gets no more bends. That is about a hundred turns on a drum, besides the most particles.
pub const MAX_NODES: usize = 8192;

/// The most changes of which bends slide sideways, in one substep. The rest follow in the next.
pub const MAX_SLIDING_ROUNDS: usize = 16;

/// m/s. The fastest that a bend slides sideways.
pub const MAX_SLIDING_SPEED: f64 = 50.0;

/// rad. The most that a bend's normal turns as it slides in one substep, so that it follows a curved surface.
pub const MAX_SLIDING_TURN: f64 = 0.15;

/// m. Shapes within this distance of where a cable may go in a step are tested in its substeps.
pub const CABLE_MARGIN: f64 = 0.02;

/// A cable may go this many times as far in a step as its fastest part would at its present speed.
pub const CABLE_TRAVEL_FACTOR: f64 = 2.0;

/// rad. The direct solver adds substeps until no body that a cable is bent round turns more than this in one.
pub const WRAP_TURN_PER_SUBSTEP: f64 = 0.05;

/// It also adds them until a blow on a taut cable makes no more than this much of its progress in one.
pub const BLOW_PER_SUBSTEP: f64 = 0.1;

/// rad. A body that a cable is bent round by more than this is past the sudden part of its blow.
pub const GLANCING_WRAP: f64 = 0.7;

/// For the pace of a blow, a cable's length is taken to be this many of the spans beside the body.
pub const SPANS_PER_LENGTH: f64 = 4.0;

/// The least and the greatest weight of a segment's row, over the mass of a particle. More would drown the mass in rounding.
pub const SEGMENT_RIGIDITY: [f64; 2] = [1e7, 1e10];

/// Within those bounds, that weight is this many times the mass of the heaviest body that the cable holds.
pub const SEGMENT_RIGIDITY_PER_LOAD: f64 = 1e6;

/// The fraction of a rigid segment's stretch that one substep takes back, so that rounding does not add up.
pub const STRETCH_FEEDBACK: f64 = 0.2;

/// 1/s. The fastest rate of strain at which it does so. Larger errors are removed by moving the particles, which adds no speed.
pub const MAX_STRETCH_RECOVERY: f64 = 2e-3;

/// The strain of a rigid segment above which the particles are moved to remove it.
pub const CORRECTED_STRAIN: f64 = 2e-4;

/// The most Newton steps of that correction in one substep.
pub const MAX_STRAIN_CORRECTIONS: usize = 2;

/// The weight of a segment over that of a particle, in that correction.
pub const STRAIN_CORRECTION_WEIGHT: f64 = 1e4;

/// m. How much longer than its rest length the straight line across a span of particles may be. The row that holds it there
/// stops a load that snaps the span taut, and is idle under a steady one.
pub const CHORD_SLACK: f64 = 2e-4;

/// A span that is longer than its chord by less than this fraction counts as taut in an impact.
pub const TAUT_SAG: f64 = 2e-3;

/// m/s². A segment resists shortening with its own mass times gravity, or times this if that is more. A cable that is
/// lowered on to the ground then folds, and does not sink into itself.
pub const LEAST_BUCKLING_ACCELERATION: f64 = 1.0;

/// A straight cable that is being shortened is given a kink of this many radians, from which it can buckle.
pub const BUCKLING_KINK: f64 = 0.02;

/// A segment's sideways motion is damped for at least this many substeps, which keeps a light cable stable under any load.
pub const LEAST_SIDEWAYS_DAMPING: f64 = 0.6;

/// Seconds. The most of a rope's `damping` that acts on its sideways motion. More would make it stiff.
pub const MAX_SIDEWAYS_DAMPING: f64 = 0.05;

/// The weight of a particle's sticking friction, over its mass.
pub const PARTICLE_FRICTION_RIGIDITY: f64 = 1e3;

/// The most times that a stage is solved again for a cable's particles. What is left is taken up in the next stage.
pub const MAX_PARTICLE_ROUNDS: usize = 4;

/// m/s. A stage is solved again if a particle's impulses are wrong by what changes its speed this much.
pub const PARTICLE_SPEED_TOLERANCE: f64 = 2e-3;

/// m/s. It is also solved again if the curvature of a segment has changed by this much.
pub const SEGMENT_CURVATURE_TOLERANCE: f64 = 2e-4;

/// The greatest curvature of a segment, as the fraction of its length that it gains in one substep.
pub const MAX_SEGMENT_CURVATURE: f64 = 0.1;

/// A stage is solved again while the friction of a wrap is wrong by more than this fraction of the tension.
pub const CAPSTAN_TOLERANCE: f64 = 1e-3;

/// The greatest exponent of the capstan law. A wrap with more holds any load by a tension that is lost in rounding.
pub const MAX_CAPSTAN_EXPONENT: f64 = 20.0;

/// The mass that a flow has by itself, over the mass of the cable's load. It only keeps the matrix regular.
pub const FLOW_MASS: f64 = 1e-7;

/// The greatest weight of a span's row, over the same. Rounding must leave some of `FLOW_MASS` beside it.
pub const CHORD_RIGIDITY: f64 = 1e7;

/// m/s. A cable may sleep while no part of it is faster.
pub const SLEEP_CABLE_SPEED: f64 = 1e-3;

/// The most kinetic energy that the sideways damper may stand for in a span's spin, as a share of that of the cable and the
/// bodies on it. A steady swing needs under a hundredth, and is slowed if it needs more than this.
pub const MAX_SWING_ENERGY: f64 = 0.05;

/// The user is told when a rope that should not stretch is longer than it should be by this fraction.
pub const REPORTED_ROPE_STRETCH: f64 = 0.01;
