//! Keeps a strand outside the shapes round it: it gets a bend where it meets one, and loses it when it lifts off.
//!
//! Each segment is swept from where it was last tested, in the frame of each obstacle, so that it cannot pass through even a
//! thin one. The centre line stays outside the *layer* that lies round each shape, as thick as the cable's radius.

use glam::DVec3;

use super::node::{Flow, Node};
use super::strand::{Stock, Strand};
use super::surroundings::{Obstacle, Surroundings};
use crate::geometry::{Aabb, Pose, SegmentPoint, Shape};
use crate::physics::tuning::{MAX_NEW_BENDS, PUSHED_OUT_DEPTH};

/// A segment's two ends in the world.
type Ends = [DVec3; 2];

/// A segment in a shape's frame. An end that is within the layer, as a tie on the surface is, counts as lying on the layer.
pub(super) fn lifted(shape: &Shape, pose: &Pose, ends: Ends, radius: f64) -> Ends {
    ends.map(|end| {
        let point = pose.local_point(end);
        let (distance, normal) = shape.exact_distance(point);
        point + normal * (radius - distance).max(0.0)
    })
}

/// Where a segment needs bends on an obstacle.
enum Catch {
    /// It touched at this time, from 0 to 1, and would have gone on into the shape or through it.
    Struck(f64, SegmentPoint),
    /// It cuts too deep into the layer, at one point or between two.
    Cuts([Option<SegmentPoint>; 2]),
}

impl Catch {
    fn find(obstacle: &Obstacle, from: Ends, to: Ends, radius: f64) -> Option<Self> {
        let Obstacle { shape, pose, last_pose, tolerance, .. } = obstacle;
        let (start, end) = (from.map(|end| last_pose.local_point(end)), to.map(|end| pose.local_point(end)));
        // Most segments lie wholly above one plane that touches the layer.
        let (distance, normal) = shape.exact_distance(end[0].midpoint(end[1]));
        let height = |point: &DVec3| distance + normal.dot(*point - end[0].midpoint(end[1]));
        if start.iter().chain(&end).all(|point| height(point) > radius - tolerance) {
            return None;
        }
        let (start, end) = (lifted(shape, last_pose, from, radius), lifted(shape, pose, to, radius));
        let (deepest, pushed_out) =
            (shape.nearest_of_segment(end, radius, tolerance / 16.0), PUSHED_OUT_DEPTH * tolerance);
        let depth = radius - deepest.distance;
        if let Some((time, struck)) = shape.sweep_segment(start, end, radius / 2.0)
            && !((0.0..pushed_out).contains(&depth) && deepest.normal.dot(struck.normal) > 0.5)
        {
            return Some(Self::Struck(time, struck));
        }
        if depth <= *tolerance {
            return None;
        } else if depth >= pushed_out {
            return Some(Self::Cuts([Some(deepest), None]));
        }
        let crossings = end.map(|end| shape.entry_of_segment([end, deepest.point], radius, tolerance / 1e3));
        let least = crossings[0].point.distance(crossings[1].point) / 4.0;
        let points =
            [0, 1].map(|side| Some(crossings[side]).filter(|crossing| crossing.point.distance(end[side]) > least));
        points.iter().any(Option::is_some).then_some(Self::Cuts(points))
    }

    fn time(&self) -> f64 {
        if let Self::Struck(time, _) = self { *time } else { f64::INFINITY }
    }
}

impl Strand {
    /// Stops each particle that has gone into a shape or through it.
    pub(super) fn keep_particles_outside(&mut self, around: &Surroundings) {
        for node in self.nodes.iter_mut().filter(|node| node.is_free()) {
            for Obstacle { shape, pose, last_pose, tolerance, .. } in
                around.near(Aabb::of_points([node.before, node.position]))
            {
                let (from, to) = (last_pose.local_point(node.before), pose.local_point(node.position));
                let (distance, normal) = shape.exact_distance(to);
                let may_have_struck = distance.min(distance + normal.dot(from - to)) < around.radius / 2.0;
                let struck =
                    may_have_struck.then(|| shape.sweep_segment([from; 2], [to; 2], around.radius / 2.0)).flatten();
                match struck.filter(|(_, struck)| distance > around.radius || struck.normal.dot(normal) < 0.9) {
                    Some((time, struck)) if time > 0.0 => node.position = pose.point(struck.moved_to(around.radius)),
                    _ if distance < around.radius - tolerance / 16.0 => {
                        node.position = pose.point(to + normal * (around.radius - distance))
                    }
                    _ => {}
                }
            }
        }
    }

    pub(super) fn catch_on_obstacles(&mut self, around: &Surroundings, stock: &Stock) {
        let mut segment = 0;
        while segment < self.segment_count() && !around.obstacles.is_empty() {
            segment += 1 + self.catch_segment(segment, around, stock, true);
        }
    }

