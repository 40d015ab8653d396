//! Random formulas that can be evaluated without the kernel, in numbers of another library.

use gimlet_kernel::solve::{Budget, Fallible, Function, Number, Term, Terms, Width, WordOp};
use gimlet_tests::Dice;
use num_bigint::BigInt;
use num_rational::BigRational;

/// A truth is 0 or 1, and a word is its signed value.
pub type Value = BigRational;

pub fn whole(value: i64) -> Value {
    Value::from_integer(value.into())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Truth,
    Integer,
    Rational,
    Word,
}

/// What formulas are about. The first two unknowns may be the cells 0 and 1 of an array, or those values of a function.
pub struct Vocabulary {
    pub unknowns: Vec<(Kind, Term)>,
    pub array: Option<Term>,
    pub function: Option<Function>,
    pub has_huge_numbers: bool,
}

#[derive(Debug)]
pub enum Expression {
    Unknown(usize),
    Constant(Kind, Value),
    Not(Box<Self>),
    And(Box<[Self; 2]>),
    Choice(Box<[Self; 3]>),
    Equal(Box<[Self; 2]>),
    Less(Box<[Self; 2]>),
    /// The first, and a multiple of the second.
    Sum(Box<[Self; 2]>, Value),
    Quotient(Box<Self>, i64),
    Remainder(Box<Self>, i64),
    Words(WordOp, Box<[Self; 2]>),
    Narrow(Box<Self>, u8, bool),
    /// The array or function at an index, after each store of a value at an index. Indices are 0 or 1.
    Cell(Box<Self>, Vec<[Self; 2]>),
}

impl Vocabulary {
    fn constant(&self, kind: Kind, dice: &mut Dice) -> Value {
        let small = whole(dice.pick(&[1, -1, 0, 2, -2, 3, -3, 4, 5, -6, 7, 12]));
        match kind {
            Kind::Truth => whole(dice.below(2) as i64),
            Kind::Word if dice.percent(25) => whole(dice.pick(&[i32::MAX, i32::MIN, 31, 32]).into()),
            Kind::Rational if dice.percent(50) => small / whole(2 + dice.below(3) as i64),
            Kind::Integer | Kind::Rational if self.has_huge_numbers && dice.percent(40) => {
                small * (BigInt::from(1) << dice.pick(&[31, 32, 63, 64, 130])) + whole(dice.below(3) as i64 - 1)
            }
            _ => small,
        }
    }

    fn leaf(&self, kind: Kind, dice: &mut Dice) -> Expression {
        let fits = |own| own == kind || (own, kind) == (Kind::Integer, Kind::Rational);
        let unknowns = Vec::from_iter((0..self.unknowns.len()).filter(|&it| fits(self.unknowns[it].0)));
        if unknowns.is_empty() || dice.below(5) == 4 {
            return Expression::Constant(kind, self.constant(kind, dice));
        }
        Expression::Unknown(dice.pick(&unknowns))
    }

    pub fn draw(&self, kind: Kind, depth: usize, dice: &mut Dice) -> Expression {
        use {Expression::*, Kind::*, WordOp as Op};
        let (choice, other) = (dice.below(12), dice.pick(&self.unknowns).0);
        let draw = |kind, dice: &mut Dice| self.draw(kind, depth - 1, dice);
        let pair = |kind, dice: &mut Dice| Box::new([draw(kind, dice), draw(kind, dice)]);
        let index = |dice: &mut Dice| Remainder(draw(Integer, dice).into(), 2);
        match (kind, choice) {
            _ if depth == 0 => self.leaf(kind, dice),
            (_, 11) => Choice([Truth, kind, kind].map(|kind| draw(kind, dice)).into()),
            (Truth, 0..4) if other != Truth => Less(pair(other, dice)),
            (Truth, 0..7) => Equal(pair(other, dice)),
            (Truth, 7 | 8) => Not(draw(Truth, dice).into()),
            (Truth, _) => And(pair(Truth, dice)),
            (_, 0..3) => self.leaf(kind, dice),
            (Word, 3) => Narrow(draw(Word, dice).into(), 1 + dice.below(32) as u8, dice.percent(50)),
            (Word, _) => {
                let arithmetic = [Op::Add, Op::Subtract, Op::Multiply, Op::Divide, Op::Remainder];
                let bitwise = [Op::And, Op::Or, Op::Xor, Op::ShiftLeft, Op::ShiftRight];
                Words(dice.pick(&[arithmetic, bitwise].concat()), pair(Word, dice))
            }
            (_, 3) => Quotient(draw(Integer, dice).into(), 1 + dice.below(7) as i64),
            (_, 4) => Remainder(draw(Integer, dice).into(), 1 + dice.below(7) as i64),
            (_, 8..11) if self.array.is_some() || self.function.is_some() => {
                let stores = (0..self.array.map_or(0, |_| dice.below(3))).map(|_| [index(dice), draw(Integer, dice)]);
                let stores = stores.collect();
                Cell(index(dice).into(), stores)
            }
            _ => Sum(pair(kind, dice), self.constant(kind, dice)),
        }
    }

