//! A GLSL file as it is written, before any name or type is resolved.

use std::rc::Rc;

use super::constant::Constant;
use crate::token::Place;

pub type Name = Rc<str>;

#[derive(Debug, Clone)]
pub struct TypeName {
    pub name: Name,
    /// Of an array, the outermost first. `None` where the value is to tell.
    pub sizes: Vec<Option<Rc<Expression>>>,
    pub place: Place,
}

#[derive(Debug)]
pub struct Expression {
    pub node: Node,
    pub place: Place,
    /// Of the tree under it, which bounds every recursion over it.
    pub depth: usize,
}

#[derive(Debug)]
pub enum Node {
    Literal(Constant),
    Name(Name),
    Unary(&'static str, Box<Expression>),
    /// `++` or `--`, as the operator `+` or `-`.
    Step {
        operator: &'static str,
        target: Box<Expression>,
        yields_old: bool,
    },
    Binary(&'static str, Box<[Expression; 2]>),
    /// `+=` has the operator `+`.
    Assign(Option<&'static str>, Box<[Expression; 2]>),
    Choose(Box<[Expression; 3]>),
    Sequence(Vec<Expression>),
    /// Of a function or a constructor.
    Call(TypeName, Vec<Expression>),
    /// An initialiser in `{ }`.
    List(Vec<Expression>),
    Member(Box<Expression>, Name),
    Index(Box<[Expression; 2]>),
    Length(Box<Expression>),
}

impl Node {
    pub fn children(&self) -> &[Expression] {
        match self {
            Self::Literal(_) | Self::Name(_) => &[],
            Self::Unary(_, one) | Self::Step { target: one, .. } | Self::Member(one, _) | Self::Length(one) => {
                std::slice::from_ref(one)
            }
            Self::Binary(_, pair) | Self::Assign(_, pair) | Self::Index(pair) => &pair[..],
            Self::Choose(three) => &three[..],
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
    /// Empty for a parameter without one.
    pub name: Name,
    pub value: Option<Expression>,
}

#[derive(Debug)]
pub struct Function {
    pub result: TypeName,
    pub name: Name,
    pub parameters: Vec<Variable>,
    /// `None` for a prototype.
    pub body: Option<Vec<Statement>>,
}

#[derive(Debug)]
pub struct Loop {
    pub start: Vec<Statement>,
    pub condition: Option<Expression>,
    pub step: Option<Expression>,
    pub body: Vec<Statement>,
    /// False for `do … while`.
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
    /// Each label, `None` for `default`, with the statements up to the next.
    Switch(Expression, Vec<(Option<Expression>, Vec<Statement>)>),
    /// `break`, `continue` or `discard`.
    Jump(Name, Place),
    Return(Option<Expression>, Place),
}
