//! Outcomes for people: a few lines of text, and a page.

use std::fmt;
use std::io::{self, Write};

use super::{Occurrences, Outcomes};
use crate::report::Page;
use crate::wording::{Align, columns, counted, grouped, printable};

/// The probabilities of a larger grid are left to their table.
const MOST_POINTS: usize = 32;

/// A heading, and lines that each have a label.
type Section = (String, Vec<(String, String)>);

impl Outcomes<'_> {
    /// Writes the [`bands`](Self::bands) and the probabilities as an HTML page that works offline.
    pub fn write_report(&self, out: impl Write) -> io::Result<()> {
        let sweep = self.sweep;
        let mut page =
            Page::new(&sweep.plan.name, sweep.simulator.model_type().name(), sweep.plan.window());
        if let Ok(Some(clock)) = sweep.simulator.clock(&sweep.plan) {
            page.clock(&clock);
        }
        if let files @ [_, ..] = &sweep.ledger.lines()[..] {
            page.section("Data files".into(), files.to_vec());
        }
        page.fact(if sweep.runs() == 1 { "run" } else { "runs" }, grouped(sweep.runs()));
        for (what, found) in self.occurrences() {
            page.fact(&format!("with {what}"), grouped(found.count));
        }
        for (heading, lines) in self.sections() {
            page.section(heading, lines);
        }
        for bands in self.bands()? {
            if !bands.points.is_empty() {
                page.bands(&bands.resource, bands.unit.as_deref(), &bands.points);
            }
        }
        page.write(out)
    }

    fn occurrences(&self) -> impl Iterator<Item = (&str, &Occurrences)> {
        [("violations", &self.violations), ("faults", &self.faults), ("warnings", &self.warnings)]
            .into_iter()
            .filter(|(_, found)| found.count > 0)
    }

    fn sections(&self) -> impl Iterator<Item = Section> {
        let (constraints, inputs) = (&self.sweep.constraints, &self.sweep.inputs);
        let overall = self.overall.probabilities(constraints, Vec::new()).map(|found| {
            (printable(found.constraint.as_deref().unwrap_or("any constraint")), found.to_string())
        });
        let points = self.by_point.iter().filter(|_| self.by_point.len() <= MOST_POINTS);
        let by_point = points.enumerate().filter_map(|(point, tally)| {
            let place = inputs.coordinates(point).map(|each| {
                format!("{} = {}", printable(each.name), each.kind.in_words(&each.value))
            });
            let any = tally.probabilities(constraints, Vec::new()).next()?;
            Some((Vec::from_iter(place).join(", "), any.to_string()))
        });
        let firsts = self.occurrences().filter_map(|(what, found)| {
            let (run, text) = found.first.as_ref()?;
            Some((what.to_owned(), format!("run {run}: {}", printable(text))))
        });
        let sections: [(_, Vec<_>); 3] = [
            ("Chance of a violation, with 95% confidence", overall.collect()),
            ("Chance of any violation, over the grid", by_point.collect()),
            ("First runs with", firsts.collect()),
        ];
        let filled = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
        filled.map(|(heading, lines)| (heading.into(), lines))
    }
}

impl fmt::Display for Outcomes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&counted(self.sweep.runs(), "run", "runs"))?;
        for (what, found) in self.occurrences() {
            write!(f, ", {} with {what}", grouped(found.count))?;
        }
        for (heading, lines) in self.sections() {
            write!(f, "\n{heading}")?;
            let rows = Vec::from_iter(lines.into_iter().map(<[String; 2]>::from));
            columns(&rows, [Align::Left; 2]).try_for_each(|line| write!(f, "\n  {line}"))?;
        }
        Ok(())
    }
}
