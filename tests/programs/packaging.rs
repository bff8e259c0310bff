//! The man pages, the introspection file and the shell completions in `packaging`.
//! `scripts/test-installs` tests the packages themselves.

use clap::CommandFactory;

use crate::desktop::{Desktop, WALLD, succeeded};
use crate::{RED, flat_png, manual};

const PACKAGING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/packaging");

/// Compares a file with its generated text. With `WALLD_UPDATE` set, it first writes that text to the file.
#[track_caller]
fn assert_up_to_date(name: &str, generated: &str) {
    let path = format!("{PACKAGING}/{name}");
    if std::env::var_os("WALLD_UPDATE").is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == generated, "{name} is out of date; run this with WALLD_UPDATE=1");
}

#[test]
fn the_man_pages_match_the_help() {
    assert_up_to_date("man/walld.1", &manual::man_page(&mut walld::cli::walld::Cli::command()));
    assert_up_to_date("man/wallctl.1", &manual::man_page(&mut walld::cli::wallctl::Cli::command()));
}

#[test]
fn the_introspection_file_matches_the_daemon() {
    let desktop = Desktop::with_daemon();
    let arguments = "--user introspect --xml-interface org.walld.Daemon1 /org/walld/Daemon1";
    let xml = succeeded(&desktop.command("busctl").args(arguments.split(' ')).output().unwrap());
    // The file leaves out the standard interfaces that every object has.
    let doctype = xml.split("<node").next().unwrap().trim_start();
    let start = xml.find("<interface name=\"org.walld").unwrap();
    let interface = xml[start..].split_inclusive("</interface>").next().unwrap();
    assert_up_to_date("org.walld.Daemon1.xml", &format!("{doctype}<node>\n  {interface}\n</node>\n"));
}

/// Types `keys` into an interactive shell on a terminal of its own, once `set_up` has run there.
fn type_into(desktop: &Desktop, shell: &str, set_up: &str, keys: &str) {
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
    succeeded(&zsh.args(["30", "zsh", "-fc", driver, "zsh", shell, set_up, keys]).output().unwrap());
}

#[test]
fn each_shell_completes_the_names_of_scenes_and_outputs_and_quotes_them() {
    let desktop = Desktop::with_daemon();
    let name = "odd $(touch owned) it's: 1";
    desktop.write(&[(&format!("scenes/{name}.png"), &flat_png(RED))]);
    std::fs::copy(format!("{PACKAGING}/completions/walld.zsh"), desktop.path("_walld")).unwrap();
    for (shell, set_up) in [
        ("bash --norc", format!("source {PACKAGING}/completions/walld.bash")),
        ("zsh -f", "fpath+=(~); autoload compinit; compinit -u".into()),
        ("fish --no-config", format!("source {PACKAGING}/completions/walld.fish")),
    ] {
        desktop.ctl("reset");
        type_into(&desktop, shell, &set_up, "wallctl se\to\t--outp\t\t");
        assert!(desktop.output(0)["scene"] == name && !desktop.path("owned").exists(), "{shell}");
    }
}
