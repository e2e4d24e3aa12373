//! Finds the text of a script, and keeps a script's `file` within the scene's folder.

use std::path::{Component, Path};

use super::built_in::SCRIPTS;
use super::source::read_text;
use crate::scene::error::{Faults, why_unreadable};
use crate::scene::model::{Code, MAX_SCRIPTS, Script, ScriptTexts};

/// Adds a script's text to `texts`. `folder` is the scene's. `source_at` is the file and line of the script's `source`.
pub fn load_script(
    texts: &mut ScriptTexts,
    script: &Script,
    folder: Option<&Path>,
    source_at: (&str, usize),
    faults: &mut Faults,
) {
    let code = match (&script.file, &script.source) {
        _ if texts.count() >= MAX_SCRIPTS && texts.get(&script.name).is_none() => {
            Err(format!("a scene may have at most {MAX_SCRIPTS} scripts"))
        }
        (Some(file), _) => read_script(folder, file),
        (None, source) => Ok(Code::inline(source.as_deref().unwrap_or_default(), source_at.0, source_at.1)),
    };
    match code {
        Ok(code) => texts.insert(script.name.clone(), code),
        Err(cause) => faults.report_at("file", cause),
    }
}

/// Reads a script's `file`. `folder` is `None` for a scene that is in no file, which can use only the built-in scripts.
pub fn read_script(folder: Option<&Path>, file: &str) -> Result<Code, String> {
    let Some(folder) = folder else {
        let found = SCRIPTS.iter().find(|(name, _)| *name == file);
        let (_, text) =
            found.ok_or("a scene that is not read from a file cannot read a script's `file`; use `source`")?;
        return Ok(Code::inline(text, file, 1));
    };
    let outside = || format!("a script's `file` must lie within the scene's folder, and {file:?} does not");
    let depth = Path::new(file).components().try_fold(0_usize, |depth, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    });
    depth.ok_or_else(outside)?;
    let path = folder.join(file);
    let unreadable = |error| format!("the script {} cannot be read: {}", path.display(), why_unreadable(&error));
    // A link may lead out of the folder too.
    let (real_path, real_folder) =
        (path.canonicalize().map_err(unreadable)?, folder.join(".").canonicalize().map_err(unreadable)?);
    if !real_path.starts_with(real_folder) {
        return Err(outside());
    }
    if !real_path.is_file() {
        return Err(format!("the script {} is not a plain file", path.display()));
    }
    let text = read_text(&path).map_err(|error| error.to_string())?;
    Ok(Code::from_disk(text, folder, path))
}
