//! Recovery copies of unsaved work, which are offered at the next start if the program is cut off.
//!
//! Each run has one copy, `unsaved-TIME.json`, and holds a lock on the `.lock` file beside it for as long as it lives.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value as Json, json};

use super::Document;
use crate::assets::{Asset, Folder};
use crate::editor::notice::Notice;
use crate::output::write_atomically;
use crate::scene::{Scene, why_unwritable};

/// The time between attempts at a copy that fails, while nothing is edited. Each may serialise a large scene.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

pub struct Recovery {
    /// Where the copies go, or `None` if the user has no home folder.
    folder: Option<PathBuf>,
    /// The path of this run's copy, with the lock that tells other runs to leave it alone.
    backup: Option<(PathBuf, Lock)>,
    /// The thread that is writing a copy. A large scene takes too long to write between two frames.
    writer: Option<JoinHandle<io::Result<()>>>,
    /// The document's revision when `poll` last started a copy, and the time of that.
    attempt: Option<(u64, Instant)>,
    /// Why the latest copy failed, if it did.
    failure: Option<String>,
    /// Whether the user has been told of a failure since the last copy that succeeded.
    has_warned: bool,
}

struct Lock(File);

/// Unlocks explicitly. Closing the file is not enough while a child process that is just starting shares it.
impl Drop for Lock {
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

/// The unsaved work of a run that did not end properly.
pub struct Recovered {
    pub document: Document,
    pub copy: Backup,
}

/// The file of a recovery copy.
pub struct Backup(PathBuf);

impl Backup {
    pub fn remove(self) {
        _ = fs::remove_file(&self.0);
        _ = fs::remove_file(self.0.with_extension("lock"));
    }
}

impl Recovery {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, backup: None, writer: None, attempt: None, failure: None, has_warned: false }
    }

    /// Keeps the copy up to date without blocking; call it at regular intervals. A failed copy is tried again after
    /// each edit, and every [`RETRY_INTERVAL`]. Returns one notice when copies start to fail, and one when they resume.
    pub fn poll(&mut self, document: &Document, now: Instant) -> Option<Notice> {
        if self.writer.as_ref().is_some_and(|writer| !writer.is_finished()) {
            return None;
        }
        let has_succeeded = self.writer.is_some() && self.finish_backup().is_ok();
        let is_due = self.attempt.is_none_or(|(revision, time)| {
            revision != document.revision() || (self.failure.is_some() && now >= time + RETRY_INTERVAL)
        });
        if is_due {
            // A failure is recorded, and reported below.
            _ = self.start_backup(document);
            self.attempt = Some((document.revision(), now));
        }
        match self.warning() {
            Some(warning) => (!std::mem::replace(&mut self.has_warned, true)).then(|| Notice::error(warning)),
            None => (has_succeeded && std::mem::take(&mut self.has_warned))
                .then(|| Notice::info("A recovery copy is being kept again")),
        }
    }

    /// Why there is unsaved work with no up-to-date copy, for as long as that is so.
    pub fn warning(&self) -> Option<String> {
        self.failure.as_ref().map(|cause| format!("No recovery copy can be kept, so save often: {cause}"))
    }

    /// Starts to copy the document if it has unsaved work, and removes the copy if not.
    fn start_backup(&mut self, document: &Document) -> io::Result<()> {
        // This copy supersedes the last one, however that went.
        _ = self.finish_backup();
        if !document.is_changed() {
            self.remove_backup();
            return Ok(());
        }
        let (scene, path) = (document.scene().clone(), document.path());
        let mut contents = json!({ "name": document.name, "path": path.map(Path::to_string_lossy), "seen": modification_stamp(document) });
        self.start_writer(move |file| {
            // The text has no includes or script files, so it opens whatever has become of the original's folder.
            contents["text"] = scene.to_toml().map_err(io::Error::other)?.into();
            let place = |asset: &Asset| Some(json!([asset.folder()?.to_str()?, asset.file()]));
            contents["models"] = scene.assets.iter().filter_map(|(name, asset)| Some((name, place(asset)?))).collect();
            let whole = |asset: &Asset| {
                let files: Json =
                    asset.unsaved_files()?.iter().map(|(name, bytes)| (name, BASE64.encode(bytes))).collect();
                Some(json!([files, asset.file()]))
            };
            contents["unsaved"] = scene.assets.iter().filter_map(|(name, asset)| Some((name, whole(asset)?))).collect();
            write_atomically(file, &contents.to_string())
        })
    }

    fn start_writer(&mut self, write: impl FnOnce(&Path) -> io::Result<()> + Send + 'static) -> io::Result<()> {
        let writer = self.own_file().and_then(|file| std::thread::Builder::new().spawn(move || write(&file)));
        self.writer = Some(writer.inspect_err(|error| self.failure = Some(why_unwritable(error)))?);
        Ok(())
    }

    /// Waits for the copy that was last started, and says how it went.
    fn finish_backup(&mut self) -> io::Result<()> {
        let Some(writer) = self.writer.take() else { return Ok(()) };
        let outcome = writer.join().unwrap_or_else(|_| Err(io::Error::other("an internal error stopped the writing")));
        self.failure = outcome.as_ref().err().map(why_unwritable);
        outcome
    }

    /// Writes a copy, and returns only once it is on disk.
    pub fn back_up(&mut self, document: &Document) -> io::Result<()> {
        self.start_backup(document).and_then(|()| self.finish_backup())
    }

    /// Deletes this run's copy, once the work in it has been saved or given up.
    pub fn remove_backup(&mut self) {
        _ = self.finish_backup();
        (self.attempt, self.failure, self.has_warned) = (None, None, false);
        if let Some((file, lock)) = self.backup.take() {
            drop(lock);
            Backup(file).remove();
        }
    }

    /// The path of this run's copy. The folder and the lock file are made anew if something has deleted them.
    fn own_file(&mut self) -> io::Result<PathBuf> {
        if let Some((file, _)) = self.backup.as_ref().filter(|(file, _)| file.with_extension("lock").exists()) {
            return Ok(file.clone());
        }
        let folder = self.folder.as_ref().ok_or(io::Error::other("there is no folder for it"))?;
        fs::create_dir_all(folder)?;
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let file = self.backup.as_ref().map_or(folder.join(format!("unsaved-{now}.json")), |(file, _)| file.clone());
        let lock = File::create(file.with_extension("lock"))?;
        _ = lock.try_lock();
        self.backup = Some((file.clone(), Lock(lock)));
        Ok(file)
    }

    /// The newest copy whose lock no running program holds.
    pub fn find_recovered(&self) -> Option<Recovered> {
        let entries = self.folder.as_ref()?.read_dir().ok()?.flatten();
        let mut files: Vec<PathBuf> = entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("unsaved-"))
            .map(|entry| entry.path())
            .collect();
        files.sort();
        let is_orphan = |file: &PathBuf| {
            File::open(file.with_extension("lock")).map(Lock).map_or(true, |lock| lock.0.try_lock().is_ok())
        };
        files.into_iter().rev().filter(is_orphan).find_map(|file| {
            let contents: Json = serde_json::from_str(&fs::read_to_string(&file).ok()?).ok()?;
            let (mut scene, path) = (
                Scene::parse_for_editing(contents["text"].as_str()?).ok()?,
                contents["path"].as_str().map(PathBuf::from),
            );
            scene.set_folder(path.as_deref().and_then(Path::parent));
            for (name, place) in contents["models"].as_object().into_iter().flatten() {
                scene.restore_asset(name, Asset::load(Folder::Disk(place[0].as_str()?.into()), place[1].as_str()?));
            }
            for (name, whole) in contents["unsaved"].as_object().into_iter().flatten() {
                let file =
                    |(name, text): (&String, &Json)| Some((name.clone(), BASE64.decode(text.as_str()?).ok()?.into()));
                let files = whole[0].as_object()?.iter().map(file).collect::<Option<_>>()?;
                scene.restore_asset(name, Asset::load(Folder::Memory(files), whole[1].as_str()?));
            }
            let mut document = Document::recovered(scene, contents["name"].as_str()?.into(), path);
            document.has_unread_changes =
                document.modified_at.is_some() && contents["seen"] != modification_stamp(&document);
            Some(Recovered { document, copy: Backup(file) })
        })
    }
}

