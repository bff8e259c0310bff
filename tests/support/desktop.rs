//! A private desktop for one test: a home folder, a bus and a headless compositor or X server.

#[path = "desktop/daemon.rs"]
mod daemon;
#[path = "desktop/measure.rs"]
mod measure;
#[path = "desktop/process.rs"]
mod process;
#[path = "desktop/screen.rs"]
mod screen;

use std::path::PathBuf;
use std::process::{Command, Stdio};

use image::RgbImage;
pub use measure::footprint;
pub use process::{Process, command_in, failed, succeeded, wait_for, wait_until};
use tempfile::TempDir;
use walld_fixtures::write_files;

pub const WALLD: &str = env!("CARGO_BIN_EXE_walld");
pub const WALLCTL: &str = env!("CARGO_BIN_EXE_wallctl");
/// The name of the first output.
pub const FIRST: &str = "HEADLESS-1";
/// The name of the second output.
pub const SECOND: &str = "HEADLESS-2";

const SWAY_CONFIG: &str = "xwayland disable\nswaybg_command -\noutput * mode 320x180\n";
const DEFAULT_CONFIG: &str = "transition.kind = 'none'\ndefault.scene = '#101010'";
/// How much of each log a failing test prints.
const LOG_TAIL_LINES: usize = 20;

/// The fields are dropped in order, so the daemon ends first and the home folder is removed last.
pub struct Desktop {
    pub daemon: Option<Process>,
    pub compositor: Process,
    pub bus: Process,
    /// What each command gets beyond the variables of [`command_in`].
    pub variables: Vec<(&'static str, String)>,
    /// Returns the pixels of an output.
    pub camera: fn(&Self, &str) -> RgbImage,
    has_cursor: bool,
    home: TempDir,
}

impl Desktop {
    /// Starts sway with one output, but no daemon. Transitions are off unless a test writes its own config.
    pub fn new() -> Self {
        let desktop = Self::with_compositor("sway", &["-c", "sway.conf"], &[], 1);
        wait_until("sway 1.10 or later, which scripts/test installs", || {
            let outputs = desktop.command("swaymsg").args(["-t", "get_outputs"]).output();
            outputs.is_ok_and(|outputs| outputs.stdout.len() > 9)
        });
        desktop
    }

    /// Starts any compositor, but no daemon. The names of `files` are relative to the home folder.
    pub fn with_compositor(program: &str, arguments: &[&str], files: &[(&str, &[u8])], output_count: u32) -> Self {
        let mut desktop = Self::with_server(&[], |home| {
            write_files(home.path(), &[("sway.conf", SWAY_CONFIG.as_bytes())]);
            write_files(home.path(), files);
            start_compositor(home, program, arguments, output_count)
        });
        desktop.has_cursor = program == "labwc";
        desktop
    }

    /// Starts a bus that can also start the services in `service_folders`, and then any display server.
    pub fn with_server(service_folders: &[&str], start: impl FnOnce(&TempDir) -> Process) -> Self {
        let home = TempDir::new().unwrap();
        write_files(home.path(), &[("config/walld/config.toml", DEFAULT_CONFIG.as_bytes())]);
        let bus = start_bus(&home, service_folders);
        let compositor = start(&home);
        Self {
            daemon: None,
            compositor,
            bus,
            variables: Vec::new(),
            camera: screen::with_grim,
            has_cursor: false,
            home,
        }
    }

    pub fn with_daemon() -> Self {
        let mut desktop = Self::new();
        desktop.start_daemon();
        desktop
    }

    pub fn with_two_outputs() -> Self {
        let desktop = Self::with_daemon();
        desktop.sway("create_output");
        desktop.wait_for_status(|status| status["outputs"][1]["scene"].is_string());
        desktop
    }

    /// Returns the path of a file in the home folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Returns a command that runs on this desktop.
    pub fn command(&self, program: &str) -> Command {
        let mut command = command_in(&self.home, program);
        command.envs(self.variables.iter().cloned());
        command
    }

    /// Runs a program with the words of `line`, and returns what it printed. It must succeed.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let mut words = line.split(' ');
        succeeded(&self.command(words.next().unwrap()).args(words).output().expect("the test script installs it"))
    }

    /// Writes files whose names are relative to walld's config folder.
    pub fn write(&self, files: &[(&str, &[u8])]) {
        write_files(&self.path("config/walld"), files);
    }

    /// Replaces the config, and leaves transitions off.
    pub fn configure(&self, lines: &str) {
        self.write(&[("config.toml", format!("transition.kind = 'none'\n{lines}").as_bytes())]);
    }

    /// The window closes when the process is dropped.
    pub fn open_fullscreen_window(&self) -> Process {
        Process::start(self.command("foot").args(["--fullscreen", "sleep", "600"]).stderr(Stdio::null()))
    }

    /// Sends sway a command, which must succeed.
    #[track_caller]
    pub fn sway(&self, line: &str) {
        succeeded(&self.command("swaymsg").arg(line).output().unwrap());
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let files = std::fs::read_dir(self.home.path()).into_iter().flatten().flatten().map(|entry| entry.path());
            for path in files.filter(|path| path.extension().is_some_and(|extension| extension == "log")) {
                let log = std::fs::read_to_string(&path).unwrap_or_default();
                let lines: Vec<_> = log.lines().collect();
                let tail = lines[lines.len().saturating_sub(LOG_TAIL_LINES)..].join("\n");
                eprintln!("the end of {}:\n{tail}", path.display());
            }
            eprintln!("walld's status:\n{}", String::from_utf8_lossy(&self.try_ctl(&["status"]).stdout));
        }
    }
}

/// Starts one bus that serves as both the session bus and the system bus.
fn start_bus(home: &TempDir, service_folders: &[&str]) -> Process {
    let more: String = service_folders.iter().map(|folder| format!("<servicedir>{folder}</servicedir>")).collect();
    let config = format!(
        "<busconfig><listen>unix:path={0}/bus</listen><servicedir>{0}/data/dbus-1/services</servicedir>{more}\
         <policy context='default'><allow send_destination='*'/><allow receive_sender='*'/><allow own='*'/></policy>\
         </busconfig>",
        home.path().display()
    );
    write_files(home.path(), &[("bus.conf", config.as_bytes())]);
    std::fs::create_dir_all(home.path().join("data/dbus-1/services")).unwrap();

    let mut command = command_in(home, "dbus-daemon");
    let bus = Process::start(command.args(["--config-file=bus.conf", "--nofork"]).stderr(Stdio::null()));
    wait_until("the bus", || home.path().join("bus").exists());
    bus
}

/// Starts a headless compositor, and makes `wayland-1` lead to its socket.
fn start_compositor(home: &TempDir, program: &str, arguments: &[&str], output_count: u32) -> Process {
    let mut command = command_in(home, program);
    command.args(arguments).env("WLR_HEADLESS_OUTPUTS", output_count.to_string()).env_remove("WAYLAND_DISPLAY");
    // labwc will not start without an Xwayland, though nothing here runs it.
    command.env("WLR_XWAYLAND", "/bin/false");
    command.envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman"), ("WLR_LIBINPUT_NO_DEVICES", "1")]);
    let compositor = Process::start(command.stderr(Stdio::null()));

    // sway numbers its sockets from 1, and labwc from 0.
    let find_socket = || ["wayland-0", "wayland-1"].into_iter().find(|name| home.path().join(name).exists());
    std::os::unix::fs::symlink(wait_for("the compositor", find_socket), home.path().join("wayland-1")).ok();
    compositor
}
