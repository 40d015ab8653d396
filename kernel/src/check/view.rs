//! Steps and states in the words of the source.

use alloc::{string::String, vec::Vec};

use serde::Serialize;

/// A statement of the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Statement {
    /// The name of the process type or claim that contains it; empty for a global declaration.
    pub process: String,
    /// The file's name.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// As the author wrote it, on one line.
    pub text: String,
}

/// One step of a trace. A rendezvous is two, the send and then the receive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The number of the process that moves; in a fair transition system, that of the `Transition`, from 0.
    pub pid: u32,
    /// What it executes.
    #[serde(flatten)]
    pub statement: Statement,
    /// In a fair transition system, the transition with its arguments, such as `enter[1]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transition: Option<String>,
    /// The next values that it picks for its `modvar` variables, where `modrel` does not simply define them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub chosen: Vec<Value>,
    /// The variables and channels that change.
    pub changes: Vec<Value>,
    /// What it sends and receives, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<Message>,
    /// What it prints.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    /// Remarks, such as that a value was truncated or a process started.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// A message that a step sends or receives.
///
/// To pair receives with sends, keep a list for each `channel_id`: a send inserts at its `slot`, and a receive takes
/// what is at its own. A rendezvous has no slot, and its receive is the step after its send.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Message {
    /// What the step does with it.
    pub operation: Operation,
    /// The name that the channel was declared with.
    pub channel: String,
    /// Tells apart the channels that exist at one time, which names do not.
    pub channel_id: u32,
    /// Its place in a buffered channel, from 0 at the head.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slot: Option<u32>,
    /// Such as `(ack, 1)`.
    pub value: String,
}

/// What a step does with a [`Message`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Operation {
    /// Puts it in the channel.
    Send,
    /// Takes it out.
    Receive,
    /// Reads it and leaves it there.
    Copy,
}

/// The contents of a variable or a channel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Value {
    /// Such as `flag[1]`.
    pub name: String,
    /// The process that it belongs to, unless it is global.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    /// A number or a name; for a channel its messages, oldest first, such as `[(ack, 1), (ack, 0)]`.
    pub value: String,
}

/// Where a process is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Process {
    /// Its number.
    pub pid: u32,
    /// The name of its type.
    pub name: String,
    /// Whether it may rest here for ever.
    pub valid_end: bool,
    /// The statements among which it chooses next.
    pub next: Vec<Statement>,
    /// What those statements read: the values that keep a blocked process waiting.
    pub reads: Vec<Value>,
}
