//! Tests of which GPU drivers walld loads, beside mocks of another vendor's, and of what a driver may cost.

use std::fs;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;
use walld_fixtures::{folder, write_files};

use crate::desktop::{Desktop, FIRST, WALLD, command_in, succeeded, wait_until};
use crate::{GREEN, flat_scene, moving_desktop, moving_scene};

/// A library that is no driver at all, and adds its name to a file when it is loaded.
const MOCK: &str = r#"#include <stdio.h>
__attribute__((constructor)) static void mark(void) { FILE *f = fopen("loaded", "a"); fputs(NAME " ", f); fclose(f); }"#;
const MESA_EGL_FOLDER: &str = "/usr/share/glvnd/egl_vendor.d";

/// A home folder with a scene, and with mocks of NVIDIA's Vulkan driver, implicit layer and EGL driver.
struct Machine(TempDir);

impl Machine {
    fn new(config: &str) -> Self {
        let home = folder(&[
            ("config/walld/config.toml", config.as_bytes()),
            ("flat/scene.json", &flat_scene("0 1 0")),
            ("mock.c", MOCK.as_bytes()),
        ]);
        let [vulkan, layer, egl] = ["vulkan", "layer", "egl"].map(|name| {
            let library = home.path().join(format!("lib{name}_nvidia.so"));
            let mut compile = command_in(&home, "cc");
            compile.args(["-shared", "-fPIC", &format!("-DNAME=\"{name}\""), "mock.c", "-o"]).arg(&library);
            succeeded(&compile.output().unwrap());
            library
        });
        let manifest = |key: &str, value| json!({"file_format_version": "1.0.0", key: value}).to_string();
        let layer = json!({
            "name": "VK_LAYER_NV_present", "type": "GLOBAL", "library_path": layer, "api_version": "1.3.277",
            "implementation_version": "1", "description": "", "disable_environment": {"NO_MOCK": "1"},
        });
        for (name, text) in [
            (
                "data/vulkan/icd.d/other.json",
                manifest("ICD", json!({"library_path": vulkan, "api_version": "1.3.277"})),
            ),
            ("data/vulkan/implicit_layer.d/other.json", manifest("layer", layer)),
            ("egl/10_other.json", manifest("ICD", json!({"library_path": egl}))),
        ] {
            write_files(home.path(), &[(name, text.as_bytes())]);
        }
        Self(home)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = command_in(&self.0, program);
        command.env_remove("VK_DRIVER_FILES").env_remove("VK_ICD_FILENAMES").env_remove("WGPU_BACKEND");
        command.env("__EGL_VENDOR_LIBRARY_DIRS", format!("{}/egl:{MESA_EGL_FOLDER}", self.0.path().display()));
        command
    }

    /// Adds the arguments of `walld render`, and asserts that the scene is drawn. Returns walld's log.
    #[track_caller]
    fn render(&self, command: &mut Command) -> String {
        let output = command.args(["render", "./flat", "--size", "16x9", "-o", "frame.png"]).output().unwrap();
        succeeded(&output);
        assert_eq!(image::open(self.0.path().join("frame.png")).unwrap().into_rgb8()[(8, 4)].0, GREEN);
        String::from_utf8_lossy(&output.stderr).into()
    }

    fn loaded_mocks(&self) -> String {
        fs::read_to_string(self.0.path().join("loaded")).unwrap_or_default()
    }
}

#[test]
fn no_driver_or_layer_of_another_vendor_is_loaded_on_vulkan_or_on_gl() {
    let machine = Machine::new("gpu = 'llvmpipe'");
    machine.render(&mut machine.command(WALLD));
    machine.render(machine.command(WALLD).env("VK_ICD_FILENAMES", "none.json"));
    machine.render(machine.command(WALLD).env("VK_LOADER_DRIVERS_DISABLE", "*lvp*"));
    assert_eq!(machine.loaded_mocks(), "");
}

#[test]
fn a_named_gpu_whose_drivers_fail_gives_way_to_another() {
    let machine = Machine::new("gpu = 'GeForce 256'");
    let log = machine.render(&mut machine.command(WALLD));
    assert!(log.contains("no GPU has \"GeForce 256\" in its name"), "{log}");
    let loaded = machine.loaded_mocks();
    assert!(loaded.contains("vulkan") && loaded.contains("egl"), "{loaded}");
}

#[test]
fn hardware_gl_beats_software_vulkan() {
    // A name that no GPU has makes walld say which one it uses. Mesa's option gives its GL the name of hardware.
    let machine = Machine::new("gpu = '#'");
    let mut command = machine.command(WALLD);
    command.env("VK_LOADER_DRIVERS_SELECT", "*lvp*").env("force_gl_renderer", "Stand-in");
    let log = machine.render(&mut command);
    assert!(log.contains("using Stand-in"), "{log}");
}

#[test]
fn without_vulkan_a_scene_plays_on_gl_and_the_status_tells_of_software() {
    let mut desktop = Desktop::new();
    desktop.write(&[("scenes/bar/scene.json", &moving_scene())]);
    desktop.configure("default.scene = 'bar'\ngpu = 'llvmpipe'");
    desktop.start_daemon_with(&[("VK_DRIVER_FILES", "none.json"), ("WGPU_BACKEND", "vulkan,gl")]);
    desktop.wait_for_motion(FIRST);
    assert!(desktop.json("status")["gpu"].as_str().unwrap().ends_with(", software rendering"));
}

#[test]
fn a_full_disk_under_the_cache_costs_only_the_cache() {
    // The second disk already has the sparse index that Mesa leaves.
    let index = "mkdir cache/mesa_shader_cache && truncate -s 1310728 cache/mesa_shader_cache/index";
    let machine = Machine::new("gpu = 'llvmpipe'");
    for (backend, prepare) in [("vulkan", "true"), ("vulkan", index), ("gl", index)] {
        let fill = format!(
            "mkdir -p cache && mount -t tmpfs -o size=64k none cache && {prepare} && \
             {{ cat /dev/zero > cache/rest 2> /dev/null; exec \"$@\"; }}"
        );
        let mut command = machine.command("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c", &fill, "sh", WALLD]);
        machine.render(command.env("XDG_CACHE_HOME", machine.0.path().join("cache")).env("WGPU_BACKEND", backend));
    }
}

#[test]
fn a_gpu_that_is_given_back_leaves_its_drivers_code_loaded_and_nothing_else() {
    let desktop = moving_desktop("gpu = 'llvmpipe'");
    let has_driver_threads = || {
        let threads = fs::read_dir(desktop.proc_path("task")).unwrap().flatten();
        let mut names = threads.flat_map(|thread| fs::read_to_string(thread.path().join("comm")));
        names.any(|name| name.contains("llvmpipe") || name.contains("disk$"))
    };
    assert!(has_driver_threads());
    desktop.ctl("stop");
    wait_until("the driver's threads to end", || !has_driver_threads());
    let read_maps = || fs::read_to_string(desktop.proc_path("maps")).unwrap();
    wait_until("the loader to go", || !read_maps().contains("libvulkan.so"));
    let maps = read_maps();
    assert!(
        maps.contains("libvulkan_lvp") && !maps.contains("mesa_shader_cache") && !maps.contains("libvulkan_radeon")
    );
}
