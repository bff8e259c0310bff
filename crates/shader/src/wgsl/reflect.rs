//! What a shader reads, which is all that can make it draw again.

use naga::{Block, Expression, Module, Statement, TypeInner};

use crate::{CHANNELS, Property};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ShaderUsage {
    /// Anything that changes from tick to tick.
    pub time: bool,
    pub date: bool,
    pub pointer: bool,
    pub theme: bool,
    pub spectrum: bool,
    /// It lets what is under it show through.
    pub discards: bool,
    pub channels: [bool; CHANNELS],
    /// By their indices in the scene.
    pub properties: Vec<usize>,
}

impl ShaderUsage {
    /// `module` holds only what its entry points reach.
    pub(super) fn of(module: &Module, properties: &[Property]) -> Self {
        let mut reads =
            Self { properties: properties.iter().map(|property| property.index).collect(), ..Self::default() };
        let functions = module.functions.iter().map(|(_, function)| function);
        for function in functions.chain(module.entry_points.iter().map(|entry| &entry.function)) {
            reads.discards |= discards(&function.body);
            let global = |handle| match function.expressions[handle] {
                Expression::GlobalVariable(global) => Some(&module.global_variables[global]),
                _ => None,
            };
            let members_of_u =
                |handle| match global(handle).map(|global| (global.name.as_deref(), &module.types[global.ty].inner)) {
                    Some((Some("u"), TypeInner::Struct { members, .. })) => &members[..],
                    _ => &[],
                };
            for (_, expression) in function.expressions.iter() {
                let members = match *expression {
                    Expression::AccessIndex { base, index } => members_of_u(base).get(index as usize..=index as usize),
                    Expression::Load { pointer } => Some(members_of_u(pointer)),
                    _ => None,
                };
                members
                    .into_iter()
                    .flatten()
                    .filter_map(|member| member.name.as_deref())
                    .for_each(|name| reads.note(name));
            }
        }
        for (index, is_read) in reads.channels.iter_mut().enumerate() {
            let name = Some(format!("walld_channel{index}"));
            *is_read = module.global_variables.iter().any(|(_, global)| global.name == name);
        }
        reads
    }

    pub fn add(&mut self, other: &Self) {
        self.time |= other.time;
        self.date |= other.date;
        self.pointer |= other.pointer;
        self.theme |= other.theme;
        self.spectrum |= other.spectrum;
        self.properties.extend(&other.properties);
    }

    fn note(&mut self, member: &str) {
        match member {
            "time" | "walld_seconds" | "walld_step" | "walld_frame" => self.time = true,
            "walld_date" => (self.time, self.date) = (true, true),
            "pointer" | "walld_mouse" => self.pointer = true,
            "ink" | "backdrop" | "opacity" => self.theme = true,
            "walld_bands" => self.spectrum = true,
            _ => {}
        }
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
