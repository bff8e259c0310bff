//! The log, on stderr. `error` is walld's own fault, and `warn` is bad content or hardware.

use std::sync::LazyLock;

use tracing::Level;
use tracing_subscriber::fmt::format::debug_fn;
use walld_base::text;

/// `WALLD_LOG` names another least level than `info`.
pub fn init() {
    let level = std::env::var("WALLD_LOG").ok().and_then(|name| name.parse().ok()).unwrap_or(Level::INFO);
    // Messages quote packages, so every one is made printable here.
    let fields = debug_fn(|writer, _, value| write!(writer, "{}", text::printable_block(&format!("{value:?}"))));
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(level).fmt_fields(fields);
    log.with_target(false).without_time().log_internal_errors(false).init();
}

/// Logs why a thread woke, if `WALLD_IDLE_TRACE` is set.
pub fn woke(thread: &str, cause: impl FnOnce() -> String) {
    static TRACES: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("WALLD_IDLE_TRACE").is_some_and(|value| !value.is_empty() && value != "0"));
    if *TRACES {
        eprintln!("wake-up: {thread}: {}", text::printable(&cause()));
    }
}

/// Prints the error that ends a command.
pub fn report(program: &str, error: &anyhow::Error) {
    eprintln!("{program}: {}", text::printable_block(&format!("{error:#}")));
}

/// True when the error is only that the reader of stdout has gone, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
}
