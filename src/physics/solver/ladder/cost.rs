//! The predicted time of one island's step on each rung. It is counted from the island alone and never timed, so that
//! the choice of rung is the same on any machine and beside any other island.

use super::error::Loading;
use crate::physics::constraints::set::ConstraintId;
use crate::physics::dynamics::rung::Rung;
use crate::physics::handles::BodyId;
use crate::physics::solver::direct::linear::ordering::{MinimumDegree, block_products};
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{
    ARTICULATED_JOINT_COST, BLOCK_PRODUCT_COST, CONSTRAINT_COST, DIRECT_CONTACT_COST, ITERATED_LIMB_COST,
    ITERATIVE_CONTACT_COST, MAX_EXPECTED_SOLVES, SUBSTEPS,
};

/// µs, if what is not iterated takes `exact_cost` µs in each substep.
pub fn iterative_cost(island: &Island, exact_cost: f64, rung: Rung) -> f64 {
    (ITERATIVE_CONTACT_COST / SUBSTEPS as f64 * island.contacts.len() as f64 + exact_cost) * rung.substeps() as f64
}

/// µs: what an island's joints and ropes add to each substep of an iterative rung. They are taken to form trees if they are
/// few enough for that, and if the articulated solver has all their rows. `limbs` of them are iterated.
pub fn constraint_cost(island: &Island, limbs: usize, input: &SolverInput) -> f64 {
    let is_articulated = |id: &ConstraintId| id.joint().is_some_and(|id| input.constraints[id].pattern.is_articulated);
    let are_trees = island.constraints.len() <= island.bodies.len() && island.constraints.iter().all(is_articulated);
    ITERATED_LIMB_COST * limbs as f64
        + (island.constraints.len() - limbs) as f64 * if are_trees { ARTICULATED_JOINT_COST } else { CONSTRAINT_COST }
}

/// Scratch memory for predicting the work of a factorisation.
#[derive(Default)]
pub struct DirectCost {
    ordering: MinimumDegree,
    edges: Vec<[usize; 2]>,
    /// By body index: its place in the island at hand.
    places: Vec<usize>,
}

impl DirectCost {
    /// Whether the direct solver is predicted to take less than `limit` µs. Finding out takes a small part of that.
    pub fn is_below(&mut self, limit: f64, island: &Island, loading: &Loading, input: &SolverInput) -> bool {
        if limit <= f64::from(input.bodies.solver_memory(island.bodies[0]).least_direct_cost) {
            return false;
        }
        let stages =
            if loading.census.moving == 0 && island.constraints.is_empty() { 2.0 } else { SUBSTEPS as f64 + 1.0 };
        // Each contact that slides or strikes may change the active set, and each change takes another solve.
        let solves = stages * (1.0 + 2.0 * f64::from(loading.census.moving).sqrt()).min(MAX_EXPECTED_SOLVES);
        let rows = DIRECT_CONTACT_COST * f64::from(loading.census.engaged) * solves
            + CONSTRAINT_COST * island.constraints.len() as f64 * stages;
        let products = (limit - rows) / (BLOCK_PRODUCT_COST * solves);
        let count = island.bodies.len() as f64;
        // A dense matrix takes n³/6 products.
        products > 0.0 && (products > count * count * count / 6.0 || self.factors_within(products, island, input))
    }

    fn factors_within(&mut self, mut products: f64, island: &Island, input: &SolverInput) -> bool {
        let Self { ordering, edges, places } = self;
        places.resize(input.bodies.index_limit(), 0);
        island.bodies.iter().enumerate().for_each(|(place, id)| places[id.index()] = place);
        let place = |id: BodyId| places[id.index()];
        let contacts = island.contacts.iter().map(|&index| input.contacts.summary(index));
        edges.clear();
        edges.extend(
            contacts
                .filter(|contact| contact.is_engaged && contact.is_dynamic == [true; 2])
                .map(|contact| contact.bodies.map(place)),
        );
        for &id in &island.constraints {
            let ends = input.constraints.bodies_of(id).filter(|&id| input.bodies[id].is_dynamic()).map(place);
            edges.extend(ends.clone().zip(ends.skip(1)).map(<[usize; 2]>::from).filter(|[a, b]| a != b));
        }
        ordering.run(island.bodies.len(), edges, |_, clique| {
            products -= block_products(clique.len());
            products > 0.0
        });
        products > 0.0
    }
}
