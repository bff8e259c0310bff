//! Runs a shader once for all its pixels, on numbers that are known only in part.
//!
//! Both sides of a branch run if its condition is not known. Whatever cannot be followed ends the run with `None`.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    Arena, Block, Expression, Function, Handle, Literal, Module, SampleLevel, ScalarKind, Statement, TypeInner,
    UnaryOperator,
};

use super::form::Form;
use super::value::{self, Value};

/// A run may make or copy this many numbers. The effects that masks are painted for need a few thousand.
const MAX_WORK: usize = 100_000;

/// Gets a slot, the coordinates, and whether the shader chooses a mip level. Returns the texel.
pub type Sampler<'a> = &'a mut dyn FnMut(usize, [Form; 2], bool) -> [Form; 4];

pub struct Interpreter<'a> {
    module: &'a Module,
    info: &'a ModuleInfo,
    sampler: Sampler<'a>,
    /// The global variables, and then the local ones of each function that is running.
    variables: Vec<Value>,
    work_left: usize,
}

/// One call of a function.
struct Call<'a> {
    function: &'a Function,
    info: &'a FunctionInfo,
    arguments: Vec<Value>,
    first_local: usize,
    /// Indexed by expression.
    values: Vec<Option<Value>>,
    /// Holds the variables, and last the result, of every path that has returned so far.
    returned: Option<Value>,
}

/// How a block has ended.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
    Returned,
}

impl<'a> Interpreter<'a> {
    /// Runs the module's one entry point. `rows` is the uniform buffer, and `argument` what the entry point takes.
    pub fn run(
        module: &'a Module,
        info: &'a ModuleInfo,
        rows: &Value,
        argument: Value,
        sampler: Sampler<'a>,
    ) -> Option<Value> {
        let mut interpreter = Self { module, info, sampler, variables: Vec::new(), work_left: MAX_WORK };
        for (_, global) in module.global_variables.iter() {
            let value = match (&global.binding, global.init) {
                (Some(place), _) if place.binding == 0 => rows.clone(),
                (Some(place), _) => Value::Slot((place.binding as usize - 1) / 2),
                (None, Some(init)) => interpreter.constant(&module.global_expressions, init)?,
                (None, None) => interpreter.zero(global.ty)?,
            };
            interpreter.variables.push(value);
        }
        interpreter.call(&module.entry_points.first()?.function, info.get_entry_point(0), vec![argument])
    }

    fn call(&mut self, function: &'a Function, info: &'a FunctionInfo, arguments: Vec<Value>) -> Option<Value> {
        let first_local = self.variables.len();
        self.spend(function.expressions.len())?;
        for (_, local) in function.local_variables.iter() {
            let value = match local.init {
                Some(init) => self.constant(&function.expressions, init),
                None => self.zero(local.ty),
            };
            self.variables.push(value?);
        }
        let values = vec![None; function.expressions.len()];
        let mut call = Call { function, info, arguments, first_local, values, returned: None };
        if self.block(&mut call, &function.body)? != Flow::Returned {
            self.leave(&mut call, None)?;
        }
        let Value::List(variables) = call.returned? else { return None };
        self.variables = variables;
        self.variables.pop()
    }

    fn leave(&mut self, call: &mut Call<'a>, result: Option<Handle<Expression>>) -> Option<Flow> {
        let result = result.map_or(Some(Value::Number(Form::UNKNOWN)), |result| self.value(call, result))?;
        let state = Value::List([&self.variables[..call.first_local], &[result]].concat());
        self.spend(state.size())?;
        call.returned = Some(call.returned.as_ref().map_or(Some(state.clone()), |earlier| earlier.or(&state))?);
        Some(Flow::Returned)
    }

    fn block(&mut self, call: &mut Call<'a>, block: &'a Block) -> Option<Flow> {
        for statement in block {
            let flow = self.statement(call, statement)?;
            if flow != Flow::Next {
                return Some(flow);
            }
        }
        Some(Flow::Next)
    }

