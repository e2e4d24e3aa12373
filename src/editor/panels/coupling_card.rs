//! The card that asks for a new coupling's teeth, radii or lead, once its joints are picked.

use egui::{Align2, Rect, RichText, Ui, vec2};

use crate::editor::command::Command;
use crate::editor::edits::couple::CouplingDraft;
use crate::editor::widgets::meters::muted;
use crate::editor::widgets::{fields, theme};
use crate::scene::shortened;

/// `viewport` is the part of the window that shows the scene.
pub fn show(ui: &Ui, viewport: Rect, draft: &CouplingDraft) -> Vec<Command> {
    let (mut revised, mut is_accepted) = (draft.clone(), None);
    let area =
        egui::Area::new(egui::Id::unique("coupling")).order(egui::Order::Foreground).pivot(Align2::CENTER_BOTTOM);
    area.fixed_pos(viewport.center_bottom() - vec2(0.0, 14.0)).show(ui.ctx(), |ui| {
        theme::card().fill(theme::PANEL).show(ui, |ui| {
            let joints: Vec<String> = draft.axes.iter().flatten().map(|(joint, _)| shortened(joint, 20)).collect();
            ui.label(RichText::new(format!("New {}", draft.preset.word())).size(15.0).color(theme::ACCENT));
            ui.add(egui::Label::new(muted(joints.join(", ")).small()).extend());
            questions(ui, &mut revised);
            ui.horizontal(|ui| {
                for (label, accepts) in [("Couple", true), ("Cancel", false)] {
                    if ui.add(egui::Button::new(label).selected(accepts)).clicked() {
                        is_accepted = Some(accepts);
                    }
                }
            });
        })
    });
    let revision = (revised != *draft).then_some(Command::ReviseCoupling(revised));
    revision.into_iter().chain(is_accepted.map(Command::FinishCoupling)).collect()
}

fn questions(ui: &mut Ui, draft: &mut CouplingDraft) {
    egui::Grid::new("questions").show(ui, |ui| {
        for (question, answer) in draft.preset.questions().into_iter().zip(&mut draft.answers) {
            ui.label(question.label);
            let typed = fields::number(ui, question.label, *answer, &(1e-6..=1e9), question.unit, 80.0);
            *answer = typed.and_then(|value| value.number()).unwrap_or(*answer);
            ui.label(muted(question.unit));
            ui.end_row();
        }
    });
    if let Some(label) = draft.preset.reversal() {
        ui.checkbox(&mut draft.is_reversed, label);
    }
}
