//! Exact rationals: two words inline, which overflow into charged storage.
//!
//! A number is in lowest terms, and inline whenever it fits, so equal numbers are equal structurally.

use alloc::{sync::Arc, vec::Vec};
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::num::NonZeroU64;

use super::natural::{self, Digits, small_gcd};
use crate::memory::{Budget, Charge, Fallible, GiveUp, List};

/// A rational number. Arithmetic takes the budget that a large result is charged to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Number(Form);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Form {
    /// Both are below 2^63 in size, so negation is safe and sums of products fit 128 bits.
    Small(i64, NonZeroU64),
    Large(Arc<Large>),
}

struct Large {
    is_negative: bool,
    numerator: Digits,
    denominator: Digits,
    _charge: Charge,
}

impl Large {
    fn key(&self) -> (bool, &[u32], &[u32]) {
        (self.is_negative, &self.numerator, &self.denominator)
    }
}

impl PartialEq for Large {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Large {}

impl Hash for Large {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl Number {
    /// The most bits in a numerator or a denominator. It bounds the time of one operation.
    pub const MAX_BITS: usize = 16_384;
    /// 0.
    pub const ZERO: Self = Self::small(0);
    /// 1.
    pub const ONE: Self = Self::small(1);
    pub(crate) const MINUS_ONE: Self = Self::small(-1);

    #[inline(always)]
    const fn small(value: i64) -> Self {
        Self(Form::Small(value, NonZeroU64::MIN))
    }

    /// An integer.
    ///
    /// # Errors
    /// If it is large and the budget is spent.
    pub fn integer(value: i128, budget: &Budget) -> Fallible<Self> {
        Self::ratio(value, 1, budget)
    }

    /// Reads an optional `-`, then digits, and optionally `.` or `/` and more digits.
    ///
    /// # Errors
    /// [`GiveUp::Undecided`] if that is not what the text is.
    pub fn parse(text: &str, budget: &Budget) -> Fallible<Self> {
        let size = text.strip_prefix('-').unwrap_or(text);
        let (whole, part) = size.split_once(['.', '/']).unwrap_or((size, "1"));
        let read = |start: Self, digits: &str, weight: u32| {
            let start = if digits.is_empty() { Err(GiveUp::Undecided) } else { Ok(start) };
            digits.chars().try_fold(start?, |high, digit| {
                let digit = digit.to_digit(10).ok_or(GiveUp::Undecided)? * weight;
                high.times(&10.into(), budget)?.plus(&Self::small(digit.into()), budget)
            })
        };
        let whole = read(Self::ZERO, whole, 1)?;
        let value = match size.contains('.') {
            true => read(whole, part, 1)?.over(&read(Self::ONE, part, 0)?, budget)?,
            false => whole.over(&read(Self::ZERO, part, 1)?, budget)?,
        };
        if size.len() < text.len() { value.negated(budget) } else { Ok(value) }
    }

    /// `denominator` is not zero.
    fn ratio(numerator: i128, denominator: u128, budget: &Budget) -> Fallible<Self> {
        if let (Ok(top @ -0x7FFF_FFFF_FFFF_FFFF..), Ok(bottom)) = (i64::try_from(numerator), i64::try_from(denominator))
        {
            let common = small_gcd(top.unsigned_abs(), bottom as u64) as i64;
            let bottom = NonZeroU64::new((bottom / common) as u64).ok_or(GiveUp::Undecided)?;
            return Ok(Self(Form::Small(top / common, bottom)));
        }
        let [top, bottom] = [numerator.unsigned_abs(), denominator].map(|part| natural::from(part, budget));
        Self::reduce(numerator < 0, top?, bottom?)
    }

    fn reduce(is_negative: bool, mut numerator: Digits, mut denominator: Digits) -> Fallible<Self> {
        let budget = &numerator.budget().clone();
        if *denominator != [1] {
            let common = natural::gcd(&numerator, &denominator, budget)?;
            numerator = natural::divide(&numerator, &common, budget)?.0;
            denominator = natural::divide(&denominator, &common, budget)?.0;
        }
        let inline = |digits: &[u32]| natural::to_u64(digits).filter(|&size| size < 1 << 63);
        if let (Some(top), Some(bottom)) = (inline(&numerator), inline(&denominator).and_then(NonZeroU64::new)) {
            return Ok(Self(Form::Small(if is_negative { -(top as i64) } else { top as i64 }, bottom)));
        }
        if numerator.len().max(denominator.len()) > Self::MAX_BITS / 32 {
            return Err(GiveUp::Overflow);
        }
        let _charge = budget.hold(size_of::<Large>() + 2 * size_of::<usize>())?;
        Ok(Self(Form::Large(Arc::new(Large { is_negative, numerator, denominator, _charge }))))
    }

