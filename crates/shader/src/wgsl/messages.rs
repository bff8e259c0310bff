//! Words naga's errors in terms of WGSL. Its validator speaks of its own types and handles.

use std::error::Error;

use naga::valid::{CallError, ExpressionError, FunctionError, ValidationError};
use naga::{BinaryOperator, Scalar, ScalarKind, TypeInner};

/// Describes the innermost cause, since the outer ones only say where that is.
pub fn describe_invalid(error: &ValidationError) -> String {
    let causes = || std::iter::successors(Some(error as &(dyn Error + 'static)), |&cause| cause.source());
    let describe = |cause: &(dyn Error + 'static)| {
        let of_function = || describe_function_error(cause.downcast_ref()?);
        cause.downcast_ref().and_then(describe_expression_error).or_else(of_function)
    };
    let innermost = || without_handles(&causes().last().map(ToString::to_string).unwrap_or_default());
    causes().find_map(describe).unwrap_or_else(innermost)
}

/// Writes `vec2<f32>` as `vec2f`, as the manual and most shaders do.
pub fn with_short_types(message: &str) -> String {
    let suffixes = [("<f32>", "f"), ("<i32>", "i"), ("<u32>", "u")];
    let spellings = ["2", "3", "4"].into_iter().flat_map(|size| suffixes.map(|suffix| (size, suffix)));
    spellings.fold(message.into(), |text: String, (size, (long, short))| {
        text.replace(&format!("vec{size}{long}"), &format!("vec{size}{short}"))
    })
}

fn describe_expression_error(error: &ExpressionError) -> Option<String> {
    Some(match error {
        ExpressionError::InvalidBinaryOperandTypes { op, lhs_type, rhs_type, .. } => {
            let (left, right) = (type_name(lhs_type), type_name(rhs_type));
            format!("cannot {} `{left}` and `{right}`; convert one of them to the type of the other", verb(*op))
        }
        ExpressionError::SelectConditionNotABool { actual } => {
            format!("the third argument of `select` must be a `bool`, not `{}`", type_name(actual))
        }
        ExpressionError::SelectValuesTypeMismatch { accept, reject } => {
            format!("`select` needs two values of one type, not `{}` and `{}`", type_name(reject), type_name(accept))
        }
        ExpressionError::InvalidIndexType(_) => "an index must be a whole number; convert it with `i32(…)`".into(),
        _ => return None,
    })
}

fn describe_function_error(error: &FunctionError) -> Option<String> {
    Some(match error {
        FunctionError::InvalidStoreTypes { .. } => {
            "the value has another type than the variable it is assigned to".into()
        }
        FunctionError::InvalidIfType(_) => "a condition must be a `bool`; compare the value, as in `x > 0.0`".into(),
        FunctionError::InvalidReturnType { .. } => {
            "this function must return a value of its declared type on every path".into()
        }
        FunctionError::InvalidCall { error: CallError::ArgumentCount { required, seen }, .. } => {
            format!("the number of arguments must be {required}, not {seen}")
        }
        _ => return None,
    })
}

fn verb(operator: BinaryOperator) -> &'static str {
    use BinaryOperator::{
        Add, Divide, Equal, Greater, GreaterEqual, Less, LessEqual, Modulo, Multiply, NotEqual, Subtract,
    };
    match operator {
        Add => "add",
        Subtract => "subtract",
        Multiply => "multiply",
        Divide | Modulo => "divide",
        Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => "compare",
        _ => "combine",
    }
}

fn type_name(ty: &TypeInner) -> String {
    let scalar_name = |scalar: Scalar| match scalar.kind {
        ScalarKind::Float | ScalarKind::AbstractFloat => "f32",
        ScalarKind::Sint | ScalarKind::AbstractInt => "i32",
        ScalarKind::Uint => "u32",
        ScalarKind::Bool => "bool",
    };
    match *ty {
        TypeInner::Scalar(scalar) => scalar_name(scalar).into(),
        TypeInner::Vector { size, scalar } => with_short_types(&format!("vec{}<{}>", size as u8, scalar_name(scalar))),
        TypeInner::Matrix { columns, rows, .. } => format!("mat{}x{}f", columns as u8, rows as u8),
        TypeInner::Array { .. } => "array".into(),
        TypeInner::Struct { .. } => "struct".into(),
        _ => "pointer or texture".into(),
    }
}

/// A handle such as `[2]` means nothing to the author, and the position of the error stands for it.
fn without_handles(message: &str) -> String {
    let is_handle = |word: &&str| {
        let inner = word.trim_start_matches("Some(").strip_prefix('[').and_then(|rest| rest.split_once(']'));
        inner.is_some_and(|(number, _)| number.parse::<u32>().is_ok())
    };
    message.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ")
}
