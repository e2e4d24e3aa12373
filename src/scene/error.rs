//! What is wrong with a scene or a path, and where.

use std::{fmt, io};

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
    /// In bytes.
    pub offset: usize,
    pub cause: String,
}

/// Something wrong with a key.
pub struct Fault {
    /// The keys and indices that lead from the top of the file to the mistake.
    pub trail: Vec<String>,
    pub cause: String,
    /// Whether it may only follow from another mistake.
    pub is_doubtful: bool,
}

/// Collects mistakes, and knows which key is being looked at.
#[derive(Default)]
pub struct Faults {
    trail: Vec<String>,
    pub found: Vec<Fault>,
}

impl Faults {
    pub fn under(&mut self, key: impl ToString, look: impl FnOnce(&mut Self)) {
        if self.found.len() < MAX_FAULTS {
            self.trail.push(key.to_string());
            look(self);
            self.trail.pop();
        }
    }

    pub fn report(&mut self, cause: impl Into<String>) {
        self.found.push(Fault { trail: self.trail.clone(), cause: cause.into(), is_doubtful: false });
    }

    pub fn report_at(&mut self, key: impl ToString, cause: impl Into<String>) {
        self.under(key, |faults| faults.report(cause));
    }

    pub fn report_failure(&mut self, key: &str, outcome: Result<(), PathError>) {
        if let Err(PathError(cause)) = outcome {
            self.report_at(key, cause);
        }
    }

    /// Reports that the present key "must be …, not …".
    pub fn expected(&mut self, wanted: &str, found: &impl fmt::Display) {
        let key = self.trail.iter().rfind(|key| key.parse::<usize>().is_err()).map_or("the value", String::as_str);
        self.report(format!("`{key}` must be {wanted}, not {}", shortened(&found.to_string(), 60)));
    }

    pub fn into_result(self) -> Result<(), PathError> {
        self.found.into_iter().next().map_or(Ok(()), |fault| Err(PathError(fault.cause)))
    }
}

/// "unknown key `positon`; did you mean `position`?"
pub fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word = shortened(word, 60);
    format!("unknown {what} `{word}`{}", suggestion(&word, known))
}

/// "; did you mean `position`?", or nothing if no word is known.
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

/// Why a file cannot be read, in words and without the system's number.
pub fn why_unreadable(error: &io::Error) -> String {
    if error.kind() == io::ErrorKind::NotFound {
        return "there is no such file".into();
    }
    let text = error.to_string();
    let mut letters = text.split(" (os error").next().unwrap_or_default().chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// Likewise for writing, where only the folder can be missing.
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
