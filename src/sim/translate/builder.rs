//! Adds a scene's bodies, joints, ropes, couplings and triggers to the physics core, and updates those that are already there.

use std::sync::Arc;

use super::definitions;
use super::shapes::{self, build_shapes, kind_of};
use crate::geometry::Pose;
use crate::physics::{BodyId, Collider, Freedom, JointDef, TriggerDef, TriggerId, World};
use crate::scene::{BodyKind, Coupling, Joint, Object, Rope, Scene, Start, Trigger};
use crate::sim::registry::{Handle, Registry};
use crate::sim::visuals::Visuals;

/// What an update needs to know of an object as it was before a change.
#[derive(Clone, Copy)]
pub struct Previous {
    start: Option<Start>,
    rope_length: Option<f64>,
    trigger_pose: Pose,
    has_same_shapes: bool,
}

impl Previous {
    pub fn of(object: &Object) -> Self {
        let rope_length = if let Object::Rope(rope) = object { rope.length } else { None };
        let trigger_pose = if let Object::Trigger(trigger) = object { trigger.pose() } else { Pose::IDENTITY };
        Self { start: object.start(), rope_length, trigger_pose, has_same_shapes: false }
    }

    /// Says whether the change is known to leave the shapes and the looks alone, so that they need not be built again.
    pub fn with_same_shapes(self, has_same_shapes: bool) -> Self {
        Self { has_same_shapes, ..self }
    }
}

pub struct WorldBuilder<'a> {
    pub scene: &'a Scene,
    pub world: &'a mut World,
    pub registry: &'a mut Registry,
    pub visuals: &'a mut Visuals,
    /// What has been built less exactly than the scene asks.
    pub inaccuracies: Vec<String>,
}

