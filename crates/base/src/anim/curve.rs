//! A keyframed Bézier curve, solved for whole frames.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::easing::Easing;

/// A keyframe. Its Bézier handles are `[x, y]` offsets, with x in halves of the segment's length.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct CurveKey {
    pub frame: i32,
    pub value: f32,
    pub in_handle: [f32; 2],
    pub out_handle: [f32; 2],
    /// Whether the segment that ends at this key holds its start value instead of interpolating.
    pub step: bool,
    /// Shapes the segment that starts at this key, in place of the handles.
    pub easing: Option<Easing>,
}

/// One component of a timeline: a value for each whole frame.
#[derive(Debug)]
pub struct Curve {
    keys: Vec<CurveKey>,
    /// A cache of solved frames, each as `frame << 32 | value bits`, indexed by the frame modulo the cache's length.
    solved: Box<[AtomicU64]>,
}

/// Marks an empty cache slot. It stands for frame -1, which is never asked for.
const UNSOLVED: u64 = u64::MAX;
/// The bisection of a segment stops within this many frames of the wanted one.
const FRAME_TOLERANCE: f64 = 0.01;
const MAX_BISECTIONS: usize = 1000;

impl Curve {
    /// Drops every key whose frame is not above the previous key's, and caches about `cache_frames` solved frames.
    ///
    /// With `wrap_at`, the curve returns to its first value at that frame.
    pub fn new(mut keys: Vec<CurveKey>, wrap_at: Option<i32>, cache_frames: usize) -> Self {
        keys.dedup_by(|key, previous| key.frame <= previous.frame);
        if let Some(length) = wrap_at {
            close_loop(&mut keys, length);
        }
        let slots = cache_frames.max(2).next_power_of_two();
        Self { keys, solved: (0..slots).map(|_| AtomicU64::new(UNSOLVED)).collect() }
    }

    /// Returns whether every frame has the same value.
    pub fn is_constant(&self) -> bool {
        self.keys.windows(2).all(|pair| is_flat(&pair[0], &pair[1]))
    }

    #[inline]
    pub fn value_at(&self, frame: u32) -> f32 {
        let slot = &self.solved[frame as usize & (self.solved.len() - 1)];
        let entry = slot.load(Relaxed);
        if (entry >> 32) as u32 == frame {
            return f32::from_bits(entry as u32);
        }
        let value = self.solve(frame as i32);
        slot.store(u64::from(frame) << 32 | u64::from(value.to_bits()), Relaxed);
        value
    }

    fn solve(&self, frame: i32) -> f32 {
        let next = self.keys.partition_point(|key| key.frame <= frame);
        match (self.keys[..next].last(), self.keys.get(next)) {
            (None, None) => 0.0,
            (Some(key), None) | (None, Some(key)) => key.value,
            (Some(from), Some(to)) if from.frame == frame || to.step => from.value,
            (Some(from), Some(to)) => solve_segment(from, to, frame as f32),
        }
    }
}

fn is_flat(from: &CurveKey, to: &CurveKey) -> bool {
    from.value == to.value && (to.step || (from.out_handle[1] == 0.0 && to.in_handle[1] == 0.0))
}

/// Ends the curve at frame `length` with the value and slope that it starts with.
fn close_loop(keys: &mut Vec<CurveKey>, length: i32) {
    if keys.len() < 2 {
        return;
    }
    let first = keys[0];
    keys.truncate(keys.partition_point(|key| key.frame <= length).max(1));
    if keys.last().is_some_and(|key| key.frame != length) {
        keys.push(CurveKey { frame: length, ..CurveKey::default() });
    }
    if let Some(last) = keys.last_mut() {
        last.value = first.value;
        last.in_handle = first.out_handle.map(|component| -component);
    }
}

/// Finds the Bézier parameter for `frame` by bisection, and returns the value there.
fn solve_segment(from: &CurveKey, to: &CurveKey, frame: f32) -> f32 {
    let start = from.frame as f32;
    let end = to.frame as f32;
    if let Some(easing) = from.easing {
        let progress = easing.apply(f64::from((frame - start) / (end - start)));
        return from.value + (to.value - from.value) * progress as f32;
    }
    let half = (end - start) * 0.5;
    let xs = [start, half * from.out_handle[0] + start, half * to.in_handle[0] + end, end];
    let ys = [from.value, from.value + from.out_handle[1], to.value + to.in_handle[1], to.value];

    let mut t = 0.0_f32;
    let mut stride = 0.999_f32;
    for _ in 0..MAX_BISECTIONS {
        let x = bezier(xs, t);
        // Once the stride has underflowed, further rounds would not move `t`.
        if f64::from((x - frame).abs()) < FRAME_TOLERANCE || stride == 0.0 {
            break;
        }
        stride *= 0.5;
        t += if x > frame { -stride } else { stride };
    }
    bezier(ys, t.clamp(0.0, 1.0))
}

fn bezier(points: [f32; 4], t: f32) -> f32 {
    let u = 1.0 - t;
    (u * u * u) * points[0] + (3.0 * u * u * t) * points[1] + (3.0 * u * t * t) * points[2] + (t * t * t) * points[3]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(frame: i32, value: f32) -> CurveKey {
        CurveKey { frame, value, ..CurveKey::default() }
    }

    #[test]
    fn default_handles_ease_and_zero_handles_do_not() {
        let eased = |key| CurveKey { in_handle: [-1.0, 0.0], out_handle: [1.0, 0.0], ..key };
        let straight = Curve::new(vec![key(0, 0.0), key(100, 1.0)], None, 2);
        let smooth = Curve::new(vec![eased(key(0, 0.0)), eased(key(100, 1.0))], None, 2);
        assert!((straight.value_at(10) - 0.1).abs() < 1e-3);
        assert!(smooth.value_at(10) < 0.03 && smooth.value_at(90) > 0.97);
    }

    #[test]
    fn keys_out_of_order_are_dropped_not_sorted() {
        let curve = Curve::new(vec![key(5, 1.0), key(2, 9.0), key(5, 9.0), key(6, 2.0)], None, 8);
        assert_eq!([0, 2, 5, 6, 99].map(|frame| curve.value_at(frame)), [1.0, 1.0, 1.0, 2.0, 2.0]);
    }

    #[test]
    fn a_small_cache_gives_the_same_values() {
        let keys = vec![key(0, 0.0), key(20, 3.0), CurveKey { step: true, ..key(30, -1.0) }];
        let small = Curve::new(keys.clone(), Some(40), 2);
        let large = Curve::new(keys, Some(40), 64);
        for frame in (0..=40).chain((0..=40).rev()) {
            assert_eq!(small.value_at(frame), large.value_at(frame));
        }
        assert_eq!([29, 30, 40].map(|frame| small.value_at(frame)), [3.0, -1.0, 0.0]);
    }
}
