//! The list of tools. `gizmos/builder.rs` gives each its handles, and `panels/viewport.rs` handles its clicks.

use crate::editor::widgets::icons::Icon;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Grab,
    Move,
    Rotate,
    Resize,
    Join,
}

impl Tool {
    pub const ALL: [Self; 5] = [Self::Grab, Self::Move, Self::Rotate, Self::Resize, Self::Join];

    /// The tool's icon, its name, and the explanation in its tooltip.
    pub fn description(self) -> (Icon, &'static str, &'static str) {
        match self {
            Self::Grab => (
                Icon::Grab,
                "Grab",
                "Click to select. Drag a body to pull or throw it, or a joint's handles to set its limits.",
            ),
            Self::Move => (Icon::Move, "Move", "Move the selection, or a joint's or rope's anchors."),
            Self::Rotate => (Icon::Rotate, "Rotate", "Turn the selection, or a joint's axes."),
            Self::Resize => (Icon::Resize, "Resize", "Stretch bodies and triggers along their own axes."),
            Self::Join => (
                Icon::Join,
                "Join",
                "Click two points to put a joint or a rope between them, or click joints to couple them.",
            ),
        }
    }
}
