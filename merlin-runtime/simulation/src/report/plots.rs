//! Profiles as plots.

use merlin_core::protocol::{Linear, ProfileKind, ResourceType};
use merlin_core::time::Duration;
use merlin_core::value::{Schema, Shape, Value};
use rustc_hash::FxHashMap;

use super::Page;
use super::manifest::{Plot, Series, Stretches};
use crate::results::Profile;
use crate::wording;

impl Page {
    pub(super) fn profile(&mut self, profile: Profile<'_>) {
        let times: Vec<_> = profile.segments().map(|segment| segment.start).collect();
        let ResourceType { name, schema, kind, .. } = profile.resource();
        if *kind == ProfileKind::Discrete {
            let values: Vec<_> =
                profile.segments().map(|segment| Value::of(segment.dynamics)).collect();
            return self.steps(name, schema, &times, &values.iter().collect::<Vec<_>>());
        }
        let lines = profile.typed::<Linear>().expect("a real profile is linear");
        let lines = lines.iter().map(|(_, line)| line);
        let moves = lines.clone().any(|line| line.rate != 0.0);
        let rates = moves.then(|| self.blocks.numbers(lines.clone().map(|line| line.rate)));
        let values = self.blocks.numbers(lines.map(|line| line.initial));
        self.plot(name, schema, &times, Series::Line { values, rates });
    }

    /// Numbers become steps, a struct a plot for each field, and anything else labelled bands.
    fn steps(&mut self, name: &str, schema: &Schema, times: &[Duration], values: &[&Value]) {
        let mut line = |schema: &Schema, divisor: f64| {
            let numbers = values.iter().map(|value| value.as_f64().unwrap_or(f64::NAN) / divisor);
            let values = self.blocks.numbers(numbers);
            self.plot(name, schema, times, Series::Line { values, rates: None });
        };
        match &schema.shape {
            Shape::Real | Shape::Int => line(schema, 1.0),
            Shape::Duration => line(&Schema { unit: Some("s".into()), ..schema.clone() }, 1e6),
            Shape::Struct(fields) if !fields.is_empty() => {
                for (field, inner) in fields {
                    let unit = inner.unit.clone().or_else(|| schema.unit.clone());
                    let parts = values.iter().map(|value| value.get(field).unwrap_or(&Value::Null));
                    let (name, inner) =
                        (format!("{name}.{field}"), Schema { unit, ..inner.clone() });
                    self.steps(&name, &inner, times, &parts.collect::<Vec<_>>());
                }
            }
            _ => {
                // Variants keep their order, and so their colours, from one run to the next.
                let variants =
                    if let Shape::Variant(names) = &schema.shape { &names[..] } else { &[] };
                let mut modes: FxHashMap<_, _> = variants.iter().cloned().zip(0..).collect();
                let values = self.blocks.numbers(values.iter().map(|value| {
                    let next = modes.len();
                    *modes.entry(wording::value(value, Some(schema))).or_insert(next) as f64
                }));
                let mut labels: Vec<_> = modes.into_iter().collect();
                labels.sort_unstable_by_key(|(_, mode)| *mode);
                let labels = self.blocks.lines(labels.iter().map(|(label, _)| label));
                self.plot(name, schema, times, Series::Modes { values, labels });
            }
        }
    }

    fn plot(&mut self, name: &str, schema: &Schema, times: &[Duration], series: Series) {
        self.manifest.plots.push(Plot {
            name: name.into(),
            unit: schema.unit.clone(),
            description: schema.description.clone(),
            times: self.blocks.times(times.iter().copied()),
            violations: Stretches::default(),
            limits: Vec::new(),
            series,
        });
    }
}
