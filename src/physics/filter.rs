/// Decides what a body collides with, and whether rays find it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Filter {
    pub physics: bool,
    pub query: bool,
    /// The one bit of the body's own channel.
    pub channel: u32,
    /// The bits of the channels that it blocks.
    pub blocks: u32,
}

impl Filter {
    pub fn collides_with(&self, other: &Self) -> bool {
        self.physics && other.physics && self.blocks & other.channel != 0 && other.blocks & self.channel != 0
    }
}
