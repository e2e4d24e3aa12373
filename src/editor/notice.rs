//! A message that is shown over the scene for a moment.

use egui::Color32;

use super::widgets::theme;

#[derive(Clone, PartialEq)]
pub struct Notice {
    pub text: String,
    pub color: Color32,
}

impl Notice {
    pub fn info(text: impl Into<String>) -> Self {
        Self { text: text.into(), color: theme::GO }
    }

    /// A notice that something was refused, or has failed.
    pub fn error(text: impl Into<String>) -> Self {
        Self { text: text.into(), color: theme::ERROR }
    }
}
