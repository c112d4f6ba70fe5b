//! A picture as an SVG file. Layers stand side by side.

use std::{
    collections::HashSet,
    fmt::{self, Display, Formatter},
};

use super::drawing::{Cell, Picture};

const INK: &str = "#1c2333";
const LINE: &str = "#c8402f";
const FONT_SIZE: usize = 12;
/// About what a digit takes at that size.
const DIGIT_WIDTH: usize = 8;
const GAP: usize = 14;
const LEGEND_WIDTH: usize = 120;

pub(super) struct Svg<'a>(pub(super) &'a Picture);

/// Sizes in pixels.
struct Layout {
    cell: usize,
    /// From a layer's corner to its first cell.
    inset: [usize; 2],
    layer: [usize; 2],
    layers_across: usize,
    shows_numbers: bool,
}

impl Layout {
    fn new(picture: &Picture) -> Self {
        let [rows, cols] = picture.plane();
        let layers = picture.frame.layers();
        let layers_across = layers.min(4.max(layers.isqrt()));
        let cell = (960 / (cols * layers_across).max(rows)).clamp(3, 48);
        let label =
            [0, rows - 1].map(|line| picture.row_label(line).len()).into_iter().max().unwrap_or(1);
        let inset = [
            label * DIGIT_WIDTH + GAP,
            if picture.layer_label(0).is_some() { 3 * GAP + 4 } else { 2 * GAP },
        ];
        let shows_numbers = cell >= 22.max(picture.range[1].to_string().len() * DIGIT_WIDTH + 4);
        Self {
            cell,
            inset,
            layer: [inset[0] + cols * cell + GAP, inset[1] + rows * cell + GAP],
            layers_across,
            shows_numbers,
        }
    }

    /// The top left corner of a cell.
    fn corner(&self, layer: usize, line: usize, col: usize) -> [usize; 2] {
        let place = [(layer % self.layers_across, col), (layer / self.layers_across, line)];
        [0, 1].map(|axis| {
            place[axis].0 * self.layer[axis] + self.inset[axis] + place[axis].1 * self.cell
        })
    }

    /// Every how many cells a label of `size` pixels fits: 1, 2, 5, 10, 20 and so on.
    fn label_step(&self, size: usize) -> usize {
        let mut steps = (0..8).flat_map(|power| [1, 2, 5].map(|step| step * 10_usize.pow(power)));
        steps.find(|step| step * self.cell >= size).unwrap_or(usize::MAX)
    }
}

fn colour([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

impl Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let picture = self.0;
        let layout = Layout::new(self.0);
        let has_legend = picture.routes.is_none() && !layout.shows_numbers;
        let board_height = layout.layer[1] * picture.frame.layers().div_ceil(layout.layers_across);
        let width = (layout.layer[0] * layout.layers_across).max(if has_legend {
            2 * LEGEND_WIDTH + 4 * GAP
        } else {
            0
        });
        let height = board_height + if has_legend { 2 * GAP } else { 0 };
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="system-ui, sans-serif" font-size="{FONT_SIZE}" text-anchor="middle" fill="{INK}">"#
        )?;
        writeln!(f, r#"<rect width="{width}" height="{height}" fill="white"/>"#)?;
        for layer in 0..picture.frame.layers() {
            self.labels(f, &layout, layer)?;
            self.cells(f, &layout, layer)?;
        }
        if let Some(routes) = &picture.routes {
            self.routes(f, &layout, routes)?;
        }
        if has_legend {
            self.legend(f, [layout.inset[0], board_height])?;
        }
        writeln!(f, "</svg>")
    }
}

