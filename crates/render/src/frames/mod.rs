//! Takes the frames of any `FrameSource` into an image in main memory, or into a texture.
//!
//! Only [`open_source`] knows what kinds of source there are. The two receivers go by each frame's layout.

mod cpu;
mod gpu;
mod nv12;

pub use cpu::FrameImage;
pub use gpu::FrameTexture;
use walld_av::{AnimatedImage, FrameSource, SourceFrame, Video};
use walld_format::Error;
use walld_scene::{Texture, TextureData};

/// Opens the source of a texture whose frames are decoded while it plays, and returns `None` for any other texture.
///
/// A source that has its first frame at once passes that to `deliver`.
pub fn open_source(
    texture: &Texture,
    deliver: &mut dyn FnMut(SourceFrame<'_>),
) -> Result<Option<Box<dyn FrameSource>>, Error> {
    Ok(match texture.data {
        TextureData::AnimatedImage { .. } => {
            Some(Box::new(AnimatedImage::open(&texture.blob, texture.durations.len(), deliver)?))
        }
        TextureData::Video(info) => Some(Box::new(Video::new(texture.blob.clone(), info))),
        _ => None,
    })
}
