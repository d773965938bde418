//! A few lines about a run, for a person at a terminal.

use std::{fmt, io};

use merlin_core::constraints::{Interval, RealProfile};
use merlin_core::protocol::{ResourceType, Segments};
use merlin_core::time::Duration;
use merlin_core::value::Value;

use super::sink::{Batch, Record, Sink};
use crate::wording::{self, Align, columns, counted};
use merlin_engine::stream::{Ending, Header, date};

/// How many resources get a line.
const SHOWN: usize = 20;

pub(crate) struct Summary {
    header: Header,
    /// The range of each resource that is shown, with its place in the catalog.
    ranges: Vec<(usize, Range)>,
    started: u64,
    ended: u64,
    ending: Ending,
}

#[derive(Default)]
struct Range {
    /// The lowest and the highest number so far.
    extremes: Option<(f64, f64)>,
    /// The latest segment, whose end is not yet known.
    open: Option<Box<dyn Segments>>,
    last: String,
    unit: Option<String>,
}

impl Range {
    fn feed(&mut self, resource: &ResourceType, segments: &dyn Segments) {
        if segments.len() == 0 {
            return;
        }
        let (first, last) = (start_of(segments), segments.last_alone());
        if let Some(open) = self.open.take() {
            self.widen(resource, &*open, (start_of(&*open)..first).into());
        }
        self.widen(resource, segments, (first..start_of(&*last)).into());
        self.open = Some(last);
    }

    fn finish(&mut self, resource: &ResourceType, end: Duration) {
        let Some(open) = self.open.take() else { return };
        let profile = self.widen(resource, &*open, (start_of(&*open)..=end).into());
        self.last = match (profile.at(end), Value::of(open.segment(0).1)) {
            (_, Value::Bool(truth)) => {
                self.extremes = None;
                truth.to_string()
            }
            (Some(number), _) => rounded(number),
            (None, other) => shortened(other.to_string()),
        };
        self.unit =
            if open.holds_durations() { Some("s".into()) } else { resource.schema.unit.clone() };
    }

    fn widen(
        &mut self,
        resource: &ResourceType,
        segments: &dyn Segments,
        window: Interval,
    ) -> RealProfile {
        let profile = RealProfile::recorded(resource, segments, window);
        if let (Some(min), Some(max)) = (profile.min(), profile.max()) {
            let (low, high) = self.extremes.unwrap_or((min.value, max.value));
            self.extremes = Some((low.min(min.value), high.max(max.value)));
        }
        profile
    }
}

fn start_of(segments: &dyn Segments) -> Duration {
    segments.segment(0).0
}

impl Summary {
    pub(crate) fn new(header: &Header) -> Self {
        let shown = header.written_resources().take(SHOWN);
        Self {
            header: header.clone(),
            ranges: shown.map(|(index, _)| (index, Range::default())).collect(),
            started: 0,
            ended: 0,
            ending: Ending { time: header.from, canceled: true },
        }
    }
}

impl Sink for Summary {
    fn reads_values(&self) -> bool {
        false
    }

    fn write(&mut self, batch: &Batch<'_>) -> io::Result<()> {
        for record in &batch.records {
            self.started += u64::from(matches!(record, Record::Started(_)));
            self.ended += u64::from(matches!(record, Record::Ended { .. }));
        }
        for chunk in &batch.chunks {
            if let Ok(found) = self.ranges.binary_search_by_key(&chunk.resource, |range| range.0) {
                let resource = &self.header.catalog.resources[chunk.resource];
                self.ranges[found].1.feed(resource, &*chunk.segments);
            }
        }
        Ok(())
    }

    fn finish(&mut self, ending: Ending) -> io::Result<()> {
        self.ending = ending;
        for (index, range) in &mut self.ranges {
            range.finish(&self.header.catalog.resources[*index], ending.time);
        }
        Ok(())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = &self.header;
        let (from, to) = (date(header.epoch, header.from), date(header.epoch, self.ending.time));
        let (directives, unfinished) = (header.directive_ids.len(), self.started - self.ended);
        match &header.catalog.clock {
            Some(clock) => {
                let [first, last] = [from, to].map(|date| clock.format(date));
                writeln!(f, "Simulated {first} to {last} ({from} to {to})")?;
            }
            None => writeln!(f, "Simulated {from} to {to}")?,
        }
        write!(
            f,
            "Directives: {directives}   Activities: {}   Unfinished: {unfinished}",
            self.started
        )?;
        for (name, change) in header.corrections.iter().map(crate::corrections::in_words) {
            write!(f, "\nCorrected {name}: {change}")?;
        }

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
                range.unit.clone().unwrap_or_default(),
            ]
        });
        let rows: Vec<_> = [heading].into_iter().chain(rows).collect();
        if !self.ranges.is_empty() {
            let aligns = [Align::Left, Align::Right, Align::Right, Align::Right, Align::Left];
            columns(&rows, aligns).try_for_each(|line| write!(f, "\n  {line}"))?;
        }
        match header.written_resources().count() - self.ranges.len() {
            0 => Ok(()),
            more => write!(f, "\n  and {}", counted(more, "more resource", "more resources")),
        }
    }
}

fn rounded(number: f64) -> String {
    wording::number(number, 6)
}

fn shortened(text: String) -> String {
    if text.chars().count() <= 24 { text } else { format!("{text:.21}...") }
}
