//! The built-in scenes, each with a picture. `scripts/pictures` draws those.

use egui::{Align2, FontId, Rect, Sense, Stroke, StrokeKind, TextureHandle, Ui, Vec2, vec2};

use super::context::Request;
use crate::editor::theme;
use crate::scene::{BUILT_IN, BuiltIn};

// Sizes, in points.
const PICTURE: Vec2 = vec2(160.0, 90.0);
const CAPTION: f32 = 20.0;
const GAP: f32 = 8.0;
const MAX_COLUMNS: usize = 6;

#[derive(Default)]
pub struct Gallery {
    /// By scene. They are decoded when the gallery is first shown.
    pictures: Vec<Option<TextureHandle>>,
}

impl Gallery {
    /// `open` is the name of the scene that is open.
    pub fn show(&mut self, ui: &mut Ui, open: &str, requests: &mut Vec<Request>) {
        if self.pictures.is_empty() {
            self.pictures = BUILT_IN.iter().map(|scene| texture_of(scene, ui.ctx())).collect();
        }
        let room = ui.ctx().content_rect().size() - vec2(200.0, 110.0);
        let columns = ((room.x / (PICTURE.x + GAP)) as usize).clamp(1, MAX_COLUMNS);
        ui.set_width(columns as f32 * (PICTURE.x + GAP));
        ui.spacing_mut().item_spacing = Vec2::splat(GAP);
        let mut summary = "";
        egui::ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
            for (scenes, pictures) in BUILT_IN.chunks(columns).zip(self.pictures.chunks(columns)) {
                ui.horizontal(|ui| {
                    for (scene, picture) in scenes.iter().zip(pictures) {
                        let response = card(ui, scene.name, picture.as_ref(), scene.name == open);
                        if response.hovered() || response.has_focus() {
                            summary = scene.summary;
                        }
                        requests.extend(response.clicked().then_some(Request::OpenBuiltIn(scene.name)));
                    }
                });
            }
        });
        ui.add(egui::Label::new(if summary.is_empty() { "Choose a scene" } else { summary }).truncate());
    }
}

fn texture_of(scene: &BuiltIn, context: &egui::Context) -> Option<TextureHandle> {
    let picture = image::load_from_memory(scene.picture).ok()?.into_rgb8();
    let pixels = egui::ColorImage::from_rgb([picture.width(), picture.height()].map(|side| side as usize), &picture);
    Some(context.load_texture(scene.name, pixels, egui::TextureOptions::LINEAR))
}

fn card(ui: &mut Ui, name: &str, picture: Option<&TextureHandle>, is_open: bool) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(PICTURE + vec2(0.0, CAPTION), Sense::click());
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, is_open, name));
    let (frame, is_lit) =
        (Rect::from_min_size(rect.min, PICTURE), is_open || response.hovered() || response.has_focus());
    picture.into_iter().for_each(|picture| egui::Image::new(picture).corner_radius(5).paint_at(ui, frame));
    if is_lit {
        ui.painter().rect_stroke(frame, 5.0, Stroke::new(2.0, theme::ACCENT), StrokeKind::Inside);
    }
    let title = name[..1].to_uppercase() + &name[1..].replace('-', " ");
    let color = if is_lit { theme::ACCENT } else { theme::TEXT };
    ui.painter().text(rect.left_bottom(), Align2::LEFT_BOTTOM, title, FontId::proportional(14.0), color);
    response
}
