//! The result of a check: a verdict for each property, with the evidence for it.

use std::io::{self, Write};
use std::path::PathBuf;

use gimlet_kernel::{Engine, Ngram, Outcome, Reduction, Statement, Verdict};

use super::screen::{BAD, FAINT, GOOD, PLAIN, STRONG, Screen, UNSURE};
use super::summary::against;
use super::text::{listed, padded, printable, width, wrapped};
use super::units::{Bytes, Count, Counted, Seconds};
use crate::commands::check::ModelFindings;
use crate::exit::Status;
use crate::expect::Expected;

/// Up to this many unreached statements are quoted; of more, only the lines are listed.
const MAX_QUOTED: usize = 10;

impl Screen {
    /// All that `gimlet check` prints. With `full`, nothing is left out for being long.
    pub fn report(&mut self, found: &ModelFindings, trails: &[PathBuf], full: bool) -> io::Result<()> {
        let mut wants_space = false;
        for (outcome, expected) in found.results() {
            let has_details = has_details(outcome);
            if wants_space {
                writeln!(self.out)?;
            }
            match (expected, outcome.verdict, &outcome.message) {
                // Its trace would only hide those that matter.
                (Some(Expected::Violated), Verdict::Violated(_), Some(message)) if !full => {
                    self.verdict_against(&outcome.property, outcome.verdict, expected, &effort(outcome))?;
                    self.fault(message, outcome.counterexample.as_ref().and_then(|found| found.culprit()))?;
                }
                _ => self.outcome(outcome, expected, full)?,
            }
            wants_space = has_details;
        }
        if found.report.results.len() > 1 && found.expected.iter().all(Option::is_none) {
            self.totals(&found.report.results)?;
        }
        if !trails.is_empty() {
            writeln!(self.out)?;
        }
        for path in trails {
            writeln!(self.out, "Saved {}, for `gimlet replay`.", printable(&path.to_string_lossy()))?;
        }
        self.out.flush()
    }

    /// `property: verdict`, with a remark beside it if there is room, and else beneath.
    pub(super) fn verdict(&mut self, property: &str, verdict: Verdict, remark: &str) -> io::Result<()> {
        self.verdict_against(property, verdict, None, remark)
    }

    fn verdict_against(
        &mut self,
        property: &str,
        verdict: Verdict,
        expected: Option<Expected>,
        remark: &str,
    ) -> io::Result<()> {
        let style = match Expected::judge(expected, verdict) {
            Status::Success => GOOD,
            Status::Inconclusive => UNSURE,
            _ => BAD,
        };
        let word = match verdict {
            Verdict::Holds => "holds",
            Verdict::Violated(_) => "violated",
            Verdict::Inconclusive(_) => "inconclusive",
        };
        let against = against(expected, verdict);
        let line = format!("{STRONG}{}:{STRONG:#} {style}{word}{against}{style:#}", printable(property));
        let beside = format!("{line} {FAINT}({remark}){FAINT:#}");
        if width(&beside) <= self.width {
            return writeln!(self.out, "{beside}");
        }
        writeln!(self.out, "{line}")?;
        self.paragraph(FAINT, remark)
    }

    pub(super) fn outcome(&mut self, outcome: &Outcome, expected: Option<Expected>, full: bool) -> io::Result<()> {
        self.verdict_against(&outcome.property, outcome.verdict, expected, &effort(outcome))?;
        match (&outcome.counterexample, &outcome.message) {
            (Some(counterexample), _) => self.counterexample(counterexample, full)?,
            (None, Some(message)) => self.paragraph(PLAIN, message)?,
            (None, None) => {}
        }
        if let Some(outline) = &outcome.outline {
            self.outline(outline, full)?;
        }
        for (number, other) in (2..).zip(&outcome.others) {
            writeln!(self.out)?;
            let rank = format!("error {number} of {}", outcome.others.len() + 1);
            self.verdict(&outcome.property, Verdict::Violated(other.kind()), &rank)?;
            self.counterexample(other, full)?;
        }
        outcome.coverage.map_or(Ok(()), |coverage| self.coverage(coverage))?;
        self.reasoning(outcome, full)?;
        self.ngrams(&outcome.ngrams)?;
        if outcome.counterexample.is_some() && !outcome.notes.is_empty() {
            writeln!(self.out)?;
        }
        for note in &outcome.notes {
            self.paragraph(PLAIN, &format!("note: {note}"))?;
        }
        outcome.explosion.as_ref().map_or(Ok(()), |explosion| self.explosion(explosion))?;
        self.unreached(&outcome.unreached, full)
    }

    fn ngrams(&mut self, ngrams: &[Ngram]) -> io::Result<()> {
        if ngrams.is_empty() {
            return Ok(());
        }
        writeln!(self.out)?;
        self.paragraph(PLAIN, "The sequences that the EDA's best paths repeat most:")?;
        let statements = ngrams.iter().flat_map(|ngram| &ngram.statements);
        let place_width = statements.map(|statement| width(&self.place_of(statement))).max().unwrap_or(0);
        let count_width = width(&Counted(ngrams[0].count.into(), "time").to_string());
        let room = self.width.saturating_sub(count_width + 6).max(self.width / 2);
        for ngram in ngrams {
            let mut count = Counted(ngram.count.into(), "time").to_string();
            for line in self.quotations(&ngram.statements, place_width, room) {
                writeln!(self.out, "    {}  {line}", padded(&std::mem::take(&mut count), count_width))?;
            }
        }
        Ok(())
    }

