//! Checks that a tick of timelines or of a puppet allocates nothing, with an allocator that counts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use serde_json::json;
use walld_fixtures::{animated, bone_chain, bone_chain_scene, folder, scene, solid};
use walld_format::wallpaper::Wallpaper;

use super::SceneInstance;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct CountingAllocator;

// SAFETY: this type only counts, and passes every call on to the system's allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[test]
fn a_tick_of_timelines_and_its_draw_list_allocate_nothing() {
    let layer = |mode| solid(json!({"alpha": animated(json!(1), &[(0, 0.1), (30, 1.0)], json!({"mode": mode}))}));
    let files =
        folder(&[("scene.json", &scene(["loop", "mirror", "single"].repeat(10).into_iter().map(layer).collect()))]);
    let wallpaper = Wallpaper::open(files.path()).unwrap();
    let mut instance = SceneInstance::load(wallpaper, &Default::default(), None, Default::default()).unwrap();
    let mut allocations_in = |ticks| {
        let before = ALLOCATIONS.get();
        for _ in 0..ticks {
            instance.tick(1.0 / 30.0, 0.0);
            assert!(instance.update_draw_list_exactly());
        }
        ALLOCATIONS.get() - before
    };
    assert!(allocations_in(1) > 0, "the first tick makes the second draw list");
    assert_eq!(allocations_in(200), 0);
}

#[test]
fn posing_a_puppet_allocates_nothing() {
    let mut model = bone_chain(128);
    model.bones[9].settings = json!({"r": true, "se": true});
    let files = bone_chain_scene(&model);
    let wallpaper = Wallpaper::open(files.path()).unwrap();
    let mut instance = SceneInstance::load(wallpaper, &Default::default(), None, Default::default()).unwrap();
    let before = ALLOCATIONS.get();
    for _ in 0..500 {
        let last_bone = instance.state().rig(0).unwrap().bone(127);
        instance.tick(1.0 / 30.0, 0.0);
        assert_ne!(instance.state().rig(0).unwrap().bone(127), last_bone);
    }
    assert_eq!(ALLOCATIONS.get() - before, 0);
}
