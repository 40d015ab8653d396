use super::*;
use crate::lang::SourceFile;

fn relation(text: &str) -> Arc<Relation> {
    let source = Source::fts(SourceFile::new("m.fts", format!("Transition System {text}")));
    compile(&source).map_err(|errors| errors[0].clone()).unwrap().model.relation.unwrap()
}

#[test]
fn cells_are_named_as_they_are_written() {
    let relation =
        relation("type S = {l, r} local a : array [S] of {n : nat, t : bool * real} in b : array [-1..0] of int");
    let names: Vec<&str> = relation.variables.iter().map(|variable| variable.name.as_str()).collect();
    assert_eq!(names, ["a[l].n", "a[l].t.1", "a[l].t.2", "a[r].n", "a[r].t.1", "a[r].t.2", "b[-1]", "b[0]"]);
}

#[test]
fn only_what_no_equality_defines_is_chosen() {
    let relation = relation(
        r"local x, y, z : int local r : real local b : bool
          Transition chain: modvar x, y, z, r, b modrel x' = y' + 1 /\ y' = z /\ z' = z /\ 2 * r' = x' /\ !b'
          Transition half: modvar x, y modrel 2 * x' = z /\ y' > x'",
    );
    assert_eq!((relation.rules[0].choices.len(), relation.rules[0].guard), (0, Term::TRUE));
    assert_eq!(relation.rules[0].updates.iter().map(|update| update.0).collect::<Vec<_>>(), [0, 1, 3, 4]);
    assert_eq!(relation.rules[1].choices.len(), 2);
}

#[test]
fn a_step_that_its_types_keep_in_range_has_no_fault() {
    let relation = relation(
        "local n : nat local a : array [0..3] of [0..9] local i : [0..2]
         Transition safe: assign n := n + a[i + 1], a[n mod 4] := 2 * i
         Transition unsafe: assign n := n - 1",
    );
    assert_eq!(relation.rules.iter().map(|rule| rule.faults.len()).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn hints_come_from_the_file_and_from_outside_and_leave_the_fingerprint() {
    let text = "Transition System local x : int Predicate x < 7 Abstract x by Sign Abstract x by parity";
    let source = Source::fts(SourceFile::new("m.fts", text));
    let [plain, hinted] = [source.clone(), source.predicate("x > 9")].map(|source| compile(&source).ok().unwrap());
    assert_eq!(plain.fingerprint, hinted.fingerprint);
    assert_eq!([plain, hinted].map(|compiled| compiled.model.relation.unwrap().hints.len()), [5, 6]);
}
