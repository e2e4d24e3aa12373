//! All that a script has been told. Scripts are repeatable, so telling a new Lua state the same makes a copy of it.

use std::sync::Arc;

use super::machine::{Call, Reply};
use crate::scene::Value;

/// Records are sealed into shared pages of this many, so that a clone copies little.
const PAGE: usize = 256;

#[derive(Clone)]
pub struct Record {
    pub call: Call,
    pub replies: Box<[Reply]>,
}

#[derive(Clone, Default)]
pub struct Journal {
    pages: Vec<Arc<[Record]>>,
    recent: Vec<Record>,
    /// Roughly, of all that was ever added.
    bytes: usize,
    has_overflowed: bool,
}

impl Journal {
    /// Past `most_bytes` it gives up for good, so that a long run's memory is bounded.
    pub fn add(&mut self, record: Record, most_bytes: usize) {
        let names = if matches!(record.call, Call::Trigger(_)) { 256 } else { 0 };
        let replies = record
            .replies
            .iter()
            .map(|reply| reply.as_ref().map_or_else(|error| size_of::<Reply>() + error.len(), size));
        self.bytes = self.bytes.saturating_add(size_of::<Record>() + names + replies.sum::<usize>());
        if self.bytes > most_bytes {
            *self = Self { bytes: self.bytes, has_overflowed: true, ..Self::default() };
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
