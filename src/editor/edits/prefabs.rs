//! The ready-made objects and machines that the palette offers.

use std::path::Path;

use glam::{DQuat, DVec3};

use super::bounds::{bounds_of_all, is_scenery, start_bounds};
use super::transform::transform;
use crate::geometry::Pose;
use crate::scene::{PathError, Scene};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prefab {
    pub label: &'static str,
    /// The TOML of a scene that holds it.
    text: &'static str,
}

macro_rules! body {
    ($name:literal, $keys:literal, $shape:literal) => {
        concat!("[[body]]\nname = '", $name, "'\n", $keys, "\nshapes = [{ ", $shape, " }]\n")
    };
}

macro_rules! soft_body {
    ($name:literal, $keys:literal, $shape:literal) => {
        concat!("[[soft_body]]\nname = '", $name, "'\n", $keys, "\nshape = { ", $shape, " }\n")
    };
}

const fn prefab(label: &'static str, text: &'static str) -> Prefab {
    Prefab { label, text }
}

/// The title of the column that also lists the user's own machines.
pub const MACHINES: &str = "Machines";

/// The palette's columns, each with its title.
pub const GROUPS: [(&str, &[Prefab]); 6] = [
    (
        "Bodies",
        &[
            prefab("Box", body!("box", "color = '#e07a3f'", "type = 'box', size = [1, 1, 1]")),
            prefab("Sphere", body!("ball", "color = '#3e86c4'", "type = 'sphere', radius = 0.4")),
            prefab("Capsule", body!("capsule", "color = '#8c70be'", "type = 'capsule', radius = 0.3, length = 1")),
            prefab("Cylinder", body!("cylinder", "color = '#56a474'", "type = 'cylinder', radius = 0.5, length = 0.6")),
            prefab(
                "Wedge",
                body!(
                    "wedge",
                    "color = '#c4545c'",
                    "type = 'hull', points = [[-1, 0, -0.5], [1, 0, -0.5], [1, 0.8, -0.5], [-1, 0, 0.5], [1, 0, 0.5], [1, 0.8, 0.5]]"
                ),
            ),
            prefab("Beam", body!("beam", "color = '#e9b820'", "type = 'box', size = [4, 0.3, 0.3]")),
            prefab(
                "Fixed post",
                body!("post", "kind = 'static'\ncolor = '#5b6472'", "type = 'box', size = [0.6, 3, 0.6]"),
            ),
        ],
    ),
    (
        "Soft bodies",
        &[
            prefab(
                "Jelly",
                soft_body!(
                    "jelly",
                    "color = '#d8405e'\ndensity = 1050\nyoung_modulus = 4e4\npoisson_ratio = 0.45\ndamping = 0.003",
                    "type = 'box', size = [0.6, 0.6, 0.6]"
                ),
            ),
            prefab(
                "Foam pad",
                soft_body!(
                    "foam",
                    "color = '#ecd27a'\ndensity = 40\nyoung_modulus = 2e4\npoisson_ratio = 0.1\ndamping = 0.03",
                    "type = 'box', size = [1.6, 0.4, 1.6]"
                ),
            ),
            prefab(
                "Rubber ball",
                soft_body!(
                    "rubber",
                    "color = '#3e86c4'\ndensity = 1100\nyoung_modulus = 2e6\npoisson_ratio = 0.48\ndamping = 0.002",
                    "type = 'sphere', radius = 0.4"
                ),
            ),
        ],
    ),
    (
        "Plant",
        &[
            prefab(
                "Conveyor",
                concat!(
                    body!("bed", "kind = 'static'\ncolor = '#e9b820'", "type = 'box', size = [5, 0.3, 1.4]"),
                    "[[conveyor]]\nname = 'belt'\nbody = 'bed'\nspeed = 1"
                ),
            ),
            prefab("Trigger", "[[trigger]]\nname = 'trigger'\nshapes = [{ type = 'box', size = [1.5, 1.5, 1.5] }]"),
            prefab(
                "Spawner",
                concat!(
                    body!(
                        "parcel",
                        "enabled = false\nmass = 5\ncolor = '#c79a62'",
                        "type = 'box', size = [0.5, 0.5, 0.5]"
                    ),
                    "[[spawner]]\nname = 'spawner'\nbodies = ['parcel']\nposition = [0, 3, 0]\nscatter = [0.3, 0, 0.3]\ninterval = 2\ncap = 20"
                ),
            ),
        ],
    ),
    (
        MACHINES,
        &[
            prefab("Crane truck", "[[instance]]\nname = 'truck'\nscene = 'crane-truck'\nwithout = ['ground']"),
            prefab("Tower crane", "[[instance]]\nname = 'tower'\nscene = 'tower-crane'\nwithout = ['ground']"),
            prefab("Forklift", "[[instance]]\nname = 'forklift'\nscene = 'forklift'\nwithout = ['ground']"),
            prefab("Excavator", "[[instance]]\nname = 'excavator'\nscene = 'excavator'\nwithout = ['ground']"),
            prefab("Newton's cradle", "[[instance]]\nname = 'cradle'\nscene = 'cradle'\nwithout = ['ground', 'desk']"),
        ],
    ),
    (
        "Logic",
        &[
            prefab("Control", "[[control]]\nname = 'control'"),
            prefab("Readout", "[[readout]]\nname = 'readout'\npath = 'world.gravity.y'"),
            prefab(
                "Script",
                "[[script]]\nname = 'script'\nsource = '''\nfunction on_trigger(trigger, _, body, _, entering)\n  log(body.name, entering)\nend\n'''",
            ),
            prefab("Collision preset", "[[preset]]\nname = 'preset'"),
        ],
    ),
    (
        "Parts",
        &[
            prefab(
                "Chassis",
                body!(
                    "chassis",
                    "mass = 1500\ncolor = '#e9b820'\nfinish = 'gloss'",
                    "type = 'box', size = [1.2, 0.5, 2.4]"
                ),
            ),
            prefab(
                "Wheel",
                "[[body]]\nname = 'wheel'\nmass = 40\nfriction = 1\nshapes = [
                  { type = 'cylinder', radius = 0.45, length = 0.25, color = '#222428', finish = 'tread' },
                  { type = 'box', size = [0.5, 0.26, 0.12], color = '#e9e6dc', solid = false }]",
            ),
            prefab("Mast", body!("mast", "mass = 100\ncolor = '#5b6472'", "type = 'box', size = [0.6, 2, 0.2]")),
            prefab(
                "Fork",
                "[[body]]\nname = 'fork'\nmass = 60\ncolor = '#c4545c'\nshapes = [
                  { type = 'box', size = [0.9, 0.8, 0.06], position = [0, 0.4, 0] },
                  { type = 'box', size = [0.12, 0.04, 1.1], position = [-0.28, 0.02, 0.58] },
                  { type = 'box', size = [0.12, 0.04, 1.1], position = [0.28, 0.02, 0.58] }]",
            ),
            prefab(
                "Pallet",
                "[[body]]\nname = 'pallet'\nmass = 25\ncolor = '#c79a62'\nshapes = [
                  { type = 'box', size = [1.4, 0.04, 1], position = [0, 0.2, 0] },
                  { type = 'box', size = [0.1, 0.18, 1], position = [-0.65, 0.09, 0] },
                  { type = 'box', size = [0.1, 0.18, 1], position = [0.65, 0.09, 0] }]",
            ),
        ],
    ),
];

