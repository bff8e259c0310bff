//! The tasks that scripts schedule: timers in scene time, tweens in real time, and callbacks for the end of a
//! video or of an animation layer.

mod tween;

pub use tween::TweenSpec;
use walld_base::anim::TweenGroup;
use walld_base::limits;
use walld_scene::{AnimationLayerId, SceneState, SlotId};

use super::value::Value;
use super::{HostResult, ScriptId};

/// Timers are due this much early, so that 30 ticks of 1/30 s do not fall just short of a second.
const TIMER_ROUNDING_MARGIN: f64 = 1e-9;
/// Bounds the list of cancelled tasks, since a script can cancel any number of times in one call.
const MAX_CANCELLED: usize = 2 * limits::SCRIPT_TASKS;

pub type TaskId = i64;

/// A task whose function must be called now.
pub struct DueTask {
    pub id: TaskId,
    pub script: ScriptId,
    /// The value of a tween. It is `Nil` for the other tasks.
    pub value: Value,
    /// Whether the task ends with this call.
    pub is_last: bool,
}

struct Timer {
    id: TaskId,
    script: ScriptId,
    /// When the timer is due, in the scene's elapsed seconds.
    due: f64,
    interval: Option<f64>,
}

struct EndListener {
    id: TaskId,
    script: ScriptId,
    source: EndSource,
}

#[derive(Clone, Copy)]
pub enum EndSource {
    Video { texture: usize },
    AnimationLayer(AnimationLayerId),
}

#[derive(Debug, Clone, Copy)]
struct TweenKey {
    id: TaskId,
    script: ScriptId,
    slot: Option<SlotId>,
}

/// Two tweens on one slot have equal keys, so that the later replaces the earlier.
impl PartialEq for TweenKey {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id || (self.slot.is_some() && self.slot == other.slot)
    }
}

impl TweenKey {
    fn write_to_slot(&self, state: &mut SceneState, value: &Value) {
        if let Some(slot) = self.slot {
            // The kind of the value was checked when the tween started.
            value.clone().store_in_slot(state, slot).ok();
        }
    }
}

/// A tween that was started while the scene was stopped. It runs once the scene plays.
struct DeferredTween {
    key: TweenKey,
    spec: TweenSpec,
}

#[derive(Default)]
pub struct Tasks {
    /// The real time of the current tick.
    now: f64,
    is_playing: bool,
    timers: Vec<Timer>,
    tweens: TweenGroup<TweenKey, Value>,
    deferred_tweens: Vec<DeferredTween>,
    end_listeners: Vec<EndListener>,
    last_id: TaskId,
    /// The tasks that were cancelled or replaced, and whose functions the engine has yet to free.
    cancelled: Vec<TaskId>,
}

impl Tasks {
    /// Returns the id of the newest task. Ids only ever rise.
    pub fn last_id(&self) -> TaskId {
        self.last_id
    }

    /// Returns whether there is no timer and no tween.
    pub fn is_empty(&self) -> bool {
        self.timers.is_empty() && self.tweens.is_empty() && self.deferred_tweens.is_empty()
    }

    pub fn needs_every_tick(&self) -> bool {
        !self.tweens.is_empty() || (self.is_playing && !self.deferred_tweens.is_empty())
    }

    /// Returns when the next timer is due, in the scene's elapsed seconds.
    pub fn next_timer(&self) -> Option<f64> {
        self.timers.iter().map(|timer| timer.due).reduce(f64::min)
    }

    /// Returns the tasks that have been cancelled or replaced since the last call.
    pub fn drain_cancelled(&mut self) -> impl Iterator<Item = TaskId> {
        self.cancelled.drain(..)
    }

    pub fn begin_tick(&mut self, state: &SceneState, now: f64, is_playing: bool) {
        self.now = now;
        self.is_playing = is_playing;
        if is_playing {
            for deferred in std::mem::take(&mut self.deferred_tweens) {
                self.run_tween(state, deferred.key, &deferred.spec);
            }
        }
    }

    /// Advances the tweens. Adds them to `due`, then the listeners of what has ended, then the timers that are due.
    pub fn advance(&mut self, state: &mut SceneState, due: &mut Vec<DueTask>) {
        self.tweens.tick(self.now, |key, step| {
            key.write_to_slot(state, &step.value);
            due.push(DueTask { id: key.id, script: key.script, value: step.value, is_last: step.completed });
        });
        self.end_listeners.retain(|&EndListener { id, script, source }| {
            let (has_ended, is_gone) = match source {
                EndSource::Video { texture } => (state.ended_videos.contains(&texture), false),
                EndSource::AnimationLayer(layer) => (
                    state.ended_animation_layers.contains(&layer),
                    state.find_animation_layer(|animation| animation.id == layer).is_none(),
                ),
            };
            if has_ended {
                due.push(DueTask { id, script, value: Value::Nil, is_last: is_gone });
            } else if is_gone {
                self.cancelled.push(id);
            }
            !is_gone
        });
        self.timers.retain_mut(|timer| {
            if !self.is_playing || state.elapsed < timer.due {
                return true;
            }
            let is_last = timer.interval.is_none();
            due.push(DueTask { id: timer.id, script: timer.script, value: Value::Nil, is_last });
            if let Some(interval) = timer.interval {
                timer.due = due_after(state, interval);
            }
            !is_last
        });
    }

