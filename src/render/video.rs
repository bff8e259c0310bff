//! A video's frames go to the GPU as YUV planes, and become a picture there.

use std::time::Duration;

use glam::{Mat2, UVec2, Vec4};
use wgpu::TextureFormat;

use super::Gpu;
use super::binding::{self, Binding};
use super::pipeline::{FRAME_FORMAT, IMAGE_FORMAT, begin_pass, whole_view};
use super::textures::{create, descriptor, write};
use crate::format::Blob;
use crate::media::wire::Layout;
use crate::media::{Progress, Video, VideoInfo};
use crate::scene::Sampling;

pub struct GpuVideo {
    video: Video,
    converter: Converter,
}

struct Converter {
    /// `None` for a video that is the whole wallpaper, and goes straight into the frame.
    picture: Option<wgpu::Texture>,
    turn: Mat2,
    /// With the layout that they were made for.
    planes: Option<(Layout, Vec<wgpu::Texture>)>,
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::RenderPipeline,
    binding: Binding,
}

impl GpuVideo {
    pub fn new(gpu: &Gpu, blob: &Blob, info: VideoInfo, is_direct: bool) -> Self {
        let module = gpu.device.create_shader_module(wgpu::include_wgsl!("video.wgsl"));
        let (stages, layout) = ([(&module, "place"), (&module, "convert")], binding::layout(gpu, &[0, 1, 2]));
        let picture = descriptor(IMAGE_FORMAT, info.upright_size(), wgpu::TextureUsages::RENDER_ATTACHMENT);
        let converter = Converter {
            picture: (!is_direct).then(|| gpu.device.create_texture(&picture)),
            turn: Mat2::from_angle(-f32::from(info.quarter_turns) * std::f32::consts::FRAC_PI_2),
            planes: None,
            pipeline: match is_direct {
                true => gpu.pipeline.build_for_quads(stages[1], &[Some(&layout)], FRAME_FORMAT.into()),
                false => gpu.pipeline.build(stages, &[], &[Some(&layout)], IMAGE_FORMAT.into()),
            },
            layout,
            binding: Binding::default(),
        };
        Self { video: Video::new(blob.clone(), info), converter }
    }

    pub fn picture(&self) -> Option<&wgpu::Texture> {
        self.converter.picture.as_ref()
    }

    pub fn has_frame(&self) -> bool {
        self.converter.planes.is_some()
    }

    /// As that entry of the quads in the vertex buffer.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, entry: u32) {
        if self.has_frame() {
            self.converter.binding.draw(pass, &self.converter.pipeline, entry..entry + 1);
        }
    }

    pub fn problem(&self) -> Option<&String> {
        self.video.problem()
    }

    pub fn show(&mut self, gpu: &Gpu, frame: usize, patience: Duration) -> Progress {
        self.video.seek(frame, patience, |layout, pixels| self.converter.convert(gpu, layout, pixels))
    }
}

impl Converter {
    fn convert(&mut self, gpu: &Gpu, layout: &Layout, mut pixels: &[u8]) {
        // A stream may change its size at any frame.
        if UVec2::from(layout.size).max_element() > gpu.largest_side() {
            return;
        }
        self.planes.take_if(|(known, _)| known != layout);
        let plane = |index| {
            let format = if layout.plane_bytes(index) == 2 { TextureFormat::Rg8Unorm } else { TextureFormat::R8Unorm };
            create(gpu, format, layout.plane_size(index), 1)
        };
        let (_, planes) =
            self.planes.get_or_insert_with(|| (layout.clone(), (0..layout.strides.len()).map(plane).collect()));
        for (index, plane) in planes.iter().enumerate() {
            let bytes = pixels.split_off(..layout.plane_len(index)).unwrap_or_default();
            write(gpu, plane, 0, UVec2::ZERO, layout.plane_size(index), bytes);
        }

        let ([red, green, blue], last) = (to_rgb(layout), planes.len() - 1);
        let rows = [red, green, blue, self.turn.to_cols_array().into(), if last == 1 { Vec4::Y } else { Vec4::X }];
        let inputs = [0, 1, 2].map(|slot| (slot, &planes[slot.min(last)], Sampling::SMOOTH));
        self.binding.update(gpu, &self.layout, &rows, &inputs);
        let Some(picture) = &self.picture else { return };
        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        let (target, load) = (whole_view(picture), wgpu::LoadOp::Clear(wgpu::Color::BLACK));
        self.binding.draw(&mut begin_pass(&mut encoder, &target, load), &self.pipeline, 0..1);
        gpu.queue.submit([encoder.finish()]);
    }
}

/// For each channel, its factors for the stored luma, blue chroma and red chroma, and its offset.
fn to_rgb(&Layout { weights: [of_red, of_blue], is_full_range, .. }: &Layout) -> [Vec4; 3] {
    let (black, luma_levels, chroma_levels) = if is_full_range { (0.0, 255.0, 255.0) } else { (16.0, 219.0, 224.0) };
    let luma = (Vec4::X * 255.0 - Vec4::W * black) / luma_levels;
    let [blue_chroma, red_chroma] = [Vec4::Y, Vec4::Z].map(|axis| (axis * 255.0 - Vec4::W * 128.0) / chroma_levels);
    let (red, blue) = (luma + red_chroma * 2.0 * (1.0 - of_red), luma + blue_chroma * 2.0 * (1.0 - of_blue));
    [red, (luma - red * of_red - blue * of_blue) / (1.0 - of_red - of_blue), blue]
}
