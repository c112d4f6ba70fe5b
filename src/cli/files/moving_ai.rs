//! The maps of the MovingAI benchmarks: <https://movingai.com/benchmarks/formats.html>.

use super::{
    drawing::Drawing,
    legend::{Legend, Role},
    text::row::Row,
};
use crate::cli::failure::{Failure, Result};

const LEGEND: &str = ". G and S are free, and @ O T and W are blocked";

/// The rest of a line that starts with `keyword`.
pub(super) fn value_of<'a>(row: &'a Row, keyword: &str) -> Option<&'a str> {
    let (first, rest) = row.text.trim().split_once(char::is_whitespace)?;
    first.eq_ignore_ascii_case(keyword).then(|| rest.trim())
}

/// `None` for another kind of map.
pub(super) fn map(rows: &[Row], legend: &Legend) -> Result<Option<Drawing>> {
    let mut rows = rows.iter().filter(|row| !row.is_blank());
    let kind = rows.next().and_then(|first| value_of(first, "type"));
    if !kind.is_some_and(|kind| kind.eq_ignore_ascii_case("octile")) {
        return Ok(None);
    }
    let [height, width] = header(&mut rows)?;
    let mut blocked = Vec::new();
    for row in rows {
        let start = blocked.len();
        for letter in row.text.trim().chars() {
            blocked.push(match (legend.named_letter(letter), letter) {
                (Some(role), _) => role == Role::Blocked,
                // Ground, and swamp.
                (None, '.' | 'G' | 'S') => false,
                // Out of bounds, trees and water.
                (None, '@' | 'O' | 'T' | 'W') => true,
                _ => {
                    return Err(
                        row.fault(format!("can't read {letter:?} in a MovingAI map; {LEGEND}"))
                    );
                }
            });
        }
        let len = blocked.len() - start;
        if len != width {
            return Err(row.fault(format!("this row has {len} squares, and the width is {width}")));
        }
    }
    let found = blocked.len() / width;
    if found != height {
        return Err(Failure::bad_input(format!("the height is {height}, but {found} rows follow")));
    }
    Ok(Some(Drawing { cols: width, blocked, ..Default::default() }))
}

/// The height and width, up to and including the line `map`.
fn header<'a>(rows: impl Iterator<Item = &'a Row>) -> Result<[usize; 2]> {
    const EXPECTED: &str =
        "a MovingAI map has the lines `height N`, `width N` and `map` above its rows";
    let mut sides = [None; 2];
    for row in rows {
        let number = |keyword| value_of(row, keyword)?.parse().ok().filter(|&side| side > 0);
        match (["height", "width"].map(number), sides) {
            ([Some(height), _], [None, _]) => sides[0] = Some(height),
            ([_, Some(width)], [_, None]) => sides[1] = Some(width),
            (_, [Some(height), Some(width)]) if row.text.trim().eq_ignore_ascii_case("map") => {
                return Ok([height, width]);
            }
            _ => return Err(row.fault(EXPECTED)),
        }
    }
    Err(Failure::bad_input(EXPECTED))
}
