//! A model in the languages of other symbolic checkers.

mod abstraction;
mod horn;
mod smv;

use alloc::{format, string::String, vec, vec::Vec};

pub(super) use self::abstraction::abstraction;
use self::smv::{Duty, Module};
use super::proof::targets::targets;
use super::property::Property;
use super::{CompileError, Model, Options};
use crate::lang::{Diagnostic, Severity};
use crate::logic::Terms;
use crate::memory::{Budget, Fallible, GiveUp, Job, List, Map};
use crate::model::ir::PropertyKind;
use crate::model::relation::encode::{Turn, Unsupported, encode};
use crate::model::relation::{Fairness, Relation};
use crate::prove::{Problem, Target};

/// Why a model was not exported.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// The format cannot express the model, or a property that was asked for.
    #[error(transparent)]
    Refused(#[from] CompileError),
    /// The formulas and the text do not fit the memory that was allowed.
    #[error("the memory budget is spent")]
    Memory,
}

pub(super) enum Obstacle {
    /// What has this name has infinitely many values.
    Infinite(String),
    Inexpressible(String),
    Refused(CompileError),
    GaveUp(GiveUp),
}

impl From<GiveUp> for Obstacle {
    fn from(why: GiveUp) -> Self {
        Self::GaveUp(why)
    }
}

impl Obstacle {
    pub fn explain(self, model: &Model) -> ExportError {
        let error = |cause: &str| Diagnostic::error(&model.0.name, format!("the model cannot be exported: {cause}"));
        ExportError::Refused(match self {
            Self::Infinite(name) => {
                error(&format!("`{name}` has infinitely many values, and SMV is for finite models"))
                    .with_help("give it a range such as `[0..7]`, or use `--to chc`")
                    .into()
            }
            Self::Inexpressible(cause) => error(&cause).with_help("SMV cannot say this. Try `--to chc`").into(),
            Self::Refused(error) => error,
            Self::GaveUp(GiveUp::Memory) => return ExportError::Memory,
            Self::GaveUp(why) => error(&format!("{why}")).into(),
        })
    }
}

/// Whether there is room for the text, and for it to grow.
fn fits(text: &str, budget: &Budget) -> Fallible<()> {
    budget.hold(text.len().saturating_mul(3)).map(drop)
}

fn left_out(property: &str) -> String {
    format!("The property {property} is left out.\n")
}

/// A model and the properties to write with it.
struct Export<'a> {
    model: &'a Model,
    options: &'a Options,
    relation: &'a Relation,
    /// For a model of processes, what each rule stands for.
    turns: &'a [Turn],
    terms: Terms,
    properties: Vec<Property>,
    /// The lines of the header on properties that have no formula.
    omissions: String,
}

impl Model {
    /// The model as Horn clauses in SMT-LIB, which are satisfiable exactly if the properties hold. It takes at most
    /// about `memory` bytes.
    ///
    /// Of the options, only the properties and the errors to ignore count. By default the properties are safety and
    /// all invariants, among them formulas of the form `[] p`.
    ///
    /// # Errors
    /// If a property of another kind is named, or the model has a construct that the symbolic engines do not take.
    pub fn to_horn_clauses(&self, options: &Options, memory: usize) -> Result<String, ExportError> {
        self.export(options, memory, |export| export.horn_clauses()).map_err(|obstacle| obstacle.explain(self))
    }

    /// A finite model in the input language of NuSMV. It takes at most about `memory` bytes.
    ///
    /// Of the options, only the properties, fairness and the errors to ignore count. By default the properties are
    /// safety and all invariants and LTL formulas.
    ///
    /// # Errors
    /// As for [`Self::to_horn_clauses`], and if a variable has infinitely many values.
    pub fn to_smv(&self, options: &Options, memory: usize) -> Result<String, ExportError> {
        self.export(options, memory, |export| export.smv()).map_err(|obstacle| obstacle.explain(self))
    }

