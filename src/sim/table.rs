//! The lines of a CSV table of paths against time.

use crate::scene::Value;

pub fn csv_header(paths: &[String]) -> String {
    paths.iter().fold("time".into(), |line, path| line + "," + &text_cell(path))
}

/// An absent value's cell is empty.
pub fn csv_row(time: f64, values: impl IntoIterator<Item = Value>) -> String {
    let cell = |value: Value| match value {
        Value::Absent => String::new(),
        Value::Text(text) => text_cell(&text),
        plain @ (Value::Number(_) | Value::Bool(_)) => plain.to_string(),
        other => text_cell(&other.to_string()),
    };
    values.into_iter().fold(time.to_string(), |line, value| line + "," + &cell(value))
}

/// Quoted as RFC 4180 asks, and with an apostrophe before anything that a spreadsheet would run as a formula.
fn text_cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    let text = if is_formula { format!("'{text}") } else { text.to_owned() };
    if text.contains([',', ';', '"', '\n', '\r', '\t']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}
