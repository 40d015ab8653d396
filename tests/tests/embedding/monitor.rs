use gimlet_kernel::monitor::{FormulaError, Monitor, compile};
use gimlet_tests::Dice;
use gimlet_tests::ltl_oracle::{Formula, Graph, NAMES};

use crate::forged;

const P: u64 = 1;
const Q: u64 = 2;

fn rule(formula: &str) -> Vec<u8> {
    compile(&NAMES, &[("rule", formula)]).unwrap_or_else(|error| panic!("{formula}: {error}")).bytes
}

fn breach(formula: &str, run: impl IntoIterator<Item = u64>) -> Option<u64> {
    let bytes = rule(formula);
    let mut monitor = Monitor::new(&bytes).unwrap();
    run.into_iter().find_map(|values| monitor.step(values).err()).map(|breach| breach.step)
}

#[test]
fn breaches_and_obligations_agree_with_the_oracle() {
    let (mut broken, mut open, mut warned) = (0, 0, 0);
    for seed in 0..1500 {
        let dice = &mut Dice::seeded(seed);
        let formula = Formula::random(dice);
        let compiled = compile(&NAMES, &[("rule", &formula.text)]).unwrap();
        let is_unbreakable = compiled.warnings.iter().any(|it| it.message.starts_with("no finite run"));
        warned += u32::from(is_unbreakable);
        let mut monitor = Monitor::new(&compiled.bytes).unwrap();
        for _ in 0..4 {
            monitor.reset();
            let mut run = Vec::new();
            while run.len() < 8 {
                // Letters often repeat, so that bounds run out.
                run.push(run.last().copied().filter(|_| dice.below(2) == 0).unwrap_or(dice.below(8) as u64));
                let (last, context) = (run.len() - 1, format!("{} on {run:?}", formula.text));
                let is_bad = !Graph::continuations(&run).satisfies(0, &formula);
                assert_eq!(monitor.step(run[last]).err().map(|it| it.step), is_bad.then_some(last as u64), "{context}");
                let is_open = !is_bad && !Graph::lasso(run.clone(), last).satisfies(0, &formula);
                assert_eq!(monitor.obligations().count(), usize::from(is_open), "{context}");
                (broken, open) = (broken + u32::from(is_bad), open + u32::from(is_open));
                if is_bad {
                    assert!(!is_unbreakable, "{context}");
                    break;
                }
            }
        }
    }
    assert!(broken > 1000 && open > 1000 && warned > 100, "{broken} {open} {warned}");
}

#[test]
fn a_prefix_is_bad_before_any_part_of_the_formula_is_false() {
    assert_eq!(breach("[] (p -> <> q) && [] (r -> [] !q)", [0, 4, 0, P, 0]), Some(3));
    assert_eq!(breach("[] (p -> X X (q && !q))", [0, P, 0, 0]), Some(1));
    assert_eq!(breach("[] (p -> <>[<=1000] false)", [0, P, 0]), Some(1));
    assert_eq!(breach("[] !q && [] (p -> <>[<=6] q)", [0, P, 0]), Some(1));
}

#[test]
fn a_bound_of_any_size_is_exact_and_costs_no_space() {
    let idle = |steps| std::iter::repeat_n(0, steps);
    let formula = "[] (p -> <>[<=100_000] q)";
    assert_eq!(breach(formula, [0, P, P].into_iter().chain(idle(200_000))), Some(100_001));
    assert_eq!(breach(formula, [P].into_iter().chain(idle(99_999)).chain([Q]).chain(idle(200_000))), None);
    assert_eq!(breach("<>[<=1000] q", idle(2000)), Some(1000));
    assert_eq!(breach("[] <>[<=1000 steps] q", [Q].into_iter().chain(idle(2000))), Some(1001));
    assert_eq!(breach("[] r && [] (p -> <>[<=6] q)", [5; 100]), Some(6));
    assert_eq!(rule("[] (p -> <>[<=18446744073709551615] q)").len(), rule("[] (p -> <>[<=1] q)").len());
}

#[test]
fn ticks_agree_with_a_list_of_every_request() {
    let bytes = rule("[] (p -> <>[<=20 ticks] q)");
    let mut late = 0;
    for seed in 0..500 {
        let (dice, mut monitor) = (&mut Dice::seeded(seed), Monitor::new(&bytes).unwrap());
        let (mut now, mut requests) = (0, Vec::new());
        for step in 0..30 {
            let (ticks, values) = (dice.below(8) as u64, dice.below(4) as u64);
            now += ticks;
            let is_late = requests.iter().any(|&(_, at)| now - at > 20);
            assert_eq!(monitor.tick(ticks).err().map(|it| it.step), is_late.then_some(step));
            if is_late {
                late += 1;
                break;
            }
            requests.extend((values & P != 0).then_some((step, now)));
            requests.retain(|_| values & Q == 0);
            monitor.step(values).unwrap();
            let oldest = requests.first().map(|&(step, at)| (step, Some(at + 20 - now)));
            assert_eq!(monitor.obligations().next().map(|it| (it.since, it.left)), oldest);
        }
    }
    assert!((50..450).contains(&late), "{late}");
}

