//! The favourites, playlists and folders that are stored with the state.

use super::harness::{LEFT, TestDaemon, set_playlist};
use crate::dbus::{CollectionEdit, Error, Request, Response};
use crate::playlist::Direction;
use crate::state::SavedPlaylist;

fn edit(daemon: &mut TestDaemon, edit: CollectionEdit) -> Result<Response, Error> {
    daemon.call(&[], Request::EditCollection(edit))
}

fn save(name: &str, items: &[&str]) -> CollectionEdit {
    let items = items.iter().map(ToString::to_string).collect();
    CollectionEdit::SavePlaylist(name.into(), SavedPlaylist { items, ..SavedPlaylist::default() })
}

/// Returns the name of each playlist, and whether it can be edited.
fn playlists(daemon: &mut TestDaemon) -> Vec<(String, bool)> {
    let Ok(Response::Playlists(playlists)) = daemon.call(&[], Request::Playlists) else { panic!() };
    playlists.into_iter().map(|playlist| (playlist.name, playlist.editable)).collect()
}

#[test]
fn the_collection_outlasts_a_reset_and_a_restart() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    edit(&mut daemon, save("Mine", &["cyan"])).unwrap();
    edit(&mut daemon, CollectionEdit::SetFavourite { scene: "CYAN".into(), is_favourite: true }).unwrap();
    daemon.call(&[], Request::Reset).unwrap();
    let mut daemon = daemon.restart(&[]);

    let Ok(Response::Scenes(scenes)) = daemon.call(&[], Request::List) else { panic!() };
    assert_eq!(Vec::from_iter(scenes.iter().filter(|scene| scene.favourite).map(|scene| &scene.name)), ["cyan"]);
    daemon.call(&[], set_playlist("mine")).unwrap();
    assert_eq!(daemon.scenes(), ["cyan", "cyan"]);
}

#[test]
fn a_playlist_of_the_config_cannot_be_changed_and_hides_a_stored_one_while_it_is_there() {
    let mut daemon = TestDaemon::start("");
    edit(&mut daemon, save("mine", &["cyan"])).unwrap();
    daemon.edit_config("playlist.Mine.items = ['white']");
    assert_eq!(playlists(&mut daemon), [("Mine".into(), false)]);
    for refused in [save("MINE", &[]), CollectionEdit::DeletePlaylist("mine".into()), save("a/b", &[]), save(" ", &[])]
    {
        assert!(matches!(edit(&mut daemon, refused), Err(Error::InvalidArgument(_))));
    }
    daemon.edit_config("fps = 30");
    assert_eq!(playlists(&mut daemon), [("mine".into(), true)]);
}

#[test]
fn a_playlist_follows_its_edits_and_leaves_its_item_behind_when_it_is_deleted() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    edit(&mut daemon, save("mine", &["cyan", "green"])).unwrap();
    daemon.call(&[LEFT], set_playlist("mine")).unwrap();
    edit(&mut daemon, save("Mine", &["cyan", "white"])).unwrap();
    daemon.call(&[], Request::Step(Direction::Next)).unwrap();
    edit(&mut daemon, CollectionEdit::DeletePlaylist("mine".into())).unwrap();

    let mut daemon = daemon.restart(&[]);
    assert_eq!((daemon.scenes(), daemon.output(LEFT).playlist), (vec!["white".into(), "green".into()], None));
    assert_eq!(playlists(&mut daemon), []);
}
