//! Tests of the policy, joined to a render loop on the in-memory back end.

mod choices;
mod files;
mod harness;
mod model;
mod pauses;
mod playlists;
mod random_operations;
mod side_effects;
mod slow_disk;
