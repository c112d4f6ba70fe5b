//! Boxes of squares, and the infinite board.

use std::{fmt, str::FromStr, sync::Arc};

use super::{
    bits::Bits,
    blocked::{Blocked, Edits, Obstacles},
    costs::{CostChanges, Costs, FEW},
    extent::Extent,
    notation,
    square::Square,
};
use crate::{
    error::{Error, Result},
    limits::{MAX_COORDINATE, MAX_DIMENSIONS},
    text::{counted, grouped},
};

/// A box of squares, or the infinite board, in 2 to 8 dimensions. Squares of a box count from 1.
///
/// ```
/// use knight_solver::{Board, Square};
///
/// let keypad = Board::new(&[4, 3])?.with_blocked(&[[4, 1].into(), [4, 3].into()])?;
/// assert!(keypad.is_free(&Square::from([4, 2])));
/// assert!(!keypad.is_free(&Square::from([4, 3])));
/// assert_eq!("8x8x8".parse::<Board>()?.sides(), Some(&[8, 8, 8][..]));
/// # Ok::<(), knight_solver::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Board {
    dimensions: usize,
    /// `None` for the infinite board.
    extent: Option<Extent>,
    obstacles: Option<Arc<Obstacles>>,
    /// `None` where every square costs 1.
    costs: Option<Arc<Costs>>,
    cost_changes: Option<Arc<CostChanges>>,
}

impl Board {
    /// An empty box: rows, columns, then any further sides.
    ///
    /// # Errors
    ///
    /// Unless there are 2 to 8 sides, each from 1 to 10^18.
    pub fn new(sides: &[i64]) -> Result<Self> {
        let dimensions = check_dimensions(sides.len(), "board.layers")?;
        if let Some(axis) = sides.iter().position(|side| !(1..=MAX_COORDINATE).contains(side)) {
            let name = axis_name(axis, ["rows", "cols"]);
            let message =
                format!("the board's {name} is {}; sides run from 1 to 10^18", sides[axis]);
            return Err(Error::invalid(format!("board.{name}"), message));
        }
        Ok(Self {
            dimensions,
            extent: Some(Extent::of(sides)),
            obstacles: None,
            costs: None,
            cost_changes: None,
        })
    }

    /// The empty board without edges.
    ///
    /// # Errors
    ///
    /// Unless `dimensions` is from 2 to 8.
    pub fn infinite(dimensions: usize) -> Result<Self> {
        let dimensions = check_dimensions(dimensions, "dimensions")?;
        Ok(Self { dimensions, extent: None, obstacles: None, costs: None, cost_changes: None })
    }

    /// This board with these squares blocked, and no others.
    ///
    /// # Errors
    ///
    /// For a square off the board, or more than 250,000 squares.
    pub fn with_blocked(self, squares: &[Square]) -> Result<Self> {
        let blocked = self.listed("blocked", squares.iter().map(|square| square.iter()))?;
        self.with_obstacles(Vec::new(), &blocked, &[])
    }

    /// This board with the squares of a mask blocked, and no others. The mask has one bit a square
    /// in row-major order, lowest bit of each byte first.
    ///
    /// # Errors
    ///
    /// If the mask has the wrong length, or the board is infinite.
    pub fn with_mask(self, mask: Vec<u8>) -> Result<Self> {
        self.with_obstacles(mask, &[], &[])
    }

    /// This board with more squares blocked, and some freed. A square in both lists is blocked.
    ///
    /// On a finite board, it takes time for the lists alone, and a solver reuses
    /// what it has worked out about this board. That suits the units on a game's map.
    ///
    /// ```
    /// use knight_solver::Board;
    ///
    /// let [door, unit] = [[2, 3].into(), [3, 2].into()];
    /// let map = Board::new(&[8, 8])?.with_blocked(&[door, [5, 5].into()])?;
    /// let tick = map.edited(&[unit], &[door])?;
    /// assert!(tick.is_free(&door) && !tick.is_free(&unit));
    /// # Ok::<(), knight_solver::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// For a square off the board, or more than 250,000 squares in a list.
    pub fn edited(&self, blocked: &[Square], freed: &[Square]) -> Result<Self> {
        let blocked = self.listed("blocked", blocked.iter().map(|square| square.iter()))?;
        let freed = self.listed("freed", freed.iter().map(|square| square.iter()))?;
        Ok(self.clone().with_edits(&blocked, &freed))
    }

