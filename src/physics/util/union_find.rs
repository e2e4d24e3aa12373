//! A union-find forest, with which islands and loops are found.

/// Disjoint sets of small integers.
#[derive(Default)]
pub struct UnionFind {
    parents: Vec<u32>,
}

impl UnionFind {
    pub fn reset(&mut self, count: usize) {
        self.parents.clear();
        self.parents.extend(0..count as u32);
    }

    /// The smallest member of the set that holds `member`.
    pub fn root(&mut self, mut member: usize) -> usize {
        while self.parents[member] as usize != member {
            self.parents[member] = self.parents[self.parents[member] as usize];
            member = self.parents[member] as usize;
        }
        member
    }

    /// Joins the sets of the two members, of which one may be missing, and returns one of the members.
    #[inline]
    pub fn join_pair(&mut self, pair: [Option<usize>; 2]) -> usize {
        if let [Some(a), Some(b)] = pair
            && self.parents[a] != self.parents[b]
        {
            let roots = [self.root(a), self.root(b)];
            let root = roots[0].min(roots[1]) as u32;
            [roots[0], roots[1], a, b].into_iter().for_each(|member| self.parents[member] = root);
        }
        pair[0].or(pair[1]).expect("a listed constraint has a dynamic body")
    }

    /// Puts all of `members` in one set. Returns whether two of them were together already.
    pub fn join(&mut self, members: impl IntoIterator<Item = usize>) -> bool {
        let mut members = members.into_iter();
        let Some(first) = members.next() else { return false };
        members.fold(false, |closed_loop, member| {
            let (a, b) = (self.root(first), self.root(member));
            self.parents[a.max(b)] = a.min(b) as u32;
            closed_loop || a == b
        })
    }
}
