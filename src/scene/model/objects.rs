//! A scene's objects, by name and in order.
//!
//! Each frame of a drag makes a new scene, and the undo stack and the history keep many. So copies share all that they
//! have in common, and copying one, changing it and finding what changed cost little however many objects there are.

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

use super::object::{Kind, Object};

/// The number of objects in a page. A change copies only the page that it is on.
const PAGE: usize = 64;

/// An ordered map from names to objects, with copy-on-write pages. An object's *place* is its index in the order.
#[derive(Clone, Debug, Default)]
pub struct Objects {
    names: Arc<NameIndex>,
    /// The objects, in the order of `names`. Every page but the last is full.
    pages: Vec<Arc<Vec<Arc<Object>>>>,
}

/// The names and kinds of the objects. Copies share it until an object is added, removed or renamed.
#[derive(Clone, Debug, Default)]
struct NameIndex {
    /// Each name, with the index of its object's kind.
    kind_indices: IndexMap<String, usize>,
    /// For each kind, the places of its objects. It is built when it is first needed.
    places: OnceLock<[Vec<usize>; Object::KINDS.len()]>,
}

impl Objects {
    pub fn len(&self) -> usize {
        self.names.kind_indices.len()
    }

    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    pub fn contains_key(&self, name: &str) -> bool {
        self.names.kind_indices.contains_key(name)
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Object>> {
        self.at(self.names.kind_indices.get_index_of(name)?)
    }

    pub fn at(&self, place: usize) -> Option<&Arc<Object>> {
        self.pages.get(place / PAGE)?.get(place % PAGE)
    }

    /// It stays the same until an object is removed, or the objects are sorted.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.names.kind_indices.get_index_of(name)
    }

    /// The caller must not change the object's name or kind.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Arc<Object>> {
        self.names.kind_indices.get_index_of(name).map(|place| self.at_mut(place))
    }

    /// The caller must not change the object's name or kind.
    pub fn at_mut(&mut self, place: usize) -> &mut Arc<Object> {
        &mut Arc::make_mut(&mut self.pages[place / PAGE])[place % PAGE]
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &String> + Clone {
        self.names.kind_indices.keys()
    }

    pub fn values(&self) -> impl Iterator<Item = &Arc<Object>> + Clone {
        self.pages.iter().flat_map(|page| page.iter())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &Arc<Object>)> + Clone {
        self.keys().zip(self.values())
    }

    /// The objects of these kinds, kind by kind. It takes no time for the objects of other kinds.
    pub fn of_kinds<'a>(&'a self, kinds: &'a [Kind]) -> impl Iterator<Item = &'a Object> {
        self.places_of(kinds).filter_map(|place| Some(&**self.at(place)?))
    }

    fn places_of(&self, kinds: &[Kind]) -> impl Iterator<Item = usize> {
        kinds.iter().flat_map(|&kind| &self.places()[kind as usize]).copied()
    }

    fn places(&self) -> &[Vec<usize>] {
        self.names.places.get_or_init(|| {
            let mut places: [Vec<usize>; Object::KINDS.len()] = Default::default();
            self.names
                .kind_indices
                .values()
                .enumerate()
                .for_each(|(place, &kind_index)| places[kind_index].push(place));
            places
        })
    }

    /// A quick test that both have the same names and kinds in the same order. It can give false negatives.
    pub fn shares_names_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.names, &other.names)
    }

    /// The objects, with their places, that `other` does not share at the same place.
    fn unshared(&self, other: &Self) -> impl Iterator<Item = (usize, &Arc<Object>)> {
        let pages = self.pages.iter().enumerate();
        let own = pages.filter(|(number, page)| !other.pages.get(*number).is_some_and(|its| Arc::ptr_eq(its, page)));
        own.flat_map(|(number, page)| (number * PAGE..).zip(page.iter()))
            .filter(|(place, object)| !other.at(*place).is_some_and(|its| Arc::ptr_eq(its, object)))
    }

    /// The objects, with their places, whose memory `other` does not share. It may still hold equal ones.
    pub fn apart_from(&self, other: &Self) -> impl Iterator<Item = (usize, &Arc<Object>)> {
        self.unshared(other).filter(|(_, object)| !other.get(object.name()).is_some_and(|its| Arc::ptr_eq(its, object)))
    }

    /// The objects that are new or changed since `old`, and all those of `kinds`, in order. The flag marks the former.
    pub fn changed_or_of_kinds(&self, old: &Self, kinds: &[Kind]) -> Vec<(Arc<Object>, bool)> {
        let changed = self.apart_from(old).filter(|(_, object)| old.get(object.name()) != Some(object));
        let mut places: Vec<(usize, bool)> = changed.map(|(place, _)| (place, true)).collect();
        places.extend(self.places_of(kinds).map(|place| (place, false)));
        places.sort_by_key(|&(place, _)| place);
        places.dedup_by_key(|&mut (place, _)| place);
        places.into_iter().filter_map(|(place, is_changed)| Some((self.at(place)?.clone(), is_changed))).collect()
    }

    pub fn equals_in_order(&self, other: &Self) -> bool {
        self.len() == other.len() && self.unshared(other).all(|(place, object)| other.at(place) == Some(object))
    }

    /// An upper bound on the bytes that it does not share with `other`, not counting the objects themselves.
    pub fn footprint_beside(&self, other: &Self) -> usize {
        const PER_NAME: usize = 128;
        let name_bytes =
            if self.shares_names_with(other) { 0 } else { self.keys().map(|name| PER_NAME + name.len()).sum() };
        let shared = self.pages.iter().zip(&other.pages).filter(|(own, its)| Arc::ptr_eq(own, its)).count();
        name_bytes + size_of_val(&self.pages[..]) + (self.pages.len() - shared) * (PAGE + 8) * size_of::<Arc<Object>>()
    }

    /// Replaces the object of the same name or, if there is none, adds this one at the end.
    pub fn insert(&mut self, object: Arc<Object>) {
        let known = self.names.kind_indices.get_full(object.name()).map(|(place, _, &kind_index)| (place, kind_index));
        if known.is_none_or(|(_, kind_index)| kind_index != object.kind_index()) {
            self.kind_indices_mut().insert(object.name().to_owned(), object.kind_index());
        }
        match (known, self.pages.last_mut()) {
            (Some((place, _)), _) => *self.at_mut(place) = object,
            (None, Some(last)) if last.len() < PAGE => Arc::make_mut(last).push(object),
            (None, _) => self.pages.push(Arc::new(vec![object])),
        }
    }

    /// Removes the named objects, and keeps the order of the others.
    pub fn remove_all<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        let mut is_kept = vec![true; self.len()];
        names.filter_map(|name| self.names.kind_indices.get_index_of(name)).for_each(|place| is_kept[place] = false);
        let Some(first_page) = is_kept.iter().position(|is_kept| !is_kept).map(|place| place / PAGE) else { return };
        let mut verdicts = is_kept.iter();
        self.kind_indices_mut().retain(|_, _| verdicts.next() == Some(&true));
        let later = self.pages.split_off(first_page).into_iter().flat_map(Arc::unwrap_or_clone);
        let mut kept =
            later.zip(&is_kept[first_page * PAGE..]).filter_map(|(object, is_kept)| is_kept.then_some(object));
        let pages = std::iter::repeat_with(|| kept.by_ref().take(PAGE).collect::<Vec<_>>());
        self.pages.extend(pages.take_while(|page| !page.is_empty()).map(Arc::new));
    }

    /// Removes an object in constant time, by moving the last one into its place.
    pub fn swap_remove(&mut self, name: &str) {
        let Some((place, ..)) = self.kind_indices_mut().swap_remove_full(name) else { return };
        let last = self.pages.last_mut().and_then(|page| Arc::make_mut(page).pop());
        self.pages.pop_if(|page| page.is_empty());
        if let Some(last) = last.filter(|_| place < self.len()) {
            *self.at_mut(place) = last;
        }
    }

    /// Sorts the objects by kind, and keeps their order within each kind.
    pub fn sort_by_kind(&mut self) {
        let ends = self.places().iter().flat_map(|places| places.first().into_iter().chain(places.last()));
        if !ends.is_sorted() {
            *self = self.places().iter().flatten().filter_map(|&place| self.at(place).cloned()).collect();
        }
    }

    fn kind_indices_mut(&mut self) -> &mut IndexMap<String, usize> {
        let names = Arc::make_mut(&mut self.names);
        names.places.take();
        &mut names.kind_indices
    }
}

