//! Connects what a stage declares to bindings and to the other stage, and writes its entry point.

use std::fmt::Write;
use std::rc::Rc;

use walld_base::limits;
use walld_format::json::{JsonExt, Value};

use super::program::{Program, Stage, TEXTURE_SLOTS, Uniform, Variant};
use super::top_level::{Declaration, Qualifier};
use super::uniform_arrays::UniformArray;
use super::vertices::{DEPTH_ROW, VERTEX_STRUCT, VertexSource};
use crate::diagnostic::{Result, SourceLocation};
use crate::glsl::{Input, Type, WHOLE_SUFFIX};
use crate::wgsl::{FRAGMENT_ENTRY_POINT, VERTEX_ENTRY_POINT};

/// The scalars that pass between the stages, four to a location. Each is a varying's name and the indices into it.
///
/// Matching them one by one lets a varying differ in width between the stages, or be missing from the vertex stage.
#[derive(Default)]
pub struct Varyings(Vec<(Rc<str>, Vec<usize>)>);

pub struct Interface {
    stage: Stage,
    /// The values that the shader can only read.
    pub inputs: Vec<Input>,
    /// The variables that the shader can also assign to.
    pub variables: Vec<Input>,
    /// WGSL declarations at module scope.
    globals: String,
    /// WGSL statements that run before the shader's `main`.
    before_main: String,
    after_main: String,
}

impl Interface {
    /// Also adds the stage's uniforms and texture slots to `program`, and a fragment stage's inputs to `varyings`.
    pub fn new(
        stage: Stage,
        declarations: &[Declaration],
        program: &mut Program,
        varyings: &mut Varyings,
        annotation: impl Fn(SourceLocation) -> Value,
    ) -> Result<Self> {
        let mut interface = Self {
            stage,
            inputs: Vec::new(),
            variables: Vec::new(),
            globals: String::new(),
            before_main: String::new(),
            after_main: String::new(),
        };
        let built_ins: &[_] = if stage == Stage::Vertex { &["gl_Position"] } else { &["gl_FragColor", "gl_FragCoord"] };
        for name in built_ins {
            interface.add_variable(name, &Type::vec(4), &format!("walld_{name}"));
        }

        let mut varying_components = 0_usize;
        for (index, item) in declarations.iter().enumerate() {
            let name = format!("walld_global{index}");
            match (item.qualifier, &item.ty) {
                (Qualifier::Uniform, Type::Sampler) => interface.add_sampler(item, program)?,
                (Qualifier::Uniform, Type::Vector(..) | Type::Matrix(..)) => {
                    interface.add_uniform(item, &annotation(item.location), program)?;
                }
                (_, ty) if ty.components() > limits::SHADER_VALUE_NUMBERS => {
                    item.location.check_limit(
                        "the count of numbers in one value",
                        ty.components(),
                        limits::SHADER_VALUE_NUMBERS,
                    )?;
                }
                (Qualifier::Uniform, ty) => match UniformArray::find(&item.name, ty) {
                    Some(array) => interface.add_array(item, &array, &name, program)?,
                    None => interface.add_variable(&item.name, ty, &name),
                },
                (_, ty) if ty.components() == 0 => return item.location.fail(format!("this cannot be a `{ty}`")),
                (qualifier, ty) => {
                    varying_components = varying_components.saturating_add(ty.components());
                    item.location.check_limit(
                        "the count of numbers in varyings",
                        varying_components,
                        limits::SHADER_VARYINGS,
                    )?;
                    interface.add_variable(&item.name, ty, &name);
                    match qualifier {
                        Qualifier::Attribute => interface.add_attribute(item, &name, program.vertices),
                        _ => interface.add_varying(item, &name, varyings),
                    }
                }
            }
        }
        Ok(interface)
    }

