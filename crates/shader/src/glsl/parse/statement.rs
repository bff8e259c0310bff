//! Parses declarations and statements.

use super::Parser;
use crate::diagnostic::Result;
use crate::glsl::syntax::{Expression, Function, Loop, Statement, Storage, TypeName, Variable};

/// The qualifiers that do not change a fragment's result.
const IGNORED_QUALIFIERS: [&str; 8] = ["in", "highp", "mediump", "lowp", "precise", "invariant", "flat", "static"];

impl Parser<'_> {
    /// Parses a struct, a list of variables or, at the top level of a file, a function.
    pub(super) fn declaration(&mut self, statements: &mut Vec<Statement>, is_global: bool) -> Result<()> {
        if self.eat("precision") {
            self.storage();
            self.name()?;
            return self.expect(";");
        }
        let storage = self.storage();
        let ty = if self.eat("struct") { self.struct_declaration(statements)? } else { self.type_name()? };
        if is_global && self.peek(1) == "(" {
            statements.push(Statement::Function(self.function(ty)?));
        } else {
            statements.extend(self.variables(storage, &ty)?.into_iter().map(Statement::Declare));
        }
        Ok(())
    }

    /// Parses any number of qualifiers, and returns the storage class that they give.
    fn storage(&mut self) -> Storage {
        let mut storage = Storage::Plain;
        while self.is_identifier(1) {
            match self.peek(0) {
                "const" => storage = Storage::Const,
                "uniform" => storage = Storage::Uniform,
                "out" | "inout" => storage = Storage::Out,
                word if IGNORED_QUALIFIERS.contains(&word) => {}
                _ => break,
            }
            self.advance();
        }
        storage
    }

    fn struct_declaration(&mut self, statements: &mut Vec<Statement>) -> Result<TypeName> {
        let location = self.last;
        let mut members = Vec::new();
        let name = if self.is_identifier(0) { self.name()? } else { "struct".into() };
        self.expect("{")?;
        while !self.eat("}") {
            let storage = self.storage();
            let ty = self.type_name()?;
            members.append(&mut self.variables(storage, &ty)?);
        }
        if members.is_empty() {
            return location.fail("a struct needs a member");
        }
        statements.push(Statement::Struct(name.clone(), members));
        Ok(TypeName { name, sizes: Vec::new(), location })
    }

    fn variables(&mut self, storage: Storage, ty: &TypeName) -> Result<Vec<Variable>> {
        self.list(";", |parser| parser.variable(storage, ty))
    }

    fn variable(&mut self, storage: Storage, ty: &TypeName) -> Result<Variable> {
        let name = self.name()?;
        let location = self.last;
        let ty = TypeName { name: ty.name.clone(), sizes: [self.sizes()?, ty.sizes.clone()].concat(), location };
        let value = if self.eat("=") { Some(self.initializer()?) } else { None };
        Ok(Variable { storage, ty, name, value })
    }

    fn function(&mut self, result: TypeName) -> Result<Function> {
        let name = self.name()?;
        self.expect("(")?;
        self.eat("void");
        let parameters = self.list(")", |parser| {
            let storage = parser.storage();
            let ty = parser.type_name()?;
            if parser.is_identifier(0) {
                parser.variable(storage, &ty)
            } else {
                Ok(Variable { storage, ty, name: "".into(), value: None })
            }
        })?;
        let body = if self.peek(0) == "{" {
            Some(self.body()?)
        } else {
            self.expect(";")?;
            None
        };
        Ok(Function { result, name, parameters, body })
    }

    /// Parses one statement, or several in `{ }`.
    fn body(&mut self) -> Result<Vec<Statement>> {
        self.nested(|parser| {
            let mut statements = Vec::new();
            if !parser.eat("{") {
                parser.statement(&mut statements)?;
                return Ok(statements);
            }
            let open = parser.last;
            while !parser.eat("}") {
                if parser.rest.first().is_none_or(|next| next.location.file != open.file) {
                    return open.fail("this `{` is never closed");
                }
                parser.statement(&mut statements)?;
            }
            Ok(statements)
        })
    }

    fn statement(&mut self, statements: &mut Vec<Statement>) -> Result<()> {
        let statement = match self.peek(0) {
            ";" => return self.expect(";"),
            "{" => Statement::Block(self.body()?),
            "if" => self.if_statement()?,
            "for" | "while" | "do" => Statement::Loop(Box::new(self.loop_statement()?)),
            "switch" => self.nested(Self::switch)?,
            "break" | "continue" | "discard" => {
                let jump = Statement::Jump(self.name()?, self.last);
                self.expect(";")?;
                jump
            }
            "return" => {
                self.advance();
                let location = self.last;
                Statement::Return(self.expression_before(";")?, location)
            }
            "else" | "case" | "default" => return self.expected("a statement"),
            word if word == "struct" || (self.is_identifier(0) && self.is_identifier(self.type_length())) => {
                return self.declaration(statements, false);
            }
            _ => {
                let expression = self.expression()?;
                self.expect(";")?;
                Statement::Evaluate(expression)
            }
        };
        statements.push(statement);
        Ok(())
    }

    /// Parses an optional expression, and the `end` token after it.
    fn expression_before(&mut self, end: &str) -> Result<Option<Expression>> {
        let expression = if self.peek(0) == end { None } else { Some(self.expression()?) };
        self.expect(end)?;
        Ok(expression)
    }

    /// Parses `keyword (expression)`.
    fn header(&mut self, keyword: &str) -> Result<Expression> {
        self.expect(keyword)?;
        self.expect("(")?;
        let expression = self.expression()?;
        self.expect(")")?;
        Ok(expression)
    }

    fn if_statement(&mut self) -> Result<Statement> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.header("if")?, self.body()?));
            if !self.eat("else") {
                return Ok(Statement::If(branches, Vec::new()));
            }
            if self.peek(0) != "if" {
                return Ok(Statement::If(branches, self.body()?));
            }
        }
    }

    fn loop_statement(&mut self) -> Result<Loop> {
        if self.eat("for") {
            self.expect("(")?;
            let init = self.body()?;
            let condition = self.expression_before(";")?;
            let step = self.expression_before(")")?;
            return Ok(Loop { init, condition, step, body: self.body()?, tests_first: true });
        }
        let tests_first = !self.eat("do");
        let (body, condition) = if tests_first {
            let condition = self.header("while")?;
            (self.body()?, condition)
        } else {
            let body = self.body()?;
            let condition = self.header("while")?;
            self.expect(";")?;
            (body, condition)
        };
        Ok(Loop { init: Vec::new(), condition: Some(condition), step: None, body, tests_first })
    }

    fn switch(&mut self) -> Result<Statement> {
        let selector = self.header("switch")?;
        let mut cases = Vec::new();
        self.expect("{")?;
        while !self.eat("}") {
            if self.eat("case") || self.eat("default") {
                cases.push((self.expression_before(":")?, Vec::new()));
            } else if let Some((_, statements)) = cases.last_mut() {
                self.statement(statements)?;
            } else {
                return self.expected("`case`");
            }
        }
        Ok(Statement::Switch(selector, cases))
    }
}
