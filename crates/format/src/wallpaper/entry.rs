//! The kinds of thing that a wallpaper plays, and the file names that stand for them.

use crate::{image, json};

const VIDEO_EXTENSIONS: &str = "mp4 m4v mkv webm mov qt avi wmv asf ogv flv f4v mpg mpeg vob ts m2ts mts 3gp mxf y4m";
const GLSL_EXTENSIONS: &str = "glsl frag fs fsh";
const PAGE_EXTENSIONS: &str = "html htm";
const ARCHIVE_EXTENSIONS: &str = "pkg mpkg zip";

/// What a wallpaper plays. Each path is relative to the root of the package.
#[derive(Debug, Clone, PartialEq)]
pub enum Entry {
    Color([u8; 3]),
    Image(String),
    /// A web page, or the address of a website.
    Page(String),
    Scene(String),
    Shader(String),
    Video(String),
    /// A kind that walld does not play, such as `application`.
    Unsupported(&'static str),
}

impl Entry {
    /// Chooses the kind by the file's extension, as Wallpaper Engine does.
    pub fn from_file_name(file: &str) -> Option<Self> {
        let extension = file.rsplit_once('.')?.1;
        let is_one_of = |extensions| json::is_listed(extension, extensions);
        if is_one_of("json") {
            Some(Self::Scene(file.into()))
        } else if is_one_of(image::EXTENSIONS) {
            Some(Self::Image(file.into()))
        } else if is_one_of("wgsl") || is_one_of(GLSL_EXTENSIONS) {
            Some(Self::Shader(file.into()))
        } else if is_one_of(VIDEO_EXTENSIONS) {
            Some(Self::Video(file.into()))
        } else if is_one_of(PAGE_EXTENSIONS) {
            Some(Self::Page(file.into()))
        } else if is_one_of("exe") {
            Some(Self::Unsupported("application"))
        } else {
            None
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Color(_) => "color",
            Self::Image(_) => "image",
            Self::Page(_) => "web",
            Self::Scene(_) => "scene",
            Self::Shader(_) => "shader",
            Self::Video(_) => "video",
            Self::Unsupported(name) => name,
        }
    }
}

/// Returns whether a file of this name is a wallpaper by itself. A web page is left out, since an archive or a folder
/// often has one as its read-me.
pub fn is_wallpaper_file(name: &str) -> bool {
    let extensions = [image::EXTENSIONS, VIDEO_EXTENSIONS, GLSL_EXTENSIONS, ARCHIVE_EXTENSIONS, "wgsl"];
    name.rsplit_once('.').is_some_and(|(_, extension)| extensions.iter().any(|list| json::is_listed(extension, list)))
}

pub fn is_glsl_file(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| json::is_listed(extension, GLSL_EXTENSIONS))
}

pub fn is_page_file(name: &str) -> bool {
    matches!(Entry::from_file_name(name), Some(Entry::Page(_)))
}

pub fn is_web_address(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| json::is_listed(scheme, "http https"))
}
