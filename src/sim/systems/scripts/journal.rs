//! What it takes to copy a script, since a Lua state cannot be cloned: an *image* of its variables at some time, and
//! a record of every call and reply since. Scripts are deterministic, so replaying the record gives the same state.

use std::sync::Arc;

use super::call::{Call, Reply, size};

/// Records are sealed into shared pages of this many, so that a clone copies little.
const PAGE: usize = 64;
/// A new image is tried after this many records, which bounds the work of making a copy.
const IMAGE_INTERVAL: usize = 1024;

/// One call into the script, with the replies to the requests that it made.
#[derive(Clone)]
pub struct Record {
    pub call: Call,
    pub replies: Box<[Reply]>,
}

#[derive(Clone, Default)]
pub struct Journal {
    image: Option<Arc<[u8]>>,
    /// The number of records added since the image.
    count: usize,
    pages: Vec<Arc<[Record]>>,
    recent: Vec<Record>,
    /// The approximate size of the records since the image.
    bytes: usize,
    has_overflowed: bool,
}

impl Journal {
    pub fn from_image(image: Arc<[u8]>) -> Self {
        Self { image: Some(image), ..Self::default() }
    }

    pub fn image(&self) -> Option<&[u8]> {
        self.image.as_deref()
    }

    pub fn wants_image(&self) -> bool {
        self.count.is_multiple_of(IMAGE_INTERVAL)
    }

    /// The bytes that a clone may not share with the original. Older pages are shared with the running script.
    pub fn footprint(&self) -> usize {
        self.image.as_ref().map_or(0, |image| image.len())
            + self.bytes / self.count.max(1) * self.count.min(IMAGE_INTERVAL)
            + size_of_val(&self.pages[..])
    }

    /// Adds a record. Past `most_bytes` it drops them all until the next image, so that a long run's memory is bounded.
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

    /// The records since the image; `None` if they have been dropped.
    pub fn records(&self) -> Option<impl Iterator<Item = &Record>> {
        (!self.has_overflowed).then(|| self.pages.iter().flat_map(|page| page.iter()).chain(&self.recent))
    }
}
