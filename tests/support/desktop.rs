//! A headless sway and a private bus, with the real `walld` and `wallctl` on them.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use image::RgbImage;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;
use walld_fixtures::write_files;

pub const WALLD: &str = env!("CARGO_BIN_EXE_walld");
pub const WALLCTL: &str = env!("CARGO_BIN_EXE_wallctl");
pub const FIRST: &str = "HEADLESS-1";
pub const SECOND: &str = "HEADLESS-2";
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

const SWAY_CONFIG: &str = "xwayland disable\nswaybg_command -\noutput * mode 320x180\n";

/// Is killed when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        Self(
            command
                .spawn()
                .unwrap_or_else(|error| panic!("cannot start {command:?} ({error}); scripts/test installs it")),
        )
    }

    pub fn terminate(&self) {
        kill_process(Pid::from_child(&self.0), Signal::TERM).unwrap();
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        wait_for("the process to end", || self.0.try_wait().unwrap()).code()
    }
}

/// The lines of JSON that a command prints while it runs.
pub struct Lines(Receiver<Value>, #[expect(dead_code, reason = "held so that it is killed")] Process);

impl Lines {
    #[track_caller]
    pub fn find(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + PATIENCE;
        let next = || self.0.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
        std::iter::from_fn(next).find(wanted).expect("the line never came")
    }
}

#[track_caller]
pub fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match attempt() {
            Some(value) => return value,
            None if Instant::now() > deadline => panic!("gave up waiting for {what}"),
            None => std::thread::sleep(Duration::from_millis(20)),
        }
    }
}

pub struct Desktop {
    pub daemon: Option<Process>,
    pub compositor: Process,
    pub bus: Process,
    has_cursor: bool,
    home: TempDir,
}

impl Desktop {
    /// With no daemon yet. Transitions are off unless a test writes its own config.
    pub fn new() -> Self {
        let desktop = Self::on("sway", &["-c", "sway.conf"], &[], 1);
        let has_output =
            || desktop.command("swaymsg").args(["-t", "get_outputs"]).output().is_ok_and(|said| said.stdout.len() > 9);
        wait_for("sway 1.10 or later, which scripts/test installs", || has_output().then_some(()));
        desktop
    }

    /// `files` start in the home folder.
    pub fn on(compositor: &str, arguments: &[&str], files: &[(&str, &[u8])], outputs: u32) -> Self {
        let home = TempDir::new().unwrap();
        let bus_config = format!(
            "<busconfig><listen>unix:path={0}/bus</listen><servicedir>{0}/data/dbus-1/services</servicedir>\
             <policy context='default'><allow send_destination='*'/><allow receive_sender='*'/><allow own='*'/></policy></busconfig>",
            home.path().display()
        );
        let config = ("config/walld/config.toml", &b"transition.kind = 'none'\ndefault.scene = '#101010'"[..]);
        write_files(home.path(), &[("sway.conf", SWAY_CONFIG.as_bytes()), ("bus.conf", bus_config.as_bytes()), config]);
        write_files(home.path(), files);
        std::fs::create_dir_all(home.path().join("data/dbus-1/services")).unwrap();

        let mut bus = command_in(&home, "dbus-daemon");
        let bus = Process::start(bus.args(["--config-file=bus.conf", "--nofork"]).stderr(Stdio::null()));
        wait_for("the bus", || home.path().join("bus").exists().then_some(()));
        let has_cursor = compositor == "labwc";
        let mut compositor = command_in(&home, compositor);
        compositor.args(arguments).env("WLR_HEADLESS_OUTPUTS", outputs.to_string()).env_remove("WAYLAND_DISPLAY");
        // labwc will not start without an Xwayland, though nothing here runs it.
        compositor.env("WLR_XWAYLAND", "/bin/false");
        compositor.envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman"), ("WLR_LIBINPUT_NO_DEVICES", "1")]);
        let compositor = Process::start(compositor.stderr(Stdio::null()));
        // sway starts counting at 1, and labwc at 0.
        let socket = || ["wayland-0", "wayland-1"].into_iter().find(|name| home.path().join(name).exists());
        std::os::unix::fs::symlink(wait_for("the compositor", socket), home.path().join("wayland-1")).ok();
        Self { daemon: None, bus, compositor, has_cursor, home }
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

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn command(&self, program: &str) -> Command {
        command_in(&self.home, program)
    }

    pub fn start_daemon(&mut self) {
        self.start_daemon_with(&[]);
    }

    /// Its log then holds each Wayland message and each wake-up.
    pub fn start_traced_daemon(&mut self) {
        self.start_daemon_with(&[("WAYLAND_DEBUG", "client"), ("WALLD_IDLE_TRACE", "1")]);
    }

    pub fn start_daemon_with(&mut self, variables: &[(&str, &str)]) {
        self.start_daemon_by(self.command(WALLD).envs(variables.iter().copied()));
    }

    pub fn start_daemon_by(&mut self, command: &mut Command) {
        self.daemon = Some(Process::start(command.stderr(std::fs::File::create(self.path("walld.log")).unwrap())));
        wait_for("walld", || self.try_ctl(&["status"]).status.success().then_some(()));
        self.wait_for_status(|status| status["outputs"][0]["scene"].is_string());
    }

    pub fn stop_daemon(&mut self) {
        let mut daemon = self.daemon.take().unwrap();
        daemon.terminate();
        assert_eq!(daemon.exit_code(), Some(0));
    }

    pub fn kill_daemon(&mut self, signal: Signal) {
        let mut daemon = self.daemon.take().unwrap();
        kill_process(Pid::from_child(&daemon.0), signal).unwrap();
        assert_eq!(daemon.exit_code(), None);
        wait_for("the bus to notice", || (!self.try_ctl(&["status"]).status.success()).then_some(()));
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.path("walld.log")).unwrap_or_default()
    }

