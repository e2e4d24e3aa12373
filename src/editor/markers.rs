//! What is drawn over the scene for the mouse: dots to pick, the gizmo, the grab's line and the aim of a click.

use egui::{Align2, CursorIcon, Painter, Pos2, Ui, vec2};

use super::handle::{arc, draw_dot, draw_line};
use super::lens::Lens;
use super::pick::{self, Spot};
use super::viewport::Drag;
use super::{Editor, Tool, theme};
use crate::scene::{Kind, Object};
use crate::sim::Sim;

/// More would hide the scene and slow the frame, so a larger scene marks only the joints of what is inspected.
const MAX_DOTS: usize = 300;

impl Editor {
    /// The joints and spawners that have a dot. While someone only plays, none has.
    pub(super) fn marked<'a>(&self, sim: &'a Sim) -> Vec<&'a str> {
        if self.tool == Tool::Grab && self.selection.is_empty() {
            return Vec::new();
        }
        let all = || sim.scene().objects.of_kinds(&[Kind::Joint, Kind::Spawner]);
        let has_room_for_all = all().nth(MAX_DOTS).is_none();
        let inspected = self.selection.last().map(String::as_str);
        let is_of_interest = |object: &Object| match object {
            Object::Joint(joint) => {
                inspected.is_some()
                    && [Some(joint.name.as_str()), joint.body.as_deref(), joint.connected_body.as_deref()]
                        .contains(&inspected)
            }
            _ => true,
        };
        all().filter(|object| has_room_for_all || is_of_interest(object)).map(Object::name).take(MAX_DOTS).collect()
    }

    pub(super) fn draw_markers(&self, ui: &Ui, pointer: Option<Pos2>, lens: &Lens, sim: &Sim) {
        let painter = &ui.painter_at(lens.rect);
        for (name, frame) in
            self.marked(sim).into_iter().filter_map(|name| Some((name, pick::frame_of(sim, name, lens.share)?)))
        {
            draw_dot(
                painter,
                lens,
                frame.position,
                3.5,
                if self.selection.iter().any(|selected| selected == name) { theme::ACCENT } else { theme::LINK },
            );
        }
        let gizmo = self.gizmo(sim, lens);
        gizmo.lines.iter().for_each(|(points, width, color)| draw_line(painter, lens, points, *width, *color));
        let lit = match &self.drag {
            Some(Drag::Handle(drag)) => {
                Some((drag.handle.tip.clone(), format!("{}  {}", drag.handle.tip, drag.readout)))
            }
            Some(_) => None,
            None => pointer
                .and_then(|pointer| self.handle_under(pointer, lens, sim))
                .map(|handle| (handle.tip.clone(), handle.tip)),
        };
        gizmo
            .handles
            .iter()
            .for_each(|handle| handle.draw(painter, lens, lit.as_ref().is_some_and(|(tip, _)| *tip == handle.tip)));
        let Some(pointer) = pointer else { return };
        if let Some((_, text)) = lit {
            theme::tag(painter, Align2::LEFT_TOP, pointer + vec2(20.0, 18.0), text);
        }
        if let (Some(held), Some(Drag::Grab(distance))) = (sim.held_point(lens.share), &self.drag) {
            draw_line(painter, lens, &[held, lens.ray(pointer).at(*distance)], 2.0, theme::TEXT);
            draw_dot(painter, lens, held, 4.0, theme::ACCENT);
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        }
        if self.placing.is_some() || self.tool == Tool::Join {
            self.draw_aim(painter, pointer, lens, sim);
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
        }
    }

    /// A ring on the surface where a click would land, with the axis that a hinge would get.
    fn draw_aim(&self, painter: &Painter, pointer: Pos2, lens: &Lens, sim: &Sim) {
        let spots = self.first_spot.iter().cloned().chain(Spot::under(pointer, lens, sim, self.snaps));
        let mut points = Vec::new();
        for (point, normal) in spots.map(|spot| spot.in_world(sim, lens.share)) {
            let size = lens.metres(point, 10.0);
            draw_line(
                painter,
                lens,
                &arc(point, normal, normal.any_orthonormal_vector() * size, [0.0, std::f64::consts::TAU]),
                2.0,
                theme::ACCENT,
            );
            draw_line(painter, lens, &[point, point + normal * size * 2.5], 2.0, theme::ACCENT);
            points.push(point);
        }
        draw_line(painter, lens, &points, 1.0, theme::TEXT);
    }
}
