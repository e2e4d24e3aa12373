//! The thresholds and iteration limits of the geometry. Each has no unit unless its comment starts with one.
//!
//! Changing any of them changes the results of simulations.

// Distance and penetration

/// The most iterations of GJK. Polyhedra need a handful; a curved shape converges without ever being exact.
pub const GJK_MAX_ITERATIONS: usize = 64;
/// GJK stops once a new support point could shorten the squared distance by less than this fraction of it.
pub const GJK_CONVERGENCE: f64 = 1e-12;
/// m. GJK also stops once the distance is known this well, which spares a curved shape half of its iterations.
pub const GJK_PRECISION: f64 = 2e-10;

/// The most corners of another shape that are tried against a cylinder, before GJK takes over. Two or three are usual.
pub const CYLINDER_MAX_ROUNDS: usize = 10;
/// The way out of an overlap that they give serves if it has this cosine with the last normal. Another could be shorter.
pub const FORESEEN_COSINE: f64 = 0.9;
/// The most steps toward the nearest point of a rim, and the error in the square of its radius at which they end.
pub const ELLIPSE_MAX_ITERATIONS: usize = 24;
pub const ELLIPSE_PRECISION: f64 = 1e-11;
/// A rim that is seen edge on counts as this wide, as a fraction of its radius. The formulas divide by that.
pub const LEAST_ELLIPSE_WIDTH: f64 = 1e-12;

/// A point rolls with a cylinder if it lies within this cosine of the side that faces the other shape.
pub const ROLLING_RIM_COSINE: f64 = 0.99;
/// The sine of the tilt below which a cylinder stands on its cap, and has no such side.
pub const ROLLING_RIM_TILT: f64 = 0.2;

/// A rough distance is at least this fraction of the true one. A closer bound would take about twice the iterations.
pub const ROUGH_DISTANCE: f64 = 0.7;

/// Shapes that touch are lifted apart to this fraction of the smaller one's bounding radius, so that GJK can find their
/// normal.
pub const LIFTED_GAP: f64 = 5e-4;

/// They are lifted by at most this fraction of that radius. A deeper overlap may have its way out elsewhere, and goes to EPA.
pub const MAX_LIFT: f64 = 0.06;

/// The normal that is so found serves if the lift has slid the shapes along each other by less than this fraction of it.
pub const LIFTED_SLIDE: f64 = 5e-4;

/// m. Cores nearer than this count as overlapping and go to EPA, since the direction between them is mostly rounding.
pub const GJK_TOUCHING: f64 = 1e-8;
/// A simplex counts as flat if six times its volume is below this fraction of the product of three edge lengths. Its
/// barycentric coordinates would be noise.
pub const DEGENERATE_TETRAHEDRON: f64 = 1e-13;
/// The most vertices that EPA adds. This bounds the cost of a deep overlap of curved shapes.
pub const EPA_MAX_ITERATIONS: usize = 96;
/// m. EPA stops once its upper and lower bounds on the depth are this close. A thinner Minkowski difference is flat.
pub const EPA_TOLERANCE: f64 = 1e-8;
/// m. How far above a triangle a new EPA vertex must be to replace it, so that rounding cannot open the polytope.
pub const EPA_VISIBILITY: f64 = 1e-4 * EPA_TOLERANCE;
/// m. Closest points nearer than this give no usable normal, so a closed form hands over to GJK and EPA.
pub const COINCIDENT_POINTS: f64 = 1e-9;
/// The squared sine of the angle below which two segments are parallel. The general formula divides by it.
pub const PARALLEL_SEGMENTS: f64 = 1e-12;
/// An iterated normal is replaced by a face's exact one if their cosine exceeds this (0.8°).
pub const NORMAL_SNAP_COSINE: f64 = 0.9999;
/// m. The most separation that such a replacement may lose, which allows for rounding only.
pub const NORMAL_SNAP_SLACK: f64 = 1e-9;
/// A direction whose cosine with a cylinder's axis exceeds this (about 45°) snaps to the cap's normal, not the side's.
pub const CAP_NORMAL_COSINE: f64 = 0.7;

// The separating axis test

/// An edge axis must beat the best face axis by this fraction of the boxes' least half size, so that a resting box
/// keeps its face normal from step to step.
pub const SAT_EDGE_BIAS: f64 = 1e-3;
/// A face of box B must beat a face of box A by this fraction of the edge bias, so that a tie does not flicker.
pub const SAT_FACE_BIAS: f64 = 0.01;
/// The sine of the angle below which two edges give no axis. The face axes cover that case.
pub const SAT_PARALLEL_EDGES: f64 = 1e-4;

