//! The windows of a goals file.

use merlin_core::clock::ClockTime;
use merlin_core::constraints::{Interval, Windows};
use merlin_core::protocol::{ProfileKind, ResourceType};
use merlin_core::time::{Duration, TimeUnits};
use merlin_core::value::{Shape, Value};
use merlin_simulation::plan::PathStep;
use merlin_simulation::wording::unknown;

use super::reader::{Field, Reader};
use crate::stretch::Stretch;
use crate::when::{Comparison, When};

/// Daily windows are worked out this far beyond the run, for goals that count from them.
const DAYS_AROUND: i64 = 30;

const FORMS: [&str; 7] = ["resource", "running", "between", "daily", "not", "all", "any"];

const COMPARISONS: [(&str, Comparison); 4] = [
    ("below", Comparison::Below),
    ("at_most", Comparison::AtMost),
    ("at_least", Comparison::AtLeast),
    ("above", Comparison::Above),
];

impl<'a> Reader<'a> {
    pub(super) fn when(&mut self, field: &Field<'_>) -> Option<When> {
        let (form, value) = self.one_of(field, &FORMS)?;
        let tests: &[&str] =
            if form == "resource" { &["is", "below", "at_most", "at_least", "above"] } else { &[] };
        self.object(field, &[&[form, "longer_than", "shift"], tests].concat());
        let when = match form {
            "resource" => self.resource_test(field, &value),
            "running" => self.activity_types(&value).map(When::Running),
            "between" => self.stretches(&value).map(|all| {
                let scope = Interval::from(Stretch::ALWAYS.range());
                When::Fixed(
                    Windows::new(scope, all.iter().map(|it| it.from..it.to)).iter().collect(),
                )
            }),
            "daily" => self.daily(&value),
            "not" => self.when(&value).map(|inner| When::Not(inner.into())),
            "all" => self.each(&value, Self::when).map(When::All),
            _ => self.each(&value, Self::when).map(When::Any),
        };
        let length = field.get("longer_than").and_then(|it| self.length(&it));
        let shift = field.get("shift").and_then(|it| self.pair(&it, Self::duration));
        let mut when = when?.simplified();
        if let Some(length) = length {
            when = When::LongerThan(when.into(), length).simplified();
        }
        if let Some([start, end]) = shift {
            when = When::Shifted(when.into(), start, end).simplified();
        }
        Some(when)
    }

    /// Windows that say where something may go. They leave out what a resumed run cannot be sure of.
    pub(super) fn limiting_windows(&mut self, field: &Field<'_>) -> Option<When> {
        let when = self.when(field)?;
        Some(if self.frame.past.is_some() {
            when.resumed(self.frame.run.from, false)
        } else {
            when
        })
    }

    /// Two times, or a list of such pairs. They come in order.
    pub(super) fn stretches(&mut self, field: &Field<'_>) -> Option<Vec<Stretch>> {
        let stretch = |reader: &mut Self, field: &Field<'_>| match reader.each(field, Self::time)?[..]
        {
            [from, to] if from <= to => Some(Stretch::new(from, to)),
            [_, _] => reader.refuse(field, "it ends before it starts"),
            _ => reader.refuse(field, "expected a start and an end"),
        };
        let mut all = match field.value {
            Value::List(items) if !matches!(items.first(), Some(Value::String(_))) => {
                self.each(field, stretch)?
            }
            _ => vec![stretch(self, field)?],
        };
        all.sort_unstable();
        Some(all)
    }

    pub(super) fn resource(&mut self, field: &Field<'_>) -> Option<&'a ResourceType> {
        let (name, description) = (self.text(field)?, self.description);
        let known = description.resources().iter().map(|it| it.name.as_str());
        description.resource(name).or_else(|| self.refuse(field, unknown("resource", name, known)))
    }

    fn resource_test(&mut self, field: &Field<'_>, name: &Field<'_>) -> Option<When> {
        let resource = self.resource(name)?;
        let (name, shape) = (&resource.name, &resource.schema.shape);
        let is_smooth = resource.kind == ProfileKind::Real;
        let mut tests = Vec::new();
        // A resource that may be absent is compared with null.
        if let Some(wanted) =
            field.value.get("is").map(|it| field.at(PathStep::Field("is".into()), it))
        {
            tests.push(match self.description.effective_value(name, wanted.value) {
                _ if is_smooth => self.refuse(
                    &wanted,
                    format!("`{name}` moves smoothly, so compare it with `at_least` or `at_most`"),
                ),
                Ok(value) => Some(When::Is(name.clone(), value)),
                Err(error) => self.refuse_all(&wanted, &error),
            });
        }
        for (limit, comparison) in
            COMPARISONS.into_iter().filter_map(|(key, it)| Some((field.get(key)?, it)))
        {
            let limit = match (shape, limit.value) {
                _ if !is_smooth && !matches!(shape, Shape::Real | Shape::Int | Shape::Duration) => {
                    self.refuse(
                        &limit,
                        format!("`{name}` is not a number, so compare it with `is`"),
                    )
                }
                // A resource that measures time counts in seconds.
                (Shape::Duration, _) => self.duration(&limit).map(Duration::as_secs_f64),
                (_, Value::String(_)) if resource.schema.unit.as_deref() == Some("s") => {
                    self.duration(&limit).map(Duration::as_secs_f64)
                }
                _ => self.decode(&limit),
            };
            tests.push(limit.map(|limit| When::Compared(name.clone(), comparison, limit)));
        }
        match tests.len() {
            0 => {
                self.refuse(field, "it needs one of `is`, `below`, `at_most`, `at_least`, `above`")
            }
            1 => tests.remove(0),
            _ => tests.into_iter().collect::<Option<_>>().map(When::All),
        }
    }

    fn daily(&mut self, field: &Field<'_>) -> Option<When> {
        let [from, to] = self.pair(field, Self::length)?;
        let is_in_a_day = |time: Duration| {
            let clock = self.frame.clock.as_ref();
            let today = clock.map(|clock| (clock, clock.time_at(self.frame.epoch).day));
            time <= 24.hours()
                || today
                    .is_some_and(|(clock, day)| clock.date_of(ClockTime::new(day, time)).is_some())
        };
        if from == to || !is_in_a_day(from.max(to)) {
            return self.refuse(
                field,
                "expected two different times of day, such as [\"06:00:00\", \"10:00:00\"]",
            );
        }
        let scope = self.frame.run.widened(DAYS_AROUND.days(), DAYS_AROUND.days()).range().into();
        let windows = Windows::daily(self.frame.clock.as_ref(), self.frame.epoch, scope, from..to);
        Some(When::Fixed(windows.iter().collect()))
    }
}
