//! What the panels and the menus can ask of the editor.

use std::path::PathBuf;

use glam::DVec3;

use super::edits::couple::{CouplingDraft, CouplingPreset};
use super::edits::join::{LinkKind, SurfacePoint};
use super::edits::key_binding::Binding;
use super::edits::prefabs::Prefab;
use super::gizmos::drag::DragEdit;
use super::notice::Notice;
use super::quantity::Quantity;
use super::selection::Selection;
use super::tools::state::ToolSettings;
use super::tools::tool::Tool;
use crate::exchange::ModelChoice;
use crate::scene::{Subject, Value};

/// An item of the Edit menu, which acts on the selection or on the whole document.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Undo,
    Redo,
    Copy,
    Paste,
    Duplicate,
    Delete,
    SelectAll,
    SelectMachine,
    Unpack,
    Mirror,
    Array,
    /// Along the world axis with this index.
    Align(usize),
    Merge,
    Measure,
    KeepPose,
    Cancel,
}

impl Action {
    /// The actions that lay out the selection, in the order of their menus.
    pub const ARRANGING: [Self; 7] =
        [Self::Mirror, Self::Array, Self::Align(0), Self::Align(1), Self::Align(2), Self::Merge, Self::Measure];

    /// Its label, its shortcut and what it does. In the shortcut, `^` is the modifier and `+` is Shift.
    pub fn description(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Undo => ("Undo", "^Z", "Take back the last edit"),
            Self::Redo => ("Redo", "^+Z", "Make an undone edit again"),
            Self::Copy => ("Copy", "^C", "Copy the selection, with its joints, ropes and controls"),
            Self::Paste => ("Paste", "^V", "Add what was copied, in a free place"),
            Self::Duplicate => ("Duplicate", "^D", "Add a copy of the selection beside it"),
            Self::Delete => ("Delete", "Delete", "Remove the selection, and all that hangs on it"),
            Self::SelectAll => ("Select all", "^A", "Select every object"),
            Self::SelectMachine => ("Select the machine", "^E", "Select all that is joined to the selection"),
            Self::Unpack => ("Unpack", "^U", "Make the objects of an instance this scene's own"),
            Self::KeepPose => ("Keep this pose", "^K", "Make the scene start as everything stands now"),
            Self::Cancel => ("Cancel, or deselect", "Escape", "Take back the drag, or drop the selection"),
            Self::Mirror => ("Mirror", "^+M", "Add the part's mirror image on the other side of what it is joined to"),
            Self::Array => ("Array…", "^+A", "Add a row of copies"),
            Self::Align(axis) => (
                ["Align in X", "Align in Y", "Align in Z"][axis],
                "",
                "Line the selection up with the one that was selected last",
            ),
            Self::Merge => ("Merge bodies", "^J", "Make one body of the selected ones"),
            Self::Measure => ("Measure", "^+D", "Click two points to see how far apart they are"),
        }
    }
}

/// A request from a panel, as plain data. Each `keys` is a path within its subject, such as `shapes.0.size`.
pub enum Command {
    Run(Action),
    Select(Selection),
    Notify(Notice),
    /// Makes the next edit an undo step of its own.
    EndGesture,

    ChooseTool(Tool),
    /// Chooses the Join tool, and what it makes.
    ChooseLink(LinkKind),
    ChooseCoupling(CouplingPreset),
    /// Puts the gizmo on one shape of the active body, or with `None` on the whole body again.
    ChooseShape(Option<usize>),
    SetToolSettings(ToolSettings),
    /// Adds a prefab at once if it has no shapes, and otherwise waits for a click that places it.
    ChoosePrefab(Prefab),
    /// The same for an instance of this file.
    ChooseMachine(PathBuf),
    /// The same for a model.
    ChooseModel(ModelChoice),
    /// Has the app ask for a model's file.
    BrowseModels,

    /// Adds the chosen prefab on a surface. If it is smaller than `visible_size` (m), the user is told how to find it.
    PlacePrefab {
        point: DVec3,
        normal: DVec3,
        visible_size: f64,
    },
    /// Gives the Join tool its first point, or its second, which makes the link.
    PickJoinPoint(SurfacePoint),
    /// Adds a thick rope through all the points that the Join tool has been given.
    FinishRope,
    /// Gives the Join tool a joint to couple, from among these clicked objects.
    PickJoint(Vec<String>),
    /// Takes new answers for the coupling that is being made.
    ReviseCoupling(CouplingDraft),
    /// Adds that coupling, or with `false` drops it.
    FinishCoupling(bool),
    /// Adds this many copies of the selection, each a step on from the last.
    MakeArray(usize, DVec3),
    /// Gives the tape its first point, or its second.
    Measure(SurfacePoint),
    DragHandle(Box<DragEdit>),
    /// Takes hold of a running body at a point in the world. Like the next three, this does not edit the scene.
    Grab {
        body: String,
        point: DVec3,
    },
    GrabRope {
        rope: String,
        point: DVec3,
    },
    PullToward(DVec3),
    Release,

    /// Sets a key of `subject`, and of the other selected objects of its kind.
    SetProperty {
        subject: Subject,
        keys: String,
        value: Value,
    },
    /// Changes `shape`, which is the present value at `keys`, to the type `kind`.
    ChangeShapeType {
        subject: Subject,
        keys: String,
        shape: Value,
        kind: String,
    },
    /// Adds a control that works the drive, winch or belt at `keys` of the object `name`, and of the other selected
    /// objects of its kind.
    BindKeys {
        name: String,
        keys: String,
        binding: Binding,
    },
    /// Sets keys of one axis's drive on several joints. Each joint's name comes with a table of its new values.
    TuneDrives {
        axis: usize,
        drives: Vec<(String, Value)>,
    },
    /// Takes back an instance's overrides of a member or of a member's path, or brings back a member that was deleted.
    Revert(String),
    /// Makes the members of an instance the scene's own objects.
    Unpack(String),
    /// Plots a path, or stops plotting it.
    TogglePlot(String),
    /// Asks for a sweep around a value. The app takes it up, and the editor does nothing.
    Sweep(Quantity, f64),
}

impl Command {
    pub(super) fn refusal(cause: String) -> Self {
        Self::Notify(Notice::error(cause))
    }

    pub(super) fn tuning(axis: usize, drives: Result<Vec<(String, Value)>, String>) -> Self {
        drives.map_or_else(Self::refusal, |drives| Self::TuneDrives { axis, drives })
    }
}
