//! The counterexample of an image that keeps no source.

use std::io;

use gimlet_kernel::image::Outline;

use super::counterexample::{summary, windows};
use super::screen::{FAINT, Screen};

impl Screen {
    pub(super) fn outline(&mut self, outline: &Outline, full: bool) -> io::Result<()> {
        let Outline { steps, cycle_start: stem, is_shortest, ref trace, .. } = *outline;
        self.heading(&summary(steps, stem, is_shortest))?;
        let windows = windows(steps, stem, full);
        let shown = (0..).zip(trace).filter(|(index, _)| windows.iter().any(|window| window.contains(index)));
        self.steps(shown.map(|(index, step)| (index + 1, step.clone())), steps, stem)?;
        self.paragraph(FAINT, "The image keeps no source. To see values, replay a --trail on the model.")
    }
}
