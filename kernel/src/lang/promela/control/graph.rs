//! A vertex for every statement, brace and join of a body, numbered as Spin numbers its states, and the rule for
//! which of them a step passes through for free.

use alloc::{vec, vec::Vec};

use hashbrown::HashSet;

use super::{BlockKind, Body, Braces, LabelId, Node, Shape, Step, Target};
use crate::lang::promela::problem::{Fallible, Problem};
use crate::lang::promela::token::{Token, Transcript};
use crate::model::ir::StatementId;

pub(super) type VertexId = usize;

/// What labels say of a place: a set of the bits below.
pub(super) type Marks = u8;
pub(super) const END: Marks = 1;
pub(super) const ACCEPT: Marks = 2;
pub(super) const PROGRESS: Marks = 4;

pub(super) struct Vertex<'a> {
    pub at: Token,
    pub kind: Kind<'a>,
    /// What `pc_value` gives.
    pub number: u32,
    /// What follows; for a jump, its target.
    pub next: VertexId,
    pub context: Context,
    /// Whether the process keeps control after it: in an atomic sequence, all but the ways out.
    pub holds: bool,
    pub marks: Marks,
    /// The marks of the labels that open an option or block with it. A process that waits there is at none of them, so
    /// Spin gives them to the place after it.
    pub bequest: Marks,
}

pub(super) enum Kind<'a> {
    Step(&'a Step),
    /// A step that does nothing, so that a label on a jump has a place to name.
    Pause(StatementId),
    Jump(StatementId, Target),
    /// Where options meet, or a loop is left.
    Join(StatementId),
    Choice(Vec<VertexId>),
    Block {
        first: VertexId,
        last: VertexId,
    },
    DStep {
        statement: StatementId,
        first: VertexId,
        last: VertexId,
    },
    /// Leads to the main part.
    Unless(VertexId),
}

/// What surrounds a vertex.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    pub atomic: bool,
    /// The `d_step` that it is inside.
    pub d_step: Option<StatementId>,
    /// The innermost `unless` that can interrupt it: an index into [`Graph::escapes`].
    pub escape: Option<usize>,
}

pub(super) struct Escape {
    pub first: VertexId,
    pub outer: Option<usize>,
}

pub(super) struct Graph<'a> {
    pub vertices: Vec<Vertex<'a>>,
    pub escapes: Vec<Escape>,
    /// The vertex of each label.
    pub labelled: Vec<VertexId>,
    pub first: VertexId,
    /// What [`Graph::settle`] found, for a process that has let go of control and for one that holds it.
    settled: Vec<[Option<VertexId>; 2]>,
    last_number: u32,
    body: &'a Body,
    watched: &'a HashSet<LabelId>,
    transcript: &'a Transcript,
}

/// The first and last vertex of a sequence.
type Ends = (VertexId, VertexId);

impl<'a> Graph<'a> {
    /// `watched` has the labels that remote references name.
    pub fn new(body: &'a Body, watched: &'a HashSet<LabelId>, transcript: &'a Transcript) -> Fallible<Self> {
        let labelled = vec![0; body.labels.names.len()];
        let (vertices, escapes, settled) = Default::default();
        let mut graph =
            Self { vertices, escapes, labelled, first: 0, settled, last_number: 0, body, watched, transcript };
        graph.first = graph.sequence(&body.nodes, Context::default()).0;
        graph.settled = vec![[None; 2]; graph.vertices.len()];
        graph.bequeath_marks();
        graph.aim_jumps()?;
        graph.check_jumps()?;
        Ok(graph)
    }

    fn push(&mut self, at: Token, kind: Kind<'a>, context: Context) -> VertexId {
        self.last_number += 1;
        let (id, number) = (self.vertices.len(), self.last_number);
        self.vertices.push(Vertex { at, kind, number, next: id, context, holds: context.atomic, marks: 0, bequest: 0 });
        id
    }

    /// No escape is tried where options meet.
    fn join(&mut self, at: Token, close: StatementId, context: Context) -> VertexId {
        self.push(at, Kind::Join(close), Context { escape: None, ..context })
    }

    /// Makes `to` follow `from`, and so the last vertex of every block that `from` ends with.
    fn link(&mut self, mut from: VertexId, to: VertexId) {
        loop {
            self.vertices[from].next = to;
            let (Kind::Block { last, .. } | Kind::DStep { last, .. }) = self.vertices[from].kind else { return };
            from = last;
        }
    }

    fn sequence(&mut self, nodes: &'a [Node], context: Context) -> Ends {
        let (first, mut last) = self.node(&nodes[0], context);
        for node in &nodes[1..] {
            let ends = self.node(node, context);
            self.link(last, ends.0);
            last = ends.1;
        }
        (first, last)
    }

