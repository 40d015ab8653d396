//! Transitions. Each value of the parameters makes one rule.

use alloc::{format, string::String, vec, vec::Vec};

use hashbrown::HashMap;

use super::declarations::Meaning;
use super::evaluate::Value;
use super::lexer::NAME;
use super::limits::{STATEMENT_TEXT, TRANSITIONS};
use super::syntax::{Form, Node};
use super::{At, Fallible, Reader};
use crate::logic::Term;
use crate::model::ir::StatementId;
use crate::model::relation::definitions;
use crate::model::relation::notes::RuleNotes;
use crate::model::relation::{Fairness, Fault, Rule};
use crate::system::Violation;

#[derive(Default)]
struct Fields {
    enable: Option<Node>,
    modrel: Option<Node>,
    /// Indices into the reader's meanings.
    modified: Vec<usize>,
    updates: Vec<Update>,
    /// The first mention of each variable that is updated, and whether that is of all of it.
    claimed: HashMap<usize, (At, bool)>,
}

struct Update {
    variable: usize,
    selectors: Vec<Node>,
    source: Node,
}

impl Reader<'_> {
    pub(super) fn transitions(&mut self) -> Fallible<()> {
        let mut names = HashMap::new();
        while self.eat("transition") {
            let name = self.name()?;
            if let Some(earlier) = names.insert(self.text(name), name) {
                return Err(self.repeated(
                    name,
                    format!("there is already a transition `{}`", self.text(name)),
                    earlier,
                ));
            }
            self.transition(name)?;
        }
        Ok(())
    }

    fn transition(&mut self, name: At) -> Fallible<()> {
        let mut parameters = Vec::new();
        if self.eat("[") {
            parameters = self.bind()?;
            self.expect("]")?;
        }
        let words = [("just", Fairness::Weak), ("compassionate", Fairness::Strong), ("nofairness", Fairness::None)];
        let fairness = words.into_iter().find(|(word, _)| self.eat(word)).map_or(Fairness::None, |found| found.1);
        self.expect(":")?;
        let start = self.position;
        let fields = self.fields()?;
        self.binders.clear();
        let instances = parameters.iter().fold(1, |count: usize, index| count.saturating_mul(index.count));
        self.within(TRANSITIONS, instances.saturating_add(self.relation.rules.len()), name)?;
        let text = format!("{}: {}", self.text(name), self.quote(start..self.position, STATEMENT_TEXT));
        let statement = self.statement(name, text.trim_end().into(), true);
        self.for_each_instance(&parameters, &mut |reader| reader.rule(name, statement, fairness, &fields))
    }

    fn fields(&mut self) -> Fallible<Fields> {
        let (mut fields, mut seen) = (Fields::default(), Vec::<At>::new());
        while let kind @ ("enable" | "assign" | "modvar" | "modrel") = self.peek() {
            let at = self.advance();
            if let Some(&earlier) = seen.iter().find(|&&earlier| self.tokens[earlier].kind == kind) {
                return Err(self.repeated(at, format!("a transition has only one `{kind}`"), earlier));
            }
            seen.push(at);
            match kind {
                "enable" => fields.enable = Some(self.expression()?),
                "modrel" => fields.modrel = Some(self.expression()?),
                "modvar" => {
                    for name in self.several(",", Self::name)? {
                        let variable = self.claim(&mut fields, name, true)?;
                        fields.modified.push(variable);
                    }
                }
                _ => self.updates(&mut fields)?,
            }
        }
        Ok(fields)
    }

    fn updates(&mut self, fields: &mut Fields) -> Fallible<()> {
        loop {
            let (at, is_list) = (self.position, self.eat("("));
            let targets = if is_list { self.several(",", Self::target)? } else { vec![self.target()?] };
            for symbol in if is_list { &[")", ":=", "("][..] } else { &[":="] } {
                let help = (self.peek() == "=").then(|| "`=` compares, and `:=` assigns".into());
                self.expect(symbol).map_err(|error| error.suggest(help))?;
            }
            let sources = if is_list { self.several(",", Self::expression)? } else { vec![self.expression()?] };
            if is_list {
                self.expect(")")?;
            }
            if targets.len() != sources.len() || (is_list && targets.len() < 2) {
                return Err(self.error(at, "a list needs two or more targets, and as many values"));
            }
            for (target, source) in targets.into_iter().zip(sources) {
                let variable = self.claim(fields, target.at, target.operands.is_empty())?;
                fields.updates.push(Update {
                    variable,
                    selectors: target.operands.into_iter().skip(1).collect(),
                    source,
                });
            }
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    /// A variable, or a part of one. Its name is at [`Node::at`].
    pub(super) fn target(&mut self) -> Fallible<Node> {
        if self.peek() != NAME {
            return Err(self.expected("a variable"));
        }
        let (at, name) = (self.position, self.text(self.position));
        if !matches!(self.meanings[self.lookup(at)?].1, Meaning::Variable { .. }) {
            return Err(self.error(at, format!("`{name}` is not a variable")));
        }
        let target = self.postfix()?;
        match target.operands.first().unwrap_or(&target).form {
            Form::Primed(_) => Err(self.error(at + 1, "a target is not primed").help(format!("write `{name}`"))),
            _ => Ok(target),
        }
    }

    /// Notes that the transition updates the variable that is named, or a part of it.
    fn claim(&self, fields: &mut Fields, at: At, is_whole: bool) -> Fallible<usize> {
        let (id, name) = (self.lookup(at)?, self.text(at));
        if !matches!(self.meanings[id].1, Meaning::Variable { is_parameter: false, .. }) {
            let error = self.error(at, format!("`{name}` cannot be updated"));
            return Err(error.help("only what is declared `local` or `out` changes during a run"));
        }
        match *fields.claimed.entry(id).or_insert((at, is_whole)) {
            (earlier, was_whole) if earlier != at && (was_whole || is_whole) => {
                let error = self.repeated(at, format!("`{name}` is updated twice"), earlier);
                Err(error.help("a variable that is in `modvar`, or is assigned whole, cannot be a target again"))
            }
            _ => Ok(id),
        }
    }

    /// The value of a variable, and the index of its first cell.
    fn variable(&self, id: usize) -> (Value, usize) {
        let Meaning::Variable { value, first, .. } = &self.meanings[id].1 else { unreachable!("`claim` admitted it") };
        (value.clone(), *first)
    }

    fn rule(&mut self, at: At, statement: StatementId, fairness: Fairness, fields: &Fields) -> Fallible<()> {
        let arguments: Vec<String> = self.bound.iter().map(|argument| self.spell(argument)).collect();
        let name = match &arguments[..] {
            [] => self.text(at).into(),
            _ => format!("{}[{}]", self.text(at), arguments.join(", ")),
        };
        self.work(name.len(), at)?;
        let enable = fields.enable.as_ref().map_or(Ok(Term::TRUE), |node| self.truth(node))?;
        let (bad_enable, enable_hazards) = (self.any_hazard(0)?, self.hazards.len());

        let (mut next, mut primed, mut choices, mut modified) =
            (HashMap::new(), HashMap::new(), Vec::new(), Vec::new());
        for &id in &fields.modified {
            let ((value, first), start) = (self.variable(id), choices.len());
            self.work(8 * value.cells.len(), at)?;
            for (cell, &symbol) in (first..).zip(&*value.cells) {
                let choice = self.terms().twin(symbol)?;
                next.insert(cell, choice);
                choices.push(choice);
                modified.push((cell as u32, choice));
            }
            primed.insert(id, Value::new(value.ty, &choices[start..]));
        }
        self.primed = Some(primed);
        let modrel = fields.modrel.as_ref().map_or(Ok(Term::TRUE), |node| self.formula(node))?;
        for update in &fields.updates {
            let (value, first) = self.variable(update.variable);
            let place = self.place(&value.ty, &update.selectors)?;
            self.write_part(&mut next, first, &place, &update.source)?;
        }
        self.primed = None;
        let bad_assign = self.any_hazard(enable_hazards)?;

        let terms = &mut self.relation.terms;
        let mut solved = definitions::solve(terms, modrel, &mut choices)?;
        let mut updates = Vec::new();
        let mut cells: Vec<u32> = next.keys().map(|&cell| cell as u32).collect();
        cells.sort_unstable();
        for cell in cells {
            let value = solved.apply(terms, next[&(cell as usize)])?;
            updates.extend((value != self.relation.variables[cell as usize].symbol).then_some((cell, value)));
        }
        let mut places = (0..).zip(&modified);
        let chosen = choices.iter().filter_map(|&choice| Some(places.find(|it| it.1.1 == choice)?.0)).collect();
        for (_, value) in &mut modified {
            *value = solved.apply(terms, *value)?;
        }
        let mut hazards = core::mem::take(&mut self.hazards);
        for term in hazards.iter_mut().flat_map(|hazard| hazard.terms_mut()) {
            *term = solved.apply(terms, *term)?;
        }
        let bad_assign = solved.apply(terms, bad_assign)?;
        let is_enabled = terms.all(&[!bad_enable, enable, solved.rest])?;
        let conditions = [bad_enable, terms.and(is_enabled, bad_assign)?].into_iter().filter(|&it| it != Term::FALSE);
        let faults = conditions.map(|condition| Fault { condition, violation: Violation::Runtime }).collect();
        let guard = terms.and(is_enabled, !bad_assign)?;
        self.relation.rules.push(Rule { name, statement, choices, guard, updates, faults, steps: 1, fairness });
        self.notes.rules.push(RuleNotes { modified, chosen, hazards, enable_hazards });
        Ok(())
    }
}
