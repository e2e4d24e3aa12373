//! A line that is shown over the scene for a moment.

use egui::Color32;

use super::theme;

#[derive(Clone, PartialEq)]
pub struct Notice {
    pub text: String,
    pub color: Color32,
}

impl Notice {
    pub fn news(text: impl Into<String>) -> Self {
        Self { text: text.into(), color: theme::GO }
    }

    /// Something was refused, or has failed.
    pub fn trouble(text: impl Into<String>) -> Self {
        Self { text: text.into(), color: theme::ERROR }
    }
}
