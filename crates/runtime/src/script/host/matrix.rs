//! The maths of `Mat4`, and of `Mat3`, which is a 2D transform. Each language only wraps the numbers.

use glam::{DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, EulerRot};

use super::{Host, Outcome, Value};

const SHARED_STATICS: &str = "identity fromTranslation fromScale fromRotation fromBasis compose";
const SHARED_METHODS: &str = "add subtract multiply translate rotate scale transformPoint transformDirection transpose \
    inverse determinant decompose right up forward copy equals translation";

impl Host {
    /// The static functions of `Mat3` or `Mat4`, then its methods.
    pub fn matrix_members(side: usize) -> [Vec<&'static str>; 2] {
        let own = if side == 3 { ["fromMat4", "angle"] } else { ["fromEuler lookAt", "extractEuler normalMatrix"] };
        [[SHARED_STATICS, own[0]], [SHARED_METHODS, own[1]]]
            .map(|lists| lists.iter().flat_map(|list| list.split(' ')).collect())
    }

    /// A method gets its matrix as the first argument.
    pub fn call_matrix(&self, side: usize, name: &str, arguments: &[Value]) -> Outcome<Value> {
        let maths = Maths { is_flat: side == 3, unit: self.angle_unit() };
        let argument = |index: usize| arguments.get(index).unwrap_or(&Value::Nil);
        let outcome = match Self::matrix_members(side)[0].contains(&name) {
            true => maths.make(name, [0, 1, 2].map(argument)).map(|matrix| maths.wrap(matrix)),
            false => maths.apply(name, [0, 1, 2].map(argument)),
        };
        outcome.ok_or_else(|| format!("these are not the arguments of Mat{side}'s {name}"))
    }
}

/// A `Mat3` is worked on as the `Mat4` that leaves z alone.
struct Maths {
    is_flat: bool,
    /// Radians in the script's unit of angle.
    unit: f64,
}

/// As layers turn: about x, then y, then z.
pub fn from_euler(angles: DVec3) -> DQuat {
    DQuat::from_euler(EulerRot::ZYX, angles.z, angles.y, angles.x)
}

pub fn to_euler(rotation: DQuat) -> DVec3 {
    let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
    DVec3::new(x, y, z)
}

impl Maths {
    fn make(&self, name: &str, [a, b, c]: [&Value; 3]) -> Option<DMat4> {
        Some(match name {
            "fromTranslation" => DMat4::from_translation(self.vector(a, 0.0)?),
            "fromScale" => DMat4::from_scale(self.vector(a, 1.0)?),
            "fromRotation" => {
                let axis = if self.is_flat { DVec3::Z } else { b.as_vec3()?.normalize_or(DVec3::Z) };
                DMat4::from_axis_angle(axis, a.as_number()? * self.unit)
            }
            "fromBasis" => {
                let forward = if self.is_flat { DVec3::Z } else { c.as_vec3()? };
                DMat4::from_mat3(DMat3::from_cols(self.vector(a, 0.0)?, self.vector(b, 0.0)?, forward))
            }
            "compose" => {
                let angles = if self.is_flat { DVec3::Z * b.as_number()? } else { b.as_vec3()? };
                DMat4::from_scale_rotation_translation(
                    self.vector(c, 1.0)?,
                    from_euler(angles * self.unit),
                    self.vector(a, 0.0)?,
                )
            }
            "fromEuler" => {
                let apart = || Some(DVec3::new(a.as_number()?, b.as_number()?, c.as_number()?));
                DMat4::from_quat(from_euler(apart().or(a.as_vec3())? * self.unit))
            }
            "lookAt" => look_at(a.as_vec3()?, b.as_vec3()?, c.as_vec3().unwrap_or(DVec3::Y)),
            "fromMat4" => lift(DMat3::from_mat4(unwrap(a)?)),
            _ => DMat4::IDENTITY,
        })
    }

