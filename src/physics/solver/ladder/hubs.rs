//! Finds the hubs: light bodies that many heavy ones touch, such as a tub full of stones.
//!
//! Each contact of a sweep sees only the hub's own small mass, so iteration passes a load through it very slowly.
//! A hub's contacts form a star, which factors without fill. So they are solved directly on every rung.
//!
//! A *rider*, which rolls or slides over loose planks, is a hub too, and so are the planks under it. Each plank takes the whole load
//! at once and with no warm start. Iteration would let it give, and the rider would strike the edge of the next.

use super::limbs::Limbs;
use crate::physics::collision::contact::ContactSummary;
use crate::physics::handles::BodyId;
use crate::physics::solver::direct::solver::solve_cost;
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{
    COST_PER_ERROR, HUB_CONTACTS, HUB_MASS_RATIO, HUB_SOLVES, MAX_ERROR, MOVING_SPEED, RIDING_ERROR, RIDING_FILL,
    SUBSTEPS,
};

/// The dynamic bodies that one body touches.
#[derive(Clone, Copy, Default)]
struct Neighbours {
    contacts: u32,
    /// Their mass over its own, in sixteenths. It is an integer so that the order of the contacts cannot change it.
    outweighing: u32,
    /// The most that one of them adds to that.
    heaviest: u32,
}

impl Neighbours {
    /// The heaviest is left out, since one load passes through a body as well as it does through a stack.
    fn mass_ratio(self) -> f64 {
        f64::from(self.outweighing - self.heaviest) / 16.0
    }
}

#[derive(Default)]
pub struct Hubs {
    /// By body index.
    is_hub: Vec<bool>,
    neighbours: Vec<Neighbours>,
    candidates: Vec<BodyId>,
    /// The rider and the floor of each contact that has them.
    riding: Vec<[BodyId; 2]>,
}

impl Hubs {
    /// Marks those of an island's hubs that are worth their cost, and returns that cost in µs for each substep. A limb is none, since its tree holds it.
    pub fn find(&mut self, island: &Island, limbs: &Limbs, input: &SolverInput) -> f64 {
        self.is_hub.resize(input.bodies.index_limit(), false);
        island.bodies.iter().for_each(|id| self.is_hub[id.index()] = false);
        if island.bodies.len() < 2 || island.bodies.iter().all(|&id| limbs.has(id)) {
            return 0.0;
        }
        let share = self.survey(island, input);
        self.mark_outweighed(island, limbs) + self.mark_riders(share)
    }

    /// Counts each body's neighbours and lists the riders. Returns their share of the moving contacts.
    fn survey(&mut self, island: &Island, input: &SolverInput) -> f64 {
        let Self { neighbours, riding, .. } = self;
        neighbours.resize(input.bodies.index_limit(), Neighbours::default());
        island.bodies.iter().for_each(|id| neighbours[id.index()] = Neighbours::default());
        riding.clear();
        let (contacts, mut moving) = (island.contacts.iter().map(|&index| input.contacts.summary(index)), 0);
        for contact in
            contacts.filter(|contact| contact.is_dynamic == [true; 2] && contact.is_engaged && !contact.is_crushed)
        {
            for (id, ratio) in contact.bodies.into_iter().zip([contact.mass_ratio, contact.mass_ratio.recip()]) {
                let own = &mut neighbours[id.index()];
                own.contacts += 1;
                own.outweighing = own.outweighing.saturating_add((16.0 * ratio) as u32);
                own.heaviest = own.heaviest.max((16.0 * ratio) as u32);
            }
            moving += u32::from(contact.speed > MOVING_SPEED);
            riding.extend(contact.rider.map(|side| [side, 1 - side].map(|side| contact.bodies[usize::from(side)])));
        }
        riding.len() as f64 / f64::from(moving.max(1))
    }

    fn mark_outweighed(&mut self, island: &Island, limbs: &Limbs) -> f64 {
        let Self { is_hub, neighbours, candidates, .. } = self;
        let of = |id: &BodyId| neighbours[id.index()];
        let is_candidate =
            |id: &&BodyId| of(id).contacts >= HUB_CONTACTS && of(id).mass_ratio() > HUB_MASS_RATIO && !limbs.has(**id);
        candidates.clear();
        candidates.extend(island.bodies.iter().filter(is_candidate));
        candidates.sort_unstable_by_key(|id| (std::cmp::Reverse(of(id).outweighing), id.index()));
        let (mut cost, mut contacts) = (0.0, 0);
        for (count, id) in (1_u32..).zip(candidates.iter()) {
            contacts += of(id).contacts as usize;
            // At worst, the hubs fill a dense matrix.
            let total = HUB_SOLVES * solve_cost(contacts, f64::from(count).powi(3) / 6.0);
            if total * SUBSTEPS as f64 > (of(id).mass_ratio() / HUB_MASS_RATIO).min(MAX_ERROR) * COST_PER_ERROR {
                break;
            }
            (is_hub[id.index()], cost) = (true, total);
        }
        cost
    }

    /// Marks all the riders or none, and then likewise their floors.
    fn mark_riders(&mut self, share: f64) -> f64 {
        let (Self { is_hub, neighbours, candidates, riding }, mut cost) = (self, 0.0);
        let cost_of = |contacts: usize| HUB_SOLVES * solve_cost(contacts, RIDING_FILL * contacts as f64);
        let worth = RIDING_ERROR * share * share * COST_PER_ERROR / SUBSTEPS as f64;
        for side in (0..2).filter(|_| !riding.is_empty() && cost_of(riding.len()) < worth) {
            candidates.clear();
            candidates.extend(riding.iter().map(|pair| pair[side]).filter(|id| !is_hub[id.index()]));
            candidates.sort_unstable_by_key(|id| id.index());
            candidates.dedup();
            // Each is taken to touch the ground too.
            let added = cost_of(candidates.iter().map(|id| neighbours[id.index()].contacts as usize + 1).sum());
            if cost + added > worth {
                break;
            }
            candidates.iter().for_each(|id| is_hub[id.index()] = true);
            cost += added;
        }
        cost
    }

    pub fn contains(&self, id: BodyId) -> bool {
        self.is_hub[id.index()]
    }

    /// Whether either of a contact's bodies is a hub.
    pub fn touch(&self, contact: &ContactSummary) -> bool {
        (0..2).any(|side| contact.is_dynamic[side] && self.contains(contact.bodies[side]))
    }
}
