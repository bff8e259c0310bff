//! The functions of `Mat4`, and of `Mat3`, which is a 2D transform. Each language only wraps the numbers.

use glam::{DMat3, DMat4, DVec3, DVec4};

use super::methods::Arguments;
use super::transform::{from_euler, look_at, to_euler};
use super::value::{MAT3_LEN, MAT4_LEN, Value};
use super::{Host, HostResult};

const COMMON_CONSTRUCTORS: &[&str] =
    &["identity", "fromTranslation", "fromScale", "fromRotation", "fromBasis", "compose"];
const COMMON_METHODS: &[&str] = &[
    "add",
    "subtract",
    "multiply",
    "translate",
    "rotate",
    "scale",
    "transformPoint",
    "transformDirection",
    "transpose",
    "inverse",
    "determinant",
    "decompose",
    "right",
    "up",
    "forward",
    "copy",
    "equals",
    "translation",
];
const EQUALITY_TOLERANCE: f64 = 1e-5;

/// The names of the functions of one matrix class.
pub struct MatrixMembers {
    /// The static functions.
    pub constructors: Vec<&'static str>,
    pub methods: Vec<&'static str>,
}

impl MatrixMembers {
    /// `dimension` is 3 for `Mat3`, and 4 for `Mat4`.
    pub fn new(dimension: usize) -> Self {
        let (constructors, methods): (&[&str], &[&str]) = match dimension {
            3 => (&["fromMat4"], &["angle"]),
            _ => (&["fromEuler", "lookAt"], &["extractEuler", "normalMatrix"]),
        };
        Self { constructors: [COMMON_CONSTRUCTORS, constructors].concat(), methods: [COMMON_METHODS, methods].concat() }
    }
}

impl Host {
    /// Calls a function of `Mat3` or `Mat4`. A method gets its matrix as the first argument.
    pub fn call_matrix_function(&self, dimension: usize, name: &str, arguments: &Arguments) -> HostResult<Value> {
        let class = MatrixClass { is_2d: dimension == 3, angle_unit: self.angle_unit() };
        let result = if MatrixMembers::new(dimension).constructors.contains(&name) {
            class.construct(name, arguments.each_ref()).map(|matrix| class.matrix_value(matrix))
        } else {
            class.call_method(name, arguments)
        };
        result.ok_or_else(|| format!("these are not the arguments of Mat{dimension}'s {name}"))
    }
}

/// Implements both classes. A `Mat3` is computed as the `Mat4` that leaves z unchanged.
struct MatrixClass {
    is_2d: bool,
    /// The script's unit of angle, in radians.
    angle_unit: f64,
}

impl MatrixClass {
    /// Returns `None` if the arguments have the wrong types.
    fn construct(&self, name: &str, [first, second, third]: [&Value; 3]) -> Option<DMat4> {
        Some(match name {
            "fromTranslation" => DMat4::from_translation(self.read_vector(first, 0.0)?),
            "fromScale" => DMat4::from_scale(self.read_vector(first, 1.0)?),
            "fromRotation" => {
                let axis = if self.is_2d { DVec3::Z } else { second.as_vec3()?.normalize_or(DVec3::Z) };
                DMat4::from_axis_angle(axis, first.as_number()? * self.angle_unit)
            }
            "fromBasis" => {
                let right = self.read_vector(first, 0.0)?;
                let up = self.read_vector(second, 0.0)?;
                let forward = if self.is_2d { DVec3::Z } else { third.as_vec3()? };
                DMat4::from_mat3(DMat3::from_cols(right, up, forward))
            }
            "compose" => {
                let translation = self.read_vector(first, 0.0)?;
                let angles = if self.is_2d { DVec3::Z * second.as_number()? } else { second.as_vec3()? };
                let scale = self.read_vector(third, 1.0)?;
                DMat4::from_scale_rotation_translation(scale, from_euler(angles * self.angle_unit), translation)
            }
            "fromEuler" => {
                let angles = match (first.as_number(), second.as_number(), third.as_number()) {
                    (Some(x), Some(y), Some(z)) => DVec3::new(x, y, z),
                    _ => first.as_vec3()?,
                };
                DMat4::from_quat(from_euler(angles * self.angle_unit))
            }
            "lookAt" => look_at(first.as_vec3()?, second.as_vec3()?, third.as_vec3().unwrap_or(DVec3::Y)),
            "fromMat4" => from_2d(DMat3::from_mat4(read_matrix(first)?)),
            // The only constructor left is `identity`.
            _ => DMat4::IDENTITY,
        })
    }

