//! Translates GLSL's built-in functions, and those of HLSL that Wallpaper Engine's shaders use.

use super::call::Argument;
use super::expression::common_type;
use super::{Emitter, Value};
use crate::diagnostic::Result;
use crate::glsl::types::Scalar::{Bool, Float, Int, Uint};
use crate::glsl::types::Type;

const SAME_IN_WGSL: [&str; 22] = [
    "radians", "degrees", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "asinh", "acosh", "atanh",
    "exp", "log", "exp2", "log2", "sqrt", "floor", "ceil", "trunc", "fract",
];

/// The overload of a built-in that fits a call.
struct Overload {
    /// The types that the arguments are converted to.
    parameters: Vec<Type>,
    result: Type,
    /// WGSL in which `$0` stands for the first argument, and `$T` for the result type.
    template: String,
}

impl Emitter<'_> {
    /// Returns `None` if no built-in of this name takes these arguments.
    pub(super) fn builtin(&mut self, name: &str, arguments: &[Argument]) -> Result<Option<Value>> {
        let values: Vec<_> = arguments.iter().map(|(value, _)| value.clone()).collect();
        match (name, &values[..], comparison(name)) {
            (_, [left, right], Some(operator)) => {
                return self.per_component(operator, left.clone(), right.clone()).map(Some);
            }
            ("matrixCompMult", [left, right], _) => return self.per_column("*", left.clone(), right.clone()).map(Some),
            ("mul", [left, right], _) => {
                return match (&left.ty, &right.ty) {
                    (Type::Vector(_, 2..), Type::Vector(_, 2..)) => self.builtin("dot", arguments),
                    _ => self.binary("*", right.clone(), left.clone()).map(Some),
                };
            }
            ("modf", [number, _], _) => {
                let Some(whole) = self.builtin("trunc", &arguments[..1])? else { return Ok(None) };
                let (_, out_argument) = &arguments[1];
                self.store(out_argument, whole.clone())?;
                return self.binary("-", number.clone(), whole).map(Some);
            }
            _ => {}
        }
        let overload = match values.first().map(|first| &first.ty) {
            Some(Type::Sampler) => sampler_overload(name, &values),
            Some(&Type::Matrix(columns, rows)) => matrix_overload(name, columns, rows),
            _ => vector_overload(glsl_name(name), &values, self.host.flips_y),
        };
        let Some(Overload { parameters, result, template }) = overload else { return Ok(None) };
        let Some(passed) = self.convert_each(values, parameters.iter())? else { return Ok(None) };
        let mut wgsl = template.replace("$T", &result.wgsl());
        for (index, argument) in passed.iter().enumerate() {
            wgsl = wgsl.replace(&format!("${index}"), argument);
        }
        self.bind(wgsl, result).map(Some)
    }
}

/// Returns the GLSL name of an HLSL function, and any other name unchanged.
fn glsl_name(name: &str) -> &str {
    match name {
        "frac" => "fract",
        "lerp" => "mix",
        "atan2" => "atan",
        "ddx" => "dFdx",
        "ddy" => "dFdy",
        "rsqrt" => "inversesqrt",
        _ => name,
    }
}

fn comparison(name: &str) -> Option<&'static str> {
    Some(match name {
        "lessThan" => "<",
        "lessThanEqual" => "<=",
        "greaterThan" => ">",
        "greaterThanEqual" => ">=",
        "equal" => "==",
        "notEqual" => "!=",
        _ => return None,
    })
}

