//! What varies, and which values each run gets.

use std::collections::HashMap;

use merlin_core::random::generator::{Stream, mix_name};
use merlin_core::value::Value;

use super::quantity::Kind;
use super::source::Source;
use super::spec::{InputSpec, Spec, resolve_each};
use super::target::{DirectiveIndex, Target};
use crate::Simulator;
use crate::plan::{Plan, Problem};
use crate::wording::grouped;

/// A sweep keeps eight bytes in memory for each run.
const MAX_RUNS: usize = 10_000_000;

/// Runs go through the whole grid, the last axis fastest, and then through it again for each
/// further sample. So more samples leave the earlier runs as they were.
pub(super) struct Inputs {
    list: Vec<Input>,
    /// How many points the grid has. With no axes, it has one.
    pub(super) points: usize,
    pub(super) samples: usize,
}

struct Input {
    target: Target,
    source: Source,
    /// One name, or one for each slot if each draws for itself.
    names: Vec<String>,
    /// How many runs pass before its axis moves on.
    stride: usize,
}

/// The value that a run gives to one input.
pub(super) struct Setting<'a> {
    pub(super) name: &'a str,
    pub(super) kind: Kind,
    pub(super) value: Value,
}

impl Inputs {
    /// Leaves out any input that has a problem.
    pub(super) fn new(
        model: &Simulator,
        plan: &Plan,
        spec: &Spec,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let mut list = Vec::<Input>::new();
        let index = DirectiveIndex::of(plan);
        // The inputs that change each directive, or else the configuration.
        let mut changers = HashMap::<Option<usize>, Vec<usize>>::new();
        resolve_each("inputs", &spec.inputs, problems, |spec| {
            let input = Input::new(model, plan, &index, spec)?;
            let slots = &input.target.slots;
            let sharing = slots.iter().filter_map(|slot| changers.get(&slot.directive)).flatten();
            let mut others = sharing.map(|&other| &list[other]);
            if let Some(other) = others.find(|other| other.target.overlaps(&input.target)) {
                return Err(format!("`{}` already changes this", other.names[0].escape_debug()));
            }
            for slot in slots {
                changers.entry(slot.directive).or_default().push(list.len());
            }
            list.push(input);
            Ok(())
        });
        let mut points = 1_usize;
        for input in list.iter_mut().rev() {
            input.stride = points;
            points = points.saturating_mul(input.source.axis_length());
        }
        let inputs = Self { list, points, samples: spec.samples.unwrap_or(1) };
        if spec.samples.is_none() && spec.inputs.iter().any(|input| input.draw.is_some()) {
            problems.push(Problem::new(None, "samples", "missing; say how many times to draw"));
        }
        if !(1..=MAX_RUNS).contains(&inputs.runs()) {
            let (most, asked) = (grouped(MAX_RUNS), grouped(inputs.runs()));
            let message = format!("a sweep has from 1 to {most} runs, and this has {asked}");
            problems.push(Problem::new(None, "", message));
        }
        inputs
    }

    pub(super) fn runs(&self) -> usize {
        self.points.saturating_mul(self.samples)
    }

    pub(super) fn settings(&self, run: usize, seed: u64) -> impl Iterator<Item = Setting<'_>> {
        self.list.iter().flat_map(move |input| input.settings(run, seed))
    }

    /// The settings that all runs at one point of the grid share.
    pub(super) fn coordinates(&self, point: usize) -> impl Iterator<Item = Setting<'_>> {
        let axes = self.list.iter().filter(|input| matches!(input.source, Source::Grid(_)));
        axes.flat_map(move |input| input.settings(point, 0))
    }

    /// Whether a note of a resumed run only says that an input has changed the configuration.
    pub(super) fn account_for(&self, note: &str) -> bool {
        let field =
            note.strip_prefix("the configuration's `").and_then(|it| it.split_once("` was "));
        field.is_some_and(|(field, _)| self.list.iter().any(|input| input.target.configures(field)))
    }

    /// Turns the sweep's plan, or that of any other run, into the plan of this run.
    pub(super) fn apply(&self, run: usize, seed: u64, plan: &mut Plan) {
        for input in &self.list {
            let settings: Vec<_> = input.settings(run, seed).collect();
            for (slot, setting) in input.target.slots.iter().zip(settings.iter().cycle()) {
                input.target.write(slot, &setting.value, plan);
            }
        }
    }
}

impl Input {
    fn new(
        model: &Simulator,
        plan: &Plan,
        index: &DirectiveIndex<'_>,
        spec: &InputSpec,
    ) -> Result<Self, String> {
        let target = Target::new(model, plan, index, spec)?;
        let source = Source::new(spec, target.takes())?;
        target.try_out(model, plan, source.listed())?;
        let names = if spec.each {
            let directives = target.slots.iter().filter_map(|slot| slot.directive);
            directives.map(|index| format!("{}/{}", spec.name, plan.directives[index].id)).collect()
        } else {
            vec![spec.name.clone()]
        };
        Ok(Self { target, source, names, stride: 1 })
    }

    fn settings(&self, run: usize, seed: u64) -> impl Iterator<Item = Setting<'_>> {
        self.names.iter().map(move |name| Setting {
            name,
            kind: self.target.takes(),
            value: self.source.value(run / self.stride, Stream::new(mix_name(seed, name))),
        })
    }
}
