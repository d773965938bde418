//! Reads every shape of plan file in one pass. The shapes differ only in which fields they have.

use std::collections::HashSet;
use std::fmt;

use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::Value;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::fields::{Fields, Findings};
use super::{Anchor, Directive, Plan, Problem, SimulationConfig, anchors, between, empty_struct};

const MAX_DIRECTIVES: usize = 5_000_000;

#[rustfmt::skip]
const PLAN_FIELDS: &[&str] = &[
    "version", "name", "start_time", "duration", "end_time", "simulation_arguments", "activities",
    "tags", "id", "model_id", "sim_id", "adaptationId", "model", "results",
];

#[rustfmt::skip]
const DIRECTIVE_FIELDS: &[&str] = &[
    "id", "type", "start_offset", "anchor_id", "anchored_to_start", "arguments", "name",
    "metadata", "tags", "start_time", "start_time_ms",
];

/// As much of the plan as could be read, and what is wrong with the rest.
pub(crate) fn draft(json: &str, config: &SimulationConfig) -> (Plan, Vec<Problem>) {
    let mut findings = Findings::new(json);
    let mut draft = Draft {
        plan: Plan::new(Timestamp::UNIX_EPOCH, Duration::ZERO),
        has_window: false,
        unnumbered: Vec::new(),
        dated: Vec::new(),
        untimed: Vec::new(),
    };
    let mut input = serde_json::Deserializer::from_str(findings.json());
    let outcome =
        input.deserialize_map(PlanVisitor { draft: &mut draft, findings: &mut findings, config });
    if let Err(error) = outcome.and_then(|()| input.end()) {
        findings
            .add("", format_args!("{}{error}", if error.is_data() { "" } else { "bad JSON: " }));
    }

    draft.number_directives();
    if draft.has_window {
        draft.place_dated_directives(&mut findings);
        config.apply(&mut draft.plan);
    }
    let Draft { plan, has_window, untimed, .. } = draft;
    let id = |index: Option<usize>| Some(plan.directives.get(index?)?.id);
    let mut problems: Vec<_> = (findings.problems.into_iter())
        .map(|(index, problem)| Problem { directive: id(index), ..problem })
        .collect();
    if has_window && !problems.is_empty() {
        problems.extend(anchors::resolve(&plan, &untimed).err().unwrap_or_default());
    }
    (plan, problems)
}

/// A plan and the loose ends that can be tied only when all of it has been read. The lists hold
/// indices of directives.
struct Draft {
    plan: Plan,
    has_window: bool,
    unnumbered: Vec<usize>,
    /// With its date, and its offset if it gave that too.
    dated: Vec<(usize, Timestamp, Option<Duration>)>,
    untimed: Vec<usize>,
}

impl Draft {
    /// Counts from 1, passing over every id in the file, so that no anchor finds a stranger.
    fn number_directives(&mut self) {
        if self.unnumbered.is_empty() {
            return;
        }
        let directives = &mut self.plan.directives;
        let mentioned = directives.iter().flat_map(|each| [Some(each.id), each.anchor.directive()]);
        let taken: HashSet<_> = mentioned.flatten().collect();
        for (&index, id) in self.unnumbered.iter().zip((1..).filter(|id| !taken.contains(id))) {
            directives[index].id = id;
        }
    }

    fn place_dated_directives(&mut self, findings: &mut Findings<'_>) {
        for &(index, date, offset) in &self.dated {
            let directive = &mut self.plan.directives[index];
            directive.offset = between(self.plan.start, date);
            let message = if directive.anchor != Anchor::PlanStart {
                "a date cannot be anchored; give `start_offset` in its place"
            } else if offset.is_some_and(|offset| offset != directive.offset) {
                "it disagrees with `start_offset`; give only one"
            } else {
                continue;
            };
            findings.directive = Some(index);
            findings.add("start_time", message);
            self.untimed.push(index);
        }
    }
}

struct PlanVisitor<'r, 'a> {
    draft: &'r mut Draft,
    findings: &'r mut Findings<'a>,
    config: &'r SimulationConfig,
}

