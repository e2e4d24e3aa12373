//! Finds out from loose triangles whether they enclose a solid, and turns them all to face outward if they do.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::math::aabb::Aabb;
use crate::geometry::tolerances::{MESH_HOLE_AREA, MESH_LEAST_VOLUME, MESH_WELD};

/// What had to be mended or assumed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Repairs {
    /// How many triangles had no area, and were left out.
    pub degenerate: usize,
    /// How many repeated another, and were left out.
    pub repeated: usize,
    /// How many faced inward.
    pub turned: usize,
    /// Whether the surface encloses a volume, but for holes that are too small to matter.
    pub is_closed: bool,
}

/// For each point, the index of the first that is in the same place, to within a millionth of their extent.
pub fn weld(points: &[DVec3]) -> Vec<u32> {
    let bounds = Aabb::of_points(points.iter().copied());
    let cell = (MESH_WELD * bounds.size().max_element()).max(f64::MIN_POSITIVE);
    let mut firsts = FxHashMap::default();
    let first = |(&point, index): (&DVec3, u32)| {
        *firsts.entry(((point - bounds.min) / cell).round().as_uvec3()).or_insert(index)
    };
    points.iter().zip(0..).map(first).collect()
}

/// Joins the triangles at their common corners, drops repeats and those with no area, and orients the rest.
pub fn mend(vertices: &mut Vec<DVec3>, triangles: &mut Vec<[u32; 3]>) -> Repairs {
    let (firsts, count) = (weld(vertices), triangles.len());
    triangles.iter_mut().flatten().for_each(|index| *index = firsts[*index as usize]);
    triangles.retain(|triangle| {
        let [a, b, c] = corners(vertices, triangle);
        (b - a).cross(c - a).length() > 1e-12 * (a.distance_squared(b) + a.distance_squared(c))
    });
    let (mut places, mut used) = (vec![u32::MAX; vertices.len()], Vec::new());
    for index in triangles.iter_mut().flatten() {
        let place = &mut places[*index as usize];
        if *place == u32::MAX {
            *place = used.len() as u32;
            used.push(vertices[*index as usize]);
        }
        *index = *place;
    }
    *vertices = used;
    let (with_area, mut edges) = (triangles.len(), sorted_edges(triangles));
    if edges.array_windows().any(|[a, _, c]| a.0 == c.0) {
        drop_repeats(triangles);
        edges = sorted_edges(triangles);
    }
    let given = triangles.clone();
    make_consistent(&edges, triangles);
    let is_closed = has_only_small_holes(vertices, triangles, &edges) && face_outward(vertices, triangles);
    let turned = if is_closed { given.iter().zip(&*triangles).filter(|(old, new)| old != new).count() } else { 0 };
    Repairs { degenerate: count - with_area, repeated: with_area - triangles.len(), turned, is_closed }
}

/// Two triangles that lie back to back are the wall between two solids, unless the whole surface is two-sided.
fn drop_repeats(triangles: &mut Vec<[u32; 3]>) {
    let key = |[a, b, c]: [u32; 3]| [a, b, c].min([b, c, a]).min([c, a, b]);
    let mut seen = FxHashSet::default();
    triangles.retain(|&triangle| seen.insert(key(triangle)));
    if triangles.iter().all(|&[a, b, c]| seen.contains(&key([a, c, b]))) {
        triangles.retain(|&[a, b, c]| seen.remove(&key([a, b, c])) && seen.remove(&key([a, c, b])));
    }
}

fn corners(vertices: &[DVec3], triangle: &[u32; 3]) -> [DVec3; 3] {
    triangle.map(|index| vertices[index as usize])
}

/// The two vertices of an edge, the lesser first, and a triangle that has it.
type Edge = ([u32; 2], u32);

fn sorted_edges(triangles: &[[u32; 3]]) -> Vec<Edge> {
    let of =
        |(&[a, b, c], index): (&[u32; 3], u32)| [(a, b), (b, c), (c, a)].map(|(p, q)| ([p.min(q), p.max(q)], index));
    let mut edges: Vec<Edge> = triangles.iter().zip(0..).flat_map(of).collect();
    rayon::slice::ParallelSliceMut::par_sort_unstable_by_key(&mut edges[..], |&([low, high], index)| {
        (u64::from(low) << 32 | u64::from(high), index)
    });
    edges
}

/// Whether an edge's triangle runs along it from the lesser vertex to the greater.
fn runs_up(triangles: &[[u32; 3]], &([low, high], index): &Edge) -> bool {
    let [a, b, c] = triangles[index as usize];
    [(a, b), (b, c), (c, a)].contains(&(low, high))
}

/// Disjoint sets, in which each member also knows whether it is the opposite of its set's root.
struct Sets(Vec<(u32, bool)>);

