//! The choices that are remembered from one run to the next, in `settings.json`.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::storage::JsonFile;
use crate::render::Quality;
use crate::sim::History;

/// The settings that belong to no panel and no tool.
pub struct Preferences {
    /// The window's size when it is not maximised, in points.
    pub window_size: [f32; 2],
    pub is_maximized: bool,
    /// `None` leaves the choice to the graphics adapter.
    pub quality: Option<Quality>,
    /// The memory that the timeline may use, in bytes.
    pub rewind_budget: usize,
    /// From 1 to 100.
    pub volume: f32,
    pub is_muted: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            window_size: [1280.0, 720.0],
            is_maximized: false,
            quality: None,
            rewind_budget: History::USUAL_BUDGET,
            volume: 70.0,
            is_muted: false,
        }
    }
}

impl Preferences {
    pub fn settings(&mut self) -> [Entry<'_>; 7] {
        let [width, height] = &mut self.window_size;
        [
            ("window_width", Setting::Points(width)),
            ("window_height", Setting::Points(height)),
            ("maximized", Setting::Flag(&mut self.is_maximized)),
            ("quality", Setting::Quality(&mut self.quality)),
            ("rewind_megabytes", Setting::Megabytes(&mut self.rewind_budget)),
            ("volume", Setting::Points(&mut self.volume)),
            ("muted", Setting::Flag(&mut self.is_muted)),
        ]
    }
}

/// A key of the file, and the variable that it stands for. Each owner of settings lists its own.
pub type Entry<'a> = (&'static str, Setting<'a>);

pub enum Setting<'a> {
    Flag(&'a mut bool),
    /// Points, or a percentage.
    Points(&'a mut f32),
    /// The variable is in bytes, and the file in megabytes.
    Megabytes(&'a mut usize),
    Quality(&'a mut Option<Quality>),
}

impl Setting<'_> {
    fn to_json(&self) -> Json {
        match self {
            Self::Flag(flag) => json!(flag),
            Self::Points(points) => json!(points.round() as u32),
            Self::Megabytes(bytes) => json!(**bytes >> 20),
            Self::Quality(quality) => json!(word_for(**quality)),
        }
    }

    /// A value that makes no sense leaves the variable as it is.
    fn set(&mut self, value: &Json) -> Option<()> {
        let number = value.as_f64().filter(|number| (1.0..=16384.0).contains(number));
        match self {
            Self::Flag(flag) => **flag = value.as_bool()?,
            Self::Points(points) => **points = number? as f32,
            Self::Megabytes(bytes) => **bytes = (number? as usize).checked_mul(1 << 20)?,
            Self::Quality(quality) => {
                let all = [None, Some(Quality::Low), Some(Quality::Medium), Some(Quality::High)];
                **quality = all.into_iter().find(|&quality| *value == word_for(quality))?;
            }
        }
        Some(())
    }
}

fn word_for(quality: Option<Quality>) -> String {
    quality.map_or("automatic".into(), |quality| format!("{quality:?}").to_lowercase())
}

pub fn to_json(entries: &[Entry]) -> Json {
    entries.iter().map(|(key, setting)| (*key, setting.to_json())).collect()
}

pub struct SettingsFile {
    file: JsonFile,
    /// The settings as they were when last read or written.
    known: Json,
}

impl SettingsFile {
    /// Sets `entries` from the file in `folder`.
    pub fn load(folder: Option<&Path>, entries: &mut [Entry]) -> Self {
        let file = JsonFile::new(folder, "settings.json");
        let stored = file.read();
        entries.iter_mut().for_each(|(key, setting)| _ = setting.set(&stored[*key]));
        Self { file, known: to_json(entries) }
    }

    /// Writes only after a change, so that a second window that is left alone undoes nothing.
    pub fn save(&mut self, entries: &[Entry]) {
        let settings = to_json(entries);
        if settings != self.known {
            self.file.write(&settings);
            self.known = settings;
        }
    }
}
