//! Cuts a mesh into convex pieces that keep its hollows.
//!
//! The piece with the deepest hollow is cut in two, again and again. A face's depth is how far it lies under the piece's
//! hull, along its normal. The cut is the one that leaves the least depth over all the area, of a few that are tried. Those
//! include the planes of the deep faces themselves, so a part with flat faces comes out exactly.

use glam::{DMat3, DVec3};
use rustc_hash::FxHashMap;

use super::triangle_mesh::{Pieces, TriangleMesh};
use crate::geometry::math::aabb::Aabb;
use crate::geometry::math::matrix::{outer, symmetric_eigen};
use crate::geometry::math::max_by_score;
use crate::geometry::queries::clipping::clip_to_plane;
use crate::geometry::shapes::polytope::Polytope;
use crate::geometry::shapes::quickhull::simplified_hull;
use crate::geometry::tolerances::{
    FACE_CUT_BIAS, MAX_DECOMPOSED_TRIANGLES, MAX_PIECE_CORNERS, MAX_PIECES, MESH_SHELL_THICKNESS, PIECE_DEPTH,
    PIECE_PRECISION, SIMPLIFYING_CELLS,
};

/// How many faces judge a piece and a trial cut, how many corners the hulls of a trial have, and how many planes of
/// faces are tried.
const JUDGING_FACES: usize = 1500;
const TRIAL_FACES: usize = 120;
const TRIAL_CORNERS: usize = 32;
const FACE_CUTS: usize = 8;

#[derive(Clone, Copy)]
struct Face {
    corners: [DVec3; 3],
    normal: DVec3,
    area: f64,
}

impl Face {
    fn new(corners @ [a, b, c]: [DVec3; 3]) -> Option<Self> {
        let across = (b - a).cross(c - a);
        Some(Self { corners, normal: across.try_normalize()?, area: across.length() / 2.0 })
    }

    fn middle(&self) -> DVec3 {
        self.corners.into_iter().sum::<DVec3>() / 3.0
    }
}

struct Piece {
    faces: Vec<Face>,
    /// The depth of its deepest face, or zero once it is found that it cannot be cut.
    depth: f64,
    /// Some of its faces, each with its depth.
    judged: Vec<(Face, f64)>,
}

/// A plane, as a point and a unit normal.
type Cut = (DVec3, DVec3);

struct Cutter {
    /// The mesh's diagonal.
    size: f64,
    is_closed: bool,
}

pub fn convex_pieces(mesh: &TriangleMesh) -> Pieces {
    let cutter = Cutter { size: mesh.bounds.size().length(), is_closed: mesh.repairs.is_closed };
    let mut pieces = vec![cutter.piece(simplified(mesh))];
    while let Some(worst) = max_by_score(0..pieces.len(), |&index| pieces[index].depth)
        && pieces[worst].depth > PIECE_DEPTH * cutter.size
        && pieces.len() < MAX_PIECES
    {
        match cutter.best_cut(&pieces[worst]).map(|cut| cutter.split(&pieces[worst].faces, cut)) {
            Some([behind, before]) if !behind.is_empty() && !before.is_empty() => {
                pieces[worst] = cutter.piece(behind);
                pieces.push(cutter.piece(before));
            }
            _ => pieces[worst].depth = 0.0,
        }
    }
    let depths = pieces.iter().flat_map(|piece| &piece.judged).map(|&(_, depth)| depth);
    let error = depths.fold(0.0, f64::max) / cutter.size;
    Pieces { corners: pieces.iter().filter_map(|piece| cutter.corners(&piece.faces)).collect(), error }
}

/// The corners of the hull of a whole mesh.
pub fn outline(mesh: &TriangleMesh) -> Vec<DVec3> {
    let cutter = Cutter { size: mesh.bounds.size().length(), is_closed: false };
    cutter.corners(&simplified(mesh)).unwrap_or_default()
}

