//! The choices that are remembered from one run to the next.

use serde_json::{Value as Json, json};

use super::sandbox::Sandbox;
use crate::render::Quality;

/// Sizes, in points.
pub struct Layout {
    /// The window's, when it is not maximised.
    pub window: [f32; 2],
    pub is_maximized: bool,
    pub outliner: f32,
    pub inspector: f32,
    pub dock: f32,
    pub console: f32,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            window: [1280.0, 720.0],
            is_maximized: false,
            outliner: 176.0,
            inspector: 356.0,
            dock: 240.0,
            console: 170.0,
        }
    }
}

enum Setting<'a> {
    Flag(&'a mut bool),
    Points(&'a mut f32),
    /// Held in bytes.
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

    /// A value that makes no sense leaves it as it is.
    fn take(self, kept: &Json) -> Option<()> {
        let number = kept.as_f64().filter(|number| (1.0..=16384.0).contains(number));
        match self {
            Self::Flag(flag) => *flag = kept.as_bool()?,
            Self::Points(points) => *points = number? as f32,
            Self::Megabytes(bytes) => *bytes = (number? as usize).checked_mul(1 << 20)?,
            Self::Quality(quality) => {
                let all = [None, Some(Quality::Low), Some(Quality::Medium), Some(Quality::High)];
                *quality = all.into_iter().find(|&quality| *kept == word_for(quality))?;
            }
        }
        Some(())
    }
}

fn word_for(quality: Option<Quality>) -> String {
    quality.map_or("automatic".into(), |quality| format!("{quality:?}").to_lowercase())
}

impl Sandbox {
    fn settings(&mut self) -> impl Iterator<Item = (&'static str, Setting<'_>)> {
        let Layout { window: [width, height], is_maximized, outliner, inspector, dock, console } = &mut self.layout;
        let own = [
            ("window_width", Setting::Points(width)),
            ("window_height", Setting::Points(height)),
            ("maximized", Setting::Flag(is_maximized)),
            ("outliner_width", Setting::Points(outliner)),
            ("inspector_width", Setting::Points(inspector)),
            ("dock_height", Setting::Points(dock)),
            ("console_height", Setting::Points(console)),
            ("panels", Setting::Flag(&mut self.shows_panels)),
            ("keys", Setting::Flag(&mut self.shows_keys)),
            ("console", Setting::Flag(&mut self.console.is_open)),
            ("quality", Setting::Quality(&mut self.quality)),
            ("rewind_megabytes", Setting::Megabytes(&mut self.timeline.budget)),
        ];
        own.into_iter().chain(self.editor.switches().map(|(key, flag)| (key, Setting::Flag(flag))))
    }

    fn settings_json(&mut self) -> Json {
        self.settings().map(|(key, setting)| (key, setting.to_json())).collect()
    }

    pub fn recall_settings(&mut self) {
        let kept = self.files.storage.settings();
        self.settings().for_each(|(key, setting)| _ = setting.take(&kept[key]));
        self.files.kept_settings = self.settings_json();
    }

    /// Writes only after a change, so that a second window that is left alone undoes nothing.
    pub fn keep_settings(&mut self) {
        let settings = self.settings_json();
        if settings != self.files.kept_settings {
            self.files.storage.keep_settings(&settings);
            self.files.kept_settings = settings;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::editor::{Document, Storage};

    fn start_in(folder: &tempfile::TempDir) -> Sandbox {
        Sandbox::new(Document::blank(), Storage::new(Some(folder.path().into())))
    }

    #[test]
    fn every_setting_comes_back_in_the_next_run() {
        let folder = tempfile::tempdir().unwrap();
        let mut first = start_in(&folder);
        first.settings().for_each(|(_, setting)| match setting {
            Setting::Flag(flag) => *flag ^= true,
            Setting::Points(points) => *points += 10.0,
            Setting::Megabytes(bytes) => *bytes *= 2,
            Setting::Quality(quality) => *quality = Some(Quality::Medium),
        });
        first.keep_settings();
        let mut second = start_in(&folder);
        assert_eq!(second.settings_json(), first.settings_json());
        assert!(second.layout.window == [1290.0, 730.0] && !second.shows_panels);
    }

    #[test]
    fn what_makes_no_sense_in_the_file_is_passed_over() {
        let folder = tempfile::tempdir().unwrap();
        let usual = start_in(&folder).settings_json();
        for text in ["", "{ \"keys\": fal", "[1]", r#"{ "window_width": -5, "keys": 3, "rewind_megabytes": 1e300 }"#] {
            std::fs::write(folder.path().join("settings.json"), text).unwrap();
            assert_eq!(start_in(&folder).settings_json(), usual, "{text}");
        }
    }
}
