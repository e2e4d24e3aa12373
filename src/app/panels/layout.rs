//! Which panels are open, and how large they are.

use crate::app::input::DockTab;
use crate::app::settings::{Entry, Setting};

/// Sizes are in points.
#[derive(Clone, Copy)]
pub struct Layout {
    /// Whether the outliner and the inspector are shown.
    pub shows_editor: bool,
    /// Whether the list of the scene's keys is shown.
    pub shows_keys: bool,
    pub shows_console: bool,
    pub shows_shortcuts: bool,
    pub shows_devices: bool,
    /// What the dock under the viewport shows, if it is open.
    pub dock: Option<DockTab>,
    pub outliner_width: f32,
    pub inspector_width: f32,
    pub dock_height: f32,
    pub console_height: f32,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            shows_editor: true,
            shows_keys: true,
            shows_console: false,
            shows_shortcuts: false,
            shows_devices: false,
            dock: None,
            outliner_width: 176.0,
            inspector_width: 356.0,
            dock_height: 240.0,
            console_height: 170.0,
        }
    }
}

impl Layout {
    pub fn settings(&mut self) -> [Entry<'_>; 7] {
        [
            ("outliner_width", Setting::Points(&mut self.outliner_width)),
            ("inspector_width", Setting::Points(&mut self.inspector_width)),
            ("dock_height", Setting::Points(&mut self.dock_height)),
            ("console_height", Setting::Points(&mut self.console_height)),
            ("panels", Setting::Flag(&mut self.shows_editor)),
            ("keys", Setting::Flag(&mut self.shows_keys)),
            ("console", Setting::Flag(&mut self.shows_console)),
        ]
    }
}