    /// This board with a cost for landing on each square, in row-major order. With none, each
    /// costs 1. Only routes, reach and cost fields go by costs.
    ///
    /// ```
    /// use knight_solver::Board;
    ///
    /// let board = Board::new(&[2, 3])?.with_costs(vec![1, 1, 9, 0, 1, 1])?;
    /// assert_eq!(board.cost(&[1, 3].into()), Some(9));
    /// # Ok::<(), knight_solver::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If their number is wrong, or the board is infinite or has more than 10^8 squares.
    pub fn with_costs(mut self, costs: Vec<u8>) -> Result<Self> {
        if !costs.is_empty() {
            if self.squares() != Some(costs.len() as u64) {
                let needed = match self.extent() {
                    Some(extent) => format!("needs {}", grouped(extent.all_squares())),
                    None => "can't have any".into(),
                };
                let given = counted(costs.len(), "cost");
                let message = format!("the request has {given}, and the {self} board {needed}");
                return Err(Error::invalid("board.costs", message));
            }
            self.finite_extent("costs")?.array_len("a board with costs")?;
        }
        let costs = Some(Costs::new(costs)).filter(|costs| costs.least < 1 || costs.most > 1);
        (self.costs, self.cost_changes) = (costs.map(Arc::new), None);
        Ok(self)
    }

    /// This board with other costs on some squares. Where one is listed twice, the last holds.
    ///
    /// It takes time for the list alone, and a solver reuses what it has worked out about this board.
    ///
    /// ```
    /// use knight_solver::Board;
    ///
    /// let burning = Board::new(&[8, 8])?.with_changed_costs(&[("e4".parse()?, 50)])?;
    /// assert_eq!(burning.cost(&"e4".parse()?), Some(50));
    /// # Ok::<(), knight_solver::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// For the infinite board, a square off the board, or more than 250,000 squares.
    pub fn with_changed_costs(&self, changes: &[(Square, u8)]) -> Result<Self> {
        let squares =
            self.listed("changed_costs", changes.iter().map(|(square, _)| square.iter()))?;
        self.clone().with_cost_changes(&squares, changes.iter().map(|&(_, cost)| cost))
    }

    /// The same, for a list from [`Self::listed`].
    pub(crate) fn with_cost_changes(
        mut self,
        squares: &[i64],
        costs: impl Iterator<Item = u8>,
    ) -> Result<Self> {
        if !squares.is_empty() {
            if self.extent.is_none() {
                return Err(Error::invalid(
                    "board.changed_costs",
                    "changed costs need a finite board",
                ));
            }
            let earlier = self.cost_changes.iter().flat_map(|own| {
                own.squares
                    .coordinates()
                    .chunks_exact(self.dimensions)
                    .zip(own.costs.by_square.iter().copied())
            });
            let all = earlier.chain(squares.chunks_exact(self.dimensions).zip(costs)).collect();
            self.cost_changes = Some(Arc::new(CostChanges::new(self.dimensions, all)));
        }
        Ok(self)
    }

    /// What it costs to land on a square, blocked or not. `None` off the board.
    pub fn cost(&self, square: &Square) -> Option<u8> {
        self.admits(square).then(|| self.cost_of(square))
    }

    /// How many coordinates a square has.
    #[inline]
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The sides, or `None` for the infinite board.
    #[inline]
    pub fn sides(&self) -> Option<&[i64]> {
        self.extent().map(Extent::sides)
    }

    /// Whether the square is on the board and not blocked.
    #[inline]
    pub fn is_free(&self, square: &Square) -> bool {
        square.len() == self.dimensions && self.contains(square) && !self.is_blocked(square)
    }

    /// With a mask, if it is not empty, less the `freed` squares and with the `blocked` ones. Both
    /// are from [`Self::listed`].
    pub(crate) fn with_obstacles(
        mut self,
        mask: Vec<u8>,
        blocked: &[i64],
        freed: &[i64],
    ) -> Result<Self> {
        let blocked = blocked.chunks_exact(self.dimensions);
        self.obstacles = if mask.is_empty() {
            Obstacles::from_list(self.dimensions, self.extent(), blocked.collect())
        } else {
            let (mut mask, extent) = self.check_mask(mask)?;
            freed.chunks_exact(self.dimensions).for_each(|square| mask.clear(extent.index(square)));
            blocked.for_each(|square| mask.set(extent.index(square)));
            Obstacles::from_mask(mask, extent)
        };
        Ok(self)
    }

