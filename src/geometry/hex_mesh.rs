//! A structured hexahedral mesh of a shape, made by mapping a regular block of cells onto it.
//!
//! Within a cell, the *natural coordinates* run from −1 to 1 along each axis.

use glam::{DMat3, DQuat, DVec3};

use super::math::aabb::Aabb;
use super::math::matrix::outer;
use super::math::max_by_score;
use super::math::pose::Pose;
use super::shapes::Shape;
use super::shapes::hull::Hull;
use super::shapes::mass::MassProperties;
use super::tolerances::{MESH_EDGE_SNAP_GAIN, MESH_MIN_DIVISOR, MESH_PRINCIPAL_AXES_VOLUME};

/// The most cells of a mesh for which no cell size is given.
const DEFAULT_MAX_CELLS: f64 = 128.0;

/// A face of a cell that lies on the mesh's surface.
#[derive(Clone, Copy)]
pub struct Facet {
    /// Its corners, anticlockwise seen from outside.
    pub nodes: [usize; 4],
    pub cell: usize,
    /// The natural coordinates of its centre in that cell.
    pub side: DVec3,
}

pub struct HexMesh {
    /// The number of cells along each axis.
    pub counts: [usize; 3],
    pub nodes: Vec<DVec3>,
    /// The nodes at each cell's corners. Bits 0, 1 and 2 of a corner's number say whether it is at high X, Y and Z.
    pub cells: Vec<[usize; 8]>,
    pub facets: Vec<Facet>,
    /// The step in node index along each axis. The longest axis has the largest, which keeps the stiffness matrix's
    /// band narrow.
    strides: [usize; 3],
}

impl HexMesh {
    /// The number of cells along each axis, for cells about `cell` metres wide. They are floats, since a tiny cell size
    /// would overflow an integer.
    pub fn counts(shape: &Shape, cell: Option<f64>) -> DVec3 {
        let size = block_around(shape).0.size();
        let counts = |cell: f64| {
            // An even number of cells across a round shape puts a node on each of its poles.
            let (plain, even) =
                ((size / cell).round().max(DVec3::ONE), (size / cell / 2.0).round().max(DVec3::ONE) * 2.0);
            match shape {
                Shape::Box { .. } => plain,
                Shape::Cylinder { .. } => even.with_y(plain.y),
                _ => even,
            }
        };
        let mut tried = (0..).map(|step| counts(size.max_element() / 24.0 * 1.02_f64.powi(step)));
        cell.map(counts)
            .or_else(|| tried.find(|counts| counts.element_product() <= DEFAULT_MAX_CELLS))
            .expect("the cells grow")
    }

    pub fn new(shape: &Shape, cell: Option<f64>) -> Self {
        let counts = Self::counts(shape, cell).to_array().map(|count| count as usize);
        let (mut order, mut strides) = ([0, 1, 2], [1; 3]);
        order.sort_by_key(|&axis| counts[axis]);
        strides[order[1]] = counts[order[0]] + 1;
        strides[order[2]] = strides[order[1]] * (counts[order[1]] + 1);
        let mut mesh = Self { counts, nodes: Vec::new(), cells: Vec::new(), facets: Vec::new(), strides };
        let (center, block) = (MassProperties::of_compound([(shape, Pose::IDENTITY)]).center, block_around(shape));
        for node in 0..counts.iter().map(|count| count + 1).product() {
            let coordinates = mesh.coordinates_of(node);
            let in_block =
                DVec3::from([0, 1, 2].map(|axis| 2.0 * coordinates[axis] as f64 / counts[axis] as f64 - 1.0));
            mesh.nodes.push(map_to_shape(shape, center, &block, in_block));
            if (0..3).all(|axis| coordinates[axis] < counts[axis]) {
                mesh.add_cell(node, coordinates);
            }
        }
        match shape {
            Shape::Box { .. } => {}
            Shape::Hull(hull) => mesh.snap_to_edges(hull),
            round => mesh.match_volume(round),
        }
        mesh
    }

    /// The index of the node at these coordinates of the block.
    pub fn node_at(&self, coordinates: [usize; 3]) -> usize {
        (0..3).map(|axis| coordinates[axis] * self.strides[axis]).sum()
    }

