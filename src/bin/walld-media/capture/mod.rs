mod analysis;
pub mod monitor;
