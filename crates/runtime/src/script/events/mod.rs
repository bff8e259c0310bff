//! Turns what happens on the desktop into the names and arguments of callbacks.

pub mod cursor;
pub mod media;

/// Returns the name of every function that walld calls in a script.
pub fn all_callbacks() -> impl Iterator<Item = &'static str> {
    let others =
        ["init", "update", "destroy", "resizeScreen", "animationEvent", "applyUserProperties", "applyGeneralSettings"];
    others.into_iter().chain(cursor::CALLBACKS).chain(media::CALLBACKS)
}
