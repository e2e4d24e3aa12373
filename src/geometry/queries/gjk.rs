//! The distance between the cores of two convex shapes, by GJK (Gilbert, Johnson and Keerthi 1988).

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};

use super::separation::Separation;
use crate::geometry::math::pose::Pose;
use crate::geometry::shapes::Shape;
use crate::geometry::shapes::convex::NO_CORNER;
use crate::geometry::tolerances::{
    DEGENERATE_TETRAHEDRON, GJK_CONVERGENCE, GJK_MAX_ITERATIONS, GJK_PRECISION, GJK_TOUCHING,
};

/// The Minkowski difference A − B of two cores, in A's frame. It holds the origin when they overlap.
pub trait Difference {
    fn support(&self, direction: DVec3) -> SupportPoint;

    /// The gap between the cores along the unit vector `normal`. It is a lower bound on their distance.
    #[inline]
    fn gap_along(&self, normal: DVec3) -> f64 {
        -self.support(normal).point.dot(normal)
    }
}

/// That of any two shapes.
pub struct MinkowskiDifference<'a> {
    pub a: &'a Shape,
    pub b: &'a Shape,
    /// B's axes and its position.
    pub basis: DMat3,
    pub position: DVec3,
}

/// A point of the Minkowski difference, with the point of A that it came from and the numbers of its corners on A and B.
#[derive(Clone, Copy)]
pub struct SupportPoint {
    pub point: DVec3,
    pub on_a: DVec3,
    pub numbers: [u8; 2],
}

pub type Simplex = ArrayVec<SupportPoint, 4>;

/// The corners of two shapes between which a search has ended. The next search for that pair starts from them.
#[derive(Clone, Copy, Debug)]
pub struct Witnesses([[u8; 2]; 3]);

impl Default for Witnesses {
    fn default() -> Self {
        Self([[NO_CORNER; 2]; 3])
    }
}

impl Witnesses {
    /// Up to three corners of one `side`, with none of the other.
    #[inline]
    pub(super) fn on(side: usize, numbers: impl Iterator<Item = u8>) -> Self {
        let mut witnesses = Self::default();
        witnesses.0.iter_mut().zip(numbers).for_each(|(pair, number)| pair[side] = number);
        witnesses
    }

    /// Whether the search has ended between corners of both shapes, and so exactly.
    #[inline]
    pub(super) fn has_corners(&self) -> bool {
        !self.0[0].contains(&NO_CORNER)
    }

    /// The different corners of one `side`.
    #[inline]
    pub(super) fn corners_on(&self, side: usize) -> impl Iterator<Item = u8> {
        let [a, b, c] = self.0.map(|pair| pair[side]);
        [(a, true), (b, b != a), (c, c != a && c != b)]
            .into_iter()
            .filter_map(|(number, is_new)| is_new.then_some(number))
    }
}

impl<'a> MinkowskiDifference<'a> {
    #[inline]
    pub fn new(a: &'a Shape, b: &'a Shape, b_in_a: &Pose) -> Self {
        Self { a, b, basis: DMat3::from_quat(b_in_a.rotation), position: b_in_a.position }
    }

    /// Where the `witnesses` are now.
    #[inline]
    pub fn recall(&self, Witnesses(witnesses): Witnesses) -> Simplex {
        let point = |numbers @ [a, b]: [u8; 2]| {
            let (on_a, on_b) = self.a.corner(a).zip(self.b.corner(b))?;
            Some(SupportPoint { point: on_a - (self.basis * on_b + self.position), on_a, numbers })
        };
        witnesses.into_iter().map_while(point).collect()
    }
}

impl Difference for MinkowskiDifference<'_> {
    #[inline]
    fn support(&self, direction: DVec3) -> SupportPoint {
        let (on_a, a) = self.a.support_corner(direction);
        let (on_b, b) = self.b.support_corner(self.basis.transpose_mul_vec3(-direction));
        SupportPoint { point: on_a - (self.basis * on_b + self.position), on_a, numbers: [a, b] }
    }
}

