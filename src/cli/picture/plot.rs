//! Where each part of a picture goes. Layers stand side by side.

use std::{collections::HashSet, io};

use super::{
    canvas::{Anchor, Canvas, Colour, DIGIT_WIDTH, FONT_SIZE, INK, Line, Spot, WHITE},
    drawing::{Cell, Picture},
};

const LINE: Colour = [0xc8, 0x40, 0x2f];
const WALL: Colour = [0x3b, 0x3f, 0x4a];
/// Light and dark.
const SQUARES: [Colour; 2] = [[0xf8, 0xf5, 0xee], [0xe4, 0xdc, 0xcb]];
/// For moves between layers, in turn, so that arcs which cross can be told apart.
const ARCS: [Colour; 6] =
    [[0, 114, 178], [0, 158, 115], [213, 94, 0], [136, 34, 170], [150, 120, 0], [204, 60, 140]];
/// With more squares in its routes, arcs would hide the board.
const MOST_FOR_ARCS: usize = 4096;
/// How far an arc may be drawn aside, as a share of its length.
const BENDS: [f32; 10] = [0.16, -0.16, 0.1, -0.1, 0.22, -0.22, 0.3, -0.3, 0.4, -0.4];
const GAP: usize = 14;
const LEGEND_WIDTH: usize = 120;

/// The file's contents.
pub(super) fn plot<C: Canvas>(picture: &Picture) -> io::Result<Vec<u8>> {
    let layout = Layout::new::<C>(picture);
    let has_legend = picture.routes.is_none() && !layout.shows_numbers;
    let mut size = layout.size;
    let ends = picture.range.map(|end| picture.label(end));
    if has_legend {
        let words = ends.concat().len() + picture.unit.len();
        size = [
            size[0].max(layout.inset[0] + LEGEND_WIDTH + words * DIGIT_WIDTH + 2 * GAP),
            size[1] + 2 * GAP,
        ];
    }
    let mut plot = Plot { picture, canvas: C::new(size)?, layout };
    for layer in 0..picture.frame.layers() {
        plot.labels(layer);
        plot.cells(layer);
    }
    if let Some(routes) = &picture.routes {
        plot.moves(routes);
        plot.landings(routes);
    }
    if has_legend {
        plot.legend(&ends);
    }
    plot.canvas.finish()
}

/// Sizes in pixels.
struct Layout {
    cell: usize,
    /// From a layer's corner to its first cell.
    inset: [usize; 2],
    layer: [usize; 2],
    layers_across: usize,
    /// Of all the layers.
    size: [usize; 2],
    shows_numbers: bool,
    has_arcs: bool,
}

impl Layout {
    fn new<C: Canvas>(picture: &Picture) -> Self {
        let [rows, cols] = picture.plane();
        let layers = picture.frame.layers();
        let has_arcs = layers > 1
            && picture
                .routes
                .as_ref()
                .is_some_and(|routes| routes.iter().map(Vec::len).sum::<usize>() <= MOST_FOR_ARCS);
        // Arcs that all run along one row of layers would lie on top of each other.
        let layers_across =
            if has_arcs { (layers - 1).isqrt() + 1 } else { layers.min(4.max(layers.isqrt())) };
        let across = (cols * layers_across).max(rows);
        let largest = if has_arcs { 96 } else { 48 };
        let cell =
            (960 / across).clamp(C::smallest_cell(across, picture.routes.is_some()), largest);
        let label =
            [0, rows - 1].map(|line| picture.row_label(line).len()).into_iter().max().unwrap_or(1);
        let inset = [
            label * DIGIT_WIDTH + GAP,
            if picture.layer_label(0).is_some() { 3 * GAP + 4 } else { 2 * GAP },
        ];
        let shows_numbers = cell >= 22.max(picture.label(picture.range[1]).len() * DIGIT_WIDTH + 4);
        let layer = [inset[0] + cols * cell + GAP, inset[1] + rows * cell + GAP];
        Self {
            cell,
            inset,
            layer,
            size: [layer[0] * layers_across, layer[1] * layers.div_ceil(layers_across)],
            layers_across,
            shows_numbers,
            has_arcs,
        }
    }

    /// The top left corner of a cell.
    fn corner(&self, layer: usize, line: usize, col: usize) -> [usize; 2] {
        let place = [(layer % self.layers_across, col), (layer / self.layers_across, line)];
        [0, 1].map(|axis| {
            place[axis].0 * self.layer[axis] + self.inset[axis] + place[axis].1 * self.cell
        })
    }

