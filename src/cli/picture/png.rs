//! A picture as a PNG file.

use std::{convert::Infallible, io};

use embedded_graphics::{
    mono_font::{MonoTextStyle, ascii::FONT_7X13},
    pixelcolor::Rgb888,
    prelude::*,
    text::{Alignment, Text},
};
use tiny_skia::{Color, FillRule, LineJoin, Paint, PathBuilder, Pixmap, Stroke, Transform};

use super::canvas::{Anchor, Canvas, Colour, INK, Line, Spot};

/// A thin board's margins may have far more pixels than its squares do.
const MOST_PIXELS: usize = 100_000_000;
/// The rasteriser sorts all of a path's edges, so long ones are drawn in parts.
const LINES_AT_ONCE: usize = 256;
/// The keyword and text of a chunk that marks the file as ours.
const MARK: [&str; 2] = ["Software", "Knight Solver"];

/// Whether a file that begins so was drawn here. Any other PNG may be a map.
pub(super) fn is_own_png(start: &[u8]) -> bool {
    png::Decoder::new(io::Cursor::new(start)).read_info().is_ok_and(|reader| {
        reader
            .info()
            .uncompressed_latin1_text
            .iter()
            .any(|chunk| [&chunk.keyword, &chunk.text] == MARK)
    })
}

pub(super) struct Png(Pixmap);

fn paint([red, green, blue]: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 255);
    paint
}

impl Png {
    fn stroke(&mut self, path: &tiny_skia::Path, width: f32, colour: Colour) {
        let stroke = Stroke { width, line_join: LineJoin::Round, ..Stroke::default() };
        self.0.stroke_path(path, &paint(colour), &stroke, Transform::identity(), None);
    }
}

impl Canvas for Png {
    const MOST_SQUARES: u64 = 25_000_000;

    fn smallest_cell(across: usize, has_lines: bool) -> usize {
        if has_lines { (4200 / across).clamp(1, 4) } else { 1 }
    }

    fn new([width, height]: [usize; 2]) -> io::Result<Self> {
        let pixmap =
            (width * height <= MOST_PIXELS).then(|| Pixmap::new(width as u32, height as u32));
        let mut pixmap = pixmap.flatten().ok_or_else(|| {
            io::Error::other(format!(
                "it would be {width} x {height} pixels; the limit is 100 million"
            ))
        })?;
        pixmap.fill(Color::WHITE);
        Ok(Self(pixmap))
    }

    fn rectangle(
        &mut self,
        [x, y]: [usize; 2],
        [width, height]: [usize; 2],
        [red, green, blue]: Colour,
    ) {
        let across = self.0.width() as usize;
        let pixels = self.0.data_mut().as_chunks_mut().0;
        for row in y..y + height {
            pixels[row * across + x..][..width].fill([red, green, blue, 255]);
        }
    }

    fn lines(&mut self, lines: impl Iterator<Item = Line>, width: f32, colour: Colour) {
        let mut lines = lines.peekable();
        while lines.peek().is_some() {
            let mut path = PathBuilder::new();
            for Line { from, bend, to } in lines.by_ref().take(LINES_AT_ONCE) {
                path.move_to(from[0], from[1]);
                match bend {
                    Some(bend) => path.quad_to(bend[0], bend[1], to[0], to[1]),
                    None => path.line_to(to[0], to[1]),
                }
            }
            path.finish().inspect(|path| self.stroke(path, width, colour));
        }
    }

    fn disc(&mut self, [x, y]: Spot, radius: f32, fill: Colour) {
        if let Some(circle) = PathBuilder::from_circle(x, y, radius) {
            self.0.fill_path(&circle, &paint(fill), FillRule::Winding, Transform::identity(), None);
            self.stroke(&circle, 0.8, INK);
        }
    }

    fn text(&mut self, text: &str, [x, y]: [usize; 2], anchor: Anchor, [red, green, blue]: Colour) {
        let alignment = match anchor {
            Anchor::Start => Alignment::Left,
            Anchor::Middle => Alignment::Center,
            Anchor::End => Alignment::Right,
        };
        let style = MonoTextStyle::new(&FONT_7X13, Rgb888::new(red, green, blue));
        let Ok(_) =
            Text::with_alignment(text, Point::new(x as i32, y as i32), style, alignment).draw(self);
    }

    fn finish(self) -> io::Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.0.width(), self.0.height());
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        encoder.add_text_chunk(MARK[0].into(), MARK[1].into())?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.0.data())?;
        writer.finish()?;
        Ok(file)
    }
}

/// For the font's pixels.
impl DrawTarget for Png {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        let bounds = self.bounding_box();
        for Pixel(at, colour) in pixels.into_iter().filter(|pixel| bounds.contains(pixel.0)) {
            self.rectangle(
                [at.x as usize, at.y as usize],
                [1, 1],
                [colour.r(), colour.g(), colour.b()],
            );
        }
        Ok(())
    }
}

impl OriginDimensions for Png {
    fn size(&self) -> Size {
        Size::new(self.0.width(), self.0.height())
    }
}
