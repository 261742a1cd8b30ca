//! Why a command could not do its work, ready to show.

use std::ffi::OsStr;
use std::fmt::Display;
use std::io;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::output;
use crate::Error;

/// How many bytes of a faulty line are quoted beyond the fault.
const QUOTED_BYTES: usize = 200;

/// An error message, with its colours.
#[derive(Debug)]
pub struct Failure(String);

impl Failure {
    pub fn new(message: impl Display) -> Failure {
        Failure::render(Group::with_title(Level::ERROR.primary_title(message.to_string())))
    }

    /// Something is wrong with a file as a whole.
    pub fn about(path: &Path, message: impl Display) -> Failure {
        Failure::new(format_args!("{}: {message}", path.display()))
    }

    pub fn cannot_run(program: impl AsRef<OsStr>, error: io::Error) -> Failure {
        Failure::new(format_args!("cannot run {}: {error}", program.as_ref().display()))
    }

    /// Quotes the line of `text` that the error is about, with a caret under the fault.
    pub fn in_text(name: &str, text: &str, error: &Error) -> Failure {
        let quoted = error
            .line
            .and_then(|number| Some((number, text.lines().nth(number.checked_sub(1)? as usize)?)));
        let Some((number, line)) = quoted else {
            return Failure::new(format_args!("{name}: {error}"));
        };
        let indent = line.len() - line.trim_start().len();
        let start = boundary(line, error.column.map_or(indent, |column| column as usize));
        let line = &line[..boundary(line, start + QUOTED_BYTES)];
        let caret = AnnotationKind::Primary.span(start..start);
        let snippet =
            Snippet::source(line).path(name).line_start(number as usize).annotation(caret);
        Failure::render(Level::ERROR.primary_title(&error.message).element(snippet))
    }

    pub fn print(&self) {
        output::note(&self.0);
    }

    fn render(group: Group) -> Failure {
        Failure(Renderer::styled().render(&[group]))
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The last place at or before `offset` where `line` can be cut.
fn boundary(line: &str, offset: usize) -> usize {
    (0..=offset.min(line.len())).rfind(|&at| line.is_char_boundary(at)).unwrap_or(0)
}
