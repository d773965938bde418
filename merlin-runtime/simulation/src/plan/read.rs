//! Reads every shape of plan file in one pass. The shapes differ only in which fields they have.

use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::Value;

use super::fields::{Fields, Input, Key};
use super::json::{Json, Read, Stop};
use super::{
    Anchor, Dates, Directive, FieldPath, MAX_DIRECTIVES, Plan, Problem, SimulationConfig, Waiver,
    anchors, empty_struct,
};

#[rustfmt::skip]
const PLAN_KEYS: &[Key] = &[
    Key::Version, Key::Name, Key::StartTime, Key::Length, Key::EndTime, Key::SimulationArguments,
    Key::Activities, Key::Tags, Key::Id, Key::ModelId, Key::SimId, Key::Model, Key::Results,
    Key::Waivers, Key::NeedsState,
];

#[rustfmt::skip]
const DIRECTIVE_KEYS: &[Key] = &[
    Key::Id, Key::Type, Key::StartOffset, Key::StartTime, Key::AnchorId, Key::AnchoredToStart,
    Key::Arguments, Key::Name, Key::Metadata, Key::Tags, Key::StartTimeMs, Key::Enabled,
];

const WAIVER_KEYS: &[Key] = &[Key::Rule, Key::StartTime, Key::EndTime, Key::Reason];

