//! The keys that a line on screen asks for, as in "Hold W and A to turn left".

use crate::scene::Key;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    /// For as long as the line says so.
    Hold,
    /// Briefly, and again while the line says so.
    Tap,
    /// Once.
    Press,
}

/// Each key that follows "hold", "tap" or "press", alone or joined to another by "and".
pub fn keys_asked_for(line: &str) -> Vec<(Stroke, Key)> {
    let (mut asked, mut stroke) = (Vec::new(), None);
    for word in line.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()) {
        // The letter case tells the key A from the article, and Up from the direction.
        match (stroke, Key::ALL.iter().find(|key| key.word() == word), &*word.to_lowercase()) {
            (Some(stroke), Some(&key), _) => asked.push((stroke, key)),
            (_, _, "and") => {}
            (_, _, "hold") => stroke = Some(Stroke::Hold),
            (_, _, "tap") => stroke = Some(Stroke::Tap),
            (_, _, "press") => stroke = Some(Stroke::Press),
            _ => stroke = None,
        }
    }
    asked
}
