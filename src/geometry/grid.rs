//! Meshes any shape with hexahedra, by bending a block of them to fit it.

use glam::{DMat3, DQuat, DVec3};

use super::{Aabb, Hull, MassProperties, Pose, Shape, best_by};

/// With no cell size given, a grid has at most this many cells.
const USUAL_CELLS: f64 = 128.0;

/// A cell's face on the surface.
#[derive(Clone, Copy)]
pub struct Facet {
    /// Anticlockwise from outside.
    pub nodes: [usize; 4],
    pub cell: usize,
    /// Where its middle is in the cell, which runs from −1 to 1.
    pub side: DVec3,
}

pub struct Grid {
    /// Of cells, along each axis.
    pub counts: [usize; 3],
    pub nodes: Vec<DVec3>,
    /// Each one's corners. The bits of a corner's index are its X, Y and Z.
    pub cells: Vec<[usize; 8]>,
    pub facets: Vec<Facet>,
    /// Between neighbouring nodes' indices. The longest axis has the largest, which keeps a matrix's band narrow.
    strides: [usize; 3],
}

impl Grid {
    /// Of cells about `cell` wide, along each axis. They are reals, since they may be huge.
    pub fn counts(shape: &Shape, cell: Option<f64>) -> DVec3 {
        let size = block_around(shape).0.size();
        let counts = |cell: f64| {
            // An even number across a round shape puts a node on each of its poles.
            let (plain, even) =
                ((size / cell).round().max(DVec3::ONE), (size / cell / 2.0).round().max(DVec3::ONE) * 2.0);
            match shape {
                Shape::Box { .. } => plain,
                Shape::Cylinder { .. } => even.with_y(plain.y),
                Shape::Sphere { .. } | Shape::Capsule { .. } | Shape::Hull(_) => even,
            }
        };
        let mut tried = (0..).map(|step| counts(size.max_element() / 24.0 * 1.02_f64.powi(step)));
        cell.map(counts)
            .or_else(|| tried.find(|counts| counts.element_product() <= USUAL_CELLS))
            .expect("the cells grow")
    }

    pub fn new(shape: &Shape, cell: Option<f64>) -> Self {
        let counts = Self::counts(shape, cell).to_array().map(|count| count as usize);
        let (mut order, mut strides) = ([0, 1, 2], [1; 3]);
        order.sort_by_key(|&axis| counts[axis]);
        strides[order[1]] = counts[order[0]] + 1;
        strides[order[2]] = strides[order[1]] * (counts[order[1]] + 1);
        let mut grid = Self { counts, nodes: Vec::new(), cells: Vec::new(), facets: Vec::new(), strides };
        let (center, block) = (MassProperties::of_compound([(shape, Pose::IDENTITY)]).center, block_around(shape));
        for node in 0..counts.iter().map(|count| count + 1).product() {
            let place = grid.place_of(node);
            let in_block = DVec3::from([0, 1, 2].map(|axis| 2.0 * place[axis] as f64 / counts[axis] as f64 - 1.0));
            grid.nodes.push(fitted(shape, center, &block, in_block));
            if (0..3).all(|axis| place[axis] < counts[axis]) {
                grid.add_cell(node, place);
            }
        }
        match shape {
            Shape::Box { .. } => {}
            Shape::Hull(hull) => grid.sharpen(hull),
            round => grid.keep_volume(round),
        }
        grid
    }

    pub fn node_at(&self, place: [usize; 3]) -> usize {
        (0..3).map(|axis| place[axis] * self.strides[axis]).sum()
    }

    pub fn place_of(&self, node: usize) -> [usize; 3] {
        [0, 1, 2].map(|axis| node / self.strides[axis] % (self.counts[axis] + 1))
    }

    pub fn is_on_surface(&self, node: usize) -> bool {
        self.place_of(node).into_iter().zip(self.counts).any(|(place, count)| place == 0 || place == count)
    }

    /// The most by which the indices of two nodes of one cell differ.
    pub fn bandwidth(&self) -> usize {
        self.strides.iter().sum()
    }

    /// The gradients of a cell's eight shape functions at a point of it, which runs from −1 to 1.
    pub fn gradients(at: DVec3) -> [DVec3; 8] {
        std::array::from_fn(|corner| {
            let (sign, near) = (Self::corner(corner), DVec3::ONE + Self::corner(corner) * at);
            sign * DVec3::new(near.y * near.z, near.z * near.x, near.x * near.y) / 8.0
        })
    }

    pub fn corner(index: usize) -> DVec3 {
        DVec3::from([0, 1, 2].map(|axis| 2.0 * (index >> axis & 1) as f64 - 1.0))
    }

    /// The derivative of position by a cell's own coordinates.
    pub fn jacobian(corners: &[DVec3; 8], at: DVec3) -> DMat3 {
        corners
            .iter()
            .zip(Self::gradients(at))
            .map(|(&corner, gradient)| super::outer(corner - corners[0], gradient))
            .sum()
    }

    /// Gauss's points, each of weight one.
    pub fn samples() -> [DVec3; 8] {
        std::array::from_fn(|corner| Self::corner(corner) / 3_f64.sqrt())
    }

