//! Finds whether a group of bodies is a tree that the articulated solver can take, and holds its results.

use std::hash::Hasher;

use glam::{DVec3, Vec3};
use rustc_hash::FxHasher;

use super::convergence::looseness;
use crate::physics::collision::contact::Contact;
use crate::physics::collision::forces::CachedForces;
use crate::physics::constraints::joint::{Joint, slot};
use crate::physics::constraints::joint_def::DriveLaw;
use crate::physics::constraints::joint_pattern::JointPattern;
use crate::physics::constraints::load::Load;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::motion::Motion;
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::direct::rows::contact::least_gap_after;
use crate::physics::solver::direct::rows::tracking::NormalLaw;
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{
    ARTICULATED_DEPTH, DRIFT_RETRIES, IDLE_GAP, LIMIT_CLOSED, LIMP_DEPTH, LYING_GRIP, LYING_TRAVEL,
    MAX_ARTICULATED_SUBSTEPS, MAX_LOADED_SUBSTEPS, SOFT_START_ERROR, SUBSTEPS, TURN_PER_SUBSTEP,
};

/// How a link hangs in its tree. Trees whose links all hang alike can share a batch.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Hanging {
    /// The index of the parent's link.
    pub parent: u32,
    /// Whether the link is its joint's second body.
    pub is_second: bool,
    /// `None` for the ground, and for the root of a tree that is not joined to it.
    pub pattern: Option<JointPattern>,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub body: BodyId,
    pub joint: Option<JointId>,
    pub hanging: Hanging,
}

/// What an interval has done to one link and to the joint that it hangs by.
#[derive(Clone, Copy, Default)]
pub struct LinkResult {
    pub motion: Motion,
    /// N·m/rad: the geometric stiffness of its joints' loads, about its principal axes.
    pub stiffness: DVec3,
    pub impulse: Load,
    /// The largest sizes of the joint's force and of its torque in any stage.
    pub peak: [f64; 2],
    pub twist: f64,
    /// The joint's part of the tree's `rows`.
    pub rows: [u32; 2],
}

#[derive(Clone, Copy)]
pub struct RowResult {
    pub slot: usize,
    /// N or N·m, in the last stage.
    pub force: f64,
    /// Over the interval.
    pub impulse: f64,
    pub driven_mass: f64,
}

#[derive(Clone, Copy)]
pub struct ContactResult {
    /// The index of the world's working contact.
    pub index: usize,
    /// The next interval's warm start.
    pub forces: CachedForces,
    /// N·s, on its second body over the interval.
    pub impulse: DVec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    Waiting,
    Solved,
    /// It did not converge, but may with more substeps.
    Unconverged,
    /// It has been solved, but its energy has drifted, and may not with more substeps.
    Drifted,
    /// It is to be tried again with softer rows.
    TooStiff,
    /// It has closed a contact that was left out, and is to be tried again with them all.
    Surprised,
    /// It is left to the direct solver.
    #[default]
    Refused,
}

#[derive(Default)]
pub struct Tree {
    /// The index of its group, and the seconds for which that is to be moved.
    pub group: usize,
    pub duration: f64,
    pub substeps: usize,
    pub progress: Progress,
    /// How often its energy has drifted in this interval.
    drifts: u8,
    /// A hash of how its members hang.
    pub shape: u64,
    /// The static or kinematic body that it is joined to, or else the world's origin. Then come the links, each after its
    /// parent.
    pub members: Vec<Member>,
    /// Whether any of its joints has a drive.
    pub is_powered: bool,
    /// kg, of all its links.
    pub mass: f64,
    /// Each contact with a static body and each between two links, as the indices of its links and its own index.
    pub ground_contacts: Vec<(usize, usize)>,
    pub self_contacts: Vec<([usize; 2], usize)>,
    /// The contacts that are left out, since they are not expected to close.
    idle_contacts: Vec<([usize; 2], usize)>,
    /// Whether any contact, idle or not, is with a static body.
    is_near_ground: bool,
    /// See `SolverMemory::tree_error`, which the `first` body of its group keeps.
    pub first: Option<BodyId>,
    pub error: f32,
    /// By member.
    pub links: Vec<LinkResult>,
    pub rows: Vec<RowResult>,
    pub contacts: Vec<ContactResult>,
    pub trends: Vec<(BodyId, [Vec3; 2])>,
    /// By the place of a body in its group, with the ground last: its number of joints and the exclusive or of their places,
    /// and afterward its index among the members.
    counts: Vec<[u32; 2]>,
}