    fn node(&mut self, node: &'a Node, context: Context) -> Ends {
        let marks = node.labels.iter().fold(0, |marks, &label| marks | self.marks(label));
        self.last_number += node.dropped;
        let (first, last) = match &node.shape {
            Shape::Step(step) => [self.push(node.at, Kind::Step(step), context); 2].into(),
            &Shape::Jump(statement, target) => {
                let jump = self.push(node.at, Kind::Jump(statement, target), context);
                let named = marks != 0 || node.labels.iter().any(|label| self.watched.contains(label));
                let first = if named { self.push(node.at, Kind::Pause(statement), context) } else { jump };
                self.link(first, jump);
                (first, jump)
            }
            Shape::Choice { options, exit, close, is_reversed } => {
                self.choice(node.at, options, *exit, *close, *is_reversed, context)
            }
            Shape::Block(kind, nodes) => [self.block(node.at, *kind, nodes, context); 2].into(),
            Shape::Unless { main, escape, close, braces } => {
                self.unless(node.at, main, escape, *close, *braces, context)
            }
        };
        let named = self.head(first);
        self.vertices[named].marks = marks;
        for &label in &node.labels {
            self.labelled[label] = named;
        }
        (first, last)
    }

    /// Where a sequence really starts: a loop's first vertex is only the way back to its options.
    fn head(&self, first: VertexId) -> VertexId {
        if let Kind::Join(_) = self.vertices[first].kind { self.vertices[first].next } else { first }
    }

    /// The vertices that a choice, block or `unless` can start with; none for a vertex that is a step itself.
    pub fn openers(&self, vertex: VertexId) -> impl DoubleEndedIterator<Item = VertexId> {
        let firsts = match &self.vertices[vertex].kind {
            Kind::Choice(options) => options.as_slice(),
            Kind::Block { first, .. } | Kind::Unless(first) => core::slice::from_ref(first),
            _ => &[],
        };
        firsts.iter().map(|&first| self.head(first))
    }

    fn bequeath_marks(&mut self) {
        let mut is_opener = vec![false; self.vertices.len()];
        // A vertex comes after those that it holds.
        for outer in (0..self.vertices.len()).rev() {
            // A process passes through an `unless` to wait at its first statement, and so is at that one's labels.
            if matches!(self.vertices[outer].kind, Kind::Unless(_)) && !is_opener[outer] {
                continue;
            }
            for inner in self.openers(outer).collect::<Vec<_>>() {
                is_opener[inner] = true;
                self.vertices[inner].bequest = self.vertices[outer].bequest | self.vertices[inner].marks;
            }
        }
    }

    fn marks(&self, label: LabelId) -> Marks {
        let name = self.transcript.text(self.body.labels.names[label]);
        let prefixes = [("end", END), ("accept", ACCEPT), ("progress", PROGRESS)];
        prefixes.into_iter().find(|(prefix, _)| name.starts_with(prefix)).map_or(0, |(_, mark)| mark)
    }

    fn choice(
        &mut self,
        at: Token,
        options: &'a [Vec<Node>],
        exit: Option<LabelId>,
        close: StatementId,
        is_reversed: bool,
        context: Context,
    ) -> Ends {
        let mut ends = Vec::new();
        for option in options {
            ends.push((option[0].is_else(), self.sequence(option, context)));
        }
        if is_reversed {
            ends.reverse();
        }
        if let Some(position) = ends.iter().position(|&(is_else, _)| is_else) {
            ends[position..].rotate_left(1);
        }
        let choice = self.push(at, Kind::Choice(ends.iter().map(|&(_, (first, _))| first).collect()), context);
        let join = self.join(at, close, context);
        for (_, (_, last)) in ends {
            self.link(last, join);
        }
        let Some(exit) = exit else { return (choice, join) };
        self.link(join, choice);
        self.labelled[exit] = self.push(at, Kind::Join(close), context);
        (join, self.labelled[exit])
    }

    fn block(&mut self, at: Token, kind: BlockKind, nodes: &'a [Node], context: Context) -> VertexId {
        if let (BlockKind::DStep(statement), None) = (kind, context.d_step) {
            let (first, last) = self.sequence(nodes, Context { d_step: Some(statement), ..Context::default() });
            return self.push(at, Kind::DStep { statement, first, last }, context);
        }
        let begins_atomic = kind == BlockKind::Atomic && !context.atomic && context.d_step.is_none();
        let (first, last) = self.sequence(nodes, Context { atomic: context.atomic || begins_atomic, ..context });
        if begins_atomic {
            let mut way_out = last;
            while let Kind::Block { last, .. } = self.vertices[way_out].kind {
                way_out = last;
            }
            self.vertices[way_out].holds = false;
        }
        self.push(at, Kind::Block { first, last }, context)
    }