/// The faces of a mesh. If they are many, the vertices in each cell of a grid are merged into the outermost of them.
fn simplified(mesh: &TriangleMesh) -> Vec<Face> {
    if mesh.triangles.len() <= MAX_DECOMPOSED_TRIANGLES {
        return mesh.all_corners().filter_map(Face::new).collect();
    }
    let (cell, middle) = (mesh.bounds.size().length() / SIMPLIFYING_CELLS, mesh.bounds.center());
    let mut normals = vec![DVec3::ZERO; mesh.vertices.len()];
    for (triangle, [a, b, c]) in mesh.triangles.iter().zip(mesh.all_corners()) {
        triangle.iter().for_each(|&index| normals[index as usize] += (b - a).cross(c - a));
    }
    // The two sides of a thin wall stay apart, since they face different ways.
    let key = |index: usize| {
        let axis = normals[index].abs().max_position();
        (((mesh.vertices[index] - mesh.bounds.min) / cell).as_uvec3(), axis, normals[index][axis] > 0.0)
    };
    let mut kept = FxHashMap::default();
    for (index, &vertex) in mesh.vertices.iter().enumerate() {
        let known = kept.entry(key(index)).or_insert(vertex);
        if vertex.distance_squared(middle) > known.distance_squared(middle) {
            *known = vertex;
        }
    }
    let merged: Vec<DVec3> = (0..mesh.vertices.len()).map(|index| kept[&key(index)]).collect();
    mesh.triangles.iter().filter_map(|triangle| Face::new(triangle.map(|index| merged[index as usize]))).collect()
}

/// At most `count` of the faces: the largest, and some from all over.
fn sample(faces: &[Face], count: usize) -> Vec<Face> {
    let mut faces = faces.to_vec();
    if faces.len() > count {
        let spread: Vec<Face> = faces.iter().copied().step_by(faces.len().div_ceil(count / 2)).collect();
        faces.select_nth_unstable_by(count / 2, |a, b| b.area.total_cmp(&a.area));
        faces.truncate(count / 2);
        faces.extend(spread);
    }
    faces
}

fn points_of(faces: &[Face]) -> Vec<DVec3> {
    let mut points: Vec<DVec3> = faces.iter().flat_map(|face| face.corners).collect();
    points.sort_unstable_by_key(|point| point.to_array().map(f64::to_bits));
    points.dedup();
    points
}

impl Cutter {
    fn piece(&self, faces: Vec<Face>) -> Piece {
        let hull = simplified_hull(&points_of(&faces), PIECE_PRECISION * self.size, MAX_PIECE_CORNERS / 2);
        let judge = |face: Face| (face, hull.as_ref().map_or(0.0, |hull| self.depth(&face, hull)));
        let judged: Vec<_> = sample(&faces, JUDGING_FACES).into_iter().map(judge).collect();
        Piece { depth: judged.iter().map(|&(_, depth)| depth).fold(0.0, f64::max), faces, judged }
    }

    /// An open surface has no inside, so it is judged on both sides.
    fn depth(&self, face: &Face, hull: &Polytope) -> f64 {
        let (middle, mut depths) = (face.middle(), [f64::INFINITY; 2]);
        for plane in hull.triangles.iter().filter(|plane| plane.offset.is_finite()) {
            let slope = plane.normal.dot(face.normal);
            let depth = &mut depths[usize::from(slope < 0.0)];
            // A wall of the hull that runs along the normal is no way out.
            *depth = depth.min((plane.offset - plane.normal.dot(middle)).max(1e-9 * self.size) / slope.abs());
        }
        (if self.is_closed { depths[0] } else { depths[0].max(depths[1]) }).min(self.size)
    }

