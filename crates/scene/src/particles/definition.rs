//! A parsed particle file.

use std::sync::Arc;

use glam::Vec3;
use walld_base::limits;
use walld_format::json::Value;

use super::children::Child;
use super::context::Overrides;
use super::control_points::{CONTROL_POINTS, PointDefinition};
use super::emitter::Emitter;
use super::initializer::Initializer;
use super::material::ParticleMaterial;
use super::operator::Operator;
use super::params::{Flags, Params};
use super::renderer::Renderer;

// The flags of a particle file.
/// The layer's transform places a particle at its birth, and does not move it afterwards.
pub(super) const WORLD_SPACE: u32 = 1;
pub(super) const NO_FRAME_BLENDING: u32 = 2;
const PERSPECTIVE: u32 = 4;
const IGNORES_COLOR_OVERRIDE: u32 = 8;
const IGNORES_SPEED_OVERRIDE: u32 = 16;
const IGNORES_COUNT_OVERRIDE: u32 = 32;
const IGNORES_LIFETIME_OVERRIDE: u32 = 64;
const IGNORES_SIZE_OVERRIDE: u32 = 128;
const ALL_FLAGS: u32 = 2 * IGNORES_SIZE_OVERRIDE - 1;

#[derive(Debug)]
pub struct Definition {
    /// A system without a material draws nothing, though its children may.
    pub material: Option<ParticleMaterial>,
    /// Whether an element of this system or of a descendant responds to the audio spectrum.
    pub(crate) uses_spectrum: bool,
    /// The most particles that may be alive at once, before the count override.
    pub(crate) max_count: f32,
    pub(crate) warm_up_seconds: f32,
    pub(super) flags: Flags,
    pub(super) frame_mode: FrameMode,
    pub(super) emitters: Vec<Emitter>,
    pub(super) initializers: Vec<Initializer>,
    pub(super) operators: Vec<Operator>,
    pub(super) renderers: Vec<Renderer>,
    pub(super) points: [PointDefinition; CONTROL_POINTS],
    /// The static children come first, since that is the order in which children are drawn.
    pub(super) children: Vec<Child>,
}

/// How a particle chooses its frame of a sprite sheet.
#[derive(Debug, Clone, Copy)]
pub(super) enum FrameMode {
    /// The sheet plays this many times in the particle's life.
    Sequence { plays: f32 },
    /// The particle keeps one random frame.
    Random,
}

impl Definition {
    /// Parses a particle file, and returns it with its gaps. The caller adds the material.
    ///
    /// `import_child` imports the file of a child system, and returns the index of its definition.
    pub(crate) fn read(
        value: &Value,
        is_3d: bool,
        mut import_child: impl FnMut(&str) -> Option<usize>,
    ) -> (Self, Vec<String>) {
        let file = Params::new(value, is_3d);
        let mut gaps = Vec::new();

        let mut renderers = read_elements(&file, "renderer", &mut gaps, Renderer::read);
        if renderers.is_empty() {
            renderers.extend(Renderer::read("sprite", &file.nested(&Value::Null)));
        }
        let mut children = read_elements(&file, "children", &mut gaps, |_, params| {
            let definition = import_child(params.field("name")?.as_str()?)?;
            Some(Child::read(definition, params))
        });
        children.sort_by_key(|child| !child.is_static());
        let emitters = read_elements(&file, "emitter", &mut gaps, Emitter::read);
        let initializers = read_elements(&file, "initializer", &mut gaps, Initializer::read);
        let operators = read_elements(&file, "operator", &mut gaps, Operator::read);

        let listed_points = file.field("controlpoint");
        let points = std::array::from_fn(|point| {
            let value = listed_points.and_then(|points| points.get(point)).unwrap_or(&Value::Null);
            let params = file.nested(value);
            let point = PointDefinition::read(&params);
            gaps.extend(params.gaps("particle controlpoint"));
            point
        });
        let plays = file.number("sequencemultiplier", 1.0);
        let is_random = file.word("animationmode", "") == "randomframe";
        let definition = Self {
            material: None,
            uses_spectrum: file.uses_spectrum.get(),
            max_count: file.number("maxcount", 0.0),
            warm_up_seconds: file.number("starttime", 0.0),
            flags: file.flags(0, ALL_FLAGS),
            frame_mode: if is_random { FrameMode::Random } else { FrameMode::Sequence { plays } },
            emitters,
            initializers,
            operators,
            renderers,
            points,
            children,
        };
        file.mark_read(&["material"]);
        gaps.extend(file.gaps("particle"));
        (definition, gaps)
    }

