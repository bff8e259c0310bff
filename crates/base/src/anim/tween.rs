//! Bounded animations on wall-clock time. `now` is in seconds on any steady clock.

use std::str::FromStr;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Easing {
    #[default]
    Linear,
    InQuad,
    OutQuad,
    InOutQuad,
}

impl Easing {
    pub fn apply(self, t: f64) -> f64 {
        match self {
            Self::Linear => t,
            Self::InQuad => t * t,
            Self::OutQuad => 1.0 - (1.0 - t).powi(2),
            Self::InOutQuad if t < 0.5 => 2.0 * t * t,
            Self::InOutQuad => 1.0 - (2.0 - 2.0 * t).powi(2) / 2.0,
        }
    }

    fn invert(self, eased: f64) -> f64 {
        match self {
            Self::Linear => eased,
            Self::InQuad => eased.sqrt(),
            Self::OutQuad => 1.0 - (1.0 - eased).sqrt(),
            Self::InOutQuad if eased < 0.5 => (eased / 2.0).sqrt(),
            Self::InOutQuad => 1.0 - ((1.0 - eased) / 2.0).sqrt(),
        }
    }
}

impl FromStr for Easing {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "linear" => Ok(Self::Linear),
            "in-quad" => Ok(Self::InQuad),
            "out-quad" => Ok(Self::OutQuad),
            "in-out-quad" => Ok(Self::InOutQuad),
            _ => Err(format!("unknown easing {name:?}; use linear, in-quad, out-quad or in-out-quad")),
        }
    }
}

/// A value that a tween can move. Both ends come out exactly.
pub trait Lerp: Clone {
    fn mix(&self, to: &Self, amount: f64) -> Self;
}

impl Lerp for f64 {
    fn mix(&self, to: &Self, amount: f64) -> Self {
        self * (1.0 - amount) + to * amount
    }
}

impl Lerp for f32 {
    fn mix(&self, to: &Self, amount: f64) -> Self {
        f64::from(*self).mix(&f64::from(*to), amount) as f32
    }
}

/// A colour channel, mixed as stored (in sRGB) and rounded half up.
impl Lerp for u8 {
    fn mix(&self, to: &Self, amount: f64) -> Self {
        (f64::from(*self).mix(&f64::from(*to), amount) + 0.5) as u8
    }
}

impl<T: Lerp, const N: usize> Lerp for [T; N] {
    fn mix(&self, to: &Self, amount: f64) -> Self {
        std::array::from_fn(|index| self[index].mix(&to[index], amount))
    }
}

/// What a tick of a tween delivers.
#[derive(Debug, Clone, PartialEq)]
pub struct Step<T> {
    pub value: T,
    /// This is the end value, and the tween delivers nothing more.
    pub completed: bool,
}

#[derive(Debug, Clone)]
pub struct Tween<T> {
    from: T,
    to: T,
    duration: f64,
    easing: Easing,
    reversed: bool,
    /// `None` once it has completed or been cancelled.
    start: Option<f64>,
}

impl<T: Lerp> Tween<T> {
    pub fn new(from: T, to: T, duration: f64, easing: Easing, now: f64) -> Result<Self, String> {
        if duration < 0.0 {
            return Err(format!("a tween's duration cannot be negative, and {duration} is"));
        }
        Ok(Self { from, to, duration, easing, reversed: false, start: Some(now) })
    }

    pub fn is_running(&self) -> bool {
        self.start.is_some()
    }

    /// Runs the eased amount from 1 to 0 instead; a second call undoes it.
    pub fn reverse(&mut self) {
        self.reversed = !self.reversed;
    }

    /// Reverses, and goes back from the value that it has reached.
    pub fn turn_around(&mut self, now: f64) {
        self.reverse();
        if let Some(start) = &mut self.start {
            let progress = ((now - *start) / self.duration.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            *start = now - self.easing.invert(1.0 - self.easing.apply(progress)) * self.duration;
        }
    }

    pub fn cancel(&mut self) {
        self.start = None;
    }

    pub fn restart(&mut self, now: f64) {
        self.start = Some(now);
    }

    /// Jumps to the end, unless it has ended already.
    pub fn finish(&mut self) -> Option<Step<T>> {
        self.start.take().map(|_| Step { value: self.value_at(1.0), completed: true })
    }

    pub fn tick(&mut self, now: f64) -> Option<Step<T>> {
        let progress = (now - self.start?) / self.duration;
        if self.duration == 0.0 || progress >= 1.0 {
            return self.finish();
        }
        // `max` also turns NaN into 0.
        Some(Step { value: self.value_at(progress.max(0.0)), completed: false })
    }

    fn value_at(&self, progress: f64) -> T {
        let eased = self.easing.apply(progress);
        self.from.mix(&self.to, if self.reversed { 1.0 - eased } else { eased })
    }
}

/// The running tweens of one owner, one per target. Frames are needed exactly while it has any.
#[derive(Debug, Clone)]
pub struct TweenGroup<K, T> {
    members: Vec<(K, Tween<T>)>,
}

impl<K, T> Default for TweenGroup<K, T> {
    fn default() -> Self {
        Self { members: Vec::new() }
    }
}

impl<K: PartialEq, T: Lerp> TweenGroup<K, T> {
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Adds a tween. The one it replaces is returned, and does not complete.
    pub fn insert(&mut self, target: K, tween: Tween<T>) -> Option<(K, Tween<T>)> {
        let replaced = self.remove(|key| *key == target);
        self.members.push((target, tween));
        replaced
    }

