//! Makes a body of a model or a height map that the user has chosen.

use std::path::Path;
use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::Converted;
use super::draft::Draft;
use crate::assets::{Asset, Format};
use crate::scene::rounding::round_figures;
use crate::scene::{Body, BodyKind, Finish, Object, Scene, Shape, ShapeType, Size, rotation_of};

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

    /// Its body, with no name. `file` is what the scene calls the model.
    pub fn body(&self, file: String) -> Body {
        let file = Some(file);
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
        let kind = if self.is_loose { BodyKind::Dynamic } else { BodyKind::Static };
        Body { kind, shapes: vec![shape], ..Body::default() }
    }
}

/// A scene of the model at `path`, as the first guess has it.
pub fn read(path: &Path) -> Result<Converted<Scene>, String> {
    let (choice, mut draft) = (ModelChoice::new(Asset::open(path)), Draft::new(path));
    choice.asset.model.as_ref().map_err(String::clone)?;
    let name = draft.name(&path.file_stem().unwrap_or_default().to_string_lossy());
    let file = draft.add_asset(&name, choice.asset.clone()).unwrap_or_default();
    let guesses = [
        (choice.unit != 0, "it states no unit, and is so large that it is taken to be in millimetres; see its `scale`"),
        (choice.is_z_up, "it states no up axis, and is taken to have Z up; see its `rotation`"),
        (choice.is_ground(), "it states no size; see its `size` and `height`"),
        (!choice.is_ground() && !choice.is_loose, "it is so large that it is taken for scenery; see its `kind`"),
    ];
    draft.report.note_each(&name, guesses);
    draft.add(Object::Body(Body { name, ..choice.body(file) }));
    draft.finish()
}
