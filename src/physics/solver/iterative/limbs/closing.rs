//! Closes what iteration has left open in the limbs' joints, at the end of an interval.
//!
//! From the middle of each tree outward, a limb is turned until its joint's locked angles hold, and moved until its anchor lies on its parent's. The
//! whole tree is then moved back, so that its centre of mass stays where it was.

use glam::{Quat, Vec3A, Vec4};

use crate::physics::constraints::joint::Joint;
use crate::physics::dynamics::body::Body;
use crate::physics::solver::iterative::filling::PackedBody;
use crate::physics::solver::iterative::joint_batch::Shift;
use crate::physics::solver::iterative::transposition::Packed;

/// How a joint sits on its bodies at the start of an interval, in world axes.
#[derive(Clone, Copy, Default)]
pub struct Mounting {
    /// From each centre of mass to its anchor, and from A's anchor to B's.
    pub arms: [Vec3A; 2],
    pub gap: Vec3A,
    /// The joint's axes on each body, with that of the twist first.
    pub frames: [Quat; 2],
    /// Those of its bodies in the solver's lists.
    pub places: [u32; 2],
    /// A bit for each locked angle.
    locked: u8,
}

impl Mounting {
    #[inline]
    pub fn of(joint: &Joint, bodies: [&Body; 2], places: [u32; 2]) -> Self {
        let ((arms, gap), pattern) = (joint.arms_and_gap(bodies), joint.pattern);
        let frame = |side: usize| {
            let frame = bodies[side].motion.frame.rotation.as_quat() * joint.bases()[side].as_quat();
            if pattern.twist_axis == 0 { frame } else { frame * pattern.cycle().as_quat() }
        };
        Self {
            arms: arms.map(|arm| arm.as_vec3a()),
            gap: gap.as_vec3a(),
            frames: [frame(0), frame(1)],
            places,
            locked: pattern.cycled(pattern.locked) >> 3,
        }
    }

    /// The rotation since the start that the body on one `side` needs for the locked angles to hold, given each body's present one.
    #[inline]
    fn aligned(&self, side: usize, turns: [Quat; 2]) -> Quat {
        let (own, other) = (turns[side] * self.frames[side], turns[1 - side] * self.frames[1 - side]);
        // Parts of the quaternion from the other frame to its own. A locked twist or swing has zeros there.
        let kept = [0, 1, 2].map(|angle| f32::from(self.locked >> angle & 1 == 0));
        let relative = Vec4::from(other.conjugate() * own) * Vec4::new(kept[0], kept[1], kept[2], 1.0);
        (other * Quat::from_vec4(relative) * self.frames[side].conjugate()).normalize()
    }
}

#[derive(Default)]
pub struct Closing {
    /// From the leaves inward: each joint's index among the mountings, and the side of the body that hangs by it.
    order: Vec<(u32, u8)>,
    /// By place: how many joints a body has that are not yet in that order, and the exclusive or of their indices.
    counts: Vec<[u32; 2]>,
    leaves: Vec<u32>,
    /// By place: that of its tree's middle body. For that one: the sum of mass times displacement, and lastly of the mass.
    roots: Vec<u32>,
    moments: Vec<Vec4>,
}

impl Closing {
    /// Changes the bodies' `shifts`, which are by place as the `packed_bodies` are. The joints must form trees.
    pub fn close(&mut self, mountings: &[Mounting], packed_bodies: &[PackedBody], shifts: &[Shift]) {
        self.sort(mountings, packed_bodies.len());
        let Self { order, roots, moments, .. } = self;
        let mass = |place: u32| packed_bodies[place as usize].inverse_mass().recip();
        let parts = |place: u32| {
            let Packed(shift) = shifts[place as usize].get();
            (Vec3A::from_slice(&shift), Quat::from_slice(&shift[4..]))
        };
        let set = |place: u32, moved: Vec3A, turn: Quat| {
            shifts[place as usize].set(Packed(bytemuck::cast([moved.extend(0.0), Vec4::from(turn)])))
        };
        roots.clear();
        roots.extend(0..packed_bodies.len() as u32);
        moments.clear();
        moments.resize(packed_bodies.len(), Vec4::ZERO);
        for &(index, side) in order.iter().rev() {
            let (joint, side) = (&mountings[index as usize], usize::from(side));
            let (own, parent) = (joint.places[side], joint.places[1 - side]);
            let ([a, b], arms) = (joint.places.map(parts), joint.arms);
            let (moved, mut turns) = ([a.0, b.0], [a.1, b.1]);
            if joint.locked != 0 {
                turns[side] = joint.aligned(side, turns);
            }
            let gap = joint.gap + (b.0 - a.0) + ((turns[1] * arms[1] - arms[1]) - (turns[0] * arms[0] - arms[0]));
            let closing = if side == 0 { gap } else { -gap };
            set(own, moved[side] + closing, turns[side]);
            roots[own as usize] = roots[parent as usize];
            moments[roots[own as usize] as usize] += closing.extend(1.0) * mass(own);
        }
        for (place, &root) in (0..).zip(&*roots) {
            let moment = moments[root as usize];
            if moment.w > 0.0 {
                let (moved, turn) = parts(place);
                set(place, moved - Vec3A::from_vec4(moment) / (moment.w + mass(root)), turn);
            }
        }
    }

    /// Takes off the leaves of all the trees, round by round.
    fn sort(&mut self, mountings: &[Mounting], places: usize) {
        let Self { order, counts, leaves, .. } = self;
        counts.clear();
        counts.resize(places, [0; 2]);
        for (joint, index) in mountings.iter().zip(0..) {
            for place in joint.places {
                let [count, joints] = &mut counts[place as usize];
                (*count, *joints) = (*count + 1, *joints ^ index);
            }
        }
        order.clear();
        leaves.clear();
        leaves.extend((0..places as u32).filter(|&place| counts[place as usize][0] == 1));
        let mut next = 0;
        while let Some(&leaf) = leaves.get(next) {
            next += 1;
            let [1, index] = std::mem::take(&mut counts[leaf as usize]) else { continue };
            let ends = mountings[index as usize].places;
            let side = usize::from(ends[1] == leaf);
            let [count, joints] = &mut counts[ends[1 - side] as usize];
            (*count, *joints) = (*count - 1, *joints ^ index);
            leaves.extend((*count == 1).then_some(ends[1 - side]));
            order.push((index, side as u8));
        }
    }
}