/// The separation of the cores and its witnesses, starting from one to three points of their difference. If they overlap, the
/// error holds a simplex that reaches the origin, for EPA to start from. B is first moved by `lift`.
///
/// `is_enough` is given a lower and an upper bound on the distance. If it accepts them, the search ends with the lower one
/// and the normal along which that was found.
#[expect(clippy::result_large_err, reason = "overlap is as common as distance, and boxing would allocate")]
pub fn distance(
    (difference, lift): (&impl Difference, DVec3),
    start: &[SupportPoint],
    is_enough: impl Fn(f64, f64) -> bool,
) -> Result<(Separation, Witnesses), Simplex> {
    let lifted = |own: SupportPoint| SupportPoint { point: own.point - lift, ..own };
    let mut corners = std::array::from_fn(|slot| lifted(start[slot.min(start.len() - 1)]));
    let mut nearest = match start.len() {
        1 => Nearest::vertex(0, corners[0].point),
        2 => Nearest::on_segment(&corners, [0, 1]),
        _ => Nearest::on_triangle(&corners, [0, 1, 2]).or_nearer(Nearest::on_segment(&corners, [1, 2])),
    };
    let simplex = |corners: &[SupportPoint; 4], weights: [f64; 4]| {
        (0..4).filter(|&slot| weights[slot] > 0.0).map(|slot| corners[slot]).collect()
    };
    for _ in 0..GJK_MAX_ITERATIONS {
        let squared = nearest.point.length_squared();
        if squared < GJK_TOUCHING * GJK_TOUCHING {
            return Err(simplex(&corners, nearest.weights));
        }
        let next = lifted(difference.support(-nearest.point));
        let (upper, reached) = (squared.sqrt(), next.point.dot(nearest.point));
        if squared - reached <= (GJK_CONVERGENCE * upper + GJK_PRECISION) * upper {
            break;
        }
        if is_enough(reached / upper, upper) {
            let bound = Separation { normal: -nearest.point / upper, distance: reached / upper, on_a: next.on_a };
            return Ok((bound, nearest.witnesses(&corners)));
        }
        let used = (0..4).fold(0_u32, |used, slot| used | u32::from(nearest.weights[slot] > 0.0) << slot);
        let new = used.trailing_ones() as usize % 4;
        corners[new] = next;
        let slot = |skipped: u32| (0..skipped).fold(used, |left, _| left & (left - 1)).trailing_zeros() as usize % 4;
        let closer = match used.count_ones() {
            1 => Nearest::on_segment(&corners, [new, slot(0)]),
            2 => Nearest::on_triangle(&corners, [new, slot(0), slot(1)]),
            _ => match Nearest::on_tetrahedron(&corners, [new, slot(0), slot(1), slot(2)]) {
                Some(closer) => closer,
                None => return Err(corners.into()),
            },
        };
        if closer.point.length_squared() >= squared {
            break;
        }
        nearest = closer;
    }
    let distance = nearest.point.length();
    let found = Separation { normal: -nearest.point / distance, distance, on_a: nearest.on_a(&corners) };
    Ok((found, nearest.witnesses(&corners)))
}

/// The separation across the triangle of three points of the difference, if that is one of its faces and has the origin over
/// or under it. `guess` tells its outside. In an overlap, no way out that lies near is shorter.
#[inline]
pub fn across_face(difference: &impl Difference, corners: &[SupportPoint], guess: DVec3) -> Option<Separation> {
    let [a, b, c] = corners else { return None };
    let normal = (b.point - a.point).cross(c.point - a.point);
    let areas = [(b, c), (c, a), (a, b)].map(|(from, to)| from.point.cross(to.point - from.point).dot(normal));
    if areas.iter().any(|&area| area <= 0.0) {
        return None;
    }
    let on_a = (a.on_a * areas[0] + b.on_a * areas[1] + c.on_a * areas[2]) / (areas[0] + areas[1] + areas[2]);
    let normal = normal * normal.length_recip().copysign(normal.dot(guess));
    let distance = -a.point.dot(normal);
    (difference.gap_along(normal) >= distance - GJK_PRECISION).then_some(Separation { normal, distance, on_a })
}

/// The point nearest to the origin of a simplex with up to three corners.
pub fn closest_to_origin(simplex: &[SupportPoint]) -> SupportPoint {
    let corners = std::array::from_fn(|slot| simplex[slot.min(simplex.len() - 1)]);
    let nearest = Nearest::on_triangle(&corners, [0, 1, 2]).or_nearer(Nearest::on_segment(&corners, [1, 2]));
    SupportPoint { point: nearest.point, on_a: nearest.on_a(&corners), numbers: [NO_CORNER; 2] }
}