    fn unreached(&mut self, statements: &[Statement], full: bool) -> io::Result<()> {
        if statements.is_empty() {
            return Ok(());
        }
        let quoted = full || statements.len() <= MAX_QUOTED;
        let count = Counted(statements.len() as u64, "statement");
        self.paragraph(
            PLAIN,
            &format!("{count} never reached{}:", if quoted { "" } else { " (--full-trace quotes them)" }),
        )?;
        let name_width = statements.iter().map(|statement| width(&statement.process)).max().unwrap_or(0);
        let place_width = statements.iter().map(|statement| width(&self.place_of(statement))).max().unwrap_or(0);
        let room = self.width.saturating_sub(name_width + 6).max(self.width / 2);
        for group in statements.chunk_by(|a, b| a.process == b.process) {
            let lines =
                if quoted { self.quotations(group, place_width, room) } else { listed(self.lines(group), room) };
            let mut name = printable(&group[0].process);
            for line in lines {
                writeln!(self.out, "    {}  {line}", padded(&std::mem::take(&mut name), name_width))?;
            }
        }
        Ok(())
    }

    fn quotations(&self, statements: &[Statement], place_width: usize, room: usize) -> Vec<String> {
        let indent = " ".repeat((place_width + 4).min(room / 2));
        let quote = |statement: &Statement| {
            let text = format!("{}  {}", padded(&self.place_of(statement), place_width), printable(&statement.text));
            Vec::from_iter(wrapped(&text, room, &indent).into_iter().map(String::from))
        };
        statements.iter().flat_map(quote).collect()
    }

    /// `lines 3`, `7-9`, `queue.h:12`: neighbouring lines as one range.
    fn lines(&self, statements: &[Statement]) -> Vec<String> {
        let runs = statements.chunk_by(|a, b| a.file == b.file && (a.line..=a.line + 1).contains(&b.line));
        let range = |run: &[Statement]| match run[run.len() - 1].line {
            last if last == run[0].line => self.line_of(&run[0]),
            last => format!("{}-{last}", self.line_of(&run[0])),
        };
        let mut ranges: Vec<_> = runs.map(range).collect();
        let noun = if statements.iter().all(|other| other.line == statements[0].line) { "line " } else { "lines " };
        ranges[0].insert_str(0, noun);
        ranges
    }

    /// The last line, so that a verdict above a long trace is not missed.
    fn totals(&mut self, results: &[Outcome]) -> io::Result<()> {
        let named = |wanted: fn(Verdict) -> bool| -> Vec<_> {
            results
                .iter()
                .filter(|outcome| wanted(outcome.verdict))
                .map(|outcome| printable(&outcome.property))
                .collect()
        };
        let violated = named(|verdict| matches!(verdict, Verdict::Violated(_)));
        let inconclusive = named(|verdict| matches!(verdict, Verdict::Inconclusive(_)));
        let holding = results.len() - violated.len() - inconclusive.len();
        let total = Count(results.len() as u64);
        let mut text = match holding {
            2 if results.len() == 2 => format!("{GOOD}Both properties hold.{GOOD:#}"),
            _ if holding == results.len() => format!("{GOOD}All {total} properties hold.{GOOD:#}"),
            1 => format!("1 of {total} properties holds."),
            _ => format!("{holding} of {total} properties hold."),
        };
        for (style, label, names) in [(BAD, "Violated", violated), (UNSURE, "Inconclusive", inconclusive)] {
            if !names.is_empty() {
                text += &format!(" {style}{label}:{style:#} {}.", names.join(", "));
            }
        }
        writeln!(self.out, "\n{}", wrapped(&text, self.width, "").join("\n"))
    }
}

fn has_details(outcome: &Outcome) -> bool {
    let has_invariant = outcome.certificate.as_ref().is_some_and(|certificate| certificate.clauses() != ["true"]);
    has_invariant || outcome.verdict != Verdict::Holds || !outcome.notes.is_empty() || !outcome.unreached.is_empty()
}

fn effort(outcome: &Outcome) -> String {
    let extent = match outcome.generation {
        Some(generation) => format!("{}, ", Counted(generation.number.into(), "generation")),
        None if matches!(outcome.engine, Engine::Eda | Engine::Random) => String::new(),
        None => format!("{}, ", Counted(outcome.states, "state")),
    };
    let extent = match outcome.engine {
        Engine::Bdd if outcome.states == u64::MAX => "over 10^19 states, ".into(),
        Engine::Bdd if outcome.states > 0 => extent,
        engine if engine.is_symbolic() => String::new(),
        _ => format!("{extent}{}, ", Counted(outcome.transitions, "transition")),
    };
    let name = |reduction: &Reduction| match reduction {
        Reduction::PartialOrder => "+por",
        Reduction::StatementMerging => "+merge",
        _ => "+reset",
    };
    let reductions: String = outcome.reductions.iter().map(name).collect();
    format!(
        "{extent}{}, {}, {}{reductions}",
        Seconds(outcome.seconds.unwrap_or_default()),
        Bytes(outcome.peak_bytes),
        format!("{:?}", outcome.engine).to_lowercase(),
    )
}
