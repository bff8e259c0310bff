//! Reads `effect.json`, which lists an effect's passes and the buffers between them.

use std::sync::LazyLock;

use glam::{UVec2, Vec2};
use walld_base::limits;

use crate::json::{JsonExt, Value};
use crate::shape::{Object, Shape, Target};

#[derive(Debug, Default)]
pub struct EffectFile {
    pub passes: Vec<PassDefinition>,
    pub buffers: Vec<BufferDefinition>,
    /// The functions that scripts can call, each with the names of the buffers that it clears.
    pub functions: Vec<(String, Vec<String>)>,
    /// The command of each pass, and the action of each function, that cannot be read.
    pub unknown_commands: Vec<String>,
}

/// An entry of `passes`.
#[derive(Debug)]
pub struct PassDefinition {
    pub action: PassAction,
    /// The name of the buffer to write. Without one, the pass writes the layer's next image.
    pub target: Option<String>,
    pub conditions: Conditions,
}

#[derive(Debug)]
pub enum PassAction {
    /// Draws the material at this path, with these textures bound.
    Draw(String, Vec<Bind>),
    /// Copies the buffer of this name to the target.
    Copy(String),
    /// Swaps the buffer of this name with the target.
    Swap(String),
}

/// Binds a named buffer to a texture slot.
#[derive(Debug)]
pub struct Bind {
    pub name: String,
    pub slot: usize,
    pub conditions: Conditions,
}

