//! Finds and draws the thumbnails of the library in the background, those that a page has in view first.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use parking_lot::{Condvar, Mutex, MutexGuard};
use serde::Serialize;
use tokio::sync::watch;
use walld_base::text;

use crate::cli::thumbnails::{self, Part, Thumbnail};
use crate::commands::Playability;
use crate::library::Listing;

/// Each drawing may hold a whole scene in memory.
const MAX_DRAWING_THREADS: usize = 3;

#[derive(Default)]
pub struct Previews {
    work: Mutex<Work>,
    has_work: Condvar,
    /// Counts the changes of the previews.
    version: watch::Sender<u64>,
}

/// What the page knows of a scene besides its listing.
#[derive(Clone, PartialEq, Serialize)]
pub struct Preview {
    key: String,
    still: bool,
    motion: bool,
    /// In seconds since 1970.
    modified: Option<u64>,
    /// This is `None` until the scene has been played.
    playability: Option<Playability>,
}

/// The scenes are indexed by their specs, which the queues hold too.
#[derive(Default)]
struct Work {
    scenes: HashMap<String, Scene>,
    in_view: Vec<String>,
    lookups: VecDeque<String>,
    /// One queue for each [`Drawing`]. A scene that no longer needs it is passed over.
    drawings: [VecDeque<String>; Drawing::ALL.len()],
}

struct Scene {
    listing: Listing,
    /// This is `None` until the scene has been looked up.
    found: Option<(Thumbnail, Preview)>,
    changed_in_version: u64,
    due: Option<Drawing>,
}

#[derive(Clone, Copy, PartialEq)]
enum Drawing {
    FromPreview,
    /// The inspection of a scene that has no picture until then.
    ForStill,
    Inspection,
}

impl Drawing {
    /// The most urgent comes first.
    const ALL: [Self; 3] = [Self::FromPreview, Self::ForStill, Self::Inspection];
}

impl Previews {
    /// Lookups have a thread of their own, so that a cached picture never waits for a drawing.
    pub fn start() -> Arc<Self> {
        let previews = Arc::new(Self::default());
        let spawn = |run: fn(&Self)| {
            let previews = previews.clone();
            std::thread::spawn(move || run(&previews));
        };
        spawn(Self::run_lookups);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        (0..(cores / 2).clamp(1, MAX_DRAWING_THREADS)).for_each(|_| spawn(Self::run_drawings));
        previews
    }

    pub fn set_library(&self, listings: &[Listing]) {
        let mut work = self.work.lock();
        let mut known = std::mem::take(&mut work.scenes);
        for listing in listings {
            let is_same = |scene: &Scene| Listing { favourite: listing.favourite, ..scene.listing.clone() } == *listing;
            let scene = known.remove(&listing.spec).filter(is_same).unwrap_or_else(|| {
                work.lookups.push_back(listing.spec.clone());
                Scene { listing: listing.clone(), found: None, changed_in_version: 0, due: None }
            });
            work.scenes.insert(listing.spec.clone(), scene);
        }
        self.has_work.notify_all();
    }

    /// These are also looked up again, since an edit of a scene's files need not change its listing.
    pub fn set_in_view(&self, specs: Vec<String>) {
        let mut work = self.work.lock();
        specs.iter().rev().for_each(|spec| work.lookups.push_front(spec.clone()));
        work.in_view = specs;
        self.has_work.notify_all();
    }

    /// Waits for a version later than `seen`, and returns it with the previews that have changed, by their specs.
    pub async fn changes_since(&self, seen: u64) -> (u64, BTreeMap<String, Preview>) {
        self.version.subscribe().wait_for(|version| *version > seen).await.ok();
        let work = self.work.lock();
        let changed = work.scenes.iter().filter(|(_, scene)| scene.changed_in_version > seen);
        let previews = changed.filter_map(|(spec, scene)| Some((spec.clone(), scene.found.clone()?.1)));
        (*self.version.borrow(), previews.collect())
    }

