//! Follows each recipe of `docs/recipes.md`, with scripts that record their arguments in the place of other programs.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use walld_fixtures::{scene, solid, write_files};

use crate::desktop::{Desktop, FIRST, SECOND, WALLD, succeeded, wait_for, wait_until};
use crate::services::Service;
use crate::{BLUE, GREEN, RED, flat_png};

const RECIPES: &str = include_str!("../../../docs/recipes.md");

type Check = fn(&mut Desktop);

const CHECKS: [(&str, Check); 9] = [
    ("Keep a face in view", |desktop| assert_eq!(desktop.output(1)["fit"], "contain")),
    ("Shuffle a folder", |desktop| {
        assert_eq!(desktop.output(0)["playlist"], json!(desktop.path("Pictures")));
        assert_ne!(desktop.output(0)["scene"], desktop.output(1)["scene"]);
    }),
    ("Day and night", |desktop| {
        desktop.wait_for_status(|status| ["meadow", "moon"].iter().any(|name| status["outputs"][1]["scene"] == *name));
    }),
    ("Light and dark", check_light_and_dark),
    ("A laptop", |desktop| {
        let _upower = Service::upower(desktop, true);
        let _profiles = Service::power_profiles(desktop, "net.hadess.PowerProfiles", "power-saver");
        desktop.wait_for_status(|status| status["outputs"][1]["reasons"] == json!(["battery", "power_saver"]));
        assert_eq!([&desktop.output(1)["state"], &desktop.output(1)["fps"]], [&json!("paused"), &json!(20.0)]);
    }),
    ("Waybar", check_waybar),
    ("Colours from the wallpaper, with matugen", |desktop| {
        let frame = wait_for("matugen", || Some(arguments_of(desktop, "matugen")?.strip_prefix("image ")?.to_owned()));
        assert!(image::open(frame).is_ok());
    }),
    ("A lock screen that matches", check_lock_screen),
    ("Keep your swww scripts", |desktop| desktop.wait_for_color(SECOND, RED)),
];

fn blocks(title: &str, language: &str) -> Vec<&'static str> {
    let section = RECIPES.split("\n## ").find_map(|section| section.strip_prefix(title)).unwrap();
    section.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)).collect()
}

fn shell(desktop: &Desktop, script: &str) {
    let built = std::path::Path::new(WALLD).parent().unwrap();
    let search_path = std::env::join_paths([desktop.path(".local/bin"), built.into()]).unwrap();
    succeeded(&desktop.command("/bin/sh").env("PATH", search_path).args(["-ec", script]).output().unwrap());
}

fn arguments_of(desktop: &Desktop, program: &str) -> Option<String> {
    Some(std::fs::read_to_string(desktop.path(program)).ok()?.strip_suffix('\n')?.into())
}

#[test]
fn each_recipe_reaches_its_goal() {
    let titles = RECIPES.lines().filter_map(|line| line.strip_prefix("## "));
    assert!(titles.eq(CHECKS.map(|(title, _)| title)), "each recipe needs a check");
    for (title, check) in CHECKS {
        let mut desktop = Desktop::with_two_outputs();
        let pictures = [("portrait.png", RED), ("day/meadow.png", GREEN), ("night/moon.png", BLUE)];
        for (name, color) in pictures {
            write_files(&desktop.path("Pictures"), &[(name, &flat_png(color))]);
        }
        for program in ["matugen", "swaylock"] {
            let script = format!("#!/bin/sh\necho \"$@\" >~/{program}");
            write_files(&desktop.path(".local/bin"), &[(program, script.as_bytes())]);
            std::fs::set_permissions(desktop.path(".local/bin").join(program), PermissionsExt::from_mode(0o755))
                .unwrap();
        }
        for config in blocks(title, "toml") {
            desktop.configure(config);
            desktop.ctl("reload");
        }
        shell(&desktop, &blocks(title, "sh").concat());
        check(&mut desktop);
        assert_eq!(desktop.json("status")["errors"], json!([]), "{title}");
    }
}

