//! How each type of value is read, checked against its bounds, and assigned.

use std::ops::RangeInclusive;

use glam::{DQuat, DVec3, EulerRot};

use super::form::Form;
use super::value::Value;
use crate::scene::error::{Faults, unknown};

/// The range of numbers that a key accepts.
pub type Bounds = RangeInclusive<f64>;

pub const ANY: Bounds = -1e12..=1e12;
pub const NOT_NEGATIVE: Bounds = 0.0..=1e15;
/// For a bound or a strength, where `inf` means that there is none.
pub const UP_TO_INFINITY: Bounds = 0.0..=f64::INFINITY;
/// For a fraction.
pub const SHARE: Bounds = 0.0..=1.0;
/// For a position, in m.
pub const COORDINATE: Bounds = -1e6..=1e6;
/// For a size, in m.
pub const EXTENT: Bounds = 1e-4..=1e5;
/// For a velocity, in m/s or °/s.
pub const SPEED: Bounds = -1e6..=1e6;

/// The most entries in a list: shapes of a body, points of a hull, pulleys of a rope.
pub const MAX_ENTRIES: usize = 1024;

/// A value in a scene: a number, a flag, text, a list, or a record of further fields.
pub trait Field {
    fn value(&self) -> Value;

    /// Its value with its type, bounds and explanations.
    fn form(&self) -> Form;

    /// Assigning a table changes only the keys that it gives. Any other value replaces the old one whole.
    fn assign(&mut self, value: &Value, bounds: &Bounds, faults: &mut Faults);

    /// The part named `key`, with its bounds if it has its own. An unset optional value is given its default first.
    fn part(&mut self, key: &str) -> Result<(&mut dyn Field, Option<Bounds>), String> {
        Err(format!("this value is set whole, so it has no part `{key}`"))
    }

    /// The index of the part named `key`, with its bounds if it has its own. An unset optional value has no parts.
    fn find_child(&self, _key: &str) -> Option<(usize, Option<Bounds>)> {
        None
    }

    /// The part at an index that [`Self::find_child`] gave.
    fn child(&self, _index: usize) -> Option<&dyn Field> {
        None
    }

    /// `None` also for a part that can be read but not set by itself, as a rotation's.
    fn child_mut(&mut self, _index: usize) -> Option<&mut dyn Field> {
        None
    }

    fn as_number(&self) -> Option<f64> {
        None
    }

    fn as_number_mut(&mut self) -> Option<&mut f64> {
        None
    }
}

/// Assigns each entry of the table `value` to the part of `table` that has its key.
pub fn assign_table(table: &mut dyn Field, value: &Value, faults: &mut Faults) {
    let Value::Table(entries) = value else { return faults.expected("a table, as in { key = value }", value) };
    for (key, value) in entries {
        faults.under(key, |faults| match table.part(key) {
            Ok((field, bounds)) => field.assign(value, &bounds.unwrap_or(ANY), faults),
            Err(cause) => faults.report(cause),
        });
    }
}

impl Field for f64 {
    fn form(&self) -> Form {
        Form::Number(*self)
    }

    fn value(&self) -> Value {
        Value::Number(*self)
    }

    fn assign(&mut self, value: &Value, bounds: &Bounds, faults: &mut Faults) {
        match value.number() {
            Some(number) if bounds.contains(&number) => *self = number,
            Some(_) => faults.expected(&format!("from {} to {}", bounds.start().value(), bounds.end().value()), value),
            None => faults.expected("a number", value),
        }
    }

    fn as_number(&self) -> Option<f64> {
        Some(*self)
    }

    fn as_number_mut(&mut self) -> Option<&mut f64> {
        Some(self)
    }
}

impl Field for bool {
    fn form(&self) -> Form {
        Form::Flag(*self)
    }

    fn value(&self) -> Value {
        Value::Bool(*self)
    }

    fn assign(&mut self, value: &Value, _: &Bounds, faults: &mut Faults) {
        match *value {
            Value::Bool(flag) => *self = flag,
            _ => faults.expected("true or false", value),
        }
    }
}

