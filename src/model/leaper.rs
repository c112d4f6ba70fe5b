//! A piece that has only leaps: what the formulas and the quickest kernels are for.

use std::collections::BTreeSet;

use super::offset::Offset;

/// Its moves can be undone, mirrored and turned, and only the squares that they land on matter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Leaper {
    /// Each with its short leg first, sorted and distinct.
    leaps: Vec<(u32, u32)>,
}

impl Leaper {
    pub(crate) fn new(leaps: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let mut leaps: Vec<_> = leaps.into_iter().map(|(a, b)| (a.min(b), a.max(b))).collect();
        leaps.sort_unstable();
        leaps.dedup();
        Self { leaps }
    }

    /// The leaper whose moves are exactly these distinct `offsets`, if there is one.
    pub(super) fn spelled_by(offsets: &[Offset]) -> Option<Self> {
        let axes = offsets.first()?.len();
        let leaps: BTreeSet<_> =
            offsets.iter().map(|offset| leap_of(offset.iter().copied())).collect::<Option<_>>()?;
        let turns = |&(short, long): &(u32, u32)| match short {
            0 => 2 * axes,
            _ if short == long => 2 * axes * (axes - 1),
            _ => 4 * axes * (axes - 1),
        };
        (leaps.iter().map(turns).sum::<usize>() == offsets.len()).then(|| Self::new(leaps))
    }

    #[inline]
    pub(crate) fn leaps(&self) -> &[(u32, u32)] {
        &self.leaps
    }

    #[inline]
    pub(crate) fn is_knight(&self) -> bool {
        self.leaps == [(1, 2)]
    }

    /// Whether one leap joins two squares of a board.
    #[inline]
    pub(crate) fn is_move(&self, from: &[i64], to: &[i64]) -> bool {
        let legs = from.iter().zip(to).map(|(from, to)| to - from);
        leap_of(legs).is_some_and(|leap| self.leaps.contains(&leap))
    }

    /// No fewer than [`Self::moves`] lists.
    pub(super) fn most_moves(&self, dimensions: usize) -> usize {
        self.leaps.len() * dimensions * (dimensions - 1) * 4
    }

    /// Every distinct move in so many dimensions, sorted.
    pub(crate) fn moves(&self, dimensions: usize) -> Vec<Offset> {
        let mut moves = Vec::with_capacity(self.most_moves(dimensions));
        for &(a, b) in &self.leaps {
            moves.extend(turns(dimensions).map(|turn| turn([a.into(), b.into()])));
        }
        moves.sort_unstable();
        moves.dedup();
        moves
    }
}

/// Each way to lay two legs along two different axes, with each of four signs.
pub(super) fn turns(dimensions: usize) -> impl Iterator<Item = impl Fn([i64; 2]) -> Offset> {
    let zero = Offset::diagonal(dimensions, 0);
    let axes = (0..dimensions).flat_map(move |first| {
        (0..dimensions).filter(move |&second| second != first).map(move |second| (first, second))
    });
    axes.flat_map(move |(first, second)| {
        [(1, 1), (1, -1), (-1, 1), (-1, -1)].map(|signs| {
            move |[a, b]: [i64; 2]| zero.with(first, a * signs.0).with(second, b * signs.1)
        })
    })
}

/// With its short leg first. `None` for an offset along more than two axes.
#[inline]
fn leap_of(legs: impl Iterator<Item = i64>) -> Option<(u32, u32)> {
    let mut legs = legs.filter(|&leg| leg != 0).map(i64::unsigned_abs);
    let a = legs.next().unwrap_or(0);
    let b = legs.next().unwrap_or(0);
    let leap = (a.min(b) as u32, a.max(b).try_into().ok()?);
    legs.next().is_none().then_some(leap)
}
