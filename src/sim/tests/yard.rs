//! The shipped yard: its scores, its conveyor line and its wind.

use glam::DVec3;

use super::pupil::Pupil;
use crate::scene::{Key, Scene};
use crate::sim::EventKind;

fn in_the_yard() -> Pupil {
    Pupil::new(&Scene::built_in("yard").unwrap())
}

impl Pupil {
    fn number(&self, path: &str) -> f64 {
        self.sim.get(path).unwrap().number().unwrap()
    }

    fn position(&self, name: &str) -> DVec3 {
        self.sim.get(&format!("{name}.position")).unwrap().numbers().unwrap().into()
    }

    #[track_caller]
    fn obey_until(&mut self, done: impl Fn(&Self) -> bool) {
        while !done(self) {
            assert!(self.sim.time() < 300.0, "the screen says: {}", self.line());
            self.obey_for_a_step();
        }
    }

    /// Finishes the first job, and returns its points, seconds, sway and knocks.
    #[track_caller]
    fn first_score(&mut self) -> [f64; 4] {
        assert!(self.obey(1, 400.0), "the screen says: {}", self.line());
        let words = self.results[0]["Job 1:".len()..].split(|letter: char| !letter.is_ascii_digit() && letter != '.');
        Vec::from_iter(words.filter_map(|word| word.parse().ok()).take(4)).try_into().unwrap()
    }
}

#[test]
fn the_first_delivery_is_taught_with_its_sway_and_scores_well() {
    let mut pupil = in_the_yard();
    pupil.obey_until(|pupil| pupil.line().contains("sway"));
    assert!(!pupil.sim.is_true_at("grab.latched"));
    let [points, _, sway, knocks] = pupil.first_score();
    assert!(pupil.position("crate").with_y(0.0).distance(pupil.position("crate_zone").with_y(0.0)) < 1.0);
    assert!(points >= 90.0 && sway > 0.0 && knocks == 0.0, "{:?}", pupil.results);
    pupil.hold(&[], 7.0);
    assert!(pupil.line().starts_with("Job 2 of 5"));
}

#[test]
fn a_boom_that_is_too_high_is_brought_down_again() {
    let mut pupil = in_the_yard();
    pupil.hold(&[Key::X], 10.0);
    pupil.hold(&[Key::Up], 25.0);
    assert!(pupil.number("crane.boom_angle") > 70.0 && pupil.first_score()[0] >= 70.0, "{:?}", pupil.results);
}

#[test]
fn dawdling_swinging_and_dropping_each_cost_points_and_the_result_says_why() {
    type Strokes = &'static [(&'static [Key], f64)];
    let mistakes: [(&str, Strokes); 3] = [
        ("taking over", &[(&[], 60.0)]),
        (
            "sway over",
            &[(&[Key::T], 0.1), (&[Key::Left], 2.0), (&[Key::Right], 2.0), (&[Key::Left], 2.0), (&[Key::Right], 2.0)],
        ),
        ("knocks:", &[(&[Key::G], 0.1), (&[], 2.0)]),
    ];
    for (reason, strokes) in mistakes {
        let mut pupil = in_the_yard();
        pupil.obey_until(|pupil| pupil.position("crate").y > 1.2);
        strokes.iter().for_each(|(keys, seconds)| pupil.hold(keys, *seconds));
        assert!(pupil.first_score()[0] < 90.0 && pupil.results[0].contains(reason), "{:?}", pupil.results);
    }
}

#[test]
fn left_alone_everything_falls_asleep_and_the_parcels_wait_on_the_outfeed() {
    let mut pupil = in_the_yard();
    pupil.hold(&[], 30.0);
    let world = pupil.sim.world();
    let awake = pupil
        .sim
        .bodies()
        .map(|body| body.id)
        .filter(|id| world.body(*id).is_dynamic() && !world.body(*id).is_asleep());
    assert_eq!(awake.map(|id| pupil.sim.name_of(id)).collect::<Vec<_>>(), [""; 0]);
    assert!(["parcel_1", "parcel_2"].iter().all(|name| (13.5..19.0).contains(&pupil.position(name).z)));
}

#[test]
fn jobs_can_be_skipped_and_the_script_outlives_anything_removed() {
    let mut pupil = in_the_yard();
    pupil.hold(&[Key::J], 0.1);
    pupil.hold(&[], 0.2);
    assert!(pupil.line().starts_with("Job 2 of 5"));
    let names: Vec<String> = pupil.sim.scene().objects.keys().filter(|name| *name != "foreman").cloned().collect();
    for name in names {
        _ = pupil.sim.remove(&name);
        pupil.sim.run_until(pupil.sim.time() + 0.11);
    }
    assert_eq!(pupil.line(), "");
    let events = pupil.sim.take_events();
    assert!(!events.iter().any(|event| matches!(event.kind, EventKind::ScriptError { .. })), "{events:?}");
}

#[test]
fn the_wind_keys_add_to_the_worlds_wind_and_it_holds_the_hook_aside() {
    let [mut calm, mut windy] = [(); 2].map(|()| in_the_yard());
    windy.sim.set("world.wind.x", 3.0).unwrap();
    windy.hold(&[Key::V], 4.0);
    windy.hold(&[], 0.2);
    assert!((windy.number("world.wind.x") - 23.0).abs() < 1e-9);
    [&mut calm, &mut windy].into_iter().for_each(|pupil| pupil.sim.run_until(30.0));
    assert!(windy.position("hook").x - calm.position("hook").x > 0.01);
    assert!(windy.position("stack_10").distance(calm.position("stack_10")) < 0.01);
}
