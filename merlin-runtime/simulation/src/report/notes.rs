//! The figures in the heading, and all that `check` says beside the violations.

use super::Page;
use super::rules::words;
use crate::check::{Check, dated, origins};
use crate::plan::Plan;
use crate::results::Span;
use crate::wording::grouped;
use crate::{Results, corrections};

impl Page {
    pub(super) fn facts(&mut self, plan: &Plan, results: &Results) {
        self.count(plan.directives.len(), "directive", "directives");
        self.count(results.spans().len(), "activity", "activities");
        let unfinished = results.spans().filter(|span| span.end().is_none()).count();
        for (label, count) in [("unfinished", unfinished), ("did not run", results.skipped().len())]
        {
            if count > 0 {
                self.fact(label, grouped(count));
            }
        }
        let (shown, all) = (results.header.written_resources().count(), results.profiles().len());
        if shown == all {
            self.count(all, "resource", "resources");
        } else {
            self.fact("resources", format!("{} of {}", grouped(shown), grouped(all)));
        }
    }

    pub(super) fn count(&mut self, count: usize, one: &str, many: &str) {
        self.fact(if count == 1 { one } else { many }, grouped(count));
    }

    pub(super) fn notes(&mut self, check: &Check<'_>) {
        let results = check.results;
        let place =
            |id: Option<i64>| id.map_or("configuration".into(), |id| format!("directive {id}"));
        let conflicts = results.conflicts().iter().map(|it| {
            let writers: Vec<_> = it.culprits.iter().map(ToString::to_string).collect();
            let resource = it.resource.as_deref().unwrap_or_default();
            (results.when(it.time), format!("{resource}: {} ({})", it.message, writers.join("; ")))
        });
        let resumed = results.notes().iter().map(|it| ("note".into(), it.clone()));
        let waived = check.findings().iter().flat_map(|finding| {
            finding.waived.iter().map(|(violation, _)| {
                let what = words(violation).unwrap_or_default();
                (finding.name.clone(), format!("{} {what}", dated(results, violation.window)))
            })
        });
        let failed = results
            .warnings()
            .iter()
            .map(|it| (place(it.directive), format!("{}: {}", it.path, it.message)));
        let skipped = results
            .skipped()
            .iter()
            .map(|it| (place(Some(it.directive)), it.reason.worded(results.clock())));
        let unfinished = results.unfinished().map(|span: Span<'_>| {
            let id = span.directive().map(|id| format!(", directive {id}")).unwrap_or_default();
            (
                format!("{}{id}", span.activity_type()),
                format!("started {}", results.when(span.start())),
            )
        });
        let left_out = check.left_out().map(|name| (name.into(), "not checked".into()));
        let rules = results.blueprint.model_type.constraints();
        let no_rules = rules.is_empty().then(|| ("note".into(), origins(rules)));
        let sections: [(_, Vec<_>); 10] = [
            ("Write conflicts", conflicts.collect()),
            ("Notes on the resume", resumed.collect()),
            ("Corrections", results.corrections().iter().map(corrections::in_words).collect()),
            ("Waivers", check.waiver_lines()),
            ("Waived violations", waived.collect()),
            ("Failed validations", failed.collect()),
            ("Directives that did not run", skipped.collect()),
            ("Activities that have not ended", unfinished.collect()),
            ("Constraints left out", left_out.collect()),
            ("No constraints", no_rules.into_iter().collect()),
        ];
        for (heading, lines) in sections.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            self.section(heading.into(), lines);
        }
    }
}
