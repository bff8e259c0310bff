//! Whether time alone can still change a world. Every feature that moves answers here.

use super::{DrawItem, DrawableKind, EffectChain, Field, Input, NodeKind, SceneState, Setting, UniformSource};

/// The settings that move or recolour everything.
const CAMERA: [Setting; 10] = [
    Setting::ClearColor,
    Setting::Zoom,
    Setting::Fov,
    Setting::Parallax,
    Setting::ParallaxAmount,
    Setting::ParallaxDelay,
    Setting::ParallaxMouse,
    Setting::Shake,
    Setting::ShakeSpeed,
    Setting::ShakeAmplitude,
];

impl SceneState {
    /// False when time alone can never again change the picture or fire an event.
    pub fn can_change(&mut self) -> bool {
        self.place_layers();
        let scene = &*self.scene;
        let runs = |track: usize| self.tracks[track].playhead.is_running(&scene.tracks[track].timing);
        let mut varies = vec![false; scene.sites.len()];
        for (index, track) in scene.tracks.iter().enumerate() {
            if track.leads && runs(index) && !track.timing.events.is_empty() {
                return true;
            }
            varies[track.slot] |= track.varies && runs(track.clock);
        }
        let bloom = scene.bloom.filter(|_| self.is_on(Setting::Bloom));
        if CAMERA.iter().any(|setting| varies[setting.slot()])
            || self.shakes()
            || self.parallax_moves()
            || bloom.is_some_and(|chain| self.chain_changes(&scene.chains[chain], &varies))
        {
            return true;
        }

        let mut moves = vec![false; scene.layers.len()];
        scene.parents_first.iter().any(|&index| {
            let layer = &scene.layers[index];
            let any = |fields: &[Field]| fields.iter().any(|&field| varies[layer.slot(field)]);
            moves[index] = any(&[Field::Origin, Field::Angles, Field::Scale, Field::Size])
                || (any(&[Field::ParallaxDepth]) && self.is_on(Setting::Parallax))
                || layer.parent.is_some_and(|parent| moves[parent]);
            self.layer_changes(index, moves[index], &varies)
        })
    }

    fn layer_changes(&self, index: usize, moves: bool, varies: &[bool]) -> bool {
        let (scene, layer) = (&*self.scene, &self.scene.layers[index]);
        let Some(surface) = layer.surface.as_ref().filter(|_| self.layers[index].is_drawn()) else { return false };
        let either =
            |field, constant: Option<usize>| varies[layer.slot(field)] || constant.is_some_and(|slot| varies[slot]);
        let plays = match &surface.face {
            DrawableKind::Particles(particles) => {
                let mut overrides = scene
                    .parts(layer.owner, NodeKind::ParticleOverrides)
                    .flat_map(|part| scene.owners[part].slots.clone());
                return self.particles_go_on(index, particles) || overrides.any(|slot| varies[slot]);
            }
            &DrawableKind::Texture(texture) => self.texture_plays(texture) && self.layers[index].sprite.is_moving(),
            &DrawableKind::Shader(shader) => scene.shaders[shader].reads.time,
            DrawableKind::Text(text) => (text.first_slot..scene.owners[layer.owner].slots.end).any(|slot| varies[slot]),
            DrawableKind::Flat | DrawableKind::Behind => false,
        };
        let plays = plays || layer.chain.is_some_and(|chain| self.chain_changes(&scene.chains[chain], varies));
        let (fades, recolours) = (
            either(Field::Alpha, surface.alpha),
            varies[layer.slot(Field::Color)] || either(Field::Brightness, surface.brightness),
        );
        let can_show = |item: DrawItem| (fades || item.is_inked()) && (moves || self.counts(index, &item));
        (moves || fades || recolours || plays) && self.item(0, index).is_some_and(can_show)
    }

    fn chain_changes(&self, chain: &EffectChain, varies: &[bool]) -> bool {
        let supply_changes = |supply: &UniformSource| match *supply {
            UniformSource::Slot(slot) => varies[slot],
            UniformSource::Pointer { is_last: true } => self.last_cursors[1] != self.cursor(),
            other => other.follows_time(),
        };
        let input_changes = |input: &Input| matches!(*input, Input::Texture(texture) if self.texture_plays(texture));
        self.active_passes(chain)
            .any(|pass| pass.supplies.iter().any(supply_changes) || pass.inputs.iter().any(input_changes))
            || (self.echo.is_ringing() && self.active_effects(chain).any(|(_, effect)| effect.has_feedback()))
    }
}
