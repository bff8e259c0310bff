//! The files in `schemas` are made from the shapes, and a real validator reads them as walld does.

use boon::{Compiler, Schemas};
use serde_json::{Value, json};
use walld_fixtures::folder;
use walld_format::shape::Shape;
use walld_format::{Blob, json, project};
use walld_scene::SCENE_SHAPE;

use super::example_scenes;
use crate::config::tests::uncommented_example;
use crate::config::{self, ConfigFiles};

/// Returns a test of validity. With `WALLD_UPDATE` set, this first writes the schema's file.
fn validator(name: &str, title: &str, shape: &Shape) -> impl Fn(&Value) -> Result<(), String> + use<> {
    let path = format!("{}/schemas/{name}.schema.json", env!("CARGO_MANIFEST_DIR"));
    let schema = shape.to_json_schema(title);
    let text = format!("{schema:#}\n");
    if std::env::var_os("WALLD_UPDATE").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(&path).unwrap() == text, "{path} is out of date; run this with WALLD_UPDATE=1");
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    compiler.add_resource("urn:schema", schema).unwrap();
    let index = compiler.compile("urn:schema", &mut schemas).unwrap();
    move |value| schemas.validate(value, index).map_err(|error| format!("{error:#}"))
}

fn assert_examples_are_valid(file_name: &str, validate: impl Fn(&Value) -> Result<(), String>) {
    let files: Vec<_> = example_scenes().iter().filter_map(|folder| Blob::open(&folder.join(file_name)).ok()).collect();
    assert!(files.len() >= 4);
    for file in files {
        assert_eq!(validate(&json::read(&file).unwrap()), Ok(()), "{}", file.name());
    }
}

#[test]
fn the_schema_of_a_scene_takes_the_examples_and_no_slip() {
    let validate = validator("scene", "A scene of walld", &SCENE_SHAPE);
    assert_examples_are_valid("scene.json", &validate);
    let timeline = |mode| json!({"keys": [{"frame": 0, "value": "#ff0000", "easing": "in-quad"}], "options": {"fps": 1, "length": 1, "mode": mode}});
    assert_eq!(validate(&json!({"objects": [{"color": {"animation": timeline("single")}}]})), Ok(()));
    for object in [json!({"szie": "1 1"}), json!({"alpha": "half"}), json!({"color": {"animation": timeline("once")}})]
    {
        assert!(validate(&json!({"objects": [object]})).is_err(), "{object}");
    }
}

#[test]
fn the_schema_of_a_project_takes_the_examples_and_no_slip() {
    let validate = validator("project", "The project.json of a walld scene", &project::SHAPE);
    assert_examples_are_valid("project.json", &validate);
    for property in [json!({"type": "colour"}), json!({"type": "color", "default": "1 1 1"})] {
        assert!(validate(&json!({"general": {"properties": {"a": property}}})).is_err(), "{property}");
    }
}

#[test]
fn the_schema_of_the_config_takes_the_example_and_no_slip() {
    let validate = validator("config", "The config of walld", &config::shape());
    let files = folder(&[("config.toml", uncommented_example().as_bytes())]);
    assert_eq!(validate(&ConfigFiles::read(&files.path().join("config.toml")).sources[0].values), Ok(()));
    for config in [json!({"fit": "cover"}), json!({"scene": "a"}), json!({"theme": {"ink": "#ff00"}})] {
        assert!(validate(&config).is_err(), "{config}");
    }
}
