//! Compiles a GLSL file that defines `mainImage` or `main`, with the inputs that Shadertoy provides.

mod plain_main;

use std::collections::HashSet;
use std::rc::Rc;

use walld_format::{Error, ErrorKind};

use crate::diagnostic::Diagnostic;
use crate::glsl::{self, Host, Input, Type};
use crate::isolation::run_isolated;
use crate::property::{PropertyKind, ShaderProperty};
use crate::source::SourceFile;
use crate::wgsl::{self, CHANNELS, CompiledShader};

const PROLOGUE: &str = "#define GL_ES 1\n#define __VERSION__ 300\n#define HW_PERFORMANCE 1\n";
/// The call of `mainImage` is written in GLSL, since some shaders wrap the function in a macro of the same name.
const EPILOGUE: &str =
    "vec4 walld_shade() { vec4 walld_color; mainImage(walld_color, gl_FragCoord.xy); return walld_color; }";

// Indices into the list of texts that are compiled together.
const COMMON_FILE: usize = 2;
const SOURCE_FILE: usize = 3;
const EPILOGUE_FILE: usize = 4;

/// Whether a pass draws the visible image, or fills a buffer for other passes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ShadertoyTarget {
    Image,
    Buffer,
}

/// Compiles one pass. `common` is the code that all passes of the shader share.
pub fn compile_shadertoy(
    source: &SourceFile,
    common: Option<&SourceFile>,
    target: ShadertoyTarget,
    properties: &[ShaderProperty],
) -> Result<CompiledShader, Error> {
    let texts = [glsl::LIBRARY, PROLOGUE, common.map_or("", |common| &common.text), &source.text, EPILOGUE];
    let to_error = |diagnostic: Diagnostic| match (diagnostic.location.file, common) {
        (COMMON_FILE, Some(common)) => common.to_error(diagnostic),
        (SOURCE_FILE, _) => source.to_error(diagnostic),
        (EPILOGUE_FILE, _) if diagnostic.message.contains("mainImage") => {
            let message = "it has no `void mainImage(out vec4 fragColor, in vec2 fragCoord)` and no `void main()`";
            Error::new(&source.name, ErrorKind::invalid(message))
        }
        _ => Error::new(&source.name, ErrorKind::Invalid(diagnostic.message)),
    };
    run_isolated(&source.name, || {
        let mut tokens = glsl::preprocess(&texts, &[]).map_err(to_error)?;
        let plain_epilogue = plain_main::epilogue_for(&tokens);
        if let Some(epilogue) = &plain_epilogue {
            let prologue = [PROLOGUE, plain_main::PROLOGUE].concat();
            let texts = [glsl::LIBRARY, &prologue, texts[COMMON_FILE], texts[SOURCE_FILE], epilogue];
            tokens = glsl::preprocess(&texts, &[]).map_err(to_error)?;
        }
        let words: HashSet<_> = tokens.iter().map(|token| &*token.text).collect();
        let used: Vec<_> = properties.iter().filter(|property| words.contains(property.key)).cloned().collect();
        let mut uniforms: Vec<_> = used.iter().map(property_input).collect();
        uniforms.extend(plain_epilogue.iter().flat_map(|_| plain_main::uniforms()));
        let host = Host {
            hides_literals: false,
            inputs: &built_in_inputs(),
            variables: &[],
            uniforms: &uniforms,
            flips_y: target == ShadertoyTarget::Image,
        };
        let translation = glsl::translate(&tokens, &host).map_err(to_error)?;

        let entry_points = match target {
            ShadertoyTarget::Image => [include_str!("image.wgsl"), wgsl::LAYER_ENTRY_POINTS].concat(),
            ShadertoyTarget::Buffer => include_str!("buffer.wgsl").into(),
        };
        let shade = translation.function("walld_shade").unwrap_or_default();
        let glue = [include_str!("channels.wgsl"), &entry_points.replace("walld_shade", shade)].concat();
        let (module, usage) = wgsl::compile_with_prelude(&translation.wgsl, &glue, &used)
            .map_err(|diagnostic| to_error(translation.map_to_source(diagnostic)))?;
        let unbound = translation.unbound_uniforms.iter().map(ToString::to_string).collect();
        Ok(CompiledShader { name: source.name.clone(), module, usage, unbound_uniforms: unbound })
    })
}

fn built_in_inputs() -> Vec<Input> {
    let per_channel = |item| Type::Array(Rc::new(item), CHANNELS);
    let values = [
        ("gl_FragCoord", Type::vec(4), "walld_coordinate"),
        ("iResolution", Type::vec(3), "vec3f(u.resolution, 1.0)"),
        ("iTime", Type::FLOAT, "u.time"),
        ("iGlobalTime", Type::FLOAT, "u.time"),
        ("iTimeDelta", Type::FLOAT, "u.walld_step"),
        ("iFrameRate", Type::FLOAT, "(1.0 / u.walld_step)"),
        ("iFrame", Type::INT, "u.walld_frame"),
        ("iMouse", Type::vec(4), "u.walld_mouse"),
        ("iDate", Type::vec(4), "u.walld_date"),
        ("iSampleRate", Type::FLOAT, "44100f"),
        ("iChannelTime", per_channel(Type::FLOAT), "array<f32, 4>()"),
        ("iChannelResolution", per_channel(Type::vec(3)), "u.walld_channel_sizes"),
    ];
    let channel =
        |index| Input { name: format!("iChannel{index}"), ty: Type::Sampler, wgsl: format!("walld_channel{index}") };
    let values = values.into_iter().map(|(name, ty, wgsl)| Input { name: name.into(), ty, wgsl: wgsl.into() });
    values.chain((0..CHANNELS).map(channel)).collect()
}

fn property_input(property: &ShaderProperty) -> Input {
    let ty = match property.kind {
        PropertyKind::Bool => Type::BOOL,
        PropertyKind::Number => Type::FLOAT,
        PropertyKind::Color => Type::vec(3),
    };
    Input { name: property.key.into(), ty, wgsl: property.wgsl() }
}
