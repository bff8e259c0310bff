//! The CPU and the GPU must make the same image of any frames, whatever their source.

use glam::UVec2;
use walld_av::{FrameLayout, Nv12Layout, SourceFrame};
use walld_base::noise::Random;
use walld_base::rect::Rect;

use super::support::{BLUE, GPUS, GREEN, RED, assert_near};
use crate::frames::{FrameImage, FrameTexture};
use crate::gpu::format::TargetFormat;
use crate::output::FrameConverter;

const SMALL: UVec2 = UVec2::new(4, 2);
const LARGE: UVec2 = UVec2::new(6, 4);
const PATCH: Rect = Rect { min: UVec2::new(1, 0), max: UVec2::new(2, 2) };

fn rgba(size: UVec2, damage: Rect, pixels: &[u8]) -> SourceFrame<'_> {
    SourceFrame { layout: FrameLayout::Rgba { size }, damage, pixels }
}

#[test]
fn both_receivers_follow_a_source_that_changes_its_format_and_size() {
    let bt709 = Nv12Layout {
        size: SMALL.into(),
        strides: [4, 4],
        luma_weights: [0.2126, 0.0722],
        is_full_range: false,
        is_deep: false,
        has_alpha: false,
        conversion: None,
    };
    let planes = [16, 60, 120, 235, 200, 100, 50, 30, 110, 150, 110, 150];
    let [red, green, blue] = [RED.repeat(8), GREEN.repeat(2), BLUE.repeat(24)];
    let frames = [
        rgba(SMALL, Rect::from_size(SMALL), &red),
        rgba(SMALL, PATCH, &green),
        rgba(SMALL, Rect::default(), &[]),
        SourceFrame { layout: FrameLayout::Nv12(bt709), damage: Rect::from_size(SMALL), pixels: &planes },
        rgba(LARGE, Rect::from_size(LARGE), &blue),
    ];

    let gpu = GPUS.get().unwrap();
    let converter = FrameConverter::default();
    // Without a size, the texture expects NV12 frames only, and has to adapt.
    for size in [Some(SMALL), None] {
        let mut on_cpu = FrameImage::default();
        let mut on_gpu = FrameTexture::new(&gpu, size, Default::default(), TargetFormat::DISPLAY);
        assert!(!on_gpu.has_frame());
        for frame in frames {
            on_cpu.receive(frame);
            on_gpu.receive(&gpu, frame);
            let uploaded = converter.read_back(&gpu, on_gpu.rgba().unwrap()).unwrap();
            assert_eq!(uploaded.dimensions(), frame.layout.size().into());
            for (uploaded, expected) in uploaded.pixels().zip(on_cpu.image().pixels()) {
                assert_near(*uploaded, expected.0);
            }
        }
        assert!(on_gpu.has_frame());
    }
}

fn noisy_frame(random: &mut Random, size: UVec2) -> (Nv12Layout, Vec<u8>) {
    let stride = size.x.next_multiple_of(4);
    let layout = Nv12Layout {
        size: size.into(),
        strides: [stride; 2],
        luma_weights: [[0.2126, 0.0722], [0.299, 0.114]][random.next_u32() as usize % 2],
        is_full_range: random.next_u32().is_multiple_of(2),
        is_deep: false,
        has_alpha: false,
        conversion: None,
    };
    (layout, (0..stride * (size.y + size.y.div_ceil(2))).map(|_| random.next_u32() as u8).collect())
}

fn nv12(layout: Nv12Layout, pixels: &[u8]) -> SourceFrame<'_> {
    SourceFrame { layout: FrameLayout::Nv12(layout), damage: Rect::from_size(layout.size.into()), pixels }
}

#[test]
fn the_cpu_converts_any_plain_video_frame_as_the_gpu_does() {
    let gpu = GPUS.get().unwrap();
    for seed in 0..20 {
        let random = &mut Random::new(seed);
        let size = UVec2::new(1 + random.next_u32() % 70, 1 + random.next_u32() % 40);
        let (layout, planes) = noisy_frame(random, size);
        let mut on_cpu = FrameImage::default();
        let mut on_gpu = FrameTexture::new(&gpu, Some(size), Default::default(), TargetFormat::DISPLAY);
        on_cpu.receive(nv12(layout, &planes));
        on_gpu.receive(&gpu, nv12(layout, &planes));
        let expected = FrameConverter::default().read_back(&gpu, on_gpu.rgba().unwrap()).unwrap();
        let difference = expected.iter().zip(on_cpu.image().iter()).map(|(a, b)| a.abs_diff(*b)).max();
        // A GPU filters chroma in 8 bits, and the matrix about doubles that error.
        assert!(difference <= Some(3), "{size}: {difference:?}");
    }
}

#[test]
fn a_video_frame_damages_only_the_rows_that_change_and_none_if_it_repeats() {
    let random = &mut Random::new(1);
    let (layout, mut planes) = noisy_frame(random, UVec2::new(8, 21));
    let mut image = FrameImage::default();
    image.receive(nv12(layout, &planes));
    for index in 0..planes.len() {
        let (before, revision) = (image.image().into_owned(), image.revision());
        image.receive(nv12(layout, &planes));
        assert_eq!(image.changed_since(Some(revision)).area(), 0);

        planes[index] ^= 0x80;
        image.receive(nv12(layout, &planes));
        let damage = image.changed_since(Some(revision));
        assert!(damage.size().y <= 4);
        for ((_, y, old), new) in before.enumerate_pixels().zip(image.image().pixels()) {
            assert!(old == new || (damage.min.y..damage.max.y).contains(&y), "byte {index}, row {y}");
        }
    }
}

#[test]
fn an_image_knows_what_has_changed_since_a_recent_revision() {
    let whole = Rect::from_size(SMALL);
    let mut image = FrameImage::default();
    image.receive(rgba(SMALL, whole, &RED.repeat(8)));
    let first = image.revision();
    assert_eq!(image.changed_since(Some(first)), Rect::default());
    assert_eq!(image.changed_since(None), whole);

    image.receive(rgba(SMALL, PATCH, &GREEN.repeat(2)));
    assert_eq!(image.changed_since(Some(first)), PATCH);
    for _ in 0..100 {
        image.receive(rgba(SMALL, Rect::default(), &[]));
    }
    assert_eq!(image.changed_since(Some(first)), whole);
}
