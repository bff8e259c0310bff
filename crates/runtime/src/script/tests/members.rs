//! The fields and methods of each kind of object, as Lua sees them.

use serde_json::json;
use walld_fixtures::{animated, solid};

use super::support::{TestScene, lua};

/// Runs each piece of Lua in a tick of its own, in a scene with every kind of object, and asserts that none fails.
#[track_caller]
fn assert_steps_pass(steps: &[&str]) {
    let ramp = |options| animated(json!(0), &[(0, 0.0), (8, 8.0)], options);
    let mut alpha = ramp(json!({"fps": 8, "name": "rise", "mode": "single"}));
    alpha["lua"] = json!("a.lua");
    let passes = json!([{"constantshadervalues": {"speed": ramp(json!({"name": "flow"})), "tint": "1 1 1"}}, {"constantshadervalues": {"tint": "0 0 0"}}]);
    let effect = json!({"name": "haze", "strength": ramp(json!({})), "passes": passes});
    let objects = json!([
        solid(json!({"id": 7, "name": "wall", "alpha": alpha, "brightness": ramp(json!({"parent": {"key": "alpha"}})), "effects": [effect]})),
        {"id": 8, "name": "bird", "parent": 7, "image": "models/a.json"},
        {"id": 9, "particle": "rain.json", "instanceoverride": {"rate": 2}},
    ]);
    let steps: Vec<_> = steps.iter().map(|step| format!("function() {step} end")).collect();
    let source =
        format!("local steps = {{{}}} function update() table.remove(steps, 1)() note() end", steps.join(", "));
    assert_eq!(TestScene::new(objects, &[("a.lua", &source)]).ticks(steps.len()).notes(), ";".repeat(steps.len()));
}

#[test]
fn the_engine_gives_the_time_the_screen_and_the_properties() {
    assert_steps_pass(&[
        "assert(engine.frametime == 0.125 and engine.runtime == 0.125)",
        "local now = os.date('*t') assert((engine.timeOfDay * 1440 - now.hour * 60 - now.min + 1) % 1440 < 3)",
        "assert(engine.screenResolution == Vec2(1920, 1080) and engine.canvasSize == Vec2(160, 90))",
        "assert(engine.userProperties.tint == Vec3(1, 0, 0) and engine.userProperties.lit == true)",
        "assert(engine.isLandscape() and not engine:isPortrait() and engine.isWallpaper() and engine.isDesktopDevice())",
        "assert(not (engine.isScreensaver() or engine.isMobileDevice() or engine.isRunningInEditor()))",
        "assert(select(2, pcall(function() engine.runtime = 0 end)) == 'a.lua:1: runtime cannot be changed')",
    ]);
}

#[test]
fn the_scene_finds_its_layers_and_has_settings() {
    assert_steps_pass(&[
        "assert(thisScene:getLayer('wall') == thisLayer and thisScene:getLayer(0) == thisObject and not thisScene:getLayer(9))",
        "assert(thisScene:getLayerByID(8).name == 'bird' and thisScene:getLayerCount() == 4 and thisScene:enumerateLayers()[3].id == 9)",
        "assert(thisScene:getLayerIndex('bird') == 1 and thisScene:getLayerIndex(thisLayer) == 0 and thisScene:getLayerIndex('no') == -1)",
        "thisScene.clearcolor = 0.5 thisScene.zoom = 2 assert(thisScene.clearcolor == Vec3(0.5) and thisScene.zoom == 2)",
    ]);
}

