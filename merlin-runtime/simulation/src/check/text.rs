//! A check, for people.

use std::fmt;

use merlin_core::constraints::Violation;
use merlin_core::time::Duration;

use super::{Check, Finding};
use crate::results::Span;
use crate::wording::{self, counted};

/// How many of the activities that have not ended the text names.
const MOST_UNFINISHED: usize = 8;

impl Check<'_> {
    /// The outcome in one line.
    pub fn summary(&self) -> String {
        let count = |test: fn(&&Finding) -> bool| self.findings.iter().filter(test).count();
        let all = counted(self.findings.len(), "constraint", "constraints");
        let broken = count(|finding| !finding.violations.is_empty());
        let unchecked = count(|finding| finding.error.is_some());
        let violations = counted(self.violation_count(), "violation", "violations");
        let start = *self.results.window().start();
        let reached = self.results.date(*self.results.window().end());
        let problems = [
            (!self.results.is_complete()).then(|| format!("the run stopped at {reached}")),
            (broken > 0).then(|| format!("{violations} of {broken} of {all}")),
            (unchecked > 0).then(|| format!("{unchecked} of {all} could not be checked")),
        ];
        match (problems.into_iter().flatten().collect::<Vec<_>>().join("; "), self.findings.len()) {
            (problems, _) if !problems.is_empty() => format!("failed: {problems}"),
            (_, 0) => "passed: the model has no constraints".into(),
            _ if start > Duration::ZERO => {
                format!("passed: {all}, no violations since {}", self.results.date(start))
            }
            _ => format!("passed: {all}, no violations"),
        }
    }

    /// No rule need forbid them, yet they may be waiting for what will never come.
    fn write_unfinished(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let open = |span: &Span<'_>| span.parent().is_none() && span.end().is_none();
        let unfinished: Vec<_> = self.results.spans().filter(open).collect();
        if unfinished.is_empty() {
            return Ok(());
        }
        writeln!(
            out,
            "{} not ended:",
            counted(unfinished.len(), "activity has", "activities have")
        )?;
        let mut named = unfinished.into_iter().take(MOST_UNFINISHED);
        named.try_for_each(|span| self.write_span(out, "  ", span))?;
        writeln!(out)
    }

    fn write_span(&self, out: &mut fmt::Formatter<'_>, lead: &str, span: Span<'_>) -> fmt::Result {
        write!(out, "{lead}{},", span.activity_type())?;
        match (span.directive(), self.directives[span.index()]) {
            (Some(id), _) => write!(out, " directive {id},")?,
            (None, Some(id)) => write!(out, " within directive {id},")?,
            (None, None) => {}
        }
        writeln!(out, " started {}", self.results.date(span.start()))
    }

    fn write_violation(&self, out: &mut fmt::Formatter<'_>, violation: &Violation) -> fmt::Result {
        let date = |time| self.results.date(time);
        let window = violation.window;
        if window.start() == window.end() {
            writeln!(out, "  at {}", date(window.start()))?;
        } else {
            let open = if window.includes_start() { '[' } else { '(' };
            let close = if window.includes_end() { ']' } else { ')' };
            let (start, end) = (date(window.start()), date(window.end()));
            writeln!(out, "  {open}{start}, {end}{close} for {:#}", window.duration())?;
        }
        if let Some(worst) = &violation.worst {
            writeln!(
                out,
                "    {} at {}",
                wording::printable(&wording::reading(worst)),
                date(worst.time)
            )?;
        }
        self.spans(&violation.activities)
            .try_for_each(|it| self.write_span(out, "    involves: ", it))?;
        self.spans(&violation.running).try_for_each(|it| self.write_span(out, "    running: ", it))
    }
}

impl fmt::Display for Check<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Finding { name, description, source, violations, error } in &self.findings {
            if let Some(error) = error {
                writeln!(out, "{name}: not checked ({source})\n  {error}\n")?;
            } else if !violations.is_empty() {
                writeln!(
                    out,
                    "{name}: {} ({source})",
                    counted(violations.len(), "violation", "violations")
                )?;
                description
                    .iter()
                    .try_for_each(|text| writeln!(out, "  {}", text.replace("\n\n", "\n  ")))?;
                violations.iter().try_for_each(|violation| self.write_violation(out, violation))?;
                writeln!(out)?;
            }
        }
        if let Some(fault) = self.results.fault() {
            writeln!(out, "{fault}\n")?;
        } else {
            self.write_unfinished(out)?;
        }
        writeln!(out, "{}", self.summary())
    }
}