impl Svg<'_> {
    fn labels(&self, f: &mut Formatter<'_>, layout: &Layout, layer: usize) -> fmt::Result {
        let picture = self.0;
        let [rows, cols] = self.0.plane();
        let [left, top] = layout.corner(layer, 0, 0);
        let half = layout.cell / 2;
        if let Some(label) = picture.layer_label(layer) {
            writeln!(
                f,
                r#"<text x="{left}" y="{}" text-anchor="start" font-weight="bold">{label}</text>"#,
                top - 2 * GAP + 2
            )?;
        }
        let widest =
            [0, cols - 1].map(|col| picture.col_label(col).len()).into_iter().max().unwrap_or(1);
        let across = layout.label_step(widest * DIGIT_WIDTH + 6);
        let down = layout.label_step(FONT_SIZE + 4);
        for col in (0..cols).filter(|col| (col + 1) % across == 0 || (cols < across && *col == 0)) {
            writeln!(
                f,
                r#"<text x="{}" y="{}">{}</text>"#,
                left + col * layout.cell + half,
                top - 7,
                picture.col_label(col)
            )?;
        }
        for line in (0..rows).filter(|&line| {
            (picture.flipped(line) + 1).is_multiple_of(down) || (rows < down && line == 0)
        }) {
            writeln!(
                f,
                r#"<text x="{}" y="{}" text-anchor="end">{}</text>"#,
                left - 6,
                top + line * layout.cell + half + 4,
                picture.row_label(line)
            )?;
        }
        Ok(())
    }

    fn cells(&self, f: &mut Formatter<'_>, layout: &Layout, layer: usize) -> fmt::Result {
        let picture = self.0;
        let [rows, cols] = self.0.plane();
        let size = layout.cell;
        writeln!(f, r#"<g shape-rendering="crispEdges">"#)?;
        for (line, col) in (0..rows).flat_map(|line| (0..cols).map(move |col| (line, col))) {
            let [x, y] = layout.corner(layer, line, col);
            let cell = picture.cell(layer, line, col);
            let heat = match cell {
                Cell::Number(number) if picture.routes.is_none() => {
                    Some((number, picture.shade(number)))
                }
                _ => None,
            };
            let is_dark_square =
                (picture.flipped(line) + col + layer).is_multiple_of(2) && picture.routes.is_some();
            let plain = if cell == Cell::Blocked {
                "#3b3f4a"
            } else if is_dark_square {
                "#e4dccb"
            } else {
                "#f8f5ee"
            };
            let fill = heat.map_or(plain.into(), |(_, (shade, _))| colour(shade));
            writeln!(f, r#"<rect x="{x}" y="{y}" width="{size}" height="{size}" fill="{fill}"/>"#)?;
            if let Some((number, (_, is_dark))) = heat.filter(|_| layout.shows_numbers) {
                writeln!(
                    f,
                    r#"<text x="{}" y="{}" fill="{}">{number}</text>"#,
                    x + size / 2,
                    y + size / 2 + 4,
                    if is_dark { "white" } else { INK }
                )?;
            }
        }
        writeln!(f, "</g>")
    }

    /// A move between layers has no line; the numbers show it.
    fn routes(&self, f: &mut Formatter<'_>, layout: &Layout, routes: &[Vec<usize>]) -> fmt::Result {
        let picture = self.0;
        let size = layout.cell as f64;
        let cols = picture.plane()[1];
        let layers = picture.frame.layers();
        let centre = |index: usize| {
            layout
                .corner(
                    index % layers,
                    picture.flipped(index / layers / cols),
                    index / layers % cols,
                )
                .map(|edge| edge as f64 + size / 2.0)
        };
        write!(
            f,
            r#"<path fill="none" stroke="{LINE}" stroke-width="{:.1}" stroke-linejoin="round" d=""#,
            (size / 22.0).max(0.7)
        )?;
        for route in routes {
            for (step, &index) in route.iter().enumerate() {
                let [x, y] = centre(index);
                let is_joined = step > 0 && route[step - 1] % layers == index % layers;
                write!(f, "{}{x} {y}", if is_joined { 'L' } else { 'M' })?;
            }
        }
        writeln!(f, r#""/>"#)?;
        let mut drawn = HashSet::new();
        for &index in routes.iter().flatten().filter(|&&index| drawn.insert(index)) {
            let (Cell::Number(number), [x, y]) = (picture.cells[index], centre(index)) else {
                continue;
            };
            let (shade, is_dark) = picture.shade(number);
            if layout.shows_numbers || layers > 1 || picture.range.contains(&number) {
                let radius = if layout.shows_numbers {
                    (size * 0.46).min(13.0)
                } else {
                    (size * 0.4).max(3.0)
                };
                writeln!(
                    f,
                    r#"<circle cx="{x}" cy="{y}" r="{radius:.1}" fill="{}" stroke="{INK}" stroke-width="0.8"/>"#,
                    colour(shade)
                )?;
            }
            if layout.shows_numbers {
                writeln!(
                    f,
                    r#"<text x="{x}" y="{}" fill="{}">{number}</text>"#,
                    y + 4.0,
                    if is_dark { "white" } else { INK }
                )?;
            }
        }
        Ok(())
    }

    fn legend(&self, f: &mut Formatter<'_>, [left, top]: [usize; 2]) -> fmt::Result {
        let farthest = self.0.range[1];
        let unit = if self.0.has_costs { "in cost" } else { "moves" };
        writeln!(f, r#"<text x="{left}" y="{}" text-anchor="start">0</text>"#, top + 10)?;
        for step in (0..LEGEND_WIDTH).step_by(4) {
            let fill =
                colour(self.0.shade((farthest * step as u64).div_ceil(LEGEND_WIDTH as u64)).0);
            writeln!(
                f,
                r#"<rect x="{}" y="{top}" width="4" height="12" fill="{fill}"/>"#,
                left + GAP + step
            )?;
        }
        writeln!(
            f,
            r#"<text x="{}" y="{}" text-anchor="start">{farthest} {unit}</text>"#,
            left + GAP + LEGEND_WIDTH + 6,
            top + 10
        )
    }
}
