use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use glam::{UVec2, Vec2};
use image::RgbaImage;

pub fn size_of(image: &RgbaImage) -> UVec2 {
    image.dimensions().into()
}

/// Resamples a whole picture. Its channels are filtered as they are, so premultiply it first.
pub fn resize(image: &RgbaImage, size: UVec2, filter: FilterType) -> RgbaImage {
    resize_part(image, Vec2::ZERO, size_of(image).as_vec2(), size, filter)
}

/// Resamples the part of a picture between two corners.
pub fn resize_part(image: &RgbaImage, least: Vec2, greatest: Vec2, size: UVec2, filter: FilterType) -> RgbaImage {
    let extent = size_of(image).as_dvec2();
    let least = least.as_dvec2().max(Default::default()).min(extent - 1e-3);
    let part = greatest.as_dvec2().max(least + 1e-4).min(extent) - least;
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter)).use_alpha(false);
    let source =
        ImageRef::new(image.width(), image.height(), image, PixelType::U8x4).expect("the length fits the size");
    let mut target = Image::new(size.x, size.y, PixelType::U8x4);
    Resizer::new()
        .resize(&source, &mut target, &options.crop(least.x, least.y, part.x, part.y))
        .expect("the part lies inside the picture");
    RgbaImage::from_raw(size.x, size.y, target.into_vec()).expect("the length fits the size")
}

/// Scales a frame up as the compositor would: the one pixel of a flat colour, or a reduced buffer.
pub fn enlarge(image: RgbaImage, size: UVec2) -> RgbaImage {
    match size_of(&image) {
        UVec2::ONE => RgbaImage::from_pixel(size.x, size.y, image[(0, 0)]),
        own if own == size => image,
        _ => resize(&image, size, FilterType::Bilinear),
    }
}