/// The modification time that the document last saw on its file, as text, since it is too large for a JSON number.
fn modification_stamp(document: &Document) -> String {
    let since = document.modified_at.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    since.unwrap_or_default().as_nanos().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Subject;

    fn set_rate(document: &mut Document, rate: f64) {
        document.edit("Set", |scene| scene.assign(&Subject::World, "rate", &rate.into())).unwrap();
    }

    /// Polls until no copy is being written. Returns the text of each notice.
    fn notices(recovery: &mut Recovery, document: &Document, now: Instant) -> Vec<String> {
        let mut notices = Vec::from_iter(recovery.poll(document, now));
        while recovery.writer.is_some() {
            std::thread::yield_now();
            notices.extend(recovery.poll(document, now));
        }
        notices.into_iter().map(|notice| notice.text).collect()
    }

    fn assert_warns_once(recovery: &mut Recovery, document: &mut Document, cause: &str) {
        let now = Instant::now();
        let first = notices(recovery, document, now);
        assert!(first.len() == 1 && first[0].starts_with("No recovery copy") && first[0].contains(cause), "{first:?}");
        for round in 1..4 {
            assert_eq!(notices(recovery, document, now + RETRY_INTERVAL * round), [""; 0]);
            set_rate(document, f64::from(70 + round));
            assert_eq!(notices(recovery, document, now + RETRY_INTERVAL * round), [""; 0]);
            assert_eq!(recovery.warning().as_ref(), first.first());
        }
    }

    fn edited() -> Document {
        let mut document = Document::blank();
        set_rate(&mut document, 70.0);
        document
    }

    #[test]
    fn a_copy_that_fails_for_any_cause_is_reported_once() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(notices(&mut Recovery::new(None), &Document::blank(), Instant::now()), [""; 0]);
        assert_warns_once(&mut Recovery::new(None), &mut edited(), "no folder");

        let mut recovery = Recovery::new(Some(folder.path().into()));
        fs::create_dir(recovery.own_file().unwrap()).unwrap();
        assert_warns_once(&mut recovery, &mut edited(), "not a plain file");

        let mut unreadable = edited().scene().clone();
        unreadable.view.plots.push("nothing.speed".into());
        let (mut recovery, document) =
            (Recovery::new(Some(folder.path().into())), Document::recovered(unreadable, "a".into(), None));
        let told = notices(&mut recovery, &document, Instant::now());
        assert!(told.len() == 1 && told[0].contains("nothing"), "{told:?}");
    }

    #[test]
    fn a_writer_that_panics_is_reported_and_replaced() {
        let (folder, document, now) = (tempfile::tempdir().unwrap(), edited(), Instant::now());
        let mut recovery = Recovery::new(Some(folder.path().into()));
        recovery.start_writer(|_| panic!("on purpose")).unwrap();
        let told = notices(&mut recovery, &document, now);
        assert!(told.len() == 2 && told[0].contains("internal error") && told[1].contains("again"), "{told:?}");
    }

    #[test]
    fn copies_resume_without_an_edit_once_they_can_and_outlive_their_folder() {
        let (parent, mut document, now) = (tempfile::tempdir().unwrap(), edited(), Instant::now());
        let folder = parent.path().join("data");
        fs::write(&folder, "a file in the folder's place").unwrap();
        let mut recovery = Recovery::new(Some(folder.clone()));
        assert_eq!(notices(&mut recovery, &document, now).len(), 1);
        fs::remove_file(&folder).unwrap();
        assert_eq!(notices(&mut recovery, &document, now + RETRY_INTERVAL / 2), [""; 0]);
        assert_eq!(notices(&mut recovery, &document, now + RETRY_INTERVAL), ["A recovery copy is being kept again"]);
        assert_eq!(recovery.warning(), None);

        fs::remove_dir_all(&folder).unwrap();
        set_rate(&mut document, 80.0);
        assert_eq!(notices(&mut recovery, &document, now + RETRY_INTERVAL), [""; 0]);
        drop(recovery);
        assert_eq!(Recovery::new(Some(folder)).find_recovered().unwrap().document.scene().world.rate, 80.0);
    }
}