    /// Of a cell, by its place in the picture's.
    fn centre(&self, picture: &Picture, index: usize) -> Spot {
        let (cols, layers) = (picture.plane()[1], picture.frame.layers());
        let corner = self.corner(
            index % layers,
            picture.flipped(index / layers / cols),
            index / layers % cols,
        );
        corner.map(|edge| edge as f32 + self.cell as f32 / 2.0)
    }

    /// Of the disc on a square that is landed on.
    fn radius(&self) -> f32 {
        let size = self.cell as f32;
        if self.shows_numbers { (size * 0.46).min(13.0) } else { (size * 0.4).max(3.0) }
    }

    /// An arc with a head, bent so that it passes under as few discs as it can.
    fn arrow(&self, [from, to]: [Spot; 2]) -> [Line; 3] {
        const SAMPLES: u16 = 64;
        let (radius, aside) = (self.radius(), [to[1] - from[1], from[0] - to[0]]);
        let samples_under_discs = |bend: &Spot| {
            let along = (0..SAMPLES).map(|sample| f32::from(sample) / f32::from(SAMPLES));
            let spot = |t: f32| {
                [0, 1].map(|axis| {
                    (1.0 - t) * ((1.0 - t) * from[axis] + 2.0 * t * bend[axis]) + t * t * to[axis]
                })
            };
            along.filter(|&t| self.off_centre(spot(t)) < 1.3 * radius).count()
        };
        let bends = BENDS
            .map(|share| [0, 1].map(|axis| from[axis].midpoint(to[axis]) + share * aside[axis]));
        let bend = bends.into_iter().min_by_key(samples_under_discs).unwrap_or(from);
        let heading = (to[1] - bend[1]).atan2(to[0] - bend[0]);
        let back = |[x, y]: Spot, angle: f32, length: f32| {
            [x - length * angle.cos(), y - length * angle.sin()]
        };
        let tip = back(to, heading, radius);
        let [left, right] = [-0.4, 0.4].map(|turn| back(tip, heading + turn, 0.8 * radius));
        [
            Line { from, bend: Some(bend), to: tip },
            Line { from: left, bend: None, to: tip },
            Line { from: tip, bend: None, to: right },
        ]
    }

    /// How far a spot is from the centre of the nearest cell. Off the picture it is 0, so that arcs stay on it.
    fn off_centre(&self, spot: Spot) -> f32 {
        let [x, y] = [0, 1].map(|axis| {
            let inside = spot[axis] % self.layer[axis] as f32 - self.inset[axis] as f32;
            let (cell, last) =
                (self.cell as f32, (self.layer[axis] - self.inset[axis] - GAP - 1) as f32);
            inside - cell * ((inside.clamp(0.0, last) / cell).floor() + 0.5)
        });
        let is_on = (0..2).all(|axis| (0.0..self.size[axis] as f32).contains(&spot[axis]));
        if is_on { x.hypot(y) } else { 0.0 }
    }

    /// Every how many cells a label of `size` pixels fits: 1, 2, 5, 10, 20 and so on.
    fn label_step(&self, size: usize) -> usize {
        let mut steps = (0..8).flat_map(|power| [1, 2, 5].map(|step| step * 10_usize.pow(power)));
        steps.find(|step| step * self.cell >= size).unwrap_or(usize::MAX)
    }
}

struct Plot<'a, C> {
    picture: &'a Picture,
    layout: Layout,
    canvas: C,
}

