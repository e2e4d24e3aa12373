//! The keys of a path turned into indices, so that following them again compares no text.

use arrayvec::ArrayVec;

use super::field::{ANY, Bounds, Field};

/// No number in the format lies deeper than this.
const MAX_DEPTH: usize = 8;

/// The field and list indices that lead from a record to one number inside it.
#[derive(Clone)]
pub struct Route {
    indices: ArrayVec<usize, MAX_DEPTH>,
    /// Whether the number is the length of the vector that the indices lead to.
    is_length: bool,
    bounds: Bounds,
}

impl Route {
    /// `None` if the keys do not lead to a number, or pass through an optional key that is unset.
    pub fn find(mut field: &dyn Field, keys: &[&str]) -> Option<Self> {
        let mut route = Self { indices: ArrayVec::new(), is_length: false, bounds: ANY };
        for (depth, key) in keys.iter().enumerate() {
            let Some((index, bounds)) = field.find_child(key) else {
                let is_vector = field.find_child("0").and(field.child(0)).and_then(Field::as_number).is_some();
                route.is_length = true;
                return (is_vector && keys[depth..] == ["length"]).then_some(route);
            };
            route.indices.try_push(index).ok()?;
            route.bounds = bounds.unwrap_or(route.bounds);
            field = field.child(index)?;
        }
        field.as_number().map(|_| route)
    }

    /// The values that the number may be set to.
    pub fn bounds(&self) -> &Bounds {
        &self.bounds
    }

    pub fn read(&self, record: &dyn Field) -> Option<f64> {
        let field = self.indices.iter().try_fold(record, |field, &index| field.child(index))?;
        if !self.is_length {
            return field.as_number();
        }
        let parts = (0..).map_while(|index| field.child(index)?.as_number());
        Some(parts.map(|part| part * part).sum::<f64>().sqrt())
    }

    /// `None` for a number that can only be read.
    pub fn number_mut<'a>(&self, record: &'a mut dyn Field) -> Option<&'a mut f64> {
        self.indices.iter().try_fold(record, |field, &index| field.child_mut(index))?.as_number_mut()
    }
}
