//! A scene of the library on the bus.

use zbus::{DeserializeDict, SerializeDict, Type};

use super::{ByName, Text};
use crate::library::{LibraryTier, Listing};

#[derive(SerializeDict, DeserializeDict, Type)]
#[zbus(signature = "a{sv}")]
pub struct ListingDict {
    name: Text,
    title: Text,
    #[zbus(rename = "type")]
    kind: Text,
    path: Option<Text>,
    preview: Option<Text>,
    supported: bool,
    spec: Text,
    source: ByName<LibraryTier>,
    favourite: bool,
}

impl From<Listing> for ListingDict {
    fn from(listing: Listing) -> Self {
        Self {
            name: listing.name.into(),
            title: listing.title.into(),
            kind: listing.kind.into(),
            path: listing.path.map(Into::into),
            preview: listing.preview.map(Into::into),
            supported: listing.supported,
            spec: listing.spec.into(),
            source: ByName(listing.source),
            favourite: listing.favourite,
        }
    }
}

impl From<ListingDict> for Listing {
    fn from(dict: ListingDict) -> Self {
        Self {
            name: dict.name.into(),
            title: dict.title.into(),
            kind: dict.kind.into(),
            path: dict.path.map(Into::into),
            preview: dict.preview.map(Into::into),
            supported: dict.supported,
            spec: dict.spec.into(),
            source: dict.source.0,
            favourite: dict.favourite,
        }
    }
}
