//! Parses tokens into a syntax tree. Few words are reserved, since real files use names such as `sample` and `common`.

mod expression;
mod statement;

use walld_base::limits;

use super::syntax::{Expression, Name, Statement};
use crate::diagnostic::{Result, SourceLocation};
use crate::token::{Token, TokenKind};

pub fn file(tokens: &[Token]) -> Result<Vec<Statement>> {
    let mut parser = Parser { rest: tokens, last: SourceLocation::default(), nesting: 0 };
    let mut statements = Vec::new();
    while !parser.rest.is_empty() {
        if !parser.eat(";") {
            parser.declaration(&mut statements, true)?;
        }
    }
    Ok(statements)
}

/// Parses one expression. If there are no tokens, the error is reported at `location`.
pub fn expression(tokens: &[Token], location: SourceLocation) -> Result<Expression> {
    Parser { rest: tokens, last: location, nesting: 0 }.expression()
}

struct Parser<'a> {
    rest: &'a [Token],
    /// The location of the last token that was consumed.
    last: SourceLocation,
    nesting: usize,
}

impl<'a> Parser<'a> {
    /// Returns the text of the token `ahead` places from the next one, or an empty string past the end.
    fn peek(&self, ahead: usize) -> &'a str {
        self.rest.get(ahead).map_or("", |token| &token.text)
    }

    fn is_identifier(&self, ahead: usize) -> bool {
        self.rest.get(ahead).is_some_and(|token| token.kind == TokenKind::Identifier)
    }

    fn advance(&mut self) {
        if let Some(token) = self.rest.split_off_first() {
            self.last = token.location;
        }
    }

    /// Consumes the next token if it is `text`, and returns whether it was.
    fn eat(&mut self, text: &str) -> bool {
        let is_match = self.peek(0) == text;
        if is_match {
            self.advance();
        }
        is_match
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn name(&mut self) -> Result<Name> {
        let Some(token) = self.rest.first().filter(|token| token.kind == TokenKind::Identifier) else {
            return self.expected("a name");
        };
        self.advance();
        Ok(token.text.clone())
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        // Inside a function, a token from the next file means that this file ended too early.
        match self.rest.first().filter(|next| next.location.file == self.last.file || self.nesting == 0) {
            // A `;` that is missing at the end of a line is reported on that line, not on the next.
            Some(next) if next.starts_line && what == "`;`" => self.last.fail("expected `;` after this"),
            Some(next) => next.location.fail(format!("expected {what}, found `{}`", next.text)),
            None => self.last.fail(format!("expected {what}, but the file ends")),
        }
    }

    /// Parses items separated by commas, and the `close` token after them.
    fn list<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") {
                self.expect(close)?;
                break;
            }
        }
        Ok(items)
    }

    /// Runs `parse` one level deeper, and fails if that is over the nesting limit.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.nesting += 1;
        self.last.check_limit("the nesting", self.nesting, limits::NESTING)?;
        let parsed = parse(self)?;
        self.nesting -= 1;
        Ok(parsed)
    }

    /// Returns the number of tokens in the type that comes next, such as `vec2[3]`.
    fn type_length(&self) -> usize {
        let mut ahead = 1;
        let mut depth = 0;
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
