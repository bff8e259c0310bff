//! Tells what a file is by its first bytes, whatever its name says.

use std::io::Read;

use serde::{Deserialize, Serialize};
use walld_base::text;

use crate::{Blob, ErrorKind};

/// The comments and declarations before the first tag of an SVG or a web page fit in this.
const HEAD_BYTES: u64 = 8192;

#[derive(Debug, Clone, PartialEq)]
pub enum FileType {
    Picture(PictureFormat),
    /// One of the usual containers of video.
    Video,
    /// Wallpaper Engine's archive, for the desktop or for phones.
    Pkg,
    Zip,
    /// A slideshow, or a list of wallpapers.
    GnomeXml,
    /// Any other text, which may be a shader.
    Text,
    /// Something that is no wallpaper. The text says what it is, and what to do about it.
    Unplayable(String),
    /// Any other bytes. Only GStreamer knows whether they are a video.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum PictureFormat {
    Avif,
    Bmp,
    Gif,
    Heif,
    Jpeg,
    JpegXl,
    Png,
    Pnm,
    Qoi,
    Svg,
    Tga,
    Tiff,
    WebP,
}

impl FileType {
    pub fn of(blob: &Blob) -> Result<Self, ErrorKind> {
        let mut head = Vec::new();
        blob.reader().take(HEAD_BYTES).read_to_end(&mut head)?;
        let extension = blob.name().rsplit_once('.').map_or("", |(_, extension)| extension).to_ascii_lowercase();
        Ok(match (by_signature(&head), &*extension, &*head) {
            (Some(file_type), ..) => file_type,
            // A TGA file has no signature, and a compressed SVG has only that of gzip.
            (None, "tga", [_, 0 | 1, 1..=3 | 9..=11, ..]) => Self::Picture(PictureFormat::Tga),
            (None, "svgz" | "svg", [0x1f, 0x8b, ..]) => Self::Picture(PictureFormat::Svg),
            (None, _, []) => Self::Unplayable("this file is empty; copy or download it again".into()),
            (None, "html" | "htm", _) => Self::Text,
            _ => match as_text(&head).or_else(|| as_foreign(&head)) {
                // The first tag may come after a comment of any length.
                Some(Self::Text) if extension == "svg" && head.len() as u64 == HEAD_BYTES => {
                    Self::Picture(PictureFormat::Svg)
                }
                found => found.unwrap_or(Self::Other),
            },
        })
    }

    /// Returns the error for a file of this type where another was needed. `wanted` is like "a picture".
    pub fn refusal(&self, wanted: &str) -> ErrorKind {
        let what = match self {
            Self::Unplayable(description) => return ErrorKind::invalid(description),
            Self::Other => return ErrorKind::invalid(format!("this is not {wanted} of any kind that walld knows")),
            Self::Picture(_) => "a picture",
            Self::Video => "a video",
            Self::Pkg => "a scene package of an unknown kind",
            Self::Zip => "a zip archive",
            Self::GnomeXml => "one of GNOME's lists of wallpapers",
            Self::Text => "a text file",
        };
        ErrorKind::invalid(format!("this is {what}, and not {wanted}"))
    }
}

fn by_signature(head: &[u8]) -> Option<FileType> {
    let format = match head {
        [8, 0, 0, 0, b'P', b'K', b'G', b'V' | b'M', ..] => return Some(FileType::Pkg),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => return Some(FileType::Zip),
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => {
            return Some(by_brands(head).map_or(FileType::Video, FileType::Picture));
        }
        _ if infer::image::is_jxl(head) => PictureFormat::JpegXl,
        // A raw photo may be a TIFF file whose first picture is only a preview.
        _ if infer::image::is_cr2(head) => return None,
        _ => match image::guess_format(head).ok()? {
            // Two letters are too short a signature to tell these from text.
            image::ImageFormat::Bmp if head.contains(&0) => PictureFormat::Bmp,
            image::ImageFormat::Pnm if head.get(2).is_some_and(u8::is_ascii_whitespace) => PictureFormat::Pnm,
            image::ImageFormat::Gif => PictureFormat::Gif,
            image::ImageFormat::Jpeg => PictureFormat::Jpeg,
            image::ImageFormat::Png => PictureFormat::Png,
            image::ImageFormat::Qoi => PictureFormat::Qoi,
            image::ImageFormat::Tiff => PictureFormat::Tiff,
            image::ImageFormat::WebP => PictureFormat::WebP,
            _ => return None,
        },
    };
    Some(FileType::Picture(format))
}

/// AVIF, HEIF and MP4 share a container, whose first box lists the brands that the file conforms to.
fn by_brands(head: &[u8]) -> Option<PictureFormat> {
    let len = u32::from_be_bytes(*head.first_chunk()?) as usize;
    let brands = head.get(8..len.min(head.len()))?.as_chunks::<4>().0;
    let has_any = |wanted: [&[u8; 4]; 2]| wanted.iter().any(|brand| brands.contains(brand));
    if has_any([b"avif", b"avis"]) {
        return Some(PictureFormat::Avif);
    }
    (has_any([b"heic", b"heix"]) || has_any([b"mif1", b"mif2"])).then_some(PictureFormat::Heif)
}

