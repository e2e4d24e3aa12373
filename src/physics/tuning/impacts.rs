//! Impacts: their times, their margins and their rounds.

/// m/s, or rad/s at a joint's limit. A slower approach does not bounce, so that bouncing comes to an end.
pub const RESTITUTION_THRESHOLD: f64 = 0.05;

/// m/s. A point that parts more slowly than this still counts as resting, and takes part in an impact. It allows for
/// the error that iteration leaves.
pub const RESTING_SPEED: f64 = 1e-4;

/// A collider may safely close by its thickness times this and times its thickness over its bounding radius. For a limb
/// that is the whole radius, since blunt shapes glance off each other rather than pass through.
pub const BLUNT_TRAVEL: f64 = 4.0;

/// Seconds. A pair that closes by more than is safe this quickly is an impact even without restitution.
pub const FAST_CROSSING_TIME: f64 = 1.0 / 60.0;

/// A point has arrived once its gap is below this fraction of the smaller collider's bounding radius, or of 1 m if that
/// is less. A smaller gap takes more intervals to reach.
pub const IMPACT_GAP: f64 = 1e-4;

/// Impacts are predicted this fraction of an interval beyond its end. The solvers slow a speculative point up to a
/// substep before it touches, which would otherwise weaken the bounce.
pub const IMPACT_LOOK_AHEAD: f64 = 0.3;

/// A body's impact margin is widened again only by an impact that needs this many times more, which bounds the searches
/// for each body.
pub const IMPACT_MARGIN_GROWTH: f64 = 1.5;

/// The most bodies to which one impact gives a margin, which bounds its cost in a pile. The second is for one with no bounce in an island that churns.
pub const MAX_BODIES_PER_IMPACT: [usize; 2] = [128, 32];

/// The most dynamic colliders, nearest first, with which a body with an impact margin gets contacts. It is twice the
/// number of equal spheres that can touch one.
pub const MAX_IMPACT_NEIGHBOURS: usize = 24;

/// An island's step is cut into at most this many intervals over its number of bodies and contacts, so that a large
/// island times its impacts less finely.
pub const INTERVAL_BUDGET: usize = 3072;

/// The intervals that an island may always take in a step if its impacts need them, and the most that any takes.
pub const INTERVALS_PER_STEP: [usize; 2] = [4, 64];

/// Closing in on one time of impact takes about this many intervals. With too few left for that, impacts are taken
/// together and early.
pub const INTERVALS_PER_IMPACT: usize = 3;

/// An impact more than this fraction of a step away is approached in two intervals, since forces bend the path on the
/// way.
pub const FAR_IMPACT: f64 = 0.125;

/// The first interval toward a far impact covers this fraction of the predicted time, so that it ends short of it.
pub const FAR_IMPACT_AIM: f64 = 0.95;

/// Seconds. Less time than this is not worth a solve, and dividing by it would give huge forces.
pub const SHORTEST_INTERVAL: f64 = 1e-9;

/// An interval of at least a step over this number replaces the warm start, and a shorter one is blended in. A small
/// impulse over a very short time is a huge force, which would upset the next solve.
pub const WARM_START_BLEND: f64 = 2.0;

/// A contact that closes at less than this fraction of the fastest one's speed is left to the other solvers, so that
/// the rounds end.
pub const NEGLIGIBLE_CLOSING: f64 = 1e-4;

/// The most rounds of one impact. A wedged body would never finish, and after this many it stops without a bounce.
pub const MAX_IMPACT_ROUNDS: usize = 512;

/// The most bodies and contacts that the rounds of one island may solve in a step, which bounds the cost of a bouncy
/// pile.
pub const MAX_IMPACT_WORK: usize = 2048;

/// What each of an island's bodies adds to `MAX_IMPACT_WORK`, so that all of a gas of balls can bounce in each step.
pub const IMPACT_WORK_PER_BODY: usize = 8;

/// The most times that the impacts of one interval are played out, each time with the struck bodies' new contacts. A
/// ball in a crowd is seldom turned around more often.
pub const MAX_IMPACT_PASSES: usize = 8;

/// The factor by which the rounds look beyond their window, so that rounding leaves out no impact that is due in it.
pub const WINDOW_MARGIN: f64 = 1.05;

/// Measuring the speeds of this many contacts counts as solving one, toward `MAX_IMPACT_WORK`.
pub const IMPACT_CONTACTS_PER_WORK: usize = 32;

/// The most contacts in one round, fastest first, which bounds the size of its factorisation.
pub const MAX_ROUND_CONTACTS: usize = 256;

/// When the rounds run out, up to this many contacts are stopped exactly. More would be slow, and are left to the
/// iterative solver.
pub const MAX_LAST_CONTACTS: usize = 24;

/// A large island takes fewer intervals if its bodies then bounce early by no more than this fraction of their thickness.
pub const EARLY_BOUNCE: f64 = 0.05;

/// The most rounds of one impact in a crowd. What still closes after them stops without a bounce.
pub const MAX_CROWD_ROUNDS: usize = 16;
