//! Translates reads and writes of variables and their parts: members, elements and swizzles.

use walld_base::text;

use super::{Emitter, ITEM_SUFFIX, Symbol, Value, WHOLE_SUFFIX};
use crate::diagnostic::Result;
use crate::glsl::syntax::{Expression, Node};
use crate::glsl::types::Type;

pub(super) const COMPONENT_NAMES: [char; 4] = ['x', 'y', 'z', 'w'];

/// A variable or a part of one, which can be read and perhaps assigned to.
pub(super) struct LValue {
    /// A path such as `a.m0[i]`, whose indices have been evaluated.
    path: Value,
    /// The components of a swizzle, which WGSL cannot assign at once. The list is empty without a swizzle.
    swizzle: Vec<usize>,
    is_writable: bool,
}

impl LValue {
    pub(super) fn temporary(value: Value) -> Self {
        Self { path: value, swizzle: Vec::new(), is_writable: false }
    }

    pub(super) fn ty(&self) -> Type {
        match self.path.ty {
            Type::Vector(kind, _) if !self.swizzle.is_empty() => Type::Vector(kind, self.swizzle.len()),
            _ => self.path.ty.clone(),
        }
    }

    fn part(self, accessor: &str, ty: Type) -> Self {
        Self { path: Value { wgsl: self.path.wgsl + accessor, ty }, swizzle: Vec::new(), ..self }
    }
}

impl Emitter<'_> {
    pub(super) fn resolve_lvalue(&mut self, expression: &Expression) -> Result<LValue> {
        let location = expression.location;
        match &expression.node {
            Node::Name(name) => match self.symbol(name).cloned() {
                Some(Symbol::Variable { value, is_writable, .. }) => {
                    Ok(LValue { path: value, swizzle: Vec::new(), is_writable })
                }
                _ => {
                    let hint = text::suggestion(name, self.declared.iter().map(|name| &**name));
                    location.fail(format!("`{name}` is not declared{hint}"))
                }
            },
            Node::Member(base, name) => {
                let base = self.resolve_lvalue(base)?;
                let ty = base.ty();
                member(base, name).map_or_else(|| location.fail(format!("a `{ty}` has no `{name}`")), Ok)
            }
            Node::Index(parts) => {
                let mut base = self.resolve_lvalue(&parts[0])?;
                if !base.swizzle.is_empty() {
                    base = LValue::temporary(self.load(&base)?);
                }
                let Some((item, _)) = base.ty().elements() else {
                    return location.fail(format!("a `{}` cannot be indexed", base.ty()));
                };
                let index = self.value_as(&parts[1], &Type::INT)?;
                Ok(match base.path.wgsl.strip_suffix(WHOLE_SUFFIX) {
                    Some(name) => LValue::temporary(Value { wgsl: format!("{name}{ITEM_SUFFIX}({index})"), ty: item }),
                    None => base.part(&format!("[{index}]"), item),
                })
            }
            _ => self.value(expression).map(LValue::temporary),
        }
    }

    pub(super) fn load(&mut self, source: &LValue) -> Result<Value> {
        let path = &source.path;
        let ty = source.ty();
        match path.ty {
            Type::Void | Type::Sampler => Ok(path.clone()),
            _ if source.swizzle.is_empty() => self.bind(path, ty),
            Type::Vector(_, 1) => self.bind(format!("{}({path})", ty.wgsl()), ty),
            _ => {
                let letters: String = source.swizzle.iter().map(|&component| COMPONENT_NAMES[component]).collect();
                self.bind(format!("{path}.{letters}"), ty)
            }
        }
    }

    /// Assigns a value, and returns it after conversion to the target's type.
    pub(super) fn store(&mut self, target: &LValue, value: Value) -> Result<Value> {
        if !target.is_writable {
            return self.fail("this cannot be assigned to");
        }
        let value = self.convert(value, &target.ty())?;
        if target.swizzle.is_empty() {
            self.line(format!("{} = {value};", target.path));
        }
        for (&to, from) in target.swizzle.iter().zip(COMPONENT_NAMES) {
            self.line(format!("{}.{} = {value}.{from};", target.path, COMPONENT_NAMES[to]));
        }
        Ok(value)
    }
}

/// Selects a struct's member, or applies a swizzle to a vector.
fn member(base: LValue, name: &str) -> Option<LValue> {
    match base.ty() {
        Type::Struct(definition) => {
            let index = definition.members.iter().position(|(known, _)| **known == *name)?;
            Some(base.part(&format!(".m{index}"), definition.members[index].1.clone()))
        }
        Type::Vector(kind, width) if name.len() <= 4 => {
            let component = |letter| {
                let component = "xyzwrgbastpq".find(letter)? % 4;
                (component < width).then(|| *base.swizzle.get(component).unwrap_or(&component))
            };
            let swizzle: Vec<_> = name.chars().map(component).collect::<Option<_>>()?;
            Some(match swizzle[..] {
                [_] if width == 1 => base,
                [component] if base.path.ty.components() > 1 => {
                    base.part(&format!(".{}", COMPONENT_NAMES[component]), Type::Vector(kind, 1))
                }
                _ => LValue { swizzle, ..base },
            })
        }
        _ => None,
    }
}
