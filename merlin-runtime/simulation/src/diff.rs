//! How two plans and their runs differ. Start from [`Diff::new`].
//!
//! Runs are compared by date. Every time in a diff is one of the second run, whose
//! [`date`](crate::Results::date) gives the date.
//!
//! # Directives
//!
//! Two directives with the same id and type are taken to be the same one, unless a file without ids
//! has been renumbered. They are then paired by what they do and when. The text only counts the
//! directives whose id alone differs. Even that can change a run, because an id picks a directive's
//! random numbers and its place in a tie for a pool. A directive that no longer runs or ends, or
//! that now does, has a changed `outcome`.
//!
//! # Resources
//!
//! Differences are found on the true curves. Curves that agree to twelve digits do not differ.
//!
//! # Violations
//!
//! Doubt counts against the second plan. Its violation is gained at a time that the first run does
//! not reach, and nothing is lost at a time that the second run does not reach. If a constraint
//! compares several quantities, a worst value is worse when it now belongs to another quantity, or
//! lies beyond the other limit.
//!
//! Where both plans violate a constraint, only the worst values of the whole violations are
//! compared. If a waiver is the reason that a violation is gained or lost, the answer says so.

mod directives;
mod fields;
mod json;
mod rules;
mod text;

use std::collections::{HashMap, HashSet};

use crate::check::Check;
use crate::plan::Problem;
use crate::results::ResourceChange;
pub use directives::{DirectiveChange, Placed};
pub use fields::FieldChange;
pub(crate) use rules::excess;
pub use rules::{RuleChange, ViolationChange, WorstChange};

/// All that differs between two plans and their runs. It displays as the text that `diff` prints.
#[derive(Debug)]
pub struct Diff<'a> {
    pub(crate) before: &'a Check<'a>,
    pub(crate) after: &'a Check<'a>,
    /// The changes to the window, the configuration, the data files and the waivers.
    pub settings: Vec<FieldChange>,
    /// The directives that were added, removed, moved or changed, in the order of their starts.
    pub directives: Vec<DirectiveChange<'a>>,
    /// The resources that differ in the time that both runs cover, the earliest first.
    pub resources: Vec<ResourceChange>,
    /// The constraints whose verdicts differ, in the order of their names.
    pub rules: Vec<RuleChange>,
    /// The validations that the second plan fails and the first does not.
    pub failed_validations: Vec<&'a Problem>,
}

impl<'a> Diff<'a> {
    /// Compares two runs of one mission, as they were checked.
    ///
    /// # Panics
    /// If the checks are not of the same constraints.
    #[track_caller]
    pub fn new(before: &'a Check<'a>, after: &'a Check<'a>) -> Self {
        let names = |check: &'a Check<'_>| check.findings().iter().map(|finding| &finding.name);
        assert!(names(before).eq(names(after)), "a diff needs two checks of the same constraints");
        let (old, new) = (before.results, after.results);
        let findings = before.findings().iter().zip(after.findings());
        let rules = findings.map(|(before, after)| {
            RuleChange::by_date(before, after, new.offset_of(old), new.window().into())
        });
        let directives = directives::changes(old, new);
        Self {
            before,
            after,
            settings: fields::settings(old, new),
            resources: new.resource_changes(old, new.window().into()),
            rules: rules.filter(|rule| !rule.is_empty()).collect(),
            failed_validations: newly_failed(old.warnings(), new.warnings(), &directives),
            directives,
        }
    }

    /// Whether the second plan is worse: its run stops short or leaves out time that the first covers,
    /// it fails another validation, or a
    /// [rule has got worse](RuleChange::is_worse).
    pub fn is_worse(&self) -> bool {
        !self.after.results.is_complete()
            || self.leaves_time_out()
            || !self.failed_validations.is_empty()
            || self.rules.iter().any(RuleChange::is_worse)
    }

    /// Whether the first run was checked at some time that lies outside the second's window.
    fn leaves_time_out(&self) -> bool {
        let (old, new) = (self.before.results, self.after.results);
        let (offset, (start, end)) = (new.offset_of(old), old.window().into_inner());
        start + offset < new.header.from || end + offset > new.header.horizon
    }
}

fn newly_failed<'a>(
    before: &[Problem],
    after: &'a [Problem],
    directives: &[DirectiveChange<'_>],
) -> Vec<&'a Problem> {
    let id = |placed: Option<Placed<'_>>| placed.map(|it| it.directive.id);
    let former_ids: HashMap<_, _> =
        directives.iter().filter_map(|it| Some((id(it.after)?, id(it.before)))).collect();
    let known: HashSet<_> = before.iter().map(|it| (it.directive, &it.path, &it.message)).collect();
    let is_new = |problem: &&Problem| match problem.directive.and_then(|id| former_ids.get(&id)) {
        Some(None) => true,
        Some(former) => !known.contains(&(*former, &problem.path, &problem.message)),
        None => !known.contains(&(problem.directive, &problem.path, &problem.message)),
    };
    after.iter().filter(is_new).collect()
}