/// The point of a simplex that is nearest to the origin, with its weight on each of four slots for corners.
///
/// Each search is given the slots of its corners with the newest first. GJK has just found that one to lead nearer, so
/// the sides without it are left out.
#[derive(Clone, Copy)]
struct Nearest {
    point: DVec3,
    weights: [f64; 4],
}

impl Nearest {
    fn vertex(slot: usize, point: DVec3) -> Self {
        Self::blend([slot], [1.0], point)
    }

    #[inline]
    fn blend<const N: usize>(slots: [usize; N], parts: [f64; N], point: DVec3) -> Self {
        let mut weights = [0.0; 4];
        (0..N).for_each(|index| weights[slots[index]] = parts[index]);
        Self { point, weights }
    }

    fn on_a(&self, corners: &[SupportPoint; 4]) -> DVec3 {
        corners.iter().zip(self.weights).map(|(corner, weight)| corner.on_a * weight).sum()
    }

    #[inline]
    fn witnesses(&self, corners: &[SupportPoint; 4]) -> Witnesses {
        let (mut numbers, mut count) = ([[NO_CORNER; 2]; 5], 0);
        for (corner, weight) in corners.iter().zip(self.weights) {
            numbers[count] = corner.numbers;
            count += usize::from(weight > 0.0);
        }
        numbers[count] = [NO_CORNER; 2];
        Witnesses([numbers[0], numbers[1], numbers[2]])
    }

    fn or_nearer(self, other: Self) -> Self {
        if other.point.length_squared() < self.point.length_squared() { other } else { self }
    }

    fn on_segment(corners: &[SupportPoint; 4], slots: [usize; 2]) -> Self {
        let (a, b) = (corners[slots[0]].point, corners[slots[1]].point);
        let along = -a.dot(b - a) / a.distance_squared(b);
        let along = if along > 0.0 { along.min(1.0) } else { 0.0 };
        Self::blend(slots, [1.0 - along, along], a + (b - a) * along)
    }

    fn on_triangle(corners: &[SupportPoint; 4], slots @ [i, j, k]: [usize; 3]) -> Self {
        let (a, b, c) = (corners[i].point, corners[j].point, corners[k].point);
        let normal = (b - a).cross(c - a);
        let areas = [b.cross(c - b).dot(normal), c.cross(a - c).dot(normal), a.cross(b - a).dot(normal)];
        if areas.iter().all(|&area| area > 0.0) {
            let total = areas[0] + areas[1] + areas[2];
            // Very near the origin, a weighted sum's direction is mostly rounding. The plane's normal is not.
            return Self::blend(slots, [areas[0] / total, areas[1] / total, areas[2] / total], a.project_onto(normal));
        }
        Self::on_segment(corners, [i, j]).or_nearer(Self::on_segment(corners, [i, k]))
    }

    /// `None` if it holds the origin.
    fn on_tetrahedron(corners: &[SupportPoint; 4], [i, j, k, l]: [usize; 4]) -> Option<Self> {
        let (a, b, c, d) = (corners[i].point, corners[j].point, corners[k].point, corners[l].point);
        let volume = |p: DVec3, q: DVec3, r: DVec3| p.dot((q - p).cross(r - p));
        let volumes = [volume(b, c, d), -volume(a, c, d), volume(a, b, d), -volume(a, b, c)];
        let total: f64 = volumes.iter().sum();
        let squared_scale = a.distance_squared(b) * a.distance_squared(c) * a.distance_squared(d);
        let is_flat = total * total <= DEGENERATE_TETRAHEDRON * DEGENERATE_TETRAHEDRON * squared_scale;
        // The nearest point lies on a side that faces a corner of negative weight.
        let is_outside = |corner: usize| is_flat || volumes[corner] * total <= 0.0;
        if !(0..4).any(is_outside) {
            return None;
        }
        let mut nearest = Self::vertex(i, a);
        for (corner, side) in [(1, [i, k, l]), (2, [i, j, l]), (3, [i, j, k])] {
            if is_outside(corner) {
                nearest = nearest.or_nearer(Self::on_triangle(corners, side));
            }
        }
        Some(nearest)
    }
}
