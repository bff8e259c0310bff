//! The files, timers and threads behind the policy's queries and actions.

pub mod crash_guard;
pub mod frame;
pub mod loader;
pub mod on_change;
pub mod render_requests;
mod state_file;
mod system;
mod wall_timer;
mod worker;

pub use state_file::StateFile;
pub use system::LiveSystem;
pub use wall_timer::WallTimer;
pub use worker::Workers;
