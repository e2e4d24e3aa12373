//! Replaces a file in one step, so that a crash leaves either the old contents or the new ones, whole.
//!
//! The new contents go to a hidden *draft* in the same folder, which is then renamed over the file.

use std::fs::{self, DirEntry, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

const DRAFT_PREFIX: &str = ".derrick-";
const DRAFT_SUFFIX: &str = ".tmp";
/// No save takes this long, so an older draft was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
/// The waits, in milliseconds, between attempts to replace a file that another program holds: 1.27 s in all.
const RETRY_DELAYS: [u64; 7] = [10, 20, 40, 80, 160, 320, 640];
/// Windows' `ERROR_ACCESS_DENIED`, `ERROR_SHARING_VIOLATION` and `ERROR_LOCK_VIOLATION`. A rename fails with one of
/// them while a virus scanner, an indexer or a sync client has either file open, which is usually for a moment.
const WINDOWS_FILE_IN_USE: [i32; 3] = [5, 32, 33];

/// Replaces the file at `path`, or its target if it is a symbolic link. An old file's permissions are kept.
pub fn write_atomically(path: &Path, contents: &(impl AsRef<[u8]> + ?Sized)) -> io::Result<()> {
    replace(path, |file| file.write_all(contents.as_ref()))
}

fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or(path.to_owned());
    // A rename would replace either without complaint.
    let permissions = match path.metadata() {
        Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a plain file")),
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        old => old.ok().map(|old| old.permissions()),
    };
    path.parent().into_iter().for_each(remove_abandoned_drafts);
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let draft = path.with_file_name(format!("{DRAFT_PREFIX}{}-{now}{DRAFT_SUFFIX}", std::process::id()));
    let mut file = File::create_new(&draft)?;
    let write = || {
        permissions.map(|permissions| file.set_permissions(permissions)).transpose()?;
        fill(&mut file)?;
        // A full disk may be reported only when the data is flushed.
        file.sync_all()?;
        drop(file);
        let transient: &[i32] = if cfg!(windows) { &WINDOWS_FILE_IN_USE } else { &[] };
        retry(transient, std::thread::sleep, || fs::rename(&draft, &path))
    };
    write().inspect_err(|_| _ = fs::remove_file(&draft))?;
    path.parent().into_iter().for_each(sync_folder);
    Ok(())
}

/// Repeats `operation`, for a bounded time, while it fails with one of the `transient` system error codes.
fn retry(
    transient: &[i32],
    mut wait: impl FnMut(Duration),
    mut operation: impl FnMut() -> io::Result<()>,
) -> io::Result<()> {
    for delay in RETRY_DELAYS {
        match operation() {
            Err(error) if error.raw_os_error().is_some_and(|code| transient.contains(&code)) => {
                wait(Duration::from_millis(delay))
            }
            outcome => return outcome,
        }
    }
    operation()
}

/// Makes a rename in `folder` survive a power cut. Only Unix can sync a folder, and some of its file systems refuse.
/// The new file is in place by now, so a refusal does not fail the save.
fn sync_folder(folder: &Path) {
    if cfg!(unix) {
        _ = File::open(folder.join(".")).and_then(|folder| folder.sync_all());
    }
}

fn remove_abandoned_drafts(folder: &Path) {
    let is_abandoned = |draft: &DirEntry| {
        let age = draft.metadata().ok().and_then(|metadata| metadata.modified().ok()?.elapsed().ok());
        age.is_some_and(|age| age > ABANDONED_AFTER)
    };
    drafts_in(folder).filter(is_abandoned).for_each(|draft| _ = fs::remove_file(draft.path()));
}

