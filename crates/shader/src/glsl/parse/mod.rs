//! Tokens to syntax. Few words are reserved, since real files use names such as `sample` and `common`.

mod expression;
mod statement;

use walld_base::limits;

use super::syntax::{Expression, Name, Statement};
use crate::token::{Kind, Place, Result, Token};

pub fn file(tokens: &[Token]) -> Result<Vec<Statement>> {
    let (mut parser, mut statements) = (Parser { rest: tokens, last: Place::default(), nesting: 0 }, Vec::new());
    while !parser.rest.is_empty() {
        if !parser.take(";") {
            parser.declaration(&mut statements, true)?;
        }
    }
    Ok(statements)
}

/// `place` is blamed if there are no tokens.
pub fn expression(tokens: &[Token], place: Place) -> Result<Expression> {
    Parser { rest: tokens, last: place, nesting: 0 }.expression()
}

struct Parser<'a> {
    rest: &'a [Token],
    /// Of the token last taken.
    last: Place,
    nesting: usize,
}

impl<'a> Parser<'a> {
    /// The text of a token ahead, which is empty past the end.
    fn peek(&self, ahead: usize) -> &'a str {
        self.rest.get(ahead).map_or("", |token| &token.text)
    }

    fn is_word(&self, ahead: usize) -> bool {
        self.rest.get(ahead).is_some_and(|token| token.kind == Kind::Word)
    }

    fn skip(&mut self) {
        if let Some(token) = self.rest.split_off_first() {
            self.last = token.place;
        }
    }

    fn take(&mut self, text: &str) -> bool {
        let is_there = self.peek(0) == text;
        if is_there {
            self.skip();
        }
        is_there
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.take(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn name(&mut self) -> Result<Name> {
        let Some(token) = self.rest.first().filter(|_| self.is_word(0)) else { return self.expected("a name") };
        self.skip();
        Ok(token.text.clone())
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        match self.rest.first().filter(|next| next.place.file == self.last.file || self.nesting == 0) {
            // What is missing at the end of a line, such as a `;`, is missing there.
            Some(next) if next.starts_line && what == "`;`" => self.last.fail("expected `;` after this"),
            Some(next) => next.place.fail(format!("expected {what}, found `{}`", next.text)),
            None => self.last.fail(format!("expected {what}, but the file ends")),
        }
    }

    /// Items between commas, up to and with `close`.
    fn list<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(close) {
            items.push(item(self)?);
            if !self.take(",") {
                self.expect(close)?;
                break;
            }
        }
        Ok(items)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.nesting += 1;
        self.last.within("the nesting", self.nesting, limits::NESTING)?;
        let parsed = parse(self)?;
        self.nesting -= 1;
        Ok(parsed)
    }

    /// How far ahead the first token lies after a type such as `vec2[3]`.
    fn past_type(&self) -> usize {
        let (mut ahead, mut depth) = (1, 0);
        loop {
            match self.peek(ahead) {
                "[" => depth += 1,
                "]" if depth > 0 => depth -= 1,
                text if depth == 0 || text.is_empty() => return ahead,
                _ => {}
            }
            ahead += 1;
        }
    }
}
