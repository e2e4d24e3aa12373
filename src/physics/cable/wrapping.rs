//! Keeps a strand outside the shapes round it: it gets a bend where it meets one, and loses it when it lifts off.
//!
//! Each segment is swept from where it was last tested, in the frame of each obstacle, so that it cannot pass through even a
//! thin one. The centre line stays outside the *layer* that lies round each shape, as thick as the cable's radius.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::node::{Flow, Node};
use super::strand::{Stock, Strand};
use super::surroundings::{Obstacle, Surroundings};
use crate::geometry::{Aabb, Pose, SegmentPoint, Shape};
use crate::physics::tuning::{
    LEAST_BEND_SPACING, MAX_NEW_BENDS, MAX_NODES, MERGE_LENGTH, PINCH_CLEARANCE, PUSHED_OUT_DEPTH,
};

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
    fn find(obstacle: &Obstacle, (from, last_pose): (Ends, &Pose), to: Ends, radius: f64) -> Option<Self> {
        let Obstacle { shape, pose, tolerance, .. } = obstacle;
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

    fn points(&self) -> [Option<SegmentPoint>; 2] {
        match *self {
            Self::Struck(_, point) => [Some(point), None],
            Self::Cuts(points) => points,
        }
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
                    // One that a pinch had already pressed in must also leave on the side where it was.
                    Some((time, struck)) if time > 0.0 || struck.normal.dot(normal) < 0.0 => {
                        node.position = pose.point(struck.moved_to(around.radius))
                    }
                    _ if distance < around.radius - tolerance / 16.0 => {
                        node.position = pose.point(to + normal * (around.radius - distance))
                    }
                    _ => {}
                }
            }
        }
    }

    pub(super) fn catch_on_obstacles(&mut self, around: &Surroundings, stock: &Stock) {
        let (mut segment, most) = (0, self.nodes.len() + MAX_NEW_BENDS[1]);
        while segment < self.segment_count() && !around.obstacles.is_empty() && self.nodes.len() < most {
            let from = [segment, segment + 1].map(|index| self.nodes[index].before);
            segment += 1 + self.catch_segment(segment, (from, 0.0), (around, stock), MAX_NEW_BENDS[0]);
        }
    }

    /// Gives a segment the bends that it needs, up to about `most`, and returns how many. It was last clear at `from`, when the
    /// obstacles had made the fraction `since` of their own moves.
    fn catch_segment(
        &mut self,
        segment: usize,
        (from, since): (Ends, f64),
        (around, stock): (&Surroundings, &Stock),
        most: usize,
    ) -> usize {
        let [a, b] = [segment, segment + 1].map(|index| &self.nodes[index]);
        let to = [a.position, b.position];
        // Bends that have not slid keep their places on their own body.
        let has_place = |node: &Node| node.bend().is_some_and(|(_, bend)| bend.edge != DVec3::ZERO);
        let settled = a
            .wrapped_body()
            .filter(|&body| since == 0.0 && b.wrapped_body() == Some(body) && has_place(a) && has_place(b));
        let others = around
            .near(Aabb::of_points(from.into_iter().chain(to)))
            .filter(|own| most > 0 && self.nodes.len() < MAX_NODES && Some(own.id.body) != settled);
        let catches =
            others.filter_map(|own| Some((own, Catch::find(own, (from, &own.pose_at(since)), to, around.radius)?)));
        let has_room = |(own, catch): &(&Obstacle, Catch)| {
            let mut points = catch.points().into_iter().flatten();
            points
                .all(|point| self.has_room(segment, own, own.pose.point(point.moved_to(around.radius)), around, stock))
        };
        let Some((obstacle, catch)) = catches.filter(has_room).min_by(|a, b| a.1.time().total_cmp(&b.1.time())) else {
            return 0;
        };
        let (time, points) = (catch.time().min(1.0), catch.points());
        // The new segments go on from where this one was when it touched.
        let (now, first_pose) = (since + (1.0 - since) * time, obstacle.pose_at(since));
        let local_end = |end: usize| first_pose.local_point(from[end]).lerp(obstacle.pose.local_point(to[end]), time);
        let mut line = ArrayVec::<DVec3, 4>::from_iter([local_end(0)]);
        for point in points.into_iter().flatten() {
            let (local, index) = (point.moved_to(around.radius), segment + line.len());
            self.insert(index - 1, Node::particle(obstacle.pose.point(local), DVec3::ZERO));
            self.bend_round(index, obstacle, obstacle.pose.rotation * point.normal, around, stock);
            line.push(local);
        }
        line.push(local_end(1));
        let (pose, mut added) = (obstacle.pose_at(now), line.len() - 2);
        for (index, ends) in line.array_windows::<2>().enumerate().rev() {
            let left = most.saturating_sub(added);
            added += self.catch_segment(segment + index, (ends.map(|end| pose.point(end)), now), (around, stock), left);
        }
        added
    }

    /// Whether a segment may have a new bend at `point`, on the obstacle `own`.
    fn has_room(&self, segment: usize, own: &Obstacle, point: DVec3, around: &Surroundings, stock: &Stock) -> bool {
        let (ends, radius) = (&self.nodes[segment..=segment + 1], around.radius);
        // Where the cable comes out of a pinch, each body would push it back into the other without end. That holds only while
        // the thinner one is near enough to have pressed it in.
        let leaves_pinch = |end: &Node| {
            let thinner = end.bend().and_then(|(id, _)| around.obstacle(id));
            thinner.filter(|other| other.id.body != own.id.body && other.outranks(own, stock)).is_some_and(|other| {
                let sunk = (radius - own.distance(end.position).0).max(0.0);
                sunk > 0.0 && other.distance(point).0 < PINCH_CLEARANCE * (radius + sunk)
            })
        };
        // A few bends in a pinch are enough. With none, the cable could be carried right through the body.
        let spacing = if stock.has_mass() { stock.spacing } else { 0.0 };
        let may_be_pinched = ends[0].rest > (MERGE_LENGTH * spacing).max(4.0 * radius);
        let is_clear = |other: &Obstacle| match other.id.body == own.id.body {
            true => other.distance(point).0 > 0.0,
            false => may_be_pinched || own.outranks(other, stock) || other.distance(point).0 > radius / 2.0,
        };
        ends.iter().all(|end| end.position.distance(point) > LEAST_BEND_SPACING * radius && !leaves_pinch(end))
            && around.near(Aabb::of_points([point])).all(is_clear)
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

    /// N: how hard the tension and its own weight press a node against a surface that has this `normal`, less the centrifugal
    /// force of its flow.
    pub(super) fn normal_force(&self, index: usize, normal: DVec3, stock: &Stock) -> f64 {
        let flung = stock.mass_per_length * self.nodes[index].flow.speed.powi(2);
        let tension = self.nodes[index - 1].stabilized_tension.max(self.nodes[index].stabilized_tension) - flung;
        tension * self.pressure(index, normal) - stock.mass_per_length * self.share(index) * stock.gravity.dot(normal)
    }

    /// Removes the bends that the cable has lifted from, and frees those that its weight pulls away.
    pub(super) fn release_bends(&mut self, around: &Surroundings, stock: &Stock) {
        // A cable that is caught between shapes could gain and lose the same bends for ever.
        let (mut index, mut left) = (1, self.nodes.len());
        let is_sunk = |node: &Node| {
            around
                .near(Aabb::of_points([node.position]))
                .any(|other| other.distance(node.position).0 < around.radius / 2.0)
        };
        while index < self.segment_count() && left > 0 {
            if let Some((collider, bend)) = self.nodes[index].bend() {
                let normal = around.to_world(collider.body, bend.normal);
                let is_doubled =
                    self.is_in_wrap(index) && self.line(index).length() < LEAST_BEND_SPACING * around.radius / 2.0;
                // Inside a wrap, the cable has no slack with which to sag.
                let is_outermost = self.nodes[index - 1].is_free() || self.nodes[index + 1].is_free();
                if is_doubled || self.pressure(index, normal) < -1e-6 {
                    left -= 1;
                    index = match self.cut_corner(index, around, stock) {
                        0 => (index - 1).max(1),
                        added => index + added,
                    };
                    continue;
                } else if is_outermost && self.normal_force(index, normal, stock) < 0.0 && !is_sunk(&self.nodes[index])
                {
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
        self.catch_segment(
            index - 1,
            ([self.nodes[index - 1].position, corner], 1.0),
            (around, stock),
            MAX_NEW_BENDS[0],
        )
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
