//! A shape's `size`, which has three parts for a box and two for a heightfield.

use glam::DVec3;

use crate::scene::error::Faults;
use crate::scene::reflect::{Bounds, Field, Form, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    Solid(DVec3),
    /// Along X and Z.
    Flat([f64; 2]),
}

impl Default for Size {
    fn default() -> Self {
        Self::Solid(DVec3::ZERO)
    }
}

impl Size {
    /// A flat one has no height.
    pub fn vector(self) -> DVec3 {
        match self {
            Self::Solid(size) => size,
            Self::Flat([x, z]) => DVec3::new(x, 0.0, z),
        }
    }

    /// The axis of each part.
    pub fn axes(self) -> &'static [usize] {
        match self {
            Self::Solid(_) => &[0, 1, 2],
            Self::Flat(_) => &[0, 2],
        }
    }

    fn parts(&self) -> &dyn Field {
        match self {
            Self::Solid(size) => size,
            Self::Flat(size) => size,
        }
    }

    fn parts_mut(&mut self) -> &mut dyn Field {
        match self {
            Self::Solid(size) => size,
            Self::Flat(size) => size,
        }
    }

    fn own_key(self, key: &str) -> &str {
        if matches!((self, key), (Self::Flat(_), "z")) { "1" } else { key }
    }
}

impl Field for Size {
    fn value(&self) -> Value {
        self.parts().value()
    }

    fn form(&self) -> Form {
        self.parts().form()
    }

    fn assign(&mut self, value: &Value, bounds: &Bounds, faults: &mut Faults) {
        if value.numbers::<2>().is_some() != matches!(self, Self::Flat(_)) {
            *self = value.numbers().map_or(Self::default(), Self::Flat);
        }
        self.parts_mut().assign(value, bounds, faults);
    }

    fn part(&mut self, key: &str) -> Result<(&mut dyn Field, Option<Bounds>), String> {
        let key = self.own_key(key);
        self.parts_mut().part(key)
    }

    fn find_child(&self, key: &str) -> Option<(usize, Option<Bounds>)> {
        self.parts().find_child(self.own_key(key))
    }

    fn child(&self, index: usize) -> Option<&dyn Field> {
        self.parts().child(index)
    }

    fn child_mut(&mut self, index: usize) -> Option<&mut dyn Field> {
        self.parts_mut().child_mut(index)
    }
}
