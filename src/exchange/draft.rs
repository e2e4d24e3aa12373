//! The scene that an import is building. It gives out names, keeps the models, and rounds away other programs' noise.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::DQuat;

use super::gltf::Writer;
use super::report::Report;
use super::{Converted, joints};
use crate::assets::{Asset, Folder, ModelMaterial, Part};
use crate::geometry::MassProperties;
use crate::scene::rounding::{round_length, round_rotation};
use crate::scene::{
    Body, BodyKind, Field, MAX_ENTRIES, MODELS_FOLDER, Object, Scene, Shape, Subject, Value, WORLD, WorldSettings,
    angles_of, mass_warning, rotation_of, shortened,
};

/// The most objects of an imported scene.
const MAX_OBJECTS: usize = 50_000;
/// The most characters that are kept of a name.
const NAME_LENGTH: usize = 120;

pub struct Draft {
    pub report: Report,
    pub world: WorldSettings,
    /// The name of the imported file.
    file: String,
    /// It has the models from the start, and gets the objects at the end.
    scene: Scene,
    objects: Vec<Object>,
    /// Each name that is given out, with the last number that was added to it.
    names: HashMap<String, usize>,
    model_count: usize,
}

impl Draft {
    pub fn new(path: &Path) -> Self {
        Self {
            report: Report::default(),
            world: WorldSettings::default(),
            file: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            scene: Scene::default(),
            objects: Vec::new(),
            names: [(WORLD.to_owned(), 1)].into(),
            model_count: 0,
        }
    }

    /// Notes something about the file as a whole.
    pub fn note(&mut self, cause: impl Into<String>) {
        self.report.note(&self.file, cause);
    }

    /// Gives out `wanted` with `_` for each dot, and with a number if that is taken.
    pub fn name(&mut self, wanted: &str) -> String {
        let stem: String = if wanted.is_empty() { "unnamed" } else { wanted }.chars().take(NAME_LENGTH).collect();
        let stem = stem.replace('.', "_");
        let mut name = stem.clone();
        while self.names.contains_key(&name) {
            let number = self.names.entry(stem.clone()).and_modify(|number| *number += 1).or_insert(2);
            name = format!("{stem}_{number}");
        }
        self.names.insert(name.clone(), 1);
        name
    }

    /// Its name must be one that [`Self::name`] gave.
    pub fn add(&mut self, mut object: Object) {
        if let Object::Joint(joint) = &mut object {
            joints::simplify(joint);
        }
        self.objects.push(object);
    }

    /// Takes in a model, and returns the `file` by which a shape names it.
    pub fn add_asset(&mut self, owner: &str, asset: Arc<Asset>) -> Option<String> {
        let short = asset.file().rsplit('/').next().unwrap_or_default();
        if let Err(cause) = &asset.model {
            self.report.note(owner, format!("the mesh {short} is left out, since {cause}"));
            return None;
        }
        // Mending a model's triangles loses nothing.
        for note in asset.notes.iter().filter(|note| !note.contains("triangles") && !note.contains("inside out")) {
            self.report.note(short, note);
        }
        let stem = Path::new(&self.file).file_stem().unwrap_or_default().to_string_lossy();
        let file = format!("{MODELS_FOLDER}/{}/{}", file_name(&stem), asset.file());
        self.scene.assets.insert(file.clone(), asset);
        Some(file)
    }

    /// The same for triangles that have no file of their own. They get one when the scene is saved.
    pub fn add_mesh(&mut self, name: &str, parts: &[Part], materials: &[ModelMaterial]) -> Option<String> {
        self.model_count += 1;
        let file = format!("{}-{}.glb", file_name(name), self.model_count);
        let files = Writer::model_files(&file, parts, materials);
        let files =
            files.map_err(|cause| self.report.note(name, format!("the mesh is left out, since {cause}"))).ok()?;
        self.add_asset(name, Asset::load(Folder::Memory(files.into()), &file))
    }

