//! What must change in a file that holds one plan, for it to hold another.

use merlin_core::clock::MissionClock;
use merlin_core::parameters::parameters_schema;
use merlin_core::protocol::{InputType, ModelType};
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::{Schema, Shape, Value, ValueMapper};
use merlin_engine::panics;
use merlin_engine::stream::date;
use rustc_hash::{FxHashMap, FxHashSet};

use super::dates::is_mission_time;
use super::sheet::write_duration;
use super::{Directive, Plan, Waiver, plan_date};

/// The plan in a file, and the one that is to take its place.
pub(crate) struct Revision<'a> {
    /// Its directives are in the order of the file.
    pub(super) old: &'a Plan,
    pub(super) new: &'a Plan,
    pub(super) model: &'a dyn ModelType,
    pub(super) clock: Option<&'a MissionClock>,
    /// What becomes of each of the old directives.
    pub(super) kept: Vec<Option<&'a Directive>>,
    pub(super) added: Vec<&'a Directive>,
}

impl<'a> Revision<'a> {
    pub(crate) fn new(
        old: &'a Plan,
        new: &'a Plan,
        model: &'a dyn ModelType,
        clock: Option<&'a MissionClock>,
    ) -> Self {
        let mut unseen: FxHashMap<_, _> = new.directives.iter().map(|it| (it.id, it)).collect();
        let kept = old.directives.iter().map(|it| unseen.remove(&it.id)).collect();
        let mut added: Vec<_> = unseen.into_values().collect();
        added.sort_by_key(|directive| directive.id);
        Self { old, new, model, clock, kept, added }
    }

    /// Names a part in which the plans differ by more than their spelling.
    pub(crate) fn first_difference(&self) -> Option<String> {
        let Self { old, new, .. } = self;
        let configuration = self.model.configuration();
        let parts = [
            ("the name", old.name == new.name),
            ("the start", old.start == new.start),
            ("the length", old.duration == new.duration),
            ("the tags", old.tags == new.tags),
            ("the waivers", old.waivers == new.waivers),
            ("the need for a state", old.needs_state == new.needs_state),
            (
                "the configuration",
                mean_alike(&old.configuration, &new.configuration, configuration),
            ),
            (
                "the list of directives",
                self.added.len() + self.kept.iter().flatten().count() == new.directives.len(),
            ),
        ];
        let part = parts.iter().find(|(_, is_same)| !is_same).map(|(part, _)| part.to_string());
        let mut pairs = old.directives.iter().zip(&self.kept);
        let changed = pairs.find(|(old, new)| new.is_none_or(|new| !self.is_alike(old, new)));
        let directive = changed.map(|(old, _)| old).or(self.added.first().copied());
        part.or(directive.map(|directive| format!("directive {}", directive.id)))
    }

    fn is_alike(&self, old: &Directive, new: &Directive) -> bool {
        if old == new {
            return true;
        }
        let (arguments, metadata) = (new.arguments.clone(), new.metadata.clone());
        let has_like_arguments = match self.model.directive_type(&new.activity_type) {
            Some((_, kind)) => mean_alike(&old.arguments, &new.arguments, kind.input()),
            None => is_same(&old.arguments, &new.arguments),
        };
        has_like_arguments
            && is_same(&old.metadata, &new.metadata)
            && *new == Directive { arguments, metadata, ..old.clone() }
    }

    /// The directives that must state their ids, given which of the old ones do. The others get
    /// theirs from their place in the file, as they did before.
    pub(super) fn stated_ids(&self, has_id: &[bool]) -> FxHashSet<i64> {
        let kept = self.kept.iter().zip(has_id).filter_map(|(new, has)| Some(((*new)?, *has)));
        let numbers_all = has_id.is_empty() || has_id.contains(&true);
        let all: Vec<_> = kept.chain(self.added.iter().map(|new| (*new, numbers_all))).collect();
        let mut stated = FxHashSet::default();
        for (directive, has_id) in &all {
            stated.extend(has_id.then_some(directive.id));
            stated.extend(directive.anchor.directive());
        }
        let mut next = 1;
        for (directive, _) in all {
            while stated.contains(&next) {
                next += 1;
            }
            if directive.id == next {
                next += 1;
            } else {
                stated.insert(directive.id);
            }
        }
        stated
    }

    /// Whether each of the old waivers stays, and those that must then follow.
    pub(super) fn waivers(&self) -> (Vec<bool>, &[Waiver]) {
        let mut rest = self.new.waivers.iter();
        let mut stays = |old| rest.as_slice().first() == Some(old) && rest.next().is_some();
        (self.old.waivers.iter().map(&mut stays).collect(), rest.as_slice())
    }