    fn run_lookups(&self) {
        let mut has_removed_stale = false;
        loop {
            let listing = self.wait_for(Work::take_lookup);
            let thumbnail = Thumbnail::of(&listing.spec, listing.path.as_deref());
            let preview = Preview::read(&listing, &thumbnail, thumbnail.playability());
            let needs_still = !preview.still && thumbnails::preview_of(&listing).is_some();
            let due = if needs_still { Some(Drawing::FromPreview) } else { preview.inspection_if_due() };

            let mut work = self.work.lock();
            if work.thumbnail_of(&listing.spec) != Some(&thumbnail) {
                self.record(&mut work, &listing.spec, (thumbnail, preview), due);
            }
            if work.lookups.is_empty() && !std::mem::replace(&mut has_removed_stale, true) {
                let keys = work.scenes.values().filter_map(|scene| Some(scene.found.as_ref()?.0.key.clone())).collect();
                MutexGuard::unlocked(&mut work, || thumbnails::remove_stale(&keys));
            }
        }
    }

    fn run_drawings(&self) {
        loop {
            let (listing, thumbnail, drawing) = self.wait_for(Work::take_drawing);
            let playability = match (drawing, thumbnails::preview_of(&listing)) {
                (Drawing::FromPreview, Some(preview)) => {
                    thumbnail.draw_from_preview(preview);
                    thumbnail.playability()
                }
                _ => Some(thumbnail.inspect()),
            };
            let preview = Preview::read(&listing, &thumbnail, playability);
            let mut work = self.work.lock();
            if work.thumbnail_of(&listing.spec) == Some(&thumbnail) {
                let due = preview.inspection_if_due();
                self.record(&mut work, &listing.spec, (thumbnail, preview), due);
            }
        }
    }

    fn wait_for<T>(&self, take: fn(&mut Work) -> Option<T>) -> T {
        let mut work = self.work.lock();
        loop {
            match take(&mut work) {
                Some(job) => return job,
                None => self.has_work.wait(&mut work),
            }
        }
    }

    fn record(&self, work: &mut Work, spec: &str, found: (Thumbnail, Preview), due: Option<Drawing>) {
        let Some(scene) = work.scenes.get_mut(spec) else { return };
        self.version.send_modify(|version| *version += 1);
        (scene.found, scene.due, scene.changed_in_version) = (Some(found), due, *self.version.borrow());
        if let Some(drawing) = due {
            work.drawings[drawing as usize].push_back(spec.into());
            self.has_work.notify_all();
        }
    }
}

impl Work {
    fn thumbnail_of(&self, spec: &str) -> Option<&Thumbnail> {
        Some(&self.scenes.get(spec)?.found.as_ref()?.0)
    }

    fn take_lookup(&mut self) -> Option<Listing> {
        std::iter::from_fn(|| self.lookups.pop_front()).find_map(|spec| Some(self.scenes.get(&spec)?.listing.clone()))
    }

    fn take_drawing(&mut self) -> Option<(Listing, Thumbnail, Drawing)> {
        let mut take = |spec: &String, drawing| {
            let scene = self.scenes.get_mut(spec)?;
            scene.due.take_if(|due| *due == drawing)?;
            Some((scene.listing.clone(), scene.found.clone()?.0, drawing))
        };
        let in_view =
            Drawing::ALL.into_iter().find_map(|drawing| self.in_view.iter().find_map(|spec| take(spec, drawing)));
        in_view.or_else(|| {
            let mut queues = Drawing::ALL.into_iter().zip(&mut self.drawings);
            queues.find_map(|(drawing, queue)| {
                std::iter::from_fn(|| queue.pop_front()).find_map(|spec| take(&spec, drawing))
            })
        })
    }
}

impl Preview {
    fn read(listing: &Listing, thumbnail: &Thumbnail, playability: Option<Playability>) -> Self {
        let modified = listing.path.as_ref().and_then(|path| text::to_path(path).metadata().ok()?.modified().ok());
        Self {
            key: thumbnail.key.clone(),
            still: thumbnail.has(Part::Still),
            motion: thumbnail.has(Part::Motion),
            modified: modified.and_then(|time| Some(time.duration_since(UNIX_EPOCH).ok()?.as_secs())),
            playability,
        }
    }

    fn inspection_if_due(&self) -> Option<Drawing> {
        self.playability.is_none().then_some(if self.still { Drawing::Inspection } else { Drawing::ForStill })
    }
}
