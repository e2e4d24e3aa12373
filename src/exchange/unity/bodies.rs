//! Makes bodies and triggers of game objects.
//!
//! A collider belongs to the nearest body at or above it. Any other is a static body, which it may share with its siblings, as
//! `static_groups` says.

use std::collections::HashMap;

use glam::DVec3;
use indexmap::IndexSet;

use super::colliders::Shapes;
use super::component::Component;
use super::hierarchy::{BODIES, GameObject, Hierarchy};
use super::project::{Project, Settings};
use crate::exchange::draft::Draft;
use crate::exchange::filters::filters;
use crate::exchange::frames::{SHEARED, static_groups};
use crate::exchange::joints::Side;
use crate::exchange::shapes;
use crate::geometry::{Aabb, Pose};
use crate::scene::{Body, BodyKind, MAX_ENTRIES, Object, Shape, Trigger};

const COLLIDERS: [&str; 4] = ["BoxCollider", "SphereCollider", "CapsuleCollider", "MeshCollider"];

/// What decides whom a body collides with: its layer, and the bits of the layers that it includes and excludes.
type Layers = (usize, u32, u32);

pub struct Bodies {
    pub all: Vec<Body>,
    /// By game object: the index of the body that it is part of.
    pub owners: Vec<Option<usize>>,
    /// The game object of each Rigidbody and ArticulationBody, by that component's id.
    pub objects: HashMap<i64, usize>,
    triggers: Vec<Trigger>,
}

impl Bodies {
    pub fn of(
        hierarchy: &Hierarchy,
        project: &Project,
        settings: &Settings,
        draft: &mut Draft,
    ) -> Result<Self, String> {
        let objects = &hierarchy.objects;
        let mut bodies =
            Self { all: Vec::new(), owners: vec![None; objects.len()], objects: HashMap::new(), triggers: Vec::new() };
        for (index, object) in objects.iter().enumerate() {
            bodies.owners[index] = object.parent.and_then(|parent| bodies.owners[parent]);
            if let Some(&(id, own)) = object.components.iter().find(|(_, own)| BODIES.contains(&&*own.class)) {
                let is_root = own.is("ArticulationBody") && articulation_above(object, objects).is_none();
                let body = moving_body(own, object, is_root, draft)?;
                (bodies.owners[index], _) = (Some(bodies.all.len()), bodies.objects.insert(id, index));
                bodies.all.push(body);
            }
        }
        let parents: Vec<_> = objects.iter().map(|object| object.parent).collect();
        let (mut shapes, mut layers) = (Shapes::new(project, hierarchy.components), HashMap::new());
        let (mut looks, mut statics, groups) = (
            HashMap::<usize, Vec<Shape>>::new(),
            HashMap::new(),
            static_groups(&parents, |index| objects[index].name, |index| objects[index].components.is_empty()),
        );
        for (index, object) in objects.iter().enumerate() {
            let (mut solids, mut has_trigger) = (Vec::new(), false);
            for collider in object.each(|class| COLLIDERS.contains(&class)) {
                let Some(mut shape) = shapes.of_collider(collider, object, draft)? else { continue };
                if collider.flag("m_IsTrigger", false) {
                    has_trigger = true;
                    bodies.add_trigger(shape, object, bodies.owners[index], draft);
                } else {
                    shapes.set_material(&mut shape, collider, object.name, draft)?;
                    solids.push((shape, collider));
                }
            }
            let look = if has_trigger && solids.is_empty() { None } else { shapes.look_of(object, draft) };
            if solids.is_empty() && look.is_none() {
                continue;
            }
            draft.report.note_each(object.name, [(object.frame.is_sheared(), SHEARED)]);
            let owner = bodies.owners[index].unwrap_or_else(|| {
                *statics.entry(groups[index]).or_insert_with(|| {
                    bodies.all.push(body_at(&objects[groups[index]], BodyKind::Static, draft));
                    bodies.all.len() - 1
                })
            });
            let body = &mut bodies.all[owner];
            let pose = body.pose().local_pose(&object.frame.pose());
            looks.entry(owner).or_default().extend(look.map(|look| shapes::placed(look, pose)));
            for (shape, collider) in solids {
                let own = layers_of(collider, index, objects)?;
                let differs = *layers.entry(owner).or_insert(own) != own
                    && (settings.layer_matrix != [u32::MAX; 32] || own.1 | own.2 != 0);
                draft.report.note_each(
                    &body.name,
                    [(differs, "its colliders are on different layers, and the first one's is taken for all")],
                );
                body.shapes.push(shapes::placed(shape, pose));
            }
        }
        for (index, body) in bodies.all.iter_mut().enumerate() {
            dress(body, looks.remove(&index).unwrap_or_default(), draft);
        }
        bodies.set_filters(&layers, settings, draft);
        Ok(bodies)
    }