fn as_text(head: &[u8]) -> Option<FileType> {
    let text = text::decode(head);
    let is_binary = |c: char| c.is_ascii_control() && !c.is_ascii_whitespace();
    // These two start with lines of text, and go on with anything.
    if text.contains(is_binary) || text.starts_with("%PDF") || text.starts_with("YUV4MPEG2") {
        return None;
    }
    let description = match first_tag(&text).map(str::to_ascii_lowercase).as_deref() {
        Some("svg" | "svg:svg") => return Some(FileType::Picture(PictureFormat::Svg)),
        Some("background" | "wallpapers") => return Some(FileType::GnomeXml),
        Some("html" | "head" | "body" | "meta" | "title" | "script" | "div" | "h1") => {
            "this is a web page (HTML), as a download that failed leaves one; download the wallpaper again"
        }
        _ if text.starts_with("version https://git-lfs") => {
            "this is a Git LFS pointer, and not the file itself; run `git lfs pull` in its repository"
        }
        _ if text.trim_start().starts_with("#EXTM3U") => {
            "this is a playlist of streams, and walld plays only local files"
        }
        _ => return Some(FileType::Text),
    };
    Some(FileType::Unplayable(description.into()))
}

/// Returns the name of the first element, if the text is markup.
fn first_tag(text: &str) -> Option<&str> {
    let mut rest = text.trim_start().strip_prefix('<')?;
    while rest.starts_with(['?', '!']) {
        if rest.starts_with("!--") {
            rest = rest.split_once("-->")?.1;
        }
        rest = rest.split_once('<')?.1;
    }
    rest.split(|c: char| c.is_whitespace() || "/>".contains(c)).next()
}

fn as_foreign(head: &[u8]) -> Option<FileType> {
    use infer::MatcherType::{App, Archive, Audio, Font, Image, Video};
    let found = infer::get(head)?;
    let name = found.extension().to_ascii_uppercase();
    let description = match (found.matcher_type(), found.extension()) {
        // Ogg holds sound or video alike.
        (Video, _) | (_, "ogg") => return Some(FileType::Video),
        (_, "pdf" | "ps" | "rtf") => format!("this is a document ({name}); export its page as a picture"),
        (Archive, _) => format!("this is an archive ({name}); unpack it first, since walld opens only zip files"),
        (_, "png" | "jpg" | "gif" | "webp" | "bmp") => {
            format!("this picture ({name}) has a damaged header; copy it again")
        }
        (Image, _) => format!("walld cannot read this kind of picture ({name}); export it as JPEG or PNG"),
        (Audio, _) => format!("this is a sound file ({name}), which has no picture"),
        (Font, _) => format!("this is a font ({name}), and not a wallpaper"),
        (App, _) => format!("this is a program ({name}), and not a wallpaper"),
        _ => format!("this is a document ({name}), and not a wallpaper"),
    };
    Some(FileType::Unplayable(description))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn type_of(name: &str, bytes: &[u8]) -> FileType {
        FileType::of(&Blob::from_bytes(name, bytes)).unwrap()
    }

    #[test]
    fn a_file_is_known_by_its_content() {
        use FileType::{GnomeXml, Picture, Pkg, Text, Video};
        let drawing = b"\xef\xbb\xbf<?xml version='1.0'?>\r\n<!-- <html> --><!DOCTYPE svg [<!ENTITY a 'b'>]><svg/>";
        for (bytes, expected) in [
            (&drawing[..], Picture(PictureFormat::Svg)),
            (b"\0\0\0\x18ftypmif1\0\0\0\0mif1avif", Picture(PictureFormat::Avif)),
            (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", Picture(PictureFormat::Heif)),
            (b"\0\0\0\x18ftypisom\0\0\0\0isomav01", Video),
            (b"\x08\0\0\0PKGM0014", Pkg),
            (b"<background>\n<static>", GnomeXml),
            (b"BMW, 1928", Text),
        ] {
            assert_eq!(type_of("a.jpg", bytes), expected);
        }
    }

    #[test]
    fn a_file_that_cannot_play_is_called_what_it_is() {
        for (bytes, words) in [
            (&b""[..], "empty"),
            (b"<!DOCTYPE html>\n<HTML><head>", "web page"),
            (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS"),
            (b"%PDF-1.4\n", "(PDF)"),
            (b"Rar!\x1a\x07\x01\0\0\0", "(RAR); unpack"),
            (b"8BPS\0\x01\0\0", "(PSD); export"),
            (b"fLaC\0\0\0\x22", "sound file"),
            (b"hello", "a text file, and not a picture"),
        ] {
            let message = type_of("a.png", bytes).refusal("a picture").to_string();
            assert!(message.contains(words), "{message}");
        }
    }
}
