//! Turns any table of who collides with whom into Derrick's groups and channels.

use super::draft::Draft;
use crate::scene::{Channel, Collision, Presence, Response};

/// The channels that nothing is on unless it says so, and that have no other meaning.
const SPARE: [Channel; 4] = [Channel::Pawn, Channel::Vehicle, Channel::Destructible, Channel::Camera];
/// The work grows as the square of this.
const MAX_CLASSES: usize = 500;

/// A filter for each class of bodies. `collides` takes two indices into `names`, in either order.
///
/// A class that ignores itself gets a group. Of two that ignore each other one gets a channel, which the other ignores.
pub fn filters(names: &[String], collides: impl Fn(usize, usize) -> bool, draft: &mut Draft) -> Vec<Collision> {
    let (count, mut filters) = (names.len(), vec![Collision::default(); names.len()]);
    if count > MAX_CLASSES {
        draft.note(format!("it has over {MAX_CLASSES} collision filters, so all are left out"));
        return filters;
    }
    let is_ghost: Vec<bool> = (0..count).map(|a| count > 1 && (0..count).all(|b| !collides(a, b))).collect();
    let foes =
        |a: usize| Vec::from_iter((0..count).filter(|&b| a != b && !is_ghost[a] && !is_ghost[b] && !collides(a, b)));
    let mut foes: Vec<Vec<usize>> = (0..count).map(foes).collect();
    for (class, filter) in filters.iter_mut().enumerate() {
        filter.enabled = is_ghost[class].then_some(Presence::QueryOnly);
        filter.group = (!is_ghost[class] && !collides(class, class)).then(|| names[class].clone());
    }
    for channel in SPARE {
        let Some(class) = (0..count).filter(|&class| !foes[class].is_empty()).max_by_key(|&class| foes[class].len())
        else {
            break;
        };
        filters[class].channel = Some(channel);
        for foe in std::mem::take(&mut foes[class]) {
            filters[foe].responses.0[channel as usize] = Some(Response::Ignore);
            foes[foe].retain(|&other| other != class);
        }
    }
    for class in (0..count).filter(|&class| !foes[class].is_empty()) {
        draft.report.note(&names[class], "these collide with each other, since no channel is left to keep them apart");
    }
    filters
}
