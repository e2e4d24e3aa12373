//! A persistent contact manifold between two colliders, with the forces that it last carried as a warm start.

mod manifold;
mod patch;
mod summary;
mod upkeep;

use glam::{DVec3, Vec3};
pub use summary::ContactSummary;
use upkeep::Upkeep;

use super::belt_contact::BeltContact;
use super::broad_phase::ColliderId;
use super::forces::CachedForces;
use super::mesh_pairs::{MeshPair, MeshPairs};
use super::points::ContactPoints;
use super::prediction::rocking::flat_tilt;
use super::prediction::turning::Turning;
use crate::geometry::Shape;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::body_def::BodyKind;
use crate::physics::dynamics::material::Surface;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{
    CLOSED_GAP, CONTACT_SLOP, CONTACT_SLOP_PER_THICKNESS, GLANCING_SPIN, IDLE_LOAD, MOVING_SPEED, UNIT_LOAD,
};
use crate::physics::util::prefetch::prefetch;

/// The colour of a contact that the iterative solver did not have in the last step.
pub const NO_COLOR: u8 = u8::MAX;

/// The slot of a contact between two convex shapes.
const NO_SLOT: u8 = u8::MAX;

/// How closely a contact's geometry is followed.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// The narrow phase has not seen it yet.
    New,
    Ordinary,
    /// Its island is a large one in motion, which iteration solves only to about a hundredth of a body's thickness. The narrow phase then
    /// spares itself what is finer than that.
    Churning,
}

/// The fields that every contact uses come first and the later points last, so that a contact with one point touches
/// fewer cache lines.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Contact {
    pub bodies: [BodyId; 2],
    shapes: [u16; 2],
    pub is_dynamic: [bool; 2],
    /// Its colour in the iterative solver's graph colouring, which it keeps from step to step if it can.
    pub color: u8,
    /// Whether one body has a belt. If not, `belt_contact` need not be loaded.
    pub may_be_on_belt: bool,

    upkeep: Upkeep,
    pub(super) standing: Standing,
    pub has_kinematic: bool,
    /// Whether the solvers must move its points as its bodies turn.
    pub is_tracked: bool,
    /// Whether its load rocks a body like a pendulum. It is then tracked, however slowly that turns.
    pub is_rocking: bool,
    /// Whether it has rolling or spinning friction, which [`Self::turning_friction`] gives.
    pub resists_turning: bool,
    /// Its place among the patches of a pair with a mesh.
    slot: u8,
    /// Whether that patch lies on a face of the mesh.
    pub(super) is_on_face: bool,
    /// m: the least width of its dynamic colliders, against which its error is measured.
    pub thickness: f32,
    friction: f32,
    /// Seconds until its next impact, or infinity if none is predicted.
    pub time_of_impact: f64,
    pub restitution: f32,
    size: f32,
    /// m/s²: the most of its load that counts as lasting. It follows the load late, which leaves out a blow.
    load_limit: f32,

    pub forces: CachedForces,
    /// The position and rotation of the second body in the first one's frame, when the manifold was made.
    made_at: ([f32; 3], [f32; 4]),
    /// The unit normal from the first body toward the second, in the first one's axes.
    pub local_normal: DVec3,
    /// Set while one body lies on the other's conveyor.
    pub belt_contact: Option<Box<BeltContact>>,
    pub points: ContactPoints,
}

const _: () = assert!(size_of::<Contact>() <= 5 * 64);

fn surface_between(colliders: [ColliderId; 2], bodies: &Bodies) -> Surface {
    let [a, b] = colliders.map(|ColliderId { body, index }| bodies[body].def.surface_of(index as usize));
    a.against(b)
}

impl Contact {
    pub fn new(colliders: [ColliderId; 2], slot: Option<u8>, bodies: &Bodies) -> Self {
        debug_assert!(colliders[0].body.index() < colliders[1].body.index());
        let [a, b] = colliders.map(|collider| &bodies[collider.body].def);
        let shapes = colliders.map(|ColliderId { body, index }| &bodies[body].def.colliders[index as usize].shape);
        let (radii, masses) =
            (shapes.map(Shape::bounding_radius), colliders.map(|collider| bodies[collider.body].mass()));
        let thickness = |side: usize| if masses[side] > 0.0 { shapes[side].thickness() } else { f64::INFINITY };
        let surface = surface_between(colliders, bodies);
        Self {
            bodies: colliders.map(|collider| collider.body),
            shapes: colliders.map(|collider| collider.index as u16),
            friction: surface.friction as f32,
            restitution: surface.restitution as f32,
            resists_turning: surface.resists_turning(),
            size: radii[0].min(radii[1]) as f32,
            time_of_impact: f64::INFINITY,
            belt_contact: None,
            local_normal: DVec3::Y,
            points: ContactPoints::default(),
            forces: CachedForces::default(),
            color: NO_COLOR,
            is_dynamic: masses.map(|mass| mass > 0.0),
            may_be_on_belt: false,
            standing: Standing::New,
            slot: slot.unwrap_or(NO_SLOT),
            is_on_face: false,
            is_tracked: false,
            is_rocking: false,
            has_kinematic: a.kind == BodyKind::Kinematic || b.kind == BodyKind::Kinematic,
            thickness: thickness(0).min(thickness(1)) as f32,
            load_limit: UNIT_LOAD,
            upkeep: Upkeep::Never,
            made_at: ([f32::NAN; 3], [0.0; 4]),
        }
    }