    pub fn term(&self, expression: &Expression, terms: &mut Terms, budget: &Budget) -> Fallible<Term> {
        let mut of = |parts: &[Expression]| -> Fallible<Vec<Term>> {
            parts.iter().map(|part| self.term(part, terms, budget)).collect()
        };
        let operands = match expression {
            Expression::Unknown(_) | Expression::Constant(..) => Vec::new(),
            Expression::Not(a) | Expression::Narrow(a, ..) | Expression::Cell(a, _) => of(std::slice::from_ref(a))?,
            Expression::Quotient(a, _) | Expression::Remainder(a, _) => of(std::slice::from_ref(a))?,
            Expression::And(both) | Expression::Equal(both) | Expression::Less(both) => of(&both[..])?,
            Expression::Sum(both, _) | Expression::Words(_, both) => of(&both[..])?,
            Expression::Choice(parts) => of(&parts[..])?,
        };
        match *expression {
            Expression::Unknown(number) => Ok(self.unknowns[number].1),
            Expression::Constant(Kind::Truth, ref value) => Ok(Term::from(is_true(value))),
            Expression::Constant(Kind::Word, ref value) => terms.word(word(value)),
            Expression::Constant(_, ref value) => terms.number(&number(value, budget)?),
            Expression::Not(_) => Ok(!operands[0]),
            Expression::And(_) => terms.all(&operands),
            Expression::Choice(_) => terms.if_then_else(operands[0], operands[1], operands[2]),
            Expression::Equal(_) => terms.equal(operands[0], operands[1]),
            Expression::Less(_) => terms.less(operands[0], operands[1]),
            Expression::Sum(_, ref factor) => {
                terms.scale(operands[1], &number(factor, budget)?).and_then(|it| terms.add(operands[0], it))
            }
            Expression::Quotient(_, divisor) => terms.integer(divisor).and_then(|it| terms.div(operands[0], it)),
            Expression::Remainder(_, divisor) => terms.integer(divisor).and_then(|it| terms.modulo(operands[0], it)),
            Expression::Words(op, _) => terms.words(op, operands[0], operands[1]),
            Expression::Narrow(_, bits, is_signed) => terms.narrow(operands[0], Width::new(bits, is_signed)),
            Expression::Cell(_, ref stores) => {
                let Some(mut array) = self.array else { return terms.apply(self.function.unwrap(), &operands) };
                for [index, value] in stores {
                    let (index, value) = (self.term(index, terms, budget)?, self.term(value, terms, budget)?);
                    array = terms.store(array, index, value)?;
                }
                terms.select(array, operands[0])
            }
        }
    }
}

fn number(value: &Value, budget: &Budget) -> Fallible<Number> {
    Number::parse(&value.to_string(), budget)
}

pub fn is_true(value: &Value) -> bool {
    *value.numer() != BigInt::ZERO
}

fn word(value: &Value) -> i32 {
    value.numer().try_into().unwrap()
}

impl Expression {
    pub fn value(&self, point: &[Value]) -> Value {
        let truth = |truth: bool| whole(truth.into());
        match self {
            Self::Unknown(number) => point[*number].clone(),
            Self::Constant(_, value) => value.clone(),
            Self::Not(a) => truth(!is_true(&a.value(point))),
            Self::And(both) => truth(both.iter().all(|it| is_true(&it.value(point)))),
            Self::Choice(parts) => parts[if is_true(&parts[0].value(point)) { 1 } else { 2 }].value(point),
            Self::Equal(both) => truth(both[0].value(point) == both[1].value(point)),
            Self::Less(both) => truth(both[0].value(point) < both[1].value(point)),
            Self::Sum(both, factor) => both[0].value(point) + both[1].value(point) * factor,
            Self::Quotient(a, divisor) => (a.value(point) / whole(*divisor)).floor(),
            Self::Remainder(a, divisor) => {
                let (dividend, divisor) = (a.value(point), whole(*divisor));
                &dividend - (&dividend / &divisor).floor() * divisor
            }
            Self::Words(op, both) => {
                whole(operate(*op, word(&both[0].value(point)), word(&both[1].value(point))).into())
            }
            Self::Narrow(a, bits, is_signed) => {
                let low = i64::from(word(&a.value(point))).rem_euclid(1 << bits);
                whole(if (*is_signed || *bits == 32) && low >> (bits - 1) != 0 { low - (1 << bits) } else { low })
            }
            Self::Cell(index, stores) => {
                let index = index.value(point);
                let stored = stores.iter().rfind(|store| store[0].value(point) == index);
                stored.map_or_else(|| point[usize::from(is_true(&index))].clone(), |store| store[1].value(point))
            }
        }
    }
}

fn operate(op: WordOp, a: i32, b: i32) -> i32 {
    match op {
        WordOp::Add => a.wrapping_add(b),
        WordOp::Subtract => a.wrapping_sub(b),
        WordOp::Multiply => a.wrapping_mul(b),
        WordOp::Divide | WordOp::Remainder if b == 0 => 0,
        WordOp::Divide => a.wrapping_div(b),
        WordOp::Remainder => a.wrapping_rem(b),
        WordOp::And => a & b,
        WordOp::Or => a | b,
        WordOp::Xor => a ^ b,
        WordOp::ShiftLeft => a.wrapping_shl(b as u32),
        WordOp::ShiftRight => a.wrapping_shr(b as u32),
        _ => unreachable!("no other is drawn"),
    }
}
