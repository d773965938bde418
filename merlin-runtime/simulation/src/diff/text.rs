//! A diff, for people.

use std::fmt;

use merlin_core::constraints::{Interval, Reading};
use merlin_core::protocol::{ProfileKind, Segments};
use merlin_core::time::Duration;
use merlin_core::value::{Schema, Value};

use super::{Diff, DirectiveChange, FieldChange, RuleChange, ViolationChange, WorstChange};
use crate::Results;
use crate::check::dated;
use crate::results::{Difference, Profile, ResourceChange};
use crate::wording::{self, Align, columns, counted, grouped, printable};

/// A label and its text.
pub(crate) type Line = [String; 2];

impl Diff<'_> {
    /// The outcome in one line.
    pub fn summary(&self) -> String {
        let binding = || self.rules.iter().filter(|rule| !rule.is_warning);
        let warning = || self.rules.iter().filter(|rule| rule.is_warning);
        let gained = |rule: &RuleChange| rule.gained.len();
        let lost = |rule: &RuleChange| rule.lost.len();
        let counts = [
            (binding().map(gained).sum(), "violation gained", "violations gained"),
            (binding().map(|it| it.worsened.len()).sum(), "worse value", "worse values"),
            (
                binding().flat_map(|it| &it.unchecked).count(),
                "constraint unchecked",
                "constraints unchecked",
            ),
            (self.failed_validations.len(), "more validation fails", "more validations fail"),
            (binding().map(lost).sum(), "violation lost", "violations lost"),
            (warning().map(gained).sum(), "warning gained", "warnings gained"),
            (warning().map(lost).sum(), "warning lost", "warnings lost"),
            (self.settings.len(), "setting differs", "settings differ"),
            (self.edited().count(), "directive differs", "directives differ"),
            (
                self.directives.len() - self.edited().count(),
                "directive renumbered",
                "directives renumbered",
            ),
            (self.resources.len(), "resource differs", "resources differ"),
        ];
        let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
        let words = |is_so: bool, words: &str| is_so.then(|| words.to_owned());
        let parts = Vec::from_iter(
            (words(!self.after.results.is_complete(), "the second run stopped short").into_iter())
                .chain(words(
                    self.leaves_time_out(),
                    "the second run leaves out time that the first covers",
                ))
                .chain(counts.map(|(count, one, many)| counted(count, one, many)))
                .chain(words(!self.before.results.is_complete(), "the first run stopped short")),
        );
        match (self.is_worse(), parts.is_empty()) {
            (true, _) => format!("worse: {}", parts.join(", ")),
            (false, false) => format!("no worse: {}", parts.join(", ")),
            (false, true) if self.rules.is_empty() => "no differences".into(),
            (false, true) => "no worse".into(),
        }
    }

    /// The directives that differ in more than their ids.
    pub(crate) fn edited(&self) -> impl Iterator<Item = &DirectiveChange<'_>> {
        let is_only_renumbered = |it: &DirectiveChange<'_>| {
            it.is_renumbered() && it.moved_by().is_none() && it.fields.is_empty()
        };
        self.directives.iter().filter(move |change| !is_only_renumbered(change))
    }

    /// Each heading that has any lines, with those. A line with no label goes on from the one before.
    pub(crate) fn sections(&self) -> Vec<(String, Vec<Line>)> {
        let setting = |change: &FieldChange| [printable(&change.field), from_to(change)];
        let failed =
            self.failed_validations.iter().map(|it| ["fails".into(), printable(&it.to_string())]);
        let mut sections = vec![
            ("Settings".into(), self.settings.iter().map(setting).collect()),
            ("Directives".into(), self.edited().flat_map(|it| self.directive(it)).collect()),
            ("Resources".into(), self.resources.iter().flat_map(|it| self.resource(it)).collect()),
            ("Validations".into(), failed.collect()),
        ];
        for rule in &self.rules {
            let kind = if rule.is_warning { "Warning" } else { "Constraint" };
            sections.push((format!("{kind} {}", rule.name), self.rule(rule)));
        }
        sections.push(("Runs that stopped short".into(), self.stops()));
        sections.retain(|(_, lines)| !lines.is_empty());
        sections
    }

    fn stops(&self) -> Vec<Line> {
        let runs = [("first run", self.before.results), ("second run", self.after.results)];
        let stopped = runs.into_iter().filter(|(_, run)| !run.is_complete());
        let line = |(label, run): (&str, &Results)| {
            let cause =
                run.fault().map_or("it was canceled".into(), |fault| printable(&fault.message));
            let date = run.when(*run.window().end());
            [label.into(), format!("at {date}, after which nothing is compared: {cause}")]
        };
        stopped.map(line).collect()
    }

    fn when(&self, time: Duration) -> String {
        self.after.results.when(time)
    }

    pub(crate) fn directive(&self, change: &DirectiveChange<'_>) -> Vec<Line> {
        let (latest, former) =
            (change.latest().directive, change.before.filter(|_| change.is_renumbered()));
        let mut text = format!("{} {}", latest.id, printable(&latest.activity_type));
        if latest.name != latest.activity_type {
            text += &format!(" \"{}\"", printable(&latest.name));
        }
        if let Some(former) = former {
            text += &format!(" (was {})", former.directive.id);
        }
        match (change.latest().start, change.moved_by()) {
            (Some(start), Some(by)) => {
                let (length, way) =
                    if by > Duration::ZERO { (by, "later") } else { (-by, "earlier") };
                text += &format!(" to {}, {length:#} {way}", self.when(start));
            }
            (Some(start), None) => text += &format!(" at {}", self.when(start)),
            (None, _) => {}
        }
        let fields =
            change.fields.iter().map(|it| format!("  {}: {}", printable(&it.field), from_to(it)));
        labelled(change.verb(), text, fields)
    }

    fn resource(&self, change: &ResourceChange) -> Vec<Line> {
        let profile = self.after.results.profile(&change.name);
        let line = |which, Difference { time, before, after }: &Difference| {
            let values = match (profile, before, after) {
                (Some(profile), Some(before), Some(after)) => values_of(profile, [before, after]),
                (_, None, _) => "only the second run has it".into(),
                _ => "only the first run has it".into(),
            };
            format!("{which} at {}: {values}", self.when(*time))
        };
        match &change.largest {
            Some(largest) if *largest == change.first => {
                labelled(&change.name, line("first and largest", largest), [])
            }
            largest => labelled(
                &change.name,
                line("first", &change.first),
                largest.iter().map(|it| line("largest", it)),
            ),
        }
    }

    fn rule(&self, rule: &RuleChange) -> Vec<Line> {
        let mut lines = Vec::new();
        for (verb, changes) in [("gained", &rule.gained), ("lost", &rule.lost)] {
            lines.extend(changes.iter().flat_map(|change| self.violation(verb, change)));
        }
        let reading = |it: &Reading| {
            format!("{} at {}", printable(&wording::reading(it)), self.when(it.time))
        };
        for (verb, changes) in [("worse", &rule.worsened), ("eased", &rule.eased)] {
            for WorstChange { before, after } in changes {
                lines.extend(labelled(
                    verb,
                    reading(after),
                    [format!("  before: {}", reading(before))],
                ));
            }
        }
        lines.extend(rule.unchecked.iter().map(|cause| ["unchecked".into(), printable(cause)]));
        if rule.waived[0] != rule.waived[1] {
            lines.push(["waived".into(), rule.waived.map(grouped).join(" -> ")]);
        }
        lines
    }

    fn violation(&self, verb: &str, change: &ViolationChange) -> Vec<Line> {
        let ViolationChange { violation, times, is_waived } = change;
        let stretch = |window: &Interval| match window.duration() {
            Duration::ZERO => format!("at {}", self.when(window.start())),
            length => format!("{} for {length:#}", dated(self.after.results, *window)),
        };
        let mut more = Vec::from_iter(times[1..].iter().map(stretch));
        if times[..] != [violation.window] {
            more.push(format!("  part of the violation {}", stretch(&violation.window)));
        }
        more.extend(violation.message.iter().map(|it| format!("  {}", printable(it))));
        more.extend(
            violation.worst.iter().map(|it| format!("  {}", printable(&wording::reading(it)))),
        );
        if *is_waived {
            more.push("  the other plan breaks the rule here too, under a waiver".into());
        }
        labelled(verb, stretch(&times[0]), more)
    }
}