impl<'a> Visitor<'a> for PlanVisitor<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a plan: an object with `start_time`, `duration` and `activities`")
    }

    fn visit_map<A: MapAccess<'a>>(self, input: A) -> Result<(), A::Error> {
        let Self { draft, findings, config } = self;
        let mut fields = Fields::new(input, findings, PLAN_FIELDS);
        let (mut start, mut duration, mut end) = (None, None, None);
        while let Some(name) = fields.next()? {
            match name {
                "version" => match fields.value()? {
                    None | Some(Value::Int(2 | 3)) => {}
                    Some(Value::String(version)) if version == "2" || version == "3" => {}
                    Some(_) => drop(fields.refuse::<()>(r#"only "2" and "3" can be read"#)),
                },
                "name" => {
                    let name = fields.text("text")?.filter(|name| !name.is_empty());
                    name.into_iter().for_each(|name| draft.plan.name = name.into());
                }
                "start_time" => start = fields.date()?,
                "duration" => duration = fields.duration()?,
                "end_time" => end = fields.date()?,
                "simulation_arguments" => draft.plan.configuration = fields.structure()?,
                "tags" => draft.plan.tags = fields.tags()?,
                "activities" => fields.input.next_value_seed(Directives(draft, fields.findings))?,
                _ => fields.skip()?,
            }
        }
        fields.check_unknown(&["activities", "simulation_arguments"]);

        let Some(start) = start.or(config.start) else {
            let hint =
                "give the date that offsets count from, here or in a simulation configuration";
            fields.missing(&["start_time"], hint);
            return Ok(());
        };
        let until_end = end.map(|end| between(start, end));
        if duration.zip(until_end).is_some_and(|(duration, until_end)| duration != until_end) {
            fields.findings.add("end_time", "it disagrees with `duration`; give only one");
        }
        let Some(duration) = duration.or(until_end).or(config.duration_from(start)) else {
            fields.missing(&["duration", "end_time"], "give the plan's length, or its `end_time`");
            return Ok(());
        };
        (draft.plan.start, draft.plan.duration, draft.has_window) = (start, duration, true);
        Ok(())
    }
}

/// Reads the list of directives, and each of its items.
struct Directives<'r, 'a>(&'r mut Draft, &'r mut Findings<'a>);

impl<'a> DeserializeSeed<'a> for Directives<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, input: D) -> Result<(), D::Error> {
        match self.1.directive {
            None => input.deserialize_seq(self),
            Some(_) => input.deserialize_map(self),
        }
    }
}

impl<'a> Visitor<'a> for Directives<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of directives, each an object with `type` and `start_offset`")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        let Self(draft, findings) = self;
        for index in 0..=MAX_DIRECTIVES {
            findings.directive = Some(index);
            if items.next_element_seed(Directives(draft, findings))?.is_none() {
                findings.directive = None;
                return Ok(());
            }
        }
        findings.directive = None;
        Err(de::Error::custom(format_args!("more than the limit of {MAX_DIRECTIVES} directives")))
    }

    fn visit_map<A: MapAccess<'a>>(self, input: A) -> Result<(), A::Error> {
        let Self(draft, findings) = self;
        let mut fields = Fields::new(input, findings, DIRECTIVE_FIELDS);
        let (mut id, mut activity_type, mut name) = (None, None, None);
        let (mut offset, mut date, mut anchor_id, mut to_start) = (None, None, None, None);
        let (mut arguments, mut metadata, mut tags) = (empty_struct(), empty_struct(), Vec::new());
        while let Some(field) = fields.next()? {
            match field {
                "id" => id = fields.int()?,
                "type" => activity_type = fields.text("text")?.filter(|name| !name.is_empty()),
                "name" => name = fields.text("text")?,
                "start_offset" => offset = fields.duration()?,
                "start_time" => date = fields.date()?,
                "anchor_id" => anchor_id = fields.int()?,
                "anchored_to_start" => to_start = fields.bool()?,
                "arguments" => arguments = fields.structure()?,
                "metadata" => metadata = fields.structure()?,
                "tags" => tags = fields.tags()?,
                _ => fields.skip()?,
            }
        }
        fields.check_unknown(&["arguments", "anchor_id", "anchored_to_start"]);

        let index = draft.plan.directives.len();
        if id.is_none() {
            draft.unnumbered.push(index);
        }
        let activity_type = activity_type.unwrap_or_else(|| {
            fields.missing(&["type"], "name the activity type");
            "".into()
        });
        let anchor = match (anchor_id, to_start) {
            (None, None | Some(true)) => Some(Anchor::PlanStart),
            (None, Some(false)) => Some(Anchor::PlanEnd),
            (Some(id), Some(true)) => Some(Anchor::StartOf(id)),
            (Some(id), Some(false)) => Some(Anchor::EndOf(id)),
            (Some(_), None) => {
                let hint = "say true to count from the anchor's start, or false from its end";
                fields.missing(&["anchored_to_start"], hint);
                None
            }
        };
        let is_timed = offset.is_some() || date.is_some();
        if !is_timed {
            fields.missing(&["start_offset", "start_time"], "give it, or a date as `start_time`");
        }
        if !is_timed || anchor.is_none() || fields.reported(&["anchor_id", "anchored_to_start"]) {
            draft.untimed.push(index);
        }
        draft.dated.extend(date.map(|date| (index, date, offset)));
        draft.plan.directives.push(Directive {
            id: id.unwrap_or_default(),
            name: name.unwrap_or_else(|| activity_type.clone()).into(),
            activity_type: activity_type.into(),
            arguments,
            offset: offset.unwrap_or_default(),
            anchor: anchor.unwrap_or(Anchor::PlanStart),
            metadata,
            tags,
        });
        Ok(())
    }
}
