//! Reads the properties of a scene that need not be loaded, and checks the files that a user gives for them.

use std::panic::catch_unwind;
use std::path::Path;

use walld_format::video::is_video;
use walld_format::{Blob, Error, ErrorKind, InFile, image};
use walld_scene::properties::{Properties, Property, PropertyValue};

use crate::library::Location;

/// A panic in the reader of an untrusted file must cost only this result.
const CRASHED: &str = "walld crashed while reading it; please report this";

pub fn read_properties(location: &Location) -> Result<Properties, String> {
    let read = || location.open().map(|wallpaper| Properties::from_wallpaper(&wallpaper));
    catch_unwind(read).map_err(|_| CRASHED)?.map_err(|error| error.to_string())
}

/// Returns the path that `value` gives for a picture or a video, unless that is the scene's own choice.
pub fn chosen_texture(property: &Property, value: &PropertyValue) -> Option<String> {
    Some(value.to_text()).filter(|path| property.takes_texture() && *value != property.default && !path.is_empty())
}

/// Fails if `value` names a picture or a video that the scene at `location` could not show.
pub fn check(location: &Location, property: &Property, value: &PropertyValue) -> Result<(), String> {
    chosen_texture(property, value).map_or(Ok(()), |path| check_texture(location, &path))
}

/// A relative path is one of the scene's own files.
pub fn check_texture(location: &Location, path: &str) -> Result<(), String> {
    let check = || -> Result<(), Error> {
        let blob = if Path::new(path).is_absolute() {
            Blob::open(&walld_base::text::to_path(path))?
        } else {
            let missing = || ErrorKind::invalid("the scene has no such file; give the whole path of a file outside it");
            location.open()?.package.find(path)?.ok_or_else(missing).in_file(path)?
        };
        if is_video(path, &blob) {
            return walld_av::probe_video(&blob).map(drop).in_file(path);
        }
        let smallest = image::DecodeOptions { shown_scale: image::MIN_REDUCED_SCALE, ..Default::default() };
        image::probe(&blob).and_then(|_| image::decode(&blob, smallest)).map(drop).in_file(path)
    };
    catch_unwind(check).map_err(|_| CRASHED)?.map_err(|error| error.to_string())
}
