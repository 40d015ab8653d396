//! Terms as SMT-LIB 2 text, strictly well-sorted and linear in the size of their graph.

use alloc::{format, string::String, string::ToString, vec::Vec};
use core::fmt::{self, Write};

use hashbrown::HashSet;

use super::{Domain, Function, Number, Op, Scalar, Sort, Term, Terms, Width, WordOp};
use crate::memory::{Fallible, List, Map};

/// What the standard and common solvers define. Quoting does not set a name apart from these.
const RESERVED: &str = "_ abs and as concat const default distinct div exists extract false forall iff implies \
    is_int ite let match max min mod not or par rem select store to_int to_real true xor";

/// What has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unknown {
    Symbol(Term),
    Function(Function),
}

enum Piece {
    Text(&'static str),
    /// A space and a term, in a place that takes this sort.
    Operand(Term, Sort),
}

/// A script in the writing.
pub(crate) struct Script<'a> {
    terms: &'a Terms,
    wish: &'a dyn Fn(Unknown) -> Option<String>,
    /// For an unknown, its place in `names`.
    places: Map,
    names: Vec<String>,
    taken: HashSet<String>,
    declared: Map,
    /// Whether a function is written as an array, nested once for each argument, which a quantifier can bind.
    pub has_functions_as_arrays: bool,
    pub text: String,
}

impl Terms {
    /// An SMT-LIB script that declares what the formulas mention, and asserts them and the domains of their symbols.
    /// Words are bit-vectors. It sets no logic and asks no question.
    pub fn to_smtlib(&self, formulas: &[Term]) -> Fallible<String> {
        let mut script = Script::new(self, &|_| None);
        script.declare(formulas)?;
        formulas.iter().try_for_each(|&formula| script.assert(formula)).map(|()| script.text)
    }
}

impl Unknown {
    fn key(self) -> u32 {
        match self {
            Self::Symbol(symbol) => symbol.atom().0,
            Self::Function(function) => 2 * function.0 + 1,
        }
    }
}

impl<'a> Script<'a> {
    /// `wish` gives the names. They are changed as little as makes them legal and distinct.
    pub fn new(terms: &'a Terms, wish: &'a dyn Fn(Unknown) -> Option<String>) -> Self {
        let (places, declared) = (Map::new(terms.budget()), Map::new(terms.budget()));
        let (names, taken, text) = Default::default();
        Self { terms, wish, places, names, taken, declared, has_functions_as_arrays: false, text }
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// What `write!` calls. A string takes whatever it is given.
    pub fn write_fmt(&mut self, text: fmt::Arguments<'_>) {
        let _ = self.text.write_fmt(text);
    }

    /// A name like `wish` that nothing else has, ready to be written.
    pub fn fresh_name(&mut self, wish: &str) -> String {
        let legal = |letter: char| if letter.is_control() || "|\\".contains(letter) { '_' } else { letter };
        let mut name: String = wish.chars().map(legal).collect();
        if !name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') || name.starts_with("bv") {
            name.insert(0, '_');
        }
        while RESERVED.split(' ').any(|word| word == name) || self.taken.contains(&name) {
            let _ = write!(name, "!{}", self.taken.len());
        }
        let quoted = format!("|{name}|");
        self.taken.insert(name);
        quoted
    }

    /// Writes the name.
    pub fn name(&mut self, unknown: Unknown) -> Fallible<()> {
        let place = self.places.get(unknown.key()).map_or(self.names.len(), |place| place as usize);
        if place == self.names.len() {
            let name = self.fresh_name(&(self.wish)(unknown).unwrap_or_else(|| format!("x{}", unknown.key())));
            self.places.insert(unknown.key(), place as u32)?;
            self.names.push(name);
        }
        self.text.push_str(&self.names[place]);
        Ok(())
    }

    pub fn sort(&mut self, sort: Sort) {
        self.push(match sort {
            Sort::Bool => "Bool",
            Sort::Int => "Int",
            Sort::Real => "Real",
            Sort::Word => "(_ BitVec 32)",
            Sort::Array(Scalar::Bool) => "(Array Int Bool)",
            Sort::Array(Scalar::Int) => "(Array Int Int)",
            Sort::Array(Scalar::Real) => "(Array Int Real)",
        });
    }

