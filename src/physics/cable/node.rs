//! One point of a cable, with the segment that runs from it to the next.

use glam::DVec3;

use crate::physics::collision::broad_phase::ColliderId;
use crate::physics::handles::BodyId;

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub position: DVec3,
    /// Its position when the cable was last tested against its surroundings.
    pub before: DVec3,
    /// m/s, of the material that is here now.
    pub velocity: DVec3,
    /// `None` for a particle.
    pub hold: Option<Hold>,
    /// m: the segment's unstretched length. It is zero at the last node.
    pub rest: f64,
    /// N: the segment's tension in the last stage. Below zero, it was being shortened.
    pub tension: f64,
    /// N: the tension for which the segment's sideways motion is kept stable.
    pub stabilized_tension: f64,
    /// What a particle pressed on in the last stage.
    pub touches: [Option<Touch>; 2],
    pub flow: Flow,
}

/// A place on a body.
#[derive(Clone, Copy)]
pub struct Hold {
    pub body: BodyId,
    /// In the body's frame.
    pub anchor: DVec3,
    pub kind: HoldKind,
}

#[derive(Clone, Copy)]
pub enum HoldKind {
    /// The cable cannot pass it, unless it is the end with the winch.
    Tie,
    Pulley,
    Bend(Bend),
}

/// Where the cable's centre line passes round a collider, at the cable's radius from it.
#[derive(Clone, Copy)]
pub struct Bend {
    pub collider: u32,
    /// The surface's unit normal, in the body's axes.
    pub normal: DVec3,
    /// The unit direction in which it can slide sideways, in the body's axes. Zero if that is yet to be found.
    pub edge: DVec3,
}

/// How the cable passes a held node. All the bends of a wrap share one.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    /// m/s, relative to the body, toward the last node.
    pub speed: f64,
    /// N: what friction or the winch gave it, in the same direction.
    pub force: f64,
    /// Whether friction holds it still.
    pub is_stuck: bool,
    /// By how much more than one for one the friction's shortfall falls as the friction rises.
    pub feedback: f64,
}

/// The warm start of a particle's contact.
#[derive(Clone, Copy)]
pub struct Touch {
    pub collider: ColliderId,
    /// N, along the normal.
    pub force: f64,
    /// N, on the particle.
    pub friction: DVec3,
}

impl Node {
    pub fn particle(position: DVec3, velocity: DVec3) -> Self {
        Self { position, before: position, velocity, ..Self::default() }
    }

    pub fn is_free(&self) -> bool {
        self.hold.is_none()
    }

    pub fn bend(&self) -> Option<(ColliderId, Bend)> {
        let Hold { body, kind: HoldKind::Bend(bend), .. } = self.hold? else { return None };
        Some((ColliderId { body, index: bend.collider }, bend))
    }

    /// The body that it is bent round.
    pub fn wrapped_body(&self) -> Option<BodyId> {
        self.bend().map(|(collider, _)| collider.body)
    }

    /// Makes it a particle.
    pub fn let_go(&mut self) {
        (self.hold, self.flow, self.touches) = (None, Flow::default(), [None; 2]);
    }
}
