//! The form of glpaper, GLSL Sandbox and glslViewer: a `main` that reads uniforms, and writes its colour to a global.

use crate::glsl::{Input, Type};
use crate::token::Token;

pub const PROLOGUE: &str = "vec4 gl_FragColor;\n";
/// GLSL Sandbox shows the plane from -0.5 to 0.5 upwards.
const SET_SURFACE_POSITION: &str = "surfacePosition = (gl_FragCoord.xy - 0.5 * iResolution.xy) / iResolution.y;";

/// Returns the code that calls `main`, if the shader defines that.
pub fn epilogue_for(tokens: &[Token]) -> Option<String> {
    let words: Vec<_> = tokens.iter().map(|token| &*token.text).collect();
    words.windows(3).find(|words| *words == ["void", "main", "("])?;
    let own_output = words.windows(5).find_map(|words| match words {
        ["out", "vec4", name, ";", _] | ["out", _, "vec4", name, ";"] => Some(*name),
        _ => None,
    });
    let has_surface = words.windows(3).any(|words| matches!(words, ["varying" | "in", "vec2", "surfacePosition"]));
    let set_up = if has_surface { SET_SURFACE_POSITION } else { "" };
    Some(format!("vec4 walld_shade() {{ {set_up} main(); return {}; }}", own_output.unwrap_or("gl_FragColor")))
}

/// Returns the values that such a shader gets if it declares them.
pub fn uniforms() -> impl Iterator<Item = Input> {
    let values = [
        ("time", Type::FLOAT, "u.time"),
        ("u_time", Type::FLOAT, "u.time"),
        ("resolution", Type::vec(2), "u.resolution"),
        ("u_resolution", Type::vec(2), "u.resolution"),
        ("mouse", Type::vec(2), "vec2f(u.pointer.x / u.resolution.x, 1.0 - u.pointer.y / u.resolution.y)"),
        ("u_mouse", Type::vec(2), "vec2f(u.pointer.x, u.resolution.y - u.pointer.y)"),
        ("surfaceSize", Type::vec(2), "vec2f(u.resolution.x / u.resolution.y, 1.0)"),
    ];
    values.into_iter().map(|(name, ty, wgsl)| Input { name: name.into(), ty, wgsl: wgsl.into() })
}
