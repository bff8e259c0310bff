//! A WGSL file with `background`, and the way from any WGSL to a module.

mod complexity;
mod reflect;

use std::collections::HashSet;

use naga::compact::{KeepUnused, compact};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Module, Span};
pub use reflect::ShaderUsage;
use walld_format::{Error, ErrorKind, InFile};

use crate::token::{self, Fault, Kind, Language, Place, tokenize};
use crate::{Compiled, FRAGMENT, Property, PropertyKind, Source, VERTEX, contained};

pub const LAYER: &str = include_str!("layer.wgsl");
const PRELUDE: &str = include_str!("prelude.wgsl");
const CONTRACT: &str = "`fn background(pos: vec2f) -> vec4f`";

pub fn compile_wgsl(source: &Source, properties: &[Property]) -> Result<Compiled, Error> {
    contained(&source.name, || {
        let tokens = tokenize(&source.text, 0, Language::Wgsl).map_err(|fault| source.blame(fault))?;
        complexity::check_depth(&tokens).map_err(|fault| source.blame(fault))?;
        let Some([_, function]) = tokens.windows(2).find(|pair| pair[0].is("fn") && pair[1].is("background")) else {
            return Err(ErrorKind::broken(format!("it has no {CONTRACT}"))).in_file(&source.name);
        };
        // A key may be anything. One that the shader writes as a member can be one.
        let members = tokens.windows(2).filter(|pair| pair[0].is(".") && pair[1].kind == Kind::Word);
        let members: HashSet<_> = members.map(|pair| &*pair[1].text).collect();
        let named: Vec<_> = properties.iter().filter(|property| members.contains(property.key)).cloned().collect();

        let own_lines = source.text.split('\n').count();
        let (module, reads) = build(&source.text, &(props(&named) + LAYER), &named).map_err(|fault| {
            source.blame(match fault.place.line <= own_lines {
                true => fault,
                false => Fault { place: function.place, message: format!("walld needs {CONTRACT}: {}", fault.message) },
            })
        })?;
        Ok(Compiled { name: source.name.clone(), module, reads, unsupplied: Vec::new() })
    })
}

/// `props` is a private variable, since a uniform cannot hold a `bool`.
fn props(properties: &[Property]) -> String {
    let (mut members, mut copies) = (String::new(), String::new());
    for property in properties {
        let ty = match property.kind {
            PropertyKind::Flag => "bool",
            PropertyKind::Number => "f32",
            PropertyKind::Color => "vec3f",
        };
        members += &format!("{}: {ty}, ", property.key);
        copies += &format!("props.{} = {}; ", property.key, property.wgsl());
    }
    format!(
        "struct walld_Props {{ {members} walld_end: f32 }} var<private> props: walld_Props; fn walld_start() {{ {copies} }}\n"
    )
}

/// Compiles `own`, followed by `rest` and the prelude. A fault lies in `own` if any part of it does.
pub fn build(own: &str, rest: &str, properties: &[Property]) -> token::Result<(Module, ShaderUsage)> {
    let property_count = properties.iter().map(|property| property.index + 1).max().unwrap_or(1);
    let text = format!("{own}\n{rest}\n{PRELUDE}\nconst walld_property_count = {property_count};");
    let module = check(&text, own.len())?;
    let reads = ShaderUsage::of(&module, properties);
    Ok((module, reads))
}

/// Parses and validates a whole module. A fault lies in the first `own_len` bytes if any part of it does.
pub fn check(text: &str, own_len: usize) -> token::Result<Module> {
    let locate = |spans: &mut dyn Iterator<Item = Span>| {
        let start = spans.filter_map(|span| Some(span.to_range()?.start)).find(|&start| start <= own_len);
        let mut lines = text[..start.unwrap_or(text.len())].split('\n');
        Place {
            file: 0,
            line: lines.clone().count(),
            column: lines.next_back().map_or(0, |line| line.chars().count()) + 1,
        }
    };
    let mut module = naga::front::wgsl::parse_str(text).map_err(|error| {
        let notes = error.labels().map(|(_, label)| label).chain(error.notes());
        let notes: Vec<_> = notes.filter(|note| !error.message().contains(note)).collect();
        let message = if notes.is_empty() {
            error.message().into()
        } else {
            format!("{} ({})", error.message(), notes.join("; "))
        };
        Fault { place: locate(&mut error.labels().map(|(span, _)| span)), message }
    })?;
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).map_err(|error| {
        // The outer causes only name the way down to the last, and the last span is the narrowest.
        let causes = std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| cause.source());
        let spans: Vec<_> = error.spans().map(|(span, _)| *span).collect();
        Fault {
            place: locate(&mut spans.into_iter().rev()),
            message: causes.last().map(ToString::to_string).unwrap_or_default(),
        }
    })?;

    module.entry_points.retain(|entry| [VERTEX, FRAGMENT].contains(&&*entry.name));
    compact(&mut module, KeepUnused::No);
    complexity::check_module(&module)
        .map_err(|(span, message)| Fault { place: locate(&mut [span].into_iter()), message })?;
    Ok(module)
}