    pub fn get_mut(&mut self, wanted: impl Fn(&K) -> bool) -> Option<&mut Tween<T>> {
        self.members.iter_mut().find(|(key, _)| wanted(key)).map(|(_, tween)| tween)
    }

    /// Takes the first member that `wanted` picks out of the group.
    pub fn remove(&mut self, wanted: impl Fn(&K) -> bool) -> Option<(K, Tween<T>)> {
        let index = self.members.iter().position(|(key, _)| wanted(key))?;
        Some(self.members.remove(index))
    }

    /// Drops every member, and completes none.
    pub fn clear(&mut self) {
        self.members.clear();
    }

    /// Delivers each member's step, and drops those that have ended.
    pub fn tick(&mut self, now: f64, mut deliver: impl FnMut(&K, Step<T>)) {
        self.members.retain_mut(|(target, tween)| {
            if let Some(step) = tween.tick(now) {
                deliver(target, step);
            }
            tween.is_running()
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unit(duration: f64, easing: Easing) -> Tween<f64> {
        Tween::new(0.0, 1.0, duration, easing, 10.0).unwrap()
    }

    const END: Option<Step<f64>> = Some(Step { value: 1.0, completed: true });

    #[test]
    fn easings_follow_their_formulas() {
        let at = |name: &str, t: f64| unit(1.0, name.parse().unwrap()).tick(10.0 + t).unwrap().value;
        assert_eq!(at("linear", 0.25), 0.25);
        assert_eq!(at("in-quad", 0.25), 0.0625);
        assert_eq!(at("out-quad", 0.25), 0.4375);
        assert_eq!((at("in-out-quad", 0.25), at("in-out-quad", 0.75)), (0.125, 0.875));
        assert!("bounce".parse::<Easing>().is_err());
    }

    #[test]
    fn progress_is_clamped_and_nan_is_zero() {
        assert_eq!(unit(1.0, Easing::Linear).tick(3.0).unwrap().value, 0.0);
        assert_eq!(unit(1.0, Easing::Linear).tick(f64::NAN).unwrap().value, 0.0);
    }

    #[test]
    fn a_zero_duration_completes_at_once_and_a_negative_one_is_refused() {
        assert_eq!(unit(0.0, Easing::Linear).tick(10.0), END);
        assert!(Tween::new(0.0, 1.0, -1.0, Easing::Linear, 0.0).is_err());
    }

    #[test]
    fn a_late_tick_delivers_the_end_exactly_once() {
        let mut tween = unit(1.0, Easing::InQuad);
        assert_eq!((tween.tick(500.0), tween.tick(501.0), tween.finish()), (END, None, None));
    }

    #[test]
    fn reverse_gives_one_minus_the_ease() {
        let mut tween = unit(1.0, Easing::InQuad);
        tween.reverse();
        assert_eq!(tween.tick(10.5).unwrap().value, 0.75);
        assert_eq!(tween.tick(11.0), Some(Step { value: 0.0, completed: true }));
    }

    #[test]
    fn cancel_never_completes_finish_does_once_and_restart_rearms() {
        let mut tween = unit(1.0, Easing::Linear);
        tween.cancel();
        assert_eq!((tween.tick(20.0), tween.finish()), (None, None));
        tween.restart(20.0);
        assert_eq!(tween.tick(20.5).unwrap().value, 0.5);
        assert_eq!((tween.finish(), tween.finish(), tween.tick(30.0)), (END, None, None));
    }

    #[test]
    fn colours_round_half_up_and_keep_their_ends() {
        assert_eq!([0_u8; 3].mix(&[255; 3], 0.5), [0x80; 3]);
        assert_eq!([7_u8, 200].mix(&[254, 1], 0.0), [7, 200]);
        assert_eq!([7_u8, 200].mix(&[254, 1], 1.0), [254, 1]);
    }

    #[test]
    fn a_group_keeps_one_tween_per_target_and_drops_those_that_end() {
        let mut group = TweenGroup::default();
        group.insert("a", unit(1.0, Easing::Linear));
        group.insert("b", unit(1.0, Easing::Linear));
        assert!(group.insert("a", unit(4.0, Easing::Linear)).is_some());
        let mut steps = Vec::new();
        group.tick(11.0, |target, step| steps.push((*target, step.value, step.completed)));
        assert_eq!(steps, [("b", 1.0, true), ("a", 0.25, false)]);
        assert_eq!(group.len(), 1);

        group.clear();
        group.tick(99.0, |_, _| panic!("a cleared group completes nothing"));
        assert!(group.is_empty());
    }
}
