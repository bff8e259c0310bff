//! A GLSL file with `mainImage`, in the surroundings that Shadertoy gives it.

use std::collections::HashSet;
use std::rc::Rc;

use walld_format::{Error, ErrorKind};

use crate::glsl::{self, Host, Input, Type};
use crate::token::Fault;
use crate::{CHANNELS, Compiled, Property, PropertyKind, Source, contained, wgsl};

const OPENING: &str = "#define GL_ES 1\n#define __VERSION__ 300\n#define HW_PERFORMANCE 1\n";
/// In GLSL, since some shaders wrap `mainImage` in a macro of that name.
const CLOSING: &str =
    "vec4 walld_shade() { vec4 walld_color; mainImage(walld_color, gl_FragCoord.xy); return walld_color; }";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Target {
    Image,
    Buffer,
}

pub fn compile_shadertoy(
    source: &Source,
    common: Option<&Source>,
    target: Target,
    properties: &[Property],
) -> Result<Compiled, Error> {
    let texts = [glsl::LIBRARY, OPENING, common.map_or("", |common| &common.text), &source.text, CLOSING];
    let blame = |fault: Fault| match (fault.place.file, common) {
        (2, Some(common)) => common.blame(fault),
        (3, _) => source.blame(fault),
        (4, _) if fault.message.contains("mainImage") => {
            let message =
                "it has no `void mainImage(out vec4 fragColor, in vec2 fragCoord)`, as a Shadertoy shader must";
            Error { file: source.name.clone(), cause: ErrorKind::broken(message) }
        }
        _ => Error { file: source.name.clone(), cause: ErrorKind::Broken(fault.message) },
    };
    contained(&source.name, || {
        let tokens = glsl::preprocess(&texts, &[]).map_err(blame)?;
        let words: HashSet<_> = tokens.iter().map(|token| &*token.text).collect();
        let named: Vec<_> = properties.iter().filter(|property| words.contains(property.key)).cloned().collect();
        let uniforms: Vec<_> = named.iter().map(uniform).collect();
        let host = Host { inputs: &inputs(), variables: &[], uniforms: &uniforms, flips_y: target == Target::Image };
        let translation = glsl::translate(&tokens, &host).map_err(blame)?;

        let entry_points = match target {
            Target::Image => [include_str!("image.wgsl"), wgsl::LAYER].concat(),
            Target::Buffer => include_str!("buffer.wgsl").into(),
        };
        let shade = translation.function("walld_shade").unwrap_or_default();
        let rest = [include_str!("channels.wgsl"), &entry_points.replace("walld_shade", shade)].concat();
        let (module, reads) = wgsl::build(&translation.wgsl, &rest, &named).map_err(|fault| {
            let place = translation.places.get(fault.place.line - 1).copied().unwrap_or_default();
            blame(Fault { place, ..fault })
        })?;
        let unsupplied = translation.unsupplied.iter().map(ToString::to_string).collect();
        Ok(Compiled { name: source.name.clone(), module, reads, unsupplied })
    })
}

fn inputs() -> Vec<Input> {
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

fn uniform(property: &Property) -> Input {
    let ty = match property.kind {
        PropertyKind::Flag => Type::BOOL,
        PropertyKind::Number => Type::FLOAT,
        PropertyKind::Color => Type::vec(3),
    };
    Input { name: property.key.into(), ty, wgsl: property.wgsl() }
}