    /// The digits of the numerator and of the denominator.
    fn digits<'a>(&'a self, room: &'a mut [[u32; 2]; 2]) -> [&'a [u32]; 2] {
        match &self.0 {
            Form::Large(large) => [&large.numerator, &large.denominator],
            Form::Small(top, bottom) => {
                *room = [top.unsigned_abs(), bottom.get()].map(|part| [part as u32, (part >> 32) as u32]);
                room.each_ref().map(|part| &part[..if part[1] != 0 { 2 } else { usize::from(part[0] != 0) }])
            }
        }
    }

    #[inline]
    fn inline(&self) -> Option<(i128, i128)> {
        if let Form::Small(top, bottom) = self.0 { Some((top.into(), bottom.get().into())) } else { None }
    }

    /// The value, if it is an integer below 2^63 in size.
    #[inline(always)]
    pub fn to_i64(&self) -> Option<i64> {
        if let Form::Small(value, NonZeroU64::MIN) = self.0 { Some(value) } else { None }
    }

    /// Whether it is whole.
    #[inline]
    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Form::Small(_, bottom) => bottom.get() == 1,
            Form::Large(large) => *large.denominator == [1],
        }
    }

    /// How it compares with zero.
    #[inline]
    pub fn sign(&self) -> Ordering {
        match &self.0 {
            Form::Small(top, _) => top.cmp(&0),
            Form::Large(large) if large.is_negative => Ordering::Less,
            Form::Large(_) => Ordering::Greater,
        }
    }

    #[inline]
    pub(crate) fn is_zero(&self) -> bool {
        self.sign().is_eq()
    }

    #[inline]
    pub(crate) fn plus(&self, other: &Self, budget: &Budget) -> Fallible<Self> {
        match self.to_i64().zip(other.to_i64()).and_then(|(a, b)| a.checked_add(b)) {
            Some(sum) if sum != i64::MIN => Ok(Self::small(sum)),
            _ => self.add_slowly(other, false, budget),
        }
    }

    #[inline]
    pub(crate) fn minus(&self, other: &Self, budget: &Budget) -> Fallible<Self> {
        match self.to_i64().zip(other.to_i64()).and_then(|(a, b)| a.checked_sub(b)) {
            Some(difference) if difference != i64::MIN => Ok(Self::small(difference)),
            _ => self.add_slowly(other, true, budget),
        }
    }

    #[inline]
    pub(crate) fn times(&self, other: &Self, budget: &Budget) -> Fallible<Self> {
        match self.to_i64().zip(other.to_i64()).and_then(|(a, b)| a.checked_mul(b)) {
            Some(product) if product != i64::MIN => Ok(Self::small(product)),
            _ => self.multiply_slowly(other, false, budget),
        }
    }

    /// Dividing by zero is [`GiveUp::Undecided`].
    pub(crate) fn over(&self, divisor: &Self, budget: &Budget) -> Fallible<Self> {
        if divisor.is_zero() { Err(GiveUp::Undecided) } else { self.multiply_slowly(divisor, true, budget) }
    }

    pub(crate) fn negated(&self, budget: &Budget) -> Fallible<Self> {
        match self.0 {
            Form::Small(top, bottom) => Ok(Self(Form::Small(-top, bottom))),
            Form::Large(_) => self.multiply_slowly(&Self::MINUS_ONE, false, budget),
        }
    }

    pub(crate) fn abs(&self, budget: &Budget) -> Fallible<Self> {
        if self.sign().is_lt() { self.negated(budget) } else { Ok(self.clone()) }
    }

    fn add_slowly(&self, other: &Self, subtracts: bool, budget: &Budget) -> Fallible<Self> {
        if let (Some((a, b)), Some((c, d))) = (self.inline(), other.inline()) {
            return Self::ratio(a * d + if subtracts { -c } else { c } * b, (b * d) as u128, budget);
        }
        let [mut mine, mut theirs] = [[[0; 2]; 2]; 2];
        let ([a, b], [c, d]) = (self.digits(&mut mine), other.digits(&mut theirs));
        let mut larger = (self.sign().is_lt(), natural::multiply(a, d, budget)?);
        let mut smaller = (other.sign().is_lt() != subtracts, natural::multiply(c, b, budget)?);
        if natural::compare(&larger.1, &smaller.1).is_lt() {
            core::mem::swap(&mut larger, &mut smaller);
        }
        let top = natural::add(&larger.1, &smaller.1, larger.0 != smaller.0, budget)?;
        Self::reduce(larger.0, top, natural::multiply(b, d, budget)?)
    }

    fn multiply_slowly(&self, other: &Self, divides: bool, budget: &Budget) -> Fallible<Self> {
        if let (Some((a, b)), Some((c, d))) = (self.inline(), other.inline()) {
            let (c, d) = if divides { (d * c.signum(), c.abs()) } else { (c, d) };
            return Self::ratio(a * c, (b * d) as u128, budget);
        }
        let [mut mine, mut theirs] = [[[0; 2]; 2]; 2];
        let ([a, b], [c, d]) = (self.digits(&mut mine), other.digits(&mut theirs));
        let (c, d) = if divides { (d, c) } else { (c, d) };
        let is_negative = self.sign().is_lt() != other.sign().is_lt();
        Self::reduce(is_negative, natural::multiply(a, c, budget)?, natural::multiply(b, d, budget)?)
    }

    pub(crate) fn floor(&self, budget: &Budget) -> Fallible<Self> {
        match &self.0 {
            _ if self.is_integer() => Ok(self.clone()),
            Form::Small(top, bottom) => Ok(Self::small(top.div_euclid(bottom.get() as i64))),
            Form::Large(large) => {
                let (whole, _) = natural::divide(&large.numerator, &large.denominator, budget)?;
                let toward_zero = Self::reduce(large.is_negative, whole, natural::from(1, budget)?)?;
                toward_zero.minus(&Self::small(large.is_negative.into()), budget)
            }
        }
    }

    pub(crate) fn ceiling(&self, budget: &Budget) -> Fallible<Self> {
        self.floor(budget)?.plus(&Self::small((!self.is_integer()).into()), budget)
    }

    /// What is left after taking away the multiple of `divisor` that rounding down gives.
    pub(crate) fn modulo(&self, divisor: &Self, budget: &Budget) -> Fallible<Self> {
        self.minus(&self.over(divisor, budget)?.floor(budget)?.times(divisor, budget)?, budget)
    }

    pub(crate) fn denominator(&self, budget: &Budget) -> Fallible<Self> {
        Self::reduce(false, List::of(budget, self.digits(&mut [[0; 2]; 2])[1])?, natural::from(1, budget)?)
    }

    /// The largest number of which both are whole multiples; 0 if both are.
    pub(crate) fn gcd(&self, other: &Self, budget: &Budget) -> Fallible<Self> {
        if let (Some(a), Some(b)) = (self.to_i64(), other.to_i64()) {
            return Ok(Self::small(small_gcd(a.unsigned_abs(), b.unsigned_abs()) as i64));
        }
        let [mut mine, mut theirs] = [[[0; 2]; 2]; 2];
        let ([a, b], [c, d]) = (self.digits(&mut mine), other.digits(&mut theirs));
        let top = natural::gcd(&natural::multiply(a, d, budget)?, &natural::multiply(c, b, budget)?, budget)?;
        Self::reduce(false, top, natural::multiply(b, d, budget)?)
    }

    fn compare_slowly(&self, other: &Self) -> Ordering {
        if let (Some((a, b)), Some((c, d))) = (self.inline(), other.inline()) {
            return (a * d).cmp(&(c * b));
        }
        let [mut mine, mut theirs] = [[[0; 2]; 2]; 2];
        let ([a, b], [c, d]) = (self.digits(&mut mine), other.digits(&mut theirs));
        let sizes = natural::compare_products([a, d, c, b]);
        self.sign().cmp(&other.sign()).then(if self.sign().is_lt() { sizes.reverse() } else { sizes })
    }
}