/// An entry of `fbos`, which is an intermediate render target.
#[derive(Debug, Clone)]
pub struct BufferDefinition {
    pub name: String,
    pub size: BufferSize,
    pub format: BufferFormat,
    /// Whether the format is meant to be that of the frame.
    pub follows_frame: bool,
    pub clear: [f32; 4],
    /// Whether sampling wraps around instead of clamping to the edge.
    pub repeats: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum BufferSize {
    /// The layer's size, divided by this.
    Divided(f32),
    /// The layer's aspect ratio, with a longer side of this many pixels.
    Fitted(f32),
    Fixed([f32; 2]),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum BufferFormat {
    Rgba8,
    R8,
    Rg8,
    R16Float,
    Rg16Float,
    Rgba16Float,
}

/// Tests on combos that must all pass for a pass or a binding to apply.
#[derive(Debug, Default)]
pub struct Conditions(Vec<Condition>);

#[derive(Debug)]
struct Condition {
    /// The name in upper case.
    combo: String,
    /// One of `ge`, `gt`, `le` and `lt`. Anything else tests for equality.
    comparison: String,
    operand: f64,
}

pub static SHAPE: LazyLock<Shape> = LazyLock::new(|| {
    let conditions = || Shape::list(Shape::any());
    let bind = Object::new("bind", "in a bind").key("name", Shape::text(), "").key("index", Shape::number(), "").key(
        "conditions",
        conditions(),
        "",
    );
    // Every buffer keeps its contents, which is what `unique` asks for. One whose conditions fail is never made.
    let buffer = Object::new("fbo", "in an fbo")
        .key("name", Shape::text(), "")
        .ignored("scale fit width height format clear uvs unique conditions");
    // A pass without a target feeds the next one, whatever `compose` says.
    let pass = Object::new("effect", "in a pass of an effect")
        .key("material", Shape::text().naming(Target::File), "")
        .key("target", Shape::text(), "")
        .key("command", Shape::text(), "")
        .key("source", Shape::text(), "")
        .key("bind", Shape::list(bind.shape()), "")
        .key("conditions", conditions(), "")
        .ignored("compose id");
    Object::new("effect", "at the top of an effect")
        .key("passes", Shape::list(pass.shape()), "")
        .required()
        .key("fbos", Shape::list(buffer.shape()), "")
        .key("functions", Shape::map(Shape::any()), "")
        .ignored("name description group preview version dependencies replacementkey performance editable gizmos")
        .shape()
});

impl EffectFile {
    pub fn read(value: &Value) -> Self {
        let mut unknown_commands = Vec::new();
        let mut passes = Vec::new();
        for entry in value.list("passes") {
            match PassDefinition::read(entry) {
                Some(pass) => passes.push(pass),
                None => unknown_commands.push(entry.text("command").unwrap_or("passes").into()),
            }
        }
        let mut functions = Vec::new();
        for (name, function) in value.field("functions").into_iter().flat_map(JsonExt::members) {
            match function.text("action").unwrap_or("functions") {
                action if action.eq_ignore_ascii_case("clear") => {
                    let buffers = function.list("fbos").iter().filter_map(Value::as_str);
                    functions.push((name.into(), buffers.map(Into::into).collect()));
                }
                action => unknown_commands.push(action.into()),
            }
        }
        Self {
            passes,
            buffers: value.list("fbos").iter().map(BufferDefinition::read).collect(),
            functions,
            unknown_commands,
        }
    }
}

impl PassDefinition {
    fn read(value: &Value) -> Option<Self> {
        let bind = |bind: &Value| {
            let slot = bind.number("index")? as usize;
            Some(Bind { name: bind.text("name")?.into(), slot, conditions: Conditions::read(bind) })
        };
        let action = match (value.text("material"), value.text("command").map(str::to_ascii_lowercase).as_deref()) {
            (Some(material), _) => {
                PassAction::Draw(material.into(), value.list("bind").iter().filter_map(bind).collect())
            }
            (None, Some("copy")) => PassAction::Copy(value.text("source")?.into()),
            (None, Some("swap")) => PassAction::Swap(value.text("source")?.into()),
            _ => return None,
        };
        Some(Self { action, target: value.text("target").map(Into::into), conditions: Conditions::read(value) })
    }
}

impl BufferDefinition {
    /// Returns a buffer that starts transparent, and has the layer's size divided by `divisor`.
    pub fn new(name: String, divisor: f32, format: BufferFormat) -> Self {
        Self { name, size: BufferSize::Divided(divisor), format, follows_frame: false, clear: [0.0; 4], repeats: false }
    }

    fn read(value: &Value) -> Self {
        let positive = |key| value.number(key).filter(|&number| number > 0.0).map(|number| number as f32);
        let size = match (positive("width").zip(positive("height")), positive("fit")) {
            (Some(size), _) => BufferSize::Fixed(size.into()),
            (_, Some(side)) => BufferSize::Fitted(side),
            _ => BufferSize::Divided(positive("scale").unwrap_or(1.0)),
        };
        let format = match value.text("format").unwrap_or_default().to_ascii_lowercase().as_str() {
            "r8" => BufferFormat::R8,
            "rg88" => BufferFormat::Rg8,
            "r16f" => BufferFormat::R16Float,
            "rg1616f" => BufferFormat::Rg16Float,
            "rgba16161616f" | "rgb161616f" => BufferFormat::Rgba16Float,
            _ => BufferFormat::Rgba8,
        };
        Self {
            name: value.text("name").unwrap_or_default().into(),
            size,
            format,
            follows_frame: value.text("format").is_some_and(|name| name.to_ascii_lowercase().ends_with("_backbuffer")),
            clear: value.field("clear").and_then(JsonExt::to_vector).unwrap_or_default().0,
            repeats: value.text("uvs").is_some_and(|uvs| uvs.eq_ignore_ascii_case("repeat")),
        }
    }

    /// Returns the buffer's size on a layer whose image has `layer_size` pixels.
    pub fn size_for(&self, layer_size: UVec2) -> UVec2 {
        let layer_size = layer_size.as_vec2();
        round_target_size(match self.size {
            BufferSize::Divided(divisor) => (layer_size / divisor).floor(),
            BufferSize::Fitted(side) => layer_size * side / layer_size.max_element(),
            BufferSize::Fixed(size) => size.into(),
        })
    }
}

impl BufferFormat {
    pub fn texel_bytes(self) -> u64 {
        match self {
            Self::R8 => 1,
            Self::Rg8 | Self::R16Float => 2,
            Self::Rgba8 | Self::Rg16Float => 4,
            Self::Rgba16Float => 8,
        }
    }
}

impl Conditions {
    fn read(value: &Value) -> Self {
        let read = |(combo, test): (&str, &Value)| {
            let comparison = test.text("op").unwrap_or_default().to_ascii_lowercase();
            let operand = test.to_number().or(test.number("value"))?;
            Some(Condition { combo: combo.to_ascii_uppercase(), comparison, operand })
        };
        Self(value.list("conditions").iter().flat_map(JsonExt::members).filter_map(read).collect())
    }

    /// Returns whether every test passes, given the value of each combo.
    pub fn are_met(&self, combo_value: impl Fn(&str) -> i32) -> bool {
        self.0.iter().all(|condition| {
            let order = f64::from(combo_value(&condition.combo)).total_cmp(&condition.operand);
            match condition.comparison.as_str() {
                "ge" => order.is_ge(),
                "gt" => order.is_gt(),
                "le" => order.is_le(),
                "lt" => order.is_lt(),
                _ => order.is_eq(),
            }
        })
    }
}

/// Rounds a size to one that a render target may have.
pub fn round_target_size(size: Vec2) -> UVec2 {
    size.abs().round().as_uvec2().clamp(UVec2::ONE, UVec2::splat(limits::IMAGE_SIDE))
}
