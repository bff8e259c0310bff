//! Sets up the log and the idle trace, both on stderr.
//!
//! The level `error` is for walld's own faults, and `warn` for bad content or hardware.

use std::sync::LazyLock;

use tracing::Level;
use tracing_subscriber::fmt::format::debug_fn;
use walld_base::text;

/// Starts the log at the level `info`, or at the level that `WALLD_LOG` names.
pub fn init() {
    let level = std::env::var("WALLD_LOG").ok().and_then(|name| name.parse().ok()).unwrap_or(Level::INFO);
    // Messages quote packages, so every one is made printable here.
    let fields = debug_fn(|writer, _, value| write!(writer, "{}", text::printable_block(&format!("{value:?}"))));
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(level).fmt_fields(fields);
    log.with_target(false).without_time().log_internal_errors(false).init();
}

/// Logs why a thread woke, if `WALLD_IDLE_TRACE` is set.
pub fn trace_wakeup(thread: &str, cause: impl FnOnce() -> String) {
    static IS_ENABLED: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("WALLD_IDLE_TRACE").is_some_and(|value| !value.is_empty() && value != "0"));
    if *IS_ENABLED {
        eprintln!("wake-up: {thread}: {}", text::printable(&cause()));
    }
}
