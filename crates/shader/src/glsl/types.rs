//! GLSL's types, their names in WGSL, and the implicit conversions between them.

use std::fmt;
use std::rc::Rc;

use super::syntax::Name;

/// The kinds of scalar. An operation on two different kinds converts to the later one.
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
    /// A vector of this width. A scalar is a vector of width 1.
    Vector(Scalar, usize),
    /// A matrix with this many columns and rows.
    Matrix(usize, usize),
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
    Sampler,
}

#[derive(Debug)]
pub struct Struct {
    pub name: Name,
    /// The name in the translation, which is unique.
    pub wgsl: String,
    pub members: Vec<(Name, Type)>,
    pub components: usize,
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.wgsl == other.wgsl
    }
}

impl Scalar {
    const ALL: [Self; 4] = [Self::Bool, Self::Int, Self::Uint, Self::Float];

    fn glsl(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Float => "float",
        }
    }

    /// Returns the GLSL name of a vector of this kind, without its width.
    fn vector_prefix(self) -> &'static str {
        match self {
            Self::Bool => "bvec",
            Self::Int => "ivec",
            Self::Uint => "uvec",
            Self::Float => "vec",
        }
    }

    fn wgsl(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int => "i32",
            Self::Uint => "u32",
            Self::Float => "f32",
        }
    }
}

impl Type {
    pub const BOOL: Self = Self::Vector(Scalar::Bool, 1);
    pub const INT: Self = Self::Vector(Scalar::Int, 1);
    pub const FLOAT: Self = Self::vec(1);

    pub const fn vec(width: usize) -> Self {
        Self::Vector(Scalar::Float, width)
    }

    /// Returns the built-in type of this name.
    pub fn named(name: &str) -> Option<Self> {
        let width = |digit: &str| digit.parse().ok().filter(|width| (2..=4).contains(width));
        match (name, name.strip_prefix("mat")) {
            ("void", _) => Some(Self::Void),
            ("sampler2D", _) => Some(Self::Sampler),
            (_, Some(shape)) => {
                let (columns, rows) = shape.split_once('x').unwrap_or((shape, shape));
                Some(Self::Matrix(width(columns)?, width(rows)?))
            }
            _ => Scalar::ALL.into_iter().find_map(|kind| {
                let width = if name == kind.glsl() { 1 } else { width(name.strip_prefix(kind.vector_prefix())?)? };
                Some(Self::Vector(kind, width))
            }),
        }
    }

    pub fn wgsl(&self) -> String {
        match self {
            Self::Void => "void".into(),
            Self::Vector(kind, 1) => kind.wgsl().into(),
            Self::Vector(kind, width) => format!("vec{width}<{}>", kind.wgsl()),
            Self::Matrix(columns, rows) => format!("mat{columns}x{rows}f"),
            Self::Array(item, count) => format!("array<{}, {count}>", item.wgsl()),
            Self::Struct(definition) => definition.wgsl.clone(),
            Self::Sampler => "texture_2d<f32>".into(),
        }
    }

    /// Returns the number of scalars in a value of this type.
    pub fn components(&self) -> usize {
        match self {
            Self::Void | Self::Sampler => 0,
            Self::Vector(_, width) => *width,
            Self::Matrix(columns, rows) => columns * rows,
            Self::Array(item, count) => item.components().saturating_mul(*count),
            Self::Struct(definition) => definition.components,
        }
    }

    /// Returns the type that indexing gives and the number of elements, or `None` if the type cannot be indexed.
    pub fn elements(&self) -> Option<(Self, usize)> {
        match self {
            Self::Vector(kind, width @ 2..) => Some((Self::Vector(*kind, 1), *width)),
            Self::Matrix(columns, rows) => Some((Self::vec(*rows), *columns)),
            Self::Array(item, count) => Some(((**item).clone(), *count)),
            _ => None,
        }
    }

    /// Returns the cost of converting implicitly to `wanted`, which ranks overloads, or `None` if that is impossible.
    ///
    /// Besides GLSL's own conversions, HLSL's are allowed: between any kinds, from a scalar to a vector, and
    /// from a vector to a shorter one.
    pub fn conversion_cost(&self, wanted: &Self) -> Option<u32> {
        let (&Self::Vector(kind, width), &Self::Vector(wanted_kind, wanted_width)) = (self, wanted) else {
            return (self == wanted).then_some(0);
        };
        let of_kind = match kind {
            _ if kind == wanted_kind => 0,
            Scalar::Int | Scalar::Uint if wanted_kind > kind => 1,
            _ => HLSL_ONLY_COST,
        };
        match width {
            _ if width == wanted_width => Some(of_kind),
            1 => Some(of_kind + 4 * HLSL_ONLY_COST),
            _ => (width > wanted_width).then_some(of_kind + 16 * HLSL_ONLY_COST),
        }
    }
}

/// The lowest cost of a conversion that strict GLSL rejects.
pub const HLSL_ONLY_COST: u32 = 32;

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Void => write!(f, "void"),
            Self::Vector(kind, 1) => write!(f, "{}", kind.glsl()),
            Self::Vector(kind, width) => write!(f, "{}{width}", kind.vector_prefix()),
            Self::Matrix(columns, rows) if columns == rows => write!(f, "mat{columns}"),
            Self::Matrix(columns, rows) => write!(f, "mat{columns}x{rows}"),
            Self::Array(item, count) => write!(f, "{item}[{count}]"),
            Self::Struct(definition) => write!(f, "{}", definition.name),
            Self::Sampler => write!(f, "sampler2D"),
        }
    }
}
