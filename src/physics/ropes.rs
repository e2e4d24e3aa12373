//! The world's ropes: the edits that can be made to them, and what their cables need before a step.

use glam::DVec3;

use super::cable::state::{Cable, CableDef, CablePoint, Laying};
use super::collision::broad_phase::ColliderId;
use super::constraints::rope::{Rope, RopeDef, RopePoint};
use super::dynamics::applied::AppliedLoad;
use super::dynamics::bodies::Bodies;
use super::dynamics::body_def::{BodyDef, BodyKind, MassDef};
use super::event::Event;
use super::handles::{BodyId, RopeId};
use super::tuning::{MAX_NODES, REPORTED_ROPE_STRETCH};
use super::world::World;
use crate::geometry::{Aabb, Pose};

/// A point of this mass (kg) that does not fall, and touches nothing.
pub fn weightless_point(mass: f64) -> BodyDef {
    BodyDef {
        kind: BodyKind::Dynamic,
        mass: MassDef {
            total: Some(mass),
            center: Some(DVec3::ZERO),
            principal: Some((DVec3::splat(mass), Default::default())),
            density: 1.0,
        },
        applied: Some(AppliedLoad { gravity_scale: 0.0, ..AppliedLoad::NONE }),
        ..BodyDef::default()
    }
}

/// A rope's cable with its definition, if it has one that is in force.
fn working_cable<'a>(rope: &'a mut Rope, bodies: &Bodies) -> Option<(&'a CableDef, &'a mut Cable)> {
    let works = rope.cable.is_some() && !rope.is_gone() && rope.bodies().all(|id| bodies[id].def.enabled);
    rope.def.cable.as_ref().zip(rope.cable.as_deref_mut()).filter(|_| works)
}

impl World {
    pub fn rope(&self, id: RopeId) -> &Rope {
        &self.constraints[id]
    }

    pub fn ropes(&self) -> impl Iterator<Item = (RopeId, &Rope)> {
        self.constraints.ropes().iter()
    }

    /// The centre line of each piece of a rope that has a cable, at `fraction` of the way through the last step.
    pub fn cable_lines(&self, id: RopeId, fraction: f64) -> Option<Vec<Vec<CablePoint>>> {
        let rope = &self.constraints[id];
        Some(rope.cable.as_ref()?.lines(&self.bodies, fraction, self.settings.step_time))
    }

    /// A rope's centre line from end to end. That of a plain rope has only its ends and pulleys.
    pub fn rope_points(&self, id: RopeId) -> Vec<DVec3> {
        match self.cable_lines(id, 1.0) {
            Some(lines) => lines.iter().flatten().map(|point| point.position).collect(),
            None => self.constraints[id]
                .def
                .path
                .iter()
                .map(|point| self.bodies[point.body].pose().point(point.anchor))
                .collect(),
        }
    }

    /// The bodies that a rope's cable is tied to or bent round. A body may come more than once.
    pub fn bodies_on_cable(&self, id: RopeId) -> impl Iterator<Item = BodyId> {
        self.constraints[id].cable.iter().flat_map(|cable| cable.nodes()).filter_map(|node| Some(node.hold?.body))
    }

    /// The mass (kg), position and velocity of the nodes of every cable.
    pub(super) fn cable_particles(&self) -> impl Iterator<Item = (f64, DVec3, DVec3)> {
        let cables =
            self.constraints.ropes().iter().filter_map(|(_, rope)| rope.def.cable.as_ref().zip(rope.cable.as_ref()));
        cables.flat_map(|(def, cable)| cable.particles(def))
    }

    /// Adds a rope of the given unstretched `length` (m), or else as long as its path is now.
    pub fn add_rope(&mut self, def: RopeDef<impl IntoIterator<Item = RopePoint>>, length: Option<f64>) -> RopeId {
        let (mut def, path) = def.with_path(Vec::new());
        def.path.extend(path);
        let length = length.unwrap_or_else(|| def.path_length(&self.bodies));
        let rope = Rope::new(def, length);
        self.activity.invalidate();
        self.wake_all(rope.bodies());
        let id = self.constraints.insert_rope(rope);
        self.renew_cable(id);
        id
    }

