//! A smooth surface through a soft body's nodes.
//!
//! Each of its six sides is a regular sheet, refined by Catmull-Rom curves. A sheet's border depends only on the nodes
//! along it, so neighbouring sheets meet without a crack, and a box keeps its edges.

use glam::DVec4;
use glam::{DVec3, Vec4Swizzles};

use crate::geometry::HexMesh;

/// Into how many pieces each edge of a cell is subdivided.
const PIECES: usize = 3;
/// A body with this many surface facets is fine enough as it is, and is not subdivided.
const FINE_FACETS: usize = 600;

#[derive(Default)]
pub struct SoftMesh {
    /// Each vertex's position, normal and interpolated value.
    pub vertices: Vec<(DVec3, DVec3, f64)>,
    pub triangles: Vec<[u32; 3]>,
}

impl SoftMesh {
    /// `nodes` are the grid's positions, each with a value to carry along.
    pub fn new(grid: &HexMesh, nodes: &[DVec4]) -> Self {
        let (mut mesh, pieces) = (Self::default(), if grid.facets.len() < FINE_FACETS { PIECES } else { 1 });
        for (axis, is_high) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
            let [along, across] = if is_high { [1, 2] } else { [2, 1] }.map(|turn| (axis + turn) % 3);
            let node = |row: usize, column: usize| {
                let mut place = [0; 3];
                (place[axis], place[along], place[across]) = (usize::from(is_high) * grid.counts[axis], row, column);
                nodes[grid.node_at(place)]
            };
            let line = |row: usize| {
                refined(&(0..=grid.counts[across]).map(|column| node(row, column)).collect::<Vec<_>>(), pieces)
            };
            let lines: Vec<Vec<DVec4>> = (0..=grid.counts[along]).map(line).collect();
            let column = |index: usize| refined(&lines.iter().map(|line| line[index]).collect::<Vec<_>>(), pieces);
            mesh.add_sheet(&(0..lines[0].len()).map(column).collect::<Vec<_>>());
        }
        mesh
    }

    fn add_sheet(&mut self, sheet: &[Vec<DVec4>]) {
        let (first, height, width) = (self.vertices.len(), sheet.len(), sheet[0].len());
        let around = |index: usize, count: usize| [index.saturating_sub(1), (index + 1).min(count - 1)];
        for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
            let ([left, right], [below, above]) = (around(x, width), around(y, height));
            let normal = (sheet[y][right] - sheet[y][left]).xyz().cross((sheet[above][x] - sheet[below][x]).xyz());
            self.vertices.push((sheet[y][x].xyz(), normal.normalize_or(DVec3::Y), sheet[y][x].w));
            if x > 0 && y > 0 {
                let [a, b, c, d] =
                    [(y - 1, x - 1), (y - 1, x), (y, x), (y, x - 1)].map(|(y, x)| (first + y * width + x) as u32);
                self.triangles.extend([[a, b, c], [a, c, d]]);
            }
        }
    }
}

/// A Catmull-Rom curve through `points`, sampled `pieces` times between each two.
fn refined(points: &[DVec4], pieces: usize) -> Vec<DVec4> {
    let last = points.len() - 1;
    // At an end, the slope is that of the parabola through three points.
    let slope = |index: usize| match index {
        _ if last == 1 => points[1] - points[0],
        0 => 2.0 * points[1] - 1.5 * points[0] - 0.5 * points[2],
        _ if index == last => 1.5 * points[last] - 2.0 * points[last - 1] + 0.5 * points[last - 2],
        _ => (points[index + 1] - points[index - 1]) / 2.0,
    };
    let at = |step: usize| {
        let (index, t) = (step / pieces, (step % pieces) as f64 / pieces as f64);
        let chord = points[index + 1] - points[index];
        points[index]
            + chord * t
            + ((slope(index) - chord) * (1.0 - t) - (slope(index + 1) - chord) * t) * (t * (1.0 - t))
    };
    (0..last * pieces).map(at).chain([points[last]]).collect()
}