    /// Of a cell, with the nodes at `nodes`.
    pub fn volume(cell: &[usize; 8], nodes: &[DVec3]) -> f64 {
        let corners = cell.map(|node| nodes[node]);
        Self::samples().into_iter().map(|at| Self::jacobian(&corners, at).determinant()).sum()
    }

    fn add_cell(&mut self, first: usize, place: [usize; 3]) {
        for (axis, at) in place.into_iter().enumerate() {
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

    /// Flat facets cut a round shape short, so the nodes stand out by what gives it its true volume and mass.
    fn keep_volume(&mut self, shape: &Shape) {
        let wanted = MassProperties::of_compound([(shape, Pose::IDENTITY)]).mass;
        let ratio = wanted / self.cells.iter().map(|cell| Self::volume(cell, &self.nodes)).sum::<f64>();
        let factors = if let Shape::Sphere { .. } = shape {
            DVec3::splat(ratio.cbrt())
        } else {
            DVec3::splat(ratio.sqrt()).with_y(1.0)
        };
        self.nodes.iter_mut().for_each(|node| *node *= factors);
    }

    /// Moves a node onto each of a hull's vertices, and those that lie near its edges onto them.
    fn sharpen(&mut self, hull: &Hull) {
        let mut free: Vec<usize> = (0..self.nodes.len()).filter(|&node| self.is_on_surface(node)).collect();
        let least: Vec<f64> = self.cells.iter().map(|cell| Self::volume(cell, &self.nodes) / 2.0).collect();
        for &vertex in &hull.vertices {
            let Some(nearest) = best_by(0..free.len(), |&index| -self.nodes[free[index]].distance_squared(vertex))
            else {
                return;
            };
            self.try_moving(free.swap_remove(nearest), vertex, &least, 0.0);
        }
        for node in free {
            let (from, edges) = (
                self.nodes[node],
                hull.faces.iter().flat_map(|face| face.corners.iter().zip(face.corners.iter().cycle().skip(1))),
            );
            let places =
                edges.map(|(&a, &b)| a.lerp(b, ((from - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)));
            best_by(places, |place| -place.distance_squared(from))
                .into_iter()
                .for_each(|place| self.try_moving(node, place, &least, 1.0 + 1e-6));
        }
    }

    /// Unless that would leave a cell with less than its `least` volume, or those around it with less than `share` of theirs.
    fn try_moving(&mut self, node: usize, place: DVec3, least: &[f64], share: f64) {
        let around: Vec<usize> = (0..self.cells.len()).filter(|&cell| self.cells[cell].contains(&node)).collect();
        let volume = |nodes: &[DVec3], cell: usize| Self::volume(&self.cells[cell], nodes);
        let before: f64 = around.iter().map(|&cell| volume(&self.nodes, cell)).sum();
        let old = std::mem::replace(&mut self.nodes[node], place);
        let after: f64 = around.iter().map(|&cell| volume(&self.nodes, cell)).sum();
        if after < share * before || around.iter().any(|&cell| volume(&self.nodes, cell) < least[cell]) {
            self.nodes[node] = old;
        }
    }
}

/// The block that is bent to fit a shape, and its axes: a hull's principal ones, if that makes it clearly smaller.
fn block_around(shape: &Shape) -> (Aabb, DQuat) {
    let own = (shape.bounds(&Pose::IDENTITY), DQuat::IDENTITY);
    let Shape::Hull(_) = shape else { return own };
    let axes = MassProperties::of_compound([(shape, Pose::IDENTITY)]).principal_axes().1;
    let turned = shape.bounds(&Pose::new(DVec3::ZERO, axes.conjugate()));
    if turned.size().element_product() < 0.9 * own.0.size().element_product() { (turned, axes) } else { own }
}

/// Where a point of the block from −1 to 1 goes in a shape whose centroid is `center`.
fn fitted(shape: &Shape, center: DVec3, (bounds, axes): &(Aabb, DQuat), point: DVec3) -> DVec3 {
    // Takes the cube onto the unit ball, and its middle square onto the disc.
    let rounded = |point: DVec3| {
        let squares = point * point;
        let (next, last) = (DVec3::new(squares.y, squares.z, squares.x), DVec3::new(squares.z, squares.x, squares.y));
        point * (DVec3::ONE - (next + last) / 2.0 + next * last / 3.0).map(f64::sqrt)
    };
    match *shape {
        Shape::Box { half_size } => point * half_size,
        Shape::Sphere { radius } => rounded(point) * radius,
        Shape::Cylinder { radius, half_length } => (rounded(point.with_y(0.0)) * radius).with_y(point.y * half_length),
        Shape::Capsule { radius, half_length } => {
            let height = point.y * (half_length + radius);
            let on_axis = height.clamp(-half_length, half_length);
            rounded(point.with_y((height - on_axis) / radius)) * radius + DVec3::Y * on_axis
        }
        Shape::Hull(ref hull) => {
            let depth = point.abs().max_element();
            let way = *axes * (bounds.center() + point / depth.max(1e-9) * bounds.size() / 2.0) - center;
            let exits = hull.faces.iter().map(|face| face.normal.dot(way) / (face.offset - face.normal.dot(center)));
            center + way * depth / exits.fold(1e-9, f64::max)
        }
    }
}
