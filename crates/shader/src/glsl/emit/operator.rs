//! Translates unary and binary operators on scalars, vectors, matrices and composite values.

use super::expression::common_type;
use super::{Emitter, Value, comma_separated};
use crate::diagnostic::Result;
use crate::glsl::types::{Scalar, Type};

impl Emitter<'_> {
    pub(super) fn unary(&mut self, operator: &str, operand: Value) -> Result<Value> {
        let ty = match (operator, &operand.ty) {
            ("+", _) => return Ok(operand),
            ("!", &Type::Vector(_, width)) => Type::Vector(Scalar::Bool, width),
            ("-", Type::Vector(Scalar::Uint, _) | Type::Matrix(..)) => {
                let zero = self.bind(0, Type::INT)?;
                return self.binary("-", zero, operand);
            }
            ("-", &Type::Vector(kind, width)) => Type::Vector(kind.max(Scalar::Int), width),
            ("~", Type::Vector(Scalar::Int | Scalar::Uint, _)) => operand.ty.clone(),
            (_, ty) => return self.fail(format!("`{operator}` does not apply to a `{ty}`")),
        };
        let operand = self.convert(operand, &ty)?;
        self.bind(format!("{operator}{operand}"), ty)
    }

    pub(super) fn binary(&mut self, operator: &str, left: Value, right: Value) -> Result<Value> {
        match (operator, common_type([&left, &right])) {
            ("==", _) => self.equal(left, right),
            ("!=", _) => self.equal(left, right).and_then(|equal| self.unary("!", equal)),
            (_, Some(Type::Vector(..))) => self.per_component(operator, left, right),
            ("*", _) => self.matrix_product(left, right),
            ("+" | "-" | "/", _) => self.per_column(operator, left, right),
            _ => self.mismatch(operator, &left, &right),
        }
    }

    pub(super) fn per_component(&mut self, operator: &str, left: Value, right: Value) -> Result<Value> {
        let (Some(Type::Vector(common, width)), &Type::Vector(left_kind, _)) = (common_type([&left, &right]), &left.ty)
        else {
            return self.mismatch(operator, &left, &right);
        };
        let number = common.max(Scalar::Int);
        let [left_kind, right_kind, result] = match operator {
            "<<" | ">>" | "&" | "|" | "^" if common == Scalar::Float => return self.mismatch(operator, &left, &right),
            "<<" | ">>" => [left_kind.max(Scalar::Int), Scalar::Uint, left_kind.max(Scalar::Int)],
            "^^" => [Scalar::Bool; 3],
            "==" | "!=" => [common, common, Scalar::Bool],
            "<" | ">" | "<=" | ">=" => [number, number, Scalar::Bool],
            _ => [number; 3],
        };
        let left = self.convert(left, &Type::Vector(left_kind, width))?;
        let right = self.convert(right, &Type::Vector(right_kind, width))?;
        self.bind(format!("{left} {} {right}", operator.replace("^^", "!=")), Type::Vector(result, width))
    }

    /// Applies an operator to each column, where at least one operand is a matrix.
    pub(super) fn per_column(&mut self, operator: &str, left: Value, right: Value) -> Result<Value> {
        let (columns, rows) = match (&left.ty, &right.ty) {
            (&Type::Matrix(columns, rows), other) | (other, &Type::Matrix(columns, rows))
                if matches!(other, Type::Vector(_, 1)) || left.ty == right.ty =>
            {
                (columns, rows)
            }
            _ => return self.mismatch(operator, &left, &right),
        };
        let column = |side: &Value, index| match side.ty {
            Type::Matrix(..) => format!("{side}[{index}]"),
            _ => format!("f32({side})"),
        };
        let parts = (0..columns).map(|index| format!("{} {operator} {}", column(&left, index), column(&right, index)));
        let ty = Type::Matrix(columns, rows);
        self.bind(format!("{}({})", ty.wgsl(), comma_separated(parts)), ty)
    }

    /// Translates `*` where at least one operand is a matrix.
    fn matrix_product(&mut self, left: Value, right: Value) -> Result<Value> {
        let [left_type, right_type, result] = match (left.ty.clone(), right.ty.clone()) {
            (Type::Vector(_, 1), _) | (_, Type::Vector(_, 1)) => return self.per_column("*", left, right),
            (a @ Type::Matrix(columns, rows), Type::Vector(..)) => [a, Type::vec(columns), Type::vec(rows)],
            (Type::Vector(..), b @ Type::Matrix(columns, rows)) => [Type::vec(rows), b, Type::vec(columns)],
            (a @ Type::Matrix(inner, rows), Type::Matrix(columns, _)) => {
                [a, Type::Matrix(columns, inner), Type::Matrix(columns, rows)]
            }
            _ => return self.mismatch("*", &left, &right),
        };
        let left = self.convert(left, &left_type)?;
        let right = self.convert(right, &right_type)?;
        self.bind(format!("{left} * {right}"), result)
    }

    /// Translates `==`. WGSL cannot compare structs, arrays or matrices, so those are compared part by part.
    fn equal(&mut self, left: Value, right: Value) -> Result<Value> {
        let parts: Vec<_> = match (&left.ty, left.ty.elements()) {
            (Type::Vector(..), _) => {
                let each = self.per_component("==", left, right)?;
                return if each.ty == Type::BOOL { Ok(each) } else { self.bind(format!("all({each})"), Type::BOOL) };
            }
            (Type::Struct(definition), _) if left.ty == right.ty => definition
                .members
                .iter()
                .enumerate()
                .map(|(index, (_, ty))| (format!(".m{index}"), ty.clone()))
                .collect(),
            (_, Some((item, count))) if left.ty == right.ty => {
                (0..count).map(|index| (format!("[{index}]"), item.clone())).collect()
            }
            _ => return self.mismatch("==", &left, &right),
        };
        let mut all = self.bind(true, Type::BOOL)?;
        for (accessor, ty) in parts {
            let left = self.bind(format!("{left}{accessor}"), ty.clone())?;
            let right = self.bind(format!("{right}{accessor}"), ty)?;
            let part = self.equal(left, right)?;
            all = self.bind(format!("{all} & {part}"), Type::BOOL)?;
        }
        Ok(all)
    }

    fn mismatch<T>(&self, operator: &str, left: &Value, right: &Value) -> Result<T> {
        self.fail(format!("`{operator}` does not apply to a `{}` and a `{}`", left.ty, right.ty))
    }
}
