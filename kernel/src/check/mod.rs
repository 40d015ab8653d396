//! Options in, report out: what every host calls.

mod advice;
mod claim;
mod counterexample;
mod coverage;
mod describe;
mod display;
mod explosion;
mod export;
mod graph;
pub(crate) mod image;
mod inquiry;
mod learned;
mod model;
mod options;
mod proof;
mod property;
mod query;
mod reduction;
mod relational;
mod replay;
mod report;
mod script;
mod session;
mod simulation;
mod stepper;
mod symbolic;
mod testing;
mod trail;
mod transcribe;
mod view;

pub use counterexample::Counterexample;
pub use explosion::{Contributor, ContributorKind, Explosion};
pub use export::ExportError;
pub use graph::{
    Exploration, GraphEdge, GraphFault, GraphMove, GraphNode, GraphOptions, GraphState, GraphVisit, StateGraph,
};
pub use learned::{Learned, LearnedError, Ngram};
pub use model::{CompileError, Model};
pub use options::Options;
pub use proof::{Certificate, Predicates, Refinement};
pub use reduction::Reduction;
pub use report::{Outcome, Progress, Report};
pub use session::Check;
pub use simulation::{Ending, Simulation};
pub use trail::{Trail, TrailError};
pub use view::{Message, Operation, Process, Statement, Step, Value};
