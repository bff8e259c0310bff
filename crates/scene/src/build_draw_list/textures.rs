//! Chooses the page of a texture, and the part of that page, that the current frame shows.

use super::DrawListBuilder;
use super::effects::PassContext;
use crate::draw_list::Fill;
use crate::scene::Drawable;
use crate::texture::{FrameRegion, TextureData};

impl DrawListBuilder<'_> {
    pub(super) fn texture_fill(&self, layer: usize, texture_index: usize, drawable: &Drawable) -> Fill {
        let texture = &self.scene.textures[texture_index];
        let FrameRegion { page, uv } = match self.external_page(texture_index) {
            Some(page) => FrameRegion::whole_page(page),
            None if drawable.uncropped && !texture.is_animated() => FrameRegion::whole_page(0),
            None => {
                // A script may have set a frame that does not exist.
                let frame = self.state.sprite_frame(layer).and_then(|frame| usize::try_from(frame).ok());
                texture.frame_region(frame.filter(|&frame| frame < texture.durations.len()).unwrap_or(0))
            }
        };
        Fill::Texture { texture: texture_index, page, uv, sampling: drawable.sampling }
    }

    /// A layer's material samples the layer's own frame, and any other pass the one that the shared clock chooses.
    pub(super) fn sampled_region(&self, texture_index: usize, context: PassContext) -> FrameRegion {
        if let Some((own_texture, region)) = context.input.own_frame
            && own_texture == texture_index
            && context.effect.is_material
        {
            return region;
        }

        if let Some(page) = self.external_page(texture_index) {
            return FrameRegion::whole_page(page);
        }
        let texture = &self.scene.textures[texture_index];
        let clock = self.state.texture_clocks.shared_clock(self.scene, texture_index);
        texture.frame_region(clock.index(texture.durations.len()))
    }

    /// Returns the frame number of a video, or the serial of album art. `None` if the texture shows a page of its own.
    fn external_page(&self, texture_index: usize) -> Option<usize> {
        let texture = &self.scene.textures[texture_index];
        match (texture.album_art_age, &texture.data) {
            (Some(age), _) => self.state.media.album_art()[age].as_ref().map(|album_art| album_art.serial),
            (None, TextureData::Video(video)) => {
                Some(self.state.video_clock(texture_index).frame(video.fps, video.frames))
            }
            _ => None,
        }
    }
}
