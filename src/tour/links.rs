//! Routes in the making: each vertex's two neighbours on its route.

use std::ops::Index;

use crate::model::NONE;

/// For each vertex, the two that it is linked to, in no order. [`NONE`] stands for a missing link.
#[derive(Clone)]
pub(super) struct Links(Vec<[u32; 2]>);

impl Links {
    pub(super) fn none(vertices: usize) -> Self {
        Self(vec![[NONE; 2]; vertices])
    }

    pub(super) fn vertices(&self) -> usize {
        self.0.len()
    }

    /// How many more links a vertex has room for.
    pub(super) fn missing(&self, vertex: u32) -> u32 {
        self[vertex].iter().map(|&link| u32::from(link == NONE)).sum()
    }

    pub(super) fn link(&mut self, a: u32, b: u32) {
        self.replace(a, NONE, b);
        self.replace(b, NONE, a);
    }

    pub(super) fn unlink(&mut self, a: u32, b: u32) {
        self.replace(a, b, NONE);
        self.replace(b, a, NONE);
    }

    /// Links each vertex of `route` to the next and, if it is `closed`, the last to the first.
    pub(super) fn lay(&mut self, route: impl IntoIterator<Item = u32>, closed: bool) {
        let mut route = route.into_iter();
        let Some(first) = route.next() else { return };
        let last = route.fold(first, |before, here| {
            self.lead(before, here);
            here
        });
        if closed {
            self.lead(last, first);
        }
    }

    /// Replaces the links a-b and c-d with a-c and b-d, which makes two circuits one.
    pub(super) fn splice(&mut self, [a, b]: [u32; 2], [c, d]: [u32; 2]) {
        for (vertex, old, new) in [(a, b, c), (b, a, d), (c, d, a), (d, c, b)] {
            self.replace(vertex, old, new);
        }
    }

    /// Follows links from `first`, away from `before`, until they end. On a circuit they never do.
    pub(super) fn along(&self, before: u32, first: u32) -> impl Iterator<Item = u32> {
        let onward = |&(before, here): &(u32, u32)| {
            let [one, other] = self[here];
            Some((here, if one == before { other } else { one })).filter(|&(_, next)| next != NONE)
        };
        std::iter::successors(Some((before, first)), onward).map(|(_, here)| here)
    }

    fn lead(&mut self, before: u32, after: u32) {
        self.0[before as usize][1] = after;
        self.0[after as usize][0] = before;
    }

    fn replace(&mut self, vertex: u32, old: u32, new: u32) {
        let pair = &mut self.0[vertex as usize];
        pair[usize::from(pair[0] != old)] = new;
    }
}

impl Index<u32> for Links {
    type Output = [u32; 2];

    #[inline]
    fn index(&self, vertex: u32) -> &[u32; 2] {
        &self.0[vertex as usize]
    }
}