    /// Writes the sort of a symbol, or of the array that stands for a function.
    pub fn sort_of(&mut self, unknown: Unknown) {
        let (arguments, result) = match unknown {
            Unknown::Symbol(symbol) => return self.sort(self.terms.sort(symbol)),
            Unknown::Function(function) => self.terms.signature(function),
        };
        for &argument in arguments {
            self.push("(Array ");
            self.sort(argument.into());
            self.push(" ");
        }
        self.sort(result.into());
        self.push(&")".repeat(arguments.len()));
    }

    /// Writes `(name sort)`, as in a quantifier or a definition.
    pub fn binder(&mut self, unknown: Unknown) -> Fallible<()> {
        self.push("(");
        self.name(unknown)?;
        self.push(" ");
        self.sort_of(unknown);
        self.push(")");
        Ok(())
    }

    /// Declares each symbol and function in the roots that is not declared yet, and asserts the symbols' domains.
    pub fn declare(&mut self, roots: &[Term]) -> Fallible<()> {
        for &term in &self.terms.subterms(roots)? {
            let (unknown, arguments) = match self.terms.op(term) {
                Op::Symbol(_) => (Unknown::Symbol(term), &[][..]),
                Op::Apply(function) => (Unknown::Function(function), self.terms.signature(function).0),
                _ => continue,
            };
            if self.declared.insert(unknown.key(), 0)?.is_some() {
                continue;
            }
            self.push("(declare-fun ");
            self.name(unknown)?;
            self.push(" (");
            for (position, &argument) in arguments.iter().enumerate() {
                self.push(if position == 0 { "" } else { " " });
                self.sort(argument.into());
            }
            self.push(") ");
            self.sort(self.terms.sort(term));
            self.push(")\n");
            if self.is_constrained(term) {
                self.push("(assert ");
                self.domain(term)?;
                self.push(")\n");
            }
        }
        Ok(())
    }

    /// Whether the term is a symbol whose domain is less than its sort.
    pub fn is_constrained(&self, symbol: Term) -> bool {
        !matches!(self.terms.domain(symbol), None | Some(Domain::Any(_) | Domain::Words(Width::FULL)))
    }

    /// Writes the formula that keeps a symbol in its domain.
    pub fn domain(&mut self, symbol: Term) -> Fallible<()> {
        let unknown = Unknown::Symbol(symbol);
        match self.terms.domain(symbol) {
            Some(domain @ (Domain::AtLeast(low) | Domain::Range(low, _))) => {
                self.push("(<= ");
                self.number(low, Sort::Int);
                self.push(" ");
                self.name(unknown)?;
                if let Domain::Range(_, high) = domain {
                    self.push(" ");
                    self.number(high, Sort::Int);
                }
                self.push(")");
            }
            Some(&Domain::Words(width)) => {
                self.push("(= ");
                self.name(unknown)?;
                self.push(" ");
                self.open_narrowing(width);
                self.push(" ");
                self.name(unknown)?;
                self.push(")))");
            }
            _ => self.push("true"),
        }
        Ok(())
    }

    pub fn assert(&mut self, formula: Term) -> Fallible<()> {
        self.push("(assert ");
        self.term(formula, Sort::Bool).map(|()| self.push(")\n"))
    }

    /// Writes a term in a place that takes `sort`. What it uses twice is bound by a `let`.
    pub fn term(&mut self, root: Term, sort: Sort) -> Fallible<()> {
        let (terms, budget) = (self.terms, self.terms.budget());
        let (mut used, mut shared, mut bindings) = (Map::new(budget), Map::new(budget), 0);
        let subterms = terms.subterms(&[root])?;
        for &term in &subterms {
            for (position, operand) in terms.operands(term).iter().enumerate() {
                let is_divisor =
                    position == 1 && matches!(terms.op(term), Op::Words(WordOp::Divide | WordOp::Remainder));
                let is_reused = used.insert(operand.atom().0, 0)?.is_some() || is_divisor;
                if is_reused && !terms.operands(*operand).is_empty() {
                    used.insert(operand.atom().0, 1)?;
                }
            }
        }
        for &term in subterms.iter().filter(|term| used.get(term.0) == Some(1)) {
            write!(self, "(let ((?{bindings} ");
            self.expand(term, terms.sort(term), &shared)?;
            self.push(")) ");
            shared.insert(term.0, bindings)?;
            bindings += 1;
        }
        self.expand(root, sort, &shared).map(|()| self.push(&")".repeat(bindings as usize)))
    }

