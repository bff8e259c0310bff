//! Lists and edits the favourites, the playlists and the library's folders.

use std::path::PathBuf;

use walld_base::text;

use super::Policy;
use super::context::Context;
use crate::config::PLAYLIST_PREFIX;
use crate::dbus::{CollectionEdit, Error, FolderInfo, PlaylistInfo, Signal};
use crate::playlist::PlaylistKey;
use crate::state::SavedPlaylist;

const MAX_NAME_CHARS: usize = 100;

impl Policy {
    pub(super) fn list_playlists(&self) -> Vec<PlaylistInfo> {
        let configured = self.preferences.config_state.build();
        let playlists = self.preferences.config.playlists.iter().map(|(name, playlist)| PlaylistInfo {
            name: name.clone(),
            items: playlist.entries().cloned().collect(),
            every: playlist.interval().as_secs_f64(),
            shuffle: playlist.shuffle,
            scheduled: !playlist.timetable.is_empty() || !playlist.steps_at.is_empty(),
            editable: !configured.playlists.contains_key(name),
        });
        playlists.collect()
    }

    pub(super) fn list_folders(&self) -> Vec<FolderInfo> {
        let added = &self.preferences.state.collection.folders;
        let paths = self.preferences.finder.scan.user_folders().iter().map(text::of_path);
        paths.map(|path| FolderInfo { editable: added.contains(&path), path }).collect()
    }

    pub(super) fn edit_collection(&mut self, edit: CollectionEdit, cx: &mut Context) -> Result<(), Error> {
        match edit {
            CollectionEdit::SetFavourite { scene, is_favourite } => {
                return self.set_favourite(&scene, is_favourite, cx);
            }
            CollectionEdit::SavePlaylist(name, playlist) => self.save_playlist(name, playlist)?,
            CollectionEdit::DeletePlaylist(name) => self.delete_playlist(&name)?,
            CollectionEdit::AddFolder(path) => self.add_folder(path.components().collect()),
            CollectionEdit::RemoveFolder(path) => self.remove_folder(path.components().collect())?,
        }
        self.preferences.config_state.is_audit_due = true;
        self.use_config(self.preferences.config_state.build(), cx);
        Ok(())
    }

    fn set_favourite(&mut self, scene: &str, is_favourite: bool, cx: &mut Context) -> Result<(), Error> {
        let library = &self.preferences.finder.scan.library;
        let favourites = &mut self.preferences.state.collection.favourites;
        let spec = match library.scene_at(&text::to_path(scene)).map(Ok).or_else(|| library.resolve_name(scene)) {
            Some(found) => found.map_err(|error| Error::AmbiguousScene(error.to_string()))?.spec,
            None if favourites.contains(scene) => scene.into(),
            None => return Err(Error::UnknownScene(library.unknown(scene).to_string())),
        };
        let has_changed = if is_favourite { favourites.insert(spec) } else { favourites.remove(&spec) };
        if has_changed {
            cx.emit(Signal::LibraryChanged);
        }
        Ok(())
    }

    fn save_playlist(&mut self, name: String, playlist: SavedPlaylist) -> Result<(), Error> {
        // `SetPlaylist` takes a name with a slash for a folder.
        if name.trim().is_empty()
            || name.chars().count() > MAX_NAME_CHARS
            || name.contains(|c: char| c == '/' || c.is_control())
        {
            let message =
                format!("a playlist's name has 1 to {MAX_NAME_CHARS} characters, and no slash or control character");
            return Err(Error::InvalidArgument(message));
        }
        self.refuse_configured_playlist(&name)?;
        let collection = &mut self.preferences.state.collection;
        collection.playlists.insert(collection.playlist_name(&name).cloned().unwrap_or(name), playlist);
        Ok(())
    }

    fn delete_playlist(&mut self, name: &str) -> Result<(), Error> {
        self.refuse_configured_playlist(name)?;
        let stored = self.preferences.state.collection.playlist_name(name).cloned();
        let stored = stored.ok_or_else(|| Error::UnknownPlaylist(format!("there is no playlist \"{name}\"")))?;
        let is_deleted = |key: &str| PlaylistKey::name_in(key).to_lowercase() == stored.to_lowercase();
        let is_deleted_spec = |spec: &str| spec.strip_prefix(PLAYLIST_PREFIX).is_some_and(is_deleted);

        let state = &mut self.preferences.state;
        for shown in self.assignments.iter().filter(|shown| is_deleted_spec(&shown.spec())) {
            state.scene.replace_value(&shown.spec(), &shown.scene.spec);
        }
        state.scene.forget_values(|spec| is_deleted_spec(spec));
        state.scenes.retain(|spec, _| !is_deleted_spec(spec));
        state.playlists.retain(|key, _| !is_deleted(key));
        state.collection.playlists.remove(&stored);
        Ok(())
    }

    fn refuse_configured_playlist(&self, name: &str) -> Result<(), Error> {
        match self.preferences.config_state.build().playlist_section(name) {
            Some(_) => {
                Err(Error::InvalidArgument(format!("\"{name}\" is a playlist of the config, which walld never writes")))
            }
            None => Ok(()),
        }
    }

    fn add_folder(&mut self, path: PathBuf) {
        if !self.preferences.finder.scan.user_folders().contains(&path) {
            self.preferences.state.collection.folders.push(text::of_path(path));
        }
    }

    fn remove_folder(&mut self, path: PathBuf) -> Result<(), Error> {
        let (folders, path) = (&mut self.preferences.state.collection.folders, text::of_path(path));
        let index = folders.iter().position(|folder| *folder == path);
        folders.remove(
            index.ok_or_else(|| Error::InvalidArgument(format!("{path} is none of the folders that were added")))?,
        );
        Ok(())
    }
}
