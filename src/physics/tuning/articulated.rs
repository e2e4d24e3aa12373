//! The articulated solver.

/// The most substeps of a tree. One that needs more goes to the direct solver.
pub const MAX_ARTICULATED_SUBSTEPS: usize = 48;

/// A tree whose loads need more substeps than the first of these goes to the direct solver, where virtual inertia is cheaper. The second
/// is for one that is on the ground, whose load is mostly a blow that is already over.
pub const MAX_LOADED_SUBSTEPS: [f64; 2] = [12.0, 32.0];

/// A tree that lies on the ground takes one substep while no link turns by more than this in rad, nor slides by more than this fraction of
/// its thickness, for each joint that it has. Its substeps grow with the square root of that motion.
pub const LYING_TRAVEL: f64 = 1e-3;

/// It lies there while friction uses less than this fraction of its bounds. The onset of sliding needs the usual substeps.
pub const LYING_GRIP: f64 = 0.9;

/// rad. A tree in which a link has turned further in one substep is tried again, since the series for a rotation then
/// loses its accuracy.
pub const MAX_ARTICULATED_TURN: f64 = 0.6;

/// A tree on which nothing does work is tried again with twice the substeps if it has gained this fraction of its kinetic energy. With less,
/// a chain that wavers would keep its losses and drop its gains, and so be damped.
pub const GAIN_FRACTION: f64 = 0.02;

/// One that nothing brakes either is tried again if it has gained or lost this fraction. A swing that is resolved wavers by less.
pub const DRIFT_FRACTION: f64 = 0.005;

/// m/s. The change must also be more than its energy at this speed, which would lift it by half a millimetre.
pub const DRIFT_SPEED: f64 = 0.1;

/// How often it is so tried again. A change that is left is not due to the substeps.
pub const DRIFT_RETRIES: u8 = 2;

/// The most rounds of one stage: for a machine, and for the loosest tree. If they do not suffice, the interval is taken again with twice the
/// substeps, which is of little use to a limb that is pinned under another.
pub const MAX_ARTICULATED_ROUNDS: [f64; 2] = [12.0, 18.0];

/// The gap that a lock may be left with, as a fraction of its link's size or in rad. A smaller one takes more rounds.
pub const LOCK_TOLERANCE: f64 = 1e-5;

/// Hz. Above this rate of substeps `LOCK_TOLERANCE` shrinks in proportion, since a gap is closed within one substep and so
/// becomes a speed. So do the rows' tolerances, where the step itself is that short, or a row could miss its whole load.
pub const TOLERANCE_RATE: f64 = 240.0;

/// Within an interval, a lock may also be left open by this fraction of the rows' error. Position correction closes it.
pub const LOCK_SHARE: f64 = 0.3;

/// The largest gap that a lock may start an interval with, in the units of `LOCK_TOLERANCE`. A wider one is left to the
/// direct solver, which closes it without adding energy.
pub const STARTING_GAP: f64 = 1e-4;

/// The deepest overlap or overrun of a limit that a tree may start with, as a fraction of the body's size or in rad.
/// A deeper one is left to the direct solver, which undoes it gradually.
pub const ARTICULATED_DEPTH: f32 = 0.1;

/// The same for an overlap of a tree that is solved loosely. It is undone by `ARTICULATED_DEPTH` in each interval.
pub const LIMP_DEPTH: f32 = 0.4;

/// An idle contact is left out of a tree's solve if its gap is over this fraction of its thickness. A link that closes it costs a
/// second solve.
pub const IDLE_GAP: f32 = 2e-3;

/// 1/s. After the first round of a stage, no row may miss its law by more than this times its body's size. So steady
/// motion, which the warm start predicts, is as exact as in the direct solver.
pub const ROW_TOLERANCE: f64 = 1e-4;

/// The factor by which that tolerance grows with each round. As on the ladder, the error that is accepted grows with the
/// time that it saves. The next stage goes on from where this one stops.
pub const TOLERANCE_GROWTH: f64 = 30.0;

/// 1/s. It grows that fast up to this, which leaves an overlap of about 1 % of a body's size in a substep.
pub const LOOSE_ROW_TOLERANCE: f64 = 2.5;

/// 1/s. The same for a tree with a drive. With more, a cart that strikes a kerb squarely would come off it askew.
pub const MACHINE_ROW_TOLERANCE: f64 = 0.03;

