//! The conventions of material files that layers, effects and particles all rely on.

use walld_format::json;
use walld_format::material::MaterialPass;

use crate::render_state::{Blend, Cull, Depth, RenderState};
use crate::scene::Scene;

/// Returns whether a shader is one of Wallpaper Engine's for plain images. One stock shader stands for them all.
pub fn is_image_shader(name: &str) -> bool {
    json::is_listed(name, "genericimage genericimage2 genericimage3 genericimage4")
}

/// Returns whether a texture name refers to a render target, and not to a file.
pub fn is_render_target(name: &str) -> bool {
    name.starts_with("_rt_") || name.starts_with("_alias_")
}

/// Returns the blend mode that a material asks for, or `default` if it does not say.
pub fn blend_of(material: &MaterialPass, default: Blend) -> Blend {
    match material.blending.as_deref() {
        Some("translucent") => Blend::Translucent,
        Some("additive") => Blend::Additive,
        Some(_) => Blend::Opaque,
        None => default,
    }
}

/// Returns the state that a material asks for. Only one that `is_spatial` tests depth and culls without saying so.
pub fn state_of(material: &MaterialPass, default_blend: Blend, is_spatial: bool, scene: &Scene) -> RenderState {
    let blend = blend_of(material, default_blend);
    let writes_depth = material.writes_depth != Some(false) && blend == Blend::Opaque;
    let depth = if writes_depth { Depth::TestAndWrite } else { Depth::Test };
    let back_faces = if scene.player.is_mirrored { Cull::CounterClockwise } else { Cull::Clockwise };
    RenderState {
        blend,
        depth: if material.tests_depth.unwrap_or(is_spatial) { depth } else { Depth::Off },
        cull: if material.culls_back_faces.unwrap_or(is_spatial) { back_faces } else { Cull::None },
        keeps_alpha: material.writes_alpha == Some(false),
    }
}

/// Returns the name that a material puts in one of its texture slots.
pub fn texture_name(material: &MaterialPass, texture_slot: usize) -> Option<&str> {
    material.textures.get(texture_slot)?.as_deref()
}

/// Returns the names of the combos that a material switches on.
pub fn enabled_combos(material: &MaterialPass) -> impl Iterator<Item = &str> {
    material.combos.iter().filter(|(_, value)| *value != 0).map(|(name, _)| name.as_str())
}

pub fn is_combo_on(material: &MaterialPass, name: &str) -> bool {
    material.combo(name).is_some_and(|value| value != 0)
}
