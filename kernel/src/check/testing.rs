//! Short cuts for a `#[test]`: a check in one call, an assertion on its report, and variables by name.

use alloc::vec;
use core::ops::Index;

use crate::memory::DEFAULT_MEMORY;
use crate::{Check, CompileError, Model, NoIncludes, Options, Outcome, Report, Simulation, Source, Value, Verdict};

impl Source {
    /// [`Model::compile`] for a source that includes no file.
    ///
    /// # Errors
    /// If the text is not a valid model, or passes a stated limit.
    pub fn compile(&self) -> Result<Model, CompileError> {
        Model::compile(self, &mut NoIncludes)
    }

    /// Checks every property with the default options.
    ///
    /// ```should_panic
    /// use gimlet_kernel::{Source, SourceFile};
    ///
    /// Source::promela(SourceFile::new("odd.pml", "byte n; init { n = 3; assert(n % 2 == 0) }")).assert_holds();
    /// ```
    ///
    /// # Panics
    /// With the errors if the model is not valid, and otherwise as [`Report::assert_holds`] does.
    #[track_caller]
    pub fn assert_holds(&self) {
        match self.compile().and_then(|model| model.check(&Options::default())) {
            Ok(report) => report.assert_holds(),
            Err(error) => panic!("{error}"),
        }
    }
}

impl Model {
    /// Runs a [`Check`] to its end, with a budget of 256 MiB.
    ///
    /// # Errors
    /// If the options name a property that the model does not have.
    pub fn check(&self, options: &Options) -> Result<Report, CompileError> {
        Check::new(self, options, vec![0; DEFAULT_MEMORY]).map(Check::finish)
    }
}

impl Report {
    /// Whether there is a property, and every one is proved.
    pub fn holds(&self) -> bool {
        !self.results.is_empty() && self.results.iter().all(|outcome| outcome.verdict == Verdict::Holds)
    }

    /// For a test.
    ///
    /// # Panics
    /// Unless it [holds](Self::holds), with the whole report and its counterexamples.
    #[track_caller]
    pub fn assert_holds(&self) {
        assert!(self.holds(), "not every property holds\n{self}");
    }
}

/// By the name of a property. It panics if there is none.
impl Index<&str> for Report {
    type Output = Outcome;

    #[track_caller]
    fn index(&self, name: &str) -> &Outcome {
        match self.results.iter().find(|outcome| outcome.property == name) {
            Some(outcome) => outcome,
            None => panic!("there is no property `{name}`"),
        }
    }
}

impl Simulation {
    /// A global variable or channel, by a name such as `turn`, `flag[1]` or `job.owner`.
    pub fn value(&self, name: &str) -> Option<Value> {
        self.values().into_iter().find(|value| value.name == name)
    }

    /// A global variable, if it is a [number](Value::number).
    pub fn number(&self, name: &str) -> Option<i64> {
        self.value(name)?.number()
    }

    /// A variable or channel of one process.
    pub fn local(&self, pid: u32, name: &str) -> Option<Value> {
        self.locals().into_iter().find(|value| value.pid == Some(pid) && value.name == name)
    }
}

impl Value {
    /// An integer that fits, or a truth value as 0 or 1. A channel and a named constant are not numbers.
    pub fn number(&self) -> Option<i64> {
        self.value.parse().ok().or_else(|| self.value.parse::<bool>().ok().map(i64::from))
    }
}
