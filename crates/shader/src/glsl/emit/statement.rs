//! Translates statements and control flow.

use super::Emitter;
use super::expression::void_value;
use crate::diagnostic::Result;
use crate::glsl::syntax::{Expression, Loop, Statement};
use crate::glsl::types::Type;

impl Emitter<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) -> Result<()> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn block(&mut self, statements: &[Statement]) -> Result<()> {
        self.scoped(|this| this.statements(statements))
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        match statement {
            Statement::Struct(name, members) => self.declare_struct(name, members)?,
            Statement::Function(function) => self.function(function)?,
            Statement::Declare(variable) => self.declare(variable)?,
            Statement::Evaluate(expression) => {
                self.value(expression)?;
            }
            Statement::Block(statements) => self.block(statements)?,
            Statement::If(branches, otherwise) => self.if_statement(branches, otherwise)?,
            Statement::Loop(syntax) => self.scoped(|this| this.loop_statement(syntax))?,
            Statement::Switch(selector, cases) => self.scoped(|this| this.switch(selector, cases))?,
            Statement::Jump(keyword, location) => self.current.body.push((format!("{keyword};"), *location)),
            Statement::Return(value, location) => {
                let value = value.as_ref().map(|value| self.value(value)).transpose()?;
                self.location = *location;
                let value = value.unwrap_or(void_value());
                let value = self.convert(value, &self.current.result.clone().unwrap_or(Type::Void))?;
                self.line(format!("return {value};"));
            }
        }
        Ok(())
    }

    fn if_statement(&mut self, branches: &[(Expression, Vec<Statement>)], otherwise: &[Statement]) -> Result<()> {
        if let [(condition, body)] = branches {
            let condition = self.value_as(condition, &Type::BOOL)?;
            self.line(format!("if {condition} {{"));
            self.block(body)?;
            self.line("} else {");
        } else {
            // The branches become consecutive `if`s, since a long chain would nest deeper than WGSL allows.
            let undecided = self.variable("undecided", Type::BOOL);
            self.line(format!("{undecided} = true;"));
            for (condition, body) in branches {
                self.line(format!("if {undecided} {{"));
                let condition = self.value_as(condition, &Type::BOOL)?;
                self.line(format!("if {condition} {{ {undecided} = false;"));
                self.block(body)?;
                self.line("} }");
            }
            self.line(format!("if {undecided} {{"));
        }
        self.block(otherwise)?;
        self.line("}");
        Ok(())
    }

    fn loop_statement(&mut self, syntax: &Loop) -> Result<()> {
        self.statements(&syntax.init)?;
        self.line("loop {");
        if syntax.tests_first
            && let Some(condition) = &syntax.condition
        {
            let condition = self.value_as(condition, &Type::BOOL)?;
            self.line(format!("if !{condition} {{ break; }}"));
        }
        self.block(&syntax.body)?;
        self.line("continuing {");
        if let Some(step) = &syntax.step {
            self.value(step)?;
        }
        if !syntax.tests_first
            && let Some(condition) = &syntax.condition
        {
            let condition = self.value_as(condition, &Type::BOOL)?;
            self.line(format!("break if !{condition};"));
        }
        self.line("} }");
        Ok(())
    }

    /// WGSL's cases never fall through. So each case becomes an `if` that runs when it or an earlier case was
    /// selected, inside a `switch` that exists only for `break` to leave.
    fn switch(&mut self, selector: &Expression, cases: &[(Option<Expression>, Vec<Statement>)]) -> Result<()> {
        let selector = self.value_as(selector, &Type::INT)?;
        let default = cases.iter().position(|(label, _)| label.is_none()).unwrap_or(cases.len());
        let mut chosen = self.bind(default, Type::INT)?;
        for (index, (label, _)) in cases.iter().enumerate() {
            if let Some(label) = label {
                let label = self.value_as(label, &Type::INT)?;
                chosen = self.bind(format!("select({chosen}, {index}, {selector} == {label})"), Type::INT)?;
            }
        }
        self.line("switch 0 { default {");
        for (index, (_, statements)) in cases.iter().enumerate().filter(|(_, (_, statements))| !statements.is_empty()) {
            self.line(format!("if {chosen} <= {index} {{"));
            self.statements(statements)?;
            self.line("}");
        }
        self.line("} }");
        Ok(())
    }
}
