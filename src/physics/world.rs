//! The world's contents, and the edits that can be made between steps. Every edit wakes what it affects.

use std::sync::Arc;

use glam::DVec3;

use super::arena::Arena;
use super::body::{Body, BodyDef, BodyId, BodyKind};
use super::cache::Recent;
use super::collision::Collisions;
use super::joint::{Joint, JointDef, JointId};
use super::pool::Pool;
use super::rope::{Rope, RopeDef, RopeId};
use super::soft::{Brace, Burden};
use super::solver::{ImpactModel, Solver};
use super::step::Event;
use super::trigger::Trigger;
use super::ways::Ways;
use crate::geometry::{Pose, path_length};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// m/s²
    pub gravity: DVec3,
    /// Seconds.
    pub step_time: f64,
    pub sleep: bool,
    pub impacts: ImpactModel,
}

impl Settings {
    /// A step longer than 1/60 s is cut into equal parts, so that a low rate costs no accuracy.
    pub(super) fn part_time(&self) -> f64 {
        self.step_time / (60.0 * self.step_time - 1e-9).ceil().max(1.0)
    }
}

#[derive(Clone)]
pub struct World {
    pub(super) settings: Settings,
    pub(super) bodies: Arena<Body>,
    pub(super) joints: Arena<Joint>,
    pub(super) ropes: Arena<Rope>,
    pub(super) triggers: Arena<Trigger>,
    pub(super) soft_bodies: Vec<BodyId>,
    pub(super) braces: Vec<Brace>,
    /// What the soft bodies put on rigid ones in the present step.
    pub(super) burdens: Pool<Burden>,
    pub(super) collisions: Collisions,
    pub(super) solver: Solver,
    /// The bodies that the step moves, in order of their handles.
    pub(super) active: Vec<BodyId>,
    /// The dynamic ones among them, and the joints that hold on those.
    pub(super) awake: Vec<BodyId>,
    pub(super) working_joints: Vec<JointId>,
    /// By the index of each of those joints: its bodies.
    pub(super) joint_ends: Vec<[BodyId; 2]>,
    /// Those that an impact may reach in this step.
    pub(super) alerted: Vec<BodyId>,
    /// Whether joints may have stopped holding since the last step began.
    pub(super) joints_changed: bool,
    /// Whether the first three have to be listed again.
    pub(super) activity_changed: bool,
    /// What has happened since they were last taken.
    pub(super) events: Vec<Event>,
    pub(super) ways: Ways,
    recent_defs: Recent<BodyDef>,
    origin: BodyId,
}

impl World {
    pub fn new(settings: Settings) -> Self {
        let mut bodies = Arena::default();
        let origin = bodies.insert(Body::new(Arc::default(), Pose::IDENTITY));
        Self {
            settings,
            bodies,
            joints: Arena::default(),
            ropes: Arena::default(),
            triggers: Arena::default(),
            soft_bodies: Vec::new(),
            braces: Vec::new(),
            burdens: Pool::default(),
            collisions: Collisions::default(),
            solver: Solver::default(),
            active: Vec::new(),
            awake: Vec::new(),
            working_joints: Vec::new(),
            joint_ends: Vec::new(),
            alerted: Vec::new(),
            joints_changed: false,
            activity_changed: false,
            events: Vec::new(),
            ways: Ways::default(),
            recent_defs: Recent::default(),
            origin,
        }
    }

    /// A static body with no shape at the origin, for joints and ropes that hang on the world.
    pub fn origin(&self) -> BodyId {
        self.origin
    }

