//! What an output lays over or under its scene: the theme, and the fade of a parked one.

use walld_base::anim::{Easing, Ramp, Tween};
use walld_base::theme::Theme;
use walld_render::Viewport;

use crate::power::next_fade_step;

const THEME_EASE_SECONDS: f64 = 0.4;

/// The values are as last drawn.
pub struct Look {
    theme: Theme,
    theme_ease: Option<Tween<Theme>>,
    /// The scene itself is drawn in the theme's colours.
    is_themed: bool,
    fade: f64,
    /// `None` holds the fade where it is.
    fade_ramp: Option<Ramp>,
}

impl Default for Look {
    fn default() -> Self {
        Self { theme: Theme::default(), theme_ease: None, is_themed: false, fade: 1.0, fade_ramp: None }
    }
}

impl Look {
    pub fn change_theme(&mut self, theme: Theme, eases: bool, now: f64) {
        let seconds = if eases { THEME_EASE_SECONDS } else { 0.0 };
        self.theme_ease = Tween::new(self.theme, theme, seconds, Easing::InOutQuad, now).ok();
    }

    /// Where the theme does not show, a change of it draws nothing.
    pub fn set_themed(&mut self, is_themed: bool) {
        self.is_themed = is_themed;
        if !self.shows_theme() {
            self.theme = self.theme_ease.take().and_then(|mut ease| ease.finish()).map_or(self.theme, |end| end.value);
        }
    }

    pub fn set_fade(&mut self, fade: Option<Ramp>) {
        self.fade_ramp = fade;
    }

    pub fn changes_at(&self) -> Option<f64> {
        if self.theme_ease.is_some() { Some(0.0) } else { next_fade_step(self.fade_ramp?, self.fade) }
    }

    /// Moves on to `now`, for a frame. Returns whether anything changed.
    pub fn advance(&mut self, now: f64) -> bool {
        let before = (self.theme, self.fade);
        if let Some(step) = self.theme_ease.as_mut().and_then(|ease| ease.tick(now)) {
            self.theme = step.value;
            self.theme_ease.take_if(|_| step.completed);
        }
        self.fade = self.fade_ramp.map_or(self.fade, |ramp| ramp.level(now));
        before != (self.theme, self.fade)
    }

    pub fn dress(&self, view: Viewport) -> Viewport {
        Viewport { theme: if self.shows_theme() { self.theme } else { view.theme }, fade: self.fade as f32, ..view }
    }

    fn shows_theme(&self) -> bool {
        self.is_themed || self.fade < 1.0
    }
}
