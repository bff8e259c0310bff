//! Errors at a line and column of a shader, before they are given a file name.

/// A position in shader text. Lines and columns count from 1.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SourceLocation {
    /// The index of the file among those that are compiled together.
    pub file: usize,
    pub line: usize,
    pub column: usize,
}

#[derive(Debug)]
pub struct Diagnostic {
    pub location: SourceLocation,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Diagnostic>;

impl SourceLocation {
    pub fn fail<T>(self, message: impl Into<String>) -> Result<T> {
        Err(Diagnostic { location: self, message: message.into() })
    }

    /// Fails with a message about `what` if `amount` is over `limit`.
    pub fn check_limit(self, what: &str, amount: usize, limit: usize) -> Result<()> {
        if amount > limit { self.fail(format!("{what} is over the limit of {limit}")) } else { Ok(()) }
    }
}
