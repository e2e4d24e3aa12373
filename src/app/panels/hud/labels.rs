//! The labels over bodies and triggers, stacked where they would cover each other, a hook or its load.

use egui::{Align2, Pos2, Rect, Stroke, Ui, vec2};
use glam::DVec3;

use crate::editor::{Projection, object_frame, theme};
use crate::scene::{Control, Value};
use crate::sim::{Sim, VisualShape};

/// A label that would have to rise by more points than this is left out, since nobody could tell what it names.
const HIGHEST_RISE: f32 = 100.0;
/// The points between a label and its object.
const LIFT: f32 = 5.0;
/// The points between two stacked labels.
const GAP: f32 = 2.0;

pub fn show(ui: &Ui, sim: &Sim, projection: &Projection) {
    let (painter, mut anchors) = (ui.painter_at(projection.rect), anchors(sim, projection));
    // From the bottom up, so that a stack is in the order of what it names.
    anchors.sort_by(|a, b| b.0.y.total_cmp(&a.0.y));
    let (mut taken, mut texts) = (hooks_and_loads(sim, projection), Vec::new());
    let kept_clear = taken.len();
    for (anchor, label) in anchors {
        let text = theme::tag_text(&painter, label.into());
        let wanted = Align2::CENTER_BOTTOM.anchor_size(anchor - vec2(0.0, LIFT), text.size() + 2.0 * theme::TAG_MARGIN);
        if !wanted.intersects(projection.rect) {
            continue;
        }
        let place = raised_clear_of(wanted, &taken);
        if wanted.top() - place.top() <= HIGHEST_RISE {
            if place != wanted {
                painter.line_segment([anchor, place.center_bottom()], Stroke::new(1.0, theme::card().fill));
            }
            taken.push(place);
            texts.push(text);
        }
    }
    taken
        .into_iter()
        .skip(kept_clear)
        .zip(texts)
        .for_each(|(place, text)| theme::draw_tag(&painter, place.min + theme::TAG_MARGIN, text));
}

/// Where the hooks are on screen, with all that they hold.
fn hooks_and_loads(sim: &Sim, projection: &Projection) -> Vec<Rect> {
    let latches = sim.scene().controls().filter_map(|control| Some((control, control.latch.as_ref()?)));
    let held = |control: &Control| {
        if let Ok(Value::Text(name)) = sim.get(&format!("{}.held", control.name)) { name } else { String::new() }
    };
    let latched = latches
        .flat_map(|(control, latch)| [latch.body.clone(), held(control)])
        .filter_map(|name| sim.find_body(&name));
    let hanging = sim.cranes().flat_map(|(_, measurement)| measurement.hanging.iter().copied());
    let on_screen = |id| {
        let bounds = VisualShape::bounds_of(
            sim.visual_shapes(sim.name_of(id)),
            sim.world().body(id).pose_during_step(projection.interpolation),
        )?;
        let corner = |bits: u8| {
            projection.project(DVec3::select([1, 2, 4].map(|bit| bits & bit == 0).into(), bounds.min, bounds.max))
        };
        Some(Rect::from_points(&(0..8).map(corner).collect::<Option<Vec<_>>>()?))
    };
    latched.chain(hanging).filter_map(on_screen).collect()
}

fn raised_clear_of(mut place: Rect, taken: &[Rect]) -> Rect {
    // Each rise clears one other label for good, so this many rises are enough.
    for _ in taken {
        let Some(other) = taken.iter().find(|other| other.intersects(place)) else { break };
        place = place.translate(vec2(0.0, other.top() - GAP - place.bottom()));
    }
    place
}

/// Each label stands above the shapes of its body or trigger, or at the origin of a body that has none.
fn anchors<'a>(sim: &'a Sim, projection: &Projection) -> Vec<(Pos2, &'a str)> {
    let labelled = sim.bodies().filter(|body| body.has_label).filter_map(|body| sim.scene().body(sim.name_of(body.id)));
    let bodies = labelled.map(|body| (&body.name, &body.label, sim.visual_shapes(&body.name)));
    let bodies =
        bodies.chain(sim.soft_bodies().map(|(soft, ..)| (&soft.name, &soft.label, sim.visual_shapes(&soft.name))));
    let triggers = sim.triggers().map(|(trigger, _, looks)| (&trigger.name, &trigger.label, looks));
    let named = bodies.chain(triggers).filter(|(_, label, _)| !label.is_empty());
    named
        .filter_map(|(name, label, looks)| {
            let pose = object_frame(sim, name, projection.interpolation)?;
            let top = VisualShape::bounds_of(looks, pose)
                .map_or(pose.position, |bounds| bounds.center().with_y(bounds.max.y));
            Some((projection.project(top)?, label.as_str()))
        })
        .collect()
}
