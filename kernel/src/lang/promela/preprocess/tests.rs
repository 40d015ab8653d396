//! The expected outputs are those of `gcc -E`.

use alloc::{format, string::String, vec::Vec};

use super::*;
use crate::lang::Severity;

/// Serves a file for each of a few names.
struct Headers;

impl Includes for Headers {
    fn include(&mut self, _from: &str, path: &str) -> Result<SourceFile, String> {
        let text = match path {
            "n.h" => "#define N 3\nheader",
            "once.h" => "#pragma once\nonce",
            "cycle.h" => "#include \"cycle.h\"",
            _ => return Err("no such file".into()),
        };
        Ok(SourceFile::new(path, text))
    }
}

/// The tokens with a space between each two, or the error's message.
fn expand(text: &str) -> String {
    let (mut transcript, mut findings, mut tokens) = (Transcript::default(), Findings::default(), Vec::new());
    match Preprocessor::new(&mut transcript, &mut findings, &mut Headers).run(&SourceFile::new("m", text), &mut tokens)
    {
        Ok(()) => tokens[..tokens.len() - 1].iter().map(|&token| transcript.text(token)).collect::<Vec<_>>().join(" "),
        Err(problem) => findings.render(&problem, Severity::Error, &transcript).message,
    }
}

#[test]
fn a_macro_is_not_expanded_within_itself() {
    assert_eq!(expand("#define a a b\n#define b a\na b"), "a a a b");
    assert_eq!(expand("#define f(x) x*g\n#define g(x) f(x)\nf(2)(9)"), "2 * 9 * g");
    assert_eq!(expand("#define f(x) (x)\nf(f(1)) f + f\n(2)"), "( ( 1 ) ) f + ( 2 )");
}

#[test]
fn pastes_and_stringifies_unexpanded_arguments() {
    let macros = "#define N 3\n#define cat(a,b) a##b\n#define via(a,b) cat(a,b)\n#define str(x) #x\n";
    assert_eq!(expand(&format!("{macros}cat(p,N) via(p,N) cat(,N) cat(x,) cat(-,>)")), "pN p3 3 x ->");
    assert_eq!(expand(&format!("{macros}str(N  + \"a\")")), r#""N + \"a\"""#);
}

#[test]
fn knows_the_macros_of_gcc() {
    assert_eq!(expand("__FILE__ __COUNTER__ __COUNTER__"), "\"m\" 0 1");
    assert_eq!(expand("#if unix && defined __GNUC__\na\n#endif\n#undef unix\n#ifdef unix\nb\n#endif"), "a");
}

#[test]
fn variadic_macros_take_the_rest() {
    assert_eq!(expand("#define p(f, ...) q(f, ##__VA_ARGS__)\np(1) p(1,2,3)"), "q ( 1 ) q ( 1 , 2 , 3 )");
    assert_eq!(expand("#define p(all...) [all]\np() p((a,b),c)"), "[ ] [ ( a , b ) , c ]");
}

#[test]
fn conditions_follow_c() {
    for condition in ["1 + 2 * 3 == 7", "defined N && !defined(M)", "N > 2 ? 0x10 == 020 : 1 / 0", "1 || 1 / 0", "!M"] {
        assert_eq!(expand(&format!("#define N 3\n#if {condition}\nyes\n#else\nno\n#endif")), "yes", "{condition}");
    }
    assert_eq!(expand("#if 0\na\n#elif 1\nb\n#elif 1/0\nc\n#else\nd\n#endif"), "b");
}

#[test]
fn skipped_text_may_be_anything() {
    assert_eq!(expand("#if 0\ndon't “mind”\n#nonsense\n#if (\n#else\nno\n#endif\n#endif junk\nyes"), "yes");
}

#[test]
fn directives_work_among_arguments() {
    assert_eq!(expand("#define f(x) x\nf(a\n#ifdef f\nb\n#else\nc\n#endif\n) __LINE__"), "a b 8");
}

#[test]
fn includes_share_macros() {
    assert_eq!(expand("#define H \"n.h\"\n#include H\nN\n#include <once.h>\n#include \"once.h\""), "header 3 once");
}

#[test]
fn says_what_is_wrong() {
    for (text, message) in [
        ("#include \"cycle.h\"", "too many levels of `#include`: the limit is 200"),
        ("#include \"x\"", "cannot include `x`: no such file"),
        ("#error don't", "#error don't"),
        ("#if 1", "this conditional has no `#endif`"),
        ("#endif", "this `#endif` has no `#if`"),
        ("#if 1 +\n#endif", "this condition is incomplete"),
        ("#define f(a) a\nf(1,2)", "the macro `f` takes 1 argument(s), not 2"),
        ("#define f(a) a\nf(1", "the arguments of `f` have no `)`"),
        ("/* open", "this comment is never closed"),
    ] {
        assert_eq!(expand(text), message);
    }
}