// Contact manifolds

/// The side of a capsule or cylinder touches along a line only if it is aligned with the contact to this cosine (2.6°).
/// Otherwise it touches at one end, or at one point.
pub const LINE_CONTACT_COSINE: f64 = 0.999;
/// Two such sides share a line only if they stay within this fraction of the shorter one's length of each other.
pub const LINE_CONTACT_WIDTH: f64 = 0.01;
/// A side that lies along an edge touches the face beside that only if the normal is the face's to this cosine, which allows for rounding.
pub const FACE_CONTACT_COSINE: f64 = 1.0 - 1e-9;
/// The least cosine (84°) between a reference face's normal and the contact's. Gaps are divided by it.
pub const MIN_REFERENCE_COSINE: f64 = 0.1;
/// Shape B gives the reference face only if its cosine with the normal beats A's by this, so that a tie does not
/// flicker.
pub const REFERENCE_FACE_BIAS: f64 = 1e-6;
/// If clipping misses the true depth by more than this fraction of the smaller bounding radius, the deepest point is
/// added to the manifold.
pub const MISSED_DEPTH: f64 = 1e-5;
/// A contact point is dropped if it adds less area than this fraction of the smaller bounding radius squared. It would
/// only give the solver a redundant row.
pub const MIN_MANIFOLD_AREA: f64 = 1e-6;
/// The squared sine of the tilt below which a cylinder's cap has no lowest point to put a corner on.
pub const UPRIGHT_CYLINDER: f64 = 1e-12;

// Convex hulls

/// A point nearer to a plane than this fraction of the hull's diagonal lies on it. This merges the triangles of a face
/// whose corners were rounded.
pub const HULL_FLATNESS: f64 = 1e-7;
/// Points that span less than this many flatness tolerances in height enclose no volume, and are refused.
pub const HULL_MIN_THICKNESS: f64 = 10.0;
/// A hull's triangle is a sliver, whose normal is only rounding, if the sine of its angle is below this.
pub const HULL_SLIVER: f64 = 1e-9;
/// A point's height over any other triangle has the right sign if it is above this fraction of their coordinates.
pub const HULL_SURE_HEIGHT: f64 = 1e-6;
/// A triangle joins a face only if their normals agree to this cosine. A sliver can lie within a face's plane and yet
/// point elsewhere.
pub const HULL_MERGE_COSINE: f64 = 0.9;

// Rays and sweeps

/// The squared sine of the angle below which a ray runs along a cylinder's axis. The general formula divides by it.
pub const RAY_ALONG_AXIS: f64 = 1e-24;
/// The most steps of conservative advancement. A sweep that grazes for longer counts as a miss.
pub const SWEEP_MAX_ITERATIONS: usize = 64;

// Matrix decompositions

/// The most sweeps of Jacobi's method. It converges quadratically, so this is only a safeguard.
pub const JACOBI_MAX_SWEEPS: usize = 10;
/// An off-diagonal entry below this fraction of the summed diagonal is rounding, and counts as zero.
pub const JACOBI_NEGLIGIBLE: f64 = 1e-15;
/// A matrix has rank one if the ratio of its two largest singular values, squared, is below this. Its second axis is
/// then arbitrary.
pub const SVD_RANK_ONE: f64 = 1e-20;

// Hexahedral meshes

/// A hull is meshed along its principal axes only if that shrinks its bounding box below this fraction of the volume.
pub const MESH_PRINCIPAL_AXES_VOLUME: f64 = 0.9;
/// A node is snapped to a hull's edge only if the cells around it grow by this factor, which rounding cannot give.
pub const MESH_EDGE_SNAP_GAIN: f64 = 1.0 + 1e-6;
/// Keeps the mapping onto a hull from dividing by zero at the block's centre. It has no unit.
pub const MESH_MIN_DIVISOR: f64 = 1e-9;

/// rad. One step of conservative advancement looks no further ahead, since its first-order term grows loose.
pub const TURN_PER_ADVANCEMENT: f64 = 0.7;

/// A contact is on a flat face if its normal has this cosine with the face's, which is under a degree.
pub const FLAT_FACE_COSINE: f64 = 0.9999;

/// The most steps of a search along a segment. On a round shape each one quarters the error.
pub const SEGMENT_MAX_ITERATIONS: usize = 32;

