//! Scripts that create, order, reparent and destroy layers.

use serde_json::json;
use walld_fixtures::particles;
use walld_scene::{Fill, Geometry};

use super::support::{TestScene, js, particle_files};

const NAMES_FUNCTION: &str = "const names = () => thisScene.enumerateLayers().map((layer) => layer.name);";

#[test]
fn a_new_layer_is_drawn_and_its_scripts_run_in_the_same_tick() {
    let mut test = TestScene::js(&format!("{NAMES_FUNCTION} export function update() {{
        if (thisScene.getLayer('new')) return;
        const script = 'export function init(n) {{ return n / 2; }} export function update(n) {{ return n / 2; }}';
        const made = thisScene.createLayer({{name: 'new', image: 'models/a.json', origin: new Vec3(5, 6, 0), alpha: {{value: 1, script}}}});
        note(made.origin, made.getTextureAnimation().frameCount, names(), thisScene.sortLayer(made, 0), thisScene.getLayerIndex(made));
        note(thisScene.getInitialLayerConfig('new').image, thisScene.getInitialLayerConfig(thisLayer).id);
    }}"));
    assert_eq!(test.ticks(1).notes(), "5 6 0 4 ,log,new true 0;models/a.json 1;");
    test.instance.update_draw_list();
    let lowest = &test.instance.draw_list().items[0];
    assert!(matches!(lowest.fill, Fill::Texture { .. }) && lowest.tint.w == 0.25, "{:?}", lowest.tint);
}

#[test]
fn a_destroyed_layer_is_removed_after_the_updates_with_its_children_and_timers() {
    let child = js(
        json!(1),
        "export function init() { engine.setTimeout(() => note('late'), 200); }
        export function update() { note('update'); } export function destroy() { note('destroy'); }",
    );
    let destroyer = js(
        json!(1),
        &format!("{NAMES_FUNCTION} export function update() {{ note(thisScene.destroyLayer('a'), names()); }}"),
    );
    let objects =
        json!([{"name": "k", "alpha": destroyer}, {"id": 5, "name": "a"}, {"name": "b", "parent": 5, "alpha": child}]);
    assert_eq!(TestScene::new(objects, &[]).ticks(3).notes(), "true k,a,b,log;update;destroy;false k,log;false k,log;");
}

#[test]
fn repeated_creating_and_destroying_neither_grows_the_scene_nor_confuses_layers() {
    let in_js = "let first, last; export function update(n) {
        if (last) thisScene.destroyLayer(last);
        last = thisScene.createLayer({name: `n${n}`, image: 'models/a.json', origin: new Vec3(n, 0, 0)});
        assert(last.mine === undefined && last.alpha === 1 && last.origin.x === n && last.name === `n${n}`);
        last.mine = true; last.alpha = 0;
        first ??= last;
        if (n > 3) { first.alpha = 0.5; assert(thisScene.getLayerIndex(first) === -1 && last.alpha === 0); }
        return n + 1;
    }";
    let in_lua = "function update(n)
        if last then thisScene:destroyLayer(last) end
        last = thisScene:createLayer({name = 'n' .. n, image = 'models/a.json', origin = {x = n, y = 0, z = 0}})
        assert(last.mine == nil and last.alpha == 1 and last.origin.x == n and last.name == 'n' .. n)
        last.mine, last.alpha, first = true, 0, first or last
        if n > 3 then first.alpha = 0.5 assert(thisScene:getLayerIndex(first) == -1 and last.alpha == 0) end
        return n + 1
    end";
    for mut test in [TestScene::js(in_js), TestScene::lua(in_lua)] {
        assert_eq!(test.ticks(50).notes(), "");
        assert_eq!(test.alpha(), 51.0);
        assert_eq!(test.instance.scene().layers.len(), 4);
    }
}

