//! The helper process that plays one web page for walld. `walld_av::page::protocol` has the messages between them.

use std::process::ExitCode;

fn main() -> ExitCode {
    if walld_web::serve().is_err() {
        eprintln!("walld-web is started by walld, and has no commands of its own");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}
