//! The shapes of bodies and triggers.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::body::{BodyKind, Color, DENSITY, FRICTION};
use super::size::Size;
use crate::assets::Model;
use crate::geometry::{self, Hull, Pose, ScaledMesh, TriangleMesh};
use crate::scene::model::Assets;
use crate::scene::reflect::{COORDINATE, EXTENT, SHARE};

/// m: the edge of the box that stands in for a model that could not be read.
const STAND_IN: f64 = 0.5;

words! {
    pub enum MeshCollider {
        Triangles = "triangles",
        Pieces = "pieces",
        Hull = "hull",
    }
}

words! {
    pub enum ShapeType {
        Box = "box",
        Sphere = "sphere",
        Capsule = "capsule",
        Cylinder = "cylinder",
        Hull = "hull",
        Mesh = "mesh",
        Heightfield = "heightfield",
    }
}

impl ShapeType {
    /// The keys that give a shape of this type its size. It must have all of them.
    pub fn size_keys(self) -> &'static [&'static str] {
        match self {
            Self::Box | Self::Heightfield => &["size"],
            Self::Mesh => &["file"],
            Self::Sphere => &["radius"],
            Self::Capsule | Self::Cylinder => &["radius", "length"],
            Self::Hull => &["points"],
        }
    }

    /// The keys that only some types have, and that this one may have too.
    pub fn other_keys(self) -> &'static [&'static str] {
        match self {
            Self::Mesh => &["scale", "collider"],
            Self::Heightfield => &["scale", "heights", "file", "height"],
            _ => &[],
        }
    }
}

words! {
    pub enum Finish {
        Matte = "matte",
        Gloss = "gloss",
        Metal = "metal",
        /// Lines a metre apart, for floors.
        Grid = "grid",
        /// Diagonal warning stripes.
        Stripes = "stripes",
        /// Boards in a frame.
        Planks = "planks",
        /// A tyre's tread, for cylinders.
        Tread = "tread",
        /// Gives its own light.
        Lamp = "lamp",
        /// Blotchy and rough.
        Concrete = "concrete",
        /// Grainy and worn.
        Asphalt = "asphalt",
        /// Mottled, for grass and leaves.
        Foliage = "foliage",
        /// Corrugated sheet, for containers and sheds.
        Ribbed = "ribbed",
        /// Tinted glass that mirrors the sky.
        Window = "window",
    }
}

record! {
    pub struct Shape {
        /// Capsules and cylinders lie along their own Y.
        r#type: Option<ShapeType>;
        /// m: In its owner's frame.
        position: DVec3, in COORDINATE;
        /// °: In its owner's frame.
        rotation: DQuat;
        /// m: Full edge lengths. A heightfield's are along X and Z.
        size: Option<Size>, in EXTENT;
        /// m: Half its width.
        radius: Option<f64>, in EXTENT;
        /// m: Along Y. A capsule's is between the centres of its caps.
        length: Option<f64>, in 0.0..=*EXTENT.end();
        /// m: The shape is their convex hull.
        points: Option<Vec<DVec3>>, in -*EXTENT.end()..=*EXTENT.end();
        /// A glTF, GLB, OBJ, STL or DAE model, or a heightfield's grey PNG, in the scene's folder or below it.
        file: Option<String>;
        /// Stretches a mesh or a heightfield along its own axes. Below zero, it mirrors.
        scale: DVec3 = DVec3::ONE, in -1e6..=1e6;
        /// What a mesh collides as. Unset: convex pieces on a dynamic body, and its triangles on any other.
        collider: Option<MeshCollider>;
        /// m: A heightfield's rows from −Z to +Z, each from −X to +X.
        heights: Option<Vec<Vec<f64>>>, in -*EXTENT.end()..=*EXTENT.end();
        /// m: How high white is in a heightfield's picture.
        height: Option<f64>, in EXTENT;
        /// kg/m³: Unset: its body's.
        density: Option<f64>, in DENSITY;
        /// Coulomb's coefficient. Unset: its body's.
        friction: Option<f64>, in FRICTION;
        /// Parting speed over closing speed. Unset: its body's.
        restitution: Option<f64>, in SHARE;
        /// m: The most torque against rolling, over the normal force. Unset: its body's.
        rolling_friction: Option<f64>, in FRICTION;
        /// m: The most torque against spinning on the spot, over the normal force. Unset: its body's.
        spinning_friction: Option<f64>, in FRICTION;
        /// Off, it is only drawn: it has no mass and touches nothing.
        solid: bool = true;
        /// Off, it is not drawn.
        visible: bool = true;
        /// Draws a cylinder as a gear, or a box as a rack with teeth on top along X. They are for looks, and touch nothing.
        teeth: Option<f64>, in 6.0..=400.0;
        /// Unset: its owner's.
        color: Option<Color>;
        /// Unset: its owner's.
        finish: Option<Finish>;
    }
}