    /// Gives a rope new settings. With no `length` it keeps what it has paid out, unless its winch's least length rises
    /// past that.
    pub fn redefine_rope(
        &mut self,
        id: RopeId,
        def: RopeDef<impl IntoIterator<Item = RopePoint>>,
        length: Option<f64>,
    ) {
        let Self { constraints, activity, bodies, .. } = self;
        let rope = &mut constraints[id];
        let least = if rope.length >= rope.def.winch.min_length { def.winch.min_length } else { 0.0 };
        let length = length.unwrap_or(rope.length.max(least));
        // The new path is appended to the old one, in the same memory, so that the two can be compared.
        let old_count = rope.def.path.len();
        let (def, path) = def.with_path(Vec::new());
        let mut points = std::mem::take(&mut rope.def.path);
        points.extend(path);
        let (old_path, new_path) = points.split_at(old_count);
        let is_rerouted = old_path != new_path;
        if is_rerouted {
            activity.invalidate();
        }
        if is_rerouted || rope.def != def || rope.length != length {
            let proxy = rope.cable.iter().map(|cable| cable.proxy);
            activity.wake_all(bodies, points.iter().map(|point| point.body).chain(proxy));
        }
        let makeup =
            |def: &RopeDef| def.cable.as_ref().map(|own| (own.radius, own.mass_per_length > 0.0, own.route.clone()));
        let has_same_bodies = old_path.iter().map(|point| point.body).eq(new_path.iter().map(|point| point.body));
        let is_reshaped = is_rerouted || rope.length != length || rope.def.cable != def.cable;
        let is_remade = makeup(&rope.def) != makeup(&def)
            || rope
                .cable
                .as_ref()
                .is_some_and(|cable| !has_same_bodies || is_reshaped && cable.laying != Laying::Moved);
        if let Some(cable) = rope.cable.as_mut().filter(|_| is_reshaped && !is_remade) {
            cable.move_anchors(old_path, new_path);
            cable.lengthen(length - rope.length);
        }
        points.drain(..old_count);
        (rope.def, rope.length) = (RopeDef { path: points, ..def }, length);
        if is_remade {
            self.renew_cable(id);
        }
    }

    pub fn remove_rope(&mut self, id: RopeId) {
        self.remove_cable(id);
        if let Some(rope) = self.constraints.remove_rope(id) {
            self.wake_all(rope.bodies());
        }
    }

    /// Gives a rope a whole cable that is yet to be laid, if its definition has one.
    fn renew_cable(&mut self, id: RopeId) {
        self.remove_cable(id);
        if self.constraints[id].def.cable.is_some() {
            let proxy = self.add_body(weightless_point(1.0), Pose::IDENTITY);
            (self.constraints[id].cable, self.constraints[id].broken) = (Some(Box::new(Cable::new(proxy))), false);
        }
    }

    fn remove_cable(&mut self, id: RopeId) {
        if let Some(cable) = self.constraints[id].cable.take() {
            self.wake_all(cable.bodies);
            self.remove_body(cable.proxy);
        }
    }

    /// Ties the point of a rope's cable that is nearest to the body `handle` to that body.
    pub fn tie_cable(&mut self, id: RopeId, handle: BodyId) {
        if let Some(cable) = &mut self.constraints[id].cable {
            cable.tie(self.bodies[handle].pose().position, handle);
            self.activity.wake(&mut self.bodies, cable.proxy);
        }
    }

    /// Undoes every [`Self::tie_cable`] to a body, which may then be removed.
    pub fn untie_cables(&mut self, handle: BodyId) {
        self.wake_cables_on(handle);
        for (_, Rope { def, cable, .. }) in self.constraints.ropes_mut() {
            def.cable.iter().zip(cable).for_each(|(def, cable)| cable.untie(handle, def));
        }
    }

    pub(super) fn wake_cables_on(&mut self, body: BodyId) {
        let cables = self.constraints.ropes().iter().filter_map(|(_, rope)| rope.cable.as_ref());
        self.activity
            .wake_all(&mut self.bodies, cables.filter(|cable| cable.bodies.contains(&body)).map(|cable| cable.proxy));
    }

