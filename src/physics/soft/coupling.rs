//! What soft bodies do to rigid ones, as a linear law that the direct solver can take.
//!
//! With the contacts holding as they were found to, forces change with the rigid bodies' displacements u by
//! δλ = −W⁻¹·(r + G·δu), where W is the soft body's compliance at the contacts and r is what the pins still lack.
//! So a 1 kg pallet under a tonne of rubber, or a hook in its rope, feels the whole soft body at once.

use glam::DVec3;

use super::group::{Group, soft_of};
use super::links::{End, Link, Pair};
use crate::physics::body::BodyId;
use crate::physics::world::World;

/// A soft body's law couples at most this many rigid ones. The rest get their forces as predicted.
const MAX_COUPLED: usize = 8;
/// The share of its own compliance that is added to a row, since contacts can be redundant.
const SLACK: f64 = 1e-4;
const CONTACT_SLACK: f64 = 0.03;

/// Over a step, the bodies get the impulse duration·force − Σ inertia·inertiaᵀ·(their change of velocity).
#[derive(Clone, Default)]
pub struct Burden {
    pub bodies: Vec<BodyId>,
    /// N and N·m about the centre of mass, by body.
    pub force: Vec<Pair>,
    /// Vectors by body, one after another.
    pub inertia: Vec<Pair>,
}

/// One soft body's.
pub struct Law {
    member: usize,
    /// Indices of the group's rigid bodies.
    rigids: Vec<usize>,
    /// Each is a link, and a direction in which it holds.
    rows: Vec<(usize, DVec3)>,
    /// W = L·Lᵀ, then L⁻¹·G by columns, and L⁻¹·r.
    factor: Vec<Vec<f64>>,
    gains: Vec<Vec<f64>>,
    residual: Vec<f64>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The lower triangle by rows. A direction with no stiffness left gets a column of zeros.
fn cholesky(size: usize, entry: impl Fn(usize, usize) -> f64) -> Vec<Vec<f64>> {
    let mut factor: Vec<Vec<f64>> = Vec::with_capacity(size);
    for index in 0..size {
        let mut row: Vec<f64> = (0..index).map(|column| entry(index, column)).collect();
        solve_lower(&factor, &mut row);
        let (whole, taken) = (entry(index, index), dot(&row, &row));
        row.push(if whole - taken > 1e-10 * whole { (whole - taken).sqrt() } else { 0.0 });
        factor.push(row);
    }
    factor
}

fn solve_lower(factor: &[Vec<f64>], x: &mut [f64]) {
    for (index, row) in factor.iter().enumerate() {
        x[index] = if row[index] > 0.0 { (x[index] - dot(&row[..index], x)) / row[index] } else { 0.0 };
    }
}

fn pairs(parts: &[f64]) -> impl Iterator<Item = Pair> {
    parts.chunks_exact(6).map(|six| [DVec3::from_slice(six), DVec3::from_slice(&six[3..])])
}

impl Link {
    fn rigid(&self) -> Option<(usize, DVec3)> {
        if let End::Rigid(index, arm) = self.other { Some((index, arm)) } else { None }
    }

