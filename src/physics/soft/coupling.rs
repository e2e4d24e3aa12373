//! What soft bodies do to rigid ones, as a linear law that the direct solver can take.
//!
//! With the contacts holding as they were found to, forces change with the rigid bodies' displacements u by
//! δλ = −W⁻¹·(r + G·δu), where W is the soft body's compliance at the contacts and r is what the pins still lack.
//! So a 1 kg pallet under a tonne of rubber, or a hook in its rope, feels the whole soft body at once.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::group::{Group, soft_of};
use super::links::{End, Link, Pair, Rigid};
use super::newton::Newton;
use super::triangle::{Triangle, dot};
use crate::physics::body::BodyId;
use crate::physics::world::World;

/// A soft body's law couples at most this many rigid ones. The rest get their forces as predicted.
pub const MAX_COUPLED: usize = 8;
/// The share of its own compliance that is added to a row, since contacts can be redundant.
const SLACK: f64 = 1e-4;
const CONTACT_SLACK: f64 = 0.03;

/// Over a step, the bodies get the impulse duration·force − Σ inertia·inertiaᵀ·(their change of velocity).
#[derive(Clone, Default)]
pub struct Burden {
    pub bodies: ArrayVec<BodyId, MAX_COUPLED>,
    /// N and N·m about the centre of mass, by body.
    pub force: ArrayVec<Pair, MAX_COUPLED>,
    /// Vectors by body, one after another.
    pub inertia: Vec<Pair>,
}

/// One soft body's.
#[derive(Default)]
pub struct Law {
    member: usize,
    /// Indices of the group's rigid bodies.
    rigids: ArrayVec<usize, MAX_COUPLED>,
    /// Each is a link, a direction in which it holds, and how far (m) it gives for a newton.
    rows: Vec<(usize, DVec3, f64)>,
    /// W = L·Lᵀ, then L⁻¹·G by columns, and L⁻¹·r.
    factor: Triangle,
    gains: Vec<f64>,
    residual: Vec<f64>,
}

/// Working memory.
#[derive(Default)]
pub struct Scratch {
    /// The rigid bodies that one soft body pushes, each with how hard.
    loads: Vec<(usize, f64)>,
    strain: Vec<f64>,
    inertia: Triangle,
}

/// The `place`th of a vector's pairs.
fn pair_at(place: usize, part: impl Fn(usize) -> f64) -> Pair {
    [0, 3].map(|first| DVec3::from([0, 1, 2].map(|axis| part(6 * place + first + axis))))
}

impl Link {
    fn rigid(&self) -> Option<(usize, DVec3)> {
        if let End::Rigid(index, arm) = self.other { Some((index, arm)) } else { None }
    }

    /// The directions in which it holds, each with how far (m) it gives for a newton.
    /// Sliding counts as a damper with the predicted force at the predicted slip, so it can never drive a body.
    fn holds(&self) -> ArrayVec<(DVec3, f64), 3> {
        let Some(normal) = self.normal else { return DVec3::AXES.map(|axis| (axis, 0.0)).into() };
        let (pressure, rubbing) = (self.force.dot(normal), self.force.reject_from_normalized(normal).length());
        let slip = if rubbing < 0.999 * self.friction * pressure {
            0.0
        } else {
            self.offset.reject_from_normalized(normal).length() / rubbing
        };
        let (tangents, is_crushing) =
            (<[DVec3; 2]>::from(normal.any_orthonormal_pair()), pressure >= 0.999 * self.strength);
        let pressing = (normal, if is_crushing { self.offset.dot(normal).abs() / pressure } else { 0.0 });
        [pressing]
            .into_iter()
            .chain(tangents.map(|tangent| (tangent, slip)))
            .filter(|(_, give)| pressure > 0.0 && give.is_finite())
            .collect()
    }
}

impl Law {
    fn find(&mut self, links: &[Link], newton: &Newton) {
        let Self { member, rigids, rows, factor, gains, residual } = self;
        let holds = |link: &Link| match link.other {
            End::Given => true,
            End::Rigid(index, _) => rigids.contains(&index),
            End::Soft(..) => false,
        };
        let own = links.iter().enumerate().filter(|(_, link)| link.member == *member && link.is_engaged && holds(link));
        rows.clear();
        rows.extend(own.flat_map(|(index, link)| link.holds().into_iter().map(move |(way, give)| (index, way, give))));
        factor.factor(rows.len(), |row, column| {
            let ((moved, along, give), (pushed, way, _)) = (rows[row], rows[column]);
            let entry = along.dot(newton.compliance_between(&links[moved].listed, &links[pushed].listed) * way);
            let slack = if links[moved].normal.is_some() { CONTACT_SLACK } else { SLACK };
            if row == column { entry * (1.0 + slack) + give } else { entry }
        });
        let add_solved = |list: &mut Vec<f64>, part: &dyn Fn(&Link, DVec3) -> f64| {
            let start = list.len();
            list.extend(rows.iter().map(|&(link, way, _)| part(&links[link], way)));
            factor.solve_lower(&mut list[start..]);
        };
        gains.clear();
        for column in 0..6 * rigids.len() {
            add_solved(gains, &|link, way| {
                let own = link.rigid().filter(|&(rigid, _)| rigid == rigids[column / 6]);
                own.map_or(0.0, |(_, arm)| -[way, arm.cross(way)][column / 3 % 2][column % 3])
            });
        }
        residual.clear();
        add_solved(residual, &|link, way| if link.normal.is_none() { link.offset.dot(way) } else { 0.0 });
    }

