//! The mouse in the viewport, from egui's events to the scene and the simulation.

use egui::{Event, Modifiers, PointerButton, Pos2, Sense, Ui};
use egui_kittest::Harness;
use glam::DVec3;

use super::gizmos::{handle_at, projection};
use super::*;
use crate::editor::gizmos::builder::build_gizmo;

/// A body on a hinge, with another that hangs from it by a rope.
const MACHINE: &str = "[[body]]\nname = 'a'\nshapes = [{ type = 'sphere', radius = 0.3 }]
    [[body]]\nname = 'b'\nposition = [1, 0, 0]\nshapes = [{ type = 'sphere', radius = 0.3 }]
    [[joint]]\nname = 'pin'\ntype = 'hinge'\naxis = [0, 0, 1]\nconnected_body = 'a'
    [[rope]]\nname = 'line'\nbody = 'a'\nconnected_body = 'b'";

struct Mouse(Harness<'static, (Editor, Sim)>);

impl Mouse {
    fn new(text: &str) -> Self {
        let show = |ui: &mut Ui, (editor, sim): &mut (Editor, Sim)| {
            let response = ui.interact(projection().rect, egui::Id::unique("viewport"), Sense::CLICK | Sense::DRAG);
            let commands = editor.viewport_input(ui, &response, &projection(), sim);
            editor.apply(commands, sim);
            editor.draw_viewport_overlay(ui, &response, &projection(), sim);
        };
        Self(Harness::builder().with_size(projection().rect.size()).with_step_dt(0.02).build_ui_state(show, open(text)))
    }

    fn send(&mut self, at: DVec3, event: impl FnOnce(Pos2) -> Event) -> &mut (Editor, Sim) {
        self.0.event(event(projection().project(at).unwrap()));
        self.0.step();
        self.0.state_mut()
    }

    fn move_to(&mut self, at: DVec3) -> &mut (Editor, Sim) {
        self.send(at, Event::PointerMoved)
    }

    fn button(&mut self, at: DVec3, pressed: bool) -> &mut (Editor, Sim) {
        self.move_to(at);
        self.send(at, |pos| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        })
    }

    fn click(&mut self, at: DVec3) -> &mut (Editor, Sim) {
        self.button(at, true);
        self.button(at, false)
    }
}

#[test]
fn a_machine_moves_as_a_whole_with_what_holds_it_and_escape_puts_it_back() {
    let mut mouse = Mouse::new(MACHINE);
    let (editor, sim) = mouse.0.state_mut();
    sim.run_until(0.3);
    let (original, height) = (editor.scene().clone(), number(sim, "b.position.y"));
    editor.select("a", false);
    editor.choose_tool(Tool::Move);
    let from = handle_at(&build_gizmo(editor.view(sim), &projection()), "Move along Y");
    let to = from + DVec3::Y * 2.03;
    for is_cancelled in [true, false] {
        mouse.button(from, true);
        let (editor, sim) = mouse.move_to(to);
        assert!((number(sim, "b.position.y") - height - 2.0).abs() < 1e-9 && number(sim, "pin.position.length") < 1e-6);
        if is_cancelled {
            editor.run(Action::Cancel, sim);
            let (editor, sim) = mouse.move_to(to + DVec3::Y);
            assert!(*editor.scene() == original && !editor.can(Action::Undo) && number(sim, "b.position.y") == height);
        }
        let (editor, _) = mouse.button(to, false);
        assert!(!editor.is_dragging() && editor.selection == ["a"]);
    }
    let (editor, sim) = mouse.0.state_mut();
    assert_eq!(editor.scene().body("b").unwrap().position, DVec3::new(1.0, 2.0, 0.0));
    editor.run(Action::Undo, sim);
    assert!(*editor.scene() == original && (number(sim, "b.position.y") - height).abs() < 1e-9);
}

#[test]
fn clicks_go_through_all_that_is_under_the_pointer_and_empty_space_clears_the_selection() {
    let mut mouse = Mouse::new(MACHINE);
    for wanted in ["line", "b", "line"] {
        assert_eq!(mouse.click(DVec3::X * 0.8).0.selection, [wanted]);
    }
    assert!(mouse.click(DVec3::Y * 3.0).0.selection.is_empty());
}