impl<C: Canvas> Plot<'_, C> {
    fn labels(&mut self, layer: usize) {
        let Self { picture, layout, canvas } = self;
        let [rows, cols] = picture.plane();
        let [left, top] = layout.corner(layer, 0, 0);
        let half = layout.cell / 2;
        if let Some(label) = picture.layer_label(layer) {
            canvas.text(&label, [left, top - 2 * GAP + 2], Anchor::Start, INK);
        }
        let widest =
            [0, cols - 1].map(|col| picture.col_label(col).len()).into_iter().max().unwrap_or(1);
        let across = layout.label_step(widest * DIGIT_WIDTH + 6);
        let down = layout.label_step(FONT_SIZE + 4);
        for col in (0..cols).filter(|col| (col + 1) % across == 0 || (cols < across && *col == 0)) {
            let spot = [left + col * layout.cell + half, top - 7];
            canvas.text(&picture.col_label(col), spot, Anchor::Middle, INK);
        }
        for line in (0..rows).filter(|&line| {
            (picture.flipped(line) + 1).is_multiple_of(down) || (rows < down && line == 0)
        }) {
            let spot = [left - 6, top + line * layout.cell + half + 4];
            canvas.text(&picture.row_label(line), spot, Anchor::End, INK);
        }
    }

    fn cells(&mut self, layer: usize) {
        let (picture, size) = (self.picture, self.layout.cell);
        let [rows, cols] = picture.plane();
        // On tiny squares, chequers would only blur the lines.
        let is_chequered = picture.routes.is_some() && size > 4;
        for (line, col) in (0..rows).flat_map(|line| (0..cols).map(move |col| (line, col))) {
            let corner = self.layout.corner(layer, line, col);
            let is_dark = is_chequered && (picture.flipped(line) + col + layer).is_multiple_of(2);
            match picture.cell(layer, line, col) {
                Cell::Number(number) if picture.routes.is_none() => {
                    self.canvas.rectangle(corner, [size; 2], picture.shade(number).0);
                    self.number(number, corner.map(|edge| edge + size / 2));
                }
                Cell::Blocked => self.canvas.rectangle(corner, [size; 2], WALL),
                _ => self.canvas.rectangle(corner, [size; 2], SQUARES[usize::from(is_dark)]),
            }
        }
    }

    /// If there is room for it.
    fn number(&mut self, number: u64, [x, y]: [usize; 2]) {
        if self.layout.shows_numbers {
            let ink = if self.picture.shade(number).1 { WHITE } else { INK };
            self.canvas.text(&self.picture.label(number), [x, y + 4], Anchor::Middle, ink);
        }
    }

    /// A move within a layer is a straight line, and one between layers is an arc with an arrow's head.
    fn moves(&mut self, routes: &[Vec<usize>]) {
        let Self { picture, layout, canvas } = self;
        let layers = picture.frame.layers();
        let moves = |are_within: bool| {
            let moves = routes.iter().flat_map(|route| route.windows(2));
            let chosen =
                moves.filter(move |ends| (ends[0] % layers == ends[1] % layers) == are_within);
            chosen.map(|ends| [0, 1].map(|end| layout.centre(picture, ends[end])))
        };
        let width = (layout.cell as f32 / 22.0).clamp(0.7, 2.2);
        for (turn, &colour) in ARCS.iter().enumerate().filter(|_| layout.has_arcs) {
            let arcs = moves(false).skip(turn).step_by(ARCS.len());
            canvas.lines(arcs.flat_map(|ends| layout.arrow(ends)), 0.7 * width, colour);
        }
        canvas.lines(moves(true).map(|[from, to]| Line { from, bend: None, to }), width, LINE);
    }

    fn landings(&mut self, routes: &[Vec<usize>]) {
        let picture = self.picture;
        let marks_all = self.layout.shows_numbers || self.layout.has_arcs;
        let mut drawn = HashSet::new();
        for &index in routes.iter().flatten() {
            if let Cell::Number(number) = picture.cells[index]
                && (marks_all || picture.range.contains(&number))
                && drawn.insert(index)
            {
                let centre = self.layout.centre(picture, index);
                self.canvas.disc(centre, self.layout.radius(), picture.shade(number).0);
                self.number(number, centre.map(|at| at as usize));
            }
        }
    }

    fn legend(&mut self, [first, last]: &[String; 2]) {
        let Self { picture, layout, canvas } = self;
        let top = layout.size[1];
        let [least, most] = picture.range;
        canvas.text(first, [layout.inset[0], top + 10], Anchor::Start, INK);
        let left = layout.inset[0] + first.len() * DIGIT_WIDTH + 6;
        for step in (0..LEGEND_WIDTH).step_by(4) {
            let along = ((most - least) as f64 * step as f64 / LEGEND_WIDTH as f64).ceil();
            canvas.rectangle([left + step, top], [4, 12], picture.shade(least + along as u64).0);
        }
        canvas.text(
            &format!("{last} {}", picture.unit),
            [left + LEGEND_WIDTH + 6, top + 10],
            Anchor::Start,
            INK,
        );
    }
}
