//! The pipelines of a scene's effects.

use std::collections::{HashMap, HashSet};

use walld_base::parallel;
use walld_format::Error;
use walld_format::effect::BufferFormat;
use walld_scene::{Blend, Effect, Pass, Scene};
use walld_shader::effect::Program;
use walld_shader::{FRAGMENT, VERTEX};
use wgpu::{BlendFactor, TextureFormat};

use crate::pipeline::{FRAME_FORMAT, IMAGE_FORMAT};
use crate::{Gpu, binding};

/// Where a pass draws, and how it blends there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Destination {
    Buffer(BufferFormat, Blend),
    Scene(Blend),
}

pub struct GpuProgram {
    pub layout: wgpu::BindGroupLayout,
    pub pipelines: HashMap<Destination, wgpu::RenderPipeline>,
}

impl Destination {
    pub fn off_screen(effect: &Effect, pass: &Pass) -> Self {
        Self::Buffer(pass.target.map_or(BufferFormat::Rgba8, |target| effect.buffers[target].format), pass.blend)
    }

    fn state(self) -> wgpu::ColorTargetState {
        let (format, blend, write_mask) = match self {
            Self::Buffer(format, blend) => (texture_format(format), blend, wgpu::ColorWrites::ALL),
            Self::Scene(Blend::Opaque) => (FRAME_FORMAT, Blend::Opaque, wgpu::ColorWrites::COLOR),
            Self::Scene(blend) => (FRAME_FORMAT, blend, wgpu::ColorWrites::ALL),
        };
        let dst_factor = match blend {
            Blend::Opaque => return wgpu::ColorTargetState { format, blend: None, write_mask },
            Blend::Translucent => BlendFactor::OneMinusSrcAlpha,
            Blend::Additive => BlendFactor::One,
        };
        let color = wgpu::BlendComponent {
            src_factor: BlendFactor::SrcAlpha,
            dst_factor,
            operation: wgpu::BlendOperation::Add,
        };
        // In the scene, alpha is the share that is covered, as a group needs it.
        let alpha = match self {
            Self::Buffer(..) => color,
            Self::Scene(Blend::Additive) => wgpu::BlendComponent { src_factor: BlendFactor::Zero, ..color },
            Self::Scene(_) => wgpu::BlendComponent::OVER,
        };
        wgpu::ColorTargetState { format, blend: Some(wgpu::BlendState { color, alpha }), write_mask }
    }
}

pub fn texture_format(format: BufferFormat) -> TextureFormat {
    match format {
        BufferFormat::Rgba8 => IMAGE_FORMAT,
        BufferFormat::R8 => TextureFormat::R8Unorm,
        BufferFormat::Rg8 => TextureFormat::Rg8Unorm,
        BufferFormat::R16Float => TextureFormat::R16Float,
        BufferFormat::Rg16Float => TextureFormat::Rg16Float,
        BufferFormat::Rgba16Float => TextureFormat::Rgba16Float,
    }
}

impl GpuProgram {
    /// For every way in which any effect can come to use each. One that the driver refuses costs only its effects.
    /// Those of an earlier edition of the model are `kept` if they still do.
    pub fn build_all(gpu: &Gpu, scene: &Scene, kept: Vec<Result<Self, Error>>) -> Vec<Result<Self, Error>> {
        let mut uses = vec![HashSet::new(); scene.programs.len()];
        for chain in &scene.chains {
            for (index, effect) in chain.effects.iter().enumerate() {
                let is_closing = index + 1 == chain.effects.len();
                for pass in effect.passes().filter(|_| !is_closing) {
                    uses[pass.program].insert(Destination::off_screen(effect, pass));
                }
                if let Some(pass) = effect.last_image_pass().filter(|_| is_closing || !chain.always_closes) {
                    uses[pass.program].insert(Destination::Scene(chain.blend));
                }
            }
        }
        let still_does = |(kept, uses): (Result<Self, _>, &HashSet<_>)| {
            Some(kept).filter(|kept| {
                kept.as_ref().map_or(true, |kept| uses.iter().all(|used| kept.pipelines.contains_key(used)))
            })
        };
        let mut programs: Vec<_> = kept.into_iter().zip(&uses).map(still_does).collect();
        programs.resize_with(uses.len(), || None);
        let missing: Vec<_> = (0..uses.len()).filter(|&index| programs[index].is_none()).collect();
        let mut built = parallel::map(&missing, |&index| {
            let (program, uses) = (&scene.programs[index], &uses[index]);
            walld_shader::contained(&program.name, || gpu.catching(&program.name, || Self::build(gpu, program, uses)))
        })
        .into_iter();
        programs.into_iter().filter_map(|kept| kept.or_else(|| built.next())).collect()
    }

    fn build(gpu: &Gpu, program: &Program, uses: &HashSet<Destination>) -> Self {
        let [vertex, fragment] = program.wgsl.each_ref().map(|text| {
            gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source: wgpu::ShaderSource::Wgsl(text.into()),
            })
        });
        let (stages, layout) = ([(&vertex, VERTEX), (&fragment, FRAGMENT)], binding::layout(gpu, &program.slots));
        let build = |destination: Destination| {
            (destination, gpu.pipeline.build(stages, &[], &[Some(&layout)], destination.state()))
        };
        Self { pipelines: uses.iter().copied().map(build).collect(), layout }
    }
}
