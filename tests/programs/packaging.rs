//! The man pages and the introspection file in `packaging`.
//! `scripts/test-installs` tests the packages themselves.

use clap::CommandFactory;

use crate::desktop::{Desktop, succeeded};
use crate::manual;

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
