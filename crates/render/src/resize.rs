use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use glam::{UVec2, Vec2};
use image::RgbaImage;

/// Of the source. With less to do, a thread costs more than it saves.
const BYTES_A_THREAD: usize = 8 << 20;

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
    let mut target = RgbaImage::new(size.x, size.y);
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(image.len() / BYTES_A_THREAD + 1);
    let (row_bytes, band_rows) = (4 * size.x as usize, (size.y as usize).div_ceil(threads));
    let resize_band = |(index, band): (usize, &mut [u8])| {
        let (rows, row_height) = (band.len() / row_bytes, part.y / f64::from(size.y));
        let top = least.y + (index * band_rows) as f64 * row_height;
        let height = (rows as f64 * row_height).min(extent.y - top);
        let mut band =
            Image::from_slice_u8(size.x, rows as u32, band, PixelType::U8x4).expect("the length fits the size");
        Resizer::new()
            .resize(&source, &mut band, &options.crop(least.x, top, part.x, height))
            .expect("the part lies inside the picture");
    };
    let mut bands = target.chunks_mut(band_rows * row_bytes).enumerate();
    std::thread::scope(|scope| {
        let own = bands.next();
        bands.for_each(|band| drop(scope.spawn(|| resize_band(band))));
        own.into_iter().for_each(resize_band);
    });
    target
}

/// Scales a frame up as the compositor would: the one pixel of a flat colour, or a reduced buffer.
pub fn enlarge(image: RgbaImage, size: UVec2) -> RgbaImage {
    match size_of(&image) {
        UVec2::ONE => RgbaImage::from_pixel(size.x, size.y, image[(0, 0)]),
        own if own == size => image,
        _ => resize(&image, size, FilterType::Bilinear),
    }
}
