//! `effect.json`.

use glam::{UVec2, Vec2};
use walld_base::limits;

use crate::json::{self, JsonExt, Value};

#[derive(Debug, Default)]
pub struct EffectFile {
    pub steps: Vec<Step>,
    pub buffers: Vec<Buffer>,
    pub unread: Vec<String>,
}

#[derive(Debug)]
pub struct Step {
    pub action: Action,
    /// The name of a buffer. With none, the step draws the layer's next image.
    pub target: Option<String>,
    pub conditions: Conditions,
}

#[derive(Debug)]
pub enum Action {
    /// The path of a material, and what goes into its slots.
    Draw(String, Vec<Bind>),
    Copy(String),
    Swap(String),
}

#[derive(Debug)]
pub struct Bind {
    pub name: String,
    pub slot: usize,
    pub conditions: Conditions,
}

#[derive(Debug, Clone)]
pub struct Buffer {
    pub name: String,
    pub size: BufferSize,
    pub format: BufferFormat,
    pub clear: [f32; 4],
    pub repeats: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum BufferSize {
    /// The layer's, divided by this.
    Divided(f32),
    /// The layer's shape, with a longer side of this.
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

/// Combos, each with a comparison such as `ge`, and a number.
#[derive(Debug, Default)]
pub struct Conditions(Vec<(String, String, f64)>);

const FILE_KEYS: &str = "passes fbos name description group preview version dependencies replacementkey \
    performance editable gizmos functions";
const STEP_KEYS: &str = "material target bind command source compose conditions id";

impl EffectFile {
    pub fn read(value: &Value) -> Self {
        let mut unread: Vec<_> = json::other_keys(value, FILE_KEYS).map(String::from).collect();
        let mut steps = Vec::new();
        for step in value.list("passes") {
            unread.extend(json::other_keys(step, STEP_KEYS).map(String::from));
            match Step::read(step) {
                Some(step) => steps.push(step),
                None => unread.push(step.text("command").unwrap_or("passes").into()),
            }
        }
        Self { steps, buffers: value.list("fbos").iter().map(Buffer::read).collect(), unread }
    }
}

impl Step {
    fn read(value: &Value) -> Option<Self> {
        let bind = |bind: &Value| {
            let slot = bind.number("index")? as usize;
            Some(Bind { name: bind.text("name")?.into(), slot, conditions: Conditions::read(bind) })
        };
        let action = match (value.text("material"), value.text("command").map(str::to_ascii_lowercase).as_deref()) {
            (Some(material), _) => Action::Draw(material.into(), value.list("bind").iter().filter_map(bind).collect()),
            (None, Some("copy")) => Action::Copy(value.text("source")?.into()),
            (None, Some("swap")) => Action::Swap(value.text("source")?.into()),
            _ => return None,
        };
        Some(Self { action, target: value.text("target").map(Into::into), conditions: Conditions::read(value) })
    }
}

impl Buffer {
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
            clear: value.field("clear").and_then(JsonExt::to_vector).unwrap_or_default().0,
            repeats: value.text("uvs").is_some_and(|uvs| uvs.eq_ignore_ascii_case("repeat")),
        }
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
            Some((combo.to_ascii_uppercase(), comparison, test.to_number().or(test.number("value"))?))
        };
        Self(value.list("conditions").iter().flat_map(JsonExt::members).filter_map(read).collect())
    }

    pub fn hold(&self, combo: impl Fn(&str) -> i32) -> bool {
        self.0.iter().all(|(name, comparison, number)| {
            let order = f64::from(combo(name)).total_cmp(number);
            match comparison.as_str() {
                "ge" => order.is_ge(),
                "gt" => order.is_gt(),
                "le" => order.is_le(),
                "lt" => order.is_lt(),
                _ => order.is_eq(),
            }
        })
    }
}

impl Buffer {
    pub fn size_for(&self, image: UVec2) -> UVec2 {
        let image = image.as_vec2();
        whole_pixels(match self.size {
            BufferSize::Divided(divisor) => (image / divisor).floor(),
            BufferSize::Fitted(side) => image * side / image.max_element(),
            BufferSize::Fixed(size) => size.into(),
        })
    }
}

/// Rounds a size to one that a render target may have.
pub fn whole_pixels(size: Vec2) -> UVec2 {
    size.abs().round().as_uvec2().clamp(UVec2::ONE, UVec2::splat(limits::IMAGE_SIDE))
}
