//! Tweens: animations of a fixed duration in real time. `now` is in seconds on any monotonic clock.

use super::easing::Easing;
use super::lerp::Lerp;

/// The value of a tween at one tick.
#[derive(Debug, Clone, PartialEq)]
pub struct TweenStep<T> {
    pub value: T,
    /// Whether this is the end value, after which the tween yields nothing more.
    pub completed: bool,
}

#[derive(Debug, Clone)]
pub struct Tween<T> {
    from: T,
    to: T,
    duration: f64,
    easing: Easing,
    reversed: bool,
    /// The start time, or `None` once the tween has completed.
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

    /// Runs the eased amount from 1 to 0 instead. A second call undoes the first.
    pub fn reverse(&mut self) {
        self.reversed = !self.reversed;
    }

    /// Reverses the tween, and moves its start time so that it goes back from its current value without a jump.
    pub fn reverse_from_current(&mut self, now: f64) {
        self.reverse();
        if let Some(start) = &mut self.start {
            let progress = ((now - *start) / self.duration.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            *start = now - self.easing.invert(1.0 - self.easing.apply(progress)) * self.duration;
        }
    }

    /// Jumps to the end and returns the end value, or `None` if the tween has already completed.
    pub fn finish(&mut self) -> Option<TweenStep<T>> {
        self.start.take().map(|_| TweenStep { value: self.value_at(1.0), completed: true })
    }

    /// Returns the value at `now`, or `None` if the tween has already completed.
    pub fn tick(&mut self, now: f64) -> Option<TweenStep<T>> {
        let progress = (now - self.start?) / self.duration;
        if self.duration == 0.0 || progress >= 1.0 {
            return self.finish();
        }
        // `max` also turns NaN into 0.
        Some(TweenStep { value: self.value_at(progress.max(0.0)), completed: false })
    }

    fn value_at(&self, progress: f64) -> T {
        let eased = self.easing.apply(progress);
        self.from.mix(&self.to, if self.reversed { 1.0 - eased } else { eased })
    }
}

/// A set of running tweens, with at most one for each target. Its owner needs frames exactly while it is not empty.
#[derive(Debug, Clone)]
pub struct TweenGroup<K, T> {
    tweens: Vec<(K, Tween<T>)>,
}

impl<K, T> Default for TweenGroup<K, T> {
    fn default() -> Self {
        Self { tweens: Vec::new() }
    }
}

impl<K: PartialEq, T: Lerp> TweenGroup<K, T> {
    pub fn is_empty(&self) -> bool {
        self.tweens.is_empty()
    }

    pub fn len(&self) -> usize {
        self.tweens.len()
    }

    /// Adds a tween, and returns the one that it replaces, which never completes.
    pub fn insert(&mut self, target: K, tween: Tween<T>) -> Option<(K, Tween<T>)> {
        let replaced = self.remove(|key| *key == target);
        self.tweens.push((target, tween));
        replaced
    }

    pub fn get_mut(&mut self, matches: impl Fn(&K) -> bool) -> Option<&mut Tween<T>> {
        self.tweens.iter_mut().find(|(key, _)| matches(key)).map(|(_, tween)| tween)
    }

    /// Removes and returns the first tween whose target matches.
    pub fn remove(&mut self, matches: impl Fn(&K) -> bool) -> Option<(K, Tween<T>)> {
        let index = self.tweens.iter().position(|(key, _)| matches(key))?;
        Some(self.tweens.remove(index))
    }

    /// Passes each tween's value at `now` to `on_step`, and drops the tweens that have completed.
    pub fn tick(&mut self, now: f64, mut on_step: impl FnMut(&K, TweenStep<T>)) {
        self.tweens.retain_mut(|(target, tween)| {
            if let Some(step) = tween.tick(now) {
                on_step(target, step);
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

    const END: Option<TweenStep<f64>> = Some(TweenStep { value: 1.0, completed: true });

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
        assert_eq!(tween.tick(11.0), Some(TweenStep { value: 0.0, completed: true }));
    }

    #[test]
    fn finish_completes_exactly_once() {
        let mut tween = unit(1.0, Easing::Linear);
        assert_eq!(tween.tick(10.5).unwrap().value, 0.5);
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
    }
}
