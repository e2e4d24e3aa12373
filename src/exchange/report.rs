//! What a conversion dropped or approximated.

use indexmap::{IndexMap, IndexSet};

use crate::scene::shortened;

/// The most objects that one line names, and the most lines.
const MAX_NAMED: usize = 12;
const MAX_LINES: usize = 100;

/// The objects, by what happened to them.
#[derive(Default)]
pub struct Report(IndexMap<String, IndexSet<String>>);

impl Report {
    pub fn note(&mut self, object: &str, cause: impl Into<String>) {
        self.0.entry(cause.into()).or_default().insert(shortened(object, 80));
    }

    /// Notes each cause whose flag is set.
    pub fn note_each<'a>(&mut self, object: &str, causes: impl IntoIterator<Item = (bool, &'a str)>) {
        causes.into_iter().filter(|(holds, _)| *holds).for_each(|(_, cause)| self.note(object, cause));
    }

    /// Each line is `OBJECTS: cause`, and has no control characters.
    pub fn into_lines(self) -> Vec<String> {
        let line = |(cause, objects): (&String, &IndexSet<String>)| {
            let named = Vec::from_iter(objects.iter().take(MAX_NAMED).map(String::as_str)).join(", ");
            let rest =
                if objects.len() > MAX_NAMED { format!(" and {} more", objects.len() - MAX_NAMED) } else { "".into() };
            format!("{named}{rest}: {}", shortened(cause, 400))
        };
        let rest =
            (self.0.len() > MAX_LINES).then(|| format!("there are {} more such notes", self.0.len() - MAX_LINES));
        self.0.iter().take(MAX_LINES).map(line).chain(rest).collect()
    }
}
