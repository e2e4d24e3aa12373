//! Choosing a scene file: the desktop's dialog, or a path field where there is none.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::{Duration, Instant};

use egui::RichText;

use super::theme;

/// The desktop's dialog answers "nothing" both when it is cancelled and when it is missing; nobody cancels this fast.
const QUICKEST_CANCEL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Opener {
    pub path: String,
    is_asking: bool,
    problem: Option<String>,
    /// The desktop dialog's answer, and how long it took.
    browsing: Option<Receiver<(Option<PathBuf>, Duration)>>,
    choice: Option<PathBuf>,
}

impl Opener {
    /// Shows the desktop's dialog without blocking the window.
    pub fn browse(&mut self) {
        if self.browsing.is_none() {
            let (sender, receiver) = channel();
            let started = Instant::now();
            let dialog =
                rfd::AsyncFileDialog::new().set_title("Open a scene").add_filter("Scenes", &["toml"]).pick_file();
            std::thread::spawn(move || sender.send((pollster::block_on(dialog).map(PathBuf::from), started.elapsed())));
            self.browsing = Some(receiver);
        }
    }

    /// Shows the path field, with the reason why the last path was refused.
    pub fn ask(&mut self, problem: Option<String>) {
        (self.is_asking, self.problem) = (true, problem);
    }

    pub fn is_asking(&self) -> bool {
        self.is_asking
    }

    pub fn take_choice(&mut self) -> Option<PathBuf> {
        match self.browsing.as_ref().map(Receiver::try_recv) {
            None | Some(Err(TryRecvError::Empty)) => return self.choice.take(),
            Some(Ok((None, waited))) if waited > QUICKEST_CANCEL => {}
            Some(Ok((None, _)) | Err(TryRecvError::Disconnected)) => self.ask(None),
            Some(Ok((path, _))) => self.choice = path,
        }
        self.browsing = None;
        self.choice.take()
    }

    pub fn show(&mut self, context: &egui::Context) {
        if self.browsing.is_some() {
            context.request_repaint_after(Duration::from_millis(100));
        }
        if self.is_asking {
            let modal =
                egui::Modal::new(egui::Id::unique("open")).frame(theme::card().fill(theme::PANEL).inner_margin(18));
            self.is_asking = !modal.show(context, |ui| self.form(ui)).should_close();
        }
    }

    fn form(&mut self, ui: &mut egui::Ui) {
        ui.set_width(560.0);
        ui.heading("Open a scene");
        let label =
            ui.label(RichText::new("The path of a scene file, or the name of a built-in scene").color(theme::MUTED));
        let field = ui
            .add(egui::TextEdit::singleline(&mut self.path).desired_width(f32::INFINITY).margin(6))
            .labelled_by(label.id);
        let entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        if let Some(problem) = &self.problem {
            egui::ScrollArea::vertical()
                .max_height(240.0)
                .show(ui, |ui| ui.label(RichText::new(problem).monospace().color(theme::ERROR)));
        }
        ui.horizontal(|ui| {
            let path = self.path.trim().trim_matches('"');
            if (ui.add_enabled(!path.is_empty(), egui::Button::new("Open")).clicked() || entered) && !path.is_empty() {
                self.choice = Some(path.into());
                ui.ctx().request_repaint();
            }
            if ui.button("Cancel").clicked() {
                ui.close();
            }
        });
    }
}