    fn best_cut(&self, piece: &Piece) -> Option<Cut> {
        let mut deep = piece.judged.clone();
        deep.sort_by(|a, b| (b.1 * b.0.area).total_cmp(&(a.1 * a.0.area)));
        let mut cuts: Vec<(Cut, f64)> = Vec::new();
        for (face, _) in deep.iter().filter(|(_, depth)| *depth > PIECE_DEPTH * self.size) {
            let is_known = |&((point, normal), _): &(Cut, f64)| {
                normal.dot(face.normal) > 0.95 && (face.middle() - point).dot(normal).abs() < 0.02 * self.size
            };
            if cuts.len() < FACE_CUTS && !cuts.iter().any(is_known) {
                cuts.push(((face.corners[0], face.normal), FACE_CUT_BIAS));
            }
        }
        let (deepest, _) = max_by_score(deep.iter().copied(), |&(_, depth)| depth)?;
        let faces: Vec<Face> = sample(&piece.faces, TRIAL_FACES).into_iter().chain([deepest]).collect();
        let points = points_of(&faces);
        let middle = points.iter().sum::<DVec3>() / points.len() as f64;
        let (_, axes) =
            symmetric_eigen(&points.iter().map(|&point| outer(point - middle, point - middle)).sum::<DMat3>());
        for axis in [axes.x_axis, axes.y_axis, axes.z_axis].into_iter().chain(DVec3::AXES) {
            let reach = |sign: f64| points.iter().map(|point| sign * point.dot(axis)).fold(f64::MIN, f64::max);
            cuts.extend([axis * (reach(1.0) - reach(-1.0)) / 2.0, deepest.middle()].map(|point| ((point, axis), 1.0)));
        }
        let left = |side: &Vec<Face>| {
            let hull = simplified_hull(&points_of(side), PIECE_PRECISION * self.size, TRIAL_CORNERS);
            hull.map_or(0.0, |hull| side.iter().map(|face| face.area * self.depth(face, &hull).powi(2)).sum())
        };
        let tried = cuts.into_iter().filter_map(|(cut, bias)| {
            let sides = self.split(&faces, cut);
            sides.iter().all(|side| !side.is_empty()).then(|| (cut, bias * sides.iter().map(left).sum::<f64>()))
        });
        max_by_score(tried, |&(_, left)| -left).map(|(cut, _)| cut)
    }

    /// The parts of the faces that lie behind a plane, and before it. A face in the plane goes with the solid behind it.
    fn split(&self, faces: &[Face], (origin, normal): Cut) -> [Vec<Face>; 2] {
        let (mut sides, tolerance) = ([Vec::new(), Vec::new()], PIECE_PRECISION * self.size / 16.0);
        for face in faces {
            let heights = face.corners.map(|corner| (corner - origin).dot(normal));
            match [-1.0, 1.0].map(|sign| heights.iter().any(|height| sign * height > tolerance)) {
                [false, false] => sides[usize::from(face.normal.dot(normal) < 0.0)].push(*face),
                [true, true] => {
                    for (side, outward) in sides.iter_mut().zip([normal, -normal]) {
                        let kept = clip_to_plane::<4>(&face.corners, origin, outward);
                        let parts = (2..kept.len()).filter_map(|last| Face::new([kept[0], kept[last - 1], kept[last]]));
                        side.extend(parts.map(|part| Face { normal: face.normal, ..part }));
                    }
                }
                [_, is_before] => sides[usize::from(is_before)].push(*face),
            }
        }
        sides
    }

    /// The corners of a piece's hull. One that is flat is thickened: inward on a solid, and both ways on an open surface.
    fn corners(&self, faces: &[Face]) -> Option<Vec<DVec3>> {
        let (mut points, widest) = (points_of(faces), max_by_score(faces, |face| face.area)?);
        let spread = Aabb::of_points(points.iter().map(|point| DVec3::splat(point.dot(widest.normal)))).size().x;
        let least = if self.is_closed { 2.0 * PIECE_PRECISION } else { MESH_SHELL_THICKNESS } * self.size;
        if spread < least {
            let sides =
                if self.is_closed { [0.0, -2.0 * least] } else { [0.5, -0.5].map(|side| side * (least - spread)) };
            points = points.iter().flat_map(|&point| sides.map(|side| point + widest.normal * side)).collect();
        }
        Some(simplified_hull(&points, PIECE_PRECISION * self.size, MAX_PIECE_CORNERS)?.points)
    }
}
