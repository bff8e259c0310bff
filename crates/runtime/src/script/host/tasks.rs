//! What scripts have scheduled: timers on the scene clock, tweens on the wall clock, and calls at the end of a video.

use walld_base::anim::{Easing, Tween, TweenGroup};
use walld_base::limits;
use walld_scene::{SceneState, SlotId};

use super::{Outcome, ScriptId, Value, write};

pub type TaskId = i64;

/// A task whose function is to be called.
pub struct Due {
    pub id: TaskId,
    pub script: ScriptId,
    /// A tween's value.
    pub value: Value,
    /// It will not be due again.
    pub is_last: bool,
}

#[derive(Debug, Clone)]
pub struct TweenSpec {
    /// `None` for a tween that only reports its values.
    pub slot: Option<SlotId>,
    /// `Nil` starts from the slot's value.
    pub from: Value,
    pub to: Value,
    pub duration: f64,
    pub easing: Easing,
    pub reverse: bool,
}

#[derive(Debug, Clone, Copy)]
struct Target {
    id: TaskId,
    script: ScriptId,
    slot: Option<SlotId>,
}

/// Two tweens on one slot are the same target, so the later replaces the earlier.
impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id || (self.slot.is_some() && self.slot == other.slot)
    }
}

struct Timer {
    id: TaskId,
    script: ScriptId,
    /// In the world's elapsed seconds.
    due: f64,
    interval: Option<f64>,
}

#[derive(Default)]
pub struct Tasks {
    /// The wall clock, at this tick.
    now: f64,
    is_playing: bool,
    timers: Vec<Timer>,
    tweens: TweenGroup<Target, Value>,
    /// Started while the scene stood still. They run once it plays.
    held: Vec<(Target, TweenSpec)>,
    /// Each with the texture of its video.
    end_listeners: Vec<(TaskId, ScriptId, usize)>,
    last_id: TaskId,
    /// Cancelled or replaced, so that their functions can be dropped.
    pub dropped: Vec<TaskId>,
}

impl Tasks {
    /// Rises whenever a task is started.
    pub fn revision(&self) -> TaskId {
        self.last_id
    }

    pub fn is_empty(&self) -> bool {
        self.timers.is_empty() && self.tweens.is_empty() && self.held.is_empty()
    }

    pub fn needs_every_tick(&self) -> bool {
        !self.tweens.is_empty() || (self.is_playing && !self.held.is_empty())
    }

    pub fn next_timer(&self) -> Option<f64> {
        self.timers.iter().map(|timer| timer.due).reduce(f64::min)
    }

    pub fn begin_tick(&mut self, state: &SceneState, now: f64, is_playing: bool) {
        (self.now, self.is_playing) = (now, is_playing);
        if is_playing {
            for (target, spec) in std::mem::take(&mut self.held) {
                self.run_tween(target, spec.tween(state, now));
            }
        }
    }

    pub fn start_timer(
        &mut self,
        state: &SceneState,
        script: ScriptId,
        seconds: f64,
        repeats: bool,
    ) -> Outcome<TaskId> {
        let (id, seconds) = (self.next_id()?, seconds.max(0.0));
        // The margin keeps 30 ticks of 1/30 s from falling just short of a second.
        self.timers.push(Timer {
            id,
            script,
            due: state.elapsed + seconds - 1e-9,
            interval: repeats.then_some(seconds),
        });
        Ok(id)
    }

    pub fn listen_for_end(&mut self, script: ScriptId, texture: usize) -> Outcome<TaskId> {
        let id = self.next_id()?;
        self.end_listeners.push((id, script, texture));
        Ok(id)
    }

    /// Also returns the value that it starts from.
    pub fn start_tween(&mut self, state: &SceneState, script: ScriptId, spec: TweenSpec) -> Outcome<(TaskId, Value)> {
        let spec = spec.checked(state)?;
        let (target, from) = (Target { id: self.next_id()?, script, slot: spec.slot }, spec.start(state));
        self.dropped.extend(self.held.extract_if(.., |(other, _)| *other == target).map(|(other, _)| other.id));
        if self.is_playing {
            self.run_tween(target, spec.tween(state, self.now));
        } else {
            self.held.push((target, spec));
        }
        Ok((target.id, from))
    }

    pub fn is_running(&mut self, id: TaskId) -> bool {
        self.tweens.get_mut(|target| target.id == id).is_some() || self.held.iter().any(|(target, _)| target.id == id)
    }

    pub fn cancel(&mut self, id: TaskId) {
        self.timers.retain(|timer| timer.id != id);
        self.held.retain(|(target, _)| target.id != id);
        self.tweens.remove(|target| target.id == id);
        if self.dropped.len() < 2 * limits::SCRIPT_TASKS {
            self.dropped.push(id);
        }
    }

