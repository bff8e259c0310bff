//! When a scene gets another instance: for another size of screen, and for an edit that is not broken.

use glam::UVec2;

use super::harness::{LEFT, RIGHT, TestDaemon, set};
use crate::dbus::Activity;
use crate::render_loop::testing::OUTPUT_SIZE;

const UPRIGHT: &str = "DP-3";
const UPRIGHT_SIZE: UVec2 = UVec2::new(OUTPUT_SIZE.y, OUTPUT_SIZE.x);
const RED: Option<[u8; 3]> = Some([255, 0, 0]);
const BLUE: Option<[u8; 3]> = Some([0, 0, 255]);
const BY_SHAPE: &str = "return engine.isPortrait() and Vec3(0, 0, 1) or Vec3(1, 0, 0) end";

fn colors(daemon: &mut TestDaemon) -> [Option<[u8; 3]>; 3] {
    daemon.run(2.0);
    [LEFT, RIGHT, UPRIGHT].map(|output| daemon.simulation.color(output))
}

#[test]
fn each_size_of_screen_gets_its_own_instance_whichever_output_came_first() {
    for callback in ["init", "update"] {
        let mut daemon = TestDaemon::with_script("", &format!("function {callback}() {BY_SHAPE}"));
        daemon.simulation.display.plug(UPRIGHT, UPRIGHT_SIZE);
        assert_eq!(colors(&mut daemon), [RED, RED, BLUE], "{callback}");
        for (output, size) in [(LEFT, OUTPUT_SIZE), (UPRIGHT, UPRIGHT_SIZE)] {
            daemon.simulation.display.unplug(output);
            daemon.run(1.0);
            daemon.simulation.display.plug(output, size);
            assert_eq!(colors(&mut daemon), [RED, RED, BLUE], "{callback}");
        }
        assert_eq!(daemon.status().outputs[0].name, LEFT);
        let audible = daemon.effects.plan.scenes.values().filter(|scene| !scene.is_silent);
        assert_eq!((daemon.effects.plan.scenes.len(), audible.count()), (2, 1));

        daemon.edit(
            "scenes/mine/a.lua",
            format!("function {callback}() {}", BY_SHAPE.replace("Portrait", "Landscape")).as_bytes(),
        );
        assert_eq!(colors(&mut daemon), [BLUE, BLUE, RED], "{callback}");
        daemon.call(&[], set("green")).unwrap();
        assert!(daemon.effects.loaded_scenes.iter().filter(|scene| scene.strong_count() > 0).count() == 1);
    }
}

#[test]
fn an_output_keeps_its_picture_and_the_call_waits_until_its_instance_has_loaded() {
    let mut daemon = TestDaemon::with_script("", &format!("function init() {BY_SHAPE}"));
    daemon.simulation.display.plug(UPRIGHT, UPRIGHT_SIZE);
    daemon.call(&[], set("green")).unwrap();
    daemon.delays_loads = true;
    let call = daemon.send(&[], set("mine"));
    daemon.finish_load(0);
    assert!(colors(&mut daemon) == [RED, RED, Some([0, 255, 0])] && daemon.take_answer(call).is_none());
    daemon.finish_load(0);
    assert!(colors(&mut daemon) == [RED, RED, BLUE] && daemon.take_answer(call).is_some());
}

#[test]
fn a_scene_that_does_not_read_the_size_is_loaded_once() {
    let mut daemon = TestDaemon::with_script("", "function init() return Vec3(1, 0, 0) end");
    daemon.simulation.display.plug(UPRIGHT, UPRIGHT_SIZE);
    assert_eq!((colors(&mut daemon), daemon.effects.loaded_scenes.len()), ([RED; 3], 1));
}

#[test]
fn a_broken_edit_of_any_file_keeps_the_picture_and_names_its_line() {
    let good_script = "function init() return Vec3(0, 0, 1) end";
    let mut daemon = TestDaemon::with_script("", good_script);
    let good_scene = std::fs::read_to_string(daemon.path("scenes/mine/scene.json")).unwrap();
    for (file, broken, place) in [
        ("a.lua", "\nfunction init() return Vec3(1, 0, 0)".into(), "a.lua:2:"),
        ("a.lua", "\n\nfunction init() return Vec9(1) end".into(), "a.lua:3:"),
        ("a.lua", "function update() return missing.x end".into(), "a.lua:1:"),
        ("scene.json", good_scene.replace("a.lua", "b.lua"), "scene.json:1:"),
        ("scene.json", good_scene.replace("solidlayer", "solid"), "scene.json:1:"),
        ("scene.json", good_scene.replace("width", "widht"), "scene.json:1:"),
    ] {
        daemon.edit(&format!("scenes/mine/{file}"), broken.as_bytes());
        assert_eq!(colors(&mut daemon)[0], BLUE, "{broken}");
        assert!(daemon.output(LEFT).errors[0].contains(place), "{:?}", daemon.output(LEFT).errors);
        daemon.write("scenes/mine/a.lua", good_script.as_bytes());
        daemon.edit("scenes/mine/scene.json", good_scene.as_bytes());
        assert_eq!((colors(&mut daemon)[0], daemon.output(LEFT).errors), (BLUE, vec![]));
    }
}

#[test]
fn a_failure_that_was_there_before_holds_back_no_edit() {
    let mut daemon =
        TestDaemon::with_script("", "function init() return Vec3(0, 0, 1) end function update() error('old') end");
    daemon.edit("scenes/mine/a.lua", b"function init() return Vec3(1, 0, 0) end\nfunction update() error('old') end");
    assert_eq!(colors(&mut daemon)[0], RED);
}

#[test]
fn a_still_picture_is_still_while_it_fades_in() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    daemon.send(&[], set("cyan"));
    for _ in 0..20 {
        daemon.run(0.03);
        assert_eq!(daemon.output(LEFT).state, Activity::Still);
    }
}
