//! What each square costs, as a grid of numbers or a picture's greys.

use super::{
    grid::{self, Cell, Grid},
    legend::{self, Legend, Role},
    map::Map,
    notes::Notes,
    reader::GridArgs,
    text::{lines::Input, row::quoted, rows::Keys},
};
use crate::cli::{
    failure::{Failure, Result},
    notation::{self, Sides, Style},
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Cost {
    #[default]
    Empty,
    Of(u8),
    /// Many libraries mean a wall by 0, and the legend does not say.
    Zero,
    Blocked,
    /// By the legend, though it would be a cost otherwise.
    NamedBlocked,
}

impl Cell for Cost {
    const WHOLE: &str = "costs";
    const KEYS: Keys = &["costs", "grid", "map", "board"];

    fn read(text: &str, legend: &Legend) -> Result<Self, String> {
        let whole = notation::cell_integer(text);
        let is_wall = || {
            matches!(text, "#" | "*" | "x" | "X")
                || whole == Some(-1)
                || legend::number(text) == Some(f64::INFINITY)
                || legend.other(text) == Some(Role::Blocked)
        };
        Ok(match (legend.named(text), whole.and_then(|whole| u8::try_from(whole).ok())) {
            (Some(Role::Blocked), Some(1..)) => Self::NamedBlocked,
            (Some(Role::Blocked), _) => Self::Blocked,
            (None, Some(0)) => Self::Zero,
            (_, Some(cost)) => Self::Of(cost),
            (None, None) if is_wall() => Self::Blocked,
            _ if text.is_empty() => {
                return Err("a cell has no cost; write 0 to 255, or # if it is blocked".into());
            }
            _ => {
                let (cell, mark) = (quoted(text), legend::mark_for(text));
                return Err(format!(
                    "can't read {cell} as a cost from 0 to 255; if it is a wall, give --legend {mark}=blocked"
                ));
            }
        })
    }
}

pub(crate) struct Costs(Grid<Cost>);

impl Costs {
    /// Without `sides`, the grid gives them. Beside a `map`, `--labels` is the map's.
    pub(crate) fn read(
        input: Input,
        sides: Option<&Sides>,
        args: &GridArgs,
        map: Option<&Map>,
    ) -> Result<Self> {
        if sides.is_some_and(Vec::is_empty) {
            return Err(Failure::bad_input("the infinite board can't have costs"));
        }
        let args = GridArgs { labels: args.labels.filter(|_| map.is_none()), ..args.clone() };
        let grid = Grid::read(input, sides, &args.legend, |rows| Grid::parse(&rows, sides, &args))?;
        if map.is_some_and(Map::has_numbers) && grid.cells.contains(&Cost::NamedBlocked) {
            return Err(Failure::bad_input(
                "--legend blocks a number that is a cost here, and may be meant for the map alone; write the map with . and #",
            ));
        }
        Ok(Self(grid))
    }

    pub(crate) fn sides(&self) -> &Sides {
        &self.0.sides
    }

    pub(crate) fn notes(&self) -> &Notes {
        &self.0.notes
    }

    /// The costs in board order. Squares that it blocks are added to `mask`, which has the `map`'s.
    pub(crate) fn laid_out(
        &self,
        map: Option<&Map>,
        style: Style,
        mask: &mut Vec<u8>,
    ) -> Result<Vec<u8>> {
        let bottom_up = Map::orients(map, self.0.is_bottom_up).unwrap_or(style == Style::Chess);
        let cells = self.0.in_board_order(bottom_up);
        let is_open =
            |index: usize| mask.get(index / 8).is_none_or(|byte| byte >> (index % 8) & 1 == 0);
        let mut zeros = cells.iter().enumerate().filter(|(_, cell)| matches!(cell, Cost::Zero));
        if let Some((index, _)) = zeros.find(|&(index, _)| is_open(index)) {
            return Err(Failure::bad_input(format!(
                "{} has a 0 in the costs; give --legend 0=blocked if that is a wall, or --legend 0=free if it costs nothing",
                style.mention(&notation::square_at(self.sides(), index))
            )));
        }
        let own = grid::mask(&cells, |cell| matches!(cell, Cost::Blocked | Cost::NamedBlocked));
        if own.iter().any(|&byte| byte != 0) {
            mask.resize(own.len(), 0);
            mask.iter_mut().zip(own).for_each(|(byte, own)| *byte |= own);
        }
        Ok(cells.iter().map(|&cell| if let Cost::Of(cost) = cell { cost } else { 1 }).collect())
    }
}
