//! The text of one shader file.

use walld_format::{Blob, Error, ErrorKind};

use crate::diagnostic::Diagnostic;

#[derive(Debug, Clone, Hash)]
pub struct SourceFile {
    /// The name that messages use for the file.
    pub name: String,
    /// The text, with `\n` for every kind of line ending.
    pub(crate) text: String,
}

impl SourceFile {
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.replace("\r\n", "\n").replace('\r', "\n") }
    }

    pub fn read(blob: Blob) -> Result<Self, Error> {
        Ok(Self::new(blob.name(), &blob.text()?))
    }

    /// Turns a diagnostic about this file into an error that names the file.
    pub(crate) fn to_error(&self, Diagnostic { location, message }: Diagnostic) -> Error {
        Error::new(&self.name, ErrorKind::Syntax { line: location.line, column: location.column, message })
    }
}
