//! Effects, particles and text in the running daemon.

use serde_json::json;
use walld_fixtures::{PARTICLE_MATERIAL, borrowed, effect, particles, scene, solid, write_files};

use crate::desktop::{Desktop, FIRST, WALLD, succeeded};
use crate::{BLUE, GREEN, RED};

/// An effect that fills its layer with the colour of the material constant `fill`.
const FILL_EFFECT: &str = "uniform vec3 g_Fill; // {\"material\": \"fill\", \"default\": \"1 0 0\"}
    void main() { gl_FragColor = vec4(g_Fill, 1); }";

#[test]
fn a_property_and_a_script_change_an_effect_and_then_nothing_runs() {
    let mut desktop = Desktop::new();
    let constants = json!({"fill": {"user": "tint", "value": "1 1 1"}});
    let bound = json!({"file": "effects/a.json", "passes": [{"constantshadervalues": constants}]});
    let scripted = json!({"file": "effects/a.json", "visible": {"user": "second", "value": false, "lua": "a.lua"}});
    let project = json!({"general": {"properties": {
        "tint": {"type": "color", "value": "1 0 0"},
        "second": {"type": "bool", "value": false},
    }}});
    let mut files = effect("a", FILL_EFFECT);
    files.push(("scene.json".into(), scene(json!([solid(json!({"effects": [bound, scripted]}))]))));
    files.push(("project.json".into(), project.to_string().into()));
    files.push(("a.lua".into(), "function init() thisObject:setMaterialProperty('fill', Vec3(0, 0, 1)) end".into()));
    write_files(&desktop.path("config/walld/scenes/fx"), &borrowed(&files));
    desktop.start_traced_daemon();
    for (line, color) in [("set fx", RED), ("prop tint #00ff00", GREEN), ("prop second true", BLUE)] {
        desktop.ctl(line);
        desktop.wait_for_color(FIRST, color);
    }
    desktop.assert_fully_idle();
    assert!(desktop.path(".cache/walld/shaders").read_dir().unwrap().count() > 0);
}

#[test]
fn particles_move_beside_text_and_stop_with_a_pause() {
    let desktop = Desktop::with_daemon();
    let objects = json!([
        {"particle": "p.json", "origin": "80 45 0"},
        {"text": "#", "pointsize": 12, "origin": "30 45 0", "color": "0 1 0"},
    ]);
    let fountain = json!({
        "emitter": [{"name": "sphererandom", "distancemax": 1, "speedmax": 30}],
        "operator": [{"name": "movement"}],
    });
    let files = [("scene.json", &scene(objects)[..]), ("p.json", &particles(fountain)), PARTICLE_MATERIAL];
    write_files(&desktop.path("config/walld/scenes/spray"), &files);
    desktop.ctl("set spray");
    desktop.wait_for_image(FIRST, |image| {
        [GREEN, [255; 3]].iter().all(|color| image.pixels().any(|pixel| pixel.0 == *color))
    });
    desktop.wait_for_motion(FIRST);
    desktop.ctl("pause");
    desktop.assert_fully_idle();
}

#[test]
fn check_ranks_the_gaps_of_many_scenes() {
    let desktop = Desktop::new();
    let spatial = json!({"sound": [], "spatialization": true});
    let page = json!({"image": "page.html"});
    let scenes = [json!([page, spatial]), json!([spatial, spatial]), json!([])].map(scene);
    desktop.write(&[
        ("scenes/a/scene.json", &scenes[0]),
        ("scenes/b/scene.json", &scenes[1]),
        ("scenes/c/scene.json", &scenes[2]),
    ]);
    let printed = succeeded(&desktop.command(WALLD).args(["check", "a", "b", "c"]).output().unwrap());
    let ranking = "1 of 3 scenes play with no gap\n    2  the panning of a spatial sound\n    1  web layers\n";
    assert!(printed.ends_with(ranking), "{printed}");
}
