use glam::DVec3;

use super::load;
use crate::scene::{Scene, Subject};
use crate::sim::{History, Sim};
use crate::testing::Random;

/// Closures that share a variable, a cycle, a metatable, an object as a key, and chance.
const WIND: &str = r#"
    [[body]]
    name = 'leaf'
    shapes = [{ type = 'sphere', radius = 0.1 }]
    [[script]]
    name = 'wind'
    owner = 'leaf'
    source = """
        local total, seen = 0, setmetatable({}, { __index = function() return 0.5 end })
        local function add(part) total = total + part end
        local function mean(count) return total / count end
        seen.self, steps = seen, 0
        function on_step()
          steps = steps + 1
          add(math.random(3) - 2 + seen[nx_current().GameObjectOwner])
          seen[nx_current().GameObjectOwner] = math.random() * #("ab"):rep(2)
          for key, value in pairs(seen.self) do if type(value) == 'number' then add(value) end end
          impulse('leaf', { mean(steps), 0, 0 })
        end"""
"#;

/// Runs for `steps`, with `meddle` before each. Returns the history and the hash at every step.
fn recorded(sim: &mut Sim, budget: usize, steps: u64, meddle: impl Fn(&mut Sim)) -> (History, Vec<u64>) {
    let (mut history, mut hashes) = (History::new(sim, budget), vec![sim.hash()]);
    for _ in 0..steps {
        meddle(sim);
        history.take_inputs(sim);
        sim.step();
        let events = sim.take_events();
        assert!(events.iter().all(|event| event.kind.parts().0 != "script_error"), "{events:?}");
        history.note_step(sim, &events);
        hashes.push(sim.hash());
    }
    (history, hashes)
}

/// Lowers the hook on a crate, latches, lifts and slews.
fn lift(sim: &mut Sim) {
    let keys = [
        (5, "hoist", -1.0),
        (100, "hoist", 0.0),
        (130, "grab", 1.0),
        (133, "grab", 0.0),
        (140, "hoist", 1.0),
        (230, "slew", 1.0),
    ];
    for (_, control, value) in keys.into_iter().filter(|key| key.0 == sim.step_count()).collect::<Vec<_>>() {
        sim.set(&format!("{control}.value"), value).unwrap();
    }
}

const CRATE: &str = "include = ['crane-truck']
    [[body]]\nname = 'load'\nmass = 300\nposition = [0, 0.25, 4.4]\nshapes = [{ type = 'box', size = [0.8, 0.5, 0.8] }]";

#[test]
fn any_step_restored_runs_on_to_the_uninterrupted_hash() {
    let mut random = Random::new(7);
    let built_in = |name: &str| format!("include = ['{name}']");
    for (text, steps) in
        [(built_in("billiards"), 120), (built_in("sorting-line"), 1200), (WIND.into(), 2300), (CRATE.into(), 330)]
    {
        let meddle = |sim: &mut Sim| {
            if sim.scene().has("hoist") {
                lift(sim)
            }
        };
        let mut whole = load(&text);
        let (history, hashes) = recorded(&mut whole, History::USUAL_BUDGET, steps, meddle);
        assert!(!whole.scene().has("load") || whole.get("load.position.y").unwrap().number().unwrap() > 0.5);
        for step in [0, 1, steps].into_iter().chain((0..6).map(|_| random.below(steps as usize) as u64)) {
            let mut sim = history.restore(step);
            assert_eq!(sim.hash(), hashes[step as usize], "step {step} of {text}");
            while sim.step_count() < steps {
                meddle(&mut sim);
                sim.step();
            }
            assert_eq!(sim.hash(), whole.hash(), "from step {step} of {text}");
        }
    }
}

#[test]
fn a_scripts_variables_are_kept_as_an_image_so_its_record_stays_short() {
    let mut sim = load(WIND);
    sim.run_until(30.0);
    let early = allocation_counter::measure(|| sim.run_until(30.0 + 1024.0 / 60.0 * 10.0));
    assert!(early.bytes_current.abs() < 100_000, "{early:?}");
}

