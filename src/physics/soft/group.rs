//! Soft bodies that act on each other, with the rigid bodies that they meet, solved together.
//!
//! Each Newton iteration finds the contact forces by Gauss-Seidel against the bodies' exact compliance. Rigid bodies
//! take part as free bodies, under the other forces that they last felt; `coupling.rs` makes up for the rest.

use glam::{DMat3, DVec3};

use super::newton::Newton;
use super::pins::Holder;
use super::touch::Site;
use super::{Burden, Soft};
use crate::geometry::{diagonal_of, outer};
use crate::physics::body::BodyId;
use crate::physics::world::World;

const MAX_ITERATIONS: usize = 20;
/// Times in an iteration that newly closed contacts are taken in.
const MAX_ROUNDS: usize = 6;
const MAX_SWEEPS: usize = 120;
/// In cells: sweeps end when they move nothing this far.
const TOLERANCE: f64 = 1e-6;
/// m/s: overlap is undone no faster than this.
const RECOVERY_SPEED: f64 = 0.3;

/// A contact gives way past this many times the material's stiffness, on top of what it takes to stop a cell from this
/// speed (m/s) and to hold the whole body at this acceleration (m/s²). Without a bound, the forces on a node that is
/// pinched between two parts of one machine would grow without end.
const STRENGTH: f64 = 2.0;
const STOPPED_SPEED: f64 = 20.0;
const HELD_ACCELERATION: f64 = 20.0;

/// A linear part and an angular one.
pub type Pair = [DVec3; 2];

pub struct Rigid {
    pub id: BodyId,
    /// Its displacement over the step for each newton, and for each newton metre.
    mobility: (f64, DMat3),
    /// Its displacement at its present velocity, with no soft body acting, and under the present forces.
    pub coasting: Pair,
    free: Pair,
    pub shift: Pair,
}

#[derive(Clone, Copy)]
pub enum End {
    /// One that cannot be pushed.
    Given,
    /// Its index, and the arm from its centre of mass.
    Rigid(usize, DVec3),
    /// Its index, the site, and the same by slots of its compliance.
    Soft(usize, Site, Site),
}

/// A contact or a pin. Its offset is `start`, plus the site's displacement, less the other end's.
pub struct Link {
    pub member: usize,
    /// Into the member's touches, or into its pins if it has no normal.
    pub index: usize,
    pub site: Site,
    pub listed: Site,
    pub other: End,
    start: DVec3,
    pub normal: Option<DVec3>,
    pub friction: f64,
    /// N: the most that a contact with a dynamic body pushes.
    pub strength: f64,
    /// N, on the site.
    pub force: DVec3,
    pub offset: DVec3,
    /// Whether it is being solved: it bears, or has been found to close.
    pub is_engaged: bool,
    /// How its offset answers its force.
    compliance: DMat3,
}

