//! Which layers are drawn, and so which texture clocks run, and whether the spectrum shows.

use super::{DrawableKind, Field, Input, SceneState};

impl SceneState {
    pub(super) fn refresh_visibility(&mut self) {
        if !std::mem::take(&mut self.visibility_is_stale) {
            return;
        }
        let scene = self.scene.clone();
        for &index in &scene.parents_first {
            let layer = &scene.layers[index];
            let visible = !layer.is_destroyed
                && self.slots.flag(layer.slot(Field::Visible))
                && layer.parent.is_none_or(|parent| self.layers[parent].visible);
            let state = &mut self.layers[index];
            (state.visible, state.is_read) = (visible, false);
            state.particles.take_if(|_| !visible);
        }

        self.texture_clocks.iter_mut().for_each(|clock| clock.in_use = false);
        let mut drawn: Vec<_> = (0..scene.layers.len()).filter(|&index| self.layers[index].visible).collect();
        self.draws_spectrum = false;
        while let Some(layer) = drawn.pop().map(|index| &scene.layers[index]) {
            let passes: Vec<_> =
                layer.chain.iter().flat_map(|&chain| self.active_passes(&scene.chains[chain])).collect();
            self.draws_spectrum |= passes.iter().flat_map(|pass| &pass.supplies).any(|supply| supply.is_spectrum())
                || match layer.face() {
                    Some(DrawableKind::Particles(particles)) => particles.listens(&scene),
                    Some(&DrawableKind::Shader(shader)) => scene.shaders[shader].reads.spectrum,
                    _ => false,
                };
            let inputs = passes.iter().flat_map(|pass| pass.inputs);
            for input in inputs.chain(layer.texture().map(Input::Texture)) {
                match input {
                    Input::Texture(texture) => self.texture_clocks[texture].in_use = scene.textures[texture].changes(),
                    Input::Layer(source) => {
                        drawn.extend((!self.layers[source].is_drawn()).then_some(source));
                        self.layers[source].is_read = true;
                    }
                    _ => {}
                }
            }
        }
    }
}
