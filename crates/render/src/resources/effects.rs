//! Builds the pipelines of a scene's effects.

use std::collections::HashSet;

use walld_base::parallel;
use walld_format::{Error, InFile};
use walld_scene::{Blend, Effect, EffectPass, RenderState, Scene};
use walld_shader::effect::Program;
use walld_shader::{FRAGMENT_ENTRY_POINT, VERTEX_ENTRY_POINT};

use crate::gpu::format::{self, TargetFormat};
use crate::gpu::{AlphaMode, Gpu, PassBindings, PipelineKey, ShaderHandle, ShaderStage, VertexLayout};

/// Where an effect's pass draws, and how it blends there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Destination {
    /// The layer's next image, or one of the effect's buffers.
    Offscreen(wgpu::TextureFormat, Blend),
    Frame(Blend),
}

impl Destination {
    /// Returns the destination of a pass that is not the last of its chain.
    pub fn offscreen(effect: &Effect, pass: &EffectPass) -> Self {
        let buffer_format = pass.target.map(|buffer| format::effect_buffer(effect.buffers[buffer].format));
        Self::Offscreen(buffer_format.unwrap_or(format::EFFECT_IMAGE), pass.blend)
    }
}

/// The shader of an effect's pass. Its pipelines, one for each destination, are in the device's cache.
pub struct GpuProgram {
    pub layout: wgpu::BindGroupLayout,
    shader: ShaderHandle,
    frame_format: TargetFormat,
}

impl GpuProgram {
    /// Builds each of the scene's programs, in parallel, for every destination that it can come to have.
    ///
    /// A program that the driver refuses costs only the effects that use it. `earlier` holds the programs of the
    /// scene's previous version, of which only those that have gained a destination are built again.
    pub fn build_all(
        gpu: &Gpu,
        scene: &Scene,
        frame_format: TargetFormat,
        earlier: Vec<Result<Self, Error>>,
    ) -> Vec<Result<Self, Error>> {
        let destinations = destinations_by_program(scene);
        let needs_building = |&index: &usize| match earlier.get(index) {
            Some(Ok(program)) => destinations[index].iter().any(|&wanted| program.pipeline(gpu, wanted).is_none()),
            Some(Err(_)) => false,
            None => true,
        };
        let missing: Vec<_> = (0..scene.programs.len()).filter(needs_building).collect();
        let built = parallel::map(&missing, |&index| {
            let program = &scene.programs[index];
            scene.check_cancelled().in_file(&program.name)?;
            gpu.build_untrusted(&program.name, || Self::build(gpu, program, frame_format, &destinations[index]))
        });
        let mut programs = earlier;
        for (index, program) in missing.into_iter().zip(built) {
            match programs.get_mut(index) {
                Some(outdated) => *outdated = program,
                None => programs.push(program),
            }
        }
        programs
    }

    /// Returns `None` if the program was not built for that destination.
    pub fn pipeline(&self, gpu: &Gpu, destination: Destination) -> Option<wgpu::RenderPipeline> {
        gpu.pipelines.get(&self.key(destination))
    }

    fn build(gpu: &Gpu, program: &Program, frame_format: TargetFormat, destinations: &HashSet<Destination>) -> Self {
        let [vertex, fragment] =
            program.wgsl.each_ref().map(|text| gpu.pipelines.create_module(wgpu::ShaderSource::Wgsl(text.into())));
        let layout = PassBindings::layout(gpu, &program.slots);
        let shader = gpu.pipelines.add_shader(
            ShaderStage::new(&vertex, VERTEX_ENTRY_POINT),
            ShaderStage::new(&fragment, FRAGMENT_ENTRY_POINT),
            &[Some(&layout)],
        );
        let built = Self { layout, shader, frame_format };
        for &destination in destinations {
            gpu.pipelines.get_or_build(&built.key(destination));
        }
        built
    }

    fn key(&self, destination: Destination) -> PipelineKey {
        let (target, blend, alpha) = match destination {
            Destination::Offscreen(format, blend) => (TargetFormat::color_only(format), blend, AlphaMode::Straight),
            Destination::Frame(blend) => (self.frame_format, blend, AlphaMode::StraightWithCoverage),
        };
        let state = RenderState { blend };
        PipelineKey { shader: self.shader.id(), vertices: VertexLayout::GENERATED_STRIP, state, alpha, target }
    }
}

/// Returns every destination of each program, whichever effects are switched on.
fn destinations_by_program(scene: &Scene) -> Vec<HashSet<Destination>> {
    let mut destinations = vec![HashSet::new(); scene.programs.len()];
    for chain in &scene.chains {
        for (index, effect) in chain.effects.iter().enumerate() {
            let is_composite = index + 1 == chain.effects.len();
            if !is_composite {
                for pass in effect.passes() {
                    destinations[pass.program].insert(Destination::offscreen(effect, pass));
                }
            }
            // Any effect can become the last, unless the chain always ends with its composite pass.
            if (is_composite || !chain.needs_composite_pass)
                && let Some(pass) = effect.last_image_pass()
            {
                destinations[pass.program].insert(Destination::Frame(chain.blend));
            }
        }
    }
    destinations
}
