//! The files and fields of a sound layer.

use std::sync::Arc;

use walld_format::Blob;

use super::slots::{BuiltInField, SlotId, Slots};

/// The slots of these fields follow those that every layer has. The entries are in the order of [`SoundField`].
pub(crate) const SOUND_FIELDS: [BuiltInField; 5] = [
    BuiltInField::number("volume", 1.0),
    BuiltInField::text("playbackmode"),
    BuiltInField::number("mintime", 1.0),
    BuiltInField::number("maxtime", 5.0),
    BuiltInField::flag("startsilent", false),
];

#[derive(Clone, Copy)]
pub(crate) enum SoundField {
    Volume,
    Mode,
    MinWait,
    MaxWait,
    StartsSilent,
}

/// What a sound layer does when a file ends.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SoundMode {
    /// The next file starts at once.
    Loop,
    /// The next file starts after a random wait.
    Random,
    /// The layer stops.
    Single,
}

#[derive(Debug, Clone)]
pub struct SoundLayer {
    pub layer: usize,
    /// The slot of the first of the sound's own fields.
    pub first_slot: SlotId,
    /// Each playback chooses one of these files at random.
    pub files: Arc<[Blob]>,
}

impl SoundLayer {
    pub(crate) fn slot(&self, field: SoundField) -> SlotId {
        self.first_slot + field as usize
    }

    pub(crate) fn mode(&self, slots: &Slots) -> SoundMode {
        match slots.text(self.slot(SoundField::Mode)) {
            name if name.eq_ignore_ascii_case("single") => SoundMode::Single,
            name if name.eq_ignore_ascii_case("random") => SoundMode::Random,
            _ => SoundMode::Loop,
        }
    }
}