    /// A file of the daemon's folder in `/proc`.
    pub fn proc(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.daemon.as_ref().unwrap().0.id()).into()
    }

    /// The folders in `/proc` of the processes that the daemon has started.
    pub fn helpers(&self) -> Vec<PathBuf> {
        let parent = format!("PPid:\t{}\n", self.daemon.as_ref().unwrap().0.id());
        let processes = std::fs::read_dir("/proc").unwrap().map(|entry| entry.unwrap().path());
        processes
            .filter(|process| {
                std::fs::read_to_string(process.join("status")).is_ok_and(|status| status.contains(&parent))
            })
            .collect()
    }

    /// Names start in the config folder.
    pub fn write(&self, files: &[(&str, &[u8])]) {
        write_files(&self.path("config/walld"), files);
    }

    /// Replaces the config, and leaves transitions off.
    pub fn configure(&self, lines: &str) {
        self.write(&[("config.toml", format!("transition.kind = 'none'\n{lines}").as_bytes())]);
    }

    pub fn open_fullscreen_window(&self) -> Process {
        Process::start(self.command("foot").args(["--fullscreen", "sleep", "600"]).stderr(Stdio::null()))
    }

    #[track_caller]
    pub fn sway(&self, line: &str) {
        succeeded(&self.command("swaymsg").arg(line).output().unwrap());
    }

    pub fn try_ctl(&self, arguments: &[&str]) -> Output {
        self.command(WALLCTL).args(arguments).output().unwrap()
    }

    /// Runs `wallctl` with the words of `line`, and returns what it printed.
    #[track_caller]
    pub fn ctl(&self, line: &str) -> String {
        succeeded(&self.try_ctl(&line.split(' ').collect::<Vec<_>>()))
    }

    #[track_caller]
    pub fn ctl_error(&self, line: &str) -> String {
        failed(&self.try_ctl(&line.split(' ').collect::<Vec<_>>()))
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ctl(&format!("{line} --json"))).unwrap()
    }

    pub fn output(&self, index: usize) -> Value {
        self.json("status")["outputs"][index].clone()
    }

    #[track_caller]
    pub fn wait_for_status(&self, holds: impl Fn(&Value) -> bool) -> Value {
        wait_for("a status", || Some(self.json("status")).filter(&holds))
    }

    pub fn follow(&self, line: &str) -> Lines {
        let mut process = Process::start(self.command(WALLCTL).args(line.split(' ')).stdout(Stdio::piped()));
        let (lines, (sender, receiver)) = (BufReader::new(process.0.stdout.take().unwrap()).lines(), channel());
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        Lines(receiver, process)
    }

    /// The pixels of an output, as the compositor has them.
    pub fn grab(&self, output: &str) -> RgbImage {
        let png =
            self.command("grim").args(["-l", "0", "-o", output, "-"]).output().expect("scripts/test installs grim");
        image::load_from_memory(&png.stdout)
            .unwrap_or_else(|_| panic!("grim: {}", String::from_utf8_lossy(&png.stderr)))
            .into_rgb8()
    }

    #[track_caller]
    pub fn wait_for_picture(&self, output: &str, holds: impl Fn(&RgbImage) -> bool) -> RgbImage {
        wait_for("a picture", || Some(self.grab(output)).filter(&holds))
    }

    /// Waits until every pixel has that colour, but for those of the cursor that labwc draws.
    #[track_caller]
    pub fn wait_for_color(&self, output: &str, color: [u8; 3]) {
        let is_cursor = |x, y| self.has_cursor && (90..130).contains(&x) && (90..130).contains(&y);
        self.wait_for_picture(output, |picture| {
            picture.enumerate_pixels().all(|(x, y, pixel)| pixel.0 == color || is_cursor(x, y))
        });
    }

    #[track_caller]
    pub fn wait_for_motion(&self, output: &str) {
        let mut last = self.grab(output);
        for _ in 0..3 {
            last = self.wait_for_picture(output, |picture| *picture != last);
        }
    }

    /// The buffers that a traced daemon has attached.
    pub fn frames(&self) -> usize {
        self.log().matches(".attach(").count()
    }

    /// Once the daemon has settled, no thread of it or of a helper may run at all, and so it neither draws nor logs.
    #[track_caller]
    pub fn expect_total_rest(&self) {
        let activity = || {
            let processes = self.helpers().into_iter().chain([self.proc("")]);
            let tasks = processes.flat_map(|process| std::fs::read_dir(process.join("task"))).flatten();
            let statuses = tasks.filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("status")).ok());
            let counts = |status: String| {
                status.lines().filter(|line| line.contains("ctxt_switches") || line.starts_with("Name")).collect()
            };
            (statuses.map(counts).collect::<Vec<String>>(), self.frames(), self.log().len())
        };
        let across = |seconds| (activity(), std::thread::sleep(Duration::from_secs_f64(seconds)), activity());
        wait_for("walld to settle", || Some(across(1.0)).filter(|(before, (), after)| before == after));
        let (before, (), after) = across(1.5);
        assert_eq!(before, after);
    }

    /// Waits for half a second in which walld draws nothing on an output, and returns that output's status.
    #[track_caller]
    pub fn wait_for_rest(&self, index: usize) -> Value {
        wait_for("the frames to stop", || {
            let before = self.output(index);
            std::thread::sleep(Duration::from_millis(500));
            Some(self.output(index)).filter(|after| after["frames"] == before["frames"])
        })
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let status = self.try_ctl(&["status"]).stdout;
            let log: Vec<_> = self.log().lines().map(String::from).collect();
            let end = log[log.len().saturating_sub(20)..].join("\n");
            eprintln!("the end of walld's log:\n{end}\nits status:\n{}", String::from_utf8_lossy(&status));
        }
    }
}

