//! What a symbolic engine did: its rounds of abstraction, and the invariant that it ended with.

use std::io::{self, Write};

use gimlet_kernel::{Certificate, Method, Outcome, Reasoning, Round, Verdict};

use super::screen::{FAINT, PLAIN, Screen, VALUE};
use super::text::{listed, printable, wrapped};
use super::units::Counted;

/// Of more rounds, predicates or clauses than these, the rest are shown only when asked for.
const MAX_ROUNDS: usize = 6;
const MAX_ITEMS: usize = 24;

impl Screen {
    pub(super) fn reasoning(&mut self, outcome: &Outcome, full: bool) -> io::Result<()> {
        let Some(reasoning) = &outcome.reasoning else { return Ok(()) };
        let most = if full { usize::MAX } else { MAX_ITEMS };
        // The rounds are no part of an answer that came from elsewhere.
        if matches!(reasoning.method, None | Some(Method::Abstraction)) || full {
            if outcome.counterexample.is_some() && !reasoning.rounds.is_empty() {
                writeln!(self.out)?;
            }
            self.rounds(reasoning, full, most)?;
        }
        if matches!(outcome.verdict, Verdict::Inconclusive(_)) && reasoning.cleared > 1 {
            let steps = Counted(u64::from(reasoning.cleared), "step");
            self.paragraph(PLAIN, &format!("No counterexample has fewer than {steps}."))?;
        }
        match &outcome.certificate {
            Some(certificate) => self.invariant(certificate, reasoning.method, most),
            None if reasoning.method == Some(Method::Induction) => {
                self.paragraph(PLAIN, "Proved by k-induction, and checked again. No single invariant was found.")
            }
            None => Ok(()),
        }
    }

    fn rounds(&mut self, reasoning: &Reasoning, full: bool, most: usize) -> io::Result<()> {
        if !reasoning.rounds.is_empty() {
            self.formulas("  inferred    ", &reasoning.inferred, most)?;
        }
        let (count, mut last_shown) = (reasoning.rounds.len(), 0);
        for (index, round) in reasoning.rounds.iter().enumerate() {
            if full || index + 1 < MAX_ROUNDS || index + 1 == count {
                let follows = std::mem::replace(&mut last_shown, round.number) + 1 == round.number;
                if !follows {
                    self.paragraph(FAINT, "…")?;
                }
                self.round(round, index == 0 || !follows, most)?;
            }
        }
        Ok(())
    }

    fn round(&mut self, round: &Round, lists_predicates: bool, most: usize) -> io::Result<()> {
        let states = round.states.map(|states| format!(", {}", Counted(states, "abstract state")));
        let predicates = Counted(round.predicates.len() as u64, "predicate");
        self.paragraph(PLAIN, &format!("Round {}: {predicates}{}", round.number, states.unwrap_or_default()))?;
        if lists_predicates {
            self.formulas("    predicates  ", &round.predicates, most)?;
        }
        if let Some(path) = &round.path {
            let steps = if path.is_empty() { &["an initial state".into()][..] } else { path };
            self.formulas(if round.spurious { "    spurious    " } else { "    real        " }, steps, most)?;
        }
        self.formulas("    added       ", &round.added, most)
    }

    fn formulas(&mut self, label: &str, items: &[String], most: usize) -> io::Result<()> {
        let shown = items.iter().take(most).map(|item| printable(item).into_owned());
        let rest = (items.len() > most).then(|| format!("and {} more", items.len() - most));
        let lines = listed(shown.chain(rest), self.width.saturating_sub(label.len()).max(self.width / 2));
        for (index, line) in lines.iter().enumerate().filter(|_| !items.is_empty()) {
            writeln!(self.out, "{FAINT}{:1$}{FAINT:#}{line}", if index == 0 { label } else { "" }, label.len())?;
        }
        Ok(())
    }

    fn invariant(&mut self, certificate: &Certificate, method: Option<Method>, most: usize) -> io::Result<()> {
        let clauses = certificate.clauses();
        if clauses == ["true"] {
            return Ok(());
        }
        if clauses.iter().any(|clause| clause.len() > most.saturating_mul(80) || clause == "…") {
            return self.paragraph(PLAIN, "The invariant was checked again. It is long, and --certificate saves it.");
        }
        let source = match method {
            Some(Method::Inference) => ", inferred from the model's arithmetic",
            Some(Method::Ic3) => ", found by IC3",
            Some(Method::Induction) => ", found after k-induction",
            _ => "",
        };
        self.paragraph(PLAIN, &format!("Proved by this inductive invariant{source}:"))?;
        for clause in clauses.iter().take(most) {
            for line in wrapped(&printable(clause), self.width.saturating_sub(4), "    ") {
                writeln!(self.out, "    {VALUE}{line}{VALUE:#}")?;
            }
        }
        match clauses.len().saturating_sub(most) {
            0 => Ok(()),
            rest => self.paragraph(FAINT, &format!("  and {rest} more, which --full-trace shows")),
        }
    }
}
