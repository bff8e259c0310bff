//! Turns the result of a command into a message and an exit code.

use std::io;
use std::process::ExitCode;

use walld_base::text::printable_block;

/// Prints the error that ends a program. A closed stdout, as `head` leaves it, is no failure and prints nothing.
pub fn report(program: &str, result: &anyhow::Result<()>) -> ExitCode {
    match result {
        Err(error) if !is_broken_pipe(error) => {
            eprintln!("{program}: {}", printable_block(&format!("{error:#}")));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
