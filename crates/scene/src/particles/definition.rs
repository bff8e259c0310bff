//! A particle file.

use std::sync::Arc;

use glam::Vec3;
use walld_base::limits;
use walld_format::json::Value;

use super::CONTROL_POINTS;
use super::children::Child;
use super::draw::Renderer;
use super::emit::Emitter;
use super::initialize::Initializer;
use super::operate::{Operation, Operator};
use super::params::{Flags, Params};
use crate::{Blend, Sampling};

pub(super) const WORLD_SPACE: u32 = 1;
pub(super) const NO_FRAME_BLENDING: u32 = 2;
pub(super) const PERSPECTIVE: u32 = 4;

#[derive(Debug)]
pub struct Definition {
    /// With none it draws nothing, though its children may.
    pub material: Option<Material>,
    pub(super) flags: Flags,
    /// Some element of its own or of a child follows the sound.
    pub(super) listens: bool,
    pub(super) max_count: f32,
    pub(super) warm_up: f32,
    /// How often a sprite sheet plays in a life. `None` gives each particle one frame at random.
    pub(super) plays: Option<f32>,
    pub(super) emitters: Vec<Emitter>,
    pub(super) initializers: Vec<Initializer>,
    pub(super) operators: Vec<Operator>,
    pub(super) renderers: Vec<Renderer>,
    pub(super) points: [PointSource; CONTROL_POINTS],
    /// The static ones first.
    pub(super) children: Vec<Child>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Material {
    pub texture: usize,
    pub sampling: Sampling,
    pub blend: Blend,
    pub overbright: f32,
    /// A normal map, and how far it shifts what lies behind.
    pub refraction: Option<(Option<usize>, f32)>,
    /// The alphas at which it starts and ends, and the opacity.
    pub cutout: Option<Vec3>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct PointSource {
    pub offset: Vec3,
    pub flags: Flags,
    pub parents_point: usize,
}

impl PointSource {
    pub const CURSOR: u32 = 1;
    pub const IN_SCENE: u32 = 2;
    pub const FROM_PARENT: u32 = 4;
    pub const UNCONVERTED: u32 = 8;
}

impl Definition {
    /// `child` imports the file of a child, and gives its index. Also returns the gaps.
    pub fn read(value: &Value, mut child: impl FnMut(&str) -> Option<usize>) -> (Self, Vec<String>) {
        let (file, mut gaps) = (Params::new(value), Vec::new());
        let mut renderers = elements(&file, "renderer", &mut gaps, Renderer::read);
        if renderers.is_empty() {
            renderers.extend(Renderer::read("sprite", &Params::new(&Value::Null)));
        }
        let mut children = elements(&file, "children", &mut gaps, |_, params| {
            Some(Child::read(child(params.field("name")?.as_str()?)?, params))
        });
        children.sort_by_key(|child| !child.is_static());
        let listed_points = file.field("controlpoint");
        let point = |index: usize| {
            let params = Params::new(listed_points.and_then(|points| points.get(index)).unwrap_or(&Value::Null));
            let (offset, parents_point) = (params.vector("offset", Vec3::ZERO), params.point("parentcontrolpoint", 0));
            PointSource { offset, flags: params.flags(0), parents_point }
        };
        let plays = file.number("sequencemultiplier", 1.0);
        let definition = Self {
            material: None,
            flags: file.flags(0),
            max_count: file.number("maxcount", 0.0),
            warm_up: file.number("starttime", 0.0),
            plays: (file.word("animationmode", "") != "randomframe").then_some(plays),
            emitters: elements(&file, "emitter", &mut gaps, Emitter::read),
            initializers: elements(&file, "initializer", &mut gaps, Initializer::read),
            operators: elements(&file, "operator", &mut gaps, Operator::read),
            renderers,
            points: std::array::from_fn(point),
            children,
            listens: file.listens.get(),
        };
        file.ignore(&["material"]);
        gaps.extend(file.unread().map(|key| format!("particle key: {key}")));
        (definition, gaps)
    }

    /// Call once its children are read.
    pub fn listen_with_children(&mut self, definitions: &[Arc<Self>]) {
        self.listens |= self.children.iter().any(|child| definitions[child.definition].listens);
    }

    pub fn follows_cursor(&self) -> bool {
        self.points.iter().any(|point| point.flags.has(PointSource::CURSOR))
    }

    /// The colour that an override replaces. `None` when no element sets one.
    pub(super) fn own_color(&self) -> Option<Vec3> {
        let random = self.initializers.iter().rev().find_map(|initializer| match initializer {
            Initializer::Color(range) => Some(range.ends[0].midpoint(range.ends[1]) / 255.0),
            _ => None,
        });
        random.or(self.operators.iter().find_map(|operator| match operator.operation {
            Operation::ChangeColor(change) => Some(change.values[0]),
            _ => None,
        }))
    }
}

fn elements<T>(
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
    for params in listed.iter().take(limits::PARTICLE_ELEMENTS).filter(|value| value.is_object()).map(Params::new) {
        let name = params.word("name", "");
        match read(&name, &params) {
            Some(element) => {
                elements.push(element);
                gaps.extend(params.unread().map(|field| format!("particle {key} key: {field}")));
                file.listens.update(|listens| listens || params.listens.get());
            }
            None => gaps.push(format!("particle {key}: {name}")),
        }
    }
    elements
}
