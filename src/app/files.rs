//! Opening, saving and watching the scene's file, and asking first whenever work could be lost.

use std::path::{Path, PathBuf};
use std::sync::Weak;
use std::time::{Duration, Instant};

use winit::window::Window;

use super::dialog::{Answer, Dialog, Purpose};
use super::sandbox::Sandbox;
use crate::editor::{DiskChange, Document, Notice, Recovered, Storage, write_atomically};
use crate::output::refuse_inputs;
use crate::scene::{Scene, why_unwritable};

/// Between looks at the disk, and between copies of unsaved work.
pub const WATCH_INTERVAL: Duration = Duration::from_millis(500);

/// What replaces the open document.
pub enum Departure {
    To(Box<Document>),
    Quit,
}

/// A question that holds up everything else.
pub enum Question {
    Path { purpose: Purpose, text: String, problem: Option<String> },
    Unsaved(Departure),
    Overwrite(Purpose, PathBuf),
    ChangedOnDisk(Box<Scene>),
    Recover(Box<Recovered>),
    Problem { title: &'static str, text: String },
    Shortcuts,
}

pub struct Files {
    pub storage: Storage,
    pub question: Option<Question>,
    pub dialog: Option<Dialog>,
    /// The window that dialogs belong to.
    pub parent: Weak<Window>,
    /// What the save under way is a step toward.
    pub after_save: Option<Departure>,
    watched_at: Instant,
    /// The document's revision at the last copy.
    backed_up: u64,
    /// The settings as they were last read or written.
    pub kept_settings: serde_json::Value,
}

impl Files {
    pub fn new(storage: Storage) -> Self {
        let question = storage.recovery.find_recovered().map(|found| Question::Recover(Box::new(found)));
        Self {
            storage,
            question,
            dialog: None,
            parent: Weak::new(),
            after_save: None,
            watched_at: Instant::now(),
            backed_up: 0,
            kept_settings: Default::default(),
        }
    }
}

impl Sandbox {
    /// The open file, or else a name for it beside the last one used.
    fn suggested_path(&self, purpose: Purpose) -> PathBuf {
        let (document, last) = (&self.editor.document, self.files.storage.recent.first());
        let folder = last
            .and_then(|path| path.parent())
            .map_or_else(|| std::env::current_dir().unwrap_or_default(), Path::to_owned);
        let path = document.path().map_or_else(|| folder.join(format!("{}.toml", document.name)), Path::to_owned);
        if purpose == Purpose::Export { path.with_extension("csv") } else { path }
    }

    pub fn browse(&mut self, purpose: Purpose) {
        if self.files.dialog.is_none() {
            let parent = self.files.parent.upgrade();
            self.files.dialog = Some(Dialog::show(purpose, &self.suggested_path(purpose), parent.as_deref()));
        } else {
            self.files.after_save = None;
            self.editor.notice = Some(Notice::trouble("A file dialog is already open. Finish or cancel that first."));
        }
    }

    pub fn ask_for_path(&mut self, purpose: Purpose) {
        let text =
            if purpose != Purpose::Open { self.suggested_path(purpose).display().to_string() } else { String::new() };
        self.files.question = Some(Question::Path { purpose, text, problem: None });
    }

    /// `may_replace` says that the user has agreed to replace this very file.
    pub fn use_path(&mut self, purpose: Purpose, path: &Path, may_replace: bool) {
        match purpose {
            Purpose::Open => self.open(path),
            Purpose::Save => self.save_as(path, may_replace),
            Purpose::Export if let Err(problem) = refuse_inputs(path, self.editor.scene()) => {
                self.refuse_path(purpose, path, problem)
            }
            Purpose::Export if path.is_file() && !may_replace => {
                self.files.question = Some(Question::Overwrite(purpose, path.to_owned()))
            }
            Purpose::Export => self.export(path),
        }
    }

    fn export(&mut self, path: &Path) {
        self.timeline.traces.read_past(&self.timeline.history, Duration::MAX);
        match write_atomically(path, &self.timeline.traces.to_csv()) {
            Ok(()) => self.editor.notice = Some(Notice::news(format!("Wrote {}", path.display()))),
            Err(error) => self.refuse_path(
                Purpose::Export,
                path,
                format!("{} cannot be written: {}", path.display(), why_unwritable(&error)),
            ),
        }
    }

    /// A scene that is refused leaves the present one as it is, and the reasons are shown.
    pub fn open(&mut self, path: &Path) {
        match Document::open(path) {
            Ok(document) => self.depart(Departure::To(Box::new(document))),
            Err(error) => self.refuse_path(Purpose::Open, path, error.to_string()),
        }
    }

    fn refuse_path(&mut self, purpose: Purpose, path: &Path, problem: String) {
        self.files.question =
            Some(Question::Path { purpose, text: path.display().to_string(), problem: Some(problem) });
    }

    pub fn depart(&mut self, departure: Departure) {
        if self.editor.document.is_changed() {
            self.files.question = Some(Question::Unsaved(departure));
        } else {
            self.depart_anyway(departure);
        }
    }

