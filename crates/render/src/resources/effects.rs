//! Builds the pipelines of a scene's effects.

use std::collections::HashSet;

use walld_base::parallel;
use walld_format::mdl::Vertex;
use walld_format::{Error, InFile};
use walld_scene::{Blend, Effect, EffectPass, RenderState, Scene, SceneSprite};
use walld_shader::effect::{Program, VertexSource};
use walld_shader::{FRAGMENT_ENTRY_POINT, VERTEX_ENTRY_POINT};

use crate::gpu::format::{self, TargetFormat};
use crate::gpu::{AlphaMode, Gpu, PassBindings, PipelineKey, ShaderHandle, ShaderStage, VertexLayout};

/// The entry points that [`VertexSource`] writes have these two layouts.
const MESH_VERTICES: VertexLayout = VertexLayout {
    buffers: &[Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x4, 1 => Float32x3, 2 => Uint8x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32x4,
            6 => Float32x4, 7 => Float32x4
        ],
    })],
    topology: wgpu::PrimitiveTopology::TriangleList,
};
const SPRITE_VERTICES: VertexLayout = VertexLayout {
    buffers: &[Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<SceneSprite>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x3, 4 => Float32x4, 5 => Float32x4,
            6 => Float32x3
        ],
    })],
    topology: wgpu::PrimitiveTopology::TriangleStrip,
};

/// Where an effect's pass draws, and how it blends there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Destination {
    /// The layer's next image, or one of the effect's buffers.
    Offscreen(wgpu::TextureFormat, RenderState),
    Frame(RenderState),
}

impl Destination {
    /// Returns the destination of a pass that is not the last of its chain.
    pub fn offscreen(effect: &Effect, pass: &EffectPass, frame_format: TargetFormat) -> Self {
        let buffer_format = pass.target.map(|buffer| format::effect_buffer(effect.buffers[buffer].format));
        // A new image has no alpha of its own to keep.
        let state =
            RenderState { keeps_alpha: pass.state.keeps_alpha && pass.target.is_some(), ..pass.state.blend.into() };
        Self::Offscreen(buffer_format.unwrap_or(frame_format.effect_image()), state)
    }
}

/// The shader of an effect's pass. Its pipelines, one for each destination, are in the device's cache.
pub struct GpuProgram {
    pub layout: wgpu::BindGroupLayout,
    shader: ShaderHandle,
    vertices: VertexSource,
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
        let destinations = destinations_by_program(scene, frame_format);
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
        let built = Self { layout, shader, vertices: program.vertices, frame_format };
        for &destination in destinations {
            gpu.pipelines.get_or_build(&built.key(destination));
        }
        built
    }

    fn key(&self, destination: Destination) -> PipelineKey {
        let (target, state, alpha) = match destination {
            // Sprites lie over each other in their buffer just as they would in the frame.
            Destination::Offscreen(format, state)
                if self.vertices == VertexSource::Sprites && state.blend != Blend::Opaque =>
            {
                (TargetFormat::color_only(format), state, AlphaMode::StraightWithCoverage)
            }
            Destination::Offscreen(format, state) => (TargetFormat::color_only(format), state, AlphaMode::Straight),
            Destination::Frame(state) => (self.frame_format, state, AlphaMode::StraightWithCoverage),
        };
        let vertices = match self.vertices {
            VertexSource::Quad => VertexLayout::GENERATED_STRIP,
            VertexSource::Mesh { .. } => MESH_VERTICES,
            VertexSource::Sprites => SPRITE_VERTICES,
        };
        PipelineKey { shader: self.shader.id(), vertices, state, alpha, target }
    }
}

/// Returns every destination of each program, whichever effects are switched on.
fn destinations_by_program(scene: &Scene, frame_format: TargetFormat) -> Vec<HashSet<Destination>> {
    let mut destinations = vec![HashSet::new(); scene.programs.len()];
    for chain in &scene.chains {
        for (index, effect) in chain.effects.iter().enumerate() {
            let is_last = index + 1 == chain.effects.len();
            for pass in effect.passes().filter(|pass| !is_last || pass.target.is_some()) {
                destinations[pass.program].insert(Destination::offscreen(effect, pass, frame_format));
            }
        }
        // Any effect can become the last, unless the chain always ends with its composite pass.
        let may_become_last =
            chain.effects.iter().filter(|_| !chain.needs_composite_pass).filter_map(Effect::last_image_pass);
        for pass in chain.frame_passes().chain(may_become_last) {
            destinations[pass.program].insert(Destination::Frame(chain.frame_state(pass)));
        }
    }
    destinations
}
