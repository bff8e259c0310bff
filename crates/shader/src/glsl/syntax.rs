//! The syntax tree of a GLSL file, before any name or type is resolved.

use std::rc::Rc;

use super::constant::Constant;
use crate::diagnostic::SourceLocation;

pub type Name = Rc<str>;

#[derive(Debug, Clone)]
pub struct TypeName {
    pub name: Name,
    /// The array sizes, outermost first. A size is `None` where it comes from the initial value.
    pub sizes: Vec<Option<Rc<Expression>>>,
    pub location: SourceLocation,
}

#[derive(Debug)]
pub struct Expression {
    pub node: Node,
    pub location: SourceLocation,
    /// The height of the tree below this expression. The parser limits it, which bounds every recursion over the tree.
    pub depth: usize,
}

#[derive(Debug)]
pub enum Node {
    Literal(Constant),
    Name(Name),
    Unary(&'static str, Box<Expression>),
    /// `++` or `--`, with the operator `+` or `-`.
    Increment {
        operator: &'static str,
        target: Box<Expression>,
        is_postfix: bool,
    },
    Binary(&'static str, Box<[Expression; 2]>),
    /// An assignment. A compound one such as `+=` has the operator `+`.
    Assign(Option<&'static str>, Box<[Expression; 2]>),
    Ternary(Box<[Expression; 3]>),
    /// Expressions joined by the comma operator.
    Sequence(Vec<Expression>),
    /// A call of a function or a constructor.
    Call(TypeName, Vec<Expression>),
    /// An initialiser in `{ }`.
    List(Vec<Expression>),
    Member(Box<Expression>, Name),
    Index(Box<[Expression; 2]>),
    /// A call of `.length()`.
    Length(Box<Expression>),
}

impl Node {
    pub fn children(&self) -> &[Expression] {
        match self {
            Self::Literal(_) | Self::Name(_) => &[],
            Self::Unary(_, one) | Self::Increment { target: one, .. } | Self::Member(one, _) | Self::Length(one) => {
                std::slice::from_ref(one)
            }
            Self::Binary(_, pair) | Self::Assign(_, pair) | Self::Index(pair) => &pair[..],
            Self::Ternary(three) => &three[..],
            Self::Sequence(list) | Self::Call(_, list) | Self::List(list) => list,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Storage {
    #[default]
    Plain,
    Const,
    Uniform,
    /// An `out` or `inout` parameter.
    Out,
}

#[derive(Debug)]
pub struct Variable {
    pub storage: Storage,
    pub ty: TypeName,
    /// The name, which is empty for an unnamed parameter.
    pub name: Name,
    pub value: Option<Expression>,
}

#[derive(Debug)]
pub struct Function {
    pub result: TypeName,
    pub name: Name,
    pub parameters: Vec<Variable>,
    /// The body, or `None` for a prototype.
    pub body: Option<Vec<Statement>>,
}

#[derive(Debug)]
pub struct Loop {
    pub init: Vec<Statement>,
    pub condition: Option<Expression>,
    pub step: Option<Expression>,
    pub body: Vec<Statement>,
    /// Whether the condition is tested before the body, as in every loop but `do … while`.
    pub tests_first: bool,
}

#[derive(Debug)]
pub enum Statement {
    Struct(Name, Vec<Variable>),
    Function(Function),
    Declare(Variable),
    Evaluate(Expression),
    Block(Vec<Statement>),
    /// The `if` and each `else if`, then the `else`.
    If(Vec<(Expression, Vec<Statement>)>, Vec<Statement>),
    Loop(Box<Loop>),
    /// The selector, then each label (`None` for `default`) with the statements up to the next label.
    Switch(Expression, Vec<(Option<Expression>, Vec<Statement>)>),
    /// `break`, `continue` or `discard`.
    Jump(Name, SourceLocation),
    Return(Option<Expression>, SourceLocation),
}