#[derive(Default)]
pub struct Group {
    pub members: Vec<BodyId>,
    pub newtons: Vec<Newton>,
    pub rigids: Vec<Rigid>,
    pub links: Vec<Link>,
    pub laws: Vec<super::coupling::Law>,
    pub burdens: Vec<Burden>,
    /// By member and slot: how far the nodes have moved during the sweeps.
    moved: Vec<Vec<DVec3>>,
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
        let softs: Vec<&Soft> = self.members.iter().map(|&id| soft_of(world, id)).collect();
        let tolerance = TOLERANCE * softs.iter().map(|soft| soft.mesh.cell).fold(f64::INFINITY, f64::min);
        (0..softs.len()).for_each(|member| {
            self.newtons[member].prepare(world, self.members[member], softs[member], duration, is_jolted)
        });
        for iteration in 0..MAX_ITERATIONS {
            self.newtons.iter_mut().zip(&softs).for_each(|(newton, soft)| newton.refresh_factor(soft));
            self.find_steps();
            for round in 0..MAX_ROUNDS {
                if !(self.engage(tolerance) || round == 0 && self.links.iter().any(|link| link.is_engaged)) {
                    break;
                }
                self.sweep(tolerance);
                self.find_steps();
            }
            // The first step is taken whole, so that the later ones start clear of all obstacles.
            let settled: Vec<bool> = self
                .newtons
                .iter_mut()
                .zip(&softs)
                .map(|(newton, soft)| newton.take_step(soft, iteration > 0))
                .collect();
            if !settled.contains(&false) {
                break;
            }
            (0..softs.len())
                .filter(|&member| settled[member])
                .for_each(|member| self.newtons[member].resume(softs[member]));
        }
    }

    fn gather_links(&mut self, world: &World, duration: f64) {
        self.rigids.clear();
        self.links.clear();
        for member in 0..self.members.len() {
            let soft = soft_of(world, self.members[member]);
            let link = |index, site, (other, given): (End, DVec3), start: DVec3, force| Link {
                member,
                index,
                site,
                listed: site,
                other,
                start: start - given,
                normal: None,
                friction: f64::INFINITY,
                strength: f64::INFINITY,
                force,
                offset: DVec3::ZERO,
                is_engaged: true,
                compliance: DMat3::ZERO,
            };
            for (index, pin) in
                soft.pins.iter().enumerate().filter(|(_, pin)| matches!(pin.holder, Holder::Pin | Holder::Latch))
            {
                let carrier = &world.bodies[pin.carrier];
                if carrier.is_dynamic() && carrier.def.enabled {
                    let anchor = carrier.pose().point(pin.anchor);
                    let end = self.end_on(world, pin.carrier, anchor, duration);
                    self.links.push(link(
                        index,
                        Site::node(pin.node),
                        end,
                        soft.positions[pin.node] - anchor,
                        pin.force,
                    ));
                }
            }
            let ((mu, lambda), cell_mass) = (soft.mesh.material.lame(), soft.mass() / soft.mesh.elements.len() as f64);
            let strength = STRENGTH * (2.0 * mu + lambda) * soft.mesh.cell.powi(2)
                + cell_mass * STOPPED_SPEED / duration
                + soft.mass() * HELD_ACCELERATION;
            for (index, touch) in soft.touches.iter().enumerate() {
                let end = match touch.other_site.zip(self.members.iter().position(|&id| id == touch.other)) {
                    Some((site, other)) => (End::Soft(other, site, site), DVec3::ZERO),
                    None => self.end_on(
                        world,
                        touch.other,
                        touch.site.blend(&soft.positions) - touch.normal * touch.gap,
                        duration,
                    ),
                };
                let start = touch.normal * touch.gap.max(-RECOVERY_SPEED * duration)
                    - touch.carried.reject_from_normalized(touch.normal) * duration;
                let (normal, friction, is_engaged) = (Some(touch.normal), touch.friction, touch.force != DVec3::ZERO);
                let strength = if let End::Rigid(..) = end.0 { strength } else { f64::INFINITY };
                self.links.push(Link {
                    normal,
                    friction,
                    is_engaged,
                    strength,
                    ..link(index, touch.site, end, start, touch.force)
                });
            }
        }
    }

    /// With the displacement of the body's `point`, if that is given.
    fn end_on(&mut self, world: &World, id: BodyId, point: DVec3, duration: f64) -> (End, DVec3) {
        let (body, arm) = (&world.bodies[id], point - world.bodies[id].center());
        if !body.is_dynamic() || body.soft.is_some() {
            return (End::Given, body.motion.velocity_at(arm) * duration);
        }
        let index = self.rigids.iter().position(|rigid| rigid.id == id).unwrap_or_else(|| {
            let squared = duration * duration;
            let mobility = (
                squared / body.mass(),
                body.inertia.tensor(body.motion.frame.rotation, body.inertia.moments.recip()) * squared,
            );
            let brace = world.braces.iter().find(|brace| brace.body == id);
            let [force, torque] = brace.map_or([body.free_fall * body.mass(), DVec3::ZERO], |brace| brace.load);
            let coasting = [body.motion.velocity * duration, body.motion.spin * duration];
            let free = [coasting[0] + force * mobility.0, coasting[1] + mobility.1 * torque];
            self.rigids.push(Rigid { id, mobility, coasting, free, shift: free });
            self.rigids.len() - 1
        });
        (End::Rigid(index, arm), DVec3::ZERO)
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

    fn sweep(&mut self, tolerance: f64) {
        let Self { newtons, rigids, links, moved, .. } = self;
        for link in links.iter_mut().filter(|link| link.is_engaged) {
            link.listed = newtons[link.member].enlist(&link.site);
            link.compliance = newtons[link.member].compliance_between(&link.listed, &link.listed);
            match &mut link.other {
                End::Given => {}
                End::Rigid(index, arm) => {
                    link.compliance += rigids[*index].compliance_at(*arm);
                    // From here on, offsets leave out the rigid bodies, whose displacements are kept whole.
                    link.offset += rigids[*index].shift_at(*arm);
                }
                End::Soft(other, site, listed) => {
                    *listed = newtons[*other].enlist(site);
                    link.compliance += newtons[*other].compliance_between(listed, listed);
                }
            }
        }
        for (moved, newton) in moved.iter_mut().zip(newtons.iter()) {
            moved.clear();
            moved.resize(newton.compliance.len(), DVec3::ZERO);
        }
        let push = |moved: &mut [Vec<DVec3>], member: usize, site: &Site, force: DVec3| {
            for (slot, weight) in site.parts() {
                moved[member]
                    .iter_mut()
                    .zip(&newtons[member].compliance[slot])
                    .for_each(|(moved, block)| *moved += *block * (force * weight));
            }
        };
        for _ in 0..MAX_SWEEPS {
            let mut largest = 0.0_f64;
            for link in links.iter_mut().filter(|link| link.is_engaged) {
                let other = match link.other {
                    End::Given => DVec3::ZERO,
                    End::Rigid(index, arm) => rigids[index].shift_at(arm),
                    End::Soft(other, _, listed) => listed.blend(&moved[other]),
                };
                let force = link.force_for(link.offset + link.listed.blend(&moved[link.member]) - other);
                let change = force - std::mem::replace(&mut link.force, force);
                if change != DVec3::ZERO {
                    largest = largest.max((link.compliance * change).length_squared());
                    push(moved, link.member, &link.listed, change);
                    match link.other {
                        End::Given => {}
                        End::Rigid(index, arm) => rigids[index].push(-change, arm),
                        End::Soft(other, _, listed) => push(moved, other, &listed, -change),
                    }
                }
            }
            if largest < tolerance * tolerance {
                break;
            }
        }
    }
}

