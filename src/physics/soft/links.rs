//! A group's contacts and pins for one step, and the rigid bodies at their other ends.

use glam::{DMat3, DVec3};

use super::group::{Group, soft_of};
use super::pins::Holder;
use super::touch::Site;
use crate::geometry::outer;
use crate::physics::body::BodyId;
use crate::physics::world::World;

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
    pub free: Pair,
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
    /// The site by slots of the member's compliance.
    pub listed: Site,
    pub other: End,
    pub start: DVec3,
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
    pub compliance: DMat3,
}

impl Group {
    pub(super) fn gather_links(&mut self, world: &World, duration: f64) {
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
            let [force, torque] =
                brace.map_or([body.free_fall(world.settings.gravity) * body.mass(), DVec3::ZERO], |brace| brace.load);
            let coasting = [body.motion.velocity * duration, body.motion.spin * duration];
            let free = [coasting[0] + force * mobility.0, coasting[1] + mobility.1 * torque];
            self.rigids.push(Rigid { id, mobility, coasting, free, shift: free });
            self.rigids.len() - 1
        });
        (End::Rigid(index, arm), DVec3::ZERO)
    }
}

impl Rigid {
    pub fn push(&mut self, force: DVec3, arm: DVec3) {
        self.shift = [self.shift[0] + force * self.mobility.0, self.shift[1] + self.mobility.1 * arm.cross(force)];
    }

    pub fn shift_at(&self, arm: DVec3) -> DVec3 {
        self.shift[0] + self.shift[1].cross(arm)
    }

    pub fn compliance_at(&self, arm: DVec3) -> DMat3 {
        let turning = DVec3::AXES.map(|axis| outer((self.mobility.1 * arm.cross(axis)).cross(arm), axis));
        DMat3::IDENTITY * self.mobility.0 + turning.into_iter().sum::<DMat3>()
    }
}
