//! Tests of the messages that a shape gives.

use serde_json::json;

use super::*;

fn messages(value: Value) -> Vec<String> {
    let inner = Object::new("inner", "in inner").key("depth", Shape::number(), "").required().mistaken_as("z");
    let outer = Object::new("outer", "at the top")
        .key("mode", Shape::one_of("loop single", &[("once", "single")]), "")
        .key("inner", Shape::list(inner.shape()), "")
        .ignored("editor");
    outer.shape().lint(&value, 10).findings.into_iter().map(|finding| finding.message).collect()
}

#[test]
fn what_is_harmless_gets_no_message() {
    let value = json!({"MODE": " Loop", "inner": [null, {"depth": "2"}], "editor": [], "_note": 1, "other": null});
    assert_eq!(messages(value), [""; 0]);
}

#[test]
fn each_mistake_gets_its_cause_and_the_likely_fix() {
    for (value, message) in [
        (json!({"mdoe": 1}), r#"unknown key "mdoe" at the top; did you mean "mode"?"#),
        (json!({"xyzzy": 1}), r#"unknown key "xyzzy" at the top"#),
        (json!({"depth": 1}), r#""depth" does nothing at the top; it belongs in inner"#),
        (json!({"mode": "once"}), r#"mode must be "loop" or "single", not "once"; did you mean "single"?"#),
        (json!({"mode": "loop", "Mode": "loop"}), r#""Mode" is given twice, and only one of them counts"#),
        (json!({"inner": {}}), "inner must be a list, in [ ], not {}"),
        (json!({"inner": [1]}), "each item of inner must be a set of keys, in { }, not 1"),
        (json!({"inner": [{}]}), r#""depth" is missing in inner"#),
        (json!({"inner": [{"z": 1}]}), r#"unknown key "z" in inner; did you mean "depth"?"#),
    ] {
        assert_eq!(messages(value), [message]);
    }
}

#[test]
fn the_findings_are_limited() {
    assert_eq!(messages(json!({"inner": vec![1; 100]})).len(), 10);
}
