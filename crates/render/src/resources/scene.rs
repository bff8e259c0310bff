//! Decides whether a scene's pixels live on the CPU or the GPU, and makes them again after they were released.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use glam::Vec2;
use walld_av::FrameStatus;
use walld_av::page::Page;
use walld_format::video::{Orientation, VideoInfo};
use walld_scene::{DrawItem, DrawList, Scene, SceneKind};

use super::gpu::GpuResources;
use super::mips::SkippedMips;
use super::software::SoftwareImage;
use crate::gpu::format::TargetFormat;
use crate::gpu::{DeviceProvider, GpuFault};
use crate::post::PostProcess;
use crate::viewport::Viewport;

/// Below this scale a compositor's filter would make a video flicker, so the GPU draws it with more samples.
const MIN_SOFTWARE_VIDEO_SCALE: f32 = 0.7;
/// A picture that took longer than this to decode would hold up a change of wallpaper if it had to be drawn again.
const MAX_REDRAW_TIME: Duration = Duration::from_millis(500);

pub struct SceneResources {
    /// The latest version of the scene.
    scene: Arc<Scene>,
    /// Its address tells this scene from others, whatever their versions.
    identity: Arc<()>,
    frame_format: TargetFormat,
    /// The number of textures that the scene was loaded with. A broken one among these fails the load, while one that a
    /// script adds later costs only its layer.
    required_textures: usize,
    skipped_mips: SkippedMips,
    software: Option<SoftwareImage>,
    /// Whether the scene is a video that the CPU converts. Once any frame has needed the GPU, all later ones use it.
    is_software_video: bool,
    /// This outlasts the release of `software`.
    has_transparency: bool,
    uploaded: Option<GpuResources>,
    /// Draws the frames of a web page, the latest of which is in `software`.
    pub page: Option<Page>,
}

impl SceneResources {
    /// Decodes everything and builds the pipelines, so that a broken file is found before the scene is shown.
    ///
    /// `first` is the scene's first draw list, and `screen` the size in pixels that it will likely be shown at.
    /// A [`GpuFault`] does not fail the load, since the first frame tries again.
    pub fn load(scene: Arc<Scene>, first: &DrawList, gpus: &DeviceProvider, screen: Vec2) -> Result<Self> {
        let frame_format = TargetFormat::for_scene(&scene);
        Self::load_with_format(scene, first, gpus, screen, frame_format)
    }

    pub(crate) fn load_with_format(
        scene: Arc<Scene>,
        first: &DrawList,
        gpus: &DeviceProvider,
        screen: Vec2,
        frame_format: TargetFormat,
    ) -> Result<Self> {
        let viewport = Viewport::new(scene.size, screen.as_uvec2(), scene.player.framing);
        let mut resources = Self {
            identity: Arc::default(),
            frame_format,
            required_textures: scene.textures.len(),
            skipped_mips: SkippedMips::new(&scene, first, &viewport),
            is_software_video: is_plain_video(&scene) && viewport.scale.min_element() >= MIN_SOFTWARE_VIDEO_SCALE,
            scene,
            software: None,
            has_transparency: false,
            uploaded: None,
            page: None,
        };
        if resources.is_software() {
            resources.on_cpu(&viewport)?;
        } else if let Err(error) = resources.on_gpu(gpus)
            && !error.is::<GpuFault>()
        {
            return Err(error);
        }
        Ok(resources)
    }

    /// Returns whether the scene is drawn on the CPU.
    pub fn is_software(&self) -> bool {
        matches!(self.scene.kind, SceneKind::Image | SceneKind::Page) || self.is_software_video
    }

    /// Returns whether the scene is a sequence of frames in main memory, each of which may change only a part.
    pub fn is_software_animation(&self) -> bool {
        self.is_animated_image() || self.is_software_video || self.page.is_some()
    }

    /// Takes the page's next frame, if one comes within `timeout`. Returns whether any pixel has changed.
    pub fn advance_page(&mut self, timeout: Duration) -> bool {
        let frame = self.page.as_mut().and_then(|page| page.next_frame(timeout));
        frame.zip(self.software.as_mut()).is_some_and(|(frame, image)| image.receive_page(frame))
    }

    /// Returns whether the scene is a page that has yet to draw its first frame.
    pub fn awaits_page(&self) -> bool {
        self.page.is_some() && self.software.as_ref().is_none_or(|image| image.current().revision() == 0)
    }

    /// Returns whether the scene is a still picture that has been decoded, and could soon be decoded again.
    pub fn is_quick_to_redraw(&self) -> bool {
        let is_quick = |image: &SoftwareImage| image.decoding_time <= MAX_REDRAW_TIME;
        !self.is_software_animation() && self.software.as_ref().is_some_and(is_quick)
    }

    /// Makes a video go through the GPU from now on.
    pub(crate) fn move_video_to_gpu(&mut self) {
        if std::mem::take(&mut self.is_software_video) {
            self.software = None;
        }
    }