    fn gain(&self, column: usize) -> &[f64] {
        &self.gains[column * self.rows.len()..][..self.rows.len()]
    }

    /// L⁻¹·(r + G·δu), if the rigid bodies move by `shift_of` each.
    fn find_strain(&self, strain: &mut Vec<f64>, all: &[Rigid], shift_of: impl Fn(&Rigid) -> Pair) {
        strain.clone_from(&self.residual);
        for column in 0..6 * self.rigids.len() {
            let (rigid, part) = (&all[self.rigids[column / 6]], column / 3 % 2);
            let surprise = (shift_of(rigid)[part] - rigid.shift[part])[column % 3];
            strain.iter_mut().zip(self.gain(column)).for_each(|(sum, gain)| *sum += gain * surprise);
        }
    }
}

impl Burden {
    /// Becomes the forces of one member on the rigid bodies `chosen`, as they were predicted.
    fn predict(&mut self, links: &[Link], member: usize, all: &[Rigid], chosen: &[usize]) {
        self.bodies = chosen.iter().map(|&rigid| all[rigid].id).collect();
        self.force = chosen.iter().map(|_| [DVec3::ZERO; 2]).collect();
        self.inertia.clear();
        for link in links.iter().filter(|link| link.member == member) {
            let Some((rigid, arm)) = link.rigid() else { continue };
            if let Some([force, torque]) =
                chosen.iter().position(|&other| other == rigid).map(|place| &mut self.force[place])
            {
                (*force, *torque) = (*force - link.force, *torque - arm.cross(link.force));
            }
        }
    }

    /// Its force becomes that for no change of velocity.
    fn take_law(&mut self, law: &Law, all: &[Rigid], duration: f64, Scratch { strain, inertia, .. }: &mut Scratch) {
        let count = law.rigids.len();
        law.find_strain(strain, all, |rigid| rigid.coasting);
        for (place, force) in self.force.iter_mut().enumerate() {
            let less = pair_at(place, |column| dot(law.gain(column), strain));
            *force = [force[0] - less[0], force[1] - less[1]];
        }
        inertia.factor(6 * count, |row, column| dot(law.gain(row), law.gain(column)) * duration * duration);
        for column in (0..6 * count).filter(|&column| inertia.entry(column, column) > 0.0) {
            self.inertia.extend((0..count).map(|place| pair_at(place, |row| inertia.entry(row, column))));
        }
    }
}

impl Group {
    pub(super) fn linearize(&mut self, duration: f64) {
        let Self { laws, burdens, links, rigids, newtons, coupling, .. } = self;
        laws.clear();
        burdens.clear();
        for (member, newton) in newtons.iter().enumerate() {
            let loads = &mut coupling.loads;
            loads.clear();
            for link in links
                .iter()
                .filter(|link| link.member == member && (link.force != DVec3::ZERO || link.normal.is_none()))
            {
                let Some((rigid, _)) = link.rigid() else { continue };
                let load = if link.normal.is_none() { f64::INFINITY } else { link.force.length() };
                match loads.iter_mut().find(|(other, _)| *other == rigid) {
                    Some((_, sum)) => *sum += load,
                    None => loads.push((rigid, load)),
                }
            }
            loads.sort_by(|a, b| b.1.total_cmp(&a.1));
            loads
                .iter()
                .skip(MAX_COUPLED)
                .for_each(|&(rigid, _)| burdens.add().predict(links, member, rigids, &[rigid]));
            if !loads.is_empty() {
                let (law, burden) = (laws.add(), burdens.add());
                (law.member, law.rigids) = (member, loads.iter().take(MAX_COUPLED).map(|&(rigid, _)| rigid).collect());
                law.find(links, newton);
                burden.predict(links, member, rigids, &law.rigids);
                burden.take_law(law, rigids, duration, coupling);
            }
        }
    }

    /// Once the rigid bodies have moved, gives the soft ones the other half of the same forces.
    pub(super) fn follow_rigid_bodies(&mut self, world: &World, duration: f64) {
        let changes = &mut self.coupling.strain;
        for law in self.laws.iter() {
            law.find_strain(changes, &self.rigids, |rigid| {
                let motion = &world.bodies[rigid.id].motion;
                [motion.velocity * duration, motion.spin * duration]
            });
            law.factor.solve_upper(changes);
            let added = || law.rows.iter().zip(changes.iter()).map(|(&(link, way, _), &change)| (link, way * -change));
            let cell = soft_of(world, self.members[law.member]).mesh.cell;
            self.newtons[law.member].yield_to(added().map(|(link, force)| (self.links[link].site, force)), cell / 2.0);
            added().for_each(|(link, force)| self.links[link].force += force);
        }
    }

    /// Each rigid body, with the force and the torque of one link on it.
    pub(super) fn rigid_loads(&self) -> impl Iterator<Item = (BodyId, Pair)> {
        self.links.iter().filter_map(|link| {
            link.rigid().map(|(rigid, arm)| (self.rigids[rigid].id, [-link.force, -arm.cross(link.force)]))
        })
    }
}
