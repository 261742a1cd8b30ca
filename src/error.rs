//! The library's one error: input that it cannot work with.

/// Bad input or a bad option.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
#[non_exhaustive]
pub struct Error {
    /// What is wrong and, where there is one, the cure.
    pub message: String,
    /// The line at fault, from 1.
    pub line: Option<u32>,
    /// The byte of that line at fault, from 0.
    pub column: Option<u32>,
    /// Which listing is at fault where a function takes two: 0 or 1.
    pub input: usize,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Error { message: message.into(), line: None, column: None, input: 0 }
    }

    pub(crate) fn at(line: u32, message: impl Into<String>) -> Error {
        Error { line: Some(line), ..Error::new(message) }
    }

    pub(crate) fn in_second_input(self) -> Error {
        Error { input: 1, ..self }
    }
}
