//! Runs the daemon on a Vulkan loader whose calls can be made to fail. `faulty_vulkan.c` lists the faults.

use std::process::Command;

use walld_fixtures::write_files;

use crate::desktop::{Desktop, WALLD, succeeded, wait_until};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/faulty_vulkan.c");

impl Desktop {
    /// Builds the loader, and returns the command of a daemon that uses it.
    pub fn walld_on_faulty_vulkan(&self) -> Command {
        let real = succeeded(&self.command("cc").arg("-print-file-name=libvulkan.so.1").output().unwrap());
        let mut build = self.command("cc");
        build.args([
            "-Wall",
            "-Wextra",
            "-Werror",
            "-shared",
            "-fPIC",
            "-Wl,-z,nodelete",
            "-o",
            "libvulkan.so.1",
            SOURCE,
        ]);
        succeeded(&build.arg(format!("-DREAL_LOADER={:?}", real.trim())).output().unwrap());
        let mut walld = self.command(WALLD);
        walld.env("LD_LIBRARY_PATH", self.path("")).env("WGPU_BACKEND", "vulkan");
        walld
    }

    pub fn begin_fault(&self, function: &str, fault: &str) {
        write_files(&self.path("faults"), &[(function, fault.as_bytes())]);
    }

    pub fn end_fault(&self, function: &str) {
        std::fs::remove_file(self.path("faults").join(function)).unwrap();
    }

    /// Waits until a fault that strikes once has done so.
    #[track_caller]
    pub fn wait_for_fault(&self, function: &str) {
        wait_until(function, || !self.path("faults").join(function).exists());
    }
}
