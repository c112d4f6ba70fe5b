//! Where to cut a rectangle with holes, so that each part has as many free squares of one colour as of the other.
//!
//! Holes of different colours can be parted however far apart they are, since a part with odd sides has a
//! square to spare. The start of an open tour counts as a hole does, and both are called marks.

use crate::{error::Result, resources::Budget, tour::theorems::Place};

/// No part is shorter.
pub(crate) const SHORTEST: i64 = 6;
/// A block's places and positions must fit their 8 and 16 bits.
const LONGEST_WINDOW: i64 = 255;
/// Cuts within cuts, each of which takes some of the stack.
const DEEPEST: usize = 200;
/// So many cuts between the marks of a part are tried.
const CHOICES: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) origin: Place,
    pub(super) sides: [i64; 2],
    /// For each axis, whether a splice needs its near port, and its far one.
    pub(super) ports: [[bool; 2]; 2],
}

/// Before the line `at`.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub(super) axis: usize,
    at: i64,
}

pub(super) enum Plan {
    /// A window with these, or an empty part.
    Marks(Vec<Place>),
    Cut(Cut, Box<[Plan; 2]>),
}

/// A run of cuts between the same marks.
struct Gap {
    axis: usize,
    cuts: [i64; 2],
    /// How many marks come before it, and the sum of their colours.
    marks: usize,
    colour: i64,
}

struct Planner<'a> {
    clearance: i64,
    window: i64,
    /// How many more marks it may look at.
    patience: usize,
    budget: &'a Budget,
}

/// Cuts that keep a `clearance` from the marks, and leave windows of up to `window` squares, and 32 more for
/// each mark. `None` if a bounded search finds none.
pub(super) fn plan(
    whole: Part,
    marks: &mut [Place],
    clearance: i64,
    window: i64,
    budget: &Budget,
) -> Result<Option<Plan>> {
    Planner { clearance, window, patience: 50_000 + 64 * marks.len(), budget }.plan(whole, marks, 0)
}

/// 1 for the colour of the board's first corner, and -1 for the other.
pub(super) fn colour(&[row, col]: &Place) -> i64 {
    1 - (row + col) % 2 * 2
}

impl Planner<'_> {
    fn plan(&mut self, part: Part, marks: &mut [Place], depth: usize) -> Result<Option<Plan>> {
        self.budget.spend(32 * marks.len())?;
        self.patience = self.patience.saturating_sub(marks.len());
        if self.patience == 0 || depth == DEEPEST {
            return Ok(None);
        }
        let cuts = part.cuts(&gaps(marks, self.clearance), marks.len());
        for &cut in &cuts {
            marks.sort_unstable_by_key(|mark| mark[cut.axis]);
            let (before, after) =
                marks.split_at_mut(marks.partition_point(|own| own[cut.axis] < cut.at));
            let [first, second] = part.split(cut);
            if let Some(first) = self.plan(first, before, depth + 1)?
                && let Some(second) = self.plan(second, after, depth + 1)?
            {
                return Ok(Some(Plan::Cut(cut, Box::new([first, second]))));
            }
        }
        let [rows, cols] = part.sides;
        let is_small = rows.max(cols) <= LONGEST_WINDOW
            && rows * cols <= self.window + 32 * marks.len() as i64;
        Ok((marks.is_empty() || is_small).then(|| Plan::Marks(marks.to_vec())))
    }
}

/// On each axis: before the first of some marks, between those that are far enough apart, and after the last.
fn gaps(marks: &mut [Place], clearance: i64) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for axis in (0..2).take(2 * marks.len()) {
        marks.sort_unstable_by_key(|mark| mark[axis]);
        let (mut first, mut sum) = (0, 0);
        for (count, mark) in marks.iter().enumerate() {
            let cuts = [first, mark[axis] - clearance];
            gaps.extend((first <= cuts[1]).then_some(Gap {
                axis,
                cuts,
                marks: count,
                colour: sum,
            }));
            (first, sum) = (mark[axis] + 1 + clearance, sum + colour(mark));
        }
        gaps.push(Gap { axis, cuts: [first, i64::MAX], marks: marks.len(), colour: sum });
    }
    gaps
}

impl Part {
    /// The colour of the square that it has over an even count, or 0.
    pub(super) fn spare(&self) -> i64 {
        (self.sides[0] % 2) * (self.sides[1] % 2) * colour(&self.origin)
    }

    pub(super) fn split(self, Cut { axis, at }: Cut) -> [Self; 2] {
        let [mut first, mut second] = [self; 2];
        (first.sides[axis], first.ports[axis][1]) = (at - self.origin[axis], true);
        (second.origin[axis], second.ports[axis][0]) = (at, true);
        second.sides[axis] -= first.sides[axis];
        second.ports[1 - axis] = [false; 2];
        [first, second]
    }

    /// Those to try, in order: cuts that part the `marks`, or else lead to one that does; and then one that
    /// closes in on them.
    fn cuts(self, gaps: &[Gap], marks: usize) -> Vec<Cut> {
        let closer = |gap: &Gap| match gap.marks {
            0 => self.cut_in(gap, |_, high| high - 1),
            before => self.cut_in(gap, |low, _| low).filter(|_| before == marks),
        };
        let mut cuts = (0..=2).map(|trims| self.towards_parting(gaps, marks, trims));
        let parting = cuts.find(|cuts| !cuts.is_empty()).unwrap_or_default();
        parting.into_iter().take(CHOICES).chain(gaps.iter().find_map(closer)).collect()
    }

    /// The first of so many `trims` and then a cut between marks, best first. A trim takes an odd number of
    /// lines off one edge, which changes the colour that parts with odd sides have to spare.
    fn towards_parting(self, gaps: &[Gap], marks: usize, trims: usize) -> Vec<Cut> {
        let is_inner = |gap: &&Gap| (1..marks).contains(&gap.marks);
        if trims == 0 {
            let halfway = |gap| Some((gap, self.cut_in(gap, |low, high| low + (high - low) / 2)?));
            let mut cuts: Vec<_> = gaps.iter().filter(is_inner).filter_map(halfway).collect();
            // Long, thin parts leave no room for trims.
            cuts.sort_by_key(|(gap, _)| (-self.sides[gap.axis], gap.marks.abs_diff(marks / 2)));
            return cuts.into_iter().map(|(_, cut)| cut).collect();
        }
        let trim = |gap: &Gap| {
            let (axis, rest) = (gap.axis, usize::from(gap.marks == 0));
            let offset = if rest == 1 { SHORTEST + 1 } else { self.sides[axis] - SHORTEST - 1 };
            let at = self.origin[axis] + offset;
            let cut = self.cut_in(gap, |_, _| at).filter(|cut| cut.at == at)?;
            self.split(cut)[rest].towards_parting(gaps, marks, trims - 1).first().map(|_| cut)
        };
        gaps.iter().filter(|gap| !is_inner(gap)).filter_map(trim).collect()
    }

    /// Of two neighbouring cuts in a gap, one that leaves the colours even. `choose` picks the first of them
    /// from the lowest and the highest cut there is room for.
    fn cut_in(self, gap: &Gap, choose: impl Fn(i64, i64) -> i64) -> Option<Cut> {
        let Gap { axis, cuts, colour, .. } = *gap;
        let low = cuts[0].max(self.origin[axis] + SHORTEST);
        let high = cuts[1].min(self.origin[axis] + self.sides[axis] - SHORTEST);
        let mut both = [0, 1].map(|next| Cut { axis, at: choose(low, high) + next }).into_iter();
        both.find(|&cut| (low..=high).contains(&cut.at) && self.split(cut)[0].spare() == colour)
    }
}
