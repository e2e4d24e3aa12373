//! Ready-made things to add.

use glam::{DQuat, DVec3};

use super::{Editor, arrange};
use crate::geometry::Pose;
use crate::scene::Scene;
use crate::sim::Sim;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Item {
    pub label: &'static str,
    /// A scene that holds it.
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

const fn item(label: &'static str, text: &'static str) -> Item {
    Item { label, text }
}

pub const GROUPS: [(&str, &[Item]); 5] = [
    (
        "Bodies",
        &[
            item("Box", body!("box", "color = '#e07a3f'", "type = 'box', size = [1, 1, 1]")),
            item("Sphere", body!("ball", "color = '#3e86c4'", "type = 'sphere', radius = 0.4")),
            item("Capsule", body!("capsule", "color = '#8c70be'", "type = 'capsule', radius = 0.3, length = 1")),
            item("Cylinder", body!("cylinder", "color = '#56a474'", "type = 'cylinder', radius = 0.5, length = 0.6")),
            item(
                "Wedge",
                body!(
                    "wedge",
                    "color = '#c4545c'",
                    "type = 'hull', points = [[-1, 0, -0.5], [1, 0, -0.5], [1, 0.8, -0.5], [-1, 0, 0.5], [1, 0, 0.5], [1, 0.8, 0.5]]"
                ),
            ),
            item("Beam", body!("beam", "color = '#e9b820'", "type = 'box', size = [4, 0.3, 0.3]")),
            item(
                "Fixed post",
                body!("post", "kind = 'static'\ncolor = '#5b6472'", "type = 'box', size = [0.6, 3, 0.6]"),
            ),
        ],
    ),
    (
        "Soft bodies",
        &[
            item(
                "Jelly",
                soft_body!(
                    "jelly",
                    "color = '#d8405e'\ndensity = 1050\nyoung_modulus = 4e4\npoisson_ratio = 0.45\ndamping = 0.003",
                    "type = 'box', size = [0.6, 0.6, 0.6]"
                ),
            ),
            item(
                "Foam pad",
                soft_body!(
                    "foam",
                    "color = '#ecd27a'\ndensity = 40\nyoung_modulus = 2e4\npoisson_ratio = 0.1\ndamping = 0.03",
                    "type = 'box', size = [1.6, 0.4, 1.6]"
                ),
            ),
            item(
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
            item(
                "Conveyor",
                concat!(
                    body!("bed", "kind = 'static'\ncolor = '#e9b820'", "type = 'box', size = [5, 0.3, 1.4]"),
                    "[[conveyor]]\nname = 'belt'\nbody = 'bed'\nspeed = 1"
                ),
            ),
            item("Trigger", "[[trigger]]\nname = 'trigger'\nshapes = [{ type = 'box', size = [1.5, 1.5, 1.5] }]"),
            item(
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
    ("Machines", &[item("Crane truck", "include = ['crane-truck']"), item("Newton's cradle", "include = ['cradle']")]),
    (
        "Logic",
        &[
            item("Control", "[[control]]\nname = 'control'"),
            item("Readout", "[[readout]]\nname = 'readout'\npath = 'world.gravity.y'"),
            item(
                "Script",
                "[[script]]\nname = 'script'\nsource = '''\nfunction on_trigger(trigger, _, body, _, entering)\n  log(body.name, entering)\nend\n'''",
            ),
            item("Collision preset", "[[preset]]\nname = 'preset'"),
        ],
    ),
];

impl Item {
    /// Without the floor and furniture of the scene that it comes from.
    fn excerpt(&self) -> Scene {
        let mut scene = Scene::parse(self.text).expect("the palette's scenes are valid");
        scene.delete(["ground", "desk"].map(String::from));
        scene
    }

    /// Whether it needs a place.
    pub fn is_spatial(&self) -> bool {
        let scene = self.excerpt();
        scene.objects.keys().any(|name| arrange::start_bounds(&scene, name).is_some())
    }

    /// Adds it standing on `point`, or beside it on a wall whose normal is `normal`. Returns the new names.
    pub fn add_to(&self, scene: &mut Scene, point: DVec3, normal: DVec3) -> Vec<String> {
        let names = scene.paste(&self.excerpt());
        if let Some(bounds) = arrange::bounds_of_all(scene, &names) {
            let center = point + normal * normal.abs().dot(bounds.size() / 2.0);
            arrange::transform(scene, &names, Pose::new(center - bounds.center(), DQuat::IDENTITY));
        }
        names
    }
}

impl Editor {
    /// Adds it as [`Item::add_to`] does, and selects it. Returns whether it was taken.
    pub(super) fn add_item(&mut self, item: Item, point: DVec3, normal: DVec3, sim: &mut Sim) -> bool {
        let label = format!("Add {}", item.label.to_lowercase());
        let names = self.edit(&label, sim, |scene, _| Ok(item.add_to(scene, point, normal)));
        names.map(|names| self.select_new(names)).is_some()
    }
}
