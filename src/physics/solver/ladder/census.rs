//! What an island's contacts bear, and how they move, at the start of a step. No number depends on the order in which they are counted.

use crate::physics::collision::contact::ContactSummary;
use crate::physics::tuning::{
    CARRIED_TURN_TOLERANCE, CONTACTS_PER_CENSUS, EVEN_MASS_RATIO, IDLE_LOAD, ITERATED_TURNING_ERROR, LARGE_THICKNESS,
    MOVING_SPEED, UNIT_LOAD,
};
use crate::physics::util::threads::{join, parts_for};

#[derive(Clone, Copy, Debug, Default)]
pub struct Census {
    /// 1/s²: the greatest load over thickness.
    pub greatest: f32,
    /// 1/s²: the sum of load over thickness, each times the number of bodies like its own that the load amounts to.
    /// It is an integer so that the order of the contacts cannot change it.
    pub stacked: u64,
    /// m/s²: the sum of the loads.
    pub total: u64,
    /// 1/s²: the greatest load over thickness between bodies that are hooked into each other. It is about the square
    /// of the frequency at which the tension swings them.
    pub hooked: f32,
    /// 1/s²: the greatest error of iterating on a contact that turns, over the square of the step.
    pub turning: f32,
    /// m/s: the greatest relative speed of two bodies that are engaged. It counts the less the more their masses differ.
    pub fastest: f32,
    /// mm/s: the sum of the relative speeds of the engaged pairs of dynamic bodies.
    pub stirring: u64,
    /// The sum of the engaged contacts' thickness over `LARGE_THICKNESS`, each at least 1, in sixteenths.
    pub scales: u64,
    pub engaged: u32,
    /// How many of the engaged contacts are hooked.
    pub hooks: u32,
    /// How many of the engaged contacts are between bodies that move relative to each other.
    pub moving: u32,
    /// How many contacts are glancing, and whether any of those bears a load.
    pub glancing: u32,
    pub bears_glancing: bool,
    /// How many contacts have been followed as churning ones.
    pub churning: u32,
    /// Whether any contact is between two dynamic bodies.
    pub has_mutual_contacts: bool,
    pub may_be_on_belt: bool,
    pub is_rocking: bool,
    /// Whether any is with a body that is not dynamic.
    pub is_grounded: bool,
    /// How many are on uneven ground, and how many of those jolt their bodies.
    pub uneven: u32,
    pub jolting: u32,
    /// Whether it is in a crush, where most contacts are missing and no effort would make the rest right.
    pub is_crushed: bool,
}

impl Census {
    /// Of the `summaries` with these `indices`. `give` is how much a contact gives way under its load, against an ordinary iterated one.
    pub fn of(
        indices: &[usize],
        summaries: &[ContactSummary],
        give: &(impl Fn(&ContactSummary) -> f32 + Sync),
    ) -> Self {
        if parts_for(indices.len(), CONTACTS_PER_CENSUS) > 1 {
            let (low, high) = indices.split_at(indices.len() / 2);
            let (low, high) = join(|| Self::of(low, summaries, give), || Self::of(high, summaries, give));
            return low.merged(high);
        }
        let mut census = Self::default();
        indices.iter().for_each(|&index| census.add(&summaries[index], give));
        census
    }

    #[inline]
    fn add(&mut self, contact: &ContactSummary, give: impl Fn(&ContactSummary) -> f32) {
        self.has_mutual_contacts |= contact.is_dynamic == [true; 2];
        self.churning += u32::from(contact.is_churning);
        self.is_crushed |= contact.is_crushed;
        self.is_grounded |= contact.is_dynamic != [true; 2];
        self.glancing += u32::from(contact.is_glancing);
        self.jolting += u32::from(contact.is_jolting());
        self.bears_glancing |= contact.is_glancing && contact.load > IDLE_LOAD;
        self.is_rocking |= contact.turning.is_rocking;
        self.uneven += u32::from(contact.is_on_uneven_ground);
        self.may_be_on_belt |= contact.may_be_on_belt;
        let carried = contact.turning.spin / CARRIED_TURN_TOLERANCE.powi(2) as f32;
        let weight = if contact.load > IDLE_LOAD { ITERATED_TURNING_ERROR as f32 } else { 1.0 };
        self.turning = self.turning.max(weight * contact.turning.error_rate).max(carried);
        if contact.is_engaged {
            let strain = contact.load / contact.thickness;
            self.hooked = self.hooked.max(if contact.is_hooked { strain } else { 0.0 });
            let give = give(contact);
            let strain = give * strain;
            self.greatest = self.greatest.max(strain);
            self.stacked += (strain * contact.load / UNIT_LOAD).min(1e12) as i64 as u64;
            self.total += (contact.load * f32::from(give > 0.0)).min(1e12) as i64 as u64;
            self.fastest = self.fastest.max(contact.speed * (EVEN_MASS_RATIO / contact.imbalance()).min(1.0));
            self.engaged += 1;
            self.stirring +=
                if contact.is_dynamic == [true; 2] { (1e3 * contact.speed).min(1e9) as i32 as u64 } else { 0 };
            self.hooks += u32::from(contact.is_hooked && contact.is_dynamic == [true; 2]);
            let scale = (contact.thickness / LARGE_THICKNESS).max(1.0);
            self.scales += (16.0 * scale) as i32 as u64;
            self.moving += u32::from(contact.speed > MOVING_SPEED * scale);
        }
    }

    fn merged(self, other: Self) -> Self {
        Self {
            greatest: self.greatest.max(other.greatest),
            hooked: self.hooked.max(other.hooked),
            turning: self.turning.max(other.turning),
            fastest: self.fastest.max(other.fastest),
            stacked: self.stacked + other.stacked,
            total: self.total + other.total,
            stirring: self.stirring + other.stirring,
            scales: self.scales + other.scales,
            engaged: self.engaged + other.engaged,
            hooks: self.hooks + other.hooks,
            moving: self.moving + other.moving,
            glancing: self.glancing + other.glancing,
            churning: self.churning + other.churning,
            uneven: self.uneven + other.uneven,
            jolting: self.jolting + other.jolting,
            bears_glancing: self.bears_glancing | other.bears_glancing,
            has_mutual_contacts: self.has_mutual_contacts | other.has_mutual_contacts,
            may_be_on_belt: self.may_be_on_belt | other.may_be_on_belt,
            is_rocking: self.is_rocking | other.is_rocking,
            is_grounded: self.is_grounded | other.is_grounded,
            is_crushed: self.is_crushed | other.is_crushed,
        }
    }
}
