//! The direct solver, and the probe of driven masses.

/// rad. The direct and articulated solvers add substeps until no body turns more than this in one. A larger turn makes the
/// curvature slow to converge.
pub const TURN_PER_SUBSTEP: f64 = 0.15;

/// The most substeps of the direct solver in one step, which bounds the cost of a fast spin.
pub const MAX_DIRECT_SUBSTEPS: usize = 64;

/// A step whose curvature diverges is taken again with this many times more substeps, so that two retries reach the
/// most.
pub const SUBSTEP_RETRY_FACTOR: usize = 4;

/// A group of contacts alone takes a single substep if no body turns by more than this in rad, nor moves by more than
/// this fraction of its thickness. The curvature is then below the slop. Its substeps grow with the square root of that motion.
pub const STILL_TRAVEL: f64 = 1e-3;

/// It takes at least this many while it rocks, and several bodies need no more while they jostle over uneven ground.
pub const ROUGH_SUBSTEPS: f64 = 2.0;

/// m/s² or rad/s². Friction bounds have settled once a round changes no acceleration by more. In a redundant pile the
/// forces go on shifting long after that.
pub const SETTLED_ACCELERATION: f64 = 1e-2;

/// A rigid row counts as closed within this fraction of the augmented Lagrangian's tolerance, so that rounding flips no
/// redundant point in and out of the active set. With more, a support that has let go would not take its share again.
pub const RESIDUAL_SLACK: f64 = 1e-3;

/// A body is jammed if a contact gives way at this fraction of the speed of the kinematic body that pushes it. Any real
/// load makes it give far less.
pub const PINCH_GIVE: f64 = 1e-2;

/// A body is also jammed if a kinematic one pushes it with this many times the impulse that would move its whole group.
/// Friction in a heap can multiply that impulse several times.
pub const JAM_IMPULSE_RATIO: f64 = 30.0;

/// A body's speed is due to a pinch if the kinematic body's approach adds this fraction of itself to it. A body that is
/// fast for another reason so makes nothing give way.
pub const PINCH_GAIN: f64 = 0.25;

/// The factor by which position correction softens the contacts of a kinematic body that pinches, so that the overlap
/// stays there and the floor stays whole.
pub const PINCH_SOFTENING: f64 = 1e-3;

/// m/s². A servo or winch with no bound stalls at the force that gives its whole group this acceleration, so that a
/// jammed machine has finite forces.
pub const STALL_ACCELERATION: f64 = 1e5;

/// The weight of a joint's or rope's rigid row over its effective mass, and the most for any row. It is large enough
/// not to give, and finite so that redundant rows share their load.
pub const JOINT_RIGIDITY: f64 = 1e9;

/// The weight of a contact point's row over its effective mass. It is lower than a joint's, so that a jammed machine
/// gives at its contacts before its joints.
pub const CONTACT_RIGIDITY: f64 = 1e8;

/// m/s. The fastest that a contact point gives way under a steady load. With none, redundant supports such as four jacks
/// would keep for ever the uneven shares with which they came down.
pub const CONTACT_CREEP: f64 = 3e-7;

/// The weight of a row of sticking friction or of a servo over its effective mass. It is the lowest, so that a jammed
/// machine gives there first.
pub const FRICTION_RIGIDITY: f64 = 1e7;

/// m or rad. A gap below this counts as zero, so that rounding does not decide which of several limits or points
/// carries the load. Smaller position errors are left alone.
pub const LIMIT_REACHED: f64 = 1e-6;

/// m or rad. A limit or rope this near to taut takes part in an impact, and a limit bounces. It allows for the error
/// that position correction leaves.
pub const LIMIT_CLOSED: f64 = 10.0 * LIMIT_REACHED;

/// m or rad. A limit this near is reported as reached. It is above the solver's own error, so that the reading does not
/// flicker.
pub const AT_LIMIT_READING: f64 = 2e-5;

/// m. Overlap up to this is left alone, so that resting contacts need no position correction.
pub const CONTACT_SLOP: f64 = 1e-4;

/// The overlap that is left alone is also at most this fraction of the thinner collider's thickness, so that a pack of
/// cards keeps its height.
pub const CONTACT_SLOP_PER_THICKNESS: f64 = 1e-4;

/// Seconds. Strength is judged by the mean load over this time, so that a joint breaks alike at any step rate.
pub const BREAKING_TIME: f64 = 1.0 / 60.0;

/// Seconds: about how long a blow between hard parts lasts. A clutch passes its limit for this long, so a weak one passes
/// next to nothing of a blow, and a very strong one is as good as rigid.
pub const BLOW_TIME: f64 = 1e-4;

/// A rope with more points than this on dynamic bodies is added to the factor afterward, in linear time. In the matrix, it
/// would couple every pair of them.
pub const MAX_SPARSE_ROPE_POINTS: usize = 6;

