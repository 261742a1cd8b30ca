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
const GAP: &str = "  ";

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

pub struct TextTable {
    /// By column.
    is_right_aligned: Vec<bool>,
    /// The first has the headings.
    rows: Vec<Vec<(Style, String)>>,
    max_column: usize,
}

impl TextTable {
    /// A heading that begins with `>` is that of a column set to the right.
    pub fn new<'a>(headings: impl IntoIterator<Item = &'a str>) -> TextTable {
        let column = |heading: &str| {
            (heading.starts_with('>'), (DIM, heading.trim_start_matches('>').to_owned()))
        };
        let (is_right_aligned, headings) = headings.into_iter().map(column).unzip();
        TextTable { is_right_aligned, rows: vec![headings], max_column: MAX_COLUMN }
    }

    /// For cells that have been made to fit already.
    pub fn uncapped(self) -> TextTable {
        TextTable { max_column: usize::MAX, ..self }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.styled_row(cells.into_iter().map(|cell| (PLAIN, cell)));
    }

    pub fn styled_row(&mut self, cells: impl IntoIterator<Item = (Style, String)>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// That of the longest line.
    pub fn width(&self) -> usize {
        let widths = self.column_widths();
        widths.iter().sum::<usize>() + GAP.len() * widths.len().saturating_sub(1)
    }

    fn column_widths(&self) -> Vec<usize> {
        let width = |column: usize| {
            let cells = self.rows.iter().filter_map(|row| row.get(column));
            cells.map(|(_, cell)| cell.chars().count()).max().unwrap_or(0).min(self.max_column)
        };
        (0..self.is_right_aligned.len()).map(width).collect()
    }

    /// What is bad is in bold.
    pub fn write_markdown(&self, out: &mut String) {
        let cell = |(style, text): &(Style, String)| {
            let text = text.replace('|', "\\|");
            if *style == BAD && !text.is_empty() { format!("**{text}**") } else { text }
        };
        let mut lines: Vec<Vec<_>> =
            self.rows.iter().map(|row| row.iter().map(cell).collect()).collect();
        let rule = |&right: &bool| if right { "---:" } else { "---" }.to_owned();
        lines.insert(1, self.is_right_aligned.iter().map(rule).collect());
        out.extend(lines.iter().map(|cells| format!("| {} |\n", cells.join(" | "))));
    }

    pub fn write(&self, out: &mut String, pen: Pen, indent: &str) {
        let widths = self.column_widths();
        for row in &self.rows {
            out.push_str(indent);
            for (((style, cell), &width), &right) in
                row.iter().zip(&widths).zip(&self.is_right_aligned)
            {
                let padding = " ".repeat(width.saturating_sub(cell.chars().count()));
                let (before, after) = if right { (&*padding, "") } else { ("", &*padding) };
                out.push_str(before);
                pen.write(out, if cell.is_empty() { PLAIN } else { *style }, cell);
                out.extend([after, GAP]);
            }
            out.truncate(out.trim_end_matches(' ').len());
            out.push('\n');
        }
    }
}
