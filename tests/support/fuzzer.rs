//! The libFuzzer program that `scripts/fuzz` runs. `WALLD_FUZZ` is a folder that is named after the target.

#![no_main]

mod fuzz_targets;

use std::path::PathBuf;
use std::sync::LazyLock;

use fuzz_targets::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let folder = PathBuf::from(std::env::var_os("WALLD_FUZZ").expect("run it with scripts/fuzz"));
    let target = TARGETS.iter().find(|target| folder.ends_with(target.name)).expect("there is no such target");
    for (index, seed) in (target.seeds)().iter().enumerate() {
        std::fs::write(folder.join(format!("corpus/seed-{index}")), seed).unwrap();
    }
    // walld turns a panic in naga into an error, so such a panic is not a finding.
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|location| location.file().contains("/naga-")) {
            abort(panic);
        }
    }));
    target
});

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&TARGET), |bytes: &[u8]| {
    (TARGET.run)(bytes);
});