fn drafts_in(folder: &Path) -> impl Iterator<Item = DirEntry> {
    let is_draft = |name: &str| name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX);
    // The parent of a bare file name is the empty path, which cannot be listed.
    let entries = folder.join(".").read_dir().into_iter().flatten().flatten();
    entries.filter(move |entry| entry.file_name().to_str().is_some_and(is_draft))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use super::*;

    fn make_old(path: &Path) {
        File::options().write(true).open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }

    #[test]
    fn a_save_removes_abandoned_drafts_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let files = [".derrick-1-1.tmp", ".derrick-notes", "mine.tmp", ".derrick-2-2.tmp"];
        let files = files.map(|name| folder.path().join(name));
        files.iter().for_each(|file| fs::write(file, "").unwrap());
        files[..3].iter().for_each(|file| make_old(file));
        write_atomically(&folder.path().join("a.toml"), "new").unwrap();
        assert_eq!(files.map(|file| file.exists()), [false, true, true, true]);
    }

    #[test]
    fn the_old_file_stays_whole_during_a_write_and_after_one_that_fills_the_disk() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.toml");
        fs::write(&path, "old").unwrap();
        let outcome = replace(&path, |file| {
            file.write_all(b"half of the n")?;
            assert_eq!(fs::read_to_string(&path)?, "old");
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(outcome.unwrap_err().kind(), io::ErrorKind::StorageFull);
        assert_eq!((&*fs::read_to_string(&path).unwrap(), folder.path().read_dir().unwrap().count()), ("old", 1));
    }

    /// Retries an operation that fails `failures` times with `code`. Returns the outcome and the time spent waiting.
    fn retry_failing(code: i32, failures: usize) -> (Result<(), Option<i32>>, Duration) {
        let (mut errors, mut waited) = (std::iter::repeat_n(code, failures), Duration::ZERO);
        let operation = || errors.next().map_or(Ok(()), |code| Err(io::Error::from_raw_os_error(code)));
        let outcome = retry(&WINDOWS_FILE_IN_USE, |delay| waited += delay, operation);
        (outcome.map_err(|error| error.raw_os_error()), waited)
    }

    #[test]
    fn a_file_that_is_in_use_is_waited_for_but_not_for_ever() {
        for code in [5, 32, 33] {
            assert_eq!(retry_failing(code, 0), (Ok(()), Duration::ZERO));
            assert_eq!(retry_failing(code, 2), (Ok(()), Duration::from_millis(30)));
            assert_eq!(retry_failing(code, 7), (Ok(()), Duration::from_millis(1270)));
            assert_eq!(retry_failing(code, 8), (Err(Some(code)), Duration::from_millis(1270)));
        }
        let disk_full = 112;
        assert_eq!(retry_failing(disk_full, 1), (Err(Some(disk_full)), Duration::ZERO));
    }

    /// The environment variable that makes the test below save to the given path until it is killed.
    const VICTIM: &str = "DERRICK_TEST_SAVE_TO";

    /// Runs that test in a child process, and kills it `delay` after it has begun save number `save`.
    fn kill_while_saving(path: &Path, save: usize, delay: Duration) {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.arg("a_process_killed_in_mid_save").env(VICTIM, path).stdout(Stdio::piped());
        let mut victim = command.spawn().unwrap();
        let lines = BufReader::new(victim.stdout.as_mut().unwrap()).lines().map_while(Result::ok);
        let has_begun = lines.filter(|line| line.ends_with("saving")).nth(save).is_some();
        std::thread::sleep(delay);
        let was_running = victim.try_wait().unwrap().is_none();
        victim.kill().unwrap();
        victim.wait().unwrap();
        assert!(has_begun && was_running, "the process ended by itself");
    }

    #[test]
    fn a_process_killed_in_mid_save_leaves_the_old_file_or_the_new_one_whole() {
        let texts = ["new\n".repeat(1 << 20), "old\n".repeat(1 << 19)];
        if let Some(path) = std::env::var_os(VICTIM) {
            for text in texts.iter().cycle() {
                // Unlike `println!` this is not captured, and it fails once nobody is left to do the killing.
                writeln!(io::stdout(), "saving").unwrap();
                write_atomically(Path::new(&path), text).unwrap();
            }
        }
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.toml");
        let (mut texts_seen, mut half_written) = (HashSet::new(), HashSet::new());
        for kill in 0..1000 {
            fs::write(&path, &texts[1]).unwrap();
            // From 20 µs to 30 ms, since the writing is a small part of a save that waits for the disk.
            kill_while_saving(&path, kill % 2, Duration::from_micros(20).mul_f64(1.5_f64.powi(kill as i32 % 19)));
            let left = fs::read_to_string(&path).unwrap();
            let text = texts.iter().position(|text| *text == left);
            assert!(text.is_some(), "kill {kill} left a torn file of {} bytes", left.len());
            texts_seen.insert(text);

            let drafts: Vec<DirEntry> = drafts_in(folder.path()).collect();
            assert!(drafts.len() <= 1, "abandoned drafts pile up");
            for draft in drafts {
                if texts.iter().all(|text| text.len() as u64 != draft.metadata().unwrap().len()) {
                    half_written.insert(draft.path());
                }
                make_old(&draft.path());
            }
            if kill >= 38 && texts_seen.len() == 2 && half_written.len() >= 3 {
                return;
            }
        }
        panic!("only {} kills came in mid-write, and {} texts were seen", half_written.len(), texts_seen.len());
    }

    #[test]
    fn a_read_only_file_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.toml");
        fs::write(&path, "old").unwrap();
        let mut permissions = path.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).unwrap();
        assert!(write_atomically(&path, "new").unwrap_err().to_string().contains("read-only"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    }
}
