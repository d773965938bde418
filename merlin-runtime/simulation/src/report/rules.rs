//! Constraints and their violations, which also mark the plots that they concern.

use merlin_core::constraints::Violation;
use rustc_hash::FxHashMap;

use super::Page;
use super::blocks::Blocks;
use super::manifest::{Rule, Stretches};
use crate::check::Finding;
use crate::diff::excess;
use crate::wording;

/// A rule whose limit varies from one activity to the next would fill its plot with lines.
const MOST_LIMITS: usize = 4;

impl Page {
    /// The plots must have been added. The page has only the first `spans` of the activities.
    pub(super) fn rules(&mut self, findings: &[Finding], spans: usize) {
        let mut by_resource = FxHashMap::<&str, Vec<&Violation>>::default();
        let shown = |all: &[usize]| Vec::from_iter(all.iter().copied().filter(|it| *it < spans));
        for Finding { name, description, is_warning, violations, waived, error, .. } in findings {
            let origin = self.blocks.origin;
            let notes = violations.iter().map(|it| {
                let worst = it.worst.as_ref();
                let reading = worst.map(|it| (&it.quantity, (it.time - origin).as_micros()));
                (words(it), reading, shown(&it.activities), shown(&it.running))
            });
            self.manifest.rules.push(Rule {
                name: name.clone(),
                description: description.map(Into::into),
                error: error.clone(),
                warning: *is_warning,
                waived: waived.len(),
                count: violations.len(),
                worst: worst(violations),
                violations: stretches(&mut self.blocks, violations.iter()),
                notes: self.blocks.lines(notes),
            });
            for violation in violations {
                if let Some(worst) = &violation.worst {
                    by_resource.entry(&worst.quantity).or_default().push(violation);
                }
            }
        }
        for plot in &mut self.manifest.plots {
            let Some(violations) = by_resource.get_mut(&plot.name[..]) else { continue };
            violations.sort_by_key(|violation| violation.window.start());
            plot.violations = stretches(&mut self.blocks, violations.iter().copied());
            for limit in
                violations.iter().filter_map(|each| each.worst.as_ref()?.limit.as_ref()?.as_f64())
            {
                if limit.is_finite()
                    && plot.limits.len() < MOST_LIMITS
                    && !plot.limits.contains(&limit)
                {
                    plot.limits.push(limit);
                }
            }
        }
    }
}

/// The first of those that go furthest beyond a limit, and of these the longest.
fn worst(violations: &[Violation]) -> Option<usize> {
    let severity =
        |it: &Violation| (it.worst.as_ref().and_then(excess).unwrap_or(0.0), it.window.duration());
    let by_severity = |one: &usize, other: &usize| {
        let (one, other) = (severity(&violations[*one]), severity(&violations[*other]));
        one.0.total_cmp(&other.0).then(one.1.cmp(&other.1))
    };
    (0..violations.len()).rev().max_by(by_severity)
}

/// Its message and its worst value, as far as it has them.
pub(super) fn words(violation: &Violation) -> Option<String> {
    let worst = violation.worst.as_ref().map(wording::reading);
    violation
        .message
        .clone()
        .into_iter()
        .chain(worst)
        .reduce(|one, other| format!("{one}: {other}"))
}

fn stretches<'a>(
    blocks: &mut Blocks,
    violations: impl Iterator<Item = &'a Violation> + Clone,
) -> Stretches {
    let windows = violations.map(|violation| violation.window);
    Stretches {
        start: blocks.times(windows.clone().map(|window| window.start())),
        end: blocks.times(windows.map(|window| window.end())),
    }
}
