//! Post-processes a picture on the GPU, into a frame that it keeps.

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Mat3, UVec2, Vec2, Vec3, Vec4};
use walld_base::options::BarFill;
use walld_base::rect::Rect;
use walld_scene::Sampling;

use super::blur::BlurPlan;
use super::colors::ColorTransform;
use super::plan::PostProcess;
use super::transition::{Edge, OutgoingFrame};
use crate::gpu::format::TargetFormat;
use crate::gpu::{
    Gpu, PassBindings, PipelineKey, QUAD_VERTICES, RenderTarget, ShaderHandle, ShaderStage, SlotInput, set_scissor,
};

pub struct PostProcessor {
    frame: Pass,
    /// What the frame was last drawn with. `None` if it shows a transition, or nothing yet.
    drawn: Option<PostProcess>,
    picture_blur: Vec<Pass>,
    fill_blur: Vec<Pass>,
}

/// The shaders of one device. Every output shares them, so that a transition does not begin with compiling.
pub struct PostShaders {
    layout: wgpu::BindGroupLayout,
    blur: ShaderHandle,
    finish: ShaderHandle,
}

struct Pass {
    target: RenderTarget,
    bindings: PassBindings,
}

/// `post.wgsl` has the same layout.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Uniforms {
    /// The factors and the offsets from a pixel of the frame to texture coordinates.
    to_source: Vec4,
    to_fill: Vec4,
    bar_color: Vec4,
    /// The backdrop, and how much of the frame shows over it.
    fade: Vec4,
    saturation: [Vec4; 3],
    hue: [Vec4; 3],
    brightness: f32,
    contrast: f32,
    repeats: f32,
    blurs_bars: f32,
    edge: Edge,
    /// The distance between two samples of a blur, and its standard deviation in samples.
    blur_step: Vec2,
    blur_deviation: f32,
    padding: f32,
}

impl PostProcessor {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        Self { frame: Pass::new(gpu, size), drawn: None, picture_blur: Vec::new(), fill_blur: Vec::new() }
    }

    pub fn target(&self) -> &RenderTarget {
        &self.frame.target
    }

    /// Makes the next draw touch the whole frame.
    pub fn invalidate(&mut self) {
        self.drawn = None;
    }

    /// Returns the areas that the next [`Self::draw`] must touch, given the `changes` of the source.
    pub fn plan(&mut self, process: &PostProcess, changes: &[Rect], has_transition: bool) -> Vec<Rect> {
        let is_incremental = self.drawn == Some(*process) && !has_transition;
        self.drawn = (!has_transition).then_some(*process);
        let reached: Option<Vec<_>> = changes.iter().map(|&area| process.reach_of(area)).collect();
        reached.filter(|_| is_incremental).unwrap_or(vec![Rect::from_size(process.size)])
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        process: &PostProcess,
        source: &RenderTarget,
        outgoing: Option<&mut OutgoingFrame>,
        areas: &[Rect],
    ) {
        let shaders = gpu.post_shaders();
        let blurred = shaders.blur(gpu, encoder, &mut self.picture_blur, source, process.look.blur);
        let fill = shaders.blur(gpu, encoder, &mut self.fill_blur, source, process.fill_blur().unwrap_or(0.0));
        let edge = outgoing.as_ref().map_or(Edge::finished(), |outgoing| outgoing.edge(process.size));
        let source = &source.color().texture;
        let inputs = [
            blurred
                .map_or((source, Sampling { nearest: true, clamp: true }), |texture| (texture, Sampling::LINEAR_CLAMP)),
            (fill.unwrap_or(source), Sampling::LINEAR_CLAMP),
            (outgoing.map_or(source, |outgoing| outgoing.texture(gpu)), Sampling::LINEAR_CLAMP),
        ];
        self.frame.bind(gpu, shaders, &Uniforms { edge, ..Uniforms::of(process) }, inputs);
        self.frame.draw(gpu, encoder, &shaders.finish, areas);
    }
}

