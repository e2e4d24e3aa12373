//! What passes between the scene and a script.

use crate::scene::Value;
use crate::sim::systems::triggers::Crossing;

/// A call from the scene into a script.
#[derive(Clone)]
pub enum Call {
    /// Runs the script's text, and then `on_begin_play`.
    Begin,
    /// Runs `on_step`, with the length of the step in s.
    Step(f64),
    Trigger(Box<Crossing>),
}

/// The scene's answer to one request from a script.
pub type Reply = Result<Value, String>;

/// The memory that a value takes, in bytes.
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
