//! The values in effect for keys that are left unset.

use crate::scene::model::{AXIS_KEYS, Channel, MATERIAL_KEYS, Object, Objects, ResolvedCollision};
use crate::scene::reflect::Value;

/// `None` unless `keys` name a key of a collision filter, a shape's material, or a joint's motion or limit.
pub fn value_in_effect(object: &Object, keys: &[&str], objects: &Objects) -> Option<Value> {
    match (object, keys) {
        (Object::Body(body), ["collision", rest @ ..]) => {
            collision_key(&ResolvedCollision::of_body(body, objects), rest)
        }
        (Object::Body(body), ["shapes", index, key]) => {
            let (shape, key) =
                (body.shapes.get(index.parse::<usize>().ok()?)?, MATERIAL_KEYS.iter().position(|known| known == key)?);
            Some(shape.material()[key].unwrap_or(body.material()[key]).into())
        }
        (Object::SoftBody(soft), ["collision", rest @ ..]) => {
            collision_key(&ResolvedCollision::of_soft_body(soft, objects), rest)
        }
        (Object::Trigger(trigger), ["collision", rest @ ..]) => {
            collision_key(&ResolvedCollision::of_trigger(trigger, objects), rest)
        }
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

fn collision_key(collision: &ResolvedCollision, keys: &[&str]) -> Option<Value> {
    Some(match keys {
        ["ignore_trigger"] => collision.ignore_trigger.into(),
        ["group"] => collision.group?.into(),
        ["channel"] => collision.channel.word().into(),
        ["enabled"] => collision.enabled.word().into(),
        ["responses", channel] => collision.response_to(Channel::from_word(channel)?).word().into(),
        _ => return None,
    })
}