    /// Gives a segment the bends that it needs, and returns how many. Unless the `obstacles_moved`, only the segment has.
    fn catch_segment(&mut self, first: usize, around: &Surroundings, stock: &Stock, obstacles_moved: bool) -> usize {
        let (mut segment, mut added) = (first, 0);
        while segment <= first + added && added < MAX_NEW_BENDS {
            let [a, b] = [segment, segment + 1].map(|index| &self.nodes[index]);
            let to = [a.position, b.position];
            // Bends that have not slid keep their places on their own body.
            let has_place = |node: &Node| node.bend().is_some_and(|(_, bend)| bend.edge != DVec3::ZERO);
            let settled = a
                .wrapped_body()
                .filter(|&body| obstacles_moved && b.wrapped_body() == Some(body) && has_place(a) && has_place(b));
            let others = around.near(Aabb::of_points([a.before, b.before, to[0], to[1]]));
            let catches = others.filter(|obstacle| Some(obstacle.id.body) != settled).filter_map(|obstacle| {
                let carried = |end: DVec3| obstacle.last_pose.point(obstacle.pose.local_point(end));
                let from = [a.before, b.before].map(|end| if obstacles_moved { end } else { carried(end) });
                Some((obstacle, Catch::find(obstacle, from, to, around.radius)?))
            });
            let Some((obstacle, catch)) = catches.min_by(|a, b| a.1.time().total_cmp(&b.1.time())) else {
                segment += 1;
                continue;
            };
            let points = match catch {
                Catch::Struck(_, point) => [Some(point), None],
                Catch::Cuts(points) => points,
            };
            for point in points.into_iter().flatten().rev() {
                let local = point.moved_to(around.radius);
                let (position, last_pose) =
                    (obstacle.pose.point(local), if obstacles_moved { obstacle.last_pose } else { obstacle.pose });
                self.insert(segment, Node { position, before: last_pose.point(local), ..Node::default() });
                self.bend_round(segment + 1, obstacle, obstacle.pose.rotation * point.normal, around, stock);
                added += 1;
            }
        }
        added
    }

    /// Makes a node a bend. It joins the flow of a wrap beside it, or else starts one at the cable's own speed.
    pub(super) fn bend_round(
        &mut self,
        index: usize,
        obstacle: &Obstacle,
        normal: DVec3,
        around: &Surroundings,
        stock: &Stock,
    ) {
        let (node, [reaching, leaving]) = (&self.nodes[index], self.tangents(index));
        let slip = node.velocity - around.hosts[obstacle.host].velocity_at(node.position);
        let speed = if stock.has_mass() { slip.dot(reaching.midpoint(leaving)) } else { 0.0 };
        let hold = Some(around.bend_at(obstacle, node.position, normal));
        (self.nodes[index].hold, self.nodes[index].touches) = (hold, [None; 2]);
        let beside =
            [(index - 1, index - 1), (index, index + 1)].into_iter().find(|&(segment, _)| self.is_in_wrap(segment));
        self.nodes[index].flow = beside.map_or(Flow { speed, ..Flow::default() }, |(_, other)| self.nodes[other].flow);
    }

    /// N: how hard the tension and its own weight press a node against a surface that has this `normal`.
    pub(super) fn normal_force(&self, index: usize, normal: DVec3, stock: &Stock) -> f64 {
        let tension = self.nodes[index - 1].tension.midpoint(self.nodes[index].tension).max(0.0);
        tension * self.pressure(index, normal) - stock.mass_per_length * self.share(index) * stock.gravity.dot(normal)
    }

    /// Removes the bends that the cable has lifted from, and frees those that its weight pulls away.
    pub(super) fn release_bends(&mut self, around: &Surroundings, stock: &Stock) {
        let mut index = 1;
        while index < self.segment_count() {
            if let Some((collider, bend)) = self.nodes[index].bend() {
                let normal = around.to_world(collider.body, bend.normal);
                if self.pressure(index, normal) < -1e-6 {
                    index = match self.cut_corner(index, around, stock) {
                        0 => (index - 1).max(1),
                        added => index + added,
                    };
                    continue;
                } else if stock.has_mass() && self.normal_force(index, normal, stock) < 0.0 {
                    self.nodes[index].let_go();
                }
            }
            index += 1;
        }
    }

    /// Removes an inner node, and catches the cable on whatever lay inside the corner. Returns how many bends that added.
    pub(super) fn cut_corner(&mut self, index: usize, around: &Surroundings, stock: &Stock) -> usize {
        let corner = self.nodes[index].position;
        self.remove(index);
        // The segment from the first neighbour covers the whole triangle as its other end goes from the corner to the second.
        (self.nodes[index - 1].before, self.nodes[index].before) = (self.nodes[index - 1].position, corner);
        self.catch_segment(index - 1, around, stock, false)
    }

    /// Whether the straight line between a node's neighbours cuts no shape.
    pub(super) fn is_corner_clear(&self, index: usize, around: &Surroundings) -> bool {
        let ends = [index - 1, index + 1].map(|index| self.nodes[index].position);
        around.near(Aabb::of_points(ends)).all(|Obstacle { shape, pose, tolerance, .. }| {
            let line = lifted(shape, pose, ends, around.radius);
            shape.nearest_of_segment(line, around.radius, tolerance / 16.0).distance > around.radius - tolerance
        })
    }
}