impl PostShaders {
    pub fn new(gpu: &Gpu) -> Self {
        let layout = PassBindings::layout(gpu, &[0, 1, 2]);
        let module = gpu.pipelines.create_module(wgpu::ShaderSource::Wgsl(include_str!("post.wgsl").into()));
        let [blur, finish] = ["blur", "finish"].map(|entry_point| {
            let [vertex, fragment] = ["vertex", entry_point].map(|name| ShaderStage::new(&module, name));
            gpu.pipelines.add_shader(vertex, fragment, &[Some(&layout)])
        });
        Self { layout, blur, finish }
    }

    /// Returns the blurred image, or `None` if the blur is too narrow to see. `passes` is kept for the next frame.
    fn blur<'a>(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        passes: &'a mut Vec<Pass>,
        source: &RenderTarget,
        deviation: f32,
    ) -> Option<&'a wgpu::Texture> {
        let mut steps = Vec::new();
        if let Some(BlurPlan { halvings, deviation }) = BlurPlan::new(source.size(), deviation) {
            let smallest = halvings.last().copied().unwrap_or(source.size());
            steps.extend(halvings.into_iter().map(|size| (size, Uniforms::default())));
            for axis in Vec2::AXES {
                let blur_step = axis / smallest.as_vec2();
                steps.push((smallest, Uniforms { blur_step, blur_deviation: deviation, ..Uniforms::default() }));
            }
        }
        if !passes.iter().map(|pass| pass.target.size()).eq(steps.iter().map(|(size, _)| *size)) {
            *passes = steps.iter().map(|&(size, _)| Pass::new(gpu, size)).collect();
        }
        let mut input = &source.color().texture;
        for (pass, (size, uniforms)) in passes.iter_mut().zip(steps) {
            pass.bind(gpu, self, &uniforms, [(input, Sampling::LINEAR_CLAMP); 3]);
            pass.draw(gpu, encoder, &self.blur, &[Rect::from_size(size)]);
            input = &pass.target.color().texture;
        }
        Some(&passes.last()?.target.color().texture)
    }
}

impl Pass {
    fn new(gpu: &Gpu, size: UVec2) -> Self {
        Self { target: RenderTarget::new(gpu, TargetFormat::DISPLAY, size), bindings: PassBindings::default() }
    }

    fn bind(&mut self, gpu: &Gpu, shaders: &PostShaders, uniforms: &Uniforms, inputs: [(&wgpu::Texture, Sampling); 3]) {
        let inputs: [_; 3] =
            std::array::from_fn(|slot| SlotInput { slot, texture: inputs[slot].0, sampling: inputs[slot].1 });
        self.bindings.update(gpu, &shaders.layout, bytemuck::cast_slice(std::slice::from_ref(uniforms)), &inputs);
    }

    fn draw(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, shader: &ShaderHandle, areas: &[Rect]) {
        let pass = &mut self.target.begin_pass(encoder, wgpu::LoadOp::Load, false);
        self.bindings.bind(pass, &gpu.pipelines.get_or_build(&PipelineKey::overwriting(shader, TargetFormat::DISPLAY)));
        for &area in areas {
            set_scissor(pass, area);
            pass.draw(QUAD_VERTICES, 0..1);
        }
    }
}

impl Uniforms {
    fn of(process: &PostProcess) -> Self {
        let size = process.source.size.as_vec2();
        let to_uv = |map: Affine2| Vec4::from((map.matrix2 * Vec2::ONE / size, map.translation / size));
        let to_color = |levels: [u8; 3]| Vec3::from(levels.map(f32::from)) / 255.0;
        let columns = |matrix: Mat3| [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|column| column.extend(0.0));
        let ColorTransform { brightness, contrast, saturation, hue } = ColorTransform::new(process.look.colors);
        let bar_color = if let BarFill::Color(color) = process.look.fill { color } else { [0; 3] };
        Self {
            to_source: to_uv(process.to_source),
            to_fill: to_uv(process.to_fill),
            bar_color: to_color(bar_color).extend(1.0),
            fade: to_color(process.fade.0).extend(process.fade.1),
            saturation: columns(saturation),
            hue: columns(hue),
            brightness,
            contrast,
            repeats: process.repeats.into(),
            blurs_bars: process.fill_blur().is_some().into(),
            ..Self::default()
        }
    }
}
