//! Decides what light a scene has before any shader is compiled, and tells each shader.

use walld_format::material::MaterialPass;
use walld_format::scene::{Content, Object, SceneFile};
use walld_shader::effect::Combos;

use super::Importer;
use crate::render_state::Blend;
use crate::scene::Lighting;

const DEFAULT_COOKIE: &str = "cookie/flashlight1";
/// The version of its shaders that Wallpaper Engine 2.8 announces.
const SHADER_VERSION: i32 = 69;
/// These are in the order of the scene's budget.
const LIGHT_COUNT_COMBOS: [&str; 4] = ["LIGHTS_POINT", "LIGHTS_SPOT", "LIGHTS_TUBE", "LIGHTS_DIRECTIONAL"];
/// The vertices that a shader gets have been moved already, so it must not do these itself.
const VERTEX_COMBOS: [&str; 3] = ["SKINNING", "SKINNING_ALPHA", "MORPHING"];

impl Importer {
    /// The scene's settings must have their slots by now.
    pub fn decide_lighting(&mut self, file: &SceneFile) {
        let may_use_cookie = |object: &&Object| {
            matches!(&object.content, Content::Light(kind) if kind == "lspot") && object.may_be_on("usecookie")
        };
        self.scene.lighting = Lighting {
            is_hdr: self.is_setting_on("hdr") && self.is_setting_on("bloom"),
            budget: file.light_budget,
            has_distance_fog: self.is_setting_on("fogdistance"),
            has_height_fog: self.is_setting_on("fogheight"),
            cookie: file
                .objects
                .iter()
                .rfind(may_use_cookie)
                .map(|spot| spot.text("cookie").unwrap_or(DEFAULT_COOKIE).into()),
        };
        self.has_models = file.objects.iter().any(|object| matches!(object.content, Content::Model(_)));
    }

    /// Adds the combos that follow from the scene, and from those that a pass has chosen for itself.
    pub fn add_engine_combos(&self, combos: &mut Combos, material: &MaterialPass, blend: Blend) {
        let lighting = &self.scene.lighting;
        let is_on = |name: &str| combos.get(name).is_some_and(|&value| value != 0);
        let is_lit = is_on("LIGHTING");
        let switches = [
            ("SCENE_ORTHO", !self.scene.is_3d),
            ("HDR", lighting.is_hdr),
            ("REVERSEDEPTH", true),
            ("ADDITIVE", blend == Blend::Additive),
            ("ALPHATOCOVERAGE", material.cuts_out()),
            ("FOG_DIST", is_on("FOG") && lighting.has_distance_fog),
            ("FOG_HEIGHT", is_on("FOG") && lighting.has_height_fog),
            ("WALLD_COOKIE", lighting.cookie.is_some()),
        ];
        // A switch that is off stays undefined, since shaders also test them with `#ifdef`.
        combos.extend(switches.into_iter().filter(|&(_, is_on)| is_on).map(|(name, _)| (name.into(), 1)));
        combos.insert("SHADERVERSION".into(), SHADER_VERSION);
        if is_lit {
            combos.extend(
                LIGHT_COUNT_COMBOS.map(String::from).into_iter().zip(lighting.budget.map(|count| count as i32)),
            );
        }
        combos.retain(|name, _| !VERTEX_COMBOS.contains(&name.as_str()));
    }
}
