//! Holding results to a mission's constraints. Start from [`Results::check`].

mod json;
mod text;

use std::collections::BTreeMap;

use merlin_core::constraints::{Checker, Focus, Interval, Judgement, Margins, Violation};
use merlin_core::protocol::ConstraintType;
use merlin_core::time::Duration;
use merlin_engine::panics;

use crate::patterns::matching;
use crate::plan::Waiver;
use crate::results::{Span, View};
use crate::{Error, Results, SourceLocation};
pub(crate) use json::{Stretch, Worst};
pub(crate) use text::{dated, origins};

/// What a mission's constraints make of one run. It displays as the text that `check` prints.
///
/// A violation's worst value comes from the first comparison in the rule that fails in its window.
/// With `implies`, the consequence counts as first. A rule about resources alone involves no
/// activity, so its violations list up to eight top-level activities that were running between the
/// start of the violation and its worst value.
///
/// After a fault, the violations before the fault are still listed.
#[derive(Debug)]
pub struct Check<'a> {
    pub(crate) results: &'a Results,
    pub(crate) findings: Vec<Finding>,
}

/// How one constraint fared.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The constraint's name, after the path of its subsystem.
    pub name: String,
    /// Its doc comment.
    pub description: Option<&'static str>,
    /// Where it is written.
    pub source: SourceLocation,
    /// The crate in which it is written.
    pub crate_name: &'static str,
    /// Whether a plan that breaks it still passes.
    pub is_warning: bool,
    /// The violations that no waiver covers, in the order of their starts. Their activities are for
    /// [`Results::span`].
    pub violations: Vec<Violation>,
    /// The other violations, each with the waiver that covers it.
    pub waived: Vec<(Violation, Waiver)>,
    /// The times for which it lacks data, in order. It was checked at all others.
    pub unchecked: Vec<Interval>,
    /// Why it could not be checked, if it could not be at some time or at all.
    pub error: Option<String>,
    /// How far it has looked around the times that it judged.
    pub margins: Margins,
}

impl Finding {
    /// Whether it keeps the plan from passing.
    pub fn fails(&self) -> bool {
        !self.is_warning && (!self.violations.is_empty() || self.error.is_some())
    }
}

impl Results {
    /// Checks the constraints of the mission and its subsystems over the time that was simulated.
    ///
    /// A resumed run gets the verdicts that an unbroken run would get from the save on.
    pub fn check(&self) -> Check<'_> {
        self.check_rules(&[] as &[&str]).expect("no pattern can fail to match")
    }

    /// Like [`check`](Self::check), for only the constraints whose names match one of these
    /// patterns, such as `power/*`. No patterns mean all, and one that matches nothing is an error.
    pub fn check_rules(&self, patterns: &[impl AsRef<str>]) -> Result<Check<'_>, Error> {
        let chosen = choose(self.blueprint.model_type.constraints(), patterns)?;
        let focus = match self.header.horizon < self.chain.horizon {
            true => Focus::Within(self.window().into()),
            false => Focus::Since(self.header.from),
        };
        Ok(Check { results: self, findings: self.findings(&chosen, focus) })
    }

    /// `chosen` are places among the model's constraints.
    pub(crate) fn findings(&self, chosen: &[usize], focus: Focus) -> Vec<Finding> {
        let rules = || chosen.iter().map(|&place| &self.blueprint.model_type.constraints()[place]);
        let findings = self.with_checker(View::Whole, |checker, _| {
            rules().map(|each| self.finding(each, self.judge(checker, each, focus))).collect()
        });
        findings.unwrap_or_else(|reason| {
            rules().map(|each| self.finding(each, Err(reason.clone()))).collect()
        })
    }

    fn waivers_of(&self, constraint: &ConstraintType) -> Vec<&Waiver> {
        self.plan.frame().waivers.iter().filter(|waiver| waiver.rule == constraint.name).collect()
    }

    fn judge(
        &self,
        checker: &Checker<'_>,
        constraint: &ConstraintType,
        focus: Focus,
    ) -> Result<Judgement, String> {
        let time = |date| Duration::between(self.header.epoch, date);
        let waivers = self.waivers_of(constraint).into_iter();
        let waivers: Vec<_> = waivers.map(|it| (time(it.start)..=time(it.end)).into()).collect();
        let judgement = panics::catch(|| checker.check(constraint, focus, &waivers))
            .map_err(|panic| panic.to_string())?;
        // A rule that makes its own violations might name any number as an activity.
        let mut named =
            judgement.violations.iter().flat_map(|(violation, _)| &violation.activities);
        match named.find(|&&id| self.span(id).is_none()) {
            Some(id) => Err(format!("a violation names the activity {id}, and there is none")),
            None => Ok(judgement),
        }
    }

    fn finding(&self, constraint: &ConstraintType, outcome: Result<Judgement, String>) -> Finding {
        let (judgement, error) = match outcome {
            Ok(judgement) => {
                let lack = text::lack_of_data(self, &judgement.unchecked);
                (judgement, lack)
            }
            Err(error) => (Judgement::default(), Some(error)),
        };
        let waivers = self.waivers_of(constraint);
        let (mut violations, mut waived) = (Vec::new(), Vec::new());
        for (violation, waiver) in judgement.violations {
            match waiver {
                Some(place) => waived.push((violation, waivers[place].clone())),
                None => violations.push(violation),
            }
        }
        Finding {
            name: constraint.name.clone(),
            description: constraint.description,
            source: constraint.source.into(),
            crate_name: constraint.crate_name,
            is_warning: constraint.is_warning,
            violations,
            waived,
            unchecked: judgement.unchecked,
            error,
            margins: judgement.margins,
        }
    }
}

