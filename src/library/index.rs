//! Holds the items of the library, so that changing or finding one costs the same however many others there are.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use walld_base::noise::stable_hash;
use walld_format::wallpaper::children;

use super::item::{Condition, Item, Summary};
use super::listing::{LibraryTier, Listing};
use super::location::{BUNDLED, Location};
use super::other_programs::OtherPrograms;

/// The least of all locations, at which a search of the keys starts.
const FIRST_LOCATION: Location = Location::Color([0; 3]);

/// The default library is empty. Only [`Library::scan`] and [`Library::resolve`] touch the disk.
#[derive(Debug, Default)]
pub struct Library {
    folders: Vec<(PathBuf, LibraryTier)>,
    items: BTreeMap<Location, Item>,
    /// Each item under the hash of every text that can name it.
    keys: BTreeSet<(u64, Location)>,
}

impl Library {
    /// Returns a library of the bundled scenes alone.
    pub fn bundled() -> Self {
        let mut library = Self::default();
        for dir in BUNDLED.dirs() {
            library.insert(Item::bundled(dir.path()));
        }
        library
    }

    /// Finds the scenes in the user's `folders`, the bundled ones, and those of other programs, on the calling thread.
    pub fn scan(folders: &[PathBuf], others: &OtherPrograms) -> Self {
        let mut library = Self::bundled();
        library.set_folders(folders, others);
        let paths: Vec<_> = library.folders().flat_map(children).collect();
        for path in paths {
            library.replace(&path, Item::read(&path));
        }
        library
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.folders.iter().map(|(folder, _)| folder.as_path())
    }

    /// Replaces the list of folders. The caller removes the items of those that have left it.
    pub fn set_folders(&mut self, user_folders: &[PathBuf], others: &OtherPrograms) {
        let of_user = user_folders.iter().map(|folder| (folder.clone(), LibraryTier::User));
        let of_steam = others.steam.scene_folders.iter().map(|folder| (folder.clone(), LibraryTier::Steam));
        let of_desktops = others.desktop_folders.iter().map(|folder| (folder.clone(), LibraryTier::Desktop));
        let mut seen = HashSet::new();
        self.folders =
            of_user.chain(of_steam).chain(of_desktops).filter(|(folder, _)| seen.insert(folder.clone())).collect();
    }

    pub fn get(&self, path: &Path) -> Option<&Item> {
        self.items.get(&Location::Path(path.into()))
    }

    /// Adds, replaces or removes the item at a path. Returns whether that can change the list.
    pub fn replace(&mut self, path: &Path, item: Option<Item>) -> bool {
        let old = self.remove(&Location::Path(path.into()));
        let is_listed = |item: &&Item| item.condition != Condition::Unread;
        let has_changed = old.as_ref().filter(is_listed) != item.as_ref().filter(is_listed);
        if let Some(item) = item {
            self.insert(item);
        }
        has_changed
    }

    /// Lists the scenes. One whose name a scene in an earlier tier has taken is listed under its spec.
    pub fn list(&self) -> Vec<Listing> {
        let mut first_tiers = HashMap::new();
        let mut listings = Vec::new();
        for (source, item) in self.in_order(self.iter().filter(|item| item.condition != Condition::Unread)) {
            let Summary { name, title, kind, path, preview, supported } = self.summary_of(item);
            let spec = item.spec();
            let has_own_name = *first_tiers.entry(&item.summary.name).or_insert(source) == source;
            let name = if has_own_name { name } else { spec.clone() };
            listings.push(Listing { name, title, kind, path, preview, supported, spec, source, favourite: false });
        }
        listings
    }

    /// Returns the items whose name, file name, id or title may be this text in any letter case.
    pub fn candidates(&self, text: &str) -> impl Iterator<Item = &Item> {
        let hash = hash_of(text);
        let keys = self.keys.range((hash, FIRST_LOCATION)..).take_while(move |(other, _)| *other == hash);
        keys.map(|(_, location)| &self.items[location])
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Item> {
        self.items.values()
    }

    /// Sorts items by tier and then by name. Items of the same file name stay in the order of their folders.
    pub(super) fn in_order<'a>(&self, items: impl Iterator<Item = &'a Item>) -> Vec<(LibraryTier, &'a Item)> {
        let mut ranked = Vec::new();
        for item in items {
            // One of the further wallpapers of a list lies under that list's path.
            let mut parents = item.location.path().into_iter().flat_map(|path| path.ancestors().skip(1).take(2));
            let folder_index = parents.find_map(|parent| self.folders().position(|folder| folder == parent));
            let tier = folder_index.map_or(LibraryTier::Bundled, |index| self.folders[index].1);
            ranked.push(((tier, item.summary.name.to_lowercase(), &item.file_name, folder_index), item));
        }
        ranked.sort_by(|(a, _), (b, _)| a.cmp(b));
        let mut sorted: Vec<_> = ranked.into_iter().map(|((tier, ..), item)| (tier, item)).collect();
        // Two installs of Steam each have their own copy of an item.
        sorted.dedup_by(|(_, later), (tier, earlier)| {
            *tier == LibraryTier::Steam && later.file_name == earlier.file_name
        });
        sorted
    }

    fn remove(&mut self, location: &Location) -> Option<Item> {
        let old = self.items.remove(location)?;
        for key in keys_of(&old) {
            self.keys.remove(&key);
        }
        for other in &old.others {
            self.remove(&other.location);
        }
        Some(old)
    }

    fn insert(&mut self, item: Item) {
        for other in &item.others {
            self.insert(other.clone());
        }
        self.keys.extend(keys_of(&item));
        self.items.insert(item.location.clone(), item);
    }

    /// A preset plays as its base does, which lies in the same folder.
    fn summary_of(&self, item: &Item) -> Summary {
        let Some(id) = &item.base_id else { return item.summary.clone() };
        let folder = item.location.path().and_then(Path::parent);
        let base = self.candidates(id).find(|base| {
            (base.file_name == *id || base.workshop_id.as_ref() == Some(id))
                && base.base_id.is_none()
                && base.location.path().and_then(Path::parent) == folder
        });
        Summary {
            kind: base.map_or("scene", |base| &base.summary.kind).into(),
            supported: base.is_some_and(|base| base.summary.supported),
            ..item.summary.clone()
        }
    }
}

fn keys_of(item: &Item) -> impl Iterator<Item = (u64, Location)> {
    let texts = [&item.summary.name, &item.file_name, &item.summary.title].into_iter().chain(&item.workshop_id);
    let hashes = texts.map(|text| hash_of(text)).chain([hash_of(&item.first_release_file_name())]);
    hashes.map(|hash| (hash, item.location.clone()))
}

fn hash_of(text: &str) -> u64 {
    stable_hash(&text.to_lowercase())
}
