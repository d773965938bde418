//! A check, for people.

use std::fmt;

use merlin_core::constraints::{Interval, Violation};
use merlin_core::protocol::ConstraintType;
use merlin_core::time::Duration;

use super::{Check, Finding, count_by_crate};
use crate::plan::Waiver;
use crate::results::{SkipReason, Span};
use crate::wording::{self, counted};
use crate::{Results, corrections};

/// How many of the activities that have not ended the text names.
const MOST_UNFINISHED: usize = 8;

/// How many of the times that lack data the text gives for one constraint.
const MOST_UNCHECKED: usize = 8;

pub(super) const NO_CONSTRAINTS: &str = "The program holds no constraints for this model.\n\
    If they are in another crate, name it in the mission's code, as with `use flight_rules as _;`. \
    A crate that only Cargo.toml lists is not linked.\n\
    Each constraint must also take this mission, or a subsystem that it declares.";

/// How many constraints each crate gave, or else how they go missing.
pub(crate) fn origins(constraints: &[ConstraintType]) -> String {
    if constraints.is_empty() {
        return NO_CONSTRAINTS.into();
    }
    let counts = count_by_crate(constraints).into_iter();
    let counts: Vec<_> = counts.map(|(name, count)| format!("{count} from {name}")).collect();
    format!("Constraints by crate: {}", counts.join(", "))
}

/// Why a constraint was not checked at some times, if there are any.
pub(super) fn lack_of_data(results: &Results, unchecked: &[Interval]) -> Option<String> {
    let shown = unchecked.iter().take(MOST_UNCHECKED).map(|interval| dated(results, *interval));
    let shown = shown.collect::<Vec<_>>().join(", ");
    let more = match unchecked.len().checked_sub(MOST_UNCHECKED) {
        Some(more @ 1..) => format!(" and {more} more"),
        _ => String::new(),
    };
    let may_lack_past =
        results.chain.resumed.is_some() && unchecked.first()?.start() <= results.header.from;
    let cause =
        if may_lack_past { "; the saved state may hold too little of the past" } else { "" };
    (!unchecked.is_empty()).then(|| format!("it lacks data for {shown}{more}{cause}"))
}

pub(crate) fn dated(results: &Results, interval: Interval) -> String {
    let open = if interval.includes_start() { '[' } else { '(' };
    let close = if interval.includes_end() { ']' } else { ')' };
    format!("{open}{}, {}{close}", results.when(interval.start()), results.when(interval.end()))
}

