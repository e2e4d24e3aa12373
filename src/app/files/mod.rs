//! Opening, saving and watching the scene's file, and asking first whenever work could be lost.

mod dialog;
mod exports;
mod question;
mod recent;
mod work;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use winit::window::Window;

use super::session::Session;
use super::work::Work;
use crate::assets::Asset;
use crate::editor::{Command, DiskChange, Document, Editor, Notice, Recovered, Recovery};
use crate::exchange::{Converted, ModelChoice};
use crate::output::{is_same_file, refuse_inputs, write_atomically};
use crate::scene::{Scene, why_unwritable};
pub use dialog::Purpose;
use dialog::{Dialog, Outcome};
use exports::Exports;
pub use question::{AfterClose, Answer, Question};
use recent::RecentFiles;
pub use work::Shot;
use work::{Job, Product};

/// The time between checks for changed files, and between copies of unsaved work.
pub const WATCH_INTERVAL: Duration = Duration::from_millis(500);
/// The window waits this long for a file, before it shows that it is being read or made.
const QUICK_WORK: Duration = Duration::from_millis(100);
const MAX_RECENT: usize = 8;
const MAX_MACHINES: usize = 20;

pub struct Files {
    recent: RecentFiles,
    /// The files that Make a machine has written.
    machines: RecentFiles,
    recovery: Recovery,
    question: Option<Question>,
    /// The desktop's file dialog while one is open, with the generation of the session that it was opened for.
    dialog: Option<(Dialog, u64)>,
    /// The window that file dialogs belong to.
    parent: Weak<Window>,
    /// Set while a save is under way that the user asked for in order to close the document.
    after_save: Option<AfterClose>,
    /// The open scene's models that are being read again.
    reloading: Option<Work<Vec<Arc<Asset>>>>,
    exports: Exports,
    watched_at: Instant,
    wants_to_quit: bool,
}

impl Files {
    /// `folder` holds the lists of recent files and of machines, and the recovery copies, if there is anywhere to keep them.
    pub fn new(folder: Option<PathBuf>, document: &Document) -> Self {
        let mut recent = RecentFiles::load(folder.as_deref(), "recent.json", MAX_RECENT);
        let machines = RecentFiles::load(folder.as_deref(), "machines.json", MAX_MACHINES);
        let recovery = Recovery::new(folder);
        recent.add(document.path());
        Self {
            question: recovery.find_recovered().map(|found| Question::Recover(Box::new(found))),
            recent,
            machines,
            recovery,
            dialog: None,
            parent: Weak::new(),
            after_save: None,
            reloading: None,
            exports: Exports::default(),
            watched_at: Instant::now(),
            wants_to_quit: false,
        }
    }

    pub fn question(&self) -> Option<&Question> {
        self.question.as_ref()
    }

    /// The files that were last opened or saved, newest first.
    pub fn recent(&self) -> &[PathBuf] {
        self.recent.paths()
    }

    /// The user's own machines, newest first.
    pub fn machines(&self) -> &[PathBuf] {
        self.machines.paths()
    }

    /// Why unsaved work has no recovery copy, for as long as that is so.
    pub fn recovery_warning(&self) -> Option<String> {
        self.recovery.warning()
    }

    pub fn wants_to_quit(&self) -> bool {
        self.wants_to_quit
    }

    pub fn set_dialog_parent(&mut self, window: Weak<Window>) {
        self.parent = window;
    }

    /// Returns once a recovery copy of the document's unsaved work is on disk.
    pub fn back_up(&mut self, document: &Document) -> io::Result<()> {
        self.recovery.back_up(document)
    }

    /// Asks for a path with the desktop's dialog.
    pub fn browse(&mut self, purpose: Purpose, session: &mut Session) {
        if self.dialog.is_none() {
            let (suggestion, parent) = (self.suggested_path(purpose, session.document()), self.parent.upgrade());
            self.dialog = Some((Dialog::show(purpose, &suggestion, parent.as_deref()), session.generation()));
        } else {
            self.after_save = None;
            session.notify(Notice::error("A file dialog is already open. Finish or cancel that first."));
        }
    }

