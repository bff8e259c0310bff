//! Plasma's wallpapers: a folder with one picture in several sizes, and perhaps a dark form of each.

use std::path::{Path, PathBuf};

use glam::Vec2;

use super::layout::children;
use super::{Conditions, Dependencies, Entry, Wallpaper};
use crate::json::{self, JsonExt};
use crate::{Blob, Error, ErrorKind, InFile};

const LIGHT_FOLDER: &str = "contents/images";
const DARK_FOLDER: &str = "contents/images_dark";

pub fn is_wallpaper(folder: &Path) -> bool {
    folder.join(LIGHT_FOLDER).is_dir()
}

/// Distributions link these pictures to files elsewhere. Such a wallpaper has no script, so the links are followed.
pub fn open(folder: &Path, conditions: &Conditions) -> Result<Wallpaper, Error> {
    let [light, dark] = [LIGHT_FOLDER, DARK_FOLDER].map(|name| sized_pictures(&folder.join(name)));
    let depends_on = Dependencies {
        screen_size: light.len().max(dark.len()) > 1,
        color_scheme: !dark.is_empty(),
        ..Dependencies::default()
    };
    let pictures = if conditions.prefers_dark && !dark.is_empty() { dark } else { light };
    let missing = || ErrorKind::invalid(format!("this wallpaper of Plasma's has no picture in {LIGHT_FOLDER}"));
    let path = best_for_screen(pictures, conditions.screen_size).ok_or_else(missing).in_file(folder.display())?;
    let mut wallpaper = Wallpaper::of_picture(&path)?;
    wallpaper.project.title = read_title(folder);
    Ok(Wallpaper { depends_on, ..wallpaper })
}

/// Returns the item that loses the least to the screen. A wrong shape counts most, then too few pixels.
pub fn best_for_screen<T>(sized: Vec<(Vec2, T)>, screen: Vec2) -> Option<T> {
    let loss = |size: Vec2| {
        let ratios = (screen / size).map(f32::ln);
        let enlargement = ratios.max_element();
        2.0 * (ratios.x - ratios.y).abs() + if enlargement > 0.0 { enlargement } else { -0.05 * enlargement }
    };
    sized.into_iter().min_by(|(a, _), (b, _)| loss(*a).total_cmp(&loss(*b))).map(|(_, item)| item)
}

/// A picture's name is its size, such as `1920x1080.png`. One with another name is the last choice.
fn sized_pictures(folder: &Path) -> Vec<(Vec2, PathBuf)> {
    let size_of = |path: &Path| {
        let (width, height) = path.file_stem()?.to_str()?.split_once(['x', 'X'])?;
        Some(Vec2::new(width.parse::<u16>().ok()?.into(), height.parse::<u16>().ok()?.into()).max(Vec2::ONE))
    };
    let is_picture = |path: &PathBuf| matches!(Entry::from_file_name(&path.to_string_lossy()), Some(Entry::Image(_)));
    let mut paths: Vec<_> = children(folder).filter(is_picture).filter(|path| path.is_file()).collect();
    paths.sort();
    paths.into_iter().map(|path| (size_of(&path).unwrap_or(Vec2::ONE), path)).collect()
}

fn read_title(folder: &Path) -> Option<String> {
    let open = |name| Blob::open(&folder.join(name)).ok();
    let from_json = || Some(json::read(&open("metadata.json")?).ok()?.field("KPlugin")?.text("Name")?.to_owned());
    let from_desktop_file = || {
        open("metadata.desktop")?
            .text()
            .ok()?
            .lines()
            .find_map(|line| Some(line.strip_prefix("Name=")?.trim().to_owned()))
    };
    from_json().or_else(from_desktop_file).filter(|title| !title.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_picture_has_the_screens_shape_and_enough_pixels() {
        let sizes = [(640, 480), (1280, 1024), (1920, 1080), (2560, 1600), (5120, 2880), (1080, 1920)];
        let to_vector = |(width, height): (u16, u16)| Vec2::new(width.into(), height.into());
        let best =
            |screen| best_for_screen(sizes.map(|size| (to_vector(size), size)).into(), to_vector(screen)).unwrap();
        let screens = [(1366, 768), (2560, 1440), (1920, 1200), (1440, 2560), (3440, 1440)];
        assert_eq!(screens.map(best), [(1920, 1080), (5120, 2880), (2560, 1600), (1080, 1920), (5120, 2880)]);
    }
}
