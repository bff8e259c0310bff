//! Packages that name files outside their own folder.

use std::os::unix::fs::symlink;
use std::path::Path;

use rustix::fs::inotify;
use serde_json::{Value, json};
use walld_fixtures::{MATERIAL, MODEL, borrowed, effect, folder, scene, solid, write_files};

use crate::desktop::{WALLD, command_in, succeeded};
use crate::{GREEN, RED, flat_png};

/// Returns a scene object for each key that names a file, with the path `stem` plus an extension.
fn objects_that_name(stem: &str) -> [Value; 12] {
    let path = |extension: &str| format!("{stem}{extension}");
    let script = format!("export function init() {{ thisScene.createLayer({}); }}", json!({"image": path(".png")}));
    let with_effect = |file: &str| solid(json!({"effects": [{"file": file}]}));
    [
        json!({"image": path(".png")}),
        json!({"image": path(".json")}),
        json!({"image": path(".mp4")}),
        json!({"image": MODEL.0}),
        json!({"shader": path(".wgsl")}),
        json!({"particle": path(".json")}),
        json!({"text": "a", "font": path(".ttf")}),
        json!({"sound": [path(".ogg")]}),
        with_effect(&path(".json")),
        with_effect("effects/e.json"),
        solid(json!({"alpha": {"lua": path(".lua")}})),
        solid(json!({"alpha": {"script": script}})),
    ]
}

/// Writes a package whose material and effect name `stem`, and which has links to the folder `outside`.
fn write_package(root: &Path, object: Value, project: Value, stem: &str, outside: &Path) {
    let material = json!({"passes": [{"shader": stem, "textures": [stem]}]}).to_string();
    let mut files = effect("e", &format!("#include \"{stem}.h\"\nvoid main() {{}}"));
    files.push(("scene.json".into(), scene(json!([object]))));
    files.push(("project.json".into(), project.to_string().into()));
    write_files(root, &borrowed(&files));
    write_files(root, &[MODEL, (MATERIAL.0, material.as_bytes())]);
    for link in ["link", "materials/link", "shaders/link"] {
        symlink(outside, root.join(link)).unwrap();
    }
}

#[test]
fn no_path_in_a_package_reaches_a_file_outside_it() {
    let home = folder(&[]);
    let outside = home.path().join("outside");
    for extension in ["png", "json", "tex", "lua", "wgsl", "frag", "vert", "h", "ttf", "ogg", "mp4"] {
        write_files(&outside, &[(&format!("a.{extension}"), b"secret")]);
    }
    let watch = inotify::init(inotify::CreateFlags::NONBLOCK).unwrap();
    inotify::add_watch(&watch, &outside, inotify::WatchFlags::ACCESS).unwrap();

    let mut scenes = Vec::new();
    for route in ["../../outside", "../../../outside", "..\\..\\outside", "link", outside.to_str().unwrap()] {
        let stem = format!("{route}/a");
        let mut add_package = |object, project| {
            let root = home.path().join(format!("library/{}", scenes.len()));
            write_package(&root, object, project, &stem, &outside);
            scenes.push(root);
        };
        for object in objects_that_name(&stem) {
            add_package(object, json!({}));
        }
        add_package(json!({}), json!({"file": format!("{stem}.json")}));
        add_package(json!({}), json!({"preview": format!("{stem}.png")}));
        add_package(json!({}), json!({"dependency": route, "preset": {}}));
    }
    let output = command_in(&home, WALLD).args(["check", "--json"]).args(&scenes).output().unwrap();
    assert_eq!(serde_json::from_slice::<Vec<Value>>(&output.stdout).unwrap().len(), scenes.len());
    let was_read = || rustix::io::read(&watch, &mut [0; 4096]).is_ok();
    assert!(!was_read());

    // The watch does see a read when there is one.
    std::fs::read(outside.join("a.png")).unwrap();
    assert!(was_read());
}

#[test]
fn an_image_outside_the_package_shows_only_if_the_user_gave_its_path() {
    let home = folder(&[("private.png", &flat_png(RED))]);
    let path = home.path().join("private.png").to_str().unwrap().to_owned();
    let layer = solid(json!({"image": MODEL.0, "instance": {"usertextures": ["look"]}}));
    let files = [("scene.json", &scene(json!([layer]))[..]), ("materials/a.png", &flat_png(GREEN)), MODEL, MATERIAL];
    write_files(&home.path().join("scene"), &files);
    let color_with = |property: Value, setting: &str| {
        let project = json!({"general": {"properties": {"look": property}}}).to_string();
        write_files(home.path(), &[("scene/project.json", project.as_bytes())]);
        let arguments = ["render", "./scene", "--size", "16x9", "-o", "out.png", "--prop", &format!("look={setting}")];
        succeeded(&command_in(&home, WALLD).args(arguments).output().unwrap());
        image::open(home.path().join("out.png")).unwrap().into_rgb8()[(8, 4)].0
    };

    assert_eq!(color_with(json!({"type": "scenetexture", "value": ""}), &path), RED);
    assert_eq!(color_with(json!({"type": "scenetexture", "value": path}), &path), GREEN);
    let combo =
        json!({"type": "combo", "options": [{"label": "Plain", "value": ""}, {"label": "Fancy", "value": path}]});
    assert_eq!(color_with(combo.clone(), "Fancy"), GREEN);
    assert_eq!(color_with(combo, &path), GREEN);
}
