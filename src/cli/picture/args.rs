//! The flags that ask for a picture.

use std::path::PathBuf;

use clap::{
    Args,
    builder::{PathBufValueParser, TypedValueParser},
};

use super::{drawing::Picture, file, frame::Frame, svg};
use crate::cli::{
    failure::{Failure, Result},
    notation,
    output::Output,
};

pub(crate) const MOST_SQUARES: u64 = 250_000;

#[derive(Args, Debug)]
pub(crate) struct PictureArgs {
    /// Also draw the result in this SVG file, which replaces only another SVG
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(file::for_svg))]
    svg: Option<PathBuf>,
    /// Print a labelled grid even if it is large
    #[arg(long, conflicts_with_all = ["plain", "json"])]
    grid: bool,
    /// Print no labelled grid even if it is small
    #[arg(long)]
    plain: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    pub(crate) grid: bool,
    svg: bool,
}

impl Wanted {
    pub(crate) fn any(self) -> bool {
        self.grid || self.svg
    }
}

impl PictureArgs {
    pub(crate) fn wanted(&self, frame: &Frame, is_plain: bool) -> Result<Wanted> {
        let wanted = Wanted {
            grid: self.grid || (frame.is_small() && !self.plain && !is_plain),
            svg: self.svg.is_some(),
        };
        if wanted.any() && frame.squares() > MOST_SQUARES {
            let size = notation::joined(&frame.sides, " x ");
            return Err(Failure::no_answer(format!(
                "the picture would be {size} squares; the limit is 250,000"
            )));
        }
        Ok(wanted)
    }

    /// Whether the rest of a long result would be neither read nor saved.
    pub(crate) fn is_unwanted(&self, output: &Output) -> bool {
        output.is_closed() && self.svg.is_none()
    }

    /// Makes the `picture` if any is wanted, and saves it if that is. Returns it if its grid is to be printed.
    pub(crate) fn draw(
        &self,
        frame: Frame,
        is_plain: bool,
        picture: impl FnOnce(Frame) -> Picture,
    ) -> Result<Option<Picture>> {
        let wanted = self.wanted(&frame, is_plain)?;
        let picture = wanted.any().then(|| picture(frame));
        if let Some((path, picture)) = self.svg.as_ref().zip(picture.as_ref()) {
            file::replace(path, svg::Svg(picture).to_string().as_bytes()).map_err(|error| {
                Failure::bad_input(format!("can't write {}: {error}", path.display()))
            })?;
        }
        Ok(picture.filter(|_| wanted.grid))
    }
}