    fn statement(&mut self, call: &mut Call<'a>, statement: &'a Statement) -> Option<Flow> {
        self.spend(1)?;
        match *statement {
            Statement::Emit(ref range) => {
                for expression in range.clone() {
                    let value = self.evaluate(call, expression)?;
                    self.spend(value.size())?;
                    call.values[expression.index()] = Some(value);
                }
            }
            Statement::Store { pointer, value } => {
                let (pointer, value) = (self.value(call, pointer)?, self.value(call, value)?);
                *self.variable(&pointer)? = value;
            }
            Statement::Call { function, ref arguments, result } => {
                let arguments = arguments.iter().map(|&argument| self.value(call, argument)).collect::<Option<_>>()?;
                let returned = self.call(&self.module.functions[function], &self.info[function], arguments)?;
                if let Some(result) = result {
                    call.values[result.index()] = Some(returned);
                }
            }
            Statement::Block(ref block) => return self.block(call, block),
            Statement::If { condition, ref accept, ref reject } => {
                return match self.value(call, condition)?.number()?.value() {
                    Some(0.0) => self.block(call, reject),
                    Some(_) => self.block(call, accept),
                    None => self.both_branches(call, [accept, reject]),
                };
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                return self.repeat(call, body, continuing, break_if);
            }
            Statement::Break => return Some(Flow::Break),
            Statement::Continue => return Some(Flow::Continue),
            Statement::Return { value } => return self.leave(call, value),
            _ => return None,
        }
        Some(Flow::Next)
    }

