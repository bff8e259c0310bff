//! Tells which descriptions of a layer differ only in plain values, so that a destroyed layer can be reused.

use walld_format::json::{self, JsonExt, Value};

use crate::scene::{LAYER_FIELDS, SOUND_FIELDS, TEXT_FIELDS, is_built_in, override_fields};

/// Describes a layer's JSON without the values that can be set on a layer which has been imported.
///
/// Two layers with the same signature import to the same nodes, slots, tracks and scripts.
pub fn signature_of(source: &Value) -> String {
    let content_fields: &[_] = match (source.field("text"), source.field("sound")) {
        (Some(_), _) => &TEXT_FIELDS,
        (_, Some(_)) => &SOUND_FIELDS,
        _ => &[],
    };
    let is_settable = |key: &str| {
        let is_content_field = is_built_in(content_fields, key) && !key.eq_ignore_ascii_case("font");
        is_content_field || is_built_in(&LAYER_FIELDS, key) || json::is_listed(key, "id name parent volume")
    };
    let describe_member = |(key, value): (&str, &Value)| {
        if !key.eq_ignore_ascii_case("instanceoverride") {
            return describe(key, value, is_settable(key));
        }
        let built_in = override_fields();
        let overrides: String =
            value.members().map(|(key, value)| describe(key, value, is_built_in(&built_in, key))).collect();
        format!("{key:?}:{{{overrides}}},")
    };
    source.members().map(describe_member).collect()
}

fn describe(key: &str, value: &Value, is_settable: bool) -> String {
    // A value that is an object binds a timeline, a script or a property.
    if is_settable && !value.is_object() { format!("{key:?},") } else { format!("{key:?}:{value},") }
}
