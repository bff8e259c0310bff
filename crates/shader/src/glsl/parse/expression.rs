use std::rc::Rc;

use walld_base::limits;

use super::Parser;
use crate::glsl::constant::Constant;
use crate::glsl::syntax::{Expression, Node, TypeName};
use crate::glsl::types::Scalar;
use crate::token::{Kind, Place, Result};

/// From the loosest to the tightest.
const BINARY: [&[&str]; 11] = [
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

fn binary_operator(text: &str) -> Option<(usize, &'static str)> {
    BINARY.iter().enumerate().find_map(|(level, operators)| Some((level, *operators.iter().find(|one| **one == text)?)))
}

fn join(node: Node, place: Place) -> Result<Expression> {
    let depth = 1 + node.children().iter().map(|child| child.depth).max().unwrap_or(0);
    place.within("the depth of this expression", depth, limits::EXPRESSION_DEPTH)?;
    Ok(Expression { node, place, depth })
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        let mut parts = vec![self.assignment()?];
        while self.take(",") {
            parts.push(self.assignment()?);
        }
        if parts.len() == 1 { Ok(parts.remove(0)) } else { join(Node::Sequence(parts), self.last) }
    }

    pub(super) fn initialiser(&mut self) -> Result<Expression> {
        if !self.take("{") {
            return self.assignment();
        }
        let place = self.last;
        join(Node::List(self.nested(|parser| parser.list("}", Self::initialiser))?), place)
    }

    /// Any number of `[size]` and `[]`.
    pub(super) fn sizes(&mut self) -> Result<Vec<Option<Rc<Expression>>>> {
        let mut sizes = Vec::new();
        while self.take("[") {
            self.last.within("the nesting", sizes.len() + 1, limits::NESTING)?;
            sizes.push(if self.peek(0) == "]" { None } else { Some(Rc::new(self.assignment()?)) });
            self.expect("]")?;
        }
        Ok(sizes)
    }

    pub(super) fn type_name(&mut self) -> Result<TypeName> {
        Ok(TypeName { name: self.name()?, place: self.last, sizes: self.sizes()? })
    }

    fn assignment(&mut self) -> Result<Expression> {
        self.nested(|parser| {
            let left = parser.binary(0)?;
            if parser.take("?") {
                let (place, yes) = (parser.last, parser.expression()?);
                parser.expect(":")?;
                return join(Node::Choose(Box::new([left, yes, parser.assignment()?])), place);
            }
            let Some(operator) = parser.peek(0).strip_suffix('=') else { return Ok(left) };
            parser.skip();
            let (place, operator) = (parser.last, binary_operator(operator).map(|(_, operator)| operator));
            join(Node::Assign(operator, Box::new([left, parser.assignment()?])), place)
        })
    }

    fn binary(&mut self, loosest: usize) -> Result<Expression> {
        let mut left = self.unary()?;
        while let Some((level, operator)) = binary_operator(self.peek(0)).filter(|(level, _)| *level >= loosest) {
            self.skip();
            let place = self.last;
            left = join(Node::Binary(operator, Box::new([left, self.binary(level + 1)?])), place)?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expression> {
        let Some(operator) = ["+", "-", "!", "~", "++", "--"].into_iter().find(|operator| self.take(operator)) else {
            return self.postfix();
        };
        let (place, target) = (self.last, Box::new(self.nested(Self::unary)?));
        match operator.len() {
            1 => join(Node::Unary(operator, target), place),
            _ => join(Node::Step { operator: &operator[1..], target, yields_old: false }, place),
        }
    }

    fn postfix(&mut self) -> Result<Expression> {
        let mut base = self.primary()?;
        while let Some(operator) = [".", "[", "++", "--"].into_iter().find(|operator| self.take(operator)) {
            let place = self.last;
            let node = match operator {
                "." if (self.peek(0), self.peek(1), self.peek(2)) == ("length", "(", ")") => {
                    (0..3).for_each(|_| self.skip());
                    Node::Length(Box::new(base))
                }
                "." => Node::Member(Box::new(base), self.name()?),
                "[" => {
                    let index = self.expression()?;
                    self.expect("]")?;
                    Node::Index(Box::new([base, index]))
                }
                _ => Node::Step { operator: &operator[1..], target: Box::new(base), yields_old: true },
            };
            base = join(node, place)?;
        }
        Ok(base)
    }

    fn primary(&mut self) -> Result<Expression> {
        if self.take("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| inner);
        }
        let Some(token) = self.rest.first().filter(|token| token.kind != Kind::Symbol) else {
            return self.expected("a value");
        };
        if token.kind == Kind::Word && self.peek(self.past_type()) == "(" {
            let callee = self.type_name()?;
            self.expect("(")?;
            self.take("void");
            return join(Node::Call(callee, self.list(")", Self::assignment)?), token.place);
        }
        self.skip();
        let node = match (token.kind, token.text.parse::<bool>()) {
            (Kind::Word, Ok(truth)) => Node::Literal(Constant { kind: Scalar::Bool, value: truth.into() }),
            (Kind::Word, _) => Node::Name(token.text.clone()),
            _ => match Constant::parse(&token.text) {
                Some(constant) => Node::Literal(constant),
                None => return token.place.fail(format!("`{}` is not a number of 32 bits", token.text)),
            },
        };
        join(node, token.place)
    }
}