impl DirectiveChange<'_> {
    /// What has happened to it, in one word.
    pub(crate) fn verb(&self) -> &'static str {
        match (self.before, self.after) {
            (None, _) => "added",
            (_, None) => "removed",
            _ if self.moved_by().is_some() => "moved",
            _ if self.fields.is_empty() => "renumbered",
            _ => "changed",
        }
    }
}

fn labelled(label: &str, text: String, more: impl IntoIterator<Item = String>) -> Vec<Line> {
    let more = more.into_iter().map(|text| [String::new(), text]);
    [[printable(label), text]].into_iter().chain(more).collect()
}

/// Two values of a resource. Those of a curve get more digits only if it takes more to tell them apart.
fn values_of(profile: Profile<'_>, values: [&Value; 2]) -> String {
    let resource = profile.resource();
    let (ProfileKind::Real, [&Value::Real(before), &Value::Real(after)]) = (resource.kind, values)
    else {
        return shown(values, Some(&resource.schema)).join(" -> ");
    };
    let is_time = profile.stored().is_some_and(Segments::holds_durations);
    let unit = if is_time { Some("s") } else { resource.schema.unit.as_deref() };
    let text = |number, digits| wording::with_unit(wording::number(number, digits), unit);
    match [6, 12].into_iter().find(|&digits| text(before, digits) != text(after, digits)) {
        Some(digits) => format!("{} -> {}", text(before, digits), text(after, digits)),
        None => format!("both {}", text(after, 6)),
    }
}

fn from_to(change: &FieldChange) -> String {
    shown([&change.before, &change.after], change.schema.as_ref()).join(" -> ")
}

/// Two values, in full if their usual forms would not tell them apart.
fn shown(values: [&Value; 2], schema: Option<&Schema>) -> [String; 2] {
    let usual = values.map(|value| printable(&wording::value(value, schema)));
    if usual[0] == usual[1] && values[0] != values[1] {
        values.map(|value| printable(&value.to_string()))
    } else {
        usual
    }
}

impl fmt::Display for Diff<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (heading, lines) in self.sections() {
            writeln!(out, "{heading}")?;
            columns(&lines, [Align::Left; 2]).try_for_each(|line| writeln!(out, "  {line}"))?;
            writeln!(out)?;
        }
        writeln!(out, "{}", self.summary())
    }
}
