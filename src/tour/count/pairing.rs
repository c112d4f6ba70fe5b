//! What a sweep knows of the squares at its frontier, each of which has a slot.

/// The most path ends that a [`Pairing`] holds.
pub(super) const MOST_ENDS: u32 = 16;

/// Two slots that a step joins.
pub(super) type Link = [u8; 2];

/// How many moves each slot has, as a bit in one of two sets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Degrees {
    /// One move: a path ends here.
    pub(super) ends: u32,
    /// Two.
    pub(super) full: u32,
}

impl Degrees {
    /// For slots that are not full.
    pub(super) fn linked(self, link: Link) -> Self {
        let slots = 1 << link[0] | 1 << link[1];
        Self { ends: self.ends ^ slots, full: self.full | self.ends & slots }
    }

    /// What they were before a link, if both its slots have a move.
    pub(super) fn unlinked(self, link: Link) -> Option<Self> {
        let slots = 1 << link[0] | 1 << link[1];
        ((self.ends | self.full) & slots == slots)
            .then_some(Self { ends: self.ends ^ slots, full: self.full & !slots })
    }

    /// How many ends come before a slot.
    pub(super) fn rank(self, slot: u8) -> u8 {
        (self.ends & ((1 << slot) - 1)).count_ones() as u8
    }
}

/// The members of a set of slots, in order.
pub(super) fn slots(mut set: u32) -> impl Iterator<Item = u8> + Clone {
    std::iter::from_fn(move || {
        let slot = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        slot
    })
}

/// For each end in order, four bits with the rank of the other end of its path.
pub(super) type Pairing = u64;

#[inline]
pub(super) fn mate(pairing: Pairing, rank: u8) -> u8 {
    (pairing >> (4 * rank)) as u8 % 16
}

/// `new_ranks` has one for each end.
#[inline]
pub(super) fn reordered(pairing: Pairing, new_ranks: &[u8]) -> Pairing {
    let moved =
        |(&new, old): (&u8, u8)| u64::from(new_ranks[usize::from(mate(pairing, old))]) << (4 * new);
    new_ranks.iter().zip(0..).map(moved).sum()
}

/// A one in each byte.
const ONES: u64 = u64::MAX / 255;

/// What a link does to all the pairings that have the same degrees.
///
/// At each of its slots an end comes or goes, so the ranks above it rise or fall by one. That is worked
/// out for all ends at once, within a word.
pub(super) struct Relink {
    sides: [Side; 2],
    /// For each slot, what carries a byte into its fifth bit if its rank changes; and the change.
    thresholds: [u64; 2],
    changes: [u64; 2],
    /// The ends that stay below, between and above the slots; and how far the last two runs rotate.
    runs: [u64; 3],
    turns: [u32; 2],
}

/// One slot of the link.
#[derive(Clone, Copy)]
enum Side {
    /// It was the end with this rank.
    End(u8),
    /// It had no move, and becomes the end with this rank.
    Fresh(u8),
}

impl Relink {
    /// The link must leave at most [`MOST_ENDS`].
    #[inline]
    pub(super) fn new(before: Degrees, [a, b]: Link) -> Self {
        let link = [a.min(b), a.max(b)];
        let after = before.linked(link);
        let is_end = |slot: u8| before.ends >> slot & 1 == 1;
        let side = |slot| {
            if is_end(slot) { Side::End(before.rank(slot)) } else { Side::Fresh(after.rank(slot)) }
        };
        let first_above = link.map(|slot| before.rank(slot) + u8::from(is_end(slot)));
        let changes = link.map(|slot| if is_end(slot) { -1_i32 } else { 1 });
        let below = |rank: u8| ((1_u128 << (4 * rank)) - 1) as u64;
        Self {
            sides: link.map(side),
            thresholds: first_above.map(|rank| u64::from(16 - rank) * ONES),
            changes: changes.map(|change| change as u64),
            runs: [
                below(before.rank(link[0])),
                below(before.rank(link[1])) & !below(first_above[0]),
                below(before.ends.count_ones() as u8) & !below(first_above[1]),
            ],
            turns: [changes[0], changes[0] + changes[1]]
                .map(|change| (4 * change).rem_euclid(64) as u32),
        }
    }

    /// `None` if the link would close a circuit.
    #[inline]
    pub(super) fn apply(&self, pairing: Pairing) -> Option<Pairing> {
        if let [Side::End(one), Side::End(other)] = self.sides
            && mate(pairing, one) == other
        {
            return None;
        }
        let mates = self.new_mates(pairing);
        // The far ends of the path that the link is now part of.
        let [one, other] = self.sides.map(|side| match side {
            Side::End(rank) => u64::from(mate(mates, rank)),
            Side::Fresh(rank) => rank.into(),
        });
        let others = self.moved(mates) & !(15 << (4 * one) | 15 << (4 * other));
        Some(others | other << (4 * one) | one << (4 * other))
    }

    /// Leaves out a path that joins the link's two slots.
    #[inline]
    pub(super) fn remove(&self, pairing: Pairing) -> Pairing {
        self.moved(self.new_mates(pairing))
    }

    #[inline]
    fn new_mates(&self, pairing: Pairing) -> Pairing {
        let [even, odd] = [pairing, pairing >> 4].map(|half| {
            let ranks = half & (15 * ONES);
            let change = |side: usize| {
                ((ranks + self.thresholds[side]) >> 4 & ONES).wrapping_mul(self.changes[side])
            };
            ranks.wrapping_add(change(0)).wrapping_add(change(1)) & (15 * ONES)
        });
        even | odd << 4
    }

    #[inline]
    fn moved(&self, mates: Pairing) -> Pairing {
        let [low, middle, high] = self.runs.map(|run| mates & run);
        low | middle.rotate_left(self.turns[0]) | high.rotate_left(self.turns[1])
    }
}
