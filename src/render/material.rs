//! How a shape looks.

use glam::DVec3;

/// A finish, or a special way to draw a shape. The shaders number these in the same order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Surface {
    Matte,
    Gloss,
    Metal,
    Grid,
    Stripes,
    Planks,
    Tread,
    Lamp,
    Concrete,
    Asphalt,
    Foliage,
    Ribbed,
    Window,
    /// Transparent, with visible edges. It casts no shadow.
    Glass,
    /// The back faces of a slightly enlarged shape, unlit. Behind the same shape drawn solid, this shows as an outline.
    Outline,
}

#[derive(Clone, Copy)]
pub struct Material {
    /// In sRGB.
    pub color: [u8; 3],
    pub surface: Surface,
    pub highlighted: bool,
    pub belt: Option<BeltPattern>,
}

impl Material {
    pub const fn plain(color: [u8; 3], surface: Surface) -> Self {
        Self { color, surface, highlighted: false, belt: None }
    }
}

/// A conveyor's chevrons, drawn on the faces within 60° of `up`. Both vectors are of unit length, in the shape's frame.
#[derive(Clone, Copy)]
pub struct BeltPattern {
    pub up: DVec3,
    pub direction: DVec3,
    /// How far (m) the chevrons have moved along `direction`.
    pub travel: f64,
}

/// Which parts of a [`Material`] take the place of what a model's file says.
#[derive(Clone, Copy)]
pub enum ModelStyle {
    /// Its colour and its finish, where these flags are set or the file gives none.
    Stated { color: bool, finish: bool },
    /// All of it, and with no smoothing, so that each triangle shows.
    Bare,
}
