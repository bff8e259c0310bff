//! The layers that `docs/architecture.md` describes.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::desktop::succeeded;

/// Each package, with the crates of the workspace that it may depend on.
const CRATES: [(&str, &[&str]); 12] = [
    ("walld-fixtures", &[]),
    ("walld-base", &[]),
    ("walld-format", &["base"]),
    ("walld-picture", &["base", "format"]),
    ("walld-shader", &["base", "format"]),
    ("walld-scene", &["base", "format", "shader"]),
    ("walld-runtime", &["base", "format", "shader", "scene"]),
    ("walld-av", &["base", "format"]),
    ("walld-render", &["base", "format", "shader", "scene", "av"]),
    ("walld-display", &["base"]),
    ("walld-web", &["base", "format", "av"]),
    ("walld", &["base", "format", "picture", "shader", "scene", "runtime", "av", "render", "display", "web"]),
];

/// Libraries, by the start of their names, each with the one package that may depend on it.
const CONFINED_LIBRARIES: [(&str, &str); 15] = [
    ("jxl", "walld-picture"),
    ("resvg", "walld-picture"),
    ("turbojpeg", "walld-picture"),
    ("wgpu", "walld-render"),
    ("wayland-backend", "walld-display"),
    ("wayland-client", "walld-display"),
    ("wayland-server", "walld-web"),
    ("smithay", "walld-display"),
    ("x11rb", "walld-display"),
    ("mlua", "walld-runtime"),
    ("rquickjs", "walld-runtime"),
    ("zbus", "walld"),
    ("zvariant", "walld"),
    ("gstreamer", "walld"),
    ("libpulse", "walld"),
];

/// The modules of the root package from the bottom up. A module may use only those in the rows before its own.
const ROOT_MODULES: [&[&str]; 10] = [
    &["crash_site", "logging", "malloc", "paths", "progress"],
    &["library", "page", "playlist", "power"],
    &["config", "load", "property_files", "still"],
    &["state"],
    &["dbus"],
    &["desktop", "systemd"],
    &["user_program"],
    &["audit", "render_loop", "setup"],
    &["commands", "daemon"],
    &["cli"],
];

fn packages() -> Vec<Value> {
    let mut command = Command::new(env!("CARGO"));
    command.args(["metadata", "--format-version=1", "--no-deps", "--offline"]).current_dir(env!("CARGO_MANIFEST_DIR"));
    let metadata: Value = serde_json::from_str(&succeeded(&command.output().unwrap())).unwrap();
    metadata["packages"].as_array().unwrap().clone()
}

#[test]
fn a_crate_depends_only_on_the_layers_below_it() {
    let packages = packages();
    assert_eq!(packages.len(), CRATES.len());
    for package in &packages {
        let name = package["name"].as_str().unwrap();
        let (_, allowed) = CRATES.iter().find(|(known, _)| *known == name).expect("list the new crate in CRATES");
        for dependency in package["dependencies"].as_array().unwrap() {
            if dependency["kind"] == "dev" {
                continue;
            }
            let dependency = dependency["name"].as_str().unwrap();
            let is_allowed = match dependency.strip_prefix("walld-") {
                Some(layer) => allowed.contains(&layer),
                None => CONFINED_LIBRARIES.iter().all(|(start, user)| !dependency.starts_with(start) || *user == name),
            };
            assert!(is_allowed, "{name} must not depend on {dependency}");
        }
    }
}

/// With programs in two packages, `cargo install --git` would ask which one to install.
#[test]
fn only_the_root_package_has_programs() {
    let has_program = |package: &Value| package["targets"].as_array().unwrap().iter().any(|t| t["kind"][0] == "bin");
    let names: Vec<_> = packages().into_iter().filter(has_program).map(|package| package["name"].clone()).collect();
    assert_eq!(names, ["walld"]);
}

#[test]
fn a_module_of_the_root_package_uses_only_the_modules_below_it() {
    let row_of = |module: &str| ROOT_MODULES.iter().position(|row| row.contains(&module));
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for entry in walkdir::WalkDir::new(&source) {
        let path = entry.unwrap().into_path();
        let relative = path.strip_prefix(&source).unwrap().to_str().unwrap();
        let module = relative.split(['/', '.']).next().unwrap();
        if !relative.ends_with(".rs") || ["lib", "bin"].contains(&module) {
            continue;
        }
        let row = row_of(module).unwrap_or_else(|| panic!("list {module} in ROOT_MODULES"));
        for used in modules_named_in(&std::fs::read_to_string(&path).unwrap()) {
            assert!(used == module || row_of(used) < Some(row), "src/{relative} must not use {used}");
        }
    }
}

/// Returns what follows each `crate::`, which is one module or a list of them in braces.
fn modules_named_in(code: &str) -> Vec<&str> {
    let mut modules = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let paths = match rest.strip_prefix('{') {
            Some(list) => list.split('}').next().unwrap().split(',').collect(),
            None => vec![rest],
        };
        let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
        modules.extend(paths.into_iter().filter_map(|path| path.trim_start().split(is_separator).next()));
    }
    modules
}
