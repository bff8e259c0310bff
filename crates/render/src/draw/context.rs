//! What every renderer is given while a frame is recorded.

use walld_scene::{DrawList, ItemId};

use crate::gpu::{BoundTexture, RenderTarget};
use crate::plan::DamageTracker;
use crate::resources::GpuResources;

use crate::viewport::Viewport;

/// Whether a renderer takes shortcuts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    On,
    /// Every pass of every frame is drawn, at its authored size. This is the reference for `On`, in cost and in pixels.
    Off,
}

#[derive(Clone, Copy)]
pub struct FrameContext<'a> {
    pub resources: &'a GpuResources,
    pub list: &'a DrawList,
    pub viewport: &'a Viewport,
    pub tracker: &'a DamageTracker,

    pub reuse: Reuse,
    pub reflections: ReflectionTextures<'a>,
    /// Whether the targets still hold the previous frame, so that only the damage needs drawing.
    pub is_incremental: bool,
    /// `None` in the first segment.
    pub below: Option<SceneBelow<'a>>,
}

/// Each is `None` while that reflection is itself being drawn, and if no item reads it.
#[derive(Clone, Copy, Default)]
pub struct ReflectionTextures<'a> {
    pub planar: Option<&'a wgpu::Texture>,
    pub mipmapped: Option<&'a wgpu::Texture>,
}

/// Everything that lies under the segment that is being drawn.
#[derive(Clone, Copy)]
pub struct SceneBelow<'a> {
    pub target: &'a RenderTarget,
    /// Whether the image differs from the previous frame's.
    pub has_changed: bool,
}

impl<'a> FrameContext<'a> {
    /// Returns the image that an item samples when it reads the scene.
    pub fn scene_texture(&self) -> Option<&'a BoundTexture> {
        self.below.map(|below| below.target.color())
    }

    pub fn contains_item(&self, id: ItemId) -> bool {
        self.list.items.binary_search_by_key(&id, |item| item.id).is_ok()
    }
}