    /// Tells the cables that a body is new, has been made anew, or is going. `last_place` is where its centre of mass was, if
    /// they may go on touching it.
    pub(super) fn disturb_cables_near(&mut self, id: BodyId, last_place: Option<DVec3>) {
        let Self { constraints, bodies, activity, .. } = self;
        for (_, Rope { def, cable, .. }) in constraints.ropes_mut() {
            let (Some(def), Some(cable), body) = (&def.cable, cable, &bodies[id]) else { continue };
            let region = Aabb::enclosing(body.proxies.iter().map(|proxy| proxy.bounds.grown(def.radius)));
            let is_listed = cable.bodies.contains(&id) || cable.pierced.iter().any(|own| own.body == id);
            if !is_listed && !region.is_some_and(|region| region.overlaps(&cable.bounds)) {
                continue;
            }
            let has_stayed =
                last_place.is_some_and(|place| place.distance(body.center()) <= body.bounding_radius + def.radius);
            if has_stayed && body.def.enabled && def.meets(body) {
                cable.refit_to(id, body, def);
            } else {
                cable.forget_shapes_of(id, def);
            }
            activity.wake(bodies, cable.proxy);
            if cable.laying == Laying::Fresh {
                cable.laying = Laying::Due { along_route: true };
            }
        }
    }

    /// Has the cables that a body holds laid anew, now that it has been put somewhere else. One that is bent round something
    /// keeps its way.
    pub(super) fn straighten_cables_on(&mut self, id: BodyId) {
        for (_, rope) in
            self.constraints.ropes_mut().filter(|(_, rope)| !rope.broken && rope.bodies().any(|own| own == id))
        {
            let is_loose = |cable: &&mut Box<Cable>| {
                cable.laying == Laying::Moved && cable.nodes().all(|node| node.bend().is_none())
            };
            rope.cable.iter_mut().filter(is_loose).for_each(|cable| cable.laying = Laying::Due { along_route: false });
        }
    }

    /// Lays the cables that are new, or whose scene has changed before they moved.
    pub fn lay_cables(&mut self) {
        let Self { settings, constraints, bodies, collisions, activity, events, .. } = self;
        for (id, Rope { def: own, length, cable, .. }) in constraints.ropes_mut() {
            let (Some(def), Some(cable)) = (&own.cable, cable) else { continue };
            let Laying::Due { along_route } = cable.laying else { continue };
            let route = def.route.as_deref().filter(|_| along_route).unwrap_or_default();
            let stock = def.stock(*length, own.stiffness, settings.gravity);
            cable.lay((def, &stock), (&own.path, route), *length, (bodies, collisions.broad_phase()));
            cable.laying = if along_route { Laying::Fresh } else { Laying::Moved };
            activity.wake(bodies, cable.proxy);
            activity.invalidate();
            let is_stranger =
                |pierced: &&ColliderId| along_route && own.path.iter().all(|point| point.body != pierced.body);
            events.retain(|event| !matches!(*event, Event::RopePierces(rope, _) if rope == id));
            events.extend(cable.pierced.iter().find(is_stranger).map(|pierced| Event::RopePierces(id, pierced.body)));
        }
    }

    /// Finds what each cable may touch within `duration` seconds, and wakes it. Returns whether anything has woken.
    /// `found` is scratch memory.
    pub(super) fn prepare_cables(&mut self, duration: f64, found: &mut Vec<ColliderId>) -> bool {
        let mut has_woken = false;
        let Self { settings, constraints, bodies, collisions, activity, events, .. } = self;
        for (id, rope) in constraints.ropes_mut() {
            let most = rope.def.stiffness.is_none().then_some(REPORTED_ROPE_STRETCH * rope.length);
            let Some((def, cable)) = working_cable(rope, bodies) else { continue };
            if cable.strands.iter().any(|strand| strand.nodes.len() >= MAX_NODES)
                && !std::mem::replace(&mut cable.is_reported, true)
            {
                events.push(Event::RopeOverwound(id));
            }
            if bodies[cable.proxy].is_asleep() {
                if cable.speed > 0.0 {
                    cable.come_to_rest();
                }
                if !cable.is_approached(def, (bodies, collisions.broad_phase()), duration) {
                    continue;
                }
            }
            if let Some(most) = most.filter(|_| cable.laying == Laying::Moved && !cable.is_reported_long)
                && let excess = cable.excess_length()
                && excess > most
            {
                cable.is_reported_long = true;
                events.push(Event::RopeStretched { rope: id, excess });
            }
            cable.find_nearby(def, (bodies, collisions.broad_phase()), (settings.gravity, duration), found);
            for &id in &cable.bodies {
                if bodies[id].is_asleep() {
                    activity.wake(bodies, id);
                    has_woken = true;
                }
            }
        }
        has_woken
    }
}