fn check_light_and_dark(desktop: &mut Desktop) {
    desktop.wait_for_color(SECOND, GREEN);
    let portal = Service::portal(desktop, 0);
    for (scheme, name) in [(1_u32, "moon"), (2, "meadow")] {
        // The daemon subscribes only once it has seen the portal appear.
        wait_until("the scheme is followed", || {
            portal.change_setting("org.freedesktop.appearance", "color-scheme", scheme.into());
            desktop.output(1)["scene"] == name
        });
    }
}

fn check_waybar(desktop: &mut Desktop) {
    let config: Value = serde_json::from_str(&format!("{{{}}}", blocks("Waybar", "json")[0])).unwrap();
    let command = |key: &str| config["custom/walld"][key].as_str().unwrap();
    let project = json!({"title": "<b>R&D</b>\n"}).to_string();
    desktop.write(&[("scenes/a/project.json", project.as_bytes()), ("scenes/a/scene.json", &scene(json!([])))]);
    let lines = desktop.ctl_stream(command("exec").strip_prefix("wallctl ").unwrap());
    desktop.ctl("set a");
    assert_eq!(desktop.output(0)["title"], "<b>R&D</b>\n");
    shell(desktop, command("on-click"));
    let paused = lines.find(|line| line["class"] == json!(["paused"]));
    assert!(paused["text"].as_str().unwrap().starts_with("&lt;b&gt;R&amp;D&lt;/b&gt;"), "{paused}");
    let tooltip = paused["tooltip"].as_str().unwrap();
    assert!(tooltip.lines().count() == 2 && !tooltip.contains('<'), "{tooltip}");
    desktop.stop_daemon();
    assert_eq!(lines.find(|line| line["alt"] == "off")["text"], "");
    desktop.start_daemon();
    shell(desktop, command("on-click-right"));
    assert_ne!(desktop.output(0)["scene"], "a");
}

fn check_lock_screen(desktop: &mut Desktop) {
    let file = arguments_of(desktop, "swaylock").unwrap().replace("--image ", "");
    let wait_for_frame = |color| {
        wait_until("the saved frame", || image::open(&file).is_ok_and(|frame| frame.into_rgb8()[(160, 90)].0 == color));
    };
    desktop.write(&[("scenes/green/scene.json", &scene(json!([solid(json!({"color": "0 1 0"}))])))]);
    for (line, color) in [("set Pictures/portrait.png", RED), ("set green", GREEN), ("adjust --brightness 0", [0; 3])] {
        desktop.ctl(line);
        wait_for_frame(color);
    }
}

#[test]
fn on_change_gets_the_path_and_the_title_after_each_outputs_frame_is_saved() {
    let desktop = Desktop::with_two_outputs();
    let command =
        r#"['sh', '-c', 'cd; cp frames/$3.png copy.png; echo "$1 $2" >told', '', '{title}', '{path}', '{output}']"#;
    desktop.write(&[
        ("scenes/a/project.json", br#"{"title": "Dawn {path}"}"#),
        ("scenes/a/scene.json", &scene(json!([solid(json!({}))]))),
    ]);
    desktop.configure(&format!(
        "default.scene = '#101010'\nsave_frame = '~/frames/{{output}}.png'\non_change = {command}"
    ));
    desktop.ctl("reload");
    desktop.ctl(&format!("set a -o {FIRST}"));
    let expected = format!("Dawn {{path}} {}", desktop.path("config/walld/scenes/a").display());
    wait_until("on_change", || arguments_of(&desktop, "told").as_ref() == Some(&expected));
    let middle = |name: &str| image::open(desktop.path(name)).unwrap().into_rgb8()[(160, 90)].0;
    assert_eq!([middle("copy.png"), middle(&format!("frames/{SECOND}.png"))], [[255; 3], [16; 3]]);
}
