//! The tool in use, its settings, and the clicks that it is waiting for.

use super::tool::Tool;
use crate::editor::edits::join::{LinkKind, SurfacePoint};
use crate::editor::edits::prefabs::Prefab;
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
    placing: Option<Prefab>,
    join_start: Option<SurfacePoint>,
}

impl Default for ToolState {
    fn default() -> Self {
        Self {
            settings: ToolSettings { snaps: true, uses_local_axes: false, moves_machines: true },
            tool: Tool::Grab,
            link_kind: LinkKind::Joint(JointType::Hinge),
            placing: None,
            join_start: None,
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

    /// The prefab that the next click adds, whatever the tool.
    pub fn placing(&self) -> Option<Prefab> {
        self.placing
    }

    /// The Join tool's first point, while it waits for the second.
    pub fn join_start(&self) -> Option<&SurfacePoint> {
        self.join_start.as_ref()
    }

    /// Whether the next click picks a point on a surface, instead of selecting.
    pub fn wants_surface_point(&self) -> bool {
        self.placing.is_some() || self.tool == Tool::Join
    }

    /// Changes the tool, which abandons a placing or a half-made join.
    pub fn choose(&mut self, tool: Tool) {
        (self.tool, self.placing, self.join_start) = (tool, None, None);
    }

    /// Changes to the Join tool, making this kind of link.
    pub fn choose_link(&mut self, kind: LinkKind) {
        self.link_kind = kind;
        self.choose(Tool::Join);
    }

    pub fn start_placing(&mut self, prefab: Prefab) {
        (self.placing, self.join_start) = (Some(prefab), None);
    }

    pub fn take_placing(&mut self) -> Option<Prefab> {
        self.placing.take()
    }

    pub fn start_join(&mut self, point: SurfacePoint) {
        self.join_start = Some(point);
    }

    pub fn take_join_start(&mut self) -> Option<SurfacePoint> {
        self.join_start.take()
    }

    /// Tells the user what the next click does, if it does not simply select.
    pub fn prompt(&self) -> Option<String> {
        Some(match (self.placing, self.tool, &self.join_start) {
            (Some(prefab), ..) => format!("Click where the {} goes", prefab.label.to_lowercase()),
            (None, Tool::Join, None) if self.link_kind.keeps_points_apart() => {
                format!("Click the point that the {} pulls", self.link_kind.word())
            }
            (None, Tool::Join, None) => "Click the part to attach, where the joint goes on it".into(),
            (None, Tool::Join, Some(_)) => "Now click the point that it attaches to. Esc cancels.".into(),
            _ => return None,
        })
    }
}
