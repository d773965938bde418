//! A few lines about a run, for a person at a terminal.

use std::{fmt, io};

use merlin_core::protocol::ResourceType;
use merlin_core::value::Value;

use super::segments::{Closed, OpenSegments, end_values};
use super::tables::plottable;
use crate::wording;
use merlin_engine::stream::{Batch, Ending, Header, Record, Sink, date};

/// How many resources get a line.
const SHOWN: usize = 20;

pub(crate) struct Summary {
    header: Header,
    segments: OpenSegments,
    /// For the resources that are shown, by index.
    ranges: Vec<(usize, Range)>,
    started: u64,
    ended: u64,
    ending: Ending,
}

#[derive(Default)]
struct Range {
    extremes: Option<(f64, f64)>,
    last: String,
}

impl Range {
    /// Gives the value at the segment's last instant, if it is a number.
    fn widen(
        &mut self,
        resource: &ResourceType,
        segment: &Closed<'_>,
        is_last: bool,
    ) -> Option<f64> {
        let linear = plottable(resource, segment.dynamics).ok()?;
        let [first, last] = end_values(linear, segment.extent, is_last);
        let (low, high) = self.extremes.unwrap_or((first, first));
        self.extremes = Some((low.min(first).min(last), high.max(first).max(last)));
        Some(last)
    }
}

impl Summary {
    pub(crate) fn new(header: &Header) -> Self {
        let shown = header.written_resources().take(SHOWN);
        Self {
            header: header.clone(),
            segments: OpenSegments::new(header),
            ranges: shown.map(|(index, _)| (index, Range::default())).collect(),
            started: 0,
            ended: 0,
            ending: Ending { time: header.from, canceled: true },
        }
    }
}

impl Sink for Summary {
    fn write(&mut self, batch: &Batch) -> io::Result<()> {
        for record in &batch.records {
            self.started += u64::from(matches!(record, Record::Started(_)));
            self.ended += u64::from(matches!(record, Record::Ended { .. }));
        }
        for chunk in &batch.chunks {
            if let Ok(found) = self.ranges.binary_search_by_key(&chunk.resource, |range| range.0) {
                let (resource, range) =
                    (&self.header.catalog.resources[chunk.resource], &mut self.ranges[found].1);
                self.segments.feed(chunk, |segment| _ = range.widen(resource, &segment, false));
            }
        }
        Ok(())
    }

    fn finish(&mut self, ending: Ending) -> io::Result<()> {
        self.ending = ending;
        for (index, range) in &mut self.ranges {
            self.segments.close(*index, ending.time, |last| {
                let number = range.widen(&self.header.catalog.resources[*index], &last, true);
                range.last = match (number, Value::of(last.dynamics)) {
                    (_, Value::Bool(truth)) => {
                        range.extremes = None;
                        truth.to_string()
                    }
                    (Some(number), _) => rounded(number),
                    (None, other) => shortened(other.to_string()),
                };
            });
        }
        Ok(())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = &self.header;
        let (from, to) = (date(header.epoch, header.from), date(header.epoch, self.ending.time));
        let (directives, unfinished) = (header.directive_ids.len(), self.started - self.ended);
        writeln!(f, "Simulated {from} to {to}")?;
        write!(
            f,
            "Directives: {directives}   Activities: {}   Unfinished: {unfinished}",
            self.started
        )?;

        let heading = ["Resource", "Final", "Lowest", "Highest", "Unit"].map(String::from);
        let rows = self.ranges.iter().map(|(index, range)| {
            let resource = &header.catalog.resources[*index];
            let (low, high) =
                range.extremes.map(|(low, high)| (rounded(low), rounded(high))).unwrap_or_default();
            [
                resource.name.clone(),
                range.last.clone(),
                low,
                high,
                resource.schema.unit.clone().unwrap_or_default(),
            ]
        });
        let rows: Vec<_> = [heading].into_iter().chain(rows).collect();
        let width =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let [a, b, c, d] = [0, 1, 2, 3].map(width);
        for [name, last, low, high, unit] in rows.iter().filter(|_| !self.ranges.is_empty()) {
            write!(
                f,
                "\n  {}",
                format!("{name:a$}  {last:>b$}  {low:>c$}  {high:>d$}  {unit}").trim_end()
            )?;
        }
        match header.written_resources().count() - self.ranges.len() {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more; choose among them with --resource"),
        }
    }
}

fn rounded(number: f64) -> String {
    wording::number(number, 6)
}

fn shortened(text: String) -> String {
    if text.chars().count() <= 24 { text } else { format!("{text:.21}...") }
}
