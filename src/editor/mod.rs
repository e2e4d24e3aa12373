//! Editing a scene while it runs.
//!
//! The panels read an [`EditorView`] and return [`Command`]s. [`Editor::apply`]
//! carries those out on the document, the selection and the tools, and passes each change on to the simulation.
//!
//! | Folder | Holds |
//! |---|---|
//! | `document` | the scene with its undo history, its file and its recovery copy |
//! | `edits` | changes to a scene, as plain functions |
//! | `tools` | the tool in use, and picking |
//! | `gizmos` | the handles on the active object, and dragging them |
//! | `panels` | the outliner, the inspector, the toolbar and the viewport |
//! | `widgets` | the theme, input fields, icons and meters |

mod command;
mod document;
mod edits;
mod gizmos;
mod notice;
mod panels;
mod placement;
mod projection;
mod quantity;
mod selection;
mod state;
mod tools;
mod view;
mod widgets;

pub use command::{Action, Command};
pub use document::recovery::{Recovered, Recovery};
pub use document::{DiskChange, Document};

pub use gizmos::paint::{draw_box, draw_dot, draw_line, draw_mass_mark};
pub use notice::Notice;
pub use panels::inspector::Inspector;
pub use panels::joint_sliders;
pub use panels::outliner::Outliner;
pub use placement::{object_frame, world_bounds};
pub use projection::Projection;
pub use quantity::Quantity;
pub use state::Editor;
pub use tools::tool::Tool;
pub use view::EditorView;
pub use widgets::fields::{format_number, number as number_field};
pub use widgets::icons::{Icon, icon_button};
pub use widgets::{meters, theme};
