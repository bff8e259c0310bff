//! What an output adds to its scene: the theme, and the fade while the scene is being parked.

use walld_base::anim::{Easing, Ramp, Tween};
use walld_base::theme::Theme;
use walld_render::Viewport;

use crate::power::next_fade_step;

const THEME_EASE_SECONDS: f64 = 0.4;

pub struct Appearance {
    /// The theme as it was last drawn.
    theme: Theme,
    theme_tween: Option<Tween<Theme>>,
    scene_uses_theme: bool,
    /// The scene's opacity over the theme's backdrop, as it was last drawn.
    fade: f64,
    /// Without a ramp, the fade stays where it is.
    fade_ramp: Option<Ramp>,
}

impl Default for Appearance {
    fn default() -> Self {
        Self { theme: Theme::default(), theme_tween: None, scene_uses_theme: false, fade: 1.0, fade_ramp: None }
    }
}

impl Appearance {
    pub fn change_theme(&mut self, theme: Theme, eases: bool, now: f64) {
        let seconds = if eases { THEME_EASE_SECONDS } else { 0.0 };
        self.theme_tween = Tween::new(self.theme, theme, seconds, Easing::InOutQuad, now).ok();
    }

    /// Where the theme is not visible, a change of theme completes at once and draws nothing.
    pub fn set_scene_uses_theme(&mut self, uses_theme: bool) {
        self.scene_uses_theme = uses_theme;
        if !self.is_theme_visible()
            && let Some(end) = self.theme_tween.take().and_then(|mut tween| tween.finish())
        {
            self.theme = end.value;
        }
    }

    pub fn set_fade(&mut self, ramp: Option<Ramp>) {
        self.fade_ramp = ramp;
    }

    /// Returns when the next visible change is due. Zero means at once.
    pub fn changes_at(&self) -> Option<f64> {
        if self.theme_tween.is_some() { Some(0.0) } else { next_fade_step(self.fade_ramp?, self.fade) }
    }

    /// Takes the values for a frame at `now`, and returns whether any has changed.
    pub fn advance(&mut self, now: f64) -> bool {
        let before = (self.theme, self.fade);
        if let Some(step) = self.theme_tween.as_mut().and_then(|tween| tween.tick(now)) {
            self.theme = step.value;
            if step.completed {
                self.theme_tween = None;
            }
        }
        if let Some(ramp) = self.fade_ramp {
            self.fade = ramp.value_at(now);
        }
        before != (self.theme, self.fade)
    }

    pub fn apply_to(&self, viewport: Viewport) -> Viewport {
        let theme = if self.is_theme_visible() { self.theme } else { viewport.theme };
        Viewport { theme, fade: self.fade as f32, ..viewport }
    }

    fn is_theme_visible(&self) -> bool {
        self.scene_uses_theme || self.fade < 1.0
    }
}