impl Prefab {
    pub fn addition(&self) -> Addition {
        Addition {
            label: self.label.to_lowercase(),
            excerpt: Scene::parse(self.text).expect("the palette's scenes are valid"),
        }
    }
}

/// The objects of a prefab or of a machine's file, ready to be added.
pub struct Addition {
    /// What messages call it.
    pub label: String,
    pub(super) excerpt: Scene,
}

impl Addition {
    /// An instance of a file, without any scenery that it has.
    pub fn of_machine(path: &Path) -> Result<Self, PathError> {
        let whole = Scene::of_machine(path)?;
        let mut excerpt = whole.clone();
        excerpt.delete(whole.objects.keys().filter(|name| is_scenery(&whole, name)).cloned());
        excerpt.validate_edit(&whole)?;
        Ok(Self { label: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), excerpt })
    }

    /// An instance of a scene that is in no file yet, with all that it has.
    pub fn of_import(name: &str, scene: Scene) -> Result<Self, PathError> {
        Ok(Self { label: name.into(), excerpt: Scene::of_import(name, scene)? })
    }

    /// Whether it has shapes, and so needs a click to place it.
    pub fn is_spatial(&self) -> bool {
        self.excerpt.objects.keys().any(|name| start_bounds(&self.excerpt, name).is_some())
    }

    /// Adds it so that its bounds touch the surface at `point`, whose normal is `normal`. Returns the new
    /// names.
    pub fn add_to(&self, scene: &mut Scene, point: DVec3, normal: DVec3) -> Vec<String> {
        let names = scene.paste(&self.excerpt);
        if let Some(bounds) = bounds_of_all(scene, &names) {
            let center = point + normal * normal.abs().dot(bounds.size() / 2.0);
            transform(scene, &names, Pose::new(center - bounds.center(), DQuat::IDENTITY));
        }
        names
    }
}
