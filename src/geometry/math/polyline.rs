//! Polylines, such as the path of a rope.

use glam::DVec3;

/// The length of the polyline through `points`.
pub fn path_length(points: impl IntoIterator<Item = DVec3>) -> f64 {
    let mut points = points.into_iter();
    let first = points.next().unwrap_or_default();
    points.fold((0.0, first), |(length, last), point| (length + last.distance(point), point)).0
}

/// The shortest way from the first point of `path` to its last that visits all of `path` and all of `route`, each in its
/// own order. Each point comes with its index in `path`, if it is from there.
pub fn interleave(path: &[DVec3], route: &[DVec3]) -> Vec<(DVec3, Option<usize>)> {
    let Some((&last, inner)) = path.split_last().filter(|(_, inner)| !inner.is_empty()) else { return Vec::new() };
    // A state has reached `inner[i]` and taken `j` points of the route. It stands on the former (0) or the latter (1).
    let (width, point) =
        (route.len() + 1, |i: usize, j: usize, side: usize| if side == 0 { inner[i] } else { route[j - 1] });
    let mut best = vec![[(f64::INFINITY, 0); 2]; inner.len() * width];
    let cheapest = |best: &[[(f64, usize); 2]], i: usize, j: usize, next: DVec3| {
        let cost = |side: usize| (best[i * width + j][side].0 + point(i, j, side).distance(next), side);
        if j > 0 && cost(1).0 < cost(0).0 { cost(1) } else { cost(0) }
    };
    best[0][0].0 = 0.0;
    for (i, j) in (0..inner.len()).flat_map(|i| (0..width).map(move |j| (i, j))) {
        if i > 0 {
            best[i * width + j][0] = cheapest(&best, i - 1, j, inner[i]);
        }
        if j > 0 {
            best[i * width + j][1] = cheapest(&best, i, j - 1, route[j - 1]);
        }
    }
    let (mut i, mut j, mut way) = (inner.len() - 1, route.len(), vec![(last, Some(inner.len()))]);
    let mut side = cheapest(&best, i, j, last).1;
    while i + j > 0 {
        side = if i == 0 { 1 } else { side };
        way.push((point(i, j, side), (side == 0).then_some(i)));
        (side, i, j) = (best[i * width + j][side].1, i + side - 1, j - side);
    }
    way.push((inner[0], Some(0)));
    way.reverse();
    way
}
