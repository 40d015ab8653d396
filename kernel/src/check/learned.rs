//! What the EDA learned, in the words of the source, so that it can be shown, saved, and used on another model.

use alloc::{string::String, vec::Vec};

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::{Model, Statement, describe};
use crate::envelope::{Envelope, Unreadable};
use crate::memory::sort_by_key;
use crate::search::{EdaSettings, Gram};

const FILE: Envelope = Envelope { signature: b"GimletNg", version: 1 };
/// The n-grams that a report lists.
const STRONGEST: usize = 5;
/// Stands in a context for a statement that the model no longer has.
const GONE: u32 = Gram::START - 1;

/// Statements that ran one after another on the EDA's best paths.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Ngram {
    /// In order. Of an atomic run that has no choice in it, only the first. At the start of a path there are fewer.
    pub statements: Vec<Statement>,
    /// How often they did.
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Action {
    process: String,
    line: u32,
    text: String,
    /// How many earlier actions have the same process type and text, and how many there are in all.
    twin: u32,
    twins: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Body {
    context: u8,
    actions: Vec<Action>,
    /// Indices into `actions`, the latest first, and a count.
    grams: Vec<(Vec<u32>, u32)>,
}

/// An n-gram model that the EDA learned. It fits other sizes of the same model, and the model after an edit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Learned(Body);

/// Why a file cannot be read as a [`Learned`] model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LearnedError {
    /// It lacks the signature.
    #[error("this is not an n-gram model that Gimlet saved")]
    NotLearned,
    /// It is in this later version of the format.
    #[error("the n-gram model is in format {0}, which needs a newer Gimlet")]
    Newer(u16),
    /// It was cut short or changed.
    #[error("the n-gram model is damaged")]
    Damaged,
}

/// The model's actions under each text, in source order, each with its process type and line.
struct Catalogue<'m>(HashMap<&'m str, Vec<(u32, &'m str, u32)>>);

impl<'m> Catalogue<'m> {
    fn of(model: &'m Model) -> Self {
        let (ir, mut by_text) = (model.ir(), HashMap::<_, Vec<_>>::new());
        for ((index, statement), &action) in (0..).zip(&ir.statements).zip(model.0.bytecode.guide().actions) {
            if let Some(template) = statement.template.filter(|_| action == index) {
                let process = ir.templates[template.index()].name.as_str();
                by_text.entry(statement.text.as_str()).or_default().push((action, process, statement.origin.line));
            }
        }
        for (action, statement) in (0..).zip(&ir.statements).filter(|(_, it)| it.written && ir.relation.is_some()) {
            by_text.entry(statement.text.as_str()).or_default().push((action, "", statement.origin.line));
        }
        Self(by_text)
    }

    /// The actions with this text and their lines: those of the process type, or if it has none, those of any.
    fn twins(&self, process: &str, text: &str) -> Vec<(u32, u32)> {
        let all = self.0.get(text).map_or(&[][..], Vec::as_slice);
        let is_known = all.iter().any(|&(_, owner, _)| owner == process);
        all.iter().filter(|&&(_, owner, _)| owner == process || !is_known).map(|&(it, _, line)| (it, line)).collect()
    }

    fn name(&self, model: &Model, action: u32) -> Action {
        let Statement { process, line, text, .. } = describe::statement(model, action);
        let twins = self.twins(&process, &text);
        let twin = twins.iter().position(|&(twin, _)| twin == action).unwrap_or(0) as u32;
        Action { process, line, text, twin, twins: twins.len() as u32 }
    }

    /// Lines shift with any edit, so they only decide among twins whose number has changed.
    fn find(&self, wanted: &Action) -> Option<u32> {
        let twins = self.twins(&wanted.process, &wanted.text);
        let by_order = twins.get(wanted.twin as usize).filter(|_| twins.len() as u32 == wanted.twins);
        by_order.or_else(|| twins.iter().min_by_key(|(_, line)| line.abs_diff(wanted.line))).map(|&(action, _)| action)
    }
}

/// The statements of a gram, the latest first. Anything else is the start, or a run that has ended and stutters.
fn spelling(model: &Model, gram: &Gram) -> Vec<u32> {
    let is_statement = |&action: &u32| (action as usize) < model.ir().statements.len();
    [gram.action].into_iter().chain(gram.context).take_while(is_statement).collect()
}

/// The most frequent n-grams, leaving out those that only shift one that is listed.
pub(super) fn strongest(model: &Model, grams: &[Gram]) -> Vec<Ngram> {
    let mut spelled: Vec<_> = grams.iter().map(|gram| (spelling(model, gram), gram.count)).collect();
    sort_by_key(&mut spelled, |(actions, count)| core::cmp::Reverse((*count, actions.len())));
    let mut listed: Vec<(Vec<u32>, u32)> = Vec::new();
    for (actions, count) in spelled {
        let is_news = actions.iter().any(|action| listed.iter().all(|(earlier, _)| !earlier.contains(action)));
        if is_news && listed.len() < STRONGEST {
            listed.push((actions, count));
        }
    }
    let statements = |actions: Vec<u32>| actions.into_iter().rev().map(|it| describe::statement(model, it)).collect();
    listed.into_iter().map(|(actions, count)| Ngram { statements: statements(actions), count }).collect()
}

impl Learned {
    pub(super) fn new(model: &Model, context: u8, grams: &[Gram]) -> Self {
        let (catalogue, mut actions, mut numbers) = (Catalogue::of(model), Vec::new(), HashMap::new());
        let mut number = |action| {
            *numbers.entry(action).or_insert_with(|| {
                actions.push(catalogue.name(model, action));
                actions.len() as u32 - 1
            })
        };
        let spelled = grams.iter().map(|gram| (spelling(model, gram), gram.count)).filter(|(it, _)| !it.is_empty());
        let grams = spelled.map(|(it, count)| (it.into_iter().map(&mut number).collect(), count)).collect();
        Self(Body { context: context.min(EdaSettings::MAX_CONTEXT), actions, grams })
    }

    /// Reads what [`Self::to_bytes`] wrote.
    ///
    /// # Errors
    /// If it is not a whole n-gram model in a known format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LearnedError> {
        let body: Body = FILE.open(bytes).map_err(|unreadable| match unreadable {
            Unreadable::OtherKind => LearnedError::NotLearned,
            Unreadable::Newer(version) => LearnedError::Newer(version),
            Unreadable::Damaged => LearnedError::Damaged,
        })?;
        let is_sound = |(actions, _): &(Vec<u32>, u32)| {
            (1..=usize::from(body.context) + 1).contains(&actions.len())
                && actions.iter().all(|&action| (action as usize) < body.actions.len())
        };
        let is_whole = body.context <= EdaSettings::MAX_CONTEXT && body.grams.iter().all(is_sound);
        is_whole.then_some(Self(body)).ok_or(LearnedError::Damaged)
    }

    /// The contents of a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        FILE.seal(&self.0)
    }

    pub(super) fn context(&self) -> u8 {
        self.0.context
    }

    /// The grams that end in a statement of this model.
    pub(super) fn grams_for(&self, model: &Model) -> Vec<Gram> {
        let catalogue = Catalogue::of(model);
        let found: Vec<u32> = self.0.actions.iter().map(|action| catalogue.find(action).unwrap_or(GONE)).collect();
        let translate = |(actions, count): &(Vec<u32>, u32)| {
            let actions: Vec<u32> = actions.iter().map(|&action| found[action as usize]).collect();
            let (&action, context) = actions.split_first()?;
            (action != GONE).then(|| Gram::new(context, action, *count))
        };
        self.0.grams.iter().filter_map(translate).collect()
    }
}
