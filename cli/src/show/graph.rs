//! A state graph in the Aldebaran format, and in Graphviz's DOT.

use std::io::{self, Write};

use gimlet_kernel::{GraphEdge, GraphState, Process, StateGraph, Violation};

use super::state::{assignment, process_name};
use super::text::printable;

/// An edge that leads nowhere becomes a loop, so that it adds neither a state nor a deadlock.
///
/// Some readers end a label at its first quote. So those of a model become apostrophes, unless it `keeps_quotes`.
pub fn aut(output: &mut impl Write, graph: &StateGraph, keeps_quotes: bool) -> io::Result<()> {
    let (edges, nodes) = (graph.edges().len(), graph.nodes().len());
    let initial = graph.nodes().take_while(|node| node.initial).count();
    if initial == 1 {
        writeln!(output, "des (0, {edges}, {nodes})")?;
    } else {
        // The format has one initial state, so an extra one leads to each of the model's.
        writeln!(output, "des ({nodes}, {}, {})", edges + initial, nodes + 1)?;
        (0..initial).try_for_each(|node| writeln!(output, "({nodes}, \"Initially\", {node})"))?;
    }
    for edge in graph.edges() {
        let label = if keeps_quotes { label(&edge) } else { label(&edge).replace('"', "'") };
        writeln!(output, "({}, \"{label}\", {})", edge.from, edge.to.unwrap_or(edge.from))?;
    }
    Ok(())
}

pub fn dot(output: &mut impl Write, graph: &StateGraph, shows_values: bool) -> io::Result<()> {
    writeln!(output, "digraph states {{\n  node [shape=box, style=rounded];")?;
    for node in graph.nodes() {
        let mut attributes = Vec::new();
        if let Some(state) = shows_values.then(|| graph.state(node.id)).flatten() {
            let lines: String = lines(&state).map(|line| escaped(&line) + "\\l").collect();
            attributes.push(format!("label=\"{}\\n{lines}\"", node.id));
        }
        let marks = [(node.initial, "penwidth=3"), (node.deadlock, "color=red"), (node.valid_end, "peripheries=2")];
        attributes.extend(marks.into_iter().filter(|&(is_marked, _)| is_marked).map(|(_, mark)| mark.into()));
        if attributes.is_empty() {
            writeln!(output, "  {};", node.id)?;
        } else {
            writeln!(output, "  {} [{}];", node.id, attributes.join(", "))?;
        }
    }
    for edge in graph.edges() {
        let target = edge.to.map_or_else(|| format!("nowhere{}", edge.id), |to| to.to_string());
        if edge.to.is_none() {
            writeln!(output, "  {target} [shape=point];")?;
        }
        let colour = if edge.fault.is_some() { ", color=red, fontcolor=red" } else { "" };
        writeln!(output, "  {} -> {target} [label=\"{}\"{colour}];", edge.from, escaped(&label(&edge)))?;
    }
    writeln!(output, "}}")
}

fn label(edge: &GraphEdge) -> String {
    let fault = match &edge.fault {
        Some(fault) if fault.kind == Violation::Assertion => " [assertion fails]".into(),
        Some(fault) => format!(" [error: {}]", printable(&fault.message)),
        None => String::new(),
    };
    [&*printable(&edge.label), &fault, if edge.endless { " [never ends]" } else { "" }].concat()
}

fn lines(state: &GraphState) -> impl Iterator<Item = String> {
    let place = |process: &Process| {
        Some(format!("{} at line {}", process_name(&process.name, process.pid), process.next.first()?.line))
    };
    let values = state.values.iter().chain(&state.locals).map(|value| assignment(value, None));
    state.processes.iter().filter_map(place).chain(values)
}

/// For a quoted string, in which Graphviz also reads entities such as `&lt;`.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for (at, letter) in text.char_indices() {
        match letter {
            '"' | '\\' => escaped.extend(['\\', letter]),
            '&' if text[at + 1..].starts_with(|next: char| next.is_alphanumeric() || next == '#') => escaped += "&amp;",
            _ => escaped.push(letter),
        }
    }
    escaped
}