    /// [`Self::edited`], for lists from [`Self::listed`].
    pub(crate) fn with_edits(mut self, blocked: &[i64], freed: &[i64]) -> Self {
        let [blocked, freed] = [blocked, freed].map(|list| list.chunks_exact(self.dimensions));
        self.obstacles = match self.extent() {
            Some(extent) if extent.squares().is_some() => {
                let changes = blocked.map(|at| (at, true)).chain(freed.map(|at| (at, false)));
                let map = self.obstacles.clone();
                map.unwrap_or_else(|| Obstacles::none(self.dimensions)).edited(extent, changes)
            }
            extent => {
                let freed: foldhash::HashSet<_> = freed.collect();
                let before = match self.blocked() {
                    Some(Blocked::Few(squares)) => squares.coordinates(),
                    _ => &[],
                };
                let kept = before.chunks_exact(self.dimensions).filter(|at| !freed.contains(at));
                Obstacles::from_list(self.dimensions, extent, kept.chain(blocked).collect())
            }
        };
        self
    }

    /// This board with the costs of one that has the same sides.
    pub(crate) fn with_costs_of(self, other: &Self) -> Self {
        Self { costs: other.costs.clone(), ..self }
    }

    /// The memory of its obstacles and costs.
    pub(crate) fn bytes(&self) -> usize {
        let obstacles = self.obstacles.as_ref().map_or(0, |obstacles| obstacles.bytes());
        obstacles + self.costs().map_or(0, Costs::bytes)
    }

    /// Whether another board holds any of that memory.
    pub(crate) fn is_shared(&self) -> bool {
        self.obstacles.as_ref().is_some_and(|obstacles| Arc::strong_count(obstacles) > 1)
            || self.costs.as_ref().is_some_and(|costs| Arc::strong_count(costs) > 1)
    }

    fn check_mask(&self, mask: Vec<u8>) -> Result<(Bits, &Extent)> {
        let message = match self.extent().zip(self.squares()) {
            Some((extent, squares)) if squares.div_ceil(8) == mask.len() as u64 => {
                return Ok((Bits::from_bytes(mask, squares as usize), extent));
            }
            Some((_, squares)) => {
                let given = counted(mask.len(), "byte");
                let needed = grouped(squares.div_ceil(8));
                format!("the mask has {given}, and the {self} board needs {needed}")
            }
            None => format!("the {self} board can't have a mask; list its blocked squares"),
        };
        Err(Error::invalid("board.blocked_mask", message))
    }

    /// `None` for the infinite board.
    #[inline]
    pub(crate) fn extent(&self) -> Option<&Extent> {
        self.extent.as_ref()
    }

    /// The box of a finite board. `purpose` says what needs one, as in "a tour".
    pub(crate) fn finite_extent(&self, purpose: &str) -> Result<&Extent> {
        let infinite =
            || Error::invalid("board.infinite", format!("{purpose} needs a finite board"));
        self.extent().ok_or_else(infinite)
    }

    /// All squares, blocked ones too. `None` where there are 2^63 or more.
    #[inline]
    pub(crate) fn squares(&self) -> Option<u64> {
        self.extent()?.squares()
    }

    #[inline]
    pub(crate) fn blocked(&self) -> Option<&Blocked> {
        self.obstacles.as_deref().map(|obstacles| &obstacles.blocked)
    }

    /// Set where the board is a shared map with changes.
    #[inline]
    pub(crate) fn edits(&self) -> Option<&Edits> {
        if let Blocked::Edited(edits) = self.blocked()? { Some(edits) } else { None }
    }

    /// The places in board order at which it differs from that map.
    pub(crate) fn flipped(&self) -> &[usize] {
        self.edits().map_or(&[], |edits| &edits.flipped)
    }

    /// The squares that are free here, and blocked on that map.
    pub(crate) fn freed(&self) -> impl Iterator<Item = Square> {
        let flipped = self.flipped().iter().filter_map(|&at| Some(self.extent()?.square_at(at)));
        let count = self.edits().map_or(0, |edits| edits.freed);
        flipped.filter(|at| !self.is_blocked(at)).take(count)
    }

    /// The map that it was edited from, or itself.
    pub(crate) fn unedited(&self) -> Self {
        let map = self.edits().map(|edits| &edits.map).or(self.obstacles.as_ref());
        Self { obstacles: map.cloned(), costs: self.costs.clone(), cost_changes: None, ..*self }
    }

    #[inline]
    pub(crate) fn has_costs(&self) -> bool {
        self.costs.is_some() || self.cost_changes.is_some()
    }

    #[inline]
    pub(crate) fn cost_changes(&self) -> Option<&CostChanges> {
        self.cost_changes.as_deref()
    }