    fn unless(
        &mut self,
        at: Token,
        main: &'a [Node],
        escape: &'a [Node],
        close: StatementId,
        braces: Braces,
        context: Context,
    ) -> Ends {
        // Without braces, Spin numbers the statement itself after the escape, but what it holds before.
        let postponed = match main[0].shape {
            _ if braces != Braces::None => 0,
            Shape::Choice { exit, .. } => 2 + u32::from(exit.is_some()),
            _ => 1,
        };
        let index = self.escapes.len();
        self.escapes.push(Escape { first: 0, outer: context.escape });
        let main = self.sequence(main, Context { escape: context.d_step.is_none().then_some(index), ..context });
        let main_end = self.vertices.len();
        self.last_number -= postponed + u32::from(braces == Braces::Labelled);
        let escape = self.sequence(escape, context);
        for vertex in &mut self.vertices[main_end - postponed as usize..main_end] {
            self.last_number += 1;
            vertex.number = self.last_number;
        }
        self.escapes[index].first = escape.0;
        // Nothing interrupts a `d_step`: there Spin takes the escape only if the main part cannot start.
        let kind = if context.d_step.is_some() { Kind::Choice(vec![main.0, escape.0]) } else { Kind::Unless(main.0) };
        let (first, join) = (self.push(at, kind, context), self.join(at, close, context));
        self.link(main.1, join);
        self.link(escape.1, join);
        (first, join)
    }

    /// A jump keeps control only from inside an atomic sequence to inside one, be it the same or another.
    fn aim_jumps(&mut self) -> Fallible<()> {
        for jump in 0..self.vertices.len() {
            let label = match self.vertices[jump].kind {
                Kind::Jump(_, Target::Break(label)) => label,
                Kind::Jump(_, Target::Named(name, scope)) => {
                    self.body.labels.jump_target(name, scope, self.transcript)?
                }
                _ => continue,
            };
            let target = self.labelled[label];
            let inside = self.vertices[target].context;
            let jump = &mut self.vertices[jump];
            (jump.next, jump.holds) = (target, jump.context.atomic && inside.atomic);
            if jump.context.d_step != inside.d_step {
                let way = if jump.context.d_step.is_some() { "out of" } else { "into" };
                let problem = Problem::new(jump.at, ["this jumps ", way, " a `d_step`"].concat());
                return Err(problem.help("use `atomic`, which a jump may enter and leave"));
            }
        }
        Ok(())
    }

    /// Refuses what Spin refuses even where it cannot be reached: cycles of jumps, and jumps to a `d_step`.
    fn check_jumps(&mut self) -> Fallible<()> {
        for jump in 0..self.vertices.len() {
            if let Kind::Jump(..) = self.vertices[jump].kind {
                let target = self.after(jump)?;
                let (jump, target) = (&self.vertices[jump], &self.vertices[target]);
                if let (Kind::DStep { .. }, None) = (&target.kind, jump.context.d_step) {
                    let problem = Problem::new(jump.at, "this jumps to a `d_step`, which Spin does not allow");
                    let problem = problem.related(target.at, "the jump leads here");
                    return Err(problem.help("wrap the `d_step` in braces, or put `skip;` before it"));
                }
            }
        }
        Ok(())
    }

    /// Where a process is once it has executed the vertex.
    pub fn after(&mut self, vertex: VertexId) -> Fallible<VertexId> {
        self.settle(self.vertices[vertex].next, self.vertices[vertex].holds)
    }

    /// Passes through jumps and joins. A process that holds control stops at the one where it would lose it, which
    /// thus becomes a step.
    pub fn settle(&mut self, start: VertexId, holding: bool) -> Fallible<VertexId> {
        let mut passed = Vec::new();
        let mut current = start;
        let end = loop {
            if let Some(end) = self.settled[current][usize::from(holding)] {
                break end;
            }
            let vertex = &self.vertices[current];
            let next = match vertex.kind {
                Kind::Jump(..) | Kind::Join(_) => vertex.next,
                Kind::Unless(main) => main,
                _ => break current,
            };
            let following = &self.vertices[next];
            if holding && !following.holds || vertex.context.d_step != following.context.d_step {
                break current;
            }
            if passed.len() > self.vertices.len() {
                let problem = Problem::new(vertex.at, "these jumps go round in a circle without a statement");
                return Err(problem.help("put `skip;` before one of them"));
            }
            passed.push(current);
            current = next;
        };
        for vertex in passed {
            self.settled[vertex][usize::from(holding)] = Some(end);
        }
        Ok(end)
    }
}