    fn both_branches(&mut self, call: &mut Call<'a>, [first, second]: [&'a Block; 2]) -> Option<Flow> {
        self.spend(self.variables.iter().map(Value::size).sum())?;
        let before = self.variables.clone();
        let first_flow = self.block(call, first)?;
        let after_first = std::mem::replace(&mut self.variables, before);
        match (first_flow, self.block(call, second)?) {
            (Flow::Returned, second_flow) => return Some(second_flow),
            (_, Flow::Returned) => self.variables = after_first,
            (_, second_flow) if second_flow == first_flow => {
                self.variables =
                    after_first.iter().zip(&self.variables).map(|(a, b)| a.or(b)).collect::<Option<_>>()?;
            }
            _ => return None,
        }
        Some(first_flow)
    }

    /// Only a loop that ends after a known number of rounds can be followed.
    fn repeat(
        &mut self,
        call: &mut Call<'a>,
        body: &'a Block,
        continuing: &'a Block,
        break_if: Option<Handle<Expression>>,
    ) -> Option<Flow> {
        loop {
            self.spend(1)?;
            match self.block(call, body)? {
                Flow::Break => return Some(Flow::Next),
                Flow::Returned => return Some(Flow::Returned),
                Flow::Next | Flow::Continue => self.block(call, continuing)?,
            };
            if let Some(condition) = break_if
                && self.value(call, condition)?.number()?.value()? != 0.0
            {
                return Some(Flow::Next);
            }
        }
    }

    /// Returns the value of an expression that has been emitted, or that needs no emitting.
    fn value(&mut self, call: &Call<'a>, expression: Handle<Expression>) -> Option<Value> {
        let value = match call.function.expressions[expression] {
            Expression::FunctionArgument(index) => call.arguments[index as usize].clone(),
            Expression::LocalVariable(local) => Value::Pointer(vec![call.first_local + local.index()]),
            Expression::GlobalVariable(global) => match self.variables[global.index()] {
                Value::Slot(slot) => Value::Slot(slot),
                _ => Value::Pointer(vec![global.index()]),
            },
            _ => match &call.values[expression.index()] {
                Some(emitted) => emitted.clone(),
                None => self.constant(&call.function.expressions, expression)?,
            },
        };
        self.spend(value.size())?;
        Some(value)
    }

    fn evaluate(&mut self, call: &Call<'a>, expression: Handle<Expression>) -> Option<Value> {
        let ty = call.info[expression].ty.inner_with(&self.module.types);
        let is_integer = matches!(ty.scalar_kind(), Some(ScalarKind::Sint | ScalarKind::Uint));
        let mut value = |operand| self.value(call, operand);
        let result = match call.function.expressions[expression] {
            Expression::Load { pointer } => {
                let pointer = value(pointer)?;
                return self.variable(&pointer).cloned();
            }
            Expression::AccessIndex { base, index } => return part(value(base)?, index as usize),
            Expression::Access { base, index } => return part(value(base)?, value(index)?.number()?.value()? as usize),
            Expression::Compose { ref components, .. } => {
                Some(compose(ty, components.iter().map(|&component| value(component)).collect::<Option<_>>()?))
            }
            Expression::Splat { size, value: number } => Some(Value::List(vec![value(number)?; size as usize])),
            Expression::Swizzle { size, vector, pattern } => {
                let vector = value(vector)?;
                Some(Value::List(
                    pattern[..size as usize].iter().map(|&lane| vector.parts()[lane as usize].clone()).collect(),
                ))
            }
            Expression::ImageSample { image, coordinate, level, gather: None, offset: None, .. } => {
                let (Value::Slot(slot), coordinate) = (value(image)?, value(coordinate)?) else { return None };
                let [x, y] = coordinate.parts() else { return None };
                let chooses_level = !matches!(level, SampleLevel::Auto | SampleLevel::Zero);
                Some(Value::vector((self.sampler)(slot, [x.number()?, y.number()?], chooses_level)))
            }
            Expression::ImageSample { .. } | Expression::ImageLoad { .. } => return None,
            Expression::Unary { op: UnaryOperator::Negate, expr } => value(expr)?.map(|number| -number),
            Expression::Unary { op: UnaryOperator::LogicalNot, expr } => {
                value(expr)?.map(|truth| Form::exactly(1.0) - truth)
            }
            Expression::Binary { op, left, right } => value::binary(op, &value(left)?, &value(right)?, is_integer),
            Expression::Select { condition, accept, reject } => {
                Value::zip([&value(condition)?, &value(accept)?, &value(reject)?], &|[truth, yes, no]| match truth
                    .value()
                {
                    Some(0.0) => no,
                    Some(_) => yes,
                    None => yes.or(no),
                })
            }
            Expression::Math { fun, arg, arg1, arg2, .. } => {
                let arguments = [Some(arg), arg1, arg2].into_iter().flatten().map(value).collect::<Option<Vec<_>>>()?;
                value::math(fun, &arguments)
            }
            Expression::As { expr, target } => match target.kind {
                ScalarKind::Float => Some(value(expr)?),
                ScalarKind::Bool => value(expr)?.map(|number| number.is_positive().max((-number).is_positive())),
                _ => value(expr)?.map(value::as_integer),
            },
            _ => None,
        };
        // What is not understood, but reads no texture and changes no variable, may have any value.
        let any = if ty.scalar_kind() == Some(ScalarKind::Bool) { Form::FRACTION } else { Form::UNKNOWN };
        result.or_else(|| Value::filled(self.module, ty, any, &mut self.work_left))
    }

    fn constant(&mut self, expressions: &Arena<Expression>, expression: Handle<Expression>) -> Option<Value> {
        self.spend(1)?;
        let module = self.module;
        Some(match expressions[expression] {
            Expression::Literal(literal) => Value::Number(match literal {
                Literal::F32(number) => Form::exactly(number),
                Literal::I32(number) => Form::exactly(number as f32),
                Literal::U32(number) => Form::exactly(number as f32),
                Literal::Bool(truth) => Form::exactly(truth.into()),
                _ => Form::UNKNOWN,
            }),
            Expression::Constant(constant) => {
                self.constant(&module.global_expressions, module.constants[constant].init)?
            }
            Expression::ZeroValue(ty) => self.zero(ty)?,
            Expression::Splat { size, value } => Value::List(vec![self.constant(expressions, value)?; size as usize]),
            Expression::Compose { ty, ref components } => {
                let parts = components.iter().map(|&component| self.constant(expressions, component));
                compose(&module.types[ty].inner, parts.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    fn zero(&mut self, ty: Handle<naga::Type>) -> Option<Value> {
        Value::filled(self.module, &self.module.types[ty].inner, Form::exactly(0.0), &mut self.work_left)
    }

    fn variable(&mut self, pointer: &Value) -> Option<&mut Value> {
        let Value::Pointer(path) = pointer else { return None };
        path[1..].iter().try_fold(self.variables.get_mut(path[0])?, |whole, &index| match whole {
            Value::List(parts) => parts.get_mut(index),
            _ => None,
        })
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.work_left = self.work_left.checked_sub(work)?;
        Some(())
    }
}

fn part(whole: Value, index: usize) -> Option<Value> {
    match whole {
        Value::Pointer(path) => Some(Value::Pointer([&path[..], &[index]].concat())),
        Value::List(parts) => parts.into_iter().nth(index),
        _ => None,
    }
}

/// A vector may be made of shorter ones.
fn compose(ty: &TypeInner, parts: Vec<Value>) -> Value {
    let is_vector = matches!(ty, TypeInner::Vector { .. });
    Value::List(if is_vector { parts.iter().flat_map(Value::parts).cloned().collect() } else { parts })
}