impl Sets {
    fn new(count: usize) -> Self {
        Self((0..count as u32).map(|index| (index, false)).collect())
    }

    fn root(&mut self, mut index: u32) -> (usize, bool) {
        let mut is_opposite = false;
        while self.0[index as usize].0 != index {
            let (parent, own) = self.0[index as usize];
            let (grandparent, above) = self.0[parent as usize];
            self.0[index as usize] = (grandparent, own != above);
            (index, is_opposite) = (grandparent, is_opposite != (own != above));
        }
        (index as usize, is_opposite)
    }

    fn join(&mut self, a: u32, b: u32, are_opposite: bool) {
        let ((a, first), (b, second)) = (self.root(a), self.root(b));
        if a != b {
            self.0[a.max(b)] = (a.min(b) as u32, (first != second) != are_opposite);
        }
    }
}

/// Turns the triangles that disagree with most of those that they are joined to.
fn make_consistent(edges: &[Edge], triangles: &mut [[u32; 3]]) {
    let mut sheets = Sets::new(triangles.len());
    for shared in edges.chunk_by(|a, b| a.0 == b.0) {
        if let [a, b] = shared {
            sheets.join(a.1, b.1, runs_up(triangles, a) == runs_up(triangles, b));
        }
    }
    let mut votes = vec![0_i32; triangles.len()];
    let sides: Vec<_> = (0..triangles.len() as u32).map(|index| sheets.root(index)).collect();
    sides.iter().for_each(|&(root, is_opposite)| votes[root] += if is_opposite { 1 } else { -1 });
    for (triangle, (root, is_opposite)) in triangles.iter_mut().zip(sides) {
        if is_opposite != (votes[root] > 0) {
            triangle.swap(1, 2);
        }
    }
}

/// A hole's size is the vector area of its rim, which is zero for the crack at a T-junction.
fn has_only_small_holes(vertices: &[DVec3], triangles: &[[u32; 3]], edges: &[Edge]) -> bool {
    let excess =
        |shared: &[Edge]| shared.iter().map(|edge| if runs_up(triangles, edge) { 1.0 } else { -1.0 }).sum::<f64>();
    let open = edges.chunk_by(|a, b| a.0 == b.0).map(|shared| (shared[0].0, excess(shared)));
    let open: Vec<_> = open.filter(|&(_, excess)| excess != 0.0).collect();
    let (mut rims, mut areas) = (Sets::new(vertices.len()), vec![DVec3::ZERO; vertices.len()]);
    open.iter().for_each(|&([a, b], _)| rims.join(a, b, false));
    for ([a, b], excess) in open {
        let (root, _) = rims.root(a);
        areas[root] += (vertices[a as usize] - vertices[root]).cross(vertices[b as usize] - vertices[root]) * excess;
    }
    let whole =
        triangles.iter().map(|triangle| corners(vertices, triangle)).map(|[a, b, c]| (b - a).cross(c - a).length());
    areas.iter().map(|area| area.length()).sum::<f64>() <= MESH_HOLE_AREA * whole.sum::<f64>()
}

/// Gives each connected shell a positive volume, unless it is a cavity: one that lies within the largest shell, and is
/// wound the other way. Returns whether there is any volume.
fn face_outward(vertices: &[DVec3], triangles: &mut [[u32; 3]]) -> bool {
    let mut sets = Sets::new(vertices.len());
    triangles.iter().for_each(|&[a, b, c]| [b, c].into_iter().for_each(|other| sets.join(a, other, false)));
    let mut shells = FxHashMap::<usize, (f64, Aabb)>::default();
    for triangle in &*triangles {
        let (root, _) = sets.root(triangle[0]);
        let (volume, bounds) = shells.entry(root).or_insert((0.0, Aabb::EMPTY));
        let [a, b, c] = corners(vertices, triangle).map(|corner| corner - vertices[root]);
        *volume += a.dot(b.cross(c)) / 6.0;
        *bounds = bounds.union(&Aabb::of_points(corners(vertices, triangle)));
    }
    let largest = shells.iter().max_by(|a, b| a.1.0.abs().total_cmp(&b.1.0.abs()).then(a.0.cmp(b.0)));
    let Some((_, &(largest, outline))) = largest else { return false };
    for triangle in triangles {
        let (volume, bounds) = shells[&sets.root(triangle[0]).0];
        let is_cavity = volume * largest < 0.0 && outline.contains(&bounds.grown(MESH_WELD * outline.size().length()));
        if (volume < 0.0) != is_cavity {
            triangle.swap(1, 2);
        }
    }
    largest.abs() > MESH_LEAST_VOLUME * outline.size().length().powi(3)
}
