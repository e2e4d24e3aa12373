//! What the panels may read, and what they can ask for.

use std::path::PathBuf;

use crate::app::files::{Answer, Files};
use crate::app::input::{Binding, Command};
use crate::app::session::{Playback, RunChange, Session, Sweep};
use crate::app::settings::Preferences;
use crate::app::view::{Camera, Overlay, Overlays};
use crate::editor::{self, EditorView};
use crate::exchange::ModelChoice;
use crate::render::Quality;
use crate::scene::Impacts;
use crate::sim::Sim;

/// A read-only view of the app, for the length of one frame.
#[derive(Clone, Copy)]
pub struct AppView<'a> {
    pub session: &'a Session,
    pub files: &'a Files,
    pub camera: &'a Camera,
    pub overlays: Overlays,
    pub preferences: &'a Preferences,
    /// Whether there is a device to play sound on.
    pub has_speaker: bool,
}

impl<'a> AppView<'a> {
    pub fn sim(self) -> &'a Sim {
        self.session.sim()
    }

    pub fn playback(self) -> &'a Playback {
        self.session.playback()
    }

    pub fn editor(self) -> EditorView<'a> {
        self.session.editor().view(self.sim())
    }
}

/// Something that a panel wants done. The sandbox carries requests out in order, once the panel has been drawn.
pub enum Request {
    /// Anything that also has a key or a menu item.
    Run(Command),
    Edit(editor::Command),
    OpenFile(PathBuf),
    OpenBuiltIn(&'static str),
    SetImpacts(Impacts),
    /// Goes to this time (s) on the timeline.
    Seek(f64),
    /// Sets the ratio of simulated time to real time.
    SetSpeed(f64),
    /// Selects an object and opens the inspector. With `toggles`, it is added to the selection or taken out of it.
    Inspect {
        name: String,
        toggles: bool,
    },
    /// Keeps the present run for comparing.
    PinRun,
    ChangeRun(usize, RunChange),
    Sweep(Sweep),
    ClearLog,
    ToggleOverlay(Overlay),
    SetQuality(Option<Quality>),
    /// From 1 to 100.
    SetVolume(f32),
    /// Sets the gamepad's inputs for the controls of this label. `None` gives them the scene's again.
    Bind(String, Option<Binding>),
    /// Sets the timeline's memory, in bytes.
    SetRewindBudget(usize),
    /// Changes the text of the path that is being asked for.
    TypePath(String),
    /// Changes how the model that is being asked about is to be added.
    ReviseModel(ModelChoice),
    Answer(Answer),
}
