//! Translates calls of constructors and of the shader's own functions.

use walld_base::text;

use super::access::{COMPONENT_NAMES, LValue};
use super::expression::void_value;
use super::{Emitter, Signature, Value, comma_separated};
use crate::diagnostic::Result;
use crate::glsl::syntax::{Expression, TypeName};
use crate::glsl::types::{HLSL_ONLY_COST, Scalar, Type};

/// An argument's value, and where to write it back if the parameter is `out`.
pub(super) type Argument = (Value, LValue);

impl Emitter<'_> {
    pub(super) fn call(&mut self, callee: &TypeName, expressions: &[Expression]) -> Result<Value> {
        let mut arguments = Vec::new();
        for argument in expressions {
            let lvalue = self.resolve_lvalue(argument)?;
            arguments.push((self.load(&lvalue)?, lvalue));
        }
        self.location = callee.location;
        let name = &*callee.name;
        if self.type_named(name).is_some() {
            let ty = self.resolve(callee, Some(arguments.len()))?;
            return self.construct(ty, arguments.into_iter().map(|(value, _)| value).collect());
        }
        // A shader may overload a built-in, and call the built-in from that overload.
        let user_overload = self.best_overload(name, &arguments);
        if user_overload.as_ref().is_none_or(|(cost, _)| *cost >= HLSL_ONLY_COST)
            && let Some(value) = self.builtin(name, &arguments)?
        {
            return Ok(value);
        }
        match user_overload.or_else(|| self.best_overload(&format!("walld_{name}"), &arguments)) {
            Some((_, signature)) => self.invoke(signature, arguments),
            None => {
                let hint =
                    text::suggestion(name, self.functions.keys().map(|known| &**known).filter(|known| *known != name));
                let types = comma_separated(arguments.iter().map(|(value, _)| &value.ty));
                self.fail(format!("there is no function `{name}({types})`{hint}"))
            }
        }
    }

    /// Returns the overload of the shader's own functions that needs the cheapest conversions, and their cost.
    fn best_overload(&self, name: &str, arguments: &[Argument]) -> Option<(u32, Signature)> {
        let cost = |signature: &Signature| -> Option<u32> {
            if arguments.len() != signature.parameters.len() {
                return None;
            }
            arguments.iter().zip(&signature.parameters).map(|((value, _), (ty, _))| value.ty.conversion_cost(ty)).sum()
        };
        let candidates = self.functions.get(name)?.iter().filter_map(|signature| Some((cost(signature)?, signature)));
        candidates.min_by_key(|(cost, _)| *cost).map(|(cost, signature)| (cost, signature.clone()))
    }

    fn invoke(&mut self, signature: Signature, arguments: Vec<Argument>) -> Result<Value> {
        let mut passed = Vec::new();
        let mut outs = Vec::new();
        for ((value, lvalue), (ty, is_out)) in arguments.into_iter().zip(signature.parameters) {
            let value = self.convert(value, &ty)?;
            if is_out {
                // GLSL copies in and out, so an argument may be a swizzle, a global, or passed twice.
                let copy = self.variable("out", ty);
                self.line(format!("{copy} = {value};"));
                passed.push(format!("&{copy}"));
                outs.push((copy, lvalue));
            } else {
                passed.push(if ty == Type::Sampler { format!("{value}, {value}_sampler") } else { value.wgsl });
            }
        }
        let call = format!("{}({})", signature.wgsl, comma_separated(passed));
        let result = if signature.result == Type::Void {
            self.line(call + ";");
            void_value()
        } else {
            self.bind(call, signature.result)?
        };
        for (copy, lvalue) in outs {
            self.store(&lvalue, copy)?;
        }
        Ok(result)
    }

    pub(super) fn construct(&mut self, ty: Type, values: Vec<Value>) -> Result<Value> {
        let argument_types = comma_separated(values.iter().map(|value| &value.ty).take(16));
        let parts = match (&ty, &values[..]) {
            (Type::Vector(..), [one]) if one.ty.conversion_cost(&ty).is_some() => {
                return self.convert(one.clone(), &ty);
            }
            (&Type::Matrix(columns, rows), [one @ Value { ty: Type::Vector(_, 1) | Type::Matrix(..), .. }]) => {
                Some((0..columns * rows).map(|index| matrix_cell(one, index / rows, index % rows)).collect())
            }
            (&Type::Vector(kind, _), _) => flatten(&values, kind, ty.components()),
            (Type::Matrix(..), _) => flatten(&values, Scalar::Float, ty.components()),
            (Type::Array(item, count), _) => self.convert_each(values, std::iter::repeat_n(&**item, *count))?,
            (Type::Struct(definition), _) => self.convert_each(values, definition.members.iter().map(|(_, ty)| ty))?,
            (Type::Void | Type::Sampler, _) => None,
        };
        match parts {
            Some(parts) => self.bind(format!("{}({})", ty.wgsl(), comma_separated(parts)), ty),
            None => self.fail(format!("a `{ty}` cannot be made of ({argument_types})")),
        }
    }

    /// Converts each value to its type, and returns their WGSL, or `None` if the counts differ.
    pub(super) fn convert_each<'t>(
        &mut self,
        values: Vec<Value>,
        types: impl ExactSizeIterator<Item = &'t Type>,
    ) -> Result<Option<Vec<String>>> {
        if values.len() != types.len() {
            return Ok(None);
        }
        let converted = values.into_iter().zip(types).map(|(value, ty)| Ok(self.convert(value, ty)?.wgsl));
        converted.collect::<Result<_>>().map(Some)
    }
}

/// Returns one cell of a matrix made from `source`. A scalar fills the diagonal, and a smaller matrix is padded
/// with the identity.
fn matrix_cell(source: &Value, column: usize, row: usize) -> String {
    match source.ty {
        Type::Matrix(columns, rows) if column < columns && row < rows => format!("{source}[{column}][{row}]"),
        _ if column != row => "0f".into(),
        Type::Matrix(..) => "1f".into(),
        _ => format!("f32({source})"),
    }
}

/// Returns the first `count` scalars in `values`, converted to `kind`, or `None` if there are fewer.
fn flatten(values: &[Value], kind: Scalar, count: usize) -> Option<Vec<String>> {
    let mut numbers = Vec::new();
    for value in values {
        match value.ty {
            Type::Vector(_, 1) => numbers.push(value.wgsl.clone()),
            Type::Vector(_, width) => {
                numbers.extend(COMPONENT_NAMES[..width].iter().map(|component| format!("{value}.{component}")))
            }
            Type::Matrix(columns, rows) => {
                numbers.extend((0..columns * rows).map(|index| matrix_cell(value, index / rows, index % rows)));
            }
            _ => return None,
        }
    }
    let scalar = Type::Vector(kind, 1).wgsl();
    Some(numbers.get(..count)?.iter().map(|number| format!("{scalar}({number})")).collect())
}
