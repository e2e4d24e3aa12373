//! The open document, and the simulation of it that is being played.

mod clock;
mod curves;
mod event_log;
mod playback;
mod profiler;
mod runs;
mod seek;
mod stepper;
mod timeline;
mod traces;
mod trails;

use std::time::{Duration, Instant};

use crate::editor::{Document, Editor, Notice};
use crate::geometry::Aabb;
use crate::sim::{Event, EventKind, Sim};
pub use curves::Curves;
pub use event_log::{EventLog, LineKind};
pub use playback::{Playback, SPEEDS};
pub use profiler::Profiler;
pub use runs::{MAX_RUNS, Origin, Run, RunChange, Runs, Sweep};
pub use timeline::Timeline;
pub use trails::moving_bodies;

/// How long a notice is shown, in real time.
const NOTICE_TIME: Duration = Duration::from_secs(3);

/// Keeps the editor's document and the simulation in step: every edit passes through [`Self::edit`], and so reaches
/// the timeline.
pub struct Session {
    editor: Editor,
    playback: Playback,
    /// The latest notice, and when it was posted.
    notice: Option<(Notice, Instant)>,
    /// How many documents were open before this one.
    generation: u64,
}

impl Session {
    pub fn new(document: Document) -> Self {
        let playback = Playback::new(document.scene());
        let mut session = Self { playback, editor: Editor::new(document), notice: None, generation: 0 };
        session.announce_warnings();
        session
    }

    pub fn editor(&self) -> &Editor {
        &self.editor
    }

    pub fn document(&self) -> &Document {
        self.editor.document()
    }

    pub fn playback(&self) -> &Playback {
        &self.playback
    }

    pub fn sim(&self) -> &Sim {
        self.playback.sim()
    }

    pub fn into_sim(self) -> Sim {
        self.playback.into_sim()
    }

    /// The bounds of the selected objects, where they are now.
    pub fn selection_bounds(&self) -> Option<Aabb> {
        self.editor.selection_bounds(self.sim())
    }

    /// Changes whenever another document is opened.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The tools' settings, each with the key that it is remembered under.
    pub fn tool_settings(&mut self) -> impl Iterator<Item = (&'static str, &mut bool)> {
        self.editor.tool_settings().into_iter()
    }

    /// Replaces the document without asking, and starts to play the new one.
    pub fn open(&mut self, document: Document) {
        self.editor.open(document);
        self.restart();
        self.playback.keyboard_mut().choose_machine(None);
        self.playback.forget_other_runs();
        self.playback.set_paused(false);
        self.generation += 1;
        self.announce_warnings();
    }

    /// The scene's warnings are in the log, but the console may be closed.
    fn announce_warnings(&mut self) {
        if let Some(warning) = self.document().scene().warnings().first() {
            self.notify(Notice::error(warning.replace('`', "")));
        }
    }

    /// Starts the document's scene again from time zero.
    pub fn restart(&mut self) {
        self.editor.end_interaction();
        self.playback.restart(self.editor.scene());
        self.notice = None;
    }

    /// Lets the editor work on the document and the simulation. An edit or a grab in the past starts a new run there.
    pub fn edit<T>(&mut self, work: impl FnOnce(&mut Editor, &mut Sim) -> T) -> T {
        let outcome = self.playback.change_sim(|sim| work(&mut self.editor, sim));
        self.playback.record_changes(&self.editor);
        if let Some(notice) = self.editor.take_notice() {
            // Messages quote keys and names in backticks, which suits a terminal only.
            self.notify(Notice { text: notice.text.replace('`', ""), ..notice });
        }
        outcome
    }

    /// Runs `work` on the playback, and turns the events of any steps that it takes into notices.
    pub fn play<T>(&mut self, work: impl FnOnce(&mut Playback, &Editor) -> T) -> T {
        let outcome = work(&mut self.playback, &self.editor);
        if self.playback.take_has_jumped() {
            self.editor.end_interaction();
        }
        self.playback.take_notice().into_iter().for_each(|notice| self.notify(notice));
        outcome
    }

    pub fn notify(&mut self, notice: Notice) {
        self.notice = Some((notice, Instant::now()));
    }

    /// The latest notice, while it is fresh.
    pub fn notice(&self) -> Option<&Notice> {
        self.notice.as_ref().filter(|(_, posted)| posted.elapsed() < NOTICE_TIME).map(|(notice, _)| notice)
    }

    /// Starts each script whose file has changed afresh, in the world as it stands. Returns whether there were any.
    pub fn reload_scripts(&mut self) -> bool {
        let files = self.edit(Editor::reload_scripts);
        for file in &files {
            let kind = EventKind::Log { text: format!("Reloaded {file}") };
            self.playback.report(&Event { time: self.sim().time(), kind });
        }
        !files.is_empty()
    }

    /// Adds cues to the scene that work its controls as the keys have, up to now.
    pub fn record_cues(&mut self) {
        let time = self.sim().time();
        let (cues, is_exact) = self.playback.timeline().unkept_cues(time);
        let count = cues.len();
        if count == 0 {
            self.notify(Notice::error("No key of this scene has been pressed since the start"));
        } else if self.edit(|editor, sim| editor.add_cues(cues, sim)) {
            self.playback.mark_cues_kept();
            let outcome = if is_exact {
                "Reset to watch them, and save to keep them."
            } else {
                "Edits and mouse pulls are not in them, so a replay will differ."
            };
            self.notify(Notice::info(format!("Added {count} cues for {time:.2} s of driving. {outcome}")));
        }
    }
}
