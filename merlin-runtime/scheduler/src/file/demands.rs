//! The simple goals of a goals file.

use merlin_core::time::Duration;
use merlin_core::value::Value;
use merlin_simulation::plan::PathStep;
use merlin_simulation::wording::{grouped, unknown};

use super::activities::Offer;
use super::reader::{Field, Reader};
use crate::goal::{Demand, Goal, Item, Point, Source, Timing};
use crate::registration::GoalFunction;
use crate::stretch::{Stretch, bounded};
use crate::template::{Edge, Template};
use crate::when::When;

/// No goal may ask outright for more activities than this.
const MOST_PLACEMENTS: usize = 1_000_000;

const MOST_EFFORT: f64 = 1000.0;

impl Reader<'_> {
    /// `key` is the one that says which kind of goal it is, and `value` is its value.
    pub(super) fn simple_goal(
        &mut self,
        field: &Field<'_>,
        key: &str,
        value: &Field<'_>,
    ) -> Option<Goal> {
        let mut fields = None;
        let demand = match key {
            "requests" => return self.requests(field, value),
            "function" => return self.function(field, value),
            "every" => self.recurrence(field, value),
            "for_each" => self.source(value, &mut fields).zip(self.points(field)).map(
                |(source, [starts, ends])| {
                    let anchor = field.get("anchor").and_then(|it| self.anchor(&it, &source));
                    Demand::Each { source, starts, ends, anchor }
                },
            ),
            _ => self.amount(field),
        };
        let offer = Offer {
            has_source: key == "for_each",
            fields: fields.as_deref(),
            has_needed_length: field
                .get("total")
                .or(field.get("starts").and(field.get("ends")))
                .is_some(),
        };
        let template = self.required(field, "place").and_then(|it| self.template(&it, offer));
        let existing = field.get("existing").and_then(|it| self.pattern(&it));
        Some(Goal { existing, ..Goal::new(demand?, vec![template?]) })
    }

    fn recurrence(&mut self, field: &Field<'_>, every: &Field<'_>) -> Option<Demand> {
        let first = field.get("first").and_then(|it| self.length(&it));
        let [least, most] = self.pair(every, Self::length)?;
        if most == Duration::ZERO || least > most {
            return self.refuse(
                every,
                "the longest gap must be positive, and no shorter than the shortest",
            );
        }
        if self.frame.run.length() / most > MOST_PLACEMENTS as f64 {
            return self.refuse(
                every,
                format!("it asks for more than {} activities", grouped(MOST_PLACEMENTS)),
            );
        }
        Some(Demand::Every { gaps: Stretch::new(least, most), first })
    }

    fn amount(&mut self, field: &Field<'_>) -> Option<Demand> {
        let total = field.get("total").and_then(|it| self.length(&it)).unwrap_or_default();
        let count = field.get("count").and_then(|it| match self.decode(&it)? {
            count @ ..=MOST_PLACEMENTS => Some(count),
            _ => self.refuse(
                &it,
                format!("it asks for more than {} activities", grouped(MOST_PLACEMENTS)),
            ),
        });
        Some(Demand::Amount { count: count.unwrap_or(0), total })
    }

    /// It also gives the names of the source's arguments or fields, if those are known.
    fn source(&mut self, field: &Field<'_>, fields: &mut Option<Vec<String>>) -> Option<Source> {
        let (form, value) = self.one_of(field, &["activity", "window", "event"])?;
        self.object(field, &[form]);
        match form {
            "activity" => {
                let pattern = self.pattern(&value)?;
                let (_, kind) =
                    self.frame.simulator.model_type().directive_type(&pattern.activity_type)?;
                *fields = Some(kind.input().parameters().into_iter().map(|it| it.name).collect());
                Some(Source::Activity(pattern))
            }
            "window" => {
                *fields = Some(Vec::new());
                // Windows that depend on no run are known beyond its edges too.
                self.when(&value).map(|when| match when {
                    When::Fixed(all) => {
                        let times = all.iter().filter_map(|it| self.frame.with_edges((*it).into()));
                        Source::Events(times.map(|time| (time, Value::Null)).collect())
                    }
                    other => Source::Window(other),
                })
            }
            _ => {
                let name = self.text(&value)?;
                let events =
                    (self.events)(name).map_or_else(|error| self.refuse(&value, error), Some)?;
                if let Some(Value::Struct(data)) = events.first().map(|event| &event.data) {
                    *fields = Some(data.iter().map(|(name, _)| name.clone()).collect());
                }
                let time = |date| bounded(Duration::between(self.frame.epoch, date));
                let events = events
                    .into_iter()
                    .map(|it| (Stretch::new(time(it.start), time(it.end)), it.data));
                Some(Source::Events(events.collect()))
            }
        }
    }

    /// The ranges of `starts` and of `ends`.
    fn points(&mut self, field: &Field<'_>) -> Option<[Option<[Point; 2]>; 2]> {
        if field.get("starts").or(field.get("ends")).is_none() {
            return self.refuse(field, "it needs `starts`, `ends` or both");
        }
        Some(["starts", "ends"].map(|key| {
            let range = field.get(key)?;
            match self.pair(&range, Self::point)? {
                [first, last] if first.edge == last.edge && first.offset > last.offset => {
                    self.refuse(&range, "the latest time comes before the earliest")
                }
                points => Some(points),
            }
        }))
    }

    /// Text such as `end + 5m`.
    fn point(&mut self, field: &Field<'_>) -> Option<Point> {
        let text = self.text(field)?.trim();
        let edges = [("start", Edge::Start), ("end", Edge::End)];
        let split = edges
            .into_iter()
            .find_map(|(word, edge)| Some((edge, text.strip_prefix(word)?.trim_start())));
        match split.map(|(edge, rest)| (edge, rest.split_at_checked(1))) {
            Some((edge, None)) if text.is_ascii() => Some(Point { edge, offset: Duration::ZERO }),
            Some((edge, Some((sign @ ("+" | "-"), rest)))) => {
                let offset = self.duration_in(field, rest.trim_start())?;
                Some(Point { edge, offset: if sign == "+" { offset } else { -offset } })
            }
            _ => self
                .refuse(field, "expected a time such as \"start\", \"end + 5m\" or \"start - 1h\""),
        }
    }

    fn anchor(&mut self, field: &Field<'_>, source: &Source) -> Option<Edge> {
        match source {
            Source::Activity(_) => self.edge(field),
            _ => self.refuse(field, "only an activity can be an anchor"),
        }
    }

    fn requests(&mut self, field: &Field<'_>, list: &Field<'_>) -> Option<Goal> {
        let effort = field.get("effort").and_then(|it| match self.decode(&it)? {
            effort if 0.0 < effort && effort <= MOST_EFFORT => Some(effort),
            _ => self.refuse(&it, format!("it must be above 0, and at most {MOST_EFFORT}")),
        });
        let (items, templates) = self.each(list, Self::request)?.into_iter().unzip();
        Some(Goal::new(Demand::List { items, effort: Some(effort.unwrap_or(1.0)) }, templates))
    }

    fn request(&mut self, field: &Field<'_>) -> Option<(Item, Template)> {
        self.object(field, &["name", "place", "within", "value"])?;
        let name = field.get("name").and_then(|it| self.text(&it)).map(Into::into);
        let template =
            self.required(field, "place").and_then(|it| self.template(&it, Offer::default()));
        let windows = self.required(field, "within").and_then(|it| match self.stretches(&it)? {
            none if none.is_empty() => self.refuse(&it, "it lists no window"),
            windows => Some(windows),
        });
        let value = self.required(field, "value").and_then(|it| match self.decode::<f64>(&it)? {
            value if 0.0 < value && value <= 1e100 => Some(value),
            _ => self.refuse(&it, "it must be above 0, and at most 1e100"),
        });
        Some((
            Item {
                name,
                chances: windows?.into_iter().map(Timing::within).collect(),
                value: value?,
            },
            template?,
        ))
    }

    fn function(&mut self, field: &Field<'_>, name: &Field<'_>) -> Option<Goal> {
        let (wanted, all) = (self.text(name)?, GoalFunction::all(&self.frame.simulator));
        let function = match Vec::from_iter(all.iter().filter(|it| it.name() == wanted))[..] {
            [only] => *only,
            [] => {
                return self.refuse(
                    name,
                    unknown("goal function", wanted, all.iter().map(GoalFunction::name)),
                );
            }
            _ => {
                return self.refuse(
                    name,
                    format!("the mission has several goal functions named `{wanted}`; rename one"),
                );
            }
        };
        let none = Value::Struct(Vec::new());
        let arguments = field
            .get("arguments")
            .unwrap_or_else(|| field.at(PathStep::Field("arguments".into()), &none));
        let (function, notices) = function
            .bind(arguments.value)
            .map_or_else(|error| self.refuse_all(&arguments, &error), Some)?;
        for notice in notices {
            self.refuse_within::<()>(
                &arguments,
                notice.subjects.first().map_or("", |it| it),
                &notice.message,
            );
        }
        self.functions.push(function);
        Some(Goal::new(Demand::Function(self.functions.len() - 1), Vec::new()))
    }
}