/// A tree with no drive and up to this many joints is solved as closely as a machine. Each further joint doubles its
/// tolerance, since rounds then cost more and a blow takes more of them.
pub const EXACT_PASSIVE_JOINTS: usize = 3;

/// 1/s. The same for a body with no joints. With more, a box that a belt picks up would slip for the wrong time.
pub const LONE_ROW_TOLERANCE: f64 = 3e-3;

/// The factor by which it grows after that, since taking an interval again costs as much as many rounds.
pub const LATE_TOLERANCE_GROWTH: f64 = 1.25;

/// 1/s. A tree that has been left with more error is crashing, and its contacts count as churning. No machine is left with so much.
pub const CRASHING_ERROR: f32 = 0.2;

/// In a heap or a large tree with no drive, no round's tolerance is below this fraction of the error that the tree's last stages were left with. Being
/// below 1, it lets that error die away.
pub const RECENT_TOLERANCE: f64 = 0.5;

/// In a heap, position correction waits until an overlap is this many times what that error makes in a substep.
pub const EXCUSED_ERROR: f64 = 2.0;

/// 1/s. The first tolerance of a tree that takes turns with the iterative solver, whose own contacts are no closer.
pub const SHARED_ROW_TOLERANCE: f64 = 0.1;

/// Seconds. Friction may also miss its bound by the fraction that this times the tolerance gives, which is a tenth at
/// `LOOSE_ROW_TOLERANCE`. The bound of a hard blow is slow to settle.
pub const FRICTION_ERROR_TIME: f64 = 0.04;

/// Friction goes on sliding from round to round while it is over this fraction of its new bound. If it could leap to any bound, then in a
/// landing on a corner it and the normal impulse would raise each other without end.
pub const CONE_SLIP_KEPT: f64 = 0.9;

/// A contact begins a stage sliding if its link alone would take this fraction of friction's bound to stop.
pub const CONE_SLIPPING: f64 = 0.3;

/// Friction beyond twice its bound counts this many times more as error. It always brakes, so it would add up from stage to stage.
pub const EXCESS_FRICTION_WEIGHT: f64 = 8.0;

/// m. A row's error is measured against the size of its body, or against this if that is less.
pub const LARGEST_ERROR_SIZE: f64 = 0.2;

/// The least and the most rigidity, which is the slope of a rigid row over its own effective mass. With more, rounding would
/// spoil the forces.
pub const RIGIDITY: [f64; 2] = [5.0, 1e6];

/// The rigidity after an error of 1/s. Below that error it grows with the inverse square.
pub const RIGIDITY_AT_UNIT_ERROR: f64 = 10.0;

/// How many rounds of a stage keep the rigidity that it began with. A wheel that meets a bump is exact after that many.
pub const STEADY_ROUNDS: usize = 4;

/// 1/s. After less error than this, a stage begins so stiff that two supports which disagree by a hair push with huge forces.
pub const STIFF_START_ERROR: f64 = 0.1;

/// The rows of such a stage have fought each other if a round's error is this many times the first round's.
pub const FIGHTING_GROWTH: f64 = 2.0;

/// 1/s. The interval is then taken again, as if after this error.
pub const SOFT_START_ERROR: f32 = 1.0;

/// The fraction of a stage's error that still counts toward the rigidity of the next.
pub const ERROR_MEMORY: f64 = 0.9;

/// The rigidity of sticking friction over that of a point. It is lower, so that a jam gives there first.
pub const FRICTION_SOFTENING: f64 = 0.3;

/// A link's rigid rows are as stiff as if it had at least this fraction of its tree's mass, since it may carry all of that.
pub const BORNE_FRACTION: f64 = 0.05;

/// The overlap of two links of one tree that is left alone, as a fraction of their thickness. Iteration would take many
/// steps to remove less.
pub const SELF_CONTACT_SLOP: f64 = 2e-3;

/// The factor by which a sweep overshoots on such a contact. It counts only the two links' own masses, while the tree adds to those. Below
/// 2 it converges whatever the tree adds.
pub const SELF_CONTACT_RELAXATION: f64 = 1.5;

/// The fewest links that are worth handing to another thread.
pub const LINKS_PER_TASK: usize = 32;

/// The fewest trees that a thread gets as a share of its own. Fewer would leave many lanes of its batches empty.
pub const TREES_PER_SHARE: usize = 16;
