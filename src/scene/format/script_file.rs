//! Finds the text of a script, and keeps a script's `file` within the scene's folder.

use std::path::Path;

use super::built_in::SCRIPTS;
use super::source::read_text;
use crate::assets::{Trouble, confine};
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
    let shown = folder.join(file);
    let path = confine(folder, file).map_err(|trouble| match trouble {
        Trouble::Outside => format!("a script's `file` must lie within the scene's folder, and {file:?} does not"),
        Trouble::Unreadable(error) => {
            format!("the script {} cannot be read: {}", shown.display(), why_unreadable(&error))
        }
        Trouble::NotPlain => format!("the script {} is not a plain file", shown.display()),
    })?;
    let text = read_text(&path).map_err(|error| error.to_string())?;
    Ok(Code::from_disk(text, folder, path))
}