#[test]
fn a_layer_has_fields_a_parent_and_children_and_keeps_added_fields() {
    assert_steps_pass(&[
        "thisLayer.origin.x = 1 assert(thisLayer.origin == Vec3(80, 45, 0) and thisLayer.size == Vec2(160, 90))",
        "thisLayer.angles = {x = 0, y = 0, z = 0.5} thisLayer.scale = 2 thisLayer.color = Vec3(1, 0, 0) thisLayer.alignment = 'top'",
        "assert(thisLayer.angles.z == 0.5 and thisLayer.scale.y == 2 and thisLayer.color.y == 0 and thisLayer.alignment == 'top')",
        "assert(thisLayer.visible and thisLayer.solid and not thisLayer.disablepropagation and not pcall(function() thisLayer.visible = 0 end))",
        "local bird = thisLayer:getChildren()[1] assert(bird:getParent() == thisLayer and not thisLayer:getParent()) bird.mood = {1}",
        "assert(thisScene:getLayer('bird').mood[1] == 1 and thisLayer.mood == nil and thisScene:getLayer(2).instance.rate == 2)",
        "assert(select(2, pcall(thisLayer.getParent)):find('with a colon'))",
    ]);
}

#[test]
fn effects_and_materials_have_values_and_animations() {
    assert_steps_pass(&[
        "haze = thisLayer:getEffect('haze') assert(haze == thisLayer:getEffect(0) and thisLayer:getEffectCount() == 1 and haze.visible)",
        "assert(haze.name == 'haze' and haze:getMaterialCount() == 2) near(haze:getMaterial(0).speed, haze.strength)",
        "haze:setMaterialProperty('tint', 0.5) assert(haze:getMaterial(0).tint == Vec3(0.5) and haze:getMaterial(1).tint == Vec3(0.5))",
        "assert(haze:getAnimation('strength') and haze:getMaterial(0):getAnimation('flow') == thisScene:getAnimation('flow'))",
        "assert(thisScene:getAnimation('rise') == thisLayer:getAnimation('alpha') and not thisScene:getAnimation('no') and not haze:getAnimation())",
    ]);
}

#[test]
fn an_animation_command_shows_from_the_next_tick_on() {
    assert_steps_pass(&[
        "a = thisObject:getAnimation() assert(a.name == 'rise' and a.fps == 8 and a.frameCount == 8 and a.duration == 1 and a.rate == 1)",
        "assert(a:getFrame() == 2 and a:isPlaying()) a:pause() a:setFrame(5) near(math.floor(thisLayer.alpha + 0.5), 2)",
        "assert(a:getFrame() == 5 and not a:isPlaying() and math.abs(thisLayer.alpha - 5) < 0.01) a.rate = 4 a:play()",
        "assert(a:getFrame() == 8 and not a:isPlaying()) a:play() assert(a:getFrame() == 0)",
        "thisLayer:getAnimation('brightness'):stop()",
        "assert(a:getFrame() == 8 and thisLayer.brightness > 6) a:stop() assert(a:getFrame() == 0 and not a:isPlaying())",
    ]);
}

#[test]
fn a_texture_animation_takes_over_from_the_shared_clock_and_joins_it_again() {
    assert_steps_pass(&[
        "t = thisScene:getLayer('bird'):getTextureAnimation() assert(t.frameCount == 4 and t.duration == 1 and not thisLayer:getTextureAnimation())",
        "assert(t:getFrame() == 1 and t:isPlaying() and t.rate == 1) t:pause()",
        "assert(not t:isPlaying()) t:setFrame(3) assert(t:getFrame() == 3) t.rate = 2 t:play()",
        "assert(t:getFrame() == 0 and t:isPlaying()) t:stop()",
        "assert(t:getFrame() == 0 and not t:isPlaying()) t:join() assert(t:getFrame() == 2 and t:isPlaying())",
    ]);
}

#[test]
fn tostring_names_each_kind_of_object() {
    assert_steps_pass(&[
        "assert(tostring(engine) == 'Engine' and tostring(input) == 'Input' and tostring(localStorage) == 'Storage')",
        "assert(tostring(thisLayer) == 'objects/7' and tostring(thisLayer:getAnimation()) == 'animation rise')",
        "assert(tostring(thisScene:getLayer('bird'):getTextureAnimation()) == 'TextureAnimation(1)')",
        "assert(tostring(thisLayer:getAnimationLayer()) == 'Inert')",
    ]);
}

