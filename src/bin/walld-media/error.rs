//! Turns the errors of libraries into messages that can be sent to walld.

use std::fmt::Display;

use walld_av::protocol::MediaResult;

pub trait StringError<T> {
    /// Replaces the error with its message.
    fn string_err(self) -> MediaResult<T>;
}

impl<T, E: Display> StringError<T> for Result<T, E> {
    fn string_err(self) -> MediaResult<T> {
        self.map_err(|error| error.to_string())
    }
}
