//! Finds out which inputs a shader reads. Only a change in one of those can make it draw again.

use naga::{Block, Expression, Function, Handle, Module, Statement, StructMember, TypeInner};

use super::bindings::CHANNELS;
use crate::property::ShaderProperty;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ShaderUsage {
    /// Whether the shader reads any value that changes from tick to tick.
    pub time: bool,
    pub date: bool,
    pub pointer: bool,
    pub theme: bool,
    pub spectrum: bool,
    /// Whether the shader can discard a pixel, which lets the layers below show through.
    pub discards: bool,
    pub channels: [bool; CHANNELS],
    /// The indices, among the scene's user properties, of those that the shader reads.
    pub properties: Vec<usize>,
}

impl ShaderUsage {
    /// `module` must already be reduced to what its entry points reach.
    pub(super) fn reflect(module: &Module, properties: &[ShaderProperty]) -> Self {
        let mut usage =
            Self { properties: properties.iter().map(|property| property.index).collect(), ..Self::default() };
        let functions = module.functions.iter().map(|(_, function)| function);
        for function in functions.chain(module.entry_points.iter().map(|entry| &entry.function)) {
            usage.discards |= discards(&function.body);
            for (_, expression) in function.expressions.iter() {
                for member in uniforms_read(module, function, expression) {
                    usage.record_uniform(member.name.as_deref().unwrap_or_default());
                }
            }
        }
        for (index, is_read) in usage.channels.iter_mut().enumerate() {
            let name = Some(format!("walld_channel{index}"));
            *is_read = module.global_variables.iter().any(|(_, global)| global.name == name);
        }
        usage
    }

    /// Adds the uniforms and properties that another pass reads. `channels` and `discards` stay those of this pass.
    pub fn merge(&mut self, other: &Self) {
        self.time |= other.time;
        self.date |= other.date;
        self.pointer |= other.pointer;
        self.theme |= other.theme;
        self.spectrum |= other.spectrum;
        self.properties.extend(&other.properties);
    }

    fn record_uniform(&mut self, member: &str) {
        match member {
            "time" | "walld_seconds" | "walld_step" | "walld_frame" => self.time = true,
            "walld_date" => {
                self.time = true;
                self.date = true;
            }
            "pointer" | "walld_mouse" => self.pointer = true,
            "ink" | "backdrop" | "opacity" => self.theme = true,
            "walld_bands" => self.spectrum = true,
            _ => {}
        }
    }
}

/// Returns the members of the uniform struct `u` that one expression reads.
fn uniforms_read<'m>(module: &'m Module, function: &Function, expression: &Expression) -> &'m [StructMember] {
    let members_of_u = |handle: Handle<Expression>| -> &'m [StructMember] {
        let Expression::GlobalVariable(global) = function.expressions[handle] else { return &[] };
        let global = &module.global_variables[global];
        match &module.types[global.ty].inner {
            TypeInner::Struct { members, .. } if global.name.as_deref() == Some("u") => members,
            _ => &[],
        }
    };
    match *expression {
        Expression::AccessIndex { base, index } => {
            members_of_u(base).get(index as usize).map_or(&[], std::slice::from_ref)
        }
        Expression::Load { pointer } => members_of_u(pointer),
        _ => &[],
    }
}

fn discards(block: &Block) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Kill => true,
        Statement::Block(inner) => discards(inner),
        Statement::If { accept, reject, .. } => discards(accept) || discards(reject),
        Statement::Loop { body, continuing, .. } => discards(body) || discards(continuing),
        Statement::Switch { cases, .. } => cases.iter().any(|case| discards(&case.body)),
        _ => false,
    })
}
