//! Reads a map or costs from a file of any format, as the one grid that it can be.

use clap::Args;

use super::{
    body::Body,
    grid::{Cell, Grid, sides_of},
    labels::{Frame, Labels},
    legend::Legend,
    raster,
    text::{lines::Input, row::Row, rows::Rows},
};
use crate::cli::{
    failure::{Failure, Result},
    notation::Sides,
};

/// The flags that settle what a grid leaves open.
#[derive(Args, Clone, Debug, Default)]
pub(crate) struct GridArgs {
    /// What the marks of a map or of costs mean, as in "W=blocked,_=free,A=start,B=target" or "0=blocked"
    #[arg(
        long,
        value_name = "MARKS",
        allow_hyphen_values = true,
        default_value = "",
        hide_default_value = true
    )]
    pub(crate) legend: Legend,
    /// Which sides of a grid have labels, where those numbers may be squares too
    #[arg(long, value_name = "SIDES")]
    pub(crate) labels: Option<Labels>,
}

impl GridArgs {
    pub(crate) fn is_given(&self) -> bool {
        !self.legend.is_empty() || self.labels.is_some()
    }
}

impl<T: Cell> Grid<T> {
    /// A picture, an array, or else text, whose rows `from_text` is given.
    pub(super) fn read(
        mut input: Input,
        sides: Option<&Sides>,
        legend: &Legend,
        from_text: impl FnOnce(Vec<Row>) -> Result<Self>,
    ) -> Result<Self> {
        if let Some((plane, cells)) = raster::read(&mut input, legend)? {
            return Ok(Self { sides: sides_of(plane, sides)?, cells, ..Self::default() });
        }
        let own = legend.clone();
        let mut rows = Rows::new(input, T::KEYS, move |item| {
            let string = item.strip_prefix(['"', '\'']);
            string.is_some_and(|text| text.chars().count() < 2 || T::read(text, &own).is_ok())
        });
        rows.has_only_lines = "[{(".contains(|bracket| legend.names(bracket));
        let mut held = Vec::new();
        rows.hold(&mut held, usize::MAX)?;
        if held.iter().take(20).any(|row| row.text.contains("tilewidth")) {
            let advice = "this is a Tiled map; export one layer of it as CSV, and name its tiles with --legend";
            return Err(Failure::bad_input(advice));
        }
        from_text(held)
    }

    /// The one grid that the rows can be. `sides` are the board's, if those are known.
    pub(super) fn parse(rows: &[Row], sides: Option<&Sides>, args: &GridArgs) -> Result<Self> {
        let body = Body::new(rows, sides, &args.legend)?;
        let mut all = body.grids(args.labels)?;
        let (frame, grid) = all.remove(0);
        let rival =
            all.iter().map(|(rival, _)| rival).rfind(|rival| rival.evidence() != frame.evidence());
        // In a map of 0 and 1, a 2 is as likely a mark as the last of three labels.
        let may_be_marks = |frame: &&Frame<'_>| {
            let ([count], false) = (&frame.counts()[..], body.has_size(frame)) else {
                return false;
            };
            count.len < 4
                && !count.has_letters
                && frame.columns.is_none_or(|(line, _)| !line.text.contains(char::is_alphabetic))
                && frame.rows.iter().all(|row| row.text.matches(['0', '1']).count() > 1)
        };
        match rival.or(Some(&frame).filter(may_be_marks)) {
            Some(frame) if args.labels.is_none() => Err(frame.question()),
            _ => Ok(grid),
        }
    }
}
