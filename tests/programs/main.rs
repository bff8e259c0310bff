//! Tests of the built programs. They are one binary, since each is slow to link.

mod architecture;
mod audio;
#[path = "../support/audio_server.rs"]
mod audio_server;
#[path = "../support/browser.rs"]
mod browser;
mod bundled_shaders;
mod control;
mod daily_use;
#[path = "../support/desktop.rs"]
mod desktop;
mod effects;
mod endurance;
#[path = "../support/faulty_vulkan.rs"]
mod faulty_vulkan;
mod files;
mod formats;
#[path = "../support/fuzz_targets.rs"]
mod fuzz_targets;
mod golden;
mod gpu_drivers;
mod gpu_faults;
mod growth;
#[path = "../support/hyprland.rs"]
mod hyprland;
mod input;
mod library;
#[path = "../support/manual.rs"]
mod manual;
#[path = "../support/mouse.rs"]
mod mouse;
mod now_playing;
#[path = "../support/object_counter.rs"]
mod object_counter;
mod offline;
mod outputs;
mod packaging;
mod picker;
#[path = "../support/picker.rs"]
mod picker_page;
mod playlists;
#[path = "../support/proxy.rs"]
mod proxy;
mod recovery;
mod rest;
mod rules;
mod scripts;
mod service;
#[path = "../support/services.rs"]
mod services;
mod setup;
mod shaders;
mod slow_files;
mod span;
mod theming;
mod video;
mod web;
#[path = "../support/wire.rs"]
mod wire;
mod x11;
#[path = "../support/x_server.rs"]
mod x_server;

use serde_json::json;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// A scene of one colour, which is drawn on the GPU.
fn flat_scene(color: &str) -> Vec<u8> {
    walld_fixtures::scene(json!([walld_fixtures::solid(json!({"color": color}))]))
}

/// A white bar that crosses the scene in four seconds, with an event on the way.
fn moving_scene() -> Vec<u8> {
    let options = json!({"name": "cross", "events": [{"name": "halfway", "frame": 20}]});
    let origin = walld_fixtures::animated(json!("0 45 0"), &[(0, 0.0), (40, 160.0)], options);
    walld_fixtures::scene(json!([walld_fixtures::solid(json!({"size": "10 90", "origin": origin}))]))
}

/// A traced daemon that plays the moving scene as `bar`, with more lines of config.
fn moving_desktop(config: &str) -> desktop::Desktop {
    let mut desktop = desktop::Desktop::new();
    desktop.write(&[("scenes/bar/scene.json", &moving_scene())]);
    desktop.configure(&format!("default.scene = 'bar'\n{config}"));
    desktop.start_traced_daemon();
    desktop.wait_for_status(|status| status["outputs"][0]["frames"].as_u64() > Some(2));
    desktop
}

fn flat_png(color: [u8; 3]) -> Vec<u8> {
    walld_fixtures::png(&image::RgbaImage::from_pixel(32, 18, [color[0], color[1], color[2], 255].into()))
}
