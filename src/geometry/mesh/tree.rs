//! A fixed bounding-volume tree over the triangles of a mesh.
//!
//! Each node halves its triangles, and all leaves lie equally deep. So a node is only a box: its children's places and its
//! range of triangles follow from the way down.

use std::ops::Range;

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3, Vec3A};

use crate::geometry::math::aabb::Aabb;

const LEAF_TRIANGLES: usize = 4;
/// A subtree with more triangles is built on two threads.
const PARALLEL_TRIANGLES: usize = 16_384;

/// The nodes in preorder, each as its least and its greatest corner.
pub struct Tree(Vec<[Vec3; 2]>);

/// A node's place, the size of its subtree, and its triangles.
#[derive(Clone)]
struct Branch {
    place: usize,
    nodes: usize,
    triangles: Range<usize>,
}

impl Branch {
    #[inline]
    fn children(&self) -> Option<[Self; 2]> {
        let (nodes, Range { start, end }) = (self.nodes / 2, self.triangles.clone());
        let middle = start + (end - start) / 2;
        (nodes > 0).then_some([
            Self { place: self.place + 1, nodes, triangles: start..middle },
            Self { place: self.place + 1 + nodes, nodes, triangles: middle..end },
        ])
    }
}

impl Tree {
    /// Puts `triangles` in the order of the leaves.
    pub fn new(vertices: &[DVec3], triangles: &mut [[u32; 3]]) -> Self {
        let middle = |triangle: &[u32; 3]| Aabb::of_points(triangle.map(|index| vertices[index as usize])).center();
        let mut items: Vec<_> = triangles.iter().map(|triangle| (middle(triangle).as_vec3(), *triangle)).collect();
        let mut nodes = vec![[Vec3::ZERO; 2]; 2 * items.len().div_ceil(LEAF_TRIANGLES).next_power_of_two() - 1];
        build(vertices, &mut items, &mut nodes);
        triangles.iter_mut().zip(items).for_each(|(triangle, (_, sorted))| *triangle = sorted);
        Self(nodes)
    }

    #[inline]
    fn bounds(&self, branch: &Branch, scale: DVec3) -> Aabb {
        let [a, b] = self.0[branch.place].map(|corner| corner.as_dvec3() * scale);
        Aabb { min: a.min(b), max: a.max(b) }
    }

    fn root(&self, count: usize) -> Branch {
        Branch { place: 0, nodes: self.0.len(), triangles: 0..count }
    }

    /// Visits those of its `count` triangles whose leaves have scaled boxes that meet `region`. It may leave out those in a
    /// box that does not pass `accepts`, which is asked only about boxes that are small beside the region.
    pub fn query(
        &self,
        (count, scale): (usize, DVec3),
        region: &Aabb,
        accepts: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(u32),
    ) {
        let [a, b] = [region.min, region.max].map(|corner| (corner / scale).as_vec3());
        let (low, high) = (Vec3A::from(a.min(b).map(f32::next_down)), Vec3A::from(a.max(b).map(f32::next_up)));
        let small = 0.5 * (high - low).max_element();
        let is_wanted = |branch: &Branch| {
            let [min, max] = self.0[branch.place].map(Vec3A::from);
            (min.cmple(high) & max.cmpge(low)).all()
                && (!(max - min).cmplt(Vec3A::splat(small)).all() || accepts(&self.bounds(branch, scale)))
        };
        let mut waiting = ArrayVec::<Branch, { u32::BITS as usize }>::new();
        let mut next = Some(self.root(count)).filter(is_wanted);
        while let Some(branch) = next {
            next = match branch.children() {
                Some([first, second]) => match (is_wanted(&first), is_wanted(&second)) {
                    (true, true) => {
                        waiting.push(second);
                        Some(first)
                    }
                    (true, false) => Some(first),
                    (false, true) => Some(second),
                    (false, false) => waiting.pop(),
                },
                None => {
                    branch.triangles.for_each(|index| visit(index as u32));
                    waiting.pop()
                }
            };
        }
    }

    /// Searches for the triangle with the least score, nearer boxes first. `bound` is the least score within a box. `visit`
    /// returns the score that others must now beat, which starts as `limit`.
    pub fn search(
        &self,
        (count, scale): (usize, DVec3),
        mut limit: f64,
        bound: &impl Fn(&Aabb) -> f64,
        visit: &mut impl FnMut(u32) -> f64,
    ) {
        self.search_under(self.root(count), scale, &mut limit, bound, visit);
    }

    fn search_under(
        &self,
        branch: Branch,
        scale: DVec3,
        limit: &mut f64,
        bound: &impl Fn(&Aabb) -> f64,
        visit: &mut impl FnMut(u32) -> f64,
    ) {
        let Some(children) = branch.children() else {
            return branch.triangles.for_each(|index| *limit = limit.min(visit(index as u32)));
        };
        let [a, b] = children.map(|child| (bound(&self.bounds(&child, scale)), child));
        for (least, child) in if a.0 <= b.0 { [a, b] } else { [b, a] } {
            if least < *limit {
                self.search_under(child, scale, limit, bound, visit);
            }
        }
    }
}

fn build(vertices: &[DVec3], items: &mut [(Vec3, [u32; 3])], nodes: &mut [[Vec3; 2]]) {
    let (node, below) = nodes.split_at_mut(1);
    if below.is_empty() {
        let Aabb { min, max } =
            Aabb::of_points(items.iter().flat_map(|item| item.1).map(|index| vertices[index as usize]));
        return node[0] = [min.as_vec3().map(f32::next_down), max.as_vec3().map(f32::next_up)];
    }
    let [low, high] =
        items.iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], item| [low.min(item.0), high.max(item.0)]);
    let (axis, count) = ((high - low).max_position(), items.len());
    items.select_nth_unstable_by(count / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let ((first, second), (left, right)) = (items.split_at_mut(count / 2), below.split_at_mut(below.len() / 2));
    if count > PARALLEL_TRIANGLES {
        rayon::join(|| build(vertices, first, left), || build(vertices, second, right));
    } else {
        build(vertices, first, left);
        build(vertices, second, right);
    }
    node[0] = [left[0][0].min(right[0][0]), left[0][1].max(right[0][1])];
}
