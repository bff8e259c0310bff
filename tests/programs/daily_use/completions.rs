//! The completions, typed into real shells.

use serde_json::json;
use walld_fixtures::{animated, scene, solid};

use super::write_home;
use crate::desktop::{Desktop, FIRST, WALLCTL, WALLD, succeeded};
use crate::{RED, flat_png};

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/packaging/completions");

/// Types `keys` into an interactive shell on a terminal of its own, once `set_up` has run there.
fn type_into(desktop: &Desktop, shell: &str, set_up: &str, keys: &str) -> String {
    // The quotes in `is-'rea'dy` keep the echo of the typed line from matching the pattern.
    let driver = r#"zmodload zsh/zpty
        zpty shell "$1"
        zpty -w shell "$2; echo is-'rea'dy"
        zpty -r shell printed '*is-ready*'
        zpty -w shell "$3"
        zpty -w shell 'exit'
        while zpty -r shell printed; do print -r -- $printed; done"#;
    let programs = std::path::Path::new(WALLD).parent().unwrap().display();
    let mut zsh = desktop.command("timeout");
    zsh.env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()))
        .env("TERM", "dumb")
        .env("LANG", "C.UTF-8");
    succeeded(&zsh.args(["30", "zsh", "-fc", driver, "zsh", shell, set_up, keys]).output().unwrap())
}

/// Returns the command of each shell, with the line that loads its completions.
fn shells(desktop: &Desktop) -> [(&'static str, String); 3] {
    std::fs::copy(format!("{SCRIPTS}/walld.zsh"), desktop.path("_walld")).unwrap();
    [
        ("bash --norc", format!("source {SCRIPTS}/walld.bash")),
        ("zsh -f", "fpath+=(~); autoload compinit; compinit -u".into()),
        ("fish --no-config", format!("source {SCRIPTS}/walld.fish")),
    ]
}

#[test]
fn each_shell_completes_the_names_of_scenes_and_outputs_and_quotes_them() {
    let desktop = Desktop::with_daemon();
    let name = "odd $(touch owned) it's: 1";
    desktop.write(&[(&format!("scenes/{name}.png"), &flat_png(RED))]);
    for (shell, set_up) in shells(&desktop) {
        desktop.ctl("reset");
        type_into(&desktop, shell, &set_up, "wallctl set o\t--outp\t\t");
        assert!(desktop.output(0)["scene"] == name && !desktop.path("owned").exists(), "{shell}");
    }
}

#[test]
fn each_shell_completes_after_an_equals_sign_and_after_a_variable() {
    let desktop = Desktop::with_daemon();
    write_home(&desktop, &[("Pictures/forest.png", &flat_png(RED))]);
    for (shell, set_up) in shells(&desktop) {
        desktop.ctl("reset");
        let typed = type_into(&desktop, shell, &set_up, "wallctl set --fit=con\t--output=HEAD\t$HOME/Pic\tfo\t");
        let output = desktop.output(0);
        assert_eq!(
            [&output["name"], &output["scene"], &output["fit"]],
            [FIRST, "forest", "contain"],
            "{shell}: {typed}"
        );
    }
}

#[test]
fn each_shell_completes_properties_and_timelines() {
    let desktop = Desktop::with_daemon();
    let alpha = animated(json!(1), &[(0, 0.0), (9, 1.0)], json!({"name": "glimmer"}));
    let properties = json!({"weather": {"type": "combo", "value": "sunny", "options": ["sunny", "rainy"]}});
    desktop.write(&[
        ("scenes/mine/project.json", json!({"general": {"properties": properties}}).to_string().as_bytes()),
        ("scenes/mine/scene.json", &scene(json!([solid(json!({"alpha": alpha}))]))),
    ]);
    desktop.ctl("set mine");
    for (shell, set_up) in shells(&desktop) {
        desktop.ctl("prop weather sunny");
        desktop.ctl("anim play glimmer");
        let typed = type_into(&desktop, shell, &set_up, "wallctl prop wea\tra\t; wallctl anim pause gl\t");
        assert_eq!(desktop.ctl("prop weather").trim(), "rainy", "{shell}: {typed}");
        assert_eq!(desktop.json("anim list")[0]["playing"], false, "{shell}: {typed}");
    }
}

#[test]
fn names_and_files_are_offered_together() {
    let desktop = Desktop::with_daemon();
    write_home(&desktop, &[("sunset.png", &flat_png(RED))]);
    let mut wallctl = desktop.command(WALLCTL);
    let offered =
        succeeded(&wallctl.env("WALLD_COMPLETE", "fish").args(["--", "wallctl", "set", "s"]).output().unwrap());
    let words = Vec::from_iter(offered.lines().filter_map(|line| line.split('\t').next()));
    assert!(["snow", "starfield", "sunset.png"].iter().all(|word| words.contains(word)), "{words:?}");
}
