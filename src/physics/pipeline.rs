//! One step of the world, in outline, and the scratch memory that it needs. `docs/physics.md` follows the same order.

use super::collision::broad_phase::ColliderId;
use super::collision::collisions::PairScratch;
use super::collision::prediction::drive_margins::DriveMargins;
use super::dynamics::body::Body;
use super::event::Event;
use super::handles::BodyId;
use super::profile::{Phase, Profile};
use super::soft::solver::step::SoftSolver;
use super::soft::turning::fastest_too_wide;
use super::solver::impacts::impact_margin::ImpactMargins;
use super::solver::impacts::turning_intervals::{report_too_fast, useful_intervals};
use super::solver::rigid::RigidSolver;
use super::solver::sleep::SleepTest;
use super::solver::soft_audit;
use super::solver::state::SolverState;
use super::triggers::set::TriggerScratch;
use super::triggers::swept_paths::SweptPaths;
use super::tuning::{BODIES_FOR_THREAD_POOL, MAX_TURN_PER_STEP, MAX_TURNING_INTERVALS, SHORTEST_SOFT_RETAKE};
use super::util::threads::with_helpers_ready;
use super::world::World;

/// Steps a [`World`]. It holds only scratch memory, which is kept so that a step need not allocate.
/// Nothing in it affects a later step, so any pipeline can step any world, and a clone starts empty.
#[derive(Default)]
pub struct Pipeline {
    pairs: PairScratch,
    colliders: Vec<ColliderId>,
    drive_margins: DriveMargins,
    impact_margins: ImpactMargins,
    rigid: RigidSolver,
    soft: SoftSolver,
    swept_paths: SweptPaths,
    triggers: TriggerScratch,
}

impl Clone for Pipeline {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A span of a step through which the whole world moves together.
#[derive(Clone, Copy)]
struct Part {
    /// Seconds.
    duration: f64,
    /// It is halved each time that the part has been taken again for adding energy.
    share: f64,
    ends_step: bool,
}

impl Part {
    fn halves(self, share: f64) -> [Self; 2] {
        [false, self.ends_step].map(|ends_step| Self { duration: self.duration / 2.0, share, ends_step })
    }
}

impl Pipeline {
    /// Advances the world by one step on the current rayon pool, and returns the time that each phase took.
    /// The result does not depend on the number of threads.
    pub fn step(&mut self, world: &mut World) -> Profile {
        let size = world.activity.active().len() + world.soft_bodies.shared_cells(&world.bodies);
        // From a thread outside the pool, every hand-off would put that thread to sleep.
        if size > BODIES_FOR_THREAD_POOL && rayon::current_thread_index().is_none() {
            return rayon::scope(|_| self.step(world));
        }
        with_helpers_ready(size, BODIES_FOR_THREAD_POOL, || self.take_step(world))
    }

    fn take_step(&mut self, world: &mut World) -> Profile {
        let mut profile = Profile::start();
        begin_step(world);
        let duration = world.settings.part_time();
        let parts = (world.settings.step_time / duration).round() as usize;
        (1..=parts).for_each(|part| {
            self.take_part(world, Part { duration, share: 1.0, ends_step: part == parts }, &mut profile)
        });
        self.put_islands_to_sleep(world);
        profile.finish(Phase::Finishing);
        profile
    }

