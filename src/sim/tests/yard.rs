//! The shipped yard, played through the truck's controls alone.

use glam::{DQuat, DVec3};

use super::load;
use crate::sim::{EventKind, Sim};

struct Player {
    sim: Sim,
}

impl Player {
    fn new() -> Self {
        Self { sim: load("include = ['yard']") }
    }

    fn number(&self, path: &str) -> f64 {
        self.sim.get(path).unwrap().number().unwrap()
    }

    fn position(&self, name: &str) -> DVec3 {
        self.sim.get(&format!("{name}.position")).unwrap().numbers().unwrap().into()
    }

    fn line(&self) -> String {
        self.sim.shown_lines().collect()
    }

    fn put(&mut self, control: &str, value: f64) {
        self.sim.set(&format!("{control}.value"), value).unwrap();
    }

    fn wait(&mut self, seconds: f64) {
        self.sim.run_until(self.sim.time() + seconds);
    }

    fn hold(&mut self, control: &str, value: f64, seconds: f64) {
        self.put(control, value);
        self.wait(seconds);
        self.put(control, 0.0);
        self.wait(0.2);
    }

    #[track_caller]
    fn hold_until(&mut self, control: &str, value: f64, done: impl Fn(&Self) -> bool) {
        let deadline = self.sim.time() + 60.0;
        self.put(control, value);
        while !done(self) {
            assert!(self.sim.time() < deadline, "`{control}` never got there, and the screen says: {}", self.line());
            self.sim.step();
        }
        self.put(control, 0.0);
    }

    /// Holds the control for as long as the screen asks for it in these words.
    #[track_caller]
    fn obey(&mut self, words: &str, control: &str, value: f64) {
        assert!(self.line().contains(words), "{}", self.line());
        self.hold_until(control, value, |player| !player.line().contains(words));
    }

    /// Slews by `degrees`, and lets the swing pass.
    fn slew(&mut self, degrees: f64) {
        self.hold("slew", degrees.signum(), degrees.abs() / 15.0);
        self.wait(5.0);
    }

    /// Of a body's +Z, in degrees about +Y.
    fn heading(&self, name: &str) -> f64 {
        let rotation = DQuat::from_array(self.sim.get(&format!("{name}.rotation")).unwrap().numbers().unwrap());
        let forward = rotation * DVec3::Z;
        forward.x.atan2(forward.z).to_degrees()
    }

    /// Slews to the left (1) or right (−1), and telescopes, until the boom's tip is over `name`.
    fn reach_for(&mut self, name: &str, side: f64) {
        let way = (self.position(name) - self.position("turret")).with_y(0.0);
        self.slew(side * (side * (way.x.atan2(way.z).to_degrees() - self.heading("turret"))).rem_euclid(360.0));
        let short = (way.length() - self.number("crane.radius")) / self.number("crane.boom_angle").to_radians().cos();
        self.hold("telescope", short.signum(), short.abs() / 0.4);
        self.wait(5.0);
    }

    fn pick_up(&mut self) {
        self.obey("Hold F", "hoist", -1.0);
        self.wait(1.0);
        self.obey("Press G", "grab", 1.0);
        self.obey("Hold R", "hoist", 1.0);
    }

    fn set_down(&mut self) {
        self.obey("Hold F", "hoist", -1.0);
        self.hold_until("hoist", -0.5, |player| player.number("hoist_rope.tension") < 100.0);
        self.obey("press G", "grab", 1.0);
        self.wait(1.0);
    }

    /// Up to where the first job's crate hangs over its zone.
    fn carrying_the_crate(anti_sway: f64) -> Self {
        let mut player = Self::new();
        player.put("anti_sway", anti_sway);
        player.wait(0.5);
        player.obey("Hold X", "outriggers", 1.0);
        player.obey("Hold Up", "luff", 1.0);
        assert!(player.line().contains("Hold Left"));
        player.slew(90.0);
        player.pick_up();
        assert!(player.line().contains("Hold Left"));
        player.slew(180.0);
        player
    }

    /// The points, seconds, sway, knocks and total of the one job scored since the last call.
    #[track_caller]
    fn score(&mut self, job: u32) -> [f64; 5] {
        let mut results = Vec::new();
        for event in self.sim.take_events() {
            match event.kind {
                EventKind::Log { text } => results.push(text),
                EventKind::ScriptError { text, .. } => panic!("{text}"),
                _ => {}
            }
        }
        let [result] = &results[..] else { panic!("{results:?}, and the screen says: {}", self.line()) };
        let figures = result.strip_prefix(&format!("Job {job}:")).unwrap();
        let words = figures.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
        words.filter_map(|word| word.parse().ok()).collect::<Vec<_>>().try_into().unwrap()
    }
}

#[test]
fn the_first_delivery_is_taught_played_and_scored() {
    let mut player = Player::carrying_the_crate(1.0);
    player.set_down();
    let [points, seconds, sway, knocks, total] = player.score(1);
    assert!(player.position("crate").distance(DVec3::new(-5.4, 0.55, -1.1)) < 0.5);
    assert!((15.0..40.0).contains(&seconds) && sway > 0.0 && knocks == 0.0, "{}", player.line());
    assert!(points >= 90.0 && total == points && player.line().contains("points"), "{}", player.line());
    player.wait(7.0);
    assert!(player.line().starts_with("Job 2 of 5"));
}

