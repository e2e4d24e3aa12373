//! Makes a body of a model or a height map that the user has chosen.

use std::path::Path;
use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::prefabs::Addition;
use super::rounding::round_figures;
use crate::assets::{Asset, Format};
use crate::scene::{Body, BodyKind, Finish, MODELS_FOLDER, Object, Scene, Shape, ShapeType, Size, rotation_of};

/// Each with its length in metres.
pub const UNITS: [(&str, f64); 5] = [("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("inch", 0.0254), ("foot", 0.3048)];
/// A model that states no unit and is larger than this is taken to be in millimetres.
const LARGEST_IN_METRES: f64 = 15.0;
/// m. A larger model is taken for scenery.
const LARGEST_LOOSE: f64 = 8.0;
/// m: the longer side of the ground that a height map makes, and its height.
const GROUND: [f64; 2] = [60.0, 6.0];

/// How a file is to be taken in.
#[derive(Clone)]
pub struct ModelChoice {
    pub asset: Arc<Asset>,
    /// An index into [`UNITS`].
    pub unit: usize,
    pub is_z_up: bool,
    pub is_loose: bool,
}

impl ModelChoice {
    /// A first guess. glTF and COLLADA state their units and their up axis, and STL mostly comes from CAD.
    pub fn new(asset: Arc<Asset>) -> Self {
        let format = Format::of(asset.file());
        let mut choice = Self { asset, unit: 0, is_z_up: format == Some(Format::Stl), is_loose: false };
        if matches!(format, Some(Format::Stl)) && choice.size().max_element() > LARGEST_IN_METRES {
            choice.unit = 2;
        }
        choice.is_loose = !choice.is_ground() && choice.size().max_element() < LARGEST_LOOSE;
        choice
    }

    pub fn is_ground(&self) -> bool {
        Format::of(self.asset.file()) == Some(Format::HeightMap)
    }

    /// m: its width, its height and its depth as it will stand.
    pub fn size(&self) -> DVec3 {
        let Ok(model) = &self.asset.model else { return DVec3::ZERO };
        if self.is_ground() {
            let columns = model.mesh.vertices.iter().take_while(|vertex| vertex.z == model.mesh.bounds.min.z).count();
            let cells = DVec3::new((columns - 1) as f64, 0.0, (model.mesh.vertices.len() / columns - 1) as f64);
            return (cells / cells.max_element() * GROUND[0]).with_y(GROUND[1]).map(round_figures);
        }
        (self.rotation() * model.mesh.bounds.size()).abs() * UNITS[self.unit].1
    }

    fn rotation(&self) -> DQuat {
        if self.is_z_up { rotation_of([-90.0, 0.0, 0.0]) } else { DQuat::IDENTITY }
    }

    /// A file that lies in the scene's `folder` is used where it is. Any other is copied there when the scene is saved.
    pub fn addition(&self, folder: Option<&Path>) -> Addition {
        let own = self.asset.file();
        let within =
            folder.and_then(|folder| self.asset.folder()?.strip_prefix(folder.join(".").canonicalize().ok()?).ok());
        let place = within.unwrap_or(Path::new(MODELS_FOLDER)).join(own);
        let file = Some(place.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"));
        let mut excerpt = Scene::default();
        file.iter().for_each(|file| excerpt.assets.insert(file.clone(), self.asset.clone()));
        let (size, scale) = (self.size(), DVec3::splat(UNITS[self.unit].1));
        let shape = match self.is_ground() {
            true => Shape {
                r#type: Some(ShapeType::Heightfield),
                size: Some(Size::Flat([size.x, size.z])),
                height: Some(size.y),
                finish: Some(Finish::Concrete),
                file,
                ..Shape::default()
            },
            false => {
                Shape { r#type: Some(ShapeType::Mesh), file, scale, rotation: self.rotation(), ..Shape::default() }
            }
        };
        let label = Path::new(own).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let name = label.chars().take(100).collect::<String>().replace(['.', '/'], "_");
        let name = if name == crate::scene::WORLD { "model".into() } else { name };
        let kind = if self.is_loose { BodyKind::Dynamic } else { BodyKind::Static };
        excerpt.add(Object::Body(Body { name, kind, shapes: vec![shape], ..Body::default() }));
        Addition { label, excerpt }
    }
}
