//! What holds a soft body's nodes: its own pins, a latch, or a hand.

use glam::DVec3;

use super::Soft;
use crate::geometry::{Aabb, best_by};
use crate::physics::body::BodyId;
use crate::physics::world::World;

/// A latch or a hand takes the nodes within this many cells of the nearest one, or this share of the body's size.
const HANDFUL: f64 = 1.2;
const HANDFUL_SHARE: f64 = 0.12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PinBox {
    /// In the soft body's own frame.
    pub region: Aabb,
    pub carrier: BodyId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holder {
    Pin,
    Latch,
    /// Pulls by a critically damped spring of this frequency (rad/s), and with at most this acceleration (m/s²).
    Hand {
        frequency: f64,
        strongest: f64,
    },
}

#[derive(Clone, Copy)]
pub struct Pin {
    pub node: usize,
    pub carrier: BodyId,
    /// In the carrier's frame.
    pub anchor: DVec3,
    pub holder: Holder,
    /// N, on the node, if the carrier is dynamic.
    pub force: DVec3,
}

impl Soft {
    /// Which nodes are held with no give.
    pub(super) fn mark_pinned(&self, world: &World, pinned: &mut Vec<bool>) {
        pinned.clear();
        pinned.resize(self.positions.len(), false);
        let rigid = self
            .pins
            .iter()
            .filter(|pin| !matches!(pin.holder, Holder::Hand { .. }) && world.bodies[pin.carrier].def.enabled);
        rigid.for_each(|pin| pinned[pin.node] = true);
    }

    /// The middle of what a hand holds.
    pub fn held_point(&self, share: f64) -> Option<DVec3> {
        let positions = self.positions_during_step(share);
        let held = self.pins.iter().filter(|pin| matches!(pin.holder, Holder::Hand { .. }));
        Aabb::enclosing(held.map(|pin| Aabb::around(positions[pin.node], DVec3::ZERO))).map(|bounds| bounds.center())
    }

    /// A box that falls between the nodes takes the nearest.
    fn nodes_in(&self, region: &Aabb) -> Vec<usize> {
        let nodes = &self.mesh.grid.nodes;
        let distance = |node: usize| nodes[node].distance(nodes[node].clamp(region.min, region.max.max(region.min)));
        let least = (0..nodes.len()).map(distance).fold(f64::INFINITY, f64::min);
        (0..nodes.len()).filter(|&node| distance(node) <= least + 1e-6 * self.mesh.cell).collect()
    }
}

impl World {
    /// Makes a soft body's own pins match its definition. A node that is newly pinned stays where it is.
    pub(in crate::physics) fn seat_pins(&mut self, id: BodyId) {
        let body = &self.bodies[id];
        let Some((soft, def)) = body.soft().zip(body.def.soft.as_ref()) else { return };
        let (mut kept, mut is_taken) = (vec![None; soft.positions.len()], vec![false; soft.positions.len()]);
        let mut pins: Vec<Pin> = soft.pins.iter().copied().filter(|pin| pin.holder != Holder::Pin).collect();
        soft.pins.iter().filter(|pin| pin.holder == Holder::Pin).for_each(|pin| kept[pin.node] = Some(*pin));
        for PinBox { region, carrier } in def.pins.iter().filter(|pin| self.bodies.get(pin.carrier).is_some()) {
            for node in soft.nodes_in(region).into_iter().filter(|&node| !std::mem::replace(&mut is_taken[node], true))
            {
                pins.push(
                    kept[node]
                        .filter(|pin| pin.carrier == *carrier)
                        .unwrap_or_else(|| self.pin(soft, node, *carrier, Holder::Pin)),
                );
            }
        }
        self.change_pins(id, |old| *old = pins);
    }

    /// Holds a handful of a soft body, near `point`, to `carrier`.
    pub fn hold_soft(&mut self, id: BodyId, point: DVec3, carrier: BodyId, holder: Holder) {
        let Some(soft) = self.bodies[id].soft() else { return };
        let Some(&nearest) = best_by(&soft.mesh.surface, |&&node| -soft.positions[node].distance(point)) else {
            return;
        };
        let (nodes, mut pinned) = (&soft.mesh.grid.nodes, Vec::new());
        soft.mark_pinned(self, &mut pinned);
        let reach = (HANDFUL * soft.mesh.cell).max(HANDFUL_SHARE * soft.bounds.size().length());
        let held = (0..nodes.len()).filter(|&node| !pinned[node] && nodes[node].distance(nodes[nearest]) <= reach);
        let pins: Vec<Pin> = held.map(|node| self.pin(soft, node, carrier, holder)).collect();
        self.change_pins(id, |old| old.extend(pins));
    }

    /// Moves where a hand pulls to.
    pub fn move_hand(&mut self, id: BodyId, shift: DVec3) {
        self.change_pins(id, |pins| {
            pins.iter_mut().filter(|pin| matches!(pin.holder, Holder::Hand { .. })).for_each(|pin| pin.anchor += shift)
        });
    }

    pub fn release_soft(&mut self, id: BodyId, carrier: BodyId, holder: Holder) {
        self.change_pins(id, |pins| pins.retain(|pin| (pin.carrier, pin.holder) != (carrier, holder)));
    }

    /// The soft bodies that are pinned or latched to a body.
    pub fn soft_bodies_held_by(&self, carrier: BodyId) -> impl Iterator<Item = BodyId> {
        let holds = move |soft: &Soft| soft.pins.iter().any(|pin| pin.carrier == carrier);
        self.soft_bodies.iter().copied().filter(move |&id| self.bodies[id].soft().is_some_and(holds))
    }

    /// Wakes the soft bodies that touch a body or hang on it. If it `goes`, they forget it.
    pub(in crate::physics) fn disturb_soft_bodies_on(&mut self, other: BodyId, goes: bool) {
        for id in self.soft_bodies.clone() {
            let Some(soft) = self.bodies[id].soft.as_mut().filter(|soft| soft.neighbours().any(|id| id == other))
            else {
                continue;
            };
            soft.touches.retain(|touch| touch.other != other);
            soft.pins.retain(|pin| !goes || pin.carrier != other);
            self.wake(id);
        }
    }

    fn pin(&self, soft: &Soft, node: usize, carrier: BodyId, holder: Holder) -> Pin {
        Pin {
            node,
            carrier,
            anchor: self.bodies[carrier].pose().local_point(soft.positions[node]),
            holder,
            force: DVec3::ZERO,
        }
    }

    fn change_pins(&mut self, id: BodyId, change: impl FnOnce(&mut Vec<Pin>)) {
        if let Some(soft) = &mut self.bodies[id].soft {
            change(&mut soft.pins);
            self.wake(id);
        }
    }
}
