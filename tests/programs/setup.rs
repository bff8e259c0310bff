//! `wallctl setup` and `wallctl doctor`, on desktops that need no plugin. `tests/desktops` has those that do.

use std::collections::BTreeSet;
use std::path::PathBuf;

use walld_fixtures::write_files;

use crate::GREEN;
use crate::desktop::{Desktop, FIRST, WALLD, wait_until};

fn desktop_named(name: &str) -> Desktop {
    let mut desktop = Desktop::new();
    desktop.variables.push(("XDG_CURRENT_DESKTOP", name.into()));
    desktop
}

/// Leaves out walld's own folders, which the daemon writes to.
fn files_of(desktop: &Desktop) -> BTreeSet<PathBuf> {
    let entries = ["config", "data"].into_iter().flat_map(|name| walkdir::WalkDir::new(desktop.path(name)));
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect()
}

#[test]
fn setup_can_be_tried_repeated_and_undone() {
    let desktop = desktop_named("X-Cinnamon");
    let before = files_of(&desktop);
    let plan = desktop.ctl("setup --dry-run");
    assert_eq!(files_of(&desktop), before);
    assert!(desktop.ctl("doctor").contains("none was found"));

    assert_eq!(desktop.ctl("setup"), plan.replace("Would write", "Wrote"));
    let entry = std::fs::read_to_string(desktop.path("config/autostart/walld.desktop")).unwrap();
    assert!(entry.contains(&format!("\nExec=\"{WALLD}\"\n")), "{entry}");
    assert_eq!(desktop.run("systemd-analyze --user verify data/systemd/user/walld.service"), "");
    desktop.ctl("set #00ff00");
    desktop.wait_for_color(FIRST, GREEN);
    assert_eq!(desktop.ctl("setup"), "No file or setting needs to change.\n");
    assert!(desktop.ctl("doctor").contains("autostart/walld.desktop"));

    assert!(desktop.ctl("setup --undo --dry-run").starts_with("Would end the daemon") && desktop.is_daemon_running());
    desktop.ctl("setup --undo");
    wait_until("walld to exit", || !desktop.is_daemon_running());
    assert_eq!(files_of(&desktop), before);
    assert_eq!(desktop.ctl("setup --undo"), "There is nothing to undo.\n");
}

#[test]
fn the_users_own_files_are_neither_replaced_nor_removed() {
    let desktop = desktop_named("XFCE");
    let own = ["config/autostart/walld.desktop", "data/systemd/user/walld.service"];
    write_files(&desktop.path(""), &own.map(|name| (name, &b"mine"[..])));
    desktop.ctl("setup");
    desktop.ctl("setup --undo");
    assert_eq!(own.map(|name| std::fs::read(desktop.path(name)).unwrap()), [b"mine"; 2]);
}

#[test]
fn a_compositor_gets_the_line_for_its_own_config_until_that_has_one() {
    let lua = format!("hl.on(\"hyprland.start\", function() hl.exec_cmd(\"{WALLD}\") end)");
    let mut desktop = Desktop::new();
    // The last file comes when the one before exists too.
    for (name, file, line) in [
        ("sway", "sway/config", format!("exec {WALLD}")),
        ("niri", "niri/config.kdl", format!("spawn-at-startup \"{WALLD}\"")),
        ("i3", "i3/config", format!("exec --no-startup-id {WALLD}")),
        ("Hyprland", "hypr/hyprland.conf", format!("exec-once = {WALLD}")),
        ("Hyprland", "hypr/hyprland.lua", lua),
    ] {
        desktop.variables = vec![("XDG_CURRENT_DESKTOP", name.into())];
        let unrelated = "# exec walld\nexec walld-media\nlayerrule = blur, walld\n";
        write_files(&desktop.path("config"), &[(file, unrelated.as_bytes())]);
        let said = desktop.ctl("setup");
        assert!(said.contains(&format!("{file}:\n    {line}\n")), "{said}");
        assert_eq!(std::fs::read_to_string(desktop.path("config").join(file)).unwrap(), unrelated);
        write_files(&desktop.path("config"), &[(file, line.as_bytes())]);
        assert!(!desktop.ctl("setup").contains("add this line"));
    }
}

#[test]
fn doctor_names_each_source_and_fails_only_without_a_display() {
    let mut desktop = desktop_named("sway");
    let said = desktop.ctl("doctor");
    let finding = |subject: &str| said.lines().find_map(|line| line.strip_prefix(subject)).expect(&said).trim();
    assert_eq!(
        ["Desktop:", "Outputs:", "Daemon:", "Rule fullscreen:", "Rule battery:", "Rule idle:"].map(finding),
        [
            "sway, on Wayland, with layer-shell",
            FIRST,
            "walld is not running",
            "wlr-foreign-toplevel",
            "off, since UPower is not running",
            "ext-idle-notify"
        ]
    );
    assert!(!finding("GPU:").starts_with("none") && finding("Video H.264:").contains("h264"), "{said}");
    assert!(!desktop.is_daemon_running());

    desktop.variables.push(("WAYLAND_DISPLAY", "none".into()));
    assert!(desktop.ctl_error("doctor").contains("no wallpaper can be seen"));
}
