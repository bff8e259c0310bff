//! Translates declarations of types, variables and functions.

use std::rc::Rc;

use walld_base::limits;

use super::{Emitter, FunctionBuilder, Signature, Symbol, Value, comma_separated};
use crate::diagnostic::Result;
use crate::glsl::constant::{self, Constant};
use crate::glsl::syntax::{Expression, Function, Name, Node, Storage, TypeName, Variable};
use crate::glsl::types::{Struct, Type};

impl Emitter<'_> {
    pub(super) fn type_named(&self, name: &str) -> Option<Type> {
        match self.symbol(name) {
            Some(Symbol::Struct(definition)) => Some(Type::Struct(definition.clone())),
            _ => Type::named(name),
        }
    }

    /// Resolves a type name. `count` is the size of an array that does not state one.
    pub(super) fn resolve(&self, syntax: &TypeName, count: Option<usize>) -> Result<Type> {
        let Some(mut ty) = self.type_named(&syntax.name) else {
            return syntax.location.fail(format!("there is no type `{}`", syntax.name));
        };
        for size in syntax.sizes.iter().rev() {
            let size = size.as_ref().map_or(count, |size| Some(self.fold(size)?.value as usize));
            let Some(size) = size.filter(|&size| size > 0 && ty.components() > 0) else {
                return syntax.location.fail("an array holds numbers, and needs a constant size above 0");
            };
            ty = Type::Array(Rc::new(ty), size);
        }
        syntax.location.check_limit(
            "the count of numbers in one value",
            ty.components(),
            limits::SHADER_VALUE_NUMBERS,
        )?;
        Ok(ty)
    }

    pub(super) fn fold(&self, expression: &Expression) -> Option<Constant> {
        constant::fold(expression, &|name| match self.symbol(name)? {
            Symbol::Variable { constant, .. } => *constant,
            Symbol::Struct(_) => None,
        })
    }

    pub(super) fn declare_struct(&mut self, name: &Name, syntax: &[Variable]) -> Result<()> {
        let member = |member: &Variable| Ok((member.name.clone(), self.resolve_storable(&member.ty, None)?));
        let members: Vec<_> = syntax.iter().map(member).collect::<Result<_>>()?;
        let wgsl = self.fresh_name(name);
        let components = members.iter().map(|(_, ty)| ty.components()).sum();
        let list =
            comma_separated(members.iter().enumerate().map(|(index, (_, ty))| format!("m{index}: {}", ty.wgsl())));
        self.output.push((format!("struct {wgsl} {{ {list} }}"), syntax[0].ty.location));
        self.define(name.clone(), Symbol::Struct(Rc::new(Struct { name: name.clone(), wgsl, members, components })));
        Ok(())
    }

    pub(super) fn declare(&mut self, variable: &Variable) -> Result<()> {
        let supplied = if variable.storage == Storage::Uniform {
            self.host.inputs.iter().chain(self.host.uniforms).find(|input| input.name == *variable.name)
        } else {
            None
        };
        let initial = match (supplied, &variable.value) {
            (Some(input), _) if self.resolve(&variable.ty, None).is_ok_and(|ty| ty == input.ty) => {
                self.define(variable.name.clone(), input.value().read_only());
                return Ok(());
            }
            (Some(input), _) => Some(input.value()),
            (None, Some(value @ Expression { node: Node::List(elements), .. })) => {
                Some(self.initialize(value, &self.resolve_storable(&variable.ty, Some(elements.len()))?)?)
            }
            (None, value) => value.as_ref().map(|value| self.value(value)).transpose()?,
        };
        self.location = variable.ty.location;
        if variable.storage == Storage::Uniform && initial.is_none() {
            self.unbound_uniforms.push(variable.name.clone());
        }
        let initial_count = initial.as_ref().and_then(|value| value.ty.elements()).map(|(_, count)| count);
        let ty = self.resolve_storable(&variable.ty, initial_count)?;
        // A declaration always assigns, so that a loop never sees the value from its last iteration.
        let initial = match initial {
            Some(value) => self.convert(value, &ty)?.wgsl,
            None => format!("{}()", ty.wgsl()),
        };
        let constant = match (&ty, variable.storage, &variable.value) {
            (&Type::Vector(kind, 1), Storage::Const, Some(value)) => self.fold(value).map(|number| number.cast(kind)),
            _ => None,
        };
        let value = if self.current.result.is_some() {
            self.variable(&variable.name, ty)
        } else {
            self.global(&variable.name, ty)
        };
        self.line(format!("{value} = {initial};"));
        let is_writable = variable.storage != Storage::Const;
        self.define(variable.name.clone(), Symbol::Variable { value, is_writable, constant });
        Ok(())
    }

    /// Resolves a type name, and fails if a variable cannot have that type.
    fn resolve_storable(&self, syntax: &TypeName, count: Option<usize>) -> Result<Type> {
        match self.resolve(syntax, count)? {
            ty @ (Type::Void | Type::Sampler) => syntax.location.fail(format!("this cannot be a `{ty}`")),
            ty => Ok(ty),
        }
    }

    fn global(&mut self, hint: &str, ty: Type) -> Value {
        let name = self.fresh_name(hint);
        self.output.push((format!("var<private> {name}: {};", ty.wgsl()), self.location));
        Value { wgsl: name, ty }
    }

    /// Evaluates an initial value, which may be a nested list in `{ }`.
    fn initialize(&mut self, value: &Expression, ty: &Type) -> Result<Value> {
        let Node::List(elements) = &value.node else { return self.value(value) };
        let mut parts = Vec::new();
        for (index, item) in elements.iter().enumerate() {
            let part = match ty {
                Type::Struct(definition) => definition.members.get(index).map(|(_, ty)| ty.clone()),
                _ => ty.elements().map(|(ty, _)| ty),
            };
            parts.push(self.initialize(item, part.as_ref().unwrap_or(ty))?);
        }
        self.construct(ty.clone(), parts)
    }

    pub(super) fn function(&mut self, function: &Function) -> Result<()> {
        self.location = function.result.location;
        let signature = self.declare_signature(function)?;
        let Some(body) = &function.body else { return Ok(()) };
        let outer = std::mem::replace(
            &mut self.current,
            FunctionBuilder { result: Some(signature.result.clone()), ..FunctionBuilder::default() },
        );
        let mut parameters = Vec::new();
        self.scoped(|this| {
            for (syntax, (ty, is_out)) in function.parameters.iter().zip(signature.parameters) {
                parameters.push(this.parameter(&syntax.name, ty, is_out));
            }
            this.statements(body)
        })?;
        self.location = function.result.location;
        let mut header = format!("fn {}({})", signature.wgsl, comma_separated(parameters));
        if signature.result != Type::Void {
            // GLSL lets a function reach its end without a `return`, and WGSL does not.
            self.line(format!("return {}();", signature.result.wgsl()));
            header += &format!(" -> {}", signature.result.wgsl());
        }
        self.finish_function(header, outer);
        Ok(())
    }

    /// Adds a function to the overloads of its name, or finds its prototype there.
    fn declare_signature(&mut self, function: &Function) -> Result<Signature> {
        let parameter = |syntax: &Variable| match self.resolve(&syntax.ty, None)? {
            Type::Void => syntax.ty.location.fail("this cannot be a `void`"),
            ty => Ok((ty.clone(), syntax.storage == Storage::Out && ty != Type::Sampler)),
        };
        let signature = Signature {
            parameters: function.parameters.iter().map(parameter).collect::<Result<_>>()?,
            result: self.resolve(&function.result, None)?,
            is_defined: function.body.is_some(),
            wgsl: self.fresh_name(&function.name),
        };
        let overloads = self.functions.entry(function.name.clone()).or_default();
        self.location.check_limit(
            "the count of functions with one name",
            overloads.len() + 1,
            limits::SHADER_OVERLOADS,
        )?;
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

    /// Defines a parameter's name in the current scope, and returns its WGSL declaration.
    fn parameter(&mut self, name: &Name, ty: Type, is_out: bool) -> String {
        let wgsl_name = self.fresh_name(name);
        let wgsl_type = ty.wgsl();
        let (declaration, value) = match ty {
            Type::Sampler => {
                (format!("{wgsl_name}: {wgsl_type}, {wgsl_name}_sampler: sampler"), Value { wgsl: wgsl_name, ty })
            }
            _ if is_out => {
                (format!("{wgsl_name}: ptr<function, {wgsl_type}>"), Value { wgsl: format!("(*{wgsl_name})"), ty })
            }
            _ => {
                let copy = self.variable(name, ty);
                self.line(format!("{copy} = {wgsl_name};"));
                (format!("{wgsl_name}: {wgsl_type}"), copy)
            }
        };
        self.define(name.clone(), Symbol::Variable { is_writable: value.ty != Type::Sampler, value, constant: None });
        declaration
    }
}
