//! Compiles the shader of a layer: the user's code, then walld's entry points and prelude.

use std::collections::HashSet;

use naga::Module;
use walld_base::text;
use walld_format::{Error, ErrorKind, InFile};

use super::complexity;
use super::reflect::ShaderUsage;
use super::validate::validate;
use crate::diagnostic::{self, Diagnostic, SourceLocation};
use crate::isolation::run_isolated;
use crate::property::{PropertyKind, ShaderProperty};
use crate::source::SourceFile;
use crate::token::{Language, Token, TokenKind, tokenize};

pub const LAYER_ENTRY_POINTS: &str = include_str!("layer.wgsl");
const PRELUDE: &str = include_str!("prelude.wgsl");
const UNIFORM_MEMBERS: [&str; 6] = ["resolution", "time", "ink", "backdrop", "opacity", "pointer"];
const REQUIRED_FUNCTION: &str = "`fn background(pos: vec2f) -> vec4f`";

/// A validated module with the bindings of `prelude.wgsl`.
#[derive(Debug)]
pub struct CompiledShader {
    pub name: String,
    pub module: Module,
    pub usage: ShaderUsage,
    /// The uniforms that the shader declares and walld has no value for.
    pub unbound_uniforms: Vec<String>,
}

/// Compiles a WGSL file that defines `background`.
pub fn compile_wgsl(source: &SourceFile, properties: &[ShaderProperty]) -> Result<CompiledShader, Error> {
    run_isolated(&source.name, || {
        let tokens = tokenize(&source.text, 0, Language::Wgsl).map_err(|diagnostic| source.to_error(diagnostic))?;
        complexity::check_depth(&tokens).map_err(|diagnostic| source.to_error(diagnostic))?;
        let Some([_, function]) = tokens.windows(2).find(|pair| pair[0].is("fn") && pair[1].is("background")) else {
            return Err(ErrorKind::invalid(format!("it has no {REQUIRED_FUNCTION}"))).in_file(&source.name);
        };
        // A property's key may not be a valid name. Only keys that the shader uses as members are declared.
        let members = tokens.windows(2).filter(|pair| pair[0].is(".") && pair[1].kind == TokenKind::Identifier);
        let members: HashSet<_> = members.map(|pair| &*pair[1].text).collect();
        let used: Vec<_> = properties.iter().filter(|property| members.contains(property.key)).cloned().collect();

        let user_lines = source.text.split('\n').count();
        let glue = declare_props(&used) + LAYER_ENTRY_POINTS;
        let (module, usage) = compile_with_prelude(&source.text, &glue, &used).map_err(|diagnostic| {
            if diagnostic.location.line <= user_lines {
                let message = describe_missing_member(&tokens, diagnostic.location, properties);
                return source.to_error(Diagnostic { message: message.unwrap_or(diagnostic.message), ..diagnostic });
            }
            // An error in walld's own code most likely means that `background` has the wrong signature.
            let message = format!("walld needs {REQUIRED_FUNCTION}: {}", diagnostic.message);
            source.to_error(Diagnostic { location: function.location, message })
        })?;
        Ok(CompiledShader { name: source.name.clone(), module, usage, unbound_uniforms: Vec::new() })
    })
}

/// Compiles `user_code`, followed by `glue` and the prelude.
pub fn compile_with_prelude(
    user_code: &str,
    glue: &str,
    properties: &[ShaderProperty],
) -> diagnostic::Result<(Module, ShaderUsage)> {
    let property_count = properties.iter().map(|property| property.index + 1).max().unwrap_or(1);
    let text = format!("{user_code}\n{glue}\n{PRELUDE}\nconst walld_property_count = {property_count};");
    let module = validate(&text, user_code.len())?;
    let usage = ShaderUsage::reflect(&module, properties);
    Ok((module, usage))
}

/// Explains an error at the name after `props.` or `u.`, if that name is what is wrong.
fn describe_missing_member(
    tokens: &[Token],
    location: SourceLocation,
    properties: &[ShaderProperty],
) -> Option<String> {
    let [owner, _, member] = tokens.windows(3).find(|three| three[1].is(".") && three[2].location == location)? else {
        return None;
    };
    let name = &*member.text;
    let keys = || properties.iter().map(|property| property.key);
    if owner.is("props") && keys().all(|key| key != name) {
        let hint = text::suggestion(name, keys());
        Some(format!("project.json has no slider, color, bool or combo property \"{name}\"{hint}"))
    } else if owner.is("u") && !UNIFORM_MEMBERS.contains(&name) {
        Some(format!("`u` has no `{name}`; use {}", text::alternatives(UNIFORM_MEMBERS)))
    } else {
        None
    }
}

/// Declares `props`, and the function that fills it. It is a private variable, since a uniform cannot hold a `bool`.
fn declare_props(properties: &[ShaderProperty]) -> String {
    let mut members = String::new();
    let mut copies = String::new();
    for property in properties {
        let ty = match property.kind {
            PropertyKind::Bool => "bool",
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
