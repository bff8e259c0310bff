use super::{Emitter, Value};
use crate::glsl::syntax::{Expression, Node};
use crate::glsl::types::Type;
use crate::token::Result;

impl Emitter<'_> {
    pub(super) fn value(&mut self, expression: &Expression) -> Result<Value> {
        let outer = std::mem::replace(&mut self.place, expression.place);
        let value = self.evaluate(expression)?;
        self.place = outer;
        Ok(value)
    }

    pub(super) fn value_as(&mut self, expression: &Expression, ty: &Type) -> Result<Value> {
        let value = self.value(expression)?;
        self.place = expression.place;
        self.convert(value, ty)
    }

    fn evaluate(&mut self, expression: &Expression) -> Result<Value> {
        match &expression.node {
            Node::Literal(constant) => self.bind(constant.wgsl(), Type::Vector(constant.kind, 1)),
            Node::Name(_) | Node::Member(..) | Node::Index(_) => {
                let source = self.locate(expression)?;
                self.load(&source)
            }
            Node::Unary(operator, operand) => {
                let operand = self.value(operand)?;
                self.unary(operator, operand)
            }
            Node::Step { operator, target, yields_old } => {
                let target = self.locate(target)?;
                let (old, one) = (self.load(&target)?, self.bind(1, Type::INT)?);
                let new = self.binary(operator, old.clone(), one)?;
                let new = self.store(&target, new)?;
                Ok(if *yields_old { old } else { new })
            }
            Node::Binary(operator @ ("&&" | "||"), operands) => self.short_circuit(operator, operands),
            Node::Binary(operator, operands) => {
                let (left, right) = (self.value(&operands[0])?, self.value(&operands[1])?);
                self.binary(operator, left, right)
            }
            Node::Assign(operator, operands) => {
                let (target, mut value) = (self.locate(&operands[0])?, self.value(&operands[1])?);
                if let Some(operator) = operator {
                    let old = self.load(&target)?;
                    value = self.binary(operator, old, value)?;
                }
                self.store(&target, value)
            }
            Node::Choose(parts) => self.choose(parts),
            Node::Sequence(parts) => parts.iter().try_fold(nothing(), |_, part| self.value(part)),
            Node::Call(callee, arguments) => self.call(callee, arguments),
            Node::List(_) => self.fail("a list in { } can only start a variable"),
            Node::Length(base) => match self.locate(base)?.ty().items() {
                Some((_, count)) => self.bind(count, Type::INT),
                None => self.fail("only an array, a vector or a matrix has a length()"),
            },
        }
    }

    pub(super) fn convert(&mut self, mut value: Value, wanted: &Type) -> Result<Value> {
        match (value.ty.distance_to(wanted), value.ty.clone(), wanted) {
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
        let (result, left) = (self.variable("", Type::BOOL), self.value_as(left, &Type::BOOL)?);
        self.line(format!("{result} = {left}; if {}{left} {{", if operator == "||" { "!" } else { "" }));
        let right = self.value_as(right, &Type::BOOL)?;
        self.line(format!("{result} = {right}; }}"));
        self.bind(result, Type::BOOL)
    }

    fn choose(&mut self, [condition, yes, no]: &[Expression; 3]) -> Result<Value> {
        let (place, condition) = (self.place, self.value_as(condition, &Type::BOOL)?);
        self.line(format!("if {condition} {{"));
        let yes = self.value(yes)?;
        // The first branch can only be finished once the second has told the type of the result.
        let up_to_yes = std::mem::take(&mut self.frame.body);
        let no = self.value(no)?;
        let mut for_no = std::mem::replace(&mut self.frame.body, up_to_yes);
        self.place = place;
        let ty = common_type([&yes, &no]).unwrap_or(yes.ty.clone());
        let result = (ty != Type::Void).then(|| self.variable("", ty.clone()));
        for (branch, end) in [(yes, "} else {"), (no, "}")] {
            let branch = self.convert(branch, &ty)?;
            result.iter().for_each(|result| self.line(format!("{result} = {branch};")));
            self.line(end);
            self.frame.body.append(&mut for_no);
        }
        result.map_or(Ok(nothing()), |result| self.bind(result, ty))
    }
}

/// What a function of the type `void` returns.
pub(super) fn nothing() -> Value {
    Value { wgsl: String::new(), ty: Type::Void }
}

/// The type in which scalars and vectors meet: the widest kind, and the narrowest vector.
pub(super) fn common_type<'v>(values: impl IntoIterator<Item = &'v Value>) -> Option<Type> {
    let shape = |value: &Value| if let Type::Vector(kind, width) = value.ty { Some((kind, width)) } else { None };
    let shapes: Vec<_> = values.into_iter().map(shape).collect::<Option<_>>()?;
    let width = shapes.iter().map(|&(_, width)| width).filter(|&width| width > 1).min().unwrap_or(1);
    Some(Type::Vector(shapes.iter().map(|&(kind, _)| kind).max()?, width))
}
