//! The step as a whole: its substeps, free flight, sleep, triggers, threads and spare memory.

/// An island sleeps once no point of its bodies has been faster than `speed` (m/s) for `time` (s).
pub struct SleepThreshold {
    pub speed: f64,
    pub time: f32,
}

/// Hz. A longer step is cut into equal parts at this rate or more, so that a low rate costs no accuracy. The other
/// values here were chosen at this rate.
pub const MIN_STEP_RATE: f64 = 60.0;

/// The number of substeps of the iterative solver, and the fewest of the direct and articulated solvers. More make piles
/// stiffer, at a cost in proportion.
pub const SUBSTEPS: usize = 4;

/// m/s. Overlaps and violated joints are undone no faster than this, so that a bad start does not explode.
pub const MAX_RECOVERY_SPEED: f64 = 3.0;

/// The fraction of a bound or of an interval that counts as all of it. It keeps rounding from deciding whether a force
/// is saturated.
pub const NEARLY_ALL: f64 = 0.999;

/// m²/s² and rad²/s², summed. A faster body counts as not finite and is stopped, since its numbers would soon overflow.
pub const MAX_SQUARED_SPEED: f64 = 1e24;

/// rad. A body that tumbles in free flight turns no further in a substep, so that its angular momentum keeps its
/// direction.
pub const TUMBLING_TURN: f64 = 0.25;

/// The most substeps that it gets, which is enough for 70,000 rpm.
pub const MAX_TUMBLING_SUBSTEPS: usize = 512;

/// rad/s. A body that turns faster may be going round an axis, so that its velocity turns too. Its drag is then taken
/// alike in all directions, which errs by 0.2 % at most where the slope along the airflow would err by half.
pub const DRAG_TURNING_SPEED: f64 = 6.0;

/// Seconds. Drag that would stop a body sooner needs its full slope to be stable.
pub const DRAG_STIFF_TIME: f64 = 1.0 / 60.0;

/// The most fixed-point iterations of the implicit midpoint rule for a tumbling body. One that needs more is too fast
/// to resolve, and keeps its angular velocity.
pub const GYROSCOPIC_ITERATIONS: usize = 32;

/// The square of the relative change at which the implicit midpoint rule for a tumbling body has converged. It is near
/// rounding, so that tumbling keeps its energy.
pub const GYROSCOPIC_SQUARED_ERROR: f64 = 1e-22;

/// The relative difference below which a body's moments of inertia count as equal, which spares it the gyroscopic
/// torque.
pub const ISOTROPY_TOLERANCE: f64 = 1e-9;

/// m. A stated moment of inertia is at least that of the body's mass at this radius, since one of zero cannot be
/// inverted. The smallest shape has more.
pub const LEAST_GYRATION_RADIUS: f64 = 1e-5;

/// A moment that is raised to that is raised further, to this fraction of the distance of the centre of mass from the body's
/// origin. A joint there is then well conditioned, and its inertia is off by a millionth.
pub const POINT_MASS_RADIUS: f64 = 1e-3;

/// The fraction of gravity below which all other forces on a body count as none. Its times of impact are then predicted
/// along a parabola.
pub const FREE_FALL_TOLERANCE: f64 = 0.5;

/// When an island that has only contacts sleeps. The speed is above the creep that iteration leaves in a pile, which
/// could otherwise never sleep.
pub const SLEEP_IN_CONTACT: SleepThreshold = SleepThreshold { speed: 5e-3, time: 0.5 };

/// When an island with joints or ropes sleeps. It is stricter, or a slow pendulum would freeze at the top of its swing.
pub const SLEEP_WITH_CONSTRAINTS: SleepThreshold = SleepThreshold { speed: 5e-4, time: 1.0 };

/// When an island with a soft body sleeps. It sways like a pendulum, but its nodes are never quite as still.
pub const SLEEP_WITH_SOFT_BODIES: SleepThreshold = SleepThreshold { speed: 1e-3, time: 1.0 };

/// When a body that touches nothing sleeps. Nothing slows it, so it may sleep only if it does not move at all.
pub const SLEEP_IN_FLIGHT: SleepThreshold = SleepThreshold { speed: 0.0, time: 0.5 };