impl Check<'_> {
    /// The outcome in one line.
    pub fn summary(&self) -> String {
        let failing = || self.findings.iter().filter(|finding| finding.fails());
        let count = |test: fn(&&Finding) -> bool| failing().filter(test).count();
        let all = counted(self.findings.len(), "constraint", "constraints");
        let broken = count(|finding| !finding.violations.is_empty());
        let unchecked = count(|finding| finding.error.is_some());
        let violations = counted(self.violation_count(), "violation", "violations");
        let start = *self.results.window().start();
        let reached = self.results.when(*self.results.window().end());
        let conflicts = self.results.conflict_count();
        let problems = [
            (conflicts > 0).then(|| counted(conflicts, "write conflict", "write conflicts")),
            (!self.results.conclusion.has_reached_end)
                .then(|| format!("the run stopped at {reached}")),
            self.findings.is_empty().then(|| "the model has no constraints".into()),
            (!self.results.warnings().is_empty()).then(|| {
                counted(self.results.warnings().len(), "validation fails", "validations fail")
            }),
            (broken > 0).then(|| format!("{violations} of {broken} of {all}")),
            (unchecked > 0).then(|| format!("{unchecked} of {all} could not be checked")),
        ];
        let problems = problems.into_iter().flatten().collect::<Vec<_>>().join("; ");
        let outcome = if !problems.is_empty() {
            format!("failed: {problems}")
        } else if start > Duration::ZERO {
            format!("passed: {all}, no violations since {}", self.results.when(start))
        } else {
            format!("passed: {all}, no violations")
        };
        self.reservations().fold(outcome, |line, reservation| format!("{line}; {reservation}"))
    }

    /// What a reviewer must know of, though it does not fail the plan.
    fn reservations(&self) -> impl Iterator<Item = String> {
        let warnings = self.findings.iter().filter(|finding| finding.is_warning);
        let warnings =
            warnings.map(|it| it.violations.len() + usize::from(it.error.is_some())).sum();
        let waived = self.findings.iter().map(|finding| finding.waived.len()).sum();
        let counts = [
            (warnings, "warning", "warnings"),
            (waived, "violation waived", "violations waived"),
            (self.left_out().count(), "constraint left out", "constraints left out"),
        ];
        counts.into_iter().filter(|it| it.0 > 0).map(|(count, one, many)| counted(count, one, many))
    }

    /// What the write conflicts mean for the rest of the answer, if there are any.
    pub(crate) fn caution_of_conflicts(&self) -> Option<String> {
        let (listed, count) = (self.results.conflicts(), self.results.conflict_count());
        let first = self.results.when(listed.first()?.time);
        let unlisted = match count - listed.len() {
            0 => String::new(),
            more => {
                format!("{} not listed. ", counted(more, "more conflict is", "more conflicts are"))
            }
        };
        Some(format!(
            "{unlisted}Writes that conflict were dropped, so results from {first} on may be wrong."
        ))
    }

    /// Each waiver's rule, and the rest in words.
    pub(crate) fn waiver_lines(&self) -> Vec<(String, String)> {
        let line = |(waiver, count): (&Waiver, usize)| {
            let date = |date| wording::date(date, self.results.clock());
            let (start, end) = (date(waiver.start), date(waiver.end));
            let covers = counted(count, "violation", "violations");
            let reason = wording::printable(&waiver.reason);
            (waiver.rule.clone(), format!("[{start}, {end}] covers {covers}: {reason}"))
        };
        self.waivers().into_iter().map(line).collect()
    }

    fn write_finding(&self, out: &mut fmt::Formatter<'_>, finding: &Finding) -> fmt::Result {
        let Finding { name, description, source, violations, waived, error, .. } = finding;
        if let Some(error) = error {
            writeln!(out, "{name}: not checked ({source})\n  {error}\n")?;
        }
        let counts = [
            (!violations.is_empty()).then(|| match finding.is_warning {
                true => counted(violations.len(), "warning", "warnings"),
                false => counted(violations.len(), "violation", "violations"),
            }),
            (!waived.is_empty()).then(|| format!("{} waived", waived.len())),
        ];
        let counts = counts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        if counts.is_empty() {
            return Ok(());
        }
        writeln!(out, "{name}: {counts} ({source})")?;
        description.iter().try_for_each(|it| writeln!(out, "  {}", it.replace("\n\n", "\n  ")))?;
        violations.iter().try_for_each(|violation| self.write_violation(out, violation))?;
        for (violation, waiver) in waived {
            self.write_violation(out, violation)?;
            writeln!(out, "    waived: {}", wording::printable(&waiver.reason))?;
        }
        writeln!(out)
    }

    /// No rule need forbid them, yet they may be waiting for what will never come.
    fn write_unfinished(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unfinished: Vec<_> = self.results.unfinished().collect();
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
        match (span.directive(), span.root_directive()) {
            (Some(id), _) => write!(out, " directive {id},")?,
            (None, Some(id)) => write!(out, " within directive {id},")?,
            (None, None) => {}
        }
        writeln!(out, " started {}", self.results.when(span.start()))
    }

    fn write_violation(&self, out: &mut fmt::Formatter<'_>, violation: &Violation) -> fmt::Result {
        let date = |time| self.results.when(time);
        let window = violation.window;
        if window.start() == window.end() {
            writeln!(out, "  at {}", date(window.start()))?;
        } else {
            writeln!(out, "  {} for {:#}", dated(self.results, window), window.duration())?;
        }
        if let Some(message) = &violation.message {
            writeln!(out, "    {}", wording::printable(message))?;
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

/// Writes a heading and its lines, if there are any.
fn write_list(
    out: &mut fmt::Formatter<'_>,
    heading: &str,
    mut lines: impl ExactSizeIterator<Item: fmt::Display>,
) -> fmt::Result {
    if lines.len() == 0 {
        return Ok(());
    }
    writeln!(out, "{heading}:")?;
    lines.try_for_each(|line| writeln!(out, "  {line}"))?;
    writeln!(out)
}

impl fmt::Display for Check<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.iter().try_for_each(|finding| self.write_finding(out, finding))?;
        let waivers = self.waiver_lines();
        let lines = waivers.iter().map(|(rule, rest)| format!("{rule} {rest}"));
        write_list(out, &counted(waivers.len(), "waiver", "waivers"), lines)?;
        let notes = self.results.notes().iter().map(|note| crate::wording::printable(note));
        write_list(out, &counted(notes.len(), "note on the resume", "notes on the resume"), notes)?;
        let corrected = self.results.corrections().iter().map(corrections::in_words);
        let lines = corrected.map(|(name, change)| format!("{name}: {change}"));
        write_list(out, &counted(lines.len(), "correction", "corrections"), lines)?;
        let (warnings, skipped) = (self.results.warnings(), self.results.skipped());
        write_list(
            out,
            &counted(warnings.len(), "validation fails", "validations fail"),
            warnings.iter(),
        )?;
        // After a fault, that the rest of the plan did not run goes without saying.
        let skipped: Vec<_> =
            skipped.iter().filter(|it| !matches!(it.reason, SkipReason::NotReached(_))).collect();
        let lines = skipped.iter().map(|it| {
            format!("directive {}: {}", it.directive, it.reason.worded(self.results.clock()))
        });
        write_list(
            out,
            &counted(skipped.len(), "directive did not run", "directives did not run"),
            lines,
        )?;
        if let Some(caution) = self.caution_of_conflicts() {
            self.results.conflicts().iter().try_for_each(|it| writeln!(out, "{it}"))?;
            writeln!(out, "{caution}\n")?;
        }
        if let Some(fault) = self.results.fault() {
            writeln!(out, "{fault}\n")?;
        } else {
            self.write_unfinished(out)?;
        }
        writeln!(out, "{}", origins(self.constraints()))?;
        writeln!(out, "{}", self.summary())
    }
}