impl From<i32> for Number {
    fn from(value: i32) -> Self {
        Self::small(value.into())
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.to_i64().zip(other.to_i64()).map_or_else(|| self.compare_slowly(other), |(a, b)| a.cmp(&b))
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

fn write_decimal(f: &mut fmt::Formatter<'_>, digits: &[u32]) -> fmt::Result {
    const GROUP: u64 = 1_000_000_000;
    let mut groups: Vec<u64> = Vec::new();
    for &digit in digits.iter().rev() {
        let mut carry = u64::from(digit);
        for group in &mut groups {
            carry += *group << 32;
            (*group, carry) = (carry % GROUP, carry / GROUP);
        }
        while carry != 0 {
            groups.push(carry % GROUP);
            carry /= GROUP;
        }
    }
    write!(f, "{}", groups.pop().unwrap_or(0))?;
    groups.iter().rev().try_for_each(|group| write!(f, "{group:09}"))
}

/// As `-12` or `5/4`, which [`Number::parse`] reads.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let room = &mut [[0; 2]; 2];
        let [top, bottom] = self.digits(room);
        f.write_str(if self.sign().is_lt() { "-" } else { "" })?;
        write_decimal(f, top)?;
        if self.is_integer() { Ok(()) } else { f.write_str("/").and_then(|()| write_decimal(f, bottom)) }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
