//! Finds a font on the system for letters that the built-in ones lack. Nothing is read until such a letter is shown.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use egui::epaint::text::{FallbackRequest, FontData, FontInsert, FontProvider};
use fontdb::{Database, FaceInfo, ID, Stretch, Style, Weight};
use skrifa::{FontRef, MetadataProvider};

pub struct SystemFonts {
    installed: LazyLock<Database>,
    /// The fonts read so far. egui asks once for each of its families, which then share the bytes.
    loaded: Mutex<HashMap<ID, FontData>>,
}

impl Default for SystemFonts {
    fn default() -> Self {
        let list = || {
            let mut installed = Database::new();
            installed.load_system_fonts();
            installed
        };
        Self { installed: LazyLock::new(list), loaded: Mutex::default() }
    }
}

impl FontProvider for SystemFonts {
    fn font_for(&self, request: &FallbackRequest<'_>) -> Option<FontInsert> {
        let letter = request.cluster.chars().next()?;
        let mut faces: Vec<&FaceInfo> = self.installed.faces().collect();
        faces.sort_by_key(|face| (oddness(face), &face.post_script_name));
        let has_letter = |bytes: &[u8], index| FontRef::from_index(bytes, index).is_ok_and(|font| draws(&font, letter));
        let face = faces.into_iter().find(|face| self.installed.with_face_data(face.id, has_letter) == Some(true))?;
        let mut loaded = self.loaded.lock().ok()?;
        let read = |bytes: &[u8], index| FontData { index, ..FontData::from_owned(bytes.to_vec()) };
        let data = loaded.get(&face.id).cloned().or_else(|| self.installed.with_face_data(face.id, read))?;
        loaded.insert(face.id, data.clone());
        Some(FontInsert::new(&format!("system {}", face.id), data, Vec::new()))
    }
}

/// A sort key that is lowest for an upright, regular face with no serifs, like the interface's own.
fn oddness(face: &FaceInfo) -> impl Ord {
    const PLAIN: [&str; 6] = ["Sans", "Gothic", "Hei", "PingFang", "Segoe", "Arial"];
    let is_named = |word: &&str| face.post_script_name.contains(word);
    (
        // This font of macOS has a placeholder for every letter.
        is_named(&"LastResort"),
        face.style != Style::Normal || face.stretch != Stretch::Normal,
        face.weight.0.abs_diff(Weight::NORMAL.0),
        !PLAIN.iter().any(is_named),
        face.monospaced,
    )
}

/// Whether the font has an outline for the letter. A font of bitmaps alone would show nothing.
fn draws(font: &FontRef, letter: char) -> bool {
    font.charmap().map(letter).is_some_and(|glyph| font.outline_glyphs().get(glyph).is_some())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    #[ignore = "needs a font with Chinese; scripts/test runs it"]
    fn the_system_is_searched_only_for_letters_that_the_built_in_fonts_lack() {
        let (context, fonts) = (egui::Context::default(), Arc::new(SystemFonts::default()));
        context.add_font_provider(fonts.clone());
        let shows = |text: &str| {
            [egui::FontId::proportional(14.0), egui::FontId::monospace(14.0)]
                .iter()
                .all(|font| context.fonts_mut(|fonts| fonts.has_glyphs(font, text)))
        };
        assert!(shows("Příliš žluťoučký kůň") && LazyLock::get(&fonts.installed).is_none());
        assert!(shows("货箱") && fonts.loaded.lock().unwrap().len() == 1);
    }
}