    pub fn colliders(&self) -> [ColliderId; 2] {
        [0, 1].map(|side| ColliderId { body: self.bodies[side], index: self.shapes[side].into() })
    }

    /// Its place among the patches of its pair, if that has a mesh.
    #[inline]
    pub fn slot(&self) -> Option<u8> {
        (self.slot != NO_SLOT).then_some(self.slot)
    }

    /// Coulomb's coefficient.
    pub fn friction(&self) -> f64 {
        self.friction.into()
    }

    /// m: its coefficients of rolling and of spinning friction. Few contacts have any, so they are not stored in it.
    #[inline]
    pub fn turning_friction(&self, bodies: &Bodies) -> [f64; 2] {
        let surface = if self.resists_turning { surface_between(self.colliders(), bodies) } else { Surface::default() };
        [surface.rolling_friction, surface.spinning_friction]
    }

    /// The bounding radius (m) of the smaller collider, which scales the contact's tolerances.
    pub fn size(&self) -> f64 {
        self.size.into()
    }

    /// Orders the contacts of an island in a way that no other island can affect.
    pub fn sort_key(&self) -> ([u32; 2], [u16; 2], u8) {
        (self.bodies.map(|id| id.index() as u32), self.shapes, self.slot)
    }

    /// The overlap (m) that the direct solver leaves alone.
    pub fn slop(&self) -> f64 {
        (CONTACT_SLOP_PER_THICKNESS * f64::from(self.thickness)).min(CONTACT_SLOP)
    }

    /// Takes forces that the direct solver has found, from which blows have been left out.
    pub fn store_exact(&mut self, forces: CachedForces) {
        (self.forces, self.load_limit, self.color) = (forces, f32::INFINITY, NO_COLOR);
    }

    /// Whether it has any points, which may be speculative ones that will only touch later in the step.
    pub fn has_points(&self) -> bool {
        !self.points.is_empty()
    }

    /// Whether the bodies really touch now, rather than only speculatively.
    pub fn is_closed(&self) -> bool {
        self.is_loaded() || self.points.iter().any(|point| point.gap < CLOSED_GAP)
    }

    /// The mean of the points, weighted by their forces. It is given on each body, in the frame of its centre of mass.
    #[inline]
    pub fn center_of_pressure(&self) -> [DVec3; 2] {
        let (first, mean) = (self.points.anchors(), self.points.mean_offsets(&self.forces.normal));
        [first[0] + mean[0].as_dvec3(), first[1] + mean[1].as_dvec3()]
    }

    /// Whether any of its points carried a force in the last solve.
    pub fn is_loaded(&self) -> bool {
        self.forces.normal.iter().any(|&force| force > 0.0)
    }

    /// How many of them did.
    #[inline]
    pub(super) fn bearing_points(&self) -> usize {
        self.forces.normal.iter().filter(|&&force| force > 0.0).count()
    }

    /// The belt that it lies on, if that centres or aligns the cargo now.
    pub fn guided_belt_contact(&self) -> Option<BeltContact> {
        if self.may_be_on_belt {
            self.belt_contact.as_deref().copied().filter(|belt_contact| belt_contact.is_guided && self.is_closed())
        } else {
            None
        }
    }

    /// Whether it lies on a belt that is running.
    pub fn is_carrying(&self) -> bool {
        self.may_be_on_belt
            && self.belt_contact.as_ref().is_some_and(|belt_contact| belt_contact.velocity != DVec3::ZERO)
            && self.is_closed()
    }

