//! The lines of a CSV table.

use crate::scene::Value;

/// Excel reads a table as UTF-8 only if it starts with this. A table of plain ASCII is written without it, because
/// many other readers would take it for a part of the first column's name.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The names of the columns that [`row`] fills.
pub fn time_and<'a>(paths: impl IntoIterator<Item = &'a String>) -> impl Iterator<Item = String> {
    ["time".into()].into_iter().chain(paths.into_iter().cloned())
}

/// The line for `time` (s), with its line end.
pub fn row(time: f64, values: impl IntoIterator<Item = Value>) -> String {
    line([Value::Text(time.to_string())].into_iter().chain(values))
}

/// A line with its line end. An absent value's cell is empty.
pub fn line(values: impl IntoIterator<Item = Value>) -> String {
    let cell = |value: Value| match value {
        Value::Absent => String::new(),
        Value::Text(text) => text_cell(&text),
        plain @ (Value::Number(_) | Value::Bool(_)) => plain.to_string(),
        other => text_cell(&other.to_string()),
    };
    Vec::from_iter(values.into_iter().map(cell)).join(",") + "\n"
}

/// A whole table, with a byte order mark if it needs one.
pub fn table(lines: impl Iterator<Item = String>) -> String {
    let text: String = lines.collect();
    if text.is_ascii() { text } else { format!("{BYTE_ORDER_MARK}{text}") }
}

/// Quoted as RFC 4180 asks, and with an apostrophe before anything that a spreadsheet would run as a formula.
fn text_cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    let text = if is_formula { format!("'{text}") } else { text.to_owned() };
    if text.contains([',', ';', '"', '\n', '\r', '\t']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}
