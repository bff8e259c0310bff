//! Syntax to WGSL text.
//!
//! Every step of an expression gets a `let` of its own. That keeps the order of side effects, which
//! WGSL allows only in statements, and keeps WGSL from refusing constants such as `1.0 / 0.0`.
//! Every name gets a number, and every variable is declared at the top of its function, so WGSL's
//! scopes and reserved words never matter.

mod access;
mod builtin;
mod call;
mod declaration;
mod expression;
mod operator;
mod statement;

use std::collections::HashMap;
use std::rc::Rc;

use walld_base::limits;

use super::constant::Constant;
use super::syntax::{Name, Statement};
use super::types::{Struct, Type};
use crate::token::{Place, Result};

/// Lines of WGSL for each token that a shader may have.
const LINES_PER_TOKEN: usize = 4;

/// What the program around a shader offers it.
pub struct Host<'a> {
    pub inputs: &'a [Input],
    /// Those that it may assign to.
    pub variables: &'a [Input],
    /// Values for a shader that declares them as `uniform`.
    pub uniforms: &'a [Input],
    /// The shader's y runs against the target's, which turns `dFdy` around.
    pub flips_y: bool,
}

pub struct Input {
    pub name: String,
    pub ty: Type,
    /// How to read it. A sampler is a texture's name, and the same with `_sampler`.
    pub wgsl: String,
}

pub struct Translation {
    /// Its function `glsl_start` gives the globals their first values.
    pub wgsl: String,
    /// Where each line of `wgsl` came from.
    pub places: Vec<Place>,
    /// The uniforms that nothing supplies, which stay zero.
    pub unsupplied: Vec<Name>,
    functions: HashMap<Name, Vec<Signature>>,
}

impl Translation {
    /// What a function is called in `wgsl`.
    pub fn function(&self, name: &str) -> Option<&str> {
        Some(&self.functions.get(name)?.last()?.wgsl)
    }
}

type Line = (String, Place);

/// A result, by the name of its `let`.
#[derive(Clone)]
struct Value {
    wgsl: String,
    ty: Type,
}

#[derive(Clone)]
enum Meaning {
    Variable { value: Value, is_writable: bool, constant: Option<Constant> },
    Struct(Rc<Struct>),
}

#[derive(Clone)]
struct Signature {
    wgsl: String,
    /// With whether each is `out`.
    parameters: Vec<(Type, bool)>,
    result: Type,
    is_defined: bool,
}

/// A function being written.
#[derive(Default)]
struct Frame {
    variables: Vec<Line>,
    body: Vec<Line>,
    /// `None` outside any function, where the frame is that of `glsl_start`.
    result: Option<Type>,
}

struct Emitter<'a> {
    host: &'a Host<'a>,
    /// The innermost meaning is the last.
    names: HashMap<Name, Vec<Meaning>>,
    /// In the order of their declarations, to forget them at the end of a scope.
    declared: Vec<Name>,
    functions: HashMap<Name, Vec<Signature>>,
    unsupplied: Vec<Name>,
    finished: Vec<Line>,
    frame: Frame,
    /// Of what is being translated.
    place: Place,
    last_number: usize,
}

pub fn translate(statements: &[Statement], host: &Host) -> Result<Translation> {
    let mut emitter = Emitter {
        host,
        names: HashMap::new(),
        declared: Vec::new(),
        functions: HashMap::new(),
        unsupplied: Vec::new(),
        finished: Vec::new(),
        frame: Frame::default(),
        place: Place::default(),
        last_number: 0,
    };
    for input in host.inputs {
        emitter.define(input.name.as_str().into(), input.value().read_only());
    }
    for input in host.variables {
        let variable = Meaning::Variable { value: input.value(), is_writable: true, constant: None };
        emitter.define(input.name.as_str().into(), variable);
    }
    emitter.statements(statements)?;
    emitter.finish_function("fn glsl_start()".into(), Frame::default());
    let (lines, places): (Vec<_>, _) = emitter.finished.into_iter().unzip();
    Ok(Translation { wgsl: lines.join("\n"), places, unsupplied: emitter.unsupplied, functions: emitter.functions })
}

impl Input {
    fn value(&self) -> Value {
        Value { wgsl: self.wgsl.clone(), ty: self.ty.clone() }
    }
}

impl Value {
    fn read_only(self) -> Meaning {
        Meaning::Variable { value: self, is_writable: false, constant: None }
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.wgsl)
    }
}

impl Emitter<'_> {
    fn fail<T>(&self, message: impl Into<String>) -> Result<T> {
        self.place.fail(message)
    }

    fn line(&mut self, text: impl Into<String>) {
        self.frame.body.push((text.into(), self.place));
    }

    fn fresh_name(&mut self, hint: &str) -> String {
        self.last_number += 1;
        format!(
            "n{}_{}",
            self.last_number,
            hint.chars().filter(char::is_ascii_alphanumeric).take(32).collect::<String>()
        )
    }

    /// Evaluates `wgsl` here and now.
    fn bind(&mut self, wgsl: impl std::fmt::Display, ty: Type) -> Result<Value> {
        self.place.within(
            "the count of steps in the shader",
            self.last_number,
            LINES_PER_TOKEN * limits::SHADER_TOKENS,
        )?;
        let name = self.fresh_name("");
        self.line(format!("let {name} = {wgsl};"));
        Ok(Value { wgsl: name, ty })
    }

    /// A variable of the function being written.
    fn variable(&mut self, hint: &str, ty: Type) -> Value {
        let name = self.fresh_name(hint);
        self.frame.variables.push((format!("var {name}: {};", ty.wgsl()), self.place));
        Value { wgsl: name, ty }
    }

    fn define(&mut self, name: Name, meaning: Meaning) {
        self.names.entry(name.clone()).or_default().push(meaning);
        self.declared.push(name);
    }

    fn meaning(&self, name: &str) -> Option<&Meaning> {
        self.names.get(name)?.last()
    }

    fn scoped(&mut self, emit: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = self.declared.len();
        emit(self)?;
        for name in self.declared.split_off(outer) {
            self.names.entry(name).or_default().pop();
        }
        Ok(())
    }

    /// Writes the present frame out, and goes on with `next`.
    fn finish_function(&mut self, header: String, next: Frame) {
        let frame = std::mem::replace(&mut self.frame, next);
        self.finished.push((header + " {", self.place));
        self.finished.extend(frame.variables.into_iter().chain(frame.body));
        self.finished.push(("}".into(), self.place));
    }
}

fn joined<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
