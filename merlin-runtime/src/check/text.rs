//! A check, for people.

use std::fmt;

use merlin_core::constraints::Violation;

use super::{Check, Finding};
use crate::wording::{self, counted};

impl Check<'_> {
    /// The outcome in one line.
    pub(crate) fn summary(&self) -> String {
        let count = |test: fn(&&Finding) -> bool| self.findings.iter().filter(test).count();
        let all = counted(self.findings.len(), "constraint", "constraints");
        let broken = count(|finding| !finding.violations.is_empty());
        let unchecked = count(|finding| finding.error.is_some());
        let violations = counted(self.violation_count(), "violation", "violations");
        let reached = self.results.date(*self.results.window().end());
        let problems = [
            (!self.results.is_complete()).then(|| format!("the run stopped at {reached}")),
            (broken > 0).then(|| format!("{violations} of {broken} of {all}")),
            (unchecked > 0).then(|| format!("{unchecked} of {all} could not be checked")),
        ];
        match (problems.into_iter().flatten().collect::<Vec<_>>().join("; "), self.findings.len()) {
            (problems, _) if !problems.is_empty() => format!("failed: {problems}"),
            (_, 0) => "passed: the model has no constraints".into(),
            _ => format!("passed: {all}, no violations"),
        }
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
        let involved = self.spans(&violation.activities).map(|span| ("involves", span));
        for (role, span) in
            involved.chain(self.spans(&violation.running).map(|span| ("running", span)))
        {
            write!(out, "    {role}: {},", span.activity_type())?;
            match (span.directive(), self.directives[span.index()]) {
                (Some(id), _) => write!(out, " directive {id},")?,
                (None, Some(id)) => write!(out, " within directive {id},")?,
                (None, None) => {}
            }
            writeln!(out, " started {}", date(span.start()))?;
        }
        Ok(())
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
        }
        writeln!(out, "{}", self.summary())
    }
}
