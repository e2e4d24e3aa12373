//! What a cable is made of, and all that it carries from one step to the next.

use std::sync::Arc;

use glam::DVec3;

use super::node::{Hold, HoldKind, Node};
use super::strand::{Stock, Strand};
use crate::geometry::{Aabb, Pose};
use crate::physics::collision::broad_phase::ColliderId;
use crate::physics::constraints::load::LoadMeter;
use crate::physics::constraints::rope::RopePoint;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::body_def::Collider;
use crate::physics::dynamics::filter::Filter;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{MAX_PARTICLES, MERGE_LENGTH, PARTICLE_SPACING, PARTICLES_PER_CABLE, SHORTEST_SPRING};

/// The body of a rope. Its radius or its mass is above zero.
#[derive(Clone, Debug, PartialEq)]
pub struct CableDef {
    /// m. At zero it touches nothing.
    pub radius: f64,
    /// kg/m
    pub mass_per_length: f64,
    pub friction: f64,
    pub filter: Filter,
    /// The points in the world that it starts through.
    pub route: Option<Arc<[DVec3]>>,
}

impl CableDef {
    /// Soft bodies are not met.
    pub(in crate::physics) fn meets(&self, body: &Body) -> bool {
        self.radius > 0.0 && body.soft.is_none() && self.filter.collides_with(&body.def.filter)
    }

    /// For a rope of this `length` (m) and axial `stiffness` (N).
    pub(in crate::physics) fn stock(&self, length: f64, stiffness: Option<f64>, gravity: DVec3) -> Stock {
        let [least, most] = PARTICLE_SPACING;
        // A particle must be able to leave before a shape that holds a pulley stops it.
        let spacing = (length / PARTICLES_PER_CABLE)
            .clamp(least, most)
            .max(self.radius / MERGE_LENGTH)
            .max(length / MAX_PARTICLES);
        Stock {
            mass_per_length: self.mass_per_length,
            stiffness: stiffness.unwrap_or(f64::INFINITY),
            spacing: if self.mass_per_length > 0.0 { spacing } else { f64::INFINITY },
            gravity,
        }
    }
}

/// How much of a cable's state can be made anew from its definition.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::physics) enum Laying {
    /// It is to be laid along its route, or else straight from end to end.
    Due {
        along_route: bool,
    },
    /// It has not moved since it was laid, so an edit of the scene lays it again.
    Fresh,
    Moved,
}

#[derive(Clone)]
pub struct Cable {
    /// One, or two once it has broken. There is none before it is laid.
    pub(in crate::physics) strands: Vec<Strand>,
    /// A body with no shape that stands for the cable in islands, and sleeps and wakes for it.
    pub(in crate::physics) proxy: BodyId,
    /// The colliders that it is tested against, sorted.
    pub(in crate::physics) nearby: Vec<ColliderId>,
    /// The colliders that it goes through, and so does not touch.
    pub(in crate::physics) pierced: Vec<ColliderId>,
    /// The proxy, and the bodies that hold it or are nearby, sorted by index.
    pub(in crate::physics) bodies: Vec<BodyId>,
    /// The tension at each end, as the force's X.
    pub(in crate::physics) end_meters: [LoadMeter; 2],
    pub(in crate::physics) laying: Laying,
    /// Whether it has been reported to have too many nodes.
    pub(in crate::physics) is_reported: bool,
    /// Whether it has been reported to be too long.
    pub(in crate::physics) is_reported_long: bool,
    /// m/s: the greatest speed of any node.
    pub(in crate::physics) speed: f64,
    pub(in crate::physics) bounds: Aabb,
}

/// A point of a cable's centre line, for drawing and picking.
#[derive(Clone, Copy, Debug)]
pub struct CablePoint {
    pub position: DVec3,
    /// m of rope from here to the connected end. It stays with the material as the winch turns.
    pub mark: f64,
    /// N
    pub tension: f64,
    /// Whether the cable hangs or lies freely here, and so has no corner.
    pub is_free: bool,
    /// Whether it is bent round a shape here, or lies on one.
    pub is_touching: bool,
}

impl Cable {
    pub(in crate::physics) fn new(proxy: BodyId) -> Self {
        Self {
            strands: Vec::new(),
            proxy,
            nearby: Vec::new(),
            pierced: Vec::new(),
            bodies: vec![proxy],
            end_meters: Default::default(),
            laying: Laying::Due { along_route: true },
            is_reported: false,
            is_reported_long: false,
            speed: 0.0,
            bounds: Aabb::EMPTY,
        }
    }