    pub fn depart_anyway(&mut self, departure: Departure) {
        self.files.storage.recovery.remove_backup();
        match departure {
            Departure::Quit => self.wants_to_quit = true,
            Departure::To(document) => self.adopt(*document),
        }
        self.files.dialog.iter_mut().for_each(|dialog| dialog.is_outdated = true);
        (self.files.after_save, self.files.backed_up) = (None, u64::MAX);
    }

    pub fn save(&mut self) {
        self.look_at_disk();
        match self.editor.document.path().map(Path::to_owned) {
            _ if self.files.question.is_some() => self.files.after_save = None,
            Some(path) => self.save_as(&path, false),
            None => self.browse(Purpose::Save),
        }
    }

    /// A name with no extension gets one. `may_replace` says that the user has agreed to replace this very file.
    pub fn save_as(&mut self, path: &Path, may_replace: bool) {
        let document = &self.editor.document;
        let is_own = |path: &Path| std::path::absolute(path).ok().as_deref() == document.path();
        let full = if path.extension().is_none() && !path.is_dir() && !is_own(path) {
            path.with_extension("toml")
        } else {
            path.to_owned()
        };
        if full.is_file() && (!is_own(&full) || document.has_unread_changes) && !(may_replace && full == path) {
            self.files.question = Some(Question::Overwrite(Purpose::Save, full));
        } else {
            self.write(&full);
        }
    }

    fn write(&mut self, path: &Path) {
        let before = self.editor.scene().clone();
        if let Err(problem) = self.editor.document.save_as(path) {
            return self.refuse_path(Purpose::Save, path, problem);
        }
        if before != *self.editor.scene() {
            self.editor.after_change(&before, &mut self.sim);
        }
        self.editor.notice = Some(Notice::news(format!("Saved {}", path.display())));
        self.note_recent();
        self.files.storage.recovery.remove_backup();
        self.files.after_save.take().into_iter().for_each(|departure| self.depart_anyway(departure));
    }

    pub fn note_recent(&mut self) {
        self.editor.document.path().into_iter().for_each(|path| self.files.storage.note_recent(path));
    }

    pub fn reload(&mut self, scene: Scene) {
        let before = self.editor.scene().clone();
        self.editor.document.reload(scene);
        self.editor.after_change(&before, &mut self.sim);
        self.editor.notice = Some(Notice::news("Reloaded, since the file changed"));
    }

    /// Returns whether anything on screen may have changed.
    pub fn tend_files(&mut self) -> bool {
        // An answer may raise a question of its own, so it waits for the one that is being asked.
        let dialog = self.files.dialog.as_ref().filter(|_| self.files.question.is_none());
        let answered = dialog.and_then(|dialog| Some((dialog.purpose, dialog.is_outdated, dialog.answer()?)));
        let has_answer = answered.is_some();
        if let Some((purpose, is_outdated, answer)) = answered {
            self.files.dialog = None;
            match answer {
                Answer::Chosen(path) if is_outdated && purpose != Purpose::Open => {
                    let text = format!("{} was chosen for a scene that is no longer open.", path.display());
                    self.files.question = Some(Question::Problem { title: "Nothing was saved", text });
                }
                Answer::Chosen(path) => self.use_path(purpose, &path, true),
                Answer::Cancelled => self.files.after_save = None,
                Answer::Missing => self.ask_for_path(purpose),
            }
        }
        let is_due = self.files.watched_at.elapsed() >= WATCH_INTERVAL && !self.editor.is_dragging();
        (is_due && self.watch_files()) || has_answer
    }

    /// Returns whether the scene's file or a script's had changed.
    pub fn watch_files(&mut self) -> bool {
        let has_changed = self.look_at_disk() | self.reload_scripts();
        if let Err(error) = self.tend_backup() {
            self.editor.notice = Some(Notice::trouble(format!(
                "No recovery copy can be kept, so save often: {}",
                why_unwritable(&error)
            )));
        }
        self.files.watched_at = Instant::now();
        has_changed
    }

    fn tend_backup(&mut self) -> std::io::Result<()> {
        let (recovery, document) = (&mut self.files.storage.recovery, &self.editor.document);
        if recovery.is_writing() {
            return Ok(());
        }
        let last = recovery.finish_backup();
        if std::mem::replace(&mut self.files.backed_up, document.revision()) != document.revision() {
            recovery.start_backup(document)?;
        }
        last
    }

    /// Returns whether the file had changed.
    fn look_at_disk(&mut self) -> bool {
        if !matches!(self.files.question, None | Some(Question::Problem { .. })) {
            return false;
        }
        let Some(change) = self.editor.document.change_on_disk() else { return false };
        self.files.question = match change {
            DiskChange::Valid(scene) if self.editor.document.is_changed() => Some(Question::ChangedOnDisk(scene)),
            DiskChange::Valid(scene) => {
                self.reload(*scene);
                None
            }
            DiskChange::Refused(error) => {
                Some(Question::Problem { title: "The file has changed, and cannot be loaded", text: error.to_string() })
            }
        };
        true
    }
}