/// m or rad. A servo this near its target no longer keeps its island awake. It is ten times what the solver holds a
/// position to.
pub const SERVO_ARRIVED: f64 = 1e-5;

/// m. A body enters a trigger on coming this near, so that rounding does not hide an exact touch.
pub const TRIGGER_ENTRY_DISTANCE: f64 = 1e-6;

/// m. A body leaves a trigger on going this far from it. The hysteresis keeps one that rests on the edge from
/// flickering.
pub const TRIGGER_EXIT_DISTANCE: f64 = 1e-3;

/// rad. A path is swept through triggers in straight pieces that each turn at most this much. Larger pieces could miss
/// the corner of a turning body.
pub const TRIGGER_SWEEP_ANGLE: f64 = 0.05;

/// The most straight pieces in which one body is swept through triggers in a step, which bounds the cost of a fast
/// spin.
pub const MAX_TRIGGER_SWEEPS: f64 = 64.0;

/// m. A new copy may overlap a dynamic body this much and still have room, since resting bodies sink into each other a
/// little.
pub const SPAWN_OVERLAP: f64 = 1e-3;

/// With more active bodies than this, the whole step moves onto a thread of the pool. With fewer, that costs more than
/// the hand-offs save. A cell of a soft body counts as a body.
pub const BODIES_FOR_THREAD_POOL: usize = 200;

/// A thread watches this long for more of a step's work before it goes to sleep. The serial stretches of a step are shorter.
pub const HELPER_PATIENCE: std::time::Duration = std::time::Duration::from_micros(1000);

/// The fewest bodies or joints that are worth handing to another thread.
pub const BODIES_PER_TASK: usize = 256;

/// The fewest contacts or distant pairs that are worth handing to another thread.
pub const PAIRS_PER_TASK: usize = 128;

/// The fewest contacts of one island that are worth another thread's counting.
pub const CONTACTS_PER_CENSUS: usize = 1024;

/// Work of uneven cost is cut into this many parts for each thread, so that the threads end together.
pub const PARTS_PER_THREAD: usize = 8;

/// The number of moved proxies in one task of the pair search.
pub const PROXIES_PER_TASK: usize = 64;

/// The iterative solver takes a thread for each of this many contacts or joints in its largest colour.
pub const COLOR_PER_PART: usize = 128;

/// Its threads share a colour that has at least this many for each of them.
pub const LEAST_SHARED_COLOR: usize = 16;

/// A body's own work there, against that of one of its contact points.
pub const BODY_WORK: usize = 4;

/// The fewest batches of joints that are worth another thread's filling.
pub const JOINT_BATCHES_PER_TASK: usize = 32;

/// About as many bodies as one core's share of the cache holds. Each thread takes this many through several passes
/// before it begins the next.
pub const BODIES_PER_CACHE_BLOCK: usize = 1024;

/// A direct solver that has not been needed for this many intervals is freed. Freeing it sooner would make a scene
/// whose islands come and go allocate.
pub const SPARE_SOLVER_INTERVALS: usize = 120;

/// Long lists give back their spare memory once in this many steps or runs. In a crash their lengths swing widely from one to the
/// next, and fresh memory is slow.
pub const TRIMMING_PERIOD: usize = 64;

/// How many unused islands are kept for their memory, beyond as many as are in use, so that a small scene never
/// allocates one.
pub const SPARE_ISLANDS: usize = 256;

/// A kinematic body pushes what it pinches to at most this many times its own speed: without joints, and with them,
/// since a lever can rightly move far faster. A wedge of 14° gives the first.
pub const PINCH_SPEED_RATIO: [f64; 2] = [4.0, 30.0];

/// m/s². A slow body stays awake while it accelerates steadily by more than this, which a slope of a thousandth of a
/// degree gives.
pub const SLEEP_ACCELERATION: f32 = 1e-4;

/// An acceleration is steady if it changes by less than this fraction in a step. The sway of a pile changes by more.
pub const SLEEP_STEADINESS: f32 = 0.01;