impl Tree {
    /// Whether a group has as many joints as a tree, and nothing else that acts on it but contacts.
    pub fn may_be(group: &Island) -> bool {
        group.couplings.is_empty()
            && group.constraints.last().is_none_or(|last| last.joint().is_some())
            && (group.bodies.len() - 1..=group.bodies.len()).contains(&group.constraints.len())
    }

    /// Becomes the tree of a group, or is refused. `substeps` is given if the iterative solver shares its bodies.
    pub fn find(&mut self, group: &Island, input: &SolverInput, substeps: Option<usize>) {
        let is_found =
            self.order(group, input).and_then(|()| self.sort_contacts(group, input, substeps.is_none())).is_some();
        self.progress = if is_found && self.choose_substeps(group, input, substeps) {
            Progress::Waiting
        } else {
            Progress::Refused
        };
        (self.first, self.drifts) = (Some(group.bodies[0]), 0);
        self.error = input.bodies.solver_memory(group.bodies[0]).tree_error;
        let mut hasher = FxHasher::default();
        for Member { hanging, .. } in &self.members {
            let place = u64::from(hanging.parent) << 1 | u64::from(hanging.is_second);
            hasher.write_u64(place << 32 | u64::from(hanging.pattern.map_or(0, JointPattern::digest)));
        }
        self.shape = hasher.finish();
    }

    /// Whether it has no drive, and is too large to be solved as closely as a machine.
    fn is_limp(&self) -> bool {
        let joints = self.members.len() - 1 - usize::from(self.members[1].joint.is_none());
        !self.is_powered && looseness(joints) > 1.0
    }

    pub fn can_share_batch(&self, other: &Self) -> bool {
        (self.substeps, self.members.len()) == (other.substeps, other.members.len())
            && self.members.iter().zip(&other.members).all(|(a, b)| a.hanging == b.hanging)
    }

    /// Lists the members by taking off one leaf after another.
    fn order(&mut self, group: &Island, input: &SolverInput) -> Option<()> {
        let (members, counts, ground) = (&mut self.members, &mut self.counts, group.bodies.len());
        let joint_at = |place: usize| group.constraints[place].joint();
        members.clear();
        counts.clear();
        counts.resize(ground + 1, [0; 2]);
        for place in 0..group.constraints.len() {
            for end in input.activity.joint_bodies(joint_at(place)?) {
                let [count, joints] = &mut counts[place_in(group, end)];
                (*count, *joints) = (*count + 1, *joints ^ place as u32);
            }
        }
        let (root, mut anchor) = (if counts[ground][0] == 1 { ground } else { 0 }, input.bodies.origin());
        for mut leaf in (0..ground).rev() {
            while leaf != root && leaf != ground && counts[leaf][0] == 1 {
                let id = joint_at(counts[leaf][1] as usize)?;
                let (ends, pattern) = (input.activity.joint_bodies(id), input.constraints[id].pattern);
                let is_second = ends[1] == group.bodies[leaf];
                let above = ends[usize::from(!is_second)];
                let parent = place_in(group, above);
                if parent == ground {
                    anchor = above;
                }
                (pattern.is_articulated && !input.constraints[id].is_about_to_bounce()).then_some(())?;
                let hanging = Hanging { parent: parent as u32, is_second, pattern: Some(pattern) };
                members.push(Member { body: group.bodies[leaf], joint: Some(id), hanging });
                (counts[parent], counts[leaf][0]) = ([counts[parent][0] - 1, counts[parent][1] ^ counts[leaf][1]], 0);
                leaf = parent;
            }
        }
        (members.len() == group.constraints.len() && members.len() == ground - usize::from(root != ground))
            .then_some(())?;
        if root != ground {
            (anchor == input.bodies.origin() && members.iter().all(|member| member.hanging.parent as usize != ground))
                .then_some(())?;
            members.push(Member {
                body: group.bodies[0],
                joint: None,
                hanging: Hanging { parent: ground as u32, ..Hanging::default() },
            });
        }
        members.push(Member {
            body: anchor,
            joint: None,
            hanging: Hanging { parent: ground as u32, ..Hanging::default() },
        });
        members.reverse();
        self.is_powered = members.iter().any(|member| member.hanging.pattern.is_some_and(|pattern| pattern.is_powered));
        for (index, member) in members.iter_mut().enumerate() {
            counts[place_in(group, member.body)][0] = index as u32;
            member.hanging.parent = counts[member.hanging.parent as usize][0];
        }
        Some(())
    }