    /// One side of a joint, on the body that a game object is part of. `None` is the world.
    pub fn side(&self, object: Option<usize>, frame: Pose) -> Side {
        match object.and_then(|object| self.owners[object]).map(|owner| &self.all[owner]) {
            Some(body) => Side { body: Some(body.name.clone()), pose: body.pose(), frame },
            None => Side::of_world(frame),
        }
    }

    pub fn add_to(self, draft: &mut Draft) {
        self.all
            .into_iter()
            .map(Object::Body)
            .chain(self.triggers.into_iter().map(Object::Trigger))
            .for_each(|own| draft.add(own));
    }

    fn add_trigger(&mut self, shape: Shape, object: &GameObject, owner: Option<usize>, draft: &mut Draft) {
        let (shapes, owner) = (draft.usable(object.name, vec![shape]), owner.map(|owner| &self.all[owner]));
        let Pose { position, rotation } = owner.map(Body::pose).unwrap_or_default().local_pose(&object.frame.pose());
        if !shapes.is_empty() {
            let (name, body) = (draft.name(object.name), owner.map(|owner| owner.name.clone()));
            self.triggers.push(Trigger { name, body, position, rotation, shapes, ..Trigger::default() });
        }
    }

    fn set_filters(&mut self, layers: &HashMap<usize, Layers>, settings: &Settings, draft: &mut Draft) {
        // The default layer counts even if nothing is on it, since whatever is added to the scene will be.
        let classes: IndexSet<Layers> =
            [(0, 0, 0)].into_iter().chain((0..self.all.len()).filter_map(|body| layers.get(&body).copied())).collect();
        let collides = |a: usize, b: usize| {
            let ((a, a_includes, a_excludes), (b, b_includes, b_excludes)) = (classes[a], classes[b]);
            ((settings.layer_matrix[a] | a_includes) >> b | b_includes >> a) & !(a_excludes >> b | b_excludes >> a) & 1
                == 1
        };
        let name = |(index, (layer, ..)): (usize, &Layers)| {
            let is_first = classes.iter().take(index).all(|other| other.0 != *layer);
            if is_first { format!("layer_{layer}") } else { format!("layer_{layer}_{index}") }
        };
        let filters = filters(&Vec::from_iter(classes.iter().enumerate().map(name)), collides, draft);
        for (&body, class) in layers.iter().filter_map(|(body, own)| Some((body, classes.get_index_of(own)?))) {
            self.all[body].collision = filters[class].clone();
        }
    }
}

/// The nearest game object above one that is a link of an articulation.
pub fn articulation_above(object: &GameObject, objects: &[GameObject]) -> Option<usize> {
    std::iter::successors(object.parent, |&index| objects[index].parent)
        .find(|&index| objects[index].first("ArticulationBody").is_some())
}

fn layers_of(collider: &Component, index: usize, objects: &[GameObject]) -> Result<Layers, String> {
    let mut above = std::iter::successors(Some(index), |&index| objects[index].parent);
    let body = above.find_map(|index| objects[index].each(|class| BODIES.contains(&class)).next());
    let bits = |key: &str| {
        [collider].into_iter().chain(body).try_fold(0, |bits, own| own.number(key, 0.0).map(|more| bits | more as u32))
    };
    Ok((objects[index].layer, bits("m_IncludeLayers.m_Bits")?, bits("m_ExcludeLayers.m_Bits")?))
}