    /// The directions in which it holds, each with how far (m) it gives for a newton.
    /// Sliding counts as a damper with the predicted force at the predicted slip, so it can never drive a body.
    fn holds(&self) -> Vec<(DVec3, f64)> {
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

impl Group {
    pub(super) fn linearize(&mut self, duration: f64) {
        self.laws.clear();
        self.burdens.clear();
        for member in 0..self.members.len() {
            let mut loads: Vec<(usize, f64)> = Vec::new();
            for link in self
                .links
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
            let rigids: Vec<usize> = loads.into_iter().map(|(rigid, _)| rigid).collect();
            let (coupled, rest) = rigids.split_at(rigids.len().min(MAX_COUPLED));
            self.burdens.extend(rest.iter().map(|&rigid| self.plain_burden(member, &[rigid])).collect::<Vec<_>>());
            if !coupled.is_empty() {
                let law = self.law(member, coupled);
                self.burdens.push(self.burden(&law, duration));
                self.laws.push(law);
            }
        }
    }

    fn law(&self, member: usize, rigids: &[usize]) -> Law {
        let holds = |link: &Link| match link.other {
            End::Given => true,
            End::Rigid(index, _) => rigids.contains(&index),
            End::Soft(..) => false,
        };
        let links =
            self.links.iter().enumerate().filter(|(_, link)| link.member == member && link.is_engaged && holds(link));
        let (rows, gives): (Vec<(usize, DVec3)>, Vec<f64>) = links
            .flat_map(|(index, link)| link.holds().into_iter().map(move |(way, give)| ((index, way), give)))
            .unzip();
        let factor = cholesky(rows.len(), |row, column| {
            let ((moved, along), (pushed, way)) = (rows[row], rows[column]);
            let block = self.newtons[member].compliance_between(&self.links[moved].listed, &self.links[pushed].listed);
            if row == column {
                along.dot(block * way) * (1.0 + if self.links[moved].normal.is_some() { CONTACT_SLACK } else { SLACK })
                    + gives[row]
            } else {
                along.dot(block * way)
            }
        });
        let solved = |part: &dyn Fn(&Link, DVec3) -> f64| {
            let mut column: Vec<f64> = rows.iter().map(|&(link, way)| part(&self.links[link], way)).collect();
            solve_lower(&factor, &mut column);
            column
        };
        let gain = |column: usize| {
            solved(&|link, way| {
                let own = link.rigid().filter(|&(rigid, _)| rigid == rigids[column / 6]);
                own.map_or(0.0, |(_, arm)| -[way, arm.cross(way)][column / 3 % 2][column % 3])
            })
        };
        let gains = (0..6 * rigids.len()).map(gain).collect();
        let residual = solved(&|link, way| if link.normal.is_none() { link.offset.dot(way) } else { 0.0 });
        Law { member, rigids: rigids.to_vec(), rows, factor, gains, residual }
    }

    /// The forces as they were predicted.
    fn plain_burden(&self, member: usize, rigids: &[usize]) -> Burden {
        let mut force = vec![[DVec3::ZERO; 2]; rigids.len()];
        for link in self.links.iter().filter(|link| link.member == member) {
            let Some((place, arm)) =
                link.rigid().and_then(|(rigid, arm)| Some((rigids.iter().position(|&other| other == rigid)?, arm)))
            else {
                continue;
            };
            force[place] = [force[place][0] - link.force, force[place][1] - arm.cross(link.force)];
        }
        Burden { bodies: rigids.iter().map(|&rigid| self.rigids[rigid].id).collect(), force, inertia: Vec::new() }
    }

    /// Its force is that for no change of velocity.
    fn burden(&self, law: &Law, duration: f64) -> Burden {
        let mut burden = self.plain_burden(law.member, &law.rigids);
        let strain = self.strain_of(law, |rigid| self.rigids[rigid].coasting);
        let corrections: Vec<f64> = law.gains.iter().map(|gain| dot(gain, &strain)).collect();
        burden
            .force
            .iter_mut()
            .zip(pairs(&corrections))
            .for_each(|(force, less)| *force = [force[0] - less[0], force[1] - less[1]]);
        let factor =
            cholesky(law.gains.len(), |row, column| dot(&law.gains[row], &law.gains[column]) * duration * duration);
        for column in (0..factor.len()).filter(|&column| factor[column][column] > 0.0) {
            burden
                .inertia
                .extend(pairs(&factor.iter().map(|row| row.get(column).copied().unwrap_or(0.0)).collect::<Vec<_>>()));
        }
        burden
    }

    /// L⁻¹·(r + G·δu), if the rigid bodies move by `shift_of` each.
    fn strain_of(&self, law: &Law, shift_of: impl Fn(usize) -> Pair) -> Vec<f64> {
        let surprise = |&rigid: &usize| {
            (0..2)
                .flat_map(|part| (shift_of(rigid)[part] - self.rigids[rigid].shift[part]).to_array())
                .collect::<Vec<_>>()
        };
        let mut strain = law.residual.clone();
        for (gain, surprise) in law.gains.iter().zip(law.rigids.iter().flat_map(surprise)) {
            strain.iter_mut().zip(gain).for_each(|(sum, gain)| *sum += gain * surprise);
        }
        strain
    }

    /// Once the rigid bodies have moved, gives the soft ones the other half of the same forces.
    pub(super) fn follow_rigid_bodies(&mut self, world: &World, duration: f64) {
        for law in std::mem::take(&mut self.laws) {
            let mut changes = self.strain_of(&law, |rigid| {
                let motion = &world.bodies[self.rigids[rigid].id].motion;
                [motion.velocity * duration, motion.spin * duration]
            });
            for (index, row) in law.factor.iter().enumerate().rev() {
                let change = if row[index] > 0.0 { changes[index] / row[index] } else { 0.0 };
                changes.iter_mut().zip(&row[..index]).for_each(|(left, part)| *left -= part * change);
                changes[index] = change;
            }
            let added = || law.rows.iter().zip(&changes).map(|(&(link, way), &change)| (link, way * -change));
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
