//! The values in effect for keys that are left unset.

use super::collision::{Channel, Presence, Response};
use super::joint::AXIS_KEYS;
use super::{Filter, Object, Scene, Value};

impl Scene {
    /// What an unset key stands for, where that follows from the object's type, preset or bodies.
    pub(crate) fn value_in_effect(&self, name: &str, keys: &[&str]) -> Option<Value> {
        match (self.object(name)?, keys) {
            (Object::Body(body), ["collision", rest @ ..]) => filter_key(&self.filter_of(body), rest),
            (Object::SoftBody(soft), ["collision", rest @ ..]) => filter_key(&self.filter_of_soft(soft), rest),
            (Object::Trigger(trigger), ["collision", rest @ ..]) => filter_key(&self.filter_of_trigger(trigger), rest),
            (Object::Joint(joint), ["swing_limit", key @ ("y" | "z")]) => {
                Some(joint.cone()[usize::from(*key == "z")].into())
            }
            (Object::Joint(joint), [axis, rest @ ..]) => {
                let axis = AXIS_KEYS.iter().position(|key| key == axis)?;
                match rest {
                    ["motion"] => Some(joint.motion(axis).word().into()),
                    ["limit", "low"] => Some(joint.range(axis).0.into()),
                    ["limit", "high"] => Some(joint.range(axis).1.into()),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

fn filter_key(filter: &Filter, keys: &[&str]) -> Option<Value> {
    let word = match keys {
        ["ignore_trigger"] => return Some(filter.ignore_trigger.into()),
        ["channel"] => Channel::ALL[filter.channel.ilog2() as usize].word(),
        ["enabled"] => match (filter.query, filter.physics) {
            (true, true) => Presence::QueryAndPhysics,
            (true, false) => Presence::QueryOnly,
            (false, true) => Presence::PhysicsOnly,
            (false, false) => Presence::None,
        }
        .word(),
        ["responses", channel] => match Channel::from_word(channel)?.bit() {
            bit if filter.blocks & bit != 0 => Response::Block,
            bit if filter.notices & bit != 0 => Response::Overlap,
            _ => Response::Ignore,
        }
        .word(),
        _ => return None,
    };
    Some(word.into())
}
