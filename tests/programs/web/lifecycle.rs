//! What a page costs at rest, and what happens when it, its browser or walld fails.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::{add_site, all_told, browser_processes, page, told};
use crate::desktop::{Desktop, FIRST, wait_until};
use crate::{BLUE, GREEN, RED};

const MOVING: &str = "const dot = document.body.appendChild(document.createElement('div'));
    dot.style = 'position: fixed; left: 100px; top: 50px; width: 8px; height: 8px';
    (function draw(time) { dot.style.background = `hsl(${time} 100% 50%)`; requestAnimationFrame(draw); })(0);
    window.wallpaperPropertyListener = { setPaused: (isPaused) => tell('paused', isPaused) };";

/// Waits until no thread of the helper or the browser has run for half a second.
#[track_caller]
fn wait_for_rest(desktop: &Desktop) {
    let switches = || {
        let threads = browser_processes(desktop)
            .into_iter()
            .flat_map(|id| std::fs::read_dir(format!("/proc/{id}/task")))
            .flatten()
            .flatten();
        let statuses = Vec::from_iter(threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("status"))));
        Vec::from_iter(
            statuses
                .iter()
                .flat_map(|status| status.lines())
                .filter(|line| line.contains("ctxt_switches"))
                .map(String::from),
        )
    };
    wait_until("the browser to rest", || {
        let before = switches();
        std::thread::sleep(std::time::Duration::from_millis(500));
        !before.is_empty() && switches() == before
    });
}

#[test]
fn a_paused_or_hidden_page_never_wakes_and_a_stopped_one_has_no_process() {
    let mut desktop = Desktop::new();
    add_site(&desktop, json!({}), MOVING);
    desktop.start_traced_daemon();
    desktop.ctl("set site");
    desktop.wait_for_motion(FIRST);
    let log = desktop.log();
    let last_damage = log.lines().rfind(|line| line.contains("damage_buffer")).unwrap();
    assert!(last_damage.ends_with("(96, 50, 16, 8)"), "{last_damage}");

    desktop.ctl("pause");
    wait_for_rest(&desktop);
    assert_eq!(all_told(&desktop, "paused"), [true]);
    desktop.ctl("resume");
    desktop.wait_for_motion(FIRST);
    assert_eq!(told(&desktop, "paused", 2), false);

    desktop.sway(&format!("output {FIRST} power off"));
    wait_for_rest(&desktop);
    desktop.sway(&format!("output {FIRST} power on"));
    desktop.wait_for_motion(FIRST);

    desktop.ctl("stop");
    wait_until("the browser to end", || browser_processes(&desktop).is_empty());
    assert_ne!(desktop.screenshot(FIRST)[(104, 54)].0, [0; 3]);
    desktop.ctl("resume");
    desktop.wait_for_motion(FIRST);

    desktop.ctl("pause");
    wait_for_rest(&desktop);
    desktop.kill_daemon(Signal::KILL);
    wait_until("the browser to end", || browser_processes(&desktop).is_empty());
}

#[test]
fn a_page_that_draws_the_same_pixels_causes_no_frame() {
    let desktop = Desktop::with_daemon();
    let script = "const context = document.body.appendChild(document.createElement('canvas')).getContext('2d');
        let count = 0;
        (function draw() { context.fillRect(0, 0, 9, 9); if (++count % 30 === 0) tell('drawn', count); requestAnimationFrame(draw); })();";
    add_site(&desktop, json!({}), script);
    desktop.ctl("set site");
    let frames =
        desktop.wait_for_status(|status| status["outputs"][0]["state"] == "still")["outputs"][0]["frames"].clone();
    told(&desktop, "drawn", all_told(&desktop, "drawn").len() + 2);
    assert_eq!(desktop.output(0)["frames"], frames);
}

#[test]
fn without_a_browser_or_with_one_that_cannot_start_the_old_wallpaper_stays() {
    let mut desktop = Desktop::new();
    desktop.write(&[("scenes/site.html", &page("paint('red')"))]);
    desktop.start_daemon_with(&[("PATH", "/nowhere")]);
    assert!(desktop.ctl_error("set site").contains("install the package chromium"));
    desktop.configure("default.scene = '#101010'\nweb.browser = '/bin/false'");
    desktop.ctl("reload");
    assert!(desktop.ctl_error("set site").contains("/bin/false cannot start"));
    desktop.wait_for_color(FIRST, [16; 3]);
}

#[test]
fn a_page_that_spins_is_restarted_and_so_is_one_whose_helper_is_killed() {
    let desktop = Desktop::with_daemon();
    let script = "const visit = (localStorage.visits = Number(localStorage.visits ?? 0) + 1);
        paint(['red', 'lime', 'blue'][visit - 1]);
        if (visit === 1) setTimeout(() => { for (;;); }, 2000);";
    add_site(&desktop, json!({}), script);
    desktop.ctl("set site");
    desktop.wait_for_color(FIRST, RED);
    desktop.wait_for_color(FIRST, GREEN);
    assert!(desktop.log().contains("the page has not answered for 10 s; it is started again"));

    desktop.ctl("pause");
    wait_for_rest(&desktop);
    let is_helper =
        |id: &u32| std::fs::read_to_string(format!("/proc/{id}/comm")).is_ok_and(|name| name == "walld-web\n");
    let helper = browser_processes(&desktop).into_iter().find(is_helper).unwrap();
    kill_process(Pid::from_raw(helper as i32).unwrap(), Signal::KILL).unwrap();
    wait_until("the browser to end", || browser_processes(&desktop).is_empty());
    desktop.wait_for_color(FIRST, GREEN);
    desktop.ctl("resume");
    desktop.wait_for_image(FIRST, |image| {
        [GREEN, BLUE].contains(&image[(9, 9)].0) && desktop.output(0)["errors"] == json!([])
    });
}

#[test]
fn a_page_that_leaks_is_given_up_and_keeps_its_last_picture() {
    let desktop = Desktop::with_daemon();
    add_site(&desktop, json!({}), "paint('red'); setTimeout(() => (window.kept = new Uint8Array(5e8).fill(1)), 1000);");
    desktop.configure("default.scene = '#101010'\nmemory_budget = 600");
    desktop.ctl("reload");
    desktop.ctl("set site");
    wait_until("a restart", || desktop.log().contains("over the `memory_budget` of 600 MiB; it is started again"));
    desktop.wait_for_status(|status| status["outputs"][0]["errors"].to_string().contains("given up"));
    wait_until("the browser to end", || browser_processes(&desktop).is_empty());
    desktop.wait_for_color(FIRST, RED);
}
