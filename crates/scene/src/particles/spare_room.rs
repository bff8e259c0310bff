//! Shrinks the lists of a particle system after a burst.

/// A list that has no more room than this is left alone, so that a small system never allocates in a step.
const MIN_CAPACITY: usize = 256;

/// Frees most of a list that is mostly unused. Otherwise systems that burst in turn would each keep their largest size.
pub fn release_spare_room<T>(list: &mut Vec<T>) {
    if list.capacity() > MIN_CAPACITY.max(4 * list.len()) {
        list.shrink_to(2 * list.len());
    }
}
