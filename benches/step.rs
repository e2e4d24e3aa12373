//! The time of a step on one thread: `cargo bench --no-default-features`.

use std::time::Instant;

use derrick::{Scene, Sim};

const RUNS: usize = 5;

/// Links of 1 kg and 0.5 m, hanging 10° off plumb, the last of which weighs a tonne.
fn chain(links: u32) -> String {
    let (sine, cosine) = 10_f64.to_radians().sin_cos();
    let link = |index: u32| {
        let (depth, mass) = (0.5 * f64::from(index) + 0.25, if index + 1 == links { 1000 } else { 1 });
        let above = index.checked_sub(1).map_or(String::new(), |above| format!("connected_body = 'link{above}'"));
        format!(
            "[[body]]\nname = 'link{index}'\nmass = {mass}\nposition = [{}, {}, 0]\nrotation = [0, 0, 10]
            shapes = [{{ type = 'capsule', radius = 0.05, length = 0.4 }}]
            [[joint]]\nname = 'pin{index}'\ntype = 'ball'\nanchor = [0, 0.25, 0]\nbody = 'link{index}'\n{above}\n",
            depth * sine,
            -depth * cosine,
        )
    };
    (0..links).map(link).collect()
}

/// The yard, with the truck on its way and the crane moving.
fn working_yard() -> String {
    let cue = |control: &str| format!("[[cue]]\nset = '{control}.value'\nto = 0.5\n");
    format!("include = ['yard']\n{}", ["throttle", "slew", "luff", "telescope"].map(cue).concat())
}

/// The best of several runs of five simulated seconds, in milliseconds a step.
fn time(text: &str) -> f64 {
    let scene = Scene::parse(&format!("world.sleep = false\n{text}")).expect("the scene is valid");
    let run = |_| {
        let (mut sim, started) = (Sim::new(&scene), Instant::now());
        sim.run_until(5.0);
        started.elapsed().as_secs_f64() * 1000.0 / 300.0
    };
    (0..RUNS).map(run).fold(f64::INFINITY, f64::min)
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("no pool exists yet");
    let [short, long] = [100, 1000].map(|links| time(&chain(links)));
    println!("chain of 100 links    {short:7.3} ms a step");
    println!("chain of 1,000 links  {long:7.3} ms a step, {:.1} times as long", long / short);
    println!("yard, crane working   {:7.3} ms a step", time(&working_yard()));
}