impl Field for String {
    fn form(&self) -> Form {
        Form::Text(self.clone())
    }

    fn value(&self) -> Value {
        Value::Text(self.clone())
    }

    fn assign(&mut self, value: &Value, _: &Bounds, faults: &mut Faults) {
        match value {
            Value::Text(text) => self.clone_from(text),
            _ => faults.expected("text in quotes", value),
        }
    }
}

impl Field for Value {
    fn form(&self) -> Form {
        Form::Any(self.clone())
    }

    fn value(&self) -> Value {
        self.clone()
    }

    fn assign(&mut self, value: &Value, _: &Bounds, _: &mut Faults) {
        self.clone_from(value);
    }
}

impl<const N: usize> Field for [f64; N] {
    fn form(&self) -> Form {
        Form::Numbers(self.to_vec())
    }

    fn value(&self) -> Value {
        Value::of_numbers(*self)
    }

    fn assign(&mut self, value: &Value, bounds: &Bounds, faults: &mut Faults) {
        match value.numbers::<N>() {
            Some(numbers) => {
                self.iter_mut().zip(numbers).for_each(|(part, number)| part.assign(&number.into(), bounds, faults))
            }
            None => faults.expected(&format!("a list of {N} numbers"), value),
        }
    }

    fn part(&mut self, key: &str) -> Result<(&mut dyn Field, Option<Bounds>), String> {
        Ok((&mut self[index_of(key, N)?], None))
    }

    fn find_child(&self, key: &str) -> Option<(usize, Option<Bounds>)> {
        Some((index_of(key, self.len()).ok()?, None))
    }

    fn child(&self, index: usize) -> Option<&dyn Field> {
        Some(self.get(index)?)
    }

    fn child_mut(&mut self, index: usize) -> Option<&mut dyn Field> {
        Some(self.get_mut(index)?)
    }
}

impl Field for DVec3 {
    fn form(&self) -> Form {
        self.as_ref().form()
    }

    fn value(&self) -> Value {
        self.as_ref().value()
    }

    fn assign(&mut self, value: &Value, bounds: &Bounds, faults: &mut Faults) {
        self.as_mut().assign(value, bounds, faults);
    }

    fn part(&mut self, key: &str) -> Result<(&mut dyn Field, Option<Bounds>), String> {
        self.as_mut().part(key)
    }

    fn find_child(&self, key: &str) -> Option<(usize, Option<Bounds>)> {
        self.as_ref().find_child(key)
    }

    fn child(&self, index: usize) -> Option<&dyn Field> {
        self.as_ref().child(index)
    }

    fn child_mut(&mut self, index: usize) -> Option<&mut dyn Field> {
        self.as_mut().child_mut(index)
    }
}

/// A rotation is set as a quaternion, or as Euler angles in degrees. It always reads as a quaternion.
impl Field for DQuat {
    fn form(&self) -> Form {
        Form::Rotation(*self)
    }

    fn value(&self) -> Value {
        self.to_array().value()
    }

    fn assign(&mut self, value: &Value, _: &Bounds, faults: &mut Faults) {
        // A unit quaternion is left as it is, so that saving and loading change no bit.
        let unit = |given: Self| if (given.length_squared() - 1.0).abs() < 1e-12 { given } else { given.normalize() };
        let given = value.numbers().map(rotation_of).or(value.numbers().map(Self::from_array).map(unit));
        match given.filter(|rotation| rotation.is_normalized()) {
            Some(rotation) => *self = rotation,
            None => faults.expected("three angles in degrees, or a quaternion that is not zero", value),
        }
    }

    fn find_child(&self, key: &str) -> Option<(usize, Option<Bounds>)> {
        self.as_ref().find_child(key)
    }

    fn child(&self, index: usize) -> Option<&dyn Field> {
        self.as_ref().child(index)
    }
}

impl<T: Field + Default> Field for Option<T> {
    fn form(&self) -> Form {
        Form::Optional {
            is_set: self.is_some(),
            form: Box::new(self.as_ref().map_or_else(|| T::default().form(), T::form)),
        }
    }