/// Two lists are equal if they hold equal objects, in any order.
impl PartialEq for Objects {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.apart_from(other).all(|(_, object)| other.get(object.name()) == Some(object))
    }
}

impl Index<&str> for Objects {
    type Output = Arc<Object>;

    fn index(&self, name: &str) -> &Arc<Object> {
        self.get(name).expect("the name is known")
    }
}

impl Extend<Arc<Object>> for Objects {
    fn extend<T: IntoIterator<Item = Arc<Object>>>(&mut self, objects: T) {
        objects.into_iter().for_each(|object| self.insert(object));
    }
}

impl FromIterator<Arc<Object>> for Objects {
    fn from_iter<T: IntoIterator<Item = Arc<Object>>>(objects: T) -> Self {
        let mut all = Self::default();
        all.extend(objects);
        all
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::scene::Start;

    type Plain = IndexMap<String, Arc<Object>>;

    fn change_both(objects: &mut Objects, plain: &mut Plain, random: &mut fastrand::Rng) {
        let name = random.usize(..5 * PAGE).to_string();
        match random.u32(..200) {
            0 => {
                objects.sort_by_kind();
                plain.sort_by_key(|_, object| object.kind_index());
            }
            1..30 => {
                let names = [name, random.usize(..5 * PAGE).to_string()];
                objects.remove_all(names.iter().map(String::as_str));
                plain.retain(|name, _| !names.contains(name));
            }
            30..60 => {
                objects.swap_remove(&name);
                plain.swap_remove(&name);
            }
            _ => {
                let mut object = Object::KINDS[random.usize(..4)].1();
                object.name_mut().clone_from(&name);
                object.change_start(|start| Start { velocity: DVec3::X * f64::from(random.u8(..2)), ..start });
                objects.insert(Arc::new(object.clone()));
                plain.insert(name, Arc::new(object));
            }
        }
    }

    #[test]
    fn it_and_its_earlier_copies_behave_as_plain_ordered_maps() {
        let (mut objects, mut plain, mut random) = (Objects::default(), Plain::new(), fastrand::Rng::with_seed(1));
        for _ in 0..1500 {
            let (old, old_plain) = (objects.clone(), plain.clone());
            (0..random.u32(..4)).for_each(|_| change_both(&mut objects, &mut plain, &mut random));
            assert!(objects.iter().eq(&plain) && old.iter().eq(&old_plain));
            assert_eq!(objects == old, plain == old_plain);
            assert_eq!(objects.equals_in_order(&old), plain.iter().eq(&old_plain));
            let all = plain.iter().map(|(name, object)| (object.clone(), old_plain.get(name) != Some(object)));
            let wanted = all.filter(|(object, is_changed)| *is_changed || object.kind() == "joint");
            assert_eq!(objects.changed_or_of_kinds(&old, &[Kind::Joint]), wanted.collect::<Vec<_>>());
        }
        assert!(objects.len() > 2 * PAGE);
    }
}