impl Link {
    /// A pin closes its offset. A contact closes only its gap, by pushing, and its slip within Coulomb's disc.
    fn force_for(&self, offset: DVec3) -> DVec3 {
        let Some(normal) = self.normal else { return self.force - self.compliance.inverse() * offset };
        let (along, old) = (self.compliance * normal, self.force.dot(normal));
        let pressure = (old - offset.dot(normal) / along.dot(normal)).max(0.0).min(self.strength);
        let slip = (offset + along * (pressure - old)).reject_from_normalized(normal);
        // One factor for both tangents, so that sliding friction comes out exactly opposite to the slip.
        let across = diagonal_of(&self.compliance).element_sum() - along.dot(normal);
        normal * pressure
            + (self.force - normal * old - slip / (0.75 * across)).clamp_length_max(self.friction * pressure)
    }
}

impl Rigid {
    fn push(&mut self, force: DVec3, arm: DVec3) {
        self.shift = [self.shift[0] + force * self.mobility.0, self.shift[1] + self.mobility.1 * arm.cross(force)];
    }

    fn shift_at(&self, arm: DVec3) -> DVec3 {
        self.shift[0] + self.shift[1].cross(arm)
    }

    fn compliance_at(&self, arm: DVec3) -> DMat3 {
        let turning = DVec3::AXES.map(|axis| outer((self.mobility.1 * arm.cross(axis)).cross(arm), axis));
        DMat3::IDENTITY * self.mobility.0 + turning.into_iter().sum::<DMat3>()
    }
}
