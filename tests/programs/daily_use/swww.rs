//! `wallctl` as a stand-in for swww, through the links that `wallctl setup --swww` makes.

use std::fs::File;
use std::process::Command;

use image::{Rgba, RgbaImage};
use walld_fixtures::{png, write_files};

use crate::desktop::{Desktop, FIRST, Process, SECOND, failed, succeeded};
use crate::{BLUE, GREEN, RED, flat_png};

/// The first word of `line` is the name of a link.
fn linked(desktop: &Desktop, line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = desktop.command(desktop.path(".local/bin").join(words.next().unwrap()).to_str().unwrap());
    command.args(words);
    command
}

#[track_caller]
fn run(desktop: &Desktop, line: &str) -> String {
    succeeded(&linked(desktop, line).output().unwrap())
}

/// The `PATH` is left out, since the machine may have a real swww.
fn set_up(desktop: &Desktop, flags: &[&str]) -> String {
    let mut command = desktop.command(env!("CARGO_BIN_EXE_wallctl"));
    succeeded(&command.env("PATH", desktop.path("bin")).args(["setup", "--swww"]).args(flags).output().unwrap())
}

#[test]
fn a_picker_starts_the_daemon_and_sets_a_picture_at_once() {
    let desktop = Desktop::new();
    set_up(&desktop, &[]);
    let square = RgbaImage::from_pixel(9, 9, Rgba([255, 0, 0, 255]));
    write_files(&desktop.path(""), &[("square.png", &png(&square))]);
    failed(&linked(&desktop, "swww query").output().unwrap());

    let mut daemon = Process::start(&mut linked(&desktop, "swww-daemon --format xrgb"));
    assert_eq!([run(&desktop, "swww -V"), run(&desktop, "awww -V")], ["swww 0.11.2\n", "awww 0.11.2\n"]);
    // This is the line that waypaper 2.9 runs.
    let flags = "--resize fit --fill-color 00ff00 --filter Lanczos3 --transition-type any --transition-step 63 \
        --transition-angle 0 --transition-duration 2 --transition-fps 60";
    run(&desktop, &format!("swww img square.png {flags}"));
    desktop.wait_for_image(FIRST, |image| image[(160, 90)].0 == RED && image[(5, 90)].0 == GREEN);
    assert_eq!(std::fs::read_to_string(format!("/proc/{}/comm", daemon.0.id())).unwrap(), "swww-daemon\n");

    run(&desktop, "swww-daemon");
    assert_eq!(desktop.output(0)["scene"], "square");
    run(&desktop, "swww kill");
    assert_eq!(daemon.exit_code(), Some(0));
    failed(&linked(&desktop, "swww query").output().unwrap());
}

#[test]
fn each_command_acts_on_its_outputs_and_prints_what_swww_prints() {
    let mut desktop = Desktop::with_two_outputs();
    desktop.sway(&format!("output {SECOND} mode 640x360 scale 2"));
    set_up(&desktop, &[]);
    write_files(&desktop.path(""), &[("red.png", &flat_png(RED)), ("blue.png", &flat_png(BLUE)), ("junk", b"junk")]);
    succeeded(&linked(&desktop, "swww img red.png").env("SWWW_TRANSITION", "none").output().unwrap());
    run(&desktop, &format!("swww img 0x00ff00 -t none -o {SECOND} --namespace other"));
    desktop.wait_for_color(SECOND, GREEN);
    let expected = format!(
        ": {FIRST}: 320x180, scale: 1, currently displaying: image: {}\n\
         : {SECOND}: 320x180, scale: 2, currently displaying: color: 00FF00\n",
        desktop.path("red.png").canonicalize().unwrap().display()
    );
    assert_eq!(run(&desktop, "swww query"), expected);

    for (flag, value) in
        [("--transition-pos", "a,b"), ("--transition-bezier", "1,2"), ("--fill-color", "red"), ("--resize", "big")]
    {
        let output = linked(&desktop, &format!("swww img blue.png {flag} {value}")).output().unwrap();
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(flag), "{output:?}");
    }
    let pipe = |desktop: &Desktop, name| {
        linked(desktop, "swww img - --transition-step 255")
            .stdin(File::open(desktop.path(name)).unwrap())
            .output()
            .unwrap()
    };
    failed(&pipe(&desktop, "junk"));
    assert_eq!(run(&desktop, "swww query"), expected);

    succeeded(&pipe(&desktop, "red.png"));
    succeeded(&pipe(&desktop, "blue.png"));
    run(&desktop, "swww clear-cache");
    assert_eq!(desktop.path("state/walld/piped").read_dir().unwrap().count(), 1);
    run(&desktop, "swww clear");
    run(&desktop, &format!("swww clear 00ff00 --outputs {FIRST},{SECOND}"));
    desktop.stop_daemon();
    desktop.start_daemon();
    desktop.wait_for_color(FIRST, GREEN);
    run(&desktop, &format!("swww restore -o {FIRST}"));
    desktop.wait_for_color(FIRST, BLUE);
    desktop.wait_for_color(SECOND, GREEN);
    run(&desktop, "awww pause");
    desktop.wait_for_states(&["paused", "paused"]);
}

#[test]
fn setup_neither_replaces_nor_hides_a_real_swww() {
    let desktop = Desktop::new();
    write_files(&desktop.path(""), &[("bin/swww", b"real"), (".local/bin/awww-daemon", b"real")]);
    assert_eq!(set_up(&desktop, &[]).matches("is another program").count(), 2);
    set_up(&desktop, &["--undo"]);
    let link_count = || desktop.path(".local/bin").read_dir().unwrap().count();
    assert_eq!((link_count(), std::fs::read(desktop.path(".local/bin/awww-daemon")).unwrap()), (1, b"real".into()));

    std::fs::remove_file(desktop.path("bin/swww")).unwrap();
    for (flags, count) in [(&["--dry-run"][..], 1), (&[], 3), (&[], 3), (&["--undo"], 1)] {
        set_up(&desktop, flags);
        assert_eq!(link_count(), count, "{flags:?}");
    }
}
