//! The needs of a goal that wants one activity for each activity, window or event.

use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, Value};
use smallvec::smallvec;

use super::arguments::has_arguments;
use super::occurrences::Occurrence;
use super::{Need, Scene, Want, starting_in};
use crate::brief::Leaf;
use crate::goal::{Demand, Point, Source, Timing};
use crate::stretch::{FAR, Stretch, TICK, overlapping};
use crate::template::{Edge, Origin};

/// The activity, window or event for which something is wanted.
#[derive(Clone, Debug)]
pub(crate) struct Cause {
    /// Its time, cut to the goal's window.
    pub(crate) time: Stretch,
    /// Its id and its own time, if it is a directive.
    pub(crate) directive: Option<(i64, Stretch)>,
    /// Its arguments or data, if the template reads them.
    pub(crate) data: Value,
}

impl Cause {
    /// An argument's value, unless that depends on the placement or on a resource.
    pub(crate) fn value(&self, origin: &Origin) -> Option<Value> {
        match origin {
            Origin::Source(path) => {
                path.split('.').try_fold(&self.data, |data, field| data.get(field)).cloned()
            }
            Origin::SourceLength => Some(Value::of(&self.time.length())),
            Origin::Resource(..) | Origin::NeededLength => None,
        }
    }

    pub(crate) fn edge(&self, edge: Edge) -> Duration {
        Point { edge, offset: Duration::ZERO }.of(self.time)
    }
}

/// A source before it is cut to the goal's windows.
struct Found<'a> {
    time: Stretch,
    /// It tells apart the sources that share their time.
    item: usize,
    directive: Option<i64>,
    span: Option<usize>,
    data: &'a dyn AnyValue,
    /// Whether it is a window that opened before the save that the run resumes.
    is_continued: bool,
    /// Whether it is an activity that outlasts the run, so that nothing can count from its end.
    is_unfinished: bool,
}

pub(super) fn needs(scene: Scene<'_>, leaf: &Leaf) -> Vec<Need> {
    let goal = &*leaf.goal;
    let Demand::Each { source, starts, ends, .. } = &goal.demand else { return Vec::new() };
    let (template, run) = (&goal.templates[0], scene.frame.run);
    // The other members of a group might lie out of sight.
    if !scene.is_whole() && template.members.len() > 1 {
        return Vec::new();
    }
    let trusted = scene.trusted(goal.window_margin(source) + TICK);
    let windows =
        Vec::from_iter(scene.windows(goal.during.as_ref()).into_iter().map(Stretch::from));
    let by_start = scene.occurrences(template, goal.existing.as_ref());
    let mut by_end = Vec::from_iter(by_start.iter().filter(|_| starts.is_none()));
    by_end.sort_by_key(|it| it.end);
    let reads_data = template.origins().any(|origin| matches!(origin, Origin::Source(_)));

    let mut needs = Vec::new();
    for found in sources(scene, leaf, source).into_iter().filter(|it| trusted.encloses(it.time)) {
        // A source outside the run can still need something within it.
        let near = Stretch::new(found.time.from.min(run.to), found.time.to.max(run.from));
        for &within in overlapping(&windows, near) {
            // A goal's window cuts a source short, but the edges of the run do not.
            let cut = Stretch::new(
                if within.from == run.from { Stretch::ALWAYS.from } else { within.from },
                if within.to == run.to { Stretch::ALWAYS.to } else { within.to },
            );
            let time = found.time.and(cut);
            if time.length() == Duration::ZERO && found.time.length() > Duration::ZERO {
                continue;
            }
            let extent = if found.is_unfinished {
                Stretch::new(time.from, cut.to.min(FAR / 2))
            } else {
                time
            };
            let range = |points: &Option<[Point; 2]>| {
                points.map_or(Stretch::ALWAYS, |[from, to]| {
                    Stretch::new(from.of(extent), to.of(extent))
                })
            };
            let timing = Timing { starts: range(starts), ends: range(ends), within };
            // For a source outside the run, what is due outside it is another plan's business.
            let due = timing.starts.to.min(timing.ends.to);
            let is_elsewhere =
                (due < run.from && time.from < run.from) || (due >= run.to && time.from >= run.to);
            // A saved state does not say when a window opened.
            let lacks_start = found.is_continued
                && starts.iter().chain(ends).any(|[_, latest]| latest.edge == Edge::Start);
            if is_elsewhere || lacks_start || !trusted.encloses(timing.focus()) {
                continue;
            }
            let cause = Cause {
                time,
                directive: found.directive.map(|id| (id, found.time)),
                data: if reads_data { Value::of(found.data) } else { Value::Null },
            };
            let serves = |it: &&Occurrence<'_>| {
                it.has_times(timing)
                    && (found.span.is_none() || it.members.iter().all(|it| it.index != found.span))
                    && (it.is_stand_in || has_arguments(scene, it, template, Some(&cause)))
            };
            let first = by_end.partition_point(|it| it.end < Some(timing.ends.from));
            let ending = by_end[first..].iter().take_while(|it| it.end <= Some(timing.ends.to));
            let server = match starts {
                Some(_) => starting_in(&by_start, timing.starts).iter().find(serves),
                None => ending.copied().find(serves),
            };
            let want =
                || Want::One { chances: smallvec![timing], cause: Some(cause.clone()) }.into();
            needs.push(Need {
                time,
                item: found.item,
                servers: server.into_iter().flat_map(Occurrence::ids).collect(),
                want: server.is_none().then(want),
            });
        }
    }
    needs.sort_by_key(Need::key);
    needs
}

fn sources<'a>(scene: Scene<'a>, leaf: &Leaf, source: &'a Source) -> Vec<Found<'a>> {
    let run = scene.frame.run;
    let found = |time: Stretch, data| Found {
        time,
        item: 0,
        directive: None,
        span: None,
        data,
        is_continued: false,
        is_unfinished: false,
    };
    let mut all = match source {
        Source::Window(when) => {
            Vec::from_iter(scene.windows(Some(when)).into_iter().map(|window| {
                let time = Stretch::from(window);
                Found { is_continued: scene.continues(time, Some(when)), ..found(time, &()) }
            }))
        }
        Source::Events(events) => {
            let view = Stretch::from(scene.results.window());
            let first =
                if scene.trusted(TICK).from < view.from { Stretch::ALWAYS.from } else { view.from };
            let later = &events[events.partition_point(|it| it.0.from < first)..];
            let seen = later.iter().take_while(|it| it.0.from <= view.to + leaf.goal.margin());
            Vec::from_iter(seen.map(|(time, data)| found(*time, data)))
        }
        Source::Activity(pattern) => {
            let spans = scene.results.spans_of_type(&pattern.activity_type);
            // A goal that fed on its own placements would never be done.
            let is_own = |id| scene.placed.get(&id).is_some_and(|it| it.leaf == leaf.owner);
            let spans = spans.filter(|span| {
                pattern.admits(span.arguments()) && !span.root_directive().is_some_and(is_own)
            });
            let past = scene.frame.past.iter().flat_map(|past| past.matching(pattern));
            let past = past.map(|(time, arguments)| found(time, arguments));
            Vec::from_iter(past.chain(spans.map(|span| Found {
                is_unfinished: span.end().is_none(),
                directive: span.directive(),
                span: Some(span.index()),
                ..found(
                    Stretch::new(span.start(), span.end().unwrap_or(run.to.max(span.start()))),
                    span.arguments(),
                )
            })))
        }
    };
    all.sort_by_key(|it| it.time);
    for place in 1..all.len() {
        if all[place].time == all[place - 1].time {
            all[place].item = all[place - 1].item + 1;
        }
    }
    all
}
