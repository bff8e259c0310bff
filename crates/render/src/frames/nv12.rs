//! A video's frames go to the GPU as YUV planes, and become a picture there.

use std::time::Duration;

use glam::{Mat2, UVec2, Vec4};
use walld_av::wire::Layout;
use walld_av::{Progress, Video};
use walld_format::Blob;
use walld_format::video::VideoInfo;
use walld_scene::Sampling;
use wgpu::TextureFormat;

use super::Gpu;
use super::pipeline::{FRAME_FORMAT, IMAGE_FORMAT, begin_pass, whole_view};
use super::textures::{create, descriptor, write};

pub struct GpuVideo {
    video: Video,
    converter: Converter,
}

struct Converter {
    /// `None` for a video that is the whole wallpaper, and goes straight into the frame.
    picture: Option<wgpu::Texture>,
    turn: Mat2,
    planes: Option<Planes>,
}

/// What is made for one layout of the frames.
struct Planes {
    layout: Layout,
    textures: [(wgpu::BindGroup, wgpu::Texture); 2],
    sampler: wgpu::BindGroup,
    pipeline: wgpu::RenderPipeline,
}

impl GpuVideo {
    pub fn new(gpu: &Gpu, blob: &Blob, info: VideoInfo, is_direct: bool) -> Self {
        let picture = descriptor(IMAGE_FORMAT, info.upright_size(), wgpu::TextureUsages::RENDER_ATTACHMENT);
        let converter = Converter {
            picture: (!is_direct).then(|| gpu.device.create_texture(&picture)),
            turn: Mat2::from_angle(-f32::from(info.quarter_turns) * std::f32::consts::FRAC_PI_2),
            planes: None,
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
        self.converter.planes.iter().for_each(|planes| planes.draw(pass, entry));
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
        self.planes.take_if(|planes| planes.layout != *layout);
        let planes = self.planes.get_or_insert_with(|| Planes::new(gpu, layout, self.turn, self.picture.is_none()));
        for (index, (_, plane)) in planes.textures.iter().enumerate() {
            let bytes = pixels.split_off(..layout.plane_len(index)).unwrap_or_default();
            write(gpu, plane, 0, UVec2::ZERO, layout.plane_size(index), bytes);
        }
        let Some(picture) = &self.picture else { return };
        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        let (target, load) = (whole_view(picture), wgpu::LoadOp::Clear(wgpu::Color::BLACK));
        planes.draw(&mut begin_pass(&mut encoder, &target, load), 0);
        gpu.queue.submit([encoder.finish()]);
    }
}

impl Planes {
    fn new(gpu: &Gpu, layout: &Layout, turn: Mat2, is_direct: bool) -> Self {
        let list = |numbers: &[f32]| numbers.iter().map(|number| format!("{number:e}, ")).collect::<String>();
        let source = format!(
            "{}const TO_RGB = mat3x4f({});\nconst TURN = mat2x2f({});",
            include_str!("nv12.wgsl"),
            list(bytemuck::cast_slice(&to_rgb(layout))),
            list(&turn.to_cols_array().map(f32::round)),
        );
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let (stages, [texture, sampler]) = ([(&module, "place"), (&module, "convert")], gpu.pipeline.layouts());
        let groups = [texture, texture, sampler];
        let plane = |(index, format)| {
            let plane = create(gpu, format, layout.plane_size(index), 1);
            (gpu.pipeline.bind_texture(&plane), plane)
        };
        Self {
            layout: layout.clone(),
            textures: [(0, TextureFormat::R8Unorm), (1, TextureFormat::Rg8Unorm)].map(plane),
            sampler: gpu.pipeline.sampler(Sampling::SMOOTH).clone(),
            pipeline: match is_direct {
                true => gpu.pipeline.build_for_quads(stages[1], &groups, FRAME_FORMAT.into()),
                false => gpu.pipeline.build(stages, &[], &groups, IMAGE_FORMAT.into()),
            },
        }
    }

    fn draw(&self, pass: &mut wgpu::RenderPass, entry: u32) {
        pass.set_pipeline(&self.pipeline);
        for (index, group) in (0..).zip([&self.textures[0].0, &self.textures[1].0, &self.sampler]) {
            pass.set_bind_group(index, group, &[]);
        }
        pass.draw(0..4, entry..entry + 1);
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