    /// Only a tree that `may_retry` its interval leaves any out.
    fn sort_contacts(&mut self, group: &Island, input: &SolverInput, may_retry: bool) -> Option<()> {
        self.ground_contacts.clear();
        self.self_contacts.clear();
        self.idle_contacts.clear();
        self.is_near_ground = false;
        // A drive presses with forces that have nothing to do with the links' masses, and iteration passes those on slowly.
        let is_powered = self.is_powered || input.bodies[self.members[0].body].is_moving_kinematic();
        let deepest = if self.is_limp() { LIMP_DEPTH } else { ARTICULATED_DEPTH };
        for &index in &group.contacts {
            let (contact, summary) = (&input.contacts[index], input.contacts.summary(index));
            let links = summary.bodies.map(|id| self.counts[place_in(group, id)][0] as usize);
            let is_deep = summary.depth > deepest * summary.thickness;
            (!(is_deep || summary.is_hooked || summary.is_crushed)).then_some(())?;
            self.is_near_ground |= summary.is_dynamic != [true; 2];
            if may_retry && !summary.is_engaged && -summary.depth > IDLE_GAP * summary.thickness {
                self.idle_contacts.push((links, index));
            } else if summary.is_dynamic == [true; 2] {
                (!(is_powered && (contact.is_loaded() || summary.depth > -LIMIT_CLOSED as f32))).then_some(())?;
                self.self_contacts.push((links, index));
            } else {
                is_plain_ground(contact, input.bodies.pair(contact.bodies)).then_some(())?;
                self.ground_contacts.push((links[usize::from(summary.is_dynamic[1])], index));
            }
        }
        self.ground_contacts.sort_unstable_by_key(|&(link, index)| (link, input.contacts[index].sort_key()));
        self.self_contacts.sort_unstable_by_key(|&(_, index)| input.contacts[index].sort_key());
        Some(())
    }

    /// Ends a run whose `links` have been found, and says whether that stands.
    pub fn check_idle_contacts(&mut self, input: &SolverInput) -> Progress {
        let moves = |link: usize| {
            let (from, to) = (&input.bodies[self.members[link].body].motion.frame, &self.links[link].motion.frame);
            if link == 0 { [DVec3::ZERO; 2] } else { from.displacement_to(to) }
        };
        for &(links, index) in &self.idle_contacts {
            let contact = &input.contacts[index];
            if least_gap_after(contact, input.bodies.pair(contact.bodies), links.map(moves)) < 0.0 {
                return Progress::Surprised;
            }
            self.contacts.push(ContactResult { index, forces: CachedForces::default(), impulse: DVec3::ZERO });
        }
        Progress::Solved
    }

    /// Follows a run. Returns whether it is to be tried again: with the contacts that were left out, softer rows or twice the substeps.
    pub fn plan_retry(&mut self, group: &Island, input: &SolverInput) -> bool {
        self.drifts += u8::from(self.progress == Progress::Drifted);
        let may_retry = match self.progress {
            Progress::Solved | Progress::Refused => return false,
            Progress::Drifted if self.drifts > DRIFT_RETRIES || 2 * self.substeps > MAX_ARTICULATED_SUBSTEPS => {
                self.progress = Progress::Solved;
                return false;
            }
            Progress::Surprised => self.sort_contacts(group, input, false).is_some(),
            Progress::TooStiff if self.error < SOFT_START_ERROR => {
                self.error = SOFT_START_ERROR;
                true
            }
            _ => {
                self.substeps *= 2;
                self.error = if self.is_limp() { self.error.max(SOFT_START_ERROR) } else { self.error };
                self.substeps <= MAX_ARTICULATED_SUBSTEPS
            }
        };
        self.progress = if may_retry { Progress::Waiting } else { Progress::Refused };
        may_retry
    }

    /// Takes enough substeps to resolve its rotation, and to keep its light links stable with no virtual inertia.
    /// Returns whether that many are allowed.
    fn choose_substeps(&mut self, group: &Island, input: &SolverInput, given: Option<usize>) -> bool {
        let (mut fastest, mut longest, mut mass) = (0.0_f64, f64::INFINITY, 0.0);
        for member in &self.members {
            let body = &input.bodies[member.body];
            if body.soft.is_some() {
                return false;
            }
            fastest = fastest.max(body.angular_velocity().length_squared());
            if body.is_dynamic() {
                longest = longest.min(body.virtual_inertia.longest_squared_substep(body.inertia.moments));
                mass += body.mass();
            }
            if let Some(id) = member.joint.filter(|_| member.hanging.pattern.is_some_and(|pattern| pattern.has_servo)) {
                let joint = &input.constraints[id];
                fastest = fastest.max(servo_spin(joint, input.bodies.pair(joint.def.bodies), self.duration).powi(2));
            }
        }
        self.mass = mass;
        let for_rotation = fastest.sqrt().max(group.rim_speed(input)) * self.duration / TURN_PER_SUBSTEP;
        let for_load = self.duration / longest.sqrt();
        // An interval that is cut short needs no shorter substeps than a whole step.
        let fraction = (self.duration / input.settings.part_time()).min(1.0);
        let needed = for_rotation.max(for_load).max(self.usual_substeps(group, input, fastest.sqrt()) * fraction).ceil()
            as usize;
        self.substeps = given.unwrap_or(needed.max(1));
        match given {
            Some(substeps) => for_load <= substeps as f64,
            None => {
                for_load <= MAX_LOADED_SUBSTEPS[usize::from(self.is_near_ground)] * fraction
                    && needed <= MAX_ARTICULATED_SUBSTEPS
            }
        }
    }

