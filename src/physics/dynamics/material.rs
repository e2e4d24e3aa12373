//! What a collider's surface does in a contact.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Surface {
    /// Coulomb's coefficient.
    pub friction: f64,
    pub restitution: f64,
    /// m: the most torque against rolling, over the normal force.
    pub rolling_friction: f64,
    /// m: the same against spinning about the normal.
    pub spinning_friction: f64,
}

impl Surface {
    /// What a contact between the two has.
    pub fn against(self, other: Self) -> Self {
        Self {
            friction: (self.friction * other.friction).sqrt(),
            restitution: self.restitution.max(other.restitution),
            rolling_friction: self.rolling_friction.max(other.rolling_friction),
            spinning_friction: self.spinning_friction.max(other.spinning_friction),
        }
    }

    /// Whether it resists rolling or spinning.
    pub fn resists_turning(&self) -> bool {
        self.rolling_friction > 0.0 || self.spinning_friction > 0.0
    }
}

/// The properties in which one collider differs from its body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OwnMaterial {
    /// kg/m³
    pub density: Option<f64>,
    pub friction: Option<f64>,
    pub restitution: Option<f64>,
    pub rolling_friction: Option<f64>,
    pub spinning_friction: Option<f64>,
}

impl OwnMaterial {
    pub fn over(&self, body: Surface) -> Surface {
        Surface {
            friction: self.friction.unwrap_or(body.friction),
            restitution: self.restitution.unwrap_or(body.restitution),
            rolling_friction: self.rolling_friction.unwrap_or(body.rolling_friction),
            spinning_friction: self.spinning_friction.unwrap_or(body.spinning_friction),
        }
    }
}
