//! Long runs that look for leaks in walld and in the compositor. `scripts/soak` makes them ten times as long, on a
//! release build, within the same bounds.

use std::path::Path;

use crate::desktop::{Desktop, WALLD, footprint};
use crate::endurance::{desktop_with_scenes, scaled_for_soak};
use crate::object_counter::{COUNTED_DISPLAY, ObjectCounter};

/// In these rounds the driver is loaded, and every kind of scene is shown.
const WARM_UP_ROUNDS: u32 = 20;
/// These are 2 MB and 1 MB.
const MAX_DAEMON_GROWTH_KIB: u64 = 1953;
const MAX_COMPOSITOR_GROWTH_KIB: u64 = 976;
/// Two connections may each hold what a driver has left behind with its share of swapchains.
const MAX_OBJECT_GROWTH: u32 = 400;
/// An output gets a swapchain only after a few frames.
const FRAMES_FOR_SWAPCHAIN: u64 = 7;

/// How the frames of the GPU reach the compositor.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Route {
    /// The machine's own driver decides. A software one goes through shared memory.
    Default,
    Swapchain,
}

struct Run {
    desktop: Desktop,
    objects: ObjectCounter,
    route: Route,
}

#[derive(Debug)]
struct Sample {
    daemon_kib: u64,
    open_files: u64,
    compositor_kib: u64,
    objects: u32,
}

impl Run {
    fn start(route: Route) -> Self {
        let mut desktop = desktop_with_scenes();
        desktop.configure("default.scene = '#ffffff'\nfps = 1000\ntransition.duration = 0.02");
        desktop.sway("output * mode 320x180@500Hz");
        let objects = ObjectCounter::start(&desktop);
        let mut walld =
            if route == Route::Swapchain { desktop.walld_on_faulty_vulkan() } else { desktop.command(WALLD) };
        desktop.start_daemon_by(walld.env("WAYLAND_DISPLAY", COUNTED_DISPLAY));
        Self { desktop, objects, route }
    }

    fn frames(&self, output: usize) -> u64 {
        self.desktop.output(output)["frames"].as_u64().unwrap_or(0)
    }

    fn wait_for_frames(&self, output: usize, count: u64) {
        self.desktop.wait_for_status(|status| status["outputs"][output]["frames"].as_u64() >= Some(count));
    }

    fn sample(&self) -> Sample {
        let [daemon_kib, open_files] = footprint(&self.desktop.proc_path(""));
        let [compositor_kib, _] = footprint(Path::new(&format!("/proc/{}", self.desktop.compositor.0.id())));
        Sample { daemon_kib, open_files, compositor_kib, objects: self.objects.count() }
    }

    fn sample_at_rest(&self) -> Sample {
        self.desktop.ctl("set #ffffff");
        self.desktop.wait_for_status(|status| status["gpu"].is_null());
        self.desktop.wait_for_last_frame(0);
        self.sample()
    }

    fn assert_no_growth(&self, what: &str, rounds: u32, run_round: impl Fn(u32)) {
        (0..WARM_UP_ROUNDS).for_each(&run_round);
        let before = self.sample_at_rest();
        (0..rounds).for_each(run_round);
        self.assert_flat(&format!("{rounds} {what}"), &before, &self.sample_at_rest());
    }

    fn assert_flat(&self, what: &str, before: &Sample, after: &Sample) {
        println!("{what}, {:?}: from {before:?} to {after:?}", self.route);
        assert!(after.daemon_kib < before.daemon_kib + MAX_DAEMON_GROWTH_KIB);
        assert!(after.compositor_kib < before.compositor_kib + MAX_COMPOSITOR_GROWTH_KIB);
        assert!(after.objects < before.objects + MAX_OBJECT_GROWTH);
        // A surface may have got a connection of its own, or a frame another buffer.
        assert!(after.open_files <= before.open_files + 2);
        assert!(!self.desktop.log().contains("connected again"));
    }
}

/// Every fifth switch takes the GPU after it has been given back.
fn switch(route: Route) {
    let run = Run::start(route);
    run.assert_no_growth("switches", scaled_for_soak(500), |round| {
        let name = ["bar", "gpu", "picture", "movie", "#123456"][round as usize % 5];
        if name == "bar" {
            run.desktop.wait_for_status(|status| status["gpu"].is_null());
        }
        let before = run.frames(0);
        run.desktop.ctl(&format!("set {name} --transition {}", ["none", "fade"][round as usize % 2]));
        run.wait_for_frames(0, before + if name == "bar" { FRAMES_FOR_SWAPCHAIN } else { 1 });
    });
}

fn replug(route: Route) {
    let run = Run::start(route);
    run.assert_no_growth("replugs", scaled_for_soak(100), |round| {
        let is_moving = round % 4 < 3;
        run.desktop.ctl(if is_moving { "set bar" } else { "set picture" });
        run.desktop.sway("create_output");
        run.wait_for_frames(1, if is_moving { FRAMES_FOR_SWAPCHAIN } else { 1 });
        run.desktop.sway(&format!("output {} unplug", run.desktop.output(1)["name"]));
        run.desktop.wait_for_status(|status| status["outputs"][1].is_null());
    });
}

#[test]
fn switches_leave_nothing_behind() {
    switch(Route::Default);
}

#[test]
fn switches_through_swapchains_leave_nothing_behind() {
    switch(Route::Swapchain);
}

#[test]
fn replugs_leave_nothing_behind() {
    replug(Route::Default);
}

#[test]
fn replugs_through_swapchains_leave_nothing_behind() {
    replug(Route::Swapchain);
}

#[test]
fn thousands_of_frames_leave_nothing_behind() {
    let run = Run::start(Route::Default);
    run.desktop.ctl("set bar");
    run.desktop.ctl("speed 20");
    let sample_after = |frames: u32| {
        // Each step has a timeout of its own, so that a soak does not run into it.
        for step in (0..=frames).step_by(200) {
            run.wait_for_frames(0, step.into());
        }
        run.sample()
    };
    let frames = scaled_for_soak(2000);
    let (before, after) = (sample_after(400), sample_after(frames));
    run.assert_flat(&format!("{frames} frames"), &before, &after);
    assert!(after.daemon_kib < before.daemon_kib + 1024);
}
