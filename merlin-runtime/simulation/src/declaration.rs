//! A model as the `model` object of a PlanDev plan file.

use merlin_core::parameters::Parameter;
use merlin_core::protocol::{DataFile, DirectiveType, ModelType, ResourceType, weigh};
use merlin_core::value::Value;

/// PlanDev's importer refuses a parameter that has a `default`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Defaults {
    Listed,
    Omitted,
}

/// The `model` object of a version 3 plan file.
pub(crate) fn model_object(
    model: &dyn ModelType,
    resources: &[ResourceType],
    files: &[DataFile],
    defaults: Defaults,
) -> Value {
    let activities = model.directive_types().iter().map(|kind| activity_type(&**kind, defaults));
    let resources = resources.iter().map(|resource| {
        object([("name", Some(text(&resource.name))), ("schema", Some(resource.schema.to_value()))])
    });
    object([
        (
            "metadata",
            Some(object([
                ("mission", Some(text(model.name()))),
                ("data_files", crate::data_files::to_value(files)),
            ])),
        ),
        ("parameters", Some(parameters(model.configuration().parameters(), defaults))),
        ("activity_types", Some(Value::List(activities.collect()))),
        ("resource_types", Some(Value::List(resources.collect()))),
    ])
}

fn activity_type(kind: &dyn DirectiveType, defaults: Defaults) -> Value {
    let all = kind.input().parameters();
    let required = all.iter().filter(|parameter| parameter.default.is_none());
    let required = required.map(|parameter| text(&parameter.name)).collect();
    object([
        ("name", Some(text(kind.name()))),
        ("description", kind.description().map(text)),
        ("subsystem", kind.subsystem().map(text)),
        ("parameters", Some(parameters(all, defaults))),
        ("required_parameters", Some(Value::List(required))),
        ("computed_attributes_schema", Some(kind.output().schema().to_value())),
    ])
}

pub(crate) fn parameters(all: Vec<Parameter>, defaults: Defaults) -> Value {
    // JSON has no infinity, which may be the default of a bound.
    let is_listed = |default: &Value| defaults == Defaults::Listed && weigh(default).is_ok();
    let each = all.into_iter().map(|parameter| {
        object([
            ("name", Some(Value::String(parameter.name))),
            ("schema", Some(parameter.schema.to_value())),
            ("default", parameter.default.filter(is_listed)),
        ])
    });
    Value::List(each.collect())
}

/// A struct of the fields that have a value.
fn object<const N: usize>(fields: [(&str, Option<Value>); N]) -> Value {
    Value::Struct(
        fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect(),
    )
}

fn text(text: &str) -> Value {
    Value::String(text.into())
}
