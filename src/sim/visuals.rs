//! What drawing needs of each body and trigger, kept by id so that a frame looks up no names.

use std::collections::HashMap;
use std::sync::Arc;

use super::registry::Handle;
use super::translate::BuiltShape;
use crate::assets::Model;
use crate::geometry::{Aabb, Pose, Shape, toothed};
use crate::physics::{BodyId, Interner, TriggerId, World, prefetch};
use crate::scene::{BodyKind, Color, Finish, Object};

/// A shape as it is drawn.
#[derive(PartialEq)]
pub struct VisualShape {
    pub shape: Shape,
    /// In the body's frame.
    pub pose: Pose,
    /// sRGB; `None` leaves the choice to the app.
    pub color: Option<[u8; 3]>,
    pub finish: Option<Finish>,
    pub visible: bool,
    /// How many of its owner's colliders it makes. One that is not solid makes none.
    pub colliders: u16,
    /// How a mesh or a heightfield looks.
    pub model: Option<Arc<Model>>,
    /// Whether it stands in for a file that could not be read.
    pub is_stand_in: bool,
    /// What is drawn in its place if it has teeth, in its own frame.
    pub pieces: Option<Box<[(Shape, Pose)]>>,
}

impl VisualShape {
    pub fn is_solid(&self) -> bool {
        self.colliders > 0
    }

    /// Calls `draw` with each shape that it is drawn as, with its owner at `pose`.
    #[inline]
    pub fn for_each_piece(&self, pose: Pose, mut draw: impl FnMut(&Shape, Pose)) {
        match &self.pieces {
            None => draw(&self.shape, pose * self.pose),
            Some(pieces) => pieces.iter().for_each(|(shape, own)| draw(shape, pose * self.pose * *own)),
        }
    }

    /// The box around all of `shapes`, with their owner at `pose`.
    pub fn bounds_of(shapes: &[Self], pose: Pose) -> Option<Aabb> {
        Aabb::enclosing(shapes.iter().map(|visual| visual.shape.bounds(&(pose * visual.pose))))
    }
}

/// A body as it is drawn.
#[derive(Clone)]
pub struct BodyVisual {
    pub id: BodyId,
    pub shapes: Arc<[VisualShape]>,
    pub is_static: bool,
    pub has_label: bool,
    /// See [`name_number`].
    pub name_number: usize,
    is_enabled_and_rigid: bool,
}

/// A number made from a name, for choosing a default colour that is the same in every run.
pub fn name_number(name: &str) -> usize {
    name.bytes().map(usize::from).sum()
}

/// The colour of a body that states none, in sRGB.
pub fn usual_color(is_static: bool, name_number: usize) -> [u8; 3] {
    const PALETTE: [[u8; 3]; 6] =
        [[224, 122, 63], [62, 134, 196], [226, 184, 66], [86, 164, 116], [196, 84, 92], [140, 112, 190]];
    const CONCRETE: [u8; 3] = [132, 129, 123];
    if is_static { CONCRETE } else { PALETTE[name_number % PALETTE.len()] }
}

#[derive(Clone, Default)]
pub struct Visuals {
    /// Indexed by body id.
    bodies: Vec<Option<BodyVisual>>,
    triggers: HashMap<TriggerId, Arc<[VisualShape]>>,
    /// Lets bodies that look alike share their shapes.
    recent: Interner<[VisualShape]>,
}

impl Visuals {
    /// Adds or replaces a rigid or soft body.
    pub fn set_body(&mut self, id: BodyId, object: &Object, shapes: &[BuiltShape]) {
        let (rigid, shapes) = match object {
            Object::Body(body) => (Some(body), self.recent.share(visual_shapes(shapes, body.color, body.finish))),
            Object::SoftBody(soft) => (None, visual_shapes(shapes, soft.color, None)),
            _ => return,
        };
        self.bodies.resize(self.bodies.len().max(id.index() + 1), None);
        self.bodies[id.index()] = Some(BodyVisual {
            id,
            shapes,
            is_static: rigid.is_some_and(|body| body.kind == BodyKind::Static),
            has_label: rigid.is_some_and(|body| !body.label.is_empty()),
            name_number: name_number(object.name()),
            is_enabled_and_rigid: rigid.is_some_and(|body| body.enabled),
        });
    }

    pub fn set_trigger(&mut self, id: TriggerId, shapes: &[BuiltShape], color: Option<Color>) {
        self.triggers.insert(id, visual_shapes(shapes, color, None));
    }

    pub fn remove(&mut self, handle: Handle) {
        match handle {
            Handle::Body(id) => self.bodies[id.index()] = None,
            Handle::Trigger(id) => _ = self.triggers.remove(&id),
            Handle::Joint(_) | Handle::Rope(_) | Handle::Coupling(_) => {}
        }
    }

    pub fn rename_body(&mut self, id: BodyId, name: &str) {
        if let Some(body) = &mut self.bodies[id.index()] {
            body.name_number = name_number(name);
        }
    }

    /// The enabled rigid bodies.
    pub fn bodies(&self) -> impl Iterator<Item = &BodyVisual> {
        self.bodies.iter().flatten().filter(|body| body.is_enabled_and_rigid)
    }

    /// The enabled rigid bodies, for a loop that reads each one's pose and shapes. Those of a later one are prefetched.
    pub fn bodies_prefetched(&self, world: &World) -> impl Iterator<Item = &BodyVisual> {
        self.bodies().inspect(|body| {
            if let Some(Some(ahead)) = self.bodies.get(body.id.index() + 8) {
                world.prefetch_body(ahead.id);
                ahead.shapes.first().into_iter().for_each(|shape| prefetch(shape, 2));
            }
        })
    }

    /// The shapes of a body or a trigger, in the order of its `shapes`.
    pub fn shapes(&self, handle: Handle) -> &[VisualShape] {
        let shapes = match handle {
            Handle::Body(id) => self.bodies[id.index()].as_ref().map(|body| &body.shapes),
            Handle::Trigger(id) => self.triggers.get(&id),
            Handle::Joint(_) | Handle::Rope(_) | Handle::Coupling(_) => None,
        };
        shapes.map_or(&[], |shapes| shapes)
    }
}

/// `color` and `finish` are the owner's, for the shapes that give none.
fn visual_shapes(shapes: &[BuiltShape], color: Option<Color>, finish: Option<Finish>) -> Arc<[VisualShape]> {
    let visual = |built @ BuiltShape { keys, geometry, model, .. }: &BuiltShape| VisualShape {
        shape: geometry.clone(),
        pose: keys.pose(),
        color: keys.color.or(color).map(|color| color.0),
        finish: keys.finish.or(finish),
        visible: keys.visible,
        colliders: built.collider_count() as u16,
        model: model.clone(),
        is_stand_in: keys.file.is_some() && model.is_none(),
        pieces: keys.teeth.and_then(|count| toothed(geometry, count as u32)).map(Into::into),
    };
    shapes.iter().map(visual).collect()
}