#[test]
fn dragging_a_body_pulls_it_without_editing_the_scene() {
    let mut mouse = Mouse::new("[[body]]\nname = 'ball'\nshapes = [{ type = 'sphere', radius = 0.3 }]");
    mouse.button(DVec3::ZERO, true);
    let (_, sim) = mouse.move_to(DVec3::Y * 2.0);
    sim.run_until(2.0);
    assert!((number(sim, "ball.position.y") - 2.0).abs() < 0.5);
    let (editor, sim) = mouse.button(DVec3::Y * 2.0, false);
    assert!(sim.held_point(1.0).is_none() && !editor.document.is_changed());
}

#[test]
fn a_prefab_is_placed_by_one_click_and_joined_to_the_ground_by_two_more() {
    let mut mouse = Mouse::new("format = 1");
    let (editor, sim) = mouse.0.state_mut();
    editor.apply([Command::ChoosePrefab(GROUPS[0].1[0])], sim);
    let (editor, _) = mouse.click(DVec3::X * 2.0);
    assert_eq!(editor.scene().body("box").unwrap().position, DVec3::new(2.0, 0.5, 0.0));
    editor.choose_tool(Tool::Join);
    mouse.click(DVec3::new(2.0, 1.0, 0.0));
    let (editor, _) = mouse.click(DVec3::X * -2.0);
    assert!(editor.selection == ["hinge"] && editor.prompt().is_none());
    assert_eq!(editor.scene().body("box").unwrap().position, DVec3::new(-2.0, 0.5, 0.0));
}

#[test]
fn a_moved_body_snaps_against_its_neighbour_and_one_shape_moves_alone() {
    let mut mouse = Mouse::new(
        "[[body]]\nname = 'a'\nshapes = [{ type = 'box', size = [1, 1, 1] }, { type = 'sphere', radius = 0.1 }]
        [[body]]\nname = 'wall'\nkind = 'static'\nposition = [2.537, 0, 0]\nshapes = [{ type = 'box', size = [1, 1, 1] }]",
    );
    let mut drag = |shape, tooltip, shift: DVec3, path| {
        let (editor, sim) = mouse.0.state_mut();
        editor.select("a", false);
        editor.apply([Command::ChooseTool(Tool::Move), Command::ChooseShape(shape)], sim);
        let from = handle_at(&build_gizmo(editor.view(sim), &projection()), tooltip);
        mouse.button(from, true);
        mouse.move_to(from + shift);
        number(&mouse.button(from + shift, false).1, path)
    };
    assert_eq!(drag(None, "Move along X", DVec3::X * 0.98, "a.position.x"), 1.0);
    assert_eq!(drag(None, "Move along X", DVec3::X * 0.47, "a.position.x"), 1.537);
    assert_eq!(drag(Some(1), "Move shapes 1 position along Y", DVec3::Y, "a.shapes.1.position.y"), 1.0);
    assert_eq!(number(&mouse.0.state().1, "a.position.y"), 0.0);
}

#[test]
fn a_snapped_point_stays_on_its_body() {
    let (_, sim) = open("[[body]]\nname = 'a'\nshapes = [{ type = 'cylinder', radius = 0.93, length = 0.77 }]");
    let mut random = Rng::with_seed(1);
    for _ in 0..300 {
        let aim = DVec3::from([(); 3].map(|()| random.f64() - 0.5)) * DVec3::new(1.3, 0.77, 1.3);
        let picked = crate::editor::edits::join::SurfacePoint::under(
            projection().project(aim).unwrap(),
            &projection(),
            &sim,
            true,
        );
        let point = picked.unwrap().point;
        assert!((point.with_y(0.0).length() - 0.93).max(point.y.abs() - 0.385).abs() < 3e-4, "{point}");
    }
}

#[test]
fn an_instance_is_clicked_whole_and_then_by_member_and_the_tape_measures() {
    let mut mouse = Mouse::new("[[instance]]\nname = 'truck'\nscene = 'crane-truck'\nwithout = ['ground']");
    assert_eq!(mouse.click(DVec3::Y * 1.2).0.selection, ["truck"]);
    let (editor, sim) = mouse.click(DVec3::Y * 1.2);
    assert!(editor.scene().is_member(editor.selection.active().unwrap()));
    editor.run(Action::Measure, sim);
    mouse.click(DVec3::X * 4.0);
    let (editor, _) = mouse.click(DVec3::new(4.0, 0.0, 3.0));
    let ends = editor.tools.tape.as_ref().unwrap();
    assert!((ends[0].point.distance(ends[1].point) - 3.0).abs() < 1e-6);
}
