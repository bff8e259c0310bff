//! Parses expressions by precedence climbing.

use std::rc::Rc;

use walld_base::limits;

use super::Parser;
use crate::diagnostic::{Result, SourceLocation};
use crate::glsl::constant::Constant;
use crate::glsl::syntax::{Expression, Node, TypeName};
use crate::glsl::types::Scalar;
use crate::token::TokenKind;

/// The binary operators, from the lowest precedence to the highest.
const BINARY_OPERATORS: [&[&str]; 11] = [
    &["||"],
    &["^^"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// Returns an operator's precedence, and its text with a static lifetime.
fn binary_operator(text: &str) -> Option<(usize, &'static str)> {
    BINARY_OPERATORS
        .iter()
        .enumerate()
        .find_map(|(precedence, operators)| Some((precedence, *operators.iter().find(|operator| **operator == text)?)))
}

/// Wraps a node as an expression, and fails if the tree has become too deep.
fn make_expression(node: Node, location: SourceLocation) -> Result<Expression> {
    let depth = 1 + node.children().iter().map(|child| child.depth).max().unwrap_or(0);
    location.check_limit("the depth of this expression", depth, limits::EXPRESSION_DEPTH)?;
    Ok(Expression { node, location, depth })
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        let mut parts = vec![self.assignment()?];
        while self.eat(",") {
            parts.push(self.assignment()?);
        }
        if parts.len() == 1 { Ok(parts.remove(0)) } else { make_expression(Node::Sequence(parts), self.last) }
    }

    pub(super) fn initializer(&mut self) -> Result<Expression> {
        if !self.eat("{") {
            return self.assignment();
        }
        let location = self.last;
        make_expression(Node::List(self.nested(|parser| parser.list("}", Self::initializer))?), location)
    }

    /// Parses any number of `[size]` and `[]`.
    pub(super) fn sizes(&mut self) -> Result<Vec<Option<Rc<Expression>>>> {
        let mut sizes = Vec::new();
        while self.eat("[") {
            self.last.check_limit("the nesting", sizes.len() + 1, limits::NESTING)?;
            sizes.push(if self.peek(0) == "]" { None } else { Some(Rc::new(self.assignment()?)) });
            self.expect("]")?;
        }
        Ok(sizes)
    }

    pub(super) fn type_name(&mut self) -> Result<TypeName> {
        Ok(TypeName { name: self.name()?, location: self.last, sizes: self.sizes()? })
    }

    fn assignment(&mut self) -> Result<Expression> {
        self.nested(|parser| {
            let left = parser.binary(0)?;
            if parser.eat("?") {
                let location = parser.last;
                let yes = parser.expression()?;
                parser.expect(":")?;
                return make_expression(Node::Ternary(Box::new([left, yes, parser.assignment()?])), location);
            }
            let Some(operator) = parser.peek(0).strip_suffix('=') else { return Ok(left) };
            parser.advance();
            let location = parser.last;
            let operator = binary_operator(operator).map(|(_, operator)| operator);
            make_expression(Node::Assign(operator, Box::new([left, parser.assignment()?])), location)
        })
    }

    fn binary(&mut self, min_precedence: usize) -> Result<Expression> {
        let mut left = self.unary()?;
        while let Some((precedence, operator)) =
            binary_operator(self.peek(0)).filter(|(precedence, _)| *precedence >= min_precedence)
        {
            self.advance();
            let location = self.last;
            left = make_expression(Node::Binary(operator, Box::new([left, self.binary(precedence + 1)?])), location)?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expression> {
        let Some(operator) = ["+", "-", "!", "~", "++", "--"].into_iter().find(|operator| self.eat(operator)) else {
            return self.postfix();
        };
        let location = self.last;
        let target = Box::new(self.nested(Self::unary)?);
        match operator.len() {
            1 => make_expression(Node::Unary(operator, target), location),
            _ => make_expression(Node::Increment { operator: &operator[1..], target, is_postfix: false }, location),
        }
    }

    fn postfix(&mut self) -> Result<Expression> {
        let mut base = self.primary()?;
        while let Some(operator) = [".", "[", "++", "--"].into_iter().find(|operator| self.eat(operator)) {
            let location = self.last;
            let node = match operator {
                "." if (self.peek(0), self.peek(1), self.peek(2)) == ("length", "(", ")") => {
                    for _ in 0..3 {
                        self.advance();
                    }
                    Node::Length(Box::new(base))
                }
                "." => Node::Member(Box::new(base), self.name()?),
                "[" => {
                    let index = self.expression()?;
                    self.expect("]")?;
                    Node::Index(Box::new([base, index]))
                }
                _ => Node::Increment { operator: &operator[1..], target: Box::new(base), is_postfix: true },
            };
            base = make_expression(node, location)?;
        }
        Ok(base)
    }

    fn primary(&mut self) -> Result<Expression> {
        if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        let Some(token) = self.rest.first().filter(|token| token.kind != TokenKind::Punctuation) else {
            return self.expected("a value");
        };
        if token.kind == TokenKind::Identifier && self.peek(self.type_length()) == "(" {
            let callee = self.type_name()?;
            self.expect("(")?;
            self.eat("void");
            return make_expression(Node::Call(callee, self.list(")", Self::assignment)?), token.location);
        }
        self.advance();
        let node = match (token.kind, token.text.parse::<bool>()) {
            (TokenKind::Identifier, Ok(truth)) => Node::Literal(Constant { kind: Scalar::Bool, value: truth.into() }),
            (TokenKind::Identifier, _) => Node::Name(token.text.clone()),
            _ => match Constant::parse(&token.text) {
                Some(constant) => Node::Literal(constant),
                None => return token.location.fail(format!("`{}` is not a number of 32 bits", token.text)),
            },
        };
        make_expression(node, token.location)
    }
}
