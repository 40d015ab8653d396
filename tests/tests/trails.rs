//! Trail files: those of every released format still replay, and damaged ones are refused.

use gimlet_kernel::{NoIncludes, SourceFile, Trail, TrailError, Violation};
use gimlet_tests::compile_source;

const MODEL: &str = include_str!("../fixtures/relay.pml");
const ASSERTION_V1: &[u8] = include_bytes!("../fixtures/relay.assertion.v1.trail");
const CYCLE_V1: &[u8] = include_bytes!("../fixtures/relay.cycle.v1.trail");

fn replay(bytes: &[u8], text: &str) -> Result<(Violation, u64), TrailError> {
    let trail = Trail::from_bytes(bytes)?;
    let model = compile_source(&trail.source(SourceFile::new("moved.pml", text)), &mut NoIncludes);
    model.replay(&trail).map(|counterexample| (counterexample.kind(), counterexample.steps()))
}

#[test]
fn trails_of_the_first_format_replay() {
    assert_eq!(replay(ASSERTION_V1, MODEL), Ok((Violation::Assertion, 9)));
    assert_eq!(replay(CYCLE_V1, MODEL), Ok((Violation::Cycle, 14)));
}

#[test]
fn a_trail_outlives_comments_and_layout_but_no_change_of_meaning() {
    assert!(replay(ASSERTION_V1, &format!("// new\r\n\r\n{}", MODEL.replace("  ", "\t"))).is_ok());
    assert_eq!(replay(ASSERTION_V1, &MODEL.replace("% 7", "% 8")), Err(TrailError::OtherModel("relay.pml".into())));
}

#[test]
fn every_truncation_and_every_flipped_bit_is_refused() {
    for len in 0..CYCLE_V1.len() {
        assert!(Trail::from_bytes(&CYCLE_V1[..len]).is_err());
    }
    for bit in 0..CYCLE_V1.len() * 8 {
        let mut bytes = CYCLE_V1.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(Trail::from_bytes(&bytes).is_err());
    }
    let newer = [&CYCLE_V1[..8], &[9, 0], &CYCLE_V1[10..]].concat();
    assert_eq!(Trail::from_bytes(&newer), Err(TrailError::Newer(9)));
}
