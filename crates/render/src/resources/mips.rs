//! Which mip levels no pixel reads, such as the largest of a 4K picture on a 1080p output.

use glam::{Mat2, Vec4Swizzles};
use walld_scene::{Channel, DrawItem, DrawList, Fill, Input, Scene};

use super::Viewport;

/// In levels, for a picture that is shown at exactly half its size.
const ROUNDING: f32 = 0.002;

/// By texture, the count of its largest levels that can stay off the GPU.
#[derive(Default)]
pub struct UnseenMips(Vec<u32>);

impl UnseenMips {
    pub fn new(scene: &Scene, list: &DrawList, view: &Viewport) -> Self {
        let mut counts = vec![None; scene.textures.len()];
        for (texture, unseen) in list.items.iter().filter_map(|quad| unseen_by(quad, scene, view)) {
            counts[texture] = Some(counts[texture].map_or(unseen, |others: u32| others.min(unseen)));
        }
        let mut this = Self(counts.into_iter().map(Option::unwrap_or_default).collect());
        this.keep_those_that_shaders_read(scene);
        this
    }

    pub fn of(&self, texture: usize) -> u32 {
        self.0.get(texture).copied().unwrap_or(0)
    }

    /// A texture that is shown larger than it was gets all its levels, so that a zoom reads its file only once more.
    pub fn follow(&mut self, scene: &Scene, list: &DrawList, view: &Viewport) {
        for quad in &list.items {
            if let Fill::Texture { texture, .. } = quad.fill
                && self.of(texture) > 0
                && unseen_by(quad, scene, view).is_some_and(|(_, unseen)| unseen < self.0[texture])
            {
                self.0[texture] = 0;
            }
        }
    }

    /// There is no telling where a shader or a particle samples.
    pub fn keep_those_that_shaders_read(&mut self, scene: &Scene) {
        let passes = scene.chains.iter().flat_map(|chain| chain.effects.iter()).flat_map(|effect| effect.passes());
        let of_effects = passes.flat_map(|pass| pass.inputs).filter_map(|input| match input {
            Input::Texture(texture) => Some(texture),
            _ => None,
        });
        let channels = scene.shaders.iter().flat_map(|shader| &shader.passes).flat_map(|pass| pass.channels);
        let of_shaders = channels.filter_map(|(channel, _)| match channel {
            Channel::Texture(texture) => Some(texture),
            _ => None,
        });
        let materials = scene.particles.iter().filter_map(|system| system.material);
        let of_particles = materials
            .flat_map(|material| [Some(material.texture), material.refraction.and_then(|(normals, _)| normals)]);
        for texture in of_effects.chain(of_shaders).chain(of_particles.flatten()) {
            self.0.get_mut(texture).into_iter().for_each(|count| *count = 0);
        }
    }
}

/// The quad's texture, and the count of levels that this quad does not read.
fn unseen_by(quad: &DrawItem, scene: &Scene, view: &Viewport) -> Option<(usize, u32)> {
    let Fill::Texture { texture, uv, .. } = quad.fill else { return None };
    let page = Mat2::from_diagonal(scene.textures[texture].resolution().xy());
    let texels_per_pixel = page * uv.matrix2 * view.place(quad).matrix2.inverse();
    // The least that a driver may take for the footprint of a pixel.
    let footprint = texels_per_pixel.x_axis.abs().max(texels_per_pixel.y_axis.abs()).max_element();
    let is_known = quad.effects.is_none() && footprint.is_finite();
    Some((texture, if is_known { (footprint.log2() + ROUNDING) as u32 } else { 0 }))
}
