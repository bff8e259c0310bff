//! The members for bones, attachments, blend shapes and animation layers, in both languages.

use serde_json::{Value, json};
use walld_fixtures::PUPPET_MODEL;

use super::support::{TestScene, js, lua};
use crate::player::AnimationCommand;

fn puppet(alpha: Value, layers: Value) -> Value {
    json!([{"id": 1, "image": PUPPET_MODEL.0, "origin": "80 45 0", "alpha": alpha, "animationlayers": layers}])
}

/// Runs each piece of Lua in a tick of its own, with the puppet as `p`, and asserts that none fails.
#[track_caller]
fn assert_steps_pass(layers: Value, steps: &[&str]) {
    let functions: Vec<_> = steps.iter().map(|step| format!("function() {step} end")).collect();
    let source = format!(
        "p = thisLayer local steps = {{{}}} function update() table.remove(steps, 1)() note() end",
        functions.join(", ")
    );
    let mut test = TestScene::new(puppet(lua(json!(1)), layers), &[("a.lua", &source)]);
    assert_eq!(test.ticks(steps.len()).notes(), ";".repeat(steps.len()));
    assert_eq!(test.instance.scene().gaps, [""; 0]);
}

#[test]
fn bones_and_attachments_are_found_and_moved_for_one_tick() {
    assert_steps_pass(
        json!([]),
        &[
            "assert(p:getBoneCount() == 2 and p:getBoneIndex('elbow') == 1 and p:getBoneIndex('knee') == -1)",
            "assert(p:getBoneParentIndex('elbow') == 0 and p:getBoneParentIndex(0) == -1 and p:getAttachmentIndex('hand') == 0)",
            "near(p:getBoneTransform('shoulder'):translation(), Vec3(56, 45, 0)) near(p:getLocalBoneOrigin(1), Vec3(24, 0, 0))",
            "assert(p:getBoneTransform(9):equals(Mat4())) p:setLocalBoneOrigin('knee', Vec3(1))",
            "p:setBlendShapeWeight('bulge', 0.5) assert(p:getBlendShapeWeight(0) == 0.5 and p:getBlendShapeIndex('bulge') == 0)",
            "assert(p:getBlendShapeWeight(0) == 0) p:setLocalBoneAngles('shoulder', Vec3(0, 0, math.pi / 2))
             near(p:getAttachmentOrigin('hand'), Vec3(56, 93, 0)) near(p:getAttachmentAngles(0).z, math.pi / 2)",
            "near(p:getAttachmentMatrix('hand'):translation(), Vec3(104, 45, 0))",
            "local child = thisScene:createLayer({name = 'child'}) child:setParent(p, 'hand')
             near(child:getTransformMatrix():translation(), Vec3(104, 45, 0))",
        ],
    );
}

#[test]
fn a_simulated_bone_springs_back_from_a_drag_and_from_a_push() {
    assert_steps_pass(
        json!([]),
        &[
            "function rise() return p:getBoneTransform(1):translation().y - 45 end",
            "p:setBoneTransform(1, Mat4.fromTranslation(Vec3(80, 75, 0))) near(rise(), 30)",
            "assert(math.abs(rise()) > 0.1 and math.abs(rise()) < 30, rise()) p:resetBonePhysicsSimulation(1)",
            "near(rise(), 0) p:applyBonePhysicsImpulse(1, Vec3(0, 100, 0))",
            "assert(rise() > 1)",
        ],
    );
}

#[test]
fn animation_layers_are_steered_made_and_removed() {
    assert_steps_pass(
        json!([{"animation": 2, "name": "up"}]),
        &[
            "a = p:getAnimationLayer('up') assert(a == p:getAnimationLayer(0) and not p:getAnimationLayer('down'))
             assert(a.name == 'up' and a.fps == 10 and a.frameCount == 10 and a.duration == 1 and a.blend == 1)",
            "near(a:getFrame(), 2.5) near(p:getLocalBoneOrigin(0).y, 5) a:pause() a:setFrame(5) a.blend = 0.5",
            "assert(not a:isPlaying()) near(p:getLocalBoneOrigin(0).y, 5) a.visible = false",
            "near(p:getLocalBoneOrigin(0).y, 0) b = p:createAnimationLayer('bend', {blendin = false, rate = 4})",
            "assert(p:getAnimationLayerCount() == 2) near(p:getLocalBoneAngles(1).z, math.pi / 4)
             assert(p:destroyAnimationLayer(b) and not p:destroyAnimationLayer(b)) p:playSingleAnimation('lift', {rate = 5})",
            "assert(p:getAnimationLayerCount() == 2)",
            "assert(p:getAnimationLayerCount() == 1 and not p:createAnimationLayer('dance'))",
        ],
    );
}

#[test]
fn scene_script_hears_of_a_clips_events_and_of_its_end_and_has_bone_angles_in_radians() {
    let source = "export function init() { thisLayer.getAnimationLayer(0).addEndedCallback(() => note('end', engine.runtime)); }
        export function animationEvent({name, frame}) {
            note(name, frame, thisLayer.getLocalBoneAngles('elbow').z < 1, thisLayer.getAttachmentAngles('hand').z > 40);
        }";
    let mut test = TestScene::new(puppet(js(json!(1), source), json!([{"animation": 1, "rate": 1.25}])), &[]);
    assert_eq!(test.ticks(8).notes(), "halfway 5 true true;end 0.875;");
}

#[test]
fn a_script_on_an_animation_layers_field_has_that_layer_as_its_object() {
    let rate = js(json!(1), "export function init() { note(thisObject.name, thisObject.frameCount); return 2; }");
    let mut test = TestScene::new(puppet(json!(1), json!([{"animation": 2, "name": "up", "rate": rate}])), &[]);
    assert_eq!(test.ticks(2).notes(), "up 10;");
    assert_eq!(test.instance.animations()[0].frame.round(), 5.0);
}

#[test]
fn clients_list_and_steer_clips_as_they_do_timelines() {
    let mut test = TestScene::new(puppet(json!(1), json!([{"animation": 1}])), &[]);
    test.instance.control_animation("bend", AnimationCommand::Seek(4.0)).unwrap();
    let events = test.ticks(1).instance.take_events();
    assert!(matches!(&events[..], [event] if event.name == "halfway" && event.animation == "bend"));

    test.instance.control_animation("objects/1/animationlayers/0", AnimationCommand::Pause).unwrap();
    let listed = test.ticks(8).instance.animations();
    assert!(matches!(&listed[..], [clip] if clip.name == "bend" && clip.frame.round() == 5.0 && !clip.playing));
}
