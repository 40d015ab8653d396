//! "Did you mean": the known name that is nearest to a misspelt one.

use alloc::{format, string::String};

/// Longer names get no suggestion, which bounds the work for each candidate.
const LONGEST: usize = 48;

/// Advice that names the first of the nearest candidates, if one is near enough to be a slip.
pub(crate) fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let tolerance = name.len() / 3;
    candidates
        .into_iter()
        .filter(|known| *known != name && known.len().max(name.len()) <= LONGEST)
        .filter(|known| known.len().abs_diff(name.len()) <= tolerance)
        .map(|known| (distance(name.as_bytes(), known.as_bytes()), known))
        .filter(|&(distance, _)| usize::from(distance) <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, known)| format!("did you mean `{known}`?"))
}

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn one into the other, ignoring case.
fn distance(left: &[u8], right: &[u8]) -> u8 {
    let same = |i: usize, j: usize| left[i - 1].eq_ignore_ascii_case(&right[j - 1]);
    let mut table = [[0; LONGEST + 1]; LONGEST + 1];
    for i in 0..=left.len() {
        for j in 0..=right.len() {
            table[i][j] = if i == 0 || j == 0 {
                (i + j) as u8
            } else {
                let edited =
                    (table[i - 1][j].min(table[i][j - 1]) + 1).min(table[i - 1][j - 1] + u8::from(!same(i, j)));
                let swapped = i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j);
                if swapped { edited.min(table[i - 2][j - 2] + 1) } else { edited }
            };
        }
    }
    table[left.len()][right.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_what_is_near() {
        let suggest = |name| did_you_mean(name, ["turn", "counter", "N", "flag"]);
        assert_eq!(suggest("trun").unwrap(), "did you mean `turn`?");
        assert_eq!(suggest("countr").unwrap(), "did you mean `counter`?");
        assert_eq!(suggest("n").unwrap(), "did you mean `N`?");
        assert_eq!(suggest("x"), None);
        assert_eq!(suggest("queue"), None);
    }
}
