//! What must wait for the whole model: checks across processes, the control graphs, and remote references.

use alloc::{format, string::String, vec, vec::Vec};

use hashbrown::{HashMap, HashSet};

use super::Parser;
use crate::lang::promela::control::Lowering;
use crate::lang::promela::problem::{Fallible, Problem};
use crate::lang::promela::token::{Symbol, Token};
use crate::lang::suggest::did_you_mean;
use crate::model::ir::{Expr, LocationId, Model, TemplateId, VariableId};

#[derive(Default)]
pub(super) struct Links {
    /// Each `run`, with its number of arguments.
    pub runs: Vec<(Token, TemplateId, usize)>,
    /// Each send, with its number of values.
    pub sends: Vec<(Token, usize)>,
    /// The first use of `_nr_pr`.
    pub process_count: Option<Token>,
    labels: Vec<(TemplateId, Token)>,
    label_numbers: HashMap<(TemplateId, Symbol), u32>,
    variables: Vec<(TemplateId, String, Token)>,
    variable_numbers: HashMap<(TemplateId, String), u32>,
}

impl Links {
    /// A stand-in for the location of a remote label.
    pub fn label(&mut self, template: TemplateId, name: Token) -> LocationId {
        LocationId(*self.label_numbers.entry((template, name.symbol)).or_insert_with(|| {
            self.labels.push((template, name));
            self.labels.len() as u32 - 1
        }))
    }

    /// A stand-in for a remote variable, named as in the model.
    pub fn variable(&mut self, template: TemplateId, name: String, at: Token) -> VariableId {
        VariableId(*self.variable_numbers.entry((template, name.clone())).or_insert_with(|| {
            self.variables.push((template, name, at));
            self.variables.len() as u32 - 1
        }))
    }
}

impl Parser<'_> {
    pub(super) fn link(mut self) -> Fallible<Model> {
        self.check_arities()?;
        self.warn_of_process_count();
        let variables = self.remote_variables()?;
        let locations = self.lower_bodies()?;
        for expr in &mut self.model.expressions {
            match expr {
                Expr::Remote { cell, .. } => cell.variable = variables[cell.variable.index()],
                Expr::At { location, .. } => match locations[location.index()] {
                    Some(found) => *location = found,
                    None => *expr = Expr::Constant(0),
                },
                _ => {}
            }
        }
        Ok(self.model)
    }

    /// A model that was tuned to Spin's count means something else here.
    fn warn_of_process_count(&mut self) {
        if let Some(at) = self.links.process_count.filter(|_| !self.model.properties.is_empty()) {
            let warning = Problem::new(at, "`_nr_pr` is one less than in Spin while a formula or claim is checked");
            self.findings.warn(warning.help("Spin's verifier counts the claim as a process; Gimlet does not"));
        }
    }

    fn check_arities(&self) -> Fallible<()> {
        for &(name, template, given) in &self.links.runs {
            let wanted = self.model.templates[template.index()].parameters.len();
            if given != wanted {
                return Err(Problem::new(
                    name,
                    format!("`{}` takes {wanted} argument(s), not {given}", self.text(name)),
                ));
            }
        }
        let shapes = self.model.variables.iter().flat_map(|variable| &variable.channel);
        let widest = shapes.map(|shape| shape.fields.len()).max().unwrap_or(0);
        match self.links.sends.iter().find(|&&(_, given)| given > widest) {
            Some(&(at, _)) if widest == 0 => Err(Problem::new(at, "no channel of the model is ever created")
                .help("give a `chan` its capacity and fields, as in `chan c = [2] of { byte }`")),
            Some(&(at, given)) => Err(Problem::new(at, format!("no channel of the model takes {given} field(s)"))),
            None => Ok(()),
        }
    }

    fn remote_variables(&self) -> Fallible<Vec<VariableId>> {
        let variables = &self.model.variables;
        // Of several variables with one name, in different scopes, the first counts.
        let by_name: HashMap<_, _> =
            variables.iter().enumerate().rev().map(|(index, it)| ((it.owner, it.name.as_str()), index)).collect();
        let find = |(template, name, at): &(TemplateId, String, Token)| {
            by_name.get(&(Some(*template), name.as_str())).map(|&index| VariableId(index as u32)).ok_or_else(|| {
                let known = variables.iter().filter(|it| it.owner == Some(*template)).map(|it| it.name.as_str());
                let message = format!("`{}` has no variable `{name}`", self.model.templates[template.index()].name);
                Problem::new(*at, message).suggest(did_you_mean(name, known))
            })
        };
        self.links.variables.iter().map(find).collect()
    }

    /// Returns the location of each remote label, where a process can be there.
    fn lower_bodies(&mut self) -> Fallible<Vec<Option<LocationId>>> {
        let mut references = vec![Vec::new(); self.model.templates.len()];
        for (index, &(template, name)) in self.links.labels.iter().enumerate() {
            references[template.index()].push((index, name));
        }
        let mut locations = vec![None; self.links.labels.len()];
        let mut lowering = Lowering::new(&mut self.model, self.parts, self.transcript, self.findings);
        for body in core::mem::take(&mut self.bodies) {
            let references = &references[body.template.index()];
            let labels = references.iter().map(|&(_, name)| body.labels.remote_target(name, self.transcript));
            let labels = labels.collect::<Fallible<Vec<_>>>()?;
            let labelled = lowering.add(&body, &labels.iter().copied().collect::<HashSet<_>>())?;
            for (&(index, _), label) in references.iter().zip(labels) {
                locations[index] = labelled[label];
            }
        }
        Ok(locations)
    }
}
