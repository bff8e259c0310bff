//! Connects what a stage declares to bindings and to the other stage, and writes its entry point.

use std::fmt::Write;
use std::rc::Rc;

use walld_base::limits;
use walld_format::json::{JsonExt, Value};

use super::top_level::{Declared, Role};
use super::{Program, SLOTS, Stage, Uniform, spectrum_named};
use crate::glsl::{ITEM_SUFFIX, Input, Type, WHOLE_SUFFIX};
use crate::token::{Place, Result};
use crate::{FRAGMENT, VERTEX};

/// The numbers that pass between the stages, four to a location: a varying's name, and the indices into it.
/// Matching them one by one lets a varying differ in width, or be missing from the vertex stage.
#[derive(Default)]
pub struct Varyings(Vec<(Rc<str>, Vec<usize>)>);

pub struct Interface {
    stage: Stage,
    pub inputs: Vec<Input>,
    pub variables: Vec<Input>,
    globals: String,
    before_main: String,
    after_main: String,
}

impl Interface {
    pub fn new(
        stage: Stage,
        declared: &[Declared],
        program: &mut Program,
        varyings: &mut Varyings,
        annotation: impl Fn(Place) -> Value,
    ) -> Result<Self> {
        let (inputs, variables, [globals, before_main, after_main]) = Default::default();
        let mut interface = Self { stage, inputs, variables, globals, before_main, after_main };
        let own: &[_] = if stage == Stage::Vertex { &["gl_Position"] } else { &["gl_FragColor", "gl_FragCoord"] };
        own.iter().for_each(|name| drop(interface.variable(name, &Type::vec(4), format!("walld_{name}"))));

        let mut passed = 0_usize;
        for (index, item) in declared.iter().enumerate() {
            let name = format!("walld_global{index}");
            match (item.role, &item.ty) {
                (Role::Uniform, Type::Sampler) => interface.sampler(item, program)?,
                (Role::Uniform, Type::Vector(..) | Type::Matrix(..)) => {
                    interface.uniform(item, &annotation(item.place), program)?;
                }
                (_, ty) if ty.components() > limits::SHADER_VALUE_NUMBERS => {
                    item.place.within(
                        "the count of numbers in one value",
                        ty.components(),
                        limits::SHADER_VALUE_NUMBERS,
                    )?;
                }
                (Role::Uniform, Type::Array(band, count))
                    if **band == Type::FLOAT && spectrum_named(&item.name).is_some() =>
                {
                    interface.spectrum(item, *count, &name, program)?;
                }
                // Lights and bones, which stay zero.
                (Role::Uniform, _) => drop(interface.variable(&item.name, &item.ty, name)),
                (_, ty) if ty.components() == 0 => return item.place.fail(format!("this cannot be a `{ty}`")),
                (role, ty) => {
                    passed = passed.saturating_add(ty.components());
                    item.place.within("the count of numbers in varyings", passed, limits::SHADER_VARYINGS)?;
                    let name = interface.variable(&item.name, ty, name);
                    match role {
                        Role::Attribute => interface.attribute(item, &name),
                        _ => interface.varying(item, &name, varyings),
                    }
                }
            }
        }
        Ok(interface)
    }

