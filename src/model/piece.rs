//! A piece as its user describes it, on any board.

use std::{
    fmt,
    hash::{Hash, Hasher},
    str::FromStr,
    sync::Arc,
};

use super::{
    leaper::{Leaper, turns},
    named::{LEAPERS, PATTERNS, Pattern},
    notation,
    offset::Offset,
    one_move::{Move, checked_weight},
};
use crate::{
    error::{Error, Result},
    limits::{MAX_LEAPS, MAX_LEG, MAX_MOVES},
    text::{counted, grouped},
};

/// A piece that may make any of its leaps and moves, and those of its names. The default is the knight.
///
/// ```
/// use knight_solver::Piece;
///
/// assert_eq!(Piece::new([(2, 1)])?, Piece::knight());
/// let gnu = Piece::new([(1, 2), (1, 3)])?;
/// assert_eq!(gnu.leaps(), [(1, 2), (1, 3)]);
/// assert_eq!("knight+camel".parse::<Piece>()?, gnu);
/// assert_eq!("Xiangqi horse".parse::<Piece>()?.to_string(), "xiangqi-horse");
/// # Ok::<(), knight_solver::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    // Each is sorted and distinct, so equal pieces compare equal.
    leaper: Leaper,
    /// One for each leap.
    weights: Vec<u8>,
    patterns: Vec<(&'static Pattern, u8)>,
    /// All have one length.
    moves: Arc<[Move]>,
    spelling: Spelling,
}

