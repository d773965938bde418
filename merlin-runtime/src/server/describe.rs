//! What a model offers, for forms and for completion.

use merlin_core::protocol::{InputType, ProfileKind, weigh};
use merlin_core::value::Value;
use serde::{Deserialize, Serialize};

use super::message::Answer;
use super::session::Snapshot;
use crate::wording::unknown;

#[derive(Serialize)]
struct Parameter {
    name: String,
    schema: Value,
    required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<Value>,
    range: Option<String>,
}

#[derive(Serialize)]
struct ActivityType<'a> {
    name: &'a str,
    description: Option<&'a str>,
    subsystem: Option<&'a str>,
    parameters: Vec<Parameter>,
    attributes: Value,
}

#[derive(Serialize)]
struct Resource<'a> {
    name: &'a str,
    schema: Value,
    continuous: bool,
}

#[derive(Serialize)]
struct Constraint<'a> {
    name: &'a str,
    description: Option<&'a str>,
    warning: bool,
}

fn parameters(input: &dyn InputType) -> Vec<Parameter> {
    let each = input.parameters().into_iter().map(|parameter| Parameter {
        name: parameter.name,
        schema: parameter.schema.to_value(),
        required: parameter.default.is_none(),
        // JSON has no infinity, which may be the default of a bound.
        default: parameter.default.filter(|default| weigh(default).is_ok()),
        range: parameter.range,
    });
    each.collect()
}

/// Only the resources need the model to be built, and a client needs the rest to configure it.
pub(super) fn describe(Snapshot { simulator, plan, options }: &Snapshot) -> Answer {
    let (model, built) = (simulator.model_type(), simulator.describe(plan, options));
    let types = model.directive_types().iter().map(|kind| ActivityType {
        name: kind.name(),
        description: kind.description(),
        subsystem: kind.subsystem(),
        parameters: parameters(kind.input()),
        attributes: kind.output().schema().to_value(),
    });
    let resources = built.iter().flat_map(|it| it.resources()).map(|resource| Resource {
        name: &resource.name,
        schema: resource.schema.to_value(),
        continuous: resource.kind == ProfileKind::Real,
    });
    let constraints = model.constraints().iter().map(|rule| Constraint {
        name: &rule.name,
        description: rule.description,
        warning: rule.is_warning,
    });
    (Answer::default().with("model", model.name()))
        .with("configuration", parameters(model.configuration()))
        .with("activity_types", Vec::from_iter(types))
        .with("resources", Vec::from_iter(resources))
        .with("constraints", Vec::from_iter(constraints))
        .with("unbuilt", built.as_ref().err().map(ToString::to_string))
}

#[derive(Deserialize)]
pub(super) struct SuggestParams {
    kind: String,
    name: String,
    known: Vec<String>,
}

/// Words a misspelt name as every command does.
pub(super) fn suggest(SuggestParams { kind, name, known }: SuggestParams) -> Answer {
    Answer::default().with("message", unknown(&kind, &name, known.iter().map(String::as_str)))
}
