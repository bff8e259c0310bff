//! Keeps a scene that stands still worth looking at: past its intro, and with the right time of day.

use walld_base::options::IdleBehavior;

use super::active_scene::ActiveScene;
use crate::render_loop::mailbox::Conditions;
use crate::render_loop::output::OutputState;
use crate::render_loop::plan::SceneId;

#[derive(Default)]
pub struct Standstill {
    has_had_first_frame: bool,
    /// The minute that the scene was last brought up to.
    minute: Option<i64>,
}

impl Standstill {
    /// This comes before the scene's tick.
    pub fn update(
        &mut self,
        id: SceneId,
        scene: &mut ActiveScene,
        outputs: &[OutputState],
        conditions: &Conditions,
        now: f64,
    ) {
        let Conditions { plan, idle_ramp, .. } = conditions;
        if outputs.is_empty() {
            return;
        }
        let own_plan = &plan.scenes[&id];
        let is_parked = idle_ramp.is_parked(now);
        let is_paused = plan.outputs.values().any(|output| output.scene == id && output.pause.is_some());
        // A scene that is stopped later stays as the user saw it. The desktop may ask for reduced motion just after the
        // first frame, though.
        let is_first_frame = !std::mem::replace(&mut self.has_had_first_frame, true);
        if plan.reduced_motion || (is_first_frame && (is_paused || is_parked || own_plan.speed == 0.0)) {
            scene.player.settle(now);
        }

        let stands_in_view = plan.reduced_motion || (is_parked && own_plan.idle == IdleBehavior::Freeze);
        let is_seen = |output: &OutputState| !output.is_paused() && !output.is_hidden();
        scene.follows_minutes = stands_in_view && outputs.iter().any(is_seen) && scene.player.instance().tells_time();
        let minute = plan.minute.filter(|_| scene.follows_minutes);
        if std::mem::replace(&mut self.minute, minute) != minute && minute.is_some() {
            scene.player.edit(now, |instance| instance.refresh_wall_clock());
        }
    }
}
