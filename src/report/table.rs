//! Text in columns, and the colours of the terminal.

use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const NOTE: Style = AnsiColor::Cyan.on_default();

/// A name longer than this, as C++ templates make them, does not widen its column.
const MAX_COLUMN: usize = 60;

/// Makes styled text, or plain text where nobody would see the styles.
#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: bool,
}

impl Pen {
    pub fn write(self, out: &mut String, style: Style, text: impl Display) {
        let written =
            if self.colour { write!(out, "{style}{text}{style:#}") } else { write!(out, "{text}") };
        written.expect("a string takes any text");
    }

    pub fn line(self, out: &mut String, style: Style, text: impl Display) {
        self.write(out, style, text);
        out.push('\n');
    }
}

pub struct Table {
    /// By column: whether it is set to the right.
    right: Vec<bool>,
    rows: Vec<Vec<(Style, String)>>,
}

impl Table {
    /// A heading that begins with `>` is that of a column set to the right.
    pub fn new<'a>(headings: impl IntoIterator<Item = &'a str>) -> Table {
        let column = |heading: &str| {
            (heading.starts_with('>'), (DIM, heading.trim_start_matches('>').to_owned()))
        };
        let (right, headings) = headings.into_iter().map(column).unzip();
        Table { right, rows: vec![headings] }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.styled_row(cells.into_iter().map(|cell| (PLAIN, cell)));
    }

    pub fn styled_row(&mut self, cells: impl IntoIterator<Item = (Style, String)>) {
        self.rows.push(cells.into_iter().collect());
    }

    pub fn write(&self, out: &mut String, pen: Pen, indent: &str) {
        let width = |column: usize| {
            let widths = self
                .rows
                .iter()
                .filter_map(|row| row.get(column))
                .map(|(_, cell)| cell.chars().count());
            widths.max().unwrap_or(0).min(MAX_COLUMN)
        };
        let widths: Vec<_> = (0..self.right.len()).map(width).collect();
        for row in &self.rows {
            out.push_str(indent);
            for (((style, cell), &width), &right) in row.iter().zip(&widths).zip(&self.right) {
                let padding = " ".repeat(width.saturating_sub(cell.chars().count()));
                let (before, after) = if right { (&*padding, "") } else { ("", &*padding) };
                out.push_str(before);
                pen.write(out, if cell.is_empty() { PLAIN } else { *style }, cell);
                out.extend([after, "  "]);
            }
            out.truncate(out.trim_end_matches(' ').len());
            out.push('\n');
        }
    }
}