    /// Jumps a tween to its end, and returns that value. `None` if it has ended already.
    pub fn finish(&mut self, state: &mut SceneState, id: TaskId) -> Option<Value> {
        let held = self
            .held
            .iter()
            .find(|(target, _)| target.id == id)
            .map(|(target, spec)| (*target, spec.tween(state, 0.0)));
        let (target, tween) =
            held.or_else(|| self.tweens.remove(|target| target.id == id).map(|(target, tween)| (target, Some(tween))))?;
        let value = tween?.finish()?.value;
        self.cancel(id);
        target.write(state, &value);
        Some(value)
    }

    /// Turns a tween around where it is.
    pub fn turn(&mut self, id: TaskId) {
        self.tweens.get_mut(|target| target.id == id).into_iter().for_each(|tween| tween.turn_around(self.now));
        self.held.iter_mut().filter(|(target, _)| target.id == id).for_each(|(_, spec)| spec.reverse = !spec.reverse);
    }

    pub fn cancel_all_of(&mut self, script: ScriptId) -> Vec<TaskId> {
        let mut ids: Vec<_> =
            self.timers.extract_if(.., |timer| timer.script == script).map(|timer| timer.id).collect();
        ids.extend(self.end_listeners.extract_if(.., |listener| listener.1 == script).map(|(id, ..)| id));
        ids.extend(self.held.extract_if(.., |(target, _)| target.script == script).map(|(target, _)| target.id));
        while let Some((target, _)) = self.tweens.remove(|target| target.script == script) {
            ids.push(target.id);
        }
        ids
    }

    /// Moves the tweens, and lists them and the timers that are due.
    pub fn advance(&mut self, state: &mut SceneState, due: &mut Vec<Due>) {
        self.tweens.tick(self.now, |target, step| {
            target.write(state, &step.value);
            due.push(Due { id: target.id, script: target.script, value: step.value, is_last: step.completed });
        });
        let ended = self.end_listeners.iter().filter(|(.., texture)| state.ended_videos.contains(texture));
        due.extend(ended.map(|&(id, script, _)| Due { id, script, value: Value::Nil, is_last: false }));
        self.timers.retain_mut(|timer| {
            if !self.is_playing || state.elapsed < timer.due {
                return true;
            }
            due.push(Due { id: timer.id, script: timer.script, value: Value::Nil, is_last: timer.interval.is_none() });
            timer.interval.inspect(|interval| timer.due = state.elapsed + interval - 1e-9).is_some()
        });
    }

    fn run_tween(&mut self, target: Target, tween: Option<Tween<Value>>) {
        self.dropped.extend(tween.and_then(|tween| self.tweens.insert(target, tween)).map(|(replaced, _)| replaced.id));
    }

    fn next_id(&mut self) -> Outcome<TaskId> {
        if self.timers.len() + self.tweens.len() + self.held.len() + self.end_listeners.len() >= limits::SCRIPT_TASKS {
            return Err(format!("this is over the limit of {} timers and tweens", limits::SCRIPT_TASKS));
        }
        self.last_id += 1;
        Ok(self.last_id)
    }
}

impl Target {
    /// The value's kind was checked when the tween started.
    fn write(&self, state: &mut SceneState, value: &Value) {
        self.slot.map(|slot| write(state, slot, value.clone()));
    }
}

impl TweenSpec {
    fn checked(mut self, state: &SceneState) -> Outcome<Self> {
        let kind = self
            .slot
            .map(|slot| state.scene.sites[slot].kind)
            .or(self.to.kind())
            .ok_or("a tween needs a value in `to`")?;
        let conform = |name, value: Value| {
            value.conformed(kind).ok_or(format!("this tween's `{name}` must be {}", kind.describe()))
        };
        self.to = conform("to", self.to)?;
        if self.from != Value::Nil || self.slot.is_none() {
            self.from = conform("from", self.from)?;
        }
        Tween::new(0.0, 0.0, self.duration, self.easing, 0.0)?;
        if !self.duration.is_finite() {
            return Err("a tween's duration must be finite".into());
        }
        Ok(self)
    }

    fn start(&self, state: &SceneState) -> Value {
        self.slot
            .filter(|_| self.from == Value::Nil)
            .map_or_else(|| self.from.clone(), |slot| Value::of_slot(state, slot))
    }

    fn tween(&self, state: &SceneState, now: f64) -> Option<Tween<Value>> {
        let mut tween = Tween::new(self.start(state), self.to.clone(), self.duration, self.easing, now).ok()?;
        if self.reverse {
            tween.reverse();
        }
        Some(tween)
    }
}