#[test]
fn vectors_have_operators_and_methods() {
    assert_steps_pass(&[
        "assert(Vec3() == Vec3(0) and Vec3('1 2') == Vec3(1, 2) and Vec3(Vec2(1, 2)) == Vec3(1, 2, 0) and Vec4(1, 2, 3).w == 3)",
        "v = Vec2(3, -4) assert(v + 1 == Vec2(4, -3) and 2 * v == v:add(v) and 1 - v == -v + 1 and v / 2 == v:multiply(0.5) and v % 3 == Vec2(0, 2))",
        "assert(v:subtract(v) == Vec2() and v:divide(v) == Vec2(1) and v:mod(2) == Vec2(1, 0) and v:negate() == -v:copy() and Vec3(1) + v == Vec3(4, -3, 1))",
        "assert(v:length() == 5 and v:lengthSqr() == 25 and v:dot(v) == 25 and v:distance(-v) == 10 and v:distanceSqr(-v) == 100)",
        "assert(v:normalize():equals(Vec2(0.6, -0.8)) and Vec2():normalize() == Vec2() and v:isFinite() and not (v / 0):isFinite())",
        "assert(v:min(0) == Vec2(0, -4) and v:max(0) == Vec2(3, 0) and v:clamp(-1, 1) == v:sign() and v:abs() == Vec2(3, 4) and v:step(0) == Vec2(1, 0))",
        "h = Vec2(1.5, -0.25) assert(h:floor() == Vec2(1, -1) and h:ceil() == Vec2(2, 0) and h:round() == Vec2(2, 0) and h:fract() == Vec2(0.5, 0.75))",
        "assert(v:mix(Vec2(5, 0), 0.5) == Vec2(4, -2) and v:smoothStep(0, 6) == Vec2(0.5, 0) and v:toString() == '3 -4')",
        "assert(v:reflect(Vec2(0, 1)) == Vec2(3, 4) and v:project(Vec2(2, 0)) == Vec2(3, 0) and v:perpendicular() == Vec2(-4, -3))",
        "near(Vec2(0, 1):angle(), math.pi / 2) near(Vec2(0, 1):angleBetween(Vec2(1, 0)), -math.pi / 2) near(Vec2(1, 0):rotate(math.pi / 2), Vec2(0, 1))",
        "x, y = Vec3(1, 0, 0), Vec3(0, 1, 0) near(x:cross(y), Vec3(0, 0, 1)) near(y:angleBetween(x), math.pi / 2) near((-y):refract(y, 0.5), -y)",
        "s = Vec3(1, 2, 3):toSpherical() near(Vec3.fromSpherical(s.x, s.y, s.z), Vec3(1, 2, 3))",
        "near(WEMath.mix(1, 3, 2), 5) near(WEMath.smoothStep(0, 4, 1), 0.15625) near(WEMath.deg2rad * WEMath.rad2deg, 1)",
        "near(WEVector.vectorAngle2(WEVector.angleVector2(2)), 2) near(WEColor.normalizeColor(WEColor.expandColor(x)), x)",
        "near(WEColor.hsv2rgb(Vec3(1 / 3, 1, 1)), y) c = Vec3(0.7, 0.2, 0.5) near(WEColor.hsv2rgb(WEColor.rgb2hsv(c)), c)",
    ]);
}

#[test]
fn scripts_have_their_own_globals_and_one_shared_table() {
    let source =
        "own = (own or 0) + 1 shared.count = (shared.count or 0) + 1 console.log('hello') note(own, shared.count)";
    let layer = json!({"alpha": lua(json!(1)), "visible": lua(json!(true))});
    assert_eq!(TestScene::new(json!([layer]), &[("a.lua", source)]).notes(), "1 1;1 2;");
}

#[test]
fn every_annotated_member_is_in_the_manual() {
    let annotations = include_str!("../../../../../docs/walld.d.lua");
    let manual = include_str!("../../../../../docs/scripting.md");
    let members = annotations.lines().filter_map(|line| line.strip_prefix("---@field ")?.split([' ', '?']).next());
    let missing: Vec<_> = members
        .filter(|name| {
            *name != "[string]" && !manual.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == *name)
        })
        .collect();
    assert_eq!(missing, [""; 0]);
}
