//! The places in a plan that an input changes.

use std::collections::{HashMap, HashSet};

use merlin_core::parameters::Parameter;
use merlin_core::protocol::{DirectiveType, InputType};
use merlin_core::time::Duration;
use merlin_core::value::{Value, ValueMapper, printable};

use super::quantity::{Kind, micros};
use super::spec::InputSpec;
use crate::Simulator;
use crate::plan::{Plan, argument_mut};
use crate::wording::unknown;

/// What an input does with its value.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    Set,
    Shift,
    Scale,
}

/// The same field of the configuration, or of some directives.
pub(super) struct Target {
    change: Change,
    /// The path of an argument, or `None` for the start offset.
    argument: Option<String>,
    kind: Kind,
    /// One for each activity type concerned, or else for the configuration.
    signatures: Vec<Signature>,
    pub(super) slots: Vec<Slot>,
}

#[derive(PartialEq)]
struct Signature {
    parameters: Vec<Parameter>,
    /// The path of the argument as this type names it now.
    path: String,
}

pub(super) struct Slot {
    /// An index into the plan's directives, or `None` for the configuration.
    pub(super) directive: Option<usize>,
    signature: usize,
    /// What a shift or a scale starts from.
    planned: Value,
}

impl Target {
    pub(super) fn new(
        model: &Simulator,
        plan: &Plan,
        index: &DirectiveIndex<'_>,
        spec: &InputSpec,
    ) -> Result<Self, String> {
        let (change, path) = match (&spec.set, &spec.shift, &spec.scale) {
            (Some(path), None, None) => (Change::Set, path),
            (None, Some(path), None) => (Change::Shift, path),
            (None, None, Some(path)) => (Change::Scale, path),
            _ => return Err("an input needs exactly one of `set`, `shift` and `scale`".into()),
        };
        let (argument, owners) = match (path.split_once('.'), &spec.directives) {
            (Some(("configuration", name)), None) if !spec.each => (Some(name), vec![None]),
            (Some(("configuration", _)), _) => {
                return Err("`directives` and `each` do not apply to the configuration".into());
            }
            (Some(("arguments", name)), chosen) => (Some(name), index.choose(model, chosen)?),
            (None, chosen) if path == "start_offset" => (None, index.choose(model, chosen)?),
            _ => {
                return Err(format!(
                    "`{}` is not `configuration.NAME`, `arguments.NAME` or `start_offset`",
                    path.escape_debug()
                ));
            }
        };
        let mut target = Self {
            change,
            argument: argument.map(Into::into),
            kind: Kind::Duration,
            signatures: Vec::new(),
            slots: Vec::new(),
        };
        for directive in owners {
            target.add(model, plan, directive).map_err(|reason| about(plan, directive, reason))?;
        }
        Ok(target)
    }

    fn add(
        &mut self,
        model: &Simulator,
        plan: &Plan,
        directive: Option<usize>,
    ) -> Result<(), String> {
        let Some(path) = &self.argument else {
            let planned = directive.map_or(Value::Null, |at| micros(plan.directives[at].offset));
            self.slots.push(Slot { directive, signature: 0, planned });
            return Ok(());
        };
        let (input, given) = arguments(model, plan, directive)?;
        let parameters = input.parameters();
        let owner = type_name(plan, directive);
        let path = &model.present_path(owner, path);
        let mut effective =
            model.effective_arguments(owner, given).unwrap_or_else(|_| given.clone());
        let (planned, schema) = argument_mut(&mut effective, &parameters, path)?;
        let (planned, kind, is_known) = (planned.clone(), Kind::of(schema), schema.is_some());
        if !is_known {
            // A field may have no schema and still exist. If it does not, the model says so best.
            refusals(model, owner, &parameters, given, path, &planned)?;
        }
        if self.change != Change::Set && !(kind.is_number() && planned.as_f64().is_some()) {
            return Err(format!("`{path}` holds no number to shift or scale"));
        }
        if !self.slots.is_empty() && kind != self.kind {
            return Err(format!("`{path}` has another type than in the directives before it"));
        }
        self.kind = kind;
        let own = Signature { parameters, path: path.clone() };
        let signature = self.signatures.iter().position(|known| *known == own);
        let signature = signature.unwrap_or_else(|| {
            self.signatures.push(own);
            self.signatures.len() - 1
        });
        self.slots.push(Slot { directive, signature, planned });
        Ok(())
    }

    /// The kind of value that the input must give.
    pub(super) fn takes(&self) -> Kind {
        if self.change == Change::Scale { Kind::Real } else { self.kind }
    }

    /// Has the model read each value, once for each activity type concerned.
    pub(super) fn try_out(
        &self,
        model: &Simulator,
        plan: &Plan,
        values: &[Value],
    ) -> Result<(), String> {
        for (index, Signature { parameters, path }) in self.signatures.iter().enumerate() {
            let slot = self.slots.iter().find(|slot| slot.signature == index);
            let slot = slot.expect("a signature comes from a slot");
            let (_, given) = arguments(model, plan, slot.directive)?;
            let owner = type_name(plan, slot.directive);
            for value in values {
                refusals(model, owner, parameters, given, path, &self.changed(slot, value))
                    .map_err(|reason| about(plan, slot.directive, reason))?;
            }
        }
        Ok(())
    }

