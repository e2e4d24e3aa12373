//! The commands that have a shortcut or a menu item.

use crate::editor::{Action, Icon, Tool};

/// Apple's keyboards differ: shortcuts use Cmd, and the key labelled "delete" is Backspace.
pub const IS_APPLE: bool = cfg!(target_os = "macos");
/// The name of the key that shortcuts use.
pub const MODIFIER: &str = if IS_APPLE { "Cmd" } else { "Ctrl" };

/// A panel that the dock under the viewport can show. Its menu item, button and shortcut follow from this list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DockTab {
    Plots,
    Loads,
    Joints,
}

impl DockTab {
    pub const ALL: [Self; 3] = [Self::Plots, Self::Loads, Self::Joints];

    pub fn icon(self) -> Icon {
        match self {
            Self::Plots => Icon::Plot,
            Self::Loads => Icon::Loads,
            Self::Joints => Icon::Sliders,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    New,
    Open,
    OpenByPath,
    Save,
    SaveAs,
    SaveByPath,
    AddModel,
    Import,
    ExportPrefab,
    ExportGltf,
    ExportAnimation,
    ExportFilm,
    Screenshot,
    KeepView,
    Mute,
    ShowDevices,
    MakeMachine,
    Quit,
    Edit(Action),
    Use(Tool),
    Pause,
    Step,
    StepBack,
    Slower,
    Faster,
    RecordCues,
    Export,
    ShowDock(DockTab),
    Reset,
    SwitchCamera,
    NextMachine,
    /// From the side of the world axis with this index.
    LookAlong(usize),
    Frame,
    ShowShortcuts,
    ShowConsole,
    ShowPanels,
    ShowKeys,
}

impl Command {
    /// In the order of the list of shortcuts.
    #[rustfmt::skip]
    pub fn all() -> impl Iterator<Item = Self> {
        [
            Self::New, Self::Open, Self::OpenByPath, Self::Save, Self::SaveAs, Self::SaveByPath, Self::Quit,
            Self::AddModel, Self::Import,
            Self::Edit(Action::Undo), Self::Edit(Action::Redo), Self::Edit(Action::Copy), Self::Edit(Action::Paste),
            Self::Edit(Action::Duplicate), Self::Edit(Action::Delete), Self::Edit(Action::SelectAll),
            Self::Edit(Action::SelectMachine), Self::Edit(Action::KeepPose), Self::Edit(Action::Cancel),
            Self::MakeMachine, Self::Edit(Action::Unpack), Self::Edit(Action::Mirror), Self::Edit(Action::Array),
            Self::Edit(Action::Merge), Self::Edit(Action::Measure),
        ].into_iter()
        .chain(Tool::ALL.map(Self::Use))
        .chain([
            Self::Pause, Self::Step, Self::StepBack, Self::Slower, Self::Faster, Self::RecordCues, Self::Export,
            Self::Reset, Self::SwitchCamera, Self::NextMachine, Self::Frame,
            Self::LookAlong(0), Self::LookAlong(1), Self::LookAlong(2),
            Self::KeepView, Self::Screenshot, Self::Mute, Self::ShowDevices,
            Self::ShowShortcuts, Self::ShowConsole, Self::ShowPanels, Self::ShowKeys,
        ])
        .chain(DockTab::ALL.map(Self::ShowDock))
    }

    /// The command with this shortcut, which is written as in [`Self::description`].
    pub fn for_keys(keys: &str) -> Option<Self> {
        Self::all().find(|command| command.description().1 == keys)
    }

    /// The command's label, its shortcut and what it does. In the shortcut, `^` is the modifier and `+` is Shift.
    pub fn description(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::New => ("New", "^N", "Start from bare ground"),
            Self::Open => ("Open…", "^O", "Choose a scene, a robot, a prefab or a glTF"),
            Self::OpenByPath => ("Open by path…", "^L", "Type the path of a scene file"),
            Self::Save => ("Save", "^S", "Write the scene to its file"),
            Self::SaveAs => ("Save as…", "^+S", "Choose a file to write the scene to"),
            Self::SaveByPath => ("Save by path…", "^+L", "Type the path of a file to write the scene to"),
            Self::AddModel => ("Add a model…", "^I", "Choose a glTF, OBJ, STL or DAE file, or a PNG height map"),
            Self::Import => ("Import…", "^+I", "Add a URDF robot, a Unity prefab or a glTF with physics to this scene"),
            Self::ExportPrefab => ("Unity prefab…", "", "Write the scene's bodies and joints as they start"),
            Self::ExportGltf => ("glTF with physics…", "", "Write the scene's bodies and joints as they start"),
            Self::ExportAnimation => ("glTF animation…", "", "Write the timeline's motion, for Blender or a game"),
            Self::ExportFilm => {
                ("GIF…", "", "Film the timeline with this camera, from the moment that it is rewound to")
            }
            Self::Screenshot => ("Screenshot", "F12", "Save a picture of the scene in your pictures folder"),
            Self::KeepView => ("Keep this view", "^+K", "Make the scene open with the camera as it is now"),
            Self::Mute => ("Mute", "F8", "Switch the sound off or on"),
            Self::ShowDevices => ("Sound and gamepad…", "F9", "Set the volume, and what the gamepad's inputs do"),
            Self::Quit => ("Quit", "^Q", "Close Derrick"),
            Self::MakeMachine => ("Make a machine…", "^M", "Save the selection as a file, and put it in the Add menu"),
            Self::Edit(action) => action.description(),
            Self::Use(tool) => {
                (tool.description().1, ["^1", "^2", "^3", "^4", "^5"][tool as usize], tool.description().2)
            }
            Self::Pause => ("Pause", "P", "Pause or resume the simulation"),
            Self::Step => ("Step", "Period", "Pause, and advance by one step"),
            Self::StepBack => ("Step back", "Comma", "Pause, and go back by one step"),
            Self::Slower => ("Slower", "Minus", "Let time pass more slowly"),
            Self::Faster => ("Faster", "Equal", "Let time pass faster"),
            Self::RecordCues => {
                ("Keep the drive as cues", "^R", "Add cues that work the controls as the keys have since the start")
            }
            Self::Export => ("Export the plots…", "^+E", "Write the plotted numbers to a CSV file"),
            Self::ShowDock(DockTab::Plots) => ("Plots", "F5", "Show or hide the plots"),
            Self::ShowDock(DockTab::Loads) => ("Loads", "F6", "Show or hide the table of joints and ropes by load"),
            Self::ShowDock(DockTab::Joints) => ("Joints", "F7", "Show or hide a slider for each joint"),
            Self::Reset => ("Reset", "Backspace", "Start the scene again"),
            Self::SwitchCamera => ("Camera", "C", "Go on to the next camera: chase, those on the machine, and free"),
            Self::NextMachine => {
                ("Next machine", "Tab", "Give the keys, the display and the camera to another machine")
            }
            Self::LookAlong(axis) => (
                ["Side view", "Top view", "Front view"][axis],
                ["^7", "^8", "^9"][axis],
                "Look along this axis with no perspective; again for the opposite side. Turning the view ends it",
            ),
            Self::Frame => ("Frame the selection", "^F", "Look at the selection from close by"),
            Self::ShowShortcuts => ("Shortcuts", "F1", "List the keys"),
            Self::ShowConsole => ("Console", "F2", "Show or hide events, logs and script errors"),
            Self::ShowPanels => ("Panels", "F3", "Show or hide the outliner and the inspector"),
            Self::ShowKeys => ("Scene's keys", "F4", "Show or hide the keys that work this scene"),
        }
    }

    /// The shortcut as menus show it.
    pub fn shortcut(self) -> String {
        match self.description().1 {
            "Backspace" if IS_APPLE => "Shift+Delete".into(),
            "Period" => ".".into(),
            "Comma" => ",".into(),
            "Minus" => "-".into(),
            "Equal" => "=".into(),
            keys => keys.replace('+', "Shift+").replace('^', &format!("{MODIFIER}+")),
        }
    }

    /// Whether holding the shortcut repeats the command.
    pub fn repeats(self) -> bool {
        matches!(self, Self::Step | Self::StepBack | Self::Edit(Action::Undo | Action::Redo))
    }
}
