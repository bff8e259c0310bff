use std::fmt;
use std::rc::Rc;

use super::syntax::Name;

/// Where two meet, the later wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Void,
    /// With a width of 1, a scalar.
    Vector(Scalar, usize),
    /// Columns and rows.
    Matrix(usize, usize),
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
    Sampler,
}

#[derive(Debug)]
pub struct Struct {
    pub name: Name,
    pub wgsl: String,
    pub members: Vec<(Name, Type)>,
    pub components: usize,
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.wgsl == other.wgsl
    }
}

/// Each kind's name in GLSL, the start of its vectors' names, and its name in WGSL.
const SCALARS: [(Scalar, &str, &str, &str); 4] = [
    (Scalar::Bool, "bool", "bvec", "bool"),
    (Scalar::Int, "int", "ivec", "i32"),
    (Scalar::Uint, "uint", "uvec", "u32"),
    (Scalar::Float, "float", "vec", "f32"),
];

impl Type {
    pub const BOOL: Self = Self::Vector(Scalar::Bool, 1);
    pub const INT: Self = Self::Vector(Scalar::Int, 1);
    pub const FLOAT: Self = Self::vec(1);

    pub const fn vec(width: usize) -> Self {
        Self::Vector(Scalar::Float, width)
    }

    /// A type that is built into the language.
    pub fn named(name: &str) -> Option<Self> {
        let width = |digit: &str| digit.parse().ok().filter(|width| (2..=4).contains(width));
        match (name, name.strip_prefix("mat")) {
            ("void", _) => Some(Self::Void),
            ("sampler2D", _) => Some(Self::Sampler),
            (_, Some(shape)) => {
                let (columns, rows) = shape.split_once('x').unwrap_or((shape, shape));
                Some(Self::Matrix(width(columns)?, width(rows)?))
            }
            _ => SCALARS.iter().find_map(|&(kind, scalar, vector, _)| {
                Some(Self::Vector(kind, if name == scalar { 1 } else { width(name.strip_prefix(vector)?)? }))
            }),
        }
    }

    pub fn wgsl(&self) -> String {
        match self {
            Self::Void => "void".into(),
            Self::Vector(kind, 1) => SCALARS[*kind as usize].3.into(),
            Self::Vector(kind, width) => format!("vec{width}<{}>", SCALARS[*kind as usize].3),
            Self::Matrix(columns, rows) => format!("mat{columns}x{rows}f"),
            Self::Array(item, count) => format!("array<{}, {count}>", item.wgsl()),
            Self::Struct(definition) => definition.wgsl.clone(),
            Self::Sampler => "texture_2d<f32>".into(),
        }
    }

    /// How many numbers a value holds.
    pub fn components(&self) -> usize {
        match self {
            Self::Void | Self::Sampler => 0,
            Self::Vector(_, width) => *width,
            Self::Matrix(columns, rows) => columns * rows,
            Self::Array(item, count) => item.components().saturating_mul(*count),
            Self::Struct(definition) => definition.components,
        }
    }

    /// What an index picks, and how many there are.
    pub fn items(&self) -> Option<(Self, usize)> {
        match self {
            Self::Vector(kind, width @ 2..) => Some((Self::Vector(*kind, 1), *width)),
            Self::Matrix(columns, rows) => Some((Self::vec(*rows), *columns)),
            Self::Array(item, count) => Some(((**item).clone(), *count)),
            _ => None,
        }
    }

    /// How much an implicit conversion loses, to choose among overloads. `None` if there is none.
    ///
    /// Beyond GLSL's own, any kind converts, a scalar widens and a vector is cut short, as in HLSL.
    pub fn distance_to(&self, wanted: &Self) -> Option<u32> {
        let (&Self::Vector(kind, width), &Self::Vector(wanted_kind, wanted_width)) = (self, wanted) else {
            return (self == wanted).then_some(0);
        };
        let of_kind = match kind {
            _ if kind == wanted_kind => 0,
            Scalar::Int | Scalar::Uint if wanted_kind > kind => 1,
            _ => BEYOND_GLSL,
        };
        match width {
            _ if width == wanted_width => Some(of_kind),
            1 => Some(of_kind + 4 * BEYOND_GLSL),
            _ => (width > wanted_width).then_some(of_kind + 16 * BEYOND_GLSL),
        }
    }
}

/// The least distance of a conversion that strict GLSL refuses.
pub const BEYOND_GLSL: u32 = 32;

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Void => write!(f, "void"),
            Self::Vector(kind, 1) => write!(f, "{}", SCALARS[*kind as usize].1),
            Self::Vector(kind, width) => write!(f, "{}{width}", SCALARS[*kind as usize].2),
            Self::Matrix(columns, rows) if columns == rows => write!(f, "mat{columns}"),
            Self::Matrix(columns, rows) => write!(f, "mat{columns}x{rows}"),
            Self::Array(item, count) => write!(f, "{item}[{count}]"),
            Self::Struct(definition) => write!(f, "{}", definition.name),
            Self::Sampler => write!(f, "sampler2D"),
        }
    }
}
