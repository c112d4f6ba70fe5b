//! The flags that ask for a picture.

use std::path::{Path, PathBuf};

use clap::{
    Args,
    builder::{PathBufValueParser, TypedValueParser},
};

use super::{
    canvas::Canvas,
    drawing::Picture,
    file,
    frame::Frame,
    plot::plot,
    png::{Png, is_own_png},
    svg::{Svg, is_svg},
};
use crate::cli::{
    failure::{Failure, Result},
    notation,
    output::Output,
};

#[derive(Args, Debug)]
pub(crate) struct PictureArgs {
    /// Also draw the result in this SVG file, which replaces only another SVG
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(|path| file::replaceable(path, is_svg, "SVG picture")))]
    svg: Option<PathBuf>,
    /// The same as a PNG, for boards of up to 25 million squares. It replaces only a PNG that knight drew
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(|path| file::replaceable(path, is_own_png, "PNG that knight drew")))]
    png: Option<PathBuf>,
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
    file: bool,
}

impl Wanted {
    pub(crate) fn any(self) -> bool {
        self.grid || self.file
    }
}

impl PictureArgs {
    pub(crate) fn wanted(&self, frame: &Frame, is_plain: bool) -> Result<Wanted> {
        if self.svg.is_some() && self.svg == self.png {
            return Err(Failure::bad_input("--svg and --png name the same file"));
        }
        let wanted = Wanted {
            grid: self.grid || (frame.is_small() && !self.plain && !is_plain),
            file: self.has_file(),
        };
        if wanted.any() && frame.squares() > self.most_squares() {
            let size = notation::joined(&frame.sides, " x ");
            let limit = match self.most_squares() {
                Svg::MOST_SQUARES => "250,000, or 25,000,000 with --png alone",
                _ => "25,000,000",
            };
            return Err(Failure::no_answer(format!(
                "the picture would be {size} squares; the limit is {limit}"
            )));
        }
        Ok(wanted)
    }

    /// A grid has the same limit as an SVG.
    pub(crate) fn most_squares(&self) -> u64 {
        if self.png.is_some() && self.svg.is_none() && !self.grid {
            Png::MOST_SQUARES
        } else {
            Svg::MOST_SQUARES
        }
    }

    /// Whether a flag asks for one.
    pub(crate) fn is_asked_for(&self) -> bool {
        self.grid || self.has_file()
    }

    fn has_file(&self) -> bool {
        self.svg.is_some() || self.png.is_some()
    }

    /// Whether the rest of a long result would be neither read nor saved.
    pub(crate) fn is_unwanted(&self, output: &Output) -> bool {
        output.is_closed() && !self.has_file()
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
        if let Some(picture) = &picture {
            self.svg.as_deref().map_or(Ok(()), |path| save::<Svg>(picture, path))?;
            self.png.as_deref().map_or(Ok(()), |path| save::<Png>(picture, path))?;
        }
        Ok(picture.filter(|_| wanted.grid))
    }
}

fn save<C: Canvas>(picture: &Picture, path: &Path) -> Result<()> {
    let message = |error| format!("can't write {}: {error}", path.display());
    let contents = plot::<C>(picture).map_err(|error| Failure::no_answer(message(error)))?;
    file::replace(path, &contents).map_err(|error| Failure::bad_input(message(error)))
}