fn vector_overload(name: &str, values: &[Value], flips_y: bool) -> Option<Overload> {
    let Type::Vector(kind, width) = common_type(values)? else { return None };
    let of = |kind| Type::Vector(kind, width);
    let overload = |parameters: &[Type], result, template: &str| {
        Some(Overload { parameters: parameters.to_vec(), result, template: template.into() })
    };
    let all_of = |kind, count, template: &str| overload(&vec![of(kind); count], of(kind), template);
    let number = kind.max(Int);
    let real = || of(Float);
    let is_scalar = width == 1;
    // This is the template for a WGSL function of the same name with `count` arguments.
    let same = |count: usize| format!("{name}({})", ["$0", "$1", "$2"][..count].join(", "));
    match name {
        "saturate" => all_of(Float, 1, &same(1)),
        "fmod" => all_of(Float, 2, "$0 % $1"),
        "log10" => all_of(Float, 1, "log2($0) * 0.30103"),
        "atan" if values.len() == 2 => all_of(Float, 2, "atan2($0, $1)"),
        _ if SAME_IN_WGSL.contains(&name) => all_of(Float, 1, &same(1)),
        // Some drivers overflow on the way to ±1.
        "tanh" => all_of(Float, 1, "tanh(clamp($0, $T(-16), $T(16)))"),
        "round" | "roundEven" => all_of(Float, 1, "round($0)"),
        "inversesqrt" => all_of(Float, 1, "inverseSqrt($0)"),
        "pow" | "step" => all_of(Float, 2, &same(2)),
        "mod" => all_of(Float, 2, "$0 - $1 * floor($0 / $1)"),
        "abs" | "sign" => all_of(number, 1, &same(1)),
        "min" | "max" => all_of(number, 2, &same(2)),
        "clamp" => all_of(number, 3, &same(3)),
        "mix" if matches!(values.get(2)?.ty, Type::Vector(Bool, _)) => {
            overload(&[of(kind), of(kind), of(Bool)], of(kind), "select($0, $1, $2)")
        }
        "mix" | "smoothstep" | "fma" => all_of(Float, 3, &same(3)),
        "isnan" => overload(&[real()], of(Bool), &format!("{} > {}", magnitude_bits(width), infinity_bits(width))),
        "isinf" => overload(&[real()], of(Bool), &format!("{} == {}", magnitude_bits(width), infinity_bits(width))),

        "length" => overload(&[real()], Type::FLOAT, &same(1)),
        "distance" => overload(&[real(), real()], Type::FLOAT, &same(2)),
        "dot" => overload(&[real(), real()], Type::FLOAT, if is_scalar { "$0 * $1" } else { "dot($0, $1)" }),
        "cross" => overload(&[Type::vec(3), Type::vec(3)], Type::vec(3), &same(2)),
        "normalize" => all_of(Float, 1, if is_scalar { "sign($0)" } else { "normalize($0)" }),
        "reflect" => all_of(Float, 2, &same(2)),
        "refract" => overload(&[real(), real(), Type::FLOAT], real(), &same(3)),
        "faceforward" => all_of(Float, 3, "faceForward($0, $1, $2)"),
        "outerProduct" if !is_scalar => {
            let (_, rows) = values[0].ty.elements()?;
            let (_, columns) = values.get(1)?.ty.elements()?;
            let parts = super::comma_separated((0..columns).map(|column| format!("$0 * $1[{column}]")));
            overload(&[Type::vec(rows), Type::vec(columns)], Type::Matrix(columns, rows), &format!("$T({parts})"))
        }

        "any" | "all" => overload(&[of(Bool)], Type::BOOL, &same(1)),
        "not" => all_of(Bool, 1, "!$0"),
        "dFdx" => all_of(Float, 1, "dpdx($0)"),
        "dFdy" => all_of(Float, 1, if flips_y { "-dpdy($0)" } else { "dpdy($0)" }),
        "fwidth" => all_of(Float, 1, &same(1)),

        "floatBitsToInt" => overload(&[real()], of(Int), "bitcast<$T>($0)"),
        "floatBitsToUint" => overload(&[real()], of(Uint), "bitcast<$T>($0)"),
        "intBitsToFloat" => overload(&[of(Int)], real(), "bitcast<$T>($0)"),
        "uintBitsToFloat" => overload(&[of(Uint)], real(), "bitcast<$T>($0)"),
        _ => {
            let (unpacks, layout) = name.split_once("pack").filter(|(start, _)| matches!(*start, "" | "un"))?;
            let (wgsl, vector) = match layout {
                "Half2x16" => ("2x16float", Type::vec(2)),
                "Unorm2x16" => ("2x16unorm", Type::vec(2)),
                "Snorm2x16" => ("2x16snorm", Type::vec(2)),
                "Unorm4x8" => ("4x8unorm", Type::vec(4)),
                "Snorm4x8" => ("4x8snorm", Type::vec(4)),
                _ => return None,
            };
            let (from, to) =
                if unpacks.is_empty() { (vector, Type::Vector(Uint, 1)) } else { (Type::Vector(Uint, 1), vector) };
            overload(&[from], to, &format!("{unpacks}pack{wgsl}($0)"))
        }
    }
}

/// NaN and infinity are detected by their bits, since a driver may assume that no float is NaN.
fn magnitude_bits(width: usize) -> String {
    format!("(bitcast<{0}>($0) & {0}(0x7fffffffu))", Type::Vector(Uint, width).wgsl())
}

fn infinity_bits(width: usize) -> String {
    format!("{}(0x7f800000u)", Type::Vector(Uint, width).wgsl())
}

fn matrix_overload(name: &str, columns: usize, rows: usize) -> Option<Overload> {
    let result = match name {
        "transpose" => Type::Matrix(rows, columns),
        "determinant" if columns == rows => Type::FLOAT,
        _ => return None,
    };
    Some(Overload { parameters: vec![Type::Matrix(columns, rows)], result, template: format!("{name}($0)") })
}

fn sampler_overload(name: &str, values: &[Value]) -> Option<Overload> {
    let uv = Type::vec(2);
    let texel = Type::Vector(Int, 2);
    // WGSL's offsets must be constant, and every value here is a `let`, so an offset is added to the coordinate.
    let shifted = |offset| format!("$1 + vec2f({offset}) / vec2f(textureDimensions($0))");
    let (mut parameters, template) = match (name.replace("2D", "").as_str(), values.len()) {
        ("texture", 2) => (vec![uv], "textureSample($0, $0_sampler, $1)".into()),
        ("texture", _) => (vec![uv, Type::FLOAT], "textureSampleBias($0, $0_sampler, $1, $2)".into()),
        ("textureLod", _) => (vec![uv, Type::FLOAT], "textureSampleLevel($0, $0_sampler, $1, $2)".into()),
        ("textureGrad", _) => (vec![uv; 3], "textureSampleGrad($0, $0_sampler, $1, $2, $3)".into()),
        ("textureOffset", _) => (vec![uv, texel], format!("textureSample($0, $0_sampler, {})", shifted("$2"))),
        ("textureLodOffset", _) => {
            (vec![uv, Type::FLOAT, texel], format!("textureSampleLevel($0, $0_sampler, {}, $2)", shifted("$3")))
        }
        ("texelFetch", _) => (vec![texel, Type::INT], "textureLoad($0, $1, $2)".into()),
        ("texelFetchOffset", _) => (vec![texel.clone(), Type::INT, texel], "textureLoad($0, $1 + $3, $2)".into()),
        ("textureSize", _) => {
            let template = "$T(textureDimensions($0, $1))".into();
            return Some(Overload { parameters: vec![Type::Sampler, Type::INT], result: texel, template });
        }
        _ => return None,
    };
    parameters.insert(0, Type::Sampler);
    Some(Overload { parameters, result: Type::vec(4), template })
}
