//! What the daemon does when the GPU or its driver fails, hangs or crashes.

use image::RgbaImage;
use walld_fixtures::gif;

use crate::desktop::{Desktop, FIRST, SECOND, wait_until};
use crate::{BLUE, GREEN, RED, flat_png, flat_scene, moving_scene};

fn start(config: &str) -> Desktop {
    let mut desktop = Desktop::new();
    let frames = [0, 100, 200].map(|red| RgbaImage::from_pixel(32, 18, [red, 0, 0, 255].into()));
    desktop.write(&[
        ("scenes/bar/scene.json", &moving_scene()),
        ("scenes/green/scene.json", &flat_scene("0 1 0")),
        ("scenes/green/project.json", br#"{"preview": "preview.png"}"#),
        ("scenes/green/preview.png", &flat_png(BLUE)),
        ("scenes/movie.gif", &gif(&frames, 100)),
    ]);
    desktop.configure(config);
    desktop.start_daemon_by(&mut desktop.walld_on_faulty_vulkan());
    desktop
}

fn time(desktop: &Desktop) -> f64 {
    desktop.output(0)["time"].as_f64().unwrap()
}

#[track_caller]
fn assert_plays_on(desktop: &Desktop, time_before: f64) {
    desktop.wait_for_motion(FIRST);
    desktop.wait_for_status(|status| status["outputs"][0]["errors"][0].is_null() && status["errors"][0].is_null());
    assert!(time(desktop) > time_before && !desktop.log().contains("panicked"));
}

#[test]
fn a_scene_goes_on_from_its_time_whichever_call_fails() {
    for (function, fault) in [
        ("vkQueueSubmit", "lost"),
        ("vkAcquireNextImageKHR", "lost"),
        ("vkQueuePresentKHR", "lost"),
        ("vkGetSemaphoreCounterValue", "lost"),
        ("vkAcquireNextImageKHR", "present"),
        ("vkQueuePresentKHR", "present"),
    ] {
        eprintln!("{function}: {fault}");
        let desktop = start("default.scene = 'bar'");
        desktop.wait_for_status(|status| status["outputs"][0]["frames"].as_u64() > Some(10));
        let before = time(&desktop);
        desktop.begin_fault(function, fault);
        desktop.wait_for_fault(function);
        assert_plays_on(&desktop, before);
    }
}

#[test]
fn a_scene_plays_through_shared_memory_while_no_swapchain_can_be_made() {
    let desktop = start("default.scene = '#000000'");
    desktop.begin_fault("vkCreateSwapchainKHR", "memory");
    desktop.ctl("set bar");
    wait_until("the failure", || desktop.log().contains("memory"));
    assert_plays_on(&desktop, time(&desktop));
}

#[test]
fn a_loss_under_a_paused_scene_costs_neither_its_picture_nor_any_command() {
    for line in ["stop", "screenshot shot.png", "set green --transition fade"] {
        eprintln!("{line}");
        let desktop = start("default.scene = 'bar'\nidle.release_gpu = 600");
        desktop.wait_for_status(|status| status["outputs"][0]["frames"].as_u64() > Some(10));
        desktop.ctl("pause");
        desktop.wait_for_last_frame(0);
        desktop.begin_fault("vkQueueSubmit", "lost");
        desktop.ctl(line);
        desktop.wait_for_fault("vkQueueSubmit");
        desktop.wait_for_image(FIRST, |image| image.pixels().any(|pixel| pixel[1] == 255));
        desktop.ctl("set bar");
        desktop.ctl("resume");
        assert_plays_on(&desktop, 0.0);
    }
}

#[test]
fn while_memory_is_short_the_picture_stays_and_the_status_says_why() {
    for function in ["vkCreateImage", "vkCreateBuffer", "vkAllocateMemory", "vkCreateShaderModule", "vkCreateDevice"] {
        eprintln!("{function}");
        let desktop = start("default.scene = 'bar'");
        desktop.wait_for_motion(FIRST);
        let before = time(&desktop);
        desktop.ctl("stop");
        desktop.wait_for_status(|status| status["gpu"].is_null());
        let picture = desktop.screenshot(FIRST);
        desktop.begin_fault(function, "memory");
        desktop.ctl("resume");
        desktop.wait_for_status(|status| status["outputs"][0]["errors"].to_string().contains("the GPU failed"));
        assert!(desktop.screenshot(FIRST) == picture);
        desktop.end_fault(function);
        assert_plays_on(&desktop, before);
    }
}

#[test]
fn a_gpu_that_stays_broken_shows_the_preview_and_leaves_pictures_working() {
    let desktop = start("default.scene = '#000000'");
    desktop.begin_fault("vkCreateDevice", "memory");
    desktop.ctl("set green");
    desktop.wait_for_color(FIRST, BLUE);
    desktop.ctl("set #ff0000");
    desktop.wait_for_color(FIRST, RED);
    desktop.ctl("set green");
    desktop.end_fault("vkCreateDevice");
    desktop.wait_for_color(FIRST, GREEN);
}

#[test]
fn a_driver_that_hangs_freezes_no_other_output_and_its_scene_can_be_replaced() {
    for function in ["vkCreateDevice", "vkQueueSubmit"] {
        let mut desktop = start("default.scene = 'movie'\noutput.HEADLESS-1.scene = 'bar'");
        desktop.sway("create_output");
        desktop.ctl("stop --output HEADLESS-1");
        desktop.wait_for_status(|status| status["gpu"].is_null() && status["outputs"][1]["scene"].is_string());
        desktop.begin_fault(function, "hang");
        desktop.ctl("resume");
        wait_until("the hang", || desktop.log().contains("hangs"));
        desktop.wait_for_motion(SECOND);
        desktop.ctl("set #0000ff --output HEADLESS-1");
        desktop.wait_for_color(FIRST, BLUE);
        desktop.stop_daemon();
    }
}

#[test]
fn only_the_scene_that_keeps_crashing_the_daemon_is_set_aside() {
    let mut desktop = start("default.scene = 'green'\noutput.HEADLESS-1.scene = 'bar'");
    desktop.sway("create_output");
    for _ in 0..2 {
        desktop.wait_for_motion(FIRST);
        desktop.wait_for_color(SECOND, GREEN);
        // Only a scene that moves presents through a swapchain.
        desktop.begin_fault("vkQueuePresentKHR", "abort");
        assert_eq!(desktop.daemon.as_mut().unwrap().exit_code(), None);
        wait_until("the bus to notice", || !desktop.is_daemon_running());
        desktop.start_daemon_by(&mut desktop.walld_on_faulty_vulkan());
    }
    desktop.wait_for_color(SECOND, GREEN);
    assert!(desktop.output(0)["errors"][0].as_str().unwrap().contains("\"bar\" is set aside"));
    desktop.ctl("set bar --output HEADLESS-1");
    assert_plays_on(&desktop, 0.0);
}
