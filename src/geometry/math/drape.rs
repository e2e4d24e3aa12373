//! The shape in which a slack rope is drawn.

use glam::DVec3;

use crate::geometry::path_length;

/// The straight segments that make up each sagging span.
const PIECES: usize = 24;

/// A line through `path` that sags toward `down` until it is `length` long. The spans share the slack by their lengths.
pub fn drape(path: &[DVec3], length: f64, down: DVec3) -> Vec<DVec3> {
    let straight = path_length(path.iter().copied());
    if length <= straight * (1.0 + 1e-4) {
        return path.to_vec();
    }
    let mut line = vec![path[0]];
    for ends in path.windows(2) {
        let share =
            if straight > 0.0 { ends[0].distance(ends[1]) / straight } else { ((path.len() - 1) as f64).recip() };
        line.extend(&sag(ends[0], ends[1], length * share, down)[1..]);
    }
    line
}

/// A parabola whose depth is found by bisection. An upright span also bows sideways, or its slack could not be seen.
fn sag(from: DVec3, to: DVec3, length: f64, down: DVec3) -> [DVec3; PIECES + 1] {
    let uprightness = (to - from).normalize_or(down).dot(down).powi(8);
    let direction = down + down.any_orthonormal_vector() * 0.6 * uprightness;
    let curve = |depth: f64| {
        std::array::from_fn(|index| {
            let along = index as f64 / PIECES as f64;
            from.lerp(to, along) + direction * depth * 4.0 * along * (1.0 - along)
        })
    };
    let (mut shallow, mut deep) = (0.0, length);
    for _ in 0..24 {
        let depth = f64::midpoint(shallow, deep);
        *(if path_length(curve(depth)) < length { &mut shallow } else { &mut deep }) = depth;
    }
    curve(shallow)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Random;

    #[test]
    fn a_slack_rope_is_drawn_at_its_length_through_its_pulleys() {
        let mut random = Random::new(4);
        for case in 0..100 {
            let mut path: Vec<DVec3> = (0..2 + case % 3).map(|_| random.vector(5.0)).collect();
            path[1] = if case % 5 == 0 { path[0] - DVec3::Y } else { path[1] };
            let length = path_length(path.clone()) * random.between(1.01, 4.0);
            let line = drape(&path, length, DVec3::NEG_Y);
            assert!((path_length(line.clone()) / length - 1.0).abs() < 1e-5);
            assert!(path.iter().enumerate().all(|(index, point)| line[index * PIECES].distance(*point) < 1e-12));
            assert!(line[PIECES / 2].y < path[0].midpoint(path[1]).y);
        }
    }
}
