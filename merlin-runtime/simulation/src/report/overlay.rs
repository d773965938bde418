//! The page of a diff: the second run, with the first behind it and a row for each sort of change.

use std::io::{self, Write};
use std::mem;

use merlin_core::time::Duration;

use super::Page;
use super::manifest::{Marks, Overlay, Stretches};
use crate::diff::{Diff, DirectiveChange, Placed, RuleChange};
use crate::results::Span;
use crate::wording::{self, grouped};

/// The side panel cuts a longer section short. The text and the JSON have all of it.
const MOST_LINES: usize = 200;

/// A stretch of time, and what the pointer shows on it.
type Mark = (Duration, Duration, String);

impl Diff<'_> {
    /// Writes both runs, one over the other, as an HTML page that works offline.
    pub fn write_report(&self, out: impl Write) -> io::Result<()> {
        let (before, after) = (self.before.results, self.after.results);
        let mut page = self.after.page();
        page.manifest.facts.clear();
        page.count(self.edited().count(), "directive differs", "directives differ");
        page.count(self.resources.len(), "resource differs", "resources differ");
        let own_sections = mem::take(&mut page.manifest.sections);
        for (heading, mut lines) in self.sections() {
            if lines.len() > MOST_LINES {
                let more = lines.drain(MOST_LINES..).count();
                lines.push([String::new(), format!("and {} more lines", grouped(more))]);
            }
            page.section(heading, lines.into_iter().map(Into::into).collect());
        }
        page.manifest.sections.extend(own_sections);
        page.changes(&self.rules);
        self.mark_directives(&mut page);

        // From here on the page is given the first run's own times.
        page.blocks.origin -= after.offset_of(before);
        let own_plots = mem::take(&mut page.manifest.plots);
        for profile in self.resources.iter().filter_map(|change| before.profile(&change.name)) {
            page.profile(profile);
        }
        let plots = mem::replace(&mut page.manifest.plots, own_plots);
        let end = *before.window().end();
        let mut by_type = vec![Vec::new(); before.header.catalog.activities.len()];
        for span in before.spans().filter(|span| span.parent().is_none()) {
            by_type[span.directive_type()].push(span);
        }
        let spans = by_type.iter().map(|spans| Stretches {
            start: page.blocks.times(spans.iter().copied().map(Span::start)),
            end: page.blocks.times(spans.iter().map(|span| span.end().unwrap_or(end))),
        });
        let spans = spans.collect();
        let reached = (end - page.blocks.origin).as_micros();
        let (summary, worse) = (self.summary(), self.is_worse());
        page.manifest.overlay = Some(Overlay { summary, worse, reached, plots, spans });
        page.write(out)
    }

    fn mark_directives(&self, page: &mut Page) {
        let tip = |lines: Vec<[String; 2]>| {
            Vec::from_iter(lines.iter().map(|[_, text]| text.trim())).join("\n")
        };
        let directives = [
            ("added", "added", "accent", false),
            ("removed", "removed", "soft", true),
            ("moved from", "moved", "soft", true),
            ("moved to", "moved", "accent", false),
            ("changed", "changed", "accent", false),
        ];
        for (name, verb, tone, is_before) in directives {
            let mark = |change: &DirectiveChange<'_>| {
                let Placed { start, end, .. } =
                    if is_before { change.before } else { change.after }?;
                Some((start?, end.or(start)?, tip(self.directive(change))))
            };
            let marks = self.edited().filter(|change| change.verb() == verb).filter_map(mark);
            page.marks(name, None, tone, marks.collect());
        }
    }
}

impl Page {
    /// Adds rows for the violations that are gained, lost or worse since another version of the plan.
    pub fn changes(&mut self, rules: &[RuleChange]) {
        for rule in rules {
            let trouble = if rule.is_warning { "warn" } else { "bad" };
            for (verb, tone, changes) in
                [("gained", trouble, &rule.gained), ("lost", "good", &rule.lost)]
            {
                let marks = changes.iter().flat_map(|change| {
                    let reading = change.violation.worst.as_ref().map(wording::reading);
                    let words = change.violation.message.clone().or(reading).unwrap_or_default();
                    change.times.iter().map(move |part| (part.start(), part.end(), words.clone()))
                });
                self.marks(verb, Some(&rule.name), tone, marks.collect());
            }
            let worsened = rule.worsened.iter().map(|change| {
                let [before, after] = [&change.before, &change.after].map(wording::reading);
                (change.after.time, change.after.time, format!("{after}\nbefore: {before}"))
            });
            self.marks("worse", Some(&rule.name), trouble, worsened.collect());
        }
    }

    fn marks(
        &mut self,
        name: &'static str,
        rule: Option<&str>,
        tone: &'static str,
        mut marks: Vec<Mark>,
    ) {
        if marks.is_empty() {
            return;
        }
        marks.sort_by_key(|(start, ..)| *start);
        let times = Stretches {
            start: self.blocks.times(marks.iter().map(|(start, ..)| *start)),
            end: self.blocks.times(marks.iter().map(|(_, end, _)| *end)),
        };
        let tips = self.blocks.lines(marks.iter().map(|(.., tip)| tip));
        self.manifest.marks.push(Marks { name, rule: rule.map(Into::into), tone, times, tips });
    }
}
