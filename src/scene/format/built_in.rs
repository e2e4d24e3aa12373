//! The scenes that are compiled into the program.

pub struct BuiltIn {
    pub name: &'static str,
    pub summary: &'static str,
    /// A small JPEG of it.
    pub picture: &'static [u8],
    pub(super) text: &'static str,
}

macro_rules! built_in {
    ($($name:literal: $summary:literal,)*) => {
        &[$(BuiltIn {
            name: $name,
            summary: $summary,
            text: include_str!(concat!("../../../scenes/", $name, ".toml")),
            picture: include_bytes!(concat!("../../../assets/gallery/", $name, ".jpg")),
        },)*]
    };
}

pub const BUILT_IN: &[BuiltIn] = built_in! {
    "yard": "The crane truck, with a run of jobs, a conveyor line and a giant cradle",
    "crane-truck": "The truck alone on flat ground",
    "slung-lift": "The crane truck lifts a generator on four slings, and a truss on a spreader bar",
    "tandem-lift": "Two cranes share one long load",
    "building-site": "A tower crane's jobs, in gusting wind",
    "warehouse": "A forklift's jobs, with pallets of loose cartons",
    "gravel-pit": "A tracked excavator digs a heap of loose stones",
    "quarry": "The crane truck on hilly ground, with a slope on which to level it and stone to load",
    "tower-crane": "The tower crane alone",
    "forklift": "The forklift alone",
    "excavator": "The tracked excavator alone",
    "joints": "A labelled gallery of every joint preset, limit and drive",
    "gearbox": "An engine, a clutch, two speeds and a differential that drive a rack and a screw jack",
    "wrecking-ball": "A 4 t ball on a chain of 1 kg links, and a wall",
    "pulleys": "Tackles, Atwood's machine, and ropes that stretch or hang slack",
    "rigging": "Ropes with weight and thickness: a bollard, a basket hitch, a cableway and a tackle",
    "ragdolls": "Three ragdolls and a flight of stairs",
    "cradle": "Newton's cradle, with keys that lift one, two or three balls",
    "billiards": "One ball striking two at once, and a full break",
    "projectiles": "Shots that start again, with trails over their exact parabolas",
    "sorting-line": "Belts, triggers and a script that sort parcels by mass",
    "elasticity": "Soft cantilevers against beam theory, a press, and jelly to throw",
    "triggers": "A trigger of each shape, and the rules of the collision filter",
    "pyramid": "2,870 cubes in a pyramid, and a heavy ball to throw at it",
    "pile": "4,000 boxes, balls and capsules dropped into a bin",
};

macro_rules! files {
    ($include:ident: $($file:literal),*) => {
        &[$(($file, $include!(concat!("../../../scenes/", $file)))),*]
    };
}

/// The script files of the built-in scenes, with their text.
pub(super) const SCRIPTS: &[(&str, &str)] = files![include_str: "sorting-line.lua", "yard.lua", "tandem-lift.lua", "building-site.lua", "warehouse.lua", "gravel-pit.lua"];

/// The models and height maps of the built-in scenes.
pub(super) const ASSETS: &[(&str, &[u8])] = files![include_bytes: "quarry/pit.png", "quarry/hills.png", "quarry/boulder.obj", "quarry/skip.obj", "quarry/skip.mtl"];