    fn apply(&self, name: &str, [this, a, b]: [&Value; 3]) -> Option<Value> {
        let this = unwrap(this)?;
        let then = |maker| Some(self.wrap(this * self.make(maker, [a, b, &Value::Nil])?));
        let axis = |column: DVec4| self.wrap_vector(column.truncate());
        Some(match (name, a) {
            ("add", _) => self.wrap(this + unwrap(a)?),
            ("subtract", _) => self.wrap(this - unwrap(a)?),
            ("multiply", Value::Matrix(_)) => self.wrap(this * unwrap(a)?),
            ("multiply", &Value::Vector(vector, 3)) if self.is_flat => {
                (lower(this) * DVec3::from_slice(&vector)).into()
            }
            ("multiply", &Value::Vector(vector, 4)) => Value::Vector((this * DVec4::from(vector)).into(), 4),
            ("multiply", Value::Vector(..)) | ("transformPoint", _) => axis(this * self.vector(a, 0.0)?.extend(1.0)),
            ("multiply", _) => self.wrap(this * a.as_number()?),
            ("transformDirection", _) => axis(this * self.vector(a, 0.0)?.extend(0.0)),
            ("translate", _) => then("fromTranslation")?,
            ("rotate", _) => then("fromRotation")?,
            ("scale", _) => then("fromScale")?,
            ("transpose", _) => self.wrap(this.transpose()),
            ("inverse", _) => self.wrap(this.inverse()),
            ("determinant", _) => Value::Number(this.determinant()),
            ("right", _) => axis(this.x_axis),
            ("up", _) => axis(this.y_axis),
            ("forward", _) => {
                if self.is_flat {
                    lower(this).z_axis.into()
                } else {
                    axis(this.z_axis)
                }
            }
            ("translation", Value::Nil) => axis(this.w_axis),
            ("translation", _) => self.wrap(DMat4 { w_axis: self.vector(a, 0.0)?.extend(this.w_axis.w), ..this }),
            ("equals", _) => Value::Bool(unwrap(a).is_some_and(|other| this.abs_diff_eq(other, 1e-5))),
            ("angle" | "extractEuler", _) => self.angles(this),
            ("normalMatrix", _) => Value::Matrix(DMat3::from_mat4(this).inverse().transpose().to_cols_array().into()),
            ("decompose", _) => {
                let scale = self.wrap_vector(this.to_scale_rotation_translation().0);
                Value::record([("translation", axis(this.w_axis)), ("rotation", self.angles(this)), ("scale", scale)])
            }
            _ => self.wrap(this),
        })
    }

    fn angles(&self, matrix: DMat4) -> Value {
        let angles = to_euler(matrix.to_scale_rotation_translation().1) / self.unit;
        if self.is_flat { Value::Number(angles.z) } else { angles.into() }
    }

    /// `z` is for a `Vec2`, and for any vector that meets a `Mat3`.
    fn vector(&self, value: &Value, z: f64) -> Option<DVec3> {
        let vector = value.as_vec3()?;
        Some(if self.is_flat || matches!(value, Value::Vector(_, 2)) { vector.with_z(z) } else { vector })
    }

    fn wrap_vector(&self, vector: DVec3) -> Value {
        Value::Vector(vector.extend(0.0).into(), if self.is_flat { 2 } else { 3 })
    }

    fn wrap(&self, matrix: DMat4) -> Value {
        Value::Matrix(if self.is_flat { lower(matrix).to_cols_array().into() } else { matrix.to_cols_array().into() })
    }
}

/// A view: it takes `eye` to the origin, looking down -z.
pub fn look_at(eye: DVec3, center: DVec3, up: DVec3) -> DMat4 {
    let back = (eye - center).normalize_or(DVec3::Z);
    let right = up.cross(back).normalize_or(back.any_orthonormal_vector());
    DMat4::from_mat3(DMat3::from_cols(right, back.cross(right), back).transpose()) * DMat4::from_translation(-eye)
}

fn unwrap(value: &Value) -> Option<DMat4> {
    match value {
        Value::Matrix(numbers) if numbers.len() == 9 => Some(lift(DMat3::from_cols_slice(numbers))),
        Value::Matrix(numbers) if numbers.len() == 16 => Some(DMat4::from_cols_slice(numbers)),
        _ => None,
    }
}

fn lift(flat: DMat3) -> DMat4 {
    let column = |column: DVec3| DVec4::new(column.x, column.y, 0.0, column.z);
    DMat4::from_cols(column(flat.x_axis), column(flat.y_axis), DVec4::Z, column(flat.z_axis))
}

fn lower(matrix: DMat4) -> DMat3 {
    let column = |column: DVec4| DVec2::new(column.x, column.y).extend(column.w);
    DMat3::from_cols(column(matrix.x_axis), column(matrix.y_axis), column(matrix.w_axis))
}