#[test]
fn edits_and_grabs_are_repeated_and_a_cut_forgets_them() {
    let scene = Scene::built_in("cradle").unwrap();
    let mut edited = scene.clone();
    edited.assign(&Subject::World, "gravity.x", &2.0.into()).unwrap();
    let meddle = |sim: &mut Sim| {
        let ball = sim.bodies().map(|body| body.id).find(|&id| sim.world().body(id).is_dynamic()).unwrap();
        match sim.step_count() {
            20 => sim.grab(ball, sim.world().body(ball).center()),
            21..40 => sim.pull_toward(sim.world().body(ball).center() + DVec3::Z * 0.01),
            40 => sim.let_go(),
            50 => sim.sync(&edited),
            _ => {}
        }
    };
    let (mut history, hashes) = recorded(&mut Sim::new(&scene), History::USUAL_BUDGET, 80, meddle);
    assert!((0..=80).rev().all(|step| history.restore(step).hash() == hashes[step as usize]));
    assert!(history.is_repeatable_before(0.3) && !history.is_repeatable_before(0.4));
    history.cut_at(&history.restore(10));
    assert!(history.steps() == [0, 10] && history.is_repeatable_before(9.0));
}

#[test]
fn a_large_scene_is_copied_beside_other_work_unless_it_has_had_inputs() {
    let mut sim = load("include = ['pyramid']");
    sim.step();
    let mut history = History::new(&mut sim, 4 << 30);
    let size_with_one_copy = history.size();
    // The next copy is due after about half a second.
    while history.size() < size_with_one_copy * 3 / 2 {
        sim.step();
        history.note_step(&sim, &[]);
        if sim.step_count() < 50 {
            sim.set("ball.mass", 1.0 + sim.time()).unwrap();
        }
        if sim.step_count().is_multiple_of(2) {
            history.take_inputs(&mut sim);
        }
        assert_eq!(history.copy_during(&sim, || 7), 7);
        history.take_inputs(&mut sim);
    }
    assert_eq!((sim.step_count(), history.restore(50).hash()), (50, sim.hash()));
}

#[test]
fn a_recorded_drive_saved_as_cues_replays_to_the_same_hash() {
    let mut scene = Scene::parse(CRATE).unwrap();
    let mut driven = Sim::new(&scene);
    let (history, _) = recorded(&mut driven, History::USUAL_BUDGET, 330, lift);
    scene.cues = history.cues_before(driven.time()).cloned().collect();
    let mut replay = load(scene.written_for(None).unwrap().text());
    replay.run_until(driven.time());
    assert_eq!((replay.hash(), scene.cues.len()), (driven.hash(), 6));
}

#[test]
fn history_stays_within_its_budget_as_the_allocator_counts_it() {
    const BUDGET: usize = 4 << 20;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for name in ["yard", "sorting-line", "ragdolls"] {
        let drive = |sim: &mut Sim| _ = sim.set("slew.value", (sim.time() * 3.0).sin());
        let (history, _) = pool.install(|| recorded(&mut load(&format!("include = ['{name}']")), BUDGET, 900, drive));
        assert!(history.size() <= BUDGET);
        let counted = history.size();
        let freed = -allocation_counter::measure(|| drop(history)).bytes_current as usize;
        assert!((counted / 3..=counted + 400_000).contains(&freed) && freed <= BUDGET, "{name}: {freed} of {counted}");
    }
    let (history, _) = recorded(&mut load(WIND), 1 << 20, 60_000, |_| {});
    assert!(history.steps()[0] > 0 && history.size() <= 1 << 20);
}

#[test]
fn the_usual_budget_holds_two_minutes_of_the_working_yard() {
    let drive = |sim: &mut Sim| {
        ["throttle", "slew", "steer"].iter().for_each(|control| {
            if sim.step_count().is_multiple_of(20) {
                sim.set(&format!("{control}.value"), 0.3 * sim.time().sin()).unwrap();
            }
        })
    };
    let (history, _) = recorded(&mut load("include = ['yard']"), History::USUAL_BUDGET, 60 * 125, drive);
    assert!(history.times()[1] - history.times()[0] >= 120.0 && history.size() <= History::USUAL_BUDGET);
}
