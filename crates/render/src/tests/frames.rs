//! The CPU and the GPU must make the same image of any frames, whatever their source.

use glam::UVec2;
use walld_av::{FrameLayout, Nv12Layout, SourceFrame};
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
