//! Calls of constructors and of the shader's own functions.

use walld_base::text;

use super::access::{LANES, Location};
use super::expression::nothing;
use super::{Emitter, Signature, Value, joined};
use crate::glsl::syntax::{Expression, TypeName};
use crate::glsl::types::{BEYOND_GLSL, Scalar, Type};
use crate::token::Result;

/// What was passed, and where it came from in case it is an `out`.
pub(super) type Argument = (Value, Location);

impl Emitter<'_> {
    pub(super) fn call(&mut self, callee: &TypeName, written: &[Expression]) -> Result<Value> {
        let mut arguments = Vec::new();
        for argument in written {
            let location = self.locate(argument)?;
            arguments.push((self.load(&location)?, location));
        }
        self.place = callee.place;
        let name = &*callee.name;
        if self.type_named(name).is_some() {
            let ty = self.resolve(callee, Some(arguments.len()))?;
            return self.construct(ty, arguments.into_iter().map(|(value, _)| value).collect());
        }
        // A shader may add to a built-in's overloads, and call the built-in from there.
        let own = self.nearest_overload(name, &arguments);
        if own.as_ref().is_none_or(|(distance, _)| *distance >= BEYOND_GLSL)
            && let Some(value) = self.builtin(name, &arguments)?
        {
            return Ok(value);
        }
        match own.or_else(|| self.nearest_overload(&format!("walld_{name}"), &arguments)) {
            Some((_, signature)) => self.invoke(signature, arguments),
            None => {
                let hint =
                    text::suggestion(name, self.functions.keys().map(|known| &**known).filter(|known| *known != name));
                let types = joined(arguments.iter().map(|(value, _)| &value.ty));
                self.fail(format!("there is no function `{name}({types})`{hint}"))
            }
        }
    }

    fn nearest_overload(&self, name: &str, arguments: &[Argument]) -> Option<(u32, Signature)> {
        let distance = |signature: &Signature| {
            let each =
                arguments.iter().zip(&signature.parameters).map(|((value, _), (ty, _))| value.ty.distance_to(ty));
            each.sum::<Option<u32>>().filter(|_| arguments.len() == signature.parameters.len())
        };
        let fitting = self.functions.get(name)?.iter().filter_map(|signature| Some((distance(signature)?, signature)));
        fitting.min_by_key(|(distance, _)| *distance).map(|(distance, signature)| (distance, signature.clone()))
    }

    fn invoke(&mut self, signature: Signature, arguments: Vec<Argument>) -> Result<Value> {
        let (mut passed, mut outs) = (Vec::new(), Vec::new());
        for ((value, location), (ty, is_out)) in arguments.into_iter().zip(signature.parameters) {
            let value = self.convert(value, &ty)?;
            if is_out {
                // GLSL copies in and out, so an argument may be a swizzle, a global, or passed twice.
                let copy = self.variable("out", ty);
                self.line(format!("{copy} = {value};"));
                passed.push(format!("&{copy}"));
                outs.push((copy, location));
            } else {
                passed.push(if ty == Type::Sampler { format!("{value}, {value}_sampler") } else { value.wgsl });
            }
        }
        let call = format!("{}({})", signature.wgsl, joined(passed));
        let result = if signature.result == Type::Void {
            self.line(call + ";");
            nothing()
        } else {
            self.bind(call, signature.result)?
        };
        for (copy, location) in outs {
            self.store(&location, copy)?;
        }
        Ok(result)
    }

    pub(super) fn construct(&mut self, ty: Type, values: Vec<Value>) -> Result<Value> {
        let given = joined(values.iter().map(|value| &value.ty).take(16));
        let parts = match (&ty, &values[..]) {
            (Type::Vector(..), [one]) if one.ty.distance_to(&ty).is_some() => return self.convert(one.clone(), &ty),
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
            Some(parts) => self.bind(format!("{}({})", ty.wgsl(), joined(parts)), ty),
            None => self.fail(format!("a `{ty}` cannot be made of ({given})")),
        }
    }

    /// `None` if there are too many or too few.
    pub(super) fn convert_each<'t>(
        &mut self,
        values: Vec<Value>,
        types: impl ExactSizeIterator<Item = &'t Type>,
    ) -> Result<Option<Vec<String>>> {
        let fits = values.len() == types.len();
        fits.then(|| values.into_iter().zip(types).map(|(value, ty)| Ok(self.convert(value, ty)?.wgsl)).collect())
            .transpose()
    }
}

/// A scalar fills the diagonal, and a smaller matrix is padded with the identity.
fn matrix_cell(source: &Value, column: usize, row: usize) -> String {
    match source.ty {
        Type::Matrix(columns, rows) if column < columns && row < rows => format!("{source}[{column}][{row}]"),
        _ if column != row => "0f".into(),
        Type::Matrix(..) => "1f".into(),
        _ => format!("f32({source})"),
    }
}

/// The first `count` numbers in `values`, if there are that many.
fn flatten(values: &[Value], kind: Scalar, count: usize) -> Option<Vec<String>> {
    let mut numbers = Vec::new();
    for value in values {
        match value.ty {
            Type::Vector(_, 1) => numbers.push(value.wgsl.clone()),
            Type::Vector(_, width) => numbers.extend(LANES[..width].iter().map(|lane| format!("{value}.{lane}"))),
            Type::Matrix(columns, rows) => {
                numbers.extend((0..columns * rows).map(|index| matrix_cell(value, index / rows, index % rows)));
            }
            _ => return None,
        }
    }
    let scalar = Type::Vector(kind, 1).wgsl();
    Some(numbers.get(..count)?.iter().map(|number| format!("{scalar}({number})")).collect())
}
