//! The value of a variable or an expression, and the operators and functions of WGSL on such values.
//!
//! Integers and booleans are numbers too. A result of `None` means that an operation is not understood.

use std::ops::{Add, Sub};

use naga::{ArraySize, BinaryOperator, MathFunction, Module, TypeInner};

use super::form::Form;

/// A larger array would make every branch slow to follow.
const MAX_ARRAY_LEN: u32 = 256;

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Number(Form),
    /// A vector, an array, the members of a struct, or the columns of a matrix.
    List(Vec<Value>),
    /// The index of a variable, and then that of each part on the way into it.
    Pointer(Vec<usize>),
    /// The texture or the sampler of a slot.
    Slot(usize),
    VertexIndex,
}

impl Value {
    /// Returns a value of a type whose every number is `number`. `room` counts down the numbers that may be made.
    pub fn filled(module: &Module, ty: &TypeInner, number: Form, room: &mut usize) -> Option<Self> {
        let numbers = |count: naga::VectorSize| Self::List(vec![Self::Number(number); count as usize]);
        *room = room.checked_sub(1)?;
        let mut part = |ty: naga::Handle<naga::Type>| Self::filled(module, &module.types[ty].inner, number, room);
        Some(match *ty {
            TypeInner::Scalar(_) => Self::Number(number),
            TypeInner::Vector { size, .. } => numbers(size),
            TypeInner::Matrix { columns, rows, .. } => Self::List(vec![numbers(rows); columns as usize]),
            TypeInner::Array { base, size: ArraySize::Constant(len), .. } if len.get() <= MAX_ARRAY_LEN => {
                Self::List((0..len.get()).map(|_| part(base)).collect::<Option<_>>()?)
            }
            TypeInner::Struct { ref members, .. } => {
                Self::List(members.iter().map(|member| part(member.ty)).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    pub fn vector(numbers: impl IntoIterator<Item = Form>) -> Self {
        Self::List(numbers.into_iter().map(Self::Number).collect())
    }

    pub fn number(&self) -> Option<Form> {
        if let &Self::Number(number) = self { Some(number) } else { None }
    }

    /// Returns the parts of a list. Any other value is its own only part.
    pub fn parts(&self) -> &[Self] {
        if let Self::List(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    /// Returns how many numbers the value holds, which is what copying it costs.
    pub fn size(&self) -> usize {
        if let Self::List(parts) = self { parts.iter().map(Self::size).sum() } else { 1 }
    }

    /// Returns a value that holds both.
    pub fn or(&self, other: &Self) -> Option<Self> {
        if self == other { Some(self.clone()) } else { Self::zip([self, other], &|[a, b]| a.or(b)) }
    }

    pub fn map(&self, function: impl Fn(Form) -> Form) -> Option<Self> {
        Self::zip([self], &|[number]| function(number))
    }

    /// Combines the numbers at the same place in each value. A lone number goes with every place.
    pub fn zip<const N: usize>(values: [&Self; N], function: &dyn Fn([Form; N]) -> Form) -> Option<Self> {
        let Some(list) = values.iter().find(|value| matches!(value, Self::List(_))) else {
            let numbers: Vec<_> = values.into_iter().map(Self::number).collect::<Option<_>>()?;
            return Some(Self::Number(function(numbers.try_into().ok()?)));
        };
        let parts_at = |index: usize| values.map(|value| value.parts().get(index).unwrap_or(&value.parts()[0]));
        (0..list.parts().len()).map(|index| Self::zip(parts_at(index), function)).collect::<Option<_>>().map(Self::List)
    }

    fn is_matrix(&self) -> bool {
        matches!(self.parts()[0], Self::List(_))
    }

    fn dot(&self, other: &Self) -> Option<Form> {
        let mut products = self.parts().iter().zip(other.parts()).map(|(a, b)| Some(a.number()? * b.number()?));
        products.try_fold(Form::exactly(0.0), |sum, product| Some(sum + product?))
    }

    fn length(&self) -> Option<Form> {
        let sizes = self.map(abs)?;
        Some(sizes.dot(&sizes)?.rising(|squared| squared.max(0.0).sqrt()))
    }

    fn multiply(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::List(_), Self::List(columns)) if other.is_matrix() => {
                let times_column =
                    |column| if self.is_matrix() { self.multiply(column) } else { self.dot(column).map(Self::Number) };
                columns.iter().map(times_column).collect::<Option<_>>().map(Self::List)
            }
            (Self::List(columns), Self::List(weights)) if self.is_matrix() => {
                let mut terms = columns.iter().zip(weights).map(|(column, weight)| column.multiply(weight));
                terms.try_fold(Self::Number(Form::exactly(0.0)), |sum, term| Self::zip([&sum, &term?], &|[a, b]| a + b))
            }
            _ => Self::zip([self, other], &|[a, b]| a * b),
        }
    }
}

/// `is_integer` tells the type of the result.
pub fn binary(operator: BinaryOperator, left: &Value, right: &Value, is_integer: bool) -> Option<Value> {
    let not = |condition: Form| Form::exactly(1.0) - condition;
    let differs = |a: Form, b: Form| (a - b).is_positive().max((b - a).is_positive());
    let each = |function: &dyn Fn(Form, Form) -> Form| Value::zip([left, right], &|[a, b]| function(a, b));
    let result = match operator {
        // These two give the corner of the quad.
        BinaryOperator::And if *left == Value::VertexIndex => return Some(Value::Number(Form::symbol(0))),
        BinaryOperator::ShiftRight if *left == Value::VertexIndex => return Some(Value::Number(Form::symbol(1))),
        BinaryOperator::Add => each(&Form::add),
        BinaryOperator::Subtract => each(&Form::sub),
        BinaryOperator::Multiply => left.multiply(right),
        BinaryOperator::Divide if !is_integer => each(&|a, b| a * b.recip()),
        BinaryOperator::Greater => each(&|a, b| (a - b).is_positive()),
        BinaryOperator::Less => each(&|a, b| (b - a).is_positive()),
        BinaryOperator::LessEqual => each(&|a, b| not((a - b).is_positive())),
        BinaryOperator::GreaterEqual => each(&|a, b| not((b - a).is_positive())),
        BinaryOperator::NotEqual => each(&differs),
        BinaryOperator::Equal => each(&|a, b| not(differs(a, b))),
        BinaryOperator::LogicalAnd => each(&Form::min),
        BinaryOperator::LogicalOr => each(&Form::max),
        _ => None,
    };
    if is_integer { result?.map(as_integer) } else { result }
}

/// Rounds towards zero. Outside this range an integer may have wrapped, or have more digits than a float.
pub fn as_integer(number: Form) -> Form {
    let [min, max] = number.range();
    if min >= 0.0 && max <= 16_777_216.0 { number.rising(f32::trunc) } else { Form::UNKNOWN }
}

pub fn math(function: MathFunction, arguments: &[Value]) -> Option<Value> {
    let within_one = Form::between(-1.0, 1.0);
    let saturate = |number: Form| number.max(Form::exactly(0.0)).min(Form::exactly(1.0));
    match (function, arguments) {
        (MathFunction::Abs, [x]) => x.map(abs),
        (MathFunction::Saturate, [x]) => x.map(saturate),
        (MathFunction::Sin, [x]) => x.map(|x| x.known_or(f32::sin, within_one)),
        (MathFunction::Cos, [x]) => x.map(|x| x.known_or(f32::cos, within_one)),
        (MathFunction::Fract, [x]) => x.map(|x| x.known_or(|x| x - x.floor(), Form::FRACTION)),
        (MathFunction::Sign, [x]) => x.map(|x| x.is_positive() - (-x).is_positive()),
        (MathFunction::Floor, [x]) => x.map(|x| x.rising(f32::floor)),
        (MathFunction::Sqrt, [x]) => x.map(|x| x.rising(f32::sqrt)),
        (MathFunction::Normalize, [x]) => x.map(|_| within_one),
        (MathFunction::Length, [x]) => x.length().map(Value::Number),
        (MathFunction::Dot, [a, b]) => a.dot(b).map(Value::Number),
        (MathFunction::Min, [a, b]) => Value::zip([a, b], &|[a, b]| a.min(b)),
        (MathFunction::Max, [a, b]) => Value::zip([a, b], &|[a, b]| a.max(b)),
        (MathFunction::Step, [edge, x]) => {
            Value::zip([edge, x], &|[edge, x]| Form::exactly(1.0) - (edge - x).is_positive())
        }
        (MathFunction::Pow, [base, exponent]) => {
            Value::zip([base, exponent], &|[base, exponent]| match exponent.value() {
                Some(exponent) if exponent > 0.0 && base.range()[0] >= 0.0 => base.rising(|base| base.powf(exponent)),
                _ => Form::UNKNOWN,
            })
        }
        (MathFunction::Clamp, [x, low, high]) => Value::zip([x, low, high], &|[x, low, high]| x.max(low).min(high)),
        (MathFunction::Mix, [a, b, weight]) => Value::zip([a, b, weight], &|[a, b, weight]| a.mix(b, weight)),
        (MathFunction::SmoothStep, [low, high, x]) => Value::zip([low, high, x], &|[low, high, x]| {
            saturate((x - low) * (high - low).recip()).rising(|x| x * x * (3.0 - 2.0 * x))
        }),
        _ => None,
    }
}

fn abs(number: Form) -> Form {
    number.max(-number).max(Form::exactly(0.0))
}