#[test]
fn dawdling_swinging_and_dropping_each_cost_points() {
    let play = |anti_sway: f64, delay: f64, drops: bool| {
        let mut player = Player::carrying_the_crate(anti_sway);
        player.wait(delay);
        if drops {
            player.hold("grab", 1.0, 2.0);
        } else {
            player.set_down();
        }
        player.score(1)
    };
    let [best, _, least_sway, ..] = play(1.0, 0.0, false);
    let ([slow, seconds, ..], [swung, _, sway, ..]) = (play(1.0, 40.0, false), play(0.0, 0.0, false));
    let [dropped, _, _, knocks, _] = play(1.0, 0.0, true);
    assert!(seconds > 55.0 && slow < best, "{slow} after {seconds} s");
    assert!(sway > least_sway && swung < best, "{swung} with {sway}°");
    assert_eq!((knocks, dropped), (1.0, best - 15.0));
}

#[test]
fn every_job_can_be_done() {
    let mut player = Player::carrying_the_crate(1.0);
    player.set_down();
    player.score(1);
    let deliver = |player: &mut Player, job: u32, cargo: &str, zone: &str, side: f64| {
        player.hold_until("hoist", 1.0, |player| player.position("hook").y > 3.6);
        player.reach_for(cargo, 1.0);
        player.pick_up();
        player.hold("hoist", 1.0, 1.5);
        player.reach_for(zone, side);
        player.set_down();
        player.score(job);
        player.wait(7.0);
    };
    let drive = |player: &mut Player, steer: f64, throttle: f64, done: &dyn Fn(&Player) -> bool| {
        player.put("steer", steer);
        player.hold_until("throttle", throttle, done);
        player.hold("brake", 1.0, 3.0);
    };
    player.wait(7.0);
    player.obey("Hold Up", "luff", 1.0);
    player.hold_until("luff", 1.0, |player| player.number("crane.boom_angle") > 33.0);
    deliver(&mut player, 2, "barrel", "belt_zone", 1.0);

    player.hold("hoist", 1.0, 4.0);
    player.obey("Hold Z", "outriggers", -1.0);
    drive(&mut player, 0.0, 0.1, &|player| player.position("chassis").z > 23.5);
    player.obey("Hold X", "outriggers", 1.0);
    deliver(&mut player, 3, "pipes", "pipe_zone", 1.0);
    deliver(&mut player, 4, "barrel", "barrel_zone", 1.0);

    player.hold_until("luff", -1.0, |player| player.number("crane.boom_angle") < 20.0);
    player.hold_until("hoist", 1.0, |player| player.position("hook").y > 3.6);
    player.reach_for("container", 1.0);
    player.obey("Hold F", "hoist", -1.0);
    player.obey("Press G", "grab", 1.0);
    player.obey("Hold R", "hoist", 1.0);
    assert!(player.line().contains("Too heavy") && player.position("container").y < 1.4, "{}", player.line());

    player.hold("grab", 1.0, 0.1);
    player.hold("hoist", 1.0, 3.0);
    player.hold("telescope", -1.0, 25.0);
    player.hold("outriggers", -1.0, 10.0);
    drive(&mut player, 1.0, 0.08, &|player| player.heading("chassis") > 88.0);
    drive(&mut player, 0.0, 0.08, &|player| player.position("turret").x > 13.0);
    player.hold("outriggers", 1.0, 10.0);
    player.hold_until("luff", 1.0, |player| player.number("crane.boom_angle") > 30.0);
    deliver(&mut player, 5, "container", "container_zone", -1.0);
    assert_eq!(player.line(), "");
}

#[test]
fn left_alone_everything_falls_asleep_and_the_parcels_wait_on_the_outfeed() {
    let mut player = Player::new();
    player.wait(30.0);
    let world = player.sim.world();
    let awake = player
        .sim
        .bodies()
        .map(|body| body.id)
        .filter(|id| world.body(*id).is_dynamic() && !world.body(*id).is_asleep());
    assert_eq!(awake.map(|id| player.sim.name_of(id)).collect::<Vec<_>>(), [""; 0]);
    assert!(["parcel_1", "parcel_2"].iter().all(|name| (13.5..19.0).contains(&player.position(name).z)));
}

#[test]
fn jobs_can_be_skipped_and_the_script_outlives_anything_removed() {
    let mut player = Player::new();
    player.hold("skip", 1.0, 0.1);
    assert!(player.line().starts_with("Job 2 of 5"));
    let names: Vec<String> = player.sim.scene().objects.keys().filter(|name| *name != "foreman").cloned().collect();
    for name in names {
        _ = player.sim.remove(&name);
        player.wait(0.11);
    }
    assert_eq!(player.line(), "");
    let events = player.sim.take_events();
    assert!(!events.iter().any(|event| matches!(event.kind, EventKind::ScriptError { .. })), "{events:?}");
}

#[test]
fn the_wind_keys_add_to_the_worlds_wind_and_it_holds_the_hook_aside() {
    let [mut calm, mut windy] = [(); 2].map(|()| Player::new());
    windy.sim.set("world.wind.x", 3.0).unwrap();
    windy.hold("yard_wind", 1.0, 4.0);
    assert!((windy.number("world.wind.x") - 23.0).abs() < 1e-9);
    [&mut calm, &mut windy].into_iter().for_each(|player| player.sim.run_until(30.0));
    assert!(windy.position("hook").x - calm.position("hook").x > 0.01);
    assert!(windy.position("stack_10").distance(calm.position("stack_10")) < 0.01);
}