    pub fn coordinates_of(&self, node: usize) -> [usize; 3] {
        [0, 1, 2].map(|axis| node / self.strides[axis] % (self.counts[axis] + 1))
    }

    pub fn is_on_surface(&self, node: usize) -> bool {
        self.coordinates_of(node)
            .into_iter()
            .zip(self.counts)
            .any(|(coordinates, count)| coordinates == 0 || coordinates == count)
    }

    /// The largest difference between the indices of two nodes of one cell.
    pub fn bandwidth(&self) -> usize {
        self.strides.iter().sum()
    }

    /// The gradients of a cell's eight trilinear shape functions, at and with respect to natural coordinates.
    pub fn shape_gradients(at: DVec3) -> [DVec3; 8] {
        std::array::from_fn(|corner| {
            let (sign, near) = (Self::corner(corner), DVec3::ONE + Self::corner(corner) * at);
            sign * DVec3::new(near.y * near.z, near.z * near.x, near.x * near.y) / 8.0
        })
    }

    /// The natural coordinates of a cell's corner.
    pub fn corner(index: usize) -> DVec3 {
        DVec3::from([0, 1, 2].map(|axis| 2.0 * (index >> axis & 1) as f64 - 1.0))
    }

    /// The derivative of position with respect to the natural coordinates, in a cell with these corners.
    pub fn jacobian(corners: &[DVec3; 8], at: DVec3) -> DMat3 {
        corners
            .iter()
            .zip(Self::shape_gradients(at))
            .map(|(&corner, gradient)| outer(corner - corners[0], gradient))
            .sum()
    }

    /// The points of 2×2×2 Gauss quadrature, in natural coordinates. Each has the weight one.
    pub fn gauss_points() -> [DVec3; 8] {
        std::array::from_fn(|corner| Self::corner(corner) / 3_f64.sqrt())
    }

    /// The volume (m³) of a cell when the mesh's nodes are at `nodes`.
    pub fn volume(cell: &[usize; 8], nodes: &[DVec3]) -> f64 {
        let corners = cell.map(|node| nodes[node]);
        Self::gauss_points().into_iter().map(|at| Self::jacobian(&corners, at).determinant()).sum()
    }

    fn add_cell(&mut self, first: usize, coordinates: [usize; 3]) {
        for (axis, at) in coordinates.into_iter().enumerate() {
            let [out, along, across] = [0, 1, 2].map(|turn| self.strides[(axis + turn) % 3]);
            let facet = |from: usize, [along, across]: [usize; 2], sign: f64| Facet {
                nodes: [from, from + along, from + along + across, from + across],
                cell: self.cells.len(),
                side: DVec3::AXES[axis] * sign,
            };
            let low = (at == 0).then(|| facet(first, [across, along], -1.0));
            let high = (at + 1 == self.counts[axis]).then(|| facet(first + out, [along, across], 1.0));
            self.facets.extend(low.into_iter().chain(high));
        }
        self.cells.push(std::array::from_fn(|corner| first + self.node_at([0, 1, 2].map(|axis| corner >> axis & 1))));
    }

    /// Scales the nodes outward until the mesh has the volume of the round shape, which flat facets would cut short.
    fn match_volume(&mut self, shape: &Shape) {
        let wanted = MassProperties::of_compound([(shape, Pose::IDENTITY)]).mass;
        let ratio = wanted / self.cells.iter().map(|cell| Self::volume(cell, &self.nodes)).sum::<f64>();
        let factors = if let Shape::Sphere { .. } = shape {
            DVec3::splat(ratio.cbrt())
        } else {
            DVec3::splat(ratio.sqrt()).with_y(1.0)
        };
        self.nodes.iter_mut().for_each(|node| *node *= factors);
    }

