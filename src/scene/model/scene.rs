//! The scene as a value, and simple questions about it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::assets::Assets;
use super::code::{Code, ScriptTexts};
use super::kinds::{Body, Control, Coupling, Cue, Joint, Readout, Rope, Script, View, WorldSettings};
use super::object::{Kind, Object};
use super::objects::Objects;
use super::origin::Origin;
use crate::geometry::{Pose, interleave, path_length};
use crate::scene::check::Crowding;
use crate::scene::instances::Expansions;

/// What a scene file holds. It is always valid, and cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(crate) world: WorldSettings,
    pub(crate) view: View,
    /// Sorted by kind, and in the file's order within each kind.
    pub(crate) objects: Objects,
    pub(crate) cues: Arc<[Cue]>,
    pub(crate) code: ScriptTexts,
    pub(crate) assets: Assets,
    pub(crate) expansions: Expansions,
    /// The text that it was read from, whose comments and order a save keeps.
    pub(in crate::scene) text: Arc<str>,
    /// Where its includes and script files are; `None` if it came from no file.
    pub(in crate::scene) folder: Option<PathBuf>,
    pub(in crate::scene) origin: Origin,
    pub(in crate::scene) crowding: Crowding,
}

/// Scenes are equal if they hold the same, wherever they were read from.
impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        (&self.world, &self.view, &self.cues, &self.objects) == (&other.world, &other.view, &other.cues, &other.objects)
    }
}

impl Scene {
    pub(crate) fn object(&self, name: &str) -> Option<&Object> {
        self.objects.get(name).map(|object| &**object)
    }

    /// The text that the scene was read from, or was last written as.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Where its includes and script files are looked for. `None` if it came from no file.
    pub(crate) fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub(crate) fn set_folder(&mut self, folder: Option<&Path>) {
        self.folder = folder.map(Path::to_owned);
    }

    /// The same scene with its objects in the order of `other`, which must have all its names.
    pub(crate) fn with_order_of(self, other: &Self) -> Self {
        Self { objects: other.objects.keys().filter_map(|name| self.objects.get(name).cloned()).collect(), ..self }
    }

    /// Every file on disk that the scene was read from: its own, its includes and instances at any depth, its
    /// scripts and its models.
    pub(crate) fn source_files(&self) -> Vec<PathBuf> {
        let texts = self.origin.files().iter().chain(self.expansions.files()).chain(self.code.paths()).cloned();
        texts.chain(self.assets.iter().flat_map(|(_, asset)| asset.paths())).collect()
    }

    /// What looked wrong when the scene was read but did not keep it from loading, each as `FILE: cause`.
    pub(crate) fn warnings(&self) -> &[String] {
        self.origin.warnings()
    }

    /// Whether the two differ in nothing that a simulation depends on.
    pub(crate) fn behaves_like(&self, other: &Self) -> bool {
        (&self.world, &self.cues) == (&other.world, &other.cues)
            && self.objects.equals_in_order(&other.objects)
            && self.code.has_same_texts(&other.code)
            && !self.assets.differs_from(&other.assets)
    }

    pub(crate) fn body(&self, name: &str) -> Option<&Body> {
        match self.object(name)? {
            Object::Body(body) => Some(body),
            _ => None,
        }
    }

    pub(crate) fn joint(&self, name: &str) -> Option<&Joint> {
        match self.object(name)? {
            Object::Joint(joint) => Some(joint),
            _ => None,
        }
    }

    /// The couplings in which the named joint has a term.
    pub(crate) fn couplings_of<'a>(&'a self, joint: &'a str) -> impl Iterator<Item = &'a Coupling> {
        self.objects.of_kinds(&[Kind::Coupling]).filter_map(move |object| match object {
            Object::Coupling(coupling) if coupling.has_joint(joint) => Some(coupling),
            _ => None,
        })
    }

    /// Where a body's origin starts. `None` stands for the world.
    pub(crate) fn start_pose(&self, name: Option<&str>) -> Pose {
        match name.and_then(|name| self.object(name)) {
            Some(Object::Body(body)) => body.pose(),
            Some(Object::SoftBody(soft)) => soft.pose(),
            _ => Pose::IDENTITY,
        }
    }

    /// What an axis of a joint reads at the start, in m or degrees.
    pub(crate) fn start_reading(&self, joint: &Joint, axis: usize) -> f64 {
        let [carrier, other] = [&joint.body, &joint.connected_body].map(|body| self.start_pose(body.as_deref()));
        let frame = carrier * Pose::new(joint.anchor, joint.basis().unwrap_or_default());
        let offset = joint.connected_anchor.map(|anchor| frame.local_point(other.point(anchor)));
        [offset.unwrap_or_default(), joint.start_angles][axis / 3][axis % 3]
    }

    /// The rope's `length` or, if that is unset, the length of its path at the start, in m.
    pub(crate) fn start_length(&self, rope: &Rope) -> f64 {
        rope.length.unwrap_or_else(|| {
            let path: Vec<_> = rope.path().map(|(body, anchor)| self.start_pose(body).point(anchor)).collect();
            path_length(interleave(&path, &rope.route).into_iter().map(|(point, _)| point))
        })
    }

    pub(crate) fn joints(&self) -> impl Iterator<Item = &Joint> {
        self.objects.of_kinds(&[Kind::Joint]).filter_map(|object| match object {
            Object::Joint(joint) => Some(&**joint),
            _ => None,
        })
    }

    pub(crate) fn controls(&self) -> impl Iterator<Item = &Control> {
        self.objects.of_kinds(&[Kind::Control]).filter_map(|object| match object {
            Object::Control(control) => Some(control),
            _ => None,
        })
    }

    pub(crate) fn readouts(&self) -> impl Iterator<Item = &Readout> {
        self.objects.of_kinds(&[Kind::Readout]).filter_map(|object| match object {
            Object::Readout(readout) => Some(readout),
            _ => None,
        })
    }

    pub(crate) fn scripts(&self) -> impl Iterator<Item = &Script> {
        self.objects.of_kinds(&[Kind::Script]).filter_map(|object| match object {
            Object::Script(script) => Some(script),
            _ => None,
        })
    }

    /// The Lua text that a script runs, and where that came from.
    pub(crate) fn code_of(&self, script: &Script) -> Code {
        self.code.of(script)
    }

    /// Whether it is a soft body with pins. Its starting pose then also says where it is held.
    pub(crate) fn is_pinned(&self, name: &str) -> bool {
        matches!(self.object(name), Some(Object::SoftBody(soft)) if !soft.pins.is_empty())
    }
}