    /// Advances by a part, or by its two halves if something turns too far beside a soft body, or if a soft body's contacts
    /// would add energy over the whole.
    fn take_part(&mut self, world: &mut World, part: Part, profile: &mut Profile) {
        let (Part { duration, share, ends_step }, gravity, usual) =
            (part, world.settings.gravity, world.settings.part_time());
        self.refresh_activity(world);
        if turns_too_far(world, duration) {
            return part.halves(share).into_iter().for_each(|half| self.take_part(world, half, profile));
        }
        world.constraints.expect_part(duration);
        self.detect_collisions(world, duration);
        profile.finish(Phase::Contacts);
        let rigid = (&world.bodies, world.collisions.contacts());
        self.soft.predict(&world.soft_bodies, rigid, (gravity, duration), share);
        profile.finish(Phase::Soft);
        self.build_islands(world);
        profile.finish(Phase::Islands);
        let is_audited = share > SHORTEST_SOFT_RETAKE
            && duration * MAX_TURNING_INTERVALS > usual
            && !world.soft_bodies.ids().is_empty()
            && self.rigid.islands().iter().any(|island| soft_audit::is_lively(island, world, &self.soft, duration));
        let before = is_audited.then(|| world.clone());
        self.move_rigid_bodies(world, duration, profile);
        self.soft.correct(&mut world.soft_bodies, &mut world.bodies, gravity, duration);
        let has_gained = |before: &World| {
            self.rigid.islands().iter().any(|island| soft_audit::has_gained(island, [before, world], duration))
        };
        if let Some(before) = before.filter(has_gained) {
            *world = before;
            self.clear_margins(world);
            return part.halves(share / 2.0).into_iter().for_each(|half| self.take_part(world, half, profile));
        }
        world.soft_bodies.record_contact_impulses(&world.bodies, world.collisions.contacts_mut().meter_mut(), duration);
        profile.finish(Phase::Soft);
        if world.activity.move_kinematic_bodies(&mut world.bodies, duration) {
            world.constraints.count_unsolved_turns(&world.bodies, duration);
        }
        self.update_triggers(world, duration);
        self.finish_part(world, duration, ends_step);
        profile.finish(Phase::Finishing);
    }

    fn detect_collisions(&mut self, world: &mut World, duration: f64) {
        world.soft_bodies.mark_crushed(&mut world.bodies, |id, bounds| world.collisions.report_crush(id, bounds));
        world.lay_cables();
        loop {
            self.find_rigid_contacts(world, duration);
            if world.prepare_cables(duration, &mut self.colliders) {
                continue;
            }
            let World { settings, bodies, collisions, activity, soft_bodies, .. } = world;
            let sleepers =
                self.soft.find_contacts(soft_bodies, bodies, collisions.broad_phase(), settings.gravity, duration);
            if sleepers.is_empty() {
                break;
            }
            activity.wake_all(bodies, sleepers);
        }
        world.events.extend(world.collisions.take_new_crush().map(Event::Crushed));
    }

    /// Takes in the bodies that have woken, slept or been edited, and returns whether any have.
    fn refresh_activity(
        &mut self,
        World { settings, bodies, constraints, collisions, activity, .. }: &mut World,
    ) -> bool {
        let has_changed = activity.refresh(bodies, constraints);
        if has_changed {
            collisions.sort_by_activity(bodies, activity.active(), &mut self.pairs);
            collisions.update_proxies(bodies, activity.active(), settings.part_time(), &mut self.pairs, |_| {});
        }
        has_changed
    }

    /// Repeats until no contact is new, since an island that wakes brings back contacts that may reach more sleepers.
    fn find_rigid_contacts(&mut self, world: &mut World, duration: f64) {
        let (gravity, mut updated) = (world.settings.gravity, 0);
        loop {
            let has_changed = self.refresh_activity(world);
            let World { settings, bodies, constraints, collisions, activity, .. } = world;
            if has_changed || updated == 0 {
                self.drive_margins.widen((activity, constraints), bodies, collisions, duration);
                self.drive_margins.widen_loaded(activity.loaded(), bodies, collisions, (settings, duration));
            }
            collisions.find_pairs(bodies, updated == 0, duration, &mut self.pairs);
            let mut sleepers = collisions.update_contacts(updated, bodies, gravity, duration);
            let fresh = updated..collisions.contacts().working().len();
            updated = fresh.end;
            self.impact_margins.widen(fresh, bodies, collisions, (gravity, duration), &mut sleepers);
            if sleepers.is_empty() && collisions.contacts().working().len() == updated {
                return collisions.drop_empty_contacts(bodies);
            }
            activity.wake_all(bodies, sleepers);
        }
    }

