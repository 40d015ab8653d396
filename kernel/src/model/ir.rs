//! The model: typed variables, an expression graph, and process templates made of guarded transitions.
//!
//! A front end resolves all that is particular to its language. Records are flattened into variables, and structured
//! control into locations, so every transition here is one step of a trace.

use alloc::{format, string::String, sync::Arc, vec::Vec};

use super::formula::Formula;
use super::reduction::Direction;
use super::relation::{Relation, notes::Notes};

/// The most processes, and the most channels, that can exist at once.
pub(crate) const MAX_INSTANCES: usize = 255;
/// The most messages that one channel holds.
pub(crate) const MAX_CAPACITY: u32 = 65_535;
/// The most fields in a message, and the most parameters of a process, with records and arrays spelled out.
pub(crate) const MAX_FIELDS: usize = 4096;
/// The most transitions that leave one location.
pub(crate) const MAX_OPTIONS: usize = 1 << 20;
/// The most bytes in a state.
pub(crate) const MAX_STATE_BYTES: u64 = 1 << 20;

macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

index_types! {
    /// An index into [`Model::variables`].
    VariableId,
    /// An index into [`Model::expressions`].
    ExprId,
    /// An index into [`Model::templates`].
    TemplateId,
    /// An index into [`Model::locations`].
    LocationId,
    /// An index into [`Model::statements`].
    StatementId
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Model {
    /// The names of the source files, for [`Origin::file`].
    pub files: Vec<String>,
    pub enumerations: Vec<Enumeration>,
    pub variables: Vec<Variable>,
    /// Operands come before the expression that uses them. Depth is unbounded, so passes must not recurse.
    pub expressions: Vec<Expr>,
    pub statements: Vec<Statement>,
    /// The locations of all templates.
    pub locations: Vec<Location>,
    pub templates: Vec<Template>,
    /// Makes the initial state from all zeros, once the global channels exist: sets globals and starts processes.
    pub setup: Vec<(StatementId, Effect)>,
    /// Whether only the enabled processes of the highest priority may move.
    pub prioritised: bool,
    pub monitor: Option<Monitor>,
    pub hints: Vec<Hint>,
    /// What [`Node::Proposition`](super::formula::Node::Proposition) refers to: true when not zero.
    pub propositions: Vec<ExprId>,
    /// The temporal properties, in source order.
    pub properties: Vec<Property>,
    pub labelled_graph: Option<LabelledGraph>,
    /// The behaviour and the propositions of a model that has no processes, but states its steps as formulas.
    pub relation: Option<Arc<Relation>>,
    /// About `relation`.
    pub notes: Notes,
}

/// Marks a model that is one process with nothing but locations, each shown as its [`Location::number`].
#[derive(Clone, Debug)]
pub(crate) struct LabelledGraph {
    /// For each location, where its transitions start in `origins`.
    pub firsts: Vec<u32>,
    /// Where each transition is written. Its statement is its label, which others share.
    pub origins: Vec<Origin>,
}

/// A place in the source. Lines and columns count from 1, columns in characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Origin {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

/// Names for numbers: `names[0]` is 1, and 0 has no name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Enumeration {
    pub names: Vec<String>,
}

/// What a cell holds. Expressions compute in wrapping 32-bit integers, and a store truncates to the type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    /// 1 to 32 bits.
    Unsigned(u8),
    /// 16 or 32 bits.
    Signed(u8),
    /// A byte that is shown by its name in [`Model::enumerations`].
    Enumeration(u32),
    /// A byte that numbers a channel; 0 is none.
    Channel,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// The name with one `[]` for each dimension, such as `flash[].word[]`.
    pub name: String,
    pub origin: Origin,
    pub ty: Type,
    /// Empty for a scalar. No dimension is 0.
    pub dimensions: Vec<u32>,
    /// The template of which each process has its own copy. A claim's or monitor's variables are global.
    pub owner: Option<TemplateId>,
    /// Each cell starts with a new channel of this shape, which lives as long as the variable.
    pub channel: Option<ChannelShape>,
    /// The author says that the value does not matter between steps. It is believed only where that can be proved.
    pub transient: bool,
}

