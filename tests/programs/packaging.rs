//! The files in `packaging`. `scripts/test-installs` tests the packages themselves.

use clap::CommandFactory;

use crate::desktop::{Desktop, WALLD, succeeded};
use crate::{RED, flat_png, manual};

const PACKAGING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/packaging");

#[track_caller]
fn expect_current(name: &str, made: &str) {
    let path = format!("{PACKAGING}/{name}");
    if std::env::var_os("WALLD_UPDATE").is_some() {
        std::fs::write(&path, made).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == made, "{name} is out of date; run this with WALLD_UPDATE=1");
}

#[test]
fn the_man_pages_are_those_of_the_help() {
    expect_current("man/walld.1", &manual::man_page(&mut walld::cli::walld::Cli::command()));
    expect_current("man/wallctl.1", &manual::man_page(&mut walld::cli::wallctl::Cli::command()));
}

#[test]
fn the_introspection_file_is_that_of_the_daemon() {
    let desktop = Desktop::with_daemon();
    let ask = "--user introspect --xml-interface org.walld.Daemon1 /org/walld/Daemon1";
    let whole = succeeded(&desktop.command("busctl").args(ask.split(' ')).output().unwrap());
    let from_own = &whole[whole.find("<interface name=\"org.walld").unwrap()..];
    let own = from_own.split_inclusive("</interface>").next().unwrap();
    expect_current(
        "org.walld.Daemon1.xml",
        &format!("{}<node>\n  {own}\n</node>\n", whole.split("<node").next().unwrap().trim_start()),
    );
}

/// Types `keys` into an interactive shell on a terminal of its own, once `set_up` has run there.
fn type_into(desktop: &Desktop, shell: &str, set_up: &str, keys: &str) {
    let driver = r#"zmodload zsh/zpty
        zpty shell "$1"
        zpty -w shell "$2; echo is-'rea'dy"
        zpty -r shell said '*is-ready*'
        zpty -w shell "$3"
        zpty -w shell 'exit'
        while zpty -r shell said; do print -r -- $said; done"#;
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
