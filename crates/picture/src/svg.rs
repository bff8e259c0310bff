//! Draws an SVG with resvg, at the size that it is shown at.

use glam::Vec2;
use image::RgbaImage;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::{Database, Family};
use resvg::usvg::{FontdbResolver, ImageHrefResolver, Options, Resolvers, Tree};
use walld_format::image::{DecodeOptions, ImageInfo, Scaling};
use walld_format::{Blob, ErrorKind};

use crate::{Picture, Result};

const GZIP_SIGNATURE: &[u8] = &[0x1f, 0x8b];
/// A drawing that claims a larger size counts as this large. Its size decides only its shape, and the fit `center`.
const MAX_OWN_SIDE: f32 = 16_384.0;
/// A smaller one counts as this large, so that its shape survives the rounding to whole pixels.
const MIN_FRACTIONAL_SIDE: f32 = 256.0;

pub struct Svg(Tree);

impl Svg {
    pub fn open(blob: &Blob) -> Result<Self> {
        // A drawing may hold pictures, but it may not name a file.
        let image_href = ImageHrefResolver { resolve_string: Box::new(|_, _, _| None), ..ImageHrefResolver::default() };
        let resolvers = Resolvers { image_href, font: &FontdbResolver::new(system_fonts) };
        let bytes = blob.bytes()?;
        let tree = if bytes.starts_with(GZIP_SIGNATURE) {
            Tree::from_data(&bytes, &Options::default(), &resolvers)
        } else {
            Tree::from_str(&walld_base::text::decode(&bytes), &Options::default(), &resolvers)
        };
        tree.map(Self).map_err(|cause| ErrorKind::invalid(format!("this SVG is damaged, or cut short: {cause}")))
    }

    fn own_size(&self) -> Vec2 {
        Vec2::new(self.0.size().width(), self.0.size().height())
    }
}

impl Picture for Svg {
    fn info(&self) -> ImageInfo {
        let size = self.own_size();
        let min_side = if size.fract() == Vec2::ZERO { 1.0 } else { MIN_FRACTIONAL_SIDE };
        let size = size * size.max_element().clamp(min_side, MAX_OWN_SIDE) / size.max_element();
        let size = size.round().max(Vec2::ONE).as_uvec2().into();
        ImageInfo { size, scaling: Scaling::Vector, ..ImageInfo::default() }
    }

    fn next_frame(&mut self, options: DecodeOptions) -> Result<RgbaImage> {
        let size = glam::UVec2::from(self.info().size).as_vec2() * options.shown_scale.min(options.max_scale);
        // The margin keeps a rounding error from adding a pixel, which would have the picture resampled.
        let size = (size - 0.01).ceil().max(Vec2::ONE);
        let no_room = || ErrorKind::invalid("it is too large to draw");
        let mut pixmap = Pixmap::new(size.x as u32, size.y as u32).ok_or_else(no_room)?;
        let scale = size / self.own_size();
        resvg::render(&self.0, Transform::from_scale(scale.x, scale.y), &mut pixmap.as_mut());
        RgbaImage::from_raw(pixmap.width(), pixmap.height(), pixmap.take_demultiplied()).ok_or_else(no_room)
    }
}

/// The database takes one name for each generic family, whether or not that is installed. Text in it would be left out.
fn system_fonts() -> Database {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    let installed = Vec::from_iter(fonts.faces().filter_map(|face| Some(face.families.first()?.0.clone())));
    let choose = |family: Family, word: &str| {
        let named = installed.iter().find(|name| *name == fonts.family_name(&family));
        let similar = installed.iter().filter(|name| name.contains(word)).min_by_key(|name| name.len());
        named.or(similar).or(installed.first()).cloned().unwrap_or_default()
    };
    let [serif, sans, mono] =
        [choose(Family::Serif, "Serif"), choose(Family::SansSerif, "Sans"), choose(Family::Monospace, "Mono")];
    fonts.set_serif_family(serif);
    fonts.set_sans_serif_family(sans);
    fonts.set_monospace_family(mono);
    fonts
}
