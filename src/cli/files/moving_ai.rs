//! The maps of the MovingAI benchmarks: <https://movingai.com/benchmarks/formats.html>.

use super::{
    grid::{Cell, Grid},
    labels::Labels,
    legend::Role,
    reader::GridArgs,
    text::row::Row,
};
use crate::cli::failure::{Failure, Result};

/// Ground and swamp, and then out of bounds, trees and water.
const LETTERS: [(&str, Role); 2] = [(".GS", Role::Free), ("@OTW", Role::Blocked)];

/// The rest of a line that starts with `keyword`.
pub(super) fn value_of<'a>(row: &'a Row, keyword: &str) -> Option<&'a str> {
    let (first, rest) = row.text.trim().split_once(char::is_whitespace)?;
    first.eq_ignore_ascii_case(keyword).then(|| rest.trim())
}

/// `None` for another kind of map.
pub(super) fn read<T: Cell>(rows: &[Row], args: &GridArgs) -> Option<Result<Grid<T>>> {
    let (mut has_type, mut sides) = (false, [None; 2]);
    for (row, next) in rows.iter().zip(1..).filter(|(row, _)| !row.is_blank()) {
        let number = |keyword| value_of(row, keyword)?.parse().ok();
        match (["height", "width"].map(number), sides) {
            _ if value_of(row, "type").is_some_and(|kind| kind.eq_ignore_ascii_case("octile")) => {
                has_type = true
            }
            ([Some(height), _], [None, _]) => sides[0] = Some(height),
            ([_, Some(width)], [_, None]) => sides[1] = Some(width),
            (_, [Some(height), Some(width)]) if row.text.trim().eq_ignore_ascii_case("map") => {
                return Some(below_header(&rows[next..], [height, width], args.clone()));
            }
            _ => {
                let cause =
                    "a MovingAI map has the lines `height N`, `width N` and `map` above its rows";
                return has_type.then(|| Err(row.fault(cause)));
            }
        }
    }
    None
}

fn below_header<T: Cell>(
    rows: &[Row],
    [height, width]: [i64; 2],
    mut args: GridArgs,
) -> Result<Grid<T>> {
    for (letters, role) in LETTERS {
        letters.split_inclusive(|_| true).for_each(|letter| _ = args.legend.add(letter, role));
    }
    let grid = Grid::parse(rows, None, &GridArgs { labels: Some(Labels::None), ..args })?;
    match [grid.sides[0], grid.sides[1]] {
        [_, len] if len != width => {
            Err(rows[0].fault(format!("this row has {len} squares, and the width is {width}")))
        }
        [found, _] if found != height => {
            Err(Failure::bad_input(format!("the height is {height}, but {found} rows follow")))
        }
        _ => Ok(grid),
    }
}