    /// The bytes that a clone takes, at most. Shapes are shared, and not counted.
    pub fn footprint(&self) -> usize {
        let own = self.bodies.iter().map(|(_, body)| {
            size_of_val(&body.proxies[..])
                + size_of_val(&body.belts[..])
                + 32
                + body.soft().map_or(0, super::Soft::footprint)
        });
        let paths = self.ropes.iter().map(|(_, rope)| size_of_val(&rope.def.path[..]));
        let visits = self.triggers.iter().map(|(_, trigger)| trigger.visitors() * size_of::<super::Visit>());
        let arenas =
            [self.bodies.footprint(), self.joints.footprint(), self.ropes.footprint(), self.triggers.footprint()];
        let lists = 3 * size_of_val(&self.active[..])
            + size_of_val(&self.working_joints[..])
            + size_of_val(&self.joint_ends[..]);
        lists
            + own.chain(paths).chain(visits).chain(arenas).sum::<usize>()
            + self.collisions.footprint()
            + self.ways.footprint()
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn set_settings(&mut self, settings: Settings) {
        if std::mem::replace(&mut self.settings, settings) != settings {
            let all: Vec<BodyId> = self.bodies.iter().map(|(id, _)| id).collect();
            self.wake_all(all);
        }
    }

    pub fn body(&self, id: BodyId) -> &Body {
        &self.bodies[id]
    }

    pub fn soft_bodies(&self) -> &[BodyId] {
        &self.soft_bodies
    }

    pub fn prefetch_body(&self, id: BodyId) {
        self.bodies.prefetch(id, Body::MOVING_LINES);
    }

    pub fn add_body(&mut self, def: BodyDef, pose: Pose) -> BodyId {
        let id = self.bodies.insert(Body::new(self.recent_defs.share(def.into()), pose));
        self.collisions.enter(id, &mut self.bodies[id]);
        self.soft_bodies.extend(self.bodies[id].soft.as_ref().map(|_| id));
        self.seat_pins(id);
        self.activity_changed = true;
        id
    }

    /// Keeps the body's pose and velocities.
    pub fn redefine_body(&mut self, id: BodyId, def: BodyDef) {
        let old = &self.bodies[id];
        if *old.def != def {
            self.rebuild_body(id, def.into(), None);
        }
    }

    pub fn place_body(&mut self, id: BodyId, pose: Pose) {
        self.rebuild_body(id, self.bodies[id].def.clone(), Some(pose));
    }

    /// `spin` is in rad/s. A static body stays still.
    pub fn set_velocity(&mut self, id: BodyId, velocity: DVec3, spin: DVec3) {
        let body = &mut self.bodies[id];
        if body.def.kind != BodyKind::Static {
            body.soft.iter_mut().for_each(|soft| soft.accelerate(&body.motion, velocity, spin));
            (body.motion.velocity, body.motion.spin, body.steadying.spin) = (velocity, spin, spin);
            self.activity_changed = true;
            self.wake(id);
        }
    }

    /// `impulse` is in N·s, at `point` or else at the centre of mass. Only a dynamic body feels it.
    pub fn push(&mut self, id: BodyId, impulse: DVec3, point: Option<DVec3>) {
        let body = &self.bodies[id];
        if body.is_dynamic() {
            let (motion, arm) = (body.motion, point.map_or(DVec3::ZERO, |point| point - body.center()));
            let turn = body.inertia.tensor(motion.frame.rotation, body.inertia.moments.recip()) * arm.cross(impulse);
            self.set_velocity(id, motion.velocity + impulse / body.mass(), motion.spin + turn);
        }
    }

    /// Its joints, ropes and triggers must have been removed first.
    pub fn remove_body(&mut self, id: BodyId) {
        self.leave_triggers(id);
        self.disturb_soft_bodies_on(id, true);
        self.soft_bodies.retain(|&other| other != id);
        self.withdraw(id);
        self.bodies.remove(id);
        self.activity_changed = true;
    }

    /// With no `pose` it stays where it is, and a soft body keeps its strain if it keeps its mesh.
    fn rebuild_body(&mut self, id: BodyId, def: Arc<BodyDef>, pose: Option<Pose>) {
        self.withdraw(id);
        let new = Body::new(def, pose.unwrap_or(self.bodies[id].pose()));
        let Body { motion: old, belts, soft, .. } = std::mem::replace(&mut self.bodies[id], new);
        let body = &mut self.bodies[id];
        body.belts = belts;
        if body.soft.as_mut().zip(soft).is_some_and(|(new, old)| pose.is_none() && new.go_on_from(*old)) {
            body.motion = old;
        }
        self.collisions.enter(id, body);
        self.activity_changed = true;
        self.set_velocity(id, old.velocity, old.spin);
        self.seat_pins(id);
    }

    /// Takes a body out of collision detection, and wakes all that touches it or hangs on it.
    fn withdraw(&mut self, id: BodyId) {
        let Some(mut affected) = self.collisions.leave(id, &mut self.bodies[id]) else { return };
        affected.push(id);
        self.disturb_soft_bodies_on(id, false);
        affected
            .extend(self.joints.iter().map(|(_, joint)| joint.def.bodies).filter(|pair| pair.contains(&id)).flatten());
        let ropes = self.ropes.iter().filter(|(_, rope)| rope.bodies().any(|body| body == id));
        affected.extend(ropes.flat_map(|(_, rope)| rope.bodies()));
        self.wake_all(affected);
    }

    pub fn joint(&self, id: JointId) -> &Joint {
        &self.joints[id]
    }

    /// B's offset (m) and angles (rad) in the joint's frame.
    pub fn joint_coordinates(&self, id: JointId) -> (DVec3, DVec3) {
        let joint = &self.joints[id];
        let frame = joint.frame(self.bodies_of(joint));
        (frame.offset(), frame.angles())
    }

    pub fn add_joint(&mut self, def: JointDef) -> JointId {
        self.hold_apart(&def, true);
        let bodies = def.bodies.map(|id| self.bodies[id].pose());
        self.joints.insert(Joint::new(def, bodies))
    }

    /// With the same two bodies, the joint goes on measuring from the pose in which it was made.
    pub fn redefine_joint(&mut self, id: JointId, def: JointDef) {
        let Joint { def: old, broken, .. } = &self.joints[id];
        if *old == def {
            return;
        }
        let same_bodies = old.bodies == def.bodies;
        if !(same_bodies && old.collide_connected == def.collide_connected) {
            let (old, broken) = (old.clone(), *broken);
            if !broken {
                self.hold_apart(&old, false);
            }
            if !broken || !same_bodies {
                self.hold_apart(&def, true);
            }
        }
        self.wake_all(def.bodies);
        if same_bodies {
            self.joints[id].redefine(def);
        } else {
            let bodies = def.bodies.map(|id| self.bodies[id].pose());
            self.joints[id] = Joint::new(def, bodies);
        }
    }

    /// Makes a joint measure as if it had been made with its bodies at `poses`.
    pub fn seat_joint(&mut self, id: JointId, poses: [Pose; 2]) {
        self.joints[id].seat(poses);
        self.wake_all(self.joints[id].def.bodies);
    }

    pub fn remove_joint(&mut self, id: JointId) {
        if let Some(joint) = self.joints.remove(id).filter(|joint| !joint.broken) {
            self.hold_apart(&joint.def, false);
        }
    }

    /// Starts or ends a joint's ban on contact between its bodies, and wakes them.
    pub(super) fn hold_apart(&mut self, def: &JointDef, joined: bool) {
        self.activity_changed = true;
        if !def.collide_connected {
            self.collisions.set_joined(def.bodies, joined, &self.bodies);
        }
        self.wake_all(def.bodies);
    }

    pub(super) fn bodies_of(&self, joint: &Joint) -> [&Body; 2] {
        joint.def.bodies.map(|id| &self.bodies[id])
    }

    pub fn rope(&self, id: RopeId) -> &Rope {
        &self.ropes[id]
    }

    /// m, from end to end over the pulleys.
    pub(super) fn path_of(&self, def: &RopeDef) -> f64 {
        path_length(def.path.iter().map(|point| self.bodies[point.body].pose().point(point.anchor)))
    }

    /// With no `length`, the rope is as long as its path.
    pub fn add_rope(&mut self, def: RopeDef, length: Option<f64>) -> RopeId {
        let length = length.unwrap_or_else(|| self.path_of(&def));
        let rope = Rope { def, length, memory: Default::default(), meter: Default::default(), broken: false };
        self.activity_changed = true;
        self.wake_all(rope.bodies());
        self.ropes.insert(rope)
    }

    /// With no `length`, the rope keeps what it has paid out, unless its winch's least length rises past that.
    pub fn redefine_rope(&mut self, id: RopeId, def: RopeDef, length: Option<f64>) {
        let rope = &mut self.ropes[id];
        let least = if rope.length >= rope.def.winch.min_length { def.winch.min_length } else { 0.0 };
        let length = length.unwrap_or(rope.length.max(least));
        if rope.def != def || rope.length != length {
            let affected: Vec<BodyId> = rope.def.path.iter().chain(&def.path).map(|point| point.body).collect();
            self.activity_changed |= rope.def.path != def.path;
            (rope.def, rope.length) = (def, length);
            self.wake_all(affected);
        }
    }

    pub fn remove_rope(&mut self, id: RopeId) {
        if let Some(rope) = self.ropes.remove(id) {
            self.wake_all(rope.bodies());
        }
    }
}

/// Whether a joint or rope on the bodies `ends` holds: it is whole, and they are all enabled.
pub(super) fn link_holds(bodies: &Arena<Body>, ends: impl IntoIterator<Item = BodyId>, broken: bool) -> bool {
    !broken && ends.into_iter().all(|id| bodies[id].def.enabled)
}
