//! Tests of the policy, joined to a render loop on the in-memory back end.

mod choices;
mod collection;
mod config_mistakes;
mod files;
mod harness;
mod instances;
mod kept_choices;
mod model;
mod pauses;
mod playlists;
mod random_operations;
mod side_effects;
mod slow_disk;
mod standstill;
