//! The files, timers and threads behind the policy's queries and actions.

pub mod crash_guard;
pub mod loader;
pub mod on_change;
pub mod render_requests;
mod system;
mod wall_timer;
mod watch_list;
mod watcher;

pub use system::LiveSystem;
pub use wall_timer::WallTimer;
pub use watcher::Watcher;
