//! Loops of alike links. In a large island their contacts with the ground are iterated, which may not show in what they do.

use std::f64::consts::TAU;

use crate::near;
use crate::support::*;

/// The counts and the masses lie on both sides of those that make a loop a track. On ball joints each plate bears its own load, as it would not on hinges.
#[test]
fn a_loaded_ring_of_plates_slides_as_far_as_friction_says_and_stays_closed() {
    let (speed, friction) = (2.0, 0.2);
    for (count, heaviest) in [(11, 50.0), (12, 50.0), (12, 195.0), (12, 205.0), (24, 50.0)] {
        let (radius, sliding) = (0.3 * f64::from(count), format!("friction = 1; velocity = [{speed}, 0, 0]"));
        let place = |turns: f64| DQuat::from_rotation_y(TAU * turns / f64::from(count)) * dvec3(radius, 0.1, 0.0);
        let mut parts = vec![ground(&format!("friction = {}", friction * friction))];
        for index in 0..count {
            let (name, center) = (format!("p{index}"), place(index.into()));
            let mass = if index == 0 { heaviest } else { 50.0 };
            parts.push(block(&name, dvec3(1.0, 0.2, 1.0), center, &format!("mass = {mass}; {sliding}")));
            let keys = format!("anchor = {}", place(f64::from(index) + 0.5) - center);
            parts.push(joint(&format!("pin{index}"), "ball", [&name, &format!("p{}", (index + 1) % count)], &keys));
            for load in 0..32 {
                let offset =
                    dvec3(f64::from(load % 4) - 1.5, f64::from(load / 16) + 1.0, f64::from(load / 4 % 4) - 1.5);
                let (size, keys) = (dvec3(0.19, 0.2, 0.19), format!("mass = 4; {sliding}"));
                parts.push(block(&format!("{name}_{load}"), size, center + offset * 0.2, &keys));
            }
        }
        let mut sim = start(&parts);
        let weight = (f64::from(count) * (50.0 + 32.0 * 4.0) + heaviest - 50.0) * G;
        near!(sim.wait(0.5).vector("ground.contact_force"), dvec3(friction, -1.0, 0.0) * weight, 0.02 * weight);
        let gaps =
            sim.watch(1.0, |sim| largest((0..count).map(|index| sim.number(&format!("pin{index}.position.length")))));
        near!(largest(gaps), 0.0, 1e-4);
        let distance = speed * speed / (2.0 * friction * G);
        near!(sim.vector("p1.position"), place(1.0) + DVec3::X * distance, 0.02 * distance);
        near!(sim.number("p0.position.y"), 0.1, 1e-3);
    }
}
