//! A board drawn as text.

use std::path::Path;

use super::{
    lines::{Line, Lines},
    moving_ai,
};
use crate::cli::{
    failure::{Failure, Result},
    notation,
    notation::Point,
};

const BLOCKED: &str = "#*1X";
const FREE: &str = ".0";
/// The marks for the start, and those for the target.
const MARKS: [(&str, &str); 2] = [("start", "SK"), ("target", "TEG")];

#[derive(Debug)]
pub(crate) struct Map {
    pub(crate) sides: [i64; 2],
    /// From the top line down.
    rows: Vec<Vec<bool>>,
    /// The start and the target, as line and column from 0.
    marks: [Option<[usize; 2]>; 2],
}

impl Map {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::parse(Lines::open(path)?).map_err(|failure| failure.in_file(path))
    }

    pub(crate) fn parse(mut lines: Lines) -> Result<Self> {
        if let Some(rows) = moving_ai::map(&mut lines)? {
            let sides = [rows.len(), rows[0].len()].map(|side| side as i64);
            return Ok(Self { sides, rows, marks: [None; 2] });
        }
        let mut rows = Vec::<Vec<bool>>::new();
        let mut marks = [None; 2];
        let mut stated = None;
        let mut has_digits = false;
        let mut has_dots = false;
        while let Some(line) = lines.next()? {
            let cells = match cells(&line) {
                Ok(cells) if cells.is_empty() => continue,
                Ok(cells) => cells,
                Err(_) if rows.is_empty() && is_title(&line) => continue,
                Err(failure) => match size(&line).filter(|_| rows.is_empty()) {
                    Some(size) => {
                        stated = Some((line, size));
                        continue;
                    }
                    None => return Err(failure),
                },
            };
            has_digits |= cells.iter().any(char::is_ascii_digit);
            has_dots |= cells.iter().any(|cell| ".#*".contains(*cell));
            if has_digits && has_dots {
                return Err(line.fault("the map mixes 0 and 1 with . and #; use one pair"));
            }
            if let Some(first) = rows.first().filter(|first| first.len() != cells.len()) {
                return Err(line.fault(format!(
                    "this row has {} squares, and the first has {}",
                    cells.len(),
                    first.len()
                )));
            }
            for (mark, (role, letters)) in marks.iter_mut().zip(MARKS) {
                for (col, _) in
                    cells.iter().enumerate().filter(|(_, cell)| letters.contains(**cell))
                {
                    if mark.replace([rows.len(), col]).is_some() {
                        return Err(line.fault(format!("the map marks a second {role}")));
                    }
                }
            }
            rows.push(cells.iter().map(|&cell| BLOCKED.contains(cell)).collect());
        }
        let sides = [
            rows.len(),
            rows.first().ok_or_else(|| Failure::bad_input("the map has no squares"))?.len(),
        ]
        .map(|side| side as i64);
        match stated {
            Some((line, size)) if size != sides => Err(line.fault(format!(
                "this is not the map's size, which is {} x {}",
                sides[0], sides[1]
            ))),
            _ => Ok(Self { sides, rows, marks }),
        }
    }

    /// The mask, and the marked start and target. For chess squares, row 1 is the bottom line.
    pub(crate) fn laid_out(&self, bottom_up: bool) -> (Vec<u8>, [Option<Point>; 2]) {
        let rows = self.rows.len();
        let cols = self.sides[1] as usize;
        let row_of = |line: usize| if bottom_up { rows - 1 - line } else { line };
        let mut mask = vec![0; (rows * cols).div_ceil(8)];
        for (line, row) in self.rows.iter().enumerate() {
            for (index, &is_blocked) in (row_of(line) * cols..).zip(row) {
                mask[index / 8] |= u8::from(is_blocked) << (index % 8);
            }
        }
        (
            mask,
            self.marks
                .map(|mark| mark.map(|[line, col]| vec![row_of(line) as i64 + 1, col as i64 + 1])),
        )
    }
}

fn cells(line: &Line) -> Result<Vec<char>> {
    let mut cells = Vec::new();
    for token in
        line.text.split(|letter: char| letter.is_whitespace() || ",;|\"'[]".contains(letter))
    {
        // As a spreadsheet or NumPy writes a 0 or a 1.
        let number = token
            .parse::<f64>()
            .ok()
            .filter(|_| token.contains(['.', '+']))
            .and_then(|value| [0.0, 1.0].iter().position(|&bit| bit == value));
        let letters = number.map_or(token, |bit| ["0", "1"][bit]);
        for cell in letters.chars().map(|letter| letter.to_ascii_uppercase()) {
            if ![BLOCKED, FREE, MARKS[0].1, MARKS[1].1].iter().any(|known| known.contains(cell)) {
                return Err(line.fault(format!("can't read {cell:?} in a map; use . or 0 for free, # * or 1 for blocked, S for the start and T for the target")));
            }
            cells.push(cell);
        }
    }
    Ok(cells)
}

/// A line of words, as opposed to a row with a slip in it.
fn is_title(line: &Line) -> bool {
    let letters = line.text.chars().filter(|letter| letter.is_alphabetic()).count();
    line.is_title() && letters > line.text.matches(['.', '#', '*']).count()
}

/// The size that some puzzles put on their first line.
fn size(line: &Line) -> Option<[i64; 2]> {
    notation::board(&line.text.split_whitespace().collect::<Vec<_>>().join("x").replace("xxx", "x"))
        .ok()?
        .try_into()
        .ok()
}