    /// Stands in for a dialog in which `path` has just been chosen.
    #[cfg(test)]
    pub fn choose_in_dialog(&mut self, purpose: Purpose, path: &Path, session: &Session) {
        self.dialog = Some((Dialog::answered(purpose, path), session.generation()));
    }

    /// Asks for a path to be typed in the window itself.
    pub fn ask_for_path(&mut self, purpose: Purpose, document: &Document) {
        let suggestion = (!purpose.reads()).then(|| self.suggested_path(purpose, document));
        let text = suggestion.unwrap_or_default().display().to_string();
        self.question = Some(Question::Path { purpose, text, problem: None });
    }

    pub fn type_path(&mut self, typed: String) {
        if let Some(Question::Path { text, .. }) = &mut self.question {
            *text = typed;
        }
    }

    pub fn revise_model(&mut self, revised: ModelChoice) {
        if let Some(Question::Model(choice)) = &mut self.question {
            *choice = revised;
        }
    }

    pub fn answer(&mut self, answer: Answer, session: &mut Session) {
        let Some(question) = self.question.take() else { return };
        match (question, answer) {
            (Question::Path { purpose, text, .. }, Answer::Yes) => match typed_path(&text) {
                None => self.ask_for_path(purpose, session.document()),
                Some(path) => self.use_path(purpose, &path, false, session),
            },
            (Question::Model(choice), Answer::Yes) => {
                session.edit(|editor, sim| editor.apply([Command::ChooseModel(choice)], sim))
            }
            (Question::Unsaved(next), Answer::Yes) => {
                self.after_save = Some(next);
                self.save(session);
            }
            (Question::Unsaved(next), Answer::No) => self.close_without_asking(next, session),
            (Question::Overwrite(purpose, path), Answer::Yes) => self.use_path(purpose, &path, true, session),
            (Question::ChangedOnDisk(scene), Answer::Yes) => reload(*scene, session),
            (Question::ChangedOnDisk(scene), _) => session.edit(|editor, _| editor.diverge_from(*scene)),
            (Question::Recover(found), Answer::Yes) => {
                let Recovered { document, copy } = *found;
                self.close_without_asking(AfterClose::Open(Box::new(document)), session);
                if self.back_up(session.document()).is_ok() {
                    copy.remove();
                }
            }
            (Question::Recover(found), Answer::No) => found.copy.remove(),
            _ => self.after_save = None,
        }
    }

    /// `may_replace` says that the user has agreed to replace this very file.
    pub fn use_path(&mut self, purpose: Purpose, path: &Path, may_replace: bool, session: &mut Session) {
        let outcome = match purpose {
            Purpose::Open | Purpose::Model | Purpose::Import => {
                return self.begin(purpose, path.to_owned(), Job::read(path, purpose == Purpose::Model), session);
            }
            Purpose::Save => self.save_as(path, may_replace, session),
            Purpose::Machine => self.make_machine(path, may_replace, session),
            _ => self.export(purpose, path, may_replace, session),
        };
        if let Err(problem) = outcome {
            self.question = Some(Question::Path { purpose, text: path.display().to_string(), problem: Some(problem) });
        }
    }

    /// Work that ends at once shows no box.
    fn begin(&mut self, purpose: Purpose, path: PathBuf, job: Job, session: &mut Session) {
        self.question = Some(Question::Working { purpose, path, job });
        self.poll_work(QUICK_WORK, session);
    }

    /// Returns whether something that was being read or made has become ready.
    fn poll_work(&mut self, patience: Duration, session: &mut Session) -> bool {
        let Some(Question::Working { purpose, path, job }) = &self.question else { return false };
        let Some(product) = job.product(patience) else { return false };
        let (purpose, path) = (*purpose, path.clone());
        self.question = None;
        if let Err(problem) = product.and_then(|product| self.take_product(product, purpose, &path, session)) {
            self.question = Some(Question::Path { purpose, text: path.display().to_string(), problem: Some(problem) });
        }
        true
    }

