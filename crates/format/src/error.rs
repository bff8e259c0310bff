//! The errors of every reader, which name the file that they were found in.

use std::{fmt, io};

use walld_base::diagnostic::{Diagnostic, Position};
use walld_base::memory::OverBudget;

const MAX_DISPLAYED_HINTS: usize = 5;

/// Why a file could not be used.
#[derive(Debug, thiserror::Error)]
pub enum ErrorKind {
    /// The file is damaged, or is not what it should be.
    #[error("{0}")]
    Invalid(String),
    #[error("{message}")]
    Syntax { line: usize, column: usize, message: String },
    /// The file may be valid, but walld cannot read this kind. Only the layer that uses it is lost.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// Like an unsupported file, this costs only the layer that uses it.
    #[error(
        "this is a link to something outside the scene's own folder, which a scene may not read; \
         link the scene's whole folder instead, or copy the file"
    )]
    LinkOutside,
    #[error("{what} is over the limit of {limit}")]
    Limit { what: String, limit: String },
    #[error("the scene is no longer wanted")]
    Cancelled,
    #[error("{0}")]
    Io(io::Error),
}

impl ErrorKind {
    pub fn invalid(message: impl fmt::Display) -> Self {
        Self::Invalid(message.to_string())
    }

    pub fn limit(what: impl fmt::Display, limit: impl fmt::Display) -> Self {
        Self::Limit { what: what.to_string(), limit: limit.to_string() }
    }

    pub fn truncated() -> Self {
        Self::invalid("the file is cut short; copy it again")
    }
}

impl From<io::Error> for ErrorKind {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::truncated(),
            _ => Self::Io(error),
        }
    }
}

impl From<OverBudget> for ErrorKind {
    fn from(refusal: OverBudget) -> Self {
        Self::limit(refusal.what(), refusal.limit())
    }
}

/// An [`ErrorKind`] with the name of the file that it was found in.
#[derive(Debug, thiserror::Error)]
pub struct Error {
    pub file: String,
    pub kind: ErrorKind,
    /// The other mistakes that were found in the scene, since one of them may be the cause.
    pub hints: Vec<Diagnostic>,
}

impl Error {
    pub fn new(file: impl fmt::Display, kind: ErrorKind) -> Self {
        Self { file: file.to_string(), kind, hints: Vec::new() }
    }

    pub fn with_hints(self, hints: Vec<Diagnostic>) -> Self {
        Self { hints, ..self }
    }

    pub fn to_diagnostic(&self) -> Diagnostic {
        let position = match self.kind {
            ErrorKind::Syntax { line, column, .. } => Some(Position { line, column: Some(column) }),
            _ => None,
        };
        Diagnostic { position, ..Diagnostic::in_file(&self.file, self.kind.to_string()) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.to_diagnostic())?;
        for hint in self.hints.iter().take(MAX_DISPLAYED_HINTS) {
            write!(f, "\n{hint}")?;
        }
        Ok(())
    }
}

/// Adds the name of a file to the error of a result.
pub trait InFile<T> {
    fn in_file(self, file: impl fmt::Display) -> Result<T, Error>;
}

impl<T, E: Into<ErrorKind>> InFile<T> for Result<T, E> {
    fn in_file(self, file: impl fmt::Display) -> Result<T, Error> {
        self.map_err(|error| Error::new(file, error.into()))
    }
}