    /// The narrow phase: renews the manifold if it is stale, and finds the gaps and the time of impact for the coming
    /// `duration`. It replaces the `summary`, which would be slow to copy.
    pub(super) fn update(
        &mut self,
        (bodies, meshes): (&Bodies, &MeshPairs),
        gravity: DVec3,
        duration: f64,
        summary: &mut ContactSummary,
    ) {
        let [a, b] = self.bodies.map(|id| &bodies[id]);
        let b_in_a = a.motion.frame.local_pose(&b.motion.frame);
        let is_new = self.standing == Standing::New;
        if is_new {
            let is_churning =
                |side: usize| !self.is_dynamic[side] || bodies.solver_memory(self.bodies[side]).is_churning;
            self.standing = if is_churning(0) && is_churning(1) { Standing::Churning } else { Standing::Ordinary };
        }
        let mesh = self.slot().map(|_| meshes.get(self.colliders(), &mut summary.mesh_place));
        let is_stale = mesh.is_none() && !self.keep_manifold([a, b], &b_in_a, duration);
        if is_stale || mesh.is_some_and(|pair| pair.is_renewed) {
            self.points.set_flat_tilt(flat_tilt(self.size(), gravity, duration));
        }
        if let Some(pair) = mesh {
            self.follow_patch(pair, [a, b], &b_in_a);
        } else if is_stale {
            self.rebuild_manifold([a, b], &b_in_a, gravity, duration);
        }
        if !self.has_points() {
            return *summary = ContactSummary { mesh_place: summary.mesh_place, ..self.come_apart([a, b], mesh) };
        }
        let normals = [self.local_normal, b_in_a.local_vector(self.local_normal)];
        self.points.measure_gaps(normals, b_in_a.position.dot(self.local_normal));
        // Iteration damps the sway of a narrow wheel only if it takes the deeper of its two points first.
        if self.upkeep == Upkeep::Rolling && self.points.put_deeper_first() {
            self.forces.normal.swap(0, 1);
        }
        let mut turning = Turning::NONE;
        let meeting = self.follow_turning([a, b], mesh, duration, &mut turning);
        if let Some(pair) = mesh {
            pair.steady_time.into_iter().for_each(|time| turning.last_only(time));
        } else if !turning.is_curved {
            self.follow_passing([a, b], duration);
        }
        // A batch applies every lane's drift if any lane is tracked, so a contact that is not tracked must have none.
        if !self.is_tracked {
            turning.drift = Vec3::ZERO;
        }
        let speed = a.motion.velocity.distance_squared(b.motion.velocity) as f32;
        let rider = if speed > MOVING_SPEED * MOVING_SPEED { self.rider([a, b], gravity) } else { None };
        self.follow_rocking([a, b], &b_in_a, rider, &mut turning, (gravity, duration));
        self.predict_time_of_impact([a, b], meeting, gravity, duration);
        if std::mem::replace(
            &mut self.may_be_on_belt,
            self.is_dynamic != [true; 2] && !(a.belts.is_empty() && b.belts.is_empty()),
        ) || self.may_be_on_belt
        {
            match (BeltContact::find([a, b], self.local_normal), &mut self.belt_contact) {
                (Some(belt_contact), Some(kept)) => **kept = belt_contact,
                (belt_contact, kept) => *kept = belt_contact.map(Box::new),
            }
        }
        let load = self.measure_load([a, b]);
        let is_engaged = load > IDLE_LOAD
            || turning.steady_time.is_finite()
            || rider.is_some() && self.points.least_gap() < CLOSED_GAP
            || self.may_engage([a, b], is_new, gravity, duration);
        *summary = ContactSummary {
            touches_sleeper: a.is_asleep() || b.is_asleep(),
            is_engaged,
            load: if is_new && is_engaged && self.points.least_gap() < self.slop() { UNIT_LOAD } else { load },
            depth: -self.points.least_gap() as f32,
            is_hooked: is_engaged && self.is_hooked([a, b]),
            rider,
            is_glancing: (load <= IDLE_LOAD || turning.is_curved)
                && self.is_dynamic == [true; 2]
                && rider.is_none()
                && a.is_convex()
                && b.is_convex()
                && a.angular_velocity().distance_squared(b.angular_velocity()) > GLANCING_SPIN.powi(2),
            is_on_uneven_ground: mesh.is_some_and(MeshPair::is_uneven)
                && self.is_dynamic != [true; 2]
                && !self.has_kinematic,
            is_crushed: a.is_crushed || b.is_crushed,
            speed: speed.sqrt(),
            path: self.path([a, b], [is_stale, load > 0.0, self.is_tracked]),
            turning,
            mesh_place: summary.mesh_place,
            mass_ratio: b.mass() as f32 / a.mass() as f32,
            ..self.summary()
        }
    }

    /// Ends the update of a contact that has no points.
    fn come_apart(&mut self, [a, b]: [&Body; 2], mesh: Option<&MeshPair>) -> ContactSummary {
        (self.color, self.is_tracked, self.is_rocking, self.load_limit) = (NO_COLOR, false, false, UNIT_LOAD);
        if self.may_be_on_belt {
            self.belt_contact = None;
        }
        self.cancel_impact();
        let mut turning = Turning::NONE;
        mesh.and_then(|pair| pair.steady_time).into_iter().for_each(|time| turning.last_only(time));
        ContactSummary {
            is_engaged: self.is_dynamic != [true; 2],
            is_crushed: a.is_crushed || b.is_crushed,
            depth: f32::NEG_INFINITY,
            speed: a.velocity().distance(b.velocity()) as f32,
            turning,
            ..self.summary()
        }
    }

    /// They straddle two cache lines.
    #[inline(always)]
    pub fn prefetch_forces(&self) {
        prefetch(&self.forces, 2);
    }

    /// Prefetches the contact as far as a number of `points` needs.
    #[inline(always)]
    pub fn prefetch(&self, points: u8) {
        prefetch(self, 4 + usize::from(points > 1));
    }
}
