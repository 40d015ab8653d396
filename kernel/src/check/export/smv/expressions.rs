//! Names and terms in NuSMV's syntax.

use alloc::{format, string::String, vec::Vec};

use hashbrown::HashSet;

use super::super::{Obstacle, fits};
use crate::logic::{Domain, Number, Op, Sort, Term, Terms, Width, WordOp};
use crate::memory::{List, Map};

/// The keywords that have a small letter. Names that have none are avoided altogether.
const KEYWORDS: &str = "abs acos array asin atan bool boolean case clock continuous cos count esac exp extend floor \
    in init integer itype ln main max min mod next noncontinuous of pi pow process real resize running self signed sin \
    sizeof sqrt swconst tan time toint typeof union unsigned uwconst word word1 xnor xor Integer Real Word";
/// A term gets a definition if its text is longer than this, or than the second figure if it is used twice.
const LONGEST: [usize; 2] = [400, 60];

#[derive(Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    /// An identifier like `wish` that nothing else has.
    pub fn fresh(&mut self, wish: &str) -> String {
        let words = wish.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        let mut name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("_");
        if !name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            name.insert(0, '_');
        }
        if !name.contains(|letter: char| letter.is_ascii_lowercase()) || KEYWORDS.split(' ').any(|word| word == name) {
            name.push('_');
        }
        while self.0.contains(&name) {
            name += &format!("#{}", self.0.len());
        }
        self.0.insert(name.clone());
        name
    }
}

fn integer(number: &Number) -> Result<String, Obstacle> {
    match number.to_i64() {
        Some(value @ -0x7FFF_FFFF..=0x7FFF_FFFF) => Ok(format!("{value}")),
        _ => Err(Obstacle::Inexpressible(format!("the number {number} is no 32-bit integer"))),
    }
}

/// `None` for an infinite one.
pub(super) fn type_of(domain: &Domain) -> Result<Option<String>, Obstacle> {
    Ok(match domain {
        Domain::Any(Sort::Bool) => Some("boolean".into()),
        Domain::Range(low, high) => Some(format!("{} .. {}", integer(low)?, integer(high)?)),
        Domain::Words(width) => Some(format!("{}signed word[{}]", if width.is_signed { "" } else { "un" }, width.bits)),
        _ => None,
    })
}

/// Makes a whole word of one that has this width.
fn extended(text: &str, Width { bits, is_signed }: Width) -> String {
    match (32 - bits, is_signed) {
        (0, _) => text.into(),
        (more, true) => format!("extend({text}, {more})"),
        (more, false) => format!("signed(extend({text}, {more}))"),
    }
}

/// How terms refer to a symbol of this name.
pub(super) fn reference(terms: &Terms, symbol: Term, name: &str) -> String {
    if let Some(&Domain::Words(width)) = terms.domain(symbol) { extended(name, width) } else { name.into() }
}

/// The texts of some terms, each short and safe as an operand.
pub(super) struct Expressions {
    terms: List<Term>,
    /// For each, the text of its negation and its own.
    texts: Vec<[String; 2]>,
    /// The body of a `DEFINE` section.
    pub definitions: String,
}

impl Expressions {
    /// `name` gives those of the symbols.
    pub fn new(
        terms: &Terms,
        roots: &[Term],
        name: &dyn Fn(Term) -> String,
        names: &mut Names,
    ) -> Result<Self, Obstacle> {
        let (budget, all) = (terms.budget(), terms.subterms(roots)?);
        let _texts = budget.hold(all.len().saturating_mul(LONGEST[0]))?;
        let (mut uses, mut defined) = (Map::new(budget), 0);
        for used in all.iter().flat_map(|&term| terms.operands(term)).chain(roots) {
            uses.insert(used.atom().0, uses.get(used.atom().0).map_or(0, |_| 1))?;
        }
        let mut expressions = Self { terms: all, texts: Vec::new(), definitions: String::new() };
        for place in 0..expressions.terms.len() {
            let term = expressions.terms[place];
            let text = match terms.op(term) {
                Op::Symbol(_) => reference(terms, term, &name(term)),
                _ => expressions.compose(terms, term)?,
            };
            let mut texts = [expressions.negation(terms, term, &text), text];
            let longest = LONGEST[uses.get(term.0).unwrap_or(0) as usize];
            if texts.iter().any(|text| text.len() > longest) && terms.domain(term).is_none() {
                defined += 1;
                let name = names.fresh(&format!("_term{defined}"));
                expressions.definitions += &format!("  {name} := {};\n", texts[1]);
                fits(&expressions.definitions, budget)?;
                texts = [format!("(!{name})"), name];
            }
            expressions.texts.push(texts);
        }
        Ok(expressions)
    }

