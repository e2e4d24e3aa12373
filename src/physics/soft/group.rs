//! Soft bodies that act on each other, with the rigid bodies that they meet, solved together.
//!
//! Each Newton iteration finds the contact forces by Gauss-Seidel against the bodies' exact compliance. Rigid bodies
//! take part as free bodies, under the other forces that they last felt; `coupling.rs` makes up for the rest.

use glam::DVec3;

use super::coupling::{Law, Scratch};
use super::links::{End, Link, Rigid};
use super::newton::Newton;
use super::touch::Site;
use super::{Burden, Soft};
use crate::physics::body::BodyId;
use crate::physics::pool::Pool;
use crate::physics::world::World;

const MAX_ITERATIONS: usize = 20;
/// Times in an iteration that newly closed contacts are taken in.
const MAX_ROUNDS: usize = 6;
/// In cells: sweeps end when they move nothing this far.
const TOLERANCE: f64 = 1e-6;

#[derive(Default)]
pub struct Group {
    pub members: Vec<BodyId>,
    pub newtons: Vec<Newton>,
    pub rigids: Vec<Rigid>,
    pub links: Vec<Link>,
    pub laws: Pool<Law>,
    pub burdens: Pool<Burden>,
    pub coupling: Scratch,
    /// By member, in the last iteration.
    is_settled: Vec<bool>,
    /// By member and slot: how far the nodes have moved during the sweeps.
    pub moved: Vec<Vec<DVec3>>,
}

pub fn soft_of(world: &World, id: BodyId) -> &Soft {
    world.bodies[id].soft().expect("a member is soft")
}

impl Group {
    pub fn solve(&mut self, world: &World, duration: f64) {
        self.iterate(world, duration, false);
        let jolted = self
            .newtons
            .iter_mut()
            .zip(&self.members)
            .map(|(newton, &id)| newton.note_jolt(&world.bodies[id], soft_of(world, id), duration));
        if jolted.filter(|&is_jolted| is_jolted).count() > 0 {
            self.iterate(world, duration, true);
            self.newtons
                .iter_mut()
                .zip(&self.members)
                .for_each(|(newton, &id)| _ = newton.note_jolt(&world.bodies[id], soft_of(world, id), duration));
        }
        self.linearize(duration);
    }

    fn iterate(&mut self, world: &World, duration: f64, is_jolted: bool) {
        self.newtons.resize_with(self.members.len(), Newton::default);
        self.moved.resize_with(self.members.len(), Vec::new);
        self.gather_links(world, duration);
        let cells = self.members.iter().map(|&id| soft_of(world, id).mesh.cell);
        let tolerance = TOLERANCE * cells.fold(f64::INFINITY, f64::min);
        for (newton, &id) in self.newtons.iter_mut().zip(&self.members) {
            newton.prepare(world, id, soft_of(world, id), duration, is_jolted);
        }
        for iteration in 0..MAX_ITERATIONS {
            self.newtons
                .iter_mut()
                .zip(&self.members)
                .for_each(|(newton, &id)| newton.refresh_factor(soft_of(world, id)));
            self.find_steps();
            for round in 0..MAX_ROUNDS {
                if !(self.engage(tolerance) || round == 0 && self.links.iter().any(|link| link.is_engaged)) {
                    break;
                }
                self.sweep(tolerance);
                self.find_steps();
            }
            // The first step is taken whole, so that the later ones start clear of all obstacles.
            let Self { newtons, members, is_settled, .. } = self;
            let softs = || members.iter().map(|&id| soft_of(world, id));
            is_settled.clear();
            is_settled
                .extend(newtons.iter_mut().zip(softs()).map(|(newton, soft)| newton.take_step(soft, iteration > 0)));
            if !is_settled.contains(&false) {
                break;
            }
            for ((newton, soft), _) in
                newtons.iter_mut().zip(softs()).zip(is_settled).filter(|(_, is_settled)| **is_settled)
            {
                newton.resume(soft);
            }
        }
    }

    /// Finds each body's step under the present forces, and each link's offset after it.
    fn find_steps(&mut self) {
        let Self { newtons, rigids, links, .. } = self;
        newtons.iter_mut().for_each(|newton| newton.forces.fill(DVec3::ZERO));
        rigids.iter_mut().for_each(|rigid| rigid.shift = rigid.free);
        for link in links.iter().filter(|link| link.is_engaged) {
            link.site.parts().for_each(|(node, weight)| newtons[link.member].forces[node] += link.force * weight);
            match link.other {
                End::Given => {}
                End::Rigid(index, arm) => rigids[index].push(-link.force, arm),
                End::Soft(other, site, _) => {
                    site.parts().for_each(|(node, weight)| newtons[other].forces[node] -= link.force * weight)
                }
            }
        }
        newtons.iter_mut().for_each(Newton::find_step);
        let after =
            |member: usize, site: &Site| site.blend(&newtons[member].shifts) + site.blend(&newtons[member].step);
        for link in links {
            let other = match link.other {
                End::Given => DVec3::ZERO,
                End::Rigid(index, arm) => rigids[index].shift_at(arm),
                End::Soft(other, site, _) => after(other, &site),
            };
            link.offset = link.start + after(link.member, &link.site) - other;
        }
    }

    /// Takes in the contacts that the steps would close too far. Returns whether there were any.
    fn engage(&mut self, tolerance: f64) -> bool {
        let closing = self
            .links
            .iter_mut()
            .filter(|link| !link.is_engaged && link.normal.is_some_and(|normal| link.offset.dot(normal) < -tolerance));
        closing.map(|link| link.is_engaged = true).count() > 0
    }
}
