//! Estimates how fast the pull of a taut cable builds up against a body that runs into it.
//!
//! A body of mass m that bends the cable at the speed v shares its momentum with the load M once the cable has turned by about
//! √(m/M). With spans of about the length ℓ, that takes the time 1/ω, where ω = v·√(M/m)/ℓ. Substeps must resolve it.

use glam::DVec3;

use super::node::Node;
use super::strand::{Stock, Strand};
use super::surroundings::{Host, Surroundings};
use crate::physics::tuning::{GLANCING_WRAP, SPANS_PER_LENGTH};

impl Strand {
    /// 1/s: the greatest ω of the loose bodies near it.
    pub fn blow_rate(&self, around: &Surroundings, stock: &Stock) -> f64 {
        let loose = around.obstacles.iter().take_while(|obstacle| around.hosts[obstacle.host].mass > 0.0);
        let mut glancing =
            loose.map(|obstacle| &around.hosts[obstacle.host]).filter(|host| self.is_glanced_by(host)).peekable();
        if glancing.peek().is_none() {
            return 0.0;
        }
        let tension = self.nodes.iter().map(|node| node.tension).fold(0.0, f64::max);
        let (load, ends) = (tension / stock.gravity.length().max(1.0), self.velocity_of_ends(around));
        let speeds = glancing.map(|host| host.motion.velocity.distance(ends) * (load / host.mass).sqrt());
        speeds.fold(0.0, f64::max) * SPANS_PER_LENGTH / self.length()
    }

    fn velocity_of_ends(&self, around: &Surroundings) -> DVec3 {
        let velocity =
            |node: &Node| node.hold.map_or(node.velocity, |hold| around.host(hold.body).velocity_at(node.position));
        velocity(&self.nodes[0]).midpoint(velocity(&self.nodes[self.segment_count()]))
    }

    /// Whether a body neither holds the cable nor has it wrapped far round it.
    fn is_glanced_by(&self, host: &Host) -> bool {
        let held = self.nodes.iter().enumerate().filter(|(_, node)| node.hold.is_some_and(|hold| hold.body == host.id));
        let turn = |(index, node): (usize, &Node)| {
            let [reaching, leaving] = self.tangents(index);
            if node.bend().is_some() { reaching.distance(leaving) } else { f64::INFINITY }
        };
        held.map(turn).sum::<f64>() < GLANCING_WRAP
    }
}
