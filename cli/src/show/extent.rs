//! How far an inconclusive search came, and what made the state space large.

use std::io::{self, Write};

use gimlet_kernel::{Contributor, ContributorKind, Coverage, Explosion};

use super::screen::{PLAIN, Screen};
use super::text::{padded, printable, width};
use super::units::{Count, Counted};

impl Screen {
    pub(super) fn coverage(&mut self, coverage: Coverage) -> io::Result<()> {
        // Rounded down, and never to all: that would read as a proof.
        let percent = |share: f32| (share * 1000.0).floor().min(999.0) / 10.0;
        let (estimate, fill) = (percent(coverage.estimate), percent(coverage.fill));
        let text = match coverage.finished {
            true => format!("Estimated coverage: {estimate}% of the states at best, with {fill}% of the bits set."),
            false => {
                format!("Estimated coverage: under {estimate}%, and perhaps far less, since it was stopped early.")
            }
        };
        self.paragraph(PLAIN, &text)
    }

    pub(super) fn explosion(&mut self, explosion: &Explosion) -> io::Result<()> {
        writeln!(self.out)?;
        self.paragraph(
            PLAIN,
            &format!("The most distinct values, in a sample of {}:", Counted(explosion.sampled, "state")),
        )?;
        let count = |contributor: &Contributor| Count(contributor.values).to_string();
        let count_width = explosion.contributors.iter().map(|it| width(&count(it))).max().unwrap_or(0);
        for contributor in &explosion.contributors {
            let name = printable(&contributor.name);
            let (kind, name) = match (contributor.kind, contributor.pid) {
                (ContributorKind::Process, pid) => ("process", format!("{name}:{}", pid.unwrap_or_default())),
                (kind, pid) => (
                    if kind == ContributorKind::Channel { "channel" } else { "variable" },
                    pid.map_or(name.to_string(), |pid| format!("{name}, of process {pid}")),
                ),
            };
            writeln!(self.out, "    {:>count_width$}  {}  {name}", count(contributor), padded(kind, 8))?;
        }
        Ok(())
    }
}
