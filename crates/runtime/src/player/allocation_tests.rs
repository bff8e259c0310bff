//! A tick of timelines allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use serde_json::json;
use walld_fixtures::{animated, folder, scene, solid};
use walld_format::wallpaper::Wallpaper;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it only counts, and leaves the blocks to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_tick_of_timelines_and_its_picture_allocate_nothing() {
    let layer = |mode| solid(json!({"alpha": animated(json!(1), &[(0, 0.1), (30, 1.0)], json!({"mode": mode}))}));
    let files =
        folder(&[("scene.json", &scene(["loop", "mirror", "single"].repeat(10).into_iter().map(layer).collect()))]);
    let mut instance = crate::player::SceneInstance::load(
        Wallpaper::open(files.path()).unwrap(),
        &Default::default(),
        None,
        Default::default(),
    )
    .unwrap();
    let mut play = |ticks| {
        let before = ALLOCATIONS.get();
        for _ in 0..ticks {
            instance.tick(1.0 / 30.0, 0.0);
            assert!(instance.update_draw_list_exactly());
        }
        ALLOCATIONS.get() - before
    };
    assert!(play(1) > 0, "the first tick makes the second draw list");
    assert_eq!(play(200), 0);
}