/// The most steps of a segment's sweep. Only a very thin rope that grazes an edge at speed needs many.
pub const SEGMENT_SWEEP_MAX_ITERATIONS: usize = 1024;

// Triangle meshes

/// Vertices that are nearer than this fraction of a mesh's extent are one.
pub const MESH_WELD: f64 = 1e-6;

/// A surface is closed if its holes come to less than this fraction of its area.
pub const MESH_HOLE_AREA: f64 = 0.005;

/// A closed surface is a solid if its volume is over this fraction of the cube of its diagonal. A sheet that is there once for
/// each side has none.
pub const MESH_LEAST_VOLUME: f64 = 1e-9;

/// An open surface weighs and collides as a shell whose thickness is this fraction of its diagonal.
pub const MESH_SHELL_THICKNESS: f64 = 0.005;

/// A ray hits a triangle that it misses by this fraction of its size, so that rounding lets none through between two.
pub const RAY_EDGE_SLACK: f64 = 1e-9;

/// A piece is convex enough once no hollow in it is deeper than this fraction of the mesh's diagonal.
pub const PIECE_DEPTH: f64 = 0.004;

/// A piece's hull may leave out points that are within this fraction of the mesh's diagonal.
pub const PIECE_PRECISION: f64 = 3e-4;

/// The most pieces of one mesh, and the most corners of one. Each adds to the cost of every step.
pub const MAX_PIECES: usize = 128;
pub const MAX_PIECE_CORNERS: usize = 256;

/// A cut in the plane of a face is taken even if it leaves the inverse of this times as much depth. It ends that face's
/// hollow for good, where others only lessen it.
pub const FACE_CUT_BIAS: f64 = 0.5;

/// A mesh with more triangles is simplified before it is cut, on a grid with this many cells to its diagonal.
pub const MAX_DECOMPOSED_TRIANGLES: usize = 40_000;
pub const SIMPLIFYING_CELLS: f64 = 160.0;

/// A triangle that rises over a patch's plane by less than this fraction of the rider's size lies behind it. A gap below it
/// is a touch.
pub const PATCH_FLATNESS: f64 = 1e-4;

/// Two faces are parallel if their cosine exceeds this (0.06°), which allows for the rounding in a file.
pub const PATCH_PARALLEL_COSINE: f64 = 1.0 - 5e-7;

/// A rider has met a triangle once it is within this fraction of its size. At a greater distance, an inner edge could still
/// tilt the normal.
pub const PATCH_MEETING_GAP: f64 = 1e-6;

/// The most steps toward that meeting. One that only grazes takes them all, and then counts as met.
pub const PATCH_ADVANCEMENTS: usize = 24;

/// A triangle is first tried along this many of the normals that have last been found, before its own distance is measured.
pub const PATCH_AXES: usize = 8;

/// A rider is pushed this many seam heights past an inner edge, to see which way the surface goes on.
pub const PATCH_PUSH: f64 = 4.0;

/// In choosing the points of a patch, one that is open by this fraction of the rider's size counts half.
pub const PATCH_POINT_GAP: f64 = 1e-3;

/// An edge that is level with a patch is taken for a wall, and looked at again, if its normal has less than this cosine with the
/// patch's.
pub const PATCH_WALL_COSINE: f64 = 0.9;

/// rad. Creases that are flatter than this make a smooth curve.
pub const SMOOTH_CREASE: f64 = 0.1;

/// rad. Along such a curve, patches are found again once they have turned a rider by this much. It loses about this fraction of
/// its kinetic energy for each radian that it is turned.
pub const PATCH_TURN: f64 = 0.008;

/// A triangle that rises from a floor with more than this cosine between them (6°) is a ramp, however little it rises. A steeper one may be the
/// bevel of a seam.
pub const RAMP_COSINE: f64 = 0.995;

/// The triangles round a rider are listed for this fraction of its box's least width beyond that box.
pub const VICINITY_ROOM: f64 = 0.25;

/// They are also listed along its way for this many steps.
pub const VICINITY_STEPS: f64 = 8.0;

/// That is at most this fraction of the width, so that they stay few.
pub const VICINITY_LEAD: f64 = 0.8;

/// The most triangles that are so listed. Among more, the tree is the faster way to the few that matter.
pub const MAX_VICINITY_TRIANGLES: usize = 64;

/// An edge or an axis lies square to a contact's normal if it has less than this cosine with it.
pub const STRAIGHT_SIDE_TILT: f64 = 2e-3;