    /// Returns `None` if the arguments have the wrong types.
    fn call_method(&self, name: &str, [this, first, second]: &Arguments) -> Option<Value> {
        let this = read_matrix(this)?;
        let times = |constructor| Some(this * self.construct(constructor, [first, second, &Value::Nil])?);
        let vector = |column: DVec4| self.vector_value(column.truncate());
        Some(match (name, first) {
            ("add", _) => self.matrix_value(this + read_matrix(first)?),
            ("subtract", _) => self.matrix_value(this - read_matrix(first)?),
            ("multiply", Value::Matrix(_)) => self.matrix_value(this * read_matrix(first)?),
            ("multiply", &Value::Vector(components, 3)) if self.is_2d => {
                (to_2d(this) * DVec3::from_slice(&components)).into()
            }
            ("multiply", &Value::Vector(components, 4)) => Value::Vector((this * DVec4::from(components)).into(), 4),
            ("multiply", Value::Vector(..)) | ("transformPoint", _) => {
                vector(this * self.read_vector(first, 0.0)?.extend(1.0))
            }
            ("multiply", _) => self.matrix_value(this * first.as_number()?),
            ("transformDirection", _) => vector(this * self.read_vector(first, 0.0)?.extend(0.0)),
            ("translate", _) => self.matrix_value(times("fromTranslation")?),
            ("rotate", _) => self.matrix_value(times("fromRotation")?),
            ("scale", _) => self.matrix_value(times("fromScale")?),
            ("transpose", _) => self.matrix_value(this.transpose()),
            ("inverse", _) => self.matrix_value(this.inverse()),
            ("determinant", _) => Value::Number(this.determinant()),
            ("right", _) => vector(this.x_axis),
            ("up", _) => vector(this.y_axis),
            ("forward", _) if self.is_2d => to_2d(this).z_axis.into(),
            ("forward", _) => vector(this.z_axis),
            ("translation", Value::Nil) => vector(this.w_axis),
            ("translation", _) => {
                self.matrix_value(DMat4 { w_axis: self.read_vector(first, 0.0)?.extend(this.w_axis.w), ..this })
            }
            ("equals", _) => {
                Value::Bool(read_matrix(first).is_some_and(|other| this.abs_diff_eq(other, EQUALITY_TOLERANCE)))
            }
            ("angle" | "extractEuler", _) => self.rotation_value(this),
            ("normalMatrix", _) => DMat3::from_mat4(this).inverse().transpose().into(),
            ("decompose", _) => {
                let (scale, ..) = this.to_scale_rotation_translation();
                Value::record([
                    ("translation", vector(this.w_axis)),
                    ("rotation", self.rotation_value(this)),
                    ("scale", self.vector_value(scale)),
                ])
            }
            // The only method left is `copy`.
            _ => self.matrix_value(this),
        })
    }

    /// `default_z` is used for a `Vec2`, and for any vector that is given to a `Mat3`.
    fn read_vector(&self, value: &Value, default_z: f64) -> Option<DVec3> {
        let vector = value.as_vec3()?;
        Some(if self.is_2d || matches!(value, Value::Vector(_, 2)) { vector.with_z(default_z) } else { vector })
    }

    /// Returns one angle for a `Mat3`, and the Euler angles for a `Mat4`.
    fn rotation_value(&self, matrix: DMat4) -> Value {
        let (_, rotation, _) = matrix.to_scale_rotation_translation();
        let angles = to_euler(rotation) / self.angle_unit;
        if self.is_2d { Value::Number(angles.z) } else { angles.into() }
    }

    fn vector_value(&self, vector: DVec3) -> Value {
        Value::Vector(vector.extend(0.0).into(), if self.is_2d { 2 } else { 3 })
    }

    fn matrix_value(&self, matrix: DMat4) -> Value {
        if self.is_2d { to_2d(matrix).into() } else { matrix.into() }
    }
}

fn read_matrix(value: &Value) -> Option<DMat4> {
    match value {
        Value::Matrix(numbers) if numbers.len() == MAT3_LEN => Some(from_2d(DMat3::from_cols_slice(numbers))),
        Value::Matrix(numbers) if numbers.len() == MAT4_LEN => Some(DMat4::from_cols_slice(numbers)),
        _ => None,
    }
}

/// Inserts the row and the column for z.
fn from_2d(matrix: DMat3) -> DMat4 {
    let widen = |column: DVec3| DVec4::new(column.x, column.y, 0.0, column.z);
    DMat4::from_cols(widen(matrix.x_axis), widen(matrix.y_axis), DVec4::Z, widen(matrix.z_axis))
}

/// Removes the row and the column for z.
fn to_2d(matrix: DMat4) -> DMat3 {
    let narrow = |column: DVec4| DVec3::new(column.x, column.y, column.w);
    DMat3::from_cols(narrow(matrix.x_axis), narrow(matrix.y_axis), narrow(matrix.w_axis))
}
