//! Former names that other layers still use.

use super::{Kind, PathError, Scene};

impl Scene {
    pub(crate) fn settle(&mut self, before: &Self) -> Result<(), PathError> {
        self.validate_edit(before)
    }
}

impl Kind {
    pub const LINKS: [Self; 2] = Self::CONSTRAINTS;
}
