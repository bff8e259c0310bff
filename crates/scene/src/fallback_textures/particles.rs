//! Maps the names of the stock particle textures to their sizes and shapes.

use super::Painter::{Alpha, Color, Normals};
use super::{FallbackMatch, FallbackTexture, Painter, shapes, without_number};

/// An unknown name gets the texture of the most similar known one, if their Jaro-Winkler similarity is above this.
const MIN_SIMILARITY: f64 = 0.8;

const fn small(painter: Painter) -> FallbackTexture {
    FallbackTexture::new([128; 2], [1; 2], painter)
}

const fn tall(width: u32, painter: Painter) -> FallbackTexture {
    FallbackTexture::new([width, 256], [1; 2], painter)
}

const fn sheet(columns: u32, rows: u32, painter: Painter) -> FallbackTexture {
    FallbackTexture::new([64; 2], [columns, rows], painter)
}

/// The texture for a name that resembles no other.
const HALO: FallbackTexture = small(Alpha(shapes::halo));

/// The file names of each texture, separated by spaces. A `#` at the end of a name stands for any number.
const TEXTURES: &[(&str, FallbackTexture)] = &[
    ("halo", HALO),
    ("halo_2", small(Alpha(|pixel| shapes::glow(pixel, 0.2, 0.3)))),
    ("halo_3", small(Alpha(|pixel| shapes::glow(pixel, 0.25, 0.1) + 0.12 * shapes::ring(pixel, 0.7, 0.12)))),
    ("halo_4", small(Alpha(|pixel| shapes::glow(pixel, 0.09, 0.16)))),
    ("halo_5", small(Alpha(|pixel| 0.8 * shapes::ring(pixel, 0.55, 0.22)))),
    ("halo_6", small(Alpha(|pixel| shapes::disc(pixel, 0.6, 1.0)))),
    ("sharp_halo circle", small(Alpha(|pixel| shapes::disc(pixel, 0.9, 0.96)))),
    ("ring", small(Alpha(|pixel| shapes::ring(pixel, 0.8, 0.05)))),
    ("chromaticdot", small(Color(shapes::chromatic_dot))),
    ("fog1", sheet(8, 8, Alpha(|pixel| 0.3 * shapes::smoke(pixel)))),
    ("fog2", sheet(8, 8, Color(shapes::grey_wisps))),
    ("fog3 smoke1 smoke3", sheet(8, 8, Alpha(|pixel| 0.6 * shapes::smoke(pixel)))),
    ("smoke2", sheet(8, 8, Alpha(|pixel| 1.3 * shapes::smoke(pixel)))),
    ("debris#", sheet(8, 1, Alpha(shapes::debris))),
    ("drop", tall(64, Alpha(shapes::falling_drop))),
    ("light_shafts_0 light_shafts_1", tall(128, Alpha(shapes::light_shafts))),
    ("light_shafts_3 light_shafts_6", tall(64, Alpha(shapes::light_shafts))),
    ("light_shafts_4", tall(256, Alpha(shapes::light_shafts))),
    ("light_shafts_2 light_shafts_5", tall(256, Alpha(shapes::radial_light_shafts))),
    ("fire1", sheet(8, 8, Alpha(shapes::flame))),
    ("fire2", sheet(8, 4, Alpha(shapes::flame))),
    ("fire3", sheet(16, 8, Alpha(shapes::flame))),
    ("flare_0", tall(256, Alpha(shapes::ray_flare))),
    ("flare_1", tall(256, Alpha(shapes::cross_flare))),
    ("flare_2", tall(256, Alpha(shapes::ring_flare))),
    ("star", small(Alpha(shapes::star))),
    ("star_0", small(Alpha(shapes::five_pointed_star))),
    ("sparks_sheet", sheet(2, 2, Alpha(shapes::spark))),
    ("sickle", small(Alpha(shapes::sickle))),
    ("splash_1", sheet(8, 8, Alpha(shapes::splash))),
    ("hose_2", tall(64, Alpha(shapes::narrow_stream))),
    ("hose_4", tall(256, Alpha(|pixel| 0.6 * shapes::wide_stream(pixel)))),
    ("hose_4_bright", tall(256, Alpha(shapes::wide_stream))),
    ("beam_0", FallbackTexture::new([32, 4], [1; 2], Alpha(shapes::even_beam))),
    ("beam_1", tall(64, Alpha(shapes::wide_beam))),
    ("beam_2", tall(256, Alpha(shapes::narrow_beam))),
    ("beam_2_fade", tall(256, Alpha(shapes::fading_narrow_beam))),
    ("lightning1", sheet(8, 8, Alpha(shapes::lightning))),
    ("lightning2", FallbackTexture::new([128, 64], [4, 8], Alpha(shapes::lightning))),
    ("lightning3", FallbackTexture::new([128, 64], [5, 10], Alpha(shapes::lightning))),
    ("leaves#", sheet(6, 5, Color(shapes::leaf))),
    ("rosepetals", sheet(5, 1, Color(shapes::petal))),
    ("rain#", FallbackTexture::new([256, 256], [2; 2], Alpha(shapes::rain_streaks))),
    ("snow", sheet(2, 2, Alpha(shapes::snowflake))),
    ("rain_drops_sheet", sheet(4, 4, Alpha(shapes::drop_on_glass))),
    ("ripple_single", sheet(7, 2, Alpha(shapes::ripple))),
    ("wave", sheet(6, 4, Alpha(shapes::ripple))),
    ("bubble1", FallbackTexture::new([85, 102], [6, 5], Color(|pixel| shapes::bubble(pixel, [1.0, 1.2])))),
    ("bubble2", FallbackTexture::new([102, 85], [5, 6], Color(|pixel| shapes::bubble(pixel, [1.2, 1.0])))),
    ("bubble3", sheet(8, 8, Color(shapes::bursting_bubble))),
    ("glyph_#", tall(256, Alpha(shapes::magic_circle))),
    ("square", small(Alpha(shapes::square))),
    ("triangle", small(Alpha(shapes::triangle))),
    ("hexagon", small(Alpha(shapes::hexagon))),
    ("heart", small(Alpha(shapes::heart))),
];

