//! The shape in which a line of particles hangs at rest: a catenary, exact for its straight segments.

use glam::DVec3;

/// The inner points of `count` equal segments, of this whole `length`, that hang between two ends toward the unit vector `down`.
///
/// In units of one segment's weight, segment i carries the horizontal force H and the downward force V − i, and lies along
/// their sum. The drop grows with V and the reach with H, so each is found by bisection.
pub fn catenary([from, to]: [DVec3; 2], length: f64, count: usize, down: DVec3) -> Vec<DVec3> {
    let (drop, sideways) = ((to - from).dot(down), (to - from).reject_from_normalized(down));
    let (piece, forward) = (length / count as f64, sideways.try_normalize().unwrap_or(down.any_orthonormal_vector()));
    let segments = |horizontal: f64, vertical: f64| {
        (0..count).map(move |index| (forward * horizontal + down * (vertical - index as f64)).normalize() * piece)
    };
    let vertical_for = |horizontal: f64| {
        let falls_short = |slope: f64| segments(horizontal, horizontal * slope.sinh()).sum::<DVec3>().dot(down) < drop;
        horizontal * bisect([-30.0, 30.0], falls_short).sinh()
    };
    let falls_short = |exponent: f64| {
        segments(exponent.exp(), vertical_for(exponent.exp())).sum::<DVec3>().dot(forward) < sideways.length()
    };
    let horizontal = bisect([-5.0, 20.0], falls_short).exp();
    let line = segments(horizontal, vertical_for(horizontal));
    // A fold between ends that are one above the other has a segment that cannot lie level. All share the error.
    let error = (to - from - line.clone().sum::<DVec3>()) / count as f64;
    line.take(count - 1)
        .scan(from, |point, segment| Some(*point + segment + error).inspect(|next| *point = *next))
        .collect()
}

/// The value in `range` at which `is_too_low` stops holding.
pub fn bisect([mut low, mut high]: [f64; 2], mut is_too_low: impl FnMut(f64) -> bool) -> f64 {
    for _ in 0..44 {
        let middle = low.midpoint(high);
        *(if is_too_low(middle) { &mut low } else { &mut high }) = middle;
    }
    low.midpoint(high)
}