/// The places of the constraints whose names match one of the patterns, or of all if there is none.
pub(crate) fn choose(
    constraints: &[ConstraintType],
    patterns: &[impl AsRef<str>],
) -> Result<Vec<usize>, Error> {
    let names = constraints.iter().map(|constraint| constraint.name.as_str());
    let is_chosen = matching("constraint", names, patterns).map_err(Error::Options)?;
    Ok((0..constraints.len()).filter(|&place| patterns.is_empty() || is_chosen[place]).collect())
}

/// How many of the constraints each crate gave.
pub(crate) fn count_by_crate(constraints: &[ConstraintType]) -> BTreeMap<&'static str, usize> {
    let mut counts = BTreeMap::new();
    for constraint in constraints {
        *counts.entry(constraint.crate_name).or_default() += 1;
    }
    counts
}

impl Check<'_> {
    /// Whether the run was complete, no argument fails a validation, and every constraint was checked
    /// and holds, leaving aside warnings and what is waived.
    ///
    /// With no constraints at all nothing was checked, so that is no pass.
    pub fn passed(&self) -> bool {
        self.results.is_complete()
            && self.results.warnings().is_empty()
            && !self.findings.is_empty()
            && !self.findings.iter().any(Finding::fails)
    }

    /// The results that were checked, in which violations name their activities.
    pub fn results(&self) -> &Results {
        self.results
    }

    /// Each constraint that was chosen, in the order of their names.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    fn constraints(&self) -> &[ConstraintType] {
        self.results.blueprint.model_type.constraints()
    }

    /// The names of the constraints that were not chosen.
    pub(crate) fn left_out(&self) -> impl Iterator<Item = &str> {
        let names = self.constraints().iter().map(|constraint| constraint.name.as_str());
        names.filter(|name| !self.findings.iter().any(|finding| finding.name == *name))
    }

    /// Each waiver of a chosen constraint, with the number of violations that it covers.
    pub(crate) fn waivers(&self) -> Vec<(&Waiver, usize)> {
        let with_count = |waiver: &'_ Waiver| {
            let finding = self.findings.iter().find(|finding| finding.name == waiver.rule)?;
            Some(finding.waived.iter().filter(|(_, covering)| covering == waiver).count())
        };
        let waivers = self.results.plan.frame().waivers.iter();
        waivers.filter_map(|waiver| Some((waiver, with_count(waiver)?))).collect()
    }

    /// In the order of their starts, which those from before a save are not in by their indices.
    fn spans(&self, indices: &[usize]) -> impl Iterator<Item = Span<'_>> {
        let mut spans: Vec<_> = indices.iter().filter_map(|&it| self.results.span(it)).collect();
        spans.sort_by_key(|span| span.start());
        spans.into_iter()
    }

    /// How many violations there are in all, leaving aside warnings and what is waived.
    pub fn violation_count(&self) -> usize {
        let binding = self.findings.iter().filter(|finding| !finding.is_warning);
        binding.map(|finding| finding.violations.len()).sum()
    }
}
