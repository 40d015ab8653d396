//! Sessions of random assertions and checks, with z3 as the judge. `SEEDS=N` runs more of them.

use alloc::{string::String, vec::Vec};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use super::formulas::{Feature, Feature::*, Formulas};
use super::*;

struct Z3(Child, BufReader<ChildStdout>);

impl Z3 {
    fn start() -> Self {
        let child = Command::new("z3").arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.expect("z3 is on PATH; scripts/test installs it");
        let output = BufReader::new(child.stdout.take().unwrap());
        writeln!(child.stdin.as_mut().unwrap(), "(set-option :timeout 1000)").unwrap();
        Self(child, output)
    }

    fn check(&mut self, terms: &Terms, formulas: &[Term]) -> Option<bool> {
        let (script, mut answer) = (terms.to_smtlib(formulas).unwrap(), String::new());
        let question = ["(push)", &script, "(check-sat)(pop)\n"].concat();
        self.0.stdin.as_mut().unwrap().write_all(question.as_bytes()).unwrap();
        self.1.read_line(&mut answer).unwrap();
        assert!(["sat", "unsat", "unknown"].contains(&answer.trim()), "z3 says {answer} to\n{script}");
        (answer.trim() != "unknown").then(|| answer.trim() == "sat")
    }
}

impl Drop for Z3 {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[derive(Debug, Default)]
struct Tally {
    satisfied: u64,
    refuted: u64,
    undecided: u64,
    unjudged: u64,
}

fn session(z3: &mut Z3, seed: u64, features: &'static [Feature], tally: &mut Tally) -> Fallible<()> {
    let budget = &Budget::new(1 << 28);
    let (mut source, mut smt) = (Formulas::new(budget, seed, features)?, Smt::new(budget));
    let (mut asserted, mut assumptions) = (Vec::new(), Vec::new());
    for _ in 0..12 {
        let assertion = source.some(3)?;
        assumptions.truncate(source.below(3));
        assumptions.extend(source.some(6)?);
        let clause = if source.below(3) == 0 { Some(source.some(5)?) } else { None };
        let terms = &mut source.terms;
        if !assertion.is_empty() {
            smt.assert_any(terms, &assertion)?;
            asserted.push(terms.any(&assertion)?);
        }
        let given = [&asserted[..], &[clause.as_ref().map_or(Ok(Term::TRUE), |it| terms.any(it))?]].concat();
        let all = [&given[..], &assumptions].concat();
        let answer = match &clause {
            Some(clause) => run(budget, smt.check_with(terms, &assumptions, clause)),
            None => run(budget, smt.check(terms, &assumptions)),
        };
        let context = |terms: &Terms| std::format!("{features:?}, seed {seed}\n{}", terms.to_smtlib(&all).unwrap());
        let verdict = match answer {
            Ok(true) => {
                tally.satisfied += 1;
                let mut model = smt.model(terms)?;
                assert!(all.iter().all(|&it| model.holds(terms, it).unwrap()), "{}", context(terms));
                z3.check(terms, &all)
            }
            Ok(false) => {
                tally.refuted += 1;
                assert!(smt.core().iter().all(|it| assumptions.contains(it)), "{}", context(terms));
                z3.check(terms, &[&given, smt.core()].concat())
            }
            Err(why) => {
                assert_eq!(why, GiveUp::Undecided, "{}", context(terms));
                std::eprintln!("undecided: {features:?}, seed {seed}");
                tally.undecided += 1;
                continue;
            }
        };
        assert!(verdict.is_none() || verdict == answer.ok(), "z3 says {verdict:?}: {}", context(terms));
        tally.unjudged += u64::from(verdict.is_none());
        if answer == Ok(false) && smt.core().is_empty() && clause.is_none() {
            break;
        }
    }
    Ok(())
}

#[test]
fn answers_agree_with_z3_and_models_hold() -> Fallible<()> {
    let mixtures: [&[Feature]; 14] = [
        &[Integers],
        &[Rationals],
        &[Integers, Dense],
        &[Integers, Rationals, Dense],
        &[Integers, Huge],
        &[Integers, Rationals, Huge],
        &[Integers, Division],
        &[Ranges, Division],
        &[Integers, Ranges, Division, Dense],
        &[Integers, Rationals, Functions],
        &[Integers, Arrays],
        &[Ranges, Arrays, Functions],
        &[Words, Ranges],
        &[Integers, Rationals, Huge, Division, Ranges, Functions, Arrays, Words],
    ];
    let (seeds, mut z3) = (std::env::var("SEEDS").map_or(30, |count| count.parse().unwrap()), Z3::start());
    for features in mixtures {
        let mut tally = Tally::default();
        (0..seeds).try_for_each(|seed| session(&mut z3, seed, features, &mut tally))?;
        std::eprintln!("{features:?}: {tally:?}");
        let fewest = tally.satisfied.min(tally.refuted);
        assert!(fewest > seeds && 10 * (tally.undecided + tally.unjudged) < fewest, "{features:?}: {tally:?}");
    }
    Ok(())
}
