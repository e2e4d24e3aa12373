//! Instances, sorted into one list for each draw call.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::material::{Material, Surface};

/// One shape to draw, as the vertex shader reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// The position relative to the eye, so that `f32` is precise enough anywhere in the world.
    pub offset: [f32; 3],
    pub rotation: [f32; 4],
    /// The scale along each axis, and then the bevel's width.
    pub scale: [f32; 4],
    /// The sRGB colour, and then 255 if the shape is highlighted.
    pub color: [u8; 4],
    /// The number of the [`Surface`], and then 1 if the shape is a box.
    pub style: [u16; 2],
    /// A belt's direction, its phase and its up vector. They are all zero if there is no belt.
    pub belt: [f32; 7],
    /// For a hull, the indices of its first and last vertices in the [`HullAtlas`](super::hull_atlas::HullAtlas).
    pub corners: [u32; 2],
}

impl Instance {
    pub fn with_corners(self, range: Range<u32>) -> Self {
        Self { corners: [range.start, range.end - 1], ..self }
    }
}

/// A level of detail. Only a fine mesh has bevels, and each level down halves the sides of a round one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lod {
    Coarse,
    Medium,
    Fine,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MeshKey {
    Box(Lod),
    Sphere(Lod),
    Cylinder(Lod),
    /// A cylinder with no caps.
    Tube(Lod),
    /// The upper half of a sphere.
    Dome,
    /// This many triangles, a power of two, whose vertices the shader fetches from each instance's own hull.
    Procedural(u32),
}

impl MeshKey {
    const COUNT: usize = 13 + u32::BITS as usize;

    fn index(self) -> usize {
        match self {
            Self::Box(lod) => lod as usize,
            Self::Sphere(lod) => 3 + lod as usize,
            Self::Cylinder(lod) => 6 + lod as usize,
            Self::Tube(lod) => 9 + lod as usize,
            Self::Dome => 12,
            Self::Procedural(triangles) => 13 + triangles.ilog2() as usize,
        }
    }
}

/// A group of surfaces that share a fragment shader. They are drawn in this order, so that what usually hides the rest
/// comes first.
#[derive(Clone, Copy, PartialEq)]
pub enum ShaderVariant {
    Plain,
    Patterned,
    Ribbed,
    Stone,
    Foliage,
    Paving,
}

impl ShaderVariant {
    pub const ALL: [Self; 6] = [Self::Plain, Self::Patterned, Self::Ribbed, Self::Stone, Self::Foliage, Self::Paving];

    pub fn of(material: &Material) -> Self {
        match material.surface {
            _ if material.belt.is_some() => Self::Patterned,
            Surface::Planks | Surface::Tread => Self::Patterned,
            Surface::Ribbed => Self::Ribbed,
            Surface::Concrete | Surface::Asphalt => Self::Stone,
            Surface::Foliage => Self::Foliage,
            Surface::Grid => Self::Paving,
            _ => Self::Plain,
        }
    }
}

/// Decides which passes draw an instance, and with which pipeline.
#[derive(Clone, Copy, PartialEq)]
pub enum Layer {
    Solid(ShaderVariant),
    /// Opaque like `Solid`, but it casts no shadow.
    Ground(ShaderVariant),
    Outline,
    Glass,
}

impl Layer {
    const COUNT: usize = 2 + 2 * ShaderVariant::ALL.len();

    pub fn index(self) -> usize {
        match self {
            Self::Outline => 0,
            Self::Glass => 1,
            Self::Solid(variant) => 2 + 2 * variant as usize,
            Self::Ground(variant) => 3 + 2 * variant as usize,
        }
    }
}

pub struct Batches {
    /// The instances of each draw call, in the order in which the lists were first used.
    lists: Vec<(MeshKey, Layer, Vec<Instance>)>,
    /// The index in `lists` for each mesh and layer. A hash map would add a fifth to the time it takes to fill a draw
    /// list.
    slots: [[Option<u16>; Layer::COUNT]; MeshKey::COUNT],
}

impl Default for Batches {
    fn default() -> Self {
        Self { lists: Vec::new(), slots: [[None; _]; _] }
    }
}

impl Batches {
    #[inline(always)]
    pub fn list(&mut self, key: MeshKey, layer: Layer) -> &mut Vec<Instance> {
        let slot = self.slots[key.index()][layer.index()].unwrap_or_else(|| self.start_list(key, layer));
        &mut self.lists[usize::from(slot)].2
    }

    #[cold]
    fn start_list(&mut self, key: MeshKey, layer: Layer) -> u16 {
        self.lists.push((key, layer, Vec::new()));
        *self.slots[key.index()][layer.index()].insert(self.lists.len() as u16 - 1)
    }

    /// Empties the lists. Those that were in use keep their memory, and the others give it back.
    pub fn clear(&mut self) {
        for (.., list) in &mut self.lists {
            if list.is_empty() { list.shrink_to_fit() } else { list.clear() }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &(MeshKey, Layer, Vec<Instance>)> + Clone {
        self.lists.iter().filter(|(.., list)| !list.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mesh_and_layer_has_a_slot_of_its_own() {
        let lods = [Lod::Coarse, Lod::Medium, Lod::Fine];
        let fixed = [MeshKey::Box, MeshKey::Sphere, MeshKey::Cylinder, MeshKey::Tube].map(|mesh| lods.map(mesh));
        let procedural = (0..u32::BITS).map(|power| MeshKey::Procedural(1 << power));
        let meshes = fixed.into_iter().flatten().chain([MeshKey::Dome]).chain(procedural);
        assert!(meshes.map(MeshKey::index).eq(0..MeshKey::COUNT));
        let opaque = ShaderVariant::ALL.into_iter().flat_map(|variant| [Layer::Solid(variant), Layer::Ground(variant)]);
        assert!([Layer::Outline, Layer::Glass].into_iter().chain(opaque).map(Layer::index).eq(0..Layer::COUNT));
    }
}