/// `path` is relative to the folder `particle`. Only its file name counts.
pub fn find(path: &str) -> FallbackMatch {
    let name = path.rsplit('/').next().unwrap_or(path);
    if name.contains("normal") {
        return FallbackMatch { texture: normal_map(name), is_exact: true };
    }
    let known = || TEXTURES.iter().flat_map(|(names, texture)| names.split(' ').map(move |known| (known, *texture)));
    let is_same = |known: &str| known == name || known.strip_suffix('#') == Some(without_number(name));
    if let Some((_, texture)) = known().find(|(known, _)| is_same(known)) {
        return FallbackMatch { texture, is_exact: true };
    }
    let scored = known().map(|(known, texture)| (strsim::jaro_winkler(known, name), texture));
    let closest = scored.filter(|(score, _)| *score > MIN_SIMILARITY).max_by(|(a, _), (b, _)| a.total_cmp(b));
    FallbackMatch { texture: closest.map_or(HALO, |(_, texture)| texture), is_exact: false }
}

/// Derives a normal map from the texture that has the same name without `normal`, by taking its alpha as a height.
fn normal_map(name: &str) -> FallbackTexture {
    let base = find(name.replace("normal", "").trim_matches('_')).texture;
    let painter = match base.painter {
        // A ring's normal map is wider and smoother than the ring itself.
        _ if name.contains("ring") => Normals(|pixel| shapes::ring(pixel, 0.6, 0.2)),
        Alpha(height) => Normals(height),
        Color(_) | Normals(_) => Normals(shapes::halo),
    };
    FallbackTexture { painter, ..base }
}
