//! A crane's computer: which parts of a machine it measures, and which controls it guards.

use glam::DVec3;

use crate::scene::reflect::COORDINATE;

/// The most wheels that a crane may have, and the most jacks.
pub const MAX_SUPPORTS: usize = 16;

record! {
    /// The controls that work a crane. Any may be left out.
    pub struct CraneControls {
        /// +1 turns positively about +Y.
        slew: Option<String>;
        /// +1 raises the boom.
        luff: Option<String>;
        /// +1 extends the boom.
        telescope: Option<String>;
        /// +1 raises the hook.
        hoist: Option<String>;
        /// +1 deploys. Held at the end of its travel, it levels.
        outriggers: Option<String>;
        /// While it is 1, slew, luff and telescope are shaped to leave no swing.
        anti_sway: Option<String>;
        /// While it is 1, the load limiter blocks nothing.
        r#override: Option<String>;
    }
}

record! {
    pub struct Crane {
        /// Unique in the scene. Whatever refers to it follows a change.
        name: String;
        /// Off, it stays in the scene and does nothing.
        enabled: bool = true;
        /// The carrier. All that is jointed to it counts toward the machine's weight.
        body: String;
        /// The body whose origin lies on the slewing axis.
        turret: String;
        /// The boom's bodies. The first has its origin at the pivot, and its +Z toward the tip.
        sections: Vec<String>;
        /// The body that hangs in the rope.
        hook: String;
        /// The hoist rope, whose tension gives the load.
        rope: String;
        /// The bodies that it stands on without outriggers.
        wheels: Vec<String>;
        /// Joints whose X drive pushes a foot, their connected body, down.
        jacks: Vec<String>;
        /// The controls that it guards and shapes.
        controls: CraneControls;
        /// The rated load over the load that tips it.
        rating: f64 = 0.75, in 0.01..=1.0;
        /// The share of the rated load at which it warns.
        warning: f64 = 0.9, in 0.01..=1.0;
        /// m: The stroke that each jack has left for levelling.
        levelling: f64 = 0.35, in 0.0..=10.0;
        /// m: The operator's eye, in the turret's frame.
        cab: DVec3 = DVec3::new(1.0, 1.5, 1.0), in COORDINATE;
    }
}

record! {
    pub struct CraneReading {
        /// kg: In the rope's falls, the hook included.
        load: f64;
        /// kg: From the load chart, where the boom's tip is now.
        rated_load: f64;
        /// The load over the rated load.
        utilisation: f64;
        /// m: From the slewing axis to the boom's tip, on the level.
        radius: f64;
        /// °: Above the horizon.
        boom_angle: f64;
        /// m: From the pivot to the tip.
        boom_length: f64;
        /// m: Above what the machine stands on.
        hook_height: f64;
        /// °: Of the rope from the vertical.
        sway: f64;
        /// s: Of the load's swing.
        period: f64;
        /// °: Of the carrier from level.
        tilt: f64;
        /// N: Under each jack's foot.
        jack_forces: Vec<f64>;
        /// N: In each leg of the slings on its hook.
        sling_tensions: Vec<f64>;
        /// °: Of each of those legs from the vertical.
        sling_angles: Vec<f64>;
        /// Whether the jacks carry most of the weight.
        on_outriggers: bool;
        /// Whether the load is near the rated load, or past it.
        warns: bool;
        /// Whether the limiter blocks the motions that make things worse.
        blocks: bool;
    }
}

impl CraneControls {
    pub fn each_mut(&mut self) -> [&mut Option<String>; 7] {
        let Self { slew, luff, telescope, hoist, outriggers, anti_sway, r#override } = self;
        [slew, luff, telescope, hoist, outriggers, anti_sway, r#override]
    }
}

impl Crane {
    /// The names of all its parts and controls.
    pub fn references_mut(&mut self) -> Vec<&mut String> {
        let lists = [&mut self.sections, &mut self.wheels, &mut self.jacks].into_iter().flatten();
        let parts = [&mut self.body, &mut self.turret, &mut self.hook, &mut self.rope];
        lists.chain(parts).chain(self.controls.each_mut().into_iter().flatten()).collect()
    }

    /// Its readings while it measures nothing.
    pub fn blank_reading(&self) -> CraneReading {
        CraneReading { jack_forces: vec![0.0; self.jacks.len()], ..Default::default() }
    }
}