    fn build_islands(&mut self, world: &mut World) {
        let World { settings, bodies, constraints, collisions, activity, soft_bodies, .. } = world;
        let (contacts, couplings) = (collisions.contacts_mut(), self.soft.couplings());
        let mut state = SolverState { settings, bodies, constraints, contacts, activity, couplings };
        self.rigid.build_islands(&mut state, soft_bodies, !self.impact_margins.is_empty());
    }

    fn move_rigid_bodies(&mut self, world: &mut World, duration: f64, profile: &mut Profile) {
        let World { settings, bodies, constraints, collisions, activity, triggers, .. } = world;
        if !triggers.is_empty() {
            activity.active().iter().for_each(|&id| self.swept_paths.start(id, &bodies[id]));
        }
        let (contacts, couplings) = (collisions.contacts_mut(), self.soft.couplings());
        let mut state = SolverState { settings, bodies, constraints, contacts, activity, couplings };
        self.rigid.solve_islands_without_impacts(&mut state, duration);
        profile.finish(Phase::Solving);
        self.rigid.solve_islands_with_impacts(&mut state, &mut self.swept_paths, duration);
        world.release_broken_constraints();
        world.events.extend(self.rigid.take_reports());
        profile.finish(Phase::Impacts);
    }

    fn update_triggers(&mut self, world: &mut World, duration: f64) {
        let World { bodies, collisions, activity, triggers, events, .. } = world;
        if !triggers.is_empty() {
            let path_of = |id: BodyId| self.swept_paths.of(id, &bodies[id], duration);
            triggers.update((bodies, activity.active()), collisions.broad_phase(), path_of, &mut self.triggers, events);
            activity.active().iter().for_each(|&id| self.swept_paths.end(id));
        }
    }

    fn clear_margins(&mut self, world: &mut World) {
        self.drive_margins.clear(&mut world.bodies);
        self.impact_margins.clear(&mut world.bodies);
    }

    fn finish_part(&mut self, world: &mut World, duration: f64, ends_step: bool) {
        self.clear_margins(world);
        let World { settings, bodies, constraints, collisions, activity, events, .. } = world;
        // The next part may be a whole one.
        collisions.update_proxies(bodies, activity.active(), settings.part_time(), &mut self.pairs, |id| {
            events.push(Event::Failed(id))
        });
        constraints.average_loads(activity.working_joints(), duration, ends_step);
    }

    fn put_islands_to_sleep(&self, world: &mut World) {
        let World { settings, bodies, constraints, collisions, activity, soft_bodies, .. } = world;
        let has_soft_bodies = !soft_bodies.ids().is_empty();
        let test =
            SleepTest { constraints, contacts: collisions.contacts(), has_soft_bodies, step_time: settings.step_time };
        for island in self.rigid.islands().iter().filter(|_| settings.sleep) {
            if test.is_ready_to_sleep(island, bodies) {
                activity.put_to_sleep(bodies, &island.bodies);
            }
        }
    }
}

/// Whether `duration` is to be halved for a body that turns beside a soft one. The user is told if that may not be enough.
fn turns_too_far(World { settings, bodies, collisions, soft_bodies, events, .. }: &mut World, duration: f64) -> bool {
    let Some(body) = fastest_too_wide(soft_bodies, (bodies, collisions.broad_phase()), (settings.gravity, duration))
    else {
        return false;
    };
    let turn = bodies[body].angular_velocity().length() * settings.part_time();
    let is_shortest = duration * useful_intervals(turn) <= settings.part_time();
    if is_shortest || turn > MAX_TURN_PER_STEP {
        events.extend(report_too_fast(body, bodies));
    }
    !is_shortest
}

fn begin_step(World { settings, bodies, constraints, collisions, activity, .. }: &mut World) {
    // Bodies that have just gone to sleep are still listed as active, and need this too.
    bodies.par_for_each(activity.active(), Body::MOVING_LINES, &|_, body| body.last_frame = body.motion.frame);
    collisions.begin_step();
    collisions.contacts_mut().meter_mut().restart(settings.step_time);
    constraints.restart_meters(bodies, activity.take_joints_changed());
}
