//! Instances, sorted into one list for each draw call.

use super::picture::{Instance, Material, Surface};

/// Only a fine mesh has bevels. A round one has half as many sides at each step down.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Detail {
    Coarse,
    Middling,
    Fine,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MeshKey {
    Box(Detail),
    Sphere(Detail),
    Cylinder(Detail),
    /// A cylinder with no caps, and the upper half of a sphere.
    Tube(Detail),
    Dome,
    /// So many triangles, a power of two, whose corners each instance takes from its own hull.
    Blank(u32),
}

impl MeshKey {
    const COUNT: usize = 13 + u32::BITS as usize;

    fn index(self) -> usize {
        match self {
            Self::Box(detail) => detail as usize,
            Self::Sphere(detail) => 3 + detail as usize,
            Self::Cylinder(detail) => 6 + detail as usize,
            Self::Tube(detail) => 9 + detail as usize,
            Self::Dome => 12,
            Self::Blank(triangles) => 13 + triangles.ilog2() as usize,
        }
    }
}

/// Surfaces that share a fragment shader. They are drawn in this order, which puts first what usually hides the rest.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Plain,
    Patterned,
    Ribbed,
    Stony,
    Foliage,
    Paving,
}

impl Family {
    pub const ALL: [Self; 6] = [Self::Plain, Self::Patterned, Self::Ribbed, Self::Stony, Self::Foliage, Self::Paving];

    pub fn of(material: &Material) -> Self {
        match material.surface {
            _ if material.belt.is_some() => Self::Patterned,
            Surface::Planks | Surface::Tread => Self::Patterned,
            Surface::Ribbed => Self::Ribbed,
            Surface::Concrete | Surface::Asphalt => Self::Stony,
            Surface::Foliage => Self::Foliage,
            Surface::Grid => Self::Paving,
            _ => Self::Plain,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layer {
    Solid(Family),
    /// Solid, but it casts no shadow.
    Ground(Family),
    Outline,
    Glass,
}

impl Layer {
    const COUNT: usize = 2 + 2 * Family::ALL.len();

    fn index(self) -> usize {
        match self {
            Self::Outline => 0,
            Self::Glass => 1,
            Self::Solid(family) => 2 + 2 * family as usize,
            Self::Ground(family) => 3 + 2 * family as usize,
        }
    }
}

pub struct Batches {
    /// In the order of their first use.
    lists: Vec<(MeshKey, Layer, Vec<Instance>)>,
    /// Into `lists`, by mesh and layer. Hashing the two would add a fifth to the time to make a picture.
    places: [[Option<u16>; Layer::COUNT]; MeshKey::COUNT],
}

impl Default for Batches {
    fn default() -> Self {
        Self { lists: Vec::new(), places: [[None; _]; _] }
    }
}

impl Batches {
    #[inline(always)]
    pub fn list(&mut self, key: MeshKey, layer: Layer) -> &mut Vec<Instance> {
        let place = self.places[key.index()][layer.index()].unwrap_or_else(|| self.start_list(key, layer));
        &mut self.lists[usize::from(place)].2
    }

    #[cold]
    fn start_list(&mut self, key: MeshKey, layer: Layer) -> u16 {
        self.lists.push((key, layer, Vec::new()));
        *self.places[key.index()][layer.index()].insert(self.lists.len() as u16 - 1)
    }

    /// Keeps the memory of the lists that were in use.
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
    fn each_mesh_and_layer_has_a_place_of_its_own() {
        let details = [Detail::Coarse, Detail::Middling, Detail::Fine];
        let stock = [MeshKey::Box, MeshKey::Sphere, MeshKey::Cylinder, MeshKey::Tube].map(|mesh| details.map(mesh));
        let blanks = (0..u32::BITS).map(|power| MeshKey::Blank(1 << power));
        let meshes = stock.into_iter().flatten().chain([MeshKey::Dome]).chain(blanks);
        assert!(meshes.map(MeshKey::index).eq(0..MeshKey::COUNT));
        let opaque = Family::ALL.into_iter().flat_map(|family| [Layer::Solid(family), Layer::Ground(family)]);
        assert!([Layer::Outline, Layer::Glass].into_iter().chain(opaque).map(Layer::index).eq(0..Layer::COUNT));
    }
}
