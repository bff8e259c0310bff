//! Resamples images on the CPU.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::sync_channel;

use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use glam::{DVec2, UVec2, Vec2};
use image::RgbaImage;
use rayon::ThreadPoolBuilder;
use walld_base::parallel;

/// The source bytes that justify one more thread. With less work, a thread costs more than it saves.
const BYTES_PER_THREAD: usize = 8 << 20;
/// A source of up to this many bytes is resized on the calling thread. Copying it costs less than starting a thread.
const MAX_INLINE_BYTES: usize = 1 << 20;

pub fn image_size(image: &RgbaImage) -> UVec2 {
    image.dimensions().into()
}

/// Resamples a whole image. The channels are filtered as they are, so premultiply the image first.
pub fn resize(image: &RgbaImage, size: UVec2, filter: FilterType) -> RgbaImage {
    resize_part(image, Vec2::ZERO, image_size(image).as_vec2(), size, filter)
}

/// Resamples the part of an image that lies between the corners `min` and `max`.
pub fn resize_part(image: &RgbaImage, min: Vec2, max: Vec2, size: UVec2, filter: FilterType) -> RgbaImage {
    // The resizer refuses a crop that is empty or reaches outside the image.
    let extent = image_size(image).as_dvec2();
    let corner = min.as_dvec2().max(DVec2::ZERO).min(extent - 1e-3);
    let part = max.as_dvec2().max(corner + 1e-4).min(extent) - corner;
    let options = ResizeOptions::new()
        .resize_alg(ResizeAlg::Convolution(filter))
        .use_alpha(false)
        .crop(corner.x, corner.y, part.x, part.y);

    // The resizer must always run in a pool. Outside one it starts rayon's global pool, whose threads never end.
    let is_in_pool = rayon::current_thread_index().is_some();
    if image.len() <= MAX_INLINE_BYTES && !is_in_pool {
        let image = image.clone();
        run_in_threadless_pool(move || resample(&image, size, &options))
    } else {
        parallel::install(image.len() / BYTES_PER_THREAD + 1, || resample(image, size, &options))
    }
}

/// Scales a frame up as the compositor would: the one pixel of a flat colour, or a reduced buffer.
pub fn enlarge(image: RgbaImage, size: UVec2) -> RgbaImage {
    match image_size(&image) {
        UVec2::ONE => RgbaImage::from_pixel(size.x, size.y, image[(0, 0)]),
        own if own == size => image,
        _ => resize(&image, size, FilterType::Bilinear),
    }
}

fn resample(image: &RgbaImage, size: UVec2, options: &ResizeOptions) -> RgbaImage {
    let source =
        ImageRef::new(image.width(), image.height(), image, PixelType::U8x4).expect("the length fits the size");
    let mut resized = RgbaImage::new(size.x, size.y);
    let mut target =
        Image::from_slice_u8(size.x, size.y, &mut resized, PixelType::U8x4).expect("the length fits the size");
    Resizer::new().resize(&source, &mut target, options).expect("the crop lies inside the image");
    resized
}

/// Runs `work` in a pool whose only worker is the calling thread, which must not be in a pool already.
///
/// Rayon's own `use_current_thread` would keep the thread in the pool for good, and leak the pool.
fn run_in_threadless_pool<R: Send + 'static>(work: impl FnOnce() -> R + Send + 'static) -> R {
    let mut worker = None;
    let builder = ThreadPoolBuilder::new().num_threads(1).spawn_handler(|thread| {
        worker = Some(thread);
        Ok(())
    });
    let pool = builder.build().expect("a pool that starts no thread cannot fail");
    let (sender, receiver) = sync_channel(1);
    // Rayon aborts the process if a spawned job panics.
    pool.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(work)))));
    // The worker of a dropped pool returns once it has run the queued jobs.
    drop(pool);
    worker.expect("the pool has one worker").run();
    receiver.recv().expect("the job has run").unwrap_or_else(|panic| resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threadless_pool_runs_on_the_calling_thread_and_then_releases_it() {
        let inside = run_in_threadless_pool(|| (std::thread::current().id(), rayon::current_num_threads()));
        assert_eq!(inside, (std::thread::current().id(), 1));
        assert_eq!(rayon::current_thread_index(), None);
    }

    #[test]
    fn a_crop_of_a_small_or_a_large_image_keeps_its_colour() {
        for side in [16, 2048] {
            let halves = RgbaImage::from_fn(side, side, |_, y| [if y < side / 2 { 10 } else { 200 }; 4].into());
            let extent = Vec2::splat(side as f32);
            let bottom = resize_part(&halves, extent * 0.75, extent, UVec2::splat(4), FilterType::Bilinear);
            assert!(bottom.iter().all(|&level| level == 200), "{side}");
        }
    }
}
