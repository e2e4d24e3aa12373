//! What is wrong with a scene or a path, and where.

use std::{fmt, io};

pub use crate::assets::why_unreadable;

/// Why a scene was refused: each mistake with its file, line and cause.
#[derive(Clone, Debug)]
pub struct SceneError {
    pub(super) mistakes: Vec<String>,
}

impl SceneError {
    pub(super) fn whole_file(file: &str, cause: impl fmt::Display) -> Self {
        Self { mistakes: vec![format!("{file}: {cause}")] }
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.mistakes.join("\n"))
    }
}

impl std::error::Error for SceneError {}

/// Why a path could not be read or set.
#[derive(Clone, Debug)]
pub struct PathError(pub(crate) String);

impl fmt::Display for PathError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for PathError {}

/// Reading stops reporting after this many mistakes.
pub const MAX_FAULTS: usize = 50;

/// Something wrong at a place in a file's text.
pub struct Mistake {
    /// In bytes from the start of the text.
    pub offset: usize,
    pub cause: String,
}

/// Something wrong with a key's value. Its line is looked up later, from its trail.
pub struct Fault {
    /// The keys and indices that lead from the top of the file to the mistake.
    pub trail: Vec<String>,
    pub cause: String,
    /// Whether it may be only a consequence of another mistake.
    pub is_doubtful: bool,
    /// Whether `cause` still has to be prefixed with the key that it is about.
    lacks_subject: bool,
}

/// Collects the faults that a check finds. It allocates nothing while there are none.
#[derive(Default)]
pub struct Faults(Vec<Fault>);

impl Faults {
    /// Runs `check` on what lies under `key`, and puts that key at the front of the trail of each fault that it finds.
    pub fn under(&mut self, key: impl fmt::Display, check: impl FnOnce(&mut Self)) {
        let before = self.0.len();
        if before >= MAX_FAULTS {
            return;
        }
        check(self);
        for fault in &mut self.0[before..] {
            let key = key.to_string();
            if fault.lacks_subject && key.parse::<usize>().is_err() {
                (fault.cause, fault.lacks_subject) = (format!("`{key}` {}", fault.cause), false);
            }
            fault.trail.insert(0, key);
        }
    }

    pub fn report(&mut self, cause: impl Into<String>) {
        self.0.push(Fault { trail: Vec::new(), cause: cause.into(), is_doubtful: false, lacks_subject: false });
    }

    pub fn report_at(&mut self, key: impl fmt::Display, cause: impl Into<String>) {
        self.under(key, |faults| faults.report(cause));
    }

    pub fn report_failure(&mut self, key: &str, outcome: Result<(), PathError>) {
        if let Err(PathError(cause)) = outcome {
            self.report_at(key, cause);
        }
    }

    /// Reports that the key being checked "must be …, not …".
    pub fn expected(&mut self, wanted: &str, found: &impl fmt::Display) {
        let cause = format!("must be {wanted}, not {}", shortened(&found.to_string(), 60));
        self.0.push(Fault { trail: Vec::new(), cause, is_doubtful: false, lacks_subject: true });
    }

    pub fn found(&self) -> &[Fault] {
        &self.0
    }

    /// Marks all but the first `count` faults as possible consequences of another.
    pub fn doubt_after(&mut self, count: usize) {
        self.0[count..].iter_mut().for_each(|fault| fault.is_doubtful = true);
    }

    /// The first fault, if there is one.
    pub fn into_result(self) -> Result<(), PathError> {
        let Some(Fault { cause, lacks_subject, .. }) = self.0.into_iter().next() else { return Ok(()) };
        Err(PathError(if lacks_subject { format!("`the value` {cause}") } else { cause }))
    }
}

/// A message such as "unknown key `positon`; did you mean `position`?"
pub fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word = shortened(word, 60);
    format!("unknown {what} `{word}`{}", suggestion(&word, known))
}

/// The end of a message about a misspelt word, such as "; did you mean `position`?". It is empty if `known` is.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let lower = word.to_lowercase();
    let distance = |candidate: &&str| strsim::osa_distance(&lower, &candidate.to_lowercase());
    let known: Vec<&str> = known.into_iter().collect();
    match known.iter().copied().min_by_key(distance) {
        Some(nearest) if distance(&nearest) <= 1 + word.chars().count() / 3 => format!("; did you mean `{nearest}`?"),
        Some(_) if known.len() <= 24 => format!("; expected one of: {}", known.join(", ")),
        Some(nearest) => format!("; the nearest is `{nearest}`"),
        None => String::new(),
    }
}

/// Why a file cannot be written, in words and without the system's number.
pub fn why_unwritable(error: &io::Error) -> String {
    if error.kind() == io::ErrorKind::NotFound { "its folder does not exist".into() } else { why_unreadable(error) }
}

/// `FILE:LINE: cause`, with the line under it.
pub fn quoting(file: &str, number: usize, cause: &str, line: &str) -> String {
    format!("{file}:{number}: {}\n    {}", shortened(cause, 400), shortened(line.trim(), 110))
}

/// At most `limit` characters, with control characters blanked so that a file cannot steer the terminal.
pub fn shortened(text: &str, limit: usize) -> String {
    let shown = text.chars().take(limit).map(|letter| if letter.is_control() { ' ' } else { letter });
    shown.chain(text.chars().nth(limit).map(|_| '…')).collect()
}
