//! Soft bodies. A length in cells is a multiple of the side of a cube with the mean volume of an element.

/// Cells. A node or facet this near to something is a speculative contact, before what its speed adds. It allows for
/// the deformation within a step.
pub const SOFT_CONTACT_MARGIN: f64 = 0.3;

/// A soft body's contact margin grows by this many times the distance that the pair closes in a step, since a blow can
/// speed a node up.
pub const SOFT_SPEED_MARGIN: f64 = 1.5;

/// Cells. A node this deep in the body that it is pinned to was built into it, and gets no contact. Neither does a
/// corner this far behind a facet.
pub const SOFT_EMBEDDED_DEPTH: f64 = 0.25;

/// Cells. A dynamic body this far past a node has forced its way in, and is let pass, since pushing it out could invert
/// the cells.
pub const SOFT_ENGULFED_DEPTH: f64 = 0.5;

/// Cells. A node up to this deep behind another soft body's facet is pushed out through it. A deeper one may be nearer
/// to the far side.
pub const SOFT_PAIR_DEPTH: f64 = 1.5;

/// A node meets another soft body's facet only if their normals oppose with at least this cosine, so that faces that
/// lie side by side do not catch.
pub const SOFT_PAIR_FACING: f64 = 0.3;

/// A node may lie this fraction of a facet beyond its edge and still meet it, so that none slips between two facets of
/// a convex surface.
pub const SOFT_PAIR_OVERHANG: f64 = 0.25;

/// The least cosine between a facet's inward normal and the way out of a shape, for a contact inside the facet. It
/// leaves out facets that face away.
pub const FACET_FACING: f64 = -0.1;

/// The least cosine between a facet's inward normal and the way out of a shape, for a contact on the facet's edge. It
/// is stricter than inside, so that of two facets that share the edge, the one that faces the shape takes it.
pub const FACET_EDGE_FACING: f64 = 0.5;

/// Cells. A facet gets a contact of its own only if it is this much nearer to a shape than its corners, which would
/// otherwise make it redundant.
pub const FACET_LEAD: f64 = 1e-3;

/// The most contacts of one soft body, nearest first, which bounds the cost of the sweeps.
pub const MAX_SOFT_CONTACTS: usize = 1024;

/// The most corners of a hull that are tried against each facet. A hull with more is nearly round, and stands on eight
/// of them.
pub const MAX_SHAPE_CORNERS: usize = 32;

/// Cells. A latch or a hand takes the nodes this near to the nearest one, so that its force is not all on one node.
pub const HANDFUL_CELLS: f64 = 1.2;

/// A latch or a hand takes the nodes within this fraction of the body's diagonal if that is more, so that a fine mesh
/// is held as firmly as a coarse one.
pub const HANDFUL_FRACTION: f64 = 0.12;

/// Cells. Nodes whose distances from a pin's box differ by less are equally near, so that rounding does not pick among
/// them.
pub const PIN_BOX_TOLERANCE: f64 = 1e-6;

/// The stiffness of a pin to an immovable body, over its node's own. It is large enough not to give, and small enough
/// not to spoil the factorisation.
pub const PIN_STIFFNESS: f64 = 1e7;

/// m/s. A soft body's overlap is undone no faster than this. It is low because the nodes keep the speed that they are
/// given.
pub const SOFT_RECOVERY_SPEED: f64 = 0.3;

/// A contact with a dynamic body gives way above this many times the material's stiffness on a cell's face, plus the
/// allowances for `SOFT_STOPPED_SPEED` and `SOFT_HELD_ACCELERATION`. Without a bound, the forces on a node that is
/// pinched between two parts of one machine would grow without end.
pub const SOFT_CONTACT_STRENGTH: f64 = 2.0;

/// m/s. A contact is also strong enough to stop one cell from this speed within a step, so that a very soft body still
/// lands.
pub const SOFT_STOPPED_SPEED: f64 = 20.0;

/// m/s². A contact is also strong enough to give the whole body this acceleration, so that one point can carry its
/// weight.
pub const SOFT_HELD_ACCELERATION: f64 = 20.0;

/// A sweep takes this fraction of the sum of the two tangential compliances as that of each. It is more than their
/// mean, so that the stiffer tangent does not overshoot.
pub const SOFT_FRICTION_COMPLIANCE: f64 = 0.75;

/// The most Newton iterations of a group in one step, which bounds the cost of a hard blow.
pub const MAX_SOFT_ITERATIONS: usize = 20;

/// How often in one iteration newly closed contacts join the active set. Any that are left join in the next.
pub const MAX_SOFT_CONTACT_ROUNDS: usize = 6;

/// The most Gauss-Seidel sweeps over the active contacts in one round. Redundant contacts converge slowly, and go on
/// from their warm start.
pub const MAX_SOFT_SWEEPS: usize = 120;

/// Cells. The sweeps end when they move nothing this far. It is well below the tolerance of Newton's method, which they
/// would otherwise keep from converging.
pub const SOFT_SWEEP_TOLERANCE: f64 = 1e-6;

/// They also end when they move nothing by this fraction of the longest Newton step.
pub const SOFT_SWEEP_SHARE: f64 = 5e-3;

/// A sweep leaves a force as it is if the change would move its point by less than this fraction of the distance at which the sweeps end.
/// That spares most of their work, which is in passing each change on.
pub const SOFT_LEAST_CHANGE: f64 = 0.5;

/// Cells. Newton's method has converged when its step moves no node this far. The step is still taken, so the error
/// left is far smaller.
pub const SOFT_NEWTON_TOLERANCE: f64 = 2e-4;