    /// Moves a node onto each of a hull's vertices, and the nodes near its edges onto those, to keep them sharp.
    fn snap_to_edges(&mut self, hull: &Hull) {
        let mut free: Vec<usize> = (0..self.nodes.len()).filter(|&node| self.is_on_surface(node)).collect();
        let min_volumes: Vec<f64> = self.cells.iter().map(|cell| Self::volume(cell, &self.nodes) / 2.0).collect();
        for &vertex in &hull.vertices {
            let Some(nearest) = max_by_score(0..free.len(), |&index| -self.nodes[free[index]].distance_squared(vertex))
            else {
                return;
            };
            self.try_moving(free.swap_remove(nearest), vertex, &min_volumes, 0.0);
        }
        for node in free {
            let (from, edges) = (
                self.nodes[node],
                hull.faces.iter().flat_map(|face| face.corners.iter().zip(face.corners.iter().cycle().skip(1))),
            );
            let targets =
                edges.map(|(&a, &b)| a.lerp(b, ((from - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)));
            max_by_score(targets, |target| -target.distance_squared(from))
                .into_iter()
                .for_each(|target| self.try_moving(node, target, &min_volumes, MESH_EDGE_SNAP_GAIN));
        }
    }

    /// Moves a node to `target`, unless that leaves a cell below its entry in `min_volumes`, or the cells around the
    /// node with less than `min_ratio` times their present volume.
    fn try_moving(&mut self, node: usize, target: DVec3, min_volumes: &[f64], min_ratio: f64) {
        let around: Vec<usize> = (0..self.cells.len()).filter(|&cell| self.cells[cell].contains(&node)).collect();
        let volume = |nodes: &[DVec3], cell: usize| Self::volume(&self.cells[cell], nodes);
        let before: f64 = around.iter().map(|&cell| volume(&self.nodes, cell)).sum();
        let old = std::mem::replace(&mut self.nodes[node], target);
        let after: f64 = around.iter().map(|&cell| volume(&self.nodes, cell)).sum();
        if after < min_ratio * before || around.iter().any(|&cell| volume(&self.nodes, cell) < min_volumes[cell]) {
            self.nodes[node] = old;
        }
    }
}

/// The block that is mapped onto a shape, and its orientation. A hull's lies along its principal axes, if that makes it
/// clearly smaller.
fn block_around(shape: &Shape) -> (Aabb, DQuat) {
    let own = (shape.bounds(&Pose::IDENTITY), DQuat::IDENTITY);
    let Shape::Hull(_) = shape else { return own };
    let axes = MassProperties::of_compound([(shape, Pose::IDENTITY)]).principal_axes().1;
    let turned = shape.bounds(&Pose::new(DVec3::ZERO, axes.conjugate()));
    if turned.size().element_product() < MESH_PRINCIPAL_AXES_VOLUME * own.0.size().element_product() {
        (turned, axes)
    } else {
        own
    }
}

/// Maps a point of the block, given from −1 to 1 along each axis, into a shape whose centroid is `center`.
fn map_to_shape(shape: &Shape, center: DVec3, (bounds, axes): &(Aabb, DQuat), point: DVec3) -> DVec3 {
    // Maps the cube onto the unit ball, and the square at y = 0 onto the unit disc.
    let rounded = |point: DVec3| {
        let squares = point * point;
        let (next, last) = (DVec3::new(squares.y, squares.z, squares.x), DVec3::new(squares.z, squares.x, squares.y));
        point * (DVec3::ONE - (next + last) / 2.0 + next * last / 3.0).map(f64::sqrt)
    };
    match *shape {
        Shape::Box { half_size } => point * half_size,
        Shape::Triangle(_) | Shape::Mesh(_) => *axes * (bounds.center() + point * bounds.size() / 2.0),
        Shape::Sphere { radius } => rounded(point) * radius,
        Shape::Cylinder { radius, half_length } => (rounded(point.with_y(0.0)) * radius).with_y(point.y * half_length),
        Shape::Capsule { radius, half_length } => {
            let height = point.y * (half_length + radius);
            let on_axis = height.clamp(-half_length, half_length);
            rounded(point.with_y((height - on_axis) / radius)) * radius + DVec3::Y * on_axis
        }
        Shape::Hull(ref hull) => {
            let depth = point.abs().max_element();
            let direction =
                *axes * (bounds.center() + point / depth.max(MESH_MIN_DIVISOR) * bounds.size() / 2.0) - center;
            let exits =
                hull.faces.iter().map(|face| face.normal.dot(direction) / (face.offset - face.normal.dot(center)));
            center + direction * depth / exits.fold(MESH_MIN_DIVISOR, f64::max)
        }
    }
}