#[test]
fn a_layer_that_cannot_be_created_is_a_gap() {
    let source = "export function init() {
        note(thisScene.createLayer('models/bad.json'), thisScene.createLayer('../a.png').name, thisScene.createLayer(5));
        while (thisScene.createLayer({})); note(thisScene.getLayerCount());
    }";
    let mut test = TestScene::new(json!([{"alpha": js(json!(1), source)}]), &[("models/bad.json", "{]")]);
    assert_eq!(test.ticks(1).notes(), "  ;2048;");
    let gaps = test.instance.scene().gaps.join("\n");
    assert!(
        ["bad.json:1:", "outside the scene's own folder", "limit of 2048"].iter().all(|part| gaps.contains(part)),
        "{gaps}"
    );
}

#[test]
fn a_workshop_script_finds_its_own_files_first() {
    let source = "export let __workshopId = '12'; const bar = engine.registerAsset('models/bar.json');
        export function init() { note(thisScene.createLayer(bar).size); }";
    let model = r#"{"material": "materials/a.json", "width": 7, "height": 8}"#;
    let test = TestScene::new(json!([{"alpha": js(json!(1), source)}]), &[("models/workshop/12/bar.json", model)]);
    assert_eq!(test.notes(), "7 8;");
}

#[test]
fn layers_can_be_reparented_and_rotated() {
    let source = "export function init() {
        const root = thisScene.createLayer({origin: '10 0 0', angles: `0 0 ${Math.PI / 2}`, scale: '2 2 2'});
        const leaf = thisScene.createLayer({origin: '10 4 0'});
        leaf.setParent(root, true);
        near(leaf.origin, new Vec3(2, 0, 0)); near(leaf.angles.z, -90); near(leaf.getTransformMatrix().translation(), new Vec3(10, 4, 0));
        root.setParent(leaf); assert(root.getParent() === undefined && root.getChildren()[0] === leaf);
        leaf.setParent(undefined); leaf.rotateObjectSpace(new Vec3(0, 0, 100)); near(leaf.angles.z, 10);
        leaf.lookAtYaw(new Vec3(3, 5, -1)); near(leaf.angles, new Vec3(0, -45, 0));
        thisScene.setCameraTransforms({zoom: 2}); note(thisScene.getCameraTransforms().zoom);
    }";
    assert_eq!(TestScene::js(source).notes(), "2;");
}

#[test]
fn the_size_of_a_text_layer_changes_at_once_with_its_font_and_text() {
    let source = "export function init() {
        const text = thisScene.createLayer({text: 'iiii'}), narrow = text.size.x;
        text.font = 'systemfont_consolas'; const wide = text.size.x; text.text += 'i';
        note(narrow < wide, wide < text.size.x);
    }";
    assert_eq!(TestScene::js(source).notes(), "true true;");
}

#[test]
fn particles_can_be_paused_stopped_and_emitted_by_hand() {
    let file = particles(json!({"emitter": [{"name": "sphererandom", "distancemax": 0, "rate": 8}]}));
    let files = particle_files("particles/p.json", &file);
    let source = "let p; const steps = [() => {}, () => p.pause(), () => p.emitParticles(3), () => {}, () => p.stop(), () => {}, () => p.play(), () => {}];
        export function init() { p = thisScene.createLayer('particles/p.json'); p.instance.controlpoint0 = new Vec3(80, 45, 0); }
        export function update() { steps.shift()(); note(Number(p.isPlaying())); }";
    let mut test = TestScene::new(json!([{"alpha": js(json!(1), source)}]), &files);
    let counts = [(); 8].map(|()| {
        test.ticks(1).instance.update_draw_list_exactly();
        let count = |geometry: &Geometry| geometry.sprites().map_or(0, |batches| batches[0].sprites.len());
        test.instance.draw_list().items.iter().map(|item| count(&item.geometry)).sum::<usize>()
    });
    assert_eq!((counts, test.notes()), ([1, 2, 2, 5, 0, 0, 0, 1], "1;0;0;0;0;0;1;1;"));
}
