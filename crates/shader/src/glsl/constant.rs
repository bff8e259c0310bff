//! Evaluates the numbers that must be known before a shader runs: literals, conditions of `#if`, and array sizes.

use super::syntax::{Expression, Node};
use super::types::{Scalar, Type};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Constant {
    pub kind: Scalar,
    pub value: f64,
}

impl Constant {
    pub const ZERO: Self = Self { kind: Scalar::Int, value: 0.0 };

    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let (digits, kind) = text.strip_suffix('u').map_or((&*text, Scalar::Int), |digits| (digits, Scalar::Uint));
        let integer = match digits.strip_prefix("0x") {
            Some(hex) => u32::from_str_radix(hex, 16),
            None if text.contains(['.', 'e', 'f']) => {
                return Some(Self { kind: Scalar::Float, value: text.trim_end_matches(['l', 'f']).parse().ok()? });
            }
            None => u32::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
        };
        Some(Self { kind, value: integer.ok()?.into() }.cast(kind))
    }

    /// Converts to another scalar type. Integers wrap at 32 bits.
    pub fn cast(self, kind: Scalar) -> Self {
        let value = match kind {
            Scalar::Bool => (self.value != 0.0).into(),
            Scalar::Int => (self.value as i64 as i32).into(),
            Scalar::Uint => (self.value as i64 as u32).into(),
            Scalar::Float => (self.value as f32).into(),
        };
        Self { kind, value }
    }

    pub fn wgsl(self) -> String {
        match self.kind {
            Scalar::Bool => (self.value != 0.0).to_string(),
            Scalar::Int => format!("i32({})", self.value),
            Scalar::Uint => format!("{}u", self.value),
            // WGSL has no way to write infinity.
            Scalar::Float => format!("{:?}f", (self.value as f32).clamp(f32::MIN, f32::MAX)),
        }
    }
}

/// Returns the value of a constant scalar expression, or `None` for any other. `lookup` gives the values of names.
pub fn fold(expression: &Expression, lookup: &dyn Fn(&str) -> Option<Constant>) -> Option<Constant> {
    let operands: Vec<_> = expression.node.children().iter().map(|child| fold(child, lookup)).collect::<Option<_>>()?;
    evaluate(expression, &operands, lookup)
}

/// Returns the value of the condition of an `#if`. As in HLSL, any part that is no constant counts as 0.
pub fn fold_condition(expression: &Expression) -> Constant {
    let operands: Vec<_> = expression.node.children().iter().map(fold_condition).collect();
    evaluate(expression, &operands, &|_| None).unwrap_or(Constant::ZERO)
}

fn evaluate(
    expression: &Expression,
    operands: &[Constant],
    lookup: &dyn Fn(&str) -> Option<Constant>,
) -> Option<Constant> {
    match (&expression.node, operands) {
        (Node::Literal(constant), _) => Some(*constant),
        (Node::Name(name), _) => lookup(name),
        (Node::Unary("!", _), &[operand]) => apply("==", operand, Constant::ZERO),
        (Node::Unary("~", _), &[operand]) => apply("^", operand, Constant { value: -1.0, ..operand }),
        (Node::Unary(sign, _), &[operand]) => apply(sign, Constant::ZERO, operand),
        (Node::Binary(operator, _), &[left, right]) => apply(operator, left, right),
        (Node::Ternary(_), &[condition, yes, no]) => Some(if condition.value != 0.0 { yes } else { no }),
        (Node::Call(callee, _), &[left, right]) => apply(&callee.name, left, right),
        (Node::Call(callee, _), &[operand]) if callee.sizes.is_empty() => match Type::named(&callee.name)? {
            Type::Vector(kind, 1) => Some(operand.cast(kind)),
            _ => None,
        },
        _ => None,
    }
}

fn apply(operator: &str, left: Constant, right: Constant) -> Option<Constant> {
    let kind = left.kind.max(right.kind).max(Scalar::Int);
    let a = left.value;
    let b = right.value;
    let number = |value| Some(Constant { kind, value }.cast(kind));
    let integer = |value: i64| number((value as u32).into());
    let boolean = |value: bool| Some(Constant { kind: Scalar::Bool, value: value.into() });
    match operator {
        "+" => number(a + b),
        "-" => number(a - b),
        "*" if kind == Scalar::Float => number(a * b),
        "*" => integer((a as i64).wrapping_mul(b as i64)),
        "/" if b != 0.0 => number(a / b),
        "%" if b != 0.0 => number(a % b),
        "min" => number(a.min(b)),
        "max" => number(a.max(b)),
        "<<" => integer((a as i64).wrapping_shl(b as u32)),
        ">>" => integer((a as i64).wrapping_shr(b as u32)),
        "&" => integer(a as i64 & b as i64),
        "|" => integer(a as i64 | b as i64),
        "^" => integer(a as i64 ^ b as i64),
        "<" => boolean(a < b),
        ">" => boolean(a > b),
        "<=" => boolean(a <= b),
        ">=" => boolean(a >= b),
        "==" => boolean(a == b),
        "!=" => boolean(a != b),
        "&&" => boolean(a != 0.0 && b != 0.0),
        "||" => boolean(a != 0.0 || b != 0.0),
        _ => None,
    }
}