fn body_at(object: &GameObject, kind: BodyKind, draft: &mut Draft) -> Body {
    let Pose { position, rotation } = object.frame.pose();
    Body { name: draft.name(object.name), kind, position, rotation, ..Body::default() }
}

/// `is_root` says that it is the first link of an articulation.
fn moving_body(own: &Component, object: &GameObject, is_root: bool, draft: &mut Draft) -> Result<Body, String> {
    if own.flag("m_IsKinematic", false) || is_root && own.flag("m_Immovable", false) {
        return Ok(body_at(object, if is_root { BodyKind::Static } else { BodyKind::Kinematic }, draft));
    }
    let mut body = body_at(object, BodyKind::Dynamic, draft);
    let damping =
        |[old, new]: [&str; 2], usual| Ok::<_, String>(own.number(old, own.number(new, usual)?)?.clamp(0.0, 1e6));
    body.mass = Some(own.number("m_Mass", 1.0)?.clamp(1e-9, 1e12));
    body.linear_damping = damping(["m_Drag", "m_LinearDamping"], 0.0)?;
    body.angular_damping = damping(["m_AngularDrag", "m_AngularDamping"], 0.05)?;
    body.gravity_scale = f64::from(own.flag("m_UseGravity", true));
    if !own.flag("m_ImplicitCom", true) {
        body.center_of_mass = Some(own.vector("m_CenterOfMass", DVec3::ZERO)?);
    }
    if !own.flag("m_ImplicitTensor", true) {
        let moments = own.sizes("m_InertiaTensor", DVec3::ONE)?;
        draft.report.note_each(
            &body.name,
            [(moments.min_element() <= 0.0, "a moment of zero means an infinite one, and is taken as 1e9")],
        );
        (body.inertia, body.inertia_rotation) =
            (Some(moments.map(|own| if own > 0.0 { own } else { 1e9 })), own.rotation("m_InertiaRotation")?);
    }
    if let Some(push) = object.first("ConstantForce") {
        let relative = push.vector("m_RelativeForce", DVec3::ZERO)?.length()
            + push.vector("m_RelativeTorque", DVec3::ZERO)?.length();
        draft.report.note_each(&body.name, [(relative > 0.0, "the relative parts of its ConstantForce are left out")]);
        // A torque is an axial vector, which a mirror also reverses.
        (body.force, body.torque) = (push.vector("m_Force", DVec3::ZERO)?, -push.vector("m_Torque", DVec3::ZERO)?);
    }
    Ok(body)
}

/// Adds what is drawn, and hides each collider that a mesh stands for. A body with no collider gets Unity's inertia.
fn dress(body: &mut Body, looks: Vec<Shape>, draft: &mut Draft) {
    let (solids, looks) = (draft.usable(&body.name, std::mem::take(&mut body.shapes)), draft.usable(&body.name, looks));
    let bounds_of = |shape: &Shape| Some(shape.geometry(&draft.scene().assets)?.bounds(&shape.pose()));
    let drawn: Vec<Aabb> = looks.iter().take(MAX_ENTRIES).filter_map(bounds_of).collect();
    let is_covered = |own: Aabb| {
        let shared =
            |other: &Aabb| (own.max.min(other.max) - own.min.max(other.min)).max(DVec3::ZERO).element_product();
        drawn.iter().map(shared).sum::<f64>() > 0.4 * own.size().element_product()
    };
    body.shapes = solids
        .into_iter()
        .map(|shape| Shape { visible: !bounds_of(&shape).is_some_and(is_covered), ..shape })
        .collect();
    looks.into_iter().for_each(|look| shapes::add_look(&mut body.shapes, look));
    body.shapes = draft.usable(&body.name, std::mem::take(&mut body.shapes));
    shapes::share_material(body);
    if body.kind == BodyKind::Dynamic && body.inertia.is_none() && !body.shapes.iter().any(|shape| shape.solid) {
        draft
            .report
            .note(&body.name, "it has no collider here, so each of its moments is 1 kg·m², as Unity gives such a body");
        body.inertia = Some(DVec3::ONE);
    }
}