    pub(in crate::physics) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.strands.iter().flat_map(|strand| &strand.nodes)
    }

    fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.strands.iter_mut().flat_map(|strand| &mut strand.nodes)
    }

    /// The mass (kg), position and velocity of each node.
    pub(in crate::physics) fn particles(&self, def: &CableDef) -> impl Iterator<Item = (f64, DVec3, DVec3)> {
        self.strands.iter().flat_map(move |strand| {
            let nodes = strand.nodes.iter().enumerate();
            nodes.map(move |(index, node)| (def.mass_per_length * strand.share(index), node.position, node.velocity))
        })
    }

    /// The energy (J) of its stretch, for the axial `stiffness` (N).
    pub(in crate::physics) fn strain_energy(&self, stiffness: f64) -> f64 {
        let squared = |stretch: f64, rest: f64| stretch.max(0.0).powi(2) / rest.max(SHORTEST_SPRING);
        let mut total = 0.0;
        for strand in &self.strands {
            let [mut stretch, mut rest, mut by_segment] = [0.0; 3];
            for (index, [a, b]) in strand.nodes.array_windows().enumerate() {
                let own = a.position.distance(b.position) - a.rest;
                // An uneven stretch counts only as far as the tension bears it out. The rest is an error of the step.
                by_segment += squared(own.min(a.rest * a.tension / stiffness), a.rest);
                (stretch, rest) = (stretch + own, rest + a.rest);
                if !b.is_free() && !strand.runs_through(index + 1) {
                    total += squared(stretch, rest).max(by_segment);
                    [stretch, rest, by_segment] = [0.0; 3];
                }
            }
        }
        total * stiffness / 2.0
    }

    /// How much longer (m) its centre line is than the rope that it is made of.
    pub(in crate::physics) fn excess_length(&self) -> f64 {
        let segments = self.strands.iter().flat_map(|strand| strand.nodes.array_windows());
        segments.map(|[a, b]| a.position.distance(b.position) - a.rest).sum()
    }

    /// Each piece's centre line at `fraction` of the way through the last step, which took `step_time` seconds.
    pub(in crate::physics) fn lines(&self, bodies: &Bodies, fraction: f64, step_time: f64) -> Vec<Vec<CablePoint>> {
        let mut mark: f64 = self.strands.iter().map(Strand::length).sum();
        let mut line = |strand: &Strand| {
            let points = strand.nodes.iter().enumerate().map(|(index, node)| {
                let position = match node.hold {
                    Some(hold) => bodies[hold.body].pose_during_step(fraction).point(hold.anchor),
                    None => node.position - node.velocity * (1.0 - fraction) * step_time,
                };
                let tensions = [index.saturating_sub(1), index.min(strand.segment_count() - 1)]
                    .map(|own| strand.nodes[own].tension);
                let own = mark + node.flow.speed * (fraction - 1.0) * step_time;
                mark -= node.rest;
                CablePoint {
                    position,
                    mark: own,
                    tension: tensions[0].midpoint(tensions[1]).max(0.0),
                    is_free: node.is_free(),
                    is_touching: node.bend().is_some() || node.is_free() && node.touches[0].is_some(),
                }
            });
            points.collect()
        };
        self.strands.iter().map(&mut line).collect()
    }

    /// Notes its bounds and its speed, after its nodes have changed.
    pub(in crate::physics) fn measure(&mut self) {
        self.bounds = Aabb::of_points(self.nodes().map(|node| node.position));
        self.speed = self.nodes().map(|node| node.velocity.length_squared()).fold(0.0, f64::max).sqrt();
    }

    pub(in crate::physics) fn come_to_rest(&mut self) {
        self.nodes_mut().for_each(|node| (node.velocity, node.flow.speed) = (DVec3::ZERO, 0.0));
        self.speed = 0.0;
    }

    pub(super) fn list_bodies(&mut self) {
        let held =
            self.strands.iter().flat_map(|strand| &strand.nodes).filter_map(|node| node.hold.map(|hold| hold.body));
        self.bodies.clear();
        self.bodies.extend(held.chain(self.nearby.iter().map(|id| id.body)).chain([self.proxy]));
        self.bodies.dedup();
        self.bodies.sort_unstable_by_key(|id| id.index());
        self.bodies.dedup();
    }

    /// Frees the bends whose colliders are no longer listed.
    pub(super) fn drop_lost_bends(&mut self, def: &CableDef) {
        let is_lost = |node: &Node| node.bend().is_some_and(|(id, _)| !self.nearby.contains(&id));
        for strand in &mut self.strands {
            for index in (1..strand.segment_count()).rev() {
                match is_lost(&strand.nodes[index]) {
                    true if def.mass_per_length > 0.0 => strand.nodes[index].let_go(),
                    true => strand.remove(index),
                    false => {}
                }
            }
        }
    }

    /// Keeps its bends on a body whose shapes or pose have changed a little.
    pub(in crate::physics) fn refit_to(&mut self, id: BodyId, body: &Body, def: &CableDef) {
        let colliders = &body.def.colliders;
        let is_left = |own: &ColliderId| {
            let triangles = |collider: &Collider| collider.shape.as_mesh().map(|own| own.mesh.triangles.len());
            let fits = |collider: &Collider| match (own.triangle(), triangles(collider)) {
                (Some(index), Some(count)) => (index as usize) < count,
                (index, count) => index.is_none() && count.is_none(),
            };
            own.body != id || colliders.get(own.place()).is_some_and(fits)
        };
        self.nearby.retain(is_left);
        self.pierced.retain(is_left);
        self.drop_lost_bends(def);
        for hold in self.nodes_mut().flat_map(|node| &mut node.hold).filter(|hold| hold.body == id) {
            if let HoldKind::Bend(bend) = &mut hold.kind {
                let frame = Pose { position: body.local_center(), ..Pose::IDENTITY };
                let (shape, pose) = ColliderId { body: id, index: bend.collider }.placed(body, frame);
                let (distance, normal) = shape.exact_distance(pose.local_point(hold.anchor));
                (bend.normal, bend.edge) = (pose.rotation * normal, DVec3::ZERO);
                hold.anchor += bend.normal * (def.radius - distance);
            }
        }
        self.list_bodies();
    }

    /// Lets go of the shapes of a body that has gone, or is now somewhere else.
    pub(in crate::physics) fn forget_shapes_of(&mut self, body: BodyId, def: &CableDef) {
        self.nearby.retain(|id| id.body != body);
        self.pierced.retain(|id| id.body != body);
        self.drop_lost_bends(def);
        self.list_bodies();
    }

    /// Moves its ends and pulleys to the anchors of `path`, which has the same bodies as before.
    pub(in crate::physics) fn move_anchors(&mut self, old: &[RopePoint], path: &[RopePoint]) {
        for hold in
            self.nodes_mut().flat_map(|node| &mut node.hold).filter(|hold| !matches!(hold.kind, HoldKind::Bend(_)))
        {
            let place = old.iter().position(|point| (point.body, point.anchor) == (hold.body, hold.anchor));
            hold.anchor = place.map_or(hold.anchor, |place| path[place].anchor);
        }
    }

    /// Makes it `change` metres longer at the winch's end. A shortening is shared by all the spans.
    pub(in crate::physics) fn lengthen(&mut self, change: f64) {
        let Some(strand) = self.strands.first_mut() else { return };
        if change > 0.0 {
            return strand.nodes[0].rest += change;
        }
        let own =
            |strand: &Strand, segment: usize| if strand.is_in_wrap(segment) { 0.0 } else { strand.nodes[segment].rest };
        let total: f64 = (0..strand.segment_count()).map(|segment| own(strand, segment)).sum();
        for segment in 0..strand.segment_count() {
            strand.nodes[segment].rest += own(strand, segment) * (change / total).max(-1.0);
        }
    }

    /// Ties the point that is nearest to `point` to the origin of the body `handle`.
    pub(in crate::physics) fn tie(&mut self, point: DVec3, handle: BodyId) {
        let places = self.strands.iter().enumerate().flat_map(|(own, strand)| {
            (0..strand.segment_count()).map(move |segment| {
                let (from, line) = (strand.nodes[segment].position, strand.line(segment));
                let along = ((point - from).dot(line) / line.length_squared().max(f64::MIN_POSITIVE)).clamp(0.01, 0.99);
                (own, segment, from + line * along)
            })
        });
        let Some((own, segment, position)) = places.min_by(|a, b| a.2.distance(point).total_cmp(&b.2.distance(point)))
        else {
            return;
        };
        let hold = Some(Hold { body: handle, anchor: position - point, kind: HoldKind::Tie });
        self.strands[own].insert(segment, Node { hold, ..Node::particle(position, DVec3::ZERO) });
        self.laying = Laying::Moved;
        self.list_bodies();
    }

    /// Undoes [`Self::tie`].
    pub(in crate::physics) fn untie(&mut self, handle: BodyId, def: &CableDef) {
        for strand in &mut self.strands {
            match strand.nodes.iter().position(|node| node.hold.is_some_and(|hold| hold.body == handle)) {
                Some(index) if def.mass_per_length > 0.0 => strand.nodes[index].let_go(),
                Some(index) => strand.remove(index),
                None => {}
            }
        }
        self.list_bodies();
    }

    /// The bytes that a clone takes, at most.
    pub(in crate::physics) fn footprint(&self) -> usize {
        let lists = size_of_val(&self.nearby[..]) + size_of_val(&self.pierced[..]) + size_of_val(&self.bodies[..]);
        size_of::<Self>() + lists + self.nodes().count() * size_of::<Node>()
    }
}
