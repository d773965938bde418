//! Where an input's values come from.

use merlin_core::random::generator::{Draws, Stream};
use merlin_core::value::Value;

use super::distribution::Distribution;
use super::quantity::Kind;
use super::spec::{Draw, InputSpec, Steps};

const MAX_STEPS: usize = 1_000_000;

pub(super) enum Source {
    /// One axis of the grid.
    Grid(Vec<Value>),
    /// Values, with the running total of their weights.
    Choice(Vec<Value>, Vec<f64>),
    Distribution(Distribution),
}

impl Source {
    pub(super) fn new(spec: &InputSpec, kind: Kind) -> Result<Self, String> {
        let listed = |values: &[Value]| match values {
            [] => Err("`values` is empty".to_owned()),
            _ => values.iter().map(|written| kind.read(written)).collect::<Result<Vec<_>, _>>(),
        };
        if spec.draw.is_none() && (spec.each || spec.within.is_some()) {
            return Err("`each` and `within` go with `draw`".into());
        }
        match (&spec.values, &spec.steps, &spec.draw) {
            (Some(values), None, None) => listed(values).map(Self::Grid),
            (None, Some(steps), None) => spread(steps, kind).map(Self::Grid),
            (None, None, Some(Draw::Choice { values, weights })) if spec.within.is_none() => {
                Ok(Self::Choice(listed(values)?, running_totals(weights.as_deref(), values.len())?))
            }
            (None, None, Some(draw)) => {
                Distribution::new(draw, spec.within.as_ref(), kind).map(Self::Distribution)
            }
            _ => Err("an input needs exactly one of `values`, `steps` and `draw`".into()),
        }
    }

    /// How many times over it multiplies the grid.
    pub(super) fn axis_length(&self) -> usize {
        if let Self::Grid(values) = self { values.len() } else { 1 }
    }

    /// All the values that it can give, if it is a list.
    pub(super) fn listed(&self) -> &[Value] {
        match self {
            Self::Grid(values) | Self::Choice(values, _) => values,
            Self::Distribution(_) => &[],
        }
    }

    /// `place` counts along its axis, and wraps around.
    pub(super) fn value(&self, place: usize, mut stream: Stream) -> Value {
        match self {
            Self::Grid(values) => values[place % values.len()].clone(),
            Self::Choice(values, totals) => {
                let mark = totals[totals.len() - 1] * stream.fraction();
                values[totals.partition_point(|total| *total < mark)].clone()
            }
            Self::Distribution(distribution) => distribution.draw(&mut stream),
        }
    }
}

fn spread(steps: &Steps, kind: Kind) -> Result<Vec<Value>, String> {
    let (from, to) = (kind.number(&steps.from)?, kind.number(&steps.to)?);
    if !(2..=MAX_STEPS).contains(&steps.count) {
        return Err(format!("`count` must be from 2 to {MAX_STEPS}"));
    }
    let last = (steps.count - 1) as f64;
    let step = |index: usize| {
        let exact = (from * (last - index as f64) + to * index as f64) / last;
        // The third step from 0.1 is 0.3, as a person would type it.
        let tidy: f64 = format!("{exact:.14e}").parse().expect("a printed number can be read");
        match kind {
            _ if !tidy.is_finite() => Err("the steps overflow".to_owned()),
            Kind::Int if tidy.fract() != 0.0 => Err(format!("the step {tidy} is not whole")),
            _ => Ok(kind.nearest(tidy)),
        }
    };
    (0..steps.count).map(step).collect()
}

fn running_totals(weights: Option<&[f64]>, count: usize) -> Result<Vec<f64>, String> {
    let mut totals = weights.map_or_else(|| vec![1.0; count], <[_]>::to_vec);
    if totals.len() != count {
        return Err(format!("`weights` must hold one number for each of the {count} `values`"));
    }
    let is_signed = totals.iter().any(|weight| *weight < 0.0);
    for index in 1..count {
        totals[index] += totals[index - 1];
    }
    if is_signed || !totals[count - 1].is_normal() {
        return Err("`weights` cannot be negative, or all zero".into());
    }
    Ok(totals)
}
