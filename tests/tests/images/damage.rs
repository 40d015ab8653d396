//! Images that were cut short or changed.

use std::ops::Range;
use std::panic;

use gimlet_kernel::image::{CheckOptions, Checker, Image, Keep, LoadError, OwnedImage, Stepper};
use gimlet_kernel::{Engine, Reason};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use xxhash_rust::xxh3::xxh3_64;

use crate::{compiled, read, trail_of};

/// The signature, the version and the checksum.
const FRAME: usize = 18;

fn refusal(bytes: &[u8]) -> Option<LoadError> {
    OwnedImage::copy_of(bytes).load().err()
}

fn repaired(mut bytes: Vec<u8>) -> Vec<u8> {
    let checksum = xxh3_64(&bytes[FRAME..]);
    bytes[10..FRAME].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

/// The smallest workspace, and each section's tag and length.
type Header = (u32, Vec<(u32, u32)>);

fn sections(bytes: &[u8]) -> Vec<(u32, Range<usize>)> {
    let ((_, directory), rest): (Header, _) = postcard::take_from_bytes(&bytes[FRAME..]).unwrap();
    let mut end = bytes.len() - rest.len();
    let place = |(tag, len): (u32, u32)| {
        let start = end.next_multiple_of(8);
        end = start + len as usize;
        (tag, start..end)
    };
    directory.into_iter().map(place).collect()
}

fn with_section(bytes: &[u8], tag: u32) -> Vec<u8> {
    let mut sections: Vec<_> = sections(bytes).into_iter().map(|(tag, place)| (tag, &bytes[place])).collect();
    sections.insert(sections.partition_point(|&(known, _)| known < tag), (tag, b"news"));
    let header: Header = (0, sections.iter().map(|(tag, bytes)| (*tag, bytes.len() as u32)).collect());
    let mut image = postcard::to_extend(&header, bytes[..FRAME].to_vec()).unwrap();
    for section in sections.into_iter().map(|(_, bytes)| bytes).chain([&[][..]]) {
        image.resize(image.len().next_multiple_of(8), 0);
        image.extend(section);
    }
    repaired(image)
}

#[test]
fn every_cut_and_every_changed_byte_is_refused() {
    let owned = compiled(&read("examples/fairness.pml"), Keep::Source);
    let bytes = owned.bytes();
    for at in 0..bytes.len() {
        assert_eq!(refusal(&bytes[..at]), Some(if at < 8 { LoadError::NotAnImage } else { LoadError::Truncated }));
        let mut changed = bytes.to_vec();
        changed[at] ^= 1 << (at % 8);
        assert!(refusal(&changed).is_some(), "byte {at}");
    }
    assert_eq!(refusal(&[bytes, &[0; 8]].concat()), Some(LoadError::Damaged));
    let shifted = OwnedImage::copy_of(&[&[0; 4], bytes].concat());
    assert_eq!(Image::load(&shifted.bytes()[4..]).err(), Some(LoadError::Misaligned));
}

#[test]
fn a_newer_image_is_refused_unless_what_is_new_is_optional() {
    let owned = compiled("init { skip }", Keep::Names);
    let mut newer = owned.bytes().to_vec();
    newer[8] = 2;
    assert_eq!(refusal(&newer), Some(LoadError::Newer(2)));
    assert_eq!(refusal(&with_section(owned.bytes(), 127)), Some(LoadError::UnknownSection));
    assert_eq!(refusal(&with_section(owned.bytes(), 200)), None);
}

#[test]
fn an_operation_that_firmware_lacks_is_refused_everywhere() {
    const CODE: u32 = 8;
    const OPERATIONS: u8 = 51;
    let owned = compiled("byte n; init { n++ }", Keep::Names);
    let (_, code) = sections(owned.bytes()).into_iter().find(|(tag, _)| *tag == CODE).unwrap();
    for (at, op) in code.step_by(16).flat_map(|at| (OPERATIONS..=u8::MAX).map(move |op| (at, op))) {
        let mut bytes = owned.bytes().to_vec();
        bytes[at] = op;
        assert!(refusal(&repaired(bytes)).is_some(), "operation {op} at {at}");
    }
}

fn mutate(bytes: &mut [u8], section: Range<usize>, random: &mut Random) {
    let mut below = |bound: usize| random.next_u64() as usize % bound;
    let section = &mut bytes[section];
    let at = below(section.len());
    let (words, _) = section.as_chunks_mut::<4>();
    match (below(6), words.len()) {
        (0, _) | (_, 0) => section[at] ^= 1 << below(8),
        (1, _) => section[at] = below(48) as u8,
        (2, _) => section[at] = section[at].wrapping_add([1, 2, 255][below(3)]),
        (3, len) => words[below(len)] = [0, 1, 255, 256, 1 << 20, 1 << 31, !1, !0u32][below(8)].to_le_bytes(),
        (4, len) => words[below(len)] = words[below(len)],
        _ => {
            let row = [6, 12, 16, 28, 40][below(5)].min(section.len());
            let [from, to] = [(); 2].map(|()| below(section.len() / row) * row);
            section.copy_within(from..from + row, to);
        }
    }
}

/// Does all that can be done with an image, briefly.
fn exercise(image: &Image, workspace: &mut [u8], random: &mut Random) {
    for property in image.properties() {
        let mut options = CheckOptions::default();
        let engines = [Engine::Bfs, Engine::Dfs, Engine::AStar, Engine::Eda];
        (options.search.engine, options.search.seed) = (engines[random.next_u32() as usize % 4], random.next_u64());
        [options.fair, options.ignore_assertions] = [(); 2].map(|()| random.next_u32().is_multiple_of(2));
        let mut checker = Checker::new(property, &options, workspace);
        checker.run(800);
        checker.stop(Reason::Time);
        trail_of(&mut checker);
    }
    let Ok(mut stepper) = Stepper::new(image, workspace) else { return };
    for _ in 0..30 {
        let Some(action) = stepper.action(random.next_u32() as usize % 3).or_else(|| stepper.action(0)) else { break };
        _ = (stepper.take(action), stepper.violation(), image.statement(action.mover.statement));
        _ = (stepper.global("shelves[1].crates[1]"), stepper.local(0, "sums[2]"), stepper.global("queue"));
        _ = (stepper.global("spare"), stepper.action_with(random.next_u64()));
    }
}

/// `GIMLET_MUTANTS` asks for more of them.
#[test]
fn whatever_loads_with_a_repaired_checksum_can_be_run() {
    let count = std::env::var("GIMLET_MUTANTS").map_or(6000, |count| count.parse().unwrap());
    let ranked = "chan c = [0] of { byte }; byte x;
        proctype p(byte n) { do :: c ? x -> set_priority(_pid, x + 1) :: np_ -> break od }
        init priority 2 { run p(1); atomic { do :: c ! get_priority(1) % 3 :: x = pc_value(1) % 2 od } }
        notrace { c ! 1; c ! 0 } ltl { [] <> x }";
    let originals = [&read("tests/fixtures/depot.pml"), ranked].map(|text| compiled(text, Keep::Names));
    let originals = [&originals[0], &originals[1], &crate::rules::tank()];
    let (mut workspace, mut loaded) = (vec![0; 24 << 10], 0);
    for seed in 0..count {
        let (original, random) = (originals[seed as usize % 3].bytes(), &mut Random::seed_from_u64(seed));
        let (mut bytes, mut places) = (original.to_vec(), sections(original));
        places.push((0, FRAME..places[0].1.start));
        for _ in 0..1 + random.next_u32() % 3 {
            // Half of the changes go to the largest table that runs: the code.
            let code =
                places.iter().rfind(|&&(tag, _)| tag == 8 || tag == 27).filter(|_| random.next_u32().is_multiple_of(2));
            let (_, place) = code.unwrap_or(&places[random.next_u32() as usize % places.len()]);
            mutate(&mut bytes, place.clone(), random);
        }
        let mutant = OwnedImage::copy_of(&repaired(bytes));
        let run = || mutant.load().map(|image| exercise(&image, &mut workspace, random)).is_ok();
        loaded +=
            u64::from(panic::catch_unwind(panic::AssertUnwindSafe(run)).unwrap_or_else(|_| panic!("seed {seed}")));
    }
    assert!(count / 10 < loaded && loaded < count / 10 * 9, "{loaded} of {count} loaded");
}
