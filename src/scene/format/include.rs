//! Follows `include` lists to all the files and built-in scenes whose objects a scene takes in.

use std::path::Path;

use super::document::Document;
use super::source::Source;
use crate::scene::error::{SceneError, shortened};

pub const MAX_INCLUDES: usize = 16;

/// The documents that `main` includes, each before any that includes it, and then `main`; and the warnings.
pub fn gather(main: Document) -> Result<(Vec<Document>, Vec<String>), SceneError> {
    let mut walk = Walk::default();
    walk.visit(main)?;
    Ok((walk.documents, walk.warnings))
}

/// A depth-first walk through the includes.
#[derive(Default)]
struct Walk {
    /// The names that have been followed, without `.toml`. Each is followed only once.
    seen: Vec<String>,
    /// The scenes on the way from the main one to the one being visited, each with whether it has objects.
    chain: Vec<(Source, bool)>,
    documents: Vec<Document>,
    warnings: Vec<String>,
}

impl Walk {
    fn visit(&mut self, mut document: Document) -> Result<(), SceneError> {
        self.chain.push((document.source().clone(), document.has_objects()));
        for name in document.included_names() {
            if let Some(cause) = self.follow(document.source(), &name)? {
                document.report_at("include", cause);
            }
        }
        self.chain.pop();
        self.documents.push(document);
        Ok(())
    }

    /// Visits the scene that `parent` includes as `name`, or returns why it cannot be included.
    fn follow(&mut self, parent: &Source, name: &str) -> Result<Option<String>, SceneError> {
        let stem = name.strip_suffix(".toml").unwrap_or(name);
        let is_plain = !name.contains(['/', '\\', ':']);
        let path = parent.folder.as_ref().filter(|_| is_plain).map(|folder| folder.join(name));
        let circle_start = path.as_ref().and_then(|path| self.place_in_chain(path));
        let is_new = !self.seen.iter().any(|known| known == stem);
        if let Some(start) = circle_start {
            let circle = self.describe_circle(start);
            // A circle is harmless unless it would take in some file's objects a second time.
            if is_new && self.chain[start].1 {
                return Ok(Some(circle));
            }
            if self.warnings.iter().all(|warning| !warning.contains("go in a circle")) {
                self.warn(parent, &circle);
            }
        }
        if !is_new {
            return Ok(None);
        }
        self.seen.push(stem.to_owned());
        if self.seen.len() > MAX_INCLUDES {
            return Ok(Some(format!("a scene may `include` at most {MAX_INCLUDES} others")));
        }
        if !is_plain {
            return Ok(Some(format!("an included scene must lie in the same folder, and {name:?} does not")));
        }
        let found = circle_start.map(|start| Ok(self.chain[start].0.clone()));
        let source = match found.unwrap_or_else(|| Source::find(path.as_deref(), stem)) {
            Ok(source) => source,
            Err(error) => return Ok(Some(format!("cannot include {error}"))),
        };
        if let Some(folder) = parent.folder.as_ref().filter(|_| source.path.is_none())
            && let Some(file) = self.similar_file(folder, &source.name)
        {
            let cause = format!(
                "`include` takes {name:?} for the built-in scene `{}`; to include the file of nearly that name, write {file:?}",
                source.name
            );
            self.warn(parent, &cause);
        }
        self.visit(Document::new(source)?).map(|()| None)
    }

    fn warn(&mut self, parent: &Source, cause: &str) {
        self.warnings.push(format!("{}: {}", parent.name, shortened(cause, 400)));
    }

    /// Where in the chain the file at `path` is, under whatever name or link.
    fn place_in_chain(&self, path: &Path) -> Option<usize> {
        // Comparing two files opens them, which would wait for ever on a pipe.
        let is_same = |known: &Path| {
            known == path || known.is_file() && path.is_file() && same_file::is_same_file(known, path).unwrap_or(false)
        };
        self.chain.iter().position(|(source, _)| source.path.as_deref().is_some_and(is_same))
    }

    /// The message for an include that leads from the end of the chain back to its entry `start`.
    fn describe_circle(&self, start: usize) -> String {
        let paths = self.chain[start..].iter().filter_map(|(source, _)| source.path.as_ref()?.file_name());
        let files: Vec<_> = paths.map(|file| file.to_string_lossy()).collect();
        let (first, rest) = files.split_first().map_or(("", &[][..]), |(first, rest)| (first, rest));
        let between: String = rest.iter().map(|file| format!("{file}, which includes ")).collect();
        format!(
            "the includes go in a circle: {first} includes {between}{}",
            if rest.is_empty() { "itself" } else { first }
        )
    }

    /// A file in `folder` that the user may have meant by the name of a built-in scene: one whose name differs from it
    /// only in letter case, in what separates its words, or by `.toml`. The including files themselves do not count.
    fn similar_file(&self, folder: &Path, built_in: &str) -> Option<String> {
        let letters = |name: &str| {
            let name = name.to_lowercase();
            // Notepad adds `.txt` unasked, and Explorer hides it.
            name.trim_end_matches(".toml.txt").trim_end_matches(".toml").replace(['-', '_', ' '], "")
        };
        let names =
            folder.join(".").read_dir().ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let similar = names.filter(|name| letters(name) == letters(built_in));
        similar.filter(|name| folder.join(name).is_file() && self.place_in_chain(&folder.join(name)).is_none()).min()
    }
}