    /// Returns the bindings and the entry point, which follow the translation of the shader's own code.
    pub fn wgsl(&self, main: &str, variant: &Variant, varyings: &Varyings, row_count: usize) -> String {
        let Self { globals, before_main, after_main, .. } = self;
        let members: String =
            (0..varyings.0.len().div_ceil(4)).map(|index| format!("@location({index}) v{index}: vec4f, ")).collect();
        let (parameters, make_vertex) = variant.vertices.wgsl();
        let cut_out = if variant.cuts_out { "if walld_gl_FragColor.a < 0.5 { discard; }" } else { "" };
        let entry_point = match self.stage {
            Stage::Vertex => format!(
                "{VERTEX_STRUCT}
                @vertex fn {VERTEX_ENTRY_POINT}({parameters}) -> walld_Varyings {{
                    var vertex: walld_Vertex;
                    {make_vertex}
                    var passed: walld_Varyings;
                    {before_main} glsl_start(); {main}(); {after_main}
                    let depth = select(0.0, walld_gl_Position.z, walld_rows[{DEPTH_ROW}].x != 0);
                    passed.position = vec4f(walld_gl_Position.xy, depth, walld_gl_Position.w);
                    return passed;
                }}"
            ),
            Stage::Fragment => format!(
                "@fragment fn {FRAGMENT_ENTRY_POINT}(passed: walld_Varyings) -> @location(0) vec4f {{
                    walld_gl_FragCoord = passed.position;
                    {before_main} glsl_start(); {main}(); {cut_out}
                    return walld_gl_FragColor;
                }}"
            ),
        };
        format!(
            "@group(0) @binding(0) var<uniform> walld_rows: array<vec4f, {row_count}>;
            struct walld_Varyings {{ @builtin(position) position: vec4f, {members} }}
            {globals}{entry_point}"
        )
    }

    fn add_variable(&mut self, name: &str, ty: &Type, wgsl: &str) {
        writeln!(self.globals, "var<private> {wgsl}: {};", ty.wgsl()).ok();
        self.variables.push(Input { name: name.into(), ty: ty.clone(), wgsl: wgsl.into() });
    }

    fn add_sampler(&mut self, item: &Declaration, program: &mut Program) -> Result<()> {
        let slot = item.name.strip_prefix("g_Texture").and_then(|number| number.parse().ok());
        let Some(slot) = slot.filter(|&slot: &usize| slot < TEXTURE_SLOTS) else {
            return item.location.fail(format!("a texture must be named g_Texture0 to g_Texture{}", TEXTURE_SLOTS - 1));
        };
        let name = format!("walld_texture{slot}");
        let binding = 1 + 2 * slot;
        writeln!(self.globals, "@group(0) @binding({binding}) var {name}: texture_2d<f32>;").ok();
        writeln!(self.globals, "@group(0) @binding({}) var {name}_sampler: sampler;", binding + 1).ok();
        self.inputs.push(Input { name: item.name.to_string(), ty: Type::Sampler, wgsl: name });
        program.slots.push(slot);
        Ok(())
    }

    fn add_uniform(&mut self, item: &Declaration, annotation: &Value, program: &mut Program) -> Result<()> {
        let (count, width) = match item.ty {
            Type::Matrix(columns, rows) => (columns, rows),
            _ => (1, item.ty.components()),
        };
        let rows = program.row_count..program.row_count + count;
        item.location.check_limit("the count of uniforms", rows.end, limits::SHADER_PROPERTIES)?;
        let parts: Vec<_> = rows.clone().map(|row| format!("walld_rows[{row}].{}", &"xyzw"[..width])).collect();
        let wgsl = format!("{}({})", item.ty.wgsl(), parts.join(", "));
        self.inputs.push(Input { name: item.name.to_string(), ty: item.ty.clone(), wgsl });
        program.row_count = rows.end;
        program.uniforms.push(Uniform {
            name: item.name.to_string(),
            rows,
            constant: annotation.text("material").map(Into::into),
            default: annotation.field("default").cloned().unwrap_or_default(),
            is_angle: annotation.text("conversion") == Some("rad2deg"),
        });
        Ok(())
    }

    fn add_array(&mut self, item: &Declaration, array: &UniformArray, name: &str, program: &mut Program) -> Result<()> {
        let rows = program.row_count..program.row_count + array.row_count;
        item.location.check_limit("the count of uniforms", rows.end, limits::SHADER_PROPERTIES)?;
        self.globals.push_str(&array.wgsl(name, rows.start));
        let wgsl = format!("{name}{WHOLE_SUFFIX}");
        self.inputs.push(Input { name: item.name.to_string(), ty: item.ty.clone(), wgsl });
        program.row_count = rows.end;
        if !rows.is_empty() {
            let name = item.name.to_string();
            program.uniforms.push(Uniform { name, rows, constant: None, default: Value::Null, is_angle: false });
        }
        Ok(())
    }

    fn add_attribute(&mut self, item: &Declaration, name: &str, vertices: VertexSource) {
        if let Some(member) = vertices.member_for(&item.name)
            && let Type::Vector(_, width) = item.ty
        {
            write!(self.before_main, "{name} = {}(vertex.{member}.{}); ", item.ty.wgsl(), &"xyzw"[..width]).ok();
        }
    }

    fn add_varying(&mut self, item: &Declaration, name: &str, varyings: &mut Varyings) {
        for Component { indices, path, scalar } in components_of(&item.ty) {
            let key = (item.name.clone(), indices);
            let lane = |index: usize| format!("passed.v{}[{}]", index / 4, index % 4);
            if self.stage == Stage::Fragment {
                write!(self.before_main, "{name}{path} = {}({}); ", scalar.wgsl(), lane(varyings.0.len())).ok();
                varyings.0.push(key);
            } else if let Some(index) = varyings.0.iter().position(|wanted| *wanted == key) {
                write!(self.after_main, "{} = f32({name}{path}); ", lane(index)).ok();
            }
        }
    }
}

/// One scalar inside a value.
struct Component {
    /// A lone scalar has the indices of a vector's first component, so that the two can match.
    indices: Vec<usize>,
    /// The WGSL that selects the scalar from the value, such as `[1][2]`.
    path: String,
    scalar: Type,
}

fn components_of(ty: &Type) -> Vec<Component> {
    let Some((item, count)) = ty.elements() else {
        return vec![Component { indices: vec![0], path: String::new(), scalar: ty.clone() }];
    };
    let is_vector = matches!(ty, Type::Vector(..));
    let of_element = |index: usize| {
        components_of(&item).into_iter().map(move |inner| Component {
            indices: if is_vector { vec![index] } else { [vec![index], inner.indices].concat() },
            path: format!("[{index}]{}", inner.path),
            scalar: inner.scalar,
        })
    };
    (0..count).flat_map(of_element).collect()
}
