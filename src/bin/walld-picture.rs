//! The helper process that decodes the heavy and the rare picture formats for walld.

use std::process::ExitCode;

fn main() -> ExitCode {
    rustix::thread::set_no_new_privs(true).ok();
    let request = std::env::args_os().nth(1).unwrap_or_default();
    if walld_picture::serve(&request.to_string_lossy()).is_err() {
        eprintln!("walld-picture is started by walld, and has no commands of its own");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}
