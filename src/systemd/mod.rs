//! The user's service manager: what walld tells it as a service, and what `wallctl` and `on_change` ask of it.

mod manager;
pub mod notify;
mod transient;

pub use manager::{Manager, UNIT};