/// The keys that a body has, and that each of its shapes may have too.
pub const MATERIAL_KEYS: [&str; 5] = ["density", "friction", "restitution", "rolling_friction", "spinning_friction"];

impl Shape {
    /// Its values for [`MATERIAL_KEYS`].
    pub fn material(&self) -> [Option<f64>; 5] {
        [self.density, self.friction, self.restitution, self.rolling_friction, self.spinning_friction]
    }

    /// Its pose in its owner's frame.
    pub fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation)
    }

    /// What a mesh collides as, on a body of this kind.
    pub fn collider_on(&self, kind: BodyKind) -> MeshCollider {
        self.collider.unwrap_or(if kind == BodyKind::Dynamic { MeshCollider::Pieces } else { MeshCollider::Triangles })
    }

    /// What a mesh or a heightfield is made from, unless its file could not be read.
    pub fn model(&self, assets: &Assets) -> Option<Arc<Model>> {
        match &self.heights {
            Some(rows) => {
                Some(Arc::new(Model::of_ground(TriangleMesh::heightfield(&rows.concat(), rows.first()?.len()))))
            }
            None => assets.get(self.file.as_ref()?)?.model.clone().ok(),
        }
    }

    /// For a valid shape. A box stands in for one whose file could not be read.
    pub fn geometry(&self, assets: &Assets) -> Option<geometry::Shape> {
        self.convex_geometry().or_else(|| {
            let size = self.size.map(Size::vector);
            let stretch = size.map_or(DVec3::ONE, |size| size.with_y(self.height.unwrap_or(1.0)));
            let half_size = size.map_or(DVec3::splat(STAND_IN), |size| size.with_y(STAND_IN / 10.0)) / 2.0;
            let mesh =
                self.model(assets).map(|model| Arc::new(ScaledMesh::new(model.mesh.clone(), stretch * self.scale)));
            Some(mesh.map_or(geometry::Shape::Box { half_size }, geometry::Shape::Mesh))
        })
    }

    /// `None` for a mesh or a heightfield, when a key that its type needs is missing, or when its points enclose nothing.
    pub fn convex_geometry(&self) -> Option<geometry::Shape> {
        let half_length = self.length.map(|length| length / 2.0);
        Some(match self.r#type? {
            ShapeType::Box => geometry::Shape::Box { half_size: self.size?.vector() / 2.0 },
            ShapeType::Mesh | ShapeType::Heightfield => return None,
            ShapeType::Sphere => geometry::Shape::Sphere { radius: self.radius? },
            ShapeType::Capsule => geometry::Shape::Capsule { radius: self.radius?, half_length: half_length? },
            ShapeType::Cylinder => geometry::Shape::Cylinder { radius: self.radius?, half_length: half_length? },
            ShapeType::Hull => geometry::Shape::Hull(Arc::new(Hull::new(self.points.as_ref()?)?)),
        })
    }
}