    fn take_product(
        &mut self,
        product: Product,
        purpose: Purpose,
        path: &Path,
        session: &mut Session,
    ) -> Result<(), String> {
        let [name, stem] = [path.file_name(), path.file_stem()].map(|own| own.unwrap_or_default().to_string_lossy());
        match product {
            Product::Document(_) if purpose == Purpose::Import => {
                session.edit(|editor, sim| editor.apply([Command::ChooseMachine(path.to_owned())], sim))
            }
            Product::Document(document) => self.close(AfterClose::Open(document), session),
            Product::Model(asset) => {
                self.question = Some(match &asset.model {
                    Ok(_) => Question::Model(ModelChoice::new(asset)),
                    Err(cause) => {
                        Question::Problem { title: "The model cannot be read", text: format!("{name}: {cause}") }
                    }
                });
            }
            Product::Imported(converted) if purpose == Purpose::Import => {
                let Converted { result, notes } = *converted;
                session
                    .edit(|editor, sim| editor.choose_import(&stem, result, sim))
                    .map_err(|error| error.to_string())?;
                self.report(format!("Imported “{name}”"), notes, session);
            }
            Product::Imported(converted) => {
                let document = Document::imported(*converted, path);
                self.close(AfterClose::Open(Box::new(document)), session);
            }
            Product::Captured(bytes) => {
                write_atomically(path, &bytes).map_err(|error| unwritable(path, &error))?;
                session.notify(Notice::info(format!("Wrote {}", path.display())));
            }
            Product::Exported(Converted { result, notes }) => {
                write_atomically(path, &result).map_err(|error| unwritable(path, &error))?;
                self.report(format!("Wrote “{name}”"), notes, session);
            }
        }
        Ok(())
    }

    /// Ends a conversion.
    fn report(&mut self, title: String, notes: Vec<String>, session: &mut Session) {
        if notes.is_empty() {
            session.notify(Notice::info(format!("{title}, with nothing dropped or approximated")));
        } else {
            self.question = Some(Question::Report { title, notes });
        }
    }

    /// Has changed models read again, and takes them once they are ready. Returns whether the window has news to show.
    fn reload_models(&mut self, session: &mut Session) -> bool {
        let Some(work) = &self.reloading else {
            self.reloading = Work::of_assets(session.document().scene());
            // An instance's files include its models, which must not be read on this thread.
            return self.reloading.is_none() && session.edit(Editor::reload_instances);
        };
        let Some(_ready) = work.wait(Duration::ZERO) else { return false };
        self.reloading = None;
        session.edit(Editor::reload_assets)
    }

    /// Closes the document, after asking about any unsaved work.
    pub fn close(&mut self, next: AfterClose, session: &mut Session) {
        if session.document().is_changed() {
            self.question = Some(Question::Unsaved(next));
        } else {
            self.close_without_asking(next, session);
        }
    }

    pub fn save(&mut self, session: &mut Session) {
        self.check_scene_file(session);
        match session.document().path().map(Path::to_owned) {
            _ if self.question.is_some() => self.after_save = None,
            Some(path) => self.use_path(Purpose::Save, &path, false, session),
            None => self.browse(Purpose::Save, session),
        }
    }

    /// Takes a dialog's answer, and watches the files if that is due. Returns whether the window has news to show.
    pub fn poll(&mut self, session: &mut Session) -> bool {
        let has_answer =
            self.poll_dialog(session) | self.poll_work(Duration::ZERO, session) | self.poll_screenshots(session);
        let is_due = self.watched_at.elapsed() >= WATCH_INTERVAL && !session.editor().is_dragging();
        (is_due && self.watch(session)) || has_answer
    }

    /// Reloads changed files, and keeps the recovery copy up to date. Returns whether the window has news to show.
    pub fn watch(&mut self, session: &mut Session) -> bool {
        let has_changed = self.check_scene_file(session) | session.reload_scripts() | self.reload_models(session);
        let notice = self.recovery.poll(session.document(), Instant::now());
        self.watched_at = Instant::now();
        notice.map(|notice| session.notify(notice)).is_some() || has_changed
    }