/// As much of the plan as could be read, in the window of `config`, and what is wrong with the rest.
pub(crate) fn draft<'a>(
    json: &'a str,
    config: &SimulationConfig,
    dates: &'a Dates<'a>,
) -> (Plan, Vec<Problem>) {
    let mut input = Input { json: Json::new(json), dates, directive: None, problems: Vec::new() };
    let mut draft = Draft {
        plan: Plan::new(Timestamp::UNIX_EPOCH, Duration::ZERO),
        has_window: false,
        unnumbered: Vec::new(),
        dated: Vec::new(),
        untimed: Vec::new(),
    };
    if let Err(Stop(message)) = draft.read_plan(&mut input, config).and_then(|()| input.json.end())
    {
        input.report("", message);
    }

    draft.plan.number_directives(&draft.unnumbered);
    if draft.has_window {
        draft.place_dated_directives(&mut input);
        config.frame(&mut draft.plan);
    }
    let Draft { plan, has_window, untimed, .. } = draft;
    let id = |index: Option<usize>| Some(plan.directives.get(index?)?.id);
    let mut problems: Vec<_> = (input.problems.into_iter())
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
    fn place_dated_directives(&mut self, input: &mut Input<'_>) {
        for &(index, date, offset) in &self.dated {
            let directive = &mut self.plan.directives[index];
            directive.offset = Duration::between(self.plan.start, date);
            let message = if directive.anchor != Anchor::PlanStart {
                "a date cannot be anchored; give `start_offset` in its place"
            } else if offset.is_some_and(|offset| offset != directive.offset) {
                "it disagrees with `start_offset`; give only one"
            } else {
                continue;
            };
            input.directive = Some(index);
            input.report("start_time", message);
            self.untimed.push(index);
        }
    }

    fn read_plan(&mut self, input: &mut Input<'_>, config: &SimulationConfig) -> Read<()> {
        let mut fields = Fields::open(input, PLAN_KEYS, "a plan")?;
        let (mut start, mut duration, mut end) = (None, None, None);
        while let Some(key) = fields.next()? {
            match key {
                Key::Version => match fields.value()? {
                    Value::Null | Value::Int(2 | 3) => {}
                    Value::String(version) if version == "2" || version == "3" => {}
                    _ => _ = fields.refuse::<()>(r#"only "2" and "3" can be read"#),
                },
                Key::Name => match fields.text("text")? {
                    Some(name) if !name.is_empty() => self.plan.name = name.into(),
                    _ => {}
                },
                Key::StartTime => start = fields.date()?,
                Key::Length => duration = fields.duration()?,
                Key::EndTime => end = fields.date()?,
                Key::SimulationArguments => self.plan.configuration = fields.structure()?,
                Key::Tags => self.plan.tags = fields.tags()?,
                Key::Activities => self.read_directives(fields.input)?,
                Key::Waivers => self.plan.waivers = read_waivers(fields.input)?,
                Key::NeedsState => self.plan.needs_state = fields.bool()?.unwrap_or(false),
                _ => fields.input.json.skip()?,
            }
        }
        fields.check_unknown(&[Key::Activities, Key::SimulationArguments]);

        let Some(start) = start.or(config.start) else {
            let hint =
                "give the date that offsets count from, here or as the start of the simulation";
            fields.missing(&[Key::StartTime], hint);
            return Ok(());
        };
        let until_end = end.map(|end| Duration::between(start, end));
        if duration.zip(until_end).is_some_and(|(duration, until_end)| duration != until_end) {
            fields.input.report("end_time", "it disagrees with `duration`; give only one");
        }
        let Some(duration) = duration.or(until_end).or(config.duration_from(start)) else {
            fields
                .missing(&[Key::Length, Key::EndTime], "give the plan's length, or its `end_time`");
            return Ok(());
        };
        (self.plan.start, self.plan.duration, self.has_window) = (start, duration, true);
        Ok(())
    }

    fn read_directives(&mut self, input: &mut Input<'_>) -> Read<()> {
        if !input.json.eat(b"[") {
            return Err(input.json.expected("the `[` that opens the list of directives"));
        }
        while input.json.more(b"]", self.plan.directives.is_empty())? {
            if self.plan.directives.len() == MAX_DIRECTIVES {
                return Err(input
                    .json
                    .stop(format_args!("the limit of {MAX_DIRECTIVES} directives is passed")));
            }
            input.directive = Some(self.plan.directives.len());
            self.read_directive(input)?;
            input.directive = None;
        }
        Ok(())
    }

    fn read_directive(&mut self, input: &mut Input<'_>) -> Read<()> {
        let mut fields = Fields::open(input, DIRECTIVE_KEYS, "a directive")?;
        let (mut id, mut activity_type, mut name, mut enabled) = (None, None, None, None);
        let (mut offset, mut date, mut anchor_id, mut to_start) = (None, None, None, None);
        let (mut arguments, mut metadata, mut tags) = (empty_struct(), empty_struct(), Vec::new());
        while let Some(key) = fields.next()? {
            match key {
                Key::Id => id = fields.int()?,
                Key::Type => activity_type = fields.text("text")?.filter(|name| !name.is_empty()),
                Key::Name => name = fields.text("text")?,
                Key::StartOffset => offset = fields.duration()?,
                Key::StartTime => date = fields.date()?,
                Key::AnchorId => anchor_id = fields.int()?,
                Key::AnchoredToStart => to_start = fields.bool()?,
                Key::Enabled => enabled = fields.bool()?,
                Key::Arguments => arguments = fields.structure()?,
                Key::Metadata => metadata = fields.structure()?,
                Key::Tags => tags = fields.tags()?,
                _ => fields.input.json.skip()?,
            }
        }
        fields.check_unknown(&[Key::Arguments, Key::AnchorId, Key::AnchoredToStart]);

        let index = self.plan.directives.len();
        if id.is_none() {
            self.unnumbered.push(index);
        }
        let activity_type = activity_type.unwrap_or_else(|| {
            fields.missing(&[Key::Type], "name the activity type");
            "".into()
        });
        let anchor = match (anchor_id, to_start) {
            (None, None | Some(true)) => Some(Anchor::PlanStart),
            (None, Some(false)) => Some(Anchor::PlanEnd),
            (Some(id), Some(true)) => Some(Anchor::StartOf(id)),
            (Some(id), Some(false)) => Some(Anchor::EndOf(id)),
            (Some(_), None) => {
                let hint = "say true to count from the anchor's start, or false from its end";
                fields.missing(&[Key::AnchoredToStart], hint);
                None
            }
        };
        let is_timed = offset.is_some() || date.is_some();
        if !is_timed {
            fields
                .missing(&[Key::StartOffset, Key::StartTime], "give it, or a date as `start_time`");
        }
        if !is_timed || anchor.is_none() || fields.reported(&[Key::AnchorId, Key::AnchoredToStart])
        {
            self.untimed.push(index);
        }
        self.dated.extend(date.map(|date| (index, date, offset)));
        self.plan.directives.push(Directive {
            id: id.unwrap_or_default(),
            name: name.unwrap_or_else(|| activity_type.clone()).into(),
            activity_type: activity_type.into(),
            arguments,
            offset: offset.unwrap_or_default(),
            anchor: anchor.unwrap_or(Anchor::PlanStart),
            enabled: enabled.unwrap_or(true),
            metadata,
            tags,
        });
        Ok(())
    }
}

fn read_waivers(input: &mut Input<'_>) -> Read<Vec<Waiver>> {
    if !input.json.eat(b"[") {
        return Err(input.json.expected("the `[` that opens the list of waivers"));
    }
    let (mut waivers, mut index) = (Vec::new(), 0);
    while input.json.more(b"]", index == 0)? {
        let earlier = input.problems.len();
        waivers.extend(read_waiver(input)?);
        for (_, problem) in &mut input.problems[earlier..] {
            let path = FieldPath::from("").join(&format!("waivers[{index}].{}", problem.path));
            *problem = Problem::new(None, path, &problem.message);
        }
        index += 1;
    }
    Ok(waivers)
}

fn read_waiver(input: &mut Input<'_>) -> Read<Option<Waiver>> {
    let mut fields = Fields::open(input, WAIVER_KEYS, "a waiver")?;
    let (mut rule, mut start, mut end, mut reason) = (None, None, None, None);
    while let Some(key) = fields.next()? {
        match key {
            Key::Rule => rule = fields.text("the name of a constraint")?,
            Key::StartTime => start = fields.date()?,
            Key::EndTime => end = fields.date()?,
            _ => reason = fields.text("text")?,
        }
    }
    fields.check_unknown(&[]);
    let given = [rule.is_some(), start.is_some(), end.is_some(), reason.is_some()];
    for (key, _) in WAIVER_KEYS.iter().zip(given).filter(|(_, is_given)| !is_given) {
        fields.missing(
            &[*key],
            "a waiver has a `rule`, a `start_time`, an `end_time` and a `reason`",
        );
    }
    let (Some(rule), Some(start), Some(end), Some(reason)) = (rule, start, end, reason) else {
        return Ok(None);
    };
    Ok(Some(Waiver::new(rule, start..=end, reason)))
}
