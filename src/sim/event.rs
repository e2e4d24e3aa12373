use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The end of the step in which it happened.
    pub time: f64,
    pub happening: Happening,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Happening {
    Break { name: String },
    Respawn { body: String },
    Latch { body: String },
    Release { body: String },
    Log { text: String },
}

impl Happening {
    /// Its kind in reports, and its one detail with that detail's key.
    pub fn parts(&self) -> (&'static str, &'static str, &str) {
        match self {
            Self::Break { name } => ("break", "name", name),
            Self::Respawn { body } => ("respawn", "body", body),
            Self::Latch { body } => ("latch", "body", body),
            Self::Release { body } => ("release", "body", body),
            Self::Log { text } => ("log", "text", text),
        }
    }
}

impl fmt::Display for Happening {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Break { name } => write!(formatter, "{name} broke"),
            Self::Respawn { body } => write!(formatter, "{body} started again"),
            Self::Latch { body } => write!(formatter, "Latched {body}"),
            Self::Release { body } => write!(formatter, "Released {body}"),
            Self::Log { text } => formatter.write_str(text),
        }
    }
}
