//! Everything that the app itself can be told to do, with the words and keys for it.

use winit::keyboard::KeyCode;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Open,
    OpenByPath,
    Quit,
    Pause,
    Step,
    Reset,
    SwitchCamera,
    ShowKeys,
    ShowConsole,
}

impl Command {
    /// `with_modifier` is Control, or Command on a Mac.
    pub fn for_key(code: KeyCode, with_modifier: bool) -> Option<Self> {
        Some(match (code, with_modifier) {
            (KeyCode::KeyO, true) => Self::Open,
            (KeyCode::KeyL, true) => Self::OpenByPath,
            (KeyCode::KeyQ, true) => Self::Quit,
            (KeyCode::KeyP, false) => Self::Pause,
            (KeyCode::Period, false) => Self::Step,
            (KeyCode::Backspace, false) => Self::Reset,
            (KeyCode::KeyC, false) => Self::SwitchCamera,
            (KeyCode::F1, false) => Self::ShowKeys,
            (KeyCode::F2, false) => Self::ShowConsole,
            _ => return None,
        })
    }

    /// Its label, its key and what it does.
    pub fn words(self) -> (&'static str, &'static str, &'static str) {
        let (open, by_path, quit) =
            if cfg!(target_os = "macos") { ("Cmd+O", "Cmd+L", "Cmd+Q") } else { ("Ctrl+O", "Ctrl+L", "Ctrl+Q") };
        match self {
            Self::Open => ("Open…", open, "Choose a scene file"),
            Self::OpenByPath => ("Open by path…", by_path, "Type the path of a scene file"),
            Self::Quit => ("Quit", quit, "Close Derrick"),
            Self::Pause => ("Pause", "P", "Pause or resume the simulation"),
            Self::Step => ("Step", ".", "Pause, and advance by one step"),
            Self::Reset => ("Reset", "Backspace", "Start the scene again"),
            Self::SwitchCamera => ("Camera", "C", "Switch between the chase and orbit cameras"),
            Self::ShowKeys => ("Keys", "F1", "Show or hide the list of keys"),
            Self::ShowConsole => ("Console", "F2", "Show or hide events, logs and script errors"),
        }
    }
}
