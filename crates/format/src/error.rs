//! The errors of every reader, which name the file that they were found in.

use std::{fmt, io};

use walld_base::memory::OverBudget;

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
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            ErrorKind::Syntax { line, column, message } => write!(f, "{}:{line}:{column}: {message}", self.file),
            kind => write!(f, "{}: {kind}", self.file),
        }
    }
}

/// Adds the name of a file to the error of a result.
pub trait InFile<T> {
    fn in_file(self, file: impl fmt::Display) -> Result<T, Error>;
}

impl<T, E: Into<ErrorKind>> InFile<T> for Result<T, E> {
    fn in_file(self, file: impl fmt::Display) -> Result<T, Error> {
        self.map_err(|error| Error { file: file.to_string(), kind: error.into() })
    }
}
