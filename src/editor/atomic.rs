//! Replaces a file in one step, so that whatever happens it is the old one or the new one, whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// Writes through a link, and keeps an old file's permissions.
pub fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    replace(path, |file| file.write_all(text.as_bytes()))
}

fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or(path.to_owned());
    // A rename would go through in both cases.
    let permissions = match path.metadata() {
        Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a plain file")),
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        old => old.ok().map(|old| old.permissions()),
    };
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let draft = path.with_file_name(format!(".derrick-{}-{now}.tmp", std::process::id()));
    let mut file = File::create_new(&draft)?;
    let write = || {
        permissions.map(|permissions| file.set_permissions(permissions)).transpose()?;
        fill(&mut file)?;
        // A full disk may say so only now.
        file.sync_all()?;
        drop(file);
        fs::rename(&draft, &path)
    };
    write().inspect_err(|_| _ = fs::remove_file(&draft))
}

#[cfg(test)]
mod tests {
    use super::*;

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
