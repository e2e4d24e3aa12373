use super::world::World;

impl World {
    /// Changes with any bit of any body's motion, joint's load or rope's state.
    pub fn digest(&self) -> u64 {
        let bodies = self.bodies.iter().flat_map(|(_, body)| {
            let motion = &body.motion;
            let vectors =
                [motion.frame.position, motion.velocity, motion.spin].into_iter().flat_map(|part| part.to_array());
            vectors.chain(motion.frame.rotation.to_array()).chain([f64::from(body.is_asleep())])
        });
        let joints = self.joints.iter().flat_map(|(_, joint)| {
            let load = joint.load();
            [load.force.to_array(), load.torque.to_array(), [joint.twist, f64::from(joint.broken), 0.0]]
                .into_iter()
                .flatten()
        });
        let ropes = self.ropes.iter().flat_map(|(_, rope)| [rope.length, rope.tension(), f64::from(rope.broken)]);
        // FNV-1a, a word at a time, with a rotation so that high bits reach the low ones.
        let mix = |hash: u64, number: f64| (hash ^ number.to_bits()).wrapping_mul(0x100_0000_01b3).rotate_left(29);
        let nodes = self.soft_bodies.iter().filter_map(|&id| self.bodies[id].soft()).flat_map(|soft| soft.particles());
        let nodes = nodes.flat_map(|(_, position, velocity)| [position, velocity]).flat_map(|part| part.to_array());
        bodies.chain(nodes).chain(joints).chain(ropes).fold(0xcbf2_9ce4_8422_2325, mix)
    }
}