    fn export(
        &self,
        options: &Options,
        memory: usize,
        write: fn(Export) -> Result<String, Obstacle>,
    ) -> Result<String, Obstacle> {
        let (budget, mut properties) =
            (&Budget::new(memory), Property::select(self, &options.properties).map_err(Obstacle::Refused)?);
        let encoded;
        let mut omissions = String::new();
        let refusal = |what: &str, Unsupported { construct, origin }| {
            let message = format!("{what} cannot be exported: it has {construct}");
            let error = Diagnostic::new(Severity::Error, self.position(origin), message);
            Obstacle::Refused(error.with_help("`--to aut` and `--to dot` take any model").into())
        };
        let (relation, turns) = match &self.ir().relation {
            Some(relation) => (&**relation, &[][..]),
            None => {
                encoded =
                    Job::new(budget, encode(self.ir(), budget))?.finish()?.map_err(|it| refusal("the model", it))?;
                for property in core::mem::take(&mut properties) {
                    match property.lacking_in(self, &encoded) {
                        None => properties.push(property),
                        Some(_) if options.properties.is_empty() => omissions += &left_out(&property.name(self)),
                        Some(unsupported) => return Err(refusal("this property", unsupported)),
                    }
                }
                (&encoded.relation, &*encoded.turns)
            }
        };
        write(Export {
            model: self,
            options,
            relation,
            turns,
            terms: relation.terms.copy(budget)?,
            properties,
            omissions,
        })
    }
}

impl Export<'_> {
    fn targets(&mut self, property: Property) -> Fallible<Option<List<Target>>> {
        targets(&mut self.terms, (self.model, self.relation), property, self.options)
    }

    /// A line of the header on a property that cannot be written, which is an error if it was asked for.
    fn leave_out(&self, property: Property, takes: &str) -> Result<String, Obstacle> {
        let name = property.name(self.model);
        if self.options.properties.is_empty() {
            return Ok(left_out(&name));
        }
        let error = Diagnostic::error(&self.model.0.name, format!("the property `{name}` cannot be exported"));
        Err(Obstacle::Refused(error.with_help(format!("this format takes {takes}")).into()))
    }

    fn horn_clauses(mut self) -> Result<String, Obstacle> {
        let mut seen = Map::new(self.terms.budget());
        let (mut all, mut names) = (List::<Target>::new(self.terms.budget()), Vec::new());
        let mut omissions = core::mem::take(&mut self.omissions);
        for property in core::mem::take(&mut self.properties) {
            match self.targets(property)? {
                Some(own) => {
                    // In Promela, a run-time error counts against every property.
                    for &target in &own {
                        all.extend(seen.insert(target.condition.0, 0)?.is_none().then_some(target))?;
                    }
                    names.push(property.name(self.model));
                }
                None => omissions += &self.leave_out(property, "safety, invariants and formulas of the form `[] p`")?,
            }
        }
        let header = format!("Written by Gimlet. `sat` means that these hold: {}.\n{omissions}", names.join(", "));
        let problem = Problem::new(&self.terms, self.relation, all)?;
        Ok(horn::write(&mut self.terms, self.relation, &problem, &header)?)
    }

    fn smv(mut self) -> Result<String, Obstacle> {
        let (budget, mut module) = (
            &self.terms.budget().clone(),
            Module::of(self.relation, format!("Written by Gimlet.\n{}", self.omissions)),
        );
        for property in core::mem::take(&mut self.properties) {
            let (name, kind) = (property.name(self.model), property.kind(self.model));
            match (self.targets(property)?, kind) {
                (Some(own), _) => {
                    let conditions = List::collect(budget, own.iter().map(|target| target.condition))?;
                    module.invariants.push((name, !self.terms.any(&conditions)?));
                }
                (None, Some(PropertyKind::Ltl { formula, .. })) => module.formulas.push((name, formula)),
                _ => module.header += &self.leave_out(property, "safety, invariants and LTL formulas")?,
            }
        }
        for (index, rule) in (0..).zip(&self.relation.rules).filter(|entry| entry.1.fairness != Fairness::None) {
            module.duties.push(Duty { rules: vec![index], is_strong: rule.fairness == Fairness::Strong });
        }
        for pid in (0..=u8::MAX).filter(|_| self.options.fair) {
            let moves =
                |turn: &Turn| turn.mover.pid == pid || turn.receiver.is_some_and(|receiver| receiver.pid == pid);
            let rules = Vec::from_iter((0..).zip(self.turns).filter(|entry| moves(entry.1)).map(|entry| entry.0));
            module.duties.extend((!rules.is_empty()).then_some(Duty { rules, is_strong: false }));
        }
        let problem = Problem::new(&self.terms, self.relation, List::new(budget))?;
        module.write(&mut self.terms, &problem)
    }
}
