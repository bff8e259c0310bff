//! The host's values in JavaScript. Whatever is not a primitive passes as an array that starts with a tag,
//! which `api.js` packs and unpacks.

use rquickjs::{Array, Ctx, Exception, IntoJs, Result};

use super::LentHost;
use crate::script::host::{DEEPEST_DATA, Host, LARGEST_DATA, Value, too_much_data};

/// `api.js` has the same numbers.
const VECTOR: i32 = 0;
const MATRIX: i32 = 1;
const OBJECT: i32 = 2;
const LIST: i32 = 3;
const RECORD: i32 = 4;

pub fn to_js<'js>(ctx: &Ctx<'js>, host: &Host, value: Value) -> Result<rquickjs::Value<'js>> {
    let numbers = |numbers: &[f64]| numbers.iter().map(|&number| Value::Number(number)).collect();
    let (tag, items): (_, Vec<_>) = match value {
        Value::Nil => return ().into_js(ctx),
        Value::Bool(flag) => return flag.into_js(ctx),
        Value::Number(number) => return number.into_js(ctx),
        Value::Whole(number) => return (number as f64).into_js(ctx),
        Value::Text(text) => return text.into_js(ctx),
        Value::Vector(components, count) => (VECTOR, numbers(&components[..count])),
        Value::Matrix(matrix) => (MATRIX, numbers(&matrix)),
        Value::Object(object) => (OBJECT, numbers(&[host.handle(object) as f64, object.place() as f64])),
        Value::List(items) => (LIST, items),
        Value::Record(members) => {
            (RECORD, members.into_iter().flat_map(|(key, value)| [Value::Text(key), value]).collect())
        }
    };
    let array = Array::new(ctx.clone())?;
    // Defined, not assigned: a setter on a prototype would run a script while the host is locked.
    for (index, item) in [Value::Whole(tag.into())].into_iter().chain(items).enumerate() {
        let item = rquickjs::object::Property::from(to_js(ctx, host, item)?);
        array.as_object().prop(index as u32, item.writable().enumerable().configurable())?;
    }
    Ok(array.into_value())
}

/// A script can tamper with what `api.js` builds on, so nothing about the value is trusted.
pub fn from_js(host: &LentHost, value: rquickjs::Value) -> Result<Value> {
    read(host, value, 0, &mut LARGEST_DATA.clone())
}

fn read(host: &LentHost, value: rquickjs::Value, depth: usize, room: &mut usize) -> Result<Value> {
    // Half of a surrogate pair is no text.
    let text = value.as_string().map(|text| text.to_string().unwrap_or_default());
    let left = room.checked_sub(1 + text.as_ref().map_or(0, String::len)).filter(|_| depth <= DEEPEST_DATA + 1);
    *room = left.ok_or_else(|| Exception::throw_range(value.ctx(), &too_much_data()))?;
    let Some(array) = value.as_array() else {
        let plain = value.as_bool().map(Value::Bool).or(value.as_number().map(Value::Number));
        return Ok(plain.or(text.map(Value::Text)).unwrap_or_default());
    };
    let len = array.as_object().get::<_, f64>("length")? as usize;
    let item = |index| read(host, array.get(index)?, depth + 1, room);
    let items: Vec<_> = (1..len).map(item).collect::<Result<_>>()?;
    let numbers: Vec<_> = items.iter().map_while(Value::as_number).take(16).collect();
    Ok(match (array.get::<rquickjs::Value>(0)?.as_number().map(|tag| tag as i32), numbers.len()) {
        (Some(VECTOR), count @ 2..=4) => {
            Value::Vector(std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0.0)), count)
        }
        (Some(MATRIX), 9 | 16) => Value::Matrix(numbers),
        (Some(OBJECT), 1..) => Value::Object(host.lock().object(numbers[0] as u64)),
        (Some(LIST), _) => Value::List(items),
        (Some(RECORD), _) => {
            let mut items = items.into_iter();
            Value::Record(std::iter::from_fn(|| Some((items.next()?.as_text()?.to_owned(), items.next()?))).collect())
        }
        _ => Value::Nil,
    })
}