    /// Sets `uses_spectrum` if it is set for any child.
    pub(crate) fn inherit_spectrum_use(&mut self, definitions: &[Arc<Self>]) {
        self.uses_spectrum |= self.children.iter().any(|child| definitions[child.definition].uses_spectrum);
    }

    /// Returns the definition at `root` and those of all its descendants, each once, in the order that they are drawn.
    pub(crate) fn family(definitions: &[Arc<Self>], root: usize) -> Vec<usize> {
        let mut family = Vec::new();
        let mut is_listed = vec![false; definitions.len()];
        let mut pending = vec![root];
        while let Some(definition) = pending.pop() {
            if !std::mem::replace(&mut is_listed[definition], true) {
                family.push(definition);
                pending.extend(definitions[definition].children.iter().rev().map(|child| child.definition));
            }
        }
        family
    }

    /// Returns whether the system is seen in perspective even in a 2D scene.
    pub(crate) fn is_perspective(&self) -> bool {
        self.flags.has(PERSPECTIVE)
    }

    /// Gives the system its material. The renderers have the last word on how its texture is sampled.
    pub(crate) fn set_material(&mut self, mut material: ParticleMaterial) {
        material.sampling.clamp &= !self.renderers.iter().any(Renderer::repeats_texture);
        self.material = Some(material);
    }

    pub(crate) fn has_trails(&self) -> bool {
        self.renderers.iter().any(|renderer| renderer.trail_length().is_some())
    }

    pub(crate) fn uses_pointer(&self) -> bool {
        self.points.iter().any(PointDefinition::uses_pointer)
    }

    /// Returns the colour that a colour override replaces, or `None` if no element sets a colour.
    pub(super) fn base_color(&self) -> Option<Vec3> {
        let from_initializer = self.initializers.iter().rev().find_map(Initializer::mean_color);
        from_initializer.or_else(|| self.operators.iter().find_map(Operator::start_color))
    }

    /// Resets the overrides that the definition's flags say to ignore.
    pub(super) fn filter_overrides(&self, overrides: Overrides) -> Overrides {
        let unless = |flag, factor| if self.flags.has(flag) { 1.0 } else { factor };
        Overrides {
            color: if self.flags.has(IGNORES_COLOR_OVERRIDE) { None } else { overrides.color },
            speed: unless(IGNORES_SPEED_OVERRIDE, overrides.speed),
            count: unless(IGNORES_COUNT_OVERRIDE, overrides.count),
            lifetime: unless(IGNORES_LIFETIME_OVERRIDE, overrides.lifetime),
            size: unless(IGNORES_SIZE_OVERRIDE, overrides.size),
            ..overrides
        }
    }
}

/// Parses the list under `key`. `read` gets the name of each element, and returns `None` for one that it does not know.
fn read_elements<T>(
    file: &Params,
    key: &str,
    gaps: &mut Vec<String>,
    mut read: impl FnMut(&str, &Params) -> Option<T>,
) -> Vec<T> {
    let listed = file.field(key).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    if listed.len() > limits::PARTICLE_ELEMENTS {
        gaps.push(format!("a particle system's \"{key}\" is over the limit of {}", limits::PARTICLE_ELEMENTS));
    }
    let mut elements = Vec::new();
    for params in
        listed.iter().take(limits::PARTICLE_ELEMENTS).filter(|value| value.is_object()).map(|value| file.nested(value))
    {
        let name = params.word("name", "");
        let Some(element) = read(&name, &params) else {
            gaps.push(format!("particle {key}: {name}"));
            continue;
        };
        elements.push(element);
        gaps.extend(params.gaps(&format!("particle {key}")));
        if params.uses_spectrum.get() {
            file.uses_spectrum.set(true);
        }
    }
    elements
}
