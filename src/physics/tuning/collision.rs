//! Collision detection: margins, seams and crushes.

/// m. Points this near are kept as speculative contacts though they do not touch, so that the solver stops a body just
/// as it arrives. A wider margin makes more contacts.
pub const CONTACT_MARGIN: f64 = 0.02;

/// A small collider's margin is this fraction of its bounding radius, so that a pile of small things has no more
/// contacts than one of large things.
pub const CONTACT_MARGIN_PER_RADIUS: f64 = 0.2;

/// m. The least contact margin, which is more than a body falls from rest in one step.
pub const MIN_CONTACT_MARGIN: f64 = 0.25 * CONTACT_MARGIN;

/// m. A point with a smaller gap counts as touching for belts, queries and the overlay, and stands in for the centre of
/// pressure before there is any force. It allows for the jitter of a resting body.
pub const CLOSED_GAP: f64 = 1e-3;

/// The room around a moving collider's proxy, as a fraction of its bounding radius or of 1 m if that is less. More room
/// means fewer updates of the tree, and more pairs.
pub const PROXY_MARGIN: f64 = 0.1;

/// Steps. A proxy is stretched along its body's velocity for this long, so that a steady motion does not update the
/// tree in every step.
pub const PROXY_PREDICTION: f64 = 2.0;

/// A manifold is kept until its bodies have moved this fraction of the smaller collider's bounding radius relative to
/// each other. That spares resting bodies the narrow phase, at the price of slightly stale points.
pub const MANIFOLD_REUSE: f64 = 2e-3;

/// The same in an island that churns. The error of a gap is of second order in that motion, and so far below the overlaps there.
pub const CHURNING_MANIFOLD_REUSE: f64 = 3e-2;

/// The patches on a mesh are kept until the body has strayed by this fraction of its bounding radius, or by half its contact margin if
/// that is less. They are far dearer to find, and it can meanwhile only sink into a crease by that times the crease's angle.
pub const PATCH_REUSE: f64 = 1e-2;

/// A manifold that bears no load is kept until its bodies have moved by this fraction of the gap that it will still have after
/// the step. Its stale points then cannot close.
pub const OPEN_MANIFOLD_REUSE: f64 = 0.5;

/// The most steps of conservative advancement toward where a fast pair meets. Only a grazing pair needs more, and it
/// takes the manifold that it has reached.
pub const MAX_ADVANCEMENTS: usize = 16;

/// Conservative advancement aims at this fraction of the margin rather than at zero, so that it ends inside the margin
/// but short of overlap.
pub const ADVANCEMENT_TARGET: f64 = 0.125;

/// m. An edge of a floor up to this high is a seam rather than an obstacle, so that bodies glide over tiles that are
/// not quite level.
pub const SEAM_HEIGHT: f64 = 2e-3;

/// A seam's height is also at most this fraction of the smaller collider's bounding radius, so that a small body still
/// meets a small step.
pub const SEAM_HEIGHT_PER_RADIUS: f64 = 0.01;

/// Steps. A loose body's edge is examined as a seam once it will be met within this time.
pub const SEAM_LOOK_AHEAD: f64 = 1.1;

/// An edge can be a seam only if the shapes close on it this many times faster than their rotation explains, and than
/// they close on the face beside it. A real blow closes on both.
pub const SEAM_CLOSING_RATIO: f64 = 2.0;

/// Shapes that close by less than the seam's height over this number in a step are at rest, and are not gliding toward
/// an edge.
pub const SEAM_MIN_CLOSING: f64 = 100.0;

/// A body whose rotation moves its surface more than this many seam heights in a step is tumbling, and really can land
/// on an edge.
pub const SEAM_MAX_TURNING: f64 = 4.0;

/// A resting contact whose normal has this cosine with the upward direction is already a floor's, which spares it the
/// search for a seam.
pub const SEAM_FLOOR_COSINE: f64 = 0.7;

/// A face replaces an edge under a steady body if its cosine with the upward direction exceeds the edge's, or the first
/// value if that is more, by the second. Slopes and walls therefore stay as they are.
pub const SEAM_FACE_COSINES: [f64; 2] = [0.5, 0.3];

/// Between two loose bodies of one shape each, seams are sought on slopes up to this sine, which is 45°. That spares a
/// falling heap the search.
pub const SEAM_LOOSE_SINE: f64 = 0.71;

/// A contact is on a belt if its normal has at least this cosine with the belt's upward direction. That is 60°, which
/// takes in ramps and rollers but not the sides.
pub const BELT_TOP_COSINE: f64 = 0.5 - 1e-9;

/// The contacts are sorted by body once this many, and a quarter of their number, are new. A small scene fits the cache
/// in any order. The order affects the rounding of the results.
pub const UNSORTED_CONTACTS: usize = 512;

/// A body is crushed if more than this many colliders lie deep in one of its own, or in one of its neighbours. A packed
/// cube has 26 neighbours, none of them deep, and up to this number the full set of contacts is affordable.
pub const CRUSH_OVERLAPS: usize = 48;

/// A crushed body is released once it has no more than this many colliders deep in it. The hysteresis keeps it from
/// changing back and forth.
pub const CRUSH_RELEASE_OVERLAPS: usize = 24;

/// Two colliders lie deep in each other if they overlap by this fraction of half the thinner one's thickness. That is
/// far more than a pile's weight presses them together.
pub const CRUSH_DEPTH: f64 = 0.25;

/// A collider with this many times the bounding radius of another is never crushed by it, so that a floor or a truck
/// bed can carry any number of bodies.
pub const CRUSH_SIZE_RATIO: f64 = 2.0;

/// The most pairs of a crushed collider with immovable or much larger ones. The nearest are taken, which is enough for
/// a corner of tiled floors and walls.
pub const CRUSH_SUPPORTS: usize = 16;

/// The most pairs of a crushed body with other crushed ones, and of each of its colliders with loose bodies that are
/// not crushed. More part a crush sooner, and cost in proportion.
pub const CRUSH_PEERS: usize = 8;

/// How many crushed colliders are tried as peers for each, which bounds the time that choosing takes.
pub const CRUSH_PEER_CANDIDATES: usize = 24;

/// The most colliders that a search around a crushed one takes from one tree, which keeps the time linear. A collider
/// that meets more crushed ones than this is crushed itself.
pub const CRUSH_SEARCH_LIMIT: usize = 1024;

/// Seconds without a crushed body after which a new crush in the same place is reported again. It keeps the tail of one
/// crush from filling the log.
pub const CRUSH_QUIET_TIME: f64 = 1.0;

/// A soft body that holds the centres of more than this many others is crushed, and passes through soft bodies. However
/// hard a pile is pressed, no centre enters another body.
pub const SOFT_CRUSH_OVERLAPS: usize = 2;

/// A pair with a mesh has contacts for at least this many patches while an impact may turn it within the step.
pub const SPARE_PATCHES: usize = 6;

/// The fewest pairs with a mesh that are worth a thread.
pub const MESH_PAIRS_PER_TASK: usize = 32;

/// A turning shape is swept against a patch's triangles one by one if they are at most this many. Over more, it is tracked.
pub const MAX_SWEPT_TRIANGLES: usize = 48;