    /// Leaves out the shapes that no body can have.
    pub fn usable(&mut self, owner: &str, mut shapes: Vec<Shape>) -> Vec<Shape> {
        let count = shapes.len();
        shapes.retain(|shape| {
            let body = Body { kind: BodyKind::Static, shapes: vec![shape.clone()], ..Body::default() };
            self.scene.accepts(&Object::Body(body))
        });
        if shapes.len() < count {
            self.report.note(owner, "a shape that has no volume, or is too large or too small, is left out");
        }
        if shapes.len() > MAX_ENTRIES {
            self.report.note(owner, format!("only {MAX_ENTRIES} of its shapes are kept, the solid ones first"));
            shapes.sort_by_key(|shape| !shape.solid);
            shapes.truncate(MAX_ENTRIES);
        }
        shapes
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Those of its solid shapes, at a density of 1 kg/m³. `None` if it has none.
    pub fn volume_of(&self, body: &Body) -> Option<MassProperties> {
        let of_shape =
            |shape: &Shape| Some(shape.geometry(&self.scene.assets)?.mass_properties().transformed(&shape.pose()));
        let solids: Vec<_> = body.shapes.iter().filter(|shape| shape.solid).filter_map(of_shape).collect();
        (!solids.is_empty()).then(|| MassProperties::combined(solids.into_iter()))
    }

    pub fn check_count(objects: usize) -> Result<(), String> {
        if objects > MAX_OBJECTS { Err(format!("it comes to more than {MAX_OBJECTS} objects")) } else { Ok(()) }
    }

    /// The scene's text starts with the report, as a comment.
    pub fn finish(mut self) -> Result<Converted<Scene>, String> {
        Self::check_count(self.objects.len())?;
        if self.objects.is_empty() {
            let causes = self.report.into_lines().join("; ");
            return Err(format!("nothing in it can be imported{}{causes}", if causes.is_empty() { "" } else { "; " }));
        }
        for (name, (_, cause)) in self.objects.iter().filter_map(|object| match object {
            Object::Body(body) => Some((&body.name, mass_warning(body)?)),
            _ => None,
        }) {
            self.report.note(name, cause.replace(&format!("`{name}`"), "this body"));
        }
        let notes = self.report.into_lines();
        let listed: String = notes.iter().map(|note| format!("# - {note}\n")).collect();
        let lead = if notes.is_empty() { "" } else { " Dropped or approximated:" };
        let text = format!("# Imported from {}.{lead}\n{listed}\nformat = 1\n", shortened(&self.file, 200));
        let mut scene = Scene::parse(&text).map_err(|error| error.to_string())?;
        scene.assets = self.scene.assets;
        scene.assign(&Subject::World, "", &tidy("", self.world.value())).map_err(|error| error.to_string())?;
        for object in self.objects {
            let (value, name) = (tidy("", object.value()), scene.add(object));
            let assigned = scene.assign(&Subject::Object(name.clone()), "", &value);
            assigned.map_err(|error| format!("in `{name}`, {error}"))?;
        }
        scene.validate_edit(&Scene::default()).map_err(|error| {
            match scene.objects.values().find(|own| !scene.accepts(own)) {
                Some(object) => format!("in `{}`, {error}", object.name()),
                None => error.to_string(),
            }
        })?;
        Ok(Converted { result: scene, notes })
    }
}

/// A name that every file system takes.
fn file_name(name: &str) -> String {
    let letters =
        name.chars().take(40).map(|letter| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' });
    Some(String::from_iter(letters)).filter(|name| !name.is_empty()).unwrap_or("model".into())
}

/// Rounds lengths and directions to a millionth, rotations to 0.0001°, and other numbers to the 7 figures that a float has.
fn tidy(key: &str, value: Value) -> Value {
    const LENGTHS: [&str; 12] = [
        "position",
        "anchor",
        "connected_anchor",
        "axis",
        "secondary_axis",
        "center_of_mass",
        "points",
        "velocity",
        "size",
        "radius",
        "length",
        "gravity",
    ];
    if let Some(parts) = value.numbers().filter(|_| key.ends_with("rotation") || key == "target") {
        return tidy_rotation(DQuat::from_array(parts)).value();
    }
    match value {
        Value::Number(number) if LENGTHS.contains(&key) => round_length(number).into(),
        Value::Number(number) if key == "start_angles" => round_angle(number).into(),
        Value::Number(number) => (format!("{number:.6e}").parse().unwrap_or(number) + 0.0).into(),
        Value::List(items) => Value::List(items.into_iter().map(|item| tidy(key, item)).collect()),
        Value::Table(entries) => {
            Value::Table(entries.into_iter().map(|(key, item)| (key.clone(), tidy(&key, item))).collect())
        }
        other => other,
    }
}

pub fn round_angle(degrees: f64) -> f64 {
    (degrees * 1e4).round() / 1e4 + 0.0
}

/// Rounding may bring a rotation to gimbal lock, where its angles are shared out anew, so it is done twice.
fn tidy_rotation(rotation: DQuat) -> DQuat {
    let rounded = |rotation| rotation_of(angles_of(rotation).map(round_angle));
    round_rotation(rounded(rounded(rotation.normalize())))
}
