//! A command does what its help says, says what else it did, or refuses.

use std::process::Stdio;

use serde_json::json;
use walld_fixtures::{scene, solid};

use super::{add_scripted_scene, mentions, run_walld, write_home};
use crate::desktop::{Desktop, FIRST, Process, SECOND, WALLCTL, failed, succeeded, wait_until};
use crate::{BLUE, RED, flat_png, moving_scene};

#[test]
fn output_acts_on_that_output_or_names_the_others_or_is_refused() {
    let desktop = Desktop::with_two_outputs();
    for command in ["quit", "list", "reload", "gallery --no-open", "volume 5"] {
        assert!(desktop.ctl_error(&format!("{command} -o {SECOND}")).contains("--output"), "{command}");
    }
    desktop.write(&[("scenes/bar/scene.json", &moving_scene())]);
    write_home(&desktop, &[("walls/a.png", &flat_png(RED)), ("walls/b.png", &flat_png(BLUE))]);
    let note_of = |command: &str| {
        let output = desktop.try_ctl(&Vec::from_iter(command.split(' ').chain(["-o", SECOND])));
        succeeded(&output);
        String::from_utf8(output.stderr).unwrap()
    };
    for (wallpaper, command) in [("bar", "speed 0.5"), ("bar", "anim pause cross"), ("--playlist ./walls", "next")] {
        desktop.ctl(&format!("set {wallpaper}"));
        assert!(note_of(command).contains(&format!("also applies to {FIRST}")), "{command}");
        desktop.ctl(&format!("set #000000 -o {FIRST}"));
        assert_eq!(note_of(command), "");
    }
    desktop.ctl("screenshot -o * s.png");
    assert!([FIRST, SECOND].iter().all(|name| desktop.path(&format!("s-{name}.png")).exists()));
}

#[test]
fn a_picture_for_a_property_may_be_in_the_current_folder_and_must_be_usable() {
    let desktop = Desktop::with_daemon();
    let layer = json!({"image": "models/a.json", "origin": "80 45 0", "size": "160 90"});
    let material =
        json!({"passes": [{"shader": "genericimage2", "textures": ["util/white"], "usertextures": ["pic"]}]});
    desktop.write(&[
        (
            "scenes/frame/project.json",
            br#"{"general": {"properties": {"pic": {"type": "scenetexture", "value": ""}}}}"#,
        ),
        ("scenes/frame/models/a.json", walld_fixtures::MODEL.1),
        ("scenes/frame/materials/a.json", material.to_string().as_bytes()),
        ("scenes/frame/scene.json", &scene(json!([layer]))),
    ]);
    write_home(&desktop, &[("blue.png", &flat_png(BLUE)), ("text.png", b"no picture")]);
    desktop.ctl("set frame");
    desktop.ctl("prop pic ./blue.png");
    desktop.wait_for_color(FIRST, BLUE);
    for path in ["/nope.png", "./nope.png", "nope.png", "text.png"] {
        assert!(desktop.ctl_error(&format!("prop pic {path}")).contains(path.trim_start_matches('.')), "{path}");
    }
    assert!(desktop.ctl("prop pic").contains("blue.png") && desktop.output(0)["gaps"] == json!([]));
}

#[test]
fn follow_prints_a_line_for_each_change_that_it_can_show() {
    let mut desktop = Desktop::new();
    desktop.write(&[("config.toml", b"default.scene = '#101010'")]);
    let file = std::fs::File::create(desktop.path("lines")).unwrap();
    let _follower = Process::start(desktop.command(WALLCTL).args(["status", "--follow"]).stdout(Stdio::from(file)));
    let lines = desktop.path("lines");
    let printed = || std::fs::read_to_string(&lines).unwrap();
    wait_until("the first line", || !printed().is_empty());
    desktop.start_daemon();
    for command in ["volume 10", "volume 20", "speed 2", "set #ff0000"] {
        desktop.ctl(command);
    }
    desktop.wait_for_color(FIRST, RED);
    desktop.write(&[("config.toml", b"default.scene = '#101010'\nfps = 'fast'")]);
    wait_until("the error", || printed().contains("error: "));
    let printed = printed();
    let lines = Vec::from_iter(printed.lines());
    assert!(lines.windows(2).all(|pair| pair[0] != pair[1]) && !printed.contains("playing"), "{printed}");
    assert!(lines[0] == "no wallpaper" && lines.contains(&format!("{FIRST}: #ff0000, still").as_str()), "{printed}");
    for command in ["status --follow", "watch", "log --follow"] {
        assert!(desktop.ctl_error(&format!("{command} -o DP-9")).contains("no output matches"), "{command}");
    }
}

#[test]
fn watch_and_log_wait_for_the_daemon_and_log_has_the_prints_and_errors() {
    let mut desktop = Desktop::new();
    let (signals, log) = (desktop.ctl_stream("watch"), desktop.ctl_stream("log --follow --json"));
    add_scripted_scene(&desktop, "print('hello\\27')\nfunction update() error('oops') end");
    desktop.start_daemon();
    desktop.ctl("set mine");
    signals.find(|signal| signal["signal"] == "SceneChanged" && signal["scene"] == "mine");
    let print = log.find(|entry| entry["kind"] == "print");
    assert_eq!([&print["scene"], &print["outputs"]], [&json!("mine"), &json!([FIRST])]);
    log.find(|entry| entry["kind"] == "error" && mentions(&json!([entry["message"]]), "a.lua:2:"));
    let text = desktop.ctl("log");
    assert!(text.contains("hello") && text.contains("oops") && !text.contains('\x1b'), "{text}");
}

#[test]
fn advice_can_be_followed_and_a_file_is_what_its_name_says() {
    let mut desktop = Desktop::new();
    let advice = desktop.ctl_error("set aurora");
    assert!(advice.contains("`walld`") && !advice.contains("systemctl"), "{advice}");
    desktop.start_daemon();
    let made = succeeded(&run_walld(&desktop, &["new", "my scene"]));
    let command = made.split('`').nth(1).unwrap().replacen("wallctl", WALLCTL, 1);
    succeeded(&desktop.command("sh").args(["-c", &command]).output().unwrap());
    assert_eq!(desktop.output(0)["scene"], "my scene");

    assert!(desktop.ctl_error("screenshot x.avif").contains(".png"));
    desktop.write(&[("scenes/flat/scene.json", &scene(json!([solid(json!({}))])))]);
    assert!(failed(&run_walld(&desktop, &["render", "flat", "-o", "x.avif"])).contains(".png"));
    assert!(!desktop.path("x.avif").exists());
}
