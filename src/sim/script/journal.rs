//! An image of a script's variables, and all that it has been told since. Scripts are repeatable, so telling a new Lua
//! state the same makes a copy of it.

use std::sync::Arc;

use super::machine::{Call, Reply};
use crate::scene::Value;

/// Records are sealed into shared pages of this many, so that a clone copies little.
const PAGE: usize = 64;
/// A new image is tried after this many records, which bounds the work of making a copy.
const IMAGE_INTERVAL: usize = 1024;

#[derive(Clone)]
pub struct Record {
    pub call: Call,
    pub replies: Box<[Reply]>,
}

#[derive(Clone, Default)]
pub struct Journal {
    pub image: Option<Arc<[u8]>>,
    /// The records added since the image.
    count: usize,
    pages: Vec<Arc<[Record]>>,
    recent: Vec<Record>,
    /// Roughly, of those records.
    bytes: usize,
    has_overflowed: bool,
}

impl Journal {
    pub fn from_image(image: Arc<[u8]>) -> Self {
        Self { image: Some(image), ..Self::default() }
    }

    pub fn wants_image(&self) -> bool {
        self.count.is_multiple_of(IMAGE_INTERVAL)
    }

    /// The bytes that a clone may be alone in keeping. Older pages are shared with the running script.
    pub fn footprint(&self) -> usize {
        self.image.as_ref().map_or(0, |image| image.len())
            + self.bytes / self.count.max(1) * self.count.min(IMAGE_INTERVAL)
            + size_of_val(&self.pages[..])
    }

    /// Past `most_bytes` it gives up until the next image, so that a long run's memory is bounded.
    pub fn add(&mut self, record: Record, most_bytes: usize) {
        let names = if matches!(record.call, Call::Trigger(_)) { 256 } else { 0 };
        let replies = record
            .replies
            .iter()
            .map(|reply| reply.as_ref().map_or_else(|error| size_of::<Reply>() + error.len(), size));
        self.bytes = self.bytes.saturating_add(size_of::<Record>() + names + replies.sum::<usize>());
        self.count += 1;
        if self.bytes > most_bytes {
            *self = Self { bytes: self.bytes, count: self.count, has_overflowed: true, ..Self::default() };
            return;
        }
        self.recent.push(record);
        if self.recent.len() == PAGE {
            self.pages.push(self.recent.drain(..).collect());
        }
    }

    /// `None` once it has given up.
    pub fn records(&self) -> Option<impl Iterator<Item = &Record>> {
        (!self.has_overflowed).then(|| self.pages.iter().flat_map(|page| page.iter()).chain(&self.recent))
    }
}

/// In bytes.
pub fn size(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::Text(text) => text.len(),
            Value::List(items) => items.iter().map(size).sum(),
            Value::Table(entries) => {
                entries.iter().map(|(key, value)| size_of::<String>() + key.len() + size(value)).sum()
            }
            _ => 0,
        }
}
