//! Loads and draws the scenes of the tests.

use std::path::Path;
use std::sync::LazyLock;

use glam::UVec2;
use image::{Rgba, RgbaImage};
use walld_base::options::Fit;
use walld_fixtures::folder;
use walld_format::wallpaper::Wallpaper;
use walld_runtime::player::SceneInstance;
use walld_runtime::script::ScriptEnvironment;
use walld_scene::ImportOptions;

use crate::{DeviceProvider, OutputRenderer, Reuse, SceneResources, Viewport};

pub const SIZE: UVec2 = UVec2::new(160, 90);
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];

pub static GPUS: LazyLock<DeviceProvider> = LazyLock::new(DeviceProvider::default);

pub struct TestScene {
    pub instance: SceneInstance,
    pub resources: SceneResources,
}

impl TestScene {
    /// Loads a folder of `files`. `entry` is one of them, or "" for the folder itself.
    pub fn load(files: &[(&str, &[u8])], entry: &str) -> Self {
        let folder = folder(files);
        Self::open(&folder.path().join(entry), &ImportOptions::default(), ScriptEnvironment::default(), &GPUS)
    }

    pub fn open(path: &Path, options: &ImportOptions, environment: ScriptEnvironment, gpus: &DeviceProvider) -> Self {
        let screen = environment.screen_size;
        let instance = SceneInstance::load(Wallpaper::open(path).unwrap(), options, None, environment).unwrap();
        let resources = SceneResources::load(instance.scene().clone(), instance.draw_list(), gpus, screen).unwrap();
        Self { instance, resources }
    }

    pub fn viewport(&self, size: UVec2, fit: Fit) -> Viewport {
        Viewport::new(self.instance.draw_list().size, size, fit)
    }

    /// Draws the scene as it is, from scratch.
    pub fn draw(&mut self, size: UVec2, fit: Fit) -> RgbaImage {
        self.instance.update_draw_list_exactly();
        self.resources.draw_still(&GPUS, self.instance.draw_list(), &self.viewport(size, fit)).unwrap()
    }

    /// Draws the current draw list over the renderer's last frame. Returns whether any pixel changed.
    pub fn draw_with(&mut self, renderer: &mut OutputRenderer, viewport: &Viewport) -> bool {
        renderer.draw(self.resources.on_gpu(&GPUS).unwrap(), self.instance.draw_list(), viewport, None).unwrap()
    }
}

pub fn new_renderer(size: UVec2, reuse: Reuse) -> OutputRenderer {
    OutputRenderer::new(GPUS.get().unwrap(), size, reuse).unwrap()
}

pub fn damaged_pixels(renderer: &OutputRenderer) -> u64 {
    renderer.damage().iter().map(|rect| rect.area()).sum()
}

/// Returns the largest difference in any channel of any pixel.
pub fn max_difference(a: &OutputRenderer, b: &OutputRenderer) -> u8 {
    a.read().unwrap().iter().zip(b.read().unwrap().iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

#[track_caller]
pub fn assert_near(pixel: Rgba<u8>, expected: [u8; 4]) {
    assert!(
        pixel.0.iter().zip(expected).all(|(level, wanted)| level.abs_diff(wanted) <= 1),
        "{:?} is not {expected:?}",
        pixel.0
    );
}