    /// Whether both change one field, or one a part of the other's, in a slot that they share.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        match (&self.argument, &other.argument) {
            (Some(_), Some(_)) => self.signatures.iter().any(|one| {
                let mut paths = other.signatures.iter().map(|it| it.path.split('.'));
                paths.any(|path| one.path.split('.').zip(path).all(|(a, b)| a == b))
            }),
            (one, other) => one == other,
        }
    }

    /// Whether this is the field of the configuration at `field`, or a struct that holds it.
    pub(super) fn configures(&self, field: &str) -> bool {
        let ([Slot { directive: None, .. }], [own]) = (&self.slots[..], &self.signatures[..])
        else {
            return false;
        };
        field.strip_prefix(&own.path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    /// Whatever an earlier run left in the slot is replaced.
    pub(super) fn write(&self, slot: &Slot, value: &Value, plan: &mut Plan) {
        let value = self.changed(slot, value);
        let directive = slot.directive.map(|index| &mut plan.directives[index]);
        match (&self.argument, directive, value) {
            (None, Some(directive), Value::Int(micros)) => {
                let micros = micros.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
                directive.offset = Duration::from_micros(micros);
            }
            (None, ..) => unreachable!("a start offset is a directive's, and a duration"),
            (Some(_), directive, value) => {
                let Signature { parameters, path } = &self.signatures[slot.signature];
                let given = directive.map_or(&mut plan.configuration, |owner| &mut owner.arguments);
                // Arguments that are not a struct stay as they are, for the model to refuse.
                if let Ok((place, _)) = argument_mut(given, parameters, path) {
                    *place = value;
                }
            }
        }
    }

    fn changed(&self, slot: &Slot, value: &Value) -> Value {
        let number = |value: &Value| value.as_f64().expect("only numbers shift and scale");
        match (self.change, &slot.planned, value) {
            (Change::Set, ..) => value.clone(),
            (Change::Shift, Value::Int(planned), Value::Int(shift)) => Value::Int(planned + shift),
            (Change::Shift, planned, _) => self.kind.nearest(number(planned) + number(value)),
            (Change::Scale, planned, _) => self.kind.nearest(number(planned) * number(value)),
        }
    }
}

/// Where each id and each activity type stands among a plan's directives.
pub(super) struct DirectiveIndex<'p> {
    by_id: HashMap<i128, usize>,
    by_type: HashMap<&'p str, Vec<usize>>,
}

impl<'p> DirectiveIndex<'p> {
    pub(super) fn of(plan: &'p Plan) -> Self {
        let mut index = Self { by_id: HashMap::new(), by_type: HashMap::new() };
        for (place, directive) in plan.directives.iter().enumerate() {
            index.by_id.insert(directive.id.into(), place);
            index.by_type.entry(&directive.activity_type).or_default().push(place);
        }
        index
    }

    /// The places, in order, of the directives that have these ids or types.
    fn choose(
        &self,
        model: &Simulator,
        chosen: &Option<Vec<Value>>,
    ) -> Result<Vec<Option<usize>>, String> {
        let Some(chosen @ [_, ..]) = chosen.as_deref() else {
            return Err("`directives` must list the ids or activity types to change".into());
        };
        let (mut places, mut types) = (Vec::new(), HashSet::new());
        for choice in chosen {
            let absent = |feature| format!("no directive of the plan has the {feature} {choice}");
            if let Value::String(name) = choice {
                let name = activity_type(model, name)?.name();
                let of_type = self.by_type.get(name).ok_or_else(|| absent("type"))?;
                if types.insert(name) {
                    places.extend(of_type);
                }
            } else if let Ok(id) = i128::decode(choice) {
                places.push(*self.by_id.get(&id).ok_or_else(|| absent("id"))?);
            } else {
                return Err(format!("{choice} is neither an id nor an activity type"));
            }
        }
        places.sort_unstable();
        places.dedup();
        Ok(places.into_iter().map(Some).collect())
    }
}

fn activity_type<'m>(model: &'m Simulator, name: &str) -> Result<&'m dyn DirectiveType, String> {
    if let Some((_, kind)) = model.model_type().directive_type(name) {
        return Ok(kind);
    }
    let types = model.model_type().directive_types();
    Err(unknown("activity type", name, types.iter().map(|kind| kind.name())))
}

fn arguments<'a>(
    model: &'a Simulator,
    plan: &'a Plan,
    directive: Option<usize>,
) -> Result<(&'a dyn InputType, &'a Value), String> {
    Ok(match directive.map(|index| &plan.directives[index]) {
        Some(directive) => {
            (activity_type(model, &directive.activity_type)?.input(), &directive.arguments)
        }
        None => (model.model_type().configuration(), &plan.configuration),
    })
}

fn type_name(plan: &Plan, directive: Option<usize>) -> Option<&str> {
    directive.map(|index| &*plan.directives[index].activity_type)
}

/// What the model has against `value` at `path`. Its objections to other arguments are ignored.
fn refusals(
    model: &Simulator,
    owner: Option<&str>,
    parameters: &[Parameter],
    given: &Value,
    path: &str,
    value: &Value,
) -> Result<(), String> {
    let mut given = given.clone();
    *argument_mut(&mut given, parameters, path)?.0 = value.clone();
    let problems = model.effective_arguments(owner, &given).err().unwrap_or_default();
    problems.iter().filter(|problem| problem.is_error()).try_for_each(|problem| {
        let Some((_, at)) = problem.path.split_once('.') else { return Ok(()) };
        let on_path = at.split(['.', '[']).zip(path.split('.')).all(|(a, b)| a == b);
        if on_path { Err(format!("`{}`: {}", at.escape_debug(), problem.message)) } else { Ok(()) }
    })
}

fn about(plan: &Plan, directive: Option<usize>, reason: String) -> String {
    // The reason may quote a path from the spec.
    let reason = printable(&reason);
    match directive {
        Some(index) => format!("directive {}: {reason}", plan.directives[index].id),
        None => reason,
    }
}