    /// The open file, or else a name for it beside the last file that was used.
    fn suggested_path(&self, purpose: Purpose, document: &Document) -> PathBuf {
        let last_folder = self.recent().first().and_then(|path| path.parent());
        let folder = last_folder.map_or_else(|| std::env::current_dir().unwrap_or_default(), Path::to_owned);
        let path = document.path().map_or_else(|| folder.join(format!("{}.toml", document.name)), Path::to_owned);
        match purpose {
            Purpose::Machine => path.with_file_name("machine.toml"),
            Purpose::Open | Purpose::Save | Purpose::Model | Purpose::Import => path,
            _ => path.with_extension(purpose.kinds().1[0]),
        }
    }

    fn close_without_asking(&mut self, next: AfterClose, session: &mut Session) {
        self.recovery.remove_backup();
        self.after_save = None;
        match next {
            AfterClose::Quit => self.wants_to_quit = true,
            AfterClose::Open(document) => {
                let import = document.import.clone();
                self.recent.add(document.path().or(import.as_ref().map(|(path, _)| &**path)));
                session.open(*document);
                if let Some((path, notes)) = import {
                    self.report(
                        format!("Imported “{}”", path.file_name().unwrap_or_default().display()),
                        notes,
                        session,
                    );
                }
            }
        }
    }

    /// A name with no extension gets one.
    fn save_as(&mut self, path: &Path, may_replace: bool, session: &mut Session) -> Result<(), String> {
        let document = session.document();
        let is_own = |path: &Path| std::path::absolute(path).ok().as_deref() == document.path();
        let needs_extension = path.extension().is_none() && !path.is_dir() && !is_own(path);
        let full = if needs_extension { path.with_extension("toml") } else { path.to_owned() };
        if full.is_file() && (!is_own(&full) || document.has_unread_changes) && !(may_replace && full == path) {
            self.question = Some(Question::Overwrite(Purpose::Save, full));
            return Ok(());
        }
        session.edit(|editor, sim| editor.save_as(&full, sim))?;
        session.notify(Notice::info(format!("Saved {}", full.display())));
        self.recent.add(session.document().path());
        self.recovery.remove_backup();
        self.after_save.take().into_iter().for_each(|next| self.close_without_asking(next, session));
        Ok(())
    }

    /// A name with no extension gets one.
    fn make_machine(&mut self, path: &Path, may_replace: bool, session: &mut Session) -> Result<(), String> {
        let failed = |cause: String| format!("{} cannot be written: {cause}", path.display());
        let full = if path.extension().is_none() { path.with_extension("toml") } else { path.to_owned() };
        if session.document().path().is_some_and(|own| is_same_file(own, &full)) {
            return Err(failed("it is the file that the scene is read from".into()));
        }
        refuse_inputs(&full, session.document().scene())?;
        if full.is_file() && !(may_replace && full == path) {
            self.question = Some(Question::Overwrite(Purpose::Machine, full));
            return Ok(());
        }
        let full = std::path::absolute(&full).map_err(|error| failed(why_unwritable(&error)))?;
        let text = session.editor().machine_text(&full).map_err(failed)?;
        write_atomically(&full, &text).map_err(|error| failed(why_unwritable(&error)))?;
        self.machines.add(Some(&full));
        session.notify(Notice::info(format!("Wrote {}. It is now in the Add menu.", full.display())));
        Ok(())
    }

