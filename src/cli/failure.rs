//! Why a command could not do its work, ready to show.

use std::ffi::OsStr;
use std::fmt::Display;
use std::io;
use std::path::Path;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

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
        let (column, kind) = (error.column, AnnotationKind::Primary);
        let quoted = quote(name, vec![Mark { number, line, column, kind, label: None }]);
        Failure::render(Level::ERROR.primary_title(&error.message).elements(quoted))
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

/// A place in a line of a file, to be pointed at.
pub struct Mark<'a> {
    pub number: u32,
    pub line: &'a str,
    /// `None` for where its code starts.
    pub column: Option<u32>,
    pub kind: AnnotationKind,
    pub label: Option<&'a str>,
}

/// Quotes the marked lines, which must differ. The first is the one that the header names.
pub fn quote<'a>(name: &'a str, marks: Vec<Mark<'a>>) -> Vec<Snippet<'a, Annotation<'a>>> {
    // Neighbours are shown as one excerpt, in their order.
    let excerpts = marks.chunk_by(|one, other| one.number.abs_diff(other.number) == 1);
    excerpts.map(|marks| excerpt(name, marks)).collect()
}

fn excerpt<'a>(name: &'a str, marks: &[Mark<'a>]) -> Snippet<'a, Annotation<'a>> {
    let mut marks = Vec::from_iter(marks);
    marks.sort_by_key(|mark| mark.number);
    let (mut source, mut annotations) = (String::new(), Vec::new());
    for mark in &marks {
        let indent = mark.line.len() - mark.line.trim_start().len();
        let column = boundary(mark.line, mark.column.map_or(indent, |column| column as usize));
        let start = source.len() + column;
        annotations.push(mark.kind.span(start..start).label(mark.label));
        source += &mark.line[..boundary(mark.line, column + QUOTED_BYTES)];
        source.push('\n');
    }
    Snippet::source(source).path(name).line_start(marks[0].number as usize).annotations(annotations)
}

/// The last place at or before `offset` where `line` can be cut.
fn boundary(line: &str, offset: usize) -> usize {
    (0..=offset.min(line.len())).rfind(|&at| line.is_char_boundary(at)).unwrap_or(0)
}