    /// Whether a directive that counts from the plan's start gets another date.
    pub(super) fn redates(&self, old: &Directive, new: &Directive) -> bool {
        date(self.old.start, old.offset) != self.date_of(new)
    }

    pub(super) fn date_of(&self, new: &Directive) -> Timestamp {
        date(self.new.start, new.offset)
    }

    pub(super) fn end(&self) -> Timestamp {
        date(self.new.start, self.new.duration)
    }

    pub(super) fn moves_end(&self) -> bool {
        date(self.old.start, self.old.duration) != self.end()
    }

    /// A date in the manner of another. It is in mission time only if that names the very same date.
    pub(super) fn date_like(&self, model: &str, date: Timestamp) -> String {
        let on_clock = self.clock.filter(|_| is_mission_time(model)).and_then(|clock| {
            Some(clock.format(date)).filter(|text| clock.parse(text) == Ok(date))
        });
        let day = model.trim().split(['T', ' ']).next().unwrap_or_default();
        match on_clock {
            Some(text) => text,
            None if day.len() == "2031-063".len() && day.matches('-').count() == 1 => {
                date.strftime("%Y-%jT%H:%M:%S%.f").to_string()
            }
            None if model.ends_with("+00:00") => plan_date(date),
            None => date.to_string(),
        }
    }
}

/// The plan with text in place of microseconds, for each duration that the old plan gives as text.
pub(crate) fn respelt(plan: &Plan, old: &Plan, model: &dyn ModelType) -> Plan {
    let schema_of = |input: &dyn InputType| parameters_schema(input.parameters());
    let schemas: Vec<_> = model.directive_types().iter().map(|it| schema_of(it.input())).collect();
    let former: FxHashMap<_, _> = old.directives.iter().map(|it| (it.id, &it.arguments)).collect();
    let mut plan = plan.clone();
    respell(&mut plan.configuration, &old.configuration, &schema_of(model.configuration()));
    for directive in &mut plan.directives {
        let kind = model.directive_type(&directive.activity_type);
        if let Some((old, (place, _))) = former.get(&directive.id).zip(kind) {
            respell(&mut directive.arguments, old, &schemas[place]);
        }
    }
    plan
}

fn respell(new: &mut Value, old: &Value, schema: &Schema) {
    match (&schema.shape, &mut *new, old) {
        (Shape::Duration, Value::Int(_), Value::String(text)) => {
            if let Ok(duration) = Duration::decode(new) {
                let is_kept = text.parse() == Ok(duration);
                *new = Value::String(if is_kept {
                    text.clone()
                } else {
                    duration_like(text, duration)
                });
            }
        }
        (Shape::Series(item), Value::List(news), Value::List(olds)) => {
            news.iter_mut().zip(olds).for_each(|(new, old)| respell(new, old, item));
        }
        (Shape::Struct(schemas), Value::Struct(news), _) => {
            for (name, new) in news {
                let schema = schemas.iter().find(|(own, _)| own == name);
                if let Some((old, (_, schema))) = old.get(name).zip(schema) {
                    respell(new, old, schema);
                }
            }
        }
        _ => {}
    }
}

/// A duration in the manner of another: with units, or as on a clock.
pub(super) fn duration_like(model: &str, duration: Duration) -> String {
    if model.contains(':') || model.is_empty() || duration < Duration::ZERO {
        format!("{duration:#}")
    } else {
        write_duration(duration)
    }
}

pub(super) fn fields(value: &Value) -> &[(String, Value)] {
    if let Value::Struct(fields) = value { fields } else { &[] }
}

/// Equality that overlooks the order of fields, and whether a whole number has a point.
pub(super) fn is_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Int(whole), Value::Real(real)) | (Value::Real(real), Value::Int(whole)) => {
            *whole as f64 == *real && *whole == *real as i128
        }
        (Value::List(ones), Value::List(others)) => {
            ones.len() == others.len() && ones.iter().zip(others).all(|(a, b)| is_same(a, b))
        }
        (Value::Struct(ones), Value::Struct(others)) => {
            let others: FxHashMap<_, _> = others.iter().map(|(name, it)| (name, it)).collect();
            ones.len() == others.len()
                && ones.iter().all(|(name, a)| others.get(name).is_some_and(|b| is_same(a, b)))
        }
        _ => one == other,
    }
}

/// Whether two sets of arguments give as many parameters, and the model takes them for the same.
fn mean_alike(one: &Value, other: &Value, input: &dyn InputType) -> bool {
    let typed = |given| panics::catch(|| Some(Value::of(&*input.instantiate(given).ok()?))).ok()?;
    is_same(one, other)
        || fields(one).len() == fields(other).len()
            && typed(one).is_some_and(|one| Some(one) == typed(other))
}
