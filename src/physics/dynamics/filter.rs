//! Collision filtering by channels and groups.

use std::num::NonZeroU64;

/// Decides what a body collides with, which triggers it fires, and which queries find it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Filter {
    pub physics: bool,
    pub query: bool,
    /// The one bit of the body's own channel.
    pub channel: u32,
    /// The bits of the channels that it blocks.
    pub blocks: u32,
    /// The bits of the channels that it does not ignore.
    pub notices: u32,
    pub fires_triggers: bool,
    /// Bodies of one group do not collide with each other.
    pub group: Option<NonZeroU64>,
}

impl Filter {
    pub fn fires(&self, trigger: &Self) -> bool {
        self.fires_triggers
            && self.physics
            && trigger.physics
            && self.notices & trigger.channel != 0
            && trigger.notices & self.channel != 0
    }

    pub fn collides_with(&self, other: &Self) -> bool {
        self.physics
            && other.physics
            && self.blocks & other.channel != 0
            && other.blocks & self.channel != 0
            && (self.group.is_none() || self.group != other.group)
    }
}
