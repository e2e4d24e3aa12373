//! That things fit where they are put, and do not cover each other.

use egui::epaint::{ClippedShape, TextShape};
use egui::{Align2, Rect, Role, Shape};
use egui_kittest::kittest::Queryable;
use glam::DVec3;

use super::App;
use crate::app::input::{Command, DockTab};
use crate::app::sandbox::Sandbox;
use crate::app::storage::Folders;
use crate::editor::{Document, Notice};
use crate::scene::{Object, Scene};

impl App {
    pub(super) fn card(&self, corner: Align2) -> Rect {
        self.0.ctx.memory(|memory| memory.area_rect(egui::Id::unique(corner))).unwrap()
    }

    /// Each text that was painted, with the rectangle that cuts it.
    fn texts(&self) -> Vec<(&TextShape, Rect)> {
        let shapes = self.0.output().shapes.iter();
        shapes
            .filter_map(|ClippedShape { shape, clip_rect, .. }| match shape {
                Shape::Text(text) => Some((text, *clip_rect)),
                _ => None,
            })
            .collect()
    }

    pub(super) fn places_of(&self, wanted: &str) -> Vec<(Rect, Rect)> {
        let found = self.texts().into_iter().filter(|(text, _)| text.galley.text() == wanted);
        found.map(|(text, clip)| (text.visual_bounding_rect(), clip)).collect()
    }
}

#[test]
fn no_object_widens_the_inspector_or_sticks_out_of_it() {
    let scene = Scene::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format/every-key.toml")).unwrap();
    let kinds: std::collections::HashSet<_> = scene.objects.values().map(|object| object.kind()).collect();
    assert_eq!(kinds.len(), Object::KINDS.len());
    let mut sticking_out = Vec::new();
    for width in [300.0, 356.0] {
        let mut sandbox = Sandbox::new(Document::new(scene.clone(), "test".into(), None), Folders::default());
        sandbox.panels.layout_mut().inspector_width = width;
        let mut app = App::sized(sandbox, [1280.0, 2400.0]);
        for name in scene.objects.keys() {
            app.select(name);
            assert_eq!(app.settle().settle().0.state().panels.layout().inspector_width, width, "{name}");
            let buttons = app.0.query_all_by_role(Role::Button).map(|button| button.rect());
            if let Some(button) = buttons.into_iter().find(|button| button.right() > 1275.0) {
                sticking_out.push((width, name, button));
            }
        }
    }
    assert!(sticking_out.is_empty(), "{sticking_out:?}");
}

#[test]
fn a_conveyors_longest_key_is_written_out() {
    let mut app = App::built_in("sorting-line");
    let editor = app.0.state().session.editor();
    let belt = editor.scene().objects.values().find(|object| object.kind() == "conveyor").unwrap().name().to_owned();
    app.select(&belt);
    let texts = app.settle().texts();
    assert!(texts.iter().any(|(text, _)| text.galley.text() == "rotation max torque" && !text.galley.elided));
}

#[test]
fn a_hinge_opens_at_its_top_with_bind_keys_in_sight() {
    let mut app = App::new();
    app.press("arm").0.get_by_label("respawn").scroll_to_me();
    assert!(app.settle().settle().0.get_by_label("Body “arm”").rect().top() < 60.0);
    assert!(app.press("pivot").0.get_by_label("Joint “pivot”").rect().top() > 60.0);
    let button = app.0.get_all_by_label("Bind keys").next().unwrap();
    assert!(button.rect().bottom() < 300.0);
    button.click();
    assert!(app.settle().press("Position").shows("Up, Down") && !app.shows("Bind keys"));
}

#[test]
fn the_yard_opens_with_its_first_two_jobs_in_plain_view() {
    let app = App::built_in("yard");
    let (sandbox, cards) = (app.0.state(), [Align2::LEFT_BOTTOM, Align2::RIGHT_BOTTOM].map(|corner| app.card(corner)));
    for name in ["crate", "crate_zone", "barrel", "belt_zone"] {
        let position = DVec3::from(sandbox.session.sim().get(&format!("{name}.position")).unwrap().numbers().unwrap());
        let around = Rect::from_center_size(sandbox.projection().project(position).unwrap(), egui::Vec2::splat(80.0));
        assert!(sandbox.viewport.contains_rect(around) && !cards.iter().any(|card| card.intersects(around)), "{name}");
    }
}

#[test]
fn the_keys_the_display_and_a_notice_all_show_without_covering_each_other() {
    for (size, has_plots, last_row) in [
        ([1280.0, 720.0], false, "Skip this job"),
        ([1280.0, 720.0], true, "Skip this job"),
        ([1920.0, 1080.0], false, "Skip this job"),
        ([1100.0, 700.0], false, "Skip this job"),
        ([860.0, 520.0], false, " more"),
    ] {
        let document = Document::new(Scene::built_in("yard").unwrap(), "test".into(), None);
        let mut app = App::sized(Sandbox::new(document, Folders::default()), size);
        app.run_until(0.3);
        app.settle().unfold_keys();
        if has_plots {
            app.run(Command::ShowDock(DockTab::Plots));
        }
        app.0.state_mut().notify(Notice::info("Added 6 cues for 6.78 s of driving. Reset to watch them."));
        assert!(app.settle().shows(last_row), "{size:?}");
        let [keys, display, notice] =
            [Align2::LEFT_BOTTOM, Align2::RIGHT_BOTTOM, Align2::CENTER_BOTTOM].map(|corner| app.card(corner));
        assert!(!keys.intersects(app.card(Align2::CENTER_TOP)), "{size:?}");
        assert!(!keys.intersects(display) && app.0.state().viewport.contains_rect(keys), "{size:?}");
        // The smallest window has no room left for a notice.
        assert!(last_row == " more" || !(notice.intersects(keys) || notice.intersects(display)), "{size:?}");
    }
}

#[test]
fn the_frame_in_which_a_card_changes_shape_asks_for_another() {
    let mut app = App::built_in("yard");
    app.0.run();
    app.0.set_size(egui::vec2(1000.0, 600.0));
    app.0.step();
    assert!(app.0.ctx.has_requested_repaint());
}

#[test]
fn labels_in_one_place_are_stacked() {
    let body = |name: usize| format!("[[body]]\nname = 'b{name}'\nkind = 'static'\nlabel = 'Here'\n");
    let scene = Scene::parse(&(0..3).map(body).collect::<String>()).unwrap();
    let places = App::of(Document::new(scene, "test".into(), None)).places_of("Here");
    assert!(places.len() == 3 && places.array_windows().all(|[lower, upper]| upper.0.bottom() < lower.0.top()));
}

#[test]
fn every_chart_shows_its_last_time_whole() {
    let scene = Scene::parse("view.plots = ['world.energy', 'world.momentum.x']").unwrap();
    let app = App::of(Document::new(scene, "test".into(), None));
    let (places, edge) = (app.places_of("10 s"), app.0.state().viewport.right());
    assert!(
        places.len() == 2 && places.iter().all(|(place, clip)| place.right() <= clip.right().min(edge)),
        "{places:?}"
    );
}