    /// A name gets an extension if it has none, unless it is a table's.
    fn export(
        &mut self,
        purpose: Purpose,
        path: &Path,
        may_replace: bool,
        session: &mut Session,
    ) -> Result<(), String> {
        let (is_whole, endings) = (path.extension().is_some() || purpose == Purpose::Export, purpose.kinds().1);
        let full = if is_whole { path.to_owned() } else { path.with_extension(endings[0]) };
        // After an undo or a recovery, the scene does not know the file that the document has been saved to.
        if session.document().path().is_some_and(|own| is_same_file(own, &full)) {
            return Err(format!("{}: cannot be written: it is the file that the scene is read from", full.display()));
        }
        refuse_inputs(&full, session.document().scene())?;
        let is_named_right =
            endings.iter().any(|own| full.extension().is_some_and(|given| given.eq_ignore_ascii_case(own)));
        if !is_named_right && purpose != Purpose::Export {
            return Err(format!("{}: its name should end in .{}", full.display(), endings.join(" or .")));
        } else if full.is_file() && !(may_replace && is_whole) {
            self.question = Some(Question::Overwrite(purpose, full));
            return Ok(());
        }
        if let Some(job) = self.exports.start(purpose, &full, session) {
            self.begin(purpose, full, job, session);
        }
        Ok(())
    }

    /// Says how the next picture or film is to be taken.
    pub fn aim(&mut self, shot: Shot) {
        self.exports.aim(shot);
    }

    /// Saves a picture in `folder` under a name that is free, without holding anything up.
    pub fn take_screenshot(&mut self, folder: &Path, session: &mut Session) {
        let path = self.exports.free_screenshot_path(folder, &session.document().name);
        path.into_iter().for_each(|path| self.use_path(Purpose::Screenshot, &path, false, session));
    }

    /// Returns whether one has been written, or has failed.
    fn poll_screenshots(&mut self, session: &mut Session) -> bool {
        let Some((path, picture)) = self.exports.finished_screenshot() else { return false };
        let written = picture.and_then(|picture| self.take_product(picture, Purpose::Screenshot, &path, session));
        written.unwrap_or_else(|problem| session.notify(Notice::error(problem)));
        true
    }

    /// Returns whether the dialog has closed.
    fn poll_dialog(&mut self, session: &mut Session) -> bool {
        // Its outcome may raise a question, so it waits for any that is being asked.
        let Some((dialog, generation)) = self.dialog.as_ref().filter(|_| self.question.is_none()) else { return false };
        let Some(outcome) = dialog.outcome() else { return false };
        // Not every desktop's dialog blocks its parent, so another scene may have been opened meanwhile.
        let (purpose, is_outdated) = (dialog.purpose(), *generation != session.generation());
        self.dialog = None;
        match outcome {
            Outcome::Chosen(path) if is_outdated && !purpose.reads() => {
                let text = format!("{} was chosen for a scene that is no longer open.", path.display());
                self.question = Some(Question::Problem { title: "Nothing was saved", text });
            }
            Outcome::Chosen(path) => self.use_path(purpose, &path, true, session),
            Outcome::Cancelled => self.after_save = None,
            Outcome::Unavailable => self.ask_for_path(purpose, session.document()),
        }
        true
    }

    /// Reloads the scene's file if another program has changed it, or asks first. Returns whether it had changed.
    fn check_scene_file(&mut self, session: &mut Session) -> bool {
        if !matches!(self.question, None | Some(Question::Problem { .. })) {
            return false;
        }
        let Some(change) = session.edit(|editor, _| editor.change_on_disk()) else { return false };
        self.question = match change {
            DiskChange::Valid(scene) if session.document().is_changed() => Some(Question::ChangedOnDisk(scene)),
            DiskChange::Valid(scene) => {
                reload(*scene, session);
                None
            }
            DiskChange::Refused(error) => {
                Some(Question::Problem { title: "The file has changed, and cannot be loaded", text: error.to_string() })
            }
        };
        true
    }
}

fn unwritable(path: &Path, error: &io::Error) -> String {
    format!("{} cannot be written: {}", path.display(), why_unwritable(error))
}

fn reload(scene: Scene, session: &mut Session) {
    session.edit(|editor, sim| editor.reload(scene, sim));
    session.notify(Notice::info("Reloaded, since the file changed"));
}

/// The path that typed text means: without the quotes that a file manager adds, and with `~` as the home folder.
fn typed_path(text: &str) -> Option<PathBuf> {
    let text = text.trim().trim_matches('"');
    let in_home = text.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
    in_home.or((!text.is_empty()).then(|| text.into()))
}
