//! Translates expressions, and converts values between types.

use super::{Emitter, Value};
use crate::diagnostic::Result;
use crate::glsl::syntax::{Expression, Node};
use crate::glsl::types::{Scalar, Type};

impl Emitter<'_> {
    pub(super) fn value(&mut self, expression: &Expression) -> Result<Value> {
        let outer = std::mem::replace(&mut self.location, expression.location);
        let value = self.evaluate(expression)?;
        self.location = outer;
        Ok(value)
    }

    pub(super) fn value_as(&mut self, expression: &Expression, ty: &Type) -> Result<Value> {
        let value = self.value(expression)?;
        self.location = expression.location;
        self.convert(value, ty)
    }

    fn evaluate(&mut self, expression: &Expression) -> Result<Value> {
        match &expression.node {
            Node::Literal(constant) if self.host.hides_literals => {
                let variable = self.variable("", Type::Vector(constant.kind, 1));
                self.line(format!("{variable} = {};", constant.wgsl()));
                Ok(variable)
            }
            Node::Literal(constant) => self.bind(constant.wgsl(), Type::Vector(constant.kind, 1)),
            Node::Name(_) | Node::Member(..) | Node::Index(_) => {
                let source = self.resolve_lvalue(expression)?;
                self.load(&source)
            }
            Node::Unary(operator, operand) => {
                let operand = self.value(operand)?;
                self.unary(operator, operand)
            }
            Node::Increment { operator, target, is_postfix } => {
                let target = self.resolve_lvalue(target)?;
                let old = self.load(&target)?;
                let one = self.bind(1, Type::INT)?;
                let new = self.binary(operator, old.clone(), one)?;
                let new = self.store(&target, new)?;
                Ok(if *is_postfix { old } else { new })
            }
            Node::Binary(operator @ ("&&" | "||"), operands) => self.short_circuit(operator, operands),
            Node::Binary(operator, operands) => {
                let left = self.value(&operands[0])?;
                let right = self.value(&operands[1])?;
                self.binary(operator, left, right)
            }
            Node::Assign(operator, operands) => {
                let target = self.resolve_lvalue(&operands[0])?;
                let mut value = self.value(&operands[1])?;
                if let Some(operator) = operator {
                    let old = self.load(&target)?;
                    value = self.binary(operator, old, value)?;
                }
                self.store(&target, value)
            }
            Node::Ternary(parts) => self.ternary(parts),
            Node::Sequence(parts) => parts.iter().try_fold(void_value(), |_, part| self.value(part)),
            Node::Call(callee, arguments) => self.call(callee, arguments),
            Node::List(_) => self.fail("a list in { } can only start a variable"),
            Node::Length(base) => match self.resolve_lvalue(base)?.ty().elements() {
                Some((_, count)) => self.bind(count, Type::INT),
                None => self.fail("only an array, a vector or a matrix has a length()"),
            },
        }
    }

    pub(super) fn convert(&mut self, mut value: Value, wanted: &Type) -> Result<Value> {
        match (value.ty.conversion_cost(wanted), value.ty.clone(), wanted) {
            (Some(0), ..) => Ok(value),
            (Some(_), Type::Vector(kind, width), &Type::Vector(wanted_kind, wanted_width)) => {
                if width > wanted_width {
                    value.wgsl += &".xyzw"[..=wanted_width];
                }
                if kind != wanted_kind {
                    value.wgsl = format!("{}({value})", Type::Vector(wanted_kind, width.min(wanted_width)).wgsl());
                }
                if width < wanted_width {
                    value.wgsl = format!("{}({value})", wanted.wgsl());
                }
                self.bind(value, wanted.clone())
            }
            (_, found, _) => self.fail(format!("expected a `{wanted}`, found a `{found}`")),
        }
    }

    fn short_circuit(&mut self, operator: &str, [left, right]: &[Expression; 2]) -> Result<Value> {
        let result = self.variable("", Type::BOOL);
        let left = self.value_as(left, &Type::BOOL)?;
        self.line(format!("{result} = {left}; if {}{left} {{", if operator == "||" { "!" } else { "" }));
        let right = self.value_as(right, &Type::BOOL)?;
        self.line(format!("{result} = {right}; }}"));
        self.bind(result, Type::BOOL)
    }

    /// In HLSL, a vector as the condition of `?:` chooses each component by itself.
    fn select_per_component(&mut self, condition: Value, yes: &Expression, no: &Expression) -> Result<Value> {
        let yes = self.value(yes)?;
        let no = self.value(no)?;
        let Some(ty @ Type::Vector(_, width)) = common_type([&condition, &yes, &no]) else {
            return self.fail(format!("a `{}` cannot choose a `{}`", condition.ty, yes.ty));
        };
        let condition = self.convert(condition, &Type::Vector(Scalar::Bool, width))?;
        let yes = self.convert(yes, &ty)?;
        let no = self.convert(no, &ty)?;
        self.bind(format!("select({no}, {yes}, {condition})"), ty)
    }

    fn ternary(&mut self, [condition, yes, no]: &[Expression; 3]) -> Result<Value> {
        let location = self.location;
        let condition = self.value(condition)?;
        if matches!(condition.ty, Type::Vector(_, 2..)) {
            return self.select_per_component(condition, yes, no);
        }
        let condition = self.convert(condition, &Type::BOOL)?;
        self.line(format!("if {condition} {{"));
        let yes = self.value(yes)?;
        // The result's type depends on both branches, so the second is translated aside before the first is finished.
        let first_branch = std::mem::take(&mut self.current.body);
        let no = self.value(no)?;
        let mut second_branch = std::mem::replace(&mut self.current.body, first_branch);
        self.location = location;
        let ty = common_type([&yes, &no]).unwrap_or(yes.ty.clone());
        let result = (ty != Type::Void).then(|| self.variable("", ty.clone()));
        for (branch, end) in [(yes, "} else {"), (no, "}")] {
            let branch = self.convert(branch, &ty)?;
            if let Some(result) = &result {
                self.line(format!("{result} = {branch};"));
            }
            self.line(end);
            self.current.body.append(&mut second_branch);
        }
        result.map_or(Ok(void_value()), |result| self.bind(result, ty))
    }
}

/// Returns the result of calling a `void` function.
pub(super) fn void_value() -> Value {
    Value { wgsl: String::new(), ty: Type::Void }
}

/// Returns the type that scalars and vectors are converted to when combined: the highest kind, and the width of the
/// shortest vector. Returns `None` if any value has another type.
pub(super) fn common_type<'v>(values: impl IntoIterator<Item = &'v Value>) -> Option<Type> {
    let shape = |value: &Value| if let Type::Vector(kind, width) = value.ty { Some((kind, width)) } else { None };
    let shapes: Vec<_> = values.into_iter().map(shape).collect::<Option<_>>()?;
    let width = shapes.iter().map(|&(_, width)| width).filter(|&width| width > 1).min().unwrap_or(1);
    Some(Type::Vector(shapes.iter().map(|&(kind, _)| kind).max()?, width))
}
