//! How a whole plan fares by the rules and the goals, and whether another fares worse.

use merlin_core::constraints::{Interval, Margins};
use merlin_core::time::Duration;
use merlin_simulation::check::Finding;
use merlin_simulation::diff::RuleChange;
use merlin_simulation::{Results, wording};

use crate::bench::Placed;
use crate::brief::Brief;
use crate::condition::Breach;
use crate::needs::{Need, Scene};
use crate::obstacle::{ObstacleKind, Trouble};
use crate::stretch::Stretch;

pub(crate) struct Standing {
    /// Those of the rules that are no mere warnings.
    pub(crate) findings: Vec<Finding>,
    /// For each finding and each of its violations, the latest end of any up to that one.
    reaches: Vec<Vec<Duration>>,
    /// Those of each leaf.
    pub(crate) needs: Vec<Vec<Need>>,
}

impl Standing {
    pub(crate) fn of(results: &Results, brief: &Brief, placed: &Placed) -> Self {
        Self::with(binding_findings(results), results, brief, placed)
    }

    pub(crate) fn with(
        findings: Vec<Finding>,
        results: &Results,
        brief: &Brief,
        placed: &Placed,
    ) -> Self {
        let reach = |finding: &Finding| {
            let ends = finding.violations.iter().map(|violation| violation.window.end());
            let latest = ends.scan(Stretch::ALWAYS.from, |latest, end| {
                *latest = end.max(*latest);
                Some(*latest)
            });
            latest.collect()
        };
        let scene = Scene { results, frame: &brief.frame, placed };
        let needs = brief.leaves.iter().map(|leaf| scene.needs(leaf)).collect();
        Self { reaches: findings.iter().map(reach).collect(), findings, needs }
    }

    pub(crate) fn unmet(&self, leaf: usize) -> impl Iterator<Item = &Need> {
        self.needs[leaf].iter().filter(|need| need.want.is_some())
    }

    /// How far the rules look around a time, leaving aside those that look further than `limit`.
    pub(crate) fn margins(&self, limit: Duration) -> Margins {
        let all = self.findings.iter().map(|finding| finding.margins);
        all.filter(|it| it.back.max(it.ahead) <= limit).fold(Margins::default(), Margins::widest)
    }

    /// The first place where a whole run is worse by a rule than this.
    pub(crate) fn worsening(&self, findings: &[Finding], results: &Results) -> Option<Trouble> {
        let pairs = self.findings.iter().zip(findings).filter(|(_, after)| after.fails());
        let troubles = pairs.filter_map(|(before, after)| worsening(before, after, results));
        troubles.min_by_key(|trouble| trouble.time)
    }

    /// Like [`worsening`](Self::worsening) for part of a run, as far as that part can tell.
    pub(crate) fn worsening_in_part(&self, results: &Results) -> Option<Trouble> {
        if self.findings.is_empty() {
            return None;
        }
        let view = Stretch::from(results.window());
        let findings = binding_findings(results);
        let troubles = findings.iter().enumerate().filter_map(|(place, after)| {
            // A rule that has taken a total over time that is out of sight may be wrong anywhere.
            let is_sure = after.unchecked.iter().all(|gap| view.encloses((*gap).into()));
            if after.violations.is_empty() || !is_sure {
                return None;
            }
            let (whole, mut before) = (&self.findings[place], after.clone());
            let later =
                &whole.violations[self.reaches[place].partition_point(|end| *end < view.from)..];
            let near = later.iter().take_while(|violation| violation.window.start() <= view.to);
            // Only the whole run can tell whether a waiver covers all of a violation.
            let waived = whole.waived.iter().map(|(violation, _)| violation);
            let waived = waived.filter(|violation| view.overlaps(violation.window.into()));
            before.violations = near.chain(waived).cloned().collect();
            worsening(&before, after, results)
        });
        troubles.min_by_key(|trouble| trouble.time)
    }
}

pub(crate) fn binding_findings(results: &Results) -> Vec<Finding> {
    results.check().findings().iter().filter(|finding| !finding.is_warning).cloned().collect()
}

/// Each condition that fails for a placed directive, as far as the results can tell.
pub(crate) fn breaches(scene: Scene<'_>, brief: &Brief) -> Vec<Breach> {
    let is_placed = |id| scene.placed.contains_key(&id);
    let view = Stretch::from(scene.results.window());
    let each = brief.conditions.iter().flat_map(|condition| {
        condition.breaches(scene.results, scene.trusted(condition.margin()).and(view), &is_placed)
    });
    each.collect()
}

fn worsening(before: &Finding, after: &Finding, results: &Results) -> Option<Trouble> {
    let change = Some(RuleChange::new(before, after)).filter(RuleChange::is_worse)?;
    let (time, message): (Interval, _) = if let Some(gained) = change.gained.first() {
        let (violation, time) = (&gained.violation, gained.times[0]);
        let reading = violation.worst.as_ref().map(wording::reading);
        let detail = violation.message.clone().or(reading).map(|it| format!(": {it}"));
        (time, format!("broken at {}{}", results.when(time.start()), detail.unwrap_or_default()))
    } else if let Some(worst) = change.worsened.first().map(|worsened| &worsened.after) {
        let message =
            format!("broken by more at {}: {}", results.when(worst.time), wording::reading(worst));
        ((worst.time..=worst.time).into(), message)
    } else {
        let time = after.unchecked.first().copied().unwrap_or(results.window().into());
        (time, format!("it could no longer be checked: {}", change.unchecked?))
    };
    Some(ObstacleKind::Rule.named(&after.name, message).at(time.into()))
}
