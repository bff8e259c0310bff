//! What a shader is told about its layer, its output and the moment.

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec2, Vec4};
use walld_base::anim::spectrum::BANDS;
use walld_scene::{DrawItem, DrawList, ShaderInputs};
use walld_shader::CHANNELS;

use crate::Viewport;
use crate::pipeline::to_clip;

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
    place_axes: [f32; 4],
    local_axes: [f32; 4],
    origins: [f32; 4],
    tint: [f32; 4],
    mouse: [f32; 4],
    pub date: [f32; 4],
    pub channel_sizes: [[f32; 4]; CHANNELS],
    bands: [[f32; 4]; BANDS / 2],
    pub step: f32,
    pub frame: u32,
    blend: u32,
    padding: u32,
}

impl Uniforms {
    pub fn new(quad: &DrawItem, inputs: &ShaderInputs, list: &DrawList, view: &Viewport) -> Self {
        let [least, greatest] = view.scene_in_frame(list);
        let to_pixels = match inputs.fills {
            true => Affine2::from_scale_angle_translation(greatest - least, 0.0, least),
            false => view.to_pixels() * quad.geometry.footprint(),
        };
        let [across, down] = [to_pixels.matrix2.x_axis, to_pixels.matrix2.y_axis];
        // The same on each output of a span, so that a pattern of pixels joins up.
        let resolution = Vec2::new((across / view.density).length(), (down / view.density).length());
        let to_local = Affine2::from_cols(across / resolution.x, down / resolution.y, to_pixels.translation).inverse();
        let local = |point| to_local.transform_point2(view.to_pixels().transform_point2(point));
        let place = to_clip(view.size) * to_pixels;
        Self {
            resolution: resolution.into(),
            pointer: inputs.pointer.at.map_or(resolution / 2.0, local).into(),
            ink: view.theme.ink.into(),
            backdrop: view.theme.backdrop.into(),
            time: inputs.time as f32,
            opacity: view.theme.opacity,
            seconds: inputs.time as u32,
            second_fraction: inputs.time.fract() as f32,
            place_axes: place.matrix2.to_cols_array(),
            local_axes: to_local.matrix2.to_cols_array(),
            origins: Vec4::from((place.translation, to_local.translation)).into(),
            tint: quad.tint.into(),
            mouse: mouse(inputs, |point| local(point) * Vec2::new(1.0, -1.0) + Vec2::Y * resolution.y).into(),
            bands: std::array::from_fn(|pair| {
                let band = |index| list.spectrum.get(index).copied().unwrap_or(Vec2::ZERO);
                Vec4::from((band(2 * pair), band(2 * pair + 1))).into()
            }),
            frame: inputs.frame,
            blend: quad.state.blend as u32,
            ..Self::default()
        }
    }
}

/// `iMouse`. The click's x is positive while the button is down, and its y only in the first frame of that.
fn mouse(inputs: &ShaderInputs, upright: impl Fn(Vec2) -> Vec2) -> Vec4 {
    let (pointer, sign) = (inputs.pointer, |is_positive| if is_positive { 1.0 } else { -1.0 });
    let click = pointer.click.map_or(Vec2::ZERO, |(point, frame)| {
        let is_new = pointer.is_down && inputs.frame.saturating_sub(frame) <= 1;
        upright(point).abs() * Vec2::new(sign(pointer.is_down), sign(is_new))
    });
    Vec4::from((pointer.at.map_or(Vec2::ZERO, &upright), click))
}

/// `iDate`: the year, the month from 0, the day, and the seconds since midnight.
pub fn date() -> [f32; 4] {
    let now = jiff::ZonedDateTime::now();
    let seconds = now.time().duration_since(jiff::civil::Time::midnight()).as_secs_f32();
    [now.year().into(), (now.month() - 1).into(), now.day().into(), seconds]
}
