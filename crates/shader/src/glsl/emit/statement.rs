use super::Emitter;
use super::expression::nothing;
use crate::glsl::syntax::{Expression, Loop, Statement};
use crate::glsl::types::Type;
use crate::token::Result;

impl Emitter<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) -> Result<()> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn block(&mut self, statements: &[Statement]) -> Result<()> {
        self.scoped(|this| this.statements(statements))
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        match statement {
            Statement::Struct(name, members) => self.structure(name, members)?,
            Statement::Function(function) => self.function(function)?,
            Statement::Declare(variable) => self.declare(variable)?,
            Statement::Evaluate(expression) => drop(self.value(expression)?),
            Statement::Block(statements) => self.block(statements)?,
            Statement::If(branches, otherwise) => self.branches(branches, otherwise)?,
            Statement::Loop(repetition) => self.scoped(|this| this.repeat(repetition))?,
            Statement::Switch(selector, cases) => self.scoped(|this| this.switch(selector, cases))?,
            Statement::Jump(keyword, place) => self.frame.body.push((format!("{keyword};"), *place)),
            Statement::Return(value, place) => {
                let value = value.as_ref().map(|value| self.value(value)).transpose()?;
                self.place = *place;
                let value = value.unwrap_or(nothing());
                let value = self.convert(value, &self.frame.result.clone().unwrap_or(Type::Void))?;
                self.line(format!("return {value};"));
            }
        }
        Ok(())
    }

    fn branches(&mut self, branches: &[(Expression, Vec<Statement>)], otherwise: &[Statement]) -> Result<()> {
        if let [(condition, body)] = branches {
            let condition = self.value_as(condition, &Type::BOOL)?;
            self.line(format!("if {condition} {{"));
            self.block(body)?;
            self.line("} else {");
        } else {
            // Side by side, since a long chain would nest deeper than WGSL allows.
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

    fn repeat(&mut self, repetition: &Loop) -> Result<()> {
        let (before, after) = match repetition.tests_first {
            true => (repetition.condition.as_ref(), None),
            false => (None, repetition.condition.as_ref()),
        };
        self.statements(&repetition.start)?;
        self.line("loop {");
        if let Some(condition) = before {
            let condition = self.value_as(condition, &Type::BOOL)?;
            self.line(format!("if !{condition} {{ break; }}"));
        }
        self.block(&repetition.body)?;
        self.line("continuing {");
        if let Some(step) = &repetition.step {
            self.value(step)?;
        }
        if let Some(condition) = after {
            let condition = self.value_as(condition, &Type::BOOL)?;
            self.line(format!("break if !{condition};"));
        }
        self.line("} }");
        Ok(())
    }

    /// WGSL's cases never fall through. So each runs if it is the one chosen or a later one, inside a
    /// `switch` that is only there to be left by `break`.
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
        for (index, (_, statements)) in cases.iter().enumerate().filter(|(_, case)| !case.1.is_empty()) {
            self.line(format!("if {chosen} <= {index} {{"));
            self.statements(statements)?;
            self.line("}");
        }
        self.line("} }");
        Ok(())
    }
}
