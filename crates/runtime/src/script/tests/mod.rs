//! Tests of the script API. Each plays a small scene on a clock that the test advances.

mod budget;
mod callbacks;
mod layers;
mod media;
mod members;
mod puppets;
mod sandbox;
mod scene_script;
mod slips;
mod storage;
mod support;
mod tweens;
