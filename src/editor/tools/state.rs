//! The tool in use, its settings, and the clicks that it is waiting for.

use super::tool::Tool;
use crate::editor::edits::couple::{CouplingDraft, CouplingPreset};
use crate::editor::edits::join::{LinkKind, SurfacePoint};
use crate::editor::edits::prefabs::Addition;
use crate::scene::JointType;

/// The toolbar's switches, which are remembered between runs.
#[derive(Clone, Copy, PartialEq)]
pub struct ToolSettings {
    pub snaps: bool,
    pub uses_local_axes: bool,
    /// Whether moving a body also moves all that is joined to it.
    pub moves_machines: bool,
}

pub struct ToolState {
    pub settings: ToolSettings,
    tool: Tool,
    link_kind: LinkKind,
    /// Set while the Join tool makes a coupling, in place of `link_kind`.
    coupling: Option<CouplingDraft>,
    placing: Option<Addition>,
    join_points: Vec<SurfacePoint>,
    /// The ends of the tape so far, while clicks go to measuring.
    pub tape: Option<Vec<SurfacePoint>>,
    /// Whether the card that asks for an array is up.
    pub asks_for_array: bool,
    /// The body and the index of the shape that the gizmo is on.
    shape: Option<(String, usize)>,
}

impl Default for ToolState {
    fn default() -> Self {
        Self {
            settings: ToolSettings { snaps: true, uses_local_axes: false, moves_machines: true },
            tool: Tool::Grab,
            link_kind: LinkKind::Joint(JointType::Hinge),
            coupling: None,
            placing: None,
            join_points: Vec::new(),
            tape: None,
            asks_for_array: false,
            shape: None,
        }
    }
}

impl ToolState {
    pub fn tool(&self) -> Tool {
        self.tool
    }

    pub fn link_kind(&self) -> LinkKind {
        self.link_kind
    }

    /// What the next click adds, whatever the tool.
    pub fn placing(&self) -> Option<&Addition> {
        self.placing.as_ref()
    }

    /// The points that the Join tool has been given, while it waits for more.
    pub fn join_points(&self) -> &[SurfacePoint] {
        &self.join_points
    }

    /// Whether the next click picks a point on a surface, instead of selecting.
    pub fn wants_surface_point(&self) -> bool {
        self.placing.is_some() || self.tape.is_some() || self.tool == Tool::Join && self.coupling.is_none()
    }

    pub fn shape(&self) -> Option<(&str, usize)> {
        self.shape.as_ref().map(|(body, index)| (body.as_str(), *index))
    }

    /// The Grab tool has no gizmo for a shape, so it gives way to Move.
    pub fn choose_shape(&mut self, shape: Option<(String, usize)>) {
        if shape.is_some() && matches!(self.tool, Tool::Grab | Tool::Join) {
            self.choose(Tool::Move);
        }
        self.shape = shape;
    }

    /// The name of what the Join tool makes.
    pub fn link_word(&self) -> &'static str {
        self.coupling.as_ref().map_or(self.link_kind.word(), |draft| draft.preset.word())
    }

    /// The coupling that the Join tool is making, if clicks go to that.
    pub fn coupling(&self) -> Option<&CouplingDraft> {
        self.coupling.as_ref().filter(|_| self.tool == Tool::Join && self.placing.is_none())
    }

    pub fn set_coupling(&mut self, draft: CouplingDraft) {
        self.coupling = Some(draft);
    }

    /// Changes to the Join tool, making a coupling.
    pub fn choose_coupling(&mut self, preset: CouplingPreset) {
        self.coupling = Some(CouplingDraft::new(preset));
        self.choose(Tool::Join);
    }

    /// Forgets what the Join tool has picked, and returns whether there was anything.
    pub fn abandon_join(&mut self) -> bool {
        let has_joints = self.coupling.as_ref().is_some_and(|draft| draft.axes.iter().any(Option::is_some));
        self.coupling = self.coupling.as_ref().map(|draft| CouplingDraft::new(draft.preset));
        !self.take_join_points().is_empty() || has_joints
    }

    /// Ends whatever clicks or answers are being waited for, and returns whether there were any.
    pub fn cancel(&mut self) -> bool {
        self.tape.take().is_some()
            || std::mem::take(&mut self.asks_for_array)
            || self.abandon_join()
            || self.placing.take().is_some()
    }

    /// Changes the tool, which abandons a placing or a half-made join.
    pub fn choose(&mut self, tool: Tool) {
        (self.tool, self.placing, self.tape) = (tool, None, None);
        self.abandon_join();
    }

    /// Changes to the Join tool, making this kind of link.
    pub fn choose_link(&mut self, kind: LinkKind) {
        (self.link_kind, self.coupling) = (kind, None);
        self.choose(Tool::Join);
    }

    pub fn start_placing(&mut self, addition: Addition) {
        (self.placing, self.join_points, self.tape) = (Some(addition), Vec::new(), None);
    }

    pub fn take_placing(&mut self) -> Option<Addition> {
        self.placing.take()
    }

    pub fn add_join_point(&mut self, point: SurfacePoint) {
        self.join_points.push(point);
    }

    pub fn take_join_points(&mut self) -> Vec<SurfacePoint> {
        std::mem::take(&mut self.join_points)
    }

    /// Tells the user what the next click does, if it does not simply select.
    pub fn prompt(&self) -> Option<String> {
        if self.tape.is_some() {
            return Some("Click two points to measure between. Esc ends.".into());
        }
        if let Some(draft) = self.coupling() {
            return draft.wanted().map(|role| format!("Click the {}, or its joint", role.name));
        }
        Some(match (&self.placing, self.tool, self.join_points.last()) {
            (Some(addition), ..) => format!("Click where the {} goes", addition.label),
            (None, Tool::Join, _) if self.link_kind == LinkKind::ThickRope => match self.join_points.len() {
                0 => "Click where the rope starts".into(),
                1 => "Click each thing that it passes round, on the side that it takes, and then its other end".into(),
                _ => "Click the next point, or this one again to end the rope here. Esc cancels.".into(),
            },
            (None, Tool::Join, None) if self.link_kind.keeps_points_apart() => {
                format!("Click the point that the {} pulls", self.link_kind.word())
            }
            (None, Tool::Join, None) => "Click the part to attach, where the joint goes on it".into(),
            (None, Tool::Join, Some(_)) => "Now click the point that it attaches to. Esc cancels.".into(),
            _ => return None,
        })
    }
}
