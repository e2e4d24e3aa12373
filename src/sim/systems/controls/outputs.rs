//! The keys that controls drive. Outputs to one path add up, and the sum is written only when it changes, so that a
//! machine at rest can sleep and a cue can set the same path.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::scene::{KeyHandle, Path, Scene};

/// By path, in the order in which they are written.
#[derive(Clone, Default)]
pub struct Outputs(IndexMap<Arc<str>, Output>);

#[derive(Clone, Default)]
struct Output {
    /// The sum in this step, with the index of the first control that adds to it.
    sum: Option<(f64, usize)>,
    last_written: Option<f64>,
    /// `None` while the key is unset or its object is invalid.
    key: Option<KeyHandle>,
    /// Whether the object that the path names has been removed.
    is_orphan: bool,
}

/// A new value for a key.
pub struct Write {
    pub path: Arc<str>,
    /// Where there is none, the value has to be set by its path.
    pub key: Option<KeyHandle>,
    pub value: f64,
    /// Whether a refusal is to go unreported, because the control has already had one logged.
    pub is_error_logged: bool,
    /// The index of that control.
    pub(super) control: usize,
}

impl Outputs {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The index of the output to a path, if any control has driven it.
    pub fn find(&self, path: &str) -> Option<usize> {
        self.0.get_index_of(path)
    }

    pub(super) fn find_or_add(&mut self, path: &str) -> usize {
        self.find(path).unwrap_or_else(|| self.0.insert_full(path.into(), Output::default()).0)
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn bind(&mut self, scene: &Scene) {
        (0..self.count()).for_each(|index| self.bind_one(index, scene));
    }

    pub(super) fn bind_one(&mut self, index: usize, scene: &Scene) {
        let Some((text, output)) = self.0.get_index_mut(index) else { return };
        let path = Path::parse(text).ok();
        output.is_orphan = path.as_ref().is_some_and(|path| !scene.has(path.name));
        output.key = path.and_then(|path| KeyHandle::resolve(scene, &path));
    }

    /// Adds the value from one output of the control at index `control`.
    pub(super) fn add(&mut self, index: usize, value: f64, control: usize) {
        self.0[index].sum.get_or_insert((0.0, control)).0 += value;
    }

    pub(super) fn offset(&mut self, index: usize, offset: f64) {
        self.0[index].sum.iter_mut().for_each(|(sum, _)| *sum += offset);
    }

    pub(super) fn take_write(&mut self, index: usize, is_error_logged: impl Fn(usize) -> bool) -> Option<Write> {
        let (path, output) = self.0.get_index_mut(index)?;
        let (value, control) = output.sum.take()?;
        let has_changed = output.last_written.replace(value) != Some(value);
        (has_changed && !output.is_orphan).then(|| Write {
            path: path.clone(),
            key: output.key.clone(),
            value,
            is_error_logged: is_error_logged(control),
            control,
        })
    }
}
