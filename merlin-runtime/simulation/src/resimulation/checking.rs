//! Checking rules over a window, with no more of the plan run than their verdicts there need.

use std::ops::RangeInclusive;

use merlin_core::constraints::{Focus, Margins};
use merlin_core::time::Duration;
use merlin_engine::stream::Header;

use super::Resimulation;
use crate::Error;
use crate::check::{self, Check};

/// How much further each attempt reaches than the last, once the rules' own margins have not sufficed.
const GROWTH: i64 = 4;

impl Resimulation {
    /// The verdicts that the whole plan would get within a window, from the constraints whose names
    /// match one of the patterns, or from all if there is none. Violations are cut to the window.
    ///
    /// A rule that looks back or ahead has as much more of the plan run as it needs.
    pub fn check_during(
        &mut self,
        window: RangeInclusive<Duration>,
        rules: &[&str],
    ) -> Result<Check<'_>, Error> {
        let chosen = check::choose(self.simulator.model_type().constraints(), rules)?;
        let Header { from, horizon, .. } = self.line.driver.header;
        let end = (*window.end()).clamp(from, horizon);
        let start = (*window.start()).clamp(from, end);
        // The instant before the window tells which activities have just ended.
        let mut margins = Margins { back: Duration::MICROSECOND, ahead: Duration::ZERO };
        let findings = loop {
            let first = start.saturating_add(-margins.back);
            let last = end.saturating_add(margins.ahead);
            let results = self.results_during(first..=last)?;
            let findings = results.findings(&chosen, Focus::Within((start..=end).into()));
            let is_whole = first <= from && last >= horizon;
            let undecided = findings.iter().filter(|finding| finding.error.is_some());
            match undecided.map(|finding| finding.margins).reduce(Margins::widest) {
                Some(own) if !is_whole => margins = wider(margins, own, end - start),
                _ => break findings,
            }
        };
        Ok(Check { results: self.excerpt.as_ref().expect("they were just made"), findings })
    }
}

/// The margins to try next. An activity that is judged as a whole, or a total over the plan, needs
/// more than the rules' `own`.
fn wider(tried: Margins, own: Margins, length: Duration) -> Margins {
    if tried.widest(own) != tried {
        return tried.widest(own);
    }
    let reach = tried.back.max(tried.ahead).as_micros().saturating_mul(GROWTH);
    let reach = Duration::from_micros(reach).max(length).max(Duration::from_micros(1_000_000));
    Margins { back: reach, ahead: reach }
}
