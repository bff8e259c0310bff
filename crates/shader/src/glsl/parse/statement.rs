use super::Parser;
use crate::glsl::syntax::{Expression, Function, Loop, Statement, Storage, TypeName, Variable};
use crate::token::Result;

/// Qualifiers that change nothing in a fragment's result.
const IDLE_QUALIFIERS: [&str; 8] = ["in", "highp", "mediump", "lowp", "precise", "invariant", "flat", "static"];

impl Parser<'_> {
    /// A struct, variables or, at the top of a file, a function.
    pub(super) fn declaration(&mut self, statements: &mut Vec<Statement>, is_global: bool) -> Result<()> {
        if self.take("precision") {
            self.storage();
            self.name()?;
            return self.expect(";");
        }
        let storage = self.storage();
        let ty = if self.take("struct") { self.structure(statements)? } else { self.type_name()? };
        if is_global && self.peek(1) == "(" {
            statements.push(Statement::Function(self.function(ty)?));
        } else {
            statements.extend(self.variables(storage, &ty)?.into_iter().map(Statement::Declare));
        }
        Ok(())
    }

    fn storage(&mut self) -> Storage {
        let mut storage = Storage::Plain;
        while self.is_word(1) {
            match self.peek(0) {
                "const" => storage = Storage::Const,
                "uniform" => storage = Storage::Uniform,
                "out" | "inout" => storage = Storage::Out,
                word if IDLE_QUALIFIERS.contains(&word) => {}
                _ => break,
            }
            self.skip();
        }
        storage
    }

    fn structure(&mut self, statements: &mut Vec<Statement>) -> Result<TypeName> {
        let (place, mut members) = (self.last, Vec::new());
        let name = if self.is_word(0) { self.name()? } else { "struct".into() };
        self.expect("{")?;
        while !self.take("}") {
            let (storage, ty) = (self.storage(), self.type_name()?);
            members.append(&mut self.variables(storage, &ty)?);
        }
        if members.is_empty() {
            return place.fail("a struct needs a member");
        }
        statements.push(Statement::Struct(name.clone(), members));
        Ok(TypeName { name, sizes: Vec::new(), place })
    }

    fn variables(&mut self, storage: Storage, ty: &TypeName) -> Result<Vec<Variable>> {
        self.list(";", |parser| parser.variable(storage, ty))
    }

    fn variable(&mut self, storage: Storage, ty: &TypeName) -> Result<Variable> {
        let (name, place) = (self.name()?, self.last);
        let ty = TypeName { name: ty.name.clone(), sizes: [self.sizes()?, ty.sizes.clone()].concat(), place };
        Ok(Variable { storage, ty, name, value: self.take("=").then(|| self.initialiser()).transpose()? })
    }

    fn function(&mut self, result: TypeName) -> Result<Function> {
        let name = self.name()?;
        self.expect("(")?;
        self.take("void");
        let parameters = self.list(")", |parser| {
            let (storage, ty) = (parser.storage(), parser.type_name()?);
            match parser.is_word(0) {
                true => parser.variable(storage, &ty),
                false => Ok(Variable { storage, ty, name: "".into(), value: None }),
            }
        })?;
        let body = match self.peek(0) {
            "{" => Some(self.body()?),
            _ => self.expect(";").map(|()| None)?,
        };
        Ok(Function { result, name, parameters, body })
    }

    /// One statement, or several in `{ }`.
    fn body(&mut self) -> Result<Vec<Statement>> {
        self.nested(|parser| {
            let mut statements = Vec::new();
            if !parser.take("{") {
                return parser.statement(&mut statements).map(|()| statements);
            }
            let open = parser.last;
            while !parser.take("}") {
                if parser.rest.first().is_none_or(|next| next.place.file != open.file) {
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
            "if" => self.branches()?,
            "for" | "while" | "do" => Statement::Loop(Box::new(self.repetition()?)),
            "switch" => self.nested(Self::switch)?,
            "break" | "continue" | "discard" => {
                let jump = Statement::Jump(self.name()?, self.last);
                self.expect(";").map(|()| jump)?
            }
            "return" => {
                self.skip();
                let place = self.last;
                Statement::Return(self.expression_before(";")?, place)
            }
            "else" | "case" | "default" => return self.expected("a statement"),
            word if word == "struct" || (self.is_word(0) && self.is_word(self.past_type())) => {
                return self.declaration(statements, false);
            }
            _ => {
                let evaluate = Statement::Evaluate(self.expression()?);
                self.expect(";").map(|()| evaluate)?
            }
        };
        statements.push(statement);
        Ok(())
    }

    fn expression_before(&mut self, end: &str) -> Result<Option<Expression>> {
        let expression = (self.peek(0) != end).then(|| self.expression()).transpose()?;
        self.expect(end).map(|()| expression)
    }

    /// `keyword (expression)`
    fn header(&mut self, keyword: &str) -> Result<Expression> {
        self.expect(keyword)?;
        self.expect("(")?;
        let expression = self.expression()?;
        self.expect(")").map(|()| expression)
    }

    fn branches(&mut self) -> Result<Statement> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.header("if")?, self.body()?));
            if !self.take("else") {
                return Ok(Statement::If(branches, Vec::new()));
            }
            if self.peek(0) != "if" {
                return Ok(Statement::If(branches, self.body()?));
            }
        }
    }

    fn repetition(&mut self) -> Result<Loop> {
        if self.take("for") {
            self.expect("(")?;
            let (start, condition, step) = (self.body()?, self.expression_before(";")?, self.expression_before(")")?);
            return Ok(Loop { start, condition, step, body: self.body()?, tests_first: true });
        }
        let tests_first = !self.take("do");
        let (body, condition) = if tests_first {
            let condition = self.header("while")?;
            (self.body()?, condition)
        } else {
            let parts = (self.body()?, self.header("while")?);
            self.expect(";").map(|()| parts)?
        };
        Ok(Loop { start: Vec::new(), condition: Some(condition), step: None, body, tests_first })
    }

    fn switch(&mut self) -> Result<Statement> {
        let (selector, mut cases) = (self.header("switch")?, Vec::new());
        self.expect("{")?;
        while !self.take("}") {
            if self.take("case") || self.take("default") {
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