/// How often the line search halves a Newton step that raises the potential, before it takes what is left.
pub const MAX_SOFT_HALVINGS: usize = 8;

/// The stiffness is factored again if the potential misses its prediction by this fraction of the Newton decrement.
/// Until then the old factor, which is most of the cost, serves.
pub const REFACTOR_MISMATCH: f64 = 0.15;

/// The stiffness is also factored again if an iteration leaves more than this fraction of the last Newton decrement,
/// since a fresh factor converges much faster.
pub const REFACTOR_CONVERGENCE: f64 = 0.3;

/// m/s. A change in the contact forces that alters the body's velocity by this much in a step is a shock. BDF2 would
/// carry it on and add energy, so that step uses backward Euler.
pub const SHOCK_SPEED: f64 = 0.05;

/// The threshold for a shock grows by this fraction of the body's own speed, so that the bumps of rolling are not
/// shocks.
pub const SHOCK_FRACTION: f64 = 0.03;

/// It grows too by this many times what circling changes the velocity by in a step. Returning from backward Euler to BDF2
/// upsets the force by about that, and would otherwise be a shock itself, for ever.
pub const CIRCLING_SHOCK: f64 = 1.25;

/// m². A node that moves farther in a step counts as not finite, and its body is stopped before its numbers overflow.
pub const MAX_SQUARED_SOFT_DISPLACEMENT: f64 = 1e18;

/// Two principal stretches count as at least this together, since a cell that is crushed flat has no defined rotation.
pub const MIN_STRETCH_SUM: f64 = 1e-3;

/// A spring of the mass-spring model that is shorter than this fraction of the cube root of its share of the volume has no length. The
/// stiffness of its nodes would otherwise be lost in the rounding of its own.
pub const COLLAPSED_SPRING: f64 = 1e-3;

/// The most rigid bodies that feel one soft body's inertia, which bounds the dense block that it adds to the direct
/// solver. The others get their forces as predicted.
pub const MAX_COUPLED_BODIES: usize = 8;

/// The fraction of its own compliance that is added to a pin's row in a soft body's linear response, since pins can be
/// redundant.
pub const PIN_REGULARIZATION: f64 = 1e-4;

/// The fraction of its own compliance that is added to a contact's row in a soft body's linear response. It is larger
/// than a pin's, since many contacts on one face are nearly redundant, and would answer a small motion with large
/// opposed forces.
pub const CONTACT_REGULARIZATION: f64 = 0.03;

/// Cells. Contacts that are predicted to stay open share the force of a stop if they are at most this much farther off
/// than the nearest, so that a flat face is met evenly.
pub const SOFT_STOP_BAND: f64 = 0.05;

/// The least compliance of a stop, as a fraction of what it would be with nothing holding the soft body. It keeps
/// rounding from making the stiffness infinite.
pub const SOFT_STOP_LEAST_COMPLIANCE: f64 = 1e-6;

/// A rigid body's contacts add at most this many times the masses that are in play to its own, in the prediction. Much
/// more would hold it back from lifting off the ground.
pub const MAX_BACKING: f64 = 10.0;

/// m/s². In the prediction, a body counts as heavy enough for its load to speed it up by no more than this. The load of a
/// light one is mostly that of its joints, which the prediction cannot follow. The rigid solver uses the true mass.
pub const MAX_PREDICTED_ACCELERATION: f64 = 100.0;

/// Cells. A point is swept along the true path of a turning shape once a straight path would be wrong by this much in a step.
pub const SOFT_TURNING_ONSET: f64 = 0.01;

/// Cells. A step is cut into halves while a shape that may touch a soft body would leave a straight path by more than this.
pub const SOFT_TURNING_TOLERANCE: f64 = 0.1;

/// Two contacts lie on the same floor if their normals have this cosine, which is 0.08°.
pub const SOFT_FLOOR_COSINE: f64 = 1.0 - 1e-6;

/// Cells. A node is borne across a gap up to this wide between two flush faces, since the cells around it could not enter.
pub const SOFT_BRIDGED_GAP: f64 = 0.5;

/// The two sides of such a gap face each other with at least this cosine.
pub const SOFT_BRIDGED_COSINE: f64 = 0.9;

/// The most planes of one soft body in which seams are sought, those with the most nodes first. Each has a bit in a `u32`.
pub const MAX_SOFT_FLOORS: usize = 32;

/// Cells. How much farther than a rigid body has really moved a soft one may follow it. Steady accelerations stay below it.
pub const SOFT_FOLLOWING_ERROR: f64 = 0.02;

/// A node that lies on a mesh looks for its patches from this fraction of a cell above it, where its side is certain.
pub const NODE_LIFT: f64 = 0.01;

/// The most contacts of one node with one mesh, which is enough for a corner.
pub const NODE_PATCHES: usize = 3;

/// Cells. An island's energy is audited if one of its bodies moves by more than this in a step, or overlaps by more.
pub const SOFT_AUDITED_TRAVEL: f64 = 0.004;

/// It is audited too if a body that touches a soft one carries more than this many `UNIT_LOAD`s for its mass.
pub const SOFT_AUDITED_LOAD: f64 = 2.0;

/// A step is taken again in halves if it adds more than this share of its island's kinetic and strain energy, beyond the
/// kinetic energy of `SOFT_GAIN_SPEED`.
pub const SOFT_GAIN_FRACTION: f64 = 0.01;

/// m/s. Parting an overlap may add about this much.
pub const SOFT_GAIN_SPEED: f64 = 0.05;

/// The shortest piece into which a step that adds energy is cut, as a share of it.
pub const SHORTEST_SOFT_RETAKE: f64 = 1.0 / 32.0;
