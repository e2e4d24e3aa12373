//! Finds a scene's text, in a file or among the built-in scenes, and decodes it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::built_in::BUILT_IN;
use crate::scene::error::{SceneError, quoting, shortened, suggestion, why_unreadable};

const MAX_FILE_BYTES: u64 = 32 << 20;

/// The text of one scene or script, and where it is from.
#[derive(Clone)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    pub text: Arc<str>,
    /// Where the files that it includes are looked for.
    pub folder: Option<PathBuf>,
    /// `None` for a built-in scene, and for text that is in no file.
    pub path: Option<PathBuf>,
}

impl Source {
    /// `text`, as if it were the contents of the file at `path`.
    pub fn of_text(text: &str, path: Option<&Path>) -> Self {
        let name = path.map_or("scene".into(), |path| path.display().to_string());
        let folder = path.and_then(Path::parent).map(Path::to_owned);
        Self { name, text: text.into(), folder, path: path.map(Path::to_owned) }
    }

    /// The file at `path` or, failing that, the built-in scene `fallback`.
    pub fn find(path: Option<&Path>, fallback: &str) -> Result<Self, SceneError> {
        let built_in = BUILT_IN.iter().find(|scene| scene.name.eq_ignore_ascii_case(fallback));
        match (path, built_in) {
            (Some(path), None) if path.exists() => Self::read(path),
            (Some(path), _) if path.is_file() => Self::read(path),
            (_, Some(scene)) => Ok(Self { name: scene.name.into(), text: scene.text.into(), folder: None, path: None }),
            _ if fallback.contains(['.', '/', '\\']) => Err(SceneError::whole_file(fallback, "there is no such file")),
            _ => {
                let hint = suggestion(&shortened(fallback, 60), BUILT_IN.iter().map(|scene| scene.name));
                Err(SceneError::whole_file(fallback, format!("there is no such file or built-in scene{hint}")))
            }
        }
    }

    pub fn read(path: &Path) -> Result<Self, SceneError> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        let outcome = std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
        outcome
            .map_err(|error| SceneError::whole_file(&name, format!("cannot be read: {}", why_unreadable(&error))))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(SceneError::whole_file(&name, format!("a file may be at most {} MB", MAX_FILE_BYTES >> 20)));
        }
        let text = decode(&bytes).map_err(|before| {
            let cause = "this is not UTF-8 text, nor UTF-16 with a byte order mark; save the file as UTF-8";
            let line = format!("{}…", before.rsplit('\n').next().unwrap_or_default());
            SceneError { mistakes: vec![quoting(&name, 1 + before.matches('\n').count(), cause, &line)] }
        })?;
        Ok(Self { name, text: text.into(), folder: path.parent().map(Path::to_owned), path: Some(path.to_owned()) })
    }
}

/// A file's text, in any encoding that a scene may have.
pub fn read_text(path: &Path) -> Result<Arc<str>, SceneError> {
    Source::read(path).map(|source| source.text)
}

/// Decodes UTF-8, or UTF-16 with a byte order mark. The error holds the text that comes before the first bad byte.
fn decode(bytes: &[u8]) -> Result<String, String> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = rest.as_chunks();
        let text: String = char::decode_utf16(pairs.iter().copied().map(unit)).map_while(Result::ok).collect();
        if odd.is_empty() && text.encode_utf16().count() == pairs.len() { Ok(text) } else { Err(text) }
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            let before =
                |error: std::str::Utf8Error| String::from_utf8_lossy(&rest[..error.valid_up_to()]).into_owned();
            str::from_utf8(rest).map_err(before)?.to_owned()
        }
    };
    // UTF-16 with no byte order mark would pass for UTF-8, and only its zero bytes give it away.
    match text.split_once('\0') {
        Some((before, _)) => Err(before.to_owned()),
        None => Ok(text),
    }
}
