//! A compact set of squares, for boards too large for an array.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::square::Square;

/// Squares numbered in the order they were added, so other data can lie beside them in vectors.
#[derive(Clone, Debug)]
pub(crate) struct SquareSet {
    dimensions: usize,
    coordinates: Vec<i64>,
    positions: HashTable<usize>,
    hasher: RandomState,
}

impl SquareSet {
    pub(crate) fn new(dimensions: usize) -> Self {
        Self::with_capacity(dimensions, 0)
    }

    pub(crate) fn with_capacity(dimensions: usize, squares: usize) -> Self {
        Self {
            dimensions,
            coordinates: Vec::with_capacity(dimensions * squares),
            positions: HashTable::with_capacity(squares),
            hasher: RandomState::default(),
        }
    }

    /// A square has 8 bytes an axis, and a 9-byte slot in a table that is over 7/16 full.
    pub(crate) fn bytes_with_capacity(dimensions: usize, squares: usize) -> usize {
        squares * (8 * dimensions + 21)
    }

    /// For a set that has not grown since it was made.
    pub(super) fn bytes_at_capacity(&self) -> usize {
        Self::bytes_with_capacity(self.dimensions, self.coordinates.capacity() / self.dimensions)
    }

    /// Those of each square in turn.
    pub(super) fn coordinates(&self) -> &[i64] {
        &self.coordinates
    }

    /// With room for the first steps of a search from it.
    pub(crate) fn of_one(square: &Square) -> Self {
        let mut set = Self::with_capacity(square.len(), 224);
        set.insert(square);
        set
    }

    /// It keeps its room.
    pub(crate) fn clear(&mut self) {
        self.coordinates.clear();
        self.positions.clear();
    }

    pub(crate) fn len(&self) -> usize {
        self.positions.len()
    }

    /// The most memory that the set takes, in the middle of growing too.
    pub(crate) fn bytes(&self) -> usize {
        self.len() * Self::most_bytes_each(self.dimensions)
    }

    /// A square has 8 bytes an axis, in a vector that may be half full, and a 9-byte slot in a table
    /// that is 7/8 full when it is copied to one of twice the size: 9 x 8/7 x 3 is under 32.
    pub(crate) fn most_bytes_each(dimensions: usize) -> usize {
        16 * dimensions + 32
    }

    #[inline]
    pub(crate) fn get(&self, position: usize) -> Square {
        Square::of(&self.coordinates[position * self.dimensions..][..self.dimensions])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Square> {
        Square::unpack(&self.coordinates, self.dimensions)
    }

    #[inline(always)]
    pub(crate) fn position(&self, square: &[i64]) -> Option<usize> {
        // With a known length, the hash and the comparison have no loops.
        match *square {
            [row, col] => self.find(&[row, col]),
            [row, col, layer] => self.find(&[row, col, layer]),
            _ => self.find(square),
        }
    }

    /// Returns the square's position, and whether it is new.
    #[inline(always)]
    pub(crate) fn insert(&mut self, square: &[i64]) -> (usize, bool) {
        self.position(square).map_or_else(|| (self.push(square), true), |found| (found, false))
    }

    #[inline(always)]
    fn find(&self, square: &(impl AsRef<[i64]> + ?Sized)) -> Option<usize> {
        let is_at = |&position: &usize| {
            let square = square.as_ref();
            let own = &self.coordinates[position * square.len()..][..square.len()];
            own.iter().zip(square).all(|(a, b)| a == b)
        };
        self.positions.find(hash(&self.hasher, square.as_ref()), is_at).copied()
    }

    /// For a square that is not in the set. Returns its position.
    fn push(&mut self, square: &[i64]) -> usize {
        let next = self.len();
        let Self { dimensions, coordinates, positions, hasher } = self;
        positions.insert_unique(hash(hasher, square), next, |&position| {
            hash(hasher, &coordinates[position * *dimensions..][..*dimensions])
        });
        coordinates.extend(square.iter().copied());
        next
    }
}

#[inline(always)]
fn hash(state: &RandomState, square: &[i64]) -> u64 {
    let mut hasher = state.build_hasher();
    square.iter().for_each(|&coordinate| hasher.write_i64(coordinate));
    hasher.finish()
}