    fn expand(&mut self, root: Term, sort: Sort, shared: &Map) -> Fallible<()> {
        let mut pending = List::new(self.terms.budget());
        let mut next = Some((root, sort));
        loop {
            if let Some((term, sort)) = next.take() {
                let start = pending.len();
                self.open(term, sort, shared, &mut pending)?;
                pending[start..].reverse();
            }
            match pending.pop() {
                None => return Ok(()),
                Some(Piece::Text(text)) => self.push(text),
                Some(Piece::Operand(term, sort)) => {
                    self.push(" ");
                    next = Some((term, sort));
                }
            }
        }
    }

    /// Writes the start of a term, and adds the rest of it to `rest`, in order.
    fn open(&mut self, term: Term, wanted: Sort, shared: &Map, rest: &mut List<Piece>) -> Fallible<()> {
        use Piece::{Operand, Text};
        let terms = self.terms;
        let (op, sort, operands) = (terms.op(term), terms.sort(term), terms.operands(term));
        let binding = shared.get(term.atom().0);
        let has_dual = binding.is_none() && matches!(op, Op::True | Op::And | Op::AtMost | Op::Below | Op::WordLess);
        let wrapper = match op {
            Op::Number(_) => return terms.constant(term).map(|value| self.number(value, wanted)),
            _ if sort == Sort::Int && wanted == Sort::Real => Some("(to_real"),
            _ => (term.is_negated() && !has_dual).then_some("(not"),
        };
        if let Some(wrapper) = wrapper {
            self.push(wrapper);
            return rest.extend([Operand(term.atom(), sort), Text(")")]);
        }
        let either = |plain, dual| if term.is_negated() { dual } else { plain };
        let head: &str = match (op, binding) {
            (_, Some(binding)) => &format!("?{binding}"),
            (Op::True | Op::Number(_), _) => either("true", "false"),
            (Op::Symbol(_), _) => return self.name(Unknown::Symbol(term)),
            (Op::Word(value), _) => &format!("#x{value:08x}"),
            (Op::Apply(function), _) => return self.open_application(function, operands, rest),
            (Op::Sum, _) => return self.open_sum(operands, sort, rest),
            (Op::Words(op), _) => return self.open_words(op, terms.parts(term), rest),
            (Op::Narrow(width), _) => {
                self.open_narrowing(width);
                return rest.extend([Operand(operands[0], sort), Text("))")]);
            }
            (Op::Filled(_), _) => {
                self.push("((as const ");
                self.sort(sort);
                ")"
            }
            (Op::And, _) => either("(and", "(or"),
            (Op::AtMost, _) => either("(<=", "(>"),
            (Op::Below, _) => either("(<", "(>="),
            (Op::WordLess, _) => either("(bvslt", "(bvsge"),
            (Op::IfThenElse, _) => "(ite",
            (Op::Equal, _) => "(=",
            (Op::Div, _) => "(div",
            (Op::Mod, _) => "(mod",
            (Op::Select, _) => "(select",
            (Op::Store, _) => "(store",
        };
        self.push(head);
        if binding.is_some() || operands.is_empty() {
            return Ok(());
        }
        let has_real = operands.iter().any(|&operand| terms.sort(operand) == Sort::Real);
        for (position, &operand) in operands.iter().enumerate() {
            let wanted = match (op, sort, position) {
                (Op::IfThenElse, _, 1..) => sort,
                (Op::Filled(_), Sort::Array(cell), _) | (Op::Store, Sort::Array(cell), 2) => cell.into(),
                (Op::Equal | Op::AtMost | Op::Below, ..) if has_real => Sort::Real,
                _ => terms.sort(operand),
            };
            rest.push(Operand(operand.negated_if(op == Op::And && term.is_negated()), wanted))?;
        }
        rest.push(Text(")"))
    }