/// Nothing that it starts can reach the real desktop, bus, speakers or config of whoever runs the tests.
pub fn command_in(home: &TempDir, program: &str) -> Command {
    let (mut command, home) = (Command::new(program), home.path());
    let passed_on = |name: &str| {
        ["PATH", "LD_LIBRARY_PATH"].contains(&name) || name.starts_with("VK_") || name.starts_with("WGPU_")
    };
    command
        .env_clear()
        .envs(std::env::vars().filter(|(name, _)| passed_on(name)))
        .current_dir(home)
        .stdin(Stdio::null());
    for (name, path) in [
        ("HOME", ""),
        ("XDG_RUNTIME_DIR", ""),
        ("XDG_CONFIG_HOME", "config"),
        ("XDG_STATE_HOME", "state"),
        ("XDG_DATA_HOME", "data"),
        ("SWAYSOCK", "sway.sock"),
    ] {
        command.env(name, home.join(path));
    }
    let bus = format!("unix:path={}/bus", home.display());
    command
        .env("WAYLAND_DISPLAY", "wayland-1")
        .env("PULSE_SERVER", format!("unix:{}/pulse.sock", home.display()))
        // Listing GStreamer's plugins anew would take each test a second or more.
        .env("GST_REGISTRY", concat!(env!("CARGO_TARGET_TMPDIR"), "/gstreamer-registry.bin"))
        .env("DBUS_SESSION_BUS_ADDRESS", &bus)
        .env("DBUS_SYSTEM_BUS_ADDRESS", &bus);
    command
}

/// Anonymous and shared memory in KiB, and open files.
pub fn footprint(process: &Path) -> [u64; 2] {
    let status = std::fs::read_to_string(process.join("status")).unwrap();
    let sizes = status.lines().filter(|line| line.starts_with("RssAnon") || line.starts_with("RssShmem"));
    let sizes = sizes.map(|line| line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap());
    [sizes.sum(), process.join("fd").read_dir().unwrap().count() as u64]
}

/// Returns stdout.
#[track_caller]
pub fn succeeded(output: &Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

/// Returns stderr.
#[track_caller]
pub fn failed(output: &Output) -> String {
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8_lossy(&output.stderr).into()
}
