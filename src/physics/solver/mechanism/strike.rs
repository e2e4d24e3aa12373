//! One round of an impact: the impulses that turn the closing contacts around, with the joints and ropes holding.

use super::row::Purpose;
use super::stage::MAX_ROUNDS;
use super::{Mechanism, block};
use crate::physics::collision::Contact;
use crate::physics::solver::Island;
use crate::physics::world::World;

impl Mechanism {
    /// Changes the velocities of `group`. `struck` gives the part of each of its contacts that takes part.
    pub fn strike(&mut self, world: &mut World, group: &Island, struck: impl Fn(&World, usize) -> Contact) {
        self.gather_links(world, group, |_| false);
        group.contacts.iter().for_each(|&index| self.add_contact(world, group, index, &struck(world, index)));
        self.analyse_graph();
        self.load_bodies(0.0);
        self.build_rows(world, Purpose::Impact);
        for _ in 0..MAX_ROUNDS {
            self.system.solve();
            self.system.update_grips();
            if self.system.is_settled() {
                break;
            }
        }
        self.break_overloaded_links(world);
        let share = self.share_that_adds_no_energy();
        self.system.rows.iter_mut().for_each(|row| row.impulse *= share);
        if !self.system.velocities.as_flattened().iter().all(|part| part.is_finite()) {
            return;
        }
        self.joints.iter_mut().for_each(|joint| joint.note_impulse(&self.system));
        self.ropes.iter_mut().for_each(|rope| rope.note_impulse(&self.system));
        for (mover, velocity) in self.movers[..self.free_count].iter().zip(&self.system.velocities) {
            let ((velocity, spin), body) = (block::split(velocity), &mut world.bodies[mover.id]);
            body.motion.velocity = body.motion.velocity.lerp(velocity, share);
            body.motion.spin = body.motion.spin.lerp(spin, share);
            body.steadying.spin += body.motion.spin - mover.motion.spin;
        }
        self.store_links(world);
    }

    /// With friction off the centre line, Newton's law of restitution can create energy (Kane 1984).
    /// A share s of the impulses does the work s·Σλu + s²·ΣλΔu/2, so there is always a share that does none.
    fn share_that_adds_no_energy(&self) -> f64 {
        let (mut taken, mut returned) = (0.0, 0.0);
        for row in &self.system.rows {
            taken -= row.impulse * (row.last_rate - row.target + row.rebound);
            returned += row.impulse * (self.system.rate(row, &self.system.velocities) - row.last_rate) / 2.0;
        }
        if returned > taken.max(0.0) { taken.max(0.0) / returned } else { 1.0 }
    }
}