/// The names that a piece was given, in order, for messages. All spellings are equal, since
/// `camel` and `1,3` are one piece.
#[derive(Clone, Debug, Default, Eq)]
struct Spelling(Vec<&'static str>);

impl Spelling {
    fn new(names: impl IntoIterator<Item = &'static str>) -> Self {
        let mut distinct = Vec::new();
        for name in names {
            if !distinct.contains(&name) {
                distinct.push(name);
            }
        }
        Self(distinct)
    }
}

impl PartialEq for Spelling {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Spelling {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Piece {
    /// The (1, 2) leaper.
    pub fn knight() -> Self {
        Self::leaping(Leaper::new([(1, 2)]))
    }

    /// A piece with these leaps: `(a, b)` is `a` squares along one axis and `b` along another.
    /// Without any it is the knight.
    ///
    /// # Errors
    ///
    /// For a (0, 0) leap, a leg over 1,000, or more than 16 leaps.
    pub fn new(leaps: impl IntoIterator<Item = (u32, u32)>) -> Result<Self> {
        Self::of(leaps.into_iter().map(|leap| (leap, 1)), &[], Vec::new())
    }

    /// A piece with these moves, each in one direction. Without any it is the knight.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let piece = Piece::from_moves(["1,2".parse()?, "2,1".parse()?])?;
    /// let graph = Graph::new("4x4".parse()?, piece);
    /// let (solver, a1, d4) = (Solver::default(), "a1".parse()?, "d4".parse()?);
    /// assert_eq!(solver.min_moves(&graph, a1, d4, None).await?.moves, Some(2));
    /// assert_eq!(solver.min_moves(&graph, d4, a1, None).await?.moves, None);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For more than 1,024 moves, or moves with different numbers of axes. A query is refused if they
    /// don't have as many as its board.
    pub fn from_moves(moves: impl IntoIterator<Item = Move>) -> Result<Self> {
        Self::of([], &[], moves.into_iter().take(MAX_MOVES + 1).collect())
    }

    /// The piece that moves as either.
    ///
    /// ```
    /// use knight_solver::Piece;
    ///
    /// let both = Piece::knight().plus(&"shogi-knight + move 1,0".parse()?)?;
    /// assert_eq!(both.to_string(), "knight + shogi-knight + move (1, 0)");
    /// # Ok::<(), knight_solver::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Self::new`] and [`Self::from_moves`], of all their leaps and moves.
    pub fn plus(&self, other: &Self) -> Result<Self> {
        let mut leaps: Vec<_> = self.weighted_leaps().chain(other.weighted_leaps()).collect();
        leaps.sort_unstable();
        leaps.dedup_by_key(|(leap, _)| *leap);
        let patterns = self.patterns.iter().chain(&other.patterns);
        let names: Vec<_> =
            patterns.map(|&(pattern, weight)| (pattern.name, weight.into())).collect();
        let spelling = Spelling::new(self.spelling.0.iter().chain(&other.spelling.0).copied());
        Ok(Self { spelling, ..Self::of(leaps, &names, [self.moves(), other.moves()].concat())? })
    }

    /// This piece, with `weight` for all its leaps and moves. Where a query goes by costs, a move then
    /// costs that many times the square that it lands on. Of two ways to make a move, the lighter counts.
    ///
    /// ```
    /// use knight_solver::Piece;
    ///
    /// let piece = Piece::knight().with_weight(3)?.plus(&"wazir".parse()?)?;
    /// assert_eq!(piece, "knight*3 + wazir".parse()?);
    /// # Ok::<(), knight_solver::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Unless `weight` is from 1 to 255.
    pub fn with_weight(&self, weight: u32) -> Result<Self> {
        let names: Vec<_> =
            self.patterns.iter().map(|(pattern, _)| (pattern.name, weight)).collect();
        let moves = self.moves.iter().map(|own| own.clone().with_weight(weight));
        let leaps = self.leaps().iter().map(|&leap| (leap, weight));
        let weighted = Self::of(leaps, &names, moves.collect::<Result<_>>()?)?;
        Ok(Self { spelling: self.spelling.clone(), ..weighted })
    }

    fn weighted_leaps(&self) -> impl Iterator<Item = ((u32, u32), u32)> {
        self.leaps().iter().copied().zip(self.weights.iter().map(|&weight| weight.into()))
    }

    pub(super) fn has_weights(&self) -> bool {
        let others =
            self.patterns.iter().map(|own| own.1).chain(self.moves.iter().map(|own| own.weight));
        self.weights.iter().copied().chain(others).any(|weight| weight > 1)
    }

    /// The distinct leaps in order, each with its short leg first. They include those of a name such
    /// as `camel`, but not the moves of one such as `xiangqi-horse`.
    pub fn leaps(&self) -> &[(u32, u32)] {
        self.leaper.leaps()
    }

    /// The distinct moves that it was given one by one, in sorted order.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    pub(crate) fn leaping(leaper: Leaper) -> Self {
        let weights = vec![1; leaper.leaps().len()];
        let (patterns, moves, spelling) = Default::default();
        Self { leaper, weights, patterns, moves, spelling }
    }

    /// From parts as in [`notation::WrittenPiece`].
    pub(crate) fn of(
        leaps: impl IntoIterator<Item = ((u32, u32), u32)>,
        names: &[(&'static str, u32)],
        mut moves: Vec<Move>,
    ) -> Result<Self> {
        let weight_of =
            |name: &str| names.iter().filter(|own| own.0 == name).map(|own| own.1).min();
        let named = LEAPERS.iter().filter_map(|&(name, leaps)| Some((leaps, weight_of(name)?)));
        let named = named.flat_map(|(leaps, weight)| leaps.iter().map(move |&leap| (leap, weight)));
        let leaps = leaps.into_iter().chain(named).enumerate().map(checked_leap);
        let mut leaps = leaps.collect::<Result<Vec<_>>>()?;
        leaps.sort_unstable();
        leaps.dedup_by_key(|(leap, _)| *leap);
        let patterns = PATTERNS.iter().filter_map(|own| Some((own, weight_of(own.name)?)));
        let patterns = patterns.map(|(own, weight)| Ok((own, checked_weight(weight)?)));
        let patterns = patterns.collect::<Result<Vec<_>>>()?;
        if leaps.is_empty() && patterns.is_empty() && moves.is_empty() {
            return Ok(Self::knight());
        }
        check_move_count(moves.len())?;
        if let Some(index) = moves.iter().position(|own| own.offset.len() != moves[0].offset.len())
        {
            let numbers = counted(moves[index].offset.len(), "number");
            let message = format!(
                "move {} has {numbers}, and the first has {}",
                moves[index],
                moves[0].offset.len()
            );
            return Err(Error::invalid(format!("piece.moves[{index}].offset"), message));
        }
        moves.sort_unstable();
        moves.dedup();
        let (leaps, weights): (Vec<_>, _) = leaps.into_iter().unzip();
        let spelling = Spelling::new(names.iter().map(|own| own.0));
        Ok(Self { leaper: Leaper::new(leaps), weights, patterns, moves: moves.into(), spelling })
    }

    /// The part of it that leaps, which may have no leaps.
    pub(super) fn leaper(&self) -> &Leaper {
        &self.leaper
    }

    pub(super) fn only_leaps(&self) -> bool {
        self.patterns.is_empty() && self.moves.is_empty()
    }

    /// Every move in so many dimensions, in no order and perhaps more than once.
    pub(super) fn all_moves(&self, dimensions: usize) -> Vec<Move> {
        let leaps = self.leaps().iter().zip(&self.weights).flat_map(|(&leap, &weight)| {
            let offsets = Leaper::new([leap]).moves(dimensions).into_iter();
            offsets.map(move |offset| Move { weight, ..Move::of(offset, []) })
        });
        let own = self.moves.iter().filter(|own| own.offset.len() == dimensions).cloned();
        let mut all: Vec<_> = leaps.chain(own).collect();
        let on_first_axes =
            |[a, b]: [i64; 2]| Offset::diagonal(dimensions, 0).with(0, a).with(1, b);
        for &(pattern, weight) in &self.patterns {
            let mut add = |lay: &dyn Fn([i64; 2]) -> Offset| {
                let laid = |squares: &&[_]| Move {
                    weight,
                    ..Move::of(lay(squares[0]), squares[1..].iter().copied().map(lay))
                };
                all.extend(pattern.moves.iter().map(laid));
            };
            match pattern.is_turned {
                true => turns(dimensions).for_each(|turn| add(&turn)),
                false => add(&on_first_axes),
            }
        }
        all
    }

    /// The most that one of its own moves spans on an axis, with the squares that it passes over.
    pub(crate) fn widest_move(&self) -> u32 {
        let widest =
            |own: &Move| (0..own.offset.len()).map(|axis| own.width(axis)).fold(0, i64::max);
        self.moves.iter().map(widest).fold(0, i64::max) as u32
    }

    pub(super) fn bytes(&self) -> usize {
        self.moves.iter().map(Move::bytes).sum()
    }

    /// What a message calls it, after "the": the names that it was given, and any leaps beyond those.
    pub(crate) fn noun(&self) -> String {
        let names = &self.spelling.0;
        if !self.moves.is_empty() {
            // A list of moves would be too long.
            return "piece".into();
        }
        let is_named =
            |leap| LEAPERS.iter().any(|(name, own)| names.contains(name) && own.contains(leap));
        let unnamed = self.leaps().iter().filter(|leap| !is_named(leap));
        let rest = Self::leaping(Leaper::new(unnamed.copied())).to_string();
        let parts = names.iter().copied().chain([rest.as_str()]);
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" + ")
    }
}

/// With its short leg first.
fn checked_leap((index, ((a, b), weight)): (usize, ((u32, u32), u32))) -> Result<((u32, u32), u8)> {
    if index == MAX_LEAPS {
        return Err(too_many_leaps());
    }
    if a.max(b) > MAX_LEG {
        let leg = if a > MAX_LEG { "a" } else { "b" };
        let message = format!("leap ({a}, {b}) has a leg over {}", grouped(MAX_LEG));
        return Err(Error::invalid(format!("piece.leaps[{index}].{leg}"), message));
    }
    if a.max(b) == 0 {
        let message = "leap (0, 0) goes nowhere; one leg must be at least 1";
        return Err(Error::invalid(format!("piece.leaps[{index}]"), message));
    }
    let weight =
        checked_weight(weight).map_err(|error| error.within(&format!("piece.leaps[{index}]")))?;
    Ok(((a.min(b), a.max(b)), weight))
}

pub(crate) fn too_many_leaps() -> Error {
    Error::invalid("piece.leaps", format!("a piece has at most {MAX_LEAPS} leaps"))
}

pub(crate) fn check_move_count(count: usize) -> Result<()> {
    if count <= MAX_MOVES {
        return Ok(());
    }
    Err(Error::invalid("piece.moves", format!("a piece has at most {} moves", grouped(MAX_MOVES))))
}

impl Default for Piece {
    fn default() -> Self {
        Self::knight()
    }
}

/// Reads a name, such as `zebra`; a leap, as in `2,3`; a move, as in `move 2,1 over 1,0`; or a sum
/// of those, as in `knight+camel`. Each may have a weight, as in `knight*3+wazir`.
impl FromStr for Piece {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let written = notation::piece(text)?;
        let moves = written
            .moves
            .iter()
            .map(|own| Move::new(&own.offset, &own.over)?.with_weight(own.weight));
        Self::of(written.leaps, &written.names, moves.collect::<Result<_>>()?)
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let leaps: Vec<_> = self
            .weighted_leaps()
            .map(|((a, b), weight)| format!("({a}, {b}){}", notation::weight_text(weight)))
            .collect();
        let leaper = match &leaps[..] {
            [] => None,
            _ if self.leaper.is_knight() => {
                Some(format!("knight{}", notation::weight_text(self.weights[0].into())))
            }
            _ if self.weights.iter().any(|&weight| weight > 1) => Some(leaps.join(" + ")),
            _ => Some(format!("{} leaper", leaps.join(" + "))),
        };
        let names = self
            .patterns
            .iter()
            .map(|&(own, weight)| own.name.to_owned() + &notation::weight_text(weight.into()));
        let moves = self.moves.iter().map(|own| format!("move {own}"));
        f.write_str(
            &leaper.into_iter().chain(names).chain(moves).collect::<Vec<String>>().join(" + "),
        )
    }
}
