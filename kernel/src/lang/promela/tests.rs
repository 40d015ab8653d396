//! What the front end says about bad and doubtful input, and the parts of the model that no search shows.

use alloc::{format, string::String, string::ToString};

use super::*;
use crate::lang::NoIncludes;
use crate::model::formula::{Formula, Node};
use crate::model::ir::PropertyKind;

const GLOBALS: &str = "byte x, turn, a[2]; bool p, q; chan c = [1] of { byte }; chan r = [0] of { byte };";

fn attempt(text: &str) -> Result<Compiled, Vec<Diagnostic>> {
    compile(&Source::promela(SourceFile::new("m", text)), &mut NoIncludes)
}

fn compiled(text: &str) -> Compiled {
    attempt(text).unwrap()
}

fn error(text: &str) -> Diagnostic {
    attempt(text).err().expect("the model should be refused").remove(0)
}

/// A model with the text as the second line, inside `init`.
fn in_body(text: &str) -> String {
    format!("{GLOBALS} init {{\n{text}\n}}")
}

#[test]
fn the_fingerprint_is_pinned_and_ignores_layout() {
    const PIN: u64 = 0x58BE_467B_8764_45AA;
    assert_eq!(compiled("init{skip}").fingerprint, PIN);
    assert_eq!(compiled("#define S skip\r\ninit { /* nothing */\r\n S }").fingerprint, PIN);
    assert_ne!(compiled("init{true}").fingerprint, PIN);
}

#[test]
fn errors_point_at_their_cause() {
    for (body, column, message) in [
        ("x = 1 x = 2", 7, "expected `;`, found `x`"),
        ("x += 1", 3, "Promela has no `+=`"),
        ("a = 1", 1, "the array `a` needs an index"),
        ("x[1] = 1", 1, "`x` is not an array"),
        ("x!1", 1, "`x` is not a channel"),
        ("c!1,2", 2, "no channel of the model takes 2 field(s)"),
        ("c = 0", 3, "a channel is not a number"),
        ("!full(c)", 1, "`!` cannot be applied to a test of a channel"),
        ("byte turn", 6, "`turn` is already declared"),
        ("byte b[x + 1]", 8, "the length of an array must be a constant"),
        ("unsigned u : 32", 14, "a width is at most 31, not 32"),
        ("x := 1", 3, "Promela has no `:=`"),
        ("skip; chan d = [1] of { bit }", 12, "a declaration with a new channel cannot follow a statement"),
        ("break", 1, "this `break` is not in a loop"),
        ("goto nowhere", 6, "there is no label `nowhere`"),
        ("L: skip; L: skip", 10, "the label `L` is defined twice"),
        ("L: goto L", 4, "these jumps go round in a circle without a statement"),
        ("d_step { x++; goto L }; L: skip", 15, "this jumps out of a `d_step`"),
        ("L: d_step { x++ }; goto L", 20, "this jumps to a `d_step`, which Spin does not allow"),
        ("if :: else :: else fi", 15, "a choice can have only one `else`"),
        ("if :: skip od", 12, "expected `fi`, found the keyword `od`"),
        ("select (x : 2..1)", 1, "the range from 2 to 1 is empty"),
        ("c_code { x++; }", 1, "`c_code` is embedded C, which Gimlet does not run"),
        ("x = x – 1", 7, "an en dash (`–`, U+2013) cannot appear in Promela code"),
        ("printf(“a”)", 8, "a curly double quote (`“`, U+201C) cannot appear in Promela code"),
    ] {
        assert_eq!(error(&in_body(body)).to_string(), format!("m:2:{column}: {message}"));
    }
}

#[test]
fn misspelt_names_get_a_suggestion() {
    for (text, name) in [
        (in_body("trun = 1"), "turn"),
        (in_body("again: skip; goto agian"), "again"),
        ("active proctyp p() { skip }".into(), "proctype"),
        ("proctype worker() { skip } init { run wroker() }".into(), "worker"),
        ("typedef T { byte count } T t; init { t.cuont++ }".into(), "count"),
        ("active proctype w() { byte mine; skip } ltl { [] w:mien }".into(), "mine"),
    ] {
        assert_eq!(error(&text).help, Some(format!("did you mean `{name}`?")), "{text}");
    }
}

