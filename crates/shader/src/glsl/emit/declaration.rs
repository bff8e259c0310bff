//! Types, variables and functions.

use std::rc::Rc;

use walld_base::limits;

use super::{Emitter, Frame, Meaning, Signature, Value, joined};
use crate::glsl::constant;
use crate::glsl::constant::Constant;
use crate::glsl::syntax::{Expression, Function, Name, Node, Storage, TypeName, Variable};
use crate::glsl::types::{Struct, Type};
use crate::token::Result;

impl Emitter<'_> {
    pub(super) fn type_named(&self, name: &str) -> Option<Type> {
        match self.meaning(name) {
            Some(Meaning::Struct(definition)) => Some(Type::Struct(definition.clone())),
            _ => Type::named(name),
        }
    }

    /// `count` is the size of an array that states none.
    pub(super) fn resolve(&self, written: &TypeName, count: Option<usize>) -> Result<Type> {
        let Some(mut ty) = self.type_named(&written.name) else {
            return written.place.fail(format!("there is no type `{}`", written.name));
        };
        for size in written.sizes.iter().rev() {
            let size = size.as_ref().map_or(count, |size| Some(self.fold(size)?.value as usize));
            let Some(size) = size.filter(|&size| size > 0 && ty.components() > 0) else {
                return written.place.fail("an array holds numbers, and needs a constant size above 0");
            };
            ty = Type::Array(Rc::new(ty), size);
        }
        written.place.within("the count of numbers in one value", ty.components(), limits::SHADER_VALUE_NUMBERS)?;
        Ok(ty)
    }

    pub(super) fn fold(&self, expression: &Expression) -> Option<Constant> {
        constant::fold(expression, &|name| match self.meaning(name)? {
            Meaning::Variable { constant, .. } => *constant,
            Meaning::Struct(_) => None,
        })
    }

    pub(super) fn structure(&mut self, name: &Name, written: &[Variable]) -> Result<()> {
        let member = |member: &Variable| Ok((member.name.clone(), self.storable(&member.ty, None)?));
        let members: Vec<_> = written.iter().map(member).collect::<Result<_>>()?;
        let (wgsl, components) = (self.fresh_name(name), members.iter().map(|(_, ty)| ty.components()).sum());
        let list = joined(members.iter().enumerate().map(|(index, (_, ty))| format!("m{index}: {}", ty.wgsl())));
        self.finished.push((format!("struct {wgsl} {{ {list} }}"), written[0].ty.place));
        self.define(name.clone(), Meaning::Struct(Rc::new(Struct { name: name.clone(), wgsl, members, components })));
        Ok(())
    }

    pub(super) fn declare(&mut self, variable: &Variable) -> Result<()> {
        let supplied = self.host.inputs.iter().chain(self.host.uniforms).find(|input| input.name == *variable.name);
        let initial = match (supplied.filter(|_| variable.storage == Storage::Uniform), &variable.value) {
            (Some(input), _) if self.resolve(&variable.ty, None).is_ok_and(|ty| ty == input.ty) => {
                self.define(variable.name.clone(), input.value().read_only());
                return Ok(());
            }
            (Some(input), _) => Some(input.value()),
            (None, Some(value @ Expression { node: Node::List(items), .. })) => {
                Some(self.initialise(value, &self.storable(&variable.ty, Some(items.len()))?)?)
            }
            (None, value) => value.as_ref().map(|value| self.value(value)).transpose()?,
        };
        self.place = variable.ty.place;
        if variable.storage == Storage::Uniform && initial.is_none() {
            self.unsupplied.push(variable.name.clone());
        }
        let ty = self.storable(&variable.ty, initial.as_ref().and_then(|value| Some(value.ty.items()?.1)))?;
        // Set each time it is reached, so that one round of a loop never sees the last one's value.
        let initial = match initial {
            Some(value) => self.convert(value, &ty)?.wgsl,
            None => format!("{}()", ty.wgsl()),
        };
        let constant = match (&ty, variable.storage, &variable.value) {
            (&Type::Vector(kind, 1), Storage::Const, Some(value)) => self.fold(value).map(|number| number.to(kind)),
            _ => None,
        };
        let value = if self.frame.result.is_some() {
            self.variable(&variable.name, ty)
        } else {
            self.global(&variable.name, ty)
        };
        self.line(format!("{value} = {initial};"));
        let is_writable = variable.storage != Storage::Const;
        self.define(variable.name.clone(), Meaning::Variable { value, is_writable, constant });
        Ok(())
    }

    fn storable(&self, written: &TypeName, count: Option<usize>) -> Result<Type> {
        match self.resolve(written, count)? {
            ty @ (Type::Void | Type::Sampler) => written.place.fail(format!("this cannot be a `{ty}`")),
            ty => Ok(ty),
        }
    }

    fn global(&mut self, hint: &str, ty: Type) -> Value {
        let name = self.fresh_name(hint);
        self.finished.push((format!("var<private> {name}: {};", ty.wgsl()), self.place));
        Value { wgsl: name, ty }
    }

    fn initialise(&mut self, value: &Expression, ty: &Type) -> Result<Value> {
        let Node::List(items) = &value.node else { return self.value(value) };
        let mut parts = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let part = match ty {
                Type::Struct(definition) => definition.members.get(index).map(|(_, ty)| ty.clone()),
                _ => ty.items().map(|(ty, _)| ty),
            };
            parts.push(self.initialise(item, part.as_ref().unwrap_or(ty))?);
        }
        self.construct(ty.clone(), parts)
    }

    pub(super) fn function(&mut self, function: &Function) -> Result<()> {
        self.place = function.result.place;
        let signature = self.sign(function)?;
        let Some(body) = &function.body else { return Ok(()) };
        let outer =
            std::mem::replace(&mut self.frame, Frame { result: Some(signature.result.clone()), ..Frame::default() });
        let mut parameters = Vec::new();
        self.scoped(|this| {
            for (written, (ty, is_out)) in function.parameters.iter().zip(signature.parameters) {
                parameters.push(this.parameter(&written.name, ty, is_out));
            }
            this.statements(body)
        })?;
        self.place = function.result.place;
        let mut header = format!("fn {}({})", signature.wgsl, joined(parameters));
        if signature.result != Type::Void {
            // GLSL lets a function run off its end.
            self.line(format!("return {}();", signature.result.wgsl()));
            header += &format!(" -> {}", signature.result.wgsl());
        }
        self.finish_function(header, outer);
        Ok(())
    }

    /// Adds a function to the overloads of its name, or finds its prototype there.
    fn sign(&mut self, function: &Function) -> Result<Signature> {
        let parameter = |written: &Variable| match self.resolve(&written.ty, None)? {
            Type::Void => written.ty.place.fail("this cannot be a `void`"),
            ty => Ok((ty.clone(), written.storage == Storage::Out && ty != Type::Sampler)),
        };
        let signature = Signature {
            parameters: function.parameters.iter().map(parameter).collect::<Result<_>>()?,
            result: self.resolve(&function.result, None)?,
            is_defined: function.body.is_some(),
            wgsl: self.fresh_name(&function.name),
        };
        let overloads = self.functions.entry(function.name.clone()).or_default();
        self.place.within("the count of functions with one name", overloads.len() + 1, limits::SHADER_OVERLOADS)?;
        match overloads.iter_mut().find(|known| known.parameters == signature.parameters) {
            Some(known) if known.is_defined && signature.is_defined => {
                self.fail(format!("`{}` is defined twice", function.name))
            }
            Some(known) => {
                known.is_defined |= signature.is_defined;
                Ok(known.clone())
            }
            None => {
                overloads.push(signature.clone());
                Ok(signature)
            }
        }
    }

    /// Gives a parameter its meaning, and returns its declaration.
    fn parameter(&mut self, name: &Name, ty: Type, is_out: bool) -> String {
        let (given, wgsl_type) = (self.fresh_name(name), ty.wgsl());
        let (declaration, value) = match ty {
            Type::Sampler => (format!("{given}: {wgsl_type}, {given}_sampler: sampler"), Value { wgsl: given, ty }),
            _ if is_out => (format!("{given}: ptr<function, {wgsl_type}>"), Value { wgsl: format!("(*{given})"), ty }),
            _ => {
                let copy = self.variable(name, ty);
                self.line(format!("{copy} = {given};"));
                (format!("{given}: {wgsl_type}"), copy)
            }
        };
        self.define(name.clone(), Meaning::Variable { is_writable: value.ty != Type::Sampler, value, constant: None });
        declaration
    }
}
