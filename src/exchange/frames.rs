//! Where a node of a scaled hierarchy is in the world. Bodies have no scale, so it goes into their shapes and anchors.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::geometry::{Pose, diagonal_of};

/// A shape is said to be sheared if its axes are off square by more than this, in rad.
const NOTICED_SHEAR: f64 = 0.02;

pub const SHEARED: &str = "an uneven scale above it shears its shape, which is drawn and collides without that";

#[derive(Clone, Copy)]
pub struct Frame {
    matrix: DAffine3,
    rotation: DQuat,
}

impl Frame {
    pub const WORLD: Self = Self { matrix: DAffine3::IDENTITY, rotation: DQuat::IDENTITY };

    pub fn child(&self, position: DVec3, rotation: DQuat, scale: DVec3) -> Self {
        // Seen through a mirror S, the turn R is S·R·S, whose axis is det(S)·S times its own.
        let signs = self.scale().signum();
        let seen = DQuat::from_vec4((rotation.xyz() * signs * signs.element_product()).extend(rotation.w));
        let matrix = self.matrix * DAffine3::from_scale_rotation_translation(scale, rotation, position);
        Self { matrix, rotation: (self.rotation * seen).normalize() }
    }

    pub fn pose(&self) -> Pose {
        Pose::new(self.matrix.translation, self.rotation)
    }

    /// The pose in the world of a point that is given in this frame, with its scale.
    pub fn pose_at(&self, point: DVec3) -> Pose {
        Pose::new(self.matrix.transform_point3(point), self.rotation)
    }

    fn stretch(&self) -> DMat3 {
        DMat3::from_quat(self.rotation.conjugate()) * self.matrix.matrix3
    }

    /// Along its own axes, without any shear.
    pub fn scale(&self) -> DVec3 {
        diagonal_of(&self.stretch())
    }

    pub fn is_sheared(&self) -> bool {
        let stretch = self.stretch();
        (0..3).any(|axis| stretch.col(axis).normalize_or_zero().cross(DVec3::AXES[axis]).length() > NOTICED_SHEAR)
    }
}

/// The indices of a forest's nodes with each parent before its children, or else one that lies in a circle.
pub fn parents_first(parents: &[Option<usize>]) -> Result<Vec<usize>, usize> {
    let (mut order, mut is_listed, mut trail) = (Vec::new(), vec![false; parents.len()], Vec::new());
    for start in 0..parents.len() {
        let mut next = Some(start);
        while let Some(node) = next.filter(|&node| !is_listed[node]) {
            if trail.len() > parents.len() {
                return Err(node);
            }
            trail.push(node);
            next = parents[node];
        }
        order.extend(trail.drain(..).rev().inspect(|&node| is_listed[node] = true));
    }
    Ok(order)
}

/// By node: the one whose static body it is part of. That is itself, unless it is named after a parent that `may_lead`, as
/// `table leg` is after `table`. No name that a user would look for is then lost.
pub fn static_groups<'a>(
    parents: &[Option<usize>],
    name: impl Fn(usize) -> &'a str,
    may_lead: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let is_part =
        |index: usize, parent: usize| name(index).strip_prefix(name(parent)).is_some_and(|rest| rest.starts_with(' '));
    let mut counts = vec![0; parents.len()];
    let leader = |index: usize| {
        let parent = parents[index].filter(|&parent| is_part(index, parent) && may_lead(parent))?;
        counts[parent] += 1;
        (counts[parent] <= crate::scene::MAX_ENTRIES).then_some(parent)
    };
    (0..parents.len()).map(leader).enumerate().map(|(index, leader)| leader.unwrap_or(index)).collect()
}
