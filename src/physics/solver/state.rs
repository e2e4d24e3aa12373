//! The parts of the world that the rigid solvers borrow.

use crate::physics::activity::Activity;
use crate::physics::collision::contacts::Contacts;
use crate::physics::constraints::set::Constraints;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::settings::Settings;
use crate::physics::soft::coupling::SoftCoupling;

/// What a solver may read. Several threads can share it.
#[derive(Clone, Copy)]
pub struct SolverInput<'a> {
    pub settings: &'a Settings,
    pub bodies: &'a Bodies,
    pub constraints: &'a Constraints,
    pub contacts: &'a Contacts,
    pub activity: &'a Activity,
    /// How the soft bodies act on rigid ones in this step.
    pub couplings: &'a [SoftCoupling],
}

/// The same parts as [`SolverInput`], with those that a solver stores its results in borrowed for writing.
pub struct SolverState<'a> {
    pub settings: &'a Settings,
    pub bodies: &'a mut Bodies,
    pub constraints: &'a mut Constraints,
    pub contacts: &'a mut Contacts,
    pub activity: &'a Activity,
    pub couplings: &'a mut [SoftCoupling],
}

impl SolverState<'_> {
    #[inline]
    pub fn input(&self) -> SolverInput<'_> {
        let Self { settings, bodies, constraints, contacts, activity, couplings } = self;
        SolverInput { settings, bodies, constraints, contacts, activity, couplings }
    }
}