#[test]
fn habits_from_other_languages_get_advice() {
    let bodies = [
        ("do :: x++", "each `do` ends with `od`"),
        ("assert(x = 1)", "a comparison is `==`"),
        ("x == 1 => skip", "the arrow is `->`"),
        ("while (x) { x-- }", "a loop is `do"),
        ("if (x) { x-- }", "a choice is `if"),
        ("if :: x -> skip else -> skip fi", "`:: else"),
        ("for (x = 0; x < 3; x++) { skip }", "a counting loop"),
        ("x = x > 1 ? 1 : 0", "a conditional expression"),
        ("++x", "with the variable first"),
        ("p and q", "`&&`"),
        ("{ byte y }; y++", "only within the braces"),
        ("skip proctype w() { skip }", "is a `}` missing"),
    ];
    let models = [
        ("#define N 3;\nbyte a[N]", "remove it from the `#define`"),
        ("#define N = 3\nbyte a[N]", "without `=`"),
        ("byte a[2][2]", "one dimension"),
        ("int main() { skip }", "no functions"),
        ("byte x; x = 1", "belongs in a process"),
        ("init { f() } inline f() { skip }", "further on"),
        ("proctype w() { skip } init { w() }", "`run w(...)`"),
        ("active proctype w() { bit y; y++ } ltl { [] y }", "local to `w`"),
        ("bit y; init { y++ } ltl { G y }", "`[]`"),
    ];
    let bodies = bodies.map(|(body, advice)| (in_body(body), advice));
    for (text, advice) in bodies.into_iter().chain(models.map(|(text, advice)| (text.into(), advice))) {
        let help = error(&text).help.unwrap_or_default();
        assert!(help.contains(advice), "{text}: {help}");
    }
}

#[test]
fn the_steps_of_select_and_for_name_their_statement() {
    let model = compiled(&in_body("select (x : 1..turn); for (x in a) { skip }")).model;
    let texts: Vec<_> = model.statements.iter().map(|statement| statement.text.as_str()).collect();
    for text in ["select (x : 1..turn): x++", "select (x : 1..turn): done", "for (x in a): x <= 1", "skip"] {
        assert!(texts.contains(&text), "{text} in {texts:?}");
    }
}

#[test]
fn notes_lead_through_macros_inlines_and_includes() {
    struct Header;
    impl Includes for Header {
        fn include(&mut self, _from: &str, path: &str) -> Result<SourceFile, String> {
            Ok(SourceFile::new(path, "#define BUMP lost++\ninline step() {\n  BUMP\n}"))
        }
    }
    let source = Source::promela(SourceFile::new("m", "#include \"h\"\n\ninit { step() }"));
    let error = compile(&source, &mut Header).err().unwrap().remove(0);
    assert_eq!(error.to_string(), "h:3:3: `lost` is not declared");
    assert_eq!(&error.position.excerpt[error.position.highlight], "BUMP");
    let notes =
        error.notes.iter().map(|note| format!("{}:{}: {}", note.position.file, note.position.line, note.message));
    assert_eq!(
        notes.collect::<Vec<_>>(),
        [
            "h:1: in the macro `BUMP`, defined here",
            "m:3: in the inline `step`, called here",
            "m:1: in the file included here"
        ]
    );
}

#[test]
fn warns_of_what_may_surprise() {
    for (text, message) in [
        (
            in_body("if :: r?x :: else fi"),
            "`else` beside a rendezvous receive can be taken even when a sender is ready",
        ),
        (in_body("if :: else :: r!1 fi"), "`else` beside a rendezvous send is taken only when no receiver is ready"),
        (in_body("if :: p -> x++; else -> x-- fi"), "this `else` opens no option, so it does nothing"),
        (
            "inline f() { { skip; goto L }; { skip; L: skip } } init { f(); f() }".into(),
            "as in Spin, this jumps to another label of the same name",
        ),
        (in_body("x = 4294967297"), "this number is cut to 32 bits, and is 1"),
        (in_body("byte b[x]"), "`x` starts at 0, so the array has 8 elements, as in Spin"),
        (
            in_body("_nr_pr == 1") + "ltl { <> p }",
            "`_nr_pr` is one less than in Spin while a formula or claim is checked",
        ),
        (in_body("do :: end: c?x od"), "a process that waits for this option is not at its label"),
        (in_body("skip") + "ltl { p -> q -> p }", "this chain groups to the left, as in Spin"),
        (in_body("skip") + "ltl { p U q U p }", "this chain groups to the left, as in Spin"),
        (in_body("skip") + "never { x = 1 }", "this never claim changes a variable of the model"),
    ] {
        let messages: Vec<_> = compiled(&text).warnings.into_iter().map(|warning| warning.message).collect();
        assert_eq!(messages, [message]);
    }
    assert_eq!(compiled(&(in_body("if :: c?x :: else fi") + "ltl { p -> (q -> p) }")).warnings, []);
}

