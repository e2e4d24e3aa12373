//! The order in which a graph's bodies are eliminated: least degree first, so that a chain or tree fills in nothing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::physics::pool::Pool;

/// Working memory.
#[derive(Default)]
pub struct Ordering {
    /// By body, sorted.
    neighbours: Pool<Vec<usize>>,
    is_gone: Vec<bool>,
    /// Degrees with their bodies. Some are out of date.
    queue: BinaryHeap<Reverse<(usize, usize)>>,
}

impl Ordering {
    /// Calls `eliminate` with each body in turn, and the neighbours that it then has.
    pub fn run(&mut self, count: usize, edges: &[[usize; 2]], mut eliminate: impl FnMut(usize, &[usize])) {
        let Self { neighbours, is_gone, queue } = self;
        neighbours.clear();
        (0..count).for_each(|_| neighbours.add().clear());
        is_gone.clear();
        is_gone.resize(count, false);
        for &[a, b] in edges {
            insert(&mut neighbours[a], b);
            insert(&mut neighbours[b], a);
        }
        queue.extend((0..count).map(|body| Reverse((neighbours[body].len(), body))));
        while let Some(Reverse((degree, body))) = queue.pop() {
            if degree != neighbours[body].len() || std::mem::replace(&mut is_gone[body], true) {
                continue;
            }
            let clique = std::mem::take(&mut neighbours[body]);
            for &other in &clique {
                let list = &mut neighbours[other];
                list.remove(list.partition_point(|&third| third < body));
                clique.iter().filter(|&&third| third != other).for_each(|&third| insert(list, third));
                queue.push(Reverse((list.len(), other)));
            }
            eliminate(body, &clique);
            neighbours[body] = clique;
        }
    }
}

fn insert(sorted: &mut Vec<usize>, body: usize) {
    if let Err(place) = sorted.binary_search(&body) {
        sorted.insert(place, body);
    }
}
