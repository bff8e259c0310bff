//! Writes a syntax tree as WGSL text.
//!
//! Every step of an expression gets a `let` of its own. That keeps the order of side effects, which
//! WGSL allows only in statements, and stops WGSL from rejecting constants such as `1.0 / 0.0`.
//! Every name gets a unique number, and every variable is declared at the top of its function, so WGSL's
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
use crate::diagnostic::{Diagnostic, Result, SourceLocation};

/// The translation may have this many lines for each token that a shader may have.
const LINES_PER_TOKEN: usize = 4;

/// When an input's WGSL is the call `NAME_whole()`, indexing the input calls `NAME_item(index)` instead.
pub const WHOLE_SUFFIX: &str = "_whole()";
pub const ITEM_SUFFIX: &str = "_item";

/// The names that the surrounding program provides to a shader.
pub struct Host<'a> {
    /// The values that the shader can read without declaring them.
    pub inputs: &'a [Input],
    /// The variables that the shader can also assign to.
    pub variables: &'a [Input],
    /// The values that the shader gets only if it declares them as `uniform`.
    pub uniforms: &'a [Input],
    /// Whether the shader's y axis is opposite to the render target's, which negates `dFdy`.
    pub flips_y: bool,
    /// Whether each literal goes through a variable, so that no expression is evaluated before the shader runs.
    pub hides_literals: bool,
}

pub struct Input {
    pub name: String,
    pub ty: Type,
    /// The WGSL that reads the input. For a sampler this names the texture, and `NAME_sampler` is the sampler.
    pub wgsl: String,
}

pub struct Translation {
    /// The translated code. Its function `glsl_start` initialises the globals, and must be called first.
    pub wgsl: String,
    /// The GLSL location of each line of `wgsl`.
    source_map: Vec<SourceLocation>,
    /// The uniforms that the host has no value for, which stay zero.
    pub unbound_uniforms: Vec<Name>,
    functions: HashMap<Name, Vec<Signature>>,
}

impl Translation {
    /// Returns the name in `wgsl` of the GLSL function `name`.
    pub fn function(&self, name: &str) -> Option<&str> {
        Some(&self.functions.get(name)?.last()?.wgsl)
    }

    /// Moves a diagnostic about `wgsl` to the GLSL that its line came from.
    pub fn map_to_source(&self, diagnostic: Diagnostic) -> Diagnostic {
        let location = self.source_map.get(diagnostic.location.line - 1).copied().unwrap_or_default();
        Diagnostic { location, ..diagnostic }
    }
}

/// A line of WGSL, and the GLSL location that it came from.
type Line = (String, SourceLocation);

/// A typed WGSL expression, which is usually the name of a `let`.
#[derive(Clone)]
struct Value {
    wgsl: String,
    ty: Type,
}

/// What a GLSL name refers to.
#[derive(Clone)]
enum Symbol {
    Variable { value: Value, is_writable: bool, constant: Option<Constant> },
    Struct(Rc<Struct>),
}

#[derive(Clone)]
struct Signature {
    wgsl: String,
    /// Each parameter's type, and whether it is `out` or `inout`.
    parameters: Vec<(Type, bool)>,
    result: Type,
    is_defined: bool,
}

/// The function that is being written.
#[derive(Default)]
struct FunctionBuilder {
    variables: Vec<Line>,
    body: Vec<Line>,
    /// The return type, or `None` at the top level, whose statements go into `glsl_start`.
    result: Option<Type>,
}

struct Emitter<'a> {
    host: &'a Host<'a>,
    /// The symbols of each name in all open scopes, innermost last.
    symbols: HashMap<Name, Vec<Symbol>>,
    /// The names in the order of their declarations, so that the end of a scope can remove its own.
    declared: Vec<Name>,
    functions: HashMap<Name, Vec<Signature>>,
    unbound_uniforms: Vec<Name>,
    /// The finished declarations and functions.
    output: Vec<Line>,
    current: FunctionBuilder,
    /// The location of the code that is being translated.
    location: SourceLocation,
    last_number: usize,
}

pub fn translate(statements: &[Statement], host: &Host) -> Result<Translation> {
    let mut emitter = Emitter {
        host,
        symbols: HashMap::new(),
        declared: Vec::new(),
        functions: HashMap::new(),
        unbound_uniforms: Vec::new(),
        output: Vec::new(),
        current: FunctionBuilder::default(),
        location: SourceLocation::default(),
        last_number: 0,
    };
    for input in host.inputs {
        emitter.define(input.name.as_str().into(), input.value().read_only());
    }
    for input in host.variables {
        let variable = Symbol::Variable { value: input.value(), is_writable: true, constant: None };
        emitter.define(input.name.as_str().into(), variable);
    }
    emitter.statements(statements)?;
    emitter.finish_function("fn glsl_start()".into(), FunctionBuilder::default());
    let (lines, source_map): (Vec<_>, _) = emitter.output.into_iter().unzip();
    Ok(Translation {
        wgsl: lines.join("\n"),
        source_map,
        unbound_uniforms: emitter.unbound_uniforms,
        functions: emitter.functions,
    })
}

impl Input {
    fn value(&self) -> Value {
        Value { wgsl: self.wgsl.clone(), ty: self.ty.clone() }
    }
}

impl Value {
    fn read_only(self) -> Symbol {
        Symbol::Variable { value: self, is_writable: false, constant: None }
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.wgsl)
    }
}

impl Emitter<'_> {
    fn fail<T>(&self, message: impl Into<String>) -> Result<T> {
        self.location.fail(message)
    }

    fn line(&mut self, text: impl Into<String>) {
        self.current.body.push((text.into(), self.location));
    }

    /// Returns a unique WGSL name. `hint` only makes the output easier to read.
    fn fresh_name(&mut self, hint: &str) -> String {
        self.last_number += 1;
        let hint: String = hint.chars().filter(char::is_ascii_alphanumeric).take(32).collect();
        format!("n{}_{hint}", self.last_number)
    }

    /// Emits a `let`, so that `wgsl` is evaluated at this point.
    fn bind(&mut self, wgsl: impl std::fmt::Display, ty: Type) -> Result<Value> {
        self.location.check_limit(
            "the count of steps in the shader",
            self.last_number,
            LINES_PER_TOKEN * limits::SHADER_TOKENS,
        )?;
        let name = self.fresh_name("");
        self.line(format!("let {name} = {wgsl};"));
        Ok(Value { wgsl: name, ty })
    }

    /// Declares a variable at the top of the current function.
    fn variable(&mut self, hint: &str, ty: Type) -> Value {
        let name = self.fresh_name(hint);
        self.current.variables.push((format!("var {name}: {};", ty.wgsl()), self.location));
        Value { wgsl: name, ty }
    }

    fn define(&mut self, name: Name, symbol: Symbol) {
        self.symbols.entry(name.clone()).or_default().push(symbol);
        self.declared.push(name);
    }

    fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.symbols.get(name)?.last()
    }

    fn scoped(&mut self, emit: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = self.declared.len();
        emit(self)?;
        for name in self.declared.split_off(outer) {
            self.symbols.entry(name).or_default().pop();
        }
        Ok(())
    }

    /// Writes out the current function, and continues with `next`.
    fn finish_function(&mut self, header: String, next: FunctionBuilder) {
        let finished = std::mem::replace(&mut self.current, next);
        self.output.push((header + " {", self.location));
        self.output.extend(finished.variables.into_iter().chain(finished.body));
        self.output.push(("}".into(), self.location));
    }
}

fn comma_separated<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
