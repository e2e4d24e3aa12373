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

    /// Joins the sets of two members.
    #[inline(always)]
    pub fn join_two(&mut self, a: u32, b: u32) {
        // By Rem's algorithm, the one with the greater parent climbs, and is hung under the other's parent on its way.
        let (mut a, mut b) = (a, b);
        while self.parents[a as usize] != self.parents[b as usize] {
            let [over_a, over_b] = [a, b].map(|member| self.parents[member as usize]);
            let (high, low) = if over_a > over_b { (a, b) } else { (b, a) };
            self.parents[high as usize] = over_a.min(over_b);
            (a, b) = (over_a.max(over_b), low);
        }
    }

    /// Joins the sets of the two members, of which one may be missing, and returns one of the members.
    #[inline]
    pub fn join_pair(&mut self, pair: [Option<usize>; 2]) -> usize {
        if let [Some(a), Some(b)] = pair {
            self.join_two(a as u32, b as u32);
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
