//! Web wallpapers, in the real browser. A page shows what it has found by its colour, or prints it.

mod api;
mod guards;
mod lifecycle;
mod media;

use serde_json::Value;

use crate::desktop::{Desktop, wait_for};

/// Gives each page `paint(colour)`, and `tell(name, value)`, which [`told`] waits for.
const PRELUDE: &str = "<!doctype html><body style='margin: 0; height: 100vh; background: #000'><script>
    const paint = (colour) => (document.body.style.background = colour);
    const tell = (name, value) => console.log(name, JSON.stringify(value));
</script>";

fn page(script: &str) -> Vec<u8> {
    format!("{PRELUDE}<script>{script}</script>").into()
}

/// Writes the wallpaper `site`, with this `general` section in its manifest.
fn add_site(desktop: &Desktop, general: Value, script: &str) {
    let project = serde_json::json!({"type": "Web", "file": "start here.html", "general": general});
    desktop.write(&[
        ("scenes/site/project.json", project.to_string().as_bytes()),
        ("scenes/site/start here.html", &page(script)),
    ]);
}

/// Waits until the page has told `count` values under a name, and returns the last of those.
#[track_caller]
fn told(desktop: &Desktop, name: &str, count: usize) -> Value {
    wait_for(name, || all_told(desktop, name).into_iter().nth(count - 1))
}

fn all_told(desktop: &Desktop, name: &str) -> Vec<Value> {
    let log = desktop.ctl("log --json");
    let entries = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let read =
        |entry: Value| serde_json::from_str(entry["message"].as_str()?.strip_prefix(name)?.strip_prefix(' ')?).ok();
    entries.filter_map(read).collect()
}

/// Returns the processes that have a part in playing pages on this desktop.
fn browser_processes(desktop: &Desktop) -> Vec<u32> {
    let home = desktop.path("").to_string_lossy().trim_end_matches('/').to_owned();
    let ids =
        std::fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let mentions = |id: u32, file, text: &str| {
        String::from_utf8_lossy(&std::fs::read(format!("/proc/{id}/{file}")).unwrap_or_default()).contains(text)
    };
    ids.filter(|&id| {
        let is_helper = mentions(id, "comm", "walld-web") && mentions(id, "environ", &home);
        is_helper || (mentions(id, "cmdline", "chrom") && mentions(id, "cmdline", &home))
    })
    .collect()
}