impl Variable {
    /// Its name with the indices of one element.
    pub fn element_name(&self, mut element: u32) -> String {
        let mut parts: Vec<String> = self.name.split("[]").map(String::from).collect();
        for (part, &len) in parts.iter_mut().zip(&self.dimensions).rev() {
            *part += &format!("[{}]", element % len);
            element /= len;
        }
        parts.concat()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ChannelShape {
    /// 0 for a rendezvous.
    pub capacity: u32,
    pub fields: Vec<Type>,
}

/// One cell: an index for each dimension of the variable. An index out of range is a fault.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cell {
    pub variable: VariableId,
    pub indices: Vec<ExprId>,
}

/// An expression has no effect on the state, but may fault.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expr {
    Constant(i32),
    /// A global, or a variable of the process that evaluates it.
    Load(Cell),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    /// 0 or 1. The right side is evaluated only when it is needed.
    And(ExprId, ExprId),
    /// 0 or 1. The right side is evaluated only when it is needed.
    Or(ExprId, ExprId),
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    /// The number of messages in a channel. A rendezvous channel has none.
    Length(ExprId),
    /// Whether a channel has no room. A rendezvous channel is never full.
    Full(ExprId),
    /// Whether a receive could match. [`Field::Store`] matches anything. A fault on a rendezvous channel.
    Poll(Pattern),
    /// The number of the process that evaluates it.
    OwnProcess,
    ProcessCount,
    /// The number of the process that moved last.
    LastProcess,
    /// Whether no process could move if this were false.
    Timeout,
    /// Whether no process is at a progress location.
    NoProgress,
    /// The lowest number of a living process of the template, or -1.
    FirstProcess(TemplateId),
    /// Whether the process exists and is at the location.
    At {
        process: ExprId,
        location: LocationId,
    },
    /// A variable of another process; 0 unless that process exists and is of the variable's template.
    Remote {
        process: ExprId,
        cell: Cell,
    },
    /// Whether the process exists and can move.
    Enabled(ExprId),
    /// The [`Location::number`] of a process; 0 unless it exists.
    LocationNumber(ExprId),
    /// The priority of a process; 0 unless it exists.
    Priority(ExprId),
}

pub(crate) use super::operators::{BinaryOp, UnaryOp};

/// What a receive or poll looks for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pattern {
    pub channel: ExprId,
    pub fields: Vec<Field>,
    /// Look for the first message that matches, not only at the oldest.
    pub anywhere: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Field {
    Match(ExprId),
    /// Stores happen from left to right, so an index sees the fields before it.
    Store(Cell),
    Ignore,
}

/// A piece of source that a trace can show and an error can blame.
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub origin: Origin,
    /// As the author wrote it, on one line.
    pub text: String,
    /// The template that contains it, if any.
    pub template: Option<TemplateId>,
    /// Whether the author should hear that it never ran. False for what the front end made up.
    pub written: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub name: String,
    pub role: Role,
    /// Each receives one argument of [`Effect::Spawn`] per cell, in row-major order.
    pub parameters: Vec<VariableId>,
    /// Runs in the new process, in the step that starts it, once it has its parameters and channels.
    pub setup: Vec<(StatementId, Effect)>,
    pub entry: LocationId,
    /// The process moves only while this is not zero.
    pub provided: Option<(StatementId, ExprId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Process,
    /// Runs in step with the system. Reaching an [`Action::Exit`] or failing an assertion violates its property.
    Claim,
    /// See [`Monitor`].
    Monitor,
}

#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub template: TemplateId,
    /// In the order that [`Action::Else`] and [`Transition::escape`] depend on. Trails store positions in this list.
    pub transitions: Vec<Transition>,
    /// A process may rest here for ever. True wherever it can exit.
    pub valid_end: bool,
    pub accepting: bool,
    pub progress: bool,
    /// What [`Expr::LocationNumber`] yields.
    pub number: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Transition {
    pub statement: StatementId,
    pub action: Action,
    /// Run in order, after the action.
    pub effects: Vec<Effect>,
    /// Ignored for [`Action::Exit`] and [`Action::Sequence`].
    pub target: LocationId,
    /// Ignored for [`Action::Exit`] and [`Action::Sequence`].
    pub then: Control,
    /// When a transition whose rank is not 0 is enabled, the list ends before the next one of another rank.
    pub escape: u32,
}