    /// All that follows the translation of the shader's own code.
    pub fn wgsl(&self, main: &str, varyings: &Varyings, row_count: usize) -> String {
        let Self { globals, before_main, after_main, .. } = self;
        let members: String =
            (0..varyings.0.len().div_ceil(4)).map(|index| format!("@location({index}) v{index}: vec4f, ")).collect();
        let entry_point = match self.stage {
            Stage::Vertex => format!(
                "@vertex fn {VERTEX}(@builtin(vertex_index) index: u32) -> walld_Varyings {{
                    let corner = vec2f(f32(index & 1u), f32(index >> 1u));
                    let position = vec4f((corner * vec2f(2, -2) + vec2f(-1, 1)) * walld_rows[0].xy, 0, 1);
                    let uv = vec4f(corner * walld_rows[0].zw, 0, 0);
                    var passed: walld_Varyings;
                    {before_main} glsl_start(); {main}(); {after_main}
                    passed.position = vec4f(walld_gl_Position.xy, 0, walld_gl_Position.w);
                    return passed;
                }}"
            ),
            Stage::Fragment => format!(
                "@fragment fn {FRAGMENT}(passed: walld_Varyings) -> @location(0) vec4f {{
                    walld_gl_FragCoord = passed.position;
                    {before_main} glsl_start(); {main}();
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

    fn variable(&mut self, name: &str, ty: &Type, wgsl: String) -> String {
        writeln!(self.globals, "var<private> {wgsl}: {};", ty.wgsl()).ok();
        self.variables.push(Input { name: name.into(), ty: ty.clone(), wgsl: wgsl.clone() });
        wgsl
    }

    fn sampler(&mut self, item: &Declared, program: &mut Program) -> Result<()> {
        let slot = item.name.strip_prefix("g_Texture").and_then(|number| number.parse().ok());
        let Some(slot) = slot.filter(|&slot: &usize| slot < SLOTS) else {
            return item.place.fail(format!("a texture must be named g_Texture0 to g_Texture{}", SLOTS - 1));
        };
        let (name, binding) = (format!("walld_texture{slot}"), 1 + 2 * slot);
        writeln!(self.globals, "@group(0) @binding({binding}) var {name}: texture_2d<f32>;").ok();
        writeln!(self.globals, "@group(0) @binding({}) var {name}_sampler: sampler;", binding + 1).ok();
        self.inputs.push(Input { name: item.name.to_string(), ty: Type::Sampler, wgsl: name });
        program.slots.push(slot);
        Ok(())
    }

    fn uniform(&mut self, item: &Declared, annotation: &Value, program: &mut Program) -> Result<()> {
        let (count, width) = match item.ty {
            Type::Matrix(columns, rows) => (columns, rows),
            _ => (1, item.ty.components()),
        };
        let rows = program.row_count..program.row_count + count;
        item.place.within("the count of uniforms", rows.end, limits::SHADER_PROPERTIES)?;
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

    /// An array of floats has no form in a uniform buffer, and a copy of it for each pixel would be slow.
    /// So a function reads one band, and another gives the whole array to the rare shader that passes it on.
    fn spectrum(&mut self, item: &Declared, count: usize, name: &str, program: &mut Program) -> Result<()> {
        let rows = program.row_count..program.row_count + count.div_ceil(4);
        item.place.within("the count of uniforms", rows.end, limits::SHADER_PROPERTIES)?;
        let (first, last, ty) = (rows.start, count - 1, item.ty.wgsl());
        let code = format!(
            "fn {name}{ITEM_SUFFIX}(index: i32) -> f32 {{
                let band = clamp(index, 0, {last});
                return walld_rows[{first} + band / 4][band % 4];
            }}
            fn {name}{WHOLE_SUFFIX} -> {ty} {{
                var bands: {ty};
                for (var band = 0; band <= {last}; band++) {{ bands[band] = {name}{ITEM_SUFFIX}(band); }}
                return bands;
            }}\n"
        );
        self.globals.push_str(&code);
        let wgsl = format!("{name}{WHOLE_SUFFIX}");
        self.inputs.push(Input { name: item.name.to_string(), ty: item.ty.clone(), wgsl });
        program.row_count = rows.end;
        let name = item.name.to_string();
        program.uniforms.push(Uniform { name, rows, constant: None, default: Value::Null, is_angle: false });
        Ok(())
    }

    fn attribute(&mut self, item: &Declared, name: &str) {
        let source = match &*item.name {
            "a_Position" | "a_PositionVec4" => "position",
            "a_TexCoord" | "a_TexCoordVec3" | "a_TexCoordVec4" => "uv",
            _ => return,
        };
        if let Type::Vector(_, width) = item.ty {
            write!(self.before_main, "{name} = {}({source}.{}); ", item.ty.wgsl(), &"xyzw"[..width]).ok();
        }
    }

    fn varying(&mut self, item: &Declared, name: &str, varyings: &mut Varyings) {
        for Number { indices, path, scalar } in numbers(&item.ty) {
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

/// One number in a value. A scalar has the indices of a vector's first component.
struct Number {
    indices: Vec<usize>,
    path: String,
    scalar: Type,
}

fn numbers(ty: &Type) -> Vec<Number> {
    let Some((item, count)) = ty.items() else {
        return vec![Number { indices: vec![0], path: String::new(), scalar: ty.clone() }];
    };
    let is_vector = matches!(ty, Type::Vector(..));
    let within = |index: usize| {
        numbers(&item).into_iter().map(move |inner| Number {
            indices: if is_vector { vec![index] } else { [vec![index], inner.indices].concat() },
            path: format!("[{index}]{}", inner.path),
            scalar: inner.scalar,
        })
    };
    (0..count).flat_map(within).collect()
}