    /// Returns whether the scene is nothing but an animated image.
    pub fn is_animated_image(&self) -> bool {
        self.scene.kind == SceneKind::Image && self.scene.textures.iter().any(|texture| texture.is_animated())
    }

    /// Returns whether a change of the theme can change any pixel.
    pub fn uses_theme(&self) -> bool {
        self.scene.uses_theme() || self.has_transparency
    }

    pub fn holds_gpu(&self) -> bool {
        self.uploaded.is_some()
    }

    /// Lists the effect shaders that this GPU refused, and the textures, videos and pages that have failed.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        let of_video = self.software.iter().filter_map(SoftwareImage::problem).map(String::from);
        let of_page = self.page.iter().flat_map(Page::problems);
        self.uploaded.iter().flat_map(GpuResources::problems).chain(of_video).chain(of_page)
    }

    /// Frees all pixels and pipelines, and lets go of the device. A page's frame stays, since it cannot be made again.
    pub fn release(&mut self) {
        self.software.take_if(|_| self.page.is_none());
        self.uploaded = None;
    }

    /// Lets go of the device if it has failed.
    pub fn release_failed_device(&mut self) {
        self.uploaded.take_if(|uploaded| !uploaded.gpu.is_usable());
    }

    /// Returns the resources on a usable device, after uploading whatever is missing there.
    pub fn on_gpu(&mut self, gpus: &DeviceProvider) -> Result<&mut GpuResources> {
        let mut uploaded = match self.uploaded.take().filter(|uploaded| uploaded.gpu.is_usable()) {
            Some(uploaded) => uploaded,
            None => GpuResources::new(gpus.get()?, self.identity.clone(), self.frame_format),
        };
        let result = self.upload_missing(&mut uploaded);
        // A device that has failed makes good files look broken, so its own fault comes first.
        uploaded.gpu.check()?;
        result?;
        Ok(self.uploaded.insert(uploaded))
    }

    fn upload_missing(&self, uploaded: &mut GpuResources) -> Result<()> {
        if !Arc::ptr_eq(&uploaded.scene, &self.scene) {
            uploaded.sync(&self.scene, self.required_textures, &self.skipped_mips)?;
        }
        uploaded.upload_missing_mips(&self.skipped_mips)
    }

    /// Returns the image of a scene that is drawn on the CPU, after decoding it if it is missing or too small.
    pub fn on_cpu(&mut self, viewport: &Viewport) -> Result<&mut SoftwareImage> {
        let scale = viewport.scale.max_element();
        let image = match self.software.take().filter(|image| image.is_sharp_at(scale)) {
            Some(image) => image,
            None => SoftwareImage::decode(&self.scene, scale)?,
        };
        self.has_transparency |= image.current().has_transparency();
        Ok(self.software.insert(image))
    }

    /// Uploads what scripts have added, and advances each frame source and album art towards what `list` shows.
    ///
    /// Each source is waited for at most `timeout`. The status is that of the source that is furthest behind.
    pub fn prepare(
        &mut self,
        gpus: &DeviceProvider,
        list: &DrawList,
        viewport: &Viewport,
        timeout: Duration,
    ) -> Result<FrameStatus> {
        if let Some(scene) = &list.scene_version.0
            && scene.revision > self.scene.revision
        {
            self.scene = scene.clone();
            self.skipped_mips.exempt_shader_inputs(&self.scene);
        }
        let process = PostProcess::of(viewport);
        if viewport.scale.min_element() < MIN_SOFTWARE_VIDEO_SCALE || process.is_some() {
            self.move_video_to_gpu();
        }
        if self.is_software() {
            let Some((_, frame)) = list.items.iter().flat_map(DrawItem::pages).next() else {
                return Ok(FrameStatus::Current);
            };
            let image = self.on_cpu(viewport)?;
            let status = image.advance(frame, timeout);
            if !image.needs_gpu {
                return Ok(status);
            }
            self.move_video_to_gpu();
        }
        self.skipped_mips.update(&self.scene, list, process.as_ref().map_or(viewport, |process| &process.source));
        Ok(self.on_gpu(gpus)?.advance_textures(list, timeout))
    }
}

/// Returns whether a scene is a video whose frames can be shown as they are stored, once they are RGB.
///
/// A hardware decoder has loaded a driver already, and may give frames that are too large to convert cheaply.
fn is_plain_video(scene: &Scene) -> bool {
    let is_plain = |video: &VideoInfo| {
        video.is_plain
            && !video.is_decoded_by_hardware
            && video.pixel_aspect == 1.0
            && video.orientation == Orientation::default()
    };
    let video = scene.textures.first().and_then(|texture| texture.video());
    scene.kind == SceneKind::Video && !scene.player.is_mirrored && video.is_some_and(|video| is_plain(&video))
}