    /// The substeps of a whole step in which no link turns faster than `spin` (rad/s). A tree with no drive needs fewer while friction
    /// holds it on the ground and it hardly moves, and so does a limp one that flies.
    fn usual_substeps(&self, group: &Island, input: &SolverInput, spin: f64) -> f64 {
        if group.is_lone() {
            return group.substeps_for_contacts(input, spin);
        }
        let is_flying = self.ground_contacts.is_empty() && self.members[1].joint.is_none() && self.is_limp();
        if self.members.len() <= 2 || self.ground_contacts.is_empty() && !is_flying || self.is_powered {
            return SUBSTEPS as f64;
        }
        let (mut pull, mut grip, mut sliding) = (0.0, 0.0, 0.0_f32);
        for &(_, index) in &self.ground_contacts {
            let (contact, summary) = (&input.contacts[index], input.contacts.summary(index));
            pull += f64::from(contact.forces.friction.length());
            grip += contact.friction() * f64::from(contact.forces.normal.iter().sum::<f32>());
            sliding = sliding.max(summary.speed / summary.thickness);
        }
        let travel = spin.max(sliding.into()) * input.settings.part_time();
        if is_flying || pull < LYING_GRIP * grip {
            (travel / (LYING_TRAVEL * (self.members.len() - 2) as f64)).sqrt().clamp(1.0, SUBSTEPS as f64)
        } else {
            SUBSTEPS as f64
        }
    }

    /// Writes the result of the member with this index to its joint.
    pub fn store_joint(&self, index: usize, joint: &mut Joint) {
        let LinkResult { impulse, peak, twist, rows: [first, end], .. } = self.links[index];
        let mut efforts = [0.0; 6];
        for row in &self.rows[first as usize..end as usize] {
            joint.warm_start.forces[row.slot] = row.force;
            if (slot::DRIVE..slot::FRICTION).contains(&row.slot) {
                (efforts[row.slot % 6], joint.driven_masses[row.slot % 6]) = (row.impulse, row.driven_mass);
            }
        }
        if joint.pattern.bounces {
            joint.warm_start.rebounds.fill(0.0);
        }
        if joint.pattern.driven != 0 {
            joint.meter.record_efforts(&efforts);
        }
        joint.meter.record(impulse, peak);
        (joint.twist, joint.has_lock_forces) = (twist, false);
    }
}

/// The place of a body in a group, or the number of its bodies for one that is not dynamic.
fn place_in(group: &Island, id: BodyId) -> usize {
    let guess = id.index().wrapping_sub(group.bodies[0].index());
    if group.bodies.get(guess) == Some(&id) {
        return guess;
    }
    group.bodies.binary_search_by_key(&id.index(), |id| id.index()).unwrap_or(group.bodies.len())
}

/// Whether a contact with a body that is not dynamic is a fixed plane for the length of an interval.
fn is_plain_ground(contact: &Contact, bodies: [&Body; 2]) -> bool {
    let side = usize::from(contact.is_dynamic[1]);
    !(contact.has_kinematic && bodies[1 - side].is_moving_kinematic()
        || contact.guided_belt_contact().is_some()
        || contact.is_tracked && NormalLaw::of(contact, bodies).turns_with(side))
}

/// rad/s: the fastest that one of a joint's servos will turn it within `duration`.
fn servo_spin(joint: &Joint, bodies: [&Body; 2], duration: f64) -> f64 {
    let frame = joint.frame(bodies);
    let spins = joint.def.working_drives().filter(|&(axis, _)| axis >= 3).map(|(axis, drive)| {
        let DriveLaw::Servo { max_speed } = drive.law else { return 0.0 };
        let distance =
            frame.past(joint.def.axes[axis].reachable(drive.target), axis, joint.pattern.counts_turns()).abs();
        (distance / duration).min(max_speed).min((drive.max_force * distance / joint.driven_masses[axis]).sqrt())
    });
    spins.fold(0.0, f64::max)
}
