//! What is known of a shape's file, under its name.

use egui::{Label, RichText, Ui};

use crate::assets::Asset;
use crate::editor::widgets::meters::muted;
use crate::editor::widgets::theme;

pub fn show(ui: &mut Ui, asset: &Asset) {
    let text = match &asset.model {
        Ok(model) => {
            let (mesh, notes) = (&model.mesh, asset.notes.iter().map(|note| format!("; {note}")));
            let kind = if mesh.is_ground {
                ""
            } else if mesh.repairs.is_closed {
                ", closed"
            } else {
                ", open"
            };
            muted(format!("{} triangles{kind}{}", mesh.triangles.len(), notes.collect::<String>()))
        }
        Err(cause) => RichText::new(format!("A box stands in for it, since {cause}.")).color(theme::ERROR),
    };
    ui.add(Label::new(text).wrap());
}
