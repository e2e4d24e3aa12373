//! Chooses the nodes that a soft body's own pins, a latch or a hand hold.

use glam::DVec3;

use super::body::SoftBody;
use super::pin::{Holder, Pin, PinBox};
use crate::geometry::{Aabb, max_by_score};
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{HANDFUL_CELLS, HANDFUL_FRACTION, PIN_BOX_TOLERANCE};

/// The pins that a body should have for its definition as it is now, together with those of latches and hands.
/// A node that is newly pinned is held where it is. A rigid body has none.
pub fn pins_by_definition(bodies: &Bodies, id: BodyId) -> Vec<Pin> {
    let Some((soft, def)) = bodies[id].soft().zip(bodies[id].def.soft.as_ref()) else { return Vec::new() };
    let (mut kept, mut is_taken) = (vec![None; soft.positions.len()], vec![false; soft.positions.len()]);
    let mut pins: Vec<Pin> = soft.pins.iter().copied().filter(|pin| pin.holder != Holder::Pin).collect();
    soft.pins.iter().filter(|pin| pin.holder == Holder::Pin).for_each(|pin| kept[pin.node] = Some(*pin));
    for &PinBox { region, carrier } in def.pins.iter().filter(|pin| bodies.get(pin.carrier).is_some()) {
        for node in nodes_in(soft, &region).into_iter().filter(|&node| !std::mem::replace(&mut is_taken[node], true)) {
            let old = kept[node].filter(|pin| pin.carrier == carrier);
            pins.push(old.unwrap_or_else(|| pin_in_place(soft, node, (carrier, &bodies[carrier]), Holder::Pin)));
        }
    }
    pins
}

/// New pins for a handful of the free nodes near `point`, in the world. A rigid body has none.
pub fn pins_near(bodies: &Bodies, id: BodyId, point: DVec3, carrier: BodyId, holder: Holder) -> Vec<Pin> {
    let Some(soft) = bodies[id].soft() else { return Vec::new() };
    let Some(&nearest) = max_by_score(&soft.mesh.surface, |&&node| -soft.positions[node].distance(point)) else {
        return Vec::new();
    };
    let (nodes, mut pinned) = (&soft.mesh.grid.nodes, Vec::new());
    mark_pinned(soft, bodies, &mut pinned);
    let radius = (HANDFUL_CELLS * soft.mesh.cell).max(HANDFUL_FRACTION * soft.bounds.size().length());
    let held = (0..nodes.len()).filter(|&node| !pinned[node] && nodes[node].distance(nodes[nearest]) <= radius);
    held.map(|node| pin_in_place(soft, node, (carrier, &bodies[carrier]), holder)).collect()
}

/// Fills `pinned` with whether each node is held rigidly, which a hand does not do.
pub(super) fn mark_pinned(soft: &SoftBody, bodies: &Bodies, pinned: &mut Vec<bool>) {
    pinned.clear();
    pinned.resize(soft.positions.len(), false);
    let is_rigid = |pin: &&Pin| !matches!(pin.holder, Holder::Hand { .. }) && bodies[pin.carrier].def.enabled;
    soft.pins.iter().filter(is_rigid).for_each(|pin| pinned[pin.node] = true);
}

/// The nodes in a box of the soft body's own frame. A box that falls between the nodes takes the nearest.
fn nodes_in(soft: &SoftBody, region: &Aabb) -> Vec<usize> {
    let nodes = &soft.mesh.grid.nodes;
    let distance = |node: usize| nodes[node].distance(nodes[node].clamp(region.min, region.max.max(region.min)));
    let least = (0..nodes.len()).map(distance).fold(f64::INFINITY, f64::min);
    (0..nodes.len()).filter(|&node| distance(node) <= least + PIN_BOX_TOLERANCE * soft.mesh.cell).collect()
}

fn pin_in_place(soft: &SoftBody, node: usize, (carrier, body): (BodyId, &Body), holder: Holder) -> Pin {
    Pin { node, carrier, anchor: body.pose().local_point(soft.positions[node]), holder, force: DVec3::ZERO }
}
