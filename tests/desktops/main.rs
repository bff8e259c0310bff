//! Tests on the real shells of Plasma and GNOME, each with two monitors. `scripts/test-desktops` runs them.

#[path = "../support/desktop.rs"]
#[expect(dead_code, unused_imports, reason = "the tests of the programs use the rest")]
mod desktop;
mod gnome;
mod plasma;
mod scenarios;
#[path = "../support/x_server.rs"]
#[expect(dead_code, reason = "the tests of the programs use the rest")]
mod x_server;
