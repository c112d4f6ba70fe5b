//! A picture as an SVG file.

use std::io;

use super::canvas::{Anchor, Canvas, Colour, FONT_SIZE, INK, Line, Spot};

/// Whether a file that begins so is one.
pub(super) fn is_svg(start: &[u8]) -> bool {
    let text = String::from_utf8_lossy(start);
    let mut tags = text.trim_start_matches('\u{feff}').split('<');
    tags.next().is_some_and(|before| before.trim().is_empty())
        && tags
            .find(|tag| !tag.starts_with(['?', '!']))
            .is_some_and(|root| root.split([' ', '\t', '\r', '\n', '/', '>']).next() == Some("svg"))
}

pub(super) struct Svg(String);

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

impl Svg {
    fn add(&mut self, element: String) {
        self.0.extend([&element, "\n"]);
    }
}

impl Canvas for Svg {
    const MOST_SQUARES: u64 = 250_000;

    fn smallest_cell(_: usize, _: bool) -> usize {
        3
    }

    fn new([width, height]: [usize; 2]) -> io::Result<Self> {
        Ok(Self(format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="system-ui, sans-serif" font-size="{FONT_SIZE}">
<style>rect {{ shape-rendering: crispEdges }}</style>
<rect width="{width}" height="{height}" fill="white"/>
"#
        )))
    }

    fn rectangle(&mut self, [x, y]: [usize; 2], [width, height]: [usize; 2], fill: Colour) {
        self.add(format!(
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{}"/>"#,
            hex(fill)
        ));
    }

    fn lines(&mut self, lines: impl Iterator<Item = Line>, width: f32, colour: Colour) {
        let spot =
            |[x, y]: Spot| format!("{} {}", (x * 10.0).round() / 10.0, (y * 10.0).round() / 10.0);
        let (mut path, mut pen) = (String::new(), None);
        for Line { from, bend, to } in lines {
            if pen.replace(to) != Some(from) {
                path += &format!("M{}", spot(from));
            }
            path += &bend.map_or("L".into(), |bend| format!("Q{} ", spot(bend)));
            path += &spot(to);
        }
        self.add(format!(
            r#"<path fill="none" stroke="{}" stroke-width="{width:.1}" stroke-linejoin="round" d="{path}"/>"#,
            hex(colour)
        ));
    }

    fn disc(&mut self, [x, y]: Spot, radius: f32, fill: Colour) {
        let [fill, ink] = [fill, INK].map(hex);
        self.add(format!(
            r#"<circle cx="{x}" cy="{y}" r="{radius:.1}" fill="{fill}" stroke="{ink}" stroke-width="0.8"/>"#
        ));
    }

    fn text(&mut self, text: &str, [x, y]: [usize; 2], anchor: Anchor, colour: Colour) {
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        self.add(format!(
            r#"<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{}">{text}</text>"#,
            hex(colour)
        ));
    }

    fn finish(mut self) -> io::Result<Vec<u8>> {
        self.add("</svg>".into());
        Ok(self.0.into_bytes())
    }
}