/// The same for the terms of a coupling.
pub const MAX_SPARSE_COUPLING_TERMS: usize = 8;

/// m. An elastic rope counts as at least this long, which keeps its stiffness finite when it is wound right in.
pub const SHORTEST_SPRING: f64 = 1e-3;

/// The end of a rope is guessed to be taut if the last tension was this many times the winch's bound, which the drum
/// alone cannot give.
pub const DRUM_END_ONSET: f64 = 1.001;

/// Twisting friction is guessed to slip if this many times its last torque reaches the bound. A right guess saves a
/// pivot.
pub const TWIST_SLIP_ONSET: f64 = 1.01;

/// A cone is guessed to slide if its last impulse was this fraction of the bound.
pub const CONE_SLIP_ONSET: f64 = 0.99;

/// A contact force this many times that of one of the two stages before it is a blow. It is not kept as a warm start, since it
/// would upset the iterative solver.
pub const WARM_START_SPIKE: f64 = 4.0;

/// The least inverse effective mass of a row, as a fraction of its bodies' inverse masses. It keeps the weight finite
/// where the Jacobian vanishes.
pub const MIN_INVERSE_MASS: f64 = 1e-8;

/// The least inverse effective mass through a whole machine, as a fraction of the row's own. It keeps the mass finite
/// on an axis that other joints lock.
pub const MIN_ARTICULATED_INVERSE_MASS: f64 = 1e-9;

/// rad. A joint's gradients are taken at no wider a swing than this, since the swing-twist split is singular at half a
/// turn.
pub const WIDEST_SWING: f64 = 3.13;

/// The most changes of the active set that are tried before the augmented Lagrangian takes over. Pivoting is quick when
/// few rows change, but can cycle.
pub const MAX_PIVOTS: usize = 4;

/// The most Newton steps at one level of the augmented Lagrangian. A level that needs more is too stiff, and the one
/// before it stands.
pub const MAX_NEWTON_STEPS: usize = 12;

/// m/s or rad/s. An impulse may differ from its law by what changes its own bodies' speed this much, so that rounding
/// causes no pivot.
pub const IMPULSE_SPEED_TOLERANCE: f64 = 1e-6;

/// An impulse may also differ from its law by this fraction of itself, which spares rounds while a friction bound
/// settles.
pub const IMPULSE_RELATIVE_TOLERANCE: f64 = 1e-3;

/// The line search ends when the cost's slope is below this fraction of its first value. Later Newton steps make up the
/// rest.
pub const LINE_SEARCH_TOLERANCE: f64 = 1e-3;

/// The most steps of the line search. Every other one bisects, which narrows the bracket to 10⁻¹², as the stiffest row
/// needs.
pub const MAX_LINE_SEARCH_STEPS: usize = 80;

/// The weight of a bounded rigid row over its effective mass at the first level of the augmented Lagrangian, which is
/// soft enough for Newton's method to converge from anywhere.
pub const LAGRANGIAN_FIRST_RATIO: f64 = 10.0;

/// The factor by which the augmented Lagrangian's weights grow from level to level. A larger one needs fewer levels,
/// but more of them fail.
pub const LAGRANGIAN_GROWTH: f64 = 10.0;

/// The number of levels of the augmented Lagrangian, with which the last reaches the rigidity of a joint.
pub const LAGRANGIAN_LEVELS: i32 = 9;

/// m/s. If the augmented Lagrangian ends with a row that pushes although it parts faster than this, its first
/// multipliers were far too large. A sound solve leaves a thousand times less.
pub const LAGRANGIAN_PARTING_SPEED: f64 = 0.02;

/// m/s. In a substep, the augmented Lagrangian ends once no softened row gives way faster than this. Position
/// correction takes up the rest.
pub const LAGRANGIAN_MOTION_TOLERANCE: f64 = 1e-5;

/// The fraction of the mean relative speed of the bodies in contact to which a group that moves is solved. A crawler's
/// track would otherwise spend half its time on friction that changes nothing that can be seen.
pub const SLIDING_TOLERANCE: f64 = 1e-3;

/// m/s. The speed at which a row may give way when the augmented Lagrangian ends in an impact. It must be well below
/// the speeds that would start another round.
pub const LAGRANGIAN_IMPACT_TOLERANCE: f64 = 1e-7;

/// m. The distance by which a row may give way when the augmented Lagrangian ends in position correction. It must be
/// well below the errors that are corrected.
pub const LAGRANGIAN_POSITION_TOLERANCE: f64 = 1e-8;

/// The most solves in one stage or one round of an impact, while friction bounds, curvature and virtual inertia settle.
/// It bounds the cost where they do not.
pub const MAX_STAGE_ROUNDS: usize = 8;

