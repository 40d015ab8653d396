//! The front end as a whole.

use super::*;
use crate::lang::NoIncludes;

fn compiled(text: &str) -> Compiled {
    compile(&Source::promela(SourceFile::new("m.pml", text)), &mut NoIncludes).unwrap()
}

#[test]
fn the_fingerprint_is_pinned_and_ignores_layout() {
    const PIN: u64 = 0x58BE_467B_8764_45AA;
    assert_eq!(compiled("init{skip}").fingerprint, PIN);
    assert_eq!(compiled("#define S skip\r\ninit { /* nothing */\r\n S }").fingerprint, PIN);
    assert_ne!(compiled("init{true}").fingerprint, PIN);
}
