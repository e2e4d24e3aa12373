//! A control's latch: a fixed joint made on the spot to whatever is in reach.

use std::cell::LazyCell;

use glam::DVec3;

use super::{Happening, Sim};
use crate::physics::{BodyId, Holder, JointDef, JointId};
use crate::scene::{Control, Latch};

#[derive(Clone)]
pub struct Hold {
    /// `None` if it holds a soft body, which it does by pins.
    joint: Option<JointId>,
    /// The names of the latching body and of what it holds.
    pub bodies: [String; 2],
}

impl Sim {
    /// Each control whose latch is open, with what it would take hold of now.
    pub(crate) fn latchable(&self) -> impl Iterator<Item = (&Control, BodyId)> {
        let open =
            self.live.controls().filter(|control| control.enabled && self.controls[&control.name].hold.is_none());
        open.filter_map(|control| Some((control, self.in_reach(control.latch.as_ref()?)?)))
    }

    /// The nearest dynamic body in reach that is no part of the latching body's own machine.
    fn in_reach(&self, latch: &Latch) -> Option<BodyId> {
        let id = self.find_body(&latch.body)?;
        let body = Some(self.world.body(id)).filter(|body| body.def().enabled)?;
        // Finding it walks every joint, and mostly nothing is near.
        let machine = LazyCell::new(|| self.world.assembly(id));
        let colliders = body.def().colliders.iter();
        let near = colliders.flat_map(|collider| {
            self.world.overlaps(&collider.shape, &(body.pose() * collider.pose), latch.reach, body.def().filter.channel)
        });
        let loose =
            near.filter(|(other, _)| *other != id && self.world.body(*other).is_dynamic() && !machine.contains(other));
        loose.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(other, _)| other)
    }

    pub(super) fn toggle_latch(&mut self, control: usize, latch: &Latch) {
        if self.controls[control].hold.is_some() {
            return self.release(control);
        }
        let Some((own, other)) = self.find_body(&latch.body).zip(self.in_reach(latch)) else { return };
        let name = self.name_of(other).to_owned();
        self.world.hold_soft(other, self.world.body(own).center(), own, Holder::Latch);
        let joint = self
            .world
            .body(other)
            .soft()
            .is_none()
            .then(|| self.world.add_joint(JointDef::fixed([own, other], DVec3::ZERO)));
        self.controls[control].hold = Some(Hold { joint, bodies: [latch.body.clone(), name.clone()] });
        self.controls[control].reading.latched = true;
        self.note(Happening::Latch { body: name });
    }

    /// Opens the latches that involve the body or control `name`, which is about to go.
    pub(super) fn release_latches_on(&mut self, name: &str) {
        for control in 0..self.controls.len() {
            let holds_it =
                self.controls[control].hold.as_ref().is_some_and(|hold| hold.bodies.iter().any(|body| body == name));
            if holds_it || self.controls.get_index_of(name) == Some(control) {
                self.release(control);
            }
        }
    }

    fn release(&mut self, control: usize) {
        if let Some(Hold { joint, bodies: [own, body] }) = self.controls[control].hold.take() {
            self.controls[control].reading.latched = false;
            match (joint, self.find_body(&body).zip(self.find_body(&own))) {
                (Some(joint), _) => self.world.remove_joint(joint),
                (None, Some((soft, own))) => self.world.release_soft(soft, own, Holder::Latch),
                (None, None) => {}
            }
            self.note(Happening::Release { body });
        }
    }
}
