//! The uniforms that tell a shader about its layer, its output and the time.

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec2, Vec4};
use walld_base::anim::spectrum::BANDS;
use walld_scene::{DrawItem, DrawList, ShaderInputs};
use walld_shader::CHANNELS;

use crate::viewport::{Viewport, pixels_to_clip};

/// `prelude.wgsl` has the same layout.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Uniforms {
    pub resolution: [f32; 2],
    pointer: [f32; 2],
    ink: [f32; 4],
    backdrop: [f32; 4],
    time: f32,
    opacity: f32,
    seconds: u32,
    second_fraction: f32,
    /// The columns of the transform from the unit square to clip space.
    clip_axes: [f32; 4],
    /// The columns of the transform from the output's pixels to the layer's own.
    local_axes: [f32; 4],
    /// The translations of those two transforms.
    origins: [f32; 4],
    tint: [f32; 4],
    mouse: [f32; 4],
    pub date: [f32; 4],
    pub channel_sizes: [[f32; 4]; CHANNELS],
    /// Each element holds the left and the right level of two bands.
    bands: [[f32; 4]; BANDS / 2],
    pub time_delta: f32,
    pub frame: u32,
    blend: u32,
    padding: u32,
}

impl Uniforms {
    /// Leaves `date`, `channel_sizes` and `time_delta` for the layer to fill in.
    pub fn new(item: &DrawItem, inputs: &ShaderInputs, list: &DrawList, viewport: &Viewport) -> Self {
        let to_pixels = if inputs.is_fullscreen {
            let [mut min, mut max] = viewport.visible_corners(list);
            if item.geometry.footprint().matrix2.x_axis.x < 0.0 {
                std::mem::swap(&mut min.x, &mut max.x);
            }
            Affine2::from_scale_angle_translation(max - min, 0.0, min)
        } else {
            viewport.to_pixels() * item.geometry.footprint()
        };
        let across = to_pixels.matrix2.x_axis;
        let down = to_pixels.matrix2.y_axis;
        // The resolution is the same on each output of a span, so that a pattern of pixels joins up.
        let resolution = Vec2::new((across / viewport.density).length(), (down / viewport.density).length());
        let to_local = Affine2::from_cols(across / resolution.x, down / resolution.y, to_pixels.translation).inverse();
        let to_clip = pixels_to_clip(viewport.size) * to_pixels;
        let local = |point| to_local.transform_point2(viewport.to_pixels().transform_point2(point));
        let local_y_up = |point| local(point) * Vec2::new(1.0, -1.0) + Vec2::Y * resolution.y;
        let band = |index| list.spectrum.get(index).copied().unwrap_or(Vec2::ZERO);
        Self {
            resolution: resolution.into(),
            pointer: inputs.pointer.position.map_or(resolution / 2.0, local).into(),
            ink: viewport.theme.ink.into(),
            backdrop: viewport.theme.backdrop.into(),
            time: inputs.time as f32,
            opacity: viewport.theme.opacity,
            seconds: inputs.time as u32,
            second_fraction: inputs.time.fract() as f32,
            clip_axes: to_clip.matrix2.to_cols_array(),
            local_axes: to_local.matrix2.to_cols_array(),
            origins: Vec4::from((to_clip.translation, to_local.translation)).into(),
            tint: item.tint.into(),
            mouse: mouse(inputs, local_y_up).into(),
            bands: std::array::from_fn(|pair| Vec4::from((band(2 * pair), band(2 * pair + 1))).into()),
            frame: inputs.frame,
            blend: item.state.blend as u32,
            ..Self::default()
        }
    }
}

/// Returns `iMouse`. The click's x is positive while the button is down, and its y only in the first frame of that.
fn mouse(inputs: &ShaderInputs, to_layer: impl Fn(Vec2) -> Vec2) -> Vec4 {
    let pointer = inputs.pointer;
    let sign = |is_positive| if is_positive { 1.0 } else { -1.0 };
    let click = pointer.click.map_or(Vec2::ZERO, |(point, frame)| {
        let is_new = pointer.is_down && inputs.frame.saturating_sub(frame) <= 1;
        to_layer(point).abs() * Vec2::new(sign(pointer.is_down), sign(is_new))
    });
    Vec4::from((pointer.position.map_or(Vec2::ZERO, &to_layer), click))
}

/// Returns `iDate`: the year, the month from 0, the day, and the seconds since midnight.
pub fn date() -> [f32; 4] {
    let now = jiff::ZonedDateTime::now();
    let seconds = now.time().duration_since(jiff::civil::Time::midnight()).as_secs_f32();
    [now.year().into(), (now.month() - 1).into(), now.day().into(), seconds]
}
