//! The events that reports, the console and the timeline show.

use std::fmt;

/// Something that has happened in a running scene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The time at the end of the step in which it happened, in s.
    pub time: f64,
    /// What it was.
    pub kind: EventKind,
}

/// Every field but `text` is the name of an object.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum EventKind {
    /// A body has entered a trigger.
    Enter { trigger: String, body: String },
    /// A body has left a trigger.
    Exit { trigger: String, body: String },
    /// A joint or a rope has broken.
    Break { name: String },
    /// A body has gone back to its start.
    Respawn { body: String },
    /// A latch has taken hold of a body.
    Latch { body: String },
    /// A latch has let a body go.
    Release { body: String },
    /// A script has logged a line, or something could not do its work.
    Log { text: String },
    /// The physics cannot be right here, and `text` says why. Reports give it as a line of the log.
    Inaccuracy { text: String },
    /// A script has failed, and is stopped.
    ScriptError { name: String, text: String },
}

impl EventKind {
    /// Its kind in reports, and its details with their keys.
    pub(crate) fn parts(&self) -> (&'static str, Vec<(&'static str, &str)>) {
        match self {
            Self::Enter { trigger, body } => ("enter", vec![("trigger", trigger), ("body", body)]),
            Self::Exit { trigger, body } => ("exit", vec![("trigger", trigger), ("body", body)]),
            Self::Break { name } => ("break", vec![("name", name)]),
            Self::Respawn { body } => ("respawn", vec![("body", body)]),
            Self::Latch { body } => ("latch", vec![("body", body)]),
            Self::Release { body } => ("release", vec![("body", body)]),
            Self::Log { text } | Self::Inaccuracy { text } => ("log", vec![("text", text)]),
            Self::ScriptError { name, text } => ("script_error", vec![("name", name), ("text", text)]),
        }
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Enter { trigger, body } => write!(formatter, "{body} entered {trigger}"),
            Self::Exit { trigger, body } => write!(formatter, "{body} left {trigger}"),
            Self::Break { name } => write!(formatter, "{name} broke"),
            Self::Respawn { body } => write!(formatter, "{body} started again"),
            Self::Latch { body } => write!(formatter, "Latched {body}"),
            Self::Release { body } => write!(formatter, "Released {body}"),
            Self::Log { text } | Self::Inaccuracy { text } => formatter.write_str(text),
            Self::ScriptError { name, text } => write!(formatter, "{text} (the script `{name}` has stopped)"),
        }
    }
}