    /// `term` is part of a root.
    pub fn text(&self, term: Term) -> String {
        self.texts[self.terms.partition_point(|&other| other < term.atom())][usize::from(!term.is_negated())].clone()
    }

    fn negation(&self, terms: &Terms, term: Term, text: &str) -> String {
        let (operator, negates) = match terms.op(term) {
            _ if terms.sort(term) != Sort::Bool => return String::new(),
            Op::True => return "FALSE".into(),
            Op::And => (" | ", true),
            Op::Equal => (" != ", false),
            Op::AtMost => (" > ", false),
            Op::WordLess => (" >= ", false),
            _ => return format!("(!{text})"),
        };
        let operands = terms.operands(term).iter().map(|&operand| self.text(operand.negated_if(negates)));
        format!("({})", Vec::from_iter(operands).join(operator))
    }

    fn compose(&self, terms: &Terms, term: Term) -> Result<String, Obstacle> {
        let operands = Vec::from_iter(terms.operands(term).iter().map(|&operand| self.text(operand)));
        let joined = |operator: &str| format!("({})", operands.join(operator));
        // NuSMV rounds toward zero.
        let modulo = |a, b| format!("(({a} mod {b} + {b}) mod {b})");
        Ok(match (terms.op(term), &*operands) {
            (Op::True, _) => "TRUE".into(),
            (Op::Number(_), _) => {
                integer(terms.constant(term)?).map(|it| if it.starts_with('-') { format!("({it})") } else { it })?
            }
            (Op::Word(value @ 0..), _) => format!("0sd32_{value}"),
            (Op::Word(value), _) => format!("signed(0uh32_{value:x})"),
            (Op::And, _) => joined(" & "),
            (Op::Equal, _) => joined(" = "),
            (Op::AtMost, _) => joined(" <= "),
            (Op::Below | Op::WordLess, _) => joined(" < "),
            (Op::IfThenElse, [condition, then, otherwise]) => format!("({condition} ? {then} : {otherwise})"),
            (Op::Sum, [constant, pairs @ ..]) => {
                let product = |pair: &[String]| if pair[0] == "1" { pair[1].clone() } else { pair.join(" * ") };
                let summands = pairs.chunks(2).map(product).chain((constant != "0").then(|| constant.clone()));
                format!("({})", Vec::from_iter(summands).join(" + "))
            }
            (Op::Mod, [a, b]) => modulo(a, b),
            (Op::Div, [a, b]) => format!("(({a} - {}) / {b})", modulo(a, b)),
            (Op::Narrow(width), [word]) => {
                let low = format!("({word})[{}:0]", width.bits - 1);
                extended(&if width.is_signed { format!("signed({low})") } else { low }, width)
            }
            (Op::Words(op), [a, b]) => {
                let operator = match op {
                    WordOp::Add => " + ",
                    WordOp::Subtract => " - ",
                    WordOp::Multiply => " * ",
                    WordOp::Divide => " / ",
                    WordOp::Remainder => " mod ",
                    WordOp::And => " & ",
                    WordOp::Or => " | ",
                    WordOp::Xor => " xor ",
                    WordOp::ShiftLeft => " << ",
                    WordOp::ShiftRight => " >> ",
                };
                match op {
                    WordOp::ShiftLeft | WordOp::ShiftRight => format!("({a}{operator}({b})[4:0])"),
                    WordOp::Divide | WordOp::Remainder if terms.word_of(terms.operands(term)[1]).unwrap_or(0) == 0 => {
                        format!("({b} = 0sd32_0 ? 0sd32_0 : {a}{operator}({b} = 0sd32_0 ? 0sd32_1 : {b}))")
                    }
                    _ => joined(operator),
                }
            }
            _ => {
                return Err(Obstacle::Inexpressible(
                    "it has an uninterpreted function, or an array over all integers".into(),
                ));
            }
        })
    }
}