/// Who moves after a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Control {
    /// Any process.
    Release,
    /// The same process if it can. In a rendezvous only the receiver's control counts.
    Hold,
    /// The same process, within the same step: only inside an [`Action::Sequence`].
    Continue,
}

/// What decides whether a transition is enabled.
#[derive(Clone, Debug)]
pub(crate) enum Action {
    Always,
    When(ExprId),
    /// Enabled when no earlier transition of the location is. A rendezvous receive does not count as enabled.
    Else,
    Send {
        channel: ExprId,
        values: Vec<ExprId>,
        sorted: bool,
    },
    /// With `keep`, the message stays in the channel.
    Receive {
        pattern: Pattern,
        keep: bool,
    },
    /// One indivisible step, enabled when a transition of the location is. From there it takes the first enabled
    /// transition of each location until one is not [`Control::Continue`], whose target and control it adopts.
    /// Finding none is a fault. The locations inside belong to no other sequence and hold no sequence or exit.
    /// An [`Action::Else`] that is alone at the start is about the transitions before the sequence.
    Sequence(LocationId),
    /// The process ends. Enabled for the youngest process only.
    Exit,
}

#[derive(Clone, Debug)]
pub(crate) enum Effect {
    Assign(Cell, ExprId),
    /// Stores one value in every cell of the variable.
    Fill(VariableId, ExprId),
    Assert(ExprId),
    /// Only traces show output, but every search evaluates the values, which may fault.
    Print(Vec<Piece>),
    /// Evaluates for the sake of its faults alone.
    Discard(ExprId),
    /// Starts a process, whose number is then [`Expr::ProcessCount`] less one.
    Spawn {
        template: TemplateId,
        arguments: Vec<ExprId>,
        priority: u8,
    },
    SetPriority {
        process: ExprId,
        priority: ExprId,
    },
}

#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Text(String),
    Value(ExprId, Format),
}

/// How to print a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Format {
    pub style: Style,
    /// The least number of characters.
    pub width: u8,
    pub padding: Padding,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Style {
    Decimal,
    Unsigned,
    Octal,
    Hexadecimal,
    Character,
    /// By its name in [`Model::enumerations`].
    Name(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Padding {
    SpacesBefore,
    ZerosBefore,
    SpacesAfter,
}

/// The author says that no other process uses this end of a channel while one of the template exists.
#[derive(Clone, Debug)]
pub(crate) struct Hint {
    pub template: TemplateId,
    pub channel: ExprId,
    pub direction: Direction,
    pub origin: Origin,
    pub text: String,
}

/// An automaton over channel events, made of [`Action::Send`] and [`Action::Receive`] transitions. It watches the
/// sends on each channel that it sends on, and the receives on each that it receives from. In its sends, a value
/// that is not a constant matches anything.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Monitor {
    pub template: TemplateId,
    /// False: a watched event that matches no transition fails, like an assertion. True: matching up to the exit
    /// fails, and the first event that does not match retires the monitor.
    pub forbids: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Property {
    /// Unique in the model.
    pub name: String,
    pub origin: Origin,
    pub kind: PropertyKind,
}

#[derive(Clone, Debug)]
pub(crate) enum PropertyKind {
    Ltl {
        /// What every run must satisfy.
        formula: Formula,
        /// The formula as the author wrote it, on one line.
        text: String,
        /// The left side of each implication, to warn of one that is never true.
        premises: Vec<Premise>,
    },
    Claim(TemplateId),
    /// This proposition is true in every reachable state.
    Invariant(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct Premise {
    pub formula: Formula,
    pub text: String,
    pub origin: Origin,
}