    fn open_application(&mut self, function: Function, arguments: &[Term], rest: &mut List<Piece>) -> Fallible<()> {
        let is_array = self.has_functions_as_arrays;
        self.push(&if is_array { "(select ".repeat(arguments.len()) } else { "(".repeat(arguments.len().min(1)) });
        for (position, (&argument, &sort)) in arguments.iter().zip(self.terms.signature(function).0).enumerate() {
            let closes = is_array || position + 1 == arguments.len();
            rest.extend([Piece::Operand(argument, sort.into()), Piece::Text(if closes { ")" } else { "" })])?;
        }
        self.name(Unknown::Function(function))
    }

    fn open_sum(&mut self, operands: &[Term], sort: Sort, rest: &mut List<Piece>) -> Fallible<()> {
        use Piece::{Operand, Text};
        let has_constant = !self.terms.constant(operands[0])?.is_zero();
        if let (false, &[_, factor, summand]) = (has_constant, operands) {
            self.push("(*");
            return rest.extend([Operand(factor, sort), Operand(summand, sort), Text(")")]);
        }
        self.push("(+");
        for pair in operands[1..].chunks(2) {
            match self.terms.constant(pair[0])?.to_i64() {
                Some(1) => rest.push(Operand(pair[1], sort))?,
                Some(-1) => rest.extend([Text(" (-"), Operand(pair[1], sort), Text(")")])?,
                _ => rest.extend([Text(" (*"), Operand(pair[0], sort), Operand(pair[1], sort), Text(")")])?,
            }
        }
        rest.extend(has_constant.then_some(Operand(operands[0], sort)).into_iter().chain([Text(")")]))
    }

    fn open_words(&mut self, op: WordOp, operands: [Term; 2], rest: &mut List<Piece>) -> Fallible<()> {
        use Piece::Text;
        let [a, b] = operands.map(|word| Piece::Operand(word, Sort::Word));
        let head = match op {
            WordOp::Add => " (bvadd",
            WordOp::Subtract => " (bvsub",
            WordOp::Multiply => " (bvmul",
            WordOp::Divide => " (bvsdiv",
            WordOp::Remainder => " (bvsrem",
            WordOp::And => " (bvand",
            WordOp::Or => " (bvor",
            WordOp::Xor => " (bvxor",
            WordOp::ShiftLeft => " (bvshl",
            WordOp::ShiftRight => " (bvashr",
        };
        let may_be_zero = self.terms.word_of(operands[1]).is_none_or(|divisor| divisor == 0);
        if may_be_zero && matches!(op, WordOp::Divide | WordOp::Remainder) {
            self.push("(ite (= #x00000000");
            let divisor = Piece::Operand(operands[1], Sort::Word);
            return rest.extend([divisor, Text(") #x00000000"), Text(head), a, b, Text("))")]);
        }
        self.push(head.trim_start());
        match op {
            WordOp::ShiftLeft | WordOp::ShiftRight => rest.extend([a, Text(" (bvand #x0000001f"), b, Text("))")]),
            _ => rest.extend([a, b, Text(")")]),
        }
    }

    /// Leaves two parentheses open.
    fn open_narrowing(&mut self, Width { bits, is_signed }: Width) {
        let fill = if is_signed { "sign" } else { "zero" };
        write!(self, "((_ {fill}_extend {}) ((_ extract {} 0)", 32 - bits, bits - 1);
    }

    fn number(&mut self, value: &Number, sort: Sort) {
        let text = value.to_string();
        let (size, point) = (text.trim_start_matches('-'), if sort == Sort::Real { ".0" } else { "" });
        let [open, close] = if value.sign().is_lt() { ["(- ", ")"] } else { ["", ""] };
        match size.split_once('/') {
            Some((top, bottom)) => write!(self, "{open}(/ {top}.0 {bottom}.0){close}"),
            None => write!(self, "{open}{size}{point}{close}"),
        }
    }
}
