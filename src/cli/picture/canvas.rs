//! The shapes that a picture is made of, whatever its format. Sizes are in pixels, from the top left.

pub(super) type Colour = [u8; 3];
pub(super) type Spot = [f32; 2];

pub(super) const WHITE: Colour = [255; 3];
pub(super) const INK: Colour = [0x1c, 0x23, 0x33];
pub(super) const FONT_SIZE: usize = 12;
/// About what a digit takes at that size.
pub(super) const DIGIT_WIDTH: usize = 8;

/// Which part of a text is at its spot, which is on the baseline.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

/// A straight line, or a quadratic curve that is drawn towards its `bend`.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub(super) from: Spot,
    pub(super) bend: Option<Spot>,
    pub(super) to: Spot,
}

pub(super) trait Canvas {
    /// The most squares that a picture may have.
    const MOST_SQUARES: u64;

    /// The smallest square on which lines can be told apart, or a colour seen, where the picture has so many across.
    fn smallest_cell(across: usize, has_lines: bool) -> usize;

    /// White, of this width and height.
    fn new(size: [usize; 2]) -> std::io::Result<Self>
    where
        Self: Sized;

    fn rectangle(&mut self, corner: [usize; 2], size: [usize; 2], fill: Colour);

    fn lines(&mut self, lines: impl Iterator<Item = Line>, width: f32, colour: Colour);

    /// With an outline.
    fn disc(&mut self, centre: Spot, radius: f32, fill: Colour);

    /// Only digits, letters, spaces and the signs of numbers.
    fn text(&mut self, text: &str, spot: [usize; 2], anchor: Anchor, colour: Colour);

    /// The file's contents.
    fn finish(self) -> std::io::Result<Vec<u8>>;
}
