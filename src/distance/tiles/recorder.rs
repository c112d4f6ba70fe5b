//! Keeps the levels of a flood, to be read as they are or as a [`PackedArray`].

use fearless_simd::{Level, dispatch, prelude::*, u16x16};

use super::{
    board::TiledBoard,
    flood::{Flood, Gain},
    layout::Layout,
    packed::{Head, LOW_DIGITS, PackedArray, coordinate_sum},
    tile::{EMPTY, Place, Tile},
};
use crate::{
    error::Result,
    resources::{Budget, Held, Reservation},
};

/// What has been reached in one tile.
#[derive(Clone, Copy)]
struct Record {
    low: [Tile; LOW_DIGITS],
    base: u32,
    largest: u32,
    /// Its place among the lists of further digits. The first of those stays empty.
    high: u32,
}

const BLANK: Record = Record { low: [EMPTY; LOW_DIGITS], base: u32::MAX, largest: 0, high: 0 };

pub(crate) struct Recorder {
    layout: Layout,
    simd: Level,
    /// 1 where a level's last digit is left out, since the square's colour gives it.
    shift: u32,
    /// For each tile, the place of its record. The first record stays blank.
    slots: Vec<u32>,
    /// In the order that they were reached, which keeps a level's records together in memory.
    records: Vec<Record>,
    used: usize,
    high: Vec<Vec<Tile>>,
    high_planes: usize,
    memory: Reservation,
}

impl Recorder {
    /// Unless long detours need further digits.
    pub(crate) fn bytes(layout: &Layout) -> usize {
        layout.tiles * (size_of::<u32>() + size_of::<Record>() + size_of::<Head>())
    }

    /// For [`Self::finish`], after a flood from one square.
    pub(super) fn new(board: &TiledBoard, budget: &Budget) -> Result<Self> {
        Ok(Self { shift: board.stride.alternates_colours.into(), ..Self::readable(board, budget)? })
    }

    /// For [`Self::level_of`].
    pub(super) fn readable(board: &TiledBoard, budget: &Budget) -> Result<Self> {
        let memory = budget.reserve(Self::bytes(&board.layout))?;
        Ok(Self {
            layout: board.layout,
            simd: board.simd,
            shift: 0,
            slots: vec![0; board.layout.tiles],
            records: Vec::with_capacity(board.layout.tiles),
            used: 1,
            high: vec![Vec::new()],
            high_planes: 0,
            memory,
        })
    }

    /// Forgets `flood`, which is all that it has taken in, in time that does not depend on the board.
    pub(super) fn clear(&mut self, flood: &Flood) {
        flood.tiles().for_each(|tile| self.slots[tile] = 0);
        self.records.clear();
        self.used = 1;
        self.high.truncate(1);
        self.high_planes = 0;
    }

    /// Takes in the flood's last level.
    pub(super) fn add(&mut self, flood: &Flood, budget: &Budget) -> Result<()> {
        let gains = flood.gains();
        let shifted = flood.level() >> self.shift;
        let most = (self.used + gains.len()).min(self.layout.tiles);
        self.records.resize(most.max(self.records.len()), BLANK);
        dispatch!(self.simd, simd => self.add_gains(simd, gains, shifted));
        // Each list's 24-byte header is in a vector that may be half full.
        let high = self.high_planes * size_of::<Tile>() + self.high.len() * 48;
        budget.track(&mut self.memory, Self::bytes(&self.layout) + high)
    }

    #[inline(always)]
    fn add_gains<S: Simd>(&mut self, simd: S, gains: &[Gain], shifted: u32) {
        let mut used = self.used as u32;
        for gain in gains {
            let slot = &mut self.slots[gain.tile as usize];
            let is_first = u32::from(*slot == 0);
            *slot |= is_first * used;
            used += is_first;
            let record = &mut self.records[*slot as usize];
            record.base = record.base.min(shifted);
            let number = shifted - record.base + 1;
            record.largest = number;
            let squares = u16x16::load_array(simd, gain.squares);
            for (digit, plane) in record.low.iter_mut().enumerate() {
                let ones = squares & (number as u16 >> digit & 1).wrapping_neg();
                *plane = (u16x16::load_array(simd, *plane) | ones).to_array();
            }
            if number >> LOW_DIGITS != 0 {
                self.high_planes += add_high_digits(&mut self.high, record, &gain.squares);
            }
        }
        self.used = used as usize;
    }

    /// For a square on the board. `None` if the flood has not reached it.
    #[inline]
    pub(crate) fn level_of(&self, square: &[i64]) -> Option<u64> {
        let Place { tile, column, row } = self.layout.place(square);
        let record = &self.records[self.slots[tile] as usize];
        let planes = record.low.iter().chain(&self.high[record.high as usize]);
        let number =
            planes.rfold(0, |number, plane| number << 1 | u32::from(plane[column] >> row & 1));
        number.checked_sub(1).map(|above_base| (record.base + above_base).into())
    }

    pub(super) fn finish(self, start: &[i64], budget: &Budget) -> Result<Held<PackedArray>> {
        let layout = self.layout;
        let digits = |record: &Record| (u32::BITS - record.largest.leading_zeros()) as usize;
        let count = self.records.iter().map(digits).sum::<usize>() + LOW_DIGITS;
        let memory = budget.reserve(PackedArray::bytes_for(layout.inner_tiles(), count))?;
        let mut planes = Vec::with_capacity(count);
        let mut by_slot = Vec::with_capacity(self.used);
        for record in &self.records[..self.used] {
            budget.spend(LOW_DIGITS)?;
            let first = planes.len();
            by_slot.push(Head::new(record.base, first, digits(record)));
            planes.extend_from_slice(&record.low);
            planes.extend(self.high[record.high as usize].iter().copied());
            planes.truncate(first + digits(record));
        }
        planes.resize(count, EMPTY);
        let slots = &self.slots[layout.margin..][..layout.inner_tiles()];
        let value = PackedArray {
            layout,
            heads: slots.iter().map(|&slot| by_slot[slot as usize]).collect(),
            planes,
            shift: self.shift,
            start_sum: coordinate_sum(start),
        };
        Ok(Held { value, memory })
    }
}

/// Returns how many planes it added.
#[inline(never)]
fn add_high_digits(lists: &mut Vec<Vec<Tile>>, record: &mut Record, squares: &Tile) -> usize {
    if record.high == 0 {
        record.high = lists.len() as u32;
        lists.push(Vec::new());
    }
    let planes = &mut lists[record.high as usize];
    let number = record.largest >> LOW_DIGITS;
    let added = number.ilog2() as usize + 1 - planes.len();
    planes.reserve_exact(added);
    planes.resize(planes.len() + added, EMPTY);
    for (digit, plane) in planes.iter_mut().enumerate() {
        let ones = ((number >> digit & 1) as u16).wrapping_neg();
        plane.iter_mut().zip(squares).for_each(|(word, new)| *word |= new & ones);
    }
    added
}