    fn value(&self) -> Value {
        self.as_ref().map_or(Value::Absent, T::value)
    }

    fn assign(&mut self, value: &Value, bounds: &Bounds, faults: &mut Faults) {
        match value {
            Value::Absent => *self = None,
            _ => self.get_or_insert_default().assign(value, bounds, faults),
        }
    }

    fn part(&mut self, key: &str) -> Result<(&mut dyn Field, Option<Bounds>), String> {
        self.get_or_insert_default().part(key)
    }

    fn find_child(&self, key: &str) -> Option<(usize, Option<Bounds>)> {
        self.as_ref()?.find_child(key)
    }

    fn child(&self, index: usize) -> Option<&dyn Field> {
        self.as_ref()?.child(index)
    }

    fn child_mut(&mut self, index: usize) -> Option<&mut dyn Field> {
        self.as_mut()?.child_mut(index)
    }

    fn as_number(&self) -> Option<f64> {
        self.as_ref()?.as_number()
    }

    fn as_number_mut(&mut self) -> Option<&mut f64> {
        self.as_mut()?.as_number_mut()
    }
}

impl<T: Field + Default> Field for Vec<T> {
    fn form(&self) -> Form {
        Form::List(self.iter().map(T::form).collect(), T::default().value(), Box::new(T::default().form()))
    }

    fn value(&self) -> Value {
        Value::List(self.iter().map(T::value).collect())
    }

    fn assign(&mut self, value: &Value, bounds: &Bounds, faults: &mut Faults) {
        let Value::List(items) = value else { return faults.expected("a list in square brackets", value) };
        if items.len() > MAX_ENTRIES {
            return faults.expected(&format!("a list of at most {MAX_ENTRIES} entries"), &items.len());
        }
        *self = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            faults.under(index, |faults| self.push_mut(T::default()).assign(item, bounds, faults));
        }
    }

    fn part(&mut self, key: &str) -> Result<(&mut dyn Field, Option<Bounds>), String> {
        let index = index_of(key, self.len())?;
        Ok((&mut self[index], None))
    }

    fn find_child(&self, key: &str) -> Option<(usize, Option<Bounds>)> {
        Some((index_of(key, self.len()).ok()?, None))
    }

    fn child(&self, index: usize) -> Option<&dyn Field> {
        Some(self.get(index)?)
    }

    fn child_mut(&mut self, index: usize) -> Option<&mut dyn Field> {
        Some(self.get_mut(index)?)
    }
}

/// A list's entry is named by its index, and a vector's part also by its letter.
pub fn index_of(key: &str, count: usize) -> Result<usize, String> {
    let letters = &["x", "y", "z", "w"][..if count <= 4 { count } else { 0 }];
    match letters.iter().position(|&letter| letter == key).or(key.parse().ok()) {
        Some(index) if index < count => Ok(index),
        Some(index) => Err(format!("there is no entry {index} in a list of {count}, counted from 0")),
        None => Err(unknown("part", key, letters.iter().copied())),
    }
}

/// The rotation by Euler angles in degrees, applied about the fixed axes Z, then X, then Y.
pub fn rotation_of([x, y, z]: [f64; 3]) -> DQuat {
    DQuat::from_euler(EulerRot::YXZ, y.to_radians(), x.to_radians(), z.to_radians())
}

/// The inverse of [`rotation_of`], to a millionth of a degree.
pub fn angles_of(rotation: DQuat) -> [f64; 3] {
    let (forward, side) = (rotation * DVec3::Z, rotation * DVec3::X);
    // At gimbal lock the turns about Y and Z are one, and all of it is put on Y.
    let (y, x, z) = match forward.x.hypot(forward.z) < 1e-8 {
        true => ((-side.z).atan2(side.x), -std::f64::consts::FRAC_PI_2.copysign(forward.y), 0.0),
        false => rotation.to_euler(EulerRot::YXZ),
    };
    [x, y, z].map(|angle| (angle.to_degrees() * 1e6).round() / 1e6 + 0.0)
}
