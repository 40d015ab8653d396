//! Advice for what newcomers write out of habit from other languages. It only adds help to an error already found.

use alloc::{format, string::String};

use super::Parser;
use super::names::Meaning;
use crate::lang::promela::token::{Kind, Token};

const LOOP: &str = "a loop is `do :: condition -> ... :: else -> break od`";
const CHOICE: &str = "a choice is `if :: condition -> ... :: else -> ... fi`";
const COUNT: &str = "a counting loop is `for (i : 0 .. 9) { ... }`, with `i` declared before it";
const FUNCTION: &str = "Promela has no functions: write `inline name(a, b) { ... }`, a `proctype`, or `init { ... }`";
const CHANNEL: &str = "a channel is declared as in `chan c = [2] of { byte }`";
const CONDITIONAL: &str = "a conditional expression is `(condition -> value : value)`, with the parentheses";

impl Parser<'_> {
    /// Advice for a next token that does not fit.
    pub(super) fn syntax_advice(&self) -> Option<String> {
        let behind = |distance| self.position.checked_sub(distance).map_or("", |at| self.text(self.tokens[at]));
        let in_body = self.process.template.is_some();
        let advice = match (behind(3), behind(2), behind(1), self.peek(), self.peek_at(1)) {
            (.., ";", _) if self.token().expansion != 0 => "this `;` comes from a macro: remove it from the `#define`",
            (.., "=", _) if self.token().run > 0 => "a macro is defined without `=`, as in `#define N 3`",
            (.., "=", ">") => "the arrow is `->`, and \"at least\" is `>=`",
            (.., "=", "<", _) => "\"at most\" is `<=`",
            (.., "<=", ">", _) => "equivalence is `<->`",
            (.., "<", ">", _) => "\"not equal\" is `!=`",
            ("for", "(", ..) | (_, "for", "(", ..) => COUNT,
            (.., "in", _, _) if self.token().kind == Kind::Number => COUNT,
            (.., "=", _) => "a comparison is `==`; an assignment is a statement of its own, to a variable",
            (.., "if", _, _) => CHOICE,
            (.., "do", _, _) => LOOP,
            (.., "atomic" | "d_step", _, _) => "its statements go in braces",
            (.., "else", _) => "`else` opens an option of its own: write `:: else -> ...`",
            (.., "++" | "--", _) => "`x++` and `x--` are statements of their own, with the variable first",
            (.., "?" | ":", _) if in_body => CONDITIONAL,
            (.., ".", _) if self.follows(Kind::Number) => "Promela has only whole numbers",
            (.., "]", "[", _) => {
                "an array has one dimension: for more, use an array of a `typedef` that holds an array"
            }
            (.., "bit" | "bool" | "byte" | "short" | "int", "[", _) => "the length follows the name: `byte a[3]`",
            (.., "of", _) | (.., "of", _, _) => CHANNEL,
            (.., "init", "(", _) => "`init` has no parentheses",
            (_, "proctype" | "run", ..) if self.peek() != "(" => "the name needs parentheses, even if they are empty",
            (_, "bit" | "bool" | "byte" | "short" | "int", _, "(", _) => FUNCTION,
            (.., "proctype" | "active" | "init" | "inline" | "typedef" | "never", _) if in_body => {
                "this belongs outside all processes: is a `}` missing before it?"
            }
            (.., "}", _) if !in_body && self.depth == 0 && behind(1) == "}" => "is there one `}` too many?",
            _ => return foreign_word(self.peek()).map(String::from),
        };
        Some(advice.into())
    }

    /// Advice for a name that has no meaning where it stands.
    pub(super) fn name_advice(&self, name: Token) -> Option<String> {
        let text = self.text(name);
        if let (None, Some(Meaning::Variable(_))) = (self.process.template, self.names.get(name)) {
            return Some("a statement belongs in a process, such as `init { ... }`".into());
        }
        let declares = |pair: &[Token]| {
            let before = self.text(pair[0]);
            pair[1].symbol == name.symbol
                && pair[1].offset > name.offset
                && matches!(before, "inline" | "typedef" | "bit" | "bool" | "byte" | "short" | "int" | "chan" | "mtype")
        };
        let local = self.model.variables.iter().filter(|it| it.name == text).find_map(|it| it.owner);
        match (foreign_word(text), local) {
            (_, Some(owner)) if Some(owner) == self.process.template => {
                Some("its declaration counts only within the braces or the inline that hold it".into())
            }
            (_, Some(owner)) => {
                Some(format!("it is local to `{}`: make it global", self.model.templates[owner.index()].name))
            }
            _ if self.tokens.windows(2).any(declares) => Some("it is declared further on: move that up".into()),
            (Some(advice), _) => Some(advice.into()),
            _ => self.similar_name(text),
        }
    }

    fn follows(&self, kind: Kind) -> bool {
        self.tokens[..self.position].last().is_some_and(|last| last.kind == kind)
    }
}

/// What Promela has in place of a word of another language.
fn foreign_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "while" | "loop" | "repeat" => LOOP,
        "switch" | "case" | "then" | "elif" | "elsif" | "endif" => CHOICE,
        "void" | "function" | "def" => FUNCTION,
        "continue" => "Promela has no `continue`: use `goto` and a label",
        "const" | "define" => "a constant is defined as in `#define N 3`",
        "include" => "write `#include`",
        "struct" => "a record is declared as in `typedef Pair { byte left; byte right }`",
        "enum" => "names for values are declared as in `mtype = { red, green }`",
        "float" | "double" | "long" | "char" | "string" | "boolean" => {
            "the basic types are `bit`, `bool`, `byte`, `short`, `int`, `unsigned`, `mtype` and `chan`"
        }
        "and" | "or" | "not" => "the logical operators are `&&`, `||` and `!`",
        "G" | "F" | "GF" | "FG" => "in a formula, \"always\" is `[]` and \"eventually\" is `<>`",
        _ => return None,
    })
}