/// m/s or rad/s. A stage is solved again while a row's curvature changes by more. It sets how fast a joint can drift
/// open.
pub const CURVATURE_TOLERANCE: f64 = 1e-6;

/// Beside the iterative solver it is at least this fraction of the mean speed at which the shared bodies' rims turn. That solver
/// disturbs them far more, and position correction closes what is left.
pub const COUPLED_CURVATURE_TOLERANCE: f64 = 3e-3;

/// m/s or rad/s. A change in curvature above this that is still growing means that the motion is too fast for the
/// substep.
pub const CURVATURE_DIVERGENCE: f64 = 1e-2;

/// In a closed loop, the largest change of velocity that curvature may ask for, as a fraction of the velocity. Near a
/// singular pose it would ask for a violent one.
pub const MAX_CURVATURE_RESPONSE: f64 = 0.1;

/// rad/s. A stage is solved again while the gyroscopic torque changes an angular velocity by more, so that it does no
/// noticeable work.
pub const GYROSCOPIC_TOLERANCE: f64 = 1e-5;

/// When the curvature diverges at the most substeps, virtual inertia is provided for this many times the load, so that
/// a snapping chain stops its load.
pub const STIFFENING_FACTOR: f64 = 16.0;

/// How often `STIFFENING_FACTOR` is applied in one stage before the curvature is left out.
pub const MAX_STIFFENINGS: usize = 8;

/// Once that has failed in this many stages of an interval, it is not tried in the others. Their joints contradict each other, and no
/// inertia would help.
pub const MAX_FAILED_STIFFENINGS: usize = 3;

/// The total inertia that is provided, as a fraction of h²·k for the substep h and the geometric stiffness k. Stability
/// needs a quarter, and the rest allows the load to grow.
pub const VIRTUAL_INERTIA_PROVIDED: f64 = 0.6;

/// The fraction of h²·k below which the inertia is raised and the stage solved again. It is a little above the limit of
/// stability.
pub const VIRTUAL_INERTIA_REQUIRED: f64 = 0.35;

/// The fraction of its difference from the body's angular velocity that virtual inertia keeps over a substep. The lag
/// damps shaking that the substep cannot resolve.
pub const VIRTUAL_INERTIA_LAG: f64 = 0.4;

/// The fraction of its stiffness that virtual inertia keeps from one substep to the next when the load falls, so that a
/// shaking load does not switch it on and off.
pub const VIRTUAL_INERTIA_DECAY: f64 = 0.5;

/// m. A taut line counts as at least this long, which keeps its transverse stiffness finite.
pub const SHORTEST_TAUT_LINE: f64 = 1e-4;

/// The most Gauss-Newton steps of position correction in one step. What is left waits for the next.
pub const MAX_CORRECTIONS: usize = 6;

/// rad/s. Position correction turns a body no faster than this, so that its linearisation holds.
pub const MAX_RECOVERY_ANGULAR_SPEED: f64 = 6.0;

/// m or rad. The locks of a closed loop are corrected to this, since its redundant rows stay redundant only while it
/// closes about this well.
pub const LOOP_TOLERANCE: f64 = 1e-9;

/// How often one step of correction is tried, each time with heavier bodies, before the error is left as it is.
pub const CORRECTION_ATTEMPTS: usize = 4;

/// The factor by which the masses grow between attempts at one step of position correction. Three such factors match
/// the rigidity of a joint.
pub const CORRECTION_DAMPING: f64 = 1e3;

/// The factor by which a step of correction may exceed the recovery speeds, so that it can keep the joints closed on its way.
pub const CORRECTION_OVERRUN: f64 = 1.5;

/// A step of correction is taken if it leaves less than this fraction of the squared error, so that rounding alone
/// moves nothing.
pub const CORRECTION_ACCEPTED: f64 = 1.0 - 1e-6;

/// Another step of correction follows if the last left less than this fraction of the squared error. Slower progress
/// means that the constraints contradict each other.
pub const CORRECTION_CONTINUED: f64 = 0.9;

/// The most bodies lying on a machine that count toward the mass that its drives move, which bounds the cost of the
/// probe.
pub const MAX_PROBED_CARGO: usize = 64;

/// m or rad. How far the probed axes are moved to see how their load changes. It is large against rounding and small
/// against any linkage.
pub const PROBE_DISPLACEMENT: f64 = 1e-3;

/// An axis that seems to move this many times the mass of its own bodies is pushing on a rigid row, and has no driven
/// mass.
pub const PROBE_HELD_RATIO: f64 = 3e6;

/// A probed axis that misses its unit speed by more than this cannot move together with the others, and has no driven
/// mass.
pub const PROBE_RATE_TOLERANCE: f64 = 0.2;

/// What is added to the unit diagonal of the probe's normal equations, so that redundant axes share their mass evenly.
pub const PROBE_REGULARIZATION: f64 = 1e-6;