    /// The same for two boards of one size only if their costs are.
    pub(crate) fn costs_digest(&self) -> [Option<&[u8; 32]>; 2] {
        [
            self.costs().map(|costs| &costs.digest),
            self.cost_changes().map(|changes| &changes.digest),
        ]
    }

    /// Without the changes.
    #[inline]
    pub(crate) fn costs(&self) -> Option<&Costs> {
        self.costs.as_deref()
    }

    /// Of any square, blocked or not.
    pub(crate) fn least_cost(&self) -> u8 {
        let changed = self.cost_changes().map_or(u8::MAX, |changes| changes.costs.least);
        self.costs().map_or(1, |costs| costs.least).min(changed)
    }

    /// Of any square, blocked or not.
    pub(crate) fn most_cost(&self) -> u8 {
        let changed = self.cost_changes().map_or(0, |changes| changes.costs.most);
        self.costs().map_or(1, |costs| costs.most).max(changed)
    }

    /// The cost of all but a few squares, if there is one, and those squares. Some may come twice.
    pub(crate) fn odd_costs(&self) -> Option<(u8, Vec<Square>)> {
        if self.least_cost() == self.most_cost() {
            return Some((self.least_cost(), Vec::new()));
        }
        let (usual, places) =
            self.costs().map_or(Some((1, Vec::new())), |own| own.usual.clone())?;
        let on_map = places.into_iter().filter_map(|at| Some(self.extent()?.square_at(at)));
        let odd = on_map.chain(self.cost_changes().into_iter().flat_map(|own| own.squares.iter()));
        let most = self.squares().map_or(FEW, |all| FEW.min(all as usize / 16));
        let odd: Vec<_> = odd.take(most + 1).collect();
        (odd.len() <= most)
            .then(|| (usual, odd.into_iter().filter(|at| self.cost_of(at) != usual).collect()))
    }

    /// For a square on the board.
    #[inline]
    pub(crate) fn cost_of(&self, square: &[i64]) -> u8 {
        if let Some(changes) = self.cost_changes()
            && let Some(position) = changes.squares.position(square)
        {
            return changes.costs.by_square[position];
        }
        self.costs().zip(self.extent()).map_or(1, |(costs, all)| costs.by_square[all.index(square)])
    }

    pub(crate) fn blocked_count(&self) -> u64 {
        self.obstacles.as_ref().map_or(0, |obstacles| obstacles.count)
    }

    #[inline]
    pub(crate) fn has_obstacles(&self) -> bool {
        self.obstacles.is_some()
    }

    #[inline]
    pub(crate) fn contains(&self, square: &[i64]) -> bool {
        self.extent().is_none_or(|extent| extent.contains(square))
    }

    /// For a square on the board.
    #[inline]
    pub(crate) fn is_blocked(&self, square: &[i64]) -> bool {
        self.blocked().is_some_and(|blocked| blocked.contains(square))
    }

    /// Feeds `hasher` bytes that differ for any two boards with different squares. Costs don't count.
    pub(crate) fn digest_into(&self, hasher: &mut blake3::Hasher) {
        hasher.update(&[self.dimensions as u8, self.extent.is_some().into()]);
        for side in self.extent().into_iter().flat_map(Extent::sides) {
            hasher.update(&side.to_le_bytes());
        }
        if let Some(obstacles) = &self.obstacles {
            hasher.update(obstacles.digest.as_bytes());
        }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.extent {
            Some(extent) => extent.fmt(f),
            None => write!(f, "infinite {}-D", self.dimensions),
        }
    }
}

/// Reads a board without obstacles, rows first: `8`, `8x10`, `8 x 8 x 8`, `1e9x1e9`, `inf` for the
/// infinite plane, or `infinite 3-D`.
impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase();
        let count = lower.strip_prefix("infinite ").and_then(|rest| rest.strip_suffix("-d"));
        if let Some(dimensions) = count.and_then(|count| count.parse().ok()) {
            return Self::infinite(dimensions);
        }
        match &notation::sides(text)?[..] {
            [] => Self::infinite(2),
            sides => Self::new(sides),
        }
    }
}

pub(crate) fn check_dimensions(dimensions: usize, field: &str) -> Result<usize> {
    if (2..=MAX_DIMENSIONS).contains(&dimensions) {
        return Ok(dimensions);
    }
    Err(Error::invalid(
        field,
        format!("a board has 2 to {MAX_DIMENSIONS} dimensions, not {dimensions}"),
    ))
}

pub(super) fn axis_name(axis: usize, first_two: [&str; 2]) -> String {
    first_two.get(axis).map_or_else(|| format!("layers[{}]", axis - 2), |name| (*name).to_owned())
}
