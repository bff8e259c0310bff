//! What the two ends of the in-memory back end share.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::UVec2;
use image::RgbaImage;
use walld_base::options::StackingLayer;
use walld_base::rect::Rect;

use crate::buffer::BusyFlag;
use crate::event::Event;
use crate::output::Output;
use crate::surface::SurfaceId;
use crate::window::{CoveringWindow, Window};

#[derive(Default)]
pub struct State {
    pub outputs: Vec<Output>,
    pub surfaces: BTreeMap<SurfaceId, SurfaceState>,
    pub events: Vec<Event>,
    pub presents: Vec<Present>,
    /// This is `None` while the surfaces take no copy of their picture.
    pub copies: Option<Vec<RgbaImage>>,
    /// The activity that the test has set.
    pub actual: UserActivity,
    /// The activity that the client last heard of.
    pub reported: UserActivity,
    pub last_output_id: u32,
    pub last_surface_id: u64,
}

/// The facts that a client must subscribe to.
#[derive(Default)]
pub struct UserActivity {
    pub covering_windows: Vec<CoveringWindow>,
    pub windows: Vec<Window>,
    pub is_idle: bool,
}

/// A surface, as the compositor sees it.
#[derive(Clone)]
pub struct SurfaceState {
    /// The name of the surface's output.
    pub output: String,
    pub layer: StackingLayer,
    pub accepts_pointer: bool,
    /// What is on screen, at the size of the output.
    pub image: Option<Arc<RgbaImage>>,
    pub(super) size: UVec2,
    pub(super) is_configured: bool,
    pub(super) needs_replacing: bool,
    /// Whether the next commit asks for a frame callback.
    pub(super) requests_callback: bool,
    pub(super) awaits_callback: bool,
    /// The flag of the buffer on screen, which stays busy until another buffer replaces it.
    pub(super) on_screen: Option<BusyFlag>,
}

/// The record of one call of [`Surface::present`](crate::Surface::present).
#[derive(Clone)]
pub struct Present {
    /// The name of the surface's output.
    pub output: String,
    /// The buffer, cropped and scaled to the size of the output.
    pub image: Arc<RgbaImage>,
    /// The bounds of the damage, in the buffer's pixels.
    pub damage: Rect,
    /// Whether the client asked for a frame callback with this present.
    pub requests_callback: bool,
}

impl SurfaceState {
    /// Returns whether the commit asks for a frame callback.
    pub(super) fn commit(&mut self) -> bool {
        let requests_callback = std::mem::take(&mut self.requests_callback);
        assert!(!(requests_callback && self.awaits_callback), "two frame callbacks are pending on {}", self.output);
        self.awaits_callback |= requests_callback;
        requests_callback
    }
}
