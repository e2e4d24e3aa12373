//! Gauss-Seidel over a group's engaged links, against the exact compliance of their ends.

use glam::DVec3;

use super::group::Group;
use super::links::{End, Link};
use super::touch::Site;
use crate::geometry::diagonal_of;

const MAX_SWEEPS: usize = 120;

impl Group {
    /// Until no change of force moves anything by `tolerance` (m).
    pub(super) fn sweep(&mut self, tolerance: f64) {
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