impl WorldBuilder<'_> {
    /// For a rigid or a soft body. Its pose and velocity are touched only if they differ from `previous`.
    pub fn update_body(&mut self, object: &Object, previous: Option<Previous>) {
        let Some(Start { pose, velocity, angular_velocity }) = object.start() else { return };
        let existing = self.registry.body(object.name()).zip(previous.and_then(|previous| previous.start));
        let current = existing.map(|(id, _)| self.world.body(id).def());
        let kept = current.filter(|_| previous.is_some_and(|previous| previous.has_same_shapes));
        let shapes = kept.is_none().then(|| build_shapes(object.shapes(), kind_of(object), &self.scene.assets));
        self.inaccuracies.extend(shapes.iter().flatten().filter_map(|shape| shape.inaccuracy(kind_of(object))));
        let colliders = match kept {
            Some(def) => def.colliders.clone(),
            None => shapes::colliders(shapes.as_deref().unwrap_or_default(), Pose::IDENTITY),
        };
        let def = match object {
            Object::Body(body) => definitions::body(body, colliders, self.scene),
            Object::SoftBody(soft) => {
                let carrier =
                    |name: Option<&str>| name.map_or(Some(self.world.origin()), |name| self.registry.body(name));
                definitions::soft_body(soft, colliders, self.scene, current.and_then(|def| def.soft.as_ref()), carrier)
            }
            _ => return,
        };
        let in_radians = angular_velocity.map(f64::to_radians);
        let id = match existing {
            Some((id, old)) => {
                self.world.redefine_body(id, def);
                if old.pose != pose {
                    self.world.place_body(id, pose);
                }
                if (old.velocity, old.angular_velocity) != (velocity, angular_velocity) {
                    self.world.set_velocity(id, velocity, in_radians);
                }
                id
            }
            None => {
                let id = self.world.add_body(def, pose);
                self.world.set_velocity(id, velocity, in_radians);
                self.registry.insert(object.name(), Handle::Body(id));
                id
            }
        };
        if let Some(shapes) = shapes {
            self.visuals.set_body(id, object, &shapes);
        }
    }

    /// For an enabled joint. Returns whether it is new, or has other axes locked than before.
    pub fn update_joint(&mut self, joint: &Joint) -> bool {
        let def = definitions::joint(joint, |name| self.body_or_world(name));
        let Some(id) = self.registry.joint(&joint.name) else {
            self.registry.insert(&joint.name, Handle::Joint(self.world.add_joint(def)));
            return true;
        };
        let locks = |def: &JointDef| def.axes.map(|axis| axis.freedom == Freedom::Locked);
        let has_other_locks = locks(&def) != locks(self.world.joint(id).def());
        self.world.redefine_joint(id, def);
        has_other_locks
    }

    /// Returns whether the coupling can act. It cannot if it or one of its joints is disabled.
    pub fn update_coupling(&mut self, coupling: &Coupling) -> bool {
        let registry = &*self.registry;
        let def = definitions::coupling(coupling, self.scene, |name| registry.joint(name)).filter(|_| coupling.enabled);
        let added = match (def, registry.coupling(&coupling.name)) {
            (None, _) => return false,
            (Some((terms, law)), Some(id)) => {
                self.world.redefine_coupling(id, terms, law);
                return true;
            }
            (Some((terms, law)), None) => self.world.add_coupling(terms, law),
        };
        self.registry.insert(&coupling.name, Handle::Coupling(added));
        true
    }

    /// For an enabled rope. It keeps the length that its winch has given it, unless `length` differs from `previous`.
    pub fn update_rope(&mut self, rope: &Rope, previous: Option<Previous>) {
        let (registry, origin) = (&*self.registry, self.world.origin());
        let route = registry.rope(&rope.name).and_then(|id| self.world.rope(id).def().cable.as_ref()?.route.clone());
        let def = definitions::rope(rope, self.scene, route, |name| {
            name.and_then(|name| registry.body(name)).unwrap_or(origin)
        });
        let new_length = rope.length.filter(|_| previous.is_none_or(|previous| previous.rope_length != rope.length));
        if let Some(id) = registry.rope(&rope.name) {
            return self.world.redefine_rope(id, def, new_length);
        }
        let routed = (!rope.route.is_empty()).then(|| self.scene.start_length(rope));
        let id = self.world.add_rope(def, rope.length.or(routed));
        self.registry.insert(&rope.name, Handle::Rope(id));
    }

    pub fn update_trigger(&mut self, trigger: &Trigger, previous: Option<Previous>) {
        let (existing, carrier) = (self.registry.trigger(&trigger.name), self.body_or_world(trigger.body.as_deref()));
        if let Some((id, previous)) = existing.zip(previous.filter(|previous| previous.has_same_shapes)) {
            let colliders = self.moved_colliders(id, trigger, &previous.trigger_pose);
            return self.world.redefine_trigger(id, definitions::trigger(trigger, colliders, carrier, self.scene));
        }
        let shapes = build_shapes(&trigger.shapes, BodyKind::Dynamic, &self.scene.assets);
        let def = definitions::trigger(trigger, shapes::colliders(&shapes, trigger.pose()), carrier, self.scene);
        let id = match existing {
            Some(id) => {
                self.world.redefine_trigger(id, def);
                id
            }
            None => {
                let id = self.world.add_trigger(def);
                self.registry.insert(&trigger.name, Handle::Trigger(id));
                id
            }
        };
        self.visuals.set_trigger(id, &shapes, trigger.color);
    }

    /// Takes a trigger's colliders out of the world, so that they can be moved to its new pose without being copied.
    fn moved_colliders(&mut self, id: TriggerId, trigger: &Trigger, old_pose: &Pose) -> Arc<[Collider]> {
        let mut def: TriggerDef = self.world.trigger(id).def().clone();
        let mut colliders = std::mem::take(&mut def.colliders);
        self.world.redefine_trigger(id, def);
        let (moved, pose) = (Arc::make_mut(&mut colliders).iter_mut(), trigger.pose());
        if trigger.shapes.iter().any(|shape| shape.file.is_some()) {
            // The scene does not say where a model's convex pieces lie.
            moved.for_each(|collider| collider.pose = pose * old_pose.local_pose(&collider.pose));
        } else {
            let solid = trigger.shapes.iter().filter(|shape| shape.solid);
            moved.zip(solid).for_each(|(collider, shape)| collider.pose = pose * shape.pose());
        }
        colliders
    }

    fn body_or_world(&self, name: Option<&str>) -> BodyId {
        name.and_then(|name| self.registry.body(name)).unwrap_or(self.world.origin())
    }
}
