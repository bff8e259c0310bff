//! Converts the host's values to and from JavaScript's.
//!
//! A value that is not a primitive passes as an array that starts with a tag. `api.js` packs and unpacks those arrays.

use rquickjs::object::Property;
use rquickjs::{Array, Ctx, Exception, IntoJs, Result};

use super::shared_host::SharedHost;
use crate::script::host::{Host, MAT3_LEN, MAT4_LEN, MAX_DATA_DEPTH, MAX_DATA_SIZE, Value, data_limit_message};

// `api.js` repeats these tags.
/// The components follow.
const VECTOR_TAG: i32 = 0;
/// The numbers follow, column by column.
const MATRIX_TAG: i32 = 1;
/// The handle follows. On the way to JavaScript, the object's key comes after that.
const OBJECT_TAG: i32 = 2;
/// The items follow.
const LIST_TAG: i32 = 3;
/// Keys and values follow in turn.
const RECORD_TAG: i32 = 4;

/// A packed vector, matrix or object takes one more level than the data that it is part of.
const MAX_PACKED_DEPTH: usize = MAX_DATA_DEPTH + 1;

pub fn to_js<'js>(ctx: &Ctx<'js>, host: &Host, value: Value) -> Result<rquickjs::Value<'js>> {
    let number_items = |numbers: &[f64]| numbers.iter().map(|&number| Value::Number(number)).collect();
    let (tag, items): (_, Vec<_>) = match value {
        Value::Nil => return ().into_js(ctx),
        Value::Bool(flag) => return flag.into_js(ctx),
        Value::Number(number) => return number.into_js(ctx),
        Value::Integer(number) => return (number as f64).into_js(ctx),
        Value::Text(text) => return text.into_js(ctx),
        Value::Vector(components, len) => (VECTOR_TAG, number_items(&components[..len])),
        Value::Matrix(numbers) => (MATRIX_TAG, number_items(&numbers)),
        Value::Object(object) => (OBJECT_TAG, number_items(&[host.handle_of(object) as f64, object.key() as f64])),
        Value::List(items) => (LIST_TAG, items),
        Value::Record(members) => {
            (RECORD_TAG, members.into_iter().flat_map(|(key, value)| [Value::Text(key), value]).collect())
        }
    };
    let array = Array::new(ctx.clone())?;
    for (position, item) in std::iter::once(Value::Integer(tag.into())).chain(items).enumerate() {
        // An assignment could call a setter on a prototype, and so run a script while the host is locked.
        // Defining the property does not.
        let property = Property::from(to_js(ctx, host, item)?).writable().enumerable().configurable();
        array.as_object().prop(position as u32, property)?;
    }
    Ok(array.into_value())
}

/// A script can tamper with the built-ins that `api.js` uses, so nothing about the value is trusted.
pub fn from_js(host: &SharedHost, value: rquickjs::Value) -> Result<Value> {
    Reader { host, remaining_size: MAX_DATA_SIZE }.read(value, 0)
}

struct Reader<'a> {
    host: &'a SharedHost,
    remaining_size: usize,
}

impl Reader<'_> {
    fn read(&mut self, value: rquickjs::Value, depth: usize) -> Result<Value> {
        // A string with half of a surrogate pair is not valid text, and reads as empty.
        let text = value.as_string().map(|text| text.to_string().unwrap_or_default());
        let size = 1 + text.as_ref().map_or(0, String::len);
        if size > self.remaining_size || depth > MAX_PACKED_DEPTH {
            return Err(Exception::throw_range(value.ctx(), &data_limit_message()));
        }
        self.remaining_size -= size;

        Ok(if let Some(array) = value.as_array() {
            self.unpack(array, depth)?
        } else if let Some(flag) = value.as_bool() {
            Value::Bool(flag)
        } else if let Some(number) = value.as_number() {
            Value::Number(number)
        } else {
            text.map_or(Value::Nil, Value::Text)
        })
    }

    fn unpack(&mut self, array: &Array, depth: usize) -> Result<Value> {
        let len = array.as_object().get::<_, f64>("length")? as usize;
        let items: Vec<_> =
            (1..len).map(|position| self.read(array.get(position)?, depth + 1)).collect::<Result<_>>()?;
        let numbers: Vec<_> = items.iter().map_while(Value::as_number).take(MAT4_LEN).collect();
        let tag = array.get::<rquickjs::Value>(0)?.as_number().map(|tag| tag as i32);
        Ok(match (tag, numbers.len()) {
            (Some(VECTOR_TAG), len @ 2..=4) => {
                Value::Vector(std::array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(0.0)), len)
            }
            (Some(MATRIX_TAG), MAT3_LEN | MAT4_LEN) => Value::Matrix(numbers),
            (Some(OBJECT_TAG), 1..) => Value::Object(self.host.lock().resolve_handle(numbers[0] as u64)),
            (Some(LIST_TAG), _) => Value::List(items),
            (Some(RECORD_TAG), _) => unpack_record(items),
            _ => Value::Nil,
        })
    }
}

/// The record ends at the first key that is not text.
fn unpack_record(items: Vec<Value>) -> Value {
    let mut items = items.into_iter();
    let mut members = Vec::new();
    while let Some(Value::Text(key)) = items.next()
        && let Some(value) = items.next()
    {
        members.push((key, value));
    }
    Value::Record(members)
}