    pub fn has_timer_of(&self, script: ScriptId) -> bool {
        self.timers.iter().any(|timer| timer.script == script)
    }

    /// Returns the timers of these scripts as if they were due.
    pub fn take_timers_early(&mut self, scripts: &[ScriptId]) -> Vec<DueTask> {
        let timers = self.timers.iter().filter(|timer| scripts.contains(&timer.script));
        let to_due = |timer: &Timer| DueTask {
            id: timer.id,
            script: timer.script,
            value: Value::Nil,
            is_last: timer.interval.is_none(),
        };
        let due = timers.map(to_due).collect();
        self.timers.retain(|timer| timer.interval.is_some() || !scripts.contains(&timer.script));
        due
    }

    pub fn start_timer(
        &mut self,
        state: &SceneState,
        script: ScriptId,
        seconds: f64,
        repeats: bool,
    ) -> HostResult<TaskId> {
        let id = self.allocate_id()?;
        let seconds = seconds.max(0.0);
        self.timers.push(Timer { id, script, due: due_after(state, seconds), interval: repeats.then_some(seconds) });
        Ok(id)
    }

    pub fn add_end_listener(&mut self, script: ScriptId, source: EndSource) -> HostResult<TaskId> {
        let id = self.allocate_id()?;
        self.end_listeners.push(EndListener { id, script, source });
        Ok(id)
    }

    /// Returns the id of the tween, and the value that it starts from.
    pub fn start_tween(
        &mut self,
        state: &SceneState,
        script: ScriptId,
        spec: TweenSpec,
    ) -> HostResult<(TaskId, Value)> {
        let spec = spec.validate(state)?;
        let key = TweenKey { id: self.allocate_id()?, script, slot: spec.slot };
        let start_value = spec.start_value(state);
        for replaced in self.deferred_tweens.extract_if(.., |deferred| deferred.key == key) {
            self.cancelled.push(replaced.key.id);
        }
        if self.is_playing {
            self.run_tween(state, key, &spec);
        } else {
            self.deferred_tweens.push(DeferredTween { key, spec });
        }
        Ok((key.id, start_value))
    }

    pub fn is_tween_running(&mut self, id: TaskId) -> bool {
        self.tweens.get_mut(|key| key.id == id).is_some() || self.deferred_tween(id).is_some()
    }

    /// Jumps a tween to its end, and returns its end value. Returns `None` if the tween has ended already.
    pub fn finish_tween(&mut self, state: &mut SceneState, id: TaskId) -> Option<Value> {
        let (key, mut tween) = match self.deferred_tween(id) {
            Some(deferred) => (deferred.key, deferred.spec.build(state, 0.0)?),
            None => self.tweens.remove(|key| key.id == id)?,
        };
        let value = tween.finish()?.value;
        self.cancel(id);
        key.write_to_slot(state, &value);
        Some(value)
    }

    /// Sends a tween back towards its start, from its current value.
    pub fn reverse_tween(&mut self, id: TaskId) {
        if let Some(tween) = self.tweens.get_mut(|key| key.id == id) {
            tween.reverse_from_current(self.now);
        }
        if let Some(deferred) = self.deferred_tween(id) {
            deferred.spec.reverse = !deferred.spec.reverse;
        }
    }

    /// Cancels a timer or a tween.
    pub fn cancel(&mut self, id: TaskId) {
        self.timers.retain(|timer| timer.id != id);
        self.deferred_tweens.retain(|deferred| deferred.key.id != id);
        self.tweens.remove(|key| key.id == id);
        if self.cancelled.len() < MAX_CANCELLED {
            self.cancelled.push(id);
        }
    }

    /// Removes all the tasks of a script, and returns their ids.
    pub fn cancel_all_of(&mut self, script: ScriptId) -> Vec<TaskId> {
        let timers = self.timers.extract_if(.., |timer| timer.script == script);
        let listeners = self.end_listeners.extract_if(.., |listener| listener.script == script);
        let deferred_tweens = self.deferred_tweens.extract_if(.., |deferred| deferred.key.script == script);

        let mut ids: Vec<_> = timers.map(|timer| timer.id).collect();
        ids.extend(listeners.map(|listener| listener.id));
        ids.extend(deferred_tweens.map(|deferred| deferred.key.id));
        while let Some((key, _)) = self.tweens.remove(|key| key.script == script) {
            ids.push(key.id);
        }
        ids
    }

    fn deferred_tween(&mut self, id: TaskId) -> Option<&mut DeferredTween> {
        self.deferred_tweens.iter_mut().find(|deferred| deferred.key.id == id)
    }

    fn run_tween(&mut self, state: &SceneState, key: TweenKey, spec: &TweenSpec) {
        if let Some(tween) = spec.build(state, self.now)
            && let Some((replaced, _)) = self.tweens.insert(key, tween)
        {
            self.cancelled.push(replaced.id);
        }
    }

    fn allocate_id(&mut self) -> HostResult<TaskId> {
        let count = self.timers.len() + self.tweens.len() + self.deferred_tweens.len() + self.end_listeners.len();
        if count >= limits::SCRIPT_TASKS {
            return Err(format!("this is over the limit of {} timers and tweens", limits::SCRIPT_TASKS));
        }
        self.last_id += 1;
        Ok(self.last_id)
    }
}

fn due_after(state: &SceneState, seconds: f64) -> f64 {
    state.elapsed + seconds - TIMER_ROUNDING_MARGIN
}