#[test]
fn statements_read_as_they_were_written() {
    let text = "#define N 3\n#define BOTH(v) v++; v--\n#define LOW(v) (v < N)\nbyte x, a[N];\n\
        inline put(at, v) {\n  at = v; LOW(at)\n}\ninit { LOW(x) && /* why */\n x; BOTH(x); put(a[N - 1], x + 1) }";
    let model = compiled(text).model;
    let written = model.statements.iter().filter(|statement| statement.written);
    assert_eq!(
        written.map(|it| (it.origin.line, it.text.as_str())).collect::<Vec<_>>(),
        [(8, "LOW(x) && x"), (9, "x++"), (9, "x--"), (6, "a[N - 1] = x + 1"), (6, "(a[N - 1] < 3)")]
    );
}

fn shown(formula: &Formula, node: u32) -> String {
    let infix = |left, operator, right| format!("({} {operator} {})", shown(formula, left), shown(formula, right));
    match formula.nodes[node as usize] {
        Node::Constant(value) => value.to_string(),
        Node::Proposition(number) => format!("p{number}"),
        Node::Not(inner) => format!("!{}", shown(formula, inner)),
        Node::Next(inner) => format!("X{}", shown(formula, inner)),
        Node::Always(inner) => format!("G{}", shown(formula, inner)),
        Node::Eventually(inner) => format!("F{}", shown(formula, inner)),
        Node::And(left, right) => infix(left, "&", right),
        Node::Or(left, right) => infix(left, "|", right),
        Node::Implies(left, right) => infix(left, ">", right),
        Node::Equivalent(left, right) => infix(left, "=", right),
        Node::Until(left, right) => infix(left, "U", right),
        Node::WeakUntil(left, right) => infix(left, "W", right),
        Node::Release(left, right) => infix(left, "V", right),
    }
}

#[test]
fn formulas_group_as_in_spin_around_whole_propositions() {
    for (text, expected, expected_premises) in [
        ("[] x > 2", "Gp0", &[][..]),
        ("[]<>p && <>[]!p", "(GFp0 & FG!p0)", &[]),
        ("[] p U q W true V X p", "(((Gp0 U p1) W true) V Xp0)", &[]),
        (r"always p /\ q \/ eventually next q", "((Gp0 & p1) | FXp1)", &[]),
        ("[]p <-> q", "(Gp0 = p1)", &[]),
        ("[] (p && q -> x == 1)", "Gp1", &["p && q"]),
        ("<>p -> [](q implies <>p)", "(Fp0 > G(p1 > Fp0))", &["q", "<>p"]),
        ("[] (p -> 1 : 2) == x", "Gp0", &[]),
    ] {
        let source = Source::promela(SourceFile::new("m", in_body("skip"))).ltl(text);
        let property = compile(&source, &mut NoIncludes).unwrap().model.properties.remove(0);
        let PropertyKind::Ltl { formula, premises, .. } = property.kind else { panic!("not a formula") };
        assert_eq!(shown(&formula, formula.root()), expected);
        assert_eq!(premises.iter().map(|premise| premise.text.as_str()).collect::<Vec<_>>(), expected_premises);
    }
}

#[test]
fn properties_have_spins_names_in_source_order() {
    let main = SourceFile::new("m", "#define P p\nltl { [] P } never n { skip } never { skip } bool p; init { skip }");
    let source = Source::promela(main).claims(SourceFile::new("c", "ltl named { <> P }")).ltl("P");
    let properties = compile(&source, &mut NoIncludes).unwrap().model.properties;
    let names: Vec<_> = properties.iter().map(|property| property.name.as_str()).collect();
    assert_eq!(names, ["ltl_0", "n", "never_1", "named", "ltl_1"]);
}
