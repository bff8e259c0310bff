//! Reads the current values of a scene's slots in a form that is safe to draw with.

use glam::Vec4;

use super::Scene;
use super::settings::SceneSetting;
use super::slots::{SlotId, Slots};

/// A scene together with the current values of its slots.
#[derive(Clone, Copy)]
pub(crate) struct SceneValues<'a> {
    pub scene: &'a Scene,
    pub slots: &'a Slots,
}

impl<'a> SceneValues<'a> {
    #[inline]
    pub fn new(scene: &'a Scene, slots: &'a Slots) -> Self {
        Self { scene, slots }
    }

    /// Returns the slot's value, or its authored value if the current one is not finite.
    #[inline]
    pub fn vector(self, slot: SlotId) -> Vec4 {
        let value = Vec4::from(self.slots.numbers(slot));
        if value.is_finite() { value } else { self.scene.authored.numbers(slot).into() }
    }

    /// Returns the first component of [`vector`](Self::vector).
    #[inline]
    pub fn number(self, slot: SlotId) -> f32 {
        self.vector(slot).x
    }

    #[inline]
    pub fn setting(self, setting: SceneSetting) -> f32 {
        self.number(setting.slot())
    }

    #[inline]
    pub fn is_enabled(self, setting: SceneSetting) -> bool {
        self.slots.flag(setting.slot())
    }

    #[inline]
    pub fn has_parallax(self) -> bool {
        self.is_enabled(SceneSetting::Parallax) && !self.scene.is_3d
    }

    /// Returns the index of the bloom chain, if bloom is enabled.
    pub fn active_bloom_chain(self) -> Option<usize> {
        if self.is_enabled(SceneSetting::Bloom) { self.scene.bloom_chain } else { None }
    }
}
