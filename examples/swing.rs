//! Swings a tonne on a rope with no window, and hauls it in: `cargo run --example swing --no-default-features`.

use derrick::{Scene, Sim};

const SCENE: &str = r#"
[[body]]
name = "load"
position = [3, 1, 0]
mass = 1000
shapes = [{ type = "sphere", radius = 0.3 }]

[[rope]]
name = "line"
body = "load"
connected_anchor = [0, 5, 0]
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut sim = Sim::new(&Scene::parse(SCENE)?);
    println!("time (s)   x (m)   length (m)   tension (N)");
    for half_seconds in 1..=16 {
        if half_seconds == 9 {
            sim.set("line.winch.speed", -0.5)?;
        }
        sim.run_until(0.5 * f64::from(half_seconds));
        let number = |path| sim.get(path).map(|value| value.number().unwrap_or(f64::NAN));
        let (x, length, tension) = (number("load.position.x")?, number("line.length")?, number("line.tension")?);
        println!("{:8.1} {x:7.2} {length:12.2} {tension:13.0}", sim.time());
    }
    Ok(())
}
