//! One key of the inspected subject, as its row sees it.

use egui::{TextStyle, Ui};

use crate::editor::widgets::theme;
use crate::scene::{Entry, Value};

/// A longer list shows only this many entries.
pub const MAX_LISTED: usize = 200;

#[derive(Clone, Copy)]
pub struct Property<'a> {
    /// The path from the subject to this key, such as `shapes.0.size`.
    pub keys: &'a str,
    /// The key's declaration. An entry of a list has that of the list.
    pub entry: &'a Entry,
    pub value: &'a Value,
    /// The table or list that holds the value.
    pub parent: &'a Value,
}

impl Property<'_> {
    pub fn last_key(&self) -> &str {
        self.keys.rsplit('.').next().unwrap_or_default()
    }

    pub fn parent_keys(&self) -> &str {
        self.keys.rsplit_once('.').map_or("", |(parent, _)| parent)
    }

    /// Whether it is a key of a shape.
    pub fn is_in_shape(&self) -> bool {
        *self.parent.entry("solid") != Value::Absent
    }
}

/// The path of `key` within the table or list at `keys`.
pub fn child_path(keys: &str, key: impl std::fmt::Display) -> String {
    if keys.is_empty() { key.to_string() } else { format!("{keys}.{key}") }
}

/// The width of one line of text, in points.
pub fn text_width(ui: &Ui, text: String, style: TextStyle) -> f32 {
    ui.painter().layout_no_wrap(text, style.resolve(ui.style()), theme::TEXT).size().x.ceil()
}
