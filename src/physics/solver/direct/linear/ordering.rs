//! The minimum-degree order in which to eliminate a graph's bodies, with which a chain or tree has no fill-in.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::physics::util::pool::Pool;

/// Scratch memory for finding the order.
#[derive(Default)]
pub struct MinimumDegree {
    /// By body: its remaining neighbours, sorted.
    neighbours: Pool<Vec<usize>>,
    is_gone: Vec<bool>,
    /// Each entry is a degree and a body. An entry is skipped if the body's degree has changed since.
    queue: BinaryHeap<Reverse<(usize, usize)>>,
}

impl MinimumDegree {
    /// Calls `eliminate` with each body in turn, and the neighbours that it then has, for as long as it returns `true`.
    pub fn run(&mut self, count: usize, edges: &[[usize; 2]], mut eliminate: impl FnMut(usize, &[usize]) -> bool) {
        let Self { neighbours, is_gone, queue } = self;
        neighbours.clear();
        (0..count).for_each(|_| neighbours.add().clear());
        is_gone.clear();
        is_gone.resize(count, false);
        for &[a, b] in edges {
            insert(&mut neighbours[a], b);
            insert(&mut neighbours[b], a);
        }
        queue.clear();
        queue.extend((0..count).map(|body| Reverse((neighbours[body].len(), body))));
        while let Some(Reverse((degree, body))) = queue.pop() {
            if degree != neighbours[body].len() || std::mem::replace(&mut is_gone[body], true) {
                continue;
            }
            if !eliminate(body, &neighbours[body]) {
                return;
            }
            let clique = std::mem::take(&mut neighbours[body]);
            for &other in &clique {
                let list = &mut neighbours[other];
                list.remove(list.partition_point(|&third| third < body));
                clique.iter().filter(|&&third| third != other).for_each(|&third| insert(list, third));
                queue.push(Reverse((list.len(), other)));
            }
            neighbours[body] = clique;
        }
    }
}

/// How many products of two blocks it takes to eliminate a body that has this many neighbours left.
pub fn block_products(neighbours: usize) -> f64 {
    (neighbours * (neighbours + 2)) as f64 / 2.0
}

fn insert(sorted: &mut Vec<usize>, body: usize) {
    if let Err(place) = sorted.binary_search(&body) {
        sorted.insert(place, body);
    }
}
