//! From the text of rules to the bytes that a [`Monitor`](super::Monitor) loads.

use alloc::{format, vec::Vec};

use super::determinise::Diagram;
use super::tables::{FORMAT, Rule};
use crate::lang::ltl::{self, Bound, MAX_PROPOSITIONS, Parsed, TooLarge, is_name};
use crate::lang::{Diagnostic, Severity};
use crate::model::formula::{Node, NodeId};
use crate::sections::Names;

const ALONE: &str = "any bound will do in a rule of its own: `[] (p -> <>[<=k] q)`, `[] <>[<=k] q` or `<>[<=k] q`, with no \
                     temporal operator in p or q";

/// What [`compile`] makes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// For [`Monitor::new`](super::Monitor::new), on any target.
    pub bytes: Vec<u8>,
    /// One for each rule that no finite run can violate, or that no run can satisfy.
    pub warnings: Vec<Diagnostic>,
}

/// Compiles rules, each a name and an LTL formula, over at most 64 propositions. The first proposition is the lowest
/// bit of a step's values.
///
/// # Errors
///
/// If a name is bad or used twice, or a formula is wrong or too large. The error's file is the name of the rule.
pub fn compile(propositions: &[&str], rules: &[(&str, &str)]) -> Result<Compiled, Diagnostic> {
    let rule_names: Vec<&str> = rules.iter().map(|rule| rule.0).collect();
    check_names(propositions, &rule_names)?;
    let (mut diagram, mut table, mut warnings) = (Diagram::default(), Vec::new(), Vec::new());
    for &(name, text) in rules {
        let parsed = Parsed::new(name, text, Some(propositions))?;
        let deadline = deadline(&parsed);
        let formula = if deadline.is_some() { parsed.formula.clone() } else { parsed.unrolled(ALONE)? };
        let bit = |name| propositions.iter().position(|known| known == name).map(|bit| bit as u8);
        let bits: Vec<u8> = parsed.names.iter().filter_map(bit).collect();
        let added = ltl::translate(&formula).and_then(|buchi| diagram.add(&buchi, &bits));
        let added = added.map_err(|TooLarge| parsed.too_large())?;
        let warn = |message| parsed.remark(Severity::Warning, message);
        if !added.is_satisfiable {
            warnings.push(warn("no run satisfies this formula").with_help("the first step will break it"));
        } else if !(added.can_break || (added.can_be_open && deadline.is_some())) {
            warnings.push(warn("no finite run can violate this formula").with_help(match added.can_be_open {
                true => "it can only be left open at the end of a run: give `<>` a bound, as in `<>[<=100]`",
                false => "the monitor will never report it",
            }));
        }
        let unit = deadline.map_or(Rule::UNBOUNDED, |it| if it.is_in_ticks { Rule::TICKS } else { Rule::STEPS });
        table.push(Rule { start: added.start, unit, bound: deadline.map_or(0, |it| it.amount).to_le_bytes() });
    }
    let bytes = FORMAT.seal(&[
        &Names::section(&[&rule_names, propositions].concat()),
        bytemuck::cast_slice(&table),
        bytemuck::cast_slice(&diagram.states),
        bytemuck::cast_slice(&diagram.tests),
    ]);
    Ok(Compiled { bytes, warnings })
}

fn check_names(propositions: &[&str], rules: &[&str]) -> Result<(), Diagnostic> {
    if propositions.len() > MAX_PROPOSITIONS {
        return Err(Diagnostic::error("propositions", format!("there may be at most {MAX_PROPOSITIONS}")));
    }
    let is_title = |name: &str| !name.is_empty() && !name.contains('\0');
    for (list, names, is_valid) in
        [("propositions", propositions, is_name as fn(&str) -> bool), ("rules", rules, is_title)]
    {
        for (index, name) in names.iter().enumerate() {
            if !is_valid(name) {
                return Err(Diagnostic::error(list, format!("`{}` cannot be a name", name.escape_debug())));
            }
            if names[..index].contains(name) {
                return Err(Diagnostic::error(list, format!("two have the name `{name}`")));
            }
        }
    }
    Ok(())
}

/// The bound of a formula that is one bounded response. A response answers every waiting request, so only the oldest
/// matters, and the bound limits how long the same formula without it stays open.
fn deadline(parsed: &Parsed) -> Option<Bound> {
    let &[(response, bound)] = &parsed.bounds[..] else { return None };
    let node = |id: NodeId| parsed.formula.nodes[id as usize];
    let temporal = parsed.formula.nodes.iter().filter(|node| {
        use Node::*;
        !matches!(node, Constant(_) | Proposition(_) | Not(_) | And(..) | Or(..) | Implies(..) | Equivalent(..))
    });
    let is_response = match (node(parsed.formula.root()), temporal.count()) {
        (Node::Eventually(_), 1) => true,
        (Node::Always(body), 2) => match node(body) {
            Node::Implies(_, then) => then == response,
            Node::Or(left, right) => left == response || right == response,
            _ => body == response,
        },
        _ => false,
    };
    is_response.then_some(bound)
}
