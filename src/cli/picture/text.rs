//! A picture as a grid in the terminal.

use std::io::{self, Write};

use super::drawing::{Cell, Picture};
use crate::cli::{notation::AXIS, output::Output};

impl Picture {
    pub(crate) fn print(&self, output: &mut Output) -> io::Result<()> {
        let has_colour = output.has_colour();
        self.write(output, has_colour)
    }

    /// The same, below what is already written.
    pub(crate) fn append(&self, output: &mut Output) -> io::Result<()> {
        writeln!(output)?;
        self.print(output)
    }

    pub(crate) fn write(&self, output: &mut impl Write, has_colour: bool) -> io::Result<()> {
        let [rows, cols] = self.plane();
        let margin = (0..rows).map(|line| self.row_label(line).len()).max().unwrap_or(0);
        let labels = (0..cols).map(|col| self.col_label(col).len());
        let width = labels.chain([self.label(self.range[1]).len()]).max().unwrap_or(0) + 1;
        for layer in 0..self.frame.layers() {
            if let Some(label) = self.layer_label(layer) {
                writeln!(output, "{}{label}", if layer > 0 { "\n" } else { "" })?;
            }
            write!(output, "{:margin$} {AXIS}", "")?;
            (0..cols).try_for_each(|col| write!(output, "{:>width$}", self.col_label(col)))?;
            writeln!(output, "\n{}┼{}", "─".repeat(margin + 1), "─".repeat(cols * width))?;
            for line in 0..rows {
                write!(output, "{:>margin$} {AXIS}", self.row_label(line))?;
                for col in 0..cols {
                    match self.cell(layer, line, col) {
                        Cell::Free => write!(output, "{:>width$}", ".")?,
                        Cell::Blocked => write!(output, "{:>width$}", "#")?,
                        Cell::Number(number) if has_colour => {
                            let ([red, green, blue], is_dark) = self.shade(number);
                            let number = self.label(number);
                            let ink = if is_dark { 97 } else { 30 };
                            write!(
                                output,
                                "\x1b[{ink};48;2;{red};{green};{blue}m{number:>width$}\x1b[0m"
                            )?;
                        }
                        Cell::Number(number) => write!(output, "{:>width$}", self.label(number))?,
                    }
                }
                writeln!(output)?;
            }
        }
        Ok(())
    }
}
