//! A short, seeded run of the fuzz targets.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};

use crate::fuzz_targets::TARGETS;

#[test]
fn each_parser_accepts_its_seeds_and_survives_their_mutations() {
    for target in &TARGETS {
        let seeds = (target.seeds)();
        assert!(seeds.iter().filter(|seed| (target.run)(seed)).count() >= seeds.len().min(8), "{}", target.name);
        let config =
            ProptestConfig { rng_seed: RngSeed::Fixed(4), cases: 150, failure_persistence: None, ..Default::default() };
        // Half of the bytes are those that turn a number into an extreme one.
        let byte = prop_oneof![any::<u8>(), select(&b"0199-e.\xff"[..])];
        let edits = prop::collection::vec((any::<Index>(), byte), 1..4);
        let run_mutated = |(mut bytes, edits): (Vec<u8>, Vec<(Index, u8)>)| {
            for (index, byte) in edits {
                *index.get_mut(&mut bytes) = byte;
            }
            (target.run)(&bytes);
            Ok(())
        };
        TestRunner::new(config).run(&(select(seeds), edits), run_mutated).unwrap();
    }
}
