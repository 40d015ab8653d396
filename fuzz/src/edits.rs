//! Changes to a text by its tokens. Of changes to bytes, fewer than one in a hundred leave a model that can be read.

use gimlet_tests::Dice;

const NUMBERS: [&str; 12] = ["0", "1", "2", "3", "31", "32", "33", "255", "256", "65535", "2147483647", "4294967296"];

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Word,
    Number,
    Operator,
    /// It may end a statement or a declaration.
    Break,
    Other,
}

fn class(byte: u8) -> Class {
    match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => Class::Word,
        b'0'..=b'9' => Class::Number,
        b'\n' | b';' => Class::Break,
        _ if b"+-*/%<>=!?&|^~\\".contains(&byte) => Class::Operator,
        _ => Class::Other,
    }
}

/// For `fuzz_mutator!`. A third of the changes are left to libFuzzer.
pub fn edit(data: &mut [u8], len: usize, max_len: usize, seed: u32, dictionary: &str) -> usize {
    let dice = &mut Dice::seeded(seed.into());
    match edited(&data[..len], dictionary, dice).filter(|text| text.len() <= max_len && dice.below(3) > 0) {
        Some(text) => {
            data[..text.len()].copy_from_slice(&text);
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, len, max_len),
    }
}

fn edited(text: &[u8], dictionary: &str, dice: &mut Dice) -> Option<Vec<u8>> {
    let joins = |&a: &u8, &b: &u8| class(a) == class(b) && !matches!(class(a), Class::Break | Class::Other);
    let mut tokens = Vec::from_iter(text.chunk_by(joins));
    let find = |wanted: &[Class], dice: &mut Dice| {
        let start = dice.below(tokens.len().max(1));
        (start..tokens.len()).find(|&at| wanted.contains(&class(tokens[at][0])))
    };
    // From just after a break up to a later one.
    let statements = |dice: &mut Dice| {
        let start = find(&[Class::Break], dice)? + 1;
        let mut ends = (start..tokens.len()).filter(|&at| class(tokens[at][0]) == Class::Break);
        Some(start..ends.nth(dice.pick(&[0, 0, 0, 1, 3]))? + 1)
    };
    let at = find(&[Class::Word, Class::Number, Class::Operator], dice)?;
    let own = class(tokens[at][0]);
    let (place, new) = match dice.below(8) {
        0 | 1 => (at..at + 1, vec![tokens[find(&[own], dice)?]]),
        2 => (find(&[Class::Number], dice).map(|at| at..at + 1)?, vec![dice.pick(&NUMBERS).as_bytes()]),
        3 => {
            let words = dictionary.lines().filter_map(|line| line.strip_prefix('"')?.strip_suffix('"'));
            let words = Vec::from_iter(words.map(str::as_bytes).filter(|word| class(word[0]) == own));
            (at..at + 1, vec![*words.get(dice.below(words.len().max(1)))?])
        }
        4 => (statements(dice)?, Vec::new()),
        5 => (statements(dice).map(|it| it.start..it.start)?, tokens[statements(dice)?].to_vec()),
        _ => {
            let (place, copied) = (find(&[Class::Word, Class::Number], dice)?, find(&[Class::Word], dice)?);
            let open = (copied..tokens.len()).find(|&at| tokens[at] == b"(");
            let start = open.filter(|_| dice.percent(50)).unwrap_or(copied);
            (place..operand_end(&tokens, place), tokens[start..operand_end(&tokens, start)].to_vec())
        }
    };
    tokens.splice(place, new);
    Some(tokens.concat())
}

/// Where a name or a bracket ends, with the brackets that follow it.
fn operand_end(tokens: &[&[u8]], start: usize) -> usize {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(start) {
        match token[0] {
            b'(' | b'[' => depth += 1,
            b')' | b']' if depth > 0 => depth -= 1,
            _ if depth == 0 && at > start => return at,
            _ => {}
        }
    }
    start + 1
}
