//! Variables and their parts, to read or to assign.

use walld_base::text;

use super::{Emitter, Meaning, Value};
use crate::glsl::syntax::{Expression, Node};
use crate::glsl::types::Type;
use crate::glsl::{ITEM_SUFFIX, WHOLE_SUFFIX};
use crate::token::Result;

pub(super) struct Location {
    /// A path such as `a.m0[i]`, whose indices have been evaluated.
    whole: Value,
    /// The components of a swizzle, which WGSL cannot assign at once. Empty for all of `whole`.
    lanes: Vec<usize>,
    is_writable: bool,
}

impl Location {
    pub(super) fn temporary(value: Value) -> Self {
        Self { whole: value, lanes: Vec::new(), is_writable: false }
    }

    pub(super) fn ty(&self) -> Type {
        match self.whole.ty {
            Type::Vector(kind, _) if !self.lanes.is_empty() => Type::Vector(kind, self.lanes.len()),
            _ => self.whole.ty.clone(),
        }
    }

    fn part(self, step: &str, ty: Type) -> Self {
        Self { whole: Value { wgsl: self.whole.wgsl + step, ty }, lanes: Vec::new(), ..self }
    }
}

impl Emitter<'_> {
    pub(super) fn locate(&mut self, expression: &Expression) -> Result<Location> {
        let place = expression.place;
        match &expression.node {
            Node::Name(name) => match self.meaning(name).cloned() {
                Some(Meaning::Variable { value, is_writable, .. }) => {
                    Ok(Location { whole: value, lanes: Vec::new(), is_writable })
                }
                _ => {
                    let hint = text::suggestion(name, self.declared.iter().map(|name| &**name));
                    place.fail(format!("`{name}` is not declared{hint}"))
                }
            },
            Node::Member(base, name) => {
                let base = self.locate(base)?;
                let ty = base.ty();
                member(base, name).map_or_else(|| place.fail(format!("a `{ty}` has no `{name}`")), Ok)
            }
            Node::Index(parts) => {
                let mut base = self.locate(&parts[0])?;
                if !base.lanes.is_empty() {
                    base = Location::temporary(self.load(&base)?);
                }
                let Some((item, _)) = base.ty().items() else {
                    return place.fail(format!("a `{}` cannot be indexed", base.ty()));
                };
                let index = self.value_as(&parts[1], &Type::INT)?;
                Ok(match base.whole.wgsl.strip_suffix(WHOLE_SUFFIX) {
                    Some(name) => {
                        Location::temporary(Value { wgsl: format!("{name}{ITEM_SUFFIX}({index})"), ty: item })
                    }
                    None => base.part(&format!("[{index}]"), item),
                })
            }
            _ => self.value(expression).map(Location::temporary),
        }
    }

    pub(super) fn load(&mut self, source: &Location) -> Result<Value> {
        let (whole, ty) = (&source.whole, source.ty());
        match whole.ty {
            Type::Void | Type::Sampler => Ok(whole.clone()),
            _ if source.lanes.is_empty() => self.bind(whole, ty),
            Type::Vector(_, 1) => self.bind(format!("{}({whole})", ty.wgsl()), ty),
            _ => self.bind(format!("{whole}.{}", source.lanes.iter().map(|&lane| LANES[lane]).collect::<String>()), ty),
        }
    }

    /// Returns the value as it was stored.
    pub(super) fn store(&mut self, target: &Location, value: Value) -> Result<Value> {
        if !target.is_writable {
            return self.fail("this cannot be assigned to");
        }
        let value = self.convert(value, &target.ty())?;
        if target.lanes.is_empty() {
            self.line(format!("{} = {value};", target.whole));
        }
        for (&to, from) in target.lanes.iter().zip(LANES) {
            self.line(format!("{}.{} = {value}.{from};", target.whole, LANES[to]));
        }
        Ok(value)
    }
}

pub(super) const LANES: [char; 4] = ['x', 'y', 'z', 'w'];

fn member(base: Location, name: &str) -> Option<Location> {
    match base.ty() {
        Type::Struct(definition) => {
            let index = definition.members.iter().position(|(known, _)| **known == *name)?;
            Some(base.part(&format!(".m{index}"), definition.members[index].1.clone()))
        }
        Type::Vector(kind, width) if name.len() <= 4 => {
            let lane = |letter| {
                let lane = Some("xyzwrgbastpq".find(letter)? % 4).filter(|&lane| lane < width)?;
                Some(*base.lanes.get(lane).unwrap_or(&lane))
            };
            let lanes: Vec<_> = name.chars().map(lane).collect::<Option<_>>()?;
            Some(match lanes[..] {
                [_] if width == 1 => base,
                [lane] if base.whole.ty.components() > 1 => {
                    base.part(&format!(".{}", LANES[lane]), Type::Vector(kind, 1))
                }
                _ => Location { lanes, ..base },
            })
        }
        _ => None,
    }
}
