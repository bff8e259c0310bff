//! GNOME's XML files: the lists that name its wallpapers, each perhaps with a dark form, and its slideshows.
//!
//! They name pictures anywhere on the disk. So only a file that the user has put in place is read, and none in a package.

mod slideshow;

use std::path::{Path, PathBuf};

use roxmltree::{Document, Node, ParsingOptions};
use walld_base::options::Fit;
use walld_base::text;

use super::{Conditions, Wallpaper};
use crate::file_type::FileType;
use crate::{Blob, Error, ErrorKind, InFile};

const MAX_NODES: u32 = 200_000;
/// Each wallpaper of a list becomes an item of the library.
const MAX_LISTED: usize = 1000;

/// One wallpaper of a list.
pub struct Listed {
    /// The name of its picture, without the extension. Under the path of the list, that is the wallpaper's path.
    pub name: String,
    title: Option<String>,
    light: PathBuf,
    dark: Option<PathBuf>,
    fit: Fit,
}

/// Opens a slideshow, or the wallpaper of a list that has this `name`, or else its first.
pub fn open(path: &Path, name: Option<&str>, conditions: &Conditions) -> Result<Wallpaper, Error> {
    let listed = read_list(path)?;
    match listed.iter().find(|listed| name.is_none_or(|name| name == listed.name)) {
        Some(listed) => listed.open(conditions),
        None if name.is_none() => open_slideshow(path, conditions),
        None => Err(ErrorKind::invalid("it lists no wallpaper of that name")).in_file(path.display()),
    }
}

/// A slideshow lists nothing.
pub fn read_list(path: &Path) -> Result<Vec<Listed>, Error> {
    let read = |wallpaper: Node| {
        let file = |tag| Some(resolve(path, text_in(wallpaper, tag)?));
        let light = file("filename").filter(|file| !file.ends_with("(none)"))?;
        Some(Listed {
            name: text::of_path(light.file_stem()?),
            title: text_in(wallpaper, "name").or_else(|| text_in(wallpaper, "_name")).map(String::from),
            light,
            dark: file("filename-dark"),
            fit: match text_in(wallpaper, "options") {
                Some("scaled") => Fit::Contain,
                Some("stretched") => Fit::Stretch,
                Some("centered") => Fit::Center,
                _ => Fit::Cover,
            },
        })
    };
    with_document(path, |root| {
        let wallpapers = elements(root, "wallpaper").filter(|wallpaper| wallpaper.attribute("deleted") != Some("true"));
        Ok(wallpapers.filter_map(read).take(MAX_LISTED).collect())
    })
}

impl Listed {
    pub fn open(&self, conditions: &Conditions) -> Result<Wallpaper, Error> {
        let path = self.dark.as_ref().filter(|_| conditions.prefers_dark).unwrap_or(&self.light);
        let mut wallpaper = match FileType::of(&Blob::open(path)?).in_file(path.display())? {
            FileType::GnomeXml => open_slideshow(path, conditions)?,
            _ => Wallpaper::of_picture(path)?,
        };
        wallpaper.project.title.clone_from(&self.title);
        wallpaper.player.framing = self.fit.into();
        wallpaper.depends_on.color_scheme = self.dark.is_some();
        Ok(wallpaper)
    }
}

fn open_slideshow(path: &Path, conditions: &Conditions) -> Result<Wallpaper, Error> {
    with_document(path, |root| slideshow::open(root, path, conditions))
}

fn with_document<T>(path: &Path, read: impl FnOnce(Node) -> Result<T, Error>) -> Result<T, Error> {
    let text = Blob::open(path)?.text()?;
    let options = ParsingOptions { allow_dtd: true, nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options).map_err(|error| {
        let line = error.pos().row as usize + text[..text.len() - text.trim_start().len()].matches('\n').count();
        ErrorKind::Syntax { line, column: error.pos().col as usize, message: error.to_string() }
    });
    read(document.in_file(path.display())?.root_element())
}

fn elements<'a, 'input>(parent: Node<'a, 'input>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
    parent.children().filter(move |child| child.tag_name().name().eq_ignore_ascii_case(tag))
}

/// An element with attributes is a translation, or one of several sizes.
fn text_in<'a>(parent: Node<'a, '_>, tag: &'static str) -> Option<&'a str> {
    own_text(elements(parent, tag).find(|element| element.attributes().len() == 0)?)
}

fn own_text<'a>(element: Node<'a, '_>) -> Option<&'a str> {
    element.children().filter(Node::is_text).filter_map(|text| text.text()).map(str::trim).find(|text| !text.is_empty())
}

/// A relative path starts in the folder of the XML file.
fn resolve(xml_path: &Path, file: &str) -> PathBuf {
    xml_path.with_file_name("").join(file.strip_prefix("file://").unwrap_or(file))
}
