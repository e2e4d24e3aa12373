//! The surface of a rope that has a body: three strands, laid round a smooth curve through its nodes.
//!
//! The twist follows the material, so the rope can be seen to run. From afar, where the strands would be finer than a pixel,
//! it is drawn round, with a longer pitch.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::physics::CablePoint;
use crate::render::{DrawList, Surface};

/// The vertices round the rope, which are three to a strand, and the rings in one turn of a strand.
const SIDES: usize = 9;
/// The length of one turn, in radii.
const PITCH: f64 = 14.0;
/// The least radius and the least distance between rings, as the angles (rad) that they subtend at the eye.
const LEAST_RADIUS: f64 = 1.1e-3;
const LEAST_STEP: f64 = 2e-3;
const MAX_RINGS: f64 = 3000.0;
/// How far in the grooves between the strands lie, in radii, and how much of the light they get.
const GROOVE: (f64, f64) = (0.3, 0.5);

/// Adds one piece of rope of this `radius` (m). `color` gives the colour for a tension.
pub fn add_rope(
    list: &mut DrawList,
    line: &[CablePoint],
    radius: f64,
    surface: Surface,
    color: impl Fn(f64) -> [u8; 3],
) {
    let (eye, [first, .., last]) = (list.viewpoint.eye, line) else { return };
    let nearest = line.iter().map(|point| point.position.distance(eye)).fold(f64::INFINITY, f64::min);
    let finest = PITCH * radius / SIDES as f64;
    let step = finest
        * ((LEAST_STEP * nearest).max((first.mark - last.mark) / MAX_RINGS) / finest).max(1.0).log2().ceil().exp2();
    let rings = rings(line, step);
    let mut vertices = Vec::with_capacity(SIDES * rings.len());
    let mut across = DVec3::new(0.53, 0.21, 0.82);
    for (index, ring) in rings.iter().enumerate() {
        let [before, after] =
            [index.saturating_sub(1), (index + 1).min(rings.len() - 1)].map(|own| rings[own].position);
        let tangent = ((ring.position - before).normalize_or_zero() + (after - ring.position).normalize_or_zero())
            .normalize_or(DVec3::Y);
        across = across.reject_from_normalized(tangent).normalize_or(tangent.any_orthonormal_vector());
        let (size, plain) =
            (radius.max(LEAST_RADIUS * ring.position.distance(eye)), DVec3::from(color(ring.tension).map(f64::from)));
        for side in 0..SIDES {
            let (sine, cosine) = (TAU * (side as f64 + ring.mark / step) / SIDES as f64).sin_cos();
            let (outward, onward) =
                (across * cosine + tangent.cross(across) * sine, tangent.cross(across) * cosine - across * sine);
            let (depth, light) = if side % 3 == 0 && step < 1.5 * finest { GROOVE } else { (0.0, 1.0) };
            // One strand is lighter, like a rope's marker yarn.
            let own = if side < 3 { plain.lerp(DVec3::splat(255.0), 0.3) } else { plain };
            let normal = (outward + onward * [0.0, -0.45, 0.45][side % 3]).normalize();
            vertices.push((
                ring.position + outward * size * (1.0 - depth),
                normal,
                (own * light).to_array().map(|part| part as u8),
            ));
        }
    }
    let corner = |ring: usize, side: usize| (ring * SIDES + side % SIDES) as u32;
    let quads = (1..rings.len()).flat_map(|ring| (0..SIDES).map(move |side| (ring, side)));
    let triangles = quads.flat_map(|(ring, side)| {
        let [a, b, c, d] = [(ring - 1, side), (ring - 1, side + 1), (ring, side + 1), (ring, side)]
            .map(|(ring, side)| corner(ring, side));
        [[a, b, c], [a, c, d]]
    });
    list.add_mesh(vertices.into_iter(), &triangles.collect::<Vec<_>>(), surface);
}

/// The nodes from the last to the first, and between them a point at each multiple of `step` of the mark.
fn rings(line: &[CablePoint], step: f64) -> Vec<CablePoint> {
    let mut rings = Vec::from_iter(line.last().copied());
    for index in (1..line.len()).rev() {
        let (from, to) = (&line[index], &line[index - 1]);
        let chord = to.position - from.position;
        // How far the curve's slope is from the chord at a node. A held node is a corner.
        let bend = |own: &CablePoint, beyond: Option<&CablePoint>, sign: f64| match beyond.filter(|_| own.is_free) {
            Some(beyond) => {
                (((beyond.position - own.position) * sign).normalize_or_zero() * chord.length() - chord) / 2.0
            }
            None => DVec3::ZERO,
        };
        let bends = [bend(from, line.get(index + 1), -1.0), bend(to, line.get(index.wrapping_sub(2)), 1.0)];
        // Where the rope lands on something, the curve must not dip into it.
        let bends = bends.map(|bend| if from.is_touching && to.is_touching { bend.with_y(0.0) } else { bend });
        for count in (from.mark / step + 0.1).ceil() as i64..(to.mark / step - 0.1).ceil() as i64 {
            let mark = count as f64 * step;
            let along = (mark - from.mark) / (to.mark - from.mark);
            let position =
                from.position + chord * along + (bends[0] * (1.0 - along) - bends[1] * along) * along * (1.0 - along);
            rings.push(CablePoint {
                position,
                mark,
                tension: from.tension + (to.tension - from.tension) * along,
                ..*from
            });
        }
        rings.push(*to);
    }
    rings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curve_through_points_of_a_circle_is_nearer_to_it_than_their_chords() {
        let point = |index: u8| {
            let (sine, cosine) = (0.4 * f64::from(index)).sin_cos();
            let position = DVec3::new(cosine, sine, 0.0);
            CablePoint { position, mark: 4.0 - 0.4 * f64::from(index), tension: 0.0, is_free: true, is_touching: false }
        };
        let rings = rings(&(0..=10).map(point).collect::<Vec<_>>(), 0.03);
        assert!(rings.is_sorted_by(|a, b| a.mark < b.mark) && rings.len() > 130);
        let sagitta = 1.0 - 0.2_f64.cos();
        let mut inner = rings.iter().filter(|ring| (0.4..3.6).contains(&ring.mark));
        assert!(inner.all(|ring| (ring.position.length() - 1.0).abs() < sagitta / 10.0));
    }
}
