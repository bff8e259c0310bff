//! Loads the cover of a song from where its player says that it is. walld never goes to the network for one.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, anyhow, bail};
use walld_format::Blob;
use walld_scene::{AlbumArt, NowPlaying};

/// Loads the art at `url`, and returns whether that has worked. If its pixels differ from those of the current art,
/// that becomes the previous art.
pub fn update_album_art(playing: &mut NowPlaying, url: &str, player_pid: Option<u32>) -> bool {
    static NEXT_SERIAL: AtomicUsize = AtomicUsize::new(1);
    let decode = |blob| Ok(AlbumArt::decode(&blob, NEXT_SERIAL.fetch_add(1, Ordering::Relaxed))?);
    let new = open(url, player_pid).and_then(decode).inspect_err(|error| tracing::debug!("no cover: {error:#}")).ok();
    let has_loaded = new.is_some();
    let [current, previous] = &mut playing.album_art;
    if new.as_ref().map(|art| &art.image) != current.as_ref().map(|art| &art.image)
        && let Some(replaced) = std::mem::replace(current, new.map(Arc::new))
    {
        *previous = Some(replaced);
    }
    has_loaded
}

fn open(url: &str, player_pid: Option<u32>) -> Result<Blob> {
    // mpv gives the cover that is embedded in a file this way. The bus limits its size.
    if let Ok(data) = data_url::DataUrl::process(url) {
        return Ok(Blob::from_bytes("the cover", &data.decode_to_vec().context("its data is damaged")?.0));
    }
    let url = url::Url::parse(url)?;
    if url.scheme() != "file" {
        bail!("it is not on this computer");
    }
    let path = url.to_file_path().map_err(|()| anyhow!("it is not on this computer"))?;
    // A player with mounts of its own, such as a Snap, has its own `/tmp`.
    let as_player_sees_it =
        |pid| Blob::open(&Path::new(&format!("/proc/{pid}/root")).join(path.strip_prefix("/").ok()?)).ok();
    Ok(Blob::open(&path).or_else(|error| player_pid.and_then(as_player_sees_it).ok_or(error))?)
}
