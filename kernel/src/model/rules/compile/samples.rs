//! Stands in for unknown functions and arrays with terms over a few unknown numbers and truths.

use alloc::{vec, vec::Vec};

use crate::logic::{Domain, Function, Number, Op, Scalar, Sort, Substitution, Term, Terms};
use crate::memory::Fallible;

/// At so many arguments that the model spells out, a function or an array can have any value.
const FREE_POINTS: usize = 8;
/// The shapes that a function may have elsewhere.
const STYLES: i32 = 5;

/// A function, as a term over its parameters and over hidden variables, which never change.
#[derive(Debug)]
pub(crate) struct Sample {
    pub function: Function,
    pub parameters: Vec<Term>,
    pub body: Term,
}

#[derive(Debug, Default)]
pub(crate) struct Samples {
    pub functions: Vec<Sample>,
    pub hidden: Vec<Term>,
}

impl Samples {
    /// Samples the functions that the roots apply. The substitution replaces each application.
    pub(super) fn of(terms: &mut Terms, roots: &[Term]) -> Fallible<(Self, Substitution)> {
        let (mut samples, mut replace) = (Self::default(), Substitution::new(terms.budget()));
        let mut applications = terms.subterms(roots)?;
        applications.retain(|&term| matches!(terms.op(term), Op::Apply(_)));
        for &application in &applications {
            let Op::Apply(function) = terms.op(application) else { continue };
            let known = samples.functions.iter().position(|sample| sample.function == function);
            let index = known.map_or_else(|| samples.add(terms, function, &applications), Ok)?;
            let (sample, mut arguments) = (&samples.functions[index], terms.operands(application).to_vec());
            for argument in &mut arguments {
                *argument = replace.apply(terms, *argument)?;
            }
            let value = Substitution::of(terms.budget(), &sample.parameters, &arguments)?.apply(terms, sample.body)?;
            replace.bind(application, value)?;
        }
        Ok((samples, replace))
    }

    fn hide(&mut self, terms: &mut Terms, domain: Domain) -> Fallible<Term> {
        terms.symbol(domain).inspect(|&symbol| self.hidden.push(symbol))
    }

    fn add(&mut self, terms: &mut Terms, function: Function, applications: &[Term]) -> Fallible<usize> {
        let (sorts, result) = terms.signature(function);
        let (sorts, mut parameters) = (sorts.to_vec(), Vec::new());
        for sort in sorts {
            parameters.push(terms.symbol(Domain::Any(sort.into()))?);
        }
        let style = self.hide(terms, Domain::Range(Number::ZERO, (STYLES - 1).into()))?;
        let mut body = styled(terms, &parameters, result, style)?;
        let is_spelled_out =
            |&it: &Term| terms.op(it) == Op::Apply(function) && terms.operands(it).iter().all(|&it| terms.is_value(it));
        terms.budget().burn(applications.len());
        for point in applications.iter().copied().filter(is_spelled_out).take(FREE_POINTS).collect::<Vec<_>>() {
            let mut is_there = Term::TRUE;
            for (position, &parameter) in parameters.iter().enumerate() {
                is_there =
                    terms.equal(parameter, terms.operands(point)[position]).and_then(|it| terms.and(is_there, it))?;
            }
            let value = self.hide(terms, Domain::Any(result.into()))?;
            body = terms.if_then_else(is_there, value, body)?;
        }
        self.functions.push(Sample { function, parameters, body });
        Ok(self.functions.len() - 1)
    }
}

/// By the style: a weighted sum of the arguments, one more, its negative, a scrambled residue, or zero.
fn styled(terms: &mut Terms, parameters: &[Term], result: Scalar, style: Term) -> Fallible<Term> {
    let [zero, one, two, seven] = [terms.integer(0)?, terms.integer(1)?, terms.integer(2)?, terms.integer(7)?];
    let mut sum = terms.linear(zero)?;
    for (weight, &parameter) in (1..).zip(parameters) {
        let is_one = match terms.sort(parameter) {
            Sort::Bool => Some(parameter),
            Sort::Real => Some(terms.less(zero, parameter)?),
            _ => None,
        };
        let whole = is_one.map_or(Ok(parameter), |is_one| terms.if_then_else(is_one, one, zero))?;
        terms.accumulate(&mut sum, whole, &weight.into())?;
    }
    let sum = terms.sum(&sum)?;
    let scrambled =
        terms.scale(sum, &3.into()).and_then(|it| terms.add(it, two)).and_then(|it| terms.modulo(it, seven))?;
    let shapes = [sum, terms.add(sum, one)?, terms.subtract(zero, sum)?, scrambled];
    let mut value = zero;
    for (number, shape) in (0..).zip(shapes) {
        let is_it = terms.integer(number).and_then(|number| terms.equal(style, number))?;
        value = terms.if_then_else(is_it, shape, value)?;
    }
    if result == Scalar::Bool { terms.modulo(value, two).and_then(|rest| terms.equal(rest, one)) } else { Ok(value) }
}

/// Replaces each unknown that is an array by one with few cells of its own, which become unknowns in its place.
pub(super) fn arrays(terms: &mut Terms, formula: Term, unknowns: &mut Vec<Term>) -> Fallible<Option<Substitution>> {
    let arrays: Vec<Term> = unknowns.iter().copied().filter(|&it| matches!(terms.sort(it), Sort::Array(_))).collect();
    if arrays.is_empty() {
        return Ok(None);
    }
    unknowns.retain(|&it| !matches!(terms.sort(it), Sort::Array(_)));
    let (mut reads, mut replace) = (terms.subterms(&[formula])?, Substitution::new(terms.budget()));
    reads.retain(|&term| terms.op(term) == Op::Select);
    for &array in &arrays {
        let Sort::Array(cell) = terms.sort(array) else { continue };
        let mut indices = Vec::new();
        terms.budget().burn(reads.len());
        for [from, index] in reads.iter().map(|&read| terms.parts(read)) {
            let is_wanted = from == array && indices.len() < FREE_POINTS;
            if is_wanted && terms.symbols(&[index])?.iter().all(|symbol| arrays.binary_search(symbol).is_err()) {
                indices.push(index);
            }
        }
        if indices.is_empty() {
            indices = vec![terms.integer(0)?, terms.integer(1)?];
        }
        let mut fresh = |terms: &mut Terms| terms.symbol(Domain::Any(cell.into())).inspect(|&it| unknowns.push(it));
        let mut sample = fresh(terms).and_then(|rest| terms.filled(cell, rest))?;
        for index in indices {
            sample = fresh(terms).and_then(|value| terms.store(sample, index, value))?;
        }
        replace.bind(array, sample)?;
    }
    Ok(Some(replace))
}