#[test]
fn only_what_no_finite_run_can_violate_is_warned_of() {
    let warning = |text| compile(&NAMES, &[("rule", text)]).unwrap().warnings.pop().map(|it| it.to_string());
    for text in ["[] (p -> <> q)", "<> [] p", "p || !p", "[] p || <> !p", "[] (q -> <>[<=9] q)", "p U <> q"] {
        assert_eq!(warning(text).unwrap(), "rule:1:1: no finite run can violate this formula");
    }
    for text in ["[] p", "p U q", "[] (p -> <>[<=900 ticks] q)", "X X X p", "<> q && [] p"] {
        assert_eq!(warning(text), None);
    }
    assert_eq!(warning("[] p && <> !p").unwrap(), "rule:1:1: no run satisfies this formula");
}

#[test]
fn a_bad_formula_is_an_error_at_its_place() {
    let deep = format!("{}p", "[] X ".repeat(5000) + &"p U (q V (".repeat(2000)) + &"))".repeat(2000);
    for (text, expected) in [
        ("", "1:1: expected a proposition, but the formula ends"),
        ("[] (p -> ", "1:9: expected a proposition, but the formula ends"),
        ("[] (p\r\n  -> é)", "2:6: there is no proposition `é`"),
        ("[] (p && (q)", "1:4: this `(` is never closed"),
        ("p)", "1:2: this `)` closes nothing"),
        ("p == 1", "1:3: expected an operator, found `=`"),
        ("p -> q -> r", "1:8: this chain can be read in two ways"),
        ("<>[5] p", "1:4: expected `<=`, found `5`"),
        ("<>[<=99999999999999999999] p", "1:6: expected a whole number below 2^64, found `99999999999999999999`"),
        ("<>[<=5 ms] p", "1:8: expected `]`, found `ms`"),
        ("X <>[<=65] p", "1:3: here a bound must be in steps, and at most 64"),
        ("q U <>[<=5 ticks] p", "1:5: here a bound must be in steps, and at most 64"),
        (&deep, "1:1: this formula is too large to translate"),
    ] {
        assert_eq!(compile(&NAMES, &[("rule", text)]).unwrap_err().to_string(), format!("rule:{expected}"));
    }
    assert_eq!(breach(&format!("{}p{}", "(!!".repeat(15_000), ")".repeat(15_000)), [Q]), Some(0));
    assert_eq!(compile(&["p", "p"], &[]).unwrap_err().to_string(), "propositions: two have the name `p`");
}

#[test]
fn operators_bind_as_in_promela() {
    for (bare, grouped) in [
        ("p || q && r", "p || (q && r)"),
        ("p && q U r -> p", "(p && (q U r)) -> p"),
        ("! p U X q", "(!p) U (X q)"),
        ("G p -> F[<=1] q", "([] p) -> (<>[<=1] q)"),
    ] {
        assert_eq!(rule(bare), rule(grouped), "{bare}");
    }
}

#[test]
fn any_jumble_of_tokens_is_compiled_or_refused() {
    let tokens: Vec<&str> = "p q ( ) ! [] <> [ <= 2 ticks ] U -> && X é \r \n \u{feff} \u{1a}".split(' ').collect();
    let compiled = (0..20_000).filter(|&seed| {
        let dice = &mut Dice::seeded(seed);
        let text: String = (0..dice.below(7)).map(|_| tokens[dice.below(tokens.len())]).collect();
        compile(&NAMES, &[("rule", &text)]).is_ok()
    });
    assert!(compiled.count() > 100);
}

pub const FIXTURE: &[u8] = include_bytes!("../../fixtures/rules.v1.monitor");

#[test]
fn stored_rules_still_load_and_are_followed_apart() {
    let mut monitor = Monitor::new(FIXTURE).unwrap();
    assert!(monitor.rules().eq(["exclusive", "prompt", "timely", "answered"]) && monitor.propositions().eq(NAMES));
    assert_eq!(monitor.proposition("r"), Some(4));
    assert!(monitor.step(0).is_ok() && monitor.step(P).is_ok() && monitor.step(0).is_ok());
    let open: Vec<_> = monitor.obligations().map(|it| (it.rule, it.since, it.left)).collect();
    assert_eq!(open, [("prompt", 1, Some(2)), ("timely", 1, Some(50)), ("answered", 1, None)]);
    assert_eq!(monitor.tick(51).unwrap_err().rule, "timely");
    assert_eq!(monitor.step(Q | 4).unwrap_err().rule, "timely");
    assert!(monitor.breaches().map(|it| (it.rule, it.step)).eq([("exclusive", 3), ("timely", 3)]));
    assert_eq!(monitor.obligations().count(), 0);
    assert_eq!(Monitor::<3>::with_capacity(FIXTURE).unwrap_err(), FormulaError::TooManyRules(4));
}

#[test]
fn damaged_bytes_are_refused_and_forged_ones_cannot_panic() {
    let mut loaded = 0;
    for at in 0..FIXTURE.len() {
        assert!(Monitor::new(&FIXTURE[..at]).is_err());
        for flip in [1, 2, 0x40, 0x80, 0xFF] {
            let mut bytes = FIXTURE.to_vec();
            bytes[at] ^= flip;
            assert!(Monitor::new(&bytes).is_err());
            if let Ok(mut monitor) = Monitor::new(&forged(&bytes, |_| {})) {
                (0..200).for_each(|step| _ = (monitor.step(step * step / 3), monitor.tick(step)));
                loaded += 1 + monitor.obligations().count() + monitor.breaches().count();
            }
        }
    }
    assert!(loaded > 0);
    assert_eq!(Monitor::new(&[&FIXTURE[..8], &[2], &FIXTURE[9..]].concat()).unwrap_err(), FormulaError::Newer(2));
    assert_eq!(Monitor::new(&gimlet_kernel::typed::compile("p").unwrap()).unwrap_err(), FormulaError::OtherKind);
}
