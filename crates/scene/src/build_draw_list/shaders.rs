//! Collects the values that a shader layer reads in the current frame.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{Vec2, Vec4};
use walld_base::anim::spectrum::{BANDS, StereoChannel};

use super::DrawListBuilder;
use crate::draw_list::ShaderInputs;
use crate::properties::{PropertyKind, PropertyValue};

impl DrawListBuilder<'_> {
    pub(super) fn shader_inputs(&self, shader: usize, is_fullscreen: bool) -> ShaderInputs {
        let usage = &self.scene.shaders[shader].usage;
        let mut hasher = DefaultHasher::new();
        for &property in &usage.properties {
            self.property_vector(property).to_array().map(f32::to_bits).hash(&mut hasher);
        }
        if usage.date {
            self.state.wall_clock_refreshes.hash(&mut hasher);
        }
        if usage.spectrum {
            for band in 0..BANDS {
                self.stereo_band(band).to_array().map(f32::to_bits).hash(&mut hasher);
            }
        }

        let mut inputs =
            ShaderInputs { shader, is_fullscreen, values_hash: hasher.finish(), ..ShaderInputs::default() };
        if usage.time {
            inputs.time = self.state.clock.time();
            inputs.frame = self.state.frame_count;
        }
        if usage.pointer {
            inputs.pointer = self.state.pointer;
        }
        inputs
    }

    pub(super) fn stereo_band(&self, band: usize) -> Vec2 {
        [StereoChannel::Left, StereoChannel::Right].map(|side| self.state.spectrum().band(side, BANDS, band)).into()
    }

    /// Returns a user property as a shader sees it. A combo's option that is not a number counts as its position.
    pub(super) fn property_vector(&self, property: usize) -> Vec4 {
        let value = &self.state.properties()[property];
        if let &PropertyValue::Color([red, green, blue]) = value {
            return Vec4::new(red, green, blue, 1.0);
        }
        let number = match (value.as_number(), &self.scene.properties.list()[property].kind) {
            (Some(number), _) => number as f32,
            (None, PropertyKind::Combo(options)) => {
                options.iter().position(|option| option.value == *value).unwrap_or(0) as f32
            }
            (None, _) => 0.0,
        };
        Vec4::X * number
    }
}
