//! The Promela front end: preprocessor, parser, and the control graphs that Spin would build.
//!
//! [`preprocess`] turns files into tokens. [`parse`] resolves names and lowers declarations and expressions in one
//! pass, leaving a tree of statements for each process, which [`control`] turns into locations and transitions.

mod control;
mod lexer;
mod limits;
mod parse;
mod preprocess;
mod problem;
#[cfg(test)]
mod tests;
mod token;

use alloc::{vec, vec::Vec};

use super::{Compiled, Diagnostic, Includes, Severity, Source, SourceFile};
use crate::model::ir::Model;
use preprocess::Preprocessor;
use problem::{Fallible, Findings};
use token::{Kind, Token, Transcript};

/// Stops at the first error, as those after it are mostly its echoes.
pub(crate) fn compile(source: &Source, includes: &mut dyn Includes) -> Result<Compiled, Vec<Diagnostic>> {
    let (mut transcript, mut findings) = (Transcript::default(), Findings::default());
    match translate(source, includes, &mut transcript, &mut findings) {
        Ok((model, fingerprint)) => {
            Ok(Compiled { model, warnings: findings.warnings(&transcript), sources: transcript.sources, fingerprint })
        }
        Err(problem) => Err(vec![findings.render(&problem, Severity::Error, &transcript)]),
    }
}

fn translate(
    source: &Source,
    includes: &mut dyn Includes,
    transcript: &mut Transcript,
    findings: &mut Findings,
) -> Fallible<(Model, u64)> {
    let mut tokens = Vec::new();
    let mut preprocessor = Preprocessor::new(transcript, findings, includes);
    for definition in &source.defines {
        preprocessor.predefine(definition)?;
    }
    for file in core::iter::once(&source.main).chain(&source.claims) {
        preprocessor.run(file, &mut tokens)?;
    }
    for formula in &source.formulas {
        preprocessor.run(&SourceFile::new("<formula>", formula), &mut tokens)?;
    }
    let fingerprint = fingerprint(&tokens, transcript);
    Ok((parse::model(tokens, source, transcript, findings)?, fingerprint))
}

fn fingerprint(tokens: &[Token], transcript: &Transcript) -> u64 {
    tokens
        .iter()
        .take_while(|token| token.kind != Kind::End)
        .flat_map(|&token| transcript.text(token).bytes().chain([0xFF]))
        .fold(0xCBF2_9CE4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3))
}
